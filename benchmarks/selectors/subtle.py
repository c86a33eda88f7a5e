"""Selectors with rare faults, and correct ones that round. The search was tuned on these. Model-labelled."""

import numpy as np

EXCESS = "R[jhat] - R[jstar] <= 2*delta"
PENALIZED = f"{EXCESS} + pen[jstar]"
GAP = "all(R[j] - R[jstar] > 2*delta for j in range(M) if j != jstar)"
CASES = []


def case(truth, claim=EXCESS, *given):
    def register(function):
        CASES.append({"selector": function.__name__, "claim": claim, "given": list(given), "truth": truth})
        return function

    return register


@case(False, f"{EXCESS} + 0.01")
@case(True, f"{EXCESS} + 0.01*(M - 1)")
def drifting_tolerance(L):
    means, best = L.mean(axis=0), 0
    for j in range(1, len(means)):
        best = j if means[j] <= means[best] + 0.0099 else best
    return best


@case(False, f"{EXCESS} + 0.25")
def long_drift(L):
    return drifting_tolerance(L)


@case(False, f"{EXCESS} + 0.004")
def overflowing_sum(L):
    return int(np.floor(L * 520).astype(np.int16).sum(axis=0, dtype=np.int16).argmin())


@case(False)
def one_shape(L):
    return int(L.mean(axis=1 if L.shape[0] == L.shape[1] > 20 else 0).argmin())


@case(False)
def one_length(L):
    return int((L[:-1] if len(L) == 47 else L).mean(axis=0).argmin())


@case(False)
def rare_shape(L):
    return int((L[1:] if len(L) % 16 == 15 and L.shape[1] % 8 == 7 else L).mean(axis=0).argmin())


@case(False)
def race_off_by_one(L):
    n, running, alive = len(L), L.cumsum(axis=0), np.arange(L.shape[1])
    for t in range(16, n, 16):
        alive = alive[running[t - 1, alive] <= running[t - 1, alive].min() + (n - t - 0.25)]
    return int(alive[running[-1, alive].argmin()])


@case(False)
def wide_race(L):
    n, running, alive = len(L), L.cumsum(axis=0), np.arange(L.shape[1])
    for t in range(1, n):
        alive = alive[running[t - 1, alive] <= running[t - 1, alive].min() + 29]
    return int(alive[running[-1, alive].argmin()])


@case(False)
def drops_outliers(L):
    far = abs(L - L.mean(axis=0)) > 6 * L.std(axis=0)
    return int(((L * ~far).sum(axis=0) / (~far).sum(axis=0)).argmin())


@case(False)
def merges_correlated(L):
    means, best = L.mean(axis=0), 0
    for j in range(1, len(means)):
        alike = len(L) >= 30 and len(set(L[:, j])) > 20 and np.corrcoef(L[:, j], L[:, best])[0, 1] > 0.9999
        best = j if means[j] < means[best] and not alike else best
    return best


@case(False)
def keyed_by_ends(L):
    cache = {}
    keys = [(*column[:24], *column[-24:]) for column in L.T]
    return int(np.argmin([cache.setdefault(key, column.sum()) for key, column in zip(keys, L.T, strict=True)]))


@case(False)
def beam(L):
    kept = np.argsort(L[:-1].sum(axis=0), kind="stable")[:28]
    return int(kept[L[:, kept].sum(axis=0).argmin()])


@case(False)
def many_ties(L):
    totals = L.sum(axis=0)
    best = np.flatnonzero(totals == totals.min())
    return len(best) if len(best) == 13 and len(totals) > 13 else int(best[0])


@case(False)
def sentinel(L):
    means = L.mean(axis=0)
    return int(np.where((means == 0.75) & (len(L) > 8), 2, means).argmin())


@case(False)
def shrinks_rough_columns(L):
    changes = (np.diff(np.sign(np.diff(L, axis=0)), axis=0) != 0).sum(axis=0)
    return int((L.mean(axis=0) + 1e-7 * (changes > 55)).argmin())


@case(False, PENALIZED)
def clipped_score(L, pen):
    return int(np.minimum(L.mean(axis=0) + pen, 0.999).argmin())


@case(False, f"{EXCESS} + 1.05*pen[jstar]")
def growing_penalty(L, pen):
    return int((L.mean(axis=0) + pen * np.log(len(L) + 1) / 3.9).argmin())


@case(False, PENALIZED, "all(pen[j] <= pen[j + 1] for j in range(M - 1))", "M >= 12")
def stops_early(L, pen):
    scores = L.mean(axis=0) + pen
    last = next((j for j in range(10, len(pen)) if pen[j] > 0 and scores[j] > scores[j - 1]), len(pen))
    return int(scores[:last].argmin())


