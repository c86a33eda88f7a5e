"""Exact arithmetic on rationals and on expressions, whose sign is decided by balls or by multiplying out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce

import gmpy2
from gmpy2 import mpq

from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.expansion import is_zero
from derive.refuter.exact.real import HALF, PI, PRECISIONS, Number, Real, ball

MAX_BITS = 400_000
MAX_FACTORIAL = 20_000


def sign(x: Number) -> int:
    if type(x) is not Real:
        return (x > 0) - (x < 0)
    for precision in PRECISIONS:
        around = ball(x, precision)
        if around > 0 or around < 0:
            return 1 if around > 0 else -1
        if precision == PRECISIONS[0] and is_zero(x):
            return 0
    raise CannotTell("a number is too large, or too near to zero, for its sign to be decided")


def compare(a: Number, b: Number) -> int:
    if type(a) is Real or type(b) is Real:
        return 0 if a is b else sign(subtract(a, b))
    return (a > b) - (a < b)


def _bits(x: Number) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def weight(x: Number) -> int:
    """Roughly the work of having computed the number, in small operations."""
    return 8 if type(x) is Real else 1 + (_bits(x) >> 7)


def _fold(name: str, parts: Iterable[Number], neutral: int) -> Number:
    rational: Number = neutral
    others = []
    for part in parts:
        if type(part) is Real:
            others.append(part)
            continue
        rational = rational * part if neutral else rational + part
        if _bits(rational) > MAX_BITS:
            raise CannotTell(f"a number has more than {MAX_BITS:,} bits")
    if not others or (neutral and rational == 0):
        return rational
    if rational != neutral:
        others.insert(0, rational)
    return Real(name, *others) if len(others) > 1 else others[0]


def add(*parts: Number) -> Number:
    return _fold("add", parts, 0)


def multiply(*parts: Number) -> Number:
    return _fold("mul", parts, 1)


def negate(x: Number) -> Number:
    if type(x) is not Real:
        return -x
    return multiply(-1, *x.args) if x.name == "mul" else multiply(-1, x)


def subtract(a: Number, b: Number) -> Number:
    return add(a, negate(b))


def divide(a: Number, b: Number) -> Number:
    if sign(b) == 0:
        raise Undefined("{1} != 0")
    return multiply(a, Real("pow", b, -1) if type(b) is Real else 1 / mpq(b))


def floor(x: Number) -> int:
    if type(x) is not Real:
        return int(x.numerator // x.denominator)
    for precision in PRECISIONS:
        around = ball(x, precision)
        if abs(around) < 2 ** (precision - 8) and around.rad() < 0.25:
            mantissa, exponent = map(int, around.mid().man_exp())
            near = 0 if abs(around.mid()) < 0.25 else floor(mantissa * mpq(2) ** exponent + HALF)
            return near - (compare(x, near) < 0)
    raise CannotTell("a number is too large for its integer part to be found")


def integer(x: Number) -> int | None:
    """The number as an `int`, if it is one."""
    if type(x) is int:
        return x
    whole = floor(x)
    return whole if compare(x, whole) == 0 else None


def power(base: Number, exponent: Number) -> Number:
    base_sign = sign(base)
    if base_sign == 0 and (exponent_sign := sign(exponent)) >= 0:
        return 1 - exponent_sign
    whole = None if base_sign > 0 and type(exponent) is Real else integer(exponent)
    if base_sign == 0 or (base_sign < 0 and whole is None):
        raise Undefined("{0} != 0" if base_sign == 0 else "{0} >= 0, or an integer exponent")
    if whole in (0, 1):
        return base if whole else 1
    if type(base) is not Real and type(exponent) is not Real:
        if abs(base) == 1:
            return -1 if base < 0 and exponent % 2 else 1
        if _bits(base) * max(abs(exponent.numerator), exponent.denominator) <= MAX_BITS:
            if whole is not None:
                return mpq(base) ** whole
            roots = [gmpy2.iroot(part, exponent.denominator) for part in (base.numerator, base.denominator)]
            if all(exact for _, exact in roots):
                return mpq(*(root for root, _ in roots)) ** exponent.numerator
    return Real("pow", base, exponent if whole is None else whole)


def sqrt(x: Number) -> Number:
    if sign(x) < 0:
        raise Undefined("{0} >= 0")
    return power(x, HALF)


def exp(x: Number) -> Number:
    return 1 if x == 0 else Real("exp", x)


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Undefined("{0} > 0")
    return 0 if x == 1 else Real("log", x)


def _natural(x: Number, place: str) -> int:
    whole = integer(x)
    if whole is None or whole < 0:
        raise Undefined(f"{place} to be an integer of at least 0")
    return whole


def factorial(x: Number) -> int:
    if (n := _natural(x, "{0}")) > MAX_FACTORIAL:
        raise CannotTell(f"factorial is limited to {MAX_FACTORIAL:,}")
    return int(gmpy2.fac(n))


def comb(top: Number, bottom: Number) -> int:
    n, k = _natural(top, "{0}"), _natural(bottom, "{1}")
    if k > n:
        return 0
    if min(k, n - k) * n.bit_length() > MAX_BITS:
        raise CannotTell(f"a binomial coefficient may have more than {MAX_BITS:,} bits")
    return int(gmpy2.comb(n, min(k, n - k)))


def _extreme(direction: int) -> Callable[..., Number]:
    def pick(*parts: Number) -> Number:
        if not parts:
            raise Undefined("at least one member")
        return reduce(lambda best, part: part if compare(part, best) == direction else best, parts)

    return pick


def _hyperbolic(parity: int) -> Callable[[Number], Number]:
    return lambda x: multiply(HALF, add(exp(x), multiply(parity, exp(negate(x)))))


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "add": add, "mul": multiply, "neg": negate, "div": divide, "pow": power, "sqrt": sqrt, "exp": exp, "log": log,
    "floor": floor, "factorial": factorial, "comb": comb, "min": _extreme(-1), "max": _extreme(1),
    "cosh": _hyperbolic(1), "sinh": _hyperbolic(-1),
    "tanh": lambda x: subtract(1, divide(2, add(1, exp(multiply(2, x))))),
    "ceil": lambda x: -floor(negate(x)),
    "abs": lambda x: negate(x) if sign(x) < 0 else x,
    "pi": lambda: PI,
}  # fmt: skip
