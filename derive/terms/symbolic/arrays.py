"""Vectors and matrices as SymPy objects, and the functions that SymPy lacks for them.

SymPy's own matrices are read as they are. A family of `families` is a vector or a matrix too. It commutes in SymPy, so
its products are operators that SymPy cannot look into.
"""

from __future__ import annotations

from typing import Any, get_args

import sympy as sp

from derive.terms.errors import InputError
from derive.terms.shapes import CONDITIONS, ArrayOp
from derive.terms.symbolic import objects


class Vectors(objects.RealValued):
    """In the shape of a family: an argument that is a vector of this size."""


class VectorClass(objects.Index, objects.Class):
    """A set of vectors of the size."""

    __slots__ = ()


class Listed(objects.Binder, objects.RealValued):
    word, tex = "array", r"\operatorname{array}"


def _operator(word: str) -> type[objects.Applied]:
    kind = objects.Condition if word in CONDITIONS else objects.RealValued
    name = word.title().replace("_", "")
    globals()[name] = made = type(name, (objects.Applied, kind), {"word": word, "__module__": __name__})  # To pickle.
    return made


OPERATORS = {word: _operator(word) for word in get_args(ArrayOp)}
_NORMS = {1: "norm_1", 2: "norm", sp.oo: "norm_oo"}


def _applied(word: str, *arrays: Any) -> Any:
    for array in arrays:
        if not isinstance(array, sp.Expr):
            raise InputError(f"{word} needs a MatrixSymbol, a family or an expression in them, not {array!r}")
    return OPERATORS[word](*arrays)


def inner(x: Any, y: Any) -> Any:
    return _applied("inner", x, y)


def outer(x: Any, y: Any) -> Any:
    """Of two families. For two columns, write `x*y.T`."""
    return _applied("outer", x, y)


def norm(x: Any, order: Any = 2) -> Any:
    """Of order 1, 2 or `sympy.oo`. For a matrix it is Frobenius's norm."""
    if order not in _NORMS:
        raise InputError(f"a norm has the order 1, 2 or sympy.oo, not {order}")
    return _applied(_NORMS[order], x)


def opnorm(matrix: Any) -> Any:
    return _applied("opnorm", matrix)


def psd(matrix: Any) -> Any:
    """The matrix is symmetric and positive semidefinite."""
    return _applied("psd", matrix)


def pd(matrix: Any) -> Any:
    """The matrix is symmetric and positive definite."""
    return _applied("pd", matrix)
