"""A theorem gives its statement back in SymPy."""

import pytest
import sympy as sp

import theorems
from derive import Theorem, from_sympy, part, prove
from theorems import expected_max_deviation, slow_rate_oracle


@pytest.mark.parametrize("name", theorems.names())
def test_every_theorem_of_the_library(name):
    whole = theorems.load(name)
    for theorem in {whole, *whole.leaves}:
        assert isinstance(theorem.claim, sp.logic.boolalg.Boolean) and from_sympy(theorem.claim)
        assert all(from_sympy(hypothesis) for hypothesis in theorem.given.values())
        assert theorem.bound is None or isinstance(theorem.bound, sp.Expr)
    assert all(leaf.given.keys() == leaf.statement.given.keys() for leaf in whole.leaves)


def test_a_bound_can_be_substituted_into_differentiated_and_evaluated():
    n, M, delta = (slow_rate_oracle.symbols[name] for name in ("n", "M", "delta"))
    bound = slow_rate_oracle.bound
    assert bound == sp.sqrt(2 * sp.log(2 * M / delta) / n)
    assert sp.simplify(bound.diff(n) + bound / (2 * n)) == 0
    assert sp.lambdify(n, bound.subs({M: 100, delta: 0.05}))(5000) == pytest.approx(0.0576, abs=1e-4)
    assert slow_rate_oracle.given["confidence"].subs(delta, 2) == sp.false
    assert expected_max_deviation.bound == expected_max_deviation["best_rate"].bound


@pytest.mark.parametrize(
    ("claim", "bound"),
    [
        ("x <= 2*d", "2*d"),
        ("1 <= x", "1"),
        ("0 <= x <= d", "d"),
        ("d >= E(X)", "d"),
        ("P(X > d) <= q", "q"),
        ("P(X <= d) >= 1 - q", "d"),
        ("P(2*d >= X) >= 1 - q", "2*d"),
        ("1 - q <= P(all(X + k <= d for k in range(3)))", "d"),
        ("P(X == 0) >= 1 - q", "1 - q"),
        ("x != d", "None"),
    ],
)
def test_which_side_is_the_bound(claim, bound):
    assert str(Theorem("t", let={"X": "random"}, claim=claim).bound) == bound


def test_text_gives_one_set_of_symbols_that_can_be_read_again():
    theorem = Theorem("t", let={"a": "real[n]"}, given=["all(a[i] <= c for i in range(n))"], claim="a[0] <= c + 1/n")
    assert theorem.bound == theorem.symbols["c"] + 1 / theorem.symbols["n"]
    assert prove(theorem.claim, theorem.given)


def test_a_parts_own_hypotheses_stay_with_its_claim():
    ends = Theorem("ends", given={"sign": "p >= 0"}, claim={"low": "2*p >= 0", "high": part("p**2 <= 1", "p <= 1")})
    assert list(ends.given) == ["sign"] and prove(ends.claim, ends.given)
