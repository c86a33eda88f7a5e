"""Tests a guarantee on batches in floating point, and confirms what looks broken with the exact evaluator."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from derive.refuter import Values, confirm, holds
from derive.refuter.batch import Batch as Floats
from derive.selectors.calls.calling import NO_ANSWER, Answers, Selector
from derive.selectors.calls.rounding import unrounded_answers
from derive.selectors.findings import Example, SelectorFinding
from derive.selectors.guarantee import INPUTS, Guarantee, names_in
from derive.selectors.search import adversary
from derive.selectors.search.anchors import anchors
from derive.selectors.search.hints import Hints
from derive.selectors.search.preconditions import Preconditions, input_arrays
from derive.selectors.search.probe import Probe, Screen
from derive.selectors.search.shapes import loop_size
from derive.selectors.space import TOLERANCE, Array, CaseBatch, Indices, LossSpace, Mask, as_fractions, clamp, is_small
from derive.selectors.wording import failure, sides_at
from derive.terms import Op, Statement, Term, conjunction

_NO_REGRET, _UNMET = 1e6, 1e12
_THOROUGH_VARIANTS = 12
_MINIMISERS = 24
_MOST_CELLS = 2_500_000
_ROUNDING_WORK = 100_000
_LARGEST_TOLERANCE = 64 * TOLERANCE


def values_at(example: Example, space: LossSpace, with_losses: bool = True) -> Values:
    Rhat = example.Rhat
    R, pen = example.R or Rhat, example.pen or [Fraction(0)] * len(Rhat)
    if example.unfit.any():
        largest = max(pen)
        pen = [largest if unfit else penalty for penalty, unfit in zip(pen, example.unfit, strict=True)]
    fixed = {"n": len(example.losses), "M": len(R), "B": space.bound, "pen": pen, "R": R, "Rhat": Rhat}
    fixed |= {"delta": max(abs(a - b) for a, b in zip(Rhat, R, strict=True))}
    fixed |= {"L": as_fractions(example.scored) if example.unfit.any() else example.L} if with_losses else {}
    return Values(fixed | {"jhat": example.jhat, "jstar": example.jstar})


def _chose_failed(example: Example) -> bool:
    return example.jhat is not None and 0 <= example.jhat < len(example.unfit) and bool(example.unfit[example.jhat])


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
        self.excess = (R[:, cases, clamp(chosen, 0, batch.M - 1)] - R[np.arange(len(R))[:, None], cases, jstar]) * top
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

    # Whether the choice of a failed candidate is what this probe looks for.
    fitted_only = True

    def __init__(self, selector: Selector, guarantee: Guarantee, preconditions: Preconditions | None = None) -> None:
        super().__init__(selector, preconditions or Preconditions(guarantee, selector.space))
        self.guarantee = guarantee
        self.hypotheses = [h for h in guarantee.given.values() if not names_in(h) <= INPUTS]
        terms = [guarantee.claim, *self.hypotheses]
        self.reads_losses = "L" in names_in(*terms)
        self.needs_losses = "L" in names_in(guarantee.claim, *guarantee.given.values())
        self.reads_risks = bool(names_in(*terms) & {"R", "delta", "jstar"})
        self.is_about_range = names_in(guarantee.claim) <= {"jhat", "n", "M"}
        self.hints = Hints(guarantee.claim, self.hypotheses, self.space)
        self.allowances = self.hints.landmarks[::3].tolist()
        self.tolerance = TOLERANCE
        self.tightest: tuple[float, CaseBatch] | None = None

    def loop_size(self, n: int, M: int) -> int:
        return max(M, *(loop_size(term, n, M) for term in (self.guarantee.claim, *self.guarantee.given.values())))

    def anchor(self, over: Callable[[], bool]) -> None:
        self.anchors = anchors(self.guarantee, self.space.top, self.preconditions.shapes.has_width, over)

    def screen(self, answers: Answers, rng: Generator, thorough: bool = False) -> Screen:
        shown, batch = answers.batch, (answers := replace(answers, batch=answers.batch.scored)).batch
        trial, totals = self.trial(
            answers, shown.unfit, rng, _THOROUGH_VARIANTS if thorough else 2 if self.reads_losses else 3
        )
        slack = trial.slack(self.guarantee.claim)
        wanted, scores = self.wanted(trial, slack), self.scores(trial, slack, answers)
        suspects, cases = wanted.any(axis=0), np.arange(len(batch))
        best = np.where(suspects, wanted.argmax(axis=0), scores.argmin(axis=0))
        aimed = replace(shown, offsets=(totals[best, cases] - batch.totals) / batch.n)
        if shown.failed is None:
            self.remember(trial, slack, batch, totals)
        else:
            suspects = (
                suspects
                | self.fitted_only & answers.valid & shown.unfit[cases, np.where(answers.valid, answers.chosen, 0)]
            )
        return Screen(aimed, np.asarray(suspects), scores[best, cases], int(trial.met.any(axis=0).sum()))

    def trial(self, answers: Answers, unfit: Mask, rng: Generator, variants: int) -> tuple[Trial, Array]:
        """The answers against risks that make them look bad, and `n` times those risks."""
        batch, chosen, totals = answers.batch, answers.chosen, answers.batch.totals[None]
        if self.reads_risks:
            if self.reads_losses:
                variants = max(2, min(variants, _MOST_CELLS // batch.L.size))
            totals = adversary.propose(rng, batch, chosen, self.hints, variants, self.space.finest(batch.n))
            if batch.M in self.anchors:
                totals[-1] = np.array(self.anchors[batch.M], dtype=float) * batch.n / self.space.top
            totals[:, unfit] = batch.n
        R = totals / batch.n
        return Trial(self, batch, chosen, R, adversary.minimisers(rng, R, chosen, batch.pen)), totals

    def would_fail(self, answers: Answers, rng: Generator) -> Mask:
        trial, _ = self.trial(replace(answers, batch=answers.batch.scored), answers.batch.unfit, rng, 6)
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
        regret = means[np.arange(len(means)), clamp(answers.chosen, 0, means.shape[1] - 1)] - means.min(axis=1)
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
        least = float(looseness[variant, k]) + 1e5 * (batch.M == 1) + 0.05 * (not is_small(batch.n, batch.M))
        if least < (self.tightest[0] - 1e-3 if self.tightest else np.inf):
            self.tightest = least, replace(batch[[k]], offsets=(totals[variant, [k]] - batch.totals[k]) / batch.n)

    def risks_of(self, case: CaseBatch) -> list[Fraction]:
        case, ticks = case.scored, 2.0 ** self.space.finest(case.n)
        totals = np.rint((case.totals[0] + case.n * case.offsets[0]) * ticks) / ticks
        return [total / case.n for total in self.space.exact(clamp(totals, 0, case.n))]

    def confirm(self, case: CaseBatch) -> SelectorFinding | None:
        anchor = self.anchors.get(case.M) if case.failed is None else None
        return (anchor and self.judge(case, anchor)) or self.judge(case, self.risks_of(case))

    def replay(self, case: CaseBatch, R: list[Fraction] | None) -> SelectorFinding | None:
        finding = self.judge(case, R or self.risks_of(case))
        return finding and self.described(finding)

    def judge(self, case: CaseBatch, R: list[Fraction]) -> SelectorFinding | None:
        jhat = int(self.selector.answer(case).chosen[0])
        if self.fitted_only and _chose_failed(answered := self.example(case, jhat)):
            fitted = int(answered.unfit.argmin())
            return SelectorFinding(
                "violation", f"it chose column {jhat}, which failed, although column {fitted} did not", answered
            )
        example = None if jhat == NO_ANSWER else self.broken(self.example(case, jhat, R))
        if example is None:
            # The claim's own arithmetic rounds by more than was allowed for.
            self.tolerance = min(2 * self.tolerance, _LARGEST_TOLERANCE)
            return None
        if not all(self.broken(example.but(jhat=other)) for other in unrounded_answers(self.selector, case, jhat)):
            return None
        return SelectorFinding("violation", "", example)

    def meeting(self, example: Example) -> Iterator[tuple[Example, Values]]:
        """The example with each minimiser of the risks that meets the hypotheses."""
        R = example.R or example.Rhat
        values, least = values_at(example, self.space, self.needs_losses), min(R)
        minimisers = [j for j in range(len(R)) if R[j] == least]
        if len(minimisers) > 3 * _MINIMISERS:
            cheapest = sorted(minimisers, key=values.fixed["pen"].__getitem__)
            minimisers = sorted({*minimisers[:_MINIMISERS], *minimisers[-_MINIMISERS:], *cheapest[:_MINIMISERS]})
        for jstar in sorted(minimisers, key=lambda j: j == example.jhat):
            at = Values({**values.fixed, "jstar": jstar})
            if all(holds(hypothesis, at) for hypothesis in self.guarantee.given.values()):
                yield example.but(jstar=jstar), at

    def broken(self, example: Example) -> Example | None:
        return next((met for met, at in self.meeting(example) if holds(self.guarantee.claim, at) is False), None)

    def explain(self, case: CaseBatch) -> SelectorFinding | None:
        finding = self.confirm(case)
        if not (finding and isinstance(example := finding.example, Example) and example.R):
            return finding
        tries = _ROUNDING_WORK // self.loop_size(case.n, case.M) if not is_small(case.n, case.M) else math.inf
        return self.described(replace(finding, example=adversary.rounded(example, self.space, self.broken, tries)))

    def described(self, finding: SelectorFinding) -> SelectorFinding:
        if not (isinstance(example := finding.example, Example) and example.R):
            return finding
        values = values_at(example, self.space, self.needs_losses)
        counterexample = confirm(Statement(self.guarantee.claim), values)
        message = failure(counterexample) if counterexample else finding.message
        return replace(finding, message=message, sides=sides_at(self.guarantee.claim, values, counterexample))
