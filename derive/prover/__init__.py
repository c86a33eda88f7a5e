"""The search for proofs. It is not trusted: whatever it finds, the kernel has checked.

scope          a place in a written proof; the interface of this package
ledger         the named formulas of a scope; `inferences` has the steps that combine them
goals          takes a formula apart, and tries the methods on each comparison, cheap ones first
context        the facts at hand, with a budget (session) and a linear solver (simplex)
instances      axioms and quantified facts, at the terms that occur
signs          side conditions, quickly
normal_forms   the simplifier
search         linear arithmetic with case splits, and products of facts at the leaves
learners       the facts that the search adds as it goes
methods        the table of the other methods: algebra, analysis, aggregates, probability, series, `reducing`
lemmas         general results with their proofs, which `library` has checked on first use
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
