"""How near a law came to breaking a guarantee in probability."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from derive.selectors.means.estimates import ClaimEstimate
from derive.selectors.search.law_probe import LawTrial


@dataclass(frozen=True)
class Contender:
    """A law that was tried, and what it would give if nothing went wrong."""

    trial: LawTrial
    ideal: ClaimEstimate

    @property
    def room(self) -> float:
        return max(self.ideal.slack, 1e-15)

    @property
    def nearness(self) -> float:
        """How far some draw went towards turning the claim's event around, which shows even where none got there."""
        (least, most), ideal = self.trial.estimate.event_slacks, self.ideal.event_slacks[0]
        return min(max(1 - (least if ideal > 0 else most) / ideal, 0), 1) if 0 < abs(ideal) < math.inf else 0.0

    @property
    def closeness(self) -> float:
        """The share of the room that is used up. Above 1, the claim looks broken."""
        return 1 - self.trial.estimate.slack / self.room

    @cached_property
    def rank(self) -> float:
        sure = max(self.closeness - self.trial.spread / self.room, min(self.closeness, self.closeness / 4))
        return min(sure, 1e6) + 0.01 * self.nearness
