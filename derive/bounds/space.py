"""A problem as plain algebra. Nothing here is trusted: it only helps to guess.

Whatever does not depend on the unknown, such as `log(2*M)` or `R[jstar]`, becomes one SymPy symbol. Signs are read off
a few dozen instances of the hypotheses.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import sympy as sp

from derive.bounds.answers import NoAnswer
from derive.bounds.closed_forms import CALCULUS, closed_form
from derive.bounds.forms import forms, has_root_below
from derive.bounds.numeric import as_float, balance, signs_of, value
from derive.bounds.tidy import FUNCTIONS, NotElementary, Writer
from derive.refuter import Values
from derive.terms import ONE, TRUE, ZERO, Bind, Num, Op, Statement, Sym, Term, children, free_symbols, is_random, op

_ARITHMETIC: dict[str, Callable[..., sp.Expr]] = {
    "add": sp.Add, "mul": sp.Mul, "neg": operator.neg, "div": operator.truediv, "pow": sp.Pow, "sqrt": sp.sqrt,
    "pi": lambda: sp.pi,
}  # fmt: skip


class Space:
    def __init__(self, statement: Statement, unknown: Sym | None, samples: Sequence[Values]) -> None:
        self.statement, self.unknown, self.samples = statement, unknown or Sym(""), samples
        self.atoms: dict[sp.Symbol, Term] = {}
        self.symbols: dict[Term, sp.Symbol] = {}
        self.meanings: dict[sp.Symbol, sp.Expr] = {}  # for the atoms that are themselves made of atoms
        self.written: set[Term] = set()
        self.points: list[dict[sp.Symbol, float]] = [{} for _ in samples]
        self.signs, self.simplest = cache(self._signs), cache(self._simplest)
        self.writer = Writer(self.atoms, self.signs)
        for symbol in statement.symbols:
            if not symbol.type.shape and not symbol.type.random:
                self.atom(symbol)
        self.x = self.atom(unknown) if unknown else sp.Dummy()

    def atom(self, term: Term, meaning: sp.Expr | None = None) -> sp.Symbol:
        if term not in self.symbols:
            column = [as_float(term, sample) for sample in self.samples]
            signs = self.trusted(term, signs_of(column))
            assumed = {(1,): "positive", (0, 1): "nonnegative", (-1,): "negative", (-1, 0): "nonpositive"}
            symbol = sp.Symbol(f"a{len(self.atoms):03}", **{assumed.get(tuple(sorted(signs)), "real"): True})
            self.symbols[term], self.atoms[symbol] = symbol, term
            for point, number in zip(self.points, column, strict=True):
                point[symbol] = number
            if meaning is not None:
                self.meanings[symbol] = meaning
        return self.symbols[term]

    def trusted(self, term: Term, signs: set[int]) -> set[int]:
        """The signs to go by, of a term that has these at the samples. A proof of the answer checks them later."""
        return signs

    def depends(self, term: Term) -> bool:
        return self.unknown in free_symbols(term)

    def lift(self, term: Term, whole_sums: bool = True) -> sp.Expr:
        """The term as algebra. With `whole_sums`, a constant such as `1 - p` is one symbol."""
        match term:
            case Num(number):
                return sp.Rational(number.numerator, number.denominator)
            case Op(name, args) if name in _ARITHMETIC or name in FUNCTIONS:
                parts = [self.lift(arg, whole_sums and (name, k) != ("pow", 1)) for k, arg in enumerate(args)]
                expr = (_ARITHMETIC.get(name) or FUNCTIONS[name])(*parts)
                is_opaque = (name == "add" and whole_sums) or (name in FUNCTIONS and name != "exp")
                stays = self.depends(term) or is_random(term) or not is_opaque or expr.is_Rational
                if name in ("cosh", "sinh", "tanh") and self.depends(term):
                    return expr.rewrite(expr.func, sp.exp)
                if stays or self.is_bound(term):
                    return expr
                self.written.add(term)
                return self.atom(term, expr)
            case Bind(name) if name in CALCULUS and self.depends(term) and not self.is_bound(term):
                if (formula := closed_form(self.statement, term)) != term:
                    return self.lift(formula, whole_sums)
            case Bind("sum") | Op("E") if self.depends(term):
                return self.linear(term)
        if self.depends(term) and term != self.unknown:
            raise NoAnswer(f"no closed form: {self.unknown} stands inside {term}")
        return self.atom(term)

    def is_bound(self, term: Term) -> bool:
        return not set(free_symbols(term)) <= set(self.statement.symbols)

    def linear(self, term: Bind | Op) -> sp.Expr:
        """A sum or a mean, with the unknown taken out of it."""
        body = term.body if isinstance(term, Bind) else term.args[0]
        others = [part for part in (term.lo, term.hi, term.condition) if part] if isinstance(term, Bind) else []

        def varies(symbol: sp.Symbol) -> bool:
            return is_random(self.atoms[symbol]) or self.is_bound(self.atoms[symbol])

        total = sp.S.Zero
        for addend in sp.Add.make_args(sp.expand(self.lift(body, whole_sums=False))):
            constant, inside = addend.as_independent(*filter(varies, addend.free_symbols), as_Add=False)
            if inside.has(self.x) or any(map(self.depends, others)):
                raise NoAnswer(f"no closed form: {self.unknown} cannot be taken out of {term}")
            inner = self.writer.term(inside)
            if isinstance(term, Op):
                total += constant * (1 if inner == ONE else self.atom(op("E", inner)))
            elif (inner, term.lo, term.condition) == (ONE, ZERO, TRUE) and term.hi in self.symbols:
                total += constant * self.symbols[term.hi]
            else:
                total += constant * self.atom(replace(term, body=inner))
        return total

    def log(self, expr: sp.Expr) -> sp.Expr:
        """The logarithm of a positive constant, as one symbol that is positive if it can be."""
        expr = self.simplest(expr)
        plain, powers = sp.S.One, sp.S.Zero
        for factor in sp.Mul.make_args(expr):
            plain, powers = (plain, powers + factor.args[0]) if factor.func is sp.exp else (plain * factor, powers)
        if plain in (1, sp.E):
            return powers + sp.log(plain)
        signs = self.signs(plain - 1)
        flip = signs <= {-1, 0} or (not signs <= {0, 1} and sp.numer(plain) == 1)
        inside = 1 / plain if flip else plain
        return powers + (-1 if flip else 1) * self.atom(op("log", self.writer.term(inside)), sp.log(inside))

    def _signs(self, expr: sp.Expr) -> set[int]:
        """The signs that it was seen to take."""
        if expr.is_Mul and expr.has(sp.exp):
            expr = sp.Mul(*(factor for factor in expr.args if factor.func is not sp.exp))
        if expr.func is sp.exp:
            return {1}  # even where it underflows
        return signs_of(balance(expr, point) for point in self.points)

    def sign(self, expr: sp.Expr, purpose: str) -> int:
        """1 or -1, for an expression that has to keep one sign."""
        if (signs := self.signs(expr)) in ({1}, {-1}):
            return min(signs)
        for factor in sp.Mul.make_args(sp.factor(expr)):
            base = factor.as_base_exp()[0] if factor.is_Pow else factor
            if len(self.signs(factor)) > 1:
                raise MissingSign(op("lt" if self.signs(base) == {-1, 0} else "gt", self.lower(base), ZERO), purpose)
        raise NoAnswer(f"{self.lower(expr)} is 0 or undefined, so it cannot be used {purpose}")

    def put(self, expr: sp.Expr, place: sp.Expr) -> sp.Expr:
        """The expression at a value of the unknown."""
        return self.resolved(expr.xreplace({self.x: place}).replace(sp.exp, self.exp))

    def exp(self, exponent: sp.Expr) -> sp.Expr:
        """The exponential, cancelling the logarithms that are hidden in symbols."""
        logs = {symbol: meaning for symbol, meaning in self.meanings.items() if meaning.func is sp.log}
        parts = sp.Add.make_args(exponent)
        return sp.exp(sp.Add(*(part.xreplace(logs) if part.as_coeff_Mul()[1] in logs else part for part in parts)))

    def thaw(self, expr: sp.Expr) -> sp.Expr:
        while expr.has(*self.meanings):
            expr = expr.xreplace(self.meanings)
        return expr

    def resolved(self, expr: sp.Expr) -> sp.Expr:
        """Without the absolute values whose sign is known."""

        def absolute(inside: sp.Expr) -> sp.Expr:
            signs = self.signs(inside)
            return inside if signs <= {0, 1} else -inside if signs <= {-1, 0} else sp.Abs(inside)

        return expr.replace(sp.Abs, absolute)

    def _simplest(self, expr: sp.Expr) -> sp.Expr:
        def cost(candidate: sp.Expr) -> float:
            try:
                return self.size(self.writer.term(candidate)) + 4 * has_root_below(candidate)
            except NotElementary:
                return math.inf

        logs = {symbol for symbol, meaning in self.meanings.items() if meaning.func is sp.log}
        ours = {symbol: self.meanings[symbol] for symbol in logs if self.atoms[symbol] not in self.written}
        starts = dict.fromkeys((expr, expr.xreplace(ours), self.thaw(expr)))
        found = [self.resolved(form) for start in starts for form in forms(self.resolved(start), logs)]
        ranked = sorted(dict.fromkeys(found), key=cost)
        return next((form for form in ranked if self.is_defined_with(form, expr)), expr)

    def size(self, term: Term) -> float:
        """What the user wrote as a unit, such as log(1/delta), is worth keeping."""
        return 1.5 if term in self.written else 1 + sum(map(self.size, children(term)))

    def is_defined_with(self, form: sp.Expr, expr: sp.Expr) -> bool:
        return not any(math.isnan(value(form, point)) > math.isnan(value(expr, point)) for point in self.points)

    def lower(self, expr: sp.Expr) -> Term:
        """The tidiest term that was found for it."""
        try:
            return self.writer.term(self.simplest(expr))
        except NotElementary as error:
            raise NoAnswer(f"no closed form: the answer needs {error}") from None


class MissingSign(NoAnswer):
    def __init__(self, condition: Term, purpose: str) -> None:
        super().__init__(f"a sign is missing, {purpose}: add a hypothesis such as {condition}")
        self.condition = condition


def narrowed_to(condition: Term) -> MissingSign:
    return MissingSign(condition, "as a power may have a value without it, at a whole exponent")
