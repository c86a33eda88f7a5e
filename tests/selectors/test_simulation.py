import math

import numpy as np
import pytest

from derive import InputError
from derive.selectors import Law, bernoulli_losses, empirical, shrinking_gap, simulate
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


@pytest.mark.parametrize(
    ("selector", "law", "options", "words"),
    [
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
