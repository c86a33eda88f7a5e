"""The check of a guarantee, or a relation, that should hold in every case."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from time import perf_counter
from typing import Any

from numpy.random import Generator

from derive.selectors.calls.calling import Defect, NeverReturned, TooSlow
from derive.selectors.findings import SelectorFinding
from derive.selectors.replay import Memory, read_example
from derive.selectors.report.summary import SelectorReport
from derive.selectors.search.cases import CaseSearch
from derive.selectors.search.claims import ClaimProbe
from derive.selectors.search.probe import DefectProbe, Probe
from derive.selectors.shrink import margins
from derive.selectors.shrink.cases import Shrinker
from derive.selectors.space import CaseBatch, LossSpace

SHRINK_SECONDS = 1.1
REPAIR_SECONDS = 0.3
TIGHTEST_SECONDS = 0.2


def run_example(probe: Probe, written: Mapping[str, Any], report: SelectorReport) -> SelectorReport:
    case, R = read_example(written, probe.space)
    start, findings, met = perf_counter(), [], False
    try:
        if len(probe.preconditions.admitted(case)):
            answers = probe.selector.answer(case)
            kind = answers.defects[0].kind if answers.defects else "inconsistent"
            findings = [probe.confirm(case)] if not isinstance(probe, ClaimProbe) else [probe.replay(case, R)]
            findings.append(DefectProbe(probe.selector, probe.preconditions, kind).confirm(case))
            met = not isinstance(probe, ClaimProbe) or any(
                probe.meeting(probe.example(case, int(answers.chosen[0]), R))
            )
    except NeverReturned as hang:
        findings.append(SelectorFinding(hang.defect.kind, hang.defect.message, probe.example(case)))
    seconds, found = perf_counter() - start, tuple(filter(None, findings))
    return replace(
        report,
        cases=1,
        met=int(met),
        telling=int(met),
        seconds=seconds,
        findings=found,
        is_example=True,
        limits="the example alone",
    )


def run_search(probe: Probe, rng: Generator, seconds: float, memory: Memory, report: SelectorReport) -> SelectorReport:
    report = searched(probe, rng, seconds, memory.read(lambda written: [read_example(written, probe.space)[0]]), report)
    if isinstance(probe, ClaimProbe) and report.verdict == "held":
        start = perf_counter()
        with contextlib.suppress(NeverReturned, TooSlow):
            report = replace(report, tightest=margins.tightest(probe, rng, TIGHTEST_SECONDS))
        return replace(report, shrink_seconds=perf_counter() - start)
    return report


def searched(
    probe: Probe,
    rng: Generator,
    seconds: float,
    starts: Iterable[CaseBatch],
    report: SelectorReport,
    weighs_evidence: bool = True,
) -> SelectorReport:
    start, search = perf_counter(), CaseSearch(probe, rng, seconds, weighs_evidence)
    try:
        search.run(starts)
    except NeverReturned as hang:
        search.defects[hang.defect.kind] = hang.case, hang.defect
    ended, cases = perf_counter(), probe.selector.calls
    share = SHRINK_SECONDS / max(len(search.defects) + bool(search.found), 1)
    findings = [_violation(probe, *search.found, rng, share, min(seconds, REPAIR_SECONDS))] if search.found else []
    findings += [small_defect(probe, case, defect, rng, share) for case, defect in search.defects.values()]
    return replace(
        report,
        cases=cases,
        met=search.met,
        telling=search.telling,
        findings=tuple(findings),
        limits=limits(search.largest, probe.space),
        seconds=ended - start,
        shrink_seconds=perf_counter() - ended,
    )


def limits(largest: tuple[int, int], space: LossSpace) -> str:
    n, M = largest if all(largest) else (space.max_n, space.max_m)
    return f"n ≤ {n:,}, M ≤ {M:,}, losses in [0, {space.bound}]{' or NaN' * space.failures}"


def _violation(
    probe: Probe, case: CaseBatch, first: SelectorFinding, rng: Generator, seconds: float, repair: float
) -> SelectorFinding:
    """The small form of a violation. A selector that is not repeatable may leave only the one first found."""
    finding = None
    with contextlib.suppress(NeverReturned, TooSlow):
        finding = probe.explain(small := Shrinker(probe, case, rng, seconds).run())
        starts = [start for start in (case, small) if start.L.size <= margins.LARGEST_STUDIED]
        if finding and isinstance(probe, ClaimProbe) and starts and small.failed is None:
            finding = replace(finding, repair=margins.repair(probe, starts, rng, repair))
    return finding or probe.described(first)


def small_defect(probe: Probe, case: CaseBatch, defect: Defect, rng: Generator, seconds: float) -> SelectorFinding:
    selector, patience = probe.selector, probe.selector.patience
    same_kind = DefectProbe(selector, probe.preconditions, defect.kind)
    if defect.kind == "no return":
        # Shrinking cannot wait that long for every case. The result gets the full time.
        selector.patience = min(patience, 0.03)
    small = Shrinker(same_kind, case, rng, seconds).run()
    selector.patience = patience
    return (small is not case and same_kind.confirm(small)) or SelectorFinding(
        defect.kind, defect.message, probe.example(case)
    )
