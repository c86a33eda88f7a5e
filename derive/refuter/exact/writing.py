"""Writes exact numbers briefly, for a report."""

from __future__ import annotations

from contextlib import suppress

from derive.refuter.exact.errors import CannotTell
from derive.refuter.exact.expansion import expanded
from derive.refuter.exact.numbers import FUNCTIONS
from derive.refuter.exact.real import PRECISIONS, Number, Real, ball, number_text

MAX_SHORT = 24


def simplified(x: Number) -> Number:
    """The number multiplied out, if that is shorter."""
    if type(x) is Real and 3 <= x.size <= 200:
        with suppress(CannotTell):
            if (other := expanded(x, FUNCTIONS)) is not None and getattr(other, "size", 1) < x.size:
                return other
    return x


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
    digits = max(1, min(digits, around.rel_accuracy_bits() * 3 // 10))
    return "0" if around.contains(0) and around.is_finite() else around.mid().str(digits, radius=False)
