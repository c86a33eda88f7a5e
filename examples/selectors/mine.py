"""Selectors to try `derive selector` on."""

import numpy as np


def rounded(L):
    """Compares the means as they would be printed in a table."""
    return int(L.mean(axis=0).round(2).argmin())


def rewarded(L, pen):
    """The penalty has the wrong sign."""
    return int((L.mean(axis=0) - pen).argmin())


def any_best(L, rng):
    """Breaks ties at random."""
    totals = L.sum(axis=0)
    return int(rng.choice(np.flatnonzero(totals == totals.min())))


def mean_of_batches(L):
    """The last batch is short, and weighs as much as the others."""
    return int(np.mean([L[i : i + 128].mean(axis=0) for i in range(0, len(L), 128)], axis=0).argmin())


def softmin(L, rng):
    """Draws a candidate, with weights that fall as its mean loss grows."""
    means = L.mean(axis=0)
    weights = np.exp(-np.sqrt(len(L)) * (means - means.min()))
    return int(rng.choice(len(weights), p=weights / weights.sum()))
