"""Rewrites a relation, one step at a time, until the unknown stands alone.

Each rule gives an equivalent condition. The caller keeps every stage, since the stages are the proof.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy as sp

from derive.bounds.roots import as_polynomial, by_power
from derive.bounds.space import Space
from derive.terms import FALSE, TRUE, ZERO, Term, op

FLIPPED = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt", "eq": "eq"}
UPPER = ("le", "lt")


@dataclass(frozen=True)
class Relation:
    left: sp.Expr
    name: str
    right: sp.Expr

    def turned(self, left: sp.Expr, right: sp.Expr, sign: int = 1) -> Relation:
        """The relation after an increasing (1) or a decreasing (-1) function is applied to both sides."""
        return Relation(left, self.name if sign > 0 else FLIPPED[self.name], right)


@dataclass(frozen=True)
class Junction:
    name: str
    parts: tuple[Condition, ...]


Condition = Relation | Junction
ALWAYS, NEVER = Junction("and", ()), Junction("or", ())


def junction(name: str, *parts: Condition) -> Condition:
    flat = [
        inner
        for part in parts
        for inner in (part.parts if isinstance(part, Junction) and part.name == name else [part])
    ]
    if (decisive := NEVER if name == "and" else ALWAYS) in flat:
        return decisive
    flat = list(dict.fromkeys(flat))
    return flat[0] if len(flat) == 1 else Junction(name, tuple(flat))


def relations(condition: Condition) -> Iterator[Relation]:
    if isinstance(condition, Relation):
        yield condition
    else:
        for part in condition.parts:
            yield from relations(part)


def mapped(condition: Condition, rule: Callable[[Relation], Condition]) -> Condition:
    if isinstance(condition, Relation):
        return rule(condition)
    return junction(condition.name, *(mapped(part, rule) for part in condition.parts))


class Isolation:
    def __init__(self, space: Space) -> None:
        self.space, self.x = space, space.x
        self.facts: list[Term] = []  # identities and signs that the steps rest on

    def term(self, condition: Condition) -> Term:
        if isinstance(condition, Relation):
            left = (
                self.space.writer.term(condition.left)
                if condition.left.has(self.x)
                else self.space.lower(condition.left)
            )
            right = (
                self.space.writer.term(condition.right)
                if condition.right.has(self.x)
                else self.space.lower(condition.right)
            )
            return op(condition.name, left, right)
        if not condition.parts:
            return TRUE if condition == ALWAYS else FALSE
        return op(condition.name, *map(self.term, condition.parts))

    def is_solved(self, relation: Relation) -> bool:
        return not relation.right.has(self.x) and (relation.left == self.x or not relation.left.has(self.x))

    def step(self, relation: Relation) -> Condition:
        """The next stage, or the relation itself if no rule applies."""
        if self.is_solved(relation):
            return relation
        for rule in (self.alone, self.quadratic, self.ratio, self.cleared, self.squared, self.split, self.factored):
            if (found := rule(relation)) is not None and found != relation:
                return found
        return relation

    def constant(self, left: sp.Expr, name: str, right: sp.Expr = sp.S.Zero) -> Condition:
        """A relation between constants, unless it is settled."""
        signs, true = (
            self.space.signs(left - right),
            {"le": {-1, 0}, "lt": {-1}, "ge": {0, 1}, "gt": {1}, "eq": {0}}[name],
        )
        return ALWAYS if signs <= true else NEVER if not signs & true else Relation(left, name, right)

    def alone(self, relation: Relation) -> Condition | None:
        """c*f(x) + d against a constant."""
        groups = by_power(relation.left - relation.right, self.x)
        constant = groups.pop(sp.S.One, sp.S.Zero)
        if not groups:
            return self.constant(constant, relation.name)
        if len(groups) > 1:
            return None
        [(varying, coefficient)] = groups.items()
        if (varying, -constant / coefficient) != (relation.left, relation.right) and (
            coefficient != 1 or relation.right.has(self.x) or varying != relation.left
        ):
            sign = self.space.sign(coefficient, f"to divide by {self.space.lower(coefficient)}")
            return relation.turned(varying, self.space.simplest(-constant / coefficient), sign)
        return self.inverted(relation)

    def inverted(self, relation: Relation) -> Condition | None:
        """f(u) against a constant."""
        space, left, right = self.space, relation.left, relation.right
        base, exponent = left.as_base_exp()
        if left.func is sp.log:
            return relation.turned(left.args[0], space.exp(right))
        if left.func is sp.Abs:
            return self.symmetric(relation, left.args[0], right)
        if not base.has(self.x):
            if space.sign(right, "to take logarithms") < 0:
                return ALWAYS if relation.name in ("ge", "gt") else NEVER
            return relation.turned(exponent * space.log(base), space.log(right))
        if left.is_Pow and not exponent.has(self.x):
            return self.rooted(relation, base, exponent)
        if left.is_Mul and any(not factor.as_base_exp()[0].has(self.x) for factor in left.args):
            return self.logarithm(relation)
        exponents = {abs(factor.as_base_exp()[1]) for factor in sp.Mul.make_args(left)}
        if left.is_Mul and sp.S.Half in exponents and space.signs(left) <= {0, 1} >= space.signs(right):
            return relation.turned(left**2, right**2)
        return None

    def symmetric(self, relation: Relation, inside: sp.Expr, radius: sp.Expr) -> Condition:
        """abs(inside) against the radius."""
        signs = self.space.signs(inside)
        above, below = relation.turned(inside, radius), relation.turned(inside, -radius, -1)
        if signs <= {0, 1} or signs <= {-1, 0}:
            return above if signs <= {0, 1} else below
        if relation.name == "eq":
            return junction("and", self.constant(radius, "ge"), junction("or", below, above))
        return junction("and" if relation.name in UPPER else "or", below, above)

    def rooted(self, relation: Relation, base: sp.Expr, exponent: sp.Expr) -> Condition | None:
        space, right, name = self.space, relation.right, relation.name
        is_positive = space.signs(base) <= {0, 1}
        if space.sign(exponent, "to take a root") < 0:
            if not (is_positive or exponent.is_even):
                return None
            if space.sign(right, "to take reciprocals") < 0:
                return ALWAYS if name in ("ge", "gt") else NEVER
            return relation.turned(base**-exponent, space.simplest(1 / right), -1)
        if exponent.is_odd and not is_positive:
            sign = space.sign(right, "to take a root") if right else 1
            return relation.turned(base, sign * (sign * right) ** (1 / exponent))
        root = sp.expand_power_base(right ** sp.factor(1 / exponent))
        found = self.symmetric(relation, base, root) if exponent.is_even else relation.turned(base, root)
        if name in ("ge", "gt"):
            if name == "ge" and is_positive and space.signs(right) >= {-1, 1}:
                return relation.turned(base, sp.Max(right, 0) ** (1 / exponent))
            return junction("or", self.constant(right, "lt"), found)
        return junction("and", self.constant(right, "ge"), found)

    def logarithm(self, relation: Relation) -> Condition | None:
        """A product with an exponential in it."""
        space, total = self.space, sp.S.Zero
        for factor in relation.left.args:
            base, exponent = factor.as_base_exp()
            if space.signs(base) != {1}:
                return None
            total += exponent * (sp.log(base) if base.has(self.x) else space.log(base))
        return (
            relation.turned(total, space.log(relation.right))
            if space.sign(relation.right, "to take logarithms") > 0
            else None
        )

    def ratio(self, relation: Relation) -> Condition | None:
        """c*f(x) against d*g(x), where one power of x, or one exponential, is left on dividing."""
        groups = by_power(relation.left - relation.right, self.x)
        if len(groups) != 2 or 1 in groups:
            return None
        for (first, a), (second, b) in (groups.items(), reversed(groups.items())):
            quotient = sp.powsimp(first / second)
            if not quotient.is_Mul and self.space.signs(second) == {1} and not quotient.as_base_exp()[1].is_negative:
                return relation.turned(a * quotient, -b)
        return None

    def cleared(self, relation: Relation) -> Condition | None:
        """Multiplied out."""
        difference = relation.left - relation.right
        top, bottom = sp.fraction(sp.together(difference))
        bottom = bottom.as_independent(self.x, as_Add=False)[1]
        if bottom == 1:
            expanded = sp.expand(difference, log=False, power_exp=False, power_base=False)
            return (
                self.arranged(relation, expanded)
                if by_power(expanded, self.x) != by_power(difference, self.x)
                else None
            )
        top = sp.expand(sp.together(difference) * bottom, log=False, power_exp=False, power_base=False)
        if len(signs := self.space.signs(bottom)) == 1:
            return self.arranged(relation.turned(top, sp.S.Zero, min(signs)), top)
        sides = [
            junction("and", Relation(bottom, name, sp.S.Zero), relation.turned(top, sp.S.Zero, sign))
            for name, sign in (("gt", 1), ("lt", -1))
        ]
        return junction("or", *sides)

    def arranged(self, relation: Relation, difference: sp.Expr) -> Relation:
        """With no minus on either side."""
        parts = sp.Add.make_args(difference)
        right = -sp.Add(*(part for part in parts if part.could_extract_minus_sign()))
        return relation.turned(difference + right, right)

    def quadratic(self, relation: Relation) -> Condition | None:
        """Of degree 2 in something, such as sqrt(x), 1/sqrt(x) or exp(x)."""
        found = as_polynomial(relation.left - relation.right, self.x)
        if not found or len(found[1]) < 2 or max(found[1]) != 2 or min(found[1]) < 0:
            return None
        space, (y, coefficients) = self.space, found
        if space.signs(y) == {1} and 0 not in coefficients:
            return None
        sign = space.sign(coefficients[2], "to solve a quadratic")
        a, b, c = (sign * coefficients.get(power, sp.S.Zero) for power in (2, 1, 0))
        square = sp.factor(b**2 - 4 * a * c)
        low, high = (space.simplest((-b + k * space.resolved(sp.sqrt(square))) / (2 * a)) for k in (-1, 1))
        name = relation.name if sign > 0 else FLIPPED[relation.name]
        sides = [self.bounded(y, FLIPPED[name], low), self.bounded(y, name, high)]
        is_real = self.constant(square, "ge")
        if is_real == ALWAYS:
            factors = [op("add", space.writer.term(y), op("neg", space.lower(root))) for root in (low, high)]
            polynomial = space.writer.term(a * y**2 + b * y + c)
            self.facts.append(op("eq", polynomial, op("mul", space.lower(a), *factors)))
            self.facts.append(op("le", space.lower(low), space.lower(high)))
            if space.signs(y) <= {0, 1} and space.signs(low) <= {-1, 0}:
                self.facts.append(op("lt" if space.signs(low) == {-1} else "le", space.lower(low), ZERO))
        if name in ("ge", "gt"):
            return junction("or", self.constant(square, "lt"), *sides)
        return junction("and", is_real, junction("or" if name == "eq" else "and", *sides))

    def bounded(self, y: sp.Expr, name: str, end: sp.Expr) -> Condition:
        """y against a constant, unless their signs settle it."""
        mine, its = self.space.signs(y), self.space.signs(end)
        if mine and its and (min(mine) > max(its) or (min(mine) == max(its) == 0 and name in ("ge", "lt"))):
            return ALWAYS if name in ("ge", "gt") else NEVER
        return Relation(y, name, end)

    def squared(self, relation: Relation) -> Condition | None:
        """One square root of a sum, among other terms."""
        difference = relation.left - relation.right
        roots = [part for part in sp.Add.make_args(difference) if any(
            factor.is_Pow and factor.exp == sp.S.Half and factor.base.has(self.x) and factor.base != self.x
            for factor in sp.Mul.make_args(part)
        )]  # fmt: skip
        if len(roots) != 1 or not (signs := self.space.signs(roots[0]) - {0}) or len(signs) > 1:
            return None
        sign = min(signs)
        facing = relation.turned(sign * roots[0], sign * (roots[0] - difference), sign)
        squares = facing.turned(facing.left**2, facing.right**2)
        if (
            self.space.signs(facing.right) <= {0, 1}
            and not facing.right.could_extract_minus_sign()
            and facing.right.is_nonnegative
        ):
            return squares
        if facing.name in ("ge", "gt"):
            return junction("or", Relation(facing.right, "lt", sp.S.Zero), squares)
        return junction("and", Relation(facing.right, "ge", sp.S.Zero), squares)

    def split(self, relation: Relation) -> Condition | None:
        """abs, max or min, as one term of a sum."""
        difference = relation.left - relation.right
        for varying, coefficient in by_power(difference, self.x).items():
            if varying.func in (sp.Abs, sp.Max, sp.Min) and relation.name != "eq":
                options = (varying.args[0], -varying.args[0]) if varying.func is sp.Abs else varying.args
                grows = self.space.sign(coefficient, "to split into cases") * (-1 if varying.func is sp.Min else 1) > 0
                cases = (self.arranged(relation, difference.xreplace({varying: option})) for option in options)
                return junction("and" if grows == (relation.name in UPPER) else "or", *cases)
        return None

    def factored(self, relation: Relation) -> Condition | None:
        """A product against 0, by the signs of its factors."""
        factors = sp.Mul.make_args(sp.factor(relation.left - relation.right))
        varying = [factor for factor in factors if factor.has(self.x)]
        if len(varying) < 2:
            return None
        first, rest = varying[0], sp.Mul(*factors) / varying[0]
        zero = sp.S.Zero
        if relation.name == "eq":
            return junction("or", Relation(first, "eq", zero), Relation(rest, "eq", zero))
        strict = relation.name in ("lt", "gt")
        return junction("or", *(
            junction("and", self.bounded(first, name, zero), relation.turned(rest, zero, sign))
            for name, sign in (("gt" if strict else "ge", 1), ("lt" if strict else "le", -1))
        ))  # fmt: skip
