"""Statements that would be read as something other than what their author means."""

import json
from itertools import islice

import pytest
import sympy as sp

from derive import E, InputError, P, Theorem, exists, have, prove, random_variables, use
from derive.cli.answers import Settings, answer
from derive.prover import attempts
from derive.terms import parse, parse_statement, to_text
from derive.terms.reader import read_statement

RANDOM = {"X": "random", "Y": "random", "D": "random[M]", "W": "random[naturals]", "R": "real[M]"}


def as_theorem(claim, given, let):
    return Theorem("t", claim=claim, given=given, let=let)


READERS = pytest.mark.parametrize("read", [parse_statement, read_statement, as_theorem])


@READERS
@pytest.mark.parametrize(
    ("given", "claim", "message"),
    [
        ([], "E(U*V) == E(U)*E(V)", '--let "U: random"'),
        ([], "Var(U) == 0", "U: random"),
        ([], "E(X*U) == E(X)*E(U)", "U: random"),
        (["P(U > 1) <= 1/2"], "c > 0", "U: random"),
        ([], "all(E(c*R[j]) >= 0 for j in range(M))", "c: random"),
        ([], "E(X - E(U)) == 0", "U: random"),
        (["independent(X, U)"], "c > 0", "U: random"),
        (["standard_normal(Z)"], "c > 0", "Z: random"),
        ([], "integrable(U**2)", "U: random"),
        (["standard_normal(X)"], "any(abs(X) <= C for C in reals)", "vary with the outcome"),
        (["any(abs(X) <= k for k in naturals)"], "integrable(X)", "vary with the outcome"),
        ([], "not all(abs(X) > C for C in reals)", "vary with the outcome"),
        ([], "any(all(D[j] <= C for j in range(M)) for C in reals)", "vary with the outcome"),
        ([], "c > 0 or any(C > 0 for C in reals if X <= C)", "vary with the outcome"),
        ([], "any(all(W[n] == 0 for n in count(m)) for m in naturals)", "vary with the outcome"),
        ([], "e**x >= 1 + x", r"exp\(x\)"),
        (["e**-x <= 1"], "x >= 0", r"exp\(x\)"),
        ([], "E**x > 0", r"exp\(x\)"),
        ([], "log(e) == 1", r"exp\(1\)"),
        (["n >= 1"], "(1 + 1/n)**n <= e", r"exp\(1\)"),
        ([], "x*exp(-x) <= 1/e", r"exp\(1\)"),
        (["1 <= k <= n"], "comb(n, k) <= (e*n/k)**k", r"exp\(1\)"),
        (["x >= e"], "log(x) >= 1", r"exp\(1\)"),
        (["x > 0"], "(1 - 1/e)*x <= x", r"exp\(1\)"),
        ([], "e**pi > pi**e", r"exp\(1\)"),
        ([], "(1 if any(abs(X) <= C for C in reals) else 0) == 1", "vary with the outcome"),
        ([], "\N{GREEK CAPITAL LETTER ALPHA} == A", "one name"),
        ([], "P(X > 0 | Y > 0) <= 1", r"P\(A and B\)/P\(B\)"),
        ([], "math.log(x) <= x", "no module"),
        ([], "E(X, given=()) > 0", "nothing is given"),
        ([], "2 < e < 3", r"exp\(1\)"),
        (["delta > 0"], "δ > 0", "one name"),
        ([], "ϵ == ε", "one name"),
        (["ϵ > 0"], "epsilon > 0", "one name"),
        (["µ > 0"], "μ > 0", "one name"),
        ([], "all(ℓ > l for ℓ in reals)", "one name"),
        ([], "eˣ > 0", "superscript"),
        ([], "x² >= 0", r"x\*\*2"),
        ([], "xᵢ > 0", "subscript"),
        ([], "E(X**2) < oo", "integrable"),
        ([], "x < inf", "every number is finite"),
        ([], "x < ∞", "every number is finite"),
        ([], "all(k >= 0 for k in range(0, oo))", r"count\(a\)"),
        ([], "|x| >= 0", r"abs\(x\)"),
        ([], "2*|x - y| >= |y|", r"abs\(x\)"),
        ([], "ln(x) <= x", r"write log\(x\)"),
        ([], "E[X] >= 0", "round brackets"),
        ([], "log2(x, 2) > 0", "1 argument"),
    ],
)
def test_it_is_refused_with_the_fix(read, given, claim, message):
    with pytest.raises(InputError, match=message):
        read(claim, given, RANDOM)


