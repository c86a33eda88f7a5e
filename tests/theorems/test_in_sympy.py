"""The headline results are written in SymPy, and still serve proofs that are written as text."""

import pytest

import theorems
from derive import Theorem, use

LET = {"L": "random[n,M]", "R": "real[M]", "jhat": "random index[M]", "jstar": "index[M]"}
SETTING = [
    "independent(L)",
    "all(0 <= L[i, j] <= 1 and E(L[i, j]) == R[j] for i in range(n) for j in range(M))",
    "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
    "all(R[jstar] <= R[j] for j in range(M))",
]


@pytest.mark.parametrize("name", ["penalized_bound", "gap_recovery", "slow_rate_oracle", "expected_excess_risk"])
def test_every_name_comes_from_sympy(name):
    theorem = theorems.load(name)
    assert {symbol.name for symbol in theorem.statement.symbols} <= theorem.originals.keys()


@pytest.mark.parametrize(
    ("name", "values", "claim"),
    [
        ("slow_rate_oracle", {"delta": "1/20"}, "P(R[jhat] - R[jstar] <= sqrt(2*log(40*M)/n)) >= 0.95"),
        ("expected_excess_risk", {}, "E(R[jhat] - R[jstar]) <= sqrt(2*log(2*M)/n)"),
        ("hoeffding_inequality", {"j": "jstar", "t": "1/2"}, "P(abs(Rhat[jstar] - R[jstar]) >= 1/2) <= 2*exp(-n/2)"),
        ("uniform_deviation", {"t": 1}, "P(max(abs(Rhat[j] - R[j]) for j in range(M)) >= 1) <= 2*M*exp(-2*n)"),
    ],
)
def test_a_proof_in_text_can_use_them(name, values, claim):
    means, proof = {"Rhat[j]": "sum(L[i, j] for i in range(n))/n"}, use(theorems.load(name), values)
    assert Theorem("mine", let=LET, define=means, given=SETTING, claim=claim, proof=proof).check(timeout=600)
