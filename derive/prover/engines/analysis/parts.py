"""The goal as a sum of parts that are nonnegative by themselves."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.nodes import Poly, as_poly
from derive.prover.core import floats
from derive.prover.core.shapes import by_exponent, collected, line, outer_atoms, size, transcendentals
from derive.prover.core.simplex import follows
from derive.prover.core.structure import poly_of
from derive.prover.engines.analysis.cases import by_sign_of
from derive.prover.engines.analysis.region import Inequality, Region, Trial

MAX_TERMS, MAX_DENOMINATOR = 16, 256


def by_parts(region: Region, goal: Inequality) -> Iterator[Trial]:
    """All the terms with one exponential or one logarithm."""
    parts = [coefficient * o.exp(u) for u, coefficient in by_exponent(goal.p).items()]
    parts += [found[0] * as_poly(a) for a in goal.p.atoms() if a.op == "log" and a.free and (found := line(goal.p, a))]
    for part in parts:
        if part != goal.p and transcendentals(part) and region.plausible(part) and region.likely(goal.p - part):
            yield partial(sum_of, region, goal, part)
            return


def by_shares(region: Region, goal: Inequality) -> Iterator[Trial]:
    """A negative term, with the least share of a positive one that pays for it. This absorbs terms of lower order."""
    terms = [poly_of(monomial) * c for monomial, c in collected(goal.p, lambda atom: atom.free).items()]
    if not 3 <= len(terms) <= MAX_TERMS:
        return
    debts, funds = ([term for term in terms if region.side_of(term) == side] for side in (-1, 1))
    pairs = sorted(((debt, fund) for debt in debts for fund in funds), key=lambda pair: _unlikeness(*pair))
    parts = (_paid(region, goal.p, debt, fund, len(debts)) for debt, fund in pairs)
    for part in islice(filter(None, parts), 1):
        yield partial(sum_of, region, goal, part)


def _unlikeness(a: Poly, b: Poly) -> tuple[int, int]:
    kinds = [{atom.op for atom in outer_atoms(p)} for p in (a, b)]
    return len(a.free ^ b.free) + len(kinds[0] ^ kinds[1]), -size(a)


def _paid(region: Region, p: Poly, debt: Poly, fund: Poly, debts: int) -> Poly | None:
    for _ in range(3):  # A share that fails leaves a point behind, which the next one heeds.
        least, most = 0.0, 1.0
        region.session.spend(3 + len(p.terms) // 2)
        for point in (*region.corners(p), *region.points(p)):
            if (held := floats.value(fund, point)) > 0:
                owed = -floats.value(debt, point) / held
                least, most = max(least, owed), min(most, owed + floats.value(p, point) / held)
            if least > most * (1 + 1e-9):
                return None
        if (share := _simplest(least, max(least, least + (most - least) / debts) if most < 1 else 1.0)) is None:
            return None
        if (part := debt + fund * share) != p and region.likely(part) and region.likely(p - part):
            return part
    return None


def _simplest(low: float, high: float) -> Fraction | None:
    for denominator in range(1, MAX_DENOMINATOR):
        if (numerator := int(high * denominator + 1e-9)) >= low * denominator - 1e-9:
            return Fraction(numerator, denominator)
    return None


def sum_of(region: Region, goal: Inequality, part: Poly) -> Fact | None:
    first = (goal.strict and region.show(Inequality(part, True))) or region.show(Inequality(part))
    rest = first and region.show(Inequality(goal.p - part, goal.strict and first.formula.op != "gt"))
    if first and rest:
        return follows(goal.formula, first, rest)
    # Each part may vanish, but not where the other does.
    coefficient = next(iter(by_exponent(part).values()))
    if first and goal.strict and first.formula.op != "gt" and not transcendentals(coefficient):
        return by_sign_of(region, coefficient, goal.formula, partial(Region.show, goal=goal))
    return None
