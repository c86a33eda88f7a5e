"""What each operation of a graph does to floats. One with several operands takes them as a tuple.

An undefined number is NaN. A condition is its slack, scaled to about [-1, 1]: positive if true, negative if false.
Numbers that agree to rounding count as equal. A number that floats cannot hold raises `OverflowError`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import cache
from math import inf, nan
from typing import Any

TOLERANCE = 1e-13
UNIT = 1e-3
Floats = tuple[float, ...]


def _add(parts: Floats) -> float:
    total = sum(parts)
    return 0.0 if abs(total) < TOLERANCE * (abs(parts[0]) + abs(parts[-1])) else total


def _exp(x: float) -> float:
    if x < -500:
        raise OverflowError
    return math.exp(x)


def _power(pair: Floats) -> float:
    base, exponent = pair
    if base != base or exponent != exponent:
        return nan
    found = math.pow(base, exponent)
    if base and abs(found) < 1e-220:
        raise OverflowError
    return found


def _floor(x: float) -> float:
    return float(math.floor(x + TOLERANCE * min(abs(x), 1e6)))


def whole(x: float) -> int:
    """The integer that the float stands for. Raises `ValueError` if there is none."""
    if abs(x - (nearest := round(x))) > 1e-9:
        raise ValueError
    return nearest


def _factorial(x: float) -> float:
    return math.gamma(whole(x) + 1)


def _comb(pair: Floats) -> float:
    n, k = map(whole, pair)
    if min(k, n - k) * n.bit_length() > 6000:
        raise OverflowError
    return float(math.comb(n, k))


def _all(parts: Floats) -> float:
    """Failures add up, so that mending one of them is progress."""
    if (total := sum(parts)) != total:
        return nan
    return least if (least := min(parts)) > 0 else sum([part for part in parts if part < 0])


def _and(parts: Floats) -> float:
    least, failures = inf, 0.0
    for part in parts:
        if part < 0:
            failures += part
        elif part < least:
            least = part
        elif part != part and not failures:
            return nan
    return failures or least


def _select(parts: Floats) -> float:
    position = whole(parts[0])
    return parts[1 + position] if 0 <= position < len(parts) - 1 else nan


def _lookup(parts: Floats) -> float:
    key = parts[0]
    return parts[1 + int(key)] if key.is_integer() and 0 <= key < len(parts) - 2 else parts[-1] + 0 * key


def _nearest(parts: Floats) -> float:
    raw = max(-1e9, min(parts[0], 1e9))
    return min([part for part in parts[1:] if part == part] or [raw], key=lambda part: abs(part - raw))


def _nearest_positive(parts: Floats) -> float:
    return _nearest((parts[0], *[part for part in parts[1:] if part > 0]))


def _best(parts: Floats) -> float:
    """The position whose condition holds, or fails least; among those, the first from the raw position on."""
    count = len(parts) - 1
    first = int(max(-1e9, min(parts[0], 1e9))) % count
    return float(max([*range(first, count), *range(first)], key=lambda k: min(0.0, parts[1 + k])))


@cache
def operations(unit: float = UNIT) -> dict[str, Callable[[Any], float]]:
    """A slack is relative where the sides are larger than `unit`, and absolute where they are smaller.

    With a `unit` of 0, a tie is as far from the other verdict as can be. Descent is then not drawn to where both
    sides vanish or agree, from which no way leads on.
    """

    def relation(margin: float, symmetric: bool = False) -> Callable[[Floats], float]:
        tiny = math.copysign(1e-280, margin)

        def slack(pair: Floats) -> float:
            left, right = pair
            size = abs(left) + abs(right)
            if size > 1e200:
                raise OverflowError
            gap = -abs(right - left) if symmetric else right - left
            if not unit and abs(gap) <= TOLERANCE * size:
                return math.copysign(1, margin)
            return (gap + margin * size) / (size + unit) or tiny

        return slack

    return {
        **{name: getattr(math, name) for name in ("sqrt", "log", "cosh", "sinh", "tanh")},
        "add": _add, "mul": math.prod, "neg": operator.neg, "inv": lambda x: 1 / x, "abs": abs, "exp": _exp,
        "pow": _power, "floor": _floor, "ceil": lambda x: -_floor(-x), "factorial": _factorial, "comb": _comb,
        "min": lambda parts: min(parts) if (total := sum(parts)) == total else nan,
        "max": lambda parts: max(parts) if (total := sum(parts)) == total else nan,
        "if": lambda parts: parts[1] if parts[0] > 0 else parts[2] if parts[0] < 0 else nan,
        "pi": lambda _: math.pi, "select": _select, "lookup": _lookup, "best": _best,
        "nearest": _nearest, "nearest positive": _nearest_positive,
        "otherwise": lambda pair: pair[0] if pair[0] == pair[0] else pair[1],
        "le": relation(TOLERANCE), "lt": relation(-TOLERANCE), "eq": relation(TOLERANCE, symmetric=True),
        "not": operator.neg, "and": _and, "all": _all,
    }  # fmt: skip
