"""Makes a law that breaks a guarantee simple: few candidates, few rows, round numbers and a small n.

Each step is confirmed as the first violation was, so the law that is reported is one that has been confirmed.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from derive.refuter import CannotTell
from derive.selectors.calls.calling import NeverReturned, TooSlow
from derive.selectors.findings import SelectorFinding
from derive.selectors.finite_laws import CHANCE_BITS, WHOLE, FiniteLaw, Scenario
from derive.selectors.search.law_hypotheses import as_decimal, to_digits
from derive.selectors.search.law_makers import coins, opposed, weights_of, with_gaps
from derive.selectors.search.law_probe import LawProbe, LawTrial, Misbehaved
from derive.selectors.shrink.cases import digits
from derive.selectors.space import on_grid

_GRIDS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12)


def intricacy(scenario: Scenario) -> float:
    """How hard it is to read."""
    law = scenario.law
    possible = np.broadcast_to(law.weights > 0, law.values.shape)
    numbers = (law.values[possible], law.weights / law.total, scenario.pen)
    kinds = len(np.unique(np.concatenate([law.values, np.broadcast_to(law.weights, law.values.shape)]), axis=1).T)
    rows = np.less(*law.support).sum() if law.is_independent else len(law.rows(len(law.values)) or ()) - 1
    size = 6 * math.log2(scenario.n) + 12 * math.log2(scenario.M) + 3 * math.log2(1 + rows) + 3 * math.log2(kinds)
    words = sum(len(f"{value:g}".strip("0.")) for value in (scenario.n, *map(float, scenario.parameters.values())))
    figures = np.sum([digits(part).max() + digits(part).mean() for part in numbers])
    return float(size + (words + figures) / 2 + scenario.pen.any())


class LawShrinker:
    def __init__(
        self, probe: LawProbe, trial: LawTrial, finding: SelectorFinding, rng: Generator, seconds: float
    ) -> None:
        self.probe, self.rng, self.trial, self.finding = probe, rng, trial, finding
        self.seconds, self.deadline = seconds, probe.clock.now() + seconds

    @property
    def scenario(self) -> Scenario:
        return replace(self.trial.scenario, sample=None)

    def run(self) -> SelectorFinding:
        with contextlib.suppress(Misbehaved, NeverReturned, TooSlow, CannotTell):
            moves = (fewer_rows, fewer_columns, plainer, rounder)
            while sum(self.improve(move(self.scenario)) for move in moves):
                pass
        return self.finding

    def improve(self, candidates: Iterator[Scenario]) -> bool:
        """Moves to the first that is simpler, and can be confirmed without much more work than the present one."""
        probe, present = self.probe, intricacy(self.scenario)
        for candidate in candidates:
            if (now := probe.clock.now()) > self.deadline:
                break
            if intricacy(candidate) < present and probe.hypotheses.admits(candidate):
                allowed = max(
                    self.seconds / 25, min(1.5 * probe.seconds_for(self.scenario, self.trial.calls), self.seconds / 4)
                )
                calls = int(
                    min(
                        max(self.trial.calls / 6, 256 if probe.claim.repeats else 64),
                        allowed / 8 / max(probe.seconds_for(candidate, 1), 1e-9),
                    )
                )
                trial = probe.trial(candidate, max(calls, 8), self.rng, now + allowed)
                trial, finding = probe.pursue(trial, self.rng, allowed / 4, now + allowed)
                # An exact violation is not given up for one that rests on samples.
                if finding and (_is_exact(finding) or not _is_exact(self.finding)):
                    self.trial, self.finding = trial, finding
                    return True
        return False


def _is_exact(finding: SelectorFinding) -> bool:
    return bool(finding.evidence and finding.evidence.is_exact)


def fewer_columns(scenario: Scenario) -> Iterator[Scenario]:
    M, order = scenario.M, scenario.law.R.argsort(kind="stable")
    others = np.delete(np.arange(M), scenario.jstar)
    if M > 2:
        for rival in dict.fromkeys([*order[:2].tolist(), int(order[-1]), 0, M - 1]):
            yield scenario.columns(np.union1d([scenario.jstar], [rival]))
    for count in dict.fromkeys([M // 8, M // 4, M // 2, 3 * M // 4, 7 * M // 8, M - 1]) if M > 2 else ():
        for kept in (others[: count - 1], others[len(others) - count + 1 :]) if count > 1 else ():
            yield scenario.columns(np.union1d([scenario.jstar], kept))
    for dropped in others if M <= 8 else ():
        yield scenario.columns(np.delete(np.arange(M), dropped))


def fewer_rows(scenario: Scenario) -> Iterator[Scenario]:
    n = scenario.n
    sizes = [1, 2, 3, 4, 8, *(int(to_digits(n * share, 1)) for share in (1 / 16, 1 / 4, 1 / 2, 3 / 4, 1))]
    for size in sorted({size for size in (*sizes, n - 1 if n <= 24 else int(to_digits(n * 0.9, 2))) if 0 < size < n}):
        yield replace(scenario, n=size)
        # The gaps keep step with the noise, or with 1/n, or are as large as the noise. Doubling keeps them round.
        factors = (n / size) ** 0.5, n / size, 0.6 / size**0.5 / max(np.ptp(scenario.law.R), 1e-6)
        for doublings in dict.fromkeys(round(math.log2(factor)) for factor in factors):
            if doublings and (gap := np.ptp(scenario.law.R)):
                wider = replace(scenario.with_law(with_gaps(scenario.law, min(2**doublings, 1 / gap))), n=size)
                yield wider
                yield wider.columns(
                    np.arange(wider.M)[::-1]
                )  # Among few rows ties are common, and the order breaks them.


def plainer(scenario: Scenario) -> Iterator[Scenario]:
    """Laws of a simpler kind, with the same risks or gaps."""
    law, is_best = scenario.law, np.arange(scenario.M) == scenario.jstar
    gap, rival = np.ptp(law.R), int(law.R.argmax())
    laws = [FiniteLaw(on_grid(law.R, CHANCE_BITS)[None], np.array([[WHOLE]])), opposed(is_best, gap), coins(law.R)]
    laws += [law.columns(np.where(is_best, scenario.jstar, other)) for other in (rival, int(is_best.argmin()))]
    if law.is_independent:
        laws.append(law.coupled())
    elif len(law.values) > 1:
        order = law.weights[:, 0].argsort()[::-1]
        for kept in [order[: len(order) // 2], *(np.delete(order, k) for k in range(min(len(order), 4)))]:
            if law.weights[kept].any():
                laws.append(FiniteLaw(law.values[kept], weights_of(law.weights[kept])))
    for other in laws:
        yield from rounder(scenario.with_law(other), few=True)
        yield scenario.with_law(other)
    yield replace(scenario, pen=0 * scenario.pen)


def rounder(scenario: Scenario, few: bool = False) -> Iterator[Scenario]:
    """With `few`, only on grids that are about as coarse as the gaps allow."""
    law = scenario.law
    gap_bits = math.ceil(-math.log2(max(np.ptp(law.R), 2**-CHANCE_BITS)))
    for bits in (gap_bits + 1, gap_bits + 3) if few else _GRIDS:
        values = on_grid(law.values, bits)
        weights = weights_of(law.weights, 2 ** min(bits, CHANCE_BITS)) << max(CHANCE_BITS - bits, 0)
        yield scenario.with_law(FiniteLaw(values, weights))
        if not few:
            yield scenario.with_law(FiniteLaw(law.values, weights))
            yield scenario.with_law(replace(law, values=values))
            yield replace(scenario, pen=on_grid(scenario.pen, bits))
    for name, value in () if few else scenario.parameters.items():
        for count in (1, 2):
            yield replace(
                scenario, parameters={**scenario.parameters, name: as_decimal(to_digits(float(value), count))}
            )
