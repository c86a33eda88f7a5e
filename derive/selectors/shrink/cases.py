"""Makes a failing case small and round.

Hypothesis needs minutes for a matrix of two thousand entries, so whole batches of simpler cases are tried first:
fewer columns, fewer rows, coarser numbers, and new cases of smaller shapes. Hypothesis then finishes what is left.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from derive.refuter import CannotTell
from derive.selectors.calls.calling import NeverReturned, TooSlow
from derive.selectors.search.matrices import generate, with_means
from derive.selectors.search.probe import Probe
from derive.selectors.search.shapes import shape
from derive.selectors.space import RESOLUTION, SMALL_M, Array, CaseBatch, Mask, is_small, join, on_grid

_CELLS_AT_ONCE = 200_000
_CELLS_FOR_HYPOTHESIS = 48


class _Enough(BaseException):
    """Ends a run of Hypothesis, which would take an `Exception` for a failing test."""


def digits(values: Array) -> Array:
    """How many binary digits each value has after the point."""
    ticks = ((values - np.floor(values)) * 2.0**RESOLUTION).astype(np.int64) | 1 << RESOLUTION
    return RESOLUTION - np.log2(ticks & -ticks)


def clutter(batch: CaseBatch) -> Array:
    """How hard each case is to read."""
    values = np.concatenate([batch.L.reshape(len(batch), -1), batch.pen], axis=1)
    lengths = digits(values)
    changes = (batch.L[:, 1:] != batch.L[:, :-1]).sum(axis=(1, 2))
    failures = (
        0
        if batch.failed is None
        else 4 * batch.unfit.sum(axis=1) + (batch.failed ^ batch.unfit[:, None]).any(axis=(1, 2))
    )
    return (
        failures
        + lengths.max(axis=1)
        + lengths.sum(axis=1)
        + np.log2(1 + np.ceil(values)).sum(axis=1) / 4
        + changes / 8
    )


def _runs(size: int, length: int) -> Iterator[Mask]:
    places = np.arange(size)
    return ((start <= places) & (places < start + length) for start in range(0, size, length))


def _gathered(cases: Iterator[CaseBatch]) -> Iterator[CaseBatch]:
    """Cases of one shape, in batches that are small enough to keep to the deadline."""
    for first in cases:
        others = list(islice(cases, _CELLS_AT_ONCE // first.L.size))
        yield join([first, *others]) if others else first


def _halvings(size: int) -> list[int]:
    return [size >> k for k in range(size.bit_length())]


def _variations(case: CaseBatch, L: Array | None = None, pen: Array | None = None) -> CaseBatch:
    copies = case[[0] * len(L if L is not None else pen)]  # type: ignore[arg-type]
    return replace(copies, L=copies.L if L is None else L, pen=copies.pen if pen is None else pen)


class Shrinker:
    def __init__(self, probe: Probe, case: CaseBatch, rng: Generator, seconds: float) -> None:
        self.probe, self.space, self.case, self.rng = probe, probe.space, case, rng
        self.deadline = probe.selector.clock.now() + seconds

    def run(self, rounds: int = 3) -> CaseBatch:
        with contextlib.suppress(_Enough, NeverReturned, TooSlow, CannotTell):
            if not is_small(self.case.n, self.case.M):
                self.flatten()
            self.reduce()
            for _ in range(rounds):
                before = self.case
                self.improve(self.newcomers())
                if self.case is before:
                    break
                self.reduce()
            if rounds and self.case.L.size <= _CELLS_FOR_HYPOTHESIS:
                self.finish()
        return self.case

    def flatten(self) -> None:
        """A large case may stay large. It is easy to read if its columns are constant, or have only two values."""
        case = self.case
        is_behind = 1.0 * (case.means > case.means.min())
        for L in (is_behind[:, None], case.means[:, None], np.rint(case.L)):
            flat = replace(case, L=np.broadcast_to(L, case.L.shape)).legal(self.space)
            if self.probe.selector.clock.now() > self.deadline:
                raise _Enough
            if found := self.probe.failing(flat, self.rng, self.deadline):
                self.case = found
                return

    def reduce(self) -> None:
        while True:
            while self.improve(self.smaller()):
                pass
            if not self.improve(self.rounder()):
                return

    def improve(self, batches: Iterable[CaseBatch]) -> bool:
        """Moves to the simplest failing case of each batch in turn. The batches may depend on those moves."""
        before = self.case
        for batch in batches:
            if self.probe.selector.clock.now() > self.deadline:
                raise _Enough
            batch, is_smaller = batch.legal(self.space), batch.L[0].size < self.case.L.size
            if len(batch) > 1 or not is_smaller:
                order = (costs := clutter(batch)).argsort(kind="stable")
                batch = batch[order if is_smaller else order[costs[order] < clutter(self.case)[0]]]
            if len(batch) and (found := self.probe.failing(batch, self.rng, self.deadline)):
                self.case = found
        return self.case is not before

    def until_moved(self, cases: Iterator[CaseBatch]) -> Iterator[CaseBatch]:
        """Changes to the present case, for as long as it stays the present one."""
        case = self.case
        for batch in _gathered(cases):
            yield batch
            if self.case is not case:
                return

    def keeps(self, size: int, length: int) -> list[Mask]:
        """Ways to drop `length` of `size` places: in runs, and at random. A large case gets fewer."""
        places, ways = np.arange(size), max(2, min(16, _CELLS_AT_ONCE // self.case.L.size))
        starts = np.unique(np.linspace(0, size - length, ways).astype(int))[::-1]
        runs = [(places < start) | (start + length <= places) for start in starts]
        return runs + [self.rng.permutation(size) >= length for _ in range(ways // 2 if size > 3 else 0)]

    def smaller(self) -> Iterator[CaseBatch]:
        allows = self.probe.preconditions.shapes.allows
        if self.case.M > SMALL_M and allows(self.case.n, 2):
            yield from self.until_moved(self.pairs())
        for length in [self.case.M - 2, *_halvings(self.case.M // 2)]:
            if 0 < length < (case := self.case).M and allows(case.n, case.M - length):
                yield from self.until_moved(map(case.columns, self.keeps(case.M, length)))
        for length in [self.case.n - 1, *_halvings(self.case.n // 2), 3, 2]:
            if 0 < length < (case := self.case).n and allows(case.n - length, case.M):
                yield from self.until_moved(self.with_fewer_rows(case, length))

    def pairs(self) -> Iterator[CaseBatch]:
        """The best column beside one other. Among hundreds, chance would not keep it."""
        case = self.case
        best, chosen = int(case.means[0].argmin()), int(self.probe.selector.answer(case).chosen[0])
        others = {min(max(chosen, 0), case.M - 1), 0, case.M - 1} - {best}
        return (case.columns(np.sort([best, other])) for other in sorted(others))

    def with_fewer_rows(self, case: CaseBatch, length: int) -> Iterator[CaseBatch]:
        for fewer in _gathered(map(case.rows, self.keeps(case.n, length))):
            yield fewer
            yield replace(fewer, L=with_means(self.rng, fewer.L, case.means, self.space.finest(fewer.n)))

    def rounder(self) -> Iterator[CaseBatch]:
        yield from self.until_moved(self.coarser(self.case))
        yield from self.rounded_penalties()
        if self.case.failed is not None:
            yield replace(self.case, failed=np.broadcast_to(self.case.unfit[:, None], self.case.L.shape))
            yield replace(self.case, failed=None)
        if self.case.L.size > _CELLS_AT_ONCE:
            return
        for width in _halvings(self.case.M):
            for columns in _runs(self.case.M, width):
                yield from self.rounded(columns)
        for height in _halvings(self.case.n // 2):
            by_column = -(-self.case.n // height) * self.case.M * self.case.L.size <= _CELLS_AT_ONCE // 20
            for rows in _runs(self.case.n, height):
                for columns in _runs(self.case.M, 1 if by_column else self.case.M):
                    yield from self.rounded(rows[:, None] & columns)

    def coarser(self, case: CaseBatch) -> Iterator[CaseBatch]:
        """The whole case on each coarser grid: as it is, moved, stretched, sorted, or with constant columns."""
        grids = range(int(max(digits(case.L).max(), digits(case.pen).max())))
        low, span = case.L.min(), np.ptp(case.L) or 1
        shapes = [case.L, case.L - low, case.L + 1 - low - span, (case.L - low) / span, np.sort(case.L, axis=1)]
        shapes += [low + 2 * (case.L - low), case.means[:, None].repeat(case.n, axis=1)]
        return (replace(case, L=L).legal(self.space, bits) for bits in [*grids, RESOLUTION] for L in shapes)

    def rounded(self, where: Mask) -> Iterator[CaseBatch]:
        """The case with these entries rounded, made constant, or copied from other columns."""
        L = self.case.L[0]
        ticks = 2.0 ** np.unique(np.linspace(0, (digits(L) * where).max(), 8).astype(int))[:, None, None]
        means = np.broadcast_to(self.case.means, L.shape)
        options = [way(values * ticks) / ticks for values in (L, means) for way in (np.floor, np.ceil)]
        others = [L * 0, L * 0 + 1, L * 0 + 0.5, 2 * L, 2 * L - 1, np.roll(L, 1, axis=1), np.roll(L, -1, axis=1)]
        changed, step = np.where(where, np.concatenate([others, *options]), L), _CELLS_AT_ONCE // L.size
        case = self.case
        return self.until_moved(_variations(case, L=changed[k : k + step]) for k in range(0, len(changed), step))

    def rounded_penalties(self) -> Iterator[CaseBatch]:
        for width in _halvings(self.case.M) if self.case.pen.any() and self.case.L.size <= _CELLS_AT_ONCE // 10 else ():
            for columns in _runs(self.case.M, width):
                pen = self.case.pen[0]
                options = [pen * 0, pen * 0 + 1, pen - pen.min(), pen * 2, pen / 2]
                options += [on_grid(pen, bits) for bits in range(int(digits(pen).max()))]
                yield _variations(self.case, pen=np.where(columns, options, pen))

    def newcomers(self) -> Iterator[CaseBatch]:
        """New cases no larger than the present one, since another fault may need less room."""
        for _ in range(100):
            n, M = shape(self.rng, min(2 * self.case.n, self.space.max_n), min(2 * self.case.M, self.space.max_m))
            n, M = ((n, M), (n, self.case.M), (self.case.n, M))[int(self.rng.random() * 3)]
            n, M = (n, M) if n * M <= self.case.L.size else (min(n, self.case.n), min(M, self.case.M))
            if not self.probe.preconditions.shapes.allows(n, M) or n * M > _CELLS_AT_ONCE:
                continue
            count = max(2, min(24, _CELLS_AT_ONCE // (n * M)))
            yield generate(self.rng, self.space, count, n, M, self.probe.selector.takes_pen)

    def finish(self) -> None:
        """Hands the case to Hypothesis's shrinker, as a list of ranks in the order of roundness."""
        from hypothesis import HealthCheck, Phase, Verbosity, find, settings
        from hypothesis import strategies as st
        from hypothesis.database import InMemoryExampleDatabase
        from hypothesis.errors import HypothesisException

        from derive.selectors.strategies import rank_of, ranked

        start = self.case
        ranks = [rank_of(value) for value in start.L.flat]

        def fails(drawn: tuple[int, ...]) -> bool:
            if self.probe.selector.clock.now() > self.deadline:
                raise _Enough
            case = replace(start, L=np.reshape([float(ranked(rank)) for rank in drawn], start.L.shape))
            found = self.probe.failing(case.legal(self.space), np.random.default_rng(0), self.deadline)
            if found and clutter(found) < clutter(self.case):
                self.case = found
            return found is not None

        def look(ranges: list[tuple[int, int]], condition: Callable[[tuple[int, ...]], bool], *phases: Phase) -> None:
            how = settings(database=store, phases=phases, verbosity=Verbosity.quiet, derandomize=False, deadline=None)
            strategy = st.tuples(*(st.integers(*ends) for ends in ranges))
            with contextlib.suppress(HypothesisException):
                find(
                    strategy,
                    condition,
                    settings=settings(how, suppress_health_check=list(HealthCheck)),
                    database_key=b"case",
                )

        # Hypothesis starts only from a stored example. It takes one that replays unchanged as already shrunk, so
        # the stored one has a spare entry at its end.
        store = InMemoryExampleDatabase()
        look([(rank, rank) for rank in [*ranks, 0]], lambda _: True, Phase.generate)
        look([(0, max(ranks))] * len(ranks), fails, Phase.reuse, Phase.shrink)
