"""The laws that a guarantee in probability is tried on. Each has finitely many rows, with exact chances."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.selectors.findings import LawExample
from derive.selectors.space import TOLERANCE, Array, Indices, LossSpace

# With these grids a risk is exact in float64, and so is a column's total.
CHANCE_BITS, VALUE_BITS = 16, 24
WHOLE = 2**CHANCE_BITS
_FEW_ROWS = 16


@dataclass(frozen=True, eq=False)
class FiniteLaw:
    """`values` is (atoms, M), in [0, 1], and each column of `weights` adds up to `total`.

    If `weights` has one column, an observation is one of the rows of `values`. If it has M, each candidate draws its
    loss from its own column, independently.
    """

    values: Array
    weights: Indices
    total: int = WHOLE

    @property
    def M(self) -> int:
        return int(self.values.shape[1])

    @property
    def is_independent(self) -> bool:
        return bool(self.weights.shape[1] > 1)

    @cached_property
    def R(self) -> Array:
        return np.asarray((self.values * self.weights).sum(axis=0) / self.total)

    @cached_property
    def minimisers(self) -> Indices:
        return np.flatnonzero(self.R - self.R.min() <= TOLERANCE)

    @cached_property
    def support(self) -> tuple[Array, Array]:
        """The least and the greatest loss of each candidate."""
        possible = self.weights > 0
        return np.where(possible, self.values, np.inf).min(axis=0), np.where(possible, self.values, -np.inf).max(axis=0)

    def columns(self, which: Indices) -> FiniteLaw:
        return FiniteLaw(
            self.values[:, which], self.weights[:, which] if self.is_independent else self.weights, self.total
        )

    def column(self, j: int) -> dict[float, int]:
        """The weight of each loss of one candidate."""
        atoms: dict[float, int] = {}
        for value, weight in zip(
            self.values[:, j].tolist(), self.weights[:, j * self.is_independent].tolist(), strict=True
        ):
            atoms[value] = atoms.get(value, 0) + weight
        return {value: weight for value, weight in sorted(atoms.items()) if weight}

    def rows(self, most: int) -> dict[tuple[float, ...], Fraction] | None:
        """The chance of each row, unless there are more than `most` of them."""
        chances: dict[tuple[float, ...], Fraction] = {}
        if not self.is_independent:
            for row, weight in zip(map(tuple, self.values.tolist()), self.weights[:, 0].tolist(), strict=True):
                chances[row] = chances.get(row, 0) + Fraction(weight, self.total)
            chances = {row: chance for row, chance in sorted(chances.items()) if chance}
            return chances if len(chances) <= most else None
        varying = np.flatnonzero(np.less(*self.support)).tolist()
        if len(varying) > math.log2(most) or math.prod(len(self.column(j)) for j in varying) > most:
            return None
        for choice in product(*(self.column(j).items() for j in varying)):
            losses = self.support[0].copy()
            losses[varying] = [value for value, _ in choice]
            chances[tuple(losses.tolist())] = Fraction(math.prod(w for _, w in choice), self.total ** len(varying))
        return chances

    def can_draw(self, row: Array) -> bool:
        matches = (self.values == row) & (self.weights > 0)
        return bool(matches.any(axis=0).all() if self.is_independent else matches.all(axis=1).any())

    def coupled(self) -> FiniteLaw:
        """The law with the same columns in which they all rise and fall together."""
        cumulated = self.weights.cumsum(axis=0)
        cuts = np.union1d(cumulated, [0])
        atoms = (cuts[:-1, None, None] >= cumulated).sum(axis=1)
        return FiniteLaw(np.take_along_axis(self.values, atoms, axis=0), np.diff(cuts)[:, None], self.total)

    def sample(self, rng: Generator, count: int, n: int) -> Array:
        """`count` matrices of `n` rows."""
        if (self.weights.max(axis=0) == self.total).all():
            return np.tile(self.support[0], (count, n, 1))
        cuts, shape = self.weights.cumsum(axis=0)[:-1], (count, n, self.weights.shape[1])
        tickets = rng.integers(self.total, size=shape, dtype=np.uint16 if self.total <= WHOLE else np.int64)
        if not self.is_independent:
            atoms = sum(tickets[..., 0] >= cut for cut in cuts[:, 0].tolist()) if 0 < len(cuts) < 4 else None
            return self.values.take(
                cuts[:, 0].searchsorted(tickets[..., 0], "right") if atoms is None else atoms, axis=0
            )
        # NumPy is slow along a short last axis, so a whole matrix is treated as one row.
        tickets, L = tickets.reshape(count, -1), np.zeros((count, n * self.M))
        passed: Any = np.True_
        for cut, values in zip([*cuts, None], self.values, strict=True):
            beyond = np.False_ if cut is None else tickets >= np.tile(cut.astype(np.min_scalar_type(cut.max())), n)
            if values.any():
                L += (passed ^ beyond) * np.tile(values, n)
            passed = beyond
        return L.reshape(shape)


@dataclass(frozen=True, eq=False)
class Scenario:
    """All that is fixed while samples are drawn. With `sample`, a claim about each sample is tried on that one."""

    law: FiniteLaw
    n: int
    pen: Array
    jstar: int
    parameters: Mapping[str, Fraction] = field(default_factory=dict)
    sample: Array | None = None

    @property
    def M(self) -> int:
        return self.law.M

    def with_law(self, law: FiniteLaw) -> Scenario:
        return replace(self, law=law, jstar=self.jstar if self.jstar in law.minimisers else int(law.minimisers[-1]))

    def columns(self, which: Indices) -> Scenario:
        jstar = int((which == self.jstar).argmax())
        return replace(self, pen=self.pen[which], jstar=jstar).with_law(self.law.columns(which))

    def exact_risks(self, space: LossSpace) -> list[Fraction]:
        law, weights = self.law, np.broadcast_to(self.law.weights, self.law.values.shape).astype(object)
        return [total / law.total for total in (np.array(space.exact(law.values), dtype=object) * weights).sum(axis=0)]

    def example(self, space: LossSpace, takes_pen: bool) -> LawExample:
        law, top = self.law, Fraction(space.top)
        chances = law.rows(_FEW_ROWS if law.is_independent else len(law.values))
        columns = [
            {Fraction(value) * top: Fraction(weight, law.total) for value, weight in law.column(j).items()}
            for j in range(law.M * law.is_independent)
        ]
        return LawExample(
            self.n,
            rows=space.exact(np.array([*chances])) if chances else None,
            p=[*chances.values()] if chances else None,
            columns=columns or None,
            R=self.exact_risks(space),
            pen=space.exact(self.pen) if takes_pen else None,
            jstar=self.jstar,
            parameters=self.parameters,
            L=None if self.sample is None else space.exact(self.sample),
        )
