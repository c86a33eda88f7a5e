"""The best bound in given terms.

Where the hypotheses are linear, `combination` proposes the bound. Otherwise their instances bound the constants from
below. The simplest constants near that limit go to the refuter, whose counterexamples raise it, until the two meet.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

from derive.bounds.answers import MAX_PROPOSALS, Answer, NoAnswer
from derive.bounds.combination import Combination
from derive.bounds.constants import LARGEST, Constant, Program
from derive.bounds.minimum import highest_point
from derive.bounds.numeric import as_float
from derive.bounds.questions import Claim, Question
from derive.bounds.scale import unit_between
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values, evaluate, judge
from derive.terms import (
    ONE,
    REAL,
    ZERO,
    InputError,
    Num,
    Op,
    Term,
    free_symbols,
    is_random,
    op,
    to_text,
)
from derive.terms.reader import Expression, Given
from derive.terms.tree import expect

MAX_TERMS, MAX_ROUNDS, MAX_RESCALINGS = 12, 80, 4
PRECISION, ROUND = 1e-5, 3.0


@dataclass(frozen=True, repr=False)
class Bound(Answer):
    """At the values `attained_by`, the bound is met with equality, so no constant can be lowered."""

    coefficients: tuple[Term, ...] = ()
    attained_by: Values | None = None

    @property
    def bound(self) -> Any:
        return self.sympy("bound")

    @property
    def constants(self) -> list[Any]:
        """The factor of each term, in the order given."""
        from derive.terms.symbolic import to_sympy

        return [to_sympy(term, self.originals) for term in self.coefficients]

    def details(self) -> dict[str, Any]:
        attained = self.attained_by and self.attained_by.to_json()
        return {"constants": list(map(to_text, self.coefficients)), "attained_by": attained}


def bound(
    expression: Expression,
    using: Sequence[Expression] | Expression,
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The least upper bound that is a sum of multiples of the terms. Raises NoAnswer, saying why, if there is none."""
    using = using if isinstance(using, list | tuple) else [using]
    return best_bound(Question.read([expression, *using], given, let, Budget(timeout)))


def best_bound(question: Question) -> Bound:
    terms = question.terms[1:]
    if not 0 < len(terms) <= MAX_TERMS:
        raise InputError(f"a bound needs from 1 to {MAX_TERMS} terms to use, not {len(terms)}")
    for term in question.terms:
        expect("number", term, "a bound")
    samples = question.samples()
    question.require_defined(question.terms, samples)
    search = _Search(question, samples)
    best = None
    for factors, proof in Combination(question, samples, search.signs()).proposals():
        found = search.answer(factors, proof)
        # Numbers could not improve on factors that follow a parameter.
        if found.verdict == "proved" and (found.attained_by or any(map(free_symbols, factors))):
            return found
        best = min(filter(None, (best, found)), key=_shortfall)
    try:
        if (peak := search.by_calculus()) and peak.verdict == "proved":
            return min(filter(None, (peak, best)), key=_shortfall)
        best = min(filter(None, (best, peak)), key=_shortfall, default=None)
        best = min(filter(None, (search.by_instances(), best)), key=_shortfall)
    except NoAnswer:
        if best is None or best.verdict == "refuted":
            raise
    return best


def _shortfall(found: Bound) -> tuple[bool, bool, bool]:
    return found.verdict != "proved", found.verdict == "refuted", not found.attained_by


