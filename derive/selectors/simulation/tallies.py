"""Keeps the score of a claim over the draws of one size."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from derive.refuter.batch import Batch as Floats
from derive.selectors.guarantee import NAMES, names_in
from derive.selectors.means.estimates import Draws, Estimation
from derive.selectors.means.intervals import chance
from derive.selectors.means.lifting import LEAST, MOST, WIDEST, LiftedClaim
from derive.selectors.means.rewriting import TOLERANCE_NAME, rewritten
from derive.selectors.simulation.drawing import SimulatedBatch
from derive.selectors.space import Indices
from derive.terms import ZERO, Term, op

_ROUNDING = 1e-13


@dataclass(frozen=True)
class Standards:
    """Intervals have this `confidence`. A true claim is called violated at one size with chance `false_alarm`."""

    trials: int
    alpha: float
    confidence: float
    false_alarm: float
    bound: float | None


def arrays_of(batch: SimulatedBatch, bound: float | None) -> dict[str, Any]:
    """The selector's names, except for the two indices."""
    cases = batch.cases
    fixed = {"n": cases.n, "M": cases.M, "B": bound or 0, "pen": cases.pen[:1], "R": batch.R}
    return fixed | {"L": cases.L, "Rhat": cases.means, "delta": abs(cases.means - batch.R).max(axis=1)}


def minimisers(batch: SimulatedBatch, claim: Term) -> list[Indices]:
    """The first minimiser of each row of risks, then the second, and so on, unless the claim cannot tell them apart."""
    least = op("at", NAMES["R"], NAMES["jstar"])
    if "jstar" not in names_in(rewritten(claim, lambda part: ZERO if part == least else part)):
        return [batch.R.argmin(axis=1)]
    order, ties = batch.R.argsort(axis=1, kind="stable"), (batch.R.min(axis=1, keepdims=True) == batch.R).sum(axis=1)
    return [np.where(k < ties, order[:, k], order[:, 0]) for k in range(ties.max())]


class BreakTally:
    """For a claim about each sample, which may fail with chance `alpha`."""

    passes, repeats = 1, False

    def __init__(self, claim: Term, standards: Standards) -> None:
        self.claim, self.standards, self.broken = claim, standards, 0

    def add(self, batch: SimulatedBatch, chosen: Indices) -> None:
        arrays, tolerance = (
            arrays_of(batch, self.standards.bound) | {"jhat": chosen[:, 0]},
            _ROUNDING * abs(batch.R).max(),
        )
        kept = [
            Floats(arrays | {"jstar": jstar}).holds(self.claim, tolerance) for jstar in minimisers(batch, self.claim)
        ]
        self.broken += int((~np.all(kept, axis=0)).sum())

    def end_pass(self) -> None:
        pass

    def result(self) -> dict[str, Any]:
        standards = self.standards
        broken, sure = (
            chance(self.broken, standards.trials, c) for c in (standards.confidence, 1 - 2 * standards.false_alarm)
        )
        verdict = "violated" if sure.low > standards.alpha else "held" if broken.high <= standards.alpha else "unknown"
        return {"verdict": verdict, "broken": broken}


class MeanTally:
    """For a claim with means. Each minimiser has two estimations: one to show, and a stricter one to accuse by."""

    def __init__(self, claim: LiftedClaim, standards: Standards) -> None:
        self.claim, self.standards = claim, standards
        self.passes, self.repeats = max(claim.passes, 1), claim.repeats
        self.estimations: list[list[Estimation]] = []

    def add(self, batch: SimulatedBatch, chosen: Indices) -> None:
        arrays, jstars = arrays_of(batch, self.standards.bound), minimisers(batch, self.claim.plain)
        for k, jstar in enumerate(jstars[:1] if "R" in self.claim.drawn else jstars):
            named = arrays | {"jstar": jstar}
            if k == len(self.estimations):
                self.estimations.append(self._started(batch, named))
            for estimation in self.estimations[k]:
                estimation.add(Draws({name: named[name] for name in self.claim.drawn if name != "jhat"}, chosen))

    def _started(self, batch: SimulatedBatch, named: dict[str, Any]) -> list[Estimation]:
        standards, ones = self.standards, np.ones((1, batch.cases.M))
        least, most = (-math.inf, math.inf) if standards.bound is None else (0, standards.bound)
        fixed = {name: value for name, value in named.items() if name not in self.claim.drawn}
        fixed |= {LEAST.name: least * ones, MOST.name: most * ones, WIDEST.name: most}
        fixed[TOLERANCE_NAME.name] = _ROUNDING * (abs(batch.R).max() or 1)
        errors = 1 - standards.confidence, standards.false_alarm
        return [Estimation(self.claim, fixed, standards.trials, error, approximate=True) for error in errors]

    def end_pass(self) -> None:
        for pair in self.estimations:
            for estimation in pair:
                estimation.end_pass()

    def result(self) -> dict[str, Any]:
        shown, strict = ([pair[k].result() for pair in self.estimations] for k in range(2))
        is_violated, is_held = any(estimate.best < 0 for estimate in strict), all(e.worst >= 0 for e in shown)
        nearest = min(shown, key=lambda estimate: estimate.slack)
        verdict = "violated" if is_violated else "held" if is_held else "unknown"
        return {"verdict": verdict, "means": nearest.means, "sides": nearest.sides}
