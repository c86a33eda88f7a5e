import math
import runpy
from pathlib import Path

import numpy as np
import pytest

from derive import InputError
from derive.selectors import (
    Law,
    bernoulli_losses,
    compare,
    cross_validation,
    empirical,
    hold_out,
    shrinking_gap,
    simulate,
)
from derive.selectors.means.intervals import chance


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (1, 10), (7, 20), (20, 20), (33, 500)])
def test_each_end_of_an_interval_leaves_its_exact_tail(hits, trials):
    def mass(counts, p):
        return sum(math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in counts)

    _, _, low, high = chance(hits, trials, 0.9)
    assert mass(range(hits, trials + 1), low) == pytest.approx(0.05) if hits else low == 0
    assert mass(range(hits + 1), high) == pytest.approx(0.05) if hits < trials else high == 1


def test_the_figures_of_a_law_that_can_be_worked_out():
    # With one row, the worse candidate is chosen only on the losses (1, 0).
    law, done = bernoulli_losses([0.25, 0.75]), []
    result = simulate(empirical, law, "jhat == jstar", sizes=[1], trials=4000, confidence=0.999, progress=done.append)
    (row,) = result.rows
    assert row.broken.low < 1 / 16 < row.broken.high
    assert row.recovered.hits + row.broken.hits == sum(done) == 4000
    assert row.excess == pytest.approx(row.broken.estimate / 2)


@pytest.mark.parametrize(
    ("selector", "trials", "verdict"),
    [(empirical, 200, "held"), (lambda L: 1, 200, "violated"), (empirical, 5, "unknown")],
)
def test_the_slow_rate(selector, trials, verdict):
    assert simulate(selector, bernoulli_losses([0.2, 0.6]), sizes=[10, 200], trials=trials).verdict == verdict


def test_under_a_shrinking_gap_the_risk_vanishes_and_the_index_is_not_recovered():
    result = simulate(empirical, shrinking_gap, sizes=[4, 400], trials=1000, confidence=0.999)
    last = result.rows[-1]
    assert result.verdict == "held"
    assert last.excess < 1e-5 and last.recovered.low < 0.51 < last.recovered.high
    risk, chances = result.figure().axes
    assert list(risk.lines[0].get_ydata()) == [row.excess for row in result.rows]
    assert chances.lines[0].get_ydata()[-1] == pytest.approx(1 - last.recovered.estimate)


def coin_flip(L, rng):
    return int(rng.integers(L.shape[1]))


@pytest.mark.parametrize(
    ("selector", "claim", "truth", "verdict"),
    [
        (empirical, "E(R[jhat] - R[jstar]) <= 0.1", 1 / 32, "held"),
        (empirical, "E(R[jhat] - R[jstar]) <= 0.005", 1 / 32, "violated"),
        (empirical, "P(jhat != jstar) <= 1/16", 1 / 16, "unknown"),
        (empirical, "Var(Rhat[0]) >= 0.1", 3 / 16, "held"),
        (coin_flip, "E(Rhat[jhat], given=L) <= 0.9", 13 / 16, "violated"),
    ],
)
def test_means_and_chances_are_over_the_draws(selector, claim, truth, verdict):
    law = bernoulli_losses([0.25, 0.75])
    result = simulate(
        selector, law, claim, sizes=[1], trials=300 if selector is coin_flip else 2000, repeats=40, confidence=0.999
    )
    mean = result.rows[0].means[-1]
    assert result.verdict == verdict and mean.low < truth < mean.high and not mean.is_approximate
    assert mean.term in str(result) and result.to_json()["rows"][0]["means"][-1]["low"] == mean.low


def test_a_library_theorem_is_simulated_where_the_law_meets_its_hypotheses():
    law, options = bernoulli_losses([0.2, 0.6]), {"sizes": [200], "trials": 200, "define": {"delta": 0.1}}
    assert simulate(empirical, law, "slow_rate_oracle", **options).verdict == "held"
    assert simulate(lambda L: 1, law, "slow_rate_oracle", **options).verdict == "violated"


