"""Runs selectors on draws from a law, to estimate their excess risk and whether a claim about them holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from derive.refuter.batch import Batch as Floats
from derive.selectors.calls.calling import Defect, NeverReturned, Selector, TooSlow
from derive.selectors.calls.clock import Clock
from derive.selectors.guarantee import DRAWN, Guarantee, evaluable, has_means, names_in, read_guarantee
from derive.selectors.means.intervals import chance
from derive.selectors.means.lifting import LiftedClaim
from derive.selectors.means.rewriting import in_plain_means
from derive.selectors.search.law_hypotheses import is_granted
from derive.selectors.simulation.drawing import SimulatedBatch, batches
from derive.selectors.simulation.laws import Law
from derive.selectors.simulation.results import SelectorComparison, Simulation
from derive.selectors.simulation.rows import SizeResult
from derive.selectors.simulation.tallies import BreakTally, MeanTally, Standards, arrays_of
from derive.selectors.space import TOLERANCE, Array, CaseBatch, Indices, LossSpace, exact_number
from derive.terms import InputError, num, op

MAX_TRIALS, MAX_N, MAX_REPEATS = 10**7, 10**7, 10**5
# The chance that a selector's true guarantee is called violated, over all the sizes together.
FALSE_ALARM = 0.001


def simulate(selector: Callable[..., Any], law: Law, claim: Any = None, **options: Any) -> Simulation:
    """Run `selector` on draws from `law`. The options are those of `compare`."""
    return compare([selector], law, claim, **options)[0]


@evaluable()
def compare(
    selectors: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]],
    law: Law,
    claim: Any = None,
    *,
    sizes: Iterable[int] | None = None,
    trials: int | None = None,
    repeats: int = 100,
    alpha: Any = 0.05,
    confidence: float = 0.95,
    define: Mapping[str, Any] | None = None,
    seed: int = 0,
    patience: float = 60.0,
    progress: Callable[[int], object] = lambda trials: None,
) -> SelectorComparison:
    """Run each selector on the same `trials` draws from `law`, for each n in `sizes`.

    A `claim` about each sample may fail with chance `alpha`. A mean `given=L` is taken over `repeats` calls.
    `progress` is told of each further number of trials that are done.
    """
    if not isinstance(law, Law):
        raise InputError(f"the law must be a derive.selectors.Law, not {type(law).__name__}")
    sizes, level = list(law.sizes if sizes is None else sizes), exact_number(alpha, "alpha")
    trials = law.trials if trials is None else trials
    if not sizes or not all(isinstance(n, int | np.integer) and 1 <= n <= MAX_N for n in sizes):
        raise InputError(f"the sizes must be whole numbers from 1 to {MAX_N:,}, not {sizes}")
    for name, count, most in (("trials", trials, MAX_TRIALS), ("repeats", repeats, MAX_REPEATS)):
        if not isinstance(count, int) or not 2 <= count <= most:
            raise InputError(f"{name} must be a whole number from 2 to {most:,}, not {count!r}")
    if not (0 < level < 1 and 0 < confidence < 1):
        raise InputError("alpha and confidence must lie strictly between 0 and 1")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    runners = _named(selectors, patience)
    guarantee = read_guarantee(law.claim if claim is None else claim, (), {"alpha": str(level), **(define or {})})
    standards = Standards(trials, float(level), confidence, FALSE_ALARM / len(sizes), law.bound)
    run = _Run(list(runners.values()), law, guarantee, standards, repeats, progress)
    columns = zip(*(run.at(n, seed) for n in map(int, sizes)), strict=True)
    settings = law.name, run.claim, float(level), confidence
    return SelectorComparison(
        tuple(Simulation(name, *settings, rows) for name, rows in zip(runners, columns, strict=True))
    )


def _named(selectors: Any, patience: float) -> dict[str, Selector]:
    """A name that is taken gets a number."""
    if callable(selectors) or not (selectors := selectors if isinstance(selectors, Mapping) else list(selectors)):
        raise InputError("give a list of selectors, or a dict of them by name")
    named: dict[str, Selector] = {}
    for k, (label, function) in enumerate(
        selectors.items() if isinstance(selectors, Mapping) else [(None, f) for f in selectors]
    ):
        runner = Selector(function, LossSpace(), patience, Clock())
        name = runner.name if label is None else str(label)
        runner.name = f"{name} ({k + 1})" if name in named else name
        named[runner.name] = runner
    return named


class _Run:
    def __init__(
        self,
        selectors: Sequence[Selector],
        law: Law,
        guarantee: Guarantee,
        standards: Standards,
        repeats: int,
        progress: Callable[[int], object],
    ) -> None:
        self.selectors, self.law, self.standards, self.repeats, self.progress = (
            selectors,
            law,
            standards,
            repeats,
            progress,
        )
        self.drawn = DRAWN if law.risks else DRAWN | {"R", "jstar"}
        if unset := list(guarantee.parameters):
            raise InputError(
                f"{guarantee.name} needs a value for {' and '.join(unset)}: define one, as in {unset[0]}=0.05"
            )
        if law.bound is None and "B" in names_in(guarantee.claim):
            raise InputError(f"the claim {guarantee.name} needs a bound B, and the law has none: give another claim")
        bound = Fraction(str(law.bound)) if law.bound is not None and law.risks else None
        self.hypotheses = [given for given in guarantee.given.values() if not (law.risks and is_granted(given, bound))]
        if hard := [given for given in self.hypotheses if has_means(given) or names_in(given) & DRAWN]:
            raise InputError(
                f"{guarantee.name} assumes {hard[0]}, which is not known of this law. Simulate a claim, written out"
            )
        self.claim = guarantee.claim
        is_randomised = any(selector.takes_rng for selector in selectors)
        if not has_means(plain := in_plain_means(self.claim, is_randomised)):
            self.tally: Callable[[Selector], BreakTally | MeanTally] = lambda selector: BreakTally(plain, standards)
            return
        if LiftedClaim(self.claim, self.drawn, is_randomised).is_sure:
            self.claim = op("ge", op("P", self.claim), num(1 - Fraction(str(standards.alpha))))
        self.tally = lambda selector: MeanTally(LiftedClaim(self.claim, self.drawn, selector.takes_rng), standards)

    def at(self, n: int, seed: int) -> list[SizeResult]:
        """A result for each selector. A mean within a mean takes a second pass over the same draws."""
        tallies, trials = list(map(self.tally, self.selectors)), self.standards.trials
        repeats = self.repeats if any(tally.repeats for tally in tallies) else 1
        excess, recovered = np.empty((len(tallies), trials)), np.zeros(len(tallies), dtype=int)
        for remaining in reversed(range(max(tally.passes for tally in tallies))):
            done = 0
            for batch in batches(self.law, n, trials, repeats, np.random.default_rng([seed, n])):
                self.check_hypotheses(batch, n)
                R, count = np.broadcast_to(batch.R, batch.cases.pen.shape), len(batch.cases)
                for k, (selector, tally) in enumerate(zip(self.selectors, tallies, strict=True)):
                    tally.add(batch, chosen := _choices(selector, batch.cases, repeats, n))
                    excess[k, done : done + count] = R[np.arange(count), chosen[:, 0]] - R.min(axis=1)
                    recovered[k] += 0 if remaining else (chosen[:, 0] == R.argmin(axis=1)).sum()
                done += count
                self.progress(0 if remaining else count)
            for tally in tallies:
                tally.end_pass()
        return [
            SizeResult(
                n,
                recovered=chance(int(recovered[k]), trials, self.standards.confidence),
                excess=_with_error(excess[k])[0],
                excess_error=_with_error(excess[k])[1],
                difference=_with_error(excess[k] - excess[0]) if k else None,
                **tally.result(),
            )
            for k, tally in enumerate(tallies)
        ]

    def check_hypotheses(self, batch: SimulatedBatch, n: int) -> None:
        for hypothesis in self.hypotheses:
            arrays = arrays_of(batch, self.law.bound) | {"jstar": batch.R.argmin(axis=1)}
            if not Floats(arrays).holds(hypothesis, TOLERANCE).all():
                raise InputError(f"at n = {n}, the law does not meet the hypothesis {hypothesis}")


def _with_error(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))


def _choices(selector: Selector, cases: CaseBatch, repeats: int, n: int) -> Indices:
    """As (cases, repeats)."""
    columns: list[Indices] = []
    with selector.guarded():
        for k in range(repeats if selector.takes_rng else 1):
            try:
                answers = selector.answer(replace(cases, seeds=cases.seeds + (k << 31)))
                defect = next((answers.defects[k] for k in np.flatnonzero(~answers.valid).tolist()), None)
            except NeverReturned as hang:
                defect = hang.defect
            except TooSlow:
                defect = Defect("no return", f"it ran out of memory, or of its {selector.patience:g} s")
            if defect:
                raise InputError(f"{selector.name} failed at n = {n} ({defect.kind}): {defect.message}")
            columns.append(answers.chosen)
    return np.stack(columns, axis=1)
