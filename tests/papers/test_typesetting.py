"""A step is read as TeX or a browser would print it, and no display is lost."""

import pytest

from derive.papers.report.messages import notes

TWO, THREE = r"\def\a{2}", r"\def\a{3}"


@pytest.mark.parametrize(
    "text",
    [
        rf"{TWO}{{{THREE}}}",
        rf"{TWO}\begingroup{THREE}\endgroup",
        rf"{TWO}\begin{{center}}{THREE}\end{{center}}",
        rf"{TWO}\begin{{proof}}\renewcommand\a{{3}}\end{{proof}}",
        rf"{TWO}\newenvironment{{local}}{{{THREE}}}{{}}\begin{{local}}\end{{local}}",
        rf"{TWO}${THREE}$ $${THREE}$$ \[{THREE}\]",
        rf"{TWO}\def\b{{3}}{{\let\a\b}}",
        rf"{THREE}{{\gdef\a{{2}}}}",
        rf"{THREE}{{{{\global{TWO}}}}}",
        rf"{THREE}\def\b{{2}}{{\global\let\a=\b}}",
        rf"\unknown{{{TWO}}}",
        rf"\AtBeginDocument{{{TWO}}}{THREE}\begin{{document}}",
        r"\def\b{2}\edef\a{\b}\def\b{3}",
        r"\def\b{3}\edef\a{\noexpand\b}\def\b{2}",
        r"\def\b{2}{\xdef\a{\b}}\def\b{3}",
        r"\def\a{1}\edef\a{\ifnum\a=1 2\else 3\fi}",
        rf"{TWO}\providecommand\a{{3}}",
        rf"{{{THREE}}}\providecommand\a{{2}}",
        rf"\newtoggle{{t}}\iftoggle{{t}}{{{THREE}}}{{{TWO}}}",
        rf"\newtoggle{{t}}\settoggle{{t}}{{true}}\nottoggle{{t}}{{{THREE}}}{{{TWO}}}",
        rf"\newbool{{t}}\booltrue{{t}}\ifbool{{t}}{{{TWO}}}{{{THREE}}}",
        rf"\newboolean{{t}}\setboolean{{t}}{{true}}\ifthenelse{{\boolean{{t}}}}{{{TWO}}}{{{THREE}}}",
        rf"\ifthenelse{{\isundefined{{\b}}}}{{{TWO}}}{{{THREE}}}",
        rf"\ifthenelse{{\not 1 < 2}}{{{THREE}}}{{{TWO}}}",
        rf"\newif\ift{{\ttrue}}\ift{THREE}\else{TWO}\fi",
        rf"\newif\ift\unless\ift{TWO}\else{THREE}\fi",
        rf"\ifx\b\undefined{TWO}\else{THREE}\fi",
        rf"\ifx\le\undefined{THREE}\else{TWO}\fi",
        rf"\expandafter\ifx\csname b\endcsname\relax{TWO}\else{THREE}\fi",
        rf"\ifcsname b\endcsname{THREE}\else{TWO}\fi",
        rf"\makeatletter\@ifundefined{{b}}{{{TWO}}}{{{THREE}}}",
        rf"\ifdef{{\b}}{{{THREE}}}{{{TWO}}}",
        rf"\ifcase 1 {THREE}\or{TWO}\or{THREE}\else{THREE}\fi",
        rf"\ifcase 7 {THREE}\or{THREE}\else{TWO}\fi",
        rf"\ifodd 3 {TWO}\else{THREE}\fi",
        rf"\def\b{{1}}\if\b1{TWO}\else{THREE}\fi",
        rf"\ifpdf{TWO}\else{TWO}\fi",
    ],
)
def test_a_macro_has_the_meaning_that_tex_gives_it(readings, text):
    assert readings(text + r" So \[ x \le \a \]") == ["x <= 2"]


@pytest.mark.parametrize(
    "text",
    [
        rf"\ifpdf{TWO}\else{THREE}\fi",
        rf"{TWO}\ifdim\textwidth>5cm {THREE}\fi",
        rf"\IfFileExists{{x}}{{{TWO}}}{{{THREE}}}",
        rf"\iftoggle{{unset}}{{{TWO}}}{{{THREE}}}",
        rf"\newif\ift\ifpdf\ttrue\fi\ift{TWO}\else{THREE}\fi",
    ],
)
def test_a_macro_that_depends_on_an_unknown_test_is_unread(readings, text):
    (reading,) = readings(text + r" So \[ x \le \a \]")
    assert reading.startswith("unread") and "depends on a test" in reading


def test_providecommand_leaves_what_latex_defines(readings):
    assert readings(r"\providecommand{\le}{\ge}\providecommand\log{2} So \[ x \le \log(y) \]") == ["x <= log(y)"]


