"""Constraints on one variable, of any degree: halve the interval until one is negative by its Bernstein coefficients.

Distinct irreducible polynomials share no root, so where there is no solution this ends.
"""

from __future__ import annotations

from math import comb

from derive.prover.algebra.constraints import (
    Constraint,
    Number,
    coefficients,
    constant_of,
    positive_constant,
    power,
    ring,
    total,
)
from derive.prover.algebra.systems import System

End = tuple[Number, Constraint]  # A number, and that the variable's distance from it is nonnegative.


def ends(system: System, slot: int) -> tuple[End | None, End | None]:
    """The variable's constant bounds, below and above."""
    found: dict[bool, End] = {}
    for c in system.constraints:
        if c.degrees == {slot: 1} and c.op != "eq":
            rest, slope = map(constant_of, coefficients(c.poly, slot))
            found[slope > 0] = -rest / slope, total((1 / abs(slope), c))
    return found.get(True), found.get(False)


def negative_between(c: Constraint, slot: int, low: End, high: End) -> Constraint | None:
    """An absurd constraint, if all of the Bernstein coefficients of this one are negative."""
    above, below = ring(2).gens()
    width, degree = high[0] - low[0], c.degrees[slot]
    x, one, form = (high[0] * above + low[0] * below) / width, (above + below) / width, above * 0
    for k, coefficient in enumerate(reversed(coefficients(c.poly, slot))):
        form = form * x + one**k * constant_of(coefficient)
    margin = min([-form[k, degree - k] * width**degree / comb(degree, k) for k in range(degree + 1)])
    if margin <= 0:
        return None
    rest = -form - one**degree * margin
    parts = [(weight, power(low[1], int(i)) * power(high[1], int(j))) for (i, j), weight in rest.terms()]
    return total((1, c), *parts, (margin / 2, positive_constant(c.poly**0)))


def middle(low: End | None, high: End | None, integer: bool) -> Number:
    if low and high:
        return ((low[0] + high[0]) / 2).ceil() if integer else (low[0] + high[0]) / 2
    if low:
        return max(low[0] * 2, low[0] + 1) if low[0] >= 0 else 0
    if high:
        return min(high[0] * 2, high[0] - 1) if high[0] <= 0 else 0
    return 0


def holds_at(c: Constraint, slot: int, point: Number) -> bool:
    return not Constraint(c.poly.subs({slot: point}), c.op).absurd
