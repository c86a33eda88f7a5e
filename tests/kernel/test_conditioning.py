"""What the axioms of conditioning need, and what the meaning of a statement keeps apart."""

import pytest

from derive import kernel
from derive.kernel import Problem
from derive.kernel import operators as o
from derive.kernel.axioms import SYMBOLS
from derive.kernel.lowering import OUTCOME, lower, surely
from derive.prover import attempts
from derive.terms import InputError, parse, parse_statement
from tests.kernel.written import meaning

LET = dict.fromkeys("XYGH", "random") | {"M": "random[T]", "N": "random[naturals]", "tau": "random index[T]"}
EVER = "for i in naturals"
RANGE = "for i in range(a, b)"


@pytest.mark.parametrize(
    ("name", "premise"),
    [
        ("given_mean", "integrable(X)"),
        ("given_independent", "independent(X, W)"),
        ("given_independent", "determined(Y, by=W)"),
        ("monotone_convergence", f"all(integrable(Z(i)) {EVER})"),
        ("monotone_convergence", f"all(Z(i) <= Z(i + 1) {EVER})"),
        ("monotone_convergence", f"converges((Z(i) {EVER}), X)"),
        ("monotone_convergence", f"all(E(Z(i)) <= x {EVER})"),
        ("sample_law", f"independent(Z(i) {RANGE})"),
        ("sample_law", f"independent(U(i) {RANGE})"),
        ("sample_law", f"all(identical(Z(i), U(i)) {RANGE})"),
    ],
)
def test_the_premises_that_finite_models_seldom_break(name, premise):
    assert {*surely(lower(parse(premise, SYMBOLS)).value)} <= kernel.axiom(name).hypotheses


def test_a_condition_on_a_conditional_mean_is_about_no_one_outcome():
    assert meaning("E(X, given=Y) <= 1") is meaning("P(E(X, given=Y) > 1) == 0")
    assert meaning("X >= 0 and E(X, given=Y) <= 1") is meaning("P(X < 0) == 0 and E(X, given=Y) <= 1")
    assert OUTCOME not in kernel.axiom("given_mean").formula.free


def test_its_definedness_is_only_almost_sure_too():
    problem = Problem(parse_statement("x > 0", ["E(log(E(X, given=Y))) <= 1"], LET))
    assert o.forall(OUTCOME, o.BUILD["gt"](meaning("E(X, given=Y)"))) not in problem.hypotheses
    assert meaning("E(X, given=Y) > 0") in problem.hypotheses


def test_a_bound_on_a_conditional_mean_does_not_state_that_the_mean_is_finite():
    problem = Problem(parse_statement("x > 0", ["E(X, given=G) <= Y"], LET))
    assert not problem.finite[meaning("integrable(X)")].stated_by


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ([], "E(X*Y, given=G) == X*E(Y, given=G)"),
        (["determined(X, by=G)", "integrable(Y)"], "integrable(X*Y)"),
        ([], "E(E(X, given=G), given=H) == E(X, given=H)"),
        (["independent(X, H)", "independent(G, H)"], "E(X, given=(G, H)) == E(X, given=G)"),
        (["all(P(X != t) == 1 for t in reals)"], "X != X"),
        (["all(P(X == t, given=X) == 0 for t in reals)"], "1 == 0"),
        (["E(X, given=X) == 0"], "X == 0"),
        (["E(X, given=G) == Y"], "determined(Y, by=G)"),
        (["identical(X, Y)"], "P(X > Y) == P(Y > X)"),
        (["martingale(M)", "all(M[t] <= M[tau] for t in range(T))"], "E(M[tau]) == E(M[0])"),
        (["integrable(E(X, given=G))", "integrable(X, given=G)"], "integrable(X)"),
        (["all(E(N[n]) == 1 for n in naturals)", "converges((N[n] for n in naturals), X)"], "E(X) == 1"),
    ],
)
def test_it_is_not_proved(given, claim):
    stages = attempts(parse_statement(claim, given, LET), solver=False)
    assert not any(certificate for _, certificate in zip(range(2), stages, strict=False))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("all(E(X, given=X) != t for t in reals)", "exceptions could vary"),
        ("E(X, given=N) == 0", "infinitely many"),
        ("E(X, given=(M[s] for s in range(T) if M[s] > 0)) == 0", "nothing random"),
        ("identical(X, M)", "one shape"),
        ("identical((M[s] for s in range(T) if s != 0), (M[s] for s in range(T) if s != 1))", "places"),
        ("sample(M[s] for s in range(T)) >= 0", "several values"),
        ("redrawn(X, Y, 0) == X", "word of the axioms"),
        ("E(X, given=Q) == 0", "nothing in Q is random"),
        ("determined(X, G)", "by=G"),
        ("adapted(M)", "to=X"),
        ("martingale(X)", "first index"),
    ],
)
def test_what_is_in_doubt_is_refused(claim, cause):
    with pytest.raises(InputError, match=cause):
        parse_statement(claim, [], LET)


def test_two_indices_in_front_of_an_almost_sure_condition_stay_apart():
    both = "all(all(E(Z(i), given=Y) <= U(l) for l in integers) for i in integers)"
    assert meaning(both) is meaning("all(all(P(E(Z(i), given=Y) > U(l)) == 0 for l in integers) for i in integers)")


def test_that_a_conditional_mean_is_determined_speaks_of_what_determines_it():
    formula = lower(parse("determined(E(X, given=Y), by=W)", SYMBOLS)).value
    assert formula.op == "eq" and {var.args[0] for var in formula.free} == {"X", "Y", "W"}


def test_a_supremum_is_almost_surely_defined_at_all_its_points_at_once():
    defined = lower(parse("sup(log(E(X, given=Y) + t) for t in S) <= 1", SYMBOLS)).defined
    assert meaning("P(not all(E(X, given=Y) + t > 0 for t in S)) == 0") in defined.args


def test_only_the_alternatives_that_are_not_random_stay_in_front():
    assert meaning("x > 0 or E(X, given=Y) <= 1") is meaning("x > 0 or P(E(X, given=Y) > 1) == 0")
    assert meaning("E(X, given=Y) in S") is meaning("P(not E(X, given=Y) in S) == 0")
