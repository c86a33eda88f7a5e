"""Rough values of SymPy expressions, in floats whose exponent hardly ever overflows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import gmpy2
import sympy as sp

from derive.refuter import CannotTell, Undefined, Values, evaluate
from derive.terms import InputError, Term

Point = Mapping[sp.Symbol, float]
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sp.Add: lambda *parts: sum(parts), sp.Mul: lambda *parts: math.prod(parts), sp.Pow: pow, sp.Abs: abs,
    sp.Max: max, sp.Min: min, sp.exp: gmpy2.exp, sp.log: gmpy2.log, sp.cosh: gmpy2.cosh, sp.sinh: gmpy2.sinh,
    sp.tanh: gmpy2.tanh, sp.atanh: gmpy2.atanh, sp.asinh: gmpy2.asinh, sp.acosh: gmpy2.acosh,
    sp.floor: gmpy2.floor, sp.ceiling: gmpy2.ceil,
}  # fmt: skip
_NAN, _BITS = gmpy2.nan(), 160


def value(expr: sp.Expr, point: Point) -> float:
    """NaN where it is undefined."""
    with gmpy2.context(precision=_BITS):
        found = _compiled(expr)(point)
    return found if gmpy2.is_finite(found) else _NAN


@lru_cache(maxsize=4096)
def _compiled(expr: sp.Expr) -> Callable[[Point], Any]:
    if expr.is_Symbol:
        return lambda point: gmpy2.mpfr(point[expr])
    if expr.is_Rational or expr.is_NumberSymbol:
        constant = gmpy2.mpfr(str(expr.evalf(50)), _BITS)
        return lambda point: constant
    if expr.func not in _FUNCTIONS:
        return lambda point: _NAN
    function, parts = _FUNCTIONS[expr.func], list(map(_compiled, expr.args))

    def applied(point: Point) -> Any:
        operands = [part(point) for part in parts]
        return function(*operands) if all(map(gmpy2.is_finite, operands)) else _NAN

    return applied


def balance(expr: sp.Expr, point: Point, tolerance: float = 1e-12) -> float:
    """The value, or 0 if a sum cancels to within rounding."""
    addends = [value(addend, point) for addend in sp.Add.make_args(expr)]
    return 0 if abs(sum(addends)) < tolerance * max(map(abs, addends)) else sum(addends)


def as_float(term: Term, values: Values, outcome: int = 0) -> float:
    try:
        return float(evaluate(term, values, outcome))
    except (Undefined, CannotTell, OverflowError, InputError, KeyError):
        return math.nan


def signs_of(column: Iterable[float]) -> set[int]:
    return {(number > 0) - (number < 0) for number in column if not math.isnan(number)}
