"""Selectors that go wrong only on large matrices or on failed fits, and right ones like them. Model-labelled."""

import numpy as np

from derive.selectors import from_refit

EXCESS = "R[jhat] - R[jstar] <= 2*delta"
CASES = []
BLOCK = 384


def case(truth, claim=EXCESS, given=(), **options):
    def add(selector):
        CASES.append(
            {"selector": selector.__name__, "claim": claim, "given": given, "truth": truth, "options": options}
        )
        return selector

    return add


def refit(truth, claim=EXCESS):
    def add(function):
        selector = from_refit(function, score=lambda L: 1 - L)
        selector.__name__ = function.__name__
        return case(truth, claim)(selector)

    return add


@case(False)
def mean_of_batches(L):
    return int(np.mean([L[i : i + 128].mean(0) for i in range(0, len(L), 128)], 0).argmin())


@case(False, f"{EXCESS} + 0.05")
def mean_of_long_batches(L):
    return int(np.mean([L[i : i + 3000].mean(0) for i in range(0, len(L), 3000)], 0).argmin())


@case(False)
def first_hundred(L):
    return int(L.sum(0)[:100].argmin())


@case(False)
def index_in_a_byte(L):
    return int(np.arange(L.shape[1]).astype(np.uint8)[L.sum(0).argmin()])


@case(False)
def drops_a_full_last_block(L):
    whole = len(L) - BLOCK if len(L) > BLOCK and len(L) % BLOCK == 0 else len(L)
    return int(L[:whole].sum(0).argmin())


@case(False)
def skips_a_row_between_blocks(L):
    return int(sum(L[i : i + 4095].sum(0) for i in range(0, len(L), 4096)).argmin())


@case(False)
def skips_a_column_between_blocks(L):
    totals = L.sum(0)
    winners = [k + int(totals[k : k + 255].argmin()) for k in range(0, len(totals), 256)]
    return winners[totals[winners].argmin()]


@case(False)
def thins_a_big_matrix(L):
    return int((L[::2] if L.size > 500_000 else L).sum(0).argmin())


@case(False)
def screens_when_both_are_large(L):
    kept = np.argsort(L[:200].sum(0), kind="stable")[:150]
    return int(kept[L[:, kept].sum(0).argmin()])


@case(False)
def trims_one_in_five_thousand(L):
    return int(np.sort(L, axis=0)[: len(L) - int(0.0002 * len(L))].sum(0).argmin())


@case(False, f"{EXCESS} + pen[jstar]")
def penalties_by_position_in_block(L, pen):
    return int((L.sum(0) + len(L) * pen[np.arange(len(pen)) % 500]).argmin())


@case(False, f"{EXCESS} + 0.001")
def slack_grows_with_the_field(L):
    means = L.mean(0)
    return int((means <= means.min() + 2e-6 * len(means)).argmax())


@case(False, given=["n >= 500", "M >= 300"])
def forgets_the_last_row(L):
    return int(L[:-1].sum(0).argmin())


@case(False, failures=True)
def nan_blocks_comparisons(L):
    """A first score of NaN is never displaced, as nothing is less than it."""
    means = L.mean(0)
    return min(range(len(means)), key=means.__getitem__)


@case(False, failures=True)
def sorts_with_nan(L):
    return sorted(enumerate(L.mean(0)), key=lambda pair: pair[1])[0][0]


@case(False, failures=True)
def index_after_dropping_failures(L):
    means = L.mean(0)
    return int(means[~np.isnan(means)].argmin())


@case(False, failures=True)
def skips_failed_rows(L):
    return int(np.nanargmin(np.nanmean(L, axis=0)))


@case(False, failures=True)
def drops_rows_for_everyone(L):
    complete = ~np.isnan(L).any(axis=1)
    rows = L[complete] if complete.any() else L
    return int(np.where(np.isnan(L).any(axis=0), np.inf, rows.sum(0)).argmin())


@refit(False)
def argmax_takes_nan(results):
    return int(np.argmax(results["mean_test_score"]))


@refit(False)
def argsort_puts_nan_last(results):
    return int(np.argsort(results["mean_test_score"])[-1])


@refit(False)
def by_train_score(results):
    return int(np.nanargmax(results["mean_train_score"]))


@refit(False, f"{EXCESS} + 0.01")
def fastest_not_worse(results):
    means = results["mean_test_score"]
    return int(np.where(means < np.nanmax(means) - 0.01, np.inf, results["mean_fit_time"]).argmin())


@refit(True)
def by_rank(results):
    return results["rank_test_score"].argmin()


@refit(True, f"{EXCESS} + 0.01")
def fastest_good(results):
    means = results["mean_test_score"]
    return int(np.where(means >= np.nanmax(means) - 0.01, results["mean_fit_time"], np.inf).argmin())


@case(True, "penalized_bound", failures=True)
def penalized_among_fitted(L, pen):
    return int(np.nanargmin(L.mean(0) + pen))


@case(True, "all(Rhat[jhat] < Rhat[j] for j in range(jhat))", failures=True)
def first_best_fitted(L):
    return int(np.nanargmin(L.sum(0)))


@case(True)
def weighted_batches(L):
    batches = [L[i : i + 128] for i in range(0, len(L), 128)]
    return int(np.average([b.mean(0) for b in batches], 0, [len(b) for b in batches]).argmin())


@case(True)
def plain_loops(L):
    return min(range(L.shape[1]), key=lambda j: sum(row[j] for row in L))


@case(True)
def all_pairs(L):
    totals = [L[:, j].sum() for j in range(L.shape[1])]
    return int(np.argmax([sum((L[:, j] - L[:, k]).sum() <= 0 for k in range(len(totals))) for j in range(len(totals))]))


@case(True)
def leaves_one_out(L):
    return int(sum(np.delete(L, i, axis=0).sum(0) for i in range(len(L))).argmin() if len(L) > 1 else L.argmin())


@case(True, given=["n >= 500", "M >= 300"])
def least_total(L):
    return int(L.sum(0).argmin())
