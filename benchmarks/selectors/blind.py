"""Model selectors, right and wrong, written blind to the search. blind.jsonl holds their guarantees and labels.

Rows of L are observations and columns are candidates. A function of `results` is a scikit-learn `refit` callable.
"""

import numpy as np


def avocet(L):
    votes = np.bincount(L.argmin(axis=1), minlength=L.shape[1])
    return int(votes.argmax())


def bittern(L):
    cut = len(L) // 10
    return int(np.sort(L, axis=0)[cut : len(L) - cut].mean(axis=0).argmin())


def bunting(L):
    totals = sum(L[start : start + 300].sum(axis=0) for start in range(0, len(L), 300))
    return int(len(totals) - 1 - totals[::-1].argmin())


def chough(L):
    alive = np.arange(L.shape[1])
    t = 8
    while t < len(L) and len(alive) > 1:
        seen = L[:t, alive]
        mean, error = seen.mean(axis=0), seen.std(axis=0) / np.sqrt(t)
        alive = alive[mean - error <= (mean + error).min()]
        t *= 2
    return int(alive[L[:, alive].mean(axis=0).argmin()])


def crake(L):
    alive = np.arange(L.shape[1])
    t = 8
    while t < len(L) and len(alive) > 1:
        mean = L[:t, alive].mean(axis=0)
        radius = np.sqrt(np.log(80 * L.shape[1] * t**2) / (2 * t))
        alive = alive[mean - radius <= mean.min() + radius]
        t *= 2
    return int(alive[L[:, alive].mean(axis=0).argmin()])


def curlew(L):
    held_out = -(-len(L) // 5)
    return int(L[-held_out:].mean(axis=0).argmin())


def dipper(L):
    return int(L[::5].mean(axis=0).argmin())


def dunlin(L):
    alive, t = np.arange(L.shape[1]), 4
    while len(alive) > 2 and t < len(L):
        order = np.argsort(L[:t, alive].mean(axis=0), kind="stable")
        alive, t = alive[order[: -(-len(alive) // 3)]], 3 * t
    return int(alive[L[:, alive].mean(axis=0).argmin()])


def egret(L, rng):
    noise = rng.standard_cauchy(L.shape[1])
    return int((np.sqrt(len(L)) * L.mean(axis=0) - noise).argmin())


def eider(L, rng):
    noise = rng.gumbel(size=L.shape[1])
    return int((np.sqrt(len(L)) * L.mean(axis=0) - noise).argmin())


def fulmar(L, rng):
    rows = rng.choice(len(L), size=min(len(L), 100), replace=False)
    return int(L[rows].mean(axis=0).argmin())


def gannet(L, rng):
    tried = rng.integers(L.shape[1], size=60)
    return int(tried[L[:, tried].sum(axis=0).argmin()])


def godwit(L, rng):
    totals = L.sum(axis=0)
    best = 0
    for j in range(1, len(totals)):
        if totals[j] < totals[best] or (totals[j] == totals[best] and rng.random() < 0.5):
            best = j
    return best


def grebe(L, rng):
    order = rng.permutation(L.shape[1])
    return int(order[L.sum(axis=0)[order].argmin()])


def harrier(L):
    ranks = L.sum(axis=0).argsort().argsort().astype(np.uint8)
    return int(ranks.argmin())


def heron(L):
    ticks = np.rint(8 * L).astype(np.int16)
    return int(ticks.sum(axis=0, dtype=ticks.dtype).argmin())


def hobby(L):
    ticks = np.rint(8 * L).astype(np.int8)
    return int(ticks.sum(axis=0, dtype=np.int32).argmin())


def ibis(L):
    batch = min(len(L), 1500)
    totals = sum(L[k * batch : (k + 1) * batch].sum(axis=0) for k in range(len(L) // batch))
    return int(totals.argmin())


def jackdaw(L):
    width = max(1, 750_000 // len(L))
    best, least = 0, np.inf
    for start in range(0, L.shape[1], width):
        totals = L[:, start : start + width].sum(axis=0)
        if totals.min() < least:
            best, least = int(totals.argmin()), totals.min()
    return best


def kestrel(L):
    width = max(1, 200_000 // len(L))
    totals = [L[:, start : start + width].sum(axis=0) for start in range(0, L.shape[1], width)]
    return int(np.concatenate(totals).argmin())


def knot(L):
    return int(np.exp(-L).prod(axis=0).argmax())


def lapwing(L):
    means = np.nansum(L, axis=0) / np.maximum(np.isfinite(L).sum(axis=0), 1)
    return int(means.argmin())


def linnet(L):
    fitted = L[:, np.isfinite(L).all(axis=0)]
    return int(fitted.mean(axis=0).argmin())


def merlin(L):
    fitted = np.flatnonzero(np.isfinite(L).all(axis=0))
    return int(fitted[L[:, fitted].mean(axis=0).argmin()])


def nightjar(results):
    mean = results["mean_test_score"]
    best = 0
    for j in range(1, len(mean)):
        if mean[j] > mean[best]:
            best = j
    return best


def osprey(results):
    mean = results["mean_test_score"]
    too_bad = mean < np.nanmax(mean) - 0.01
    return int(np.where(too_bad, np.inf, results["mean_fit_time"]).argmin())


def ouzel(results):
    mean = results["mean_test_score"]
    good = mean >= np.nanmax(mean) - 0.01
    return int(np.where(good, results["mean_fit_time"], np.inf).argmin())


def petrel(results):
    return np.squeeze(np.flatnonzero(results["rank_test_score"] == 1))[()]


def pipit(results):
    test, train = results["mean_test_score"], results["mean_train_score"]
    return int(np.nanargmax(test - 0.5 * np.abs(train - test)))


def plover(results):
    return np.flatnonzero(results["rank_test_score"] == 1)[-1]
