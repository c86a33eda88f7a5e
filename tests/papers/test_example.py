"""The example paper, with and without slips, and what `derive latex` prints."""

import re
from pathlib import Path

import pytest
from labelled import EXHAUSTIVE

import derive
import theorems

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper"
FILES = {file.name: file.read_text() for file in EXAMPLE.iterdir() if file.suffix in (".tex", ".sty")}
SLOW_TO_READ = ["slow_rate_oracle"] * EXHAUSTIVE
SLIPS = [
    ("deterministic.tex", r"&\le \emp[\chosen] + \delta \\", r"&\le \emp[\chosen] - \delta \\"),
    ("deterministic.tex", r"\pen_{\best} + 2\delta \\", r"\pen_{\best} + \delta \\"),
    ("deterministic.tex", r"&\le \emp[\best] + \pen_{\best}", r"&\ge \emp[\best] + \pen_{\best}"),
    ("deterministic.tex", r"\emp > \risk - \frac{\Delta}{2}", r"\emp > \risk - \frac{\Delta}{4}"),
    ("deterministic.tex", r"\E[Y^2] - 2a\,\E[Y] + a^2", r"\E[Y^2] - 2a\,\E[Y] - a^2"),
    ("deterministic.tex", r"= 1 - 2 \bar Y", r"= 1 - \bar Y"),
    ("rates.tex", r"r(1 - r) \le 1/4", r"r(1 - r) \le 1/8"),
    ("rates.tex", r"&= e^{s^2/(8n)}.", r"&= e^{s^2/(8n^2)}."),
    ("rates.tex", r"&= \delta.", r"&= \delta/2."),
    ("rates.tex", r"&= e^{-\lambda q}\, \E", r"&= e^{\lambda q}\, \E"),
]


def test_every_step_but_the_limit_is_proved(check):
    found = check(FILES["selection.tex"], "selection.tex", **FILES)
    assert [(each.verdict, each.reason) for each in found if each.verdict != "proved"] == [
        ("unread", "a limit or a map")
    ]
    assert len(found) > 50
    assert not any(each.rests_on for each in found)
    proofs = re.findall(r"\\begin\{(proof|example)\}(.*?)\\end\{\1\}", "".join(FILES.values()), re.DOTALL)
    assert max(body.count("% derive:") for _, body in proofs) <= 5


@pytest.mark.parametrize(("file", "right", "wrong"), SLIPS)
def test_a_slip_is_flagged_at_its_line(paper, file, right, wrong):
    assert FILES[file].count(right) == 1
    line = FILES[file].partition(right)[0].count("\n") + 1
    slipped = paper(FILES["selection.tex"], "selection.tex", **FILES | {file: FILES[file].replace(right, wrong)})
    slipped.steps = [step for step in slipped.steps if step.place.file.endswith(file) and step.place.line == line]
    written = {step.node for step in paper(FILES["selection.tex"], "selection.tex", **FILES).steps}
    slipped.steps = [step for step in slipped.steps if step.node not in written][:1]
    (found,) = slipped.check(timeout=600)
    assert found.verdict == "refuted"
    assert found.decision.values


@pytest.mark.parametrize("name", ["penalized_bound", "gap_recovery", "expected_excess_risk", *SLOW_TO_READ])
def test_a_printed_proof_reads_back(check, name):
    found = check(derive.latex(getattr(theorems, name), proof=True, standalone=True))
    assert len(found) >= 4
    assert {each.verdict for each in found} == {"proved"}
    assert found[-1].step.kind == "conclusion"
