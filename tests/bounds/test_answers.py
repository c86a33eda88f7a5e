"""What an answer looks like, and what is said when there is none."""

import pytest
import sympy as sp

from derive import InputError, NoAnswer, bound, latex, leading_order, maximize, minimize, solve
from derive.bounds import lemmas, minimum
from derive.proofs import Theorem
from derive.terms import num, op

M, n = sp.symbols("M n", integer=True, positive=True)
lam, t, delta = sp.symbols("lam t delta", positive=True)


@pytest.mark.parametrize("name", [name for name, value in vars(lemmas).items() if isinstance(value, Theorem)])
def test_lemmas_are_certified(name):
    assert getattr(lemmas, name).check(timeout=600, certified=True)


def test_sympy_symbols_come_back_and_the_answer_is_arranged_as_in_print():
    answer = minimize(sp.log(2 * M) / lam + lam / (8 * n), lam)
    assert answer.at == sp.sqrt(8 * n * sp.log(2 * M))
    assert answer.value == sp.sqrt(sp.log(2 * M) / (2 * n))
    assert answer.latex() == r"\sqrt{\frac{\log(2M)}{2n}}"
    assert solve(2 * M * sp.exp(-2 * n * t**2) <= delta, n).threshold == sp.log(2 * M / delta) / (2 * t**2)


def test_a_maximum_is_an_upper_bound():
    answer = maximize("lam*t - lam**2/2", "lam")
    assert (answer.verdict, str(answer.theorem["bound"].statement.claim)) == ("proved", "lam*t - lam**2/2 <= t**2/2")


def test_the_unknown_is_taken_out_of_a_sum():
    answer = minimize("sum((x[i] - c)**2 for i in range(n))", "c", let={"x": "real[n]"})
    assert (answer.verdict, str(answer.terms["at"])) == ("proved", "sum(x[i] for i in range(n))/n")


def test_the_domain_is_part_of_the_condition():
    assert str(solve("log(x) <= c", "x").terms["condition"]) == "0 < x <= exp(c)"


@pytest.mark.parametrize(("relation", "condition"), [("x**2 + 1 > 0", "True"), ("exp(x) < 0", "False")])
def test_a_relation_may_hold_always_or_never(relation, condition):
    answer = solve(relation, "x")
    assert (answer.verdict, str(answer.terms["condition"])) == ("proved", condition)


def test_a_necessary_condition_is_given_on_request():
    answer = solve("x <= a + b*x**(1/3)", "x", ["x > 0", "a > 0", "b > 0"], necessary=True)
    assert (answer.verdict, answer.kind, list(answer.theorem.parts)) == ("proved", "necessary", ["necessary"])


def test_a_wrong_proposal_is_never_called_proved(monkeypatch):
    right = minimum.piecewise
    monkeypatch.setattr(minimum, "piecewise", lambda pieces: (right(pieces)[0], op("add", right(pieces)[1], num(1))))
    with pytest.raises(NoAnswer, match="attempt fails: x = "):
        minimize("x**2", "x")


@pytest.mark.parametrize(
    ("derivation", "arguments", "reason"),
    [
        (minimize, ("log(x)", "x"), "unbounded.*x tends to 0"),
        (minimize, ("1/x + x", "x"), "unbounded.*x > 0"),
        (minimize, ("exp(x)", "x"), "not attained"),
        (minimize, ("a/x + x", "x", "x > 0"), "sign is missing.*a > 0"),
        (minimize, ("(a*x - 1)**2", "x"), "^a sign is missing: a minimum was found where a > 0, so assume that$"),
        (minimize, ("L*x**2 - 2*x", "x", ["0 < x < 1/L", "L > 0"]), r"not attained.*x tends to 1/L \(at L = "),
        (minimize, ("x*(x**3 + x - 1)**2", "x", "x > 0"), "^not attained, it seems"),
        (minimize, ("a*exp(x)", "x", "a == 0"), "no closed form"),
        (minimize, ("x**2 + exp(-x)", "x"), "no closed form"),
        (minimize, ("x**2", "x", ["x > 1", "x < 0"]), "contradict"),
        (solve, ("a*x <= 1", "x"), "sign is missing.*a > 0"),
        (solve, ("x + exp(x) == 2", "x"), "no closed form"),
        (solve, ("0**a*x >= 1", "x"), "sign is missing.*a >= 0"),
        (bound, ("x**2", "x", "x >= 0"), "unbounded"),
        (bound, ("sqrt(x)", "1"), "sign is missing.*x >= 0"),
    ],
)
def test_no_answer_says_why(derivation, arguments, reason):
    with pytest.raises(NoAnswer, match=reason):
        derivation(*arguments)


