"""Steps about coins and signs."""

import pytest

from derive import prove

LET = {"X": "random", "Y": "random", "Z": "random[naturals]", "A": "set", "n": "int", "k": "int"}
COIN = ["independent(X, Y)", "Y == 0 or Y == 1", "P(Y == 1) == 1/2"]
TOTAL = "sum(Z[i] for i in range(n))"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x + y in A", ["x in A", "y == 0"]),
        ("P(X + Y in A) == E((X in A)*(1 - Y) + (X + 1 in A)*Y)", COIN),
        ("E((X + 2*Y - 1)**2) == E(X**2) + 1", COIN),
        (f"Z[k] <= {TOTAL}", ["0 <= k < n", "all(Z[i] == 0 or Z[i] == 1 for i in naturals)"]),
        (f"independent({TOTAL}, Z[n])", ["n >= 0", "independent(Z)"]),
        ("E(Z[0]**2) == 1", ["all((Z[i] == 1 or Z[i] == -1) and P(Z[i] == 1) == 1/2 for i in naturals)"]),
        ("prod(P(Z[i] > 0) for i in range(n)) == y**n", ["n >= 0", "all(P(Z[i] > 0) == y for i in range(n))"]),
    ],
)
def test_proved(claim, given):
    assert prove(claim, given, LET, timeout=100, certified=True).verdict == "proved"


def test_a_sum_is_not_independent_of_its_last_term():
    result = prove(f"independent({TOTAL}, Z[n - 1])", ["n >= 1", "independent(Z)"], LET, timeout=1)
    assert result.verdict in ("unknown", "refuted")
