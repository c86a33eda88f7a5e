"""Reads values from their JSON form."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Rational
from typing import Any

from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.evaluator import Evaluator
from derive.refuter.exact.numbers import Real, mpq
from derive.refuter.exact.values import WITNESSES, Outcome, Table, Values
from derive.terms import InputError, parse, sort_of


def read_values(data: Mapping[str, Any]) -> Values:
    fixed = dict(_mapping(data, "the values"))
    outcomes = fixed.pop("outcomes", [])
    witnesses = _named(fixed.pop(WITNESSES, {}), WITNESSES)
    if not isinstance(outcomes, list | tuple):
        raise InputError("outcomes: expected a list")
    return Values(_named(fixed, "the values"), tuple(map(_outcome, outcomes)), witnesses)


def _mapping(data: Any, place: str) -> Mapping[str, Any]:
    if not isinstance(data, Mapping):
        raise InputError(f"{place}: expected a mapping, not {type(data).__name__}")
    return data


def _named(data: Any, place: str) -> dict[str, Any]:
    return {name: _value(item, name) for name, item in _mapping(data, place).items()}


def _outcome(data: Any) -> Outcome:
    if set(_mapping(data, "an outcome")) != {"p", "values"}:
        raise InputError('an outcome has the keys "p" and "values"')
    return Outcome(_value(data["p"], "an outcome's p"), _named(data["values"], "an outcome's values"))


def _value(item: Any, name: str) -> Any:
    match item.tolist() if hasattr(item, "tolist") else item:
        case int(whole):
            return int(whole)
        case Real():
            return item
        case Rational() | float() as number if isinstance(number, Rational) or math.isfinite(number):
            return mpq(number)
        case [*items]:
            return [_value(member, name) for member in items]
        case {"at": [*pairs], "elsewhere": default}:
            entries = [_value(pair, name) for pair in pairs]
            if all(isinstance(e, list) and len(e) == 2 and isinstance(e[0], Rational) for e in entries):
                return Table(dict(entries), _value(default, name))
        case str(text) if sort_of(term := parse(text)) == "number":
            try:
                return Evaluator(Values({})).number(term, {}, 0)
            except (Undefined, CannotTell, InputError) as error:
                raise InputError(f"the value of {name}: {error}") from None
    raise InputError(f"the value of {name}: {item!r:.80} is not a number, a list or a table")
