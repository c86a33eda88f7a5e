"""Ten faulty selectors, written after the search was tuned, and never used to tune it. Model-labelled."""

import heapq

import numpy as np

EXCESS = "R[jhat] - R[jstar] <= 2*delta"


def ternary_search(L):
    """Takes the means to be unimodal, once there are more than 12 of them."""
    means, low, high = L.mean(axis=0), 0, L.shape[1] - 1
    while high - low > 11:
        third = (high - low) // 3
        low, high = (low, high - third) if means[low + third] <= means[high - third] else (low + third, high)
    return low + int(means[low : high + 1].argmin())


def sorted_as_text(L):
    """Compares the totals as strings, so that 10 comes before 9."""
    return min(range(L.shape[1]), key=lambda j: f"{L[:, j].sum():.15f}")


def zero_is_missing(L):
    """A best score of exactly 0 is taken for "none yet", though only from the fourth candidate on."""
    best, least = 0, None
    for j, mean in enumerate(L.mean(axis=0)):
        if least is None or (j >= 3 and not least) or mean < least:
            best, least = j, mean
    return best


def ring_buffer(L):
    """Keeps the last 56 rows."""
    buffer = np.zeros((56, L.shape[1]))
    for i, row in enumerate(L):
        buffer[i % 56] = row
    return int(buffer.sum(axis=0).argmin())


def unique_rows(L):
    """Drops repeated rows, if there are more than 40 distinct ones."""
    rows = {row.tobytes(): row for row in L}
    return int((np.array([*rows.values()]) if len(rows) > 40 else L).mean(axis=0).argmin())


def forgetful(L):
    """Discounts old rows, by one part in a million a row."""
    return int(((1 - 1e-6) ** np.arange(len(L))[::-1] @ L).argmin())


def dominance_filter(L):
    """Drops a candidate that loses to the next on 95% of the rows."""
    beaten = np.append((L[:, :-1] > L[:, 1:]).mean(axis=0) >= 0.95, False)
    return int(np.where(beaten, np.inf, L.mean(axis=0)).argmin())


def stale_heap(L):
    """Refreshes at most 6 stale lower bounds, each made from all but the last two rows."""
    heap = [(total, j, False) for j, total in enumerate(L[:-2].sum(axis=0))]
    heapq.heapify(heap)
    for _ in range(6):
        if not heap[0][2]:
            heapq.heapreplace(heap, (L[:, heap[0][1]].sum(), heap[0][1], True))
    return heap[0][1]


def misaligned_penalties(L, pen):
    """Drops the candidates that lose on every row, and then reads the penalties by position."""
    kept = np.flatnonzero(L.min(axis=0) < 1)
    return int(kept[(L[:, kept].mean(axis=0) + pen[: len(kept)]).argmin()]) if len(kept) else int(pen.argmin())


def bracket_with_slack(L):
    """A knock-out in which the earlier candidate wins within 0.01, so that the slack adds up over five rounds."""
    means, players = L.mean(axis=0), list(range(L.shape[1]))
    while len(players) > 1:
        pairs = [players[k : k + 2] for k in range(0, len(players), 2)]
        players = [pair[0] if means[pair[0]] <= means[pair[-1]] + 0.01 else pair[-1] for pair in pairs]
    return players[0]


_CLAIMS = {
    **dict.fromkeys((ternary_search, sorted_as_text, zero_is_missing, ring_buffer, unique_rows), EXCESS),
    **dict.fromkeys((forgetful, dominance_filter, stale_heap), EXCESS),
    misaligned_penalties: f"{EXCESS} + pen[jstar]",
    bracket_with_slack: f"{EXCESS} + 0.03",
}
CASES = [{"selector": f.__name__, "claim": claim, "given": [], "truth": False} for f, claim in _CLAIMS.items()]
