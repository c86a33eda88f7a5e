"""Splits a statement into parts that share no name, so that irrelevant hypotheses do not dilute the search."""

from __future__ import annotations

from itertools import product
from math import prod

from derive.refuter.exact.numbers import multiply
from derive.refuter.exact.values import Outcome, Values
from derive.refuter.ground.space import MAX_OUTCOMES
from derive.terms import FALSE, Statement, Sym, free_symbols


def split(statement: Statement) -> list[Statement]:
    """The claim with all that bears on it, and then each other group of hypotheses and names, with a false claim."""
    group_of: dict[Sym, list[Sym]] = {symbol: [symbol] for symbol in statement.symbols}
    mentions = {name: free_symbols(hypothesis) for name, hypothesis in statement.given.items()}
    in_claim = free_symbols(statement.claim)
    for first, *others in filter(None, [in_claim, *mentions.values(), *map(free_symbols, statement.symbols)]):
        for other in others:
            if (joining := group_of[other]) is not (group := group_of[first]):
                group += joining
                group_of.update(dict.fromkeys(joining, group))
    core = group_of[in_claim[0]] if in_claim else []
    parts = []
    for group in {id(group): group for group in (core, *group_of.values())}.values():
        names = [name for name, symbols in mentions.items() if (group_of[symbols[0]] if symbols else core) is group]
        declared = tuple(symbol for symbol in statement.symbols if group_of[symbol] is group)
        claim = statement.claim if group is core else FALSE
        parts.append(Statement(claim, {name: statement.given[name] for name in names}, declared))
    return parts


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
