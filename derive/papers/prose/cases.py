"""Finds the titles that name cases by their formulas alone, whatever their words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, pairwise

from derive.papers.math.items import Items
from derive.papers.math.layout import MathClause
from derive.papers.prose import wording
from derive.papers.prose.outline import Break, Event, Open, Sentence
from derive.papers.prose.roles import words_of

_ORDERS = {"<": "<", "≤": "<=", "=": "=", "≠": "<>", "≥": ">=", ">": ">"}
_TURNED = str.maketrans("<>", "><")


def case_titles(events: Sequence[Event]) -> set[int]:
    """The ids of those sentences. Two titles such as `x < 1` and `1 ≤ x < 2` cannot both be claims."""
    found = set[int]()
    groups: list[dict[int, MathClause]] = [{}]
    for before, event in pairwise(events):
        if isinstance(event, Open) or (isinstance(event, Break) and event.level < 2):
            groups.append({})
        elif isinstance(event, Sentence) and isinstance(before, Break | Open):
            relations = [part for part in event.parts if isinstance(part, MathClause) and part.relations]
            title = (
                event.parts[: event.parts.index(relations[0]) + 2] if relations and not relations[0].displayed else []
            )
            if wording.CASE_TITLE.fullmatch(words_of(title)):
                groups[-1][id(event)] = relations[0]
    for group in groups:
        for (one, first), (other, second) in combinations(group.items(), 2):
            found |= {one, other} if _are_exclusive(first, second) else set()
    return found


def _are_exclusive(first: MathClause, second: MathClause) -> bool:
    one, other = map(_orders, (first, second))
    return any(sides in other and signs.isdisjoint(other[sides]) for sides, signs in one.items())


def _orders(clause: MathClause) -> dict[tuple[Items, Items], set[str]]:
    found = {}
    for sign, (left, right) in zip(clause.relations, pairwise(clause.sides), strict=True):
        if orders := _ORDERS.get(sign.text):
            found[left, right], found[right, left] = set(orders), set(orders.translate(_TURNED))
    return found
