"""Writes exact numbers in the claim language."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

import gmpy2

from derive.refuter.exact.errors import CannotTell
from derive.refuter.exact.numbers import FUNCTIONS, HALF, PRECISIONS, Number, Real, ball, multiply
from derive.refuter.exact.zero_test import expanded
from derive.terms import Num, Op, Term, op, to_text

MAX_ZEROS = 8
MAX_SHORT = 24


def simplified(x: Number) -> Number:
    """The number multiplied out, if that is shorter."""
    if type(x) is Real and 3 <= x.size <= 200:
        with suppress(CannotTell):
            if (other := expanded(x, FUNCTIONS)) is not None and getattr(other, "size", 1) < x.size:
                return other
    return x


def number_term(x: Number) -> Term:
    """A term whose value is the number."""
    if type(x) is not Real:
        return Num(Fraction(int(x.numerator), int(x.denominator)))
    match x.name, x.args:
        case "pow", (base, exponent) if exponent == HALF:
            return op("sqrt", number_term(base))
        case "pow", (base, -1):
            return op("div", number_term(1), number_term(base))
        case "mul", (first, *rest) if type(first) is not Real and first < 0:
            return op("neg", number_term(multiply(-first, *rest)))
        case "mul", (*rest, Real(name="pow", args=(bottom, -1))):
            return op("div", number_term(multiply(*rest)), number_term(bottom))
        case "mul", (first, *rest) if type(first) is not Real and first.denominator > 1:
            return op("div", number_term(multiply(first.numerator, *rest)), number_term(first.denominator))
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


def short_texts(*numbers: Number) -> list[str]:
    """Exact where that is short, and else decimals with enough digits to tell the numbers apart."""
    numbers = tuple(map(simplified, numbers))
    exact = [number_text(x) if getattr(x, "size", 1) < 12 else "" for x in numbers]
    for digits in (6, 12, 24, 48):
        decimals = [_decimal(x, digits) for x in numbers]
        if len(set(decimals)) == len(decimals):
            break
    else:
        decimals = [_decimal(x, 6) for x in numbers]
    return [text if 0 < len(text) <= MAX_SHORT else decimal for text, decimal in zip(exact, decimals, strict=True)]


def _decimal(x: Number, digits: int) -> str:
    for precision in PRECISIONS[1:]:
        if (around := ball(x, precision)).rel_accuracy_bits() > 4 * digits:
            break
    return "0" if around.contains(0) and around.is_finite() else around.mid().str(digits, radius=False)
