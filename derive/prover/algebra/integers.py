"""What holds of polynomials in integers and not of those in reals."""

from __future__ import annotations

from functools import reduce

from derive.kernel import Fact, assume, combine, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.prover.algebra.constraints import Constraint, Number, Polynomial, constant_term, given, total, weakly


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


def _rounded_up(fact: Fact) -> Fact:
    if not fact.formula.args:
        return fact
    p = fact.formula.args[0]
    constant = p.terms.get((), 0)
    unit = abs(o.primitive(p - constant)[0])
    least = -constant // unit + 1 if fact.formula.op == "gt" else -(constant // unit)
    below = ge(least - 1 - (p - constant) * (1 / unit))
    return discharge(below, combine([(1 / unit, fact), (1, assume(below))]))
