"""A tidy set of constraints: factors of known sign are divided out, and what evidently follows is dropped."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from derive.prover.core.session import Session
from derive.prover.engines.algebra.charts import Chart
from derive.prover.engines.algebra.constraints import (
    Constraint,
    Polynomial,
    by_denial,
    constant_of,
    direction_of,
    divided,
    enclosed,
    positive_constant,
    power,
    squared,
    total,
    weakly,
)
from derive.prover.engines.algebra.integers import rounded, unit_of

MAX_TERMS, MAX_DEGREE = 600, 130
_by_order = attrgetter("order")


class Contradiction(Exception):
    """The constraints cannot all hold, as the absurd constraint in `args` shows."""


class Satisfiable(Exception):
    """The constraints have a solution in real numbers."""


class TooComplex(Exception):
    """A polynomial is past the limits on size."""


class System:
    """It is never changed. Making one raises `Contradiction` if one is evident.

    Each remembers what it became with one more constraint, so systems that begin alike share that work.
    """

    __slots__ = ("_after", "_bounds", "_empty", "_kept", "_signs", "chart", "implied", "integers", "ring", "session")

    def __init__(self, session: Session, ring: Any, integers: frozenset[int]) -> None:
        """The system with no constraint."""
        self.session, self.ring, self.integers = session, ring, integers
        self.chart = Chart(ring, {}, {})
        self.implied: tuple[Constraint, ...] = ()  # Consequences, which only serve as signs.
        # The best bound in each direction.
        self._bounds: dict[tuple[str, bool], Constraint] = {}
        self._kept: dict[Constraint, None] = {}
        self._signs: dict[str, Constraint | None] = {}
        self._after: dict[Constraint, System] = {}
        self._empty = self

    def _copy(self) -> System:
        other = System.__new__(System)
        other.session, other.ring, other.integers, other._empty = self.session, self.ring, self.integers, self._empty
        other.chart, other.implied = self.chart, self.implied
        other._bounds, other._kept, other._signs, other._after = self._bounds.copy(), self._kept.copy(), {}, {}
        return other

    def plus(self, constraints: Iterable[Constraint]) -> System:
        """The new constraints are tidied by the old, and not the old by the new."""
        system = self
        for c in sorted(constraints, key=_by_order):
            if (following := system._after.get(c)) is None:
                following = system._copy()
                following._take(c)
                following._signs = {}
                system._after[c] = following
            system = following
        return system

    def replaced(self, constraints: Iterable[Constraint]) -> System:
        return self._empty.plus(constraints)

    def knowing(self, consequence: Constraint, *constraints: Constraint) -> System:
        start = self._empty._copy()
        start.implied = (*self.implied, consequence)
        return start.plus([*self._kept, *constraints])

    @property
    def constraints(self) -> list[Constraint]:
        return list(self._kept)

    @property
    def slots(self) -> list[int]:
        return sorted({slot for c in self._kept for slot in c.degrees})

    def holding(self, slot: int) -> list[Constraint]:
        return [c for c in self._kept if slot in c.degrees]

    def without(self, slot: int) -> list[Constraint]:
        return [c for c in self._kept if slot not in c.degrees]

    def may_solve(self, equation: Constraint, slot: int) -> bool:
        """Whether solving for the variable keeps the knowledge of which numbers are integers."""
        if slot not in self.integers:
            return True
        slope = equation.poly.derivative(slot)
        whole = equation.degrees.keys() <= self.integers and slope.is_constant()
        return whole and abs(constant_of(slope)) == unit_of(equation.poly)

    def sign(self, p: Polynomial) -> Constraint | None:
        """That p or -p is positive, is nonnegative or is 0, as far as is plain from the factors of p."""
        if p.is_constant():
            return positive_constant(p if constant_of(p) > 0 else -p) if p else squared(p).times(p)
        if (key := str(p)) not in self._signs:
            found = self._plain_sign(p)
            if (not found or found.op == "ge") and p.total_degree() > 1:
                found = _better(found, self._factored_sign(p))
            self._signs[key] = found
        return self._signs[key]

    def _plain_sign(self, p: Polynomial) -> Constraint | None:
        self.session.spend(3 + len(p) // 4)
        found = self.chart.sign(p)
        if found and found.op == "gt":
            return found
        form, rising = direction_of(p)
        for side, key in ((p, (form, rising)), (-p, (form, not rising))):
            for bound in (self._bounds.get(key), *[c for c in self.implied if c.direction == key]):
                found = _better(found, _implied_by(bound, side))
        return found

    def _factored_sign(self, p: Polynomial) -> Constraint | None:
        self.session.spend(5 + len(p))
        factors = p.factor()[1]
        if len(factors) == 1 == factors[0][1]:
            return None
        signs = [self.sign(factor) for factor, _ in factors]
        if zero := next((found for found in signs if found and found.op == "eq"), None):
            return zero.times(p / zero.poly)
        product = None
        for (factor, count), found in zip(factors, signs, strict=True):
            if not found and count % 2:
                return None
            part = power(found, count) if found else squared(factor ** (count // 2))
            product = part * product if product else part
        return product and total((abs(p.leading_coefficient() / product.poly.leading_coefficient()), product))

    def _take(self, c: Constraint) -> None:
        if c.poly.is_constant():
            if c.absurd:
                raise Contradiction(c)
            return
        if len(c.poly) > MAX_TERMS or c.poly.total_degree() > MAX_DEGREE:
            raise TooComplex
        h = self.chart.shifted(c.poly)
        self.session.spend(4 + len(h) // 3)
        new_variable = c.order[0] == 1 and not c.degrees.keys() <= self.chart.touched
        if not new_variable and (found := self.chart.sign(c.poly, h)):
            if c.op == "eq":
                if found.op == "gt":
                    raise Contradiction(total((1, found), (-1 if found.poly == c.poly else 1, c)))
            elif found.poly == c.poly:
                if found.op == "gt" or c.op == "ge":
                    return
            else:
                return self._meet(c, found)
        if len(c.factors) > 1 or c.factors[0][1] > 1:
            self.session.spend(len(c.poly))
            if (pieces := self.without_known_factors(c)) is not None:
                for piece in pieces:
                    self._take(piece)
                return
        if self.integers and c.degrees.keys() <= self.integers and (tight := rounded(c)):
            return self._take(tight)
        self._keep(c, h)

    def _keep(self, c: Constraint, h: Polynomial) -> None:
        form, rising = c.direction
        sides = {rising: c, not rising: total((-1, c))} if c.op == "eq" else {rising: c}
        for rising, side in sides.items():
            if (other := self._bounds.get((form, not rising))) and (found := _implied_by(other, -side.poly)):
                if found.op == "gt" or c.op != "eq":
                    return self._meet(side, found)
                if found.op == "eq":
                    return
        for rising, side in sides.items():
            older = self._bounds.get(key := (form, rising))
            if c.op != "eq" and (found := _implied_by(older, c.poly)) and (found.op == "gt" or c.op == "ge"):
                return
            self._kept.pop(older, None)  # type: ignore[arg-type]
            self._bounds[key] = side
        self._kept[c] = None
        if c.op != "eq" and (step := self.chart.extended(c, h)):
            self.session.spend(4)
            self.chart = step[0]
            self._kept.pop(step[1], None)  # type: ignore[arg-type]
            self._signs.clear()

    def _meet(self, c: Constraint, opposite: Constraint) -> None:
        """The constraint says p >= 0, and -p >= 0 is known."""
        if "gt" in (c.op, opposite.op):
            raise Contradiction(total((1, c), (1, opposite)))
        if opposite.op != "eq":
            self._take(enclosed(weakly(c), opposite))

    def without_known_factors(self, c: Constraint) -> list[Constraint] | None:
        if c.op != "eq" and all(count % 2 == 0 for _, count in c.factors):
            if (scale := c.poly.leading_coefficient()) > 0 and c.op == "ge":
                return []
            if scale < 0 and c.op == "gt":
                return [total((1, c), (-scale, squared((c.poly / scale).sqrt())))]
        for factor, count in c.factors:
            found = self._plain_sign(factor)
            if found and found.op == "eq":
                return [total((1, c), (-1, found.times(c.poly / found.poly)))]
            if found and found.op == "gt":
                return [divided(c, power(found, count))]
            if c.op == "eq" and count > 1 and len(c.factors) == 1:
                return [enclosed(*[by_denial(f, "ge", partial(_powered, c, count)) for f in (factor, -factor)])]
            if c.op == "gt" and found:
                return [_strictly(found, c), divided(c, power(found, count))]
            if c.op == "gt" and count > 1 and (len(c.factors) > 1 or count > 2):
                even = squared(factor)
                return [_strictly(even, c), divided(c, power(even, count // 2))]
        return None


def _vanishing(c: Constraint, zero: Constraint) -> Constraint:
    """0 > 0, from a positive product with a factor that is 0."""
    return total((1, c), (-1, zero.times(c.poly / zero.poly)))


def _strictly(factor: Constraint, c: Constraint) -> Constraint:
    """A nonnegative factor of a positive product is positive."""
    return by_denial(factor.poly, "gt", lambda denial: _vanishing(c, enclosed(factor, denial)))


def _powered(zero: Constraint, count: int, positive: Constraint) -> Constraint:
    """0 > 0, from a positive number with a power that is 0."""
    return _vanishing(power(positive, count), zero)


def _better(first: Constraint | None, second: Constraint | None) -> Constraint | None:
    if first and second and first.op == second.op == "ge" and first.poly != second.poly:
        return enclosed(first, second)
    return second if not first or (second and first.op == "ge" and second.op != "ge") else first


def _implied_by(bound: Constraint | None, p: Polynomial) -> Constraint | None:
    """The sign of p, if it is a positive multiple of the bound plus a nonnegative constant."""
    if bound is None:
        return None
    scale = p.leading_coefficient() / bound.poly.leading_coefficient()
    gap = p - bound.poly * scale
    if not gap:
        return total((scale, bound))
    return total((scale, bound), (1, positive_constant(gap))) if constant_of(gap) > 0 else None
