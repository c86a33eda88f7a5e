"""Bounds on a function for all x from some large point on, which bound its integral or its series from there."""

from __future__ import annotations

from functools import reduce
from typing import Any, NamedTuple

from flint import arb
from gmpy2 import mpq

from derive.refuter.exact import numbers
from derive.refuter.exact.errors import CannotTell
from derive.refuter.exact.integrands import BITS, VARIABLE, Integrand, whole_exponent
from derive.refuter.exact.real import HALF, Number, Real, ball

MAX_MULTIPLIED = 8  # A power is taken as a product, so that 1 - x**2 cancels near 1.
UNIT = arb(0).union(arb(1))


class GrowthEnclosure(NamedTuple):
    """At each x, the value is c * x**power * log(x)**logs * exp(exponent), for some c in the ball `scale`."""

    scale: Any
    power: Any = 0
    logs: Any = 0
    exponent: GrowthEnclosure | None = None

    @property
    def order(self) -> tuple[Any, Any]:
        return self.power, self.logs

    @property
    def sign(self) -> int:
        if not (self.scale > 0 or self.scale < 0 or self.scale == 0):
            raise CannotTell("the sign is not settled")
        return (self.scale > 0) - (self.scale < 0)


NOTHING, ONE = GrowthEnclosure(arb(0)), GrowthEnclosure(arb(1))
Shifted = tuple[Number, GrowthEnclosure]  # An exact number plus the rest, so that x - a cancels near a.


