"""What a selector should keep: a claim about its input and its answer, written out or taken from a theorem."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from derive.refuter import CannotTell
from derive.terms import (
    INT,
    TRUE,
    Bind,
    InputError,
    Op,
    Statement,
    Sym,
    Term,
    Type,
    declare,
    free_symbols,
    parse,
    substitute,
    subterms,
    type_to_text,
)
from derive.terms.reader import listed
from derive.terms.tree import CONDITIONAL, OVER_OUTCOMES, expect
from derive.terms.variables import Replacement

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem

# `jhat` is any integer, so that an answer out of range makes `R[jhat]` undefined, and the claim false.
NAMES = declare(
    {"L": "real[n,M]", "pen": "real[M]", "R": "real[M]", "Rhat": "real[M]"}
    | {"delta": "real", "jhat": "int", "jstar": "int", "B": "real"}
)
SIZES = frozenset({"n", "M", "B"})
INPUTS = SIZES | {"L", "pen", "Rhat"}
# The names whose values change from one sample to the next.
DRAWN = frozenset({"L", "Rhat", "delta", "jhat"})
LIBRARY = ("erm_bound", "penalized_bound", "gap_recovery", "approximate_erm")
_DEFINED_NAME = re.compile(r"\s*(\w+)\s*(?:\[([\w\s,]+)\])?\s*")


def names_in(*terms: Term) -> set[str]:
    return {symbol.name for symbol in free_symbols(*terms)}


def has_means(*terms: Term) -> bool:
    """Whether the terms speak of more than one sample at a time."""
    parts = (part for term in terms for part in subterms(term) if isinstance(part, Op | Bind))
    return any(part.name in OVER_OUTCOMES or part.name in CONDITIONAL for part in parts)


@contextmanager
def evaluable() -> Iterator[None]:
    """Blames the input for a claim that is beyond the evaluators."""
    try:
        yield
    except CannotTell as error:
        raise InputError(f"the claim or a hypothesis cannot be tested: {error}") from None


@dataclass(frozen=True)
class DefinedName:
    """The value of a number, or of each member of a family."""

    indices: tuple[Sym, ...]
    body: Term

    def __call__(self, *places: Term) -> Term:
        return substitute(self.body, dict(zip(self.indices, places, strict=True)))

    def heading(self, name: str) -> str:
        return f"{name}[{', '.join(map(str, self.indices))}]" if self.indices else name


@dataclass(frozen=True)
class Guarantee:
    """`claim` and `given` use only `NAMES` and `parameters`. `values` turns the terms of `theorem` into such terms.

    A parameter, such as a level of confidence, takes every value that the hypotheses allow. It hides one of `NAMES`
    that is spelt alike.
    """

    name: str
    claim: Term
    given: Mapping[str, Term] = field(default_factory=dict)
    theorem: Theorem | None = None
    values: Mapping[str, DefinedName] = field(default_factory=dict)
    parameters: Mapping[str, Sym] = field(default_factory=dict)

    def about(self, names: frozenset[str]) -> list[Term]:
        """The hypotheses about one sample that need only these names."""
        allowed = names.difference(self.parameters)
        return [given for given in self.given.values() if names_in(given) <= allowed and not has_means(given)]

    @property
    def in_probability(self) -> bool:
        return has_means(self.claim, *self.given.values())

    @property
    def of_behaviour(self) -> Guarantee:
        """No claim, on the same inputs. Only misbehaviour breaks it."""
        return Guarantee(self.name, TRUE, {str(given): given for given in self.about(INPUTS)})

    @property
    def sides(self) -> tuple[Term, Term] | None:
        """The smaller and the larger side, if the claim is one inequality."""
        match self.claim:
            case Op("le" | "lt", (small, large)) | Op("ge" | "gt", (large, small)):
                return small, large
        return None


def read_guarantee(claim: Any, given: Iterable[Any] = (), define: Mapping[str, Any] | None = None) -> Guarantee:
    """`claim` is text, a SymPy relation, a Theorem, or the name of one in the library.

    A theorem's hypotheses about `jhat` say how it was selected. The selector takes their place. One such as
    `Delta == ...` is taken for a definition.
    """
    theorem = _theorem(claim)
    own = _own_numbers(theorem.statement) if theorem else {}
    values = _read_definitions(define or {}, own)
    if theorem:
        name, term, hypotheses = theorem.name, theorem.statement.claim, {}
        if "jhat" not in names_in(term):
            raise InputError(f"{name} says nothing about the selected index jhat")
        for key, hypothesis in theorem.statement.given.items():
            match hypothesis:
                case _ if "jhat" in names_in(hypothesis):
                    pass
                case Op("eq", (Sym(other), value)) if other not in (*NAMES, *values, *names_in(value)):
                    values[other] = DefinedName((), _expanded(value, values))
                case _:
                    hypotheses[key] = hypothesis
    else:
        term, hypotheses = _read_term(claim, values), {}
        name = str(term)
    extras = [_read_term(extra, values) for _, extra in listed(given)]
    hypotheses |= {str(extra): extra for extra in extras}
    for place, condition in [("the claim", term), *(("a hypothesis", h) for h in hypotheses.values())]:
        expect("condition", condition, place)
    term, hypotheses = _expanded(term, values), {key: _expanded(h, values) for key, h in hypotheses.items()}
    parameters = {}
    if has_means(term, *hypotheses.values()):
        ranged = {s.name: s for s in free_symbols(*hypotheses.values()) if s.name not in NAMES and _is_number(s)}
        parameters = {key: s for key, s in (ranged | own).items() if key in names_in(term, *hypotheses.values())}
    bound = {key: in_names(hypothesis, {}, parameters) for key, hypothesis in hypotheses.items()}
    return Guarantee(name, in_names(term, {}, parameters), bound, theorem, values, parameters)


def _is_number(symbol: Sym) -> bool:
    return not symbol.type.shape and not symbol.type.random


def _own_numbers(statement: Statement) -> dict[str, Sym]:
    """In a theorem about a random sample, a fixed `delta` is no deviation, and `B` need not bound the losses."""
    if not any(symbol.type.random for symbol in statement.symbols):
        return {}
    bounds_losses = any(_is_limit(part) for given in statement.given.values() for part in subterms(given))
    shared = {"n", "M", "jstar", "jhat"} | ({"B"} if bounds_losses else set())
    return {symbol.name: symbol for symbol in statement.symbols if _is_number(symbol) and symbol.name not in shared}


def _is_limit(term: Term) -> bool:
    match term:
        case Op("le", (Op("at", (Sym("L"), *_)), Sym("B"))) | Op("ge", (Sym("B"), Op("at", (Sym("L"), *_)))):
            return True
    return False


def _read_definitions(define: Mapping[str, Any], own: Collection[str]) -> dict[str, DefinedName]:
    values: dict[str, DefinedName] = {}
    for heading, value in define.items():
        found = _DEFINED_NAME.fullmatch(str(heading))
        name, *places = [found[1], *map(str.strip, found[2].split(",") if found[2] else ())] if found else [""]
        if not all(map(str.isidentifier, [name, *places])) or len(set(places)) < len(places):
            raise InputError(f"{heading!r} cannot be defined: write a name such as t, or a family such as V[j]")
        for word in (name, *places):
            if word in values or (word in NAMES and word not in own):
                raise InputError(f"{word} already has a meaning, and cannot be defined")
        indices = {place: Sym(place, INT) for place in places}
        body = _read_term(value, values, indices)
        expect("number", body, f"the definition of {name}")
        body = substitute(body, {s: indices[s.name] for s in free_symbols(body) if s.name in indices})
        values[name] = DefinedName(tuple(indices.values()), _expanded(body, values))
    return values


def _read_term(written: Any, values: Mapping[str, DefinedName], indices: Mapping[str, Sym] | None = None) -> Term:
    if isinstance(written, Term):
        return written
    if isinstance(written, str):
        families = {name: Sym(name, Type(shape=(NAMES["M"],) * len(v.indices))) for name, v in values.items()}
        return parse(written, {**NAMES, **families, **(indices or {})})
    from derive.proofs import Reader

    return Reader(None, [written]).term(written)


def _expanded(term: Term, values: Mapping[str, DefinedName]) -> Term:
    replacements: dict[Sym, Replacement] = {}
    for symbol in free_symbols(term):
        if value := values.get(symbol.name):
            if len(value.indices) != len(symbol.type.shape):
                usage = f"{symbol}[{', '.join('jklm'[: len(symbol.type.shape)])}]" if symbol.type.shape else symbol
                raise InputError(f"{symbol} is defined as {value.heading(symbol.name)}, and used as {usage}")
            replacements[symbol] = value if value.indices else value.body
    return substitute(term, replacements)


def in_names(term: Term, values: Mapping[str, DefinedName], parameters: Mapping[str, Sym] | None = None) -> Term:
    """The term with each of its names replaced by its definition, or by the selector's name that is spelt alike."""
    term, known = _expanded(term, values), {**NAMES, **(parameters or {})}
    for symbol in free_symbols(term):
        if symbol.name not in known:
            usage = f"{symbol}[j]" if symbol.type.shape else symbol
            ways = f"define {usage}" + ", give it a range in a hypothesis" * (_is_number(symbol) and has_means(term))
            raise InputError(f"{symbol} has no value: {ways}, or use only the names {', '.join(NAMES)}")
        if len(symbol.type.shape) != len(known[symbol.name].type.shape):
            types = type_to_text(known[symbol.name].type), type_to_text(symbol.type)
            raise InputError(f"for a selector, {symbol} must be of type {types[0]}, and here it is {types[1]}")
    return substitute(term, {symbol: known[symbol.name] for symbol in free_symbols(term)})


def library_theorem(name: str) -> Theorem:
    """By its name, or as THEOREM.PART."""
    import theorems

    if not hasattr(theorems, "load"):
        raise InputError(f"the library of theorems is hidden by another module of that name: {theorems}")
    whole, _, part = name.partition(".")
    return theorems.load(whole)[part] if part else theorems.load(whole)


def _theorem(claim: Any) -> Theorem | None:
    if isinstance(claim, str) and re.fullmatch(r"(?!True$|False$)[^\W\d]\w*(\.\w+)?", claim.strip()):
        claim = library_theorem(claim.strip())
    if not hasattr(claim, "leaves"):
        return None
    if claim.parts:
        raise InputError(
            f"{claim.name} has several parts: choose one of {', '.join(part.name for part in claim.parts.values())}"
        )
    return claim
