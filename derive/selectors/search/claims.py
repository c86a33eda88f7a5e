"""Tests a guarantee on batches in floating point, and confirms what looks broken with the exact evaluator."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from derive.refuter import Values, confirm, holds
from derive.refuter.batch import Batch as Floats
from derive.selectors.calls.calling import NO_ANSWER, Answers, Selector
from derive.selectors.calls.rounding import exact_answer
from derive.selectors.findings import Example, SelectorFinding
from derive.selectors.guarantee import INPUTS, Guarantee, names_in
from derive.selectors.search import adversary
from derive.selectors.search.hints import Hints
from derive.selectors.search.preconditions import Preconditions, input_arrays
from derive.selectors.search.probe import Probe, Screen
from derive.selectors.space import TOLERANCE, Array, CaseBatch, Indices, LossSpace, Mask
from derive.selectors.wording import failure, sides_at
from derive.terms import Op, Statement, Term, conjunction

_NO_REGRET, _UNMET = 1e6, 1e12
_THOROUGH_VARIANTS = 12
_LARGEST_TOLERANCE = 64 * TOLERANCE


def values_at(example: Example, space: LossSpace) -> Values:
    L, Rhat = example.L, example.Rhat
    R = example.R or Rhat
    fixed = {"n": len(L), "M": len(R), "B": space.bound, "L": L, "pen": example.pen or [Fraction(0)] * len(R), "R": R}
    fixed |= {"Rhat": Rhat, "delta": max(abs(a - b) for a, b in zip(Rhat, R, strict=True))}
    return Values(fixed | {"jhat": example.jhat, "jstar": example.jstar})


class Trial:
    """Cases, each with several risk vectors. Results have the shape (variants, cases)."""

    def __init__(self, probe: ClaimProbe, batch: CaseBatch, chosen: Indices, R: Array, jstar: Indices) -> None:
        self.shape, top = jstar.shape, probe.space.top
        self.tolerance = probe.tolerance * top * max(batch.pen.max(), 1)
        arrays = {
            name: np.concatenate([value] * len(R)) if isinstance(value, np.ndarray) else value
            for name, value in input_arrays(batch, probe.space, probe.reads_losses).items()
        }
        arrays |= {"R": R.reshape(-1, batch.M) * top, "delta": abs(R - batch.means).max(axis=-1).ravel() * top}
        self.floats = Floats(arrays | {"jhat": np.tile(chosen, len(R)), "jstar": jstar.ravel()})
        cases = np.arange(len(batch))
        self.excess = (R[:, cases, np.clip(chosen, 0, batch.M - 1)] - R[np.arange(len(R))[:, None], cases, jstar]) * top
        self.met = np.broadcast_to(chosen != NO_ANSWER, self.shape)
        if probe.hypotheses:
            self.met = self.met & self.holds(conjunction(*probe.hypotheses))

    def holds(self, condition: Term) -> Mask:
        return self.floats.holds(condition, self.tolerance).reshape(self.shape)

    def slack(self, condition: Term) -> Array:
        return self.floats.slack(condition).reshape(self.shape)

    def value(self, term: Term) -> Array:
        return self.floats.value(term).reshape(self.shape)


class ClaimProbe(Probe):
    """Looks for a case that meets the hypotheses and breaks the claim. It remembers the tightest that did not."""

    def __init__(self, selector: Selector, guarantee: Guarantee) -> None:
        super().__init__(selector, Preconditions(guarantee, selector.space))
        self.guarantee = guarantee
        self.hypotheses = [h for h in guarantee.given.values() if not names_in(h) <= INPUTS]
        terms = [guarantee.claim, *self.hypotheses]
        self.reads_losses = "L" in names_in(*terms)
        self.reads_risks = bool(names_in(*terms) & {"R", "delta", "jstar"})
        self.is_about_range = names_in(guarantee.claim) <= {"jhat", "n", "M"}
        self.hints = Hints(guarantee.claim, self.hypotheses, self.space)
        self.tolerance = TOLERANCE
        self.tightest: tuple[float, CaseBatch] | None = None

    def screen(self, answers: Answers, rng: Generator, thorough: bool = False) -> Screen:
        batch = answers.batch
        trial, totals = self.trial(answers, rng, _THOROUGH_VARIANTS if thorough else 2 if self.reads_losses else 3)
        slack = trial.slack(self.guarantee.claim)
        wanted, scores = self.wanted(trial, slack), self.scores(trial, slack, answers)
        suspects, cases = wanted.any(axis=0), np.arange(len(batch))
        best = np.where(suspects, wanted.argmax(axis=0), scores.argmin(axis=0))
        aimed = replace(batch, offsets=(totals[best, cases] - batch.totals) / batch.n)
        self.remember(trial, slack, batch, totals)
        return Screen(aimed, np.asarray(suspects), scores[best, cases], int(trial.met.any(axis=0).sum()))

    def trial(self, answers: Answers, rng: Generator, variants: int) -> tuple[Trial, Array]:
        """The answers against risks that make them look bad, and `n` times those risks."""
        batch, chosen, totals = answers.batch, answers.chosen, answers.batch.totals[None]
        if self.reads_risks:
            totals = adversary.propose(rng, batch, chosen, self.hints, variants, self.space.finest(batch.n))
        R = totals / batch.n
        return Trial(self, batch, chosen, R, adversary.minimisers(rng, R, chosen, batch.pen)), totals

    def would_fail(self, answers: Answers, rng: Generator) -> Mask:
        trial, _ = self.trial(answers, rng, 6)
        slack = trial.slack(self.guarantee.claim)
        # An answer out of range breaks nearly any claim, so it counts only against one such as `jhat < M`.
        return self.wanted(trial, slack).any(axis=0) & (answers.valid | self.is_about_range)

    def wanted(self, trial: Trial, slack: Array) -> Mask:
        claim = self.guarantee.claim
        # For the usual claim the slack says it all, which saves evaluating it twice.
        is_closed = isinstance(claim, Op) and claim.name in ("le", "ge")
        return trial.met & ~(slack >= -trial.tolerance if is_closed else trial.holds(claim))

    def scores(self, trial: Trial, slack: Array, answers: Answers) -> Array:
        """The slack for each unit by which the answer trails the least mean. Slack alone would favour dull cases."""
        means = answers.batch.means
        regret = means[np.arange(len(means)), np.clip(answers.chosen, 0, means.shape[1] - 1)] - means.min(axis=1)
        scores = np.where(regret > 0, np.minimum(slack / regret, _NO_REGRET), _NO_REGRET * (2 + np.tanh(slack)))
        if not trial.met.all():
            shortfall = -trial.slack(conjunction(*self.hypotheses)) if self.hypotheses else 0
            scores = np.where(trial.met, scores, _UNMET * (1 + np.tanh(shortfall)))
        return np.where(np.isnan(scores), np.inf, scores)

    def looseness(self, trial: Trial, slack: Array) -> Array:
        """The slack as a share of the excess risk. Cases with no excess risk, or with no rival, come last."""
        shares = np.where(trial.excess > 1e-6 * self.space.top, np.minimum(slack / trial.excess, 1e3), 1e4 + slack)
        return np.where(trial.met & (slack > -trial.tolerance), shares, np.inf)

    def remember(self, trial: Trial, slack: Array, batch: CaseBatch, totals: Array) -> None:
        looseness = self.looseness(trial, slack)
        variant, k = divmod(int(looseness.argmin()), len(batch))
        least = float(looseness[variant, k]) + 1e5 * (batch.M == 1)
        if least < (self.tightest[0] - 1e-3 if self.tightest else np.inf):
            self.tightest = least, replace(batch[[k]], offsets=(totals[variant, [k]] - batch.totals[k]) / batch.n)

    def risks_of(self, case: CaseBatch) -> list[Fraction]:
        ticks = 2.0 ** self.space.finest(case.n)
        totals = np.rint((case.totals[0] + case.n * case.offsets[0]) * ticks) / ticks
        return [total / case.n for total in self.space.exact(np.clip(totals, 0, case.n))]

    def confirm(self, case: CaseBatch) -> SelectorFinding | None:
        return self.judge(case, self.risks_of(case))

    def replay(self, case: CaseBatch, R: list[Fraction] | None) -> SelectorFinding | None:
        finding = self.judge(case, R or self.risks_of(case))
        return finding and self.described(finding)

    def judge(self, case: CaseBatch, R: list[Fraction]) -> SelectorFinding | None:
        jhat = int(self.selector.answer(case).chosen[0])
        example = None if jhat == NO_ANSWER else self.broken(self.example(case, jhat, R))
        if example is None:
            # The claim's own arithmetic rounds by more than was allowed for.
            self.tolerance = min(2 * self.tolerance, _LARGEST_TOLERANCE)
            return None
        unrounded = exact_answer(self.selector, case, jhat)
        if unrounded != jhat and not self.broken(replace(example, jhat=unrounded)):
            return None
        return SelectorFinding("violation", "", example)

    def meeting(self, example: Example) -> Iterator[tuple[Example, Values]]:
        """The example with each minimiser of the risks that meets the hypotheses."""
        R = example.R or example.Rhat
        values, least = values_at(example, self.space), min(R)
        for jstar in sorted((j for j in range(len(R)) if R[j] == least), key=lambda j: j == example.jhat):
            at = Values({**values.fixed, "jstar": jstar})
            if all(holds(hypothesis, at) for hypothesis in self.guarantee.given.values()):
                yield replace(example, jstar=jstar), at

    def broken(self, example: Example) -> Example | None:
        return next((met for met, at in self.meeting(example) if holds(self.guarantee.claim, at) is False), None)

    def explain(self, case: CaseBatch) -> SelectorFinding | None:
        finding = self.confirm(case)
        if not (finding and finding.example):
            return None
        return self.described(replace(finding, example=adversary.rounded(finding.example, self.space, self.broken)))

    def described(self, finding: SelectorFinding) -> SelectorFinding:
        values = values_at(finding.example, self.space)  # type: ignore[arg-type]
        counterexample = confirm(Statement(self.guarantee.claim), values)
        message = failure(counterexample) if counterexample else finding.message
        return replace(finding, message=message, sides=sides_at(self.guarantee.claim, values, counterexample))
