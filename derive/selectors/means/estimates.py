"""Estimates the means of a claim from samples, and from them how far the claim is from failing."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from derive.refuter.batch import Batch as Floats
from derive.selectors.findings import MeanEstimate
from derive.selectors.guarantee import names_in
from derive.selectors.means.intervals import least_chance, least_mean
from derive.selectors.means.lifting import LiftedClaim, LiftedMean
from derive.selectors.space import Array, Indices
from derive.terms import Term, num, substitute

_MOST_SHOWN = 6


@dataclass(frozen=True)
class Draws:
    """`arrays` has a value of each drawn name for each sample, and `chosen` the answers, as (samples, repeats).

    With `chances`, the samples are all that there can be.
    """

    arrays: Mapping[str, Any]
    chosen: Indices
    chances: Array | None = None


@dataclass(frozen=True)
class ClaimEstimate:
    """The claim's slack at the estimates, and at the ends of their intervals that are best and worst for it.

    For a claim about each sample, these are for `sample`, the losses on which it came nearest to failing.
    `event_slacks` are the least and the greatest slack that any draw left in the claim's `event`.
    """

    slack: float
    best: float
    worst: float
    sides: tuple[float, ...] = ()
    means: tuple[MeanEstimate, ...] = ()
    sample: Array | None = None
    event_slacks: tuple[float, float] = (math.inf, -math.inf)


class _Moments:
    def __init__(self) -> None:
        self.count = 0.0
        self.total: Any = 0.0
        self.squares: Any = 0.0

    def add(self, values: Array, weights: Array | None = None) -> _Moments:
        """Along the first axis."""
        weighted = values if weights is None else values * weights[:, None]
        self.count += len(values) if weights is None else weights.sum()
        self.total, self.squares = self.total + weighted.sum(axis=0), self.squares + (weighted * values).sum(axis=0)
        return self

    @property
    def mean(self) -> Any:
        return self.total / self.count

    @property
    def variance(self) -> Any:
        return np.maximum(self.squares / self.count - self.mean**2, 0)


class Estimation:
    """Takes `claim.passes` passes over samples: `add` each batch of them, and then `end_pass`.

    All the intervals hold together, except with chance `error`, for up to `planned` samples. With no `error` they
    reach one standard error each way. If `approximate`, a mean with no known limits gets a normal interval.
    """

    def __init__(
        self,
        claim: LiftedClaim,
        fixed: Mapping[str, Any],
        planned: int,
        error: float | None = None,
        approximate: bool = False,
    ) -> None:
        self.claim, self.known, self.planned, self.error = claim, dict(fixed), planned, error
        self.approximate, self.level = approximate, 0
        self.approximated: set[str] = set()
        self.shapes = {mean.name: tuple(self._size(size) for size in mean.sizes) for mean in claim.means}
        self.moments = {mean.name: [_Moments() for _ in range(3 if mean.ends else 1)] for mean in claim.means}
        self.is_exact = False
        self.nearest: ClaimEstimate | None = None
        self.event_slacks = ClaimEstimate.event_slacks

    def _size(self, size: Term) -> int:
        return max(int(np.nan_to_num(Floats(self.known).value(size)[0])), 1)

    def add(self, draws: Draws) -> None:
        arrays = self.known | dict(draws.arrays)
        self.is_exact = draws.chances is not None
        if self.claim.event and not self.level:
            slacks = Floats(arrays | {"jhat": draws.chosen}).slack(self.claim.event)
            self.event_slacks = min(self.event_slacks[0], slacks.min()), max(self.event_slacks[1], slacks.max())
        for mean in self.claim.means:
            if mean.is_conditional and mean.level <= self.level:
                tables = self._tables(mean, arrays, draws.chosen)
                arrays |= self._interval(mean, [_Moments().add(table.swapaxes(0, 1)) for table in tables], arrays)
            elif not mean.is_conditional and mean.level == self.level:
                tables = self._tables(mean, arrays, draws.chosen)
                for moments, table in zip(self.moments[mean.name], tables, strict=True):
                    moments.add(table.sum(axis=1) / table.shape[1], draws.chances)
        if self.claim.is_sure and self.level == self.claim.passes - 1:
            found = self._judged(arrays | {"jhat": draws.chosen})
            self.nearest = found if self.nearest is None or not found.best >= self.nearest.best else self.nearest

    def end_pass(self) -> None:
        for mean in self.claim.means:
            if not mean.is_conditional and mean.level == self.level:
                self.known |= self._interval(mean, self.moments[mean.name], self.known)
        self.level += 1

    def so_far(self) -> ClaimEstimate:
        """For a claim that takes one pass, which may then go on."""
        self.end_pass()
        self.level = 0
        return self.result()

    def result(self) -> ClaimEstimate:
        return replace(self.nearest or self._judged(self.known), event_slacks=self.event_slacks)

    def _tables(self, mean: LiftedMean, arrays: Mapping[str, Any], chosen: Indices) -> list[Array]:
        return [self._table(mean, term, arrays, chosen) for term in (mean.body, *(mean.ends or ()))]

    def _table(self, mean: LiftedMean, term: Term, arrays: Mapping[str, Any], chosen: Indices) -> Array:
        """The term's values, as (samples, repeats, members of the mean)."""
        (samples, repeats), members = chosen.shape, math.prod(shape := self.shapes[mean.name])
        places = {f"index {k}": np.tile(axis.ravel(), repeats)[None] for k, axis in enumerate(np.indices(shape))}
        values = Floats({**arrays, **places, "jhat": chosen.repeat(members, axis=1)}).value(term)
        return np.broadcast_to(values.reshape(len(values), -1), (samples, repeats * members)).reshape(
            samples, repeats, -1
        )

    def _interval(self, mean: LiftedMean, moments: list[_Moments], arrays: Mapping[str, Any]) -> dict[str, Array]:
        point, low, high = moments if mean.ends else moments * 3
        if self.is_exact and not mean.is_conditional:
            ends = low.mean, high.mean
        elif self.error is None:
            ends = low.mean - np.sqrt(low.variance / low.count), high.mean + np.sqrt(high.variance / high.count)
        else:
            nobody = np.zeros((len(point.mean) if mean.is_conditional else 1, 1), dtype=np.int64)
            least, most = (self._table(mean, limit, arrays, nobody)[:, 0] for limit in mean.limits)
            ends = self._end(mean, low, least, 1), self._end(mean, high, most, -1)
        names, shape = (mean.name, f"{mean.name} low", f"{mean.name} high"), (-1, *self.shapes[mean.name])
        return {name: np.reshape(values, shape) for name, values in zip(names, (point.mean, *ends), strict=True)}

    def _end(self, mean: LiftedMean, moments: _Moments, limit: Array, way: int) -> Any:
        """The end of the interval that lies towards `limit`, which is below the values if `way` is 1."""
        intervals = (
            len(self.claim.means) * math.prod(self.shapes[mean.name]) * (self.planned if mean.is_conditional else 1)
        )
        tail, distance = (self.error or 0) / 2 / intervals, way * (moments.mean - limit)
        # Over several answers to one sample, an event about the answer counts as a share, not as 0 or 1.
        is_shared = self.claim.repeats and not mean.is_conditional and "jhat" in names_in(mean.body)
        if mean.is_chance and not is_shared and distance.size == 1 and np.isfinite(distance).all():
            return limit + way * least_chance(round(distance.item() * moments.count), round(moments.count), tail)
        with np.errstate(invalid="ignore"):
            bounded = limit + way * least_mean(distance, moments.variance, moments.count, tail)
        if self.approximate and not np.isfinite(limit).all():
            self.approximated.add(mean.name)
            reach = -NormalDist().inv_cdf(tail) * np.sqrt(moments.variance / max(moments.count - 1, 1))
            return np.where(np.isfinite(limit), bounded, moments.mean - way * reach)
        return np.where(np.isfinite(limit), bounded, -way * np.inf)

    def _judged(self, arrays: Mapping[str, Any]) -> ClaimEstimate:
        floats = Floats(arrays)
        slacks = floats.slack(self.claim.claim)
        best = slacks if self.is_exact and not self.claim.repeats else floats.slack(self.claim.possibly)
        k = int(best.argmin())
        sample = arrays["L"][k].copy() if self.claim.is_sure else None
        if self.error is None:
            return ClaimEstimate(float(slacks[k]), float(best[k]), -math.inf, sample=sample)
        repeat = int(np.argmin(floats.value(self.claim.gap)[k])) if self.claim.sides else 0
        sides = tuple(float(np.resize(floats.value(side)[k], repeat + 1)[repeat]) for side in self.claim.sides)
        worst, means = float(floats.slack(self.claim.surely).min()), self._shown(arrays, k)
        return ClaimEstimate(float(slacks[k]), float(best[k]), worst, sides, means, sample)

    def _shown(self, arrays: Mapping[str, Any], k: int) -> tuple[MeanEstimate, ...]:
        """Of a family of means, only the largest and the smallest few."""
        shown = []
        for mean in (mean for mean in self.claim.means if mean.name in arrays):
            value, low, high = (arrays[mean.name + end][k * mean.is_conditional] for end in ("", " low", " high"))
            order = np.argsort(value, axis=None).tolist()
            for member in sorted({*order[: _MOST_SHOWN // 2], *order[-_MOST_SHOWN // 2 :]}):
                at = np.unravel_index(member, np.shape(value))
                term = substitute(mean.written, {var: num(int(j)) for var, j in zip(mean.indices, at, strict=True)})
                estimate, least, most = (float(np.asarray(part)[at]) for part in (value, low, high))
                shown.append(MeanEstimate(str(term), estimate, least, most, mean.name in self.approximated))
        return tuple(shown)
