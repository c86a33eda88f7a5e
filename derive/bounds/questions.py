"""Reads a question: its terms, its hypotheses, and the conditions under which it is defined."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from derive.bounds.answers import NoAnswer
from derive.bounds.space import MissingSign, Space
from derive.proofs import Budget, Result, Theorem
from derive.proofs.claims import check_within
from derive.refuter import Values, holds, instances, judge
from derive.terms import TRUE, ZERO, InputError, Num, Op, Statement, Sym, Term, free_symbols, op, to_text
from derive.terms.reader import Expression, Given, Reader, listed

SAMPLES = 48


@dataclass(frozen=True)
class Question:
    terms: tuple[Term, ...]
    given: Mapping[str, Term]
    symbols: tuple[Sym, ...]
    originals: tuple[Any, ...]
    budget: Budget

    @classmethod
    def read(
        cls, expressions: Sequence[Expression], given: Given, let: Mapping[str, str] | None, budget: Budget
    ) -> Question:
        pairs = listed(given)
        reader = Reader(let, [*expressions, *(value for _, value in pairs)])
        terms = tuple(map(reader.term, expressions))
        # Mentioning the terms in a statement gathers what SymPy assumes about their names.
        mention = op(
            "and", TRUE, TRUE, *(op("eq", symbol, symbol) for symbol in free_symbols(*terms) if not symbol.type.shape)
        )
        statement = reader.statement(mention, given if isinstance(given, Mapping) else [value for _, value in pairs])
        symbols = Statement(TRUE, statement.given, (*free_symbols(*terms), *statement.declared)).symbols
        return cls(terms, statement.given, symbols, tuple(reader.originals.values()), budget._replace(explain=False))

    def unknown(self, term: Term, inside: Term) -> Sym:
        if not isinstance(term, Sym) or term.type.shape or term.type.random:
            raise InputError(f"{term} cannot be the unknown: it must be the name of a number that is not random")
        if term not in free_symbols(inside):
            raise InputError(f"{term} does not occur in {inside}")
        return term

    def statement(self, claim: Term = TRUE) -> Statement:
        return Statement(claim, self.given, self.symbols)

    def assuming(self, *conditions: Term) -> Question:
        return replace(self, given={**self.given, **{to_text(condition): condition for condition in conditions}})

    def posed(self, x: Sym, term: Term, lessons: Sequence[Values]) -> tuple[Question, list[Term], Space]:
        """The question with x confined to where the term is defined, those conditions, and its algebra."""
        question, domain = self, []
        samples = question.samples(lessons)
        for need in dict.fromkeys(needs(term)):
            if all(holds(need, values) is not False for values in samples):
                continue
            if x not in free_symbols(need):
                raise _undefined(need)
            question, domain = question.assuming(need), [*domain, need]
            samples = question.samples(lessons)
        return question, domain, Space(question.statement(), x, samples)

    def require_defined(self, terms: Sequence[Term], samples: Sequence[Values]) -> None:
        for need in dict.fromkeys(need for term in terms for need in needs(term)):
            if any(holds(need, values) is False for values in samples):
                raise _undefined(need)

    def samples(self, lessons: Sequence[Values] = ()) -> list[Values]:
        """Instances of the hypotheses."""
        found = list(islice(instances(self.statement()), SAMPLES))
        if not found:
            raise NoAnswer("no values were found that meet the hypotheses. Do they contradict each other?")
        return found + [values for values in lessons if judge(self.statement(), values) == "holds"]

    def judge(self, theorem: Theorem) -> Result:
        return theorem.check_within(self.budget)

    def check(self, claim: Term, share: float = 1) -> Result:
        return check_within(self.statement(claim), self.budget._replace(timeout=self.budget.timeout * share))

    def implies(self, claim: Term) -> bool:
        """A quick try."""
        return self.check(claim, share=0.1).verdict == "proved"

    def theorem(self, name: str, claim: Any, proof: Sequence[Any] = ()) -> Theorem:
        return Theorem(name, given=dict(self.given), claim=claim, proof=list(proof))


def _undefined(need: Op) -> MissingSign:
    return MissingSign(op("gt", *need.args) if need.name == "ne" else need, "for it to be defined")


def conjuncts(term: Term) -> Iterator[Term]:
    if isinstance(term, Op) and term.name == "and":
        for part in term.args:
            yield from conjuncts(part)
    else:
        yield term


def needs(term: Term) -> Iterator[Op]:
    """The conditions under which arithmetic outside binders and branches is defined, innermost first."""
    if not isinstance(term, Op) or term.name in ("if", "or", "E", "Var", "P"):
        return
    for arg in term.args:
        yield from needs(arg)
    match term.name, term.args:
        case "log", (inside,):
            yield op("gt", inside, ZERO)
        case "sqrt", (inside,):
            yield op("ge", inside, ZERO)
        case "div", (_, bottom):
            yield op("ne", bottom, ZERO)
        case "pow", (base, exponent) if not isinstance(exponent, Num):
            yield op("gt", base, ZERO)
