"""Reads a question: its terms, its hypotheses, and the conditions under which it is defined."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

from derive.bounds.answers import NoAnswer
from derive.bounds.domain import DomainNeed, defined, needs
from derive.bounds.space import MissingSign, Space
from derive.proofs import Budget, Result, Theorem, have, part
from derive.proofs.race import Race
from derive.prover import attempts
from derive.refuter import Values, holds, instances, judge, search
from derive.refuter.explorer import Explorer
from derive.refuter.hunt import Hunt
from derive.refuter.solver import Solver
from derive.terms import ONE, TRUE, ZERO, InputError, Op, Statement, Sym, Term, free_symbols, op, sort_of, to_text
from derive.terms.reader import Expression, Given, Reader, listed

SAMPLES, QUICK_STAGES, QUICK_EFFORTS, SOLVER_WORK = 48, 4, 2, 30_000


class Claim(NamedTuple):
    """A claim, what it adds to the hypotheses, and its proofs in order of preference."""

    claim: Term
    given: Sequence[Term] = ()
    proofs: Sequence[Sequence[Any]] = ((),)


class Posed(NamedTuple):
    """A question with the unknown confined to where `conditions` hold.

    The kernel has shown that no value is lost by any of them, apart from those in `narrowed`.
    """

    question: Question
    conditions: list[Op]
    narrowed: list[Op]
    space: Space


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
        for term in terms:
            reader.check(term, *statement.given.values())
        symbols = Statement(TRUE, statement.given, tuple(free_symbols(*terms))).symbols
        # A size is at least 1 even if the family that says so does not occur.
        sized = {size for symbol in symbols for size in symbol.type.sizes}
        sizes = [size for symbol in statement.declared for size in symbol.type.sizes if size not in sized]
        facts = [op("ge", size, ONE) for size in sizes if set() < {*free_symbols(size)} <= {*symbols}]
        implied = {to_text(fact): fact for fact in facts}
        return cls(
            terms,
            implied | dict(statement.given),
            symbols,
            tuple(reader.originals.values()),
            budget._replace(explain=False),
        )

    def unknown(self, term: Term, inside: Term) -> Sym:
        if not isinstance(term, Sym) or term.type.shape or term.type.random:
            raise InputError(f"{term} cannot be the unknown: it must be the name of a number that is not random")
        if family := next((symbol for symbol in self.symbols if term in symbol.type.sizes), None):
            raise InputError(f"{term} cannot be the unknown: it is the size of {family}")
        if term not in free_symbols(inside):
            raise InputError(f"{term} does not occur in {inside}")
        return term

    def statement(self, claim: Term = TRUE) -> Statement:
        return Statement(claim, self.given, self.symbols)

    def assuming(self, *conditions: Term) -> Question:
        return replace(self, given={**self.given, **{to_text(condition): condition for condition in conditions}})

    def posed(self, unknowns: Sequence[Sym], term: Term, lessons: Sequence[Values]) -> Posed:
        """The question about the values at which a number is defined, or at which a condition may hold."""
        question, conditions, narrowed = self, list[Op](), list[Op]()
        samples = question.samples(lessons)
        counts = self.assuming(term if sort_of(term) == "condition" else defined(term))
        for need in dict.fromkeys(needs(term)):
            if set(unknowns).isdisjoint(free_symbols(need.condition)):
                _require(need, samples)
            elif not _always(condition := _widest(need, samples), samples):
                narrowed += [] if counts.assuming(*conditions).implies(condition) else [condition]
                if narrowed and all(holds(condition, values) is False for values in samples):
                    raise NoAnswer(f"no closed form was found for {need.part}, as {condition} does not hold")
                question, conditions = question.assuming(condition), [*conditions, condition]
                samples = question.samples(lessons, f" and {condition}, which {need.part} needs")
        return Posed(question, conditions, narrowed, Space(question.statement(), unknowns[0], samples))

    def require_defined(self, terms: Sequence[Term], samples: Sequence[Values]) -> None:
        for need in dict.fromkeys(need for term in terms for need in needs(term)):
            _require(need, samples)

    def samples(self, lessons: Sequence[Values] = (), also: str = "") -> list[Values]:
        """Instances of the hypotheses."""
        found = list(islice(instances(self.statement()), SAMPLES))
        if not found:
            raise NoAnswer(f"no values were found that meet the hypotheses{also}. They may contradict each other")
        return found + [values for values in lessons if judge(self.statement(), values) == "holds"]

    def breaks(self, claim: Term) -> Values | None:
        """A quick look for a counterexample."""
        found = next(filter(None, islice(search(self.statement(claim)), QUICK_STAGES)), None)
        return found.values if found else None

    def on_edge(self, claim: Term, sizes: Sequence[int] = (2, 3)) -> Values | None:
        """Z3 looks for a counterexample, which it finds even where they all lie on a boundary."""
        explorer, solver = Explorer(self.statement(claim)), Solver()
        for size, linear in product(sizes, (True, False)):
            consult = partial(Hunt.consult, solver=solver, linear=linear, limit=SOLVER_WORK)
            if found := explorer.visit(size, SOLVER_WORK, consult):
                return found.values
        return None

    def implies(self, claim: Term) -> bool:
        """A quick try for a proof."""
        statement = self.statement(claim)
        return bool(Race(attempts(statement, solver=False), lambda: statement, self.budget, QUICK_EFFORTS).proof)

    def established(self, name: str, claims: Mapping[str, Claim] | Claim, title: str = "") -> tuple[Theorem, Result]:
        """A theorem of one claim or of several parts, checked. Where a proof is left open, the next is tried."""
        parts = {"": claims} if isinstance(claims, Claim) else claims
        chosen = dict.fromkeys(parts, 0)
        while True:
            if isinstance(claims, Claim):
                theorem = Theorem(name, given=dict(self.given), claim=claims.claim, proof=claims.proofs[chosen[""]])
            else:
                written = {
                    key: part(claim, given, proofs[chosen[key]]) for key, (claim, given, proofs) in parts.items()
                }
                theorem = Theorem(name, given=dict(self.given), claim=written, title=title)
            result = theorem.check_within(self.budget)
            failed = [key for key, one in zip(parts, result.parts or [result], strict=True) if not one]
            if (
                not failed
                or result.verdict == "refuted"
                or any(len(parts[key].proofs) <= chosen[key] + 1 for key in failed)
            ):
                return theorem, result
            chosen |= {key: chosen[key] + 1 for key in failed}


def divisor_signs(space: Space, *terms: Term) -> list[Any]:
    """Steps that give the sign of each power of a sum in a divisor, which the prover would multiply out and miss."""
    divisors = [need.args[0] for term in terms for _, need in needs(term) if need.name == "ne"]
    factors = [
        one for term in divisors for one in (term.args if isinstance(term, Op) and term.name == "mul" else [term])
    ]
    powers = [one for one in factors if isinstance(one, Op) and one.name == "pow" and one.args[0] in space.written]
    return [have(op("gt", power, ZERO)) for power in dict.fromkeys(powers) if space.signs(space.lift(power)) == {1}]


def _always(condition: Term, samples: Sequence[Values]) -> bool:
    return all(holds(condition, values) is not False for values in samples)


def _widest(need: DomainNeed, samples: Sequence[Values]) -> Op:
    """A positive power of 0 has a value."""
    if need.part.name == "pow" and need.condition.name == "gt" and _always(op("gt", need.part.args[1], ZERO), samples):
        return op("ge", *need.condition.args)
    return need.condition


def _require(need: DomainNeed, samples: Sequence[Values]) -> None:
    if not _always(defined(need.part), samples):
        if not free_symbols(need.condition):
            raise NoAnswer(f"{need.part} is not always defined, since {need.condition} is false")
        condition = op("gt", *need.condition.args) if need.condition.name == "ne" else need.condition
        raise MissingSign(condition, f"for {need.part} to be defined")
