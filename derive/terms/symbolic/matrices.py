"""Reads SymPy's matrix expressions as terms. A column stays a matrix with one column, as it is in SymPy."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.terms import ONE, ZERO, InputError, Term, op
from derive.terms.tree import indexed

MAX_POWER = 16
KINDS = (sp.MatrixExpr, MatrixElement, sp.Trace, sp.Determinant)


def read_matrix(expr: Any, read: Callable[[Any], Term]) -> Term:
    match expr:
        case MatrixElement():
            return indexed(*map(read, expr.args))
        case sp.Trace() | sp.Determinant() | sp.Transpose() | sp.Inverse():
            word = {sp.Trace: "trace", sp.Determinant: "det", sp.Transpose: "transpose", sp.Inverse: "inv"}[expr.func]
            return op(word, read(expr.args[0]))
        case sp.Identity():
            return op("eye", read(expr.rows))
        case sp.ZeroMatrix():
            return ZERO
        case sp.MatAdd():
            return op("add", *map(read, sorted(expr.args, key=lambda part: part.could_extract_minus_sign())))
        case sp.MatMul():
            scale, factors = expr.as_coeff_matrices()
            product = _product(list(map(read, factors)))
            size = -scale if scale.could_extract_minus_sign() else scale
            scaled = product if size == 1 else op("mul", read(size), product)
            return scaled if size == scale else op("neg", scaled)
        case sp.MatPow(args=(base, sp.Integer() as power)) if 1 <= abs(power) <= MAX_POWER:
            return _product([read(base) if power > 0 else op("inv", read(base))] * abs(int(power)))
        case sp.MatPow():
            raise InputError(f"in {expr}, the power of a matrix must be a whole number of size 1 to {MAX_POWER}")
    raise InputError(f"{type(expr).__name__} is not in the claim language: use a MatrixSymbol, in {expr}")


def _product(factors: list[Term]) -> Term:
    return reduce(lambda left, right: op("matmul", left, right), factors)


def as_vector(term: Term) -> Term:
    """A column, where only a vector will do."""
    return indexed(op("transpose", term), ZERO) if term.shape[1:] == (ONE,) else term