def test_a_huge_factor_is_not_taken_for_no_bound():
    found = bound("x**100", "exp(x)", "x >= 0", timeout=0.2)
    assert found.constants == [100**100 * sp.exp(-100)]


@pytest.mark.parametrize(
    ("derivation", "arguments", "cause"),
    [
        (minimize, ("x**2", "y"), "y does not occur"),
        (minimize, ("x**2", "2*x"), "cannot be the unknown"),
        (minimize, ("x <= 1", "x"), "needs a number"),
        (solve, ("x + 1", "x"), "expected an equation or an inequality"),
        (bound, ("x", []), "from 1 to 12 terms"),
    ],
)
def test_bad_input_is_refused(derivation, arguments, cause):
    with pytest.raises(InputError, match=cause):
        derivation(*arguments)


@pytest.mark.parametrize(
    ("expression", "variable", "order"),
    [
        ("sqrt(2*log(2*M/delta)/n) + log(M)/n", "n", "1/sqrt(n)"),
        ("sqrt(2*log(2*M/delta)/n)", "M", "sqrt(log(M))"),
        ("sqrt(n + 1) - sqrt(n)", "n", "1/sqrt(n)"),
        ("d*log(n)/n + exp(-n)", "n", "log(n)/n"),
    ],
)
def test_a_leading_order_is_only_a_description(expression, variable, order):
    found = leading_order(expression, variable)
    assert (str(found.terms["order"]), found.verdict) == (order, "description")
    assert "not a proof" in repr(found)


def test_a_size_that_is_an_expression_limits_a_question():
    assert minimize("(T + 3)**2", "T", let={"x": "real[T + 1]"}).at == 0


def test_no_constants_are_guessed_for_what_cannot_be_evaluated():
    with pytest.raises(NoAnswer, match="could not be evaluated"):
        bound("integral(f(t) for t in interval(0, 2))", "c", "all(f(t) <= c for t in reals)", {"f": "real[reals]"})


@pytest.mark.parametrize(
    ("relation", "threshold"),
    [
        ("log(1 - x) <= -1", 1 - sp.exp(-1)),
        ("log(x) <= 1", sp.E),
        ("x**2 <= 4", 2),
        ("abs(log(x)) >= 1", None),
        ("4/x + x <= 5 and x > 0", None),
        ("sqrt(x) <= a", None),
        ("1/x <= -1", None),
        ("log(1/x) >= 2", sp.exp(-2)),
        ("log(x) + log(1 - x) <= 0", None),
    ],
)
def test_a_threshold_is_never_the_edge_of_the_domain(relation, threshold):
    answer = solve(relation, "x")
    if threshold is None:
        with pytest.raises(NoAnswer, match="no single threshold"):
            answer.threshold  # noqa: B018
    else:
        assert answer.threshold == threshold


def test_a_threshold_keeps_a_domain_on_its_own_side():
    found = solve("sqrt(d*log(n/d)/n) <= eps", "n", ["d >= 1", "0 < eps < 1", "n >= 1"]).threshold
    assert found.subs({name: {"d": 100, "eps": sp.Rational(4, 5)}[name.name] for name in found.free_symbols}) == 100


