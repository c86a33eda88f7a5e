"""Steps and facts as terms."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.papers.math import gradients, growth, logic, means, ranges
from derive.papers.math.atoms import Key, atom_of, listed, subjects
from derive.papers.math.items import Unread, show
from derive.papers.math.meaning import Interpreter
from derive.papers.math.names import (
    about,
    form_of,
    root_of,
    unwrapped,
)
from derive.papers.math.syntax import EMPTY, MathNode, bound_names
from derive.papers.math.usage import Usage
from derive.papers.math.values import DIMENSION, untransposed
from derive.papers.math.votes import Region
from derive.papers.prose import properties
from derive.papers.prose.facts import PaperFact, PaperStep, is_update
from derive.terms import (
    ONE,
    REAL,
    TRUE,
    ZERO,
    Bind,
    InputError,
    Op,
    Sym,
    Term,
    children,
    conjunction,
    free_symbols,
    op,
    substitute,
    subterms,
)
from derive.terms.applying import for_all
from derive.terms.means import has_mean

MAX_TERM = 2000


@dataclass(frozen=True)
class Definition:
    """`symbol(parameters)` is `value`, for all values of the parameters."""

    symbol: Sym
    parameters: tuple[Sym, ...]
    value: Term
    # The values of the parameters that it is given for.
    domain: Term = TRUE

    def at(self, *arguments: Term) -> Term:
        values = dict(zip(self.parameters, arguments, strict=True))
        for parameter in self.parameters:
            values[parameter] = unwrapped(values[parameter]) if parameter.shape else values[parameter]
            if parameter.shape != values[parameter].shape:
                raise InputError(f"{self.symbol} is taken at a number, but defined on vectors")
        return substitute(self.value, values)


@dataclass(frozen=True)
class Reading:
    term: Term
    integers: frozenset[Sym]
    implied: tuple[Term, ...]
    measure: str
    offered: tuple[Term, ...] = ()
    # It says more than the step, so values that break it show nothing.
    is_stronger: bool = False
    definition: Definition | None = None

    @cached_property
    def symbols(self) -> frozenset[Sym]:
        return frozenset(free_symbols(self.term))

    @cached_property
    def parts(self) -> frozenset[str]:
        """What arithmetic treats as unknowns, as text, so that a bound index is the free one of its name."""
        return frozenset(map(str, _unknowns(self.term)))

    @property
    def opaque(self) -> list[str]:
        return sorted(symbol.name for symbol in self.symbols if about(symbol).has_opaque_part)


@dataclass(frozen=True)
class Schema:
    """A reading that holds for all values of the variables. It bears on a step that holds a whole group of triggers."""

    reading: Reading
    variables: tuple[Sym, ...]
    triggers: tuple[tuple[Term, ...], ...]
    # It relates two points, or is about mixtures of points.
    is_about_pairs: bool = False
    is_about_mixtures: bool = False
    # The variables that must be integers, and the symbols that are known to be.
    whole: frozenset[str] = frozenset()
    known_whole: frozenset[str] = frozenset()


class TermReader:
    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.known: dict[tuple[PaperFact, str, Region], Reading | None] = {}
        self.known_schemas: dict[tuple[PaperFact, str, Region, bool], list[Schema]] = {}

    def step(self, step: PaperStep) -> Reading:
        """Raises Unread."""
        meaning = Interpreter(self.usage, step.clause.region, means.plain_measure(step.node), step.clause.region[:4])
        reading = _finished(meaning, lambda: _condition(meaning, step.node))
        if rounded := growth.to_its_last_digit(step.node, reading.term):
            return replace(reading, term=rounded, is_stronger=True)
        return replace(reading, is_stronger=growth.is_loose(meaning, step.node))

    def fact(self, fact: PaperFact, measure: str, viewpoint: Region) -> Reading | None:
        key = fact, measure, viewpoint
        if key not in self.known:
            meaning = Interpreter(self.usage, fact.region, measure, viewpoint, is_fact=True)
            try:
                reading = _finished(meaning, lambda: self.general(meaning, fact))
                reading = _as_definition(reading) if fact.defines else reading
                self.known[key] = reading if reading.definition or not _counts_with_reals(reading.term) else None
            except Unread:
                self.known[key] = None
        return self.known[key]

    def values(self, nodes: Iterable[MathNode], region: Region) -> list[Term]:
        found = []
        for node in nodes:
            with suppress(Unread, InputError):
                found.append(untransposed(Interpreter(self.usage, region, "", region[:4]).value(node)))
        return found

    def schemas(self, fact: PaperFact, measure: str, viewpoint: Region, is_cited: bool = False) -> list[Schema]:
        key = fact, measure, viewpoint, is_cited
        if key not in self.known_schemas:
            self.known_schemas[key] = []
            for node, sort in properties.formulas(fact.node) if fact.node.kind == "property" else [(fact.node, "")]:
                sorts: dict[Key, str] = {**dict.fromkeys(properties.POINTS, sort), "I": "matrix"} if sort else {}
                if fact.node.text in properties.OF_MATRICES and (atom := atom_of(fact.node.kids[0])):
                    sorts[atom.key] = "matrix"
                # A property is read with the sorts of the place where it is used.
                meaning = Interpreter(
                    self.usage, viewpoint if sort else fact.region, measure, viewpoint, is_fact=True, sorts=sorts
                )
                with suppress(Unread, InputError):
                    self.known_schemas[key].append(self.schema(meaning, replace(fact, node=node), is_cited))
        return self.known_schemas[key]

    def schema(self, meaning: Interpreter, fact: PaperFact, is_cited: bool) -> Schema:
        reading = _finished(meaning, lambda: self.general(meaning, fact))
        if any(point in name for name in reading.opaque for point in properties.POINTS):
            raise Unread("a property that does not fit the function's sort")
        if fact.arbitrary and (fact.names & self.densities or reading.opaque):
            raise Unread("a function that may differ with the name of its argument")
        names = {*fact.general, *properties.POINTS, properties.SHARE}
        # A name that also stands inside another, as in `|S|` or an opaque part, could not be replaced there.
        spelled = [symbol for symbol in reading.symbols if symbol.name not in names and symbol != DIMENSION]
        names = {name for name in names if not any(_is_inside(name, other) for other in spelled)}
        variables = tuple(symbol for symbol in free_symbols(reading.term) if symbol.name in names)
        claim = (
            children(reading.term)[-1] if fact.provided and getattr(reading.term, "name", "") == "or" else reading.term
        )
        values = tuple(dict.fromkeys(_applications(claim)))
        if properties.SHARE in (each.name for each in variables):
            *points, share = sorted(variables, key=lambda each: (each.name == properties.SHARE, each.name))
            between = op("and", op("le", ZERO, share), op("le", share, ONE))
            term = for_all([*(each for each in points if each.name in properties.POINTS), share], between, claim)
            return Schema(replace(reading, term=term), variables, (values[1:2],), is_about_mixtures=True)
        if fact.arbitrary and not is_update(fact.node):
            whole = [(side,) for side in children(claim) if any(_applications(side)) or isinstance(side, Bind)]
            return Schema(reading, variables, (*whole, *[values] * bool(values)))
        if not fact.step:
            is_rule = is_update(fact.node) or fact.role == "borrowed"
            return Schema(reading, variables, (values[:1] if is_rule else values,), bool(meaning.sorts))
        sides = [(side,) for side in children(claim) if any(_applications(side)) or isinstance(side, Bind)]
        others = [values, *((each,) for each in values)] if is_cited and values and not has_mean(claim) else []
        return Schema(reading, variables, (*sides, *others))

    def premise(self, meaning: Interpreter, fact: PaperFact) -> Term:
        """A hypothesis that cannot be read is left out: no proof has used it, and what has no proof is reported."""
        try:
            return self.general(meaning, fact)
        except Unread:
            if fact.role == "case":  # What was shown in one case is not known in the others.
                raise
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
            parameters = [stack.enter_context(meaning.binding(name, None)) for name in self.parameters(fact)]
            term = _quantified(meaning, fact.over, implication)
        for parameter in reversed(parameters):
            term = Bind("all", parameter, None, None, TRUE, term)
        return term

    def parameters(self, fact: PaperFact) -> list[str]:
        """The definition of `L_S` for a sample says nothing of `L_𝒟`, which is another function of the same letter."""
        heads = subjects(fact.node.kids[fact.node.text == "≕"]) if fact.parameters else ()
        shared = [head for head in heads if self.usage.answer("script subscript", head.name, fact.region)]
        labels = {index.text for head in shared for index in head.below if "A" <= index.text <= "Z"}
        is_density = any(head.name in self.densities and head.arguments for head in heads)
        return [name for name in fact.parameters if name not in labels and not is_density]

    @cached_property
    def densities(self) -> set[str]:
        """Beside `p(x | y)`, `p(x)` and `p(y)` are two functions."""
        sides = (side for clause in self.usage.clauses for side in clause.sides)
        calls = ((head, group) for side in sides for head, group in pairwise(side) if group.text == "()")
        return {head.text for head, group in calls if head.text in "pqP" and "∣" in show(group.parts[0])}


def with_gradient(reading: Reading, wanted: Collection[Sym]) -> Reading | None:
    """The definition of `∇f` or of a partial derivative that one of `f` gives, if that is among the wanted symbols."""
    defined = reading.definition
    if not defined or defined.domain != TRUE:
        return None
    with suppress(Unread, InputError):
        for stated in gradients.wanted_slopes(defined.symbol, defined.parameters, defined.value, wanted):
            return _as_definition(replace(reading, term=for_all(defined.parameters, TRUE, stated), definition=None))
    return None


def _counts_with_reals(fact: Term) -> bool:
    """To say `x!` of every real `x` is to contradict oneself."""
    parts = list(subterms(fact))
    reals = {part.var for part in parts if isinstance(part, Bind) and part.name == "all" and part.var.type == REAL}
    counts = (part for part in parts if isinstance(part, Op) and part.name in ("factorial", "comb"))
    return not reals.isdisjoint(free_symbols(*counts))


def _is_inside(name: str, other: Sym) -> bool:
    return root_of(other) == name if form_of(other) in ("plain", "point", "tuple") else name in other.name


def _unknowns(term: Term) -> Iterator[Term]:
    if isinstance(term, Bind):
        yield from _unknowns(term.body)
    elif isinstance(term, Sym) or (isinstance(term, Op) and term.name in ("at", "entry")):
        yield term
    elif isinstance(term, Op) and term.name in ("norm", "inner", "P"):
        yield from (term, *_applications(term))
    else:
        for part in children(term):
            yield from _unknowns(part)


def _applications(term: Term) -> Iterator[Term]:
    """The values of functions and families, outside any binder."""
    if isinstance(term, Op):
        if term.name in ("at", "entry"):
            yield term
        else:
            for part in term.args:
                yield from _applications(part)


def _condition(meaning: Interpreter, node: MathNode) -> Term:
    meaning.formula = node
    if growth.is_loose(meaning, node):
        return growth.bound(meaning, node)
    if node.kind == "property":
        raise Unread("a property in words")
    if node.kind == "identical":
        return logic.identical(meaning, listed(node.kids[0]), *map(meaning.number, node.kids[1:]))
    if node.kind == "determined":
        return means.determined(meaning, *node.kids)
    return logic.condition(meaning, node)


def _quantified(meaning: Interpreter, domains: Sequence[MathNode], body: Callable[[], Term]) -> Term:
    if not domains:
        return body()
    names, plain = bound_names(domains[0]), {each.text for kid in domains[0].kids for each in listed(kid)}
    is_mixed = domains[0].kind == "relation" and domains[0].text != "∈" and len(names) > 1 and not names <= plain
    if names <= meaning.bound.keys() or is_mixed:
        # In "for all j such that ...", the second formula only narrows the range. Nor is `c` free in `|x - c| < r`.
        inside, rest = logic.condition(meaning, domains[0]), _quantified(meaning, domains[1:], body)
        return rest if inside == TRUE else op("or", op("not", inside), rest)
    return ranges.bind(meaning, "all", domains[0], EMPTY, lambda: _quantified(meaning, domains[1:], body))


def _ranges(meaning: Interpreter, domain: MathNode) -> Term:
    """What "for all ..." says of its variables, while they are in scope."""
    # The variable stays free, so its set is not run through as a list.
    meaning.listing = False
    term = ranges.bind(meaning, "all", domain, EMPTY, lambda: TRUE)
    parts = []
    while isinstance(term, Bind):
        variable = term.var if term.var.shape else Sym(term.var.name)
        if term.var.type.kind == "int":
            meaning.integers.add(variable)
        parts.append(ranges.in_range(term, variable))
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
    return Reading(term, frozenset(meaning.integers), tuple(meaning.implied), meaning.measure, tuple(meaning.offered))


def _as_definition(reading: Reading) -> Reading:
    term, variables = reading.term, []
    while isinstance(term, Bind) and term.name == "all":
        variables.append(term.var)
        term = term.body
    ranges = []
    while isinstance(term, Op) and term.name == "or" and variables and len(term.args) == 2:
        ranges.append(op("not", term.args[0]))
        term = term.args[1]
    match term:
        case Op("eq" | "equal", (Sym() as symbol, value)) if not variables:
            parameters: list[Term] = []
        case Op("eq" | "equal", (Op("at" | "entry", (Sym() as symbol, *parameters)), value)):
            pass
        case _:
            return reading
    if term.args[0].shape != value.shape:
        return reading
    plain = tuple(each for each in map(unwrapped, parameters) if isinstance(each, Sym))
    if len(parameters) != len(variables) or set(plain) != set(variables) or symbol in free_symbols(value):
        return reading
    return replace(reading, definition=Definition(symbol, plain, value, conjunction(*ranges)))
