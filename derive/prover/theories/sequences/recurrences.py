"""Hypotheses about each step of a sequence, summed or unrolled.

A step is read as F(t + 1) <= rate*F(t) + extra(t), where F gathers the terms with the latest index. It is carried
between any two indices that occur. It stops at a rate that depends on the state.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

from derive.kernel import Fact, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import conjuncts, disjuncts, ge, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context, for_all
from derive.prover.core.families import share_a_family
from derive.prover.core.instances import instantiate_at, settle
from derive.prover.core.rewriting import (
    applied,
    at_value,
    divided,
    is_explicit,
    learned,
    share_of,
    shifted,
    without_abs,
)
from derive.prover.core.signs import learn_signs
from derive.prover.core.state import Marks
from derive.prover.core.structure import closed_nodes, ends_of, has, nodes_in, poly_of, range_of, terms_with

MAX_POINTS = 6
Place = tuple[Node, int]  # A family, and a position among its indices.
_UNROLLED: Marks[tuple[Poly, Poly, Poly]] = Marks()


class Ranged(NamedTuple):
    """A hypothesis says that each of `sides` is nonnegative, for `var` from `lo` up to `hi`, if there is an end."""

    var: Node
    lo: Poly
    hi: Poly | None
    sides: tuple[Poly, ...]


class Recurrence(NamedTuple):
    """state(var + 1) <= rate*state(var) + extra. The state is the family's member at var + `offset`."""

    family: Place
    offset: int
    state: Poly
    rate: Poly
    extra: Poly


@lru_cache(maxsize=2_000)
def ranged(universal: Node) -> Ranged | None:
    if not universal.args[0].args[0].integer:
        return None
    var = o.fresh("#step", True, universal)
    parts = disjuncts(o.apply(universal.args[0], as_poly(var)))
    beyond, others = ends_of(var, parts), [part for part in parts if not ends_of(var, [part])]
    if -1 not in beyond or len(others) != 1 or len(parts) > 1 + len(beyond):
        return None
    comparisons = [part for part in conjuncts(others[0]) if part.op in ("ge", "gt", "eq")]
    sides = [side for part in comparisons for side in (part.args[0], -part.args[0])[: 1 + (part.op == "eq")]]
    sides = [part for side in sides for part in without_abs(side)]
    return Ranged(var, beyond[-1], beyond.get(1), tuple(sides))


def offsets_of(term: Poly | Node, var: Node) -> dict[Place, set[int]]:
    """For each family and position, the numbers c for which the term has the index var + c there."""
    found: dict[Place, set[int]] = {}
    for node in nodes_in(term):
        for k, index in enumerate(node.args[1:] if node.op == "at" else ()):
            if (offset := (index - as_poly(var)).value) is not None:
                found.setdefault((node.args[0], k), set()).add(int(offset))
    return found


def neighbouring(p: Poly | Node, var: Node) -> dict[Place, set[int]]:
    """The places at which the term has just two indices, one next to the other."""
    return {place: offsets for place, offsets in offsets_of(p, var).items() if max(offsets) - min(offsets) == 1}


def terms_at(p: Poly, var: Node, place: Place, offset: int) -> Poly:
    """The terms that have this index at the place, and no other."""
    return Poly({m: c for m, c in p.terms.items() if offsets_of(poly_of(m), var).get(place) == {offset}})


@lru_cache(maxsize=2_000)
def followed(universal: Node) -> tuple[tuple[Node, int], ...]:
    """The families that a hypothesis follows from step to step, under any of its quantifiers, and over how many."""
    spans = (
        (family, max(offsets) - min(offsets))
        for node in nodes_in(universal)
        if node.op == "all" and node.args[0].args[0].integer
        for (family, _), offsets in offsets_of(node.args[0].args[1], node.args[0].args[0]).items()
    )
    return (*[(family, span) for family, span in spans if span], *[(family, 1) for family in _summed_so_far(universal)])


def _summed_so_far(universal: Node) -> Iterator[Node]:
    """The families that a hypothesis bounds by the sum of their own earlier members."""
    var, body = universal.args[0].args
    for total in (node for node in nodes_in(body) if node.op == "sum" and var in node.args[1].free):
        yield from (family for family, _ in offsets_of(body, var) if family in total.args[2].free)


def lags(ctx: Context) -> dict[Node, int]:
    return dict(sorted((pair for fact in ctx.universals for pair in followed(fact.formula)), key=lambda pair: pair[1]))


@lru_cache(maxsize=2_000)
def _recurrence(side: Poly, var: Node) -> Recurrence | None:
    if not (spans := neighbouring(side, var)):
        return None
    family, offsets = next(iter(spans.items()))

    def is_latest(atom: Node) -> bool:
        return any(max(spans[place]) in found for place, found in offsets_of(atom, var).items() if place in spans)

    following = -terms_with(side, is_latest)
    if any(
        is_latest(atom) and len(offsets_of(atom, var).get(family, ())) > 1
        for atom in following.atoms()
        if atom.op == "abs"
    ):
        return None
    state = shifted(following, var, -1)
    rate = ONE
    for monomial in state.terms:
        key = o.product(as_poly(atom) for atom in monomial if any(place in spans for place in offsets_of(atom, var)))
        own, given = share_of(state, key)[0], share_of(side + following, key)[0]
        if own.terms and given.terms and is_explicit(own, var):
            rate = divided(given, own)
            break
    if any(place in spans for place in offsets_of(rate, var)):
        rate = ONE
    return Recurrence(family, min(offsets), state, rate, side + following - rate * state)


