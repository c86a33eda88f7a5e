"""Declares the free names of SymPy expressions, as `let` does for text."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import UndefinedFunction

from derive.terms import INT, REAL, SET, TRUE, ZERO, Bind, InputError, Sym, Term, Type, op, type_to_text
from derive.terms.parser import MAX_DEPTH
from derive.terms.symbolic.arrays import VectorClass, Vectors
from derive.terms.symbolic.names import called, conditions, counting_symbols, free_names, is_integer, name_of, sizes_of
from derive.terms.symbolic.objects import APPLIED, FUNCTIONS, Class, Random
from derive.terms.symbolic.reading import read
from derive.terms.tree import Axis
from derive.terms.variables import free_symbols, fresh_name

MAX_SIZE = 20_000
# `sympify` makes an undefined function of any name that it does not know.
_BUILT_IN = {*FUNCTIONS, *APPLIED, "sqrt", "ln", "log2", "log10"}


class Declarations(NamedTuple):
    """For each name: its symbol, the SymPy object that it came from, and what that object's assumptions say."""

    symbols: dict[str, Sym]
    originals: dict[str, Any]
    assumptions: dict[str, list[Term]]


def declare_names(expressions: Iterable[tuple[Any, Collection[str]]], let: Mapping[str, Sym]) -> Declarations:
    """Each expression comes with the names of its parameters, if it is the value of a definition."""
    found = Declarations(dict(let), {}, {})
    ranks: dict[str, int] = {}
    counting: set[Any] = set()
    for expr, parameters in expressions:
        _check_size(expr)
        counting.update(size for matrix in expr.atoms(sp.MatrixSymbol) for size in sp.Tuple(*matrix.shape).free_symbols)
        counting.update(counting_symbols(expr, called(parameters, expr)))
        for named, rank in free_names(expr):
            name = name_of(named)
            if isinstance(named, UndefinedFunction) and name in _BUILT_IN:
                raise InputError(
                    f"{name} is an undefined SymPy function here, of which nothing is known, and not the {name} of "
                    "claim text. Write the claim as text, use the function from derive or SymPy, or rename it"
                )
            if (first := found.originals.setdefault(name, named)) != named:
                raise InputError(
                    f"two different SymPy objects are called {name}: {_describe(first)}; {_describe(named)}"
                )
            ranks[name] = ranks.get(name) or rank
    # Sizes come first, since the other types mention them.
    for name, named in sorted(found.originals.items(), key=lambda item: bool(sizes_of(item[1]))):
        declared = _type(named, ranks[name], named in counting, found.symbols)
        if name in let and not _agrees(declared, let[name].type):
            raise InputError(f"{name} is {type_to_text(let[name].type)} in let, but {type_to_text(declared)} in SymPy")
        symbol = found.symbols.setdefault(name, Sym(name, declared))
        found.assumptions[name] = _hypotheses(named, symbol, found.symbols)
    return found


def _check_size(expr: Any) -> None:
    """SymPy shares subexpressions, so one that was quick to build can be too large to walk."""
    level, size = [expr], 0
    for _ in range(MAX_DEPTH):
        if (size := size + sum(len(node.args) for node in level)) > MAX_SIZE:
            raise InputError(f"the expression has more than {MAX_SIZE:,} parts")
        if not (level := [arg for node in level for arg in node.args if isinstance(arg, sp.Basic)]):
            return
    raise InputError(f"the expression is nested more than {MAX_DEPTH} deep")


def _describe(named: Any) -> str:
    return sp.srepr(named) + "".join(f" of size {size}" for size in sizes_of(named) if isinstance(named, sp.Symbol))


def _type(named: Any, rank: int, counts: bool, symbols: Mapping[str, Sym]) -> Type:
    if isinstance(named, Class):
        return replace(SET, dimension=read(named.size, symbols)) if isinstance(named, VectorClass) else SET
    if isinstance(named, sp.MatrixSymbol):
        return Type(shape=tuple(read(size, symbols) for size in named.shape))
    label = named.label if isinstance(named, sp.IndexedBase) else named
    sizes = sizes_of(named)
    shape: tuple[Term | Axis, ...] = tuple("reals" for _ in range(rank))
    below = None
    if isinstance(named, sp.IndexedBase):
        # With no shape, every index is in range.
        shape = tuple(_axis(size, symbols) for size in sizes) or shape or ("naturals",)
        sizes = sizes_of(label)
    if sizes and sizes[:-1] in ((), (0,)) and sizes[-1] is not sp.oo:
        below = read(sizes[-1], symbols)
    dimension = next((read(size.args[0], symbols) for size in sizes_of(named) if isinstance(size, Vectors)), None)
    whole = counts or is_integer(named)
    return Type("int" if whole else "real", isinstance(label, Random), shape, below, dimension)


def _axis(size: Any, symbols: Mapping[str, Sym]) -> Term | Axis:
    is_argument = size is sp.S.Reals or isinstance(size, Vectors)
    return "naturals" if size is sp.oo else "reals" if is_argument else read(size, symbols)


def _agrees(theirs: Type, let: Type) -> bool:
    """`let` may say more about a name than SymPy does, but nothing different."""
    return (
        theirs.kind in ("real", let.kind)
        and theirs.random <= let.random
        and theirs.below in (None, let.below)
        and len(theirs.shape) == len(let.shape)
        and all(axis in ("reals", other) for axis, other in zip(theirs.shape, let.shape, strict=True))
    )


def _hypotheses(named: Any, symbol: Sym, symbols: Mapping[str, Sym]) -> list[Term]:
    if isinstance(named, sp.Idx):
        if symbol.type.below is not None or named.upper is None:
            return []
        ends = zip(("ge", "le"), (named.lower, named.upper), strict=True)
        return [op(relation, symbol, read(end, symbols)) for relation, end in ends if not end.is_infinite]
    if symbol.type.dimension or isinstance(named, sp.MatrixSymbol):
        return []
    if not symbol.type.shape or symbol.type == SET:
        return conditions(named, symbol) if symbol.type != SET else []
    taken = {other.name for other in free_symbols(symbol)}
    slots: list[Sym] = []
    for axis in symbol.type.shape:
        slots.append(Sym(fresh_name("ijkl"[len(slots) % 4], taken), REAL if axis == "reals" else INT))
        taken.add(slots[-1].name)
    facts = conditions(named, op("at", symbol, *slots))
    for slot, axis in reversed(list(zip(slots, symbol.type.shape, strict=True))):
        lo, hi = None if axis == "reals" else ZERO, None if isinstance(axis, str) else axis
        facts = [Bind("all", slot, lo, hi, TRUE, fact) for fact in facts]
    return facts
