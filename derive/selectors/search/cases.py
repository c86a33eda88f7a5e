"""The search for a case: fresh batches of many shapes and kinds, and now and then a climb from the tightest of them.

Small shapes get most of the time. Large ones have a fixed share of it, and random numbers of their own.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from derive.refuter import CannotTell
from derive.selectors.calls.calling import Answers, Defect, TooSlow
from derive.selectors.findings import FEW_CASES, SelectorFinding
from derive.selectors.search.matrices import generate, photo_finish, pick, with_failures
from derive.selectors.search.mutations import mutate, resize
from derive.selectors.search.probe import Probe, inconsistencies
from derive.selectors.search.shapes import Dimensions, ShapeCosts, around, deck, landmarks, large_shape, shape, size
from derive.selectors.search.sizes_in_code import sizes_in_code
from derive.selectors.space import Array, CaseBatch, Indices, is_small, join

LARGEST_BATCH = 256
BATCH_CELLS = 40_000
SURVIVORS = 6
GENERATIONS = 40
STALLS = 4
# The shares of the time for shapes with many rows or many columns, and for those with both.
LARGE_SHARES = {False: 0.13, True: 0.07}
# After the first second the small shapes are well covered, and those shares grow by this factor.
LATER = 2
# No large shape makes the claim loop over more than this, since the exact evaluator must follow.
LONGEST_LOOP = 100_000
_LARGE_BATCH_SECONDS = 0.004
_CLIMBED_CELLS = 200_000
_BATCHES_BEFORE_ANCHORS = 24
_OPENING = ((1, 2), (2, 2), (3, 3), (1, 1), (4, 4), (5, 2))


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


class CaseSearch:
    """Runs until a case is confirmed to fail, or to the deadline. It keeps one case of each kind of defect."""

    def __init__(self, probe: Probe, rng: Generator, seconds: float, weighs_evidence: bool = True) -> None:
        self.probe, self.selector, self.space, self.rng = probe, probe.selector, probe.space, rng
        self.clock, self.allowed = self.selector.clock, probe.preconditions.shapes
        self.start = self.clock.now()
        self.deadline = self.start + seconds
        self.found: tuple[CaseBatch, SelectorFinding] | None = None
        self.defects: dict[str, tuple[CaseBatch, Defect]] = {}
        self.met = self.batches = 0
        self.telling = 0 if weighs_evidence else FEW_CASES
        self.largest = 0, 0
        self.lengths, self.widths = (deck(rng, limit) for limit in self.space.small)
        self.edges, self.costs = sizes_in_code(self.selector.function), ShapeCosts()
        self.large_rng, self.other_rng = rng.spawn(2)
        self.spent = dict.fromkeys(LARGE_SHARES, 0.0)
        self.planned = {both: landmarks(self.space, self.edges, both) for both in LARGE_SHARES}
        self.is_anchored = False

    @property
    def over(self) -> bool:
        return self.found is not None or self.clock.now() > self.deadline

    def run(self, starts: Iterable[CaseBatch] = ()) -> None:
        for start in starts:
            if self.found is None and (elite := self.attempt(start, self.rng)):
                self.climb(elite, self.rng)
        while self.allowed:
            elites = [elite for _ in range(12) if (elite := self.fresh())]
            if self.over:
                return
            if elites:
                # Scores on a plateau say little, so the start is not always the very best.
                self.climb(pick(self.rng, sorted(elites, key=lambda elite: elite.scores[0])[:3]), self.rng)
            if self.batches >= _BATCHES_BEFORE_ANCHORS and self.telling < FEW_CASES and not self.is_anchored:
                self.is_anchored = True
                self.probe.anchor(lambda: self.over)
            for both in LARGE_SHARES if not is_small(self.space.max_n, self.space.max_m) else ():
                self.go_large(both)

    def count(self, n: int, M: int) -> int:
        """Batches start small, so that a slow selector still meets many kinds of them."""
        if is_small(n, M):
            return max(2, min(4 + self.batches // 2, LARGEST_BATCH, BATCH_CELLS // (n * M)))
        count = BATCH_CELLS // max(n * M, self.probe.loop_size(n, M)) + (n * M <= BATCH_CELLS)
        return max(1, min(count, LARGEST_BATCH // 4, int(_LARGE_BATCH_SECONDS / max(self.costs.foreseen(n, M), 1e-9))))

    def fresh(self) -> Elite | None:
        if self.found or (self.batches and self.over):
            return None
        return self.attempt(self.generated(*self.small_shape(), self.rng, is_planned=self.batches < 2), self.rng)

    def generated(self, n: int, M: int, rng: Generator, is_planned: bool = False) -> CaseBatch:
        """Where only a few cases can be afforded, they are mostly of the kind that shows the most faults."""
        is_close = not is_small(n, M) and (is_planned or rng.random() < (0.5 if n * M > BATCH_CELLS else 0.15))
        count = self.count(n, M)
        if is_planned and n * M <= BATCH_CELLS and self.costs.foreseen(n, M) <= 2 * _LARGE_BATCH_SECONDS:
            count = max(count, 7)
        arguments = rng, self.space, count, n, M, self.selector.takes_pen
        batch = self.probe.aimed(
            photo_finish(*arguments, self.probe.allowances) if is_close else generate(*arguments), rng
        )
        return with_failures(rng, batch) if self.space.failures and rng.random() < 0.35 else batch

    def small_shape(self) -> Dimensions:
        """The first few are tiny, since most faults show there, and a tiny case is quick to shrink."""
        rng, (max_n, max_m) = self.rng, self.space.small
        reach = 2 + self.batches**2 // 2
        n, M = shape(rng, min(max_n, reach), min(max_m, reach))
        if self.batches < len(_OPENING):
            n, M = min(_OPENING[self.batches][0], max_n), min(_OPENING[self.batches][1], max_m)
        elif reach > max_n and n != M:
            dice = rng.random()
            n = next(self.lengths) if dice < 0.5 else max_n if dice < 0.62 else n
            M = next(self.widths) if 0.35 < dice < 0.53 else max_m if 0.6 < dice < 0.67 else M
            if self.edges and self.other_rng.random() < 0.2:
                rows, columns = (around(self.other_rng, pick(self.other_rng, self.edges)) for _ in range(2))
                n, M = pick(self.other_rng, ((rows, M), (n, columns), (rows, columns)))
                n, M = min(n, max_n), min(M, max_m)
        if self.probe.anchors and rng.random() < 0.5:
            M = pick(rng, list(self.probe.anchors))
        return (n, M) if self.allowed.allows(n, M) else self.allowed.small(rng)

    def go_large(self, both: bool) -> None:
        """Spends what is due to this kind of large shape."""
        rng, share, planned = self.large_rng, LARGE_SHARES[both], self.planned[both]

        def due(now: float) -> float:
            return share * (now - self.start + (LATER - 1) * max(now - self.start - 1, 0)) - self.spent[both]

        while not self.over and due(began := self.clock.now()) > 0:
            if not planned and rng.random() < 0.3:
                planned.append(pick(rng, landmarks(self.space, self.edges, both)))
            wanted = planned.pop(0) if (is_planned := bool(planned)) else large_shape(rng, self.space, self.edges, both)
            n, M = self.allowed.near(*(step := self.costs.within(*wanted, self.time_for_a_call(began))))
            # An unplanned shape must leave room for others.
            room = min(due(self.deadline), self.deadline - began) / (1 if is_planned else 4)
            if self.costs.foreseen(*wanted) <= room and self.probe.loop_size(n, M) <= LONGEST_LOOP:
                known = self.costs.foreseen(*wanted, 2)
                elite = self.attempt(self.generated(n, M, rng, is_planned), rng)
                if is_planned and step != wanted and self.costs.foreseen(*wanted, 2) < known / 2:
                    planned.insert(0, wanted)
                if elite and n * M <= BATCH_CELLS // 4 and rng.random() < 0.06:
                    self.climb(elite, rng)
            else:
                self.clock.charge(0)
            self.spent[both] += self.clock.now() - began

    def time_for_a_call(self, now: float) -> float:
        return min(self.deadline - now, (self.deadline - self.start) / 4, self.selector.patience / 3)

    def climb(self, elite: Elite, rng: Generator) -> None:
        stalls = 0
        for _ in range(GENERATIONS):
            if self.over or stalls >= STALLS:
                return
            parents = np.arange(self.count(elite.batch.n, elite.batch.M)) % len(elite.batch)
            arguments = elite.batch[parents], elite.chosen[parents], self.selector.takes_pen
            children, record = self.attempt(mutate(rng, self.space, *arguments), rng), elite.scores[0]
            elite = children + elite if children else elite
            stalls = 0 if elite.scores[0] < record - 0.01 * abs(record) else stalls + 1
            if stalls == STALLS - 1 and (grown := self.grown(elite, rng)) and grown.scores[0] < elite.scores[0]:
                elite, stalls = grown, 0

    def grown(self, elite: Elite, rng: Generator) -> Elite | None:
        """Many faults grow with the number of rows or of columns."""
        (max_n, max_m), n, M = self.space.small, elite.batch.n, elite.batch.M
        if self.over or not is_small(n, M):
            return None
        n, M = pick(rng, ((max_n, M), (n, max_m), (size(rng, max_n, 1), M)))
        return self.attempt(resize(rng, self.space, elite.batch, n, M), rng)

    def attempt(self, batch: CaseBatch, rng: Generator) -> Elite | None:
        try:
            return self.judged(batch, rng)
        except (TooSlow, CannotTell):
            if is_small(batch.n, batch.M):
                raise
            self.costs.rule_out(batch.n, batch.M)
            return None

    def judged(self, batch: CaseBatch, rng: Generator) -> Elite | None:
        self.batches += 1
        began, count = self.clock.now(), len(batch)
        if not len(batch := self.probe.preconditions.fitted(batch, rng)):
            self.clock.charge(0, count * batch.n * batch.M)
            self.costs.note(batch.n, batch.M, (self.clock.now() - began) / count)
            return None
        answers = self.selector.answer(batch, self.deadline)
        screen = self.probe.screen(answers, rng)
        self.costs.note(batch.n, batch.M, (self.clock.now() - began) / len(answers.batch))
        self.largest = max(self.largest[0], batch.n), max(self.largest[1], batch.M)
        self.note(answers, answers.defects)
        is_light = batch.n * batch.M <= _CLIMBED_CELLS
        if self.batches % 4 == 0 and is_light and "inconsistent" not in self.defects:
            sample = answers[:8]
            self.note(sample, inconsistencies(self.selector, sample, self.deadline))
        self.met += screen.met
        self.found = self.probe.first_confirmed(screen)
        if screen.met and self.telling < FEW_CASES and not self.found:
            self.telling += self.probe.telling(answers, self.other_rng)
        return (
            Elite(screen.batch, answers.chosen, screen.scores).best()
            if is_light and screen.scores is not None
            else None
        )

    def note(self, answers: Answers, defects: dict[int, Defect]) -> None:
        for k, defect in defects.items():
            if defect.kind not in self.defects:
                self.defects[defect.kind] = answers.batch[[k]], defect
