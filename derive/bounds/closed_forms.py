"""An integral, a series or a derivative as a formula. It is a guess: the answer is proved about the term as written."""

from __future__ import annotations

from derive.kernel.lowering import lower
from derive.prover import Scope
from derive.prover.core.context import BUDGETS, NORMAL
from derive.prover.core.normal_forms import simplify
from derive.prover.reading import written
from derive.prover.theories.integrals.values import in_closed_form
from derive.terms import Statement, Term

CALCULUS = ("integral", "series", "derivative")


def closed_form(statement: Statement, term: Term) -> Term:
    """The term itself, if there is none."""
    scope, meaning = Scope(statement), lower(term)
    ctx = scope.ledger.everything().assuming(meaning.defined)
    found = ctx.session.within(
        20 * BUDGETS[NORMAL], lambda: simplify(ctx, in_closed_form(ctx, meaning.value).poly).poly
    )
    formula = written(found, scope.symbols) if found else term
    return formula if formula.operators.isdisjoint(CALCULUS) else term
