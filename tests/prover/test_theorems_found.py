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
steep = cited("steep", "a table", claim="exp(x**7) >= 5*x**8 + 1", given=["x >= 3"])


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
    claim = "sum(exp(z[i]**7) for i in range(n)) >= 5*sum(z[i]**8 for i in range(n)) + n"
    given, let = ["all(z[i] >= 3 for i in range(n))"], {"z": "real[n]"}
    result = prove(claim, given, let, timeout=120, using=[steep])
    assert (result.verdict, result.theorems, [citation.name for citation in result.cites]) == (
        "proved",
        ("steep",),
        ["steep"],
    )
    theorem = Theorem("summed", claim=claim, given=given, let=let, using=steep, proof=[have(claim)])
    assert theorem.check(timeout=120).steps[0].theorems == ("steep",)


def test_a_theorem_is_not_applied_where_its_hypothesis_fails():
    assert prove("exp(y**7) >= 5*y**8 + 1", ["y >= 0"], using=[steep], timeout=120).verdict == "refuted"


def test_using_takes_only_theorems():
    with pytest.raises(InputError, match="using= takes theorems"):
        prove("x <= x", using=["steep"])
