"""Martingales and other processes: their increments, random times and maxima."""

import pytest

from derive.terms import parse_statement
from tests.prover.test_conditioning import is_proved

LET = {"D": "random[n]", "M": "random[n]", "tau": "random index[n]", "i": "index[n]", "j": "index[n]"}
LET |= {"X": "random", "Y": "random", "m": "real[reals]"}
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
    "the increments of a supermartingale, in an exponent": (
        ["supermartingale(M)", "M[0] == 0", "all(abs(M[t + 1] - M[t]) <= 1 for t in range(n - 1))", "lam > 0"],
        "E(exp(lam*M[n - 1])) <= exp(lam**2*(n - 1)/2)",
    ),
    "no trial succeeds": (
        [
            "all(D[t] == 0 or D[t] == 1 for t in range(n))",
            "all(E(D[t], given=(D[s] for s in range(t))) >= p for t in range(n))",
            "0 <= p <= 1",
        ],
        f"P({TOTAL('n')} == 0) <= (1 - p)**n",
    ),
    "Doob's martingale, by a name": (
        ["all(M[t] == E(X, given=(D[s] for s in range(t + 1))) for t in range(n))"],
        "all(E(M[t + 1], given=(D[s] for s in range(t + 1))) == M[t] for t in range(n - 1))",
    ),
    "a value function": (
        [
            "all(M[t] == E(D[t] + M[t + 1], given=(D[s] for s in range(t))) for t in range(n - 1))",
            "M[n - 1] == 0",
        ],
        f"E(M[0]) == E({TOTAL('n - 1')})",
    ),
    "a random walk, in its own filtration": (
        ["independent(D)", "all(E(D[t]) == 0 for t in range(n))", f"all(M[k] == {TOTAL('k + 1')} for k in range(n))"],
        "martingale(M)",
    ),
    "a stopped value, by a name": (
        ["martingale(M)", "stopping_time(tau, to=M)", "X == c*M[tau]"],
        "E(X) == c*E(M[0])",
    ),
    "a mean on each event": (
        ["all(P(tau == t) > 0 and E(X, given=tau == t) == m(t) for t in range(n))"],
        "E(X, given=tau) == m(tau)",
    ),
    "equal almost surely, by the means": (["E(Y, given=D) == X", "E(X**2) == E(Y**2)"], "P(X == Y) == 1"),
    "given its own conditional mean": (["Y == E(X, given=D)"], "E(X, given=Y) == Y"),
    "a stated symmetry": (["identical((X, Y), (Y, X))"], "E((X - Y)**2) == 2*E(max(X - Y, 0)**2)"),
    "one member for all": (
        ["all(identical((D[t], X), (D[0], X)) for t in range(n))"],
        "E(D[0]**2, given=X) == E(sum(D[t]**2 for t in range(n))/n, given=X)",
    ),
}


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.sampled
def test_it_needs_no_hint(name):
    given, claim = STEPS[name]
    assert is_proved(parse_statement(claim, given, LET))