def step_ranges(ctx: Context, p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """The ranges of the recurrences that share a family with p."""
    for formula in (fact.formula for fact in ctx.universals if followed(fact.formula)):
        if share_a_family(formula, p) and (ends := range_of(formula)):
            yield ends


def states_in(ctx: Context, term: Poly | Node) -> list[Node]:
    """The members of the families that follow a recurrence, and the means of such members."""
    states = lags(ctx).keys()
    return [node for node in closed_nodes(term, "at", "E") if not states.isdisjoint(_families(node))]


def _families(node: Node) -> frozenset[Node]:
    return node.free if node.op == "E" else frozenset(node.args[:1])


def learn_recurrences(ctx: Context) -> bool:
    return learned(ctx, unrolled(ctx), 1)


def learn_signs_of_states(ctx: Context, claim: Node) -> None:
    """The signs that the recurrences carry to the members under a logarithm, a root or a fraction bar."""
    members = (member for node in closed_nodes(claim, "log", "sqrt", "inverse") for member in closed_nodes(node, "at"))
    states = {as_poly(member): None for member in members if member.args[0] in lags(ctx)}
    settle(ctx)
    unsigned = [state for state in states if not ctx.entails(gt(state))]
    if unsigned and learn_recurrences(inner := ctx.child()):
        settle(inner)
        learn_signs(inner)
        for state in unsigned:
            ctx.add(inner.prove(gt(state)) or inner.prove(ge(state)))


def unrolled(ctx: Context) -> Iterator[Fact]:
    """What the recurrences say between the indices that occur, unless it has been said before."""
    for universal in list(ctx.universals):
        if followed(universal.formula) and (steps := ranged(universal.formula)):
            settle(ctx)
            for side in steps.sides:
                if found := _recurrence(side, steps.var):
                    for a, b in permutations(_points(ctx, steps, found), 2):
                        if (b - a).value not in (-1, 1) and _UNROLLED.add(ctx, (side, a, b)):
                            yield from filter(None, _between(ctx, universal, steps.var, found, a, b))


def _points(ctx: Context, steps: Ranged, found: Recurrence) -> list[Poly]:
    seen = ctx.indices.get(found.family, {})
    points = [index - found.offset for index, generation in seen.items() if generation == 0]
    points += [index - found.offset for index in seen if index.atom and index.atom.op == "some"]
    if found.extra.terms:
        points += [end for a, generation in ctx.atoms.items() if a.op == "sum" and not generation for end in a.args[:2]]
    points += (
        [steps.lo, steps.hi] if steps.hi is not None else [steps.lo, *[as_poly(a) for a in ctx.atoms if a.op == "var"]]
    )
    inside = (
        point
        for point in dict.fromkeys(points)
        if point.integer
        and ctx.entails(ge(point - steps.lo))
        and (steps.hi is None or ctx.entails(ge(steps.hi - point)))
    )
    return list(inside)[:MAX_POINTS]


def _between(ctx: Context, universal: Fact, t: Node, found: Recurrence, a: Poly, b: Poly) -> Iterator[Fact | None]:
    _, _, state, rate, extra = found
    ordered = ctx.entails(ge(b - a))
    if not ordered and (rate != ONE or extra.terms or ctx.entails(ge(a - b))):
        return
    where = ctx if ordered else ctx.assuming(ge(b - a))
    each = throughout(where, universal, t, rate * state + extra - shifted(state, t, 1), a, b)
    values: dict[str, Any] = {"a": a, "b": b, "f": o.function(t, state)}
    if rate == ONE:
        fact = applied(where, "telescoped", each, g=o.function(t, extra), **values)
        yield fact if ordered else fact and discharge(ge(b - a), fact)
        if ordered and has(universal.formula, "gt"):
            yield applied(ctx, "telescoped_strictly", g=o.function(t, extra), **values)
    elif t in rate.free:
        if not extra.terms:
            yield applied(ctx, "unrolled_product", each, g=o.function(t, rate), **values)
        else:
            yield applied(ctx, "unrolled_fully", each, g=o.function(t, rate), q=o.function(t, extra), **values)
    elif not extra.terms:
        yield applied(ctx, "unrolled", each, x=rate, **values)
    elif t not in extra.free:
        yield applied(ctx, "unrolled_affine", each, x=rate, y=extra, **values)
    else:
        yield applied(ctx, "unrolled_sum", each, x=rate, g=o.function(t, extra), **values)


def throughout(ctx: Context, universal: Fact, t: Node, side: Poly, a: Poly, b: Poly) -> Fact | None:
    """That the side is nonnegative for t in range(a, b), from the hypothesis."""
    inner, var = ctx.for_each(a, b)
    instantiate_at(inner, universal, as_poly(var))
    fact = inner.prove(ge(at_value(side, t, as_poly(var))), LINEAR)
    return fact and for_all(var, a, b, fact)
