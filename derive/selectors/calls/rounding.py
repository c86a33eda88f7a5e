"""Tells a fault from the rounding of float64.

The grid keeps different scores far apart. But equal scores, such as 1/3 + 1/2 and 5/6, may still round apart, and
a sound formula may lose a few digits. So a suspect is run again on numbers that do not round.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import gmpy2
import numpy as np

from derive.selectors.calls.calling import Selector
from derive.selectors.space import CaseBatch

# A loss of accuracy beyond this, as by underflow or cancellation, is a fault even though it is made of rounding.
LARGEST_ROUNDING = 2.0**-30
_PRECISION = 256
_MOST_CELLS = 4096


class _Unrounded(Fraction):
    """A fraction that stays one when it meets a float, and has the methods that NumPy's functions look for."""

    def __neg__(self) -> Fraction:
        return _Unrounded(super().__neg__())

    def __abs__(self) -> Fraction:
        return _Unrounded(super().__abs__())


def _arithmetic(function: Callable[[Any, Any], Any], reflected: bool) -> Callable[[Any, Any], Any]:
    def method(self: Fraction, other: Any) -> Any:
        if not isinstance(other, int | float | Fraction | np.integer):
            return NotImplemented
        operands = Fraction(self), Fraction(int(other) if isinstance(other, np.integer) else other)
        result = _Unrounded(function(*(operands[::-1] if reflected else operands)))
        # Products would otherwise double in length at every step.
        return result if result.denominator.bit_length() <= 8 * _PRECISION else _to_precision(operator.pos)(result)

    return method


def _to_precision(function: Callable[[Any], Any]) -> Callable[[Fraction], Fraction]:
    def method(self: Fraction) -> Fraction:
        with gmpy2.context(precision=_PRECISION, emin=-(2**14), emax=2**14):
            value = function(gmpy2.mpfr(gmpy2.mpq(self.numerator, self.denominator)))
        return _Unrounded(*map(int, value.as_integer_ratio()))

    return method


for _name in ("add", "sub", "mul", "truediv", "pow"):
    setattr(_Unrounded, f"__{_name}__", _arithmetic(getattr(operator, _name), reflected=False))
    setattr(_Unrounded, f"__r{_name}__", _arithmetic(getattr(operator, _name), reflected=True))
for _name in ("sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "tanh"):
    setattr(_Unrounded, _name, _to_precision(getattr(gmpy2, _name)))


def unrounded_answers(selector: Selector, case: CaseBatch, jhat: int) -> set[int]:
    """What else the selector might answer if nothing rounded, provided that a slight nudge also changes its answer.

    There is nothing else if it cannot run on fractions, or loses more than `LARGEST_ROUNDING`. Where the case is too
    large for fractions, or holds NaN, the answers after the nudge stand in.
    """
    if not 0 <= jhat < case.M:
        return set()
    nudge = LARGEST_ROUNDING * (2 * (np.arange(case.M) == jhat) - 1)
    nudged = replace(case[[0, 0]], L=np.clip(np.concatenate([case.L + nudge, case.L - nudge]), 0, 1))
    others = {other for other in selector.answer(nudged).chosen.tolist() if other != jhat}
    if not others or case.L.size > _MOST_CELLS or case.failed is not None:
        return {other for other in others if 0 <= other < case.M and not case.unfit[0, other]}
    L, pen = (np.vectorize(_Unrounded, otypes=[object])(values * selector.space.top) for values in (case.L, case.pen))
    (other,) = selector.results(case, L, pen, np.inf)
    return {int(other)} - {jhat} if isinstance(other, int | np.integer) and 0 <= other < case.M else set()
