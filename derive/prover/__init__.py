"""The search for proofs. It is not trusted: whatever it finds, the kernel has checked.

scope        a place in a written proof; the interface of this package
ledger       the named formulas of a scope; `inferences` has the steps that combine them
methods      the tables of procedures, and `lemmas` those of lemmas, which `library` loads on first use
shelf        the library's theorems, as recorded proofs
core         contexts, linear arithmetic, the normal form, the matcher, totals and samples
engines      general procedures, among them the search for a chain
theories     what is known of each subject
"""

from collections.abc import Iterator

from derive.kernel import Certificate
from derive.prover.scope import Scope, Shown
from derive.terms import Statement

__all__ = ["Scope", "Shown", "attempts"]


def attempts(statement: Statement, solver: bool = True) -> Iterator[Certificate | None]:
    """Stages of growing effort: None after each that fails, and the certificate once there is one."""
    scope = Scope(statement, solver)
    for shown in scope.attempts(statement.claim):
        yield scope.certify(shown) if shown else None
