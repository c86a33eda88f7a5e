"""Answers are compared with the exact evaluator, on the question as it was asked."""

from fractions import Fraction
from random import Random

import pytest

from derive import NoAnswer, bound, leading_order, maximize, minimize, solve
from derive.refuter import CannotTell, Undefined, Values, evaluate, holds
from derive.terms import declare, op, parse

EXPONENTS = [
    "2", "3", "0", "-1", "-2", "-3", "(1/2)", "(1/3)", "(2/3)", "(-1/2)", "(3/2)", "0.5", "-1.5", "(4/2)", "(-6/3)",
    "(1 - 2)", "sqrt(4)", "sqrt(2)", "-(-2)", "2**-1", "n", "-n", "(2*n)", "(1/n)", "p", "-p",
]  # fmt: skip
BASES = ["x", "x", "(x - 1)", "(-x)", "(2*x + 1)", "abs(x)"]
RANGES = ["1 <= abs(x) <= 2", "-2 <= x <= 3", "-3 <= x <= -1", "1/2 <= x <= 4", "x <= -2 or 1 <= x <= 2"]
LET, GIVEN = {"n": "int"}, ["n >= 1", "p > 0"]
PARAMETERS = [{"n": 1, "p": 2}, {"n": 2, "p": Fraction(1, 2)}, {"n": 3, "p": 3}]
PLACES = [Fraction(k, 4) for k in range(-14, 18)] + [-100, -8, 8, 9, 100]
SYMBOLS = declare(LET)
POINTS = [Values({**parameters, "x": x}) for parameters in PARAMETERS for x in PLACES]


def hypotheses(text):
    return [fact for fact in GIVEN if fact[0] in text]


def check_solution(relation):
    """The kind of the answer, or None if there is no proved one."""
    try:
        answer = solve(relation, "x", hypotheses(relation), LET, timeout=2)
    except NoAnswer:
        return None
    asked = parse(relation, SYMBOLS)
    wrong = {"exact": [(True, False), (False, True)], "sufficient": [(True, False)], "necessary": [(False, True)]}
    for values in POINTS:
        assert (holds(answer.terms["condition"], values), holds(asked, values)) not in wrong[answer.kind], (
            answer,
            values,
        )
    return answer.kind if answer.verdict == "proved" else None


def check_optimum(derivation, expression, allowed):
    try:
        answer = derivation(expression, "x", [allowed, *hypotheses(expression)], LET, timeout=2)
    except NoAnswer:
        return False
    objective, region = parse(expression, SYMBOLS), parse(allowed, {})
    beats = op("lt" if derivation is minimize else "gt", objective, answer.terms["value"])
    for values in POINTS:
        assert not (holds(region, values) and holds(beats, values)), (answer, values)
        try:
            there = Values({**values.fixed, "x": evaluate(answer.terms["at"], values)})
        except (CannotTell, Undefined):
            continue
        assert holds(op("and", region, op("eq", objective, answer.terms["value"])), there) is not False, (answer, there)
    return answer.verdict == "proved"


def random_relations(seed):
    rng = Random(seed)
    for exponent in EXPONENTS:
        sign, level = rng.choice(["<", "<=", ">=", ">", "=="]), rng.choice(["-1", "0", "1", "2", "4", "1/4"])
        yield f"{rng.choice(BASES)}**{exponent} {sign} {level}"


def random_objectives(seed):
    rng = Random(seed)
    for exponent in EXPONENTS:
        yield rng.choice([minimize, maximize]), f"{rng.choice(BASES)}**{exponent}", rng.choice(RANGES)


def test_random_relations_with_every_form_of_exponent():
    kinds = list(map(check_solution, random_relations(0)))
    assert kinds.count("exact") >= 15


def test_random_optima_with_every_form_of_exponent():
    assert sum(check_optimum(*question) for question in random_objectives(0)) >= 8


@pytest.mark.parametrize(
    ("relation", "condition"),
    [
        ("x**-2 <= 4", "x <= -1/2 or x >= 1/2"),
        ("x**-1 < 0", "x < 0"),
        ("x**(1/3) <= 2", "0 <= x <= 8"),
        ("sqrt(x - 1) <= 2", "1 <= x <= 5"),
        ("(x - 1)**-2 > 1", "x != 1 and 0 < x < 2"),
        ("x/x >= 1", "x != 0"),
        ("exp(log(x)) <= 1", "0 < x <= 1"),
        ("x**3 > 4", "x > 4**(1/3)"),
    ],
)
def test_the_domain_is_the_kernels(relation, condition):
    answer = solve(relation, "x")
    assert (str(answer.terms["condition"]), answer.kind, answer.verdict) == (condition, "exact", "proved")


