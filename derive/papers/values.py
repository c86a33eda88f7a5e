"""Arithmetic on numbers, vectors and matrices. All vectors of a paper are padded with zeros to one size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from derive.papers.items import Unread
from derive.terms import INT, ZERO, Sym, Term, op
from derive.terms.vectors import Vector, inner, over_coordinates

DIMENSION = Sym("dim", INT)


@dataclass(frozen=True)
class Array:
    """A column, a row or a matrix. `at` takes an index for each of the rows and columns that it has."""

    rows: bool
    columns: bool
    at: Callable[..., Term]

    def vector(self) -> Vector:
        if self.rows and self.columns:
            raise Unread("a matrix where a vector belongs")
        return Vector(self.at, DIMENSION)


Value = Term | Array


def mapped(value: Value, function: Callable[[Term], Term]) -> Value:
    if isinstance(value, Array):
        return Array(value.rows, value.columns, lambda *where: function(value.at(*where)))
    return function(value)


def transposed(value: Value) -> Value:
    if isinstance(value, Array):
        return Array(value.columns, value.rows, lambda *where: value.at(*reversed(where)))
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

    return Array(arrays[0].rows, arrays[0].columns, at)


def product(values: Sequence[Value]) -> Value:
    numbers = [value for value in values if not isinstance(value, Array)]
    held: list[Array] = []
    for array in (value for value in values if isinstance(value, Array)):
        joined: Value = array
        while held and isinstance(joined, Array) and held[-1].columns == joined.rows:
            joined = _times(held.pop(), joined)
        if isinstance(joined, Array):
            held.append(joined)
        else:
            numbers.append(joined)
    if len(held) > 1:
        raise Unread("a product of vectors or matrices whose shapes do not fit")
    if held:
        return mapped(held[0], lambda entry: op("mul", *numbers, entry)) if numbers else held[0]
    return op("mul", *numbers) if len(numbers) > 1 else numbers[0]


def _times(left: Array, right: Array) -> Value:
    def at(*where: Term) -> Term:
        row, column = where[: left.rows], where[left.rows :]
        if not left.columns:
            return op("mul", left.at(*row), right.at(*column))
        return over_coordinates("sum", DIMENSION, lambda k: op("mul", left.at(*row, k), right.at(k, *column)))

    return Array(left.rows, right.columns, at) if left.rows or right.columns else at()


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
