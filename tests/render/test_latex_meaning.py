"""What is printed is the theorem that was proved: it is read back, and compared by the exact evaluator."""

import re
from fractions import Fraction
from itertools import islice
from random import Random

import pytest
from render.reading_back import Reading, read_formula

import theorems
from derive import InputError, Theorem, have, latex, obtain, prove, solve, use
from derive.refuter import CannotTell, Undefined, Values, evaluate, holds, instances, judge
from derive.render.latex import Page, statement_of
from derive.terms import ONE, TRUE, Statement, declare, op, parse

FAMILY = {"x": "real[n]"}
THEOREMS = {
    "a size whose family is absent": {"let": FAMILY, "claim": "1/n > 0"},
    "two such sizes": {"let": {"L": "real[n,M]"}, "claim": "sqrt(log(2*M)/n) <= sqrt(log(2*M))"},
    "a name like a member": {"let": FAMILY, "given": ["n >= 2", "x1 > x[1]"], "claim": "x1 - x[1] > 0"},
    "alternatives among hypotheses": {"given": ["a == 0 or b == 0", "a + b > 0"], "claim": "a*b == 0"},
    "alternatives among claims": {"given": "a*b == 0", "claim": "(a == 0 or b == 0) and a*b >= 0"},
    "a limit on one of two names": {"given": ["a + b > 0", "0 < b"], "claim": "a*b + b**2 > 0"},
    "a condition on a range": {
        "let": FAMILY | {"k": "index[n]"},
        "given": "all(x[i] > 0 for i in range(n) if i != k)",
        "claim": "sum(x[i] for i in range(n) if i != k) >= 0",
    },
    "one axis from 0": {
        "let": {"L": "real[n,M]", "k": "index[M]"},
        "given": "all(L[0, j] <= L[i, j] for i in range(n) for j in range(M))",
        "claim": "n*L[0, k] <= sum(L[i, k] for i in range(n))",
    },
    "an index that is a number": {"let": {"k": "index[M]", "a": "int[M]"}, "claim": "k + a[k] < M + a[k]"},
    "a sequence": {
        "let": {"a": "real[naturals]", "m": "int"},
        "given": "m >= 0",
        "claim": "a[m] <= max(a[m], a[m + 1])",
    },
    "a free index after a maximum": {
        "let": {"R": "real[M]", "j": "index[M]"},
        "claim": "max(R[j] for j in range(M)) - R[j] >= 0",
    },
}
LIBRARY = ["penalized_bound", "erm_bound", "uniform_deviation", "expected_excess_risk", "bernstein_inequality"]


def assert_reads_back(theorem):
    printed = f"\\sloppy\n{statement_of(theorem, Page())}\\end{{theorem}}"
    proved, read = theorem.statement, Reading(printed).statement
    free = Statement(TRUE, {}, proved.symbols)
    for values in (*islice(instances(proved), 10), *islice(instances(free), 20)):
        verdicts = {judge(proved, values), judge(read, values)} - {"unknown"}
        assert len(verdicts) <= 1, (printed, values)
    sizes = [op("ge", size, ONE) for symbol in proved.symbols for size in symbol.type.sizes]
    allowed = list(islice(instances(read), 10))
    assert allowed
    for values in allowed:
        assert False not in [holds(fact, values) for fact in (*sizes, *proved.given.values())], (printed, values)


@pytest.mark.parametrize("name", THEOREMS)
def test_a_theorem_reads_back(name):
    assert_reads_back(Theorem("t", **THEOREMS[name]))


@pytest.mark.parametrize(("size", "claim"), [("T + 1", "1/(T + 1) > 0"), ("2*T", "T >= 1"), ("n - m", "n > m")])
def test_a_size_that_is_an_expression_counts_though_its_family_is_absent(size, claim):
    theorem = Theorem("t", claim=claim, let={"x": f"real[{size}]"})
    assert theorem.check().verdict == "proved"
    assert r"\mathbb{R}^{" in latex(theorem)


