"""Oracle inequalities from pointwise bounds."""

import pytest
from bounds.derivations import BOUNDS, TYPES, split

from derive import InputError, NoAnswer, Theorem, bound, in_expectation, with_high_probability
from theorems import erm_bound, expected_max_deviation, penalized_bound, uniform_deviation

PATIENT = 600


def pointwise(name):
    expression, using, given, _ = BOUNDS[name]
    return bound(expression, split(using), split(given), TYPES)


def test_the_slow_rates_follow_from_the_bound_in_the_largest_deviation():
    likely = with_high_probability(erm_bound, uniform_deviation, timeout=PATIENT)
    expected = in_expectation(erm_bound, expected_max_deviation, timeout=PATIENT)
    assert (likely.verdict, expected.verdict) == ("proved", "proved")
    assert str(likely.theorem.written.claim) == "P(R[jhat] - R[jstar] <= sqrt(2*log(2*M/delta)/n)) >= 1 - delta"
    assert str(expected.theorem.written.claim) == "E(R[jhat] - R[jstar]) <= sqrt(2*log(2*M)/n)"


def test_the_selected_index_becomes_random_and_the_best_does_not():
    answer = with_high_probability(penalized_bound, uniform_deviation, confidence="alpha", timeout=PATIENT)
    assert answer.verdict == "proved"
    assert {symbol.name for symbol in answer.theorem.statement.symbols if symbol.type.random} == {"L", "jhat"}
    assert "accuracy" not in answer.theorem.statement.given


def test_a_random_term_of_the_bound_is_averaged():
    answer = in_expectation(pointwise("one standard error"), expected_max_deviation, random=["se"], timeout=PATIENT)
    assert (answer.verdict, str(answer.terms["bound"])) == ("proved", "sqrt(2*log(2*M)/n) + E(se[jmin])")


def test_a_false_pointwise_bound_gives_nothing_proved():
    false = Theorem("false", let=TYPES, claim="R[jhat] - R[jstar] <= max(abs(Rhat[j] - R[j]) for j in range(M))")
    assert in_expectation(false, expected_max_deviation, timeout=1).verdict != "proved"


def test_a_mismatch_is_explained():
    with pytest.raises(InputError, match="does not state a tail bound"):
        with_high_probability(erm_bound, expected_max_deviation)
    with pytest.raises(NoAnswer, match="neither the deviation"):
        in_expectation(Theorem("other", claim="x <= x + 1"), expected_max_deviation)
    with pytest.raises(InputError, match="already has a meaning"):
        with_high_probability(erm_bound, uniform_deviation, confidence="M")


def test_a_deviation_may_be_a_plain_name():
    markov = Theorem(
        "markov", let={"Z": "random"}, given=["Z >= 0", "t > 0", "E(Z) <= m", "m > 0"], claim="P(Z >= t) <= m/t"
    )
    found = with_high_probability(Theorem("below", claim="Z - 1 <= Z"), markov)
    assert (found.verdict, str(found.bound)) == ("proved", "m/delta")