class _Search:
    """Looks for a number for each term."""

    def __init__(self, question: Question, samples: Sequence[Values]) -> None:
        self.question, self.target, self.terms = question, question.terms[0], question.terms[1:]
        self.seen = [row for values in samples for row in self.rows(values)]
        self.units = [self.unit(k) for k in range(1, len(question.terms))]
        self.names = ", ".join(map(to_text, self.terms))
        self.accepted: set[tuple[Term, ...]] = set()

    def unit(self, k: int) -> Fraction:
        """Of the factor of term k, which shows best where the other terms are 0."""
        alone = [row for row in self.seen if row[0] and row[k] and sum(map(bool, row)) == 2]
        return unit_between(self.target, self.question.terms[k], ((row[0], row[k]) for row in alone or self.seen))

    def rows(self, values: Values) -> list[list[float]]:
        """The expression and then the terms, at each outcome."""
        outcomes = range(len(values.outcomes) if any(map(is_random, self.question.terms)) else 1)
        return [[as_float(term, values, outcome) for term in self.question.terms] for outcome in outcomes]

    def require(self, rows: Sequence[list[float]]) -> None:
        for target, *row in rows:
            self.program.require(target, [entry * float(unit) for entry, unit in zip(row, self.units, strict=True)])

    def learn(self, values: Values) -> None:
        self.seen += (rows := self.rows(values))
        self.require(rows)

    def factors(self, constants: Sequence[Constant]) -> tuple[Term, ...]:
        """The program finds its constants in units."""
        return tuple(_scaled(constant.term, unit) for constant, unit in zip(constants, self.units, strict=True))

    def total(self, factors: Sequence[Term]) -> Term:
        return _sum([_times(*pair) for pair in zip(factors, self.terms, strict=True)])

    def survives(self, constants: Sequence[Constant]) -> bool:
        factors = self.factors(constants)
        if factors not in self.accepted:
            question, claim = self.question, op("le", self.target, self.total(factors))
            if values := question.breaks(claim) or (None if question.implies(claim) else question.on_edge(claim)):
                self.learn(values)
                return False
            self.accepted.add(factors)
        return True

    def signs(self) -> list[int]:
        columns = list(zip(*self.seen, strict=True))[1:]
        return [any(value > 0 for value in column) - any(value < 0 for value in column) for column in columns]

    def converge(self, best: tuple[Constant, ...] | None) -> list[tuple[Constant, ...]]:
        """Constants that no counterexample was found to, ever nearer the least."""
        margin, found = 0.5, [best] if best else []
        for _ in range(MAX_ROUNDS):
            least = self.program.least()
            if least is None or abs(least) > LARGEST / 1000:
                break
            guess = self.program.simplest(least + margin * max(abs(least), 1e-3))
            if guess is None or not self.survives(guess):
                margin *= 1 if found else 2
                continue
            found.append(guess)
            if (margin := min(margin, 0.5) / 4) < PRECISION:
                break
        return found

    def first_fit(self) -> list[tuple[Constant, ...]]:
        """As `converge`. Where the constants outgrow their units, larger ones are tried."""
        if all(math.isnan(sum(row)) for row in self.seen):  # Any constants would fit.
            raise NoAnswer(f"no bound was found: {self.target} and {self.names} could not be evaluated at any values")
        for _ in range(MAX_RESCALINGS):
            self.program = Program(self.terms)
            self.require(self.seen)
            if found := self.converge(None):
                return found
            huge = [Num((sign or 1) * unit * 10**40) for sign, unit in zip(self.signs(), self.units, strict=True)]
            if self.question.breaks(claim := op("le", self.target, self.total(huge))) or self.question.on_edge(claim):
                claim = op("le", self.target, self.total([Num(factor.value / 10**38) for factor in huge]))
                example = f". Even {claim} fails, at {values}" if (values := self.question.breaks(claim)) else ""
                reason = f"no numerical multiples of {self.names} were found that bound {self.target}"
                raise NoAnswer(f"unbounded, it seems: {reason}{example}")
            self.units = [unit * 10**5 for unit in self.units]
        raise NoAnswer(f"no bound was found: the multiples of {self.names} that {self.target} needs keep growing")

    def by_instances(self) -> Bound:
        for _ in range(MAX_PROPOSALS):
            found = self.first_fit()
            # Where constants trade off along a curve, a round point on it serves better than the least sum.
            start = found[0] if max(constant.cost for constant in found[-1]) > ROUND else found[-1]
            self.program.tighten(start, self.signs())
            answer = self.answer(self.factors(self.converge(start)[-1]))
            if not (broken := answer.result.counterexample):
                return answer
            self.accepted.clear()
            self.learn(broken.values)
        raise NoAnswer(f"no bound was found that holds in every case. The last fails at {broken}")

    def by_calculus(self) -> Bound | None:
        """With one term and one variable, the constant is the maximum of their ratio."""
        match self.terms, self.question.symbols, self.signs():
            case [term], [x], [1] if x.type == REAL:
                positive = self.question.assuming(*[op("gt", term, ZERO)] * bool(free_symbols(term)))
                with suppress(NoAnswer):
                    at, value = highest_point(positive, op("div", self.target, term), x)
                    return self.answer((value,), near=Values({x.name: evaluate(at, Values({}))}))
        return None

    def answer(self, factors: tuple[Term, ...], proof: Sequence[Any] = (), near: Values | None = None) -> Bound:
        """`near` may attain the bound."""
        total = self.total(factors)
        claim = Claim(op("le", self.target, total), proofs=[proof, []] if proof else [[]])
        theorem, result = self.question.established("upper_bound", claim)
        is_tight = near and judge(self.question.statement(op("eq", self.target, total)), near) == "holds"
        attained = near if is_tight else None if result.counterexample else self.attained(factors, total)
        if attained and not result and judge(self.question.statement(claim.claim), attained) != "holds":
            attained = None  # It breaks the strict inequality by breaking the bound.
        remark = (
            f"attained by {attained}" if attained else "no instance was found that attains it, so it may not be least"
        )
        if attained and (parameters := ", ".join(map(str, free_symbols(*factors)))):
            remark += f". It may not be least at other values of {parameters}"
        return Bound({"bound": total}, theorem, result, self.question.originals, (remark,), factors, attained)

    def attained(self, factors: Sequence[Term], total: Term) -> Values | None:
        """Values at which the bound is an equality and each of its terms counts."""
        signed = [
            op({1: "gt", -1: "lt", 0: "ne"}[sign], term, ZERO)
            for term, sign, factor in zip(self.terms, self.signs(), factors, strict=True)
            if factor != ZERO and free_symbols(term)
        ]
        signed += [op("ne", parameter, ZERO) for parameter in free_symbols(*factors)]
        question, claim = self.question.assuming(*signed), op("lt", self.target, total)
        indices = [symbol for symbol in question.symbols if symbol.type.below and not symbol.type.shape]
        apart = question.assuming(*(op("ne", *pair) for pair in combinations(indices, 2)))
        found = question.breaks(claim) or apart.on_edge(claim, [max(len(indices), 2)] * 2)
        return found or question.on_edge(claim, (2, 3, 2, 4))


