"""Rewrites a relation, one step at a time, until the unknown stands alone.

Each rule gives an equivalent condition, and notes the lemma that says so. The stages and their reasons are the proof.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

import sympy as sp

from derive.bounds import lemmas
from derive.bounds.conditions import ALWAYS, LOWER, NEVER, UPPER, Condition, Relation, junction
from derive.bounds.roots import as_polynomial, by_power
from derive.bounds.space import Space
from derive.proofs import Theorem, use
from derive.terms import FALSE, TRUE, Op, Sym, Term, op

_NOUGHT = sp.S.Zero
_TRUE_FOR_SIGNS = {"le": {-1, 0}, "lt": {-1}, "ge": {0, 1}, "gt": {1}, "eq": {0}}


class Reason(NamedTuple):
    """An instance of a lemma, which applies where `provided` holds."""

    lemma: Theorem
    values: dict[str, Term]
    provided: Condition = ALWAYS

    def step(self, premise: Term, claim: Term) -> Any:
        """The instance, in the one direction from the premise to the claim if those are its own relations."""
        letters: dict[tuple[Term, ...], tuple[Term, ...]] = {
            (self.values[a], self.values[b]): (Sym(a), Sym(b)) for a, b in ("ab", "uv", "vu")
        }
        ends = [
            Op(end.name, letters[end.args]) for end in (premise, claim) if isinstance(end, Op) and end.args in letters
        ]
        return use(lemmas.one_way(self.lemma, *ends) if len(ends) == 2 else self.lemma, self.values)


class Isolation:
    def __init__(self, space: Space) -> None:
        self.space, self.x = space, space.x
        self.written: dict[Relation, Op] = {}
        self.reasons: dict[Relation, list[Reason]] = defaultdict(list)

    def term(self, condition: Condition) -> Term:
        if isinstance(condition, Relation):
            # Only the answer is tidied, so that each stage is visibly the one before, rewritten.
            write = self.space.lower if self.is_solved(condition) else self.space.writer.term
            return self.written.get(condition) or op(condition.name, write(condition.left), write(condition.right))
        if not condition.parts:
            return TRUE if condition == ALWAYS else FALSE
        return op(condition.name, *map(self.term, condition.parts))

    def sides(self, relation: Relation) -> tuple[Term, ...]:
        term = self.term(relation)
        assert isinstance(term, Op)
        return term.args

    def is_solved(self, relation: Relation) -> bool:
        return not relation.right.has(self.x) and (relation.left == self.x or not relation.left.has(self.x))

    def step(self, relation: Relation) -> Condition:
        """The next stage, or the relation itself if no rule applies."""
        if self.is_solved(relation):
            return relation
        self.reasons[relation].clear()
        for rule in (self.alone, self.quadratic, self.ratio, self.split, self.cleared, self.squared, self.factored):
            if (found := rule(relation)) is not None and found != relation:
                return found
        return relation

    def because(
        self, lemma: Theorem, old: Relation, new: Relation, sign: int = 1, provided: Condition = ALWAYS, **more: sp.Expr
    ) -> Relation:
        """Notes that the lemma takes the old sides to the new ones, in this order or reversed."""
        values = dict(zip("abuv", (*self.sides(old), *self.sides(new)[::sign]), strict=True))
        values |= {key: self.space.writer.term(sp.factor(value)) for key, value in more.items()}
        self.reasons[old].append(Reason(lemma, values, provided))
        return new

    def undone(self, lemma: Theorem, old: Relation, new: Relation, provided: Condition = ALWAYS) -> Relation:
        """Notes that the lemma takes the new sides to the old ones."""
        values = dict(zip("abuv", (*self.sides(new), *self.sides(old)), strict=True))
        self.reasons[old].append(Reason(lemma, values, provided))
        return new

    def scaled(
        self, old: Relation, left: sp.Expr, right: sp.Expr, factor: sp.Expr, sign: int, provided: Condition = ALWAYS
    ) -> Relation:
        """left - right is the factor, which has this sign, times the old difference."""
        return self.because(lemmas.scaling, old, old.turned(left, right, sign), sign, provided, k=sign * factor)

    def constant(self, left: sp.Expr, name: str) -> Condition:
        """A constant against 0, unless its sign settles it."""
        signs, true = self.space.signs(left), _TRUE_FOR_SIGNS[name]
        return ALWAYS if signs <= true else NEVER if not signs & true else Relation(left, name, _NOUGHT)

    def alone(self, relation: Relation) -> Condition | None:
        """c*f(x) + d against a constant."""
        groups = by_power(relation.left - relation.right, self.x)
        constant = groups.pop(sp.S.One, _NOUGHT)
        if not groups:
            return self.constant(constant, relation.name)
        if len(groups) > 1:
            return None
        [(varying, coefficient)] = groups.items()
        if varying == relation.left and not relation.right.has(self.x):
            return self.inverted(relation)
        sign = self.space.sign(coefficient, f"to divide by {self.space.lower(coefficient)}")
        return self.scaled(relation, varying, self.space.simplest(-constant / coefficient), 1 / coefficient, sign)

    def inverted(self, relation: Relation) -> Condition | None:
        """f(u) against a constant."""
        space, left, right = self.space, relation.left, relation.right
        base, exponent = left.as_base_exp()
        if left.func is sp.log:
            return self.undone(lemmas.logarithms, relation, relation.turned(left.args[0], space.exp(right)))
        if left.func is sp.Abs:
            return self.symmetric(relation, left.args[0], right)
        if left.is_Pow and not exponent.has(self.x):
            return self.rooted(relation, base, exponent)
        factors = [factor.as_base_exp() for factor in sp.Mul.make_args(left)]
        if any(not base.has(self.x) for base, _ in factors) and not any(
            inner.has(self.x) for base, _ in factors for inner in base.atoms(sp.exp)
        ):
            return self.logarithm(relation, factors)
        has_root = sp.S.Half in {abs(exponent) for _, exponent in factors}
        if (
            has_root
            and all(factor.func is not sp.log for factor in left.args)
            and space.signs(left) <= {0, 1} >= space.signs(right)
        ):
            return self.because(lemmas.squaring, relation, relation.turned(left**2, right**2))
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
        is_positive = space.signs(base) <= {0, 1} or not exponent.is_integer
        if space.sign(exponent, "to take a root") < 0:
            if not (is_positive or exponent.is_even):
                return None
            positive = self.constant(right, "gt")
            new = relation.turned(base**-exponent, space.simplest(1 / right), -1)
            found = positive if positive == NEVER else self.because(lemmas.reciprocals, relation, new, -1, positive)
            return (
                junction("or", self.constant(right, "le"), found) if name in LOWER else junction("and", positive, found)
            )
        if exponent.is_odd and not is_positive:
            sign = space.sign(right, "to take a root") if right else 1
            found = relation.turned(base, sign * (sign * right) ** (1 / exponent))
            return self.undone(lemmas.odd_powers(int(exponent)), relation, found) if exponent.is_Integer else found
        if name == "ge" and is_positive and space.signs(right) >= {-1, 1}:
            return relation.turned(relation.left, sp.Max(right, 0))
        if space.signs(right) <= {-1, 0} and name in ("ge", "lt"):
            return ALWAYS if name == "ge" else NEVER
        real = self.constant(right, "ge")
        root = space.resolved(sp.expand_power_base(right ** sp.factor(1 / exponent)))
        found = relation.turned(base if is_positive else sp.Abs(base, evaluate=False), root)
        if real != NEVER and exponent == 2:
            self.undone(lemmas.squaring, relation, found, real)
        elif real != NEVER and exponent == sp.S.Half:
            self.because(lemmas.squaring, relation, found, 1, real)
        elif real != NEVER:
            self.because(lemmas.powers, relation, found, 1, real, p=1 / exponent)
        return junction("or", self.constant(right, "lt"), found) if name in LOWER else junction("and", real, found)

    def logarithm(self, relation: Relation, factors: list[tuple[sp.Expr, sp.Expr]]) -> Condition | None:
        """An exponential, or a product with one in it."""
        space = self.space
        if any(space.signs(base) != {1} for base, _ in factors):
            return None
        if space.signs(relation.right) <= {-1, 0} or space.sign(relation.right, "to take logarithms") < 0:
            return ALWAYS if relation.name in LOWER else NEVER
        total = sp.Add(*(power * (sp.log(base) if base.has(self.x) else space.log(base)) for base, power in factors))
        return self.because(lemmas.logarithms, relation, relation.turned(total, space.log(relation.right)))

    def ratio(self, relation: Relation) -> Condition | None:
        """c*f(x) against d*g(x), where one power of x, or one exponential, is left on dividing."""
        groups = by_power(relation.left - relation.right, self.x)
        if len(groups) != 2 or 1 in groups:
            return None
        for (first, a), (second, b) in (groups.items(), reversed(groups.items())):
            base, exponent = first.as_base_exp()
            if base.func is sp.log and exponent.is_Rational and exponent > 0 and exponent != 1:
                return self.unpowered(relation, first, a, -b * second)
        for (first, a), (second, b) in (groups.items(), reversed(groups.items())):
            quotient = sp.powsimp(first / second)
            is_power = not quotient.is_Mul and not quotient.as_base_exp()[1].is_negative
            is_exponential = any(factor.as_base_exp()[1].has(self.x) for factor in sp.Mul.make_args(quotient))
            if (is_power or is_exponential) and self.space.signs(second) == {1}:
                return self.scaled(relation, a * quotient, -b, 1 / second, 1)
        return None

    def unpowered(self, relation: Relation, power: sp.Expr, factor: sp.Expr, other: sp.Expr) -> Condition | None:
        """factor*log(u)**k against something that is not negative, with the logarithm left bare."""
        if relation.left != power:
            return self.scaled(relation, power, other / factor, 1 / factor, self.space.sign(factor, "to take a root"))
        if not self.space.signs(power.base) | self.space.signs(other) <= {0, 1}:
            return None
        new = relation.turned(power.base, sp.expand_power_base(other ** (1 / power.exp)))
        if power.exp == 2:
            return self.undone(lemmas.squaring, relation, new)
        return self.because(lemmas.powers, relation, new, p=1 / power.exp)

    def cleared(self, relation: Relation) -> Condition | None:
        """Multiplied out."""
        difference = relation.left - relation.right
        together = sp.together(difference)
        bottom = sp.denom(together).as_independent(self.x, as_Add=False)[1]
        top = sp.expand(together * bottom, log=False, power_exp=False, power_base=False)
        if bottom == 1 and by_power(top, self.x).keys() == by_power(difference, self.x).keys():
            return None
        if len(signs := self.space.signs(bottom)) == 1:
            return self.scaled(relation, *_balanced(top), bottom, min(signs))
        tests = {1: Relation(bottom, "gt", _NOUGHT), -1: Relation(bottom, "lt", _NOUGHT)}
        sides = (
            junction("and", test, self.scaled(relation, *_balanced(top), bottom, k, test)) for k, test in tests.items()
        )
        return junction("or", *sides)

    def quadratic(self, relation: Relation) -> Condition | None:
        """Of degree 2 in something, such as sqrt(x), 1/sqrt(x) or exp(x): the square is completed."""
        found = as_polynomial(relation.left - relation.right, self.x)
        if not found:
            return None
        space, (y, coefficients) = self.space, found
        lowest = min(coefficients) if space.signs(y) == {1} else 0
        if not {1, 2} <= {power - lowest for power in coefficients} <= {0, 1, 2}:
            return None
        sign = space.sign(coefficients[lowest + 2], "to solve a quadratic")
        a, b, c = (sign * coefficients.get(lowest + power, _NOUGHT) for power in (2, 1, 0))
        square = sp.Pow(2 * a * y + b, 2, evaluate=False)
        return self.scaled(relation, square, space.simplest(b**2 - 4 * a * c), sign * 4 * a / y**lowest, sign)

    def squared(self, relation: Relation) -> Condition | None:
        """One square root of a sum, among other terms."""
        difference = relation.left - relation.right
        groups = by_power(difference, self.x)
        roots = [c * f for f, c in groups.items() if any(map(self.is_root_of_sum, sp.Mul.make_args(f)))]
        if not roots or len(signs := self.space.signs(roots[0]) - {0}) != 1:
            return None
        sign = min(signs)
        rest = sign * sp.Add(*(-c * f for f, c in groups.items() if c * f != roots[0]))
        if (facing := relation.turned(sign * roots[0], rest, sign)) != relation:
            return self.scaled(relation, facing.left, rest, sp.S(sign), sign)
        real = ALWAYS if self.space.signs(rest) <= {0, 1} else Relation(rest, "ge", _NOUGHT)
        squares = self.because(lemmas.squaring, relation, relation.turned(facing.left**2, rest**2), 1, real)
        if real != ALWAYS and relation.name in LOWER:
            return junction("or", Relation(rest, "lt", _NOUGHT), squares)
        return junction("and", real, squares)

    def is_root_of_sum(self, factor: sp.Expr) -> bool:
        return bool(factor.is_Pow and factor.exp == sp.S.Half and factor.base.is_Add)

    def split(self, relation: Relation) -> Condition | None:
        """abs, max or min, as one term of a sum."""
        difference = relation.left - relation.right
        for varying, coefficient in by_power(difference, self.x).items():
            if varying.func in (sp.Abs, sp.Max, sp.Min) and relation.name != "eq":
                options = (varying.args[0], -varying.args[0]) if varying.func is sp.Abs else varying.args
                sign = self.space.sign(coefficient, "to split into cases") * (-1 if varying.func is sp.Min else 1)
                cases = (relation.turned(*_balanced(difference.xreplace({varying: option}))) for option in options)
                return junction("and" if (sign > 0) == (relation.name in UPPER) else "or", *cases)
        return None

    def factored(self, relation: Relation) -> Condition | None:
        """A product against 0, by the signs of its factors."""
        factors = sp.Mul.make_args(sp.factor(relation.left - relation.right))
        varying = [factor for factor in factors if factor.has(self.x)]
        if len(varying) < 2:
            return None
        first = next((factor for factor in varying if len(self.space.signs(factor)) == 1), varying[0])
        rest = sp.Mul(*factors) / first
        if len(signs := self.space.signs(first)) == 1:
            return self.scaled(relation, rest, _NOUGHT, 1 / first, min(signs))
        tests = {1: Relation(first, "gt", _NOUGHT), -1: Relation(first, "lt", _NOUGHT)}
        sides = [
            junction("and", test, self.scaled(relation, rest, _NOUGHT, 1 / first, k, test)) for k, test in tests.items()
        ]
        return junction("or", *sides, *[Relation(first, "eq", _NOUGHT)] * (relation.name not in ("lt", "gt")))


def _balanced(difference: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Two sides with this difference, and no minus on either."""
    right = -sp.Add(*(part for part in sp.Add.make_args(difference) if part.could_extract_minus_sign()))
    return difference + right, right
