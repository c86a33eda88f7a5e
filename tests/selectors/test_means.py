"""The intervals that a violation in probability rests on."""

import math

import numpy as np
import pytest

from derive.refuter.batch import Batch
from derive.selectors.means.enclosures import decide, enclose
from derive.selectors.means.intervals import least_mean
from derive.selectors.means.rewriting import TOLERANCE_NAME, tolerant
from derive.terms import Sym, declare, parse

NAMES = declare({"v": "real[3]", "k": "int"})
UNCERTAIN = {Sym(name): lambda name=name: (Sym(f"{name}0"), Sym(f"{name}1")) for name in "xy"}
UNCERTAIN[NAMES["k"]] = lambda: (parse("0"), parse("2"))


def points():
    rng = np.random.default_rng(0)
    values = {"v": rng.normal(size=(400, 3)), "k": rng.integers(3, size=400), TOLERANCE_NAME.name: 1e-9}
    for name in "xy":
        values[f"{name}0"], values[name], values[f"{name}1"] = np.sort(rng.integers(-4, 9, (3, 400)) / 4, axis=0)
    return Batch(values)


@pytest.mark.parametrize(
    "text",
    [
        "x - 2*y", "x*y*v[0]", "x/y", "1/(x - y)", "abs(x)**3", "(x - y)**2", "x**3", "x**-1", "2**x", "x**y",
        "sqrt(x)", "log(y) + exp(-x)", "cosh(x) - floor(y)", "max(x, -y) - min(x, y)", "v[k]*x", "x if x < y else -y",
        "(x == y) + 1", "sum(v[j]*x for j in range(3) if j != k)",
        "prod(x + j for j in range(3) if j != k)", "min(v[j] + y for j in range(3) if v[j] != v[k])",
    ],
)  # fmt: skip
def test_an_enclosure_holds_the_value(text):
    at, term = points(), tolerant(parse(text, NAMES))
    value, low, high = (at.value(part) for part in (term, *enclose(term, UNCERTAIN)))
    assert not (value < low - 1e-12).any() and not (value > high + 1e-12).any()
    assert np.isfinite(value + low + high).sum() > 20


@pytest.mark.parametrize(
    "text",
    ["x <= y", "not x > y or x != 1", "all(v[j] < x for j in range(3) if j > k)", "any(v[j] >= y for j in range(3))"],
)
def test_a_condition_lies_between_surely_and_possibly(text):
    at, term = points(), tolerant(parse(text, NAMES))
    truth, surely, possibly = (at.holds(part) for part in (term, *decide(term, UNCERTAIN)))
    assert (surely <= truth).all() and (truth <= possibly).all()
    assert (truth == surely).any() and (surely == possibly).any()


@pytest.mark.parametrize(("p", "count"), [(0.5, 20), (0.03, 100), (0.9, 60), (0.002, 1000)])
def test_the_bound_on_a_mean_errs_no_more_often_than_it_says(p, count):
    shares = np.arange(count + 1) / count
    too_high = least_mean(shares, shares * (1 - shares), count, 0.01) > p
    assert sum(math.comb(count, k) * p**k * (1 - p) ** (count - k) for k in np.flatnonzero(too_high).tolist()) <= 0.01


def test_it_closes_in_on_the_mean_at_any_scale():
    for scale in (1e-6, 1, 1e6):
        assert 0.95 * scale < least_mean(scale, scale**2, 40_000, 1e-6) < scale
