"""The search: fresh batches of many shapes and kinds, and now and then a climb from the tightest of them.

The sequence of cases depends on the seed alone. The clock decides only where it ends.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from derive.selectors.calls.calling import Answers, Defect
from derive.selectors.findings import FEW_CASES, SelectorFinding
from derive.selectors.search.matrices import generate, pick
from derive.selectors.search.mutations import mutate, resize
from derive.selectors.search.probe import Probe, inconsistencies
from derive.selectors.space import Array, CaseBatch, Indices, join

LARGEST_BATCH = 112
BATCH_CELLS = 40_000
SURVIVORS = 6
GENERATIONS = 40
STALLS = 4


@dataclass(frozen=True)
class Elite:
    """The best cases of a batch, best first."""

    batch: CaseBatch
    chosen: Indices
    scores: Array

    def best(self) -> Elite:
        order = self.scores.argsort(kind="stable")[:SURVIVORS]
        return Elite(self.batch[order], self.chosen[order], self.scores[order])

    def __add__(self, other: Elite) -> Elite:
        chosen, scores = np.concatenate([self.chosen, other.chosen]), np.concatenate([self.scores, other.scores])
        return Elite(join([self.batch, other.batch]), chosen, scores).best()


def size(rng: Generator, limit: int, least: int) -> int:
    """A size up to `limit`: tiny, anywhere, at the top, or next to a power of two."""
    u = rng.random()
    choices = (
        least + 3 * u, least + 3 * u, (limit + 1) ** u, least + limit * u / 3, 1 + limit * u, 1 + limit * u,
        limit + 1 - limit * u**3 / 2, 2 ** int(1 + u * limit.bit_length()) + pick(rng, (-1, 0, 1, 1)),
    )  # fmt: skip
    return max(1, min(int(pick(rng, choices)), limit))


def shape(rng: Generator, max_n: int, max_m: int) -> tuple[int, int]:
    n, M = size(rng, max_n, 1), size(rng, max_m, 2)
    return (min(M, max_n), M) if rng.random() < 0.04 else (n, M)


def deck(rng: Generator, limit: int) -> Iterator[int]:
    """Every size up to `limit` in turn, so that a fault at one size is not left to luck."""
    while True:
        yield from (rng.permutation(limit) + 1).tolist()


class CaseSearch:
    """Runs until a case is confirmed to fail, or to the deadline. It keeps one case of each kind of defect."""

    def __init__(self, probe: Probe, rng: Generator, seconds: float) -> None:
        self.probe, self.selector, self.rng = probe, probe.selector, rng
        self.deadline = self.selector.clock.now() + seconds
        self.found: tuple[CaseBatch, SelectorFinding] | None = None
        self.defects: dict[str, tuple[CaseBatch, Defect]] = {}
        self.met = self.telling = self.batches = 0
        self.lengths, self.widths = deck(rng, probe.space.max_n), deck(rng, probe.space.max_m)

    @property
    def over(self) -> bool:
        return self.found is not None or self.selector.clock.now() > self.deadline

    def run(self, starts: Iterable[CaseBatch] = ()) -> None:
        for start in starts:
            if self.found is None and (elite := self.attempt(start)):
                self.climb(elite)
        while len(self.probe.preconditions.shapes):
            elites = [elite for _ in range(12) if (elite := self.fresh())]
            if self.over:
                return
            if elites:
                # Scores on a plateau say little, so the start is not always the very best.
                self.climb(pick(self.rng, sorted(elites, key=lambda elite: elite.scores[0])[:3]))

    def count(self, n: int, M: int) -> int:
        """Batches start small, so that a slow selector still meets many kinds of them."""
        return max(2, min(4 + self.batches // 3, LARGEST_BATCH, max(BATCH_CELLS // (n * M), 2)))

    def fresh(self) -> Elite | None:
        if self.found or (self.batches and self.over):
            return None
        n, M = self.next_shape()
        return self.attempt(generate(self.rng, self.probe.space, self.count(n, M), n, M, self.selector.takes_pen))

    def next_shape(self) -> tuple[int, int]:
        """The first few are small, since most faults show there, and a small case is quick to shrink."""
        rng, space, preconditions = self.rng, self.probe.space, self.probe.preconditions
        reach = 2 + self.batches**2 // 2
        n, M = shape(rng, min(space.max_n, reach), min(space.max_m, reach))
        if reach > space.max_n and n != M:
            dice = rng.random()
            n = next(self.lengths) if dice < 0.5 else space.max_n if dice < 0.62 else n
            M = next(self.widths) if 0.35 < dice < 0.53 else space.max_m if 0.6 < dice < 0.67 else M
        if not preconditions.allows(n, M):
            n, M = preconditions.shapes[rng.integers(len(preconditions.shapes))].tolist()
        return n, M

    def climb(self, elite: Elite) -> None:
        stalls = 0
        for _ in range(GENERATIONS):
            if self.over or stalls >= STALLS:
                return
            parents = np.arange(self.count(elite.batch.n, elite.batch.M)) % len(elite.batch)
            arguments = elite.batch[parents], elite.chosen[parents], self.selector.takes_pen
            children, record = self.attempt(mutate(self.rng, self.selector.space, *arguments)), elite.scores[0]
            elite = children + elite if children else elite
            stalls = 0 if elite.scores[0] < record - 0.01 * abs(record) else stalls + 1
            if stalls == STALLS - 1 and (grown := self.grown(elite)) and grown.scores[0] < elite.scores[0]:
                elite, stalls = grown, 0

    def grown(self, elite: Elite) -> Elite | None:
        """Many faults grow with the number of rows or of columns."""
        space, n, M = self.selector.space, elite.batch.n, elite.batch.M
        n, M = pick(self.rng, ((space.max_n, M), (n, space.max_m), (size(self.rng, space.max_n, 1), M)))
        return None if self.over else self.attempt(resize(self.rng, space, elite.batch, n, M))

    def attempt(self, batch: CaseBatch) -> Elite | None:
        self.batches += 1
        if not len(batch := self.probe.preconditions.fitted(batch, self.rng)):
            self.selector.clock.charge(0)
            return None
        answers = self.selector.answer(batch, self.deadline)
        self.note(answers, answers.defects)
        if self.batches % 4 == 0 and "inconsistent" not in self.defects:
            sample = answers[:8]
            self.note(sample, inconsistencies(self.selector, sample, self.deadline))
        screen = self.probe.screen(answers, self.rng)
        self.met += screen.met
        self.found = self.probe.first_confirmed(screen)
        if screen.met and self.telling < FEW_CASES and not self.found:
            self.telling += self.probe.telling(answers, np.random.default_rng(self.batches))
        return None if screen.scores is None else Elite(screen.batch, answers.chosen, screen.scores).best()

    def note(self, answers: Answers, defects: dict[int, Defect]) -> None:
        for k, defect in defects.items():
            if defect.kind not in self.defects:
                self.defects[defect.kind] = answers.batch[[k]], defect
