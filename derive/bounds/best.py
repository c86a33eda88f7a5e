"""The best bound in given terms.

Where the hypotheses are linear, `combination` proposes the bound. Otherwise instances of the hypotheses bound the constants from below. The simplest constants near that limit go to the refuter,
whose counterexamples raise it, until the two meet. The kernel then proves the bound.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derive.bounds.answers import MAX_PROPOSALS, Answer, NoAnswer
from derive.bounds.combination import Combination
from derive.bounds.constants import LARGEST, Constant, Program
from derive.bounds.numeric import as_float
from derive.bounds.questions import Claim, Question
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values
from derive.terms import (
    ONE,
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

MAX_TERMS, MAX_ROUNDS = 12, 80
PRECISION = 1e-5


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
    target, *terms = question.terms
    if not 0 < len(terms) <= MAX_TERMS:
        raise InputError(f"a bound needs from 1 to {MAX_TERMS} terms to use, not {len(terms)}")
    for term in question.terms:
        expect("number", term, "a bound")
    samples = question.samples()
    question.require_defined(question.terms, samples)
    search = _Search(question, samples)
    loose = None
    for factors, proof in Combination(question, samples, search.signs()).proposals():
        if (found := search.answer(factors, proof)).verdict == "proved" and (
            found.attained_by or any(map(free_symbols, factors))
        ):
            return found
        loose = found if found.verdict == "proved" else loose
    try:
        closest = search.bound()
    except NoAnswer:
        if loose is None:
            raise
        return loose
    return loose if loose and closest.verdict != "proved" else closest


class _Search:
    """Looks for a number for each term."""

    def __init__(self, question: Question, samples: Sequence[Values]) -> None:
        self.question, self.target, self.terms = question, question.terms[0], question.terms[1:]
        self.program = Program(len(self.terms))
        self.seen: list[tuple[Values, list[float]]] = []
        self.accepted: set[tuple[Term, ...]] = set()
        for values in samples:
            self.learn(values)

    def learn(self, values: Values) -> None:
        for outcome in range(len(values.outcomes) if any(map(is_random, self.question.terms)) else 1):
            target, *row = (as_float(term, values, outcome) for term in self.question.terms)
            self.program.require(target, row)
            self.seen.append((values, [target, *row]))

    def total(self, factors: Sequence[Term]) -> Term:
        return _sum([_times(*pair) for pair in zip(factors, self.terms, strict=True)])

    def survives(self, constants: Sequence[Constant]) -> bool:
        factors = tuple(constant.term for constant in constants)
        if factors not in self.accepted:
            question, claim = self.question, op("le", self.target, self.total(factors))
            if values := question.breaks(claim) or (None if question.implies(claim) else question.on_edge(claim)):
                self.learn(values)
                return False
            self.accepted.add(factors)
        return True

    def signs(self) -> list[int]:
        columns = list(zip(*(row for _, row in self.seen), strict=True))[1:]
        return [any(value > 0 for value in column) - any(value < 0 for value in column) for column in columns]

    def converge(self, best: tuple[Constant, ...] | None) -> tuple[Constant, ...]:
        margin = 0.5
        for _ in range(MAX_ROUNDS):
            least = self.program.least()
            if least is None or abs(least) > LARGEST / 1000:
                break
            guess = self.program.simplest(least + margin * max(abs(least), 1e-3))
            if guess is None or not self.survives(guess):
                margin *= 1 if best else 2
                continue
            best, margin = guess, min(margin, 0.5) / 4
            if margin < PRECISION:
                break
        if best is None:
            names = ", ".join(map(to_text, self.terms))
            worst, _ = max(self.seen, key=lambda pair: pair[1][0] / (sum(map(abs, pair[1][1:])) + 1e-12))
            raise NoAnswer(f"unbounded: no multiples of {names} bound {self.target}. See {worst}")
        return best

    def bound(self) -> Bound:
        for _ in range(MAX_PROPOSALS):
            self.program = Program(len(self.terms))
            for _, (target, *row) in self.seen:
                self.program.require(target, row)
            best = self.converge(None)
            self.program.tighten(best, self.signs())
            found = self.answer(tuple(constant.term for constant in self.converge(best)))
            if not (broken := found.result.counterexample):
                return found
            self.accepted.clear()
            self.learn(broken.values)
        raise NoAnswer(f"no bound was found that holds in every case. The last fails at {broken}")

    def answer(self, factors: tuple[Term, ...], proof: Sequence[Any] = ()) -> Bound:
        total = self.total(factors)
        claim = Claim(op("le", self.target, total), proofs=[proof, []] if proof else [[]])
        theorem, result = self.question.established("best_bound", claim)
        attained = None if result.counterexample else self.attained(factors, total)
        remark = f"attained by {attained}" if attained else "no instance was found that attains it"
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
        return question.breaks(claim) or question.on_edge(claim, rounds=4)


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
        case Num(value) if value.numerator == 1 and 1 < value.denominator < 10 and term != ONE:
            return op("div", term, Num(1 / value))
    if ONE in (factor, term):
        return term if factor == ONE else factor
    return op("mul", factor, *(term.args if isinstance(term, Op) and term.name == "mul" else [term]))


def _sum(parts: Sequence[Term]) -> Term:
    parts = sorted(
        (part for part in parts if part != ZERO), key=lambda part: isinstance(part, Op) and part.name == "neg"
    )
    return op("add", *parts) if len(parts) > 1 else parts[0] if parts else ZERO
