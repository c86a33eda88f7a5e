"""The regret bound in examples/exponential_weights.py is proved, and its step size is the textbook one."""

import runpy
from pathlib import Path

import pytest
import sympy as sp


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "exponential_weights.py"))


def test_the_regret_bound_has_a_certificate(example):
    result = example["regret"].check(timeout=120, certified=True)
    assert (result.verdict, result.evidence) == ("proved", "certificate"), result
    assert not result.cites
    assert set(result.used) == {"step", "bounded"}


def test_the_best_step_size(example):
    best = example["best_step"]
    sizes = {symbol: {"N": 10, "T": 50}[symbol.name] for symbol in best.at.free_symbols}
    assert best.verdict == "proved"
    assert float(best.at.subs(sizes)) == pytest.approx(float(sp.sqrt(8 * sp.log(10) / 50)))
    assert float(best.value.subs(sizes)) == pytest.approx(float(sp.sqrt(50 * sp.log(10) / 2)))
