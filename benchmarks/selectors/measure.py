"""Runs the labelled selectors through the search, and the true guarantees through Hypothesis alone as a peer.

    python benchmarks/selectors/measure.py [zoo | subtle | unseen | large | chance | blind] [--seconds S] [--seed K]

All times are CPU seconds. The exit code is 1 after a missed fault or a false alarm.
"""

import argparse
import contextlib
import inspect
import json
import math
import runpy
import sys
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from derive.selectors import check_selector, from_refit
from derive.selectors.calls import calling, clock
from derive.selectors.runs import cases as case_runs
from derive.selectors.runs import laws as law_runs

FOLDER = Path(__file__).parent


class TimeUp(BaseException):
    """Passes through Hypothesis."""


def peer_rate(selector, seconds):
    """Hypothesis draws the same sizes and calls the selector. It is spared the risks and the claim."""
    calls, start = 0, process_time()
    ticks, takes_pen = st.integers(0, 1024), "pen" in inspect.signature(selector).parameters

    @seed(0)
    @settings(max_examples=10**9, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(arrays(np.int64, st.tuples(st.integers(1, 64), st.integers(1, 32)), elements=ticks), st.data())
    def test(L, data):
        nonlocal calls
        pen = [data.draw(arrays(np.int64, L.shape[1], elements=ticks)) / 1024] if takes_pen else []
        if process_time() - start > seconds:
            raise TimeUp
        calls += 1
        selector(L / 1024, *pen)

    with contextlib.suppress(TimeUp):
        test()
    return calls / (process_time() - start)


def shape_of(example):
    if example is None:
        return ""
    return (example.n, len(example.R)) if hasattr(example, "n") else example.losses.shape


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "set", nargs="?", default="zoo", choices=["zoo", "subtle", "unseen", "large", "chance", "blind"]
    )
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="SELECTOR")
    parser.add_argument("--show", action="store_true", help="print each report")
    options = parser.parse_args()
    selectors = runpy.run_path(str(FOLDER / f"{options.set}.py"))
    labels = FOLDER / ("blind.jsonl" if options.set == "blind" else "cases.jsonl")
    cases = selectors.get("CASES") or [json.loads(line) for line in labels.read_bytes().splitlines()]
    cases = [case for case in cases if not options.only or case["selector"] in options.only]
    # So that the CPU time of a guarantee that holds is that of its search.
    case_runs.TIGHTEST_SECONDS = 0
    # Every limit and every time is then in CPU seconds, whatever else the machine is doing.
    case_runs.perf_counter = law_runs.perf_counter = clock.perf_counter = calling.perf_counter = process_time
    rates, peers, shrinking, small = [], [], [], 0
    for case in cases:
        selector, start = selectors.get("NAMED", selectors)[case["selector"]], process_time()
        if case.get("refit"):
            selector = from_refit(selector, score=lambda L: 1 - L)
        settings = {"failures": case.get("failed"), **case.get("options", {})}
        report = check_selector(
            selector,
            case["claim"],
            given=case["given"],
            seconds=options.seconds,
            seed=options.seed,
            **settings,
        )
        spent, shape = process_time() - start, shape_of(report.counterexample)
        times = f"{report.seconds:5.1f} s + {report.shrink_seconds:.1f} s"
        outcome = f"{case['truth']!s:7}{report.verdict:10}{report.cases:8,} calls {times}  {shape}"
        print(f"{case['selector']:32}{outcome}", flush=True)
        if options.show:
            print(report, end="\n\n")
        if report.verdict == "held" and case["truth"]:
            rates.append(report.cases / spent)
            peers += [peer_rate(selector, options.seconds or 1)] if options.set == "zoo" else []
        elif report.verdict in ("violated", "error") and not case["truth"]:
            shrinking.append(report.shrink_seconds)
            small += options.set == "zoo" and math.prod(shape) <= 2 * np.size(case["counterexample"]["L"])
    true = sum(case["truth"] for case in cases)
    print(f"{len(shrinking)}/{len(cases) - true} faults found, {len(rates)}/{true} guarantees held")
    print(f"longest shrinking {max(shrinking, default=0):.1f} s")
    if small:
        print(f"{small} counterexamples within twice the size of the label's")
    if peers:
        print(f"{median(rates):,.0f} calls a second, {median(rates) / median(peers):.0f} times Hypothesis alone")
    return len(shrinking) + len(rates) < len(cases)


if __name__ == "__main__":
    sys.exit(main())
