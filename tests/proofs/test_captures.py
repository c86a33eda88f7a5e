"""Ways in which a false statement could come to be read as a true one."""

import pytest
import sympy as sp

from derive import InputError, Theorem, exists, have, latex, obtain, prove, suppose
from derive.kernel import Problem
from derive.terms import parse_statement


def test_a_parameter_does_not_capture_a_name_in_a_defined_condition():
    with pytest.raises(InputError, match="A is defined in terms of x"):
        Theorem("t", claim="f(1) == 1", given=["x < 0"], define={"A": "x > 0", "f(x)": "1 if A else 0"})


def test_a_symbol_with_a_sign_cannot_be_defined():
    a, y = sp.Symbol("a", positive=True), sp.Symbol("y", real=True)
    with pytest.raises(InputError, match="a has assumptions"):
        Theorem("t", claim=sp.Eq(sp.sqrt(a**2), y), define={a: y})


def test_a_range_cannot_end_at_minus_infinity():
    k = sp.Symbol("k", integer=True)
    with pytest.raises(InputError, match="cannot run"):
        prove(exists((k, 0, -sp.oo), k > 5))


@pytest.mark.parametrize(
    ("define", "claim"),
    [
        ({"f(ϵ)": "ϵ**2"}, "f(1) == f(2)"),
        ({"D[ℓ]": "ℓ"}, "D[1] == D[2]"),
        ({"c": "x", "f(x)": "x - x_"}, "f(1) == 0"),
        ({"c": "x", "f(x, x_)": "x - x_"}, "f(1, 2) == 0"),
    ],
)
def test_a_parameter_is_bound_and_captures_nothing(define, claim):
    assert Theorem("t", define=define, claim=claim).check().verdict == "refuted"


def test_a_defined_name_may_be_one_that_python_normalises():
    assert Theorem("t", define={"ϵ": "1"}, claim="ϵ == 1").check()


def test_an_integer_symbol_and_a_dummy_cannot_be_defined():
    n, d = sp.Symbol("n", integer=True), sp.Dummy("x")
    with pytest.raises(InputError, match="n has assumptions"):
        Theorem("t", define={n: sp.Rational(1, 2)}, claim=sp.floor(n) > 0)
    with pytest.raises(InputError, match="Dummy"):
        Theorem("t", define={sp.Function("f")(d): d**2}, claim="f(1) == f(2)")


def test_a_mean_at_a_random_index_is_not_shown_as_a_minimum_of_means():
    let = {"L": "random[M]", "jhat": "random index[M]"}
    theorem = Theorem("t", let=let, claim="1 > 0", given=["all(E(L[jhat]) <= E(L[j]) for j in range(M))"])
    assert "minimises" not in str(theorem.check())
    assert "arg" not in latex(theorem)


def test_an_expectation_that_is_finite_for_some_parameter_is_not_so_for_all():
    tail = ["any(E(exp(t*X)) <= 2 for t in reals if t > 0)"]
    problem = Problem(parse_statement("integrable(exp(100*X))", tail, {"X": "random"}))
    assert [hypothesis.op for hypothesis in problem.hypotheses] == ["any"]
    assert "integrable" in repr(next(iter(problem.hypotheses)))


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ("any(E(X) <= t for t in reals if c > 0) or c <= 0", "integrable(X)"),
        ("any(t > 0 for t in reals if E(exp(t*X)) <= 2)", "integrable(exp(5*X))"),
        ("c > 0 and any(E(exp(t*X)) <= 2 for t in reals)", "integrable(exp(5*X))"),
        ("all(any(E(exp(t*X)) <= 2 + i for t in reals) for i in range(3))", "integrable(exp(5*X))"),
        ("any(any(E(exp(t*X)) <= s for t in reals) for s in reals)", "integrable(exp(5*X))"),
    ],
)
def test_an_asserted_any_makes_no_other_mean_finite(given, claim):
    assert prove(claim, [given], let={"X": "random"}, timeout=1).verdict == "unknown"


