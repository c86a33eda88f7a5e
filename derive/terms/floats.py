"""Reads a float as the decimal that its author typed."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from derive.terms.errors import InputError
from derive.terms.parser import MAX_DECIMAL_EXPONENT
from derive.terms.tree import Num

MAX_DIGITS = 12


def short_decimal(shortest: str) -> Num:
    """`shortest` is the float's repr. Many digits mean that it is the rounded result of a calculation."""
    value = Decimal(shortest)
    if not value.is_finite() or abs(value.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise InputError(f"the float {shortest} is out of range")
    if len("".join(map(str, value.as_tuple().digits)).strip("0")) > MAX_DIGITS:
        raise InputError(
            f"the float {shortest} has no short decimal, so it has probably been rounded. "
            "Write the exact number, as in sympy.Rational(1, 3) or the text '1/3'"
        )
    return Num(Fraction(value))
