"""A sum against the rise of a level, where each term is compared with one step of it.

The level is a weighted state of a recurrence, or a potential that the goal has at its first or last state. The samples
say which may serve, and the step goes back to the search.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ZERO, Monomial, Node, Poly, as_poly
from derive.prover.core.context import Context, for_all
from derive.prover.core.instances import settle
from derive.prover.core.moves import (
    Estimate,
    Lazy,
    Proof,
    Reduction,
    by_instance,
    established,
    is_local,
    may_be_nonnegative,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import at_value, divided, is_explicit, shifted
from derive.prover.core.shapes import put
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, nodes_in, poly_of, terms_with
from derive.prover.core.totals import Total, operators_in
from derive.prover.engines.chaining.facts import fixed_bounds, known_facts
from derive.prover.theories.sequences.neighbours import aligned, peeled
from derive.prover.theories.sequences.recurrences import Place, lags, neighbouring, offsets_of, step_ranges, terms_at


def telescoped(
    ctx: Context, ends: tuple[Poly, ...], i: Node, term: Poly, level: Poly, apart: bool = False
) -> tuple[Poly, Lazy] | None:
    """The sum of the term less the rise of the level, and a proof that this is at least 0, if the samples allow.

    With `apart`, the first term is left as it is, and the level starts after it.
    """
    (start, b), f, g = ends, o.function(i, level), o.function(i, term)
    inner, var = ctx.for_each(a := start + int(apart), b)
    step = at_value(term + level - shifted(level, i, 1), i, as_poly(var))

    def proof() -> Proof:
        plain = aligned(inner, [step])[0].then(lambda p: peeled(inner, p, var))
        each = follows(ge(step), (yield inner, ge(plain.poly)), plain.fact)
        instance = ctx.instance("telescoped", a=a, b=b, f=f, g=g)
        fact = yield from established(ctx, instance, each and for_all(var, a, b, each))
        first = yield from established(ctx, ctx.instance("sum_split", a=start, m=a, b=b, f=g))
        return fact and first and combine([(1, fact), (1, first)])

    if not (ctx.may_hold(ge(b - a)) and inner.may_hold(ge(step))):
        return None
    return o.summation(start, b, g) - o.summation(start, a, g) + o.apply(f, a) - o.apply(f, b), proof


def by_path_lengths(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Two members of a sequence are at most as far apart as the steps between them add up to."""
    for atom in (atom for atom in p.atoms() if atom.op == "abs" and len(atom.args[0].terms) == 2):
        members = [member for member in atom.args[0].atoms() if member.op == "at" and member.args[0] in lags(ctx)]
        for first, last in permutations(members, 2):
            if (last.args[1] - first.args[1]).value is None and is_local(ctx, atom):
                path = o.at(first.args[0], as_poly(i := ctx.session.fresh(integer=True)), *first.args[2:])
                way = ctx.instance("path_length", a=first.args[1], b=last.args[1], f=o.function(i, path))
                yield from by_instance(ctx, p, way, atom, -0.3, "path length")


