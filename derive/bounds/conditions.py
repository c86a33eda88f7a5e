"""Relations between SymPy expressions, joined by `and` and `or`, which are never simplified behind one's back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy as sp

FLIPPED = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt", "eq": "eq"}
DENIED = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le"}
UPPER, LOWER = ("le", "lt"), ("ge", "gt")


@dataclass(frozen=True)
class Relation:
    left: sp.Expr
    name: str
    right: sp.Expr

    def turned(self, left: sp.Expr, right: sp.Expr, sign: int = 1) -> Relation:
        """The relation after an increasing (1) or a decreasing (-1) function is applied to both sides."""
        return Relation(left, self.name if sign > 0 else FLIPPED[self.name], right)


@dataclass(frozen=True)
class Junction:
    name: str
    parts: tuple[Condition, ...]


Condition = Relation | Junction
ALWAYS, NEVER = Junction("and", ()), Junction("or", ())


def junction(name: str, *parts: Condition) -> Condition:
    flat: list[Condition] = []
    for part in parts:
        flat += part.parts if isinstance(part, Junction) and part.name == name else [part]
    if (decisive := NEVER if name == "and" else ALWAYS) in flat:
        return decisive
    flat = list(dict.fromkeys(flat))
    return flat[0] if len(flat) == 1 else Junction(name, tuple(flat))


def relations(condition: Condition) -> Iterator[Relation]:
    if isinstance(condition, Relation):
        yield condition
    else:
        for part in condition.parts:
            yield from relations(part)


def mapped(condition: Condition, rule: Callable[[Relation], Condition]) -> Condition:
    if isinstance(condition, Relation):
        return rule(condition)
    return junction(condition.name, *(mapped(part, rule) for part in condition.parts))


def replaced(condition: Condition, old: Relation, new: Condition) -> Condition:
    return mapped(condition, lambda relation: new if relation == old else relation)


def guarded(
    condition: Condition, x: sp.Symbol, guards: tuple[Relation, ...] = ()
) -> Iterator[tuple[Relation, tuple[Relation, ...]]]:
    """Each relation, with what is known of the constants when it is reached from the left."""
    if isinstance(condition, Relation):
        yield condition, guards
        return
    for part in condition.parts:
        yield from guarded(part, x, guards)
        if isinstance(part, Relation) and part.name in DENIED and not (part.left - part.right).has(x):
            guards += (part if condition.name == "and" else Relation(part.left, DENIED[part.name], part.right),)
