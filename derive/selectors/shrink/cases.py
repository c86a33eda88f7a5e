"""Makes a failing case small and round.

Hypothesis needs minutes for a matrix of two thousand entries, so whole batches of simpler cases are tried first:
fewer columns, fewer rows, coarser numbers, and new cases of smaller shapes. Hypothesis then finishes what is left.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from derive.selectors.calls.calling import NeverReturned
from derive.selectors.search.cases import shape
from derive.selectors.search.matrices import generate, with_means
from derive.selectors.search.probe import Probe
from derive.selectors.space import RESOLUTION, Array, CaseBatch, Mask, join, on_grid

_CELLS_AT_ONCE = 200_000
_CELLS_FOR_HYPOTHESIS = 48


class _Enough(BaseException):
    """Ends a run of Hypothesis, which would take an `Exception` for a failing test."""


def digits(values: Array) -> Array:
    """How many binary digits each value has after the point."""
    ticks = (values % 1 * 2.0**RESOLUTION).astype(np.int64) | 1 << RESOLUTION
    return RESOLUTION - np.log2(ticks & -ticks)


def clutter(batch: CaseBatch) -> Array:
    """How hard each case is to read."""
    values = np.concatenate([batch.L.reshape(len(batch), -1), batch.pen], axis=1)
    lengths = digits(values)
    changes = (batch.L[:, 1:] != batch.L[:, :-1]).sum(axis=(1, 2))
    return lengths.max(axis=1) + lengths.sum(axis=1) + np.log2(1 + np.ceil(values)).sum(axis=1) / 4 + changes / 8


def _runs(size: int, length: int) -> list[Mask]:
    places = np.arange(size)
    return [(start <= places) & (places < start + length) for start in range(0, size, length)]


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
        with contextlib.suppress(_Enough, NeverReturned):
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
            costs = clutter(batch := batch.legal(self.space))
            order = costs.argsort(kind="stable")
            if batch.L[0].size >= self.case.L.size:
                order = order[costs[order] < clutter(self.case)[0]]
            if len(order) and (found := self.probe.failing(batch[order], self.rng, self.deadline)):
                self.case = found
        return self.case is not before

    def keeps(self, size: int, length: int) -> list[Mask]:
        """Ways to drop `length` of `size` places: in runs, and at random."""
        places = np.arange(size)
        starts = np.unique(np.linspace(0, size - length, 16).astype(int))
        runs = [(places < start) | (start + length <= places) for start in starts]
        return runs + [self.rng.permutation(size) >= length for _ in range(8 if size > 3 else 0)]

    def smaller(self) -> Iterator[CaseBatch]:
        for length in [self.case.M - 2, *_halvings(self.case.M // 2)]:
            if 0 < length < self.case.M:
                yield join([self.case.columns(keep) for keep in self.keeps(self.case.M, length)])
        for length in [self.case.n - 1, *_halvings(self.case.n // 2), 3, 2]:
            if 0 < length < (case := self.case).n:
                fewer = join([case.rows(keep) for keep in self.keeps(case.n, length)])
                bits = self.space.finest(fewer.n)
                yield join([fewer, replace(fewer, L=with_means(self.rng, fewer.L, case.means, bits))])

    def rounder(self) -> Iterator[CaseBatch]:
        case = self.case
        grids = range(int(max(digits(case.L).max(), digits(case.pen).max())))
        low, span = case.L.min(), np.ptp(case.L) or 1
        shapes = [case.L, case.L - low, case.L + 1 - low - span, (case.L - low) / span, np.sort(case.L, axis=1)]
        shapes += [low + 2 * (case.L - low), case.means[:, None].repeat(case.n, axis=1)]
        yield join([replace(case, L=L).legal(self.space, bits) for L in shapes for bits in [*grids, RESOLUTION]])
        yield from self.rounded_penalties()
        for width in _halvings(self.case.M):
            for columns in _runs(self.case.M, width):
                yield self.rounded(columns)
        for height in _halvings(self.case.n // 2):
            runs = _runs(self.case.n, height)
            blocks = [rows[:, None] & columns for rows in runs for columns in _runs(self.case.M, 1)]
            for block in (
                blocks if len(blocks) * self.case.L.size <= _CELLS_AT_ONCE // 20 else [r[:, None] for r in runs]
            ):
                yield self.rounded(block)

    def rounded(self, where: Mask) -> CaseBatch:
        """The case with these entries rounded, made constant, or copied from other columns."""
        L = self.case.L[0]
        ticks = 2.0 ** np.unique(np.linspace(0, (digits(L) * where).max(), 8).astype(int))[:, None, None]
        means = np.broadcast_to(self.case.means, L.shape)
        options = [way(values * ticks) / ticks for values in (L, means) for way in (np.floor, np.ceil)]
        others = [L * 0, L * 0 + 1, L * 0 + 0.5, 2 * L, 2 * L - 1, np.roll(L, 1, axis=1), np.roll(L, -1, axis=1)]
        return _variations(self.case, L=np.where(where, np.concatenate([*options, others]), L))

    def rounded_penalties(self) -> Iterator[CaseBatch]:
        for width in _halvings(self.case.M) if self.case.pen.any() else ():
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
