"""How near a guarantee is to the truth: its tightest case if it held, and its least repair if it did not."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from derive.refuter import holds
from derive.selectors.calls.calling import Answers
from derive.selectors.findings import Example, Repair, SelectorFinding
from derive.selectors.search.cases import CaseSearch
from derive.selectors.search.claims import ClaimProbe, Trial
from derive.selectors.search.probe import Screen
from derive.selectors.shrink.cases import Shrinker
from derive.selectors.space import Array, CaseBatch, Mask
from derive.terms import Bind, Op, Term

_LARGEST_FACTOR = 1000
# A case with more entries takes too long to search around.
LARGEST_STUDIED = 200_000


class _AsTight(ClaimProbe):
    """Accepts the cases that keep the claim with no more slack than `limit`, so that one of them can be shrunk."""

    def __init__(self, probe: ClaimProbe, limit: float) -> None:
        super().__init__(probe.selector, probe.guarantee, probe.preconditions)
        self.anchors = probe.anchors
        self.limit = limit + 1e-3

    def wanted(self, trial: Trial, slack: Array) -> Mask:
        return self.looseness(trial, slack) <= self.limit

    def broken(self, example: Example) -> Example | None:
        L, R = (np.array([values], dtype=float) / self.space.top for values in (example.losses, example.R))
        pen = np.array([example.pen], dtype=float) / self.space.top if example.pen else 0 * R
        case = CaseBatch(L, pen, np.zeros(1, dtype=np.int64), 0 * R)
        for met, values in self.meeting(example):
            trial = Trial(self, case, np.array([met.jhat]), R[None], np.array([[met.jstar]]))
            if self.wanted(trial, trial.slack(self.guarantee.claim)).all() and holds(self.guarantee.claim, values):
                return met
        return None


def tightest(probe: ClaimProbe, rng: Generator, seconds: float) -> SelectorFinding | None:
    if probe.tightest is None or probe.tightest[1].L.size > LARGEST_STUDIED:
        return None
    looseness, case = probe.tightest
    as_tight = _AsTight(probe, looseness)
    finding = as_tight.explain(Shrinker(as_tight, case, rng, seconds).run(rounds=0))
    return finding and replace(finding, kind="tightest")


class _Shortfall(ClaimProbe):
    """Climbs towards the cases that break the claim by most, as a difference or as a ratio, and keeps the worst."""

    fitted_only = False

    def __init__(self, probe: ClaimProbe) -> None:
        super().__init__(probe.selector, probe.guarantee, probe.preconditions)
        self.anchors = probe.anchors
        self.added, self.factor = -math.inf, 1.0 if probe.guarantee.sides else math.inf
        self.by_factor = False
        self.records: dict[bool, tuple[float, CaseBatch]] = {}

    def screen(self, answers: Answers, rng: Generator, thorough: bool = False) -> Screen:
        screen = super().screen(answers, rng, thorough)
        k = int(np.argmin(scores := np.asarray(screen.scores)))
        if scores[k] < self.records.get(self.by_factor, (math.inf,))[0]:
            self.records[self.by_factor] = scores[k], screen.batch[[k]]
        return screen

    def wanted(self, trial: Trial, slack: Array) -> Mask:
        return np.zeros(trial.shape, dtype=bool)

    def scores(self, trial: Trial, slack: Array, answers: Answers) -> Array:
        shortfall = np.where(trial.met & answers.valid & ~np.isnan(slack), -slack, -np.inf)
        self.added = max(self.added, shortfall.max())
        if (sides := self.guarantee.sides) and self.factor < _LARGEST_FACTOR:
            larger = trial.value(sides[1])
            # On a tiny scale, rounding would show in the ratio.
            ratios = np.where(larger > 1e-7 * self.space.top, shortfall / larger, -np.inf)
            hopeless = (shortfall > trial.tolerance) & (shortfall > _LARGEST_FACTOR * larger)
            self.factor = math.inf if hopeless.any() else max(self.factor, 1 + ratios.max())
            if self.by_factor:
                return -ratios
        return -shortfall

    def repair(self) -> Repair:
        factor = 1 + _round_up(self.factor - 1) if self.factor < _LARGEST_FACTOR else None
        return Repair(_round_up(self.added), factor)


def repair(probe: ClaimProbe, cases: list[CaseBatch], rng: Generator, seconds: float) -> Repair | None:
    """The search goes on until the rounded repair has stood for `seconds`, or for three times as long in all."""
    if not _is_inequality(probe.guarantee.claim):
        return None
    shortfall = _Shortfall(probe)
    search, last, start = CaseSearch(shortfall, rng, 0, weighs_evidence=False), None, probe.selector.clock.now()
    changed = start
    while (now := probe.selector.clock.now()) < min(changed + seconds, start + 3 * seconds):
        shortfall.by_factor = not shortfall.by_factor and shortfall.factor < _LARGEST_FACTOR
        record = shortfall.records.get(shortfall.by_factor)
        search.deadline = now + seconds / 4
        search.run([record[1]] if record else cases)
        if shortfall.repair() != last:
            last, changed = shortfall.repair(), probe.selector.clock.now()
    return last if -probe.tolerance < shortfall.added < math.inf else None


def _is_inequality(claim: Term) -> bool:
    if isinstance(claim, Bind):
        return claim.name == "all" and _is_inequality(claim.body)
    return isinstance(claim, Op) and claim.name in ("le", "lt", "ge", "gt")


def _round_up(value: float) -> Fraction:
    """To two significant digits."""
    if not 1e-13 < value < math.inf:
        return Fraction(0)
    unit = Fraction(10) ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / unit - 1e-6) * unit