@READERS
@pytest.mark.parametrize(
    ("given", "claim", "let"),
    [
        ([], "E(c) == c", {"c": "real"}),
        ([], "E(1) + E(R[0]) + E(P(X > t)) + E(c*X) > 0", {}),
        ([], "all(E(t) == t for t in reals)", {}),
        ([], "any(D[j] > t for j in range(M))", {}),
        ([], "any(W[n] > t for n in naturals)", {}),
        ([], "P(any(X <= C for C in reals)) == 1", {}),
        ([], "any(P(abs(X) <= C) == 1 for C in reals)", {}),
        (["all(X <= t for t in reals if t > 0)"], "X <= 0", {}),
        ([], "e**x > 0", {"e": "real"}),
        (["0 < e < 1"], "e**n <= 1", {}),
        ([], "e**2 > 0", {}),
        ([], "log(1 + e**2) >= 0", {}),
        ([], "exp(e) >= 1 + e", {}),
        ([], "abs(e) >= e", {}),
        ([], "e == 0 or x/e*e == x", {}),
        (["abs(a - b) <= e"], "exp(a) <= exp(b + 1) + e", {}),
        ([], "oo > 0", {"oo": "real"}),
        (["δ > 0"], "π*δ == pi*δ", {}),
    ],
)
def test_what_has_one_meaning_is_read(read, given, claim, let):
    found = read(claim, given, RANDOM | let)
    assert to_text(getattr(found, "statement", found).claim).replace("pi", "π") == claim.replace("pi", "π")


def test_sympy_input_has_the_same_checks():
    (u, c, e), (x,) = sp.symbols("U C e", real=True), random_variables("X Y")[:1]
    with pytest.raises(InputError, match=r'random_variables\("U"\)'):
        prove(P(u > 0) <= 1)
    with pytest.raises(InputError, match="vary with the outcome"):
        Theorem("t", claim=exists(c, abs(x) <= c))
    with pytest.raises(InputError, match="one name"):
        prove("δ > 0", [sp.Symbol("delta") > 0])
    assert prove(E(u) <= u, let={"U": "real"})
    assert prove(e**c > 0).verdict == "refuted"


def test_a_definition_hides_nothing_from_the_checks():
    with pytest.raises(InputError, match="U: random"):
        Theorem("t", define={"m": "E(U)"}, claim="m == U")
    with pytest.raises(InputError, match="Euler"):
        Theorem("t", define={"f(x)": "e**x"}, claim="f(y) > 0")


def test_a_step_may_take_the_mean_of_a_constant_but_not_call_a_variable_bounded():
    assert Theorem("t", let=RANDOM, claim="E(X + c) == E(X) + c", proof=have("E(c) == c")).check()
    with pytest.raises(InputError, match="vary with the outcome"):
        Theorem("t", let=RANDOM, claim="X <= X", proof=have("any(X <= C for C in reals)"))


def test_the_letter_pi_is_the_number_unless_it_is_declared():
    assert prove("π > 3")
    assert prove("π > 3", let={"π": "real"}).verdict == "refuted"
    with pytest.raises(InputError, match="one name"):
        prove("π == pi", let={"π": "real"})


def test_a_logarithm_takes_a_base():
    assert (
        parse("log2(x) + log10(x)") == parse("log(x, 2) + log(x, base=10)") == parse("log(x)/log(2) + log(x)/log(10)")
    )
    assert prove("log(x, b) == log(x, b)", ["x > 0", "b > 0"]).verdict == "refuted"