def test_two_ends_that_meet_are_an_equation():
    assert str(solve("x**2 <= 0", "x").terms["condition"]) == "x == 0"


def test_a_factor_with_a_parameter_is_not_called_least_everywhere():
    found = bound("x", ["d"], ["x <= (1 + r)*d", "x <= 2*d", "r >= 0", "d >= 0"])
    assert found.remarks[0].endswith("may not be least at other values of r")
    assert "best" not in latex(found)


def test_a_threshold_has_both_ends_on_one_side():
    found = solve("x >= a and x > b", "x").threshold
    assert found == sp.Max(*found.free_symbols) and len(found.free_symbols) == 2


@pytest.mark.parametrize(
    ("expression", "given"),
    [("n**(a/100) + n", []), ("n**(-1/d) + n**(-1/100)", ["d >= 1"]), ("exp(-a*n) + exp(-n/1000)", [])],
)
def test_an_order_does_not_rest_on_the_samples_being_small(expression, given):
    with pytest.raises(NoAnswer, match="sign"):
        leading_order(expression, "n", given)


def test_a_leading_term_keeps_a_maximum_of_constants():
    assert str(leading_order("max(a*n, 1000*n)", "n").leading) == "n*Max(1000, a)"


def test_an_index_may_have_a_compound_size():
    assert solve("2*t >= x[k]", "t", let={"x": "real[n]", "k": "index[n - 1]"}).verdict == "proved"


def test_a_derived_bound_says_that_a_compound_size_is_positive():
    assert r"n - 1 \ge 1" in latex(minimize("(n - 1)*c**2 - 2*c*norm(x)", "c", let={"x": "real[n - 1]"}, timeout=60))


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        ("n*ceil(a + 1/n)", "1 <= a <= 2"),
        ("n*d", "d == n or d == 2*n"),
        ("n*d", "not d < n"),
        ("n*log(-a)", []),
        ("n*(a - b) + 1", "abs(a - b) <= 1/n"),
        ("ceil(1 - exp(-n))", []),
    ],
)
def test_an_order_is_not_given_at_a_jump_or_in_an_impossible_setting(expression, given):
    with pytest.raises(NoAnswer):
        leading_order(expression, "n", given)


def test_an_order_says_that_a_base_is_not_zero():
    assert leading_order("a**(1/n) + 1/n", "n", "a >= 0").to_json()["assumes"] == ["a != 0"]


@pytest.mark.parametrize(("expression", "needed"), [("log((a - 1)*n)", "a - 1 > 0"), ("sqrt((a - b)*n)", "a - b > 0")])
def test_an_order_lists_the_signs_that_its_domain_needs(expression, needed):
    assert needed in leading_order(expression, "n").to_json()["assumes"]


def test_an_equivalence_says_where_its_relation_is_defined():
    assert "wherever it is reached" in " ".join(latex(solve("1/x > 0 or x < 1", "x")).split())


def test_a_limit_for_each_member_is_one_by_the_largest():
    found = minimize("t", "t", ["all(abs(R[j]) <= t for j in range(M))"], {"R": "real[M]"})
    assert (found.verdict, str(found.terms["value"])) == ("proved", "max(abs(R[j]) for j in range(M))")


def test_nothing_is_called_unbounded_for_want_of_a_hypothesis_that_was_not_understood():
    with pytest.raises(NoAnswer, match="no closed form was found for the minimum under all"):
        minimize("t", "t", ["all(R[j]**2 <= t + t**3*R[j]**2 for j in range(M))"], {"R": "real[M]"})


def test_a_case_of_the_answer_is_defined_outside_the_range():
    assert minimize("(x - a)**2", "x", ["log(x) >= 0"], timeout=60).verdict == "proved"


def test_a_condition_that_is_not_exact_says_so_when_it_is_printed_alone():
    assert latex(solve("n >= a*log(n)", "n", "a > 0"), bound=True).startswith("% sufficient, but not shown")
    assert latex(solve("2*n >= a", "n"), bound=True) == r"\frac{a}{2}"
