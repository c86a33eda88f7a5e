"""Refuses numbers and powers that are too large to work with, before anything tries to compute them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from derive.terms.errors import InputError
from derive.terms.tree import Num, Op, Term
from derive.terms.variables import children

MAX_EXPONENT, MAX_FACTORIAL, MAX_EXPANSION = 10**9, 10**6, 10**12
_ROUGHLY: dict[str, Callable[..., float]] = {
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": math.pow,
    "abs": abs,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "floor": math.floor,
    "ceil": math.ceil,
    "factorial": lambda n: math.gamma(n + 1),
}


def within_limits(term: Term) -> Term:
    _estimate(term)
    return term


def _estimate(term: Term) -> float:
    """Roughly the value of a constant, or else nan."""
    values = [_estimate(child) for child in children(term)]
    if isinstance(term, Op):
        _check(term, values)
    try:
        if isinstance(term, Num):
            return float(term.value)
        if isinstance(term, Op) and term.name in _ROUGHLY and not any(map(math.isnan, values)):
            return float(_ROUGHLY[term.name](*values))
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        pass  # It is undefined, which is for the check to report.
    return math.nan


def _check(term: Op, values: list[float]) -> None:
    match term.name, values:
        case "pow", [_, exponent] if abs(exponent) > MAX_EXPONENT:
            raise InputError(f"an exponent is limited to {MAX_EXPONENT:,}")
        case "pow", [base, exponent] if math.isnan(base) and abs(exponent) >= 2:
            terms = term.args[0].args if isinstance(term.args[0], Op) and term.args[0].name == "add" else (base,)
            if math.comb(int(abs(exponent)) + len(terms) - 1, len(terms) - 1) > MAX_EXPANSION:
                raise InputError(f"multiplied out, a power of a sum is limited to {MAX_EXPANSION:,} terms")
        case "factorial", [n] if n > MAX_FACTORIAL:
            raise InputError(f"the argument of factorial is limited to {MAX_FACTORIAL:,}")
        case "comb", [n, k] if k > MAX_FACTORIAL and n - k > MAX_FACTORIAL:
            raise InputError(f"in comb(n, k), the smaller of k and n - k is limited to {MAX_FACTORIAL:,}")