@pytest.mark.parametrize(
    "step",
    [
        r"0{,}25 = 1/4",
        r"12{,}5 = 25/2",
        r"0{,}125 = 1/8",
        r"10^3 + 500 = 1,\!500",
        r"10^6 = 1\,000\,000",
        r"10^6 = 1{,}000{,}000",
        r"10^3 + 500 = 1,500",
        r"1,500 = 10^3 + 500",
        r"5!! = 15",
        r"(3!)! = 720",
        r"\sqrt[3]{-8} = -2",
        r"\binom{3}{-1} = 0",
        r"\binom{3}{5} = 0",
    ],
)
def test_numerals(verdicts, step):
    assert verdicts(rf"So \[ {step} \]") == ["proved"]


@pytest.mark.parametrize(
    "step",
    [
        r"2\tfrac12 \le 2",
        r"1e-3 \le 1",
        r"1.000.000 \le 1",
        r"1/4 = 0,25",
        r"2,5 x = 5x",
        r"[2.5] = 2",
        r"n!! = (n!)!",
        r"\binom{-1}{2} = 1",
        r"(-8)^{1/3} = -2",
        r"\sqrt{-1} \cdot \sqrt{-1} = -1",
    ],
)
def test_arithmetic_with_two_readings_gets_no_verdict(verdicts, step):
    assert verdicts(rf"So \[ {step} \]") in (["unread"], ["unknown"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.tex", r"\begin{align} a &= b \intertext{and since this is small,} &\le c \end{align}"),
        ("p.tex", r"\begin{align} a &= b \\ \shortintertext{so, as $z$ is large,} &\le c \end{align}"),
        ("p.tex", r"\begin{eqnarray} a &=& b \\ \noalign{\hbox{and}} &\le& c \end{eqnarray}"),
        ("p.tex", r"\[ \begin{array}{rcl} a &=& b \\ &\le& c \end{array} \]"),
        ("p.tex", r"\[ \left\{ \begin{array}{l} a = b, \\ b \le c. \end{array} \right. \]"),
        ("p.tex", r"\[ a = b \quad\text{and}\quad b \le c \]"),
        ("p.tex", r"\begin{empheq}[box=\fbox]{align} a &= b \\ &\le c \end{empheq}"),
        ("p.md", "$$\\begin{align} a &= b \\\\ &\\le c \\end{align}$$"),
        ("p.md", "$$\n\\begin{alignat*}{2} a &= b \\\\ &\\le c \\end{alignat*}\n$$"),
        ("p.md", "\\begin{aligned} a &= b \\\\ &\\le c \\end{aligned}"),
        ("p.md", "the id $$ of a shell\n\nSo\n$$\na = b\n\n\\le c\n$$"),
        ("p.md", "the id is $$. So\n$$\na = b \\le c\n$$"),
        ("p.md", "\n\n1. First\n\n    so $$ a = b \\le c $$"),
        ("p.md", "\n\n!!! note\n\n    so $$ a = b \\le c $$"),
        ("p.md", "\n\n::: {.hidden}\n$$\\def\\z{c} 1 = 2$$\n:::\n\nSo $$ a = b \\le \\z $$"),
    ],
)
def test_no_row_is_lost(readings, name, text):
    assert readings(f"We have {text}", name) == ["a == b", "b <= c"]


@pytest.mark.parametrize(
    "text",
    [
        "    $$ 1 = 2 $$",
        "- item\n\n      $$ 1 = 2 $$",
        "`` a ` $$ 1 = 2 $$ ``",
        "`a\n$$ 1 = 2 $$`",
        "<pre>\n$$ 1 = 2 $$\n</pre>",
        '<script type="x">$$ 1 = 2 $$</script>',
        '<div style="display: none"><div>x</div>\n$$ 1 = 2 $$\n</div>',
        "<span hidden>$$ 1 = 2 $$</span>",
        "[//]: # ($$ 1 = 2 $$)",
        "{% comment %}\n$$ 1 = 2 $$\n{% endcomment %}",
        "~~$$ 1 = 2 $$~~",
        "::: {.content-hidden}\n$$ 1 = 2 $$\n:::",
    ],
)
def test_code_and_hidden_markdown_are_not_mathematics(paper, text):
    found = paper(f"Text.\n\n{text}\n\nSo $$ x \\le y $$\n", "p.md")
    assert [(step.place.line, reading) for step, reading in found.readings()] == [(text.count("\n") + 5, "x <= y")]


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (r"Suppose that \[ a \le b \]", "a hypothesis"),
        (r"Define \[ a = b + 1 \]", "a definition"),
        (r"We want to show that \[ a \le b \]", "a goal"),
        (r"\begin{lemma} We have \[ a \le b \] \end{lemma}", "no proof here"),
        (r"\begin{figure} \[ a \le b \] \end{figure}", "the environment figure"),
        (r"Text\footnote{So \[ a \le b \]}", "footnote"),
        (r"\begin{myeq} a \le b \end{myeq}", "outside any formula"),
        (r"So \[ \left( a \le b \right) \]", "inside brackets"),
    ],
)
def test_a_display_that_is_no_step_is_noted(paper, text, what):
    found = paper("\n" + text)
    ((place, note),) = notes(found.passed_over)
    assert (found.steps, place.line) == ([], 2)
    assert what in note
