"""The mean value theorem: f(x) >= 0, as f(a) >= 0 and f grows on the way from a to x.

The derivative's sign is a goal like any other, so repeating this gives Taylor's bounds and convexity. Before it is
differentiated, f is divided by the coefficient of a logarithm, or by an exponential, so that one of them disappears.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import (
    TRUTH,
    Fact,
    assume,
    choose,
    congruence,
    cut,
    derivative,
    discharge,
    generalize,
    instantiate,
    mean_value,
    split,
)
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, either, eq, ge, gt, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, by_key, variable
from derive.prover.core import floats
from derive.prover.core.shapes import by_exponent, collected, outer_atoms, transcendentals, variables
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, poly_of
from derive.prover.engines.analysis.anchors import hidden_anchors, plain_anchors
from derive.prover.engines.analysis.cases import by_sign_of, by_three_cases
from derive.prover.engines.analysis.expansion import factor_sign
from derive.prover.engines.analysis.factoring import factored
from derive.prover.engines.analysis.region import Inequality, Region, Trial

MAX_TERMS = 120
ON_THE_WAY = (0.001, 0.05, 0.5)  # Where the slope is sampled between the anchor and a point.


class Shape(NamedTuple):
    """The goal's polynomial is `f` times exp(`exponent`) and the `divisors`. `slope` is f's derivative in `x`."""

    x: Node
    f: Poly
    slope: Poly
    divisors: tuple[Poly, ...] = ()
    exponent: Poly = ZERO


def shapes(region: Region, p: Poly) -> list[Shape]:
    """Those whose derivatives have the fewest logarithms and exponentials first."""
    if len(p.terms) > MAX_TERMS or any(atom.op in ("abs", "max", "power") and atom.free for atom in outer_atoms(p)):
        return []
    found = []
    for x in variables(p):
        if not transcendentals(p, x):
            continue
        options: dict[tuple[Poly, tuple[Poly, ...], Poly], None] = {(p, (), ZERO): None}
        for atom in p.atoms():
            coefficient = divide(p, (atom,))[0]
            if (atom.op == "log" and x in atom.free) or (atom is x and len(by_exponent(coefficient)) > 1):
                divisors = tuple(f for f, k in factored(coefficient).factors if x in f.free for _ in range(k))
                if atom not in coefficient.atoms():
                    options[_divided(p, divisors, atom), divisors, ZERO] = None
        plain = Poly({m: c for m, c in p.terms.items() if not transcendentals(poly_of(m), x)})
        if (
            len(plain.terms) == 1
            and x in plain.atoms()
            and any(m.count(a) > 1 for m in p.terms for a in m if a.op == "log")
        ):
            divisors = (as_poly(x),) * next(iter(plain.terms)).count(x)
            options[_divided(p, divisors, x), divisors, ZERO] = None
        options.update({(p * o.exp(-u), (), u): None for u in by_exponent(p) if x in u.free})
        for f, divisors, exponent in options:
            region.session.spend(4 + 3 * len(f.terms))
            found.append(Shape(x, f, derivative(f, x).value, divisors, exponent))
    return sorted(found, key=lambda s: (_weight(s.slope, s.x), len(transcendentals(s.slope, s.x)), len(s.slope.terms)))


def _weight(p: Poly, x: Node) -> int:
    """How many derivatives it takes, roughly, until the logarithms are gone and the exponentials stand alone."""
    bare = any(x in atom.free and not transcendentals(as_poly(atom)) for atom in p.atoms())
    degrees: dict[Node, int] = {}
    for monomial in p.terms:
        for atom in monomial:
            if (atom.op == "log" and atom.free) or (atom.op == "exp" and bare and x in atom.free):
                degree = sum(not atom.free.isdisjoint(other.free) for other in monomial)
                degrees[atom] = max(degrees.get(atom, 0), degree)
    return sum(degrees.values())


def _divided(p: Poly, divisors: tuple[Poly, ...], main: Node) -> Poly:
    """p over the divisors, which are cancelled where they can be from the coefficients of `main` and of logarithms."""
    total = ZERO
    for kept, coefficient in collected(p, lambda atom: atom.op == "log" or atom is main).items():
        constant, exponent, factors = factored(coefficient)
        above, below = [f for f, k in factors for _ in range(k)], []
        for divisor in divisors:
            if divisor in above:
                above.remove(divisor)
            else:
                below.append(o.inverse(divisor))
        total += o.product([poly_of(kept), o.exp(exponent), *above, *below]) * constant
    return total if divisors else p


def signed_shapes(region: Region, options: list[Shape]) -> tuple[list[Shape], list[Poly]]:
    """The shapes, turned so that f has the goal's sign; and the divisors that change sign, and so allow none."""
    signed, changing = [], []
    for shape in options:
        changing += (mixed := [d for d in shape.divisors if {-1, 1} <= region.signs(d)])
        if not mixed:
            negative = sum(-1 in region.signs(d) for d in shape.divisors) % 2
            signed.append(shape._replace(f=-shape.f, slope=-shape.slope) if negative else shape)
    return signed, changing


