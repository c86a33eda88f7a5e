"""Real sizes, and failed fits."""

import functools
import runpy
from pathlib import Path

import numpy as np
import pytest

from derive import InputError
from derive.selectors import check_selector, empirical
from derive.selectors.calls.calling import NeverReturned, Selector, TooSlow
from derive.selectors.calls.clock import Clock
from derive.selectors.calls.watchdog import Stuck
from derive.selectors.search.shapes import ShapeCosts
from derive.selectors.search.sizes_in_code import sizes_in_code
from derive.selectors.shrink.cases import Shrinker
from derive.selectors.space import CaseBatch, LossSpace

LARGE = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "selectors" / "large.py"))
CASES = {case["selector"]: case for case in LARGE["CASES"]}
EXCESS = "R[jhat] - R[jstar] <= 2*delta"
WIDTH = 777
pytestmark = pytest.mark.usefixtures("brief")


def check(name, calls, **options):
    case = CASES[name]
    return check_selector(LARGE[name], case["claim"], given=case["given"], calls=calls, **case["options"], **options)


@pytest.mark.parametrize(("name", "shape"), [("mean_of_batches", (129, 2)), ("first_hundred", (1, 101))])
def test_a_fault_at_a_real_size_is_shrunk_to_where_it_begins(name, shape):
    report = check(name, 3000)
    assert np.shape(report.counterexample.L) == shape
    text = str(report)
    assert len(text.splitlines()) < 45 and max(map(len, text.splitlines())) < 200
    example = eval(text.partition("example=")[2].splitlines()[0])[0]
    assert example == report.counterexample.to_json()
    assert check(name, 1, example=example).verdict == "violated"


@pytest.mark.parametrize(
    "name", ["drops_a_full_last_block", "skips_a_row_between_blocks", "index_in_a_byte", "thins_a_big_matrix"]
)
def test_faults_at_sizes_that_the_code_or_the_machine_sets(name, monkeypatch):
    monkeypatch.setattr(Shrinker, "run", lambda self, rounds=0: self.case)
    assert check(name, 40_000).verdict == "violated"


def test_a_total_that_overflows_and_a_large_case_that_is_short_to_write():
    def select(L):
        return int(np.rint(8 * L).astype(np.int16).sum(axis=0, dtype=np.int16).argmin())

    report = check_selector(select, f"{EXCESS} + 1/8", calls=10_000)
    assert len(report.counterexample.L) >= 4096 and len(str(report)) < 3000


def test_the_search_reaches_the_limits_and_stays_mostly_small():
    shapes = []
    check_selector(lambda L: shapes.append(L.shape) or empirical(L), EXCESS, calls=10_000)
    n, M = np.array(shapes).T
    assert (n.max(), M.max()) == (10_000, 1000)
    assert ((n <= 64) & (M <= 32)).mean() > 0.75


def test_sizes_are_read_from_all_of_the_selectors_own_code():
    def helper(L, block=300):
        return [L[i : i + 2**9] for i in range(WIDTH)]

    class Picker:
        LIMIT = 1e4

        def __init__(self):
            self.rows = 123

        def __call__(self, L, most):
            return helper(np.round(L, 2) * 0.37)

    assert sizes_in_code(functools.partial(Picker(), most=90)) == [90, 123, 300, 512, 777, 10_000]


def test_hypotheses_that_force_large_matrices_cost_no_more_than_the_calls_allow():
    cells = []
    given = ["n >= 500", "M >= 300"]
    report = check_selector(lambda L: cells.append(L.size) or empirical(L), EXCESS, given=given, calls=1000)
    assert report.verdict == "held" and min(cells) >= 150_000 and sum(cells) < 10_000_000


@pytest.mark.parametrize("given", ["n == 777", "n == 70*M", "M > n + 900", "n*M == 221"])
def test_shapes_that_few_sizes_have(given):
    assert check_selector(empirical, EXCESS, given=[given], calls=100).met


def test_a_size_is_approached_in_steps_that_even_a_quadratic_selector_can_afford():
    costs = ShapeCosts()
    costs.note(64, 32, 0.001)
    n, M = costs.within(10_000, 1000, 0.1)
    assert 2048 < n * M <= 20_480


@pytest.mark.parametrize(("is_slow", "outcome"), [(True, TooSlow), (False, NeverReturned)])
def test_a_slow_call_is_told_from_a_hang_by_its_time_at_half_the_size(is_slow, outcome, monkeypatch):
    now = [0.0]

    def select(L):
        if len(L) > 300:
            raise Stuck
        now[0] += 0.1 * is_slow
        return 0

    monkeypatch.setattr("derive.selectors.calls.calling.process_time", lambda: now[0])
    case = CaseBatch(np.zeros((1, 1000, 2)), np.zeros((1, 2)), np.zeros(1, dtype=int), np.zeros((1, 2)))
    with pytest.raises(outcome):
        Selector(select, LossSpace(), 3, Clock()).answer(case)


FAILED_FITS = [name for name, case in CASES.items() if case["options"] or hasattr(LARGE[name], "is_refit")]


@pytest.mark.parametrize("name", FAILED_FITS)
def test_failed_fits(name, monkeypatch):
    monkeypatch.setattr(Shrinker, "newcomers", lambda self: ())
    report = check(name, 500 if CASES[name]["truth"] else 5000)
    assert report.verdict == ("held" if CASES[name]["truth"] else "violated")
    if report.counterexample:
        assert np.size(report.counterexample.L) <= 9
        assert check(name, 1, example=report.counterexample.to_json()).verdict == "violated"


def test_a_plain_selector_meets_failures_only_if_it_asks():
    assert check_selector(empirical, EXCESS, calls=300).verdict == "held"
    report = check_selector(empirical, EXCESS, calls=300, failures=True)
    assert report.to_json()["counterexample"]["L"] in ([[None, 0]], [[0, None]])
    assert "nan" in str(report) and "failures=True" in str(report)
    with pytest.raises(InputError, match="every candidate has failed"):
        check_selector(empirical, EXCESS, example={"L": [[None, 0], [0, np.nan]]})
