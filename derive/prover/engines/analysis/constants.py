"""Replacing an irrational coefficient, such as log(4/3), by a rational bound that is close enough."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from gmpy2 import mpq

from derive.kernel import Fact
from derive.kernel.nodes import Monomial, Poly
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import poly_of
from derive.prover.engines.analysis import floats
from derive.prover.engines.analysis.region import Attempt, Goal, Region

BITS = 16


def by_rounding(region: Region, goal: Goal) -> Iterator[Attempt]:
    coefficients: dict[Monomial, dict] = {}
    for monomial, c in goal.p.terms.items():
        varying = tuple(atom for atom in monomial if atom.free)
        coefficients.setdefault(varying, {})[tuple(atom for atom in monomial if not atom.free)] = c
    rest, losses = goal.p, []
    for monomial, terms in coefficients.items():
        if (coefficient := Poly(terms)).value is None:
            signs, v = region.signs(poly_of(monomial)) - {0}, floats.value(coefficient, {})
            if len(signs) != 1 or not 0 < abs(v) < math.inf:
                return
            sign, scale = signs.pop(), mpq(2) ** (BITS - math.frexp(v)[1])
            losses.append((coefficient * sign - math.floor(v * sign * float(scale)) / scale, poly_of(monomial) * sign))
            rest -= losses[-1][0] * losses[-1][1]
    if losses and rest.free and region.likely(rest):
        yield partial(_by_rounding, region, goal, rest, losses)


def _by_rounding(region: Region, goal: Goal, rest: Poly, losses: list[tuple[Poly, Poly]]) -> Fact | None:
    facts = []
    for error, term in losses:
        if not ((small := region.show(Goal(error))) and (signed := region.show(Goal(term)))):
            return None
        facts.append(times(Positive(error, False, small), Positive(term, False, signed)).fact)
    fact = region.show(Goal(rest, goal.strict))
    return fact and follows(goal.formula, fact, *facts)
