"""Misbehaviour that needs no guarantee to be wrong, and relations between answers."""

import itertools
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from derive.selectors import (
    agrees_with,
    check_selector,
    column_order,
    duplicate_columns,
    empirical,
    hold_out,
    one_standard_error,
    row_order,
    ties,
)

pytestmark = pytest.mark.usefixtures("brief")
ANYTHING = "delta >= 0"
IN_RANGE = "0 <= jhat < M"
TICKS = itertools.count()


def crashes(L):
    return 1 // (len(L) - 3) * 0


def exits(L):
    raise SystemExit(0)


def centres_in_place(L):
    L -= L.min()
    return empirical(L)


def loops(L):
    while len(L) >= 2:
        pass
    return 0


@pytest.mark.parametrize(
    ("selector", "kind", "words"),
    [
        (crashes, "crash", "ZeroDivisionError"),
        (exits, "crash", "SystemExit"),
        (lambda L: np.nan, "nan", "NaN"),
        (lambda L: L.shape[1], "out of range", "columns are 0 to"),
        (lambda L: -1, "out of range", "-1"),
        (lambda L: 0.0, "not an integer", "0.0"),
        (lambda L: None, "not an integer", "None"),
        (lambda L: False, "not an integer", "False"),
        (centres_in_place, "changed input", "argument L"),
        (lambda L: next(TICKS) % L.shape[1], "inconsistent", "on the same input"),
    ],
)
def test_each_defect_is_a_finding_of_its_own(selector, kind, words):
    report = check_selector(selector, ANYTHING, calls=300)
    assert (report.verdict, [finding.kind for finding in report.findings]) == ("error", [kind])
    assert words in report.findings[0].message
    assert np.size(report.counterexample.L) <= 3
    assert check_selector(selector, ANYTHING, example=report.counterexample.to_json()).findings[0].kind == kind


def test_a_selector_that_never_returns_is_stopped():
    (finding,) = check_selector(loops, ANYTHING, calls=300, patience=0.2).findings
    assert finding.kind == "no return"
    assert "test_defects.py" in finding.message


def test_what_a_selector_prints_is_dropped(capsys):
    assert check_selector(lambda L: print("noise") or 0, IN_RANGE, calls=50).verdict == "held"
    assert capsys.readouterr().out == ""


def test_checks_in_several_threads_leave_the_streams_and_the_other_threads_alone(capsys):
    before, together = (sys.stdout, sys.stderr), threading.Barrier(4, timeout=60)

    def check(calls):
        waiting = [together.wait, together.wait]

        def noisy(L):
            while waiting:
                waiting.pop()()
            print("noise")
            warnings.warn("noise", stacklevel=1)
            return 0

        return check_selector(noisy, IN_RANGE, calls=calls, patience=60).verdict

    with ThreadPoolExecutor(3) as pool:
        verdicts = pool.map(check, [50, 400, 200])
        together.wait()
        print("mine")
        together.wait()
    assert list(verdicts) == ["held"] * 3
    assert (sys.stdout, sys.stderr) == before
    assert tuple(capsys.readouterr()) == ("mine\n", "")


def last_best(L):
    return L.shape[1] - 1 - empirical(L[:, ::-1])


def nearest_the_average(L):
    totals = L.sum(axis=0)
    return int(abs(totals - totals.mean()).argmin())


@pytest.mark.parametrize(
    ("relation", "breaker"),
    [
        (row_order, hold_out),
        (column_order, one_standard_error),
        (duplicate_columns, nearest_the_average),
        (ties("first"), last_best),
        (agrees_with(lambda L: int(L.mean(axis=0).argmin())), last_best),
        (agrees_with(empirical), hold_out),
    ],
)
def test_relations(relation, breaker):
    assert check_selector(empirical, relation, calls=800).verdict == "held"
    report = check_selector(breaker, relation, calls=2000)
    assert report.verdict == "violated"
    assert np.size(report.counterexample.L) <= 4


def test_the_other_tie_rule():
    assert check_selector(last_best, "ties-last", calls=500).verdict == "held"
