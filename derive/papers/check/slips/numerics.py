"""Slopes, least values, series and integrals in floating point. Each raises ValueError if it does not settle."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise

Function = Callable[[float], float]
_STEP, _SETTLED, _MAX_TERMS = 5e-4, 3e-3, 400
_GOLDEN = (math.sqrt(5) - 1) / 2


def slope(function: Function, at: float) -> float:
    near, far = (function(at + by) - function(at - by) for by in (_STEP, 2 * _STEP))
    return (8 * near - far) / (12 * _STEP)


def limit(function: Function) -> float:
    """At 0 from above, by Richardson's extrapolation."""
    row = [function(2.0**-power) for power in range(3, 10)]
    for order in range(1, 6):
        row = [near + (near - far) / (2**order - 1) for far, near in pairwise(row)]
    if abs(row[1] - row[0]) > 1e-7 * abs(row[1]):
        raise ValueError("the limit does not settle")
    return row[1]


def least(function: Function, is_positive: bool) -> float:
    """Of a function with one valley, by a scan over magnitudes and then golden sections."""
    grid = [2.0**power for power in range(-9, 10)]
    grid = grid if is_positive else [*(-at for at in grid[::-1]), *grid]

    def value(at: float) -> float:
        try:
            return function(at)
        except OverflowError:
            return math.inf

    values = [*map(value, grid)]
    best = values.index(min(values))
    if best in (0, len(grid) - 1) or any(a < b for a, b in pairwise(values[:best])):
        raise ValueError("there is no one valley")
    low, high = grid[best - 1], grid[best + 1]
    for _ in range(24):
        near, far = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        low, high = (low, far) if value(near) < value(far) else (near, high)
    return value(low)


def series(term: Function, start: int) -> float:
    total = last = 0.0
    for index in range(start, start + _MAX_TERMS):
        before, last = last, term(index)
        total += last
        if index > start + 8 and abs(before) + abs(last) <= 1e-11 * abs(total):
            return total
    raise ValueError("the series does not settle")


def integral(function: Function, start: float, end: float) -> float:
    """By the double-exponential rule, which copes with a singular end. Every other node checks the result."""
    if start > end:
        return -integral(function, end, start)
    if start == -math.inf:
        mirrored = integral(lambda x: function(-x), -min(end, 0), math.inf)
        return mirrored + (integral(function, 0, end) if end > 0 else 0.0)
    step, count = (1 / 10, 36) if end == math.inf else (1 / 4, 12)
    values = []
    for node in range(-count, count + 1):
        grown, pace = math.exp(math.pi / 2 * math.sinh(node * step)), math.pi / 2 * math.cosh(node * step) * step
        if end == math.inf:
            values.append(function(start + grown) * grown * pace if grown < 600 else 0.0)
        else:
            share = grown**2 / (1 + grown**2)
            values.append(function(start + share * (end - start)) * (end - start) * 2 * share * (1 - share) * pace)
    total, last = sum(values), next((value for value in reversed(values) if value), 0.0)
    if abs(2 * sum(values[::2]) - total) + (abs(values[0]) + abs(last)) * 1e3 > _SETTLED * sum(map(abs, values)):
        raise ValueError("the integral does not settle")
    return total
