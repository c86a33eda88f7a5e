"""SymPy's results, arranged as an author writes them: one radical, one fraction bar, no leading minus."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, reduce

import sympy as sp

from derive.terms import ONE, Bind, Op, Term, num, op, subterms

FUNCTIONS = {
    "abs": sp.Abs, "exp": sp.exp, "log": sp.log, "cosh": sp.cosh, "sinh": sp.sinh, "tanh": sp.tanh,
    "floor": sp.floor, "ceil": sp.ceiling, "min": sp.Min, "max": sp.Max,
}  # fmt: skip
_NAMES = {function: name for name, function in FUNCTIONS.items()}
_SMALL_NUMERAL = 32


class NotElementary(Exception):
    """The expression has no form in the claim language."""


def size(term: Term) -> int:
    return sum(1 for _ in subterms(term))


def product(factors: list[Term]) -> Term:
    factors = [factor for factor in factors if factor != ONE]
    return op("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


class Writer:
    """`atoms` gives the term for each symbol, in the order in which the user wrote them."""

    def __init__(self, atoms: Mapping[sp.Symbol, Term], signs: Callable[[sp.Expr], set[int]]) -> None:
        self.atoms, self.signs = atoms, signs
        self.term = cache(self._term)

    def _term(self, expr: sp.Expr) -> Term:
        if expr.is_Symbol:
            return self.atoms[expr]
        if expr.is_Integer and expr >= 0:
            return num(int(expr))
        if expr is sp.pi or expr is sp.E:
            return op("pi") if expr is sp.pi else op("exp", ONE)
        if expr.is_Add:
            return self.sum(expr)
        if expr.is_Mul or expr.is_Pow or expr.is_Rational:
            return self.monomial(expr)
        if expr.func in (sp.Min, sp.Max):
            return op(_NAMES[expr.func], *map(self.term, sorted(expr.args, key=self.place_in_sum)))
        if expr.func in _NAMES:
            return op(_NAMES[expr.func], self.term(expr.args[0]))
        if expr.func in (sp.atanh, sp.asinh, sp.acosh):
            return self.term(expr.rewrite(sp.log))
        raise NotElementary(expr.func.__name__)

    def first_use(self, expr: sp.Expr) -> list[int]:
        return [place for place, symbol in enumerate(self.atoms) if symbol in expr.free_symbols]

    def place_in_sum(self, expr: sp.Expr) -> tuple:
        return expr.is_number, self.first_use(expr), sp.default_sort_key(expr)

    def sum(self, expr: sp.Expr) -> Term:
        parts = sorted(expr.args, key=lambda part: (_is_negative(part), *self.place_in_sum(part)))
        parts.sort(key=lambda part: _starts_with_minus(self.term(part)))
        if len(parts) == 2 and parts[1] == 1 and parts[0].as_coeff_Mul()[0] == 1:
            parts.reverse()
        written = [
            op("neg", self.term(-part)) if _starts_with_minus(self.term(part)) else self.term(part)
            for part in parts[1:]
        ]
        return op("add", self.term(parts[0]), *written)

    def monomial(self, expr: sp.Expr) -> Term:
        coefficient, factors = expr.as_coeff_mul()
        factors = list(factors)
        for k, (base, exponent) in enumerate(factor.as_base_exp() for factor in factors):
            if base.is_Add and exponent.is_Integer and exponent.is_odd and self.signs(base) in ({-1}, {-1, 0}):
                coefficient, factors[k] = -coefficient, (-base) ** exponent
        if coefficient < 0:
            return self.negative(-coefficient, factors)
        whole: list[tuple[sp.Expr, sp.Expr]] = []
        roots: dict[sp.Expr, list[tuple[sp.Expr, sp.Expr]]] = defaultdict(list)
        for factor in factors:
            base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
            if base.is_Pow and base.exp == -1:
                base, exponent = base.base, -exponent
            multiple, unit = sp.factor(exponent).as_coeff_Mul() if not exponent.is_Rational else (exponent, sp.S.One)
            if self.signs(unit) == {-1}:
                multiple, unit = -multiple, -unit
            if unit == 1 and exponent.q <= 2 and (exponent.q == 1 or abs(exponent) < 2) and (integer := int(exponent)):
                whole.append((base, sp.Integer(integer)))
                multiple -= integer
            if multiple:
                roots[unit].append((base, multiple))
        above: list[Term] = []
        below: list[Term] = []
        for unit, group in roots.items():
            if unit == 1:
                coefficient, group = _absorb(coefficient, group)
            common = abs(reduce(sp.gcd, [multiple for _, multiple in group]))
            inverted = all(multiple < 0 for _, multiple in group)
            common = -common if inverted else common
            radicand = self.fraction(sp.S.One, [(base, multiple / common) for base, multiple in group])
            (below if inverted else above).append(self.power(radicand, unit * abs(common)))
        return self.fraction(coefficient, whole, above, below)

    def negative(self, coefficient: sp.Expr, factors: list[sp.Expr]) -> Term:
        """The minus goes into a difference or a logarithm, if there is one to take it."""
        for k, factor in enumerate(factors):
            base, exponent = factor.as_base_exp()
            if abs(exponent) != 1:
                continue
            if base.is_Add and any(map(_is_negative, base.args)) and self.signs(base) >= {-1, 1}:
                flipped = -base
            elif base.func is sp.log and not base.args[0].is_Add and not base.args[0].is_number:
                flipped = sp.log(1 / base.args[0], evaluate=False)
            else:
                continue
            others = (*factors[:k], flipped**exponent, *factors[k + 1 :])
            if coefficient == 1 and len(others) == 1:
                return self.term(others[0])
            return self.monomial(sp.Mul(*[coefficient] * (coefficient != 1), *others, evaluate=False))
        positive = sp.Mul(*[coefficient] * (coefficient != 1), *factors, evaluate=False)
        return _negated(self.term(positive))

    def fraction(
        self, coefficient: sp.Expr, powers: list, above: list | None = None, below: list | None = None
    ) -> Term:
        for base, exponent in powers:
            coefficient *= base**exponent if base.is_Rational else 1
        powers = [(base, exponent) for base, exponent in powers if not base.is_Rational]
        powers.sort(key=lambda pair: (self.weight(pair[0]), self.first_use(pair[0]), sp.default_sort_key(pair[0])))
        sides: dict[bool, list[Term]] = {True: [num(int(coefficient.p))], False: [num(int(coefficient.q))]}
        for base, k in powers:
            factor = self.power(self.term(base), abs(k))
            if isinstance(factor, Op) and factor.name == "div" and factor not in self.atoms.values():
                factor, divisor = factor.args
                sides[not k > 0].append(divisor)
            sides[bool(k > 0)].append(factor)
        top, bottom = product([*sides[True], *(above or [])]), product([*sides[False], *(below or [])])
        return top if bottom == ONE else op("div", top, bottom)

    def weight(self, base: sp.Expr) -> int:
        """Names come first in a product, then brackets, then functions."""
        term = self.term(base)
        return {"at": 0, "pi": -1, "add": 1}.get(term.name, 2) if isinstance(term, Op | Bind) else 0

    def power(self, base: Term, exponent: sp.Expr) -> Term:
        if exponent == sp.S.Half:
            return op("sqrt", base)
        return base if exponent == 1 else op("pow", base, self.term(exponent))


def _is_negative(expr: sp.Expr) -> bool:
    return bool(expr.as_coeff_Mul()[0] < 0)


def _starts_with_minus(term: Term) -> bool:
    return isinstance(term, Op) and (
        term.name == "neg" or (term.name in ("mul", "div") and _starts_with_minus(term.args[0]))
    )


def _negated(term: Term) -> Term:
    """-a*b/c, which needs no brackets."""
    if isinstance(term, Op) and term.name in ("mul", "div"):
        return op(term.name, _negated(term.args[0]), *term.args[1:])
    return op("neg", term)


def _absorb(coefficient: sp.Expr, group: list) -> tuple[sp.Expr, list]:
    """Where a root of a numeral is left, the coefficient joins it under the radical: sqrt(8*n), not 2*sqrt(2*n)."""
    numerals = sp.Mul(*(base**multiple for base, multiple in group if base.is_Rational))
    others = [(base, multiple) for base, multiple in group if not base.is_Rational]
    if numerals == 1:
        return coefficient, group
    degree = sp.lcm_list([sp.Integer(multiple.q) for _, multiple in group])
    outsides = [sp.S.One] * (degree == 2) + [sp.Integer(coefficient.p), coefficient]
    choices = [(outside, (numerals * coefficient / outside) ** degree) for outside in outsides]
    outside, inside = min(choices, key=lambda choice: max(choice[1].p, choice[1].q, _SMALL_NUMERAL ** (degree // 2)))
    parts = [(sp.Integer(inside.p), 1 / degree), (sp.Integer(inside.q), -1 / degree)]
    return outside, [*((base, multiple) for base, multiple in parts if base != 1), *others]
