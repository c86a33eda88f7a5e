"""Terms at sample points, in floating point. This only steers the search: it drops the steps that cannot work."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from random import Random

from derive.kernel.nodes import Monomial, Node, Poly, by_key
from derive.prover.engines.analysis.shapes import line

Point = dict[Node, float]  # The variables, and the atoms that have been evaluated so far.
# Relative errors: of a whole term, of an argument, and the size below which a logarithm's own error is absolute.
NOISE, ROUNDING, SMALL_LOG = 1e-10, 1e-14, 1e-4
DESCENT, SECANT_STEPS = 30, 40
STRETCHES = (1, 1, 1, 1, 1, 0.1, 10, 1e2, 1e3, 1e5, 1e8)  # How far out to draw, try after try.
HUGE, WIDE = 10**300, 30
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "exp": lambda x: math.exp(x) if x > -700 else math.nan,
    "log": math.log,
    "inverse": lambda x: 1 / x,
    "sqrt": math.sqrt,
    "abs": abs,
    "max": lambda x, y: max(x, y) if x == x and y == y else math.nan,
    "power": lambda x, y: math.pow(x, y) or (math.nan if x else 0.0),
    "pi": lambda: math.pi,
}


@lru_cache(maxsize=2_000)
def _rounded(p: Poly) -> tuple[tuple[float, Monomial], ...]:
    return tuple((float(max(-HUGE, min(c, HUGE))), monomial) for monomial, c in p.terms.items())


def _value(terms: tuple[tuple[float, Monomial], ...], point: Point, noise: float = NOISE) -> float:
    total = magnitude = 0.0
    for term, monomial in terms:
        scale = term
        for atom in monomial:
            if (factor := point.get(atom)) is None:
                try:
                    factor = _FUNCTIONS[atom.op](*[_value(_rounded(u), point, ROUNDING) for u in atom.args])
                except (ValueError, ArithmeticError):
                    factor = math.nan
                point[atom] = factor
            term *= factor
            scale *= SMALL_LOG if -SMALL_LOG < factor < SMALL_LOG and atom.op == "log" else factor
        total += term
        magnitude += abs(scale)
    return math.nan if magnitude == math.inf else 0.0 if abs(total) <= noise * magnitude else total


def value(p: Poly, point: Point, noise: float = NOISE) -> float:
    """Exactly 0 where the terms cancel but for rounding, and nan where there is no value or it is out of range."""
    return _value(_rounded(p), point, noise)


def values(p: Poly, points: Iterable[Point]) -> Iterable[float]:
    terms = _rounded(p)
    return (_value(terms, point) for point in points)


def moved(point: Point, x: Node, to: float) -> Point:
    return {atom: v for atom, v in point.items() if x not in atom.free} | {x: to}


def meets(formula: Node, point: Point) -> bool:
    if formula.op in ("and", "or"):
        return (all if formula.op == "and" else any)(meets(part, point) for part in formula.args)
    v = value(formula.args[0], point)
    return (
        v >= 0 if formula.op == "ge" else v > 0 if formula.op == "gt" else v == 0 if formula.op == "eq" else abs(v) > 0
    )


def slack(p: Poly, point: Point) -> float:
    """The value, as a share of the size of the terms. It is 1 where there is none, or only rounding."""
    terms = _rounded(p)
    return total / sum(abs(_value((term,), point)) for term in terms) if abs(total := _value(terms, point)) > 0 else 1.0


def descends_below_zero(p: Poly, points: list[Point], formulas: Sequence[Node]) -> bool:
    """Move one variable at a time, from the point with the least slack."""
    names, random = sorted(p.free, key=by_key), Random(0)
    if not (points and names):
        return False
    least, best = min(((slack(p, point), point) for point in points), key=lambda pair: pair[0])
    for _ in range(DESCENT):
        x, step = random.choice(names), random.gauss(0, 1)
        trial = moved(best, x, best[x] * 3**step if random.random() < 0.5 else best[x] + step)
        if (
            all(meets(formula, trial) for formula in formulas if x in formula.free)
            and (found := slack(p, trial)) < least
        ):
            if found < 0:
                return True
            least, best = found, trial
    return False


def corners(formulas: Sequence[Node], point: Point) -> list[Point]:
    """The point, with one variable moved to a constant bound that is allowed, or all of them to their lower bounds."""
    found, lowest = [], point
    for formula in formulas:
        if formula.op == "ge" and len(formula.free) == 1:
            (x,) = formula.free
            if (parts := line(formula.args[0], x)) and abs(slope := value(parts[0], {})) > 0:
                bound = -value(parts[1], {}) / slope
                found.append(moved(point, x, bound))
                lowest = moved(lowest, x, bound) if slope > 0 else lowest
    return [corner for corner in [*found, lowest] if corner is not point and all(meets(f, corner) for f in formulas)]


def samples(formulas: Sequence[Node], names: Sequence[Node], count: int) -> Iterable[Point]:
    """Up to `count` points that meet the formulas, the same on every run. Many lie close to a boundary."""
    random, order, found = Random(len(formulas)), list(names), 0
    plan = _plan(formulas, order)
    for attempt in range(4 * count):
        if point := _draw(plan, random):
            yield point
            if (found := found + 1) == count:
                return
        elif attempt > 24 and not found:
            return
        elif len(order) > 1:
            random.shuffle(order)
            plan = _plan(formulas, order)


_Plan = list[tuple[Node, list[Node], list[tuple[bool, Poly, Poly]]]]


def _plan(formulas: Sequence[Node], order: list[Node]) -> _Plan:
    """For each variable: the formulas that it is the last of, and those of them that are linear in it."""
    plan: _Plan = []
    for k, x in enumerate(order):
        due = [f for f in formulas if x in f.free and f.free.isdisjoint(order[k + 1 :])]
        lines = [(f.op == "eq", *found) for f in due if f.op in ("ge", "gt", "eq") and (found := line(f.args[0], x))]
        plan.append((x, due, lines))
    return plan


def _draw(plan: _Plan, random: Random) -> Point | None:
    point: Point = {}
    for x, due, lines in plan:
        lo, hi = -math.inf, math.inf
        for exact, slope, rest in lines:
            if abs(rate := value(slope, point)) > 0:
                root = -value(rest, point) / rate
                lo, hi = max(lo, root) if exact or rate > 0 else lo, min(hi, root) if exact or rate < 0 else hi
        for stretch in STRETCHES[: 1 if len(due) == len(lines) else None]:
            trial = point | {x: _between(lo, hi, stretch, random)}
            for equation in (f.args[0] for f in due if f.op == "eq" and not meets(f, trial)):
                trial = _solved(equation, trial, x)
            if all(meets(formula, trial) for formula in due):
                point = trial
                break
        else:
            return None
    return point


def _solved(p: Poly, point: Point, x: Node) -> Point:
    """The point, moved towards a root of p by the secant method."""
    other = moved(point, x, point[x] * 1.001 + 1e-6)
    for _ in range(SECANT_STEPS):
        if not abs(change := value(p, point) - value(p, other)) > 0:
            break
        point, other = moved(point, x, point[x] - value(p, point) * (point[x] - other[x]) / change), point
    return point


def _between(lo: float, hi: float, stretch: float, random: Random) -> float:
    kind, u = random.random(), random.random()
    if (
        WIDE < hi - lo < math.inf and random.random() < 0.6
    ):  # Much happens near 0, or near the end that is closest to it.
        lo, hi = max(lo, min(hi, 0) - WIDE * u), min(hi, max(lo, 0) + WIDE * u)
    if hi - lo < math.inf:
        share = u if kind < 0.6 else 10 ** (-1 - 2 * u)
        return lo + (hi - lo) * share if kind < 0.8 else hi - (hi - lo) * share
    distance = stretch * (3 * u if kind < 0.5 else 10 ** (4 * u - 2.3))
    if kind > 0.75 and WIDE < min(abs(lo), abs(hi)) < math.inf:
        distance *= min(abs(lo), abs(hi))
    return lo + distance if lo > -math.inf else hi - distance if hi < math.inf else random.choice((distance, -distance))
