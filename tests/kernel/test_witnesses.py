"""Where the means under an `any` are taken to be finite: at its witness, or at every value."""

from dataclasses import replace

import pytest

from derive.kernel.formulas import TRUE, implies
from derive.kernel.lowering import lower
from derive.terms import InputError, parse_statement

SOME = "any(E(k*X) > 1 for k in count(1))"
EVERY = "all(integrable(k*X) for k in count(1))"


def meaning(text):
    return lower(parse_statement(text, [], {"X": "random"}).claim)


def formula(text):
    return meaning(text).value


@pytest.mark.parametrize(
    "text",
    [
        SOME,
        f"c > 0 or {SOME}",
        f"all({SOME} for i in range(2))",
        "any(E(t*X) > 1 for t in reals)",
        "any(t > 0 for t in reals if E(t*X) > 1)",
    ],
)
def test_an_asserted_any_has_a_finite_mean_at_its_witness_alone(text):
    assert meaning(text).finite is TRUE
    assert "integrable" in repr(formula(text))


@pytest.mark.parametrize(
    "text",
    [
        f"not {SOME}",
        f"not all({SOME} for i in range(2))",
        f"all(c > 0 for i in range(2) if {SOME})",
        f"P({SOME}) == 0",
        "any(E(k*X) > 1 for k in range(n))",
    ],
)
def test_any_other_has_a_finite_mean_at_every_value(text):
    assert "integrable" in repr(meaning(text).finite)
    assert "integrable" not in repr(formula(text))


def test_a_denied_any_has_finite_means_only_in_its_range():
    assert meaning(f"not {SOME}").finite is formula(EVERY)


def test_a_mean_without_the_variable_is_finite_if_it_is_reached():
    reached = formula("any(t > c for t in reals)")
    assert meaning("any(E(X) <= t for t in reals if t > c)").finite is implies(reached, formula("integrable(X)"))


@pytest.mark.parametrize("bound", ["log(E(t*X)) < 1", "E(t*X) <= sqrt(P(X > 0) - t)"])
def test_no_domain_may_depend_on_a_mean_beside_one_that_may_be_infinite(bound):
    with pytest.raises(InputError, match="may be infinite"):
        meaning(f"any({bound} for t in reals)")


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("any(E(X/t) < 1 for t in reals)", "all(t != 0 for t in reals)"),
        ("any(log(E(X)) < t for t in reals)", "E(X) > 0"),
        ("not any(log(E(t*X)) < 1 for t in reals)", "all(E(t*X) > 0 for t in reals)"),
    ],
)
def test_all_else_is_defined_at_every_value(text, defined):
    assert meaning(text).defined is formula(defined)


def test_a_range_with_no_start_is_infinite_too():
    bounded = parse_statement("any(E(k*X) > 1 for k in range(n))", [], {"X": "random"}).claim
    assert lower(replace(bounded, lo=None)).finite is TRUE
