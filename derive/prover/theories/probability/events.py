"""The events whose probabilities a goal holds, and the probability that several independent ones all happen."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, either, eq, negate, within
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context, with_proofs
from derive.prover.core.moves import Estimate, Proof, cancelled, may_be_nonnegative
from derive.prover.core.outcomes import as_bound, usual_outcome
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, is_chance, range_of
from derive.prover.core.totals import MEAN
from derive.prover.theories.probability.independence import has_independence


class Chance(NamedTuple):
    """A polynomial has the term -weight*P(event), and `key` is one of the atoms that this is written with."""

    event: Node
    key: Poly
    weight: Poly


def means_in(ctx: Context, p: Poly) -> list[Node]:
    return [atom for atom in p.atoms() if atom.op == "E" and not ctx.is_outer(atom)]


def chances_in(ctx: Context, p: Poly) -> list[Chance]:
    """The probabilities that must be bounded from above: of each atom, and of those with one weight together."""
    groups: dict[Poly, list[Poly]] = {}
    for atom in filter(is_chance, means_in(ctx, p)):
        scale, weight = o.primitive(divide(p, (atom,))[0])
        groups.setdefault(weight, []).append(as_poly(atom) * scale)
    found = []
    for (weight, parts), side in product(groups.items(), (1, -1)):
        for part in dict.fromkeys([sum(parts, ZERO), *parts]) if may_be_nonnegative(ctx, weight * side) else ():
            if bound := as_bound(usual_outcome(ctx), part * side):
                found.append(Chance(bound[0], as_poly(part.atoms()[0]), weight * side * bound[2]))
    return found


def members(ctx: Context, var: Node, event: Node) -> tuple[Poly, Poly, Node, Node] | None:
    """(lo, hi, an index, a condition on it), if the event says that the condition holds for some index of the range."""
    index = ctx.session.fresh(integer=True)
    if event.op == "any" and (ends := range_of(negate(event))) and var not in ends[0].free | ends[1].free:
        guards = disjuncts(negate(within(as_poly(index), *ends)))
        body = disjuncts(negate(o.apply(event.args[0], as_poly(index))))
        return *ends, index, negate(either(*[part for part in body if part not in guards]))
    for atom in event.args[0].atoms() if event.op in ("ge", "gt") else ():
        if atom.op == "greatest" and var in atom.free and (c := event.args[0].terms.get((atom,), 0)) > 0:
            lo, hi, condition, f = atom.args
            excess = event.args[0] + (o.apply(f, as_poly(index)) - as_poly(atom)) * c
            if var not in lo.free | hi.free:
                return lo, hi, index, both(o.apply(condition, as_poly(index)), o.BUILD[event.op](excess))
    return None


def by_independent_events(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """That none of some independent events happens has the product of their negations' probabilities."""
    for event, key, _ in chances_in(ctx, p) if has_independence(ctx) else ():
        at = usual_outcome(ctx)
        for side in (event, negate(event)):
            if found := members(ctx, at.var, side):
                lo, hi, index, member = found
                misses = o.function(index, at.variable(o.indicator(negate(member))))
                q = at.chance(negate(side)) - o.multiplication(lo, hi, o.function(index, at.chance(negate(member))))
                proof = partial(_none_happens, ctx, q, ctx.instance("chance_of_all", a=lo, b=hi, Z=misses))
                yield from cancelled(ctx, p, q, key, proof, 0.4, "independent events", equal=True)


def _none_happens(ctx: Context, q: Poly, instance: Fact | None) -> Proof:
    at, fact = usual_outcome(ctx), with_proofs(ctx, instance)
    if not fact or not (same := MEAN.merge(ctx, q - fact.formula.args[0], at.var)):
        return fact and follows(eq(q), fact)
    lifted = MEAN.lift(ctx, (yield at.ctx, eq(gap := same.body + same.rest)), gap)
    return lifted and follows(eq(q), fact, lifted)
