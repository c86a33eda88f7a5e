"""Evaluates terms in floating point on a whole batch of values at once. It proposes; the exact evaluator confirms.

Every array has the batch axis, then an axis for the outcome, then one for each enclosing binder. An undefined
number is NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from derive.refuter.exact.errors import CannotTell
from derive.terms import RELATIONS, TRUE, Bind, InputError, Num, Op, Sym, Term

MAX_CELLS = 50_000_000
Array = Any


def _whole(x: Array) -> Array:
    return np.where(x == np.floor(x), x, np.nan)


def _on_naturals(function: Callable[..., int], limit: int) -> Callable[..., Array]:
    def scalar(*args: float) -> float:
        if not all(x >= 0 and x.is_integer() for x in map(float, args)):
            return math.nan
        if min(args[0], limit + 1 if len(args) == 1 else min(args[1], args[0] - args[1])) > limit:
            return math.inf
        exact = function(*map(int, args))
        return float(exact) if exact.bit_length() < 1024 else math.inf

    return np.vectorize(scalar, otypes=[float])


def _folding(function: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda *parts: reduce(function, parts)


_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "cosh", "sinh", "tanh", "floor", "ceil")},
    "add": _folding(np.add), "mul": _folding(np.multiply), "min": _folding(np.minimum), "max": _folding(np.maximum),
    "neg": np.negative,
    "div": lambda a, b: a / np.where(b == 0, np.nan, b),
    "log": lambda x: np.log(np.where(x > 0, x, np.nan)),
    "pow": lambda a, b: np.where(np.isnan(a + b) | ((a == 0) & (b < 0)), np.nan, np.power(a, b)),
    "factorial": _on_naturals(math.factorial, 170),
    "comb": _on_naturals(math.comb, 1030),
    "pi": lambda: np.float64(np.pi),
}  # fmt: skip
# The reduction along a binder's axis, and what stands in for members that are left out.
_REDUCTIONS = {
    "sum": (np.add, 0.0), "prod": (np.multiply, 1.0),
    **dict.fromkeys(("min", "inf", "all"), (np.minimum, np.inf)),
    **dict.fromkeys(("max", "sup", "any"), (np.maximum, -np.inf)),
}  # fmt: skip
# For each relation, its slack from `right - left`, and whether a slack of zero is enough.
_RELATIONS: dict[str, tuple[Callable[[Array], Array], bool]] = {
    "le": (np.positive, True), "lt": (np.positive, False), "ge": (np.negative, True), "gt": (np.negative, False),
    "eq": (lambda gap: -np.abs(gap), True), "ne": (np.abs, False),
}  # fmt: skip


@dataclass(frozen=True)
class _Place:
    """`axes` counts the axes of the arrays here. `bound` gives each bound variable's points and its axis."""

    axes: int
    bound: Mapping[Sym, tuple[Array, int]]
    tolerance: float


