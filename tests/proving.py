"""The prover alone, on claim text."""

from derive.prover import attempts
from derive.terms import parse_statement


def certificate_of(text, solver=False, **let):
    """`text` is "hypothesis; hypothesis ⊢ claim"."""
    given, _, claim = text.rpartition("⊢")
    statement = parse_statement(claim, [part.strip() for part in given.split(";") if part.strip()], let)
    return next(filter(None, attempts(statement, solver)), None)


def proves(text, **let):
    certificate = certificate_of(text, **let)
    return certificate is not None and not certificate.vacuous
