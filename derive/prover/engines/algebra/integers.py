"""What holds of polynomials in integers and not of those in reals."""

from __future__ import annotations

from functools import reduce
from math import lcm

from gmpy2 import mpq

from derive.kernel import Fact, assume, combine, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import Node, as_poly
from derive.prover.engines.algebra.constraints import (
    Constraint,
    Number,
    Polynomial,
    constant_term,
    given,
    total,
    weakly,
)

MAX_MODULUS = 12


def unit_of(p: Polynomial) -> Number:
    """The largest number of which all coefficients are whole multiples."""
    return abs(reduce(lambda a, b: a.gcd(b), p.coeffs()))


def rounded(c: Constraint) -> Constraint | None:
    """A tighter form of a constraint on integers, if there is one. For an equation, it is absurd."""
    varying = c.poly - (constant := constant_term(c.poly))
    unit = unit_of(varying)
    level = -constant / unit  # varying/unit is an integer, and at least this.
    least = level.floor() + 1 if c.op == "gt" else level.ceil()
    if least == level:
        return None
    tight = given(varying / unit - least, "ge", _rounded_up, weakly(c) if c.op == "eq" else c)
    return total((1, tight), (-1 / unit, c)) if c.op == "eq" else tight


def quotients(formulas: list[Node], atoms: list[Node]) -> list[Node]:
    """floor(n/m), for the integers n that are multiplied together, where the formulas suggest the modulus m."""
    polys = [atom.args[0] for atom in atoms if atom.op == "floor"]
    polys += [formula.args[0] for formula in formulas if formula.op == "eq" and formula.args[0].integer]
    modulus = 1
    factors: dict[Node, None] = {}
    for p in polys:
        for monomial, coefficient in p.terms.items():
            modulus = lcm(modulus, coefficient.denominator, abs(coefficient.numerator) if len(monomial) == 1 else 1)
            factors.update({atom: None for atom in monomial if atom.integer and len(monomial) > 1})
    if not 1 < modulus <= MAX_MODULUS or modulus ** len(factors) > MAX_MODULUS**2:
        return []
    return [found for n in factors for found in o.floor(as_poly(n) * mpq(1, modulus)).atoms() if found not in atoms]


def _rounded_up(fact: Fact) -> Fact:
    if not fact.formula.args:
        return fact
    p = fact.formula.args[0]
    constant = p.terms.get((), 0)
    unit = abs(o.primitive(p - constant)[0])
    least = -constant // unit + 1 if fact.formula.op == "gt" else -(constant // unit)
    below = ge(least - 1 - (p - constant) * (1 / unit))
    return discharge(below, combine([(1 / unit, fact), (1, assume(below))]))