@pytest.mark.parametrize("name", LIBRARY)
def test_the_library_reads_back(name):
    for leaf in theorems.load(name).leaves:
        assert_reads_back(leaf)


def random_number(rng, depth):
    if depth == 0:
        return rng.choice(["a", "b", "x1", "x[0]", "x[1]", "2", "3", "(1/2)", "0.05", "1000000", "pi"])
    forms = [
        "(# + #)", "(# - #)", "(#*#)", "(#*#*#)", "(#/#)", "(-#)", "(#**2)", "(2**(#/(1 + a**2)))", "abs(#)", "log(#)",
        "sqrt(#)", "exp(-abs(#))", "max(#, #)", "floor(#)", "(# if @ else #)", "(1*(@))",
        "sum(#*x[i] for i in range(2))", "max(x[i] + # for i in range(2))", "prod(#/x[i] for i in range(2))",
    ]  # fmt: skip
    return filled(rng, rng.choice(forms), depth)


def random_condition(rng, depth):
    forms = ["# < #", "# <= # < #", "# != #"]
    forms += ["(@ and @)", "(@ or @)", "(not @)", "(not @ or @)", "any(k*# > 1 for k in range(3))"] * (depth > 1)
    return filled(rng, rng.choice(forms), max(depth, 1))


def filled(rng, form, depth):
    parts = {"#": random_number, "@": random_condition}
    return re.sub("[#@]", lambda hole: parts[hole[0]](rng, rng.randrange(depth)), form)


def value(term, values):
    try:
        return pytest.approx(float(evaluate(term, values)), rel=1e-9)
    except Undefined:
        return "undefined"


def test_random_formulas_read_back():
    rng, let, compared = Random(0), {"x": "real[2]"}, 0
    symbols = declare(let | dict.fromkeys(("a", "b", "x1"), "real"))
    points = [
        {"a": 2, "b": Fraction(1, 3), "x1": 5, "x": [3, 7]},
        {"a": -3, "b": 4, "x1": 1, "x": [Fraction(1, 2), -2]},
    ]
    for _ in range(400):
        text = f"x[0]*0 + {random_number(rng, 4)}"
        term, tex = parse(text, symbols), latex(text, let=let)
        read = read_formula(tex, symbols)
        for point in points:
            try:
                expected, found = value(term, Values(point)), value(read, Values(point))
            except (CannotTell, OverflowError):
                continue
            assert getattr(found, "expected", found) == expected, (text, tex)
            compared += expected != "undefined"
    assert compared > 500


def test_a_size_that_only_one_part_needs_is_positive_in_both():
    parts = {"mean": "sum(x[i]**2 for i in range(n))/n >= 0", "rate": "B/n <= B"}
    assert "Let $n$ be a positive integer" in latex(Theorem("two", let=FAMILY, given="0 <= B", claim=parts))


@pytest.mark.parametrize(
    ("text", "let", "expected"),
    [
        ("x1 + x[1]", FAMILY, "x^{(1)} + x_1"),
        ("x_k + x[k]", FAMILY | {"k": "index[n]"}, "x^{(k)} + x_k"),
        ("L1[2] + L[1, 2]", {"L": "real[n,n]", "L1": "real[n]"}, "L_2^{(1)} + L_{1,2}"),
        ("sum(c_i for i in range(n))", {"n": "int"}, r"\sum_{i=1}^n \textup{c\_i}"),
        ("all(k**2 >= k for k in range(n))", {"n": "int"}, r"k^2 \ge k \quad\text{for all } k\in\{0,\dots,n - 1\}"),
        ("E(X, given=(G, H))", dict.fromkeys("XGH", "random"), r"\mathbb{E}[X \mid G, H]"),
    ],
)
def test_different_things_look_different(text, let, expected):
    assert latex(text, let=let) == expected


