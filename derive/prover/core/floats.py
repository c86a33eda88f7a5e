"""Functions of plain numbers, in floating point. This only steers the search: it drops the steps that cannot work."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import lru_cache

from derive.kernel.formulas import negate
from derive.kernel.nodes import Monomial, Node, NodeOp, Poly

Point = dict[Node, float]  # The leaves, and the atoms that have been evaluated so far.
# Relative errors: of a whole term, of an argument, and the size below which a logarithm's own error is absolute.
NOISE, ROUNDING, SMALL_LOG = 1e-10, 1e-14, 1e-4
HUGE = 10**300
_FUNCTIONS: dict[NodeOp, Callable[..., float]] = {
    "exp": lambda x: math.exp(x) if x > -700 else math.nan,
    "log": math.log,
    "inverse": lambda x: 1 / x,
    "sqrt": math.sqrt,
    "abs": abs,
    "max": lambda x, y: max(x, y) if x == x and y == y else math.nan,
    "power": lambda x, y: (math.pow(x, y) or (math.nan if x else 0.0)) if abs(y) < 1e4 else math.nan,
    "floor": lambda x: math.floor(x) if x % 1 == 0 or 1e-9 < x % 1 < 1 - 1e-9 else math.nan,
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
                factor = point[atom] = _of_atom(atom, point)
            term *= factor
            scale *= SMALL_LOG if -SMALL_LOG < factor < SMALL_LOG and atom.op == "log" else factor
        total += term
        magnitude += abs(scale)
    return math.nan if magnitude == math.inf else 0.0 if abs(total) <= noise * magnitude else total


def _of_atom(atom: Node, point: Point) -> float:
    if atom.op == "indicator":
        return 1.0 if meets(atom.args[0], point) else 0.0 if meets(negate(atom.args[0]), point) else math.nan
    try:
        return _FUNCTIONS[atom.op](*[_value(_rounded(u), point, ROUNDING) for u in atom.args])
    except (ValueError, ArithmeticError):
        return math.nan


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
