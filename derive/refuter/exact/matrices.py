"""The exact value of each operator on matrices that is no sum of entries."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from derive.refuter.exact import numbers
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.numbers import compare, divide, mpq, sign
from derive.refuter.exact.real import Number, Real
from derive.refuter.minors import Minors, gram, top_eigenvalue

MAX_SIZE = 8
Matrix = list[list[Number]]


def _make(name: str, *operands: Number) -> Number:
    return numbers.FUNCTIONS[name](*operands)


def _minors(rows: Matrix) -> Minors:
    if len(rows) > MAX_SIZE:
        raise CannotTell(f"a determinant is limited to {MAX_SIZE} rows")
    return Minors(rows, _make)


def _inverse(rows: Matrix) -> Matrix:
    minors = _minors(rows)
    if sign(determinant := minors.determinant()) == 0:
        raise Undefined("det({0}) != 0")
    return [[divide(entry, determinant) for entry in row] for row in minors.adjugate()]


def _is_positive(strictly: bool, rows: Matrix) -> bool:
    minors = _minors(rows)
    is_symmetric = not any(compare(*pair) for pair in minors.mirrored())
    return is_symmetric and all(sign(minor) >= strictly for minor in minors.principal(strictly))


def _operator_norm(rows: Matrix) -> Number:
    square = gram(rows, _make)
    return numbers.sqrt(top_eigenvalue(square, _make) if len(square) <= 2 else _top_root(square))


def _top_root(rows: Matrix) -> Number:
    """The top eigenvalue of a symmetric matrix, if it is the root of a rational polynomial of degree at most 2."""
    from flint import fmpq, fmpq_mat

    if any(type(entry) is Real for row in rows for entry in row):
        raise CannotTell("the operator norm of a large matrix needs rational entries")
    matrix = fmpq_mat([[fmpq(int(x.numerator), int(x.denominator)) for x in row] for row in rows])
    for factor, _ in matrix.charpoly().factor()[1]:
        *lower, lead = (mpq(int(c.p), int(c.q)) for c in factor.coeffs())
        if len(lower) <= 2:
            centre = -lower[-1] / (lead * len(lower))
            root = numbers.add(centre, numbers.sqrt(centre**2 - lower[0] / lead) if lower[1:] else 0)
            gap = [
                [numbers.subtract(root, x) if i == j else -x for j, x in enumerate(row)] for i, row in enumerate(rows)
            ]
            if _is_positive(False, gap):
                return root
    raise CannotTell("the operator norm is a root of a polynomial of degree 3 or more")


OF_MATRIX: dict[str, Callable[[Matrix], Any]] = {
    "inv": _inverse,
    "det": lambda rows: _minors(rows).determinant(),
    "opnorm": _operator_norm,
    "psd": partial(_is_positive, False),
    "pd": partial(_is_positive, True),
}
