"""What a simulation finds for one selector and one size."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from derive.selectors.findings import MeanEstimate
from derive.selectors.means.intervals import ChanceEstimate


@dataclass(frozen=True)
class SizeResult:
    """`recovered` counts the choices of the first best index. `excess_error` is the standard error of `excess`.

    A claim about each sample has the chance of being `broken`. One with `E` or `P` has its `means`, and its two
    `sides` if it is a relation. In a comparison, `difference` is the excess risk beyond that of the first selector, on
    the same draws, with its standard error.
    """

    n: int
    verdict: str
    recovered: ChanceEstimate
    excess: float
    excess_error: float
    broken: ChanceEstimate | None = None
    means: tuple[MeanEstimate, ...] = ()
    sides: tuple[float, ...] = ()
    difference: tuple[float, float] | None = None

    @property
    def other_side(self) -> float | None:
        """What the claim's one mean is compared with."""
        others = [side for side in self.sides if side != self.means[0].estimate] if len(self.means) == 1 else self.sides
        return (others or self.sides)[0] if len(others) < len(self.sides) else None

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"n": self.n, "verdict": self.verdict, "trials": self.recovered.trials}
        chances = {"broken": self.broken, "recovered": self.recovered}
        line |= {name: {"chance": c.estimate, "low": c.low, "high": c.high} for name, c in chances.items() if c}
        line |= {"excess": self.excess, "error": self.excess_error}
        if not self.broken:
            line["means"] = [mean.to_json() for mean in self.means]
            line["sides"] = [side if math.isfinite(side) else None for side in self.sides]
        return line | ({"difference": self.difference} if self.difference else {})
