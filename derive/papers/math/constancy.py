"""What a limit or a derivative holds constant, only because it does not show the variable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from derive.papers.math.names import opaque_name, root_of
from derive.papers.math.symbols import Symbols
from derive.papers.math.values import DIMENSION
from derive.terms import ONE, Op, Sym, Term, children, free_symbols, op, subterms

_HELD = "#held "


def note_constants(meaning: Symbols, term: Term, variable: Sym, name: str) -> None:
    """Leaves a mark among the offered conditions for each. `name` is the variable as it is written."""
    head, *slots = children(term) if isinstance(term, Op) and term.name == "at" else (ONE,)
    is_defined = isinstance(head, Sym) and (root_of(head), meaning.region[:2]) in meaning.usage.inputs
    if is_defined and all(isinstance(each, Sym) for each in slots):
        return  # They are the parameters of a function that the section defines.
    values = (part for part in subterms(term) if isinstance(part, Op) and part.name in ("at", "entry"))
    shown = {value.args[0] for value in values if variable in free_symbols(value)}
    for symbol in free_symbols(term):
        # In a gradient, a plain matrix holds the coefficients.
        is_coefficient = bool(variable.shape) and symbol.shape == (DIMENSION, DIMENSION)
        if not is_coefficient and symbol not in (variable, DIMENSION, *shown, *meaning.bound.values()):
            meaning.offered.append(op("eq", Sym(_HELD + root_of(symbol)), Sym(_HELD + name)))


def is_mark(offered: Term) -> bool:
    return any(symbol.name.startswith(_HELD) for symbol in free_symbols(offered))


def assumed_constant(offered: Iterable[Term], declared: Collection[str]) -> list[Term]:
    """One condition in words for each variable, about the marked symbols that are not declared constant."""
    held: dict[str, set[str]] = defaultdict(set)
    for mark in filter(is_mark, offered):
        name, variable = (free_symbols(side)[0].name.removeprefix(_HELD) for side in children(mark))
        if name not in declared:
            held[variable].add(name)
    words = (f"{variable} does not change {', '.join(sorted(names))}" for variable, names in held.items())
    return [op("eq", Sym(opaque_name(each, role="held")), ONE) for each in words]
