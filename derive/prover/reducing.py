"""Making a goal smaller: without a factor that all its terms share, or without the facts that are not about it."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import Node, Poly
from derive.prover.context import BUDGETS, Context
from derive.prover.signs import without_factor
from derive.prover.simplex import follows

MAX_RECENT = 200


def by_factor(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    return without_factor(ctx, p, goal.op == "gt", effort) if len(p.terms) > 1 else None


def by_numbers_alone(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal about plain numbers, or one that a single fact makes so, seldom needs what else is known of families."""
    if all(map(_is_about_numbers, ctx.known)):
        return None
    if _is_about_numbers(goal):
        return _among_numbers(ctx, goal, effort)
    p = goal.args[0]
    others = [monomial for monomial in p.terms if not all(map(_is_about_numbers, monomial))]
    for fact in reversed(ctx.comparisons[-MAX_RECENT:]) if goal.op in ("ge", "gt") else ():
        q = fact.formula.args[0]
        if fact.hypotheses and len(q.terms) > 1 and all(monomial in q.terms for monomial in others):
            ratio = p.terms[others[0]] / q.terms[others[0]]
            if (ratio > 0 or fact.formula.op == "eq") and _is_about_numbers(rest := p - q * ratio):
                left = (gt if goal.op == "gt" and fact.formula.op != "gt" else ge)(rest)
                if proof := _among_numbers(ctx, left, effort):
                    return follows(goal, fact, proof)
    return None


def _among_numbers(ctx: Context, goal: Node, effort: int) -> Fact | None:
    numbers = ctx.remembered(("numbers alone", ctx.general[-1:]), Context.only, _is_about_numbers)
    return numbers and ctx.session.within(BUDGETS[effort], numbers.prove, goal, effort)


def _is_about_numbers(formula: Node | Poly) -> bool:
    return not any(var.args[2] for var in formula.free)
