"""Steps on conditional means, processes and joint laws, in text and in SymPy."""

import pytest
import sympy as sp

import derive
from derive import Theorem, chain, from_sympy, use
from derive.prover import attempts
from derive.terms import declare, parse, parse_statement
from tests.labelled import claims, statement_of
from theorems import slow_rate_oracle

LET = dict.fromkeys("XYGH", "random") | {"D": "random[T]", "W": "random[T]", "t": "index[T]", "f": "real[reals]"}
QUICK = (
    "tower-pair take-out-known excess-square-risk azuma-peel-last subgaussian-martingale-mgf differences-orthogonal "
    "sequential-evalues-multiply doob-decomposition no-success-in-a-row exp3-second-moment pulls-given-good-event "
    "holdout-unbiased online-to-batch-square-loss holdout-selection-unconditioned conditional-hoeffding-lemma"
)


def is_proved(statement):
    certificate = next(filter(None, attempts(statement, solver=False)), None)
    return certificate and not certificate.vacuous


@pytest.mark.parametrize(
    "claim", [c for c in claims("conditioning") if c["id"] in QUICK.split()], ids=lambda c: c["id"]
)
def test_labelled_claims(claim):
    assert is_proved(statement_of(claim))


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (["independent((X, G), H)"], "E(X, given=(G, H)) == E(X, given=G)"),
        (["independent(X, G)"], "E(f(X), given=G) == E(f(X))"),
        (["independent(X, Y)", "identical(X, Y)"], "P(X > Y) == P(Y > X)"),
        (["identical(D, W)"], "E(max(D[s] for s in range(T))) == E(max(W[s] for s in range(T)))"),
        (["X >= 0", "x > 0"], "P(X >= x, given=G) <= E(X, given=G)/x"),
        (["determined(X, by=G)", "determined(G, by=H)"], "determined(f(X) + G, by=H)"),
        (["martingale_differences(D)"], "E(sum(D[s] for s in range(T))) == 0"),
        ([], "determined(f(D[s] for s in range(t)), by=D)"),
    ],
)
def test_it_needs_no_hint(given, claim):
    assert is_proved(parse_statement(claim, given, LET))


def test_a_chain_holds_almost_surely():
    steps = chain("E(X, given=G)").le("E(Y, given=G)").le("1")
    theorem = Theorem("t", let=LET, given=["X <= Y", "E(Y, given=G) <= 1"], claim="E(X, given=G) <= 1", proof=steps)
    assert theorem.check(timeout=3600)


def test_one_step_takes_the_slow_rate_to_trained_candidates():
    score = "sum(loss({}, s, Z[i]) for i in range(n))".format
    rule = "choice(s, Z)"
    theorem = Theorem(
        "trained",
        let={"S": "random", "Z": "random[n]", "loss": "real[M,reals,reals]", "risk": "real[M,reals]"}
        | {"choice": "index[M][reals,reals]", "best": "index[M][reals]"},
        given=[
            "independent(Z)",
            "independent(S, Z)",
            "0 < delta < 1",
            "all(0 <= loss(j, s, z) <= 1 for j in range(M) for s in reals for z in reals)",
            "all(E(loss(j, s, Z[i])) == risk(j, s) for j in range(M) for s in reals for i in range(n))",
            f"all({score(rule)} <= {score('j')} for s in reals for j in range(M))",
            "all(risk(best(s), s) == min(risk(j, s) for j in range(M)) for s in reals)",
        ],
        claim="P(risk(choice(S, Z), S) - risk(best(S), S) <= sqrt(2*log(2*M/delta)/n)) >= 1 - delta",
        proof=use(
            slow_rate_oracle,
            {"L[i, j]": "loss(j, S, Z[i])", "R[j]": "risk(j, S)"},
            jhat="choice(S, Z)",
            jstar="best(S)",
        ),
    )
    assert theorem.check(timeout=3600)


def test_a_theorem_is_not_used_at_values_that_depend_on_its_sample():
    fixed = Theorem("fixed", let=LET, given="E(X) == 0", claim="E(c*X) == 0")
    assert Theorem("t", let=LET, given="E(X) == 0", claim="E(X*X) == 0", proof=use(fixed, c="X")).verdict != "proved"


def test_sympy_says_what_the_text_says():
    T, s = sp.Symbol("T", integer=True, positive=True), sp.Symbol("s", integer=True)
    (X, G, H), (D, W) = derive.random_variables("X G H"), derive.random_families("D W", T)
    for expression, text in [
        (derive.E(X, given=(G, H)), "E(X, given=(G, H))"),
        (derive.P(X > 0, given=G > 1), "P(X > 0, given=G > 1)"),
        (derive.Var(X, given=derive.sample(D[s], over=(s, 0, 1))), "Var(X, given=(D[s] for s in range(2)))"),
        (derive.determined(X, by=D), "determined(X, by=D)"),
        (derive.identical((X, D), (G, W)), "identical((X, D), (G, W))"),
        (derive.martingale(D, to=W), "martingale(D, to=W)"),
        (sp.Function("f")(derive.sample(D)), "f(D)"),
    ]:
        term = parse(text, declare(LET))
        assert from_sympy(expression) == term
        assert "martingale" in text or from_sympy(derive.to_sympy(term)) == term
