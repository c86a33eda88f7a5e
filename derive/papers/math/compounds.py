"""Variables that are written with scripts, as in `∑_{s_{t+1}}`, `dx_1` and `∂/∂β_0`. Each is made one letter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from derive.papers.math.items import Item, Items, show, walk

# A subscript that is one of these may run over the members of a family.
_ENUMERATORS = set("ijk")


def is_compound(items: Items) -> bool:
    return len(items) > 1 and items[0].kind == "letter" and all(map(_is_mark, items[1:]))


def _is_mark(item: Item) -> bool:
    return item.kind == "script" or item.text == "′"


def as_letter(variable: Items) -> Items:
    name = show(variable).translate(str.maketrans("()[]", "⁽⁾⁽⁾"))
    return (Item("letter", name, place=variable[0].place),)


def renamed(items: Items, old: Items, new: Items) -> Items:
    found: list[Item] = []
    while items:
        if items[: len(old)] == old:
            found, items = [*found, *new], items[len(old) :]
        else:
            found.append(replace(items[0], parts=tuple(renamed(part, old, new) for part in items[0].parts)))
            items = items[1:]
    return tuple(found)


def stands_apart(variable: Items, body: Items) -> bool:
    """Whether the body has the variable, and nothing else that may be it or hold it, as `x` and `x_i` may `x_1`."""
    rest = renamed(body, variable, (marker := Item("letter", "•"),))
    items, own = list(walk(rest)), _letters(variable[1:])
    if marker not in items or own & _ENUMERATORS & _letters(rest) or any(item.text == "…" for item in items):
        return False
    if variable[1].text != "_":
        # `s′` is another variable than `s`, while `σ^2` is made of `σ`.
        return variable[1].text == "′" or variable[0] not in items
    others = (
        marks
        for part in (rest, *(each for item in items for each in item.parts))
        for marks in _marks(part, variable[0])
    )
    return all(
        marks[:1] and marks[0].text == "_" and _letters(marks[:1]) == own and ":" not in show(marks) for marks in others
    )


def _letters(items: Items) -> set[str]:
    return {item.text for item in walk(items) if item.kind == "letter"}


def _marks(items: Items, letter: Item) -> Iterator[Items]:
    return (tuple(takewhile(_is_mark, items[k + 1 :])) for k, item in enumerate(items) if item == letter)
