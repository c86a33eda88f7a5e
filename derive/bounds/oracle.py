"""From a pointwise bound and a concentration result to an oracle inequality."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from derive.bounds.answers import Answer, NoAnswer
from derive.bounds.questions import Question
from derive.bounds.solution import solved
from derive.bounds.space import Space
from derive.bounds.tidy import size
from derive.proofs import Budget, Theorem, chain, have, suppose, use
from derive.proofs.budget import DEFAULT_TIMEOUT
from derive.proofs.steps import meanings
from derive.terms import (
    ONE,
    REAL,
    ZERO,
    Bind,
    InputError,
    Op,
    Sym,
    Term,
    children,
    conjunction,
    free_symbols,
    is_random,
    op,
    substitute,
    subterms,
    to_text,
)  # fmt: skip
from derive.terms.variables import Replacement

_LEVEL = Sym("the deviation")


class Oracle(Answer):
    """`bound` holds with high probability, or bounds the mean."""

    @property
    def bound(self) -> Any:
        return self.sympy("bound")


def with_high_probability(
    pointwise: Theorem | Answer,
    concentration: Theorem,
    *,
    confidence: str = "delta",
    random: Iterable[Any] = (),
    name: str = "high_probability",
    timeout: float = DEFAULT_TIMEOUT,
) -> Oracle:
    """The pointwise bound with probability 1 - `confidence`, from a tail bound P(Z >= t) <= g(t) on its deviation Z.

    The selected indices become random, and so do the names in `random`.
    """
    tail = _leaf(concentration, "P", "a tail bound such as P(Z >= t) <= 2*exp(-n*t**2)")
    match tail.written.claim:
        case Op("le", (Op("P", (Op("ge" | "gt" as sign, (deviation, level)),)), failure)) if not is_random(level):
            joint = _Joint(pointwise, tail, deviation, random, Budget(timeout))
        case _:
            raise InputError(f"{tail.name} must have the form P(Z >= t) <= g, not {tail.written.claim}")
    radius, reasons, given = level, [use(tail)], dict(tail.written.given)
    if isinstance(level, Sym):
        delta = Sym(str(confidence))
        if delta.name in joint.names():
            raise InputError(f"{delta} already has a meaning here: choose another name with confidence=")
        given["confidence"] = op("and", op("lt", ZERO, delta), op("lt", delta, ONE))
        solution = solved(joint.about_numbers(given, op("le", failure, delta), level))
        match solution.terms["condition"]:
            case Op("ge", (unknown, threshold)) if unknown == level and solution.kind != "necessary":
                radius, failure = threshold, delta
            case other:
                raise NoAnswer(f"the tail bound is at most {delta} where {other}, which gives no single radius")
        reasons = [use(theorem, {level.name: radius}) for theorem in (tail, solution.theorem["sufficient"])]
        given = {key: term for key, term in given.items() if level not in free_symbols(term)}
    bound = joint.tidy(radius, given)
    event, rare = op("le", joint.left, bound), op(sign, deviation, radius)
    success = op("add", ONE, op("neg", failure))
    proof = [
        suppose(op("le", deviation, radius), joint.instance(radius), have(event), name="pointwise"),
        chain(op("P", event)).ge(op("add", ONE, op("neg", op("P", rare)))).ge(success, by=reasons),
    ]
    return joint.answer(name, op("ge", op("P", event), success), bound, given | joint.given(radius), proof)


def in_expectation(
    pointwise: Theorem | Answer,
    concentration: Theorem,
    *,
    random: Iterable[Any] = (),
    name: str = "expected",
    timeout: float = DEFAULT_TIMEOUT,
) -> Oracle:
    """The pointwise bound in the mean, from a bound E(Z) <= m on its deviation Z."""
    moment = _leaf(concentration, "E", "a bound on a mean, such as E(Z) <= 1/sqrt(n)")
    mean, level = children(moment.written.claim)
    [deviation] = children(mean)
    joint = _Joint(pointwise, moment, deviation, random, Budget(timeout))
    given = dict(moment.written.given)
    bound, left = joint.tidy(level, given, mean=True), op("E", joint.left)
    steps = chain(left).le(op("E", substitute(joint.right, {_LEVEL: deviation})), by=joint.instance(deviation))
    proof = [steps.le(bound, by=use(moment))]
    return joint.answer(name, op("le", left, bound), bound, given | joint.given(deviation), proof)


def _leaf(theorem: Theorem, operator: str, wanted: str) -> Theorem:
    """Of the parts that bound a probability or a mean, the one that leaves least to choose."""
    if not isinstance(theorem, Theorem):
        raise InputError(f"the second argument must be a Theorem that states {wanted}")
    found = []
    for leaf in theorem.leaves:
        match leaf.written.claim:
            case Op("le", (Op(name), _)) if name == operator:
                found.append(leaf)
    if not found:
        raise InputError(f"{theorem.name} does not state {wanted}")
    return min(found, key=lambda leaf: len(leaf.statement.symbols))


class _Joint:
    """The pointwise theorem in the setting of the concentration result, where the same name means the same thing."""

    def __init__(
        self, pointwise: Theorem | Answer, setting: Theorem, deviation: Term, random: Iterable[Any], budget: Budget
    ) -> None:
        self.pointwise = pointwise.theorem if isinstance(pointwise, Answer) else pointwise
        if not isinstance(self.pointwise, Theorem) or self.pointwise.parts:
            raise InputError("the pointwise bound must be an answer of `bound`, or a Theorem with a single claim")
        self.setting, self.deviation, self.budget = setting, deviation, budget
        self.meanings = meanings(setting.definitions)
        statement = self.pointwise.statement
        table = self.symbols({str(name) for name in random})
        self.hypotheses = {key: substitute(term, table) for key, term in statement.given.items()}
        match substitute(statement.claim, table):
            case Op("le" | "lt", (left, right)) | Op("ge" | "gt", (right, left)):
                self.left, self.right = left, right
            case other:
                raise InputError(f"the pointwise claim must be an inequality, not {other}")
        self.level = self.find_level()

    def symbols(self, random: set[str]) -> dict[Sym, Replacement]:
        statement = self.pointwise.statement
        if unknown := random - {symbol.name for symbol in statement.symbols}:
            raise InputError(f"{self.pointwise.name} has no {min(unknown)} to make random")
        theirs = {symbol.name: symbol for symbol in (*self.setting.statement.symbols, *self.meanings)}
        random |= {name for name, symbol in theirs.items() if symbol.type.random or symbol in self.meanings}
        mentions = [{symbol.name for symbol in free_symbols(term)} for term in statement.given.values()]
        table: dict[Sym, Replacement] = {}
        for symbol in statement.symbols:
            # An index is selected if only hypotheses about the data say anything of it.
            about = [names for names in mentions if symbol.name in names]
            is_selected = symbol.type.below and about and all(names & random for names in about)
            if symbol.name in theirs and (symbol.type.shape or symbol.type != REAL or theirs[symbol.name].type != REAL):
                table[symbol] = theirs[symbol.name]
            elif is_selected or symbol.name in random:
                table[symbol] = Sym(symbol.name, replace(symbol.type, random=True))
        return table

    def is_sure(self, claim: Term) -> bool:
        claim = substitute(claim, self.meanings)
        return Question((), {}, tuple(free_symbols(claim)), (), self.budget).implies(claim)

    def find_level(self) -> Sym | None:
        """Puts a placeholder in the bound for the deviation, or for the name that a hypothesis bounds it by."""
        for key, term in self.hypotheses.items():
            names = [name for name in free_symbols(term) if name.type == REAL and name in free_symbols(self.right)]
            for name in names if is_random(substitute(term, self.meanings)) else ():
                if self.is_sure(substitute(term, {name: self.deviation})):
                    del self.hypotheses[key]
                    self.right = substitute(self.right, {name: _LEVEL})
                    return name
        for part in subterms(self.right):
            is_whole = set(free_symbols(part)) <= set(free_symbols(self.right))
            may_be_it = is_whole and (isinstance(part, Bind) or getattr(part, "name", "") == "abs")
            if part == self.deviation or (may_be_it and self.is_sure(op("eq", part, self.deviation))):
                self.right = _with(self.right, part, _LEVEL)
                return None
        raise NoAnswer(
            f"the bound {self.right} has neither the deviation of {self.setting.name} in it, nor a name that a"
            f" hypothesis bounds that by. The deviation is {substitute(self.deviation, self.meanings)}"
        )

    def names(self) -> set[str]:
        terms = (self.left, self.right, *self.hypotheses.values(), *self.setting.statement.symbols)
        return {symbol.name for symbol in free_symbols(*terms) if symbol != self.level}

    def instance(self, level: Term) -> Any:
        return use(self.pointwise, {self.level.name: level} if self.level else {})

    def given(self, level: Term) -> dict[str, Term]:
        given = {}
        for key, term in self.hypotheses.items():
            changed = substitute(term, {self.level: level}) if self.level else term
            if changed == term or not self.is_sure(changed):
                given[to_text(changed) if changed != term and key == to_text(term) else key] = changed
        return given

    def about_numbers(self, given: Mapping[str, Term], *terms: Term) -> Question:
        """A question under those of the hypotheses that speak of plain numbers."""
        sizes = dict.fromkeys(n for symbol in self.setting.statement.symbols for n in symbol.type.sizes)
        facts: list[Term] = [op("ge", n, ONE) for n in sizes]
        facts += [term for term in given.values() if not any(s.type.shape or s.type.random for s in free_symbols(term))]
        symbols = tuple(free_symbols(*terms, conjunction(*facts)))
        return Question(terms, {to_text(fact): fact for fact in facts}, symbols, (), self.budget)

    def tidy(self, level: Term, given: Mapping[str, Term], mean: bool = False) -> Term:
        """The bound at this level. With `mean`, each random addend gives way to its expectation."""
        question = self.about_numbers(given, level)
        space, addends = Space(question.statement(), None, question.samples()), []
        for addend in self.right.args if isinstance(self.right, Op) and self.right.name == "add" else [self.right]:
            there = substitute(addend, {_LEVEL: level})
            if is_random(substitute(there, self.meanings)):
                addends.append(op("E", there) if mean else there)
            else:
                addends.append(there if there == addend else min(there, space.lower(space.lift(there)), key=size))
        return op("add", *addends) if addends[1:] else addends[0]

    def answer(self, name: str, claim: Term, bound: Term, given: Mapping[str, Term], proof: Sequence[Any]) -> Oracle:
        define = {to_text(definition.head): definition.value for definition in self.setting.definitions}
        notation = self.setting.notation | self.pointwise.notation
        theorem = Theorem(name, given=given, claim=claim, define=define, proof=list(proof), notation=notation)
        originals = tuple(self.pointwise.originals.values())
        return Oracle({"bound": bound}, theorem, theorem.check_within(self.budget), originals)


def _with(term: Term, old: Term, new: Term) -> Term:
    if term == old:
        return new
    return op(term.name, *(_with(arg, old, new) for arg in term.args)) if isinstance(term, Op) else term
