"""Files, macros and Markdown: everything before a formula has a meaning."""

import pytest

from derive import InputError
from derive.papers import Paper

STEP = "Hence \\[ x \\le x + 1 \\]\n"


@pytest.mark.parametrize(
    ("preamble", "side", "reading"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\sq{y}", "y**2"),
        (r"\newcommand{\p}[2][3]{#2^{#1}}", r"\p{y} + \p[4]{y}", "y**3 + y**4"),
        (r"\def\twice#1{2#1}", r"\twice y", "2*y"),
        (r"\def\pair(#1,#2){#1-#2}", r"\pair(y,z)", "y - z"),
        (r"\def\a{y}\let\b\a\def\a{z}", r"\a + \b", "z + y"),
        (r"\let\old\log\renewcommand{\log}{2\old}", r"\log(y)", "2*log(y)"),
        (r"\DeclareMathOperator{\pen}{pen}", r"\pen(y)", "pen(y)"),
        (r"\DeclarePairedDelimiter{\abs}{\lvert}{\rvert}", r"\abs*{y} + \abs[\big]{z}", "abs(y) + abs(z)"),
        (r"\newif\iflong\longtrue", r"\iflong y\else z\fi", "y"),
        (r"\newcommand{\s}{y + z}", r"2\s", "2*y + z"),
    ],
)
def test_macros_expand_as_in_tex(readings, preamble, side, reading):
    assert readings(f"{preamble}\nHence \\[ 0 \\le {side} \\]") == [f"0 <= {reading}"]


def test_a_step_is_placed_at_its_relation_sign(paper):
    found = paper(
        "\\usepackage{mine}\n\\input{parts/one}",
        **{"mine.sty": "\\newcommand{\\al}[1]{\\begin{align}#1\\end{align}}"},
        **{"parts/one.tex": "Hence\n\\al{a\n &= b \\\\ % = c\n &\\quad + c\n \\le d}"},
    )
    assert [(step.place.file.split("/")[-1], step.place.line) for step in found.steps] == [
        ("one.tex", 3),
        ("one.tex", 5),
    ]
    assert [reading for _, reading in found.readings()] == ["a == b + c", "b + c <= d"]


@pytest.mark.parametrize(
    "text",
    [
        f"\\begin{{verbatim}}{STEP}\\end{{verbatim}}",
        f"% {STEP}",
        f"\\iffalse {STEP} \\fi",
        f"\\begin{{document}}\\end{{document}} {STEP}",
    ],
)
def test_what_tex_does_not_typeset_is_no_step(readings, text):
    assert readings(text) == []


@pytest.mark.parametrize("name", ["paper.tex", "paper.md"])
@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"Cafe", b"Caf\xe9 \xff"),
    ],
)
def test_how_a_file_is_saved_changes_nothing(paper, name, save):
    clean = b"Cafe\n\nHence\n$$ x \\le x + 1\n \\le x + 2 $$\n"
    found = [[(step.place.line, text) for step, text in paper(data, name).readings()] for data in (clean, save(clean))]
    assert found[0] == found[1] == [(4, "x <= x + 1"), (5, "x + 1 <= x + 2")]


def test_utf16_is_refused_with_the_cause(paper):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        paper(STEP.encode("utf-16"))


def test_a_missing_include_is_a_warning_that_names_it(paper):
    found = paper(f"\\usepackage{{amsmath}}\n\\input{{lost}}\n{STEP}")
    assert [(place.line, text) for place, text in found.warnings] == [(2, "the included file lost is missing")]
    assert len(found.steps) == 1


def test_includes_are_read_only_from_under_the_root(paper, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "link.tex").symlink_to(tmp_path / "out.tex")
    text = f"\\input{{../out}} \\input{{{tmp_path}/out.tex}} \\input{{link}}"
    found = paper(text, "in/paper.tex", **{"out.tex": STEP})
    assert not found.steps
    assert ["outside the paper's root" in text for _, text in found.warnings] == [True] * 3
    assert len(Paper(found.path, root=tmp_path).steps) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\a{\b}\def\b{\a}\a", "without end"),
        (r"\def\a{\a\a}\a", "without end"),
        (r"\def\a#1{\a{#1#1}}\a{x}", "more than 1,000,000 tokens"),
        (r"\input{other}", r"loop: paper.tex -> other.tex -> paper.tex"),
    ],
)
def test_loops_are_refused(paper, text, cause):
    with pytest.raises(InputError, match=f"tex:1: .*{cause}"):
        paper(text, **{"other.tex": r"\input{paper}"})


