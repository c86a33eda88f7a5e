"""A real number that may be irrational: an expression, with its enclosures and its text."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import prod
from operator import methodcaller
from typing import Any, TypeAlias

import gmpy2
from gmpy2 import mpq

from derive.kernel.precision import working_precision
from derive.terms import Num, Op, Term, op, to_text

MAX_ZEROS = 8
UNWRITABLE = 1000  # A size at which a number is shown in decimals.
PRECISIONS = (96, 512, 4096)
HALF = mpq(1, 2)

Number: TypeAlias = Any  # an int, a Fraction, an mpq or a Real


class Real:
    """A defined expression that may be irrational. A `pow` has a positive base or an `int` exponent.

    Of an `enclosure` only a centre and a radius are known. Its third argument tells it from others with the same.
    """

    __slots__ = ("args", "balls", "name", "size")

    def __init__(self, name: str, *args: Number) -> None:
        self.name, self.args = name, args
        self.balls: dict[int, Any] = {}
        self.size: int = 1 + sum(arg.size if type(arg) is Real else 1 for arg in args)
        self.size += UNWRITABLE * (name == "enclosure")

    def __float__(self) -> float:
        for precision in PRECISIONS:
            if (around := ball(self, precision)).rel_accuracy_bits() > 53:
                break
        return float(around)

    def __repr__(self) -> str:
        return number_text(self)


PI = Real("pi")
_BALL_RULES: dict[str, Callable[..., Any]] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: prod(parts),
    "exp": methodcaller("exp"),
    "log": methodcaller("log"),
    "pow": pow,
    "enclosure": lambda centre, radius, _: (centre - radius).union(centre + radius),
}


def ball(x: Number, precision: int) -> Any:
    """An Arb ball that contains the number."""
    from flint import arb

    def enclose(y: Number) -> Any:
        if type(y) is not Real:
            return arb(int(y.numerator)) / int(y.denominator)
        if precision not in y.balls:
            y.balls[precision] = arb.pi() if y.name == "pi" else _BALL_RULES[y.name](*map(enclose, y.args))
        return y.balls[precision]

    with working_precision(precision):
        return enclose(x)


def number_term(x: Number) -> Term:
    """A term whose value is the number."""
    if type(x) is not Real:
        return Num(Fraction(int(x.numerator), int(x.denominator)))
    match x.name, x.args:
        case "enclosure", (centre, *_):
            return number_term(centre)
        case "pow", (base, exponent) if exponent == HALF:
            return op("sqrt", number_term(base))
        case "pow", (base, -1):
            return op("div", number_term(1), number_term(base))
        case "mul", (first, *rest) if type(first) is not Real and first < 0:
            return op("neg", number_term(_product(-first, *rest)))
        case "mul", (*rest, Real(name="pow", args=(bottom, -1))):
            return op("div", number_term(_product(*rest)), number_term(bottom))
        case "mul", (first, *rest) if type(first) is not Real and first.denominator > 1:
            return op("div", number_term(_product(first.numerator, *rest)), number_term(first.denominator))
    return Op(x.name, tuple(map(number_term, x.args)))


def number_text(x: Number) -> str:
    """The number in the claim language."""
    if type(x) is Real:
        return to_text(number_term(x))
    top, bottom = _integer_text(x.numerator), _integer_text(x.denominator)
    return top if bottom == "1" else f"{top}/({bottom})" if "*10" in bottom else f"{top}/{bottom}"


def _integer_text(n: int) -> str:
    rest, zeros = gmpy2.remove(n, 10) if n else (0, 0)
    if zeros <= MAX_ZEROS:
        return str(gmpy2.mpz(n))
    return {1: "", -1: "-"}.get(rest, f"{rest}*") + f"10**{zeros}"


def _product(*factors: Number) -> Number:
    factors = tuple(factor for factor in factors if type(factor) is Real or factor != 1)
    return Real("mul", *factors) if len(factors) > 1 else factors[0] if factors else 1
