"""A theorem's statement as SymPy expressions. Importing this imports SymPy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy as sp

from derive.proofs.sides import bound_of
from derive.terms import Statement, free_symbols
from derive.terms.symbolic.writing import sympy_names, to_sympy


class Expressions(NamedTuple):
    symbols: dict[str, Any]
    given: dict[str, Any]
    claim: Any
    bound: Any


def of_statement(statement: Statement, originals: Iterable[Any]) -> Expressions:
    """`originals` are the author's SymPy objects, which are reused by name."""
    symbols = sympy_names(free_symbols(*statement.symbols), originals)
    known = list(symbols.values())
    given = {name: to_sympy(term, known) for name, term in statement.given.items()}
    bound = bound_of(statement.claim)
    return Expressions(symbols, given, to_sympy(statement.claim, known), bound and to_sympy(bound, known))


def of_parts(parts: Sequence[Expressions]) -> Expressions:
    """The hypotheses that all the parts share imply each part's claim, under its other hypotheses."""
    shared = {name: fact for name, fact in parts[0].given.items() if all(p.given.get(name) == fact for p in parts)}
    claims = []
    for part in parts:
        own = [fact for name, fact in part.given.items() if name not in shared]
        claims.append(sp.Implies(sp.And(*own), part.claim, evaluate=False) if own else part.claim)
    symbols = {name: symbol for part in parts for name, symbol in part.symbols.items()}
    return Expressions(symbols, shared, sp.And(*claims), parts[-1].bound)
