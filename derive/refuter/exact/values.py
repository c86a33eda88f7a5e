"""Values for the names of a statement, and their JSON form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from derive.refuter.exact.numbers import Number, Real, compare
from derive.refuter.exact.writing import number_text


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
class Outcome:
    p: Number
    values: dict[str, Any]


@dataclass(frozen=True)
class Values:
    """A value is a number, a list or a `Table`. `witnesses` are points to try for variables with infinite domains."""

    fixed: dict[str, Any]
    outcomes: tuple[Outcome, ...] = ()
    witnesses: dict[str, list[Number]] = field(default_factory=dict)

    @staticmethod
    def of(data: Mapping[str, Any]) -> Values:
        """Reads the JSON form, in which numbers may also be fractions, floats (taken exactly) and NumPy arrays."""
        from derive.refuter.exact.reading import read_values

        return read_values(data)

    def to_json(self) -> dict[str, Any]:
        data = _json(self.fixed)
        if self.outcomes:
            data["outcomes"] = [{"p": _json(outcome.p), "values": _json(outcome.values)} for outcome in self.outcomes]
        if self.witnesses:
            data[WITNESSES] = _json(self.witnesses)
        return data

    def __str__(self) -> str:
        parts = [f"with probability {_text(o.p)}: {assignments(o.values)}" for o in self.outcomes]
        if len(self.outcomes) == 1:
            return assignments(self.fixed | self.outcomes[0].values)
        return "; ".join(filter(None, [assignments(self.fixed), *parts]))


WITNESSES = "bound variables"  # no name has a space, so this key cannot clash with one
_LARGEST_JSON_INTEGER = 2**53


def assignments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {_text(value)}" for name, value in values.items())


def _json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_json(item) for item in value]
    if isinstance(value, Table):
        return {"at": [_json([*entry]) for entry in value.entries.items()], "elsewhere": _json(value.default)}
    if type(value) is not Real and value.denominator == 1 and abs(value) < _LARGEST_JSON_INTEGER:
        return int(value)
    return number_text(value)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, Table):
        entries = [f"{_text(key)}: {_text(item)}" for key, item in value.entries.items()]
        return f"{{{', '.join([*entries, f'elsewhere {_text(value.default)}'])}}}"
    return number_text(value)
