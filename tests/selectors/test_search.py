"""The search on the labelled selectors in benchmarks/selectors."""

import json
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from derive.selectors import check_selector
from derive.selectors.shrink.cases import Shrinker

FOLDER = Path(__file__).parents[2] / "benchmarks" / "selectors"
ZOO, SUBTLE = (runpy.run_path(str(FOLDER / name)) for name in ("zoo.py", "subtle.py"))
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_text(encoding="utf-8").splitlines()]
EXCESS = "R[jhat] - R[jstar] <= 2*delta"
pytestmark = pytest.mark.usefixtures("brief")


def labelled(cases, truth):
    return [pytest.param(case, id=case["selector"]) for case in cases if case["truth"] == truth]


def check(case, calls):
    return check_selector((ZOO | SUBTLE)[case["selector"]], case["claim"], given=case["given"], calls=calls)


@pytest.mark.parametrize("case", labelled(CASES, False))
def test_a_fault_is_found_and_is_small(case, monkeypatch):
    monkeypatch.setattr(Shrinker, "newcomers", lambda self: ())
    monkeypatch.setattr(Shrinker, "finish", lambda self: None)
    report = check(case, 10_000)
    assert report.verdict == "violated"
    example = report.counterexample
    assert np.size(example.L) <= 2 * np.size(case["counterexample"]["L"])
    arguments = [np.array(part, dtype=float) for part in (example.L, example.pen) if part]
    assert ZOO[case["selector"]](*arguments) == example.jhat
    if case["claim"] == EXCESS:
        means = [sum(column) / len(column) for column in zip(*example.L, strict=True)]
        deviation = max(abs(mean - risk) for mean, risk in zip(means, example.R, strict=True))
        assert example.R[example.jhat] - min(example.R) > 2 * deviation


@pytest.mark.parametrize("case", labelled(CASES + SUBTLE["CASES"], True))
def test_a_true_guarantee_holds(case):
    report = check(case, 600)
    assert report.verdict == "held", report
    assert report.met > 50


@pytest.mark.parametrize("name", ["one_length", "skips_two_rows", "stops_early", "structural"])
def test_faults_behind_a_size_or_a_hypothesis(name, monkeypatch):
    monkeypatch.setattr(Shrinker, "run", lambda self: self.case)
    cases = [case for case in SUBTLE["CASES"] if case["selector"] == name and not case["truth"]]
    assert {check(case, 20_000).verdict for case in cases} == {"violated"}


def test_a_tolerance_far_below_the_usual_grid():
    def tolerant(L):
        means = L.mean(axis=0)
        return int((means <= means.min() + 1e-10).argmax())

    report = check_selector(tolerant, EXCESS, calls=2000)
    assert 0 < report.counterexample.R[0] - report.counterexample.R[1] < Fraction(1, 10**10)
    assert check_selector(tolerant, EXCESS, calls=600, bits=20).verdict == "held"


def test_underflow_is_a_fault_although_it_is_rounding():
    report = check_selector(lambda L: int(np.exp(-1000 * L.mean(axis=0)).argmax()), EXCESS, calls=2000)
    assert report.verdict == "violated"


def test_a_seed_and_a_number_of_calls_fix_the_report():
    def run(seed):
        line = check_selector(ZOO["alder"], EXCESS, calls=300, seed=seed).to_json()
        return line["cases"], line["met"], line["tightest"]

    assert run(1) == run(1)