class Batch:
    """Values for every name, each an array with a leading batch axis, or a plain number that the batch shares.

    A random name has an outcome axis after the batch axis, and `weights` holds the outcomes' probabilities.
    """

    def __init__(self, values: Mapping[str, Any], weights: Array = None) -> None:
        self.values = {name: np.atleast_1d(np.asarray(value, dtype=float)) for name, value in values.items()}
        self.weights = np.ones((1, 1)) if weights is None else np.atleast_2d(np.asarray(weights, dtype=float))
        self.size = max(len(array) for array in (self.weights, *self.values.values()))

    def value(self, term: Term) -> Array:
        """The term's value in each case. A random term has a column for each outcome."""
        with np.errstate(all="ignore"):
            table = self._table(self._number(term, _Place(2, {}, 0.0)))
        return table[:, 0] if table.shape[1] == 1 else table

    def slack(self, condition: Term) -> Array:
        """How far the condition is from failing, at its worst outcome. Negative where it is false."""
        with np.errstate(all="ignore"):
            return self._table(self._condition(condition, _Place(2, {}, 0.0))[1]).min(axis=1)

    def holds(self, condition: Term, tolerance: float = 0.0) -> Array:
        """Whether the condition is defined and true. Numbers within `tolerance` of each other count as equal."""
        with np.errstate(all="ignore"):
            true, slack = self._condition(condition, _Place(2, {}, tolerance))
            return self._table(true & ~np.isnan(slack)).all(axis=1)

    def _table(self, array: Array) -> Array:
        return np.broadcast_to(array, np.broadcast_shapes(np.shape(array), (self.size, 1)))

    def _named(self, symbol: Sym) -> Array:
        if symbol.name not in self.values:
            raise InputError(f"no value is given for {symbol}")
        if any(isinstance(axis, str) for axis in symbol.type.shape):
            raise CannotTell(f"{symbol} has infinitely many members")
        array = self.values[symbol.name] if symbol.type.random else self.values[symbol.name][:, None]
        if array.ndim != 2 + len(symbol.type.shape):
            raise InputError(f"the array for {symbol} has the wrong number of axes")
        return array

    def _number(self, term: Term, place: _Place) -> Array:
        match term:
            case Num(value):
                return np.float64(value if abs(value) < 1e308 else math.inf * (1 if value > 0 else -1))
            case Sym():
                return _widen(place.bound[term][0] if term in place.bound else self._named(term), place.axes)
            case Bind():
                inner, included, broken = self._enter(term, place)
                found = _reduce(term.name, self._number(term.body, inner), included)
                if term.name not in ("sum", "prod"):
                    broken = broken | ~included.any(axis=-1)
                return np.where(broken, np.nan, found)
            case Op("at", (Sym() as family, *indices)):
                return self._member(self._named(family), indices, place)
            case Op("if", (test, then, otherwise)):
                true, slack = self._condition(test, place)
                chosen = np.where(true, self._number(then, place), self._number(otherwise, place))
                return np.where(np.isnan(slack), np.nan, chosen)
            case Op("E", (part,)):
                return self._mean(self._number(part, place), place)
            case Op("Var", (part,)):
                law = self._number(part, place)
                return self._mean((law - self._mean(law, place)) ** 2, place)
            case Op("P", (event,)):
                true, slack = self._condition(event, place)
                return self._mean(np.where(np.isnan(slack), np.nan, true), place)
        return _FUNCTIONS[term.name](*(self._number(arg, place) for arg in term.args))

    def _mean(self, law: Array, place: _Place) -> Array:
        return (_widen(self.weights, place.axes) * law).sum(axis=1, keepdims=True)

    def _member(self, array: Array, indices: list[Term], place: _Place) -> Array:
        # The usual case, a family run through whole by distinct bound variables, needs no copy.
        spans = [place.bound.get(index) if isinstance(index, Sym) else None for index in indices]
        lengths = array.shape[2:]
        axes = [s[1] for s, n in zip(spans, lengths, strict=True) if s and s[0].size == n and s[0].flat[0] == 0]
        if len(set(axes)) == len(indices):
            return np.moveaxis(_widen(array, place.axes), range(2, array.ndim), axes)
        where, inside = [_widen(np.arange(len(array)), place.axes)], np.True_
        where.append(_widen(np.arange(array.shape[1])[None], place.axes))
        for index, length in zip(indices, lengths, strict=True):
            position = _whole(self._number(index, place))
            valid = (position >= 0) & (position < length)
            where.append(np.where(valid, position, 0).astype(np.intp))
            inside = inside & valid
        return np.where(inside, array[tuple(where)], np.nan)

    def _enter(self, term: Bind, place: _Place) -> tuple[_Place, Array, Array]:
        """The place under the binder, which members it includes, and where its range or condition is undefined."""
        if term.lo is None or term.hi is None or term.var.type.kind == "real":
            raise CannotTell(f"{term.var} runs over infinitely many values")
        lo, hi = (_widen(_whole(self._number(end, place)), place.axes) for end in (term.lo, term.hi))
        broken = np.isnan(lo + hi)
        first, stop = np.fmin.reduce(lo, None, initial=np.inf), np.fmax.reduce(hi, None, initial=-np.inf)
        enclosing = math.prod(points.size for points, _ in place.bound.values())
        if (stop - first) * enclosing * self.size * self.weights.shape[1] > MAX_CELLS:
            raise CannotTell("the ranges are too long to run through")
        points = (np.arange(first, stop) if stop > first else np.zeros(1)).reshape((1,) * place.axes + (-1,))
        inner = _Place(place.axes + 1, {**place.bound, term.var: (points, place.axes)}, place.tolerance)
        included = (lo[..., None] <= points) & (points < hi[..., None])
        if term.condition != TRUE:
            true, slack = self._condition(term.condition, inner)
            broken, included = broken | (included & np.isnan(slack)).any(axis=-1), included & true
        return inner, included, broken

    def _condition(self, term: Term, place: _Place) -> tuple[Array, Array]:
        """Truth and slack. The slack is NaN where the condition is undefined, and there truth means nothing."""
        match term:
            case Op(name, (left, right)) if name in RELATIONS:
                from_gap, closed = _RELATIONS[name]
                slack = from_gap(self._number(right, place) - self._number(left, place))
                return slack >= -place.tolerance if closed else slack > place.tolerance, slack
            case Op("true" | "false" as name):
                return np.bool_(name == "true"), np.float64(np.inf if name == "true" else -np.inf)
            case Op("integrable", (part,)):
                return np.True_, np.where(np.isnan(self._mean(self._number(part, place), place)), np.nan, np.inf)
            case Op("not", (part,)):
                true, slack = self._condition(part, place)
                return ~true, -slack
            case Op("and" | "or" as name, (first, *others)):
                true, slack = self._condition(first, place)
                strict, lenient = (np.minimum, np.fmin) if name == "and" else (np.maximum, np.fmax)
                for part in others:
                    part_true, part_slack = self._condition(part, place)
                    settled = (true != (name == "and")) & ~np.isnan(slack)
                    true = np.where(settled, true, part_true)
                    slack = np.where(settled, lenient(slack, part_slack), strict(slack, part_slack))
                return true, slack
            case Bind("all" | "any" as name):
                inner, included, broken = self._enter(term, place)
                true, slack = self._condition(term.body, inner)
                found = (true | ~included).all(axis=-1) if name == "all" else (true & included).any(axis=-1)
                return found, np.where(broken, np.nan, _reduce(name, slack, included))
        raise CannotTell(f"only the exact evaluator decides {term}")


def _widen(array: Array, axes: int) -> Array:
    return np.reshape(array, np.shape(array) + (1,) * (axes - np.ndim(array)))


def _reduce(name: str, members: Array, included: Array) -> Array:
    function, neutral = _REDUCTIONS[name]
    if np.shape(members)[-1:] != included.shape[-1:] or included.size > included.shape[-1] or not included.all():
        members = np.where(included, members, neutral)
    return function.reduce(members, axis=-1)
