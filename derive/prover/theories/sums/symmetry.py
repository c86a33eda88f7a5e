"""A double sum over a square, by its pairs of terms that mirror each other. A product of two sums is one too."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import TRUTH, Fact
from derive.kernel import operators as o
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.moves import Proof, Reduction
from derive.prover.core.simplex import follows
from derive.prover.core.totals import Total, operators_in, swapped
from derive.prover.engines.termwise import spread

COST = 0.8


def by_symmetry(ctx: Context, goal: Node) -> Iterator[Reduction]:
    p = goal.args[0]
    for total in [total for total in operators_in(ctx, p) if total.ends and goal.op != "gt"][:2]:
        row, i = total.inside(ctx)
        if not (outer := total.merge(ctx, p, i)):
            continue
        cell, j = total.inside(row)
        line = outer.body + spread(outer.rest, total.mass)
        if not (inner := total.merge(row, line, j)):
            continue
        term = inner.body + spread(inner.rest, total.mass)
        pair = term + o.substitute(term, {i: as_poly(j), j: as_poly(i)})
        if pair != 2 * term and cell.may_hold(wanted := o.BUILD[goal.op](pair)):
            proof = partial(_mirrored, ctx, goal, total, term, pair, outer.fact, inner.fact)
            yield Reduction(wanted, proof, COST, "symmetry", j)


def _mirrored(ctx: Context, goal: Node, total: Total, term: Poly, pair: Poly, outer: Fact, inner: Fact) -> Proof:
    row, i = total.inside(ctx)
    cell, j = total.inside(row)
    each = yield cell, o.BUILD[goal.op](pair)
    facts = [
        total.lift(ctx, total.lift(row, each, pair), total.total(j, pair)),
        swapped(ctx, total, i, total, j, term),
        total.lift(ctx, inner) if inner.formula.args else TRUTH,
    ]
    if None in facts:
        return None
    # What stood outside the sums was shared out among the terms, and must add up again.
    merged = outer.formula.args[0] if outer.formula.args else ZERO
    regrouped = total.total(i, inner.formula.args[0]) if inner.formula.args else ZERO
    lost = goal.args[0] - merged - regrouped - total.total(i, total.total(j, term))
    return follows(goal, *filter(None, facts), outer, (yield ctx, o.BUILD[goal.op](lost)))