def _scaled(constant: Term, unit: Fraction) -> Term:
    match constant:
        case Num(value):
            return Num(value * unit)
        case Op("neg", (positive,)):
            return op("neg", _scaled(positive, unit))
        case Op("mul" | "div" as name, (Num(value), other)):
            return op(name, Num(value * unit), other)
    return constant if unit == 1 else op("mul", Num(unit), constant)


def _times(factor: Term, term: Term) -> Term:
    match factor:
        case Num(value) if value == 0:
            return ZERO
        case Num(value) if value < 0:
            return op("neg", _times(Num(-value), term))
        case Op("div", (top, bottom)) if top == ONE and term != ONE:
            return op("div", term, bottom)
        case Op("neg", (positive,)):
            return op("neg", _times(positive, term))
        case Num(value) if value.numerator == 1 and not 10 <= value.denominator <= 1000 and value != 1 and term != ONE:
            return op("div", term, Num(1 / value))
    if ONE in (factor, term):
        return term if factor == ONE else factor
    return op("mul", factor, *(term.args if isinstance(term, Op) and term.name == "mul" else [term]))


def _sum(parts: Sequence[Term]) -> Term:
    parts = sorted(
        (part for part in parts if part != ZERO), key=lambda part: isinstance(part, Op) and part.name == "neg"
    )
    return op("add", *parts) if len(parts) > 1 else parts[0] if parts else ZERO
