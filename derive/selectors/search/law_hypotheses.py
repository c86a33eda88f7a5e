"""The hypotheses of a guarantee in probability. They are about the law, and are checked on it without any sample."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.refuter import Outcome, Values, holds
from derive.refuter.batch import Batch as Floats
from derive.selectors.finite_laws import Scenario
from derive.selectors.guarantee import DRAWN, NAMES, SIZES, Guarantee, has_means, names_in
from derive.selectors.means.rewriting import is_given_losses, rewritten, with_column_means
from derive.selectors.search.shapes import AllowedShapes
from derive.selectors.space import TOLERANCE, Array, LossSpace, Mask
from derive.terms import (
    TRUE,
    ZERO,
    Bind,
    InputError,
    Num,
    Op,
    Sym,
    Term,
    Type,
    conjunction,
    conjuncts,
    op,
    substitute,
    subterms,
)

_L, _N = NAMES["L"], NAMES["n"]
_ROW = Sym("a row", Type(random=True, shape=(NAMES["M"],)))
_MOST_ROWS, _CANDIDATES = 256, 48
_USUAL = np.array([0.05, 0.05, 0.1, 0.01, 0.001, 0.25, 0.5, 0.9, 1, 1, 2, 4, 0])


class LawHypotheses:
    """Every law has independent rows with means `R`. What else is assumed must be about one row at a time."""

    def __init__(self, guarantee: Guarantee, space: LossSpace) -> None:
        self.space, self.parameters = space, guarantee.parameters
        on_sizes = guarantee.about(SIZES)
        self.shapes = AllowedShapes(on_sizes, space)
        self.couples_columns = False
        others = [part for given in guarantee.given.values() if given not in on_sizes for part in conjuncts(given)]
        others += [op("le", ZERO, s) for s in self.parameters.values() if s.type.below]
        others += [op("lt", s, s.type.below) for s in self.parameters.values() if s.type.below]
        self.all = [
            self._about_a_row(given)
            for given in others
            if not is_granted(given, space.bound, "B" not in self.parameters)
        ]
        self.on_parameters = [given for given in self.all if names_in(given) <= {*SIZES, *self.parameters}]
        self.reads_rows = _ROW.name in names_in(*self.all)

    def _about_a_row(self, hypothesis: Term) -> Term:
        term, quantified = _for_first_row(hypothesis)
        entries = [part.args[1:] for part in subterms(term) if isinstance(part, Op) and part.args[:1] == (_L,)]
        drawn = names_in(term) & DRAWN.difference(self.parameters) - {"L"}
        if drawn or is_given_losses(term) or any(place[:1] != (ZERO,) for place in entries):
            raise InputError(
                f"the hypothesis {hypothesis} is about the sample. In a guarantee with E or P, a hypothesis is about "
                "the law: use R, or L one row at a time, or move the condition inside P(...)"
            )
        columns = {column for _, column in entries}
        self.couples_columns |= len(columns) > 1 or not names_in(*columns) <= {"jstar", "M", *quantified}
        return substitute(term, {_L: lambda _, column: op("at", _ROW, column)})

    def _rows(self, scenario: Scenario) -> dict[tuple[float, ...], Fraction] | None:
        law = scenario.law
        if law.is_independent and not self.couples_columns:
            law = law.coupled()
        return law.rows(_MOST_ROWS) if self.reads_rows else {(): Fraction(1)}

    def _met(self, scenario: Scenario, parameters: Mapping[str, Any]) -> Mask:
        if (rows := self._rows(scenario)) is None:
            return np.zeros(1, dtype=bool)
        top = self.space.top
        arrays = fixed_arrays(scenario, self.space) | {_ROW.name: np.array([[*rows]]) * top} | dict(parameters)
        return Floats(arrays, [list(map(float, rows.values()))]).holds(conjunction(*self.all), TOLERANCE * top)

    def ceiling(self) -> float:
        """The largest loss that the hypotheses allow, as a share of the bound, if they name one."""
        plain = [
            given for given in self.all if _ROW.name in names_in(given) <= {_ROW.name, "M"} and not has_means(given)
        ]
        top, numbers = self.space.top, {p.value for given in plain for p in subterms(given) if isinstance(p, Num)}
        shares = np.array(sorted({1, *(math.floor(x / top * 1024) / 1024 for x in numbers if top / 1024 <= x < top)}))
        rows = {"M": 2, _ROW.name: shares[:, None, None].repeat(2, axis=2) * top}
        allowed = shares[Floats(rows).holds(conjunction(*plain), TOLERANCE * top)]
        return float(allowed.max()) if len(allowed) else 1.0

    def admits(self, scenario: Scenario) -> bool:
        return self.shapes.allows(scenario.n, scenario.M) and (not self.all or bool(self._met(scenario, {})[0]))

    def admits_exactly(self, scenario: Scenario) -> bool:
        fixed, top = fixed_values(scenario, self.space), Fraction(self.space.top)
        rows = (self._rows(scenario) or {}).items()
        outcomes = tuple(Outcome(p, {_ROW.name: [Fraction(loss) * top for loss in row]}) for row, p in rows)
        is_least = fixed["R"][scenario.jstar] == min(fixed["R"])
        return is_least and all(holds(given, Values(fixed, outcomes)) for given in self.all)

    def fitted(self, scenario: Scenario, rng: Generator) -> Scenario | None:
        """The scenario if it is admitted, or else with other values of the parameters that are."""
        if self.admits(scenario):
            return scenario
        if not self.parameters or not self.shapes.allows(scenario.n, scenario.M):
            return None
        candidates = self._candidates(rng, scenario.n)
        chosen = _one_of(candidates, self._met(scenario, candidates))
        return None if chosen is None else replace(scenario, parameters=chosen)

    def drawn_parameters(self, rng: Generator, n: int, M: int) -> dict[str, Fraction] | None:
        if not self.parameters:
            return {}
        candidates = self._candidates(rng, n)
        floats = Floats({"n": n, "M": M, "B": float(self.space.bound)} | candidates)
        return _one_of(candidates, floats.holds(conjunction(*self.on_parameters), TOLERANCE))

    def _candidates(self, rng: Generator, n: int) -> dict[str, Array]:
        """Usual values, values on the scale of the noise, and some of any size."""
        candidates = {}
        for name, symbol in self.parameters.items():
            u, top = rng.random(_CANDIDATES), self.space.top
            noise, usual = top * 0.2 * 20**u / n**0.5, _USUAL[(u * len(_USUAL)).astype(int)]
            wild = 10 ** (7 * u - 4) * np.where(rng.random(_CANDIDATES) < 0.1, -1, 1)
            values = np.choose(rng.integers(8, size=_CANDIDATES), (usual, usual, usual, noise, noise, u, 1000**u, wild))
            candidates[name] = np.floor(values) if symbol.type.kind == "int" else to_digits(values, 2)
        return candidates


def to_digits(values: Any, digits: int) -> Any:
    unit = 10.0 ** (np.floor(np.log10(np.where(values == 0, 1, abs(values)))) - digits + 1)
    return np.rint(values / unit) * unit


def as_decimal(value: float) -> Fraction:
    return Fraction(f"{value:.6g}")


def _one_of(candidates: Mapping[str, Array], met: Mask) -> dict[str, Fraction] | None:
    return {name: as_decimal(values[met.argmax()]) for name, values in candidates.items()} if met.any() else None


def fixed_arrays(scenario: Scenario, space: LossSpace) -> dict[str, Any]:
    """The names that no sample changes, for the batch evaluator."""
    vectors = {"R": scenario.law.R[None] * space.top, "pen": scenario.pen[None] * space.top}
    numbers: dict[str, Any] = {
        "n": scenario.n,
        "M": scenario.M,
        "B": space.bound,
        "jstar": scenario.jstar,
        **scenario.parameters,
    }
    return vectors | {name: np.array([float(value)]) for name, value in numbers.items()}


def fixed_values(scenario: Scenario, space: LossSpace) -> dict[str, Any]:
    vectors = {"R": scenario.exact_risks(space), "pen": space.exact(scenario.pen)}
    return {
        "n": scenario.n,
        "M": scenario.M,
        "B": space.bound,
        "jstar": scenario.jstar,
        **vectors,
        **scenario.parameters,
    }


def _leading_loops(term: Term) -> Iterator[Term]:
    yield term
    if isinstance(term, Bind) and term.name == "all":
        yield from _leading_loops(term.body)


def _is_a_loss(term: Term) -> bool:
    return isinstance(term, Op) and term.args[:1] == (_L,) and all(isinstance(at, Sym) for at in term.args[1:])


def is_granted(hypothesis: Term, bound: Fraction | None, is_named_b: bool = True) -> bool:
    """Whether it says only what is true of every law of losses in [0, `bound`]."""
    match [*_leading_loops(with_column_means(hypothesis))][-1]:
        case Op("and", parts):
            return all(is_granted(part, bound, is_named_b) for part in parts)
        case Op("le", (low, high)) | Op("ge", (high, low)) if bound is not None:
            is_limit = high.value >= bound if isinstance(high, Num) else is_named_b and high == NAMES["B"]
            return (low == ZERO and _is_a_loss(high)) or (_is_a_loss(low) and is_limit)
        case Op("independent", (family,)):
            return family == _L
        case Op("eq", (Op("E", (Op("at", (family, _, column)),)), risk)) if family == _L:
            return risk == op("at", NAMES["R"], column)
        case Op("eq", (left, right)):
            return left == right
    return False


def _for_first_row(hypothesis: Term) -> tuple[Term, list[str]]:
    """Without its loop over the rows, since they all have one law. Also the variables of its other leading loops."""
    loops = [loop for loop in _leading_loops(hypothesis) if isinstance(loop, Bind) and loop.name == "all"]
    for loop in loops:
        only_as_row = loop.var.name not in names_in(substitute(loop.body, {_L: lambda _, column: column}))
        if (loop.lo, loop.hi, loop.condition) == (ZERO, _N, TRUE) and only_as_row and "L" in names_in(loop.body):
            rows = {
                part.args[1]
                for part in subterms(loop.body)
                if isinstance(part, Op) and part.args[:1] == (_L,) and part.args[1:]
            }
            if rows == {loop.var}:
                first = substitute(loop.body, {loop.var: ZERO})
                hypothesis = rewritten(hypothesis, lambda part, loop=loop, first=first: first if part == loop else part)  # type: ignore[misc]
                break
    return hypothesis, [loop.var.name for loop in loops]