def test_a_chosen_notation_never_merges_two_names():
    assert latex("R + S", notation={"S": "R"}) == r"R^{\prime} + R"
    assert latex("exp(x)", notation={"x": "e"}) == r"\exp(e)"
    with pytest.raises(InputError, match="both be set as L"):
        latex("R + S", notation={"R": "L", "S": "L"})


def test_the_values_of_a_function_are_said():
    tex = latex(Theorem("t", let={"f": "int[reals]"}, given="f(t) > 0", claim="f(t) >= 1"))
    assert r"a function from $\mathbb{R}$ to $\mathbb{Z}$" in tex


def test_a_finite_mean_that_is_taken_for_granted_is_stated():
    assert r"Suppose that $\mathbb{E}[X^2] < \infty$" in latex(prove("E(X)**2 <= E(X**2)", let={"X": "random"}))


@pytest.mark.parametrize(
    ("given", "claim", "said"),
    [
        (["X != Y"], "P(X == Y) == 0", r"X \ne Y \quad\text{at every outcome}"),
        ([], "X >= 0 or X <= 0", r"X \le 0 \quad\text{at every outcome}."),
        ([], "E(X, given=X) == X", r"= X \quad\text{almost surely}."),
        (["sum(b[k] for k in count(0)) <= 1"], "summable(b[k] for k in count(0))", "series converge absolutely"),
        (["sup(b[k] for k in naturals) >= 1"], "b[0] <= sup(b[k] for k in naturals)", "suprema are finite"),
        (["n > 0", "all(b[k] > 0 for k in range(n))"], "n >= 1", "the ends of ranges are integers"),
        (["b[k] > 0"], "k*(k - 1) >= 0", "subscripts and the ends of ranges are integers"),
        (["x**(1/3) <= 2"], "x >= 0", "negative numbers have only integer powers"),
        (["x**p <= 1", "p == 1/3"], "x >= 0", "negative numbers have only integer powers"),
        (["E(1/X) == 1"], "X != 0", "defined throughout its range and at every outcome"),
        (["E(X*log(X)) <= 1"], "X > 0", "logarithms are of positive numbers"),
        (["sum(b[k]*log(b[k]) for k in range(3)) <= 0"], "b[0] > 0", "logarithms are of positive numbers"),
        (["b[k - 1] > 0", "k == floor(k)"], "k >= 1", "subscripts are in range"),
        (["P(X > 0, given=X > 1) <= 1"], "P(X > 1) > 0", "events that are given have positive probability"),
        (["x**(-2) <= 1"], "x != 0", "In these hypotheses, each term is defined."),
        (["sqrt(x)/sqrt(y) >= 1"], "x > 0", "square roots are of nonnegative numbers"),
        (["X > 0"], "X != 0", r"X > 0 \quad\text{at every outcome}"),
        (["any(t < 1 for t in reals if t > 0 and s < t)"], "s < 1", r"\text{ with } s < t"),
        (["y == x**2"], "derivative(x*y, x) == y", r"\frac{\partial}{\partial x}"),
        (["not integrable(X)", "any(E(Y**2) <= C for C in reals)"], "0 < 1", "finite unless stated otherwise"),
        (["Y == E(X, given=X)"], "determined(Y - E(X, given=X), by=X)", "up to a null event"),
        (["log(x) <= 1", "log(x) >= 0"], "x > 0", "logarithms are of positive numbers"),
        (["y > 0", "z > 0"], "exp(x/y/z) > 0", "e^{(x/y)/z}"),
        (["X > 0"], "E(X, given=X) == X and X != 0", r"X \ne 0 \quad\text{almost surely}"),
    ],
)
def test_what_goes_without_saying_in_text_is_said(given, claim, said):
    assert said in latex(prove(claim, given, {"X": "random", "Y": "random", "b": "real[naturals]"}))


def test_a_definition_hides_nothing_that_must_be_said():
    let, names = {"X": "random", "b": "real[naturals]"}, {"Z": "E(X, given=X)", "s": "sum(b[k] for k in naturals)"}
    tex = latex(Theorem("t", let=let, define=names, given="s == 1", claim="Z == X or s < 0"))
    assert "almost surely" in tex
    assert "series converge absolutely" in tex