def test_a_counterexample_with_e_says_that_it_is_a_variable():
    assert "Euler's number is exp(1)" in str(prove("x >= 2", ["x >= e"]))
    assert "Euler" not in str(prove("x >= 2", ["x >= e"], {"e": "real"}))


def test_a_report_says_which_names_are_not_random():
    assert "not random: Y" in str(prove("E(X*Y) == E(X)*Y", let={"X": "random"}))
    assert "not random" not in str(prove("x <= x"))


@pytest.mark.parametrize(
    ("given", "claim", "assumes"),
    [
        (["X >= 0", "t > 0"], "P(X >= t) <= E(X)/t", ["integrable(X)"]),
        ([], "E(X + Y) == E(X) + E(Y)", ["integrable(X)", "integrable(Y)"]),
        ([], "Var(X) >= 0", ["integrable(X**2)"]),
        ([], "sum(E(D[j]**2) for j in range(M)) >= 0", ["all(integrable(D[j]**2) for j in range(M))"]),
        ([], "all(E(X**2) >= -t**2 for t in reals)", ["integrable(X**2)"]),
        (["E(X) >= 1"], "E(X) > 0", ["integrable(X)"]),
        (["abs(X) <= E(abs(X))"], "integrable(X)", ["integrable(abs(X))"]),
        (["0 <= X <= E(X)"], "E(X) >= 0", ["integrable(X)"]),
        (["0 <= X <= 1 and E(X) >= 1/2"], "E(X) > 0", []),
        (["E(X) <= 1"], "E(X) < 2", ["integrable(X)"]),
        (["c < 0", "c*E(X**2) <= c"], "E(X**2) >= 1", ["integrable(X**2)"]),
        (["X >= 0", "E(X) <= 1"], "P(X >= 2) <= 1/2", []),
        (["X >= 0", "E(X) <= 1"], "integrable(2*X + 1)", []),
        (["c > 0", "c*E(X**2) <= 1"], "integrable(X)", []),
        (["all(D[j] >= 0 for j in range(M))", "sum(E(D[j]) for j in range(M))/M <= 1"], "integrable(D[0])", []),
        (["0 <= X <= 1"], "Var(X) <= 1/4", []),
        (["E(X**2) <= 1"], "E(X) <= 1", []),
        (["Var(X) <= 1"], "integrable(X)", []),
        (["integrable(X)"], "E(X) < E(X) + 1", []),
        (["0 <= X <= 1"], "any(E(X**2) <= C for C in reals)", []),
    ],
)
def test_a_finite_mean_is_proved_or_shown(given, claim, assumes):
    result = prove(claim, given, RANDOM)
    assert result and not result.unused
    assert json.loads(json.dumps(result.to_json()))["assumes"] == assumes
    assert str(result).count("assumes") == len(assumes)
    assert ("assuming" in answer(result, Settings(5, False, False, False, brief=True)).text) == bool(assumes)


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (["c < 0", "c*E(X**2) <= 1"], "integrable(X**2)"),
        (["0 < c < 1", "log(c)*E(X**2) <= 1"], "any(E(X**2) <= C for C in reals)"),
        (["E(-X**2) <= 0"], "integrable(X**2)"),
        (["X >= 0", "E(Y - E(X)) <= 0"], "integrable(X)"),
        (["E(E(X**2) if Y > 0 else 0) <= 1"], "Y <= 0 or integrable(X**2)"),
        (["E(abs(X))*exp(-E(Y**2)) <= 1"], "integrable(X)"),
        (["0 < X <= 1", "E(log(X)) <= 0"], "integrable(log(X))"),
    ],
)
def test_a_bound_that_an_infinite_mean_meets_does_not_make_it_finite(given, claim):
    assert not any(islice(attempts(parse_statement(claim, given, RANDOM)), 2))


