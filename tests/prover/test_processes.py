"""Martingales and other processes: their increments, random times and maxima."""

import pytest

from derive.terms import parse_statement
from tests.prover.test_conditioning import is_proved

LET = {"D": "random[n]", "M": "random[n]", "tau": "random index[n]", "i": "index[n]", "j": "index[n]"}
CENTRED = "martingale_differences(D)"
SQUARES = "all(E(D[t]**2, given=(D[s] for s in range(t))) {} v for t in range(n))".format
TOTAL = "sum(D[t] for t in range({}))".format
STEPS = {
    "many steps ahead": (["martingale(M)", "i <= j"], "E(M[j], given=(M[s] for s in range(i + 1))) == M[i]"),
    "a convex function": (["martingale(M)"], "E(abs(M[0])) <= E(abs(M[n - 1]))"),
    "orthogonal increments": ([CENTRED], f"E({TOTAL('n')}**2) == sum(E(D[t]**2) for t in range(n))"),
    "an average": ([CENTRED, SQUARES("<=")], f"E(({TOTAL('n')}/n)**2) <= v/n"),
    "optional stopping": (
        ["martingale(M)", "all(determined(tau == t, by=(M[s] for s in range(t + 1))) for t in range(n))"],
        "E(M[tau]) == E(M[0])",
    ),
    "Wald's second identity": (
        [CENTRED, SQUARES("=="), "stopping_time(tau, to=D)"],
        f"E({TOTAL('tau + 1')}**2) == v*E(tau + 1)",
    ),
    "an independent length": (
        ["independent(tau, D)", "all(E(D[t]) == mu for t in range(n))"],
        f"E({TOTAL('tau')}) == mu*E(tau)",
    ),
    "Ville": (
        ["supermartingale(M)", "all(M[t] >= 0 for t in range(n))", "E(M[0]) <= 1", "alpha > 0"],
        "P(any(M[t] >= 1/alpha for t in range(n))) <= alpha",
    ),
    "Kolmogorov": (
        ["independent(D)", "all(E(D[t]) == 0 for t in range(n))", "x > 0"],
        f"P(any(abs({TOTAL('k + 1')}) >= x for k in range(n))) <= sum(E(D[t]**2) for t in range(n))/x**2",
    ),
    "a recurrence given the past": (
        [
            "all(M[t] >= 0 and D[t] >= 0 for t in range(n))",
            "M[0] <= R",
            "all(E(M[t + 1], given=(M[s] for s in range(t))) <= M[t] - D[t] + c for t in range(n - 1))",
        ],
        "sum(E(D[t]) for t in range(n - 1)) <= R + (n - 1)*c",
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_it_needs_no_hint(name):
    given, claim = STEPS[name]
    assert is_proved(parse_statement(claim, given, LET))
