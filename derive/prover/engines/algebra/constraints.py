"""Polynomial constraints, each with the reason why it holds. `transcript` turns the reasons into kernel steps."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from gmpy2 import mpq

from derive.kernel import Fact
from derive.kernel.nodes import Rational

Polynomial = Any  # flint's fmpq_mpoly. Its variables are numbered, and a number is called a slot.
Number = Any  # flint's fmpq, or an int


@cache
def ring(size: int) -> Any:
    from flint import fmpq_mpoly_ctx

    return fmpq_mpoly_ctx.get(("x", size), "degrevlex")


def to_rational(number: Number) -> Rational:
    return mpq(int(number.numerator), int(number.denominator))


@cache
def _fraction() -> Any:
    from flint import fmpq

    return fmpq


def to_number(rational: Rational) -> Number:
    return _fraction()(int(rational.numerator), int(rational.denominator))


def constant_of(p: Polynomial) -> Number:
    """The value of a constant polynomial."""
    return p.leading_coefficient() if p else 0


def constant_term(p: Polynomial) -> Number:
    return p[(0,) * p.context().nvars()]


def direction_of(p: Polynomial) -> tuple[str, bool]:
    """The same for polynomials that differ by a constant term and a positive factor."""
    lead = p.leading_coefficient()
    return str((p - constant_term(p)) / lead), lead > 0


def slots_of(p: Polynomial) -> dict[int, int]:
    """The degree in each slot that occurs."""
    return {slot: int(degree) for slot, degree in enumerate(p.degrees()) if degree} if p else {}


def coefficients(p: Polynomial, slot: int) -> list[Polynomial]:
    """p as a polynomial in one variable, from the constant term up."""
    x, found = p.context().gen(slot), []
    while p:
        p, rest = divmod(p, x)
        found.append(rest)
    return found


class Constraint:
    """`poly` is at least 0 ("ge"), above 0 ("gt") or 0 ("eq"), by the `rule`, which has these `grounds`:

    given      a function that makes the fact, and the constraints whose facts it takes
    case       none: it is supposed
    constant   none
    square     the root
    sum        pairs of a weight and a constraint
    product    two inequalities
    enclosed   p >= 0 and -p >= 0
    denied     a case, and an absurd constraint that follows from it
    later      a function that makes the same constraint with a reason
    """

    __slots__ = ("_cases", "_degrees", "_direction", "_factors", "_order", "grounds", "op", "poly", "rule")

    def __init__(self, poly: Polynomial, op: str, rule: str = "case", grounds: Any = ()) -> None:
        self.poly, self.op, self.rule, self.grounds = poly, op, rule, grounds
        self._degrees: dict[int, int] | None = None
        self._factors: list[tuple[Polynomial, int]] | None = None
        self._cases: frozenset[Constraint] | None = None
        self._direction: tuple[str, bool] | None = None
        self._order: tuple[int, int, int] | None = None

    def __repr__(self) -> str:
        return f"{self.op}({self.poly})"

    @property
    def degrees(self) -> dict[int, int]:
        if self._degrees is None:
            self._degrees = slots_of(self.poly)
        return self._degrees

    @property
    def direction(self) -> tuple[str, bool]:
        if self._direction is None:
            self._direction = direction_of(self.poly)
        return self._direction

    @property
    def order(self) -> tuple[int, int, int]:
        """Simpler constraints come first."""
        if self._order is None:
            self._order = int(self.poly.total_degree()), len(self.poly), len(self.degrees)
        return self._order

    @property
    def factors(self) -> list[tuple[Polynomial, int]]:
        if self._factors is None:
            self._factors = self.poly.factor()[1] if self.order[0] > 1 else [(self.poly, 1)]
        return self._factors

    @property
    def absurd(self) -> bool:
        if not self.poly.is_constant():
            return False
        value = constant_of(self.poly)
        return value != 0 if self.op == "eq" else value < 0 or (value == 0 and self.op == "gt")

    @property
    def cases(self) -> frozenset[Constraint]:
        """The suppositions that it rests on."""
        if self._cases is None:
            match self.rule:
                case "case":
                    return frozenset([self])
                case "denied":
                    self._cases = self.grounds[1].cases - {self.grounds[0]}
                case _:
                    self._cases = frozenset().union(*[premise.cases for premise in self._premises()])
        return self._cases

    def _premises(self) -> list[Constraint]:
        if self.rule == "sum":
            return [part for _, part in self.grounds]
        return [self.spelled_out()] if self.rule == "later" else [g for g in self.grounds if type(g) is Constraint]

    def resting_on(self, *cases: Constraint) -> Constraint:
        """This constraint, as it is made, with the suppositions that its fact makes in the kernel's terms."""
        self._cases = frozenset(cases)
        return self

    def spelled_out(self) -> Constraint:
        """The constraint that a "later" one stands for."""
        if callable(self.grounds):
            self.grounds = self.grounds()
        return self.grounds

    def denial(self) -> Constraint:
        """The opposite of an inequality, as a case."""
        return Constraint(-self.poly, "gt" if self.op == "ge" else "ge")

    def times(self, factor: Polynomial) -> Constraint:
        """An equation times any polynomial."""
        return Constraint(self.poly * factor, "eq", "sum", ((factor, self),))

    def __mul__(self, other: Constraint) -> Constraint:
        if "eq" in (self.op, other.op):
            return self.times(other.poly) if self.op == "eq" else other.times(self.poly)
        poly, op = self.poly * other.poly, "gt" if self.op == other.op == "gt" else "ge"
        for a, b in ((self, other), (other, self)):
            if a.poly.is_constant() and (value := constant_of(a.poly)) >= 0 and not a.absurd:
                return Constraint(poly, op, "sum", ((value, b),) if value else ())
        return Constraint(poly, op, "product", (self, other))