def test_a_theorem_that_shows_a_mean_finite_can_be_used():
    finite = Theorem("finite", let=RANDOM, given=["X >= 0", "E(X) <= c"], claim="integrable(X)")
    assert Theorem(
        "t", let=RANDOM, given="E(Y**2) <= 1", claim="integrable(Y**2)", proof=use(finite, X="Y**2", c=1)
    ).check()


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (["X >= 0", "E(X) < 0"], "E(X) >= 1000"),
        (["Var(X) < 0"], "z > 0"),
        (["all(D[j] >= 2 for j in range(M))", "sum(D[j] for j in range(M)) == 1"], "M < 0"),
    ],
)
def test_a_proof_from_a_contradiction_is_vacuous(given, claim):
    assert prove(claim, given, RANDOM).verdict == "vacuous"


def test_a_theorem_assumes_what_its_parts_do():
    theorem = Theorem("t", let=RANDOM, claim={"a": "E(X**2) >= 0", "b": "E(Y**2) >= 0"})
    assert theorem.check().to_json()["assumes"] == ["integrable(X**2)", "integrable(Y**2)"]


def test_a_written_proof_about_finiteness_must_prove_its_means_finite():
    claim, proof = "integrable(X) and E(Y) == E(Y)", [have("integrable(X)")]
    assert Theorem("t", let=RANDOM, given=["0 <= X <= Y <= 1"], claim=claim, proof=proof).check()
    assert not Theorem("t", let=RANDOM, given=["0 <= X <= 1"], claim=claim, proof=proof).check(timeout=0.3)


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (["E(abs(X)) <= 1"], "any(E(X**2) <= C for C in reals)"),
        (["E(X**2) >= 1"], "integrable(X**2)"),
        (["not integrable(X)"], "E(X) == 7"),
        (["not integrable(X)", "X >= 0", "E(X) >= 1"], "P(X > 1) == 0"),
    ],
)
def test_finiteness_is_not_proved_or_contradicted_by_assuming_it(given, claim):
    assert prove(claim, given, {"X": "random"}, timeout=0.3).verdict == "unknown"


def test_a_mean_that_cancels_is_not_proved_finite_from_the_hypothesis_that_writes_it():
    let = {"X": "random"}
    bounded = prove("integrable(X**2)", "X**2 + E(X**2) <= 1 + E(X**2)", let)
    absurd = prove("c > 0", ["E(X + 1) <= E(X)", "X >= 0"], let)
    assert "integrable(X**2)" in map(str, bounded.assumes)
    assert absurd.verdict == "vacuous"
    assert absurd.assumes


@pytest.mark.parametrize(
    "given",
    [
        "not any(E(X**2) <= C for C in reals)",
        "all(not E(X) <= C for C in reals)",
        "not any(not E(X) > C for C in reals)",
        "all(E(X**2) > C for C in reals if C > 0)",
        "all(k <= Var(X) for k in naturals)",
        "c > 0 and all(E(X) < t for t in reals)",
    ],
)
def test_a_hypothesis_that_makes_a_mean_infinite_is_refused(given):
    with pytest.raises(InputError, match="not integrable"):
        prove("c > 1", given, {"X": "random"})


@pytest.mark.parametrize("given", ["all(E(X) < t for t in reals if t > 0)", "all(E(X) <= k for k in naturals)"])
def test_a_mean_may_be_below_every_number_of_a_range_with_a_lower_end(given):
    assert prove("E(X) <= 1", given, {"X": "random"}).verdict == "proved"


@pytest.mark.parametrize("claim", ["ϖ > 3", "δ_1 == delta_1", "δ1 == delta1", "lam == λ", "eps == ε"])
def test_names_that_would_be_taken_for_others_are_refused(claim):
    with pytest.raises(InputError, match=r"read as π|pass for one name"):
        prove(claim)


def test_a_complex_symbol_is_not_taken_to_be_real():
    with pytest.raises(InputError, match="may be complex"):
        prove(sp.Symbol("c", complex=True) ** 2 >= 0)


def test_a_derivative_of_symbolic_order_is_refused():
    x, n = sp.Symbol("x"), sp.Symbol("n", integer=True, positive=True)
    with pytest.raises(InputError, match="order of a derivative"):
        prove(sp.Eq(sp.Derivative(x**3, (x, n)), 3 * x**2))
