"""Polynomial constraints, whose kernel facts are made only once a refutation needs them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from gmpy2 import mpq

from derive.kernel import TRUTH, Fact, antisymmetry, assume, combine, discharge, multiply, square, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, TRUE, ge, negate
from derive.kernel.nodes import Node, Poly, Rational, by_key, variable

Polynomial = Any  # flint's fmpq_mpoly. Its variables are numbered, and a number is called a slot.
Number = Any  # flint's fmpq, or an int


@cache
def ring(size: int) -> Any:
    from flint import fmpq_mpoly_ctx

    return fmpq_mpoly_ctx.get(("x", size), "degrevlex")


@cache
def slot_variable(slot: int) -> Node:
    return variable("#slot", serial=slot)


def to_rational(number: Number) -> Rational:
    return mpq(int(number.numerator), int(number.denominator))


def to_number(rational: Rational) -> Number:
    from flint import fmpq

    return fmpq(int(rational.numerator), int(rational.denominator))


@cache
def _monomial(exponents: tuple[int, ...]) -> tuple[Node, ...]:
    return tuple(sorted([slot_variable(k) for k, e in enumerate(exponents) for _ in range(e)], key=by_key))


def to_kernel(p: Polynomial) -> Poly:
    return Poly({_monomial(exponents): to_rational(c) for exponents, c in p.terms()})


def constant_of(p: Polynomial) -> Number:
    """The value of a constant polynomial."""
    return p.leading_coefficient() if p else 0


def coefficients(p: Polynomial, slot: int) -> list[Polynomial]:
    """p as a polynomial in one variable, from the constant term up."""
    x, found = p.context().gen(slot), []
    while p:
        p, rest = divmod(p, x)
        found.append(rest)
    return found


class Constraint:
    """`poly` is at least 0 ("ge"), above 0 ("gt") or 0 ("eq"). `fact` says just that, or is falsehood."""

    __slots__ = ("_degrees", "_factors", "_proof", "op", "poly")

    def __init__(self, poly: Polynomial, op: str, proof: Callable[[], Fact] | None = None) -> None:
        """With no proof, the constraint is assumed."""
        self.poly, self.op = poly, op
        self._proof: Callable[[], Fact] | Fact | None = proof
        self._degrees: dict[int, int] | None = None
        self._factors: list[tuple[Polynomial, int]] | None = None

    def __repr__(self) -> str:
        return f"{self.op}({self.poly})"

    @property
    def formula(self) -> Node:
        return o.BUILD[self.op](to_kernel(self.poly))

    @property
    def fact(self) -> Fact:
        if not isinstance(self._proof, Fact):
            self._proof = self._proof() if self._proof else assume(self.formula)
        return self._proof

    @property
    def degrees(self) -> dict[int, int]:
        """The degree in each slot that occurs."""
        if self._degrees is None:
            self._degrees = {slot: int(degree) for slot, degree in enumerate(self.poly.degrees()) if degree > 0}
        return self._degrees

    @property
    def factors(self) -> list[tuple[Polynomial, int]]:
        if self._factors is None:
            self._factors = self.poly.factor()[1] if self.poly.total_degree() > 1 else [(self.poly, 1)]
        return self._factors

    @property
    def absurd(self) -> bool:
        if not self.poly.is_constant():
            return False
        value = constant_of(self.poly)
        return value != 0 if self.op == "eq" else value < 0 or (value == 0 and self.op == "gt")

    def denial(self) -> Constraint:
        """The opposite of an inequality, as an assumption."""
        return Constraint(-self.poly, "gt" if self.op == "ge" else "ge")

    def times(self, factor: Polynomial) -> Constraint:
        """An equation times any polynomial."""
        return Constraint(self.poly * factor, "eq", lambda: _sum([(to_kernel(factor), self.fact)]))

    def __mul__(self, other: Constraint) -> Constraint:
        if "eq" in (self.op, other.op):
            return self.times(other.poly) if self.op == "eq" else other.times(self.poly)
        op = "gt" if self.op == other.op == "gt" else "ge"

        def proof() -> Fact:
            for a, b in ((self, other), (other, self)):
                if a.fact.formula is FALSE:
                    return a.fact
                if a.poly.is_constant():
                    scaled = _sum([(to_rational(constant_of(a.poly)), b.fact)]) if a.poly else TRUTH
                    return scaled if op == b.op else _from_parts(product, [(1, scaled)])
            return other.fact if other.fact.formula is FALSE else multiply(self.fact, other.fact)

        product = Constraint(self.poly * other.poly, op, proof)
        return product


def _sum(parts: list[tuple[Any, Fact]]) -> Fact:
    return next((fact for _, fact in parts if fact.formula is FALSE), None) or combine(parts)


def _from_parts(goal: Constraint, parts: list[tuple[Any, Fact]]) -> Fact:
    """An inequality that exceeds the weighted sum of the facts by a nonnegative constant."""
    if (formula := goal.formula) is TRUE:
        return TRUTH
    denial = negate(formula)
    if formula is FALSE:
        return _sum(parts)
    return discharge(denial, _sum([*parts, (1, assume(denial))]))


def total(*parts: tuple[Number, Constraint]) -> Constraint:
    """A weighted sum. An inequality's weight is positive."""
    poly = sum([c.poly * weight for weight, c in parts[1:]], parts[0][1].poly * parts[0][0])
    ops = {"gt" if c.op == "ge" and c.poly.is_constant() and c.poly else c.op for _, c in parts}

    def proof() -> Fact:
        facts = [(to_rational(weight), c.fact) for weight, c in parts]
        if result.op == "eq" or not any(c.poly.is_constant() for _, c in parts):
            return _sum(facts)
        return _from_parts(result, facts)

    result = Constraint(poly, "gt" if "gt" in ops else "ge" if "ge" in ops else "eq", proof)
    return result


