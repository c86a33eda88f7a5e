"""The simplest constants that fit the instances seen so far, by linear programming."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from derive.terms import ONE, Num, Term, free_symbols, op

LARGEST = 1e9
SLACK = 1e-8


class Constant(NamedTuple):
    value: float
    term: Term
    cost: float = 0


def prices(terms: Sequence[Term]) -> list[float]:
    """A bare number is lowered first, or else 1 would be the best bound on anything below 1."""
    return [1.0 if free_symbols(term) else 100.0 for term in terms]


def linear_solver() -> Any:
    import highspy

    highs = highspy.Highs()
    highs.silent()
    return highs


def is_solved(highs: Any) -> bool:
    return highs.getModelStatus().name == "kOptimal"


class Program:
    """Each instance asks that the constants times its terms be at least its expression.

    The aim is the least sum of absolute values. After `tighten`, it is to go lower still, through 0 if need be.
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        count = len(terms)
        self.count, self.highs = count, linear_solver()
        for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
            self.highs.setOptionValue(option, 1e-10)
        self.highs.setOptionValue("presolve", "off")
        # The columns are the constants, their absolute values, and the aim.
        self.limits = [(-LARGEST, LARGEST)] * count + [(0.0, math.inf)] * count + [(-math.inf, math.inf)]
        self.aim = 2 * count
        for low, high in self.limits:
            self.highs.addVar(low, high)
        self.highs.addRow(0, 0, count + 1, range(count, 2 * count + 1), [*prices(terms), -1.0])
        for k in range(count):
            for sign in (1.0, -1.0):
                self.highs.addRow(0, math.inf, 2, [k, count + k], [sign, 1.0])

    def require(self, expression: float, terms: Sequence[float]) -> None:
        scale = max(map(abs, (expression, *terms)))
        if 0 < scale < math.inf and not math.isnan(expression + sum(terms)):
            self.highs.addRow(expression / scale, math.inf, self.count, range(self.count), [t / scale for t in terms])

    def tighten(self, constants: Sequence[Constant], signs: Sequence[int]) -> None:
        self.highs.changeRowBounds(0, -math.inf, math.inf)
        self.highs.addRow(0, 0, self.count + 1, [*range(self.count), self.aim], [*map(float, signs), -1.0])
        for k, (constant, sign) in enumerate(zip(constants, signs, strict=True)):
            self.limits[k] = (-LARGEST if sign > 0 else constant.value, LARGEST if sign < 0 else constant.value)

    def extreme(self, column: int, sense: int, limits: Sequence[tuple[float, float]]) -> float | None:
        for k, (low, high) in enumerate(limits):
            self.highs.changeColBounds(k, low, high)
            self.highs.changeColCost(k, sense if k == column else 0)
        self.highs.run()
        if not is_solved(self.highs):
            return None
        return self.highs.getSolution().col_value[column]

    def least(self) -> float | None:
        """None if no constants fit."""
        return self.extreme(self.aim, 1, self.limits)

    def simplest(self, most: float) -> tuple[Constant, ...] | None:
        """Round constants that fit, with an aim of at most this."""
        limits, chosen = [*self.limits[:-1], (-math.inf, most)], []
        for k in range(self.count):
            low, high = self.extreme(k, 1, limits), self.extreme(k, -1, limits)
            if low is None or high is None:
                return None
            chosen.append(simplest_between(low - SLACK * max(1, abs(low)), high + SLACK * max(1, abs(high))))
            limits[k] = (min(max(chosen[-1].value, low), high),) * 2
        return tuple(chosen)


def simplest_between(low: float, high: float) -> Constant:
    if low <= 0 <= high:
        return Constant(0, Num(Fraction(0)))
    if high < 0:
        value, term, cost = simplest_between(-high, -low)
        return Constant(-value, Num(-term.value) if isinstance(term, Num) else op("neg", term), cost)
    return min(_forms(low, high), key=lambda constant: constant.cost)


def _forms(low: float, high: float) -> Iterator[Constant]:
    """A fraction, a decimal, a square root, or a fraction of a well-known constant. Rarer forms cost more."""
    plain = _fraction(low, high)
    yield Constant(float(plain), Num(plain), _digits(plain))
    for places in range(1, 7):
        if (decimal := Fraction(math.ceil(low * 10**places), 10**places)) <= high:
            yield Constant(float(decimal), Num(decimal), 1.5 * places + math.log10(1 + low))
    square = _fraction(low**2, high**2)
    yield Constant(math.sqrt(square), op("sqrt", Num(square)), 1.5 + _digits(square))
    for value, term in ((math.e, op("exp", ONE)), (math.log(2), op("log", Num(Fraction(2)))), (math.pi, op("pi"))):
        times, over = _fraction(low / value, high / value), _fraction(low * value, high * value)
        yield Constant(times * value, term if times == 1 else op("mul", Num(times), term), 2.5 + 2 * _digits(times))
        yield Constant(over / value, op("div", Num(over), term), 2.5 + 2 * _digits(over))


def _digits(value: Fraction) -> float:
    return math.log10(value.numerator * value.denominator)


def _fraction(low: float | Fraction, high: float | Fraction) -> Fraction:
    """The one with the least denominator, by continued fractions."""
    low, high = Fraction(low), Fraction(high)
    if (whole := math.ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / _fraction(1 / (high - whole + 1), 1 / (low - whole + 1))