@pytest.mark.parametrize(
    "claim",
    [
        "not any(E(X**k) > 1 for k in count(1))",
        "(0 if any(E(X**k) > 1 for k in count(1)) else 1) == 1",
        "P(any(E(X**k) > 1 for k in count(1))) == 0",
        "all(1 < 0 for i in range(1) if any(E(X**k) > 1 for k in count(1)))",
        "sum(1 for i in range(1) if any(E(X**k) > 1 for k in count(1))) == 0",
        "not all(any(E(X**k) > i for k in count(1)) for i in range(2))",
        "independent(1 if any(E(X**k) > 1 for k in count(1)) else X for i in range(2))",
    ],
)
def test_a_denied_any_does_not_hold_because_its_means_are_infinite(claim):
    given = ["X >= 2", "all(not integrable(X**k) for k in count(1))"]
    assert prove(claim, given, let={"X": "random"}, timeout=1).verdict != "proved"


def test_a_witness_may_be_obtained_with_its_filter():
    theorem = Theorem(
        "t",
        let={"X": "random"},
        given=["any(E(exp(t*X)) <= 2 for t in reals if t > 0)"],
        claim="any(E(exp(t*X)) <= 3 for t in reals if t > 0)",
        proof=[obtain("s", "s > 0 and E(exp(s*X)) <= 2")],
    )
    assert theorem.check()


def test_a_witness_of_a_hypothesis_serves_the_claim():
    tail = "any(E(exp(t*X)) <= {} for t in reals if t > 0)"
    assert prove(tail.format(3), [tail.format(2)], let={"X": "random"})


def test_a_parameter_does_not_pass_for_a_symbol_that_python_spells_alike():
    with pytest.raises(InputError, match="one name in text"):
        Theorem("t", given=[sp.Symbol("ε", real=True) > 0], define={"f(ϵ)": "ϵ"}, claim="f(1) == f(2)")


def test_an_any_with_a_mean_may_be_supposed():
    step = suppose("any(E(exp(t*X)) <= 2 for t in reals if t > 0)", have("1 > 0"))
    assert Theorem("t", let={"X": "random"}, claim="X**2 >= 0", proof=step).check()


def test_what_stands_inside_a_mean_must_be_defined_at_every_value():
    assert not prove("any(E(X*(t - 1)/t) >= 0 for t in reals)", ["not integrable(X)"], let={"X": "random"}, timeout=1)


def test_a_step_that_denies_an_any_does_not_hold_because_its_means_are_infinite():
    given = ["X >= 2", "all(not integrable(X**k) for k in count(1))"]
    step = have("not any(E(X**k) > 1 for k in count(1))")
    theorem = Theorem("t", let={"X": "random"}, given=given, claim="X >= 1", proof=step)
    assert theorem.check(timeout=1).steps[0].verdict != "proved"


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (["X >= 0", "any(E(X) <= t for t in reals if t <= 1)"], "P(X >= 2) <= 1/2"),
        (["Var(X) <= 1"], "any(E(X**2) >= t for t in reals if t >= 0)"),
    ],
)
def test_a_mean_under_any_is_finite_where_it_is_needed(given, claim):
    assert prove(claim, given, let={"X": "random"})


def test_text_names_a_sympy_symbol_that_python_would_respell():
    lunate, plain = sp.symbols("ϵ ε", real=True)
    assert prove("ϵ > 0", [lunate > 0])
    with pytest.raises(InputError, match="one name in text"):
        prove("ϵ > 0", [plain > 0, lunate < 0])


@pytest.mark.parametrize(
    ("join", "verdict"),
    [(sp.Equivalent, "proved"), (sp.Xor, "refuted"), (lambda a, b: sp.ITE(b, a, ~a), "proved")],
)
def test_sympy_connectives_take_a_quantifier(join, verdict):
    c, k = sp.Symbol("c", real=True), sp.Symbol("k", integer=True)
    assert prove(c > 0, [join(c > 0, exists((k, 0, 3), k > 1))]).verdict == verdict