def given(poly: Polynomial, op: str, fact: Callable[..., Fact], *premises: Constraint) -> Constraint:
    return Constraint(poly, op, "given", (fact, *premises))


def total(*parts: tuple[Number, Constraint]) -> Constraint:
    """A weighted sum. An inequality's weight is positive."""
    poly, op = None, "eq"
    for weight, c in parts:
        term = c.poly if weight == 1 else c.poly * weight
        poly = term if poly is None else poly + term
        if op != "gt" and c.op != "eq":
            op = c.op
    return Constraint(poly, op, "sum", parts)


def positive_constant(p: Polynomial) -> Constraint:
    return Constraint(p, "gt", "constant")


def squared(p: Polynomial) -> Constraint:
    return positive_constant(p * p) if p and p.is_constant() else Constraint(p * p, "ge", "square", (p,))


def power(base: Constraint, exponent: int) -> Constraint:
    if exponent < 2:
        return base if exponent else positive_constant(base.poly**0)
    half = power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def weakly(c: Constraint) -> Constraint:
    return c if c.op == "ge" else Constraint(c.poly, "ge", "sum", ((1, c),))


def denied(case: Constraint, absurd: Constraint) -> Constraint:
    return Constraint(-case.poly, "gt" if case.op == "ge" else "ge", "denied", (case, absurd))


def by_denial(poly: Polynomial, op: str, refute: Callable[[Constraint], Constraint]) -> Constraint:
    """An inequality whose opposite `refute` turns into an absurd constraint."""
    case = Constraint(-poly, "gt" if op == "ge" else "ge")
    return Constraint(poly, op, "later", lambda: denied(case, refute(case)))


def enclosed(above: Constraint, below: Constraint) -> Constraint:
    """From p >= 0 and -p >= 0: p == 0."""
    return Constraint(above.poly, "eq", "enclosed", (above, below))


def divided(c: Constraint, factor: Constraint) -> Constraint:
    """The constraint without a factor that is positive, or is nonnegative while the constraint is strict."""
    if c.op == "eq":
        return enclosed(divided(weakly(c), factor), divided(weakly(total((-1, c))), factor))
    return by_denial(c.poly / factor.poly, c.op, lambda denial: total((1, c), (1, denial * factor)))
