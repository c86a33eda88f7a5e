"""Simpler totals that may bound a given one. The sample points say which do, and which of those are close enough.

Each function yields facts about the total. `side` is 1 for an upper bound, -1 for a lower one, and 0 for an equation.
`needed` is the value at which the goal would be tight.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from derive.kernel import TRUTH, Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import NORMAL, briefly
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import with_atom
from derive.prover.core.rewriting import at_value, by_shape, is_explicit
from derive.prover.core.shapes import ALGEBRAIC, ELEMENTARY, outer_atoms
from derive.prover.core.structure import divide, has, nodes_in, values_of
from derive.prover.core.totals import IntegralOver, SeriesFrom
from derive.prover.theories.integrals.forms import HALF, learn_signs_of_bases
from derive.prover.theories.integrals.layers import mean_outside
from derive.prover.theories.integrals.pieces import roots
from derive.prover.theories.integrals.ratios import ratio_of
from derive.prover.theories.integrals.rules import Body, added, comparison, equation, pieces, split_at, times
from derive.prover.theories.integrals.series_values import from_start

MAX_TRIED = 4


def nonnegative(body: Body, effort: int = NORMAL) -> Fact | None:
    learn_signs_of_bases(body.inner, body.f)
    return body.total.lift(body.ctx, body.inner.prove(ge(body.f), effort), body.f)


def as_the_end_varies(body: Body, end: Poly, needed: Poly) -> list[Poly]:
    """The needed value, with the total's variable in the place of this end."""
    names = [var for var in end.free if var in needed.free and (end - as_poly(var)).free == end.free - {var}]
    return [
        at_value(needed, var, as_poly(body.x) - end + as_poly(var)) for var in names if var.integer == body.x.integer
    ]


def _may_do(body: Body, side: int, needed: Poly, bound: Poly) -> bool:
    signs = body.ctx.signs((needed - bound) * side)
    return -1 not in signs and (bool(signs) or bool(body.ctx.signs(bound)))


