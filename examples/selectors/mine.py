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
