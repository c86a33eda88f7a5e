"""What the search and the shrinker need to know about a property, and the properties of any selector."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from derive.selectors.calls.calling import NO_ANSWER, Answers, Defect, NeverReturned, Selector
from derive.selectors.findings import Example, SelectorFinding
from derive.selectors.search.matrices import scales, with_means
from derive.selectors.search.preconditions import Preconditions
from derive.selectors.space import Array, CaseBatch, Mask, is_small

_CONFIRMATIONS = 3
_QUICK_LOOP = 2000


@dataclass(frozen=True)
class Screen:
    """A look at a batch in floating point. A lower score is a case that is closer to failing."""

    batch: CaseBatch
    suspects: Mask
    scores: Array | None = None
    met: int = 0


class Probe(ABC):
    def __init__(self, selector: Selector, preconditions: Preconditions) -> None:
        self.selector, self.space, self.preconditions = selector, selector.space, preconditions
        # The small numbers in the claim, as shares of the largest loss.
        self.allowances: list[float] = []
        self.anchors: dict[int, list[Fraction]] = {}

    @abstractmethod
    def screen(self, answers: Answers, rng: Generator, thorough: bool = False) -> Screen:
        """Quick and fallible."""

    @abstractmethod
    def confirm(self, case: CaseBatch) -> SelectorFinding | None:
        """Runs one case afresh, and judges it exactly."""

    @abstractmethod
    def would_fail(self, answers: Answers, rng: Generator) -> Mask:
        """Where these answers, which the selector did not give, would be wrong."""

    def loop_size(self, n: int, M: int) -> int:
        """The work that judging a case takes, besides calling the selector."""
        return 1

    def anchor(self, over: Callable[[], bool]) -> None:  # noqa: B027
        """Works out `anchors`: for a few numbers of candidates, risks that meet the hypotheses."""

    def aimed(self, batch: CaseBatch, rng: Generator) -> CaseBatch:
        """The cases with their means moved close to the anchor, if there is one."""
        if batch.M not in self.anchors:
            return batch
        R = np.array(self.anchors[batch.M], dtype=float) / self.space.top
        means = R + scales(rng, 12, (len(batch), 1)) * rng.uniform(-1, 1, batch.pen.shape)
        return replace(batch, L=with_means(rng, batch.L, means, self.space.finest(batch.n))).legal(self.space)

    def telling(self, answers: Answers, rng: Generator) -> int:
        """In how many cases some answer would have been wrong. The others are no evidence."""
        batch = answers.batch
        if batch.M == 1:
            return 0
        first = np.zeros(len(batch), dtype=np.int64)
        worst = batch.means.argmax(axis=1), (batch.means + batch.pen).argmax(axis=1)
        others = (*worst, first, first + batch.M - 1, rng.integers(batch.M, size=len(batch)), first + batch.M)
        return int(np.any([self.would_fail(Answers(batch, other, {}), rng) for other in others], axis=0).sum())

    def explain(self, case: CaseBatch) -> SelectorFinding | None:
        """Like `confirm`, for the case that will be reported."""
        return self.confirm(case)

    def described(self, finding: SelectorFinding) -> SelectorFinding:
        """The finding with the words that `confirm` may leave out to save time."""
        return finding

    def first_confirmed(self, screen: Screen) -> tuple[CaseBatch, SelectorFinding] | None:
        cases = (screen.batch[[k]] for k in np.flatnonzero(screen.suspects)[:_CONFIRMATIONS].tolist())
        return next(((case, finding) for case in cases if (finding := self.confirm(case))), None)

    def failing(self, batch: CaseBatch, rng: Generator, deadline: float) -> CaseBatch | None:
        """The first case that fails. Where exact arithmetic would be slow, a suspect is taken on trust."""
        if not len(batch := self.preconditions.admitted(batch)):
            return None
        screen = self.screen(self.selector.answer(batch, deadline), rng, thorough=True)
        if not is_small(batch.n, batch.M) and self.loop_size(batch.n, batch.M) > _QUICK_LOOP:
            return screen.batch[[int(screen.suspects.argmax())]] if screen.suspects.any() else None
        found = self.first_confirmed(screen)
        return found[0] if found else None

    def example(self, case: CaseBatch, jhat: int = NO_ANSWER, R: list[Fraction] | None = None) -> Example:
        pen = self.space.exact(case.pen[0]) if self.selector.takes_pen else None
        seed = int(case.seeds[0]) if self.selector.takes_rng else None
        return Example(case.shown(self.space.top)[0], self.space.top, pen, R, seed, None if jhat == NO_ANSWER else jhat)


def inconsistencies(selector: Selector, first: Answers, deadline: float = math.inf) -> dict[int, Defect]:
    """Where a second run of the cases gives another index. It goes backwards, to upset any hidden state."""
    order = np.arange(len(first.batch))[::-1]
    again = selector.answer(first.batch[order], deadline).chosen.tolist()
    runs = zip(order.tolist(), first.chosen[order].tolist(), again, strict=False)
    return {
        k: Defect("inconsistent", f"it returned {a} and then {b} on the same input")
        for k, a, b in runs
        if a != b and NO_ANSWER not in (a, b)
    }


class DefectProbe(Probe):
    """Looks for one kind of misbehaviour."""

    REPEATS = 12

    def __init__(self, selector: Selector, preconditions: Preconditions, kind: str) -> None:
        super().__init__(selector, preconditions)
        self.kind = kind

    def defects(self, answers: Answers, repeats: int) -> dict[int, Defect]:
        if self.kind == "inconsistent":
            return next(filter(None, (inconsistencies(self.selector, answers) for _ in range(repeats))), {})
        return {k: defect for k, defect in answers.defects.items() if defect.kind == self.kind}

    def screen(self, answers: Answers, rng: Generator, thorough: bool = False) -> Screen:
        return Screen(answers.batch, np.isin(np.arange(len(answers.batch)), list(self.defects(answers, 1))))

    def would_fail(self, answers: Answers, rng: Generator) -> Mask:
        return ~answers.valid

    def failing(self, batch: CaseBatch, rng: Generator, deadline: float) -> CaseBatch | None:
        try:
            return super().failing(batch, rng, deadline)
        except NeverReturned as hang:
            if self.kind != hang.defect.kind:
                raise
            return hang.case

    def confirm(self, case: CaseBatch) -> SelectorFinding | None:
        try:
            answers = self.selector.answer(case)
            defect, jhat = self.defects(answers, self.REPEATS).get(0), int(answers.chosen[0])
        except NeverReturned as hang:
            defect, jhat = hang.defect, NO_ANSWER
        return SelectorFinding(defect.kind, defect.message, self.example(case, jhat)) if defect else None
