"""Arithmetic on numbers, vectors and matrices. All vectors of a paper are padded with zeros to one size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from derive.papers.math.items import Unread
from derive.terms import INT, ZERO, Bind, Sym, Term, children, indicator, op
from derive.terms.vectors import Vector, inner, over_coordinates

DIMENSION = Sym("dim", INT)
MAX_BINDERS, MAX_WIDTH = 8, 16


@dataclass(frozen=True)
class Array:
    """A column, a row or a matrix. `at` takes an index for each of the rows and columns that it has.

    A matrix that is built from others also knows its product with a column, and its transpose, from theirs. So
    `(A B) x` and `A (B x)` are one term, and no proof has to exchange sums. `width` counts the terms of that product.
    """

    rows: bool
    columns: bool
    at: Callable[..., Term]
    times: Callable[[Array], Value] | None = None
    transpose: Callable[[], Value] | None = None
    width: int = 1

    def vector(self) -> Vector:
        if self.rows and self.columns:
            raise Unread("a matrix where a vector belongs")
        return Vector(self.at, DIMENSION)


Value = Term | Array
IDENTITY: Array = Array(True, True, lambda *where: indicator(op("eq", *where)), lambda column: column, lambda: IDENTITY)


def mapped(value: Value, function: Callable[[Term], Term]) -> Value:
    if isinstance(value, Array):
        return Array(value.rows, value.columns, lambda *where: function(value.at(*where)), width=value.width)
    return function(value)


def scaled(value: Value, scale: Callable[[Term], Term]) -> Value:
    """Like `mapped`, for a function that multiplies by a number."""
    result = mapped(value, scale)
    if isinstance(value, Array) and isinstance(result, Array) and value.rows and value.columns:
        return replace(
            result,
            times=lambda column: scaled(product([value, column]), scale),
            transpose=lambda: scaled(transposed(value), scale),
        )
    return result


def transposed(value: Value) -> Value:
    if isinstance(value, Array):
        if value.transpose:
            return value.transpose()
        return Array(value.columns, value.rows, lambda *where: value.at(*reversed(where)), width=value.width)
    raise Unread("the transpose of what is not known to be a vector or a matrix")


def entrywise(name: str, values: Sequence[Value]) -> Value:
    arrays = [value for value in values if isinstance(value, Array)]
    if not arrays:
        return op(name, *(value for value in values if not isinstance(value, Array)))
    shapes = {(value.rows, value.columns) if isinstance(value, Array) else None for value in values if value != ZERO}
    if len(shapes) > 1:
        raise Unread("numbers, vectors and matrices that do not fit together")

    def at(*where: Term) -> Term:
        return op(name, *(value.at(*where) if isinstance(value, Array) else value for value in values))

    width = sum(array.width for array in arrays)
    if name != "add" or shapes != {(True, True)} or width > MAX_WIDTH:
        return Array(arrays[0].rows, arrays[0].columns, at, width=width)
    return Array(
        True,
        True,
        at,
        lambda column: entrywise(name, [product([array, column]) for array in arrays]),
        lambda: entrywise(name, list(map(transposed, arrays))),
        width,
    )


def product(values: Sequence[Value]) -> Value:
    numbers = [value for value in values if not isinstance(value, Array)]
    held: list[Array] = []
    for array in (value for value in reversed(values) if isinstance(value, Array)):
        joined: Value = array
        while held and isinstance(joined, Array) and joined.columns == held[-1].rows:
            joined = _times(joined, held.pop())
        if isinstance(joined, Array):
            held.append(joined)
        else:
            numbers.append(joined)
    if len(held) > 1:
        raise Unread("a product of vectors or matrices whose shapes do not fit")
    if held:
        return scaled(held[0], lambda entry: op("mul", *numbers, entry)) if numbers else held[0]
    return op("mul", *numbers) if len(numbers) > 1 else numbers[0]


def _times(left: Array, right: Array) -> Value:
    def at(*where: Term) -> Term:
        row, column = where[: left.rows], where[left.rows :]
        if not left.columns:
            return op("mul", left.at(*row), right.at(*column))
        total = over_coordinates("sum", DIMENSION, lambda k: op("mul", left.at(*row, k), right.at(k, *column)))
        if _nesting(total) > MAX_BINDERS:
            raise Unread(f"a product of more than {MAX_BINDERS} matrices")
        return total

    width = left.width * right.width
    if not left.rows and not right.columns:
        return at()
    if width > MAX_WIDTH:
        return Array(left.rows, right.columns, at, width=width)
    if left.rows and right.columns:
        return Array(
            True,
            True,
            at,
            lambda column: product([left, right, column]),
            lambda: product([transposed(right), transposed(left)]),
            width,
        )
    if left.times:
        result = left.times(right)
    elif right.times:
        result = transposed(product([transposed(right), transposed(left)]))
    else:
        result = Array(left.rows, right.columns, at)
    return replace(result, width=width) if isinstance(result, Array) else result


def _nesting(term: Term) -> int:
    return isinstance(term, Bind) + max(map(_nesting, children(term)), default=0)


def inner_product(left: Array, right: Array) -> Term:
    if not all(array.rows and array.columns for array in (left, right)):
        return inner(left.vector(), right.vector())

    def of_row(k: Term) -> Term:
        return inner(Vector(partial(left.at, k), DIMENSION), Vector(partial(right.at, k), DIMENSION))

    return over_coordinates("sum", DIMENSION, of_row)


def trace(value: Value) -> Term:
    if not (isinstance(value, Array) and value.rows and value.columns):
        raise Unread("the trace of what is not known to be a matrix")
    return over_coordinates("sum", DIMENSION, lambda k: value.at(k, k))


def everywhere(condition: Value) -> Term:
    """A relation that holds in each entry."""
    if not isinstance(condition, Array):
        return condition
    if condition.rows and condition.columns:
        return over_coordinates(
            "all", DIMENSION, lambda k: everywhere(Array(True, False, lambda l: condition.at(k, l)))
        )
    return over_coordinates("all", DIMENSION, condition.at)
