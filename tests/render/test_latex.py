"""Formulas, theorems and proofs as LaTeX."""

import re
import runpy
from pathlib import Path

import pytest
import sympy as sp

import theorems
from derive import InputError, Theorem, chain, cited, for_any, have, latex, minimize, prove, solve, suppose, use

DOCS = Path(__file__).parents[2] / "docs"
TYPES = {"R": "real[M]", "Rhat": "real[M]", "pen": "real[M]", "jhat": "index[M]", "jstar": "index[M]", "X": "random"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(2*log(2*M/delta)/n)", r"\sqrt{\frac{2\log(2M/\delta)}{n}}"),
        ("Rhat[jhat]", r"\widehat R_{\hat\jmath}"),
        ("2*delta + pen[jstar]", r"2\delta + \operatorname{pen}_{j^*}"),
        ("max(R[j] for j in range(M))", r"\max_{1\le j\le M} R_j"),
        ("P(X > t) <= E(X)/t", r"\mathbb{P}(X > t) \le \frac{\mathbb{E}[X]}{t}"),
        ("b + a", "b + a"),
        ("((a*b)) + (c)", "ab + c"),
        ("a - (b - c)", "a - (b - c)"),
        ("(-a)**2", "(-a)^2"),
        ("2*3", r"2\cdot 3"),
        ("log(n)*x", r"\log(n)x"),
        ("R[0] + sum(R[j] for j in range(M))", r"R_0 + \sum_{j=0}^{M - 1} R_j"),
    ],
)
def test_formula(text, expected):
    assert latex(text, let=TYPES) == expected


def test_sympy_radicals_are_put_back_together():
    M, n, delta = sp.symbols("M n delta", positive=True)
    assert latex(sp.sqrt(2 * sp.log(2 * M / delta) / n)) == r"\sqrt{\frac{2\log(2M/\delta)}{n}}"


@pytest.mark.parametrize(
    ("member", "notation", "printed"),
    [
        ("R[k + 1]", "h_{2#1}", "h_{2{(k + 1)}}"),
        ("R[k + 1]", "#1^2", "{(k + 1)}^2"),
        ("R[3]", "h_{2#1}", "h_{2{(3)}}"),
        ("R[k]", "h_{2#1}", "h_{2{k}}"),
        ("R[k + 1]", "f(#1, h_#1)", "f({k + 1}, h_{k + 1})"),
    ],
)
def test_an_index_stays_whole_in_a_notation(member, notation, printed):
    assert latex(member, let={"R": "real[M]", "k": "int"}, notation={"R": notation}) == printed


def test_notation_is_the_users():
    assert latex("Rhat[jhat] + x", let=TYPES, notation={"Rhat": r"L_n(#1)", sp.Symbol("x"): r"\xi"}) == (
        r"L_n({\hat\jmath}) + \xi"
    )
    with pytest.raises(InputError, match="notation for x"):
        latex("x", notation={"x": 1})


def test_a_defined_sum_is_numbered_as_its_family_is():
    theorem = Theorem(
        "sums", let={"a": "real[naturals]"}, define={"S[n]": "sum(a[i] for i in range(n))"}, claim="S[1] == a[0]"
    )
    assert r"\sum_{i=0}^{n - 1} a_i" in latex(theorem)


def test_a_proof_has_a_reason_beside_each_step():
    tex = latex(theorems.load("penalized_bound"), proof=True)
    assert r"\le \delta, \label{eq:penalized_bound:1}" in tex
    assert r"&\le \widehat R_{\hat\jmath} + \delta \tag*{\footnotesize by \eqref{eq:penalized_bound:1}}" in tex
    assert "PROVED" not in tex


def test_a_reason_is_one_that_the_step_needs():
    steps = [
        suppose("X > s", have("Y > t"), name="pointwise"),
        chain("P(X > s)").le("P(Y > t or Y < -t)").le("P(Y > t) + P(Y < -t)"),
        chain("0").le("(s/eta)**2").le("(s/eta)**2 + 1"),
    ]
    given = {"selection": "Y - t >= X - s", "step": "eta > 0"}
    claim = "P(X > s) <= P(Y > t) + P(Y < -t) and 0 <= (s/eta)**2 + 1"
    tex = latex(Theorem("t", let={"X": "random", "Y": "random"}, given=given, claim=claim, proof=steps), proof=True)
    assert r"\text{ or } Y < -t) \tag*{\footnotesize by \eqref{eq:t:1}}" in tex
    assert "where the last step holds by the union bound" in tex
    assert "0 &\\le \\biggl(\\frac{s}{\\eta}\\biggr)^2 \\notag" in tex


def test_a_theorem_is_cited_by_its_number_or_its_title():
    lemma = Theorem("my_lemma", title="Squares", claim={"first_part": "x**2 >= 0", "other": "x**4 >= 0"})
    user = Theorem("user", claim="y**4 + 1 > 0", proof=use(lemma["other"], x="y"))
    assert r"By Theorem~\ref{thm:my_lemma}(ii) with $y$ for $x$," in latex([lemma, user], proof=True)
    assert "By the theorem ``Squares'' with" in latex(user, proof=True)
    namesake = Theorem("my_lemma", claim="x < x + 1")
    assert r"\ref" not in latex([namesake, user], proof=True)
    assert r"\label{thm:my_lemma:2}" in latex([namesake, lemma])


