"""Typed places for what a method keeps between calls. Each is declared once, beside the code that uses it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Generic, Protocol, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class _HasTables(Protocol):
    tables: dict[Any, Any]


class _HasMarks(Protocol):
    marks: set[Any]


class Memo(Generic[K, V]):
    """A table that each context or session has for itself. A child context starts with an empty one."""

    def of(self, owner: _HasTables) -> dict[K, V]:
        if (table := owner.tables.get(self)) is None:
            table = owner.tables[self] = {}
        return table


class Marks(Generic[K]):
    """What need not be done again in a context, or in any child that is made of it later."""

    def has(self, ctx: _HasMarks, key: K) -> bool:
        return (self, key) in ctx.marks

    def add(self, ctx: _HasMarks, key: K) -> bool:
        """Returns whether the mark is new."""
        before = len(ctx.marks)
        ctx.marks.add((self, key))
        return len(ctx.marks) > before


class Flag:
    """A mark with no key."""

    def is_set(self, ctx: _HasMarks) -> bool:
        return self in ctx.marks

    def set(self, ctx: _HasMarks) -> None:
        ctx.marks.add(self)
