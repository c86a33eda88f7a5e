"""Independence through several hypotheses, symmetries of a joint law, and theorems on functions of a sample."""

from itertools import islice

import pytest

from derive import InputError, Theorem, for_any, have, use
from derive.prover import attempts
from derive.terms import parse_statement
from tests.labelled import claims, statement_of

LET = dict.fromkeys("ABCG", "random") | dict.fromkeys("XYs", "random[n]") | dict.fromkeys("ik", "index[n]")
LET |= {"f": "real[reals]", "h": "real[reals,reals]", "F": "set"}
EACH = "for j in range(n)"
COPY = ["independent(A, B)", "identical(A, B)"]
IID = ["independent(X)", f"all(identical(X[j], X[0]) {EACH})"]
GHOST = ["independent(X)", "independent(Y)", "independent(X, Y)", f"all(identical(X[j], Y[j]) {EACH})"]
SIGNS = [f"all(s[j] == 1 or s[j] == -1 {EACH})", "independent(s, (X, Y))"]
CLASS = ["any(w in F for w in reals)", "all(0 <= h(w, z) <= 1 for w in F for z in reals)"]
REPLACED = f"(Y[j] if j == i else X[j] {EACH})"
GAP = f"E(sup(sum({{}}*(h(w, Y[j]) - h(w, X[j])) {EACH}) for w in F))".format

# Each with the hypothesis without which it is false.
STEPS = [
    (["independent(A, B)", "independent((A, B), C)"], "independent(A, (B, C))", 1),
    (GHOST[:3], f"independent((X[i], Y[i]), (X[j] {EACH} if j != i))", 2),
    (GHOST, "identical(X, Y)", 1),
    (["identical(X, Y)"], "identical(X[i], Y[i])", 0),
    (COPY, "P(A > B) <= 1/2", 0),
    (["independent(A, B, C)", "identical(A, B)", "identical(B, C)"], "P(A > max(B, C)) <= 1/3", 2),
    ([*COPY, "independent((A, B), G)"], "E(h(A, G)*B) == E(h(B, G)*A)", 2),
    (["identical(A, -A)", "t > 0"], "P(abs(A) >= t) == 2*P(A >= t)", 0),
    (["exchangeable(X)"], f"E(X[i]*sum(X[j] {EACH})) == E(X[k]*sum(X[j] {EACH}))", 0),
    ([*IID, f"all(X[j] > 0 {EACH})"], f"E(X[0]/sum(X[j] {EACH})) == 1/n", 0),
    (IID, f"P(X[i] >= max(X[j] {EACH})) == P(X[0] >= max(X[j] {EACH}))", 1),
    (GHOST, f"E(h(X, Y[i])) == E(h({REPLACED}, X[i]))", 2),
    ([*GHOST, *SIGNS, *CLASS], f"{GAP(1)} == {GAP('s[j]')}", 5),
]


def is_proved(statement, stages=3):
    certificate = next(filter(None, islice(attempts(statement, solver=False), stages)), None)
    return certificate and not certificate.vacuous


@pytest.mark.parametrize(("given", "claim", "needed"), STEPS)
def test_it_needs_no_hint_but_needs_its_hypothesis(given, claim, needed):
    certificate = next(filter(None, attempts(parse_statement(claim, given, LET), solver=False)))
    assert not certificate.vacuous and given[needed] in certificate.used


@pytest.mark.parametrize(
    "name", ["variance-by-copy", "conformal-p-value", "efron-stein-leave-one-out", "member-given-sum"]
)
def test_labelled_claims(name):
    assert is_proved(statement_of(next(claim for claim in claims("conditioning") if claim["id"] == name)))


def test_independence_in_pairs_is_not_mutual():
    given = ["independent(A, B)", "independent(A, C)", "independent(B, C)"]
    assert not is_proved(parse_statement("independent(A, (B, C))", given, LET))


def test_a_member_is_not_held_fixed_against_itself():
    centred = Theorem("centred", let=LET, given="E(A) == 0", claim="E(c*A) == 0")
    given = ["independent(X)", f"all(E(X[j]) == 0 and abs(X[j]) <= 1 {EACH})"]
    steps = use(centred, A="X[i]", c="sum(X[j] for j in range(i))")
    assert Theorem("t", let=LET, given=given, claim="E(X[i]*sum(X[j] for j in range(i))) == 0", proof=steps).check(3600)
    itself = Theorem("t", let=LET, given=given, claim="E(X[i]*X[i]) == 0", proof=use(centred, A="X[i]", c="X[i]"))
    assert not next(iter(itself.check(timeout=1).steps))


ABOVE = Theorem(
    "above",
    let={"g": "real[vectors(d)]", "v": "real[d]"},
    given="all(g(x) >= 0 for x in vectors(d))",
    claim="g(v) + g(2*v) >= 0",
)


def test_a_function_of_a_vector_is_given_a_value():
    every = for_any("x: real[m]", have("sum(abs(x[j]) for j in range(m)) >= 0"))
    steps = [every, use(ABOVE, {"g(x)": "sum(abs(x[j]) for j in range(m))"}, d="m", v="u")]
    theorem = Theorem("t", let={"u": "real[m]"}, claim="sum(abs(u[j]) for j in range(m)) >= 0", proof=steps)
    assert theorem.check(timeout=3600)


def test_that_value_must_meet_the_hypotheses_and_must_not_be_random():
    let = {"v": "real[d]", "A": "random"}
    assert Theorem("t", let=let, claim="v[0] >= 0", proof=use(ABOVE, {"g(x)": "x[0]"})).verdict == "refuted"
    with pytest.raises(InputError, match="must not be random"):
        Theorem("t", let=let, claim="A**2*v[0]**2 >= 0", proof=use(ABOVE, {"g(x)": "A**2*x[0]**2"})).check()