def by_monotonicity(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Plain anchors where the bound is tight come first."""
    signed, changing = signed_shapes(region, shapes(region, goal.p))
    waiting, slack = list(signed), []
    for anchors in (plain_anchors, hidden_anchors):
        for shape in list(waiting):
            if found := _best_anchor(region, shape, anchors(region, shape.f, shape.slope, shape.x)):
                waiting.remove(shape)
                attempt = partial(_from_shape, region, goal, shape, *found)
                if found[1] or anchors is hidden_anchors or shape is signed[0]:
                    yield attempt
                else:
                    slack.append(attempt)
    yield from slack
    if changing:
        yield partial(by_sign_of, region, changing[0], goal.formula, partial(Region.show, goal=goal), True)


def _best_anchor(region: Region, shape: Shape, anchors: Iterator[Poly]) -> tuple[Poly, bool] | None:
    """The first that suits and is tight, or else the last that suits; and whether it is tight."""
    best, tried = None, set()
    for anchor in anchors:
        if anchor not in tried and (tight := _suits(region, shape, anchor)) is not None:
            best = anchor, tight
            if tight:
                break
        tried.add(anchor)
    return best


def _suits(region: Region, shape: Shape, anchor: Poly) -> bool | None:
    """Whether f vanishes at the anchor; None unless it is nonnegative there, and grows from there to every point."""
    x, points, tight = shape.x, [], []
    region.session.spend(3)
    if any(len(region.signs(atom.args[0])) > 1 for atom in anchor.atoms() if atom.op == "inverse"):
        return None
    for point in region.points(shape.f, anchor):
        a = floats.value(anchor, point)
        if (point[x] - a) * floats.value(shape.slope, point) < 0:
            return None
        height = floats.value(shape.f, floats.moved(point, x, a))
        if height < 0 or (height != height and abs(floats.value(shape.f, point)) < 1e20 and abs(a) < 30):
            return None
        if height == height:
            points.append((point, a))
            tight.append(height == 0)
    region.session.spend(10 + 4 * len(shape.slope.terms))
    for point, a in points:
        for share in ON_THE_WAY:
            if (point[x] - a) * floats.value(shape.slope, floats.moved(point, x, a + share * (point[x] - a))) < 0:
                return None
    return any(tight) if points else None


def _from_shape(region: Region, goal: Inequality, shape: Shape, anchor: Poly, tight: bool) -> Fact | None:
    if not all(region.signed(atom.args[0], True) for atom in anchor.atoms() if atom.op == "inverse"):
        return None
    weight = Positive(ONE, True, TRUTH)
    for factor in (*shape.divisors, *([o.exp(shape.exponent)] if shape.exponent.terms else [])):
        if not (side := factor_sign(region, factor, True)):
            return None
        weight = times(weight, side)
    fact = _from_anchor(region, Inequality(shape.f, goal.strict), shape, anchor, tight)
    if fact is None or weight.poly == ONE:
        return fact
    scaled = times(weight, Positive(shape.f, goal.strict, fact))
    equal = region.prove(eq(goal.p - scaled.poly))
    return equal and follows(goal.formula, scaled.fact, equal)


def _from_anchor(region: Region, goal: Inequality, shape: Shape, anchor: Poly, tight: bool) -> Fact | None:
    x, f = as_poly(shape.x), o.function(shape.x, shape.f)
    tight = tight and not (goal.strict and region.ctx.prove(gt(o.apply(f, anchor))))  # Floats miss a narrow margin.
    at_anchor = region.show(Inequality(o.apply(f, anchor), goal.strict and not tight))
    if at_anchor is None:
        return None
    wide = _reaching(region, shape.x, anchor)

    def prove_case(sign: int) -> Fact | None:
        if sign == 0:
            return follows(goal.formula, congruence(f, x, anchor, assume(eq(x - anchor))), at_anchor)
        distance = Positive((x - anchor) * sign, True, assume(gt((x - anchor) * sign)))
        side = wide.narrowed(distance.fact.formula)
        steep = Inequality(shape.slope * sign, goal.strict and tight)
        slope = side.show(steep)
        gain = slope and rise(side, shape.x, f, anchor, distance, Positive(steep.p, steep.strict, slope))
        return gain and follows(goal.formula, gain, at_anchor)

    return by_three_cases(region, x - anchor, goal.formula, prove_case)


def _reaching(region: Region, x: Node, anchor: Poly) -> Region:
    """The region without the hypotheses that fail between the anchor and its points."""
    points = [(point, floats.value(anchor, point)) for point in region.points(anchor, x)][:12]
    between = [floats.moved(p, x, a + share * (p[x] - a)) for p, a in points if a == a for share in (1e-3, 0.5)]
    region.session.spend(10 + 2 * len(region.hypotheses))
    kept = [h for h in region.hypotheses if x not in h.free or all(floats.meets(h, point) for point in between)]
    return region if len(kept) == len(region.hypotheses) else region.atlas.region(kept)


def rise(region: Region, x: Node, f: Node, anchor: Poly, distance: Positive, slope: Positive) -> Fact | None:
    """f(x) - f(anchor) >= 0, from the slope's sign throughout the region, which lies on one side of the anchor."""
    y = variable("#between", serial=1 + max(v.args[1] for v in region.free | f.free))
    lo, hi = (anchor, as_poly(x)) if distance.poly == as_poly(x) - anchor else (as_poly(x), anchor)
    region.session.spend(40 + 8 * len(slope.poly.terms))
    closed, inside = (ge(as_poly(y) - lo), ge(hi - as_poly(y))), (gt(as_poly(y) - lo), gt(hi - as_poly(y)))
    theorem, conditions = mean_value(f, lo, hi), []
    for need in sorted((h for h in theorem.hypotheses if h.op == "all"), key=by_key):
        cases = disjuncts(o.apply(need.args[0], as_poly(y)))
        ends = closed if negate(closed[0]) in cases else inside
        condition = either(*[case for case in cases if negate(case) not in ends])
        if not (fact := region.narrowed(*ends).prove(condition)):
            return None
        conditions.append(generalize(y, discharge(both(*ends), cut(fact, *split(assume(both(*ends)))))))
    there = region.narrowed(*inside).establish(instantiate(slope.fact, {x: as_poly(y)}))
    if there is None:
        return None
    witness, chosen = choose(cut(theorem, *conditions))
    gain = times(Positive(o.substitute(slope.poly, {x: as_poly(y)}), slope.strict, there), distance).fact
    gain = cut(instantiate(gain, {y: witness}), *(parts := split(chosen)))
    return follows(Inequality(o.apply(f, as_poly(x)) - o.apply(f, anchor), slope.strict).formula, gain, *parts)
