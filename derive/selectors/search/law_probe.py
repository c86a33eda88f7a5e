"""Tries a guarantee in probability on one law, and confirms that the law breaks it.

A violation is confirmed on every possible sample where those are few, and otherwise on fresh ones. The k-th such
test may err with chance `FALSE_ALARM / (k*(k + 1))`, so all of them together err with less than `FALSE_ALARM`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.selectors.calls.calling import Defect, Selector
from derive.selectors.findings import FALSE_ALARM, Evidence, SelectorFinding
from derive.selectors.finite_laws import Scenario
from derive.selectors.guarantee import DRAWN, Guarantee, has_means, names_in
from derive.selectors.means.estimates import ClaimEstimate, Draws, Estimation
from derive.selectors.means.lifting import LEAST, MOST, WIDEST, LiftedClaim
from derive.selectors.means.rewriting import TOLERANCE_NAME
from derive.selectors.search.law_hypotheses import LawHypotheses, fixed_arrays
from derive.selectors.search.law_verdicts import judged_exactly
from derive.selectors.search.matrices import below
from derive.selectors.search.probe import inconsistencies
from derive.selectors.search.shapes import ShapeCosts, loop_size
from derive.selectors.space import TOLERANCE, Array, CaseBatch, Indices, clamp
from derive.selectors.wording import rough
from derive.terms import RELATIONS, InputError, Op, Term

MOST_SAMPLES, _MOST_EXACT_STEPS = 4096, 200_000
_CELLS_AT_ONCE, _CALLS_AT_ONCE = 250_000, 2000
# About how many standard errors a confirmation takes.
_SIGMAS = 7
# When a test looks at its draws, as shares of the number that it is thought to need. The looks share its error.
_LOOKS = (0.45, 0.7, 1, 1.45, 2.1, 3)
# What an estimate costs besides its calls, as a number of calls.
_OVERHEAD = 20


class Misbehaved(Exception):
    def __init__(self, case: CaseBatch, defect: Defect) -> None:
        self.case, self.defect = case, defect


@dataclass(frozen=True)
class LawTrial:
    """An estimate from `calls` calls. Without an `error`, its intervals serve only to steer."""

    scenario: Scenario
    estimate: ClaimEstimate
    calls: int
    error: float | None
    is_exhaustive: bool
    last_draws: Draws

    @property
    def spread(self) -> float:
        """About one standard error of the slack."""
        return (self.estimate.best - self.estimate.slack) / (_SIGMAS if self.error else 1)

    @property
    def progress(self) -> float:
        """The share that it shows of the evidence for a violation."""
        return -self.estimate.slack / (_SIGMAS * self.spread) if self.spread else math.inf


def _is_level_of_a_chance(claim: Term) -> bool:
    """Whether it compares a probability with something in `delta`, as texts do that mean another delta."""
    sides = claim.args if isinstance(claim, Op) and claim.name in RELATIONS else ()
    has_chance = any(isinstance(side, Op) and side.name == "P" for side in sides)
    return has_chance and any("delta" in names_in(side) and not has_means(side) for side in sides)


class LawProbe:
    def __init__(self, selector: Selector, guarantee: Guarantee) -> None:
        self.selector, self.space, self.guarantee, self.clock = selector, selector.space, guarantee, selector.clock
        self.drawn = DRAWN.difference(guarantee.parameters)
        self.claim = LiftedClaim(guarantee.claim, self.drawn, selector.takes_rng)
        if "delta" in self.drawn and (
            _is_level_of_a_chance(guarantee.claim) or "delta" in names_in(*guarantee.given.values())
        ):
            raise InputError(
                "delta is the largest deviation, which changes with the sample, so it belongs inside E(...) or P(...). "
                'For a level of confidence use another name, such as alpha with the hypothesis "0 < alpha < 1"'
            )
        self.hypotheses, self.costs = LawHypotheses(guarantee, self.space), ShapeCosts()
        self.tests = 0

    def cells(self, n: int, M: int) -> int:
        return max(n * M, loop_size(self.claim.plain, n, M))

    def seconds_for(self, scenario: Scenario, calls: float) -> float:
        return calls * self.costs.foreseen(scenario.n, scenario.M) * max(self.claim.passes, 1)

    def trial(
        self, scenario: Scenario, calls: int, rng: Generator, deadline: float, error: float | None = None
    ) -> LawTrial:
        """From about that many calls, or as many as there is time for. If there are fewer samples, from all of them."""
        began, before = self.clock.now(), self.selector.calls
        samples = min(max(int(calls**0.5) // 3, 6), calls) if self.claim.repeats else calls
        estimation = Estimation(self.claim, self._fixed(scenario), samples, error)
        everything = self._all_samples(scenario, calls)
        for level in range(max(self.claim.passes, 1)):
            if scenario.sample is not None and level >= self.claim.passes - 1:
                batches: Any = [
                    self._answered(scenario, scenario.sample[None], calls if self.selector.takes_rng else 1, rng)
                ]
            elif everything:
                batches = [
                    replace(
                        self._answered(scenario, everything[0], 1, rng), chances=np.array(everything[1], dtype=float)
                    )
                ]
            else:
                batches = self._sampled(scenario, samples, max(calls // samples, 1), rng)
            for draws in batches:
                estimation.add(draws)
                if self.clock.now() > deadline:
                    break
            estimation.end_pass()
        return self._finished(scenario, estimation.result(), error, draws, began, before)

    def _test(self, scenario: Scenario, calls: int, rng: Generator, deadline: float) -> LawTrial:
        """A trial that may confirm. Where it can, it looks at its draws as they come, and stops once it knows."""
        self.tests += 1
        error = FALSE_ALARM / (self.tests * (self.tests + 1))
        if self.claim.passes != 1 or self.claim.repeats or self.claim.is_sure or self._all_samples(scenario, calls):
            return self.trial(scenario, calls, rng, deadline, error)
        began, before, done = self.clock.now(), self.selector.calls, 0
        estimation = Estimation(self.claim, self._fixed(scenario), calls, error / len(_LOOKS))
        for share in _LOOKS:
            for draws in self._sampled(scenario, math.ceil(share * calls) - done, 1, rng):
                estimation.add(draws)
                if self.clock.now() > deadline:
                    break
            done, estimate = math.ceil(share * calls), estimation.so_far()
            is_promising = 0 <= estimate.best < -estimate.slack * (math.sqrt(_LOOKS[-1] / share) - 1)
            if not is_promising or self.clock.now() > deadline:
                break
        return self._finished(scenario, estimate, error, draws, began, before)

    def _finished(
        self, scenario: Scenario, estimate: ClaimEstimate, error: float | None, draws: Draws, began: float, before: int
    ) -> LawTrial:
        made = self.selector.calls - before
        self.clock.charge(_OVERHEAD)
        self.costs.note(scenario.n, scenario.M, (self.clock.now() - began) / (made + _OVERHEAD))
        return LawTrial(
            scenario, estimate, max(made // max(self.claim.passes, 1), 1), error, draws.chances is not None, draws
        )

    def _fixed(self, scenario: Scenario) -> dict[str, Any]:
        top, (least, most), R = self.space.top, scenario.law.support, scenario.law.R
        limits = {LEAST.name: least[None] * top, MOST.name: most[None] * top, TOLERANCE_NAME.name: TOLERANCE * top}
        return fixed_arrays(scenario, self.space) | limits | {WIDEST.name: np.maximum(most - R, R - least).max() * top}

    def _all_samples(self, scenario: Scenario, most: int) -> tuple[Array, list[Fraction]] | None:
        """Every sample with its chance, if there are at most that many, and the selector draws nothing itself."""
        n, most = scenario.n, min(most, MOST_SAMPLES, max(_CELLS_AT_ONCE // self.cells(scenario.n, scenario.M), 1))
        if self.selector.takes_rng or not (rows := scenario.law.rows(max(int((most + 0.5) ** (1 / n)), 1))):
            return None
        values, chances = np.array([*rows]), [*rows.values()]
        if len(rows) == 1:
            return values.repeat(n, axis=0)[None], chances
        weights = [Fraction(1)]
        for _ in range(n):
            weights = [weight * chance for weight in weights for chance in chances]
        return values[np.array(list(product(range(len(rows)), repeat=n)))], weights

    def _sampled(self, scenario: Scenario, samples: int, repeats: int, rng: Generator) -> Iterator[Draws]:
        cells = self.cells(scenario.n, scenario.M) * repeats
        at_once = max(
            min(_CELLS_AT_ONCE // cells, _CALLS_AT_ONCE // repeats, self._in_a_moment(scenario) // repeats), 1
        )
        for done in range(0, samples, at_once):
            yield self._answered(
                scenario, scenario.law.sample(rng, min(at_once, samples - done), scenario.n), repeats, rng
            )

    def _in_a_moment(self, scenario: Scenario) -> int:
        """How many calls may pass between two looks at the clock."""
        return int(0.05 / max(self.costs.foreseen(scenario.n, scenario.M), 1e-6))

    def _answered(self, scenario: Scenario, L: Array, repeats: int, rng: Generator) -> Draws:
        chosen, count, at_once = [], len(L) * repeats, max(_CELLS_AT_ONCE // L[0].size, 1)
        for start in range(0, count, at_once):
            which = np.arange(start, min(start + at_once, count)) // repeats
            pen = np.tile(scenario.pen, (len(which), 1))
            cases = CaseBatch(
                L if repeats == 1 and count <= at_once else L[which], pen, below(rng, 2**52, which.shape), pen
            )
            answers = self.selector.answer(cases)
            for k, defect in answers.defects.items():
                raise Misbehaved(replace(cases[[k]], offsets=0 * pen[:1]), defect)
            chosen.append(answers.chosen)
        return self._draws(scenario, L, np.concatenate(chosen).reshape(len(L), repeats))

    def _draws(self, scenario: Scenario, L: Array, chosen: Indices) -> Draws:
        top, means = self.space.top, np.ones(scenario.n) @ L / scenario.n
        arrays = {"Rhat": means * top, "delta": abs(means - scenario.law.R).max(axis=1) * top}
        arrays |= {"L": L if top == 1 else L * top} if self.claim.reads_losses or self.claim.is_sure else {}
        return Draws({name: array for name, array in arrays.items() if name in self.drawn}, chosen)

    def estimate_if(self, scenario: Scenario, draws: Draws) -> ClaimEstimate:
        """As if these were the only samples and answers."""
        estimation = Estimation(self.claim, self._fixed(scenario), 1)
        for _ in range(self.claim.passes):
            estimation.add(draws)
            estimation.end_pass()
        return estimation.result()

    def ideal(self, scenario: Scenario) -> ClaimEstimate:
        """When nothing goes wrong: every loss is its risk, and the answer is the best."""
        R = scenario.law.R[None] * self.space.top
        arrays = {"L": np.broadcast_to(R, (1, scenario.n, scenario.M)), "Rhat": R, "delta": 0}
        drawn = {name: arrays[name] for name in self.drawn - {"jhat"}}
        return self.estimate_if(scenario, Draws(drawn, np.array([[scenario.jstar]]), np.ones(1)))

    def is_telling(self, trial: LawTrial) -> bool:
        """Whether some answers would have broken the claim.

        A claim that is also about the sample may hold for every selector, as a union bound does. It is enough then
        that the answers make a difference, or that it leaves them out.
        """
        scenario, draws, names = trial.scenario, trial.last_draws, names_in(self.claim.plain) & self.drawn
        if "jhat" not in names or scenario.M == 1:
            return "jhat" not in names
        R, errors = scenario.law.R, draws.arrays["Rhat"] / self.space.top - scenario.law.R
        constant = [
            np.full(len(errors), j) for j in dict.fromkeys([int(R.argmax()), scenario.jstar, 0, scenario.M - 1])
        ]
        others = [*constant, errors.argmax(axis=1), errors.argmin(axis=1), (errors + R).argmax(axis=1)]
        slacks = set()
        for other in others:
            slacks.add(slack := self.estimate_if(scenario, replace(draws, chosen=other[:, None])).slack)
            if slack < 0 or (names != {"jhat"} and len(slacks) > 1):
                return True
        return False

    def pursue(
        self, trial: LawTrial, rng: Generator, glance: float, deadline: float
    ) -> tuple[LawTrial, SelectorFinding | None]:
        """Draws more, for as long as the claim looks broken and the evidence is worth the time.

        Weak evidence gets `glance` seconds a step. It returns the last trial, and the violation if there is one.
        """
        if not trial.estimate.slack >= 0 and (everything := self._few_samples(trial.scenario)):
            return trial, self._confirm_exactly(trial.scenario, *everything)
        while trial.estimate.slack < 0 and (progress := trial.progress) > 0:
            scenario, left = trial.scenario, deadline - self.clock.now()
            if trial.estimate.sample is not None:
                scenario = replace(scenario, sample=trial.estimate.sample / self.space.top)
            growth = float(clamp(1.3 / progress**2, 2, 8 if progress > 0.3 else 3))
            calls = int(max(trial.calls, 16) * growth)
            needed = trial.calls / progress ** (1 + (progress > 0.4)) if trial.error or progress > 0.4 else 0
            if self.seconds_for(scenario, max(calls, needed)) > (left if progress > 0.4 else min(glance, left)):
                break
            trial = (self._test if progress**2 * growth > 0.8 else self.trial)(scenario, calls, rng, deadline)
            # A trial that the clock cut short is not the test that was planned.
            if trial.error and trial.estimate.best < 0 and self.clock.now() <= deadline:
                admitted = self.hypotheses.admits_exactly(scenario)
                return trial, self.described(trial, "violation") if admitted else None
        return trial, None

    def described(self, trial: LawTrial, kind: str) -> SelectorFinding:
        estimate, claim, scenario = trial.estimate, self.guarantee.claim, trial.scenario
        if estimate.sample is not None:
            scenario = replace(scenario, sample=estimate.sample / self.space.top)
        sides = (rough(estimate.sides[0]), rough(estimate.sides[1])) if estimate.sides else None
        outcome = (
            f"gives about {sides[0]} {RELATIONS[claim.name]} {sides[1]}"
            if sides and isinstance(claim, Op)
            else "is false"
        )
        evidence = Evidence(
            trial.calls,
            trial.is_exhaustive,
            False,
            estimate.means,
            FALSE_ALARM if kind == "violation" else trial.error or 0,
        )
        example = scenario.example(self.space, self.selector.takes_pen)
        return SelectorFinding(kind, f"{claim} {outcome}" * (kind == "violation"), example, sides, evidence=evidence)

    def _few_samples(self, scenario: Scenario) -> tuple[Array, list[Fraction]] | None:
        """Every sample, if the selector and the exact evaluator can get through them in a moment."""
        n, M = scenario.n, scenario.M
        steps = self.cells(n, M) if self.claim.reads_losses else loop_size(self.claim.plain, n, M) + M
        most = min(_MOST_EXACT_STEPS // steps, 10 * self._in_a_moment(scenario) + 1)
        return self._all_samples(scenario, most) if most else None

    def _confirm_exactly(self, scenario: Scenario, L: Array, chances: list[Fraction]) -> SelectorFinding | None:
        pen = np.tile(scenario.pen, (len(L), 1))
        answers = self.selector.answer(cases := CaseBatch(L, pen, np.zeros(len(L), dtype=np.int64), 0 * pen))
        for k, defect in answers.defects.items():
            raise Misbehaved(cases[[k]], defect)
        exact = replace(self._draws(scenario, L, answers.chosen[:, None]), chances=np.array(chances, dtype=float))
        if self.estimate_if(scenario, exact).slack >= 0:
            return None
        for k, defect in inconsistencies(self.selector, answers).items():
            raise Misbehaved(cases[[k]], defect)
        return judged_exactly(self.claim, self.hypotheses, self.selector, scenario, cases, answers.chosen, chances)
