"""Units in which the numbers of a problem are near 1, since a linear solver's tolerances are absolute."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from statistics import median

import numpy as np

from derive.kernel.lowering import lower
from derive.terms import Num, Op, Term, free_symbols

_ORDINARY = 100  # A ratio between this and its inverse needs no unit.

Row = dict[int, float]


def equilibrated(rows: Sequence[Row], width: int) -> tuple[list[Row], list[float]]:
    """The matrix with its rows and columns multiplied to bring the entries nearest to 1, and each column's factor.

    It is a least-squares fit of the logarithms, so the result is the same however rows and columns were scaled.
    """
    rows = [{k: entry for k, entry in row.items() if entry} for row in rows]
    size = width + len(rows)
    normal, right = np.zeros((size, size)), np.zeros(size)
    for i, row in enumerate(rows, width):
        for k, entry in row.items():
            normal[np.ix_([i, k], [i, k])] += 1
            right[[i, k]] -= math.log2(abs(entry))
    factors = [2.0 ** round(power) for power in np.linalg.solve(normal + 1e-9 * np.eye(size), right)]
    scaled = [{k: entry * factors[i] * factors[k] for k, entry in row.items()} for i, row in enumerate(rows, width)]
    return scaled, factors[:width]


def unit_between(target: Term, term: Term, instances: Iterable[tuple[float, float]]) -> Fraction:
    """Roughly how many times the term the target is, from their numerals and from pairs of their values."""
    unit = _numeral_of(target) / _numeral_of(term)
    unit = Fraction(1) if 1 / _ORDINARY <= unit <= _ORDINARY else unit
    ratios = [math.log10(abs(a)) - math.log10(abs(b)) for a, b in instances if a and b and math.isfinite(a + b)]
    power = round(median(ratios) - math.log10(unit.numerator) + math.log10(unit.denominator)) if ratios else 0
    return unit * Fraction(10) ** power if abs(power) > math.log10(_ORDINARY) else unit


def _numeral_of(term: Term) -> Fraction:
    """The size of its rational factor."""
    match term:
        case Num(value):
            return abs(value) or Fraction(1)
        case Op("mul" | "neg" | "abs", factors):
            return math.prod(map(_numeral_of, factors), start=Fraction(1))
        case Op("div", (top, bottom)):
            return _numeral_of(top) / _numeral_of(bottom)
        case Op("pow") if not free_symbols(term) and (number := lower(term).value.value):
            return Fraction(abs(int(number.numerator)), int(number.denominator))
    return Fraction(1)
