"""Evident signs: shift each variable to one of its bounds, and look at the coefficients."""

from __future__ import annotations

from itertools import groupby
from typing import Any, NamedTuple

from derive.prover.engines.algebra.constraints import (
    Constraint,
    Number,
    Polynomial,
    positive_constant,
    power,
    squared,
    total,
)


class Chart(NamedTuple):
    """Coordinates in which slot k stands for the polynomial of `slacks[k]`, if there is one, and else for itself.

    `images` gives each variable in these coordinates, and is None while they are the variables themselves. `plain`
    has the variables that are themselves nonnegative, since a shift can hide a square.
    """

    ring: Any
    slacks: dict[int, Constraint]
    plain: dict[int, Constraint]
    images: tuple[Polynomial, ...] | None = None
    touched: frozenset[int] = frozenset()  # The variables in the slacks.

    def has_as_slack(self, c: Constraint) -> bool:
        return c in self.slacks.values()

    def shifted(self, p: Polynomial) -> Polynomial:
        return p.compose(*self.images) if self.images else p

    def direction(self, h: Polynomial) -> tuple[int, bool] | None:
        """(1 or -1, whether strictly), if all terms of the shifted polynomial have that sign."""
        if not h:
            return 1, False
        values = h.coeffs()
        if (positive := values[0] > 0) != ((min(values) if positive else max(values)) > 0):
            return None
        slacks, weak = self.slacks, []
        for slot, degree in enumerate(h.degrees()):
            if degree and (slot not in slacks or slacks[slot].op != "gt"):
                weak.append(slot)
        strict = not weak
        for exponents in h.monoms() if weak else ():
            present = [slot for slot in weak if exponents[slot]]
            if any(exponents[slot] % 2 and slot not in slacks for slot in present):
                return None
            strict = strict or not present
        return 1 if positive else -1, strict

    def sign(self, p: Polynomial, h: Polynomial | None = None) -> Constraint | None:
        """That p or -p is positive or nonnegative, if that is evident. h is p, shifted."""
        h = self.shifted(p) if h is None else h
        if not (found := self.direction(h)):
            return Chart(self.ring, self.plain, self.plain).sign(p, p) if self.images and h != p else None
        side, strict = found

        def reason() -> Constraint:
            return nonnegative_sum(h * side, self.slacks, self.ring) if h else squared(p)

        return Constraint(p * side, "gt" if strict else "ge", "later", reason)

    def extended(self, c: Constraint, h: Polynomial) -> tuple[Chart, Constraint | None] | None:
        """A chart in which the inequality is a coordinate, and the older bound that it implies. h is c, shifted."""
        for slot in reversed([slot for slot, degree in enumerate(h.degrees()) if degree == 1]):
            x = self.ring.gen(slot)
            slope, rest = divmod(h, x)
            if not slope.is_constant():
                continue
            if old := self.slacks.get(slot):
                below = self.direction(-rest) if slope.leading_coefficient() > 0 else None
                if not below or below[0] < 0 or (old.op == "gt" and c.op == "ge" and not below[1]):
                    continue
            images = self.images
            if h != x:
                step = [*self.ring.gens()]
                step[slot] = (x - rest) / slope
                images = tuple([p.compose(*step) if p.degrees()[slot] > 0 else p for p in images] if images else step)
            plain = {**self.plain, slot: c} if c.poly == x else self.plain
            return Chart(self.ring, {**self.slacks, slot: c}, plain, images, self.touched.union(c.degrees)), old
        return None


def nonnegative_sum(h: Polynomial, slacks: dict[int, Constraint], ring: Any) -> Constraint:
    """That h is nonnegative, where its coefficients are positive and a variable with no slack has even powers."""
    powers: dict[tuple[int, int], Constraint] = {}

    def factor(slot: int, exponent: int) -> Constraint:
        if (slot, exponent) not in powers:
            known = slacks.get(slot)
            powers[slot, exponent] = power(known, exponent) if known else squared(ring.gen(slot) ** (exponent // 2))
        return powers[slot, exponent]

    def nested(terms: list[tuple[tuple[int, ...], Number]], start: int) -> Constraint:
        """As by Horner. The slots before `start` are left out."""
        slot = next((k for k in range(start, len(terms[0][0])) if terms[-1][0][k]), None)
        if slot is None:
            return positive_constant(ring.constant(terms[0][1]))
        parts = []
        for exponent, group in groupby(terms, key=lambda term: int(term[0][slot])):
            members = list(group)
            if exponent and len(members) > 1 and not any(members[0][0][slot + 1 :]):
                # A constant costs the kernel more to add than to multiply by.
                parts.append((members.pop(0)[1], factor(slot, exponent)))
            part = nested(members, slot + 1)
            parts.append((1, part * factor(slot, exponent) if exponent else part))
        return total(*parts) if len(parts) > 1 else parts[0][1]

    return nested(sorted(h.terms()), 0)
