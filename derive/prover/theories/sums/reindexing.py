"""Sums of the same terms under other indices: over another range of the same length, or a triangle by its columns."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel.nodes import Node, Poly
from derive.prover.core.context import BUDGETS, Context
from derive.prover.core.normal_forms import solved_for
from derive.prover.core.plans import rewritten
from derive.prover.core.rewriting import Rewriter
from derive.prover.core.totals import over
from derive.prover.engines.termwise import by_terms
from derive.prover.theories.sums.triangles import is_triangle, transposed


def by_shifting(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Two sides that are each one sum, of as many terms: term by term, the first against the first."""
    p = goal.args[0]
    sums = [atom for atom in p.atoms() if atom.op == "sum"]
    ranges = sorted(dict.fromkeys(map(over, sums)), key=lambda total: (len(total.ends[0].terms), total.ends[0].key))
    if len(ranges) != 2 or ranges[0].mass != ranges[1].mass:
        return None
    if _sums_per_term(p) != {1}:
        return None

    def shift(atom: Node) -> Fact | None:
        if atom not in sums or over(atom) == ranges[0]:
            return None
        lo, hi, f = atom.args
        return ctx.instance("sum_shift", a=lo, b=hi, k=lo - ranges[0].ends[0], f=f)

    shifted, back = rewritten(goal, Rewriter(ctx, shift)(p))
    fact = ctx.prove(shifted)
    if not fact and shifted.args:
        fact = ctx.session.within(BUDGETS[effort] // 3, by_terms, ctx, shifted, effort)
    return fact and back(fact)


def by_transposing(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A double sum over a triangle, turned so that its outer range is that of another sum of the goal."""
    if max(_sums_per_term(goal.args[0])) > 1:
        return None  # A product of sums is a whole square, and turning one half of it gains nothing.
    sums = [atom for atom in goal.args[0].atoms() if atom.op == "sum"]
    for atom in filter(is_triangle, sums):
        for ends in dict.fromkeys(other.args[:2] for other in sums if other is not atom):
            if step := solved_for(atom, transposed(ctx, atom, *ends)):
                turned, back = rewritten(goal, Rewriter(ctx, {atom: step.fact}.get)(goal.args[0]))
                fact = ctx.session.once(
                    "transposing", ctx.session.within, BUDGETS[effort] // 3, ctx.prove, turned, effort
                )
                if fact:
                    return back(fact)
    return None


def _sums_per_term(p: Poly) -> set[int]:
    return {sum(atom.op == "sum" for atom in monomial) for monomial in p.terms}
