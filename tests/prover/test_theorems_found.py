"""The prover applies a theorem without being told its values: one of the library, or one of the user's."""

import pytest

from derive import InputError, Theorem, cited, have, prove
from derive.prover import shelf

RESTATED = {
    "let": {"loss": "random[m,K]", "risk": "real[K]", "pick": "random index[K]", "best": "index[K]"},
    "given": [
        "0 < alpha < 1",
        "all(E(loss[s, k]) == risk[k] for s in range(m) for k in range(K))",
        "all(0 <= loss[s, k] <= 1 for s in range(m) for k in range(K))",
        "independent(loss)",
        "all(sum(loss[s, pick] for s in range(m))/m <= sum(loss[s, k] for s in range(m))/m for k in range(K))",
        "all(risk[best] <= risk[k] for k in range(K))",
    ],
}
BELOW = "sqrt(2*pi*{0})*({0}/exp(1))**{0} <= factorial({0})"
stirling = cited("stirling", "Robbins, 1955", claim=BELOW.format("k"), given=["k >= 1"], let={"k": "int"})


def test_every_recorded_theorem_replays_as_it_is_stated():
    assert shelf.shelved()
    for theorem in shelf.shelved():
        fact, (_, premises) = theorem.fact(), theorem.statement()
        assert fact and fact.hypotheses == set(premises), "run: python -m theorems._record"


@pytest.mark.parametrize("rate", ["sqrt(2*log(2*K/alpha)/m)", "2*sqrt(log(2*K/alpha)/m)"])
def test_the_slow_rate_in_other_letters(rate):
    result = prove(f"P(risk[pick] - risk[best] <= {rate}) >= 1 - alpha", timeout=120, **RESTATED)
    assert result.verdict == "proved" and result.theorems
    assert result.to_json()["theorems"] == list(result.theorems)
    assert f"the theorem {result.theorems[0]}" in str(result)


def test_a_users_theorem_is_applied_inside_a_sum():
    claim = "sum(sqrt(2*pi*z[i])*(z[i]/exp(1))**z[i] for i in range(n)) <= sum(factorial(z[i]) for i in range(n))"
    given, let = ["all(z[i] >= 1 for i in range(n))"], {"z": "int[n]"}
    result = prove(claim, given, let, timeout=120, using=[stirling])
    assert (result.verdict, result.theorems, [citation.name for citation in result.cites]) == (
        "proved",
        ("stirling",),
        ["stirling"],
    )
    theorem = Theorem("summed", claim=claim, given=given, let=let, using=stirling, proof=[have(claim)])
    assert theorem.check(timeout=120).steps[0].theorems == ("stirling",)


def test_a_theorem_is_not_applied_where_its_hypothesis_fails():
    assert prove(BELOW.format("j"), ["j >= -1"], {"j": "int"}, using=[stirling], timeout=120).verdict == "refuted"


def test_using_takes_only_theorems():
    with pytest.raises(InputError, match="using= takes theorems"):
        prove("x <= x", using=["stirling"])