def test_a_size_that_may_be_zero_is_said_to_be_positive():
    assert r"$n - 1 \ge 1$" in latex(Theorem("t", claim="1/(n - 1) > 0", let={"x": "real[n - 1]"}))


def test_a_function_of_a_sample_is_given_no_domain():
    tex = latex(prove("f(X) <= abs(f(X))", let={"X": "random[n]", "f": "real[reals]"}))
    assert r"a function with values in $\mathbb{R}$" in tex


def test_a_counterexample_counts_as_its_statement_does():
    tex = latex(prove("R[k] > 0", let={"R": "real[M]", "k": "index[M]"}))
    assert r"\{0,\dots,M - 1\}" in tex
    assert "k = 0" in tex


def test_an_integral_from_zero_is_no_range_of_indices():
    theorem = Theorem("t", claim="integral(x < k for x in interval(0, n)) < n", let={"k": "index[n]"})
    assert r"\{0,\dots,n - 1\}" in latex(theorem)


def test_a_name_does_not_pass_for_the_identity():
    tex = latex(Theorem("t", claim="psd(I_d)", given="I_d == eye(d)", let={"I_d": "real[d,d]"}))
    assert r"I_d = \mathbf{I}_d" in tex


@pytest.mark.parametrize("given", ["comb(x, 2) >= 1", "factorial(x) >= 1"])
def test_a_hypothesis_that_counts_is_said_to_be_of_integers(given):
    assert "of nonnegative integers" in latex(prove("x == floor(x)", given))


def test_a_projection_is_not_said_to_be_the_only_one():
    let = {"p": "real[d]", "y": "real[d]", "K": "set[vectors(d)]"}
    assert r"p \in \Pi_{K}(y)" in latex(prove("p in K", "projection(p, y, K)", let)).replace(r"\mathcal{K}", "K")


def test_each_part_of_an_almost_sure_hypothesis_is_said_to_be_so():
    let = dict.fromkeys("XYG", "random")
    assert latex(prove("P(Y >= 0) == 1", "Y >= 0 and E(X, given=G) <= Y", let)).count("almost surely") == 2
    assert latex(prove("Y >= 0", ["Y >= 0", "Y >= 0 and E(X, given=G) <= Y"], let)).count("almost surely") == 1


def test_a_bound_name_is_set_apart_from_a_free_one_beside_it():
    assert r"\sum_{k^{\prime}=0}^{k - 1} k^{\prime}" in latex(
        prove("sum(k for k in range(k)) <= k**2", "k >= 1", {"k": "int"})
    )
    assert r"\to n \text{ as } n^{\prime}\to\infty" in latex(prove("converges((1/n for n in count(1)), n)", "n == 0"))


def test_almost_surely_does_not_seem_to_stand_under_there_is():
    given = "E(X[0], given=G) + E(X[1], given=G) <= 0"
    tex = latex(
        Theorem(
            "t",
            let={"X": "random[2]", "G": "random"},
            given=given,
            claim="any(E(X[i], given=G) <= 0 for i in range(2))",
        )
    )
    assert re.search(r"\(\s*\\exists.*\) \\quad\\text\{almost surely", tex)


def test_a_theorem_that_is_used_given_something_is_printed_so():
    spread = Theorem("spread", let={"X": "random"}, given="a <= X <= b", claim="Var(X) <= (b - a)**2/4")
    steps = [use(spread, a="A", b="A + 2", given="G"), have("Var(X, given=G) <= 1")]
    given = ["determined(A, by=G)", "A <= X <= A + 2"]
    tex = latex(
        Theorem("t", let=dict.fromkeys("XAG", "random"), given=given, claim="Var(X, given=G) < 2", proof=steps),
        proof=True,
    )
    assert "given $G$" in tex
    assert r"\operatorname{Var}(X)" not in tex