def positive_constant(p: Polynomial) -> Constraint:
    return Constraint(p, "gt", lambda: TRUTH)


def squared(p: Polynomial) -> Constraint:
    return Constraint(p * p, "gt" if p and p.is_constant() else "ge", lambda: square(to_kernel(p)))


def power(base: Constraint, exponent: int) -> Constraint:
    result = base if exponent else positive_constant(base.poly**0)
    for _ in range(exponent - 1):
        result = result * base
    return result


def weakly(c: Constraint) -> Constraint:
    result = Constraint(c.poly, "ge", lambda: _from_parts(result, [(1, c.fact)]))
    return c if c.op == "ge" else result


def by_denial(poly: Polynomial, op: str, refute: Callable[[Constraint], Constraint]) -> Constraint:
    """An inequality whose opposite `refute` turns into an absurd constraint."""

    def proof() -> Fact:
        denial = result.denial()
        return TRUTH if denial.absurd else discharge(denial.formula, refute(denial).fact)

    result = Constraint(poly, op, proof)
    return result


def enclosed(above: Constraint, below: Constraint) -> Constraint:
    """From p >= 0 and -p >= 0: p == 0."""

    def proof() -> Fact:
        p = to_kernel(above.poly)
        return antisymmetry(_exactly(above.fact, ge(p)), _exactly(below.fact, ge(-p)), p)

    return Constraint(above.poly, "eq", proof)


def _exactly(fact: Fact, formula: Node) -> Fact:
    return weaken(fact, formula) if fact.formula is FALSE else fact


def divided(c: Constraint, factor: Constraint) -> Constraint:
    """The constraint without a factor that is positive, or is nonnegative while the constraint is strict."""
    rest = c.poly / factor.poly
    if c.op == "eq":
        return enclosed(divided(weakly(c), factor), divided(weakly(total((-1, c))), factor))
    return by_denial(rest, c.op, lambda denial: total((1, c), (1, denial * factor)))