def test_selectors_are_compared_on_the_same_draws():
    law, options = bernoulli_losses([0.4, 0.5]), {"sizes": [10, 40], "trials": 300}
    result = compare([empirical, hold_out, empirical], law, **options)
    assert result["hold_out"].rows[1].excess == simulate(hold_out, law, **options).rows[1].excess
    assert result["empirical (3)"].rows[1].difference == (0, 0)
    assert result[1].rows[0].difference[0] == pytest.approx(result[1].rows[0].excess - result[0].rows[0].excess)
    assert [line.split()[:2] for line in str(result).splitlines()[-6:-3]] == [
        ["10", "empirical"],
        ["10", "hold_out"],
        ["10", "empirical"],
    ]
    assert [len(axes.lines) for axes in result.figure().axes] == [3, 3, 4]


def normal_data(rng, n):
    return np.zeros((n, 1)), rng.standard_normal(n)


def sample_mean(X, y):
    return lambda X: np.full(len(X), y.mean())


def test_cross_validation_scores_on_held_out_rows_and_the_risk_is_that_of_the_refit():
    from sklearn.dummy import DummyRegressor

    law = cross_validation("means", normal_data, [sample_mean, DummyRegressor()], folds=3, test_size=50_000)
    (L, R), y = law.sample(np.random.default_rng(1), 6), np.random.default_rng(1).standard_normal(6)
    assert L[:2, 0] == pytest.approx((y[:2] - y[2:].mean()) ** 2) and L[:, 0] == pytest.approx(L[:, 1])
    assert pytest.approx([1 + y.mean() ** 2] * 2, abs=0.03) == R
    by_fold = cross_validation("means", normal_data, [sample_mean], folds=3, per_fold=True, test_size=1)
    assert by_fold.sample(np.random.default_rng(1), 6)[0][:, 0] == pytest.approx(L[:, 0].reshape(3, 2).mean(axis=1))


def test_the_risk_of_a_trained_candidate_is_random():
    law = cross_validation("a mean", normal_data, [sample_mean], folds=2, risk=lambda model: 1 + model([0])[0] ** 2)
    (mean,) = simulate(empirical, law, "E(R[jhat]) <= 2", sizes=[4], trials=400, confidence=0.999).rows[0].means
    assert mean.low < 1 + 1 / 4 < mean.high < 1.4 and mean.is_approximate


def test_cross_validated_ridge_regression_learns():
    law = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "selectors" / "ridge.py"))["law"]
    few, many = simulate(empirical, law, sizes=[20, 200], trials=30).rows
    assert many.excess < few.excess / 4


@pytest.mark.parametrize(
    ("selector", "law", "options", "words"),
    [
        (empirical, cross_validation("short", normal_data, [sample_mean]), {}, "n = 3: 5 folds need"),
        (empirical, cross_validation("broken", normal_data, [divmod], folds=2), {}, "estimator 0 failed"),
        (empirical, Law("no pair", lambda rng, n: np.zeros((n, 2)), None), {}, "must draw a pair"),
        (empirical, bernoulli_losses([0.5]), {"claim": "slow_rate_oracle"}, "needs a value for delta"),
        (empirical, shrinking_gap, {"claim": "expected_excess_risk"}, "not known of this law"),
        (empirical, bernoulli_losses([0.5, 0.5]), {"claim": "recovery_probability"}, "does not meet"),
        (empirical, Law("wide", lambda rng, n: np.full((n, 1), 2), lambda n: [1]), {}, "its bound is 1"),
        (empirical, Law("flat", lambda rng, n: np.zeros(n), lambda n: [0, 0]), {}, "shape"),
        (empirical, Law("broken", lambda rng, n: 1 / 0, lambda n: [0, 0]), {}, "ZeroDivisionError"),
        (lambda L: 5, shrinking_gap, {}, "out of range"),
        (empirical, shrinking_gap, {"sizes": [0]}, "sizes"),
        (empirical, shrinking_gap, {"alpha": 1}, "alpha"),
        (empirical, shrinking_gap, {"seed": -1}, "seed"),
        (empirical, shrinking_gap, {"claim": "R[jhat] <= B"}, "needs a bound"),
    ],
)
def test_bad_input(selector, law, options, words):
    with pytest.raises(InputError, match=words):
        simulate(selector, law, **{"sizes": [3], "trials": 5} | options)