def test_a_witness_that_depends_on_the_outcome_is_said_to():
    theorem = Theorem(
        "t",
        let={"X": "random[n]"},
        given="any(X[j] > 0 for j in range(n))",
        claim="max(X[j] for j in range(n)) > 0",
        proof=obtain("k: index[n]", "X[k] > 0"),
    )
    assert "chosen at one outcome and from then on held fixed" in " ".join(latex(theorem, proof=True).split())


def test_a_citation_gives_no_number_for_an_index_that_may_be_renumbered():
    given = "all(x[i] <= c for i in range(n))"
    every = Theorem("every", let=FAMILY | {"k": "index[n]"}, given=given, claim="x[k] <= c")
    first = Theorem("first", let=FAMILY, given=given, claim="x[0] <= c + 1", proof=use(every, k=0))
    assert "for $k$" not in latex([every, first], proof=True)


def test_an_outermost_range_is_set_apart_from_its_end():
    result = prove("all(x[k] <= abs(x[k]) for k in range(k))", let=FAMILY | {"k": "index[n]"})
    assert r"k^{\prime}\le k - 1" in latex(result)
    assert "k_ < k" in str(result)


def test_the_terminal_prints_different_things_differently():
    let = {"A": "real[d,d]", "x": "real[d]", "Ax": "real[d]", "I": "real[d,d]"}
    assert "‖Ax‖ = ‖A·x‖" in str(prove("norm(Ax) == norm(A @ x)", let=let))
    assert "I = eye(d)" in str(prove("I == eye(d)", let=let))


@pytest.mark.parametrize(
    ("given", "claim", "said"),
    [
        ("1/t > 0 or t == 0", "t != 0", "wherever it is reached"),
        ("E(X, given=X > 0) >= 1 or P(X > 0) == 0", "P(X > 0) > 0", "wherever it is reached"),
        ("any(1/x[j] > 1 for j in range(n))", "x[0] != 0", "defined throughout"),
        ("converges((1/a[k] for k in naturals), 0)", "a[0] != 0", "defined throughout"),
        ("P(log(X) > 1) >= 1/2", "X > 0", "at every outcome"),
        ("any(x[j] > 0 for j in range(2))", "n >= 2", "defined throughout"),
        ("not 1/t > 0", "t < 0", "wherever it is reached"),
    ],
)
def test_a_domain_that_a_reader_would_not_presume_is_said(given, claim, said):
    let = FAMILY | {"X": "random", "a": "real[naturals]"}
    assert said in " ".join(latex(Theorem("t", let=let, given=given, claim=claim)).split())


def test_a_shared_abbreviation_does_not_hide_that_a_theorem_is_used_given_something():
    shared = {"let": dict.fromkeys("XG", "random"), "define": {"v": "Var(X)"}}
    spread = Theorem("spread", **shared, given="a <= X <= b", claim="v <= (b - a)**2/4")
    steps = [use(spread, a="G", b="G + 2", given="G"), have("Var(X, given=G) <= 1")]
    tex = latex(Theorem("t", **shared, given="G <= X <= G + 2", claim="Var(X, given=G) < 2", proof=steps), proof=True)
    assert r"v \le" not in tex


def test_a_citation_gives_no_formula_in_an_index_that_may_be_renumbered():
    signs = "all({}[i] >= 0 for i in range(n))"
    total = Theorem("total", let=FAMILY, given=signs.format("x"), claim="sum(x[i] for i in range(n)) >= 0")
    for member, is_said in (("(n - 1 - i)*y[i]", False), ("2*y[i]", True)):
        claim, proof = f"sum({member} for i in range(n)) >= -1", use(total, {"x[i]": member})
        weighted = Theorem("weighted", let={"y": "real[n]"}, given=signs.format("y"), claim=claim, proof=proof)
        assert ("for $x_i$" in " ".join(latex([total, weighted], proof=True).split())) == is_said


