"""Arithmetic on numbers, columns, rows and matrices. While a formula is read, every axis has the size `dim`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from derive.papers.math.items import Unread
from derive.terms import INT, TRUE, ZERO, Bind, Sym, Term, free_symbols, fresh_name, op
from derive.terms.tree import indexed

DIMENSION = Sym("dim", INT)
IDENTITY = op("eye", DIMENSION)
MAX_BINDERS, MAX_FACTORS = 8, 12
RANKS = {"vector": 1, "matrix": 2}


@dataclass(frozen=True)
class RowVector:
    """The transpose of a vector, which a term cannot be."""

    column: Term


Value = Term | RowVector


def rank(value: Value) -> int:
    return 1 if isinstance(value, RowVector) else len(value.shape)


def untransposed(value: Value) -> Term:
    return value.column if isinstance(value, RowVector) else value


def mapped(value: Value, linear: Callable[[Term], Term]) -> Value:
    return RowVector(linear(value.column)) if isinstance(value, RowVector) else linear(value)


def divided(value: Value, divisor: Term) -> Value:
    return mapped(value, lambda top: op("div", top, divisor))


def transposed(value: Value) -> Value:
    if isinstance(value, RowVector):
        return value.column
    if not value.shape:
        raise Unread("the transpose of what is not known to be a vector or a matrix")
    return RowVector(value) if rank(value) == 1 else op("transpose", value)


def _sides(value: Value) -> tuple[bool, bool]:
    """Whether it has several rows, and several columns."""
    return (False, True) if isinstance(value, RowVector) else (rank(value) > 0, rank(value) > 1)


def alike(values: Sequence[Value]) -> list[Term]:
    if len({_sides(value) for value in values if value != ZERO}) > 1:
        raise Unread("numbers, vectors and matrices that do not fit together")
    return list(map(untransposed, values))


def added(values: Sequence[Value]) -> Value:
    terms = alike(values)
    if any(term.shape for term in terms):
        terms = [term for term in terms if term.shape]
    total = op("add", *terms) if len(terms) > 1 else terms[0]
    return RowVector(total) if any(isinstance(value, RowVector) for value in values) else total


def equal(left: Value, right: Value) -> Term:
    return op("equal" if rank(left) or rank(right) else "eq", *alike([left, right]))


def entrywise(function: Callable[..., Term], *arrays: Value) -> Value:
    terms = alike(arrays)
    taken = {symbol.name for symbol in free_symbols(*terms)}
    places = [Sym(fresh_name(name, taken), INT) for name in "kl"[: rank(arrays[0])]]
    result = function(*(indexed(term, *places) for term in terms))
    for place in reversed(places):
        result = Bind("array", place, ZERO, DIMENSION, TRUE, result)
    return RowVector(result) if isinstance(arrays[0], RowVector) else result


def product(values: Sequence[Value]) -> Value:
    """Joined from the right, so that a matrix is applied to a vector before it meets another matrix."""
    numbers = [untransposed(value) for value in values if not rank(value)]
    if len(values) - len(numbers) > MAX_FACTORS:
        raise Unread(f"a product of more than {MAX_FACTORS} matrices")
    if ZERO in numbers and len(numbers) < len(values):
        return ZERO
    held: list[Value] = []
    for joined in filter(rank, reversed(values)):
        while held and rank(joined) and _sides(joined)[1] == _sides(held[-1])[0]:
            joined = _times(joined, held.pop())
        if rank(joined):
            held.append(joined)
        else:
            numbers.append(untransposed(joined))
    if len(held) > 1:
        raise Unread("a product of vectors or matrices whose shapes do not fit")
    if held:
        return mapped(held[0], partial(op, "mul", *numbers)) if numbers else held[0]
    return op("mul", *numbers) if len(numbers) > 1 else numbers[0]


def _times(left: Value, right: Value) -> Value:
    first, second = untransposed(left), untransposed(right)
    if isinstance(right, RowVector):
        return op("outer", first, second)
    if isinstance(left, RowVector):
        return op("inner", first, second) if rank(right) == 1 else RowVector(op("matmul", first, second))
    return op("matmul", first, second)