def test_a_power_of_a_base_that_may_be_negative_is_not_called_exact():
    assert check_solution("x**n <= 1") == "sufficient"
    assert solve("x**p <= 1", "x", ["x >= 0", "p > 0"]).kind == "exact"
    with pytest.raises(NoAnswer, match="x >= 0"):
        solve("x**p <= 1", "x", "p > 0", necessary=True)
    with pytest.raises(NoAnswer, match="x > 0"):
        minimize("x**x", "x")


@pytest.mark.parametrize(
    ("expression", "given", "at"),
    [
        ("x**-1", "1 <= abs(x) <= 2", "-1"),
        ("x**(1/3)", "True", "0"),
        ("x**2", "x <= -1 or x >= 2", "-1"),
        ("10**20 + x**3 - x", "-2 <= x <= 2", "-2"),
        ("-x/10**15", "0 <= x <= 1", "1"),
    ],
)
def test_a_minimum_is_over_all_that_is_allowed(expression, given, at):
    answer = minimize(expression, "x", given)
    assert (str(answer.terms["at"]), answer.verdict) == (at, "proved")


@pytest.mark.parametrize(
    ("expression", "given", "reason"),
    [
        ("log(x)/10**9", "True", "unbounded"),
        ("1/log(x)", "x > 1", "not attained"),
        ("x**(-1/100)", "x > 0", "not attained"),
        ("x**2", "x != 0", "not attained"),
        ("(x**2 + exp(-x))/10**12", "x > 0", "no closed form"),
        ("x", "exp(x) + x >= 2", "no closed form"),
        ("ceil(x) - x", "0 < x < 2", "no closed form"),
        ("x**2 - exp(-10**6*(x - 5)**2)*100", "True", "no closed form"),
        ("x**2", "x > a", "not attained"),
    ],
)
def test_the_reason_for_no_minimum_is_right_at_any_scale(expression, given, reason):
    with pytest.raises(NoAnswer, match=f"^{reason}"):
        minimize(expression, "x", given)


@pytest.mark.parametrize("scale", [Fraction(1, 10**8), Fraction(7, 10**20), Fraction(10**15)])
@pytest.mark.parametrize(
    ("expression", "using", "given", "constants"),
    [
        ("S*x", ["d"], ["abs(x) <= d"], [1]),
        ("x", ["d/S"], ["abs(x) <= d"], [1]),
        ("x - y", ["d"], ["abs(x) <= S*d", "abs(y)/S <= d"], [2]),
        ("S*(a + b)**2", ["a**2", "b**2"], [], [2, 2]),
        ("x**2", ["x"], ["0 <= x <= S"], [1]),
    ],
)
def test_scale_does_not_matter_to_a_bound(scale, expression, using, given, constants):
    def scaled(text):
        return text.replace("S", f"({scale})")

    answer = bound(scaled(expression), list(map(scaled, using)), list(map(scaled, given)))
    assert (answer.verdict, answer.constants) == ("proved", [scale * constant for constant in constants])


@pytest.mark.parametrize(
    ("expression", "given", "leading"),
    [
        ("max(n, -n**2)", (), "n"),
        ("min(n, -n**2)", (), "-n**2"),
        ("max(0, 1 - n)", (), "0"),
        ("max(a*n, sqrt(n))", "a < 0", "sqrt(n)"),
        ("a*n - b*n + 1", "a == b", "1"),
        ("n**a + n**b", "0 < a < b", "n**b"),
        ("(1 - p)**n + 1/n", "0 < p < 1", "1/n"),
        ("log(2*n) - log(n)", (), "log(2)"),
        ("(1 + 1/n)**n", (), "exp(1)"),
        ("d*log(n/d)/n", "n >= d >= 1", "d*log(n)/n"),
    ],
)
def test_a_leading_term_minds_signs_and_hypotheses(expression, given, leading):
    assert str(leading_order(expression, "n", given).terms["leading"]) == leading


@pytest.mark.parametrize(
    ("expression", "given", "reason"),
    [("d/n", "d == n", "does not go on holding"), ("sqrt(1 - n)", (), "fails as n grows"), ("a**n + n", (), "sign")],
)
def test_no_order_is_made_up(expression, given, reason):
    with pytest.raises(NoAnswer, match=reason):
        leading_order(expression, "n", given)


def test_an_order_shows_what_it_takes_for_granted():
    assert leading_order("a*n - b*n + 1", "n").to_json()["assumes"] == ["a > 0", "b > 0", "a - b != 0"]