def test_a_variable_in_the_place_of_a_sample_is_not_said_to_be_a_number():
    tex = latex(prove("f(X) >= 0", "all(f(s) >= 0 for s in reals)", {"X": "random[n]", "f": "real[reals]"}))
    assert r"s\in\mathbb{R}" not in tex


def test_vectors_that_are_also_a_matrix_are_said_to_be_its_rows():
    let = {"A": "real[n,d]", "x": "real[d]", "k": "index[n]"}
    assert "the rows of $A$" in " ".join(latex(prove("inner(A[k], x) == (A @ x)[k]", let=let)).split())


def test_a_real_variable_with_an_integers_letter_is_said_to_be_real():
    assert r"n\in\mathbb{R}" in latex(prove("any(2*n == 3 for n in reals if n >= 1)"))


def test_a_citation_does_not_capture_an_index():
    squares = Theorem("squares", let=FAMILY, claim="sum(x[j]**2 for j in range(n)) >= 0")
    claim, let = "sum((2*A[i, j])**2 for j in range(n)) >= -1", {"A": "real[n,n]", "i": "index[n]"}
    tex = latex(Theorem("t", let=let, claim=claim, proof=use(squares, {"x[j1]": "2*A[i, j1]"})), proof=True)
    assert "$2A_{i,j}$ for $x_j$" in " ".join(tex.split())


def test_a_domain_that_another_hypothesis_gives_is_not_said_again():
    given = ["sum(p[i]*log(p[i]/q) for i in range(n)) <= 0", "all(p[i] > 0 for i in range(n))", "q > 0"]
    assert "In these" not in latex(Theorem("t", let={"p": "real[n]"}, given=given, claim="q >= 0"))


def test_an_equivalence_says_where_its_relation_is_defined():
    assert "negative numbers have only integer powers" in latex(solve("x**(2/3) <= 4", "x"))


@pytest.mark.parametrize(
    ("tex", "is_bracketed"),
    [(tex, True) for tex in (r"1-\alpha", "n/2", "2n", r"\log n", r"\sigma\tau", "-c")]
    + [(tex, False) for tex in (r"\hat L_n", r"\lvert\mathcal H\rvert", r"\|w\|_2", "L(a+b)", r"\mathrm{pen}_{i+1}")],
)
def test_a_compound_notation_keeps_its_parts_together(tex, is_bracketed):
    assert (f"({tex})" in latex("x*s", notation={"s": tex})) == is_bracketed


def test_a_notation_cannot_look_like_a_member_of_a_family():
    with pytest.raises(InputError, match="like a member of a family"):
        latex("a*x[k]", let={"x": "real[n]", "k": "index[n]"}, notation={"a": "x_{k}"})


def test_a_quadratic_form_has_one_transpose():
    assert latex("x @ A @ x", let={"x": "real[n]", "A": "real[n,n]"}).count("top") == 1


def test_a_guarded_term_presupposes_nothing():
    assert "require" not in latex(solve("x == 0 or 1/x >= 1", "x"))
    assert "In the" not in latex(Theorem("t", given="x <= 0 or log(x) <= 0", claim="x <= 3"))


def test_a_random_vector_has_a_finite_mean_by_its_norm():
    tex = latex(Theorem("t", let={"X": "random[d]", "A": "real[d,d]"}, claim="E(A @ X) == A @ E(X)"))
    assert r"\mathbb{E}[\lVert X\rVert] < \infty" in tex


@pytest.mark.parametrize("text", ["A @ ((x @ y)*x)", "x @ ((x @ y)*x)", "A*(x @ y)"])
def test_a_number_among_arrays_stays_in_one_piece(text):
    assert r"(x^{\top}y)" in latex(text, let={"A": "real[d,d]", "x": "real[d]", "y": "real[d]"})


def test_an_equivalence_on_a_conditional_mean_is_almost_sure():
    found = solve("2*t >= 2*P(X > 0, given=G)", "t", let={"X": "random", "G": "random"})
    assert "almost surely" in latex(found)
