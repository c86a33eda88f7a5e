"""Reads and writes values."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Rational
from typing import Any

from gmpy2 import mpq

from derive.refuter.exact.assignment import Assignment, Formula, Outcome, Table
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.evaluator import Evaluator
from derive.refuter.exact.formulas import PARAMETERS
from derive.refuter.exact.real import Real, number_text
from derive.terms import InputError, parse, sort_of


class Values(Assignment):
    """An assignment that can be read from JSON, and written as JSON or as text."""

    @staticmethod
    def of(data: Mapping[str, Any]) -> Values:
        """Reads the JSON form, in which numbers may also be fractions, floats (taken exactly) and NumPy arrays."""
        fixed = dict(_mapping(data, "the values"))
        outcomes = fixed.pop("outcomes", [])
        witnesses = _named(fixed.pop(WITNESSES, {}), WITNESSES)
        if not isinstance(outcomes, list | tuple):
            raise InputError("outcomes: expected a list")
        return Values(_named(fixed, "the values"), tuple(map(_outcome, outcomes)), witnesses)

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
    if isinstance(value, Formula):
        return {"formula": value.kind, **_json(dict(value.parameters))}
    if isinstance(value, Table):
        return {"at": [_json([*entry]) for entry in value.entries.items()], "elsewhere": _json(value.default)}
    if type(value) is not Real and value.denominator == 1 and abs(value) < _LARGEST_JSON_INTEGER:
        return int(value)
    return number_text(value)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, Formula):
        return _formula_text(value)
    if isinstance(value, Table):
        entries = [f"{_text(key)}: {_text(item)}" for key, item in value.entries.items()]
        return f"{{{', '.join([*entries, f'elsewhere {_text(value.default)}'])}}}"
    return number_text(value)


def _formula_text(formula: Formula) -> str:
    given = formula.parameters
    if "c" not in given:
        return f"{{x: norm(x - {_text(given['b'])}) <= abs({_text(given['e'])})}}" if given else "everything"
    names = [f"x[{k}]" for k in range(len(given["b"]))] if len(given["b"]) > 1 else ["x"]
    if formula.kind == "quadratic":
        curved = [(weight, f"{name}**2/2") for weight, name in zip(given["a"], names, strict=True)]
    else:
        curved = [(1, f"abs({_sum_text([*zip(given['a'], names, strict=True), (given['e'], '')])})")]
    return f"(x -> {_sum_text([*curved, *zip(given['b'], names, strict=True), (given['c'], '')])})"


def _sum_text(terms: list[tuple[Any, str]]) -> str:
    texts = ((f"({_text(c)})" if type(c) is Real else _text(c), name) for c, name in terms)
    parts = [(f"{c[:-1]}{name}" if c in ("1", "-1") else f"{c}*{name}") if name else c for c, name in texts if c != "0"]
    return " + ".join(parts).replace("+ -", "- ") or "0"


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
        case {"formula": str(kind), **parameters} if kind in PARAMETERS and {*parameters} == {*PARAMETERS[kind]}:
            return Formula(kind, {str(key): _value(parameter, name) for key, parameter in parameters.items()})
        case str(text) if sort_of(term := parse(text)) == "number":
            try:
                return Evaluator(Values({})).number(term, {}, 0)
            except (Undefined, CannotTell, InputError) as error:
                raise InputError(f"the value of {name}: {error}") from None
    raise InputError(f"the value of {name}: {item!r:.80} is not a number, a list or a table")
