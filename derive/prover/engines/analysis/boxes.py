"""Bisection with balls, where the variables have constant bounds and the inequality is nowhere tight.

A range that is infinite, or has a tight point or a pole, is first cut into pieces: derivatives serve near those.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from itertools import product

from gmpy2 import mpq

from derive.kernel import Fact, KernelError, assume, cut, derivative, discharge, enclose, split
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, ge, gt, negate
from derive.kernel.nodes import Node, Poly, Rational, as_poly
from derive.prover.core import floats
from derive.prover.core.shapes import size, variables
from derive.prover.core.signs import Positive
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis.anchors import ends
from derive.prover.engines.analysis.cases import by_cut
from derive.prover.engines.analysis.mean_value import Shape, rise, shapes, signed_shapes
from derive.prover.engines.analysis.region import Inequality, Region, Trial

MAX_DIMENSION, MAX_HALVINGS, GRID = 3, 40, 48
FAR = 1e6  # A range that reaches out beyond this counts as infinite.
Box = dict[Node, tuple[Rational, Rational]]


def constant_range(region: Region, x: Node) -> tuple[Rational | None, Rational | None]:
    """The best constant bounds that the hypotheses suggest, rounded outwards if they are irrational."""
    seen, lows, highs = list(region.values(as_poly(x))), [], []
    for end in ends(region, x):
        if not end.free and abs(v := floats.value(end, {})) < FAR**10:
            if -FAR < v <= min(seen, default=v):
                lows.append(mpq(math.floor(v * 2**20), 2**20) if end.value is None else end.value)
            elif max(seen, default=v) <= v < FAR:
                highs.append(mpq(math.ceil(v * 2**20), 2**20) if end.value is None else end.value)
    return max(lows, default=None), min(highs, default=None)


def by_boxes(region: Region, goal: Inequality) -> Iterator[Trial]:
    names = variables(goal.p)
    box = {x: constant_range(region, x) for x in names} if len(names) <= MAX_DIMENSION else {}
    if box and all(end is not None for pair in box.values() for end in pair):
        steps = GRID if len(box) == 1 else 4
        axes = [[float(lo + (hi - lo) * k / steps) for k in range(steps + 1)] for lo, hi in box.values()]  # type: ignore[operator]
        region.session.spend(len(axes[0]) ** len(axes) * len(goal.p.terms) // 8)
        if all(floats.value(goal.p, dict(zip(names, at, strict=True))) > 0 for at in product(*axes)):
            yield partial(_by_bisection, region, goal, box)


def _by_bisection(region: Region, goal: Inequality, box: Box) -> Fact | None:
    falsehood = _refuted(region, goal, box, 0)
    return falsehood and region.establish(discharge(negate(goal.formula), falsehood))


def _refuted(region: Region, goal: Inequality, box: Box, halvings: int) -> Fact | None:
    """Falsehood, from the goal's denial and the box's bounds."""
    region.session.spend(8 + size(goal.p))
    middle = floats.value(goal.p, {x: float(lo + hi) / 2 for x, (lo, hi) in box.items()})
    if halvings > MAX_HALVINGS or not middle > 0:
        return None
    least, fact = _lower_bound(goal.p, box)
    if least <= 0 and least < -4 * middle and len(box) == 1 and halvings:
        least, fact = _by_slope(region, goal.p, box)
    if fact and least > 0:
        return follows(FALSE, fact, assume(negate(goal.formula)))
    x = list(box)[halvings % len(box)]
    lo, hi = box[x]
    half = (lo + hi) / 2
    left = _refuted(region, goal, box | {x: (lo, half)}, halvings + 1)
    right = left and _refuted(region, goal, box | {x: (half, hi)}, halvings + 1)
    if not (left and right):
        return None
    beyond = discharge(ge(half - as_poly(x)), left)
    return cut(right, beyond, follows(ge(as_poly(x) - half), beyond) or beyond)


def _lower_bound(p: Poly, box: Box) -> tuple[Rational, Fact | None]:
    try:
        least, _, fact = enclose(p, box)
    except KernelError:
        return mpq(0), None
    return least, next((part for part in split(fact) if part.formula is ge(p - least)), fact)


def _by_slope(region: Region, p: Poly, box: Box) -> tuple[Rational, Fact | None]:
    """A bound from the value at the left end and the least slope. Its error shrinks with the square of the width."""
    ((x, (lo, hi)),) = box.items()
    f, start, at = o.function(x, p), as_poly(lo), as_poly(x)
    try:
        slope = derivative(p, x).value
    except KernelError:
        return mpq(0), None
    (first, at_start), (steepest, bounded) = _lower_bound(o.apply(f, start), {}), _lower_bound(slope, box)
    least = first + min(steepest, 0) * (hi - lo)
    if not (at_start and bounded) or least <= 0 or lo == constant_range(region, x)[0]:
        return mpq(0), None
    inside = region.atlas.region([gt(at - lo), ge(hi - at)])
    distance = Positive(at - lo, True, assume(gt(at - lo)))
    gain = rise(
        inside, x, o.function(x, p - at * steepest), start, distance, Positive(slope - steepest, False, bounded)
    )
    fact = gain and follows(ge(p - least), gain, at_start, distance.fact, assume(ge(hi - at)))
    return least, fact


def by_pieces(region: Region, goal: Inequality) -> Iterator[Trial]:
    if len(goal.p.free) != 1:
        return
    (x,) = goal.p.free
    lo, hi = constant_range(region, x)
    cuts = [a for a in (0, 1, mpq(1, 2), -1) if _inside(a, lo, hi) and floats.value(goal.p, {x: float(a)}) == 0]
    if not cuts and lo is None and hi is None:
        cuts = [0]
    for shape in [] if cuts else signed_shapes(region, shapes(region, goal.p))[0]:
        region.session.spend(GRID * len(shape.slope.terms) // 4)
        cuts += [
            found
            for end, other in ((lo, hi), (hi, lo))
            if (found := _cut_near(shape, goal.p, end, other, end is lo)) is not None
        ]
    for at in list(dict.fromkeys(cuts))[:2]:
        yield partial(by_cut, region, as_poly(x) - at, goal.formula, partial(Region.show, goal=goal))


def _inside(a: Rational, lo: Rational | None, hi: Rational | None) -> bool:
    return (lo is None or lo < a) and (hi is None or a < hi)


def _cut_near(shape: Shape, p: Poly, end: Rational | None, other: Rational | None, left: bool) -> Rational | None:
    """Where to cut off an end at which balls fail, so that f is monotone on that piece and least at a known value."""
    x, inwards = shape.x, 1 if left else -1
    if end is None:
        path = [other - inwards * mpq(2) ** k for k in range(20, -4, -1)]
    elif floats.value(p, {x: float(end)}) > 0:
        return None
    else:
        width = 4 if other is None else abs(other - end)
        path = [
            end + inwards * width * share
            for share in (*[mpq(1, 2**k) for k in range(12, 3, -1)], *[mpq(k, 8) for k in range(1, 9)])
        ]
    slopes = [(at, v * inwards) for at in path if abs(v := floats.value(shape.slope, {x: float(at)})) > 0]
    if not slopes or (slopes[0][1] > 0 and (end is None or not floats.value(shape.f, {x: float(end)}) >= 0)):
        return None
    turn = next((k for k, (_, v) in enumerate(slopes) if v * slopes[0][1] < 0), 0)
    return slopes[max(turn - 2, 0)][0] if turn else None
