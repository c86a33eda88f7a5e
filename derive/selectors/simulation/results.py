"""The results of simulating one selector, or several on the same draws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from derive.render.terminal import printable
from derive.selectors.means.intervals import ChanceEstimate
from derive.selectors.simulation.plot import figure
from derive.selectors.simulation.rows import SizeResult
from derive.selectors.wording import interval_text, rough
from derive.terms import Term


def worst_verdict(verdicts: Sequence[str]) -> str:
    return min(verdicts, key=("violated", "unknown", "held").index)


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
        return worst_verdict([row.verdict for row in self.rows])

    def to_json(self) -> dict[str, Any]:
        line = {"verdict": self.verdict, "selector": self.selector, "law": self.law, "claim": str(self.claim)}
        return line | {"alpha": self.alpha, "confidence": self.confidence, "rows": [r.to_json() for r in self.rows]}

    def figure(self) -> Any:
        """A matplotlib Figure."""
        return SelectorComparison((self,)).figure()

    def __str__(self) -> str:
        return str(SelectorComparison((self,)))


@dataclass(frozen=True)
class SelectorComparison:
    """A simulation for each selector, in order. Index it by position or by name."""

    simulations: tuple[Simulation, ...]

    def __getitem__(self, which: int | str) -> Simulation:
        return {s.selector: s for s in self.simulations}[which] if isinstance(which, str) else self.simulations[which]

    @property
    def verdict(self) -> str:
        return worst_verdict([simulation.verdict for simulation in self.simulations])

    def figure(self) -> Any:
        """A matplotlib Figure."""
        first = self.simulations[0]
        return figure({s.selector: s.rows for s in self.simulations}, first.law, first.alpha, first.confidence)

    def __str__(self) -> str:
        first, rows = self.simulations[0], [row for simulation in self.simulations for row in simulation.rows]
        exception = f", except with chance {first.alpha:g}" if rows[0].broken else ""
        is_approximate = any(mean.is_approximate for row in rows for mean in row.means)
        intervals = f"{'exact ' * (not is_approximate)}{100 * first.confidence:g}% intervals"
        lines = [f"{simulation.selector}: {simulation.verdict}" for simulation in self.simulations]
        lines += [f"  law    {first.law}", f"  claim  {first.claim}{exception}"]
        lines.append(f"  {rows[0].recovered.trials:,} trials for each n, {intervals}")
        lines += ["  ~ marks a normal approximation, as the values have no known bound"] * is_approximate
        table = [self._cells(s.selector, s.rows[k]) for k in range(len(first.rows)) for s in self.simulations]
        headings = list(dict.fromkeys(heading for cells in table for heading in cells))
        texts = [headings, *([cells.get(heading, "") for heading in headings] for cells in table)]
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        lines += ["", *(f"  {n:>8}  {'  '.join(map(str.ljust, rest, widths[1:]))}".rstrip() for n, *rest in texts)]
        return "\n".join(map(printable, lines))

    def _cells(self, selector: str, row: SizeResult) -> dict[str, str]:
        cells = {"n": str(row.n)} | ({"selector": selector} if self.simulations[1:] else {})
        if row.broken:
            cells["claim broken"] = _chance_text(row.broken)
        else:
            cells |= {"claim": row.verdict} | {mean.term: interval_text(mean) for mean in row.means}
            if row.other_side is not None:
                cells["its bound"] = rough(row.other_side)
            elif row.sides:
                cells["the two sides"] = ", ".join(map(rough, row.sides))
        cells["best index chosen"] = _chance_text(row.recovered)
        cells["mean excess risk"] = f"{row.excess:.3g} ± {row.excess_error:.1g}"
        if row.difference:
            cells[f"beyond {self.simulations[0].selector}"] = f"{row.difference[0]:+.3g} ± {row.difference[1]:.1g}"
        return cells


def _chance_text(chance: ChanceEstimate) -> str:
    return f"{chance.estimate:.4f} [{chance.low:.4f}, {chance.high:.4f}]"