def test_a_shared_setting_is_said_once():
    tex = latex([theorems.load(name) for name in ("uniform_deviation", "expected_max_deviation")])
    assert tex.count("with independent rows") == tex.count(r"0 \le L_{i,j} \le 1") == 1
    assert tex.count("In Setting A") == 2


def test_a_setting_is_not_shared_where_a_name_means_something_else():
    given = ["all(0 <= x[i] <= 1 for i in range(n))", "all(x[i] <= y[i] for i in range(n))"]
    pair = [
        Theorem("t", let={"x": f"{kind}[n]", "y": "real[n]"}, given=given, claim="sum(x[i] for i in range(n)) >= 0")
        for kind in ("int", "real")
    ]
    assert "Setting" not in latex(pair)


def test_no_conclusion_is_written_twice():
    steps = [for_any("i: index[n]", have("x[i]**2 >= 0")), have("sum(x[i]**2 for i in range(n)) >= 0")]
    tex = latex(
        Theorem("t", let={"x": "real[n]"}, claim="sum(x[i]**2 for i in range(n)) >= 0", proof=steps), proof=True
    )
    assert (tex.count(r"x_i^2 \ge 0"), tex.count(r"\sum")) == (2, 1)


def test_addends_keep_their_order_when_sympy_has_sorted_them():
    a, b, c, z = sp.symbols("a b c z", real=True)
    theorem = Theorem(
        "t", given=[a <= z], claim=a + b + c <= z + b + c + 1, proof=chain(a + b + c).le(z + b + c).le(z + b + c + 1)
    )
    assert r"a + b + c &\le z + b + c" in latex(theorem, proof=True)


def test_a_minimum_gives_its_place_and_its_simplified_value():
    tex = latex(minimize("a/x + b*x", "x", ["x > 0", "a > 0", "b > 0"]))
    assert r"\frac{a}{x} + bx \ge 2\sqrt{ab}," in tex
    assert r"with equality at $x = \sqrt{a/b}$" in tex


def test_the_bound_alone():
    rate = theorems.load("expected_excess_risk")
    assert latex(rate, bound=True, notation={"M": "K"}) == r"\sqrt{\frac{2\log(2K)}{n}}"
    assert latex(solve("2*t >= s", "t"), macro="radius") == r"\newcommand{\radius}{\ensuremath{\frac{s}{2}}}"
    variance = minimize("E((X - c)**2)", "c", let={"X": "random"})
    assert latex(variance, macro="v").startswith("% assuming integrable(X**2)\n\\newcommand")
    two = Theorem("rate_2", claim={"low": "x**2 >= 0", "high": "-x**2 <= 1"})
    assert re.findall(r"command\{\\(\w+)", latex(two, macro="my")) == ["myRateTwoLow", "myRateTwoHigh"]
    with pytest.raises(InputError, match="not proved"):
        latex(Theorem("false", claim="x <= 1"), bound=True)
    with pytest.raises(InputError, match="name of a macro"):
        latex(rate, macro="rate2")


@pytest.mark.parametrize("proof", [False, True])
def test_a_broken_proof_cannot_pass_for_a_checked_one(proof):
    holed = Theorem("holed", claim="x <= x + 2", proof=chain("x").le("x - 1").le("x + 2"))
    tex = latex(holed, proof=proof)
    assert r"[holed: \textbf{NOT PROVED}]" in tex
    assert (r"\le x - 1 \tag*{\footnotesize \textbf{REFUTED}}" in tex) == proof
    assert (r"[Incomplete proof]" in tex) == proof


def test_the_part_that_fails_is_marked():
    tex = latex(Theorem("two", given={"h": "x > 0"}, claim={"good": "x > -1", "bad": "x > 1"}))
    assert tex.count("x > 0") == 1
    assert r"\textup{(i)}" in tex
    assert r"\textup{(ii) \textbf{REFUTED}}" in tex


def test_what_is_cited_is_said():
    normal = {"let": {"X": "random"}, "given": "standard_normal(X)"}
    fact = cited("fact", "A. Book, p. 3", claim="E(X) == 0", **normal)
    tex = latex(Theorem("t", claim="E(X) < 1", proof=have("E(X) == 0", by=use(fact)), **normal), proof=True)
    assert "rests on the cited fact ``fact'' (A. Book, p. 3)" in tex


def test_a_notebook_shows_the_verdict_and_keeps_text_as_text():
    assert "REFUTED" in prove("x > 1")._repr_markdown_()
    shown = Theorem("<b>$a$", given={"<i>$": "x > 0"}, claim="x >= 0")._repr_markdown_()
    assert "<b>" not in shown
    assert "<i>" not in shown
    assert "$a$" not in shown


def test_the_catalogue_is_current():
    written = runpy.run_path(str(DOCS / "catalogue.py"))["catalogue"]()
    saved = (DOCS / "theorems.md").read_text(encoding="utf-8")
    assert saved.strip() == written.strip(), "run: python docs/catalogue.py > docs/theorems.md"


def test_a_differential_is_told_from_a_factor():
    assert latex("integral(t for t in interval(0, 1))*y") == r"\biggl(\int_{0}^{1} t\,d t\biggr)y"
    assert latex("integral(d*t for t in interval(0, 1))") == r"\int_{0}^{1} dt\,\mathrm{d}t"
