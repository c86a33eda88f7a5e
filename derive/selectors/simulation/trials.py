"""Estimates how often a selector breaks a bound that should hold only with high probability."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.refuter.batch import Batch as Floats
from derive.render.terminal import printable
from derive.selectors.calls.calling import NeverReturned, Selector
from derive.selectors.calls.clock import Clock
from derive.selectors.guarantee import evaluable, names_in, read_guarantee
from derive.selectors.means.intervals import Chance, chance
from derive.selectors.simulation.laws import Law
from derive.selectors.space import Array, CaseBatch, Indices, LossSpace, exact_number
from derive.terms import InputError, Term

SIZES = (4, 16, 64, 256, 1024, 4096)
MAX_TRIALS, MAX_N = 10**7, 10**7
# The chance that a true guarantee is called violated, over all the sizes together.
FALSE_ALARM = 0.001
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class SizeResult:
    """`recovered` counts the choices of the first best index. `excess_error` is the standard error of `excess`."""

    n: int
    broken: Chance
    recovered: Chance
    excess: float
    excess_error: float

    def to_json(self) -> dict[str, Any]:
        chances = {"broken": self.broken, "recovered": self.recovered}
        line = {name: {"chance": c.estimate, "low": c.low, "high": c.high} for name, c in chances.items()}
        return {"n": self.n, "trials": self.broken.trials, **line, "excess": self.excess, "error": self.excess_error}


@dataclass(frozen=True)
class Simulation:
    selector: str
    law: str
    claim: Term
    alpha: float
    confidence: float
    rows: tuple[SizeResult, ...]

    @property
    def verdict(self) -> str:
        """Held if every interval lies below `alpha`, violated if the chance is clearly above it, else unknown."""
        sure = 1 - 2 * FALSE_ALARM / len(self.rows)
        if any(chance(row.broken.hits, row.broken.trials, sure).low > self.alpha for row in self.rows):
            return "violated"
        return "held" if all(row.broken.high <= self.alpha for row in self.rows) else "unknown"

    def to_json(self) -> dict[str, Any]:
        line = {"verdict": self.verdict, "selector": self.selector, "law": self.law, "claim": str(self.claim)}
        return line | {"alpha": self.alpha, "confidence": self.confidence, "rows": [r.to_json() for r in self.rows]}

    def figure(self) -> Any:
        """A matplotlib Figure."""
        from derive.selectors.simulation.plot import figure

        return figure(self)

    def __str__(self) -> str:
        def shown(c: Chance) -> str:
            return f"{c.estimate:.4f} [{c.low:.4f}, {c.high:.4f}]"

        lines = [
            f"{self.selector}: {self.verdict}",
            f"  law    {self.law}",
            f"  claim  {self.claim}, except with chance {self.alpha:g}",
            f"  {self.rows[0].broken.trials:,} trials for each n, exact {100 * self.confidence:g}% intervals",
            "",
            f"  {'n':>8}  {'claim broken':23}  {'best index chosen':23}  mean excess risk",
        ]
        lines += [
            f"  {r.n:>8}  {shown(r.broken)}  {shown(r.recovered)}  {r.excess:.3g} ± {r.excess_error:.1g}"
            for r in self.rows
        ]
        return "\n".join(map(printable, lines))


@evaluable()
def simulate(
    selector: Callable[..., Any],
    law: Law,
    claim: Any = None,
    *,
    sizes: Iterable[int] = SIZES,
    trials: int = 2000,
    alpha: Any = 0.05,
    confidence: float = 0.95,
    define: Mapping[str, Any] | None = None,
    seed: int = 0,
    patience: float = 60.0,
    progress: Callable[[int], object] = lambda trials: None,
) -> Simulation:
    """Run `selector` on `trials` draws from `law` for each n in `sizes`. `claim` may fail with chance `alpha`.

    `progress` is told of each further number of trials that are done.
    """
    sizes, level = list(sizes), exact_number(alpha, "alpha")
    if not isinstance(law, Law):
        raise InputError(f"the law must be a derive.selectors.Law, not {type(law).__name__}")
    if not sizes or not all(isinstance(n, int | np.integer) and 1 <= n <= MAX_N for n in sizes):
        raise InputError(f"the sizes must be whole numbers from 1 to {MAX_N:,}, not {sizes}")
    if not isinstance(trials, int) or not 2 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be a whole number from 2 to {MAX_TRIALS:,}, not {trials!r}")
    if not (0 < level < 1 and 0 < confidence < 1):
        raise InputError("alpha and confidence must lie strictly between 0 and 1")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    guarantee = read_guarantee(law.claim if claim is None else claim, (), {"alpha": str(level), **(define or {})})
    if guarantee.given and guarantee.theorem:
        raise InputError(f"{guarantee.name} has hypotheses. Simulate a claim, written out")
    if law.bound is None and "B" in names_in(guarantee.claim):
        raise InputError(f"the claim {guarantee.name} needs a bound B, and the law has none: give another claim")
    runner, rows = Selector(selector, LossSpace(), patience, Clock()), []
    for n in map(int, sizes):
        sampler = _Sampler(runner, law, n, np.random.default_rng([seed, n]))
        broken, chosen = sampler.run(guarantee.claim, trials, progress)
        excess, recovered = sampler.R[chosen] - sampler.R.min(), int((chosen == sampler.R.argmin()).sum())
        chances = chance(broken, trials, confidence), chance(recovered, trials, confidence)
        rows.append(SizeResult(n, *chances, float(excess.mean()), float(excess.std(ddof=1) / np.sqrt(trials))))
    return Simulation(runner.name, law.name, guarantee.claim, float(level), confidence, tuple(rows))


def _from_law(function: Callable[..., Any], *arguments: Any) -> Array:
    try:
        return np.asarray(function(*arguments), dtype=float)
    except Exception as error:
        raise InputError(f"the law failed at n = {arguments[-1]}: {type(error).__name__}: {error}") from error


class _Sampler:
    def __init__(self, selector: Selector, law: Law, n: int, rng: Generator) -> None:
        self.selector, self.law, self.n, self.rng = selector, law, n, rng
        self.R = _from_law(law.risks, n)
        self.pen = _from_law(law.penalties, n) if law.penalties else np.zeros_like(self.R)
        if self.R.ndim != 1 or not self.R.size or self.pen.shape != self.R.shape or not np.isfinite(self.R).all():
            raise InputError("the law's risks and penalties must be lists of numbers, one for each candidate")

    def run(self, claim: Term, trials: int, progress: Callable[[int], object]) -> tuple[int, Indices]:
        """How often the claim failed, and each choice."""
        broken, choices = 0, []
        step = max(1, min(_CELLS_AT_ONCE // (self.n * len(self.R)), 2000))
        for done in range(0, trials, step):
            batch = self.draw(min(step, trials - done))
            choices.append(self.choose(batch))
            broken += self.count_broken(claim, batch, choices[-1])
            progress(len(batch))
        return broken, np.concatenate(choices)

    def draw(self, count: int) -> CaseBatch:
        L: Array = np.empty((count, self.n, len(self.R)))
        for matrix in L:
            sample = _from_law(self.law.sample, self.rng, self.n)
            if np.shape(sample) != matrix.shape:
                raise InputError(f"the law drew losses of shape {np.shape(sample)}, and {matrix.shape} was expected")
            matrix[:] = sample
        if not np.isfinite(L).all() or (self.law.bound is not None and not 0 <= L.min() <= L.max() <= self.law.bound):
            raise InputError(f"the law drew losses from {L.min():g} to {L.max():g}, and its bound is {self.law.bound}")
        pen = np.tile(self.pen, (count, 1))
        return CaseBatch(L, pen, self.rng.integers(2**31, size=count), 0 * pen)

    def choose(self, batch: CaseBatch) -> Indices:
        try:
            with self.selector.guarded():
                answers = self.selector.answer(batch)
            defect = next((answers.defects[k] for k in np.flatnonzero(~answers.valid).tolist()), None)
        except NeverReturned as hang:
            defect = hang.defect
        if defect:
            raise InputError(f"{self.selector.name} failed at n = {self.n} ({defect.kind}): {defect.message}")
        return answers.chosen

    def count_broken(self, claim: Term, batch: CaseBatch, chosen: Indices) -> int:
        arrays = {"n": self.n, "M": batch.M, "B": self.law.bound or 0, "L": batch.L, "pen": batch.pen, "jhat": chosen}
        arrays |= {"R": self.R[None], "Rhat": batch.means, "delta": abs(batch.means - self.R).max(axis=1)}
        kept = np.ones(len(batch), dtype=bool)
        for jstar in np.flatnonzero(self.R.min() == self.R).tolist():
            kept &= Floats(arrays | {"jstar": jstar}).holds(claim, 1e-13 * abs(self.R).max())
        return int((~kept).sum())
