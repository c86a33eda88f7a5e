"""Reads text, SymPy expressions and numbers with one set of names. SymPy is imported only if it is met."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any
from unicodedata import normalize

from derive.terms.checks import check_meaning
from derive.terms.decided import already_decided
from derive.terms.declarations import declare
from derive.terms.errors import InputError
from derive.terms.floats import short_decimal
from derive.terms.limits import within_limits
from derive.terms.parser import parse
from derive.terms.spelling import check_spellings
from derive.terms.statement import Statement
from derive.terms.text import to_text
from derive.terms.tree import FALSE, ONE, TRUE, ZERO, Num, Sym, Term, expect, indicator, op, sort_of
from derive.terms.variables import free_symbols

# Claim text, a SymPy expression, a number or a term.
Expression = Any
Given = Mapping[str, Expression] | Iterable[Expression] | Expression
_TRUE_OF_A_SIZE = (("ge", ZERO), ("gt", ZERO), ("ge", ONE))


def is_sympy(value: object) -> bool:
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic)


def listed(given: Given) -> list[tuple[str | None, Expression]]:
    """The hypotheses with their names, whether they came as a dict, as a list or alone."""
    if isinstance(given, Mapping):
        if unnamed := [name for name in given if not isinstance(name, str)]:
            raise InputError(f"the name of a hypothesis is text, not {unnamed[0]!r}")
        return list(given.items())
    alone = isinstance(given, str) or is_sympy(given) or not isinstance(given, Iterable)
    return [] if given is None else [(None, hypothesis) for hypothesis in ([given] if alone else given)]


class Reader:
    """`expressions` lists all that will be read, since text may use a name whose type only SymPy gives.

    `definitions` lists more of them, each with the names of its parameters.
    """

    def __init__(
        self,
        let: Mapping[str, str] | None = None,
        expressions: Iterable[Expression] = (),
        definitions: Iterable[tuple[Expression, Collection[str]]] = (),
    ) -> None:
        if let is not None and not (isinstance(let, Mapping) and all(isinstance(name, str) for name in let)):
            raise InputError('let maps names to types, as in {"R": "real[M]"}')
        self.symbols = declare(let or {})
        self.declared = tuple(self.symbols.values())
        self.originals: dict[str, Any] = {}
        self.assumed: dict[str, list[Term]] = {}
        self.parameters: Collection[str] = ()  # Of the definition being read: they have no assumptions.
        scoped = [*((value, ()) for value in expressions), *definitions]
        for symbol in free_symbols(*(term for term, _ in scoped if isinstance(term, Term))):
            self.symbols.setdefault(symbol.name, symbol)
        self._typed = frozenset(self.symbols)
        if from_sympy := [(value, parameters) for value, parameters in scoped if is_sympy(value)]:
            from derive.terms.symbolic.declarations import declare_names

            self.symbols, self.originals, self.assumed = declare_names(from_sympy, self.symbols)
        texts = [value for value, _ in scoped if isinstance(value, str)]
        check_spellings([*(let or {}), *(let or {}).values(), *self.originals, *texts], self.symbols)

    def having(self, symbols: Mapping[str, Sym]) -> Reader:
        """A reader in which these names stand for these symbols."""
        inner = copy(self)
        inner.symbols = {**self.symbols, **symbols}
        return inner

    def term(self, value: Expression) -> Term:
        if isinstance(value, str):
            return parse(value, self.symbols if value.isascii() else self._as_spelled_in(value))
        if isinstance(value, Term):
            return value
        if is_sympy(value):
            from derive.terms.symbolic.reading import read

            if (term := read(value, self.symbols, self.parameters)) is TRUE or term is FALSE:
                raise already_decided(value)
            return within_limits(term)
        if isinstance(value, bool):
            raise already_decided(value)
        if isinstance(value, Rational):
            return Num(Fraction(int(value.numerator), int(value.denominator)))
        if isinstance(value, Real | Decimal):
            return short_decimal(str(value))
        raise InputError(f"expected claim text or a SymPy expression, not {type(value).__name__}")

    def _as_spelled_in(self, text: str) -> dict[str, Sym]:
        """Python's parser spells `ϵ` as `ε`, and a SymPy symbol keeps its own spelling."""
        symbols = dict(self.symbols)
        for name in self.originals:
            if (spelled := normalize("NFKC", name)) != name and name in text:
                symbols.setdefault(spelled, self.symbols[name])
        return symbols

    def number(self, value: Expression) -> Term:
        term = self.term(value)
        term = indicator(term) if sort_of(term) == "condition" else term
        expect("number", term, "this place")
        return term

    def condition(self, value: Expression, place: str = "the claim") -> Term:
        expect("condition", term := self.term(value), place)
        return term

    def hypotheses(self, given: Given) -> dict[str, Term]:
        """A hypothesis with no name is named by its text."""
        read = {}
        for name, value in listed(given):
            term = self.condition(value, f"the hypothesis {name}" if name else "a hypothesis")
            read[name or (value.strip() if isinstance(value, str) else to_text(term))] = term
        return read

    def assumptions(self, *terms: Term) -> dict[str, Term]:
        """What SymPy assumes about the names in these terms, apart from what their types already say."""
        symbols = free_symbols(*terms)
        sizes = {size for symbol in symbols for size in symbol.type.sizes}
        typed = {op(relation, size, end) for size in sizes for relation, end in _TRUE_OF_A_SIZE}
        facts = (fact for symbol in symbols for fact in self.assumed.get(symbol.name, ()))
        return {to_text(fact): fact for fact in facts if fact not in typed}

    def unstated(self, stated: Mapping[str, Term], *terms: Term) -> dict[str, Term]:
        """The assumptions that are not among the hypotheses already, under names that those do not have."""
        repeated = set(stated.values())
        assumed = self.assumptions(*terms, *stated.values()).items()
        return {f"{name} (assumed)" if name in stated else name: fact for name, fact in assumed if fact not in repeated}

    def check(self, claim: Term, *given: Term) -> None:
        """Refuse a claim, or an expression, that with these hypotheses may not mean what its author does."""
        check_meaning(claim, given, self._typed, self.originals)

    def statement(self, claim: Expression, given: Given = ()) -> Statement:
        hypotheses, conclusion = self.hypotheses(given), self.condition(claim)
        self.check(conclusion, *hypotheses.values())
        if self.assumed:
            hypotheses = self.unstated(hypotheses, *self.declared, conclusion) | hypotheses
        return Statement(conclusion, hypotheses, self.declared)


def read_statement(claim: Expression, given: Given = (), let: Mapping[str, str] | None = None) -> Statement:
    pairs = listed(given)
    values = [value for _, value in pairs]
    return Reader(let, [*values, claim]).statement(claim, given if isinstance(given, Mapping) else values)