def by_weighted_steps(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A recurrence is summed with the weights that cancel a term of the goal, and its states telescope."""
    for total in _over_steps(ctx, p):
        inner, i = total.inside(ctx)
        if not (merged := total.merge(ctx, p, i)):
            continue
        for body, places in _less_recurrences(inner, i, merged.body):
            for place, offsets in places.items():
                early, late = (terms_at(body, i, place, offset) for offset in sorted(offsets))
                term = merged.body - body + early + late
                for level, apart, cost in _weighted_levels(inner, i, place, early, late) if early.terms else ():
                    if found := telescoped(ctx, total.ends, i, term, level, apart):
                        value = merged.rest + total.total(i, merged.body) - found[0]
                        yield Estimate(value, partial(plus, merged.fact, found[1]), cost, "weighted steps")


def _weighted_levels(
    inner: Context, i: Node, place: Place, early: Poly, late: Poly
) -> Iterator[tuple[Poly, bool, float]]:
    """The state with its own weight or that of the step before. Under growing weights, its distance from a bound."""
    levels, apart = [shifted(late, i, -1)], len(offsets_of(late, i)) > 1
    for state in [atom for atom in early.atoms() if place in offsets_of(atom, i)][:1]:
        levels += [put(levels[0], {state: as_poly(state) - bound}) for bound in fixed_bounds(inner, i, state, 1, -1)]
    yield from ((level, apart, -0.8) for level in levels if late.terms)
    if late.terms and (apart or -early != levels[0]):
        yield -early, False, 0.2


def _over_steps(ctx: Context, p: Poly) -> list[Total]:
    """The sums of p that have no more terms than a recurrence has steps."""
    counts = [hi - lo for lo, hi in step_ranges(ctx, p)]
    totals = [total for total in operators_in(ctx, p) if total.ends] if lags(ctx) else []
    return [total for total in totals if not counts or any(((total.mass - n).value or 0) <= 0 for n in counts)][:2]


def plus(other: Fact, steps: Lazy) -> Proof:
    return (fact := (yield from steps())) and combine([(1, fact), (1, other)])


def _less_recurrences(inner: Context, i: Node, body: Poly) -> Iterator[tuple[Poly, dict[Place, set[int]]]]:
    """The term, as it is or less a multiple of a recurrence, and the places where that has two neighbouring indices."""
    inner.mention(body)
    settle(inner)
    yield body, neighbouring(body, i)
    for known in known_facts(inner):
        if not known.derived and (places := neighbouring(known.poly, i)):
            keys = (tuple(a for a in m if not is_explicit(a, i)) for m in known.poly.terms)
            for key in dict.fromkeys(
                key for key in keys if key and places.keys().isdisjoint(offsets_of(poly_of(key), i))
            ):
                wanted, offered = divide(body, key)[0], divide(known.poly, key)[0]
                weight = divided(wanted, offered)
                if wanted.terms and (known.equal or may_be_nonnegative(inner, weight)):
                    yield simplify(inner, body - weight * known.poly).poly, places


def by_potentials(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """What the goal has of the state at one end of a sum is taken at each index. The rest is shared out, or is not."""
    p = goal.args[0]
    for total in _over_steps(ctx, p) if goal.op != "eq" else ():
        (inner, i), (a, b) = total.inside(ctx), total.ends
        if not (merged := total.merge(ctx, p, i)):
            continue
        potentials = [_moved(ctx, merged.rest, end, i) * sign for end, sign in ((a, 1), (b, -1))]
        lead, scale = next(iter(total.mass.in_order().terms.items()))
        plain = merged.rest - terms_with(merged.rest, lambda atom: not lags(ctx).keys().isdisjoint(atom.free))
        rates = dict.fromkeys([-divide(plain, lead)[0] * (1 / scale), ZERO, -plain * o.inverse(total.mass)])
        for potential, rate in product(dict.fromkeys(potentials), rates):
            level = potential + rate * as_poly(i)
            left = merged.rest + at_value(level, i, b) - at_value(level, i, a)
            found = potential.terms and ctx.may_hold(ge(left)) and telescoped(ctx, total.ends, i, merged.body, level)
            if found:

                def proof(steps: Lazy = found[1], left: Poly = left, merging: Fact = merged.fact) -> Proof:
                    fact = yield from steps()
                    return fact and follows(goal, fact, merging, (yield ctx, o.BUILD[goal.op](left)))

                step = simplify(inner, merged.body + level - shifted(level, i, 1)).poly
                yield Reduction(ge(step), proof, 0.4, "potential", i)
                break


def _moved(ctx: Context, p: Poly, end: Poly, i: Node) -> Poly:
    """The terms that are about the states next to this end alone, at the index instead."""
    states = lags(ctx).keys()

    def is_there(monomial: Monomial) -> bool:
        members = [node for node in nodes_in(poly_of(monomial)) if node.op == "at" and node.args[0] in states]
        return bool(members) and all((member.args[1] - end).value in (-1, 0, 1) for member in members)

    part = Poly({monomial: c for monomial, c in p.terms.items() if is_there(monomial)})
    values: dict[Node, Poly | Node] = {}
    for family in (n.args[0] for n in nodes_in(part) if n.op == "at" and (n.args[1] - end).value is not None):
        slots = [o.fresh(f"#index{k}", False, part, end) for k in range(family.args[2])]
        values[family] = o.at(family, as_poly(slots[0]) + as_poly(i) - end, *map(as_poly, slots[1:]))
        for slot in reversed(slots):
            values[family] = o.function(slot, values[family])
    return o.substitute(part, values)
