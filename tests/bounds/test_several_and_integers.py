"""Optima over several names at once, and over an integer."""

from fractions import Fraction

import pytest
import sympy as sp

from derive import InputError, NoAnswer, maximize, minimize
from derive.refuter import Values, evaluate
from derive.terms import declare, parse

PATIENT = 600
INTEGERS = {"n": "int", "m": "int"}


@pytest.mark.parametrize(
    ("expression", "given", "at", "value"),
    [
        ("x**2 + x*y + y**2 - x", [], ("2/3", "-1/3"), "-1/3"),
        ("x**2 + y**2", ["x + y == 1"], ("1/2", "1/2"), "1/2"),
        ("x + y", ["x*y >= 1", "x > 0"], ("1", "1"), "2"),
        ("2*x + 3*y", ["x + y >= 1", "x >= 0", "y >= 0"], ("1", "0"), "2"),
        ("(x - 2)**2 + (y - x)**2", ["0 <= x <= 1", "0 <= y <= 1/2"], ("1", "1/2"), "5/4"),
        ("x - log(x) + y - log(y)", [], ("1", "1"), "2"),
        ("(x - y)**2", [], ("0", "0"), "0"),
    ],
)
def test_two_names(expression, given, at, value):
    line = minimize(expression, ["x", "y"], given, timeout=PATIENT).to_json()
    assert (line["verdict"], line["at"], line["value"]) == ("proved", dict(zip("xy", at, strict=True)), value)


def test_the_place_can_be_put_into_sympy():
    a, b, c, x, y = sp.symbols("a b c x y", positive=True)
    objective = a / x + b * x / y + c * y
    answer = minimize(objective, [x, y], timeout=PATIENT)
    assert answer.verdict == "proved"
    assert sp.simplify(objective.subs(answer.at)) == sp.simplify(answer.value) == 3 * sp.cbrt(a * b * c)


def test_no_joint_optimum_is_made_up():
    with pytest.raises(NoAnswer, match="one at a time"):
        minimize("x*y", ["x", "y"])
    with pytest.raises(InputError, match="z does not occur"):
        minimize("x**2", ["x", "z"])


@pytest.mark.parametrize(
    ("expression", "over", "given", "at"),
    [
        ("100/n + 3*n", "n", "n >= 1", "6"),
        ("n**4 - 50*n**2 + n", "n", (), "-5"),
        ("n + 100*exp(-n/5)", "n", "n >= 0", "15"),
        ("1/n", "n", (), "-1"),
        ("a*n", "n", ["n > 5/2", "a > 0"], "3"),
        ("(n - x)**2 + (x - 7/3)**2", ["n", "x"], (), {"n": "2", "x": "13/6"}),
        ("(n - 1/3)**2 + (m - 5/3)**2", ["n", "m"], (), {"n": "0", "m": "2"}),
    ],
)
def test_an_integer(expression, over, given, at):
    line = minimize(expression, over, given, INTEGERS, timeout=PATIENT).to_json()
    assert (line["verdict"], line["at"]) == ("proved", at)


@pytest.mark.parametrize(
    ("derivation", "best", "expression", "allowed"),
    [
        (minimize, min, "a/n + n", "n > 0"),
        (minimize, min, "abs(n - a)", "n >= 1"),
        (maximize, max, "n*(a - n)", "n >= 1"),
    ],
)
def test_an_integer_with_a_parameter_agrees_with_trying_them_all(derivation, best, expression, allowed):
    answer, objective = (
        derivation(expression, "n", [allowed, "a > 0"], INTEGERS, PATIENT),
        parse(expression, declare(INTEGERS)),
    )
    assert answer.verdict == "proved"
    for a in (Fraction(1, 3), 2, Fraction(13, 2), 30):
        heights = {n: evaluate(objective, Values({"a": a, "n": n})) for n in range(1, 40)}
        at, value = (evaluate(term, Values({"a": a})) for term in answer.terms.values())
        assert heights[at] == value == best(heights.values())


@pytest.mark.parametrize(("expression", "given", "reason"), [("1/n", "n > 0", "not attained"), ("n", (), "unbounded")])
def test_no_best_integer(expression, given, reason):
    with pytest.raises(NoAnswer, match=reason):
        minimize(expression, "n", given, INTEGERS)
