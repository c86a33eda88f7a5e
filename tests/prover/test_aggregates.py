"""Steps about sums, maxima, expectations and probabilities are proved with no hints, by certificate."""

import pytest
from labelled import claims, statement_of
from proving import proves

from derive.prover import attempts

OPEN = {"median-near-mean", "zero-variance"}
CLAIMS = claims("families", "probability", "more_families", "more_probability")
TRUE_CLAIMS = [claim for claim in CLAIMS if claim["truth"] and claim["id"] not in OPEN]


@pytest.mark.parametrize("claim", TRUE_CLAIMS, ids=lambda claim: claim["id"])
@pytest.mark.sampled
def test_a_true_claim_is_proved(claim):
    certificate = next(filter(None, attempts(statement_of(claim), solver=False)), None)
    assert certificate
    assert not certificate.vacuous


@pytest.mark.parametrize(
    "text",
    [
        "0 <= X <= 1 ⊢ integrable(exp(t*X))",
        "X <= 1; t >= 0 ⊢ integrable(exp(t*X))",
        "P(abs(X) <= 3) == 1 ⊢ integrable(X**4)",
        "E(X**4) <= 1 ⊢ integrable(X**2)",
        "independent(X, Y); E(X) == 0; E(Y) == 0 ⊢ integrable(X*Y)",
        "all(E(D[j]) == 0 for j in range(M)) ⊢ integrable(D[J] + max(abs(D[j]) for j in range(M)))",
        "all(E(exp(s*X)) <= exp(s**2) for s in reals) ⊢ integrable(exp(2*t*X))",
    ],
)
def test_integrability_follows(text):
    assert proves(text, X="random", Y="random", D="random[M]", J="random index[M]")


def test_a_disequality_among_the_cases_is_decided():
    assert proves("y == 0 or x > 0 ⊢ (1 if x > 0 else 0) >= (1 if y != 0 else 0)")


def test_a_sum_in_the_goal_is_cut_where_a_hypothesis_ends():
    potential = "n >= 0; x <= c*exp(sum(r[t] for t in range(n)))"
    assert proves(f"{potential} ⊢ x*exp(r[n]) <= c*exp(sum(r[t] for t in range(n + 1)))", r="real[naturals]", n="int")
