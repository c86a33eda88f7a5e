"""The commands, and the examples that use the same functions."""

import ast
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "derive", *arguments, "--json", "--timeout", "600"], capture_output=True
    )
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["minimize", "-x + x**2", "--over", "x"], {"at": "1/2", "value": "-1/4"}),
        (["minimize", "x**2 + x*y + y**2 - x", "--over", "x", "--over", "y"], {"at": {"x": "2/3", "y": "-1/3"}}),
        (["minimize", "E((X - c)**2)", "--over", "c", "--let", "X: random"], {"assumes": ["integrable(X**2)"]}),
        (["solve", "exp(-n) <= d", "--for", "n", "--given", "0 < d < 1"], {"condition": "n >= log(1/d)"}),
        (["bound", "a[k]", "--using", "s", "--let", "a: real[M]", "--let", "k: index[M]",
          "--given", "all(abs(a[j]) <= 3*s for j in range(M))"], {"bound": "3*s", "constants": ["3"]}),
    ],
)  # fmt: skip
def test_a_command_answers_in_the_claim_language(arguments, expected):
    code, line = run(*arguments)
    assert code == 0
    assert line | expected | {"verdict": "proved"} == line


def test_no_answer_is_left_open_and_bad_input_is_an_error():
    code, line = run("minimize", "x", "--over", "x")
    assert (code, line["verdict"], line["message"][:9]) == (3, "unknown", "unbounded")
    assert run("solve", "x <=", "--for", "x")[0] == 2


@pytest.mark.parametrize(
    "words",
    [
        ["solve", "x <= y", "--for", "x", "--for", "y"],
        ["order", "n*m", "--in=n", "--in", "m"],
        ["latex", "erm_bound", "-o", "a.tex", "-ob.tex"],
        ["prove", "x <= x", "--timeout", "1", "--timeout", "2"],
    ],
)
def test_no_option_replaces_an_earlier_one(words):
    done = CliRunner().invoke(main, words)
    assert done.exit_code == 2
    assert "is given twice" in done.output


def test_the_constants_are_derived():
    derived = runpy.run_path(str(EXAMPLES / "constants.py"))["derived"]
    found = {name: str(list(answer.terms.values())[-1]) for name, answer in derived.items()}
    assert found == {
        "empirical minimiser": "2*Z",
        "penalized minimiser": "2*Z + pen[jstar]",
        "recovery": "Z < Delta/2",
        "curvature": "1/4",
        "Chernoff bound": "exp(-2*n*t**2)",
        "radius": "t >= sqrt(log(2*M/delta)/(2*n))",
        "slow rate": "sqrt(2*log(2*M/delta)/n)",
        "expected deviation": "sqrt(log(2*M)/(2*n))",
        "expected excess risk": "sqrt(2*log(2*M)/n)",
        "the same for losses in [0, B]": "B*sqrt(2*log(2*M)/n)",
        "shrinking gap": "Ybar > 1/(2*n)",
        "fair coin": "Ybar > 1/2",
    }


def test_the_notebook_runs_and_shows_what_is_saved():
    cells = json.loads((EXAMPLES / "new_selector.ipynb").read_text(encoding="utf-8"))["cells"]
    names, shown = {}, 0
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(statements, []), "cell", "exec"), names)
        value = eval(ast.unparse(last), names)
        saved, markdown = "".join(cell["outputs"][0]["data"]["text/markdown"]), value._repr_markdown_()
        assert "$" in markdown
        # The first paragraph is the answer. Instances and reasons depend on the search.
        assert markdown.split("\n\n")[0] == saved.split("\n\n")[0]
        assert ("NOT PROVED" in markdown) == ("NOT PROVED" in saved)
        shown += 1
    assert shown >= 5
