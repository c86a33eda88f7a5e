"""Standard selectors. Ties go to the first candidate. `GUARANTEES` says what each of them keeps on every input."""

from __future__ import annotations

import numpy as np

from derive.selectors.space import Array


def empirical(L: Array) -> int:
    """The least mean loss."""
    return int(L.sum(axis=0).argmin())


def penalized(L: Array, pen: Array) -> int:
    """The least mean loss plus penalty."""
    return int((L.sum(axis=0) + len(L) * pen).argmin())


def approximate(L: Array, epsilon: float = 0.01) -> int:
    """The first candidate whose mean loss is within `epsilon` of the least."""
    totals = L.sum(axis=0)
    return int((totals - totals.min() <= len(L) * epsilon).argmax())


def one_standard_error(L: Array) -> int:
    """The first candidate whose mean loss is within one standard error of the best candidate's."""
    n, totals = len(L), L.sum(axis=0)
    best = totals.argmin()
    residuals = L[:, best] - totals[best] / n
    return int((totals - totals[best] <= np.sqrt(residuals @ residuals * n / max(n - 1, 1))).argmax())


def hold_out(L: Array) -> int:
    """The least mean loss on the second half of the rows."""
    return empirical(L[len(L) // 2 :])


def median_of_means(L: Array, blocks: int = 3) -> int:
    """The least median of the mean losses in consecutive blocks of rows. With too few rows, the least mean loss."""
    if len(L) < blocks:
        return empirical(L)
    edges = len(L) * np.arange(blocks + 1) // blocks
    means = np.sort(np.add.reduceat(L, edges[:-1]) / np.diff(edges)[:, None], axis=0)
    return int((means[(blocks - 1) // 2] + means[blocks // 2]).argmin())


def _worst_deviation(start: str, end: str) -> str:
    return f"max(abs(sum(L[i, j] for i in range({start}, {end}))/({end} - {start}) - R[j]) for j in range(M))"


_EXCESS = "R[jhat] - R[jstar]"
_STANDARD_ERROR = "sqrt(sum((L[i, j] - Rhat[j])**2 for i in range(n))/(n*max(n - 1, 1)))"
_BLOCKS = [_worst_deviation(f"floor({k}*n/3)", f"floor({k + 1}*n/3)") for k in range(3)]
# Where two of the three blocks are accurate for every candidate, so is the median.
_SECOND_BEST_BLOCK = "min({})".format(", ".join(f"max({_BLOCKS[k - 1]}, {_BLOCKS[k]})" for k in range(3)))

GUARANTEES = {
    empirical: f"{_EXCESS} <= 2*delta",
    penalized: f"{_EXCESS} <= 2*delta + pen[jstar]",
    approximate: f"{_EXCESS} <= 2*delta + 0.01",
    one_standard_error: f"{_EXCESS} <= 2*delta + max({_STANDARD_ERROR} for j in range(M))",
    hold_out: f"{_EXCESS} <= 2*{_worst_deviation('floor(n/2)', 'n')}",
    median_of_means: f"{_EXCESS} <= 2*(delta if n < 3 else {_SECOND_BEST_BLOCK})",
}
