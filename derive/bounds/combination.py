"""A bound as a combination of the hypotheses, where these are linear. Its factors may depend on parameters.

Quantifiers are taken at the indices that occur. A linear program, at one value of the parameters, shows which facts
the best bound needs; their weights are then solved for in general.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy as sp

from derive.bounds.constants import is_solved, linear_solver, prices
from derive.bounds.numeric import as_float, value
from derive.bounds.questions import Question
from derive.bounds.scale import equilibrated
from derive.bounds.space import Space
from derive.proofs import have, obtain
from derive.refuter import Values
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Sym,
    Term,
    conjuncts,
    free_symbols,
    fresh_name,
    op,
    substitute,
    subterms,
)

MAX_FACTS = 400
_SIGNS = {"le": (-1,), "lt": (-1,), "ge": (1,), "gt": (1,), "eq": (1, -1)}
_NEGLIGIBLE, _CHEAPEST = 1e-9, 1e-5

Form = dict[sp.Expr, sp.Expr]  # the coefficient of each part that is not a parameter


def parameters_of(question: Question) -> list[Sym]:
    """The plain numbers that scale something else in a hypothesis, and are in neither the expression nor its terms."""
    taken = set(free_symbols(*question.terms))
    found: dict[Sym, None] = {}
    for part in (part for term in question.given.values() for part in subterms(term)):
        if isinstance(part, Op) and part.name in ("mul", "div") and sum(bool(free_symbols(a)) for a in part.args) > 1:
            for factor in part.args:
                names = free_symbols(factor)
                if all(name in question.symbols and name not in taken and _is_plain(name) for name in names):
                    found |= dict.fromkeys(names)
    return list(found)


def _is_plain(symbol: Sym) -> bool:
    return not (symbol.type.shape or symbol.type.random or symbol.type.below)


class Combination:
    def __init__(self, question: Question, samples: Sequence[Values], signs: Sequence[int]) -> None:
        target, *terms = question.terms
        self.space, self.signs = Space(question.statement(), None, samples), signs
        self.prices = prices(terms)
        self.parameters = [self.space.atom(symbol) for symbol in parameters_of(question)]
        self.indices = [symbol for symbol in question.symbols if symbol.type.below and not symbol.type.shape]
        self.given = [part for term in question.given.values() for part in conjuncts(term)]
        self.target, self.terms = self.form(target), list(map(self.form, terms))
        self.witnesses: dict[Sym, Term] = {}
        found = islice(self.inequalities([*self.given, *question.terms]), MAX_FACTS)
        forms = {fact: self.form(op("add", fact.args[1], op("neg", fact.args[0]))) for fact in found}
        self.facts = {op("le", ZERO, ONE): {sp.S.One: sp.S.One}} | {
            f: form for f, form in forms.items() if set(form) - {1}
        }

    def form(self, term: Term) -> Form:
        found: Form = {}
        for addend in sp.Add.make_args(sp.expand(self.space.lift(term, whole_sums=False), deep=True, log=False)):
            coefficient, rest = addend.as_independent(*filter(self.varies, addend.free_symbols), as_Add=False)
            found[rest] = found.get(rest, sp.S.Zero) + coefficient
        return found

    def varies(self, symbol: sp.Symbol) -> bool:
        parameters = {self.space.atoms[parameter] for parameter in self.parameters}
        return not set(free_symbols(self.space.atoms[symbol])) <= parameters

    def inequalities(self, terms: Sequence[Term]) -> Iterator[Op]:
        """Consequences of the hypotheses, each of the form a <= b."""
        extremes = dict.fromkeys(
            part for term in terms for part in subterms(term) if self.is_over_indices(part, "min", "max")
        )
        waiting = list(self.given)
        for extreme in extremes:
            assert isinstance(extreme, Bind)
            names = {part.name for term in (*terms, *self.indices) for part in subterms(term) if isinstance(part, Sym)}
            self.indices.append(index := Sym(fresh_name("k", names), replace(extreme.var.type, below=extreme.hi)))
            self.witnesses[index] = op("eq", extreme, substitute(extreme.body, {extreme.var: index}))
            waiting.append(self.witnesses[index])
            at_most = op("le" if extreme.name == "min" else "ge", extreme, extreme.body)
            waiting.append(replace(extreme, name="all", body=at_most))
        waiting += [fact for term in terms for fact in _definitions(term)]
        seen = set(waiting)
        for fact in waiting:
            found: list[Term] = []
            if isinstance(fact, Bind) and self.is_over_indices(fact, "all"):
                indices = [index for index in self.indices if index.type.below == fact.hi]
                found = [part for index in indices for part in conjuncts(substitute(fact.body, {fact.var: index}))]
            elif isinstance(fact, Op) and fact.name in _SIGNS:
                yield from (op("le", *fact.args[::-sign]) for sign in _SIGNS[fact.name])
                found = list(_definitions(fact))
            waiting += [new for new in found if new not in seen]
            seen.update(found)

    def is_over_indices(self, term: Term, *names: str) -> bool:
        if not isinstance(term, Bind) or term.name not in names or (term.lo, term.condition) != (ZERO, TRUE):
            return False
        return term.hi is not None and set(free_symbols(term)) <= {*self.space.statement.symbols, *self.indices}

    def proposals(self) -> Iterator[tuple[tuple[Term, ...], list[Any]]]:
        """The factors of the terms and a proof, as each of a few values of the parameters suggests them."""
        names = [self.space.atoms[parameter] for parameter in self.parameters]
        # Where a parameter is 0 or 1, or equals another, a fact may seem needless.
        generic = sorted(
            range(len(self.space.samples)),
            key=lambda k: -len({as_float(name, self.space.samples[k]) for name in names} - {0, 1, -1, 0.5, 2}),
        )
        seen = set()
        for k in generic[: 6 if names else 1]:
            if (weights := self.weights(self.space.points[k])) and (general := self.in_general(weights)):
                factors = tuple(general[: len(self.terms)])
                if factors not in seen:
                    seen.add(factors)
                    yield factors, self.proof(general[len(self.terms) :])

    def proof(self, weights: Sequence[Term]) -> list[Any]:
        """The facts that the bound adds up, each times its weight."""
        needed = {fact: weight for fact, weight in zip(self.facts, weights, strict=True) if weight != ZERO}
        mentioned = free_symbols(*needed)
        steps = [obtain(index, fact) for index, fact in self.witnesses.items() if index in mentioned]
        for fact, weight in needed.items():
            steps += [have(fact)] if free_symbols(fact) and fact not in self.given else []
            steps += [have(op("le", *(op("mul", weight, side) for side in fact.args)))] if free_symbols(weight) else []
        return steps

    def columns(self) -> list[Form]:
        """The terms times their factors, less the facts times their weights, make up the target."""
        return [*self.terms, *({part: -c for part, c in fact.items()} for fact in self.facts.values())]

    def weights(self, point: dict[sp.Symbol, float]) -> list[float] | None:
        """Each in a unit of its own, so they show only which columns the best bound needs."""
        count, forms = len(self.terms), [*self.columns(), self.target]
        parts = dict.fromkeys(part for form in forms for part in form)
        rows = [{k: float(value(form[part], point)) for k, form in enumerate(forms) if part in form} for part in parts]
        if any(math.isnan(entry) for row in rows for entry in row.values()):
            return None
        rows, units = equilibrated(rows, len(forms))
        highs = linear_solver()
        weights = [highs.addVariable(-highs.inf if k < count else 0) for k in range(len(forms) - 1)]
        for row in rows:
            total = row.pop(len(weights), 0.0)
            highs.addRow(total, total, len(row), list(row), list(row.values()))
        sizes = [highs.addVariable() for _ in range(count)]
        for size, factor in zip(sizes, weights, strict=False):
            highs.addConstrs(size >= factor, size >= -factor)
        costs = [price * unit for price, unit in zip(self.prices, units, strict=False)]
        highs.minimize(highs.qsum(max(c / max(costs), _CHEAPEST) * size for c, size in zip(costs, sizes, strict=True)))
        if not is_solved(highs):
            return None
        smallest = list(highs.vals(weights))
        # A factor may go on down through 0, if its term has one sign.
        for k, sign in enumerate(self.signs):
            highs.changeColBounds(k, -highs.inf if sign > 0 else smallest[k], highs.inf if sign < 0 else smallest[k])
        highs.minimize(highs.qsum(sign * factor for sign, factor in zip(self.signs, weights, strict=False)))
        return list(highs.vals(weights)) if is_solved(highs) else smallest

    def in_general(self, weights: Sequence[float]) -> list[Term] | None:
        columns = self.columns()
        unknowns = {k: sp.Dummy() for k, weight in enumerate(weights) if abs(weight) > _NEGLIGIBLE}
        parts = dict.fromkeys(part for form in (self.target, *map(columns.__getitem__, unknowns)) for part in form)
        equations = [
            sp.Add(*(columns[k].get(part, 0) * y for k, y in unknowns.items())) - self.target.get(part, 0)
            for part in parts
        ]
        for solution in sp.linsolve(equations, list(unknowns.values())) if unknowns else ():
            found = dict(zip(unknowns, solution, strict=True))
            general = [sp.factor(found.get(k, sp.S.Zero)) for k in range(len(columns))]
            if not any(weight.has(*unknowns.values()) for weight in general):
                return [Num(Fraction(w.p, w.q)) if w.is_Rational else self.space.lower(w) for w in general]
        return None


def _definitions(term: Term) -> Iterator[Term]:
    """What is linear about the absolute values, maxima and minima outside binders."""
    if not isinstance(term, Op):
        return
    if term.name == "abs":
        yield from (op("ge", term, side) for side in (term.args[0], op("neg", term.args[0])))
    elif term.name in ("min", "max"):
        yield from (op("ge" if term.name == "max" else "le", term, arg) for arg in term.args)
    for arg in term.args:
        yield from _definitions(arg)
