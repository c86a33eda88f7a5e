"""Each deterministic result of the library, and each step of its proof, on random loss matrices."""

import pytest

import theorems
from derive import InputError, Theorem, chain, for_any
from derive.selectors.generated import assert_on_losses, is_deterministic

DETERMINISTIC = [leaf for name in theorems.names() for leaf in theorems.load(name).leaves if is_deterministic(leaf)]
LET = {"R": "real[M]", "Rhat": "real[M]", "k": "index[M]"}
ACCURATE = "all(abs(Rhat[j] - R[j]) <= t for j in range(M))"


@pytest.mark.parametrize("theorem", DETERMINISTIC, ids=lambda theorem: theorem.name)
def test_the_claim_and_each_step(theorem):
    coverage = assert_on_losses(theorem, examples=60)
    assert coverage.met >= coverage.cases / 5 and all(coverage.steps.values())


def test_the_headline_results_are_among_them():
    assert {"penalized_bound", "gap_recovery", "erm_bound", "approximate_erm"} <= {t.name for t in DETERMINISTIC}


def test_a_false_claim_fails():
    with pytest.raises(AssertionError, match="gives"):
        assert_on_losses(Theorem("half", let=LET, given=[ACCURATE], claim="R[k] <= Rhat[k] + t/2"))


def test_a_false_step_of_a_true_claim_fails():
    proof = chain("R[k]").le("Rhat[k]").le("Rhat[k] + t")
    with pytest.raises(AssertionError, match=r"R\[k\] <= Rhat\[k\] gives"):
        assert_on_losses(Theorem("hole", let=LET, given=[ACCURATE], claim="R[k] <= Rhat[k] + t", proof=proof))


def test_hypotheses_that_are_seldom_met_fail():
    with pytest.raises(AssertionError, match="met the hypotheses"):
        assert_on_losses(Theorem("empty", let=LET, given=["R[k] < R[k]"], claim="R[k] <= 0"), examples=20)


def test_a_step_that_is_never_reached_fails():
    proof = for_any("j: index[M]", chain("R[j]").le("0"), given=["j > M"])
    with pytest.raises(AssertionError, match="reached"):
        assert_on_losses(Theorem("idle", let=LET, claim="R[k] <= R[k]", proof=proof), examples=20)


def test_a_random_theorem_is_refused():
    with pytest.raises(InputError, match="random"):
        assert_on_losses(Theorem("variance", let={"X": "random"}, claim="E(X)**2 <= E(X**2)"))
