"""What a check says, and what it takes."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis.database import InMemoryExampleDatabase

from derive import InputError, Theorem, families, indices
from derive.selectors import approximate, assert_selector, check_selector, empirical, penalized, survey

EXCESS = "R[jhat] - R[jstar] <= 2*delta"


def subtracts(L, pen):
    return int((L.mean(axis=0) - pen).argmin())


def test_a_violation_has_sides_a_step_and_a_test_to_paste(brief):
    report = check_selector(subtracts, "penalized_bound", calls=500)
    violation = report.violation
    assert np.shape(violation.example.L) == (1, 2)
    assert Fraction(violation.sides[0]) > Fraction(violation.sides[1])
    assert (violation.step.theorem, violation.step.by) == ("penalized_bound", ("selection", "penalty"))
    assert "penalized_bound.py:" in violation.step.place
    assert pasted(report, subtracts=penalized) is None
    with pytest.raises(AssertionError, match="violated"):
        pasted(report, subtracts=subtracts)


def pasted(report, **names):
    """Runs the test that the report ends with."""
    lines = [line[4:] for line in str(report).partition("as a test:\n")[2].splitlines()]
    exec("\n".join(line for line in lines if "derive" in line or not line.startswith("from")), names)
    return next(value for name, value in names.items() if name.startswith("test_"))()


def test_the_pasted_test_keeps_hypotheses_definitions_and_the_bound(brief):
    options = {"given": ["n >= 2"], "define": {"epsilon": "1/1000"}, "bound": 3}
    report = check_selector(approximate, "approximate_erm", calls=2000, **options)
    assert len(report.counterexample.L) == 2
    with pytest.raises(AssertionError, match="violated"):
        pasted(report)


def test_risks_are_ones_that_a_distribution_could_give(brief):
    example = check_selector(empirical, "R[jhat] - R[jstar] <= 1.9*delta", calls=2000).counterexample
    for risk, column in zip(example.R, zip(*example.L, strict=True), strict=True):
        assert 0 < risk < 1 or set(column) == {risk}
        assert risk.denominator <= 8


def test_the_least_repairs():
    assert check_selector(approximate, EXCESS, calls=2000).violation.repair.added == Fraction(1, 100)
    repair = check_selector(empirical, "R[jhat] - R[jstar] <= delta", calls=2000).violation.repair
    assert (repair.added, repair.factor) == (Fraction(1, 2), 2)


def test_what_held_is_never_called_proved():
    report = check_selector(empirical, "erm_bound", calls=1000)
    assert "held" in str(report) and "proved" not in str(report)
    assert report.tightest.sides[0] == report.tightest.sides[1] != "0"
    assert 500 < report.met <= report.cases


def test_a_short_search_says_so(brief):
    assert "too few" in str(check_selector(empirical, EXCESS, calls=20))


@pytest.mark.parametrize("given", ["n > 10000", "delta < 0", "Rhat[0] > 1"])
def test_hypotheses_that_no_case_meets(given):
    assert check_selector(empirical, EXCESS, given=[given], calls=200).verdict == "vacuous"
    with pytest.raises(AssertionError, match="vacuous"):
        assert_selector(empirical, EXCESS, given=[given], calls=200, database=None)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("erm_bound", "M == 1"),
        ("erm_bound", "all(R[j] == R[0] for j in range(M))"),
        ("erm_bound", "delta >= 1/2"),
        ("erm_bound", "all(Rhat[jhat] <= Rhat[j] for j in range(M))"),
        ("R[jhat] - R[jstar] <= 1", "n >= 1"),
        ("jhat == jstar", "M < 2"),
        ("column-order", "M == 1"),
        ("row-order", "n == 1"),
    ],
)
def test_a_case_that_no_answer_could_break_is_no_evidence(claim, given, brief):
    report = check_selector(lambda L: int(L.mean(axis=0).argmax()), claim, given=[given], calls=400)
    assert report.verdict == "vacuous"
    assert report.met and "no evidence" in str(report)


def test_the_selector_may_rely_on_hypotheses_about_its_input(brief):
    def needs_much(L):
        assert len(L) >= 5 and L.max() <= 0.5
        return empirical(L)

    given = ["n >= 5", "all(L[i, j] <= 1/2 for i in range(n) for j in range(M))"]
    assert check_selector(needs_much, EXCESS, given=given, calls=500).verdict == "held"


def test_a_definition_may_be_a_family(brief):
    define = {"V[j]": "sum((L[i, j] - Rhat[j])**2 for i in range(n))/n", "D[j, i]": "V[j] - V[i]"}
    claim = "all(Rhat[jhat] - Rhat[i] <= D[i, jhat] for i in range(M))"

    def wary(L):
        return int((L.mean(axis=0) + L.var(axis=0)).argmin())

    assert check_selector(wary, claim, define=define, calls=300, bits=8).verdict == "held"
    report = check_selector(empirical, claim, define=define, calls=1000)
    with pytest.raises(AssertionError, match="violated"):
        pasted(report)


def test_risks_that_chance_would_not_give(brief):
    given = ["all(R[j + 1] - R[j] == 0.013 for j in range(M - 1))"]
    R = check_selector(lambda L: int(L.mean(axis=0).argmax()), "erm_bound", given=given, calls=4000).counterexample.R
    assert R[1] - R[0] == Fraction(13, 1000)


def test_the_survey(brief):
    verdicts = {report.guarantee: report.verdict for report in survey(penalized, calls=400)}
    assert verdicts == {"erm_bound": "violated", "penalized_bound": "held", "gap_recovery": "violated"}


def test_a_claim_in_sympy_or_a_theorem_of_ones_own(brief):
    M = sp.Symbol("M", integer=True, positive=True)
    R, (jhat, jstar) = families("R", M), indices("jhat jstar", M)
    assert check_selector(empirical, R[jhat] - R[jstar] <= 2 * sp.Symbol("delta"), calls=200).verdict == "held"
    assert check_selector(empirical, Theorem("bold", claim=R[jhat] <= R[jstar]), calls=200).verdict == "violated"


@pytest.mark.parametrize("bound", [8, "0.3"])
def test_losses_up_to_a_bound(bound, brief):
    seen = []
    report = check_selector(lambda L: seen.append(L.max()) or empirical(L), EXCESS, bound=bound, calls=500)
    assert report.verdict == "held"
    assert 0.99 * float(bound) < max(seen) <= float(bound)


def test_a_selector_with_a_generator(brief):
    def any_best(L, rng):
        totals = L.sum(axis=0)
        return rng.choice(np.flatnonzero(totals == totals.min()))

    def explores(L, rng):
        return rng.integers(L.shape[1]) if rng.random() < 0.05 else empirical(L)

    assert check_selector(any_best, EXCESS, calls=400).verdict == "held"
    example = check_selector(explores, EXCESS, calls=2000).counterexample
    assert check_selector(explores, EXCESS, example=example.to_json()).verdict == "violated"


def test_a_failure_is_replayed_first_and_forgotten_once_fixed(brief):
    state, database = {"faulty": True}, InMemoryExampleDatabase()

    def select(L):
        return empirical(L[1:] if state["faulty"] and len(L) == 9 else L)

    assert check_selector(select, EXCESS, calls=20_000, database=database).verdict == "violated"
    assert check_selector(select, EXCESS, calls=1, database=database).verdict == "violated"
    state["faulty"] = False
    assert check_selector(select, EXCESS, calls=50, database=database).verdict == "held"
    assert not any(database.data.values())


@pytest.mark.parametrize(
    ("claim", "options", "words"),
    [
        ("R[jhat] <= t", {}, "t has no value"),
        ("R[jhat] + 1", {}, "condition"),
        ("R[jhat] <=", {}, "column"),
        ("erm_bond", {}, "erm_bound"),
        ("approximate_erm", {}, "epsilon has no value"),
        ("all(R[jhat] <= t for t in reals if t > 1)", {}, "infinitely many"),
        (EXCESS, {"define": {"delta": 1}}, "already has a meaning"),
        (EXCESS, {"define": {"V[j": 1}}, "cannot be defined"),
        (EXCESS, {"define": {"V[n]": 1}}, "already has a meaning"),
        ("R[jhat] <= V", {"define": {"V[j]": 1}}, "needs an index"),
        (EXCESS, {"seconds": float("nan")}, "seconds"),
        (EXCESS, {"calls": 0}, "calls"),
        (EXCESS, {"bound": 0}, "bound"),
        (EXCESS, {"max_n": 10**7}, "limit"),
        (EXCESS, {"example": {"L": [[0, 2]]}}, "must lie in"),
        (EXCESS, {"example": {"L": [[0, 1], [0]]}}, "equally long"),
        (EXCESS, {"example": {"L": [[0, 1]], "seed": "x"}}, "seed"),
    ],
)
def test_bad_input(claim, options, words):
    with pytest.raises(InputError, match=words):
        check_selector(empirical, claim, **options)


def test_a_function_that_is_no_selector():
    with pytest.raises(InputError, match=r"must take \(L\)"):
        check_selector(lambda L, pen, more: 0, EXCESS)
