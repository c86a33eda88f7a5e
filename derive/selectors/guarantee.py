"""What a selector should keep: a claim about its input and its answer, written out or taken from a theorem."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from derive.refuter import CannotTell
from derive.terms import (
    Bind,
    InputError,
    Op,
    Sym,
    Term,
    declare,
    free_symbols,
    parse,
    substitute,
    subterms,
    type_to_text,
)
from derive.terms.tree import OVER_OUTCOMES, expect

if TYPE_CHECKING:
    from derive.proofs.theorem import Theorem

# `jhat` is any integer, so that an answer out of range makes `R[jhat]` undefined, and the claim false.
NAMES = declare(
    {"L": "real[n,M]", "pen": "real[M]", "R": "real[M]", "Rhat": "real[M]"}
    | {"delta": "real", "jhat": "int", "jstar": "int", "B": "real"}
)
SIZES = frozenset({"n", "M", "B"})
INPUTS = SIZES | {"L", "pen", "Rhat"}
LIBRARY = ("erm_bound", "penalized_bound", "gap_recovery", "approximate_erm")


def names_in(*terms: Term) -> set[str]:
    return {symbol.name for symbol in free_symbols(*terms)}


@contextmanager
def evaluable() -> Iterator[None]:
    """Blames the input for a claim that is beyond the evaluators."""
    try:
        yield
    except CannotTell as error:
        raise InputError(f"the claim or a hypothesis cannot be tested: {error}") from None


@dataclass(frozen=True)
class Guarantee:
    """`claim` and `given` use `NAMES` alone. `values` turns the terms of `theorem` into such terms."""

    name: str
    claim: Term
    given: Mapping[str, Term] = field(default_factory=dict)
    theorem: Theorem | None = None
    values: Mapping[str, Term] = field(default_factory=dict)

    def about(self, names: frozenset[str]) -> list[Term]:
        """The hypotheses that need only these names."""
        return [hypothesis for hypothesis in self.given.values() if names_in(hypothesis) <= names]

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
    values = read_definitions(define or {})
    theorem = _theorem(claim)
    if theorem:
        statement = theorem.statement
        name, term = theorem.name, statement.claim
        hypotheses = {key: value for key, value in statement.given.items() if "jhat" not in names_in(value)}
        for key, hypothesis in list(hypotheses.items()):
            match hypothesis:
                case Op("eq", (Sym(other), value)) if other not in (*NAMES, *values, *names_in(value)):
                    values[other] = in_names(value, values)
                    del hypotheses[key]
        if "jhat" not in names_in(term):
            raise InputError(f"{name} says nothing about the selected index jhat")
    else:
        term, hypotheses = read_term(claim), {}
        name = str(term)
    hypotheses |= {str(extra): extra for extra in map(read_term, [given] if isinstance(given, str) else given)}
    for place, condition in [("the claim", term), *(("a hypothesis", h) for h in hypotheses.values())]:
        expect("condition", condition, place)
        if means := [part for part in subterms(in_names(condition, values)) if _is_over_outcomes(part)]:
            raise InputError(f"{means[0]} is about many samples, and {place} is tested on one at a time")
    bound = {key: in_names(hypothesis, values) for key, hypothesis in hypotheses.items()}
    return Guarantee(name, in_names(term, values), bound, theorem, values)


def _is_over_outcomes(term: Term) -> bool:
    return isinstance(term, Op | Bind) and term.name in OVER_OUTCOMES


def read_definitions(define: Mapping[str, Any]) -> dict[str, Term]:
    values: dict[str, Term] = {}
    for name, value in define.items():
        if name in NAMES:
            raise InputError(f"{name} already has a meaning, and cannot be defined")
        values[name] = in_names(read_term(value), values)
        expect("number", values[name], f"the definition of {name}")
    return values


def read_term(written: Any) -> Term:
    if isinstance(written, Term):
        return written
    if isinstance(written, str):
        return parse(written, NAMES)
    from derive.proofs import Reader

    return Reader(None, [written]).term(written)


def in_names(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with each of its names replaced by its definition, or by the selector's name that is spelt alike."""
    replacements: dict[Sym, Term] = {}
    for symbol in free_symbols(term):
        if symbol.type.random:
            raise InputError(f"{symbol} is random. Simulate a guarantee that holds only in probability")
        if symbol.name in values and not symbol.type.shape:
            replacements[symbol] = values[symbol.name]
        elif symbol.name not in NAMES:
            raise InputError(f"{symbol} has no value: define it, or use only the names {', '.join(NAMES)}")
        elif len(symbol.type.shape) != len(NAMES[symbol.name].type.shape):
            raise InputError(f"{symbol} must be of type {type_to_text(NAMES[symbol.name].type)}")
        else:
            replacements[symbol] = NAMES[symbol.name]
    return substitute(term, replacements)


def _theorem(claim: Any) -> Theorem | None:
    if isinstance(claim, str) and claim.strip().isidentifier() and claim.strip() not in ("True", "False"):
        import theorems

        if not hasattr(theorems, "load"):
            raise InputError(f"the library of theorems is hidden by another module of that name: {theorems}")
        claim = theorems.load(claim.strip())
    if not hasattr(claim, "leaves"):
        return None
    if claim.parts:
        raise InputError(f"{claim.name} has several parts: choose one of {', '.join(claim.parts)}")
    return claim
