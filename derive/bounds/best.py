"""The best bound in given terms.

Instances of the hypotheses bound the constants from below. The simplest constants near that limit go to the refuter,
whose counterexamples raise it, until the two meet. The kernel then proves the bound.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from derive.bounds.answers import Answer, NoAnswer
from derive.bounds.constants import LARGEST, Constant, Program
from derive.bounds.numeric import as_float
from derive.bounds.questions import Question
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values, search
from derive.terms import (
    ONE,
    ZERO,
    InputError,
    Num,
    Op,
    Sym,
    Term,
    free_symbols,
    is_random,
    op,
    subterms,
    to_text,
)
from derive.terms.reader import Expression, Given
from derive.terms.tree import expect

MAX_TERMS, MAX_ROUNDS = 12, 80
PRECISION = 1e-5
QUICK_STAGES = 3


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
    try:
        return _Search(question, target, terms, [ONE], samples).bound()
    except NoAnswer as refusal:
        # A factor may have to depend on a parameter of the rule, as 2 + r does on a relative tolerance r.
        if not (parameters := _parameters(question, terms)):
            raise
        try:
            return _Search(question, target, terms, [ONE, *parameters], samples).bound()
        except NoAnswer:
            raise refusal from None


def _parameters(question: Question, terms: Sequence[Term]) -> list[Term]:
    """The plain numbers that multiply something in a hypothesis."""
    found: dict[Term, None] = {}
    for part in (part for term in question.given.values() for part in subterms(term)):
        if (
            isinstance(part, Op)
            and part.name == "mul"
            and len(varying := [a for a in part.args if free_symbols(a)]) > 1
        ):
            plain = [[s for s in free_symbols(arg) if s.type == Sym("").type and s not in terms] for arg in varying]
            found |= dict.fromkeys(symbol for symbols in plain for symbol in symbols if symbol in question.symbols)
    return list(found)[: MAX_TERMS // len(terms)]


class _Search:
    """Looks for a constant for each product of a term and a scale."""

    def __init__(
        self, question: Question, target: Term, terms: list[Term], scales: list[Term], samples: Sequence[Values]
    ) -> None:
        self.question, self.target, self.terms, self.scales = question, target, terms, scales
        self.columns = [_times(scale, term) for term in terms for scale in scales]
        self.program = Program(len(self.columns))
        self.seen: list[tuple[Values, list[float]]] = []
        self.accepted: set[tuple[float, ...]] = set()
        for values in samples:
            self.learn(values)

    def learn(self, values: Values) -> None:
        for outcome in range(len(values.outcomes) if any(map(is_random, self.question.terms)) else 1):
            target, *row = (as_float(term, values, outcome) for term in (self.target, *self.columns))
            self.program.require(target, row)
            self.seen.append((values, [target, *row]))

    def coefficients(self, constants: Sequence[Constant]) -> tuple[Term, ...]:
        count = len(self.scales)
        groups = (constants[k * count : (k + 1) * count] for k in range(len(self.terms)))
        return tuple(_sum([_times(c.term, s) for c, s in zip(group, self.scales, strict=True)]) for group in groups)

    def total(self, constants: Sequence[Constant]) -> Term:
        return _sum([_times(*pair) for pair in zip(self.coefficients(constants), self.terms, strict=True)])

    def counterexample(self, claim: Term, *extra: Term) -> Values | None:
        stages = islice(search(self.question.assuming(*extra).statement(claim)), QUICK_STAGES)
        return next((found.values for found in stages if found), None)

    def survives(self, constants: Sequence[Constant]) -> bool:
        key = tuple(constant.value for constant in constants)
        if key not in self.accepted and (values := self.counterexample(op("le", self.target, self.total(constants)))):
            self.learn(values)
            return False
        self.accepted.add(key)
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
        for _ in range(4):
            self.program = Program(len(self.columns))
            for _, (target, *row) in self.seen:
                self.program.require(target, row)
            best = self.converge(None)
            self.program.tighten(best, self.signs())
            best = self.converge(best)
            total = self.total(best)
            theorem = self.question.theorem("best_bound", op("le", self.target, total))
            result = self.question.judge(theorem)
            if not result.counterexample:
                break
            self.accepted.clear()
            self.learn(result.counterexample.values)
        else:
            raise NoAnswer(f"no bound was found that holds in every case. The last fails at {result.counterexample}")
        attained = self.attained(best, total)
        remark = f"attained by {attained}" if attained else "no instance was found that attains it"
        return Bound(
            {"bound": total}, theorem, result, self.question.originals, (remark,), self.coefficients(best), attained
        )

    def attained(self, best: Sequence[Constant], total: Term) -> Values | None:
        """Values at which the bound is an equality and each of its terms counts."""
        signed = [
            op({1: "gt", -1: "lt", 0: "ne"}[sign], column, ZERO)
            for column, sign, constant in zip(self.columns, self.signs(), best, strict=True)
            if constant.value and free_symbols(column)
        ]
        return self.counterexample(op("lt", self.target, total), *signed)


def _times(factor: Term, term: Term) -> Term:
    match factor:
        case Num(value) if value == 0:
            return ZERO
        case Num(value) if value < 0:
            return op("neg", _times(Num(-value), term))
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
