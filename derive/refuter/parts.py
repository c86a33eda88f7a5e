"""Splits a statement into parts that share no name, so that irrelevant hypotheses do not dilute the search."""

from __future__ import annotations

from itertools import pairwise, product
from math import prod

from derive.refuter.exact.assignment import Outcome
from derive.refuter.exact.numbers import multiply
from derive.refuter.exact.values import Values
from derive.refuter.ground.space import MAX_OUTCOMES
from derive.terms import FALSE, Statement, Sym, Term, free_symbols


def split(statement: Statement) -> list[Statement]:
    """The claim with all that bears on it, and then each other group of hypotheses and names, with a false claim."""
    leaders = {symbol.name: symbol.name for symbol in statement.symbols}

    def leader(name: str) -> str:
        while leaders[name] != name:
            leaders[name] = name = leaders[leaders[name]]
        return name

    in_claim = free_symbols(statement.claim)
    mentions = {name: free_symbols(hypothesis) for name, hypothesis in statement.given.items()}
    for together in (in_claim, *mentions.values(), *map(free_symbols, statement.symbols)):
        for first, second in pairwise(together):
            leaders[leader(second.name)] = leader(first.name)
    core = leader(in_claim[0].name) if in_claim else ""
    declared: dict[str, list[Sym]] = {core: []}
    for symbol in statement.symbols:
        declared.setdefault(leader(symbol.name), []).append(symbol)
    given: dict[str, dict[str, Term]] = {key: {} for key in declared}
    for name, symbols in mentions.items():
        given[leader(symbols[0].name) if symbols else core][name] = statement.given[name]
    return [Statement(statement.claim if key == core else FALSE, given[key], tuple(declared[key])) for key in declared]


def joined(statement: Statement, parts: list[Values]) -> Values | None:
    """The values of all parts, on the product of their probability spaces, unless that is too large."""
    laws = [part.outcomes for part in parts if part.outcomes]
    if prod(map(len, laws)) > MAX_OUTCOMES:
        return None
    fixed = {name: value for part in parts for name, value in part.fixed.items()}
    outcomes = tuple(
        Outcome(multiply(*(o.p for o in combination)), {k: x for o in combination for k, x in o.values.items()})
        for combination in (product(*laws) if laws else ())
    )
    witnesses: dict[str, list] = {}
    for name, points in (item for part in parts for item in part.witnesses.items()):
        witnesses.setdefault(name, []).extend(points)
    return Values({s.name: fixed[s.name] for s in statement.symbols if s.name in fixed}, outcomes, witnesses)
