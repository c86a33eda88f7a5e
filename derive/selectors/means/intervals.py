"""Exact confidence intervals for a probability."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Chance(NamedTuple):
    """The share of `trials` that were hits, with its Clopper-Pearson interval."""

    hits: int
    trials: int
    low: float
    high: float

    @property
    def estimate(self) -> float:
        return self.hits / self.trials


def chance(hits: int, trials: int, confidence: float = 0.95) -> Chance:
    tail = (1 - confidence) / 2
    return Chance(hits, trials, _lower_end(hits, trials, tail), 1 - _lower_end(trials - hits, trials, tail))


def _lower_end(hits: int, trials: int, tail: float) -> float:
    """The probability under which `hits` or more have the chance `tail`, by bisection on the binomial sum."""
    if not hits:
        return 0.0
    log_factorials = np.concatenate([[0], np.log(np.arange(1, trials + 1)).cumsum()])
    counts = np.arange(hits, trials + 1)
    log_ways = log_factorials[trials] - log_factorials[counts] - log_factorials[trials - counts]
    low, high = 0.0, hits / trials
    for _ in range(50):
        p = (low + high) / 2
        likely = np.exp(log_ways + counts * np.log(p) + (trials - counts) * np.log1p(-p)).sum() > tail
        low, high = (low, p) if likely else (p, high)
    return low