class GrowthArithmetic:
    """Arithmetic on growths, for x >= start."""

    def __init__(self, start: int, variable: Shifted, is_series: bool = False) -> None:
        self.start, self.variable, self.is_series = arb(start), variable, is_series

    def total(self, f: Integrand, weight: int = 0) -> Any | None:
        """A ball that holds the integral or the series of f * x**weight, or None if that diverges."""
        growth = self.times(self.growth(f), GrowthEnclosure(arb(1), weight))
        if growth.scale == 0:
            return growth.scale
        if growth.exponent is None:
            diverges = growth.order >= (-1, -1)
        else:
            diverges = growth.exponent.scale > 0 and self.outgrows_logs(growth.exponent)
        if diverges and growth.sign:
            return None
        if growth.exponent or growth.logs:
            is_steep = growth.exponent and (growth.exponent.exponent or growth.exponent.order > (0, 1))
            power = -2 if is_steep else self.between(growth)
            growth = GrowthEnclosure(self.bounded(growth._replace(power=growth.power - power)), power)
        if growth.power >= -1:
            raise CannotTell("the tail is not bounded")
        first = self.start ** _arb(growth.power)
        return growth.scale * (first * self.start / _arb(-growth.power - 1) + self.is_series * UNIT * first)

    def between(self, growth: GrowthEnclosure) -> Any:
        """A power of x that is above the growth, and below -1 if it can be."""
        power = growth.power + (_above(growth.exponent.scale) if growth.exponent else 0)
        return power - (power + 1) / mpq(8)

    def outgrows_logs(self, growth: GrowthEnclosure) -> bool:
        return growth.exponent is None and growth.order > (0, 1)

    def bounded(self, growth: GrowthEnclosure) -> Any:
        """A ball that holds all the values."""
        scale, power, logs, exponent = growth
        if scale == 0 or (exponent is None and growth.order == (0, 0)):
            return scale
        if exponent is not None and exponent.order == (0, 1) and exponent.exponent is None:
            return UNIT * self.bounded(GrowthEnclosure(scale, power + _above(exponent.scale), logs))
        if exponent and not exponent.exponent and exponent.power == 0 and exponent.logs > 1 and exponent.scale < 0:
            rate = exponent.scale * self.start.log() ** _arb(exponent.logs - 1)  # All but one are held at the start.
            return self.bounded(growth._replace(exponent=GrowthEnclosure(rate, 0, 1)))
        if exponent is not None:  # It is at most -rate*x**r.
            r = min(mpq(exponent.power) / (2 if exponent.logs < 0 else 1), 2) if exponent.exponent is None else 1
            if r <= 0 or not exponent.scale < 0:
                raise CannotTell("the growth is not bounded")
            rate = 1 / abs(self.bounded(self.times(self.raised(exponent, -1), GrowthEnclosure(arb(1), r)))).upper()
            return scale * UNIT * _peak(self.start ** _arb(r), (power + max(logs, 0)) / mpq(r), rate)
        if growth.order > (0, 0):
            raise CannotTell("the growth is not bounded")
        return scale * UNIT * _peak(self.start.log(), logs, _arb(-power))

    def times(self, a: GrowthEnclosure, b: GrowthEnclosure) -> GrowthEnclosure:
        if a.scale == 0 or b.scale == 0:
            return NOTHING
        exponent = self.plus(a.exponent, b.exponent) if a.exponent and b.exponent else a.exponent or b.exponent
        exponent = None if exponent is None or exponent.scale == 0 else exponent
        return GrowthEnclosure(a.scale * b.scale, a.power + b.power, a.logs + b.logs, exponent)

    def plus(self, a: GrowthEnclosure, b: GrowthEnclosure) -> GrowthEnclosure:
        if a.scale == 0 or b.scale == 0:
            return b if a.scale == 0 else a
        for large, small in ((a, b), (b, a)):
            unit = self.raised(large._replace(scale=arb(1)), -1)
            try:
                return large._replace(scale=large.scale + self.bounded(self.times(small, unit)))
            except CannotTell:
                continue
        if a.exponent and b.exponent and a.exponent[1:] == b.exponent[1:] == (*a.exponent.order, None):
            above = a.exponent._replace(scale=a.exponent.scale.max(b.exponent.scale).upper())
            parts = [GrowthEnclosure(UNIT * part.scale, *part.order) for part in (a, b)]
            return self.plus(*parts)._replace(exponent=above)
        raise CannotTell("neither term is seen to be the larger")

    def raised(self, a: GrowthEnclosure, k: Any) -> GrowthEnclosure:
        if a.scale == 0 and k > 0:
            return a
        is_whole = mpq(k).denominator == 1
        if not (is_whole and k >= 0) and not (a.sign > 0 or (a.sign and is_whole)):
            raise CannotTell("the power may be undefined")
        scale = a.scale ** int(k) if is_whole and k >= 0 else _monotone(lambda end: end ** _arb(k), a.scale)
        return GrowthEnclosure(
            scale, a.power * k, a.logs * k, a.exponent and self.times(a.exponent, GrowthEnclosure(_arb(k)))
        )

    def exp(self, a: GrowthEnclosure) -> GrowthEnclosure:
        try:
            return GrowthEnclosure(_monotone(arb.exp, self.bounded(a)))
        except CannotTell:
            return GrowthEnclosure(arb(1), exponent=a)

    def log(self, a: GrowthEnclosure) -> GrowthEnclosure:
        if a.sign <= 0:
            raise CannotTell("the logarithm may be undefined")
        twice = (
            GrowthEnclosure(UNIT * _peak(self.start.log().log(), 1, arb(1)) * _arb(a.logs), 0, 1) if a.logs else NOTHING
        )
        parts = (
            a.exponent or NOTHING,
            GrowthEnclosure(_arb(a.power), 0, 1),
            twice,
            GrowthEnclosure(_monotone(arb.log, a.scale)),
        )
        return reduce(self.plus, parts)

    def growth(self, f: Integrand) -> GrowthEnclosure:
        return self.joined(self.shifted(f))

    def joined(self, value: Shifted) -> GrowthEnclosure:
        return self.plus(value[1], _constant(value[0]))

    def product(self, a: Shifted, b: Shifted) -> Shifted:
        rest = self.plus(self.times(a[1], self.joined(b)), self.times(_constant(a[0]), b[1]))
        return numbers.multiply(a[0], b[0]), rest

    def shifted(self, f: Integrand) -> Shifted:
        if not f.args:
            return self.variable if f is VARIABLE else (f.value, NOTHING)
        if f.name == "if":
            return self.shifted(f.args[1 if self.growth(f.args[0]).sign else 2])
        first, *others = values = [*map(self.shifted, f.args)]
        if f.name == "add":
            return numbers.add(*[value[0] for value in values]), reduce(self.plus, [value[1] for value in values])
        if f.name == "mul":
            return reduce(self.product, values)
        count = (whole_exponent(f.args[1]) or 0) if f.name == "pow" else 0
        if 1 < count <= MAX_MULTIPLIED and numbers.sign(first[0]):
            return reduce(self.product, [first] * count)
        u, is_near = self.joined(first), first[1].exponent is None and first[1].order < (0, 0)
        match f.name:
            case "max":
                gap = numbers.subtract(first[0], others[0][0]), self.plus(first[1], _negated(others[0][1]))
                return first if self.joined(gap).sign > 0 else others[0]
            case "positive" | "nonnegative":
                return int(u.sign >= (f.name == "positive")), NOTHING
            case "log" if is_near and numbers.compare(first[0], 1) == 0 and u.sign > 0:
                return 0, self.times(first[1], GrowthEnclosure(1 / u.scale.union(arb(1))))
            case "pow" if is_near and f.args[1].value == -1 and numbers.sign(first[0]):
                inverse = numbers.divide(1, first[0])
                return inverse, self.times(self.times(first[1], _constant(numbers.negate(inverse))), self.raised(u, -1))
        return 0, self.applied(f, u, *map(self.joined, others))

    def applied(self, f: Integrand, u: GrowthEnclosure, v: GrowthEnclosure = NOTHING) -> GrowthEnclosure:
        match f.name:
            case "exp" | "log":
                return getattr(self, f.name)(u)
            case "sqrt":
                return self.raised(u, HALF)
            case "floor":
                return self.plus(u, GrowthEnclosure(-UNIT))
            case "pow" if f.args[1].value is not None and type(f.args[1].value) is not Real:
                return self.raised(u, f.args[1].value)
            case "pow" if u.sign == 0 and v.sign > 0:
                return NOTHING
            case "pow" if u.sign < 0 and self.is_whole(f.args[1]):
                return self.times(GrowthEnclosure(arb(0, 1)), self.exp(self.times(v, self.log(_negated(u)))))
            case "pow":
                return self.exp(self.times(v, self.log(u)))
            case "factorial" if self.is_whole(f.args[0]):  # log(n!) lies between n*log(n) - n and n*log(n).
                return self.exp(self.times(u, self.plus(self.log(u), GrowthEnclosure(-UNIT))))
        raise CannotTell(f"{f.name} has no bound in a tail")

    def is_whole(self, f: Integrand) -> bool:
        if f.name in ("add", "mul"):
            return all(map(self.is_whole, f.args))
        return self.is_series if f is VARIABLE else whole_exponent(f) is not None


def _arb(rational: Any) -> Any:
    return ball(rational, BITS)


def _constant(number: Number) -> GrowthEnclosure:
    return GrowthEnclosure(_arb(number)) if numbers.sign(number) else NOTHING


def _negated(a: GrowthEnclosure) -> GrowthEnclosure:
    return a._replace(scale=-a.scale)


def _above(around: Any) -> Any:
    mantissa, exponent = map(int, around.upper().man_exp())
    return mantissa * mpq(2) ** exponent


def _monotone(function: Any, around: Any) -> Any:
    if not (result := function(around.lower()).union(function(around.upper()))).is_finite():
        raise CannotTell("a bound is out of range")
    return result


def _peak(start: Any, power: Any, rate: Any) -> Any:
    """At least the largest y**power * exp(-rate*y) for y >= start > 0, where rate > 0 or power <= 0."""
    y = start if power <= 0 else start.max(_arb(power) / rate)
    return y ** _arb(power) * (-rate * y).exp()
