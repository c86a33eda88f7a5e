"""Confidence intervals that hold at every number of samples: for a probability, and for the mean of bounded values."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

_STAKES = np.array([0.97, 0.85, *0.6 ** np.arange(1, 27, 1.3)])


class ChanceEstimate(NamedTuple):
    """The share of `trials` that were hits, with its Clopper-Pearson interval."""

    hits: int
    trials: int
    low: float
    high: float

    @property
    def estimate(self) -> float:
        return self.hits / self.trials


def chance(hits: int, trials: int, confidence: float = 0.95) -> ChanceEstimate:
    tail = (1 - confidence) / 2
    return ChanceEstimate(hits, trials, least_chance(hits, trials, tail), 1 - least_chance(trials - hits, trials, tail))


def least_chance(hits: int, trials: int, tail: float) -> float:
    """The probability under which `hits` or more have the chance `tail`, by bisection on the binomial sum."""
    if not hits:
        return 0.0
    log_factorials = np.concatenate([[0], np.log(np.arange(1, trials + 1)).cumsum()])
    # Forty standard deviations out, the terms are below the smallest float.
    counts = np.arange(hits, min(hits + 40 * math.isqrt(hits) + 400, trials) + 1)
    log_ways = log_factorials[trials] - log_factorials[counts] - log_factorials[trials - counts]
    low, high = 0.0, hits / trials
    for _ in range(50):
        p = (low + high) / 2
        likely = np.exp(log_ways + counts * np.log(p) + (trials - counts) * np.log1p(-p)).sum() > tail
        low, high = (low, p) if likely else (p, high)
    return low


def least_mean(mean: Any, variance: Any, count: float, tail: float) -> Any:
    """A lower bound on the mean of values that are not negative, which errs with chance at most `tail`.

    If their mean were at most m, staking the share s of one's wealth on each y = x/m - 1 would multiply it by K with
    chance at most 1/K (Ville's inequality). The log of the wealth is at least the sum of s*y + (s + log(1 - s))*y**2,
    which needs only two moments. So each stake rules out every m up to the larger root of a quadratic.
    """
    cost = -_STAKES - np.log1p(-_STAKES)
    needed = np.log(len(_STAKES) / tail) / count
    mean, variance = np.asarray(mean)[..., None], np.asarray(variance)[..., None]
    # In terms of d = mean - m, which does not cancel where the variance is small.
    a, b, c = _STAKES + cost + needed, (_STAKES + 2 * needed) * mean, cost * variance + needed * mean**2
    with np.errstate(all="ignore"):
        return np.fmax.reduce(mean - 2 * c / (b + np.sqrt(b * b - 4 * a * c)), axis=-1, initial=0)
