"""Values for the names of a statement, as the evaluator takes them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from derive.refuter.exact.numbers import compare
from derive.refuter.exact.real import Number, Real


@dataclass(frozen=True)
class Table:
    """A sequence or a function that is `default` away from finitely many rational keys. A set is a table of ones."""

    entries: Mapping[Number, Any]
    default: Any = 0

    def __getitem__(self, key: Number) -> Any:
        if type(key) is Real:
            return next((entry for known, entry in self.entries.items() if compare(key, known) == 0), self.default)
        return self.entries.get(key, self.default)


@dataclass(frozen=True)
class Formula:
    """A function or a set of one of the kinds in `formulas`, with a number or a list for each of its parameters."""

    kind: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Outcome:
    p: Number
    values: dict[str, Any]


@dataclass(frozen=True)
class Assignment:
    """A value is a number, a list, a `Table` or a `Formula`. `witnesses` are points to try on infinite domains."""

    fixed: dict[str, Any]
    outcomes: tuple[Outcome, ...] = ()
    witnesses: dict[str, list[Number]] = field(default_factory=dict)