def by_simpler_bodies(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    if not side:
        return
    if not is_explicit(body.f, body.x):  # There are no samples to choose by.
        branches = values_of(body.f.atom) if body.f.atom and body.f.atom.op in ("abs", "max") and side < 0 else ()
        for other in (*branches, *[mean_outside(body)] * (side > 0)):
            if other and other.terms and (exists := body.having(other).convergence()):
                body.ctx.add(exists)
                yield nonnegative(body.having((other - body.f) * side), NORMAL + 1)
        return
    others = dict.fromkeys(other for other in (*_simpler(body), *_tilted(body, needed)) if other != body.f)
    likely = (
        other
        for other in sorted(others, key=lambda other: sum(body.x in node.free for node in nodes_in(other)))
        if body.inner.signs((other - body.f) * side) - {0} == {1}
        and _may_do(body, side, needed, body.having(other).value)
    )
    yield from (nonnegative(body.having((other - body.f) * side), NORMAL + 1) for other in islice(likely, MAX_TRIED))


def _simpler(body: Body) -> Iterator[Poly]:
    """With the variable held at an end in some place, or one function put to a bound on it."""
    x, ends = body.x, [end for end in body.span if end]
    yield from (body.at(end) for end in ends)
    for atom in (a for a in outer_atoms(body.f, ELEMENTARY | ALGEBRAIC) if x in a.free):
        held = [at_value(as_poly(atom), x, end) for end in ends]
        if atom is x:
            yield from (divide(body.f, (x,))[0] * end for end in ends if x in body.f.atoms())
        else:
            yield from (with_atom(body.ctx, body.f, atom, value) for value in (*held, *_near(atom, x, ends)))


def _near(atom: Node, x: Node, ends: list[Poly]) -> Iterator[Poly]:
    u = atom.args[0]
    if atom.op in ("abs", "max", "indicator", "floor"):
        yield from (ONE,) if atom.op == "indicator" else (u, u - 1) if atom.op == "floor" else values_of(atom)
        return
    terms = [shape * weight for shape, weight in by_shape(u, x).items()]
    for term in terms if len(terms) > 1 and atom.op != "power" else ():
        held = [u - term + at_value(term, x, end) for end in ends]
        yield from map(o.BUILD[atom.op], (u - term, term, term * len(terms), *held))
    match atom.op:
        case "log":
            yield from (u - 1, 1 - o.inverse(u), o.sqrt(u - 1), o.sqrt(u))
        case "sqrt":
            yield from (linear((1, o.sqrt(term)) for term in terms), (1 + u) * HALF, u)
        case "exp":
            yield from (ONE, 1 + u)
        case "inverse":
            for v in (inner.args[0] for inner in u.atoms() if inner.op == "exp" and u == as_poly(inner) - 1):
                yield from (o.inverse(v), o.inverse(v) - 1, o.exp(-v * HALF) * o.inverse(v))


def _tilted(body: Body, needed: Poly) -> Iterator[Poly]:
    """Times a factor that is 1 at the start and grows, as in the bounds of Markov and Chernoff."""
    lo, hi = body.span
    if lo and lo.free and not hi and len(needed.terms) == 1:
        yield body.f * as_poly(body.x) * o.inverse(lo)
        ratios = (needed * o.inverse(there) for there in as_the_end_varies(body, lo, needed))
        yield from (body.f * simplify(body.inner, ratio).poly for ratio in ratios)


def by_wider_ranges(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    lo, hi = body.span
    if side <= 0 or not is_explicit(body.f, body.x):
        return
    if body.x.integer:
        for start in (ZERO, ONE) if lo.free else ():
            head = o.summation(start, lo, body.function)
            if _may_do(body, side, needed, body.value + head) and briefly(body.ctx, ge(lo - start)):
                yield added(from_start(body, start), body.ctx.prove(ge(head), NORMAL))
        return
    for point, ends in ((hi, (lo, None)), (lo, (ZERO, hi))) if body.total.span else ():
        wider = body.over(IntegralOver.between(*ends))
        if point and wider.total != body.total and _may_do(body, side, needed, wider.value):
            whole = equation(split_at(wider, point))
            yield whole and added(whole, nonnegative(pieces(wider, point)[point is hi]))


def at_the_balance(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """Apart where two terms of a sum in the body are equal, so that on each side one of them can be dropped."""
    sums = (a.args[0] for a in outer_atoms(body.f) if a.op in ("inverse", "log", "sqrt") and body.x in a.free)
    for u in sums if side and not body.x.integer and body.ctx.signs(body.value) else ():
        if len(terms := [shape * weight for shape, weight in by_shape(u, body.x).items()]) == 2:
            yield from (equation(split_at(body, point)) for point in islice(roots(body, terms[0] - terms[1]), 1))


def by_ratios(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """Below a geometric or an exponential series, if each ratio of terms is. The first term may be kept as it is."""
    if side <= 0 or not body.x.integer or not has(body.f, "factorial", "comb"):
        return
    for later in (body, body.over(SeriesFrom(body.total.place + 1))):
        start = later.total.place
        if not (found := ratio_of(later)):
            continue
        first, ratio = (
            simplify(body.ctx, o.absolute(at_value(p, later.x, start))).poly for p in (later.f, found.ratio)
        )
        left = needed - o.summation(body.total.place, start, body.function)
        steps, head = later.total.throughout(later.x, found.fact), TRUTH if later is body else from_start(body, start)
        exponents = [ratio, *[atom.args[0] for atom in needed.atoms() if atom.op == "exp"]]
        for name, x, bound in (
            ("series_by_ratio", ratio, first * o.inverse(1 - ratio)),
            *[("series_below_exponential", x, first * o.exp(x)) for x in dict.fromkeys(exponents)],
        ):
            if body.ctx.may_hold(ge(left - bound)) and body.ctx.may_hold(ge(bound - later.value)):
                yield added(times(-1, head), comparison(later.rule(name, steps, q=found.ratio, x=x)))
