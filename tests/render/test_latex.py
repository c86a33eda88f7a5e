"""Formulas, theorems and proofs as LaTeX."""

import runpy
from pathlib import Path

import pytest
import sympy as sp

import theorems
from derive import InputError, Theorem, chain, cited, have, latex, prove, use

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
    assert r"&\le \widehat R_{\hat\jmath} + \delta \tag*{\footnotesize by accuracy}" in tex
    assert "by selection, penalty" in tex
    assert "PROVED" not in tex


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
    assert r"\textup{(good)}" in tex
    assert r"\textup{(bad) \textbf{REFUTED}}" in tex


def test_what_is_cited_is_said():
    normal = {"let": {"X": "random"}, "given": "standard_normal(X)"}
    fact = cited("fact", "A. Book, p. 3", claim="E(X) == 0", **normal)
    tex = latex(Theorem("t", claim="E(X) < 1", proof=have("E(X) == 0", by=use(fact)), **normal), proof=True)
    assert "rests on the cited fact fact (A. Book, p. 3)" in tex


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
