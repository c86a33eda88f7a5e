"""Making a goal smaller: without a factor that all its terms share, or without the facts that are not about it."""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel import Fact
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import Node, Poly
from derive.prover.core.context import BUDGETS, Context
from derive.prover.core.families import families, is_about_indices
from derive.prover.core.signs import without_factor
from derive.prover.core.simplex import follows

MAX_RECENT = 200


def by_factor(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    return without_factor(ctx, p, goal.op == "gt", effort) if len(p.terms) > 1 else None


def by_numbers_alone(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal about plain numbers seldom needs what is known of families and random variables."""
    if _has_no_family(goal) and not all(map(_has_no_family, ctx.known)):
        return _among(ctx, _has_no_family, goal, effort)
    return _by_one_fact(ctx, goal, effort) if goal.op in ("ge", "gt") else None


def _by_one_fact(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A single fact may cancel all of the goal's sums, maxima and means."""
    p = goal.args[0]
    others = [monomial for monomial in p.terms if not all(map(_has_no_binder, monomial))]
    for fact in reversed(ctx.comparisons[-MAX_RECENT:]) if others else ():
        q = fact.formula.args[0]
        if fact.hypotheses and len(q.terms) > 1 and all(monomial in q.terms for monomial in others):
            ratio = p.terms[others[0]] / q.terms[others[0]]
            if (ratio > 0 or fact.formula.op == "eq") and _has_no_binder(rest := p - q * ratio):
                left = (gt if goal.op == "gt" and fact.formula.op != "gt" else ge)(rest)
                if proof := _among(ctx, _has_no_family if _has_no_family(left) else _has_no_binder, left, effort):
                    return follows(goal, fact, proof)
    return None


def _among(ctx: Context, keep: Callable[[Node], bool], goal: Node, effort: int) -> Fact | None:
    fewer = ctx.cached(_only, keep, sum(map(keep, ctx.known)))
    return fewer and ctx.session.within(BUDGETS[effort], fewer.prove, goal, effort)


def _only(ctx: Context, keep: Callable[[Node], bool], _count: int) -> Context:
    """The count of what is kept tells the cache when that has changed."""
    return ctx.only(keep)


def _has_no_family(formula: Node) -> bool:
    return not families(formula)


def _has_no_binder(term: Node | Poly) -> bool:
    return term.height == 0


def among_indices(ctx: Context) -> Context:
    """Just the comparisons of indices and sizes. A goal about those is given up quickly here, if it is false."""
    return ctx.cached(Context.only, _is_on_indices) or ctx


def _is_on_indices(formula: Node) -> bool:
    return not formula.height and is_about_indices(formula)
