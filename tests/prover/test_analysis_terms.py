import math

import pytest

from derive.kernel import operators as o
from derive.kernel.lowering import lower
from derive.kernel.nodes import variable
from derive.prover.core import floats, solutions
from derive.prover.core.session import Session
from derive.prover.engines.analysis.expansion import as_product
from derive.prover.engines.analysis.factoring import factored
from derive.prover.engines.analysis.region import Atlas
from derive.prover.engines.analysis.search import show
from derive.prover.library import new_context
from derive.terms import parse_statement

X, Y = variable("x"), variable("y")


def term(text):
    return lower(parse_statement(f"{text} >= 0").claim.args[0]).value


def formula(text):
    return lower(parse_statement(text).claim).value


@pytest.mark.parametrize(
    ("text", "counts"),
    [("exp(2*x) - 2 + exp(-2*x)", [2, 2]), ("x*exp(x/2) - x*y", [1, 1]), ("3*x**2*exp(y)", [2]), ("2*x - 4", [1])],
)
def test_factors_multiply_back(text, counts):
    constant, exponent, factors = factored(term(text))
    assert [count for _, count in factors] == counts
    assert o.product(f for f, count in factors for _ in range(count)) * o.exp(exponent) * constant == term(text)


def test_logarithms_of_quotients_are_taken_apart_under_the_hypotheses():
    region = Atlas(new_context(Session()), show).region([formula("x > 0"), formula("x < 1")])
    product = as_product(region, term("log((1 - x**2)/x) - log(1 + x) - log(1/x - 1)"))
    assert product.constant == 0
    assert product.fact.hypotheses <= set(region.hypotheses)


def test_samples_meet_their_formulas_and_repeat():
    formulas = [formula("x > 1"), formula("1/x + 1/y == 1"), formula("y > 1")]
    points = [(point[X], point[Y]) for point in solutions.solutions(formulas, [X, Y], 10)]
    assert len(points) == 10
    assert all(x > 1 and math.isclose(1 / x + 1 / y, 1) for x, y in points)
    assert points == [(point[X], point[Y]) for point in solutions.solutions(formulas, [X, Y], 10)]


def test_rounding_and_overflow_give_no_sign():
    assert floats.value(term("log(1 + exp(-x)) - 1/(1 + exp(x))"), {X: 40.0}) == 0
    assert math.isnan(floats.value(term("exp(x) - x"), {X: 1000.0}))
    assert math.isnan(floats.value(term("max(-1, -exp(-x))"), {X: 1000.0}))