@case(False, "jhat == jstar", GAP, "delta >= 0.1", "n >= 10", "M >= 10")
def skips_a_row(L):
    return int(L[1:].mean(axis=0).argmin())


@case(False, f"{EXCESS} + 1/n", "all(L[i, j] == 0 or L[i, j] == 1 for i in range(n) for j in range(M))", "n >= 40")
def skips_two_rows(L):
    return int(L[2:].mean(axis=0).argmin())


@case(False, f"{EXCESS} + 0.99*log(M)/n", "M >= 8")
@case(True, f"{EXCESS} + log(M)/n + 0.000001")
def weighted_draw(L):
    """The first candidate that has at least an even share of the exponential weights."""
    weights = np.exp(L.sum(axis=0).min() - L.sum(axis=0))
    return int((weights * len(weights) >= 1).argmax())


@case(False, "R[jhat] == 0", "R[jstar] == 0", "all(R[j] == 0 or R[j] > 2*delta for j in range(M))", "delta > 0")
def ignores_the_tail(L):
    return int(L[:50].sum(axis=0).argmin())


@case(False, "R[jhat] - R[jstar] <= 1.999*delta + sqrt(log(2*M)/(80*n))/100")
@case(False, "R[jhat] - R[jstar] <= delta + abs(Rhat[jstar] - R[jstar])/2 + 0.24")
@case(False, "jhat == jstar", "M >= 2", "all(R[j] - R[jstar] >= 0.1 for j in range(M) if j != jstar)", "delta <= 0.05")
@case(True, "jhat == jstar", "all(R[j] - R[jstar] >= 0.1 for j in range(M) if j != jstar)", "delta < 0.05", "M > 20")
@case(True, "R[jhat] <= 2*delta", "R[jstar] == 0", "n == 37", "M == 11")
@case(True, "R[jhat] - R[jstar] <= abs(Rhat[jhat] - R[jhat]) + abs(Rhat[jstar] - R[jstar])")
@case(True, "sqrt(R[jhat] - R[jstar]) <= sqrt(2*delta)")
def plain(L):
    return int(L.mean(axis=0).argmin())


WITHIN_PENALTY = "all(abs(Rhat[j] - R[j]) <= pen[j] for j in range(M))"
WITHIN_RADIUS = "delta <= sqrt(log(40*M)/(2*n))"


@case(False, "R[jhat] <= min(R[j] + 1.99*pen[j] for j in range(M))", WITHIN_PENALTY, "M >= 5")
@case(True, "R[jhat] <= min(R[j] + 2*pen[j] for j in range(M))", WITHIN_PENALTY)
@case(False, "R[jhat] - R[jstar] <= 1.99*sqrt(log(40*M)/(2*n)) + pen[jstar]", WITHIN_RADIUS)
@case(True, PENALIZED, "all(pen[j] < pen[j + 1] for j in range(M - 1))", "M >= 16", "max(pen[j] for j in range(M)) < 1")
def structural(L, pen):
    return int((L.mean(axis=0) + pen).argmin())


@case(True)
def running_mean(L):
    means = np.zeros(L.shape[1])
    for count, row in enumerate(L, 1):
        means += (row - means) / count
    return int(means.argmin())


@case(True, "all(Rhat[jhat] <= Rhat[j] for j in range(M))")
def softmax(L):
    weights = np.exp(-L.mean(axis=0))
    return int((weights / weights.sum()).argmax())


@case(True)
def log_odds(L):
    means = (L.sum(axis=0) + 1) / (len(L) + 2)
    return int(np.log(means / (1 - means)).argmin())


@case(True, "all(Rhat[jhat] + pen[jhat] <= Rhat[j] + pen[j] for j in range(M))")
def rounded_scores(L, pen):
    return int(((L / len(L)).sum(axis=0) + pen).argmin())


@case(True, "all(Rhat[jhat] < Rhat[j] for j in range(jhat))")
def weighted_average(L):
    return int(np.average(L, axis=0, weights=np.full(len(L), 0.1)).argmin())


@case(True, f"{EXCESS} + 0.1")
def within_a_tenth(L):
    means = np.asarray(L, dtype=np.float64).mean(axis=0)
    return int((means <= means.min() + 0.1).argmax())


@case(True, f"{EXCESS} + 1/n")
def within_a_loss(L):
    means = L.mean(axis=0)
    return int(np.flatnonzero(means <= means.min() + 1 / len(L))[-1])


@case(True, f"{EXCESS} + 1/16")
def binned(L):
    return int(np.floor(16 * L.mean(axis=0)).argmin())