def test_markdown_and_quarto(check):
    found = check(
        "---\ntitle: $a = b$\n---\n"
        "It costs $5 or $6.\n\n"
        "```python\nprint('$$ 1 = 2 $$')\n```\n\n"
        "::: {#thm-half}\nSuppose that $x \\ge 2$. Then $x^2 \\ge 4$.\n:::\n\n"
        "::: proof\n<!-- derive: complete -->\nWe have\n"
        "$$\n\\begin{aligned}\nx^2 &\\ge 2x \\\\\n&\\ge 5.\n\\end{aligned}\n$$ {#eq-chain}\n:::\n",
        "notes.qmd",
    )
    assert [(each.place.line, each.verdict) for each in found] == [(19, "proved"), (20, "refuted"), (11, "proved")]


def test_a_part_with_unknown_commands_asks_once_for_the_main_file(paper):
    part = "Hence\n\\[ \\risk \\le 1 \\] and so \\[ \\loss \\le \\risk + 1 \\]"
    ((place, text),) = paper(part).warnings
    assert place.line == 2
    assert r"\risk, \loss" in text
    assert "name the main file" in text
    assert not paper(rf"\documentclass{{article}}\begin{{document}}{part}\end{{document}}").warnings
    assert not paper(r"Hence \[ x \le 1 \]").warnings


def test_macros_come_from_the_header_and_the_quarto_project(readings):
    project = "format:\n  pdf:\n    include-in-header:\n      text: |\n        \\newcommand{\\two}{2}\n"
    text = "---\nheader-includes:\n  - \\newcommand{\\six}{6}\n---\nSo\n\n> $$\n> \\two \\cdot 3\n> = \\six $$\n"
    assert readings(text, "page.qmd", **{"_quarto.yml": project}) == ["2*3 == 6"]


def test_a_quarto_project_names_its_header_files(readings):
    others = {"_quarto.yml": "include-in-header: [head/own.tex, ../out.tex]\n", "head/own.tex": "\\def\\two{2}\n"}
    assert readings("So $$ \\two \\cdot 3 = 6 $$", "page.qmd", **others) == ["2*3 == 6"]


@pytest.mark.parametrize(("switch", "count"), [("true", 2), ("false", 1)])
def test_an_environment_that_hides_its_body(readings, switch, count):
    preamble = rf"\newif\ifshown\shown{switch}\NewEnviron{{answer}}{{\ifshown\BODY\fi}}"
    found = readings(preamble + r"\begin{answer} So \[ 2 + 1 = 3. \] \end{answer} So \[ 2 + 2 = 4. \]")
    assert found == ["2 + 1 == 3", "2 + 2 == 4"][-count:]


def test_a_test_that_never_ends_earns_a_warning(paper):
    assert "has no \\fi" in paper(r"\iffalse So \[ 2 + 2 = 4. \]").warnings[0][1]


def test_a_macro_of_a_package_that_never_ends_costs_only_itself(paper):
    found = paper(r"\usepackage{heads}\head So \[ 2 + 2 = 4. \]", **{"heads.sty": r"\def\head{\head\head}"})
    assert [reading for _, reading in found.readings()] == ["2 + 2 == 4"]
    assert "\\head does not end" in found.warnings[0][1]


def test_a_loop_over_numbered_files(readings):
    files = {f"part{k}.tex": rf"So \[ {k} + 1 = {k + 1}. \]" for k in (1, 2, 3)}
    found = readings(r"\foreach \k in {1,2,...,3}{\input{part\k}}", **files)
    assert found == ["1 + 1 == 2", "2 + 1 == 3", "3 + 1 == 4"]


def test_a_proof_in_a_myst_fence(paper):
    text = "```{prf:lemma} Squares\n:label: squares\n\nIf $x > 1$, then $x^2 > x$.\n```\n\n"
    text += "```{prf:proof}\nHence\n\n$$x^2 - x = x(x - 1)$$\n```\n\n```python\n$$1 = 2$$\n```\n"
    assert {step.place.line for step in paper(text, "paper.md").steps} == {4, 10}


@pytest.mark.parametrize(
    "files",
    [
        {"_config.yml": 'tex:\n  macros:\n    "half": ["\\\\frac{#1}{2}", 1]\n    "one": "\\\\frac11"\n'},
        {"_includes/tex.html": "<div>$$\n\\newcommand{\\half}[1]{\\frac{#1}{2}}\n\\def\\one{\\frac11}\n$$</div>\n"},
    ],
)
def test_the_macros_of_a_site(readings, files):
    assert readings("Hence $$\\half{x} \\le \\one$$\n", "post.md", **files) == ["x/2 <= 1/1"]
