"""The rules and axioms of integration: their premises, stated here by hand."""

import pytest

from derive import kernel
from derive.kernel import KernelError, axiom
from derive.kernel import operators as o
from derive.kernel.axioms import SYMBOLS
from derive.kernel.formulas import FALSE, TRUE
from derive.kernel.integration import (
    CLOSED,
    INFINITE,
    OPEN,
    End,
    borel,
    change_of_variable,
    continuous_integrand,
    exchange,
    fundamental_theorem,
)
from derive.kernel.lowering import lower, surely, symbol_of
from derive.kernel.nodes import ONE, ZERO
from derive.terms import Sym, parse

ON, FROM = "for t in S", "for i in count(a)"


def meaning(text):
    return lower(parse(text, SYMBOLS)).value


def function(text):
    return o.function(symbol_of(Sym("t")), meaning(text))


@pytest.mark.parametrize(
    ("name", "premise"),
    [
        ("series_limit", f"summable(f(i) {FROM})"),
        ("summable_elimination", f"summable(f(i) {FROM})"),
        ("integral_null", f"all(f(t) == 0 {ON} if t != y)"),
        ("integral_nonnegative", f"integrable(f(t) {ON}) and all(f(t) >= 0 {ON})"),
        ("integral_positive", f"integrable(f(t) {ON}) and y < z and all(t in S for t in interval(y, z))"),
        ("has_integral_linear", f"integrable(f(t) {ON}) and integrable(g(t) {ON})"),
        ("has_integral_dominated", f"integrable(g(t) {ON}) and measurable(f(t) {ON})"),
        ("measurable_integrand", f"integrable(f(t) {ON})"),
        ("measurable_monotone", f"measurable(1 {ON}) and x != 0"),
        ("mean_density", "integrable(f(t)*g(t) for t in reals) and integrable(g(t) for t in reals)"),
        ("normal_density", "standard_normal(X)"),
    ],
)
def test_an_axiom_keeps_its_premise(name, premise):
    assert set(surely(meaning(premise))) <= axiom(name).hypotheses


def test_convergence_is_part_of_definedness():
    assert lower(parse(f"sum(f(i) {FROM})", SYMBOLS)).defined is meaning(f"summable(f(i) {FROM})")
    both_ways = "integrable(f(t) for t in reals if x < t < y) and integrable(f(t) for t in reals if y < t < x)"
    assert lower(parse("integral(f(t) for t in interval(x, y))", SYMBOLS)).defined is meaning(both_ways)


def test_an_integral_changes_sign_with_its_ends():
    assert meaning("integral(f(t) for t in interval(x, y)) + integral(f(t) for t in interval(y, x))") == ZERO


def test_an_antiderivative_must_be_smooth_throughout():
    fact = fundamental_theorem(function("-1/t"), End(CLOSED, -ONE), End(CLOSED, ONE))
    (smooth,) = [h for h in fact.hypotheses if h is meaning("all(t != 0 for t in interval(-1, 1))")]
    assert kernel.specialize(kernel.assume(smooth), ZERO).formula is FALSE


def test_an_antiderivative_needs_its_limits_and_absolute_convergence():
    fact = fundamental_theorem(function("log(t)"), End(OPEN, ZERO, meaning("y")), End(INFINITE, ZERO, meaning("z")))
    wanted = [
        "converges((log(1/i) for i in naturals), y)",
        "converges((log(i) for i in naturals), z)",
        "integrable(1/t for t in interval(0, oo)) or all(1/t >= 0 for t in interval(0, oo))",
    ]
    assert set(map(meaning, wanted)) <= fact.hypotheses
    assert FALSE in fundamental_theorem(function("log(t)"), End(CLOSED, ZERO), End(CLOSED, ONE)).hypotheses


@pytest.mark.parametrize(("kind", "order"), [(CLOSED, "x <= y"), (OPEN, "x < y")])
def test_the_ends_must_be_in_order(kind, order):
    ends = End(kind, meaning("x")), End(CLOSED, meaning("y"))
    assert meaning(order) in fundamental_theorem(function("t"), *ends).hypotheses


def test_a_substitution_must_be_one_to_one_and_onto():
    fact = change_of_variable(function("1"), function("t > 0"), function("t**2"), function("sqrt(t)"), function("True"))
    assert meaning("all(t**2 > 0 and sqrt(t**2) == t for t in reals)") in fact.hypotheses
    assert meaning("all(sqrt(t)**2 == t for t in interval(0, oo))") in fact.hypotheses


def test_continuity_is_needed_at_the_ends_too():
    assert continuous_integrand(function("1/t"), ZERO, ONE).hypotheses == {
        meaning("all(t != 0 for t in reals if 0 <= t <= 1)")
    }


@pytest.mark.parametrize("text", ["f(t)", "(1 if t in S else 0)", "P(X > t)", "sup(h(t, u) for u in reals)"])
def test_a_function_with_no_formula_is_not_taken_to_be_measurable(text):
    (premise,) = borel(function("t > 0"), function(f"exp({text}) + t")).hypotheses
    assert premise.op == "measurable"


def test_a_set_with_no_formula_is_not_taken_to_be_measurable():
    with pytest.raises(KernelError, match="not built from comparisons"):
        borel(function("t in S"), function("1"))
    assert not borel(function("t > 0"), function("f(floor(t))*max(t, 1) + (t > y)")).hypotheses


@pytest.mark.parametrize("body", ["h(t, u)", "f(t + u)", "P(X > t*u)", "(1 if t - u in S else 0)"])
def test_two_integrals_change_places_only_if_the_body_is_measurable_in_both_variables_at_once(body):
    both = o.function(symbol_of(Sym("u")), function(body))
    with pytest.raises(KernelError, match="both variables at once"):
        exchange(function("t > 0"), function("t > 0"), both, both)


def test_an_exchange_needs_a_larger_body_whose_double_total_converges():
    f, g = (o.function(symbol_of(Sym("u")), function(body)) for body in ("(t - u)*f(u)", "exp(-t*u)"))
    wanted = [
        "all(all(-exp(-t*u) <= (t - u)*f(u) <= exp(-t*u) for t in interval(1, oo)) for u in interval(0, oo))",
        "all(integrable(exp(-t*u) for t in interval(1, oo)) for u in interval(0, oo))",
        "all(integrable((t - u)*f(u) for t in interval(1, oo)) for u in interval(0, oo))",
        "all(integrable((t - u)*f(u) for u in interval(0, oo)) for t in interval(1, oo))",
        "integrable(integral(exp(-t*u) for t in interval(1, oo)) for u in interval(0, oo))",
        "measurable(f(u) for u in interval(0, oo))",
    ]
    assert set(map(meaning, wanted)) == exchange(function("t > 0"), function("t > 1"), f, g).hypotheses


def test_two_means_do_not_change_places():
    both = o.function(symbol_of(Sym("u")), function("h(t, u)"))
    with pytest.raises(KernelError, match="both variables at once"):
        exchange(TRUE, TRUE, both, both)
