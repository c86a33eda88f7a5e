"""Steps and facts as terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property

from derive.papers.math import logic
from derive.papers.math.items import Unread
from derive.papers.math.meaning import Interpreter
from derive.papers.math.symbols import OPAQUE, refuse_asymptotics
from derive.papers.math.syntax import EMPTY, MathNode, bound_names
from derive.papers.math.usage import Region, Usage
from derive.papers.prose.facts import PaperFact, PaperStep
from derive.terms import TRUE, Bind, InputError, Op, Sym, Term, conjunction, free_symbols, op, substitute, subterms

MAX_TERM = 2000


@dataclass(frozen=True)
class Definition:
    """`symbol(parameters)` is `value`, for all values of the parameters."""

    symbol: Sym
    parameters: tuple[Sym, ...]
    value: Term


@dataclass(frozen=True)
class Reading:
    term: Term
    integers: frozenset[Sym]
    implied: tuple[Term, ...]
    measure: str | None
    definition: Definition | None = None

    @cached_property
    def symbols(self) -> frozenset[Sym]:
        return frozenset(free_symbols(self.term))

    @property
    def opaque(self) -> list[str]:
        return sorted(symbol.name for symbol in self.symbols if OPAQUE in symbol.name)


class TermReader:
    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.known: dict[tuple[PaperFact, str, Region], Reading | None] = {}

    def step(self, step: PaperStep) -> Reading:
        """Raises Unread."""
        meaning = Interpreter(self.usage, step.clause.region, None, step.clause.region[:4])
        return _finished(meaning, lambda: _condition(meaning, step.node))

    def fact(self, fact: PaperFact, measure: str, viewpoint: Region) -> Reading | None:
        key = fact, measure, viewpoint
        if key not in self.known:
            meaning = Interpreter(self.usage, fact.region, measure, viewpoint)
            try:
                reading = _finished(meaning, lambda: self.general(meaning, fact))
                self.known[key] = _as_definition(reading) if fact.kind == "definition" else reading
            except Unread:
                self.known[key] = None
        return self.known[key]

    def premise(self, meaning: Interpreter, fact: PaperFact) -> Term:
        """No proof has used a premise that cannot be read, and what has no proof is reported where it is used."""
        try:
            return self.general(meaning, fact)
        except Unread:
            return TRUE

    def general(self, meaning: Interpreter, fact: PaperFact) -> Term:
        if fact.role == "each":
            return _ranges(meaning, fact.node)

        def implication() -> Term:
            premises = conjunction(*(self.premise(meaning, premise) for premise in fact.provided))
            conclusion = _condition(meaning, fact.node)
            return conclusion if premises == TRUE else op("or", op("not", premises), conclusion)

        meaning.formula = fact.node
        with ExitStack() as stack:
            parameters = [stack.enter_context(meaning.binding(name, None)) for name in fact.parameters]
            term = _quantified(meaning, fact.over, implication)
        for parameter in reversed(parameters):
            term = Bind("all", parameter, None, None, TRUE, term)
        return term


def _condition(meaning: Interpreter, node: MathNode) -> Term:
    for side in node.kids:
        refuse_asymptotics(side.items)
    meaning.formula = node
    return logic.condition(meaning, node)


def _quantified(meaning: Interpreter, domains: Sequence[MathNode], body: Callable[[], Term]) -> Term:
    if not domains:
        return body()
    if bound_names(domains[0]) <= meaning.bound.keys():
        # In "for all j such that ...", the second formula only narrows the range.
        return op("or", op("not", logic.condition(meaning, domains[0])), _quantified(meaning, domains[1:], body))
    return logic.bind(meaning, "all", domains[0], EMPTY, lambda: _quantified(meaning, domains[1:], body))


def _ranges(meaning: Interpreter, domain: MathNode) -> Term:
    """What "for all ..." says of its variables, while they are in scope."""
    # The variable stays free, so its set is not run through as a list.
    meaning.listing = False
    term = logic.bind(meaning, "all", domain, EMPTY, lambda: TRUE)
    parts = []
    while isinstance(term, Bind):
        variable = Sym(term.var.name)
        if term.var.type.kind == "int":
            meaning.integers.add(variable)
        parts.append(logic.in_range(term, variable))
        term = substitute(term.body, {term.var: variable})
    return conjunction(*parts)


def _finished(meaning: Interpreter, read: Callable[[], Term]) -> Reading:
    try:
        term = read()
    except RecursionError:
        raise Unread("a formula that is nested too deeply") from None
    except InputError as error:
        raise Unread(str(error)) from None
    if sum(1 for _ in subterms(term)) > MAX_TERM:
        raise Unread(f"a formula of more than {MAX_TERM} parts")
    if loose := meaning.stretched & {symbol.name for symbol in free_symbols(term)}:
        raise Unread(f"where the sum or extreme over {min(loose)} ends")
    return Reading(term, frozenset(meaning.integers), tuple(meaning.implied), meaning.measure)


def _as_definition(reading: Reading) -> Reading:
    term, variables = reading.term, []
    while isinstance(term, Bind) and term.name == "all":
        variables.append(term.var)
        term = term.body
    match term:
        case Op("eq", (Sym() as symbol, value)) if not variables:
            parameters: list[Term] = []
        case Op("eq", (Op("at", (Sym() as symbol, *parameters)), value)):
            pass
        case _:
            return reading
    plain = tuple(each for each in parameters if isinstance(each, Sym))
    if len(parameters) != len(variables) or set(plain) != set(variables) or symbol in free_symbols(value):
        return reading
    return replace(reading, definition=Definition(symbol, plain, value))
