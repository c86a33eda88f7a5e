"""Tests a selector: search, shrink, explain."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from derive.selectors.calls.calling import Defect, Guard, NeverReturned, Selector, TooSlow, is_refit
from derive.selectors.calls.clock import CALLS_A_SECOND, Clock
from derive.selectors.findings import SelectorFinding
from derive.selectors.guarantee import INPUTS, LIBRARY, Guarantee, evaluable, names_in, read_guarantee
from derive.selectors.replay import Memory, read_example
from derive.selectors.report.blame import broken_step
from derive.selectors.report.repeat import repeat_call
from derive.selectors.report.summary import SelectorReport
from derive.selectors.search.cases import CaseSearch
from derive.selectors.search.claims import ClaimProbe
from derive.selectors.search.preconditions import Preconditions
from derive.selectors.search.probe import DefectProbe, Probe
from derive.selectors.search.relations import RELATIONS, AnswerRelation, RelationProbe
from derive.selectors.shrink import margins
from derive.selectors.shrink.cases import Shrinker
from derive.selectors.space import RESOLUTION, CaseBatch, LossSpace, exact_number
from derive.terms import TRUE, InputError

if TYPE_CHECKING:
    from hypothesis.database import ExampleDatabase

SHRINK_SECONDS = 1.1
REPAIR_SECONDS = 0.3
TIGHTEST_SECONDS = 0.2
REPAIRED_CELLS = 200_000
PATIENCE = 3.0


@evaluable()
def check_selector(
    selector: Callable[..., Any],
    claim: Any,
    *,
    given: Iterable[Any] = (),
    define: Mapping[str, Any] | None = None,
    seconds: float = 1.0,
    calls: int | None = None,
    seed: int = 0,
    max_n: int = LossSpace.max_n,
    max_m: int = LossSpace.max_m,
    bound: Any = 1,
    bits: int = RESOLUTION,
    failures: bool | None = None,
    patience: float = PATIENCE,
    example: Mapping[str, Any] | None = None,
    database: ExampleDatabase | None = None,
    guard: Guard | None = None,
) -> SelectorReport:
    """Search for an input on which `selector` breaks `claim`, or misbehaves.

    `claim` is text, a SymPy relation, a Theorem, the name of a library theorem, or a relation. `define` gives
    values to its other names. With `calls`, the search makes about that many instead of running for `seconds`,
    and the report is the same on every machine. Losses lie in [0, `bound`], on grids down to 2**-`bits` of that.
    A call that takes `patience` seconds is stopped. With `example`, only that case is run. Failures are saved in
    `database`, and tried first the next time. `guard` is for a process that can be killed.
    """
    for name, value in (("seconds", seconds), ("patience", patience)):
        if not isinstance(value, int | float) or not 0 < value < math.inf:
            raise InputError(f"{name} must be a positive number, not {value!r}")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    if calls is not None and (not isinstance(calls, int) or calls < 1):
        raise InputError(f"calls must be a whole number of at least 1, not {calls!r}")
    seconds = calls / CALLS_A_SECOND if calls else seconds
    claim = RELATIONS.get(claim, claim) if isinstance(claim, str) else claim
    relation = claim if isinstance(claim, AnswerRelation) else None
    failures = not relation and (is_refit(selector) if failures is None else bool(failures))
    space = LossSpace(max_n, max_m, exact_number(bound, "bound"), bits, failures)
    runner = Selector(selector, space, patience, Clock(counts_work=bool(calls)), guard)
    guarantee = read_guarantee(TRUE if relation else claim, given, define)
    if guarantee.in_probability:
        raise InputError("a mean is about many samples")
    probe = _relation_probe(runner, guarantee, relation) if relation else ClaimProbe(runner, guarantee)
    call, imports = repeat_call(runner, guarantee, relation)
    report = SelectorReport(
        runner.name,
        relation.name if relation else guarantee.name,
        relation.meaning if relation else guarantee.claim,
        guarantee.given,
        call=call,
        imports=imports,
    )
    memory = Memory(database, repr((imports, call)))
    with runner.guarded():
        if example is not None:
            report = _run_example(probe, example, report)
        else:
            report = _run_search(probe, np.random.default_rng(seed), seconds, memory, report)
    if (violation := report.violation) and violation.example and violation.example.R and not relation:
        step = broken_step(guarantee, violation.example, runner.space)
        report = replace(report, findings=(replace(violation, step=step), *report.findings[1:]))
    return report


def assert_selector(selector: Callable[..., Any], claim: Any, **options: Any) -> SelectorReport:
    """`check_selector` for a test: it raises AssertionError, with the report, unless the claim held."""
    __tracebackhide__ = True
    if "database" not in options and "example" not in options:
        from hypothesis import settings

        options["database"] = settings().database
    report = check_selector(selector, claim, **options)
    if report.verdict != "held":
        raise AssertionError(str(report))
    return report


def survey(selector: Callable[..., Any], **options: Any) -> Iterator[SelectorReport]:
    """A report for each guarantee of the library. `approximate_erm` is among them once `epsilon` is defined."""
    for name in LIBRARY:
        if name != "approximate_erm" or "epsilon" in (options.get("define") or {}):
            yield check_selector(selector, name, **options)


def _relation_probe(selector: Selector, guarantee: Guarantee, relation: AnswerRelation) -> Probe:
    if extra := names_in(*guarantee.given.values()) - INPUTS:
        raise InputError(f"the hypotheses of a relation are about the input alone, not {', '.join(sorted(extra))}")
    return RelationProbe(selector, Preconditions(guarantee, selector.space), relation)


def _run_example(probe: Probe, written: Mapping[str, Any], report: SelectorReport) -> SelectorReport:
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
        report, cases=1, met=int(met), telling=int(met), seconds=seconds, findings=found, limits="the example alone"
    )


def _run_search(probe: Probe, rng: Generator, seconds: float, memory: Memory, report: SelectorReport) -> SelectorReport:
    start = perf_counter()
    search = CaseSearch(probe, rng, seconds)
    try:
        search.run(memory.cases(probe.space))
    except NeverReturned as hang:
        search.defects[hang.defect.kind] = hang.case, hang.defect
    searched, cases = perf_counter(), probe.selector.calls
    findings: list[SelectorFinding | None] = []
    tightest = None
    share = SHRINK_SECONDS / max(len(search.defects) + bool(search.found), 1)
    if search.found:
        findings.append(_violation(probe, *search.found, rng, share, min(seconds, REPAIR_SECONDS)))
    elif isinstance(probe, ClaimProbe) and search.telling and not search.defects:
        with contextlib.suppress(NeverReturned):
            tightest = margins.tightest(probe, rng, TIGHTEST_SECONDS)
    findings += [_defect(probe, case, defect, rng, share) for case, defect in search.defects.values()]
    report = replace(
        report,
        cases=cases,
        met=search.met,
        telling=search.telling,
        findings=tuple(filter(None, findings)),
        tightest=tightest,
    )
    report = replace(report, limits=_limits(search.largest, probe.space))
    memory.keep_only(report.counterexample)
    return replace(report, seconds=searched - start, shrink_seconds=perf_counter() - searched)


def _limits(largest: tuple[int, int], space: LossSpace) -> str:
    n, M = largest if all(largest) else (space.max_n, space.max_m)
    return f"n ≤ {n:,}, M ≤ {M:,}, losses in [0, {space.bound}]{' or NaN' * space.failures}"


def _violation(
    probe: Probe, case: CaseBatch, first: SelectorFinding, rng: Generator, seconds: float, repair: float
) -> SelectorFinding:
    """The small form of a violation. A selector that is not repeatable may leave only the one first found."""
    finding = None
    with contextlib.suppress(NeverReturned, TooSlow):
        finding = probe.explain(small := Shrinker(probe, case, rng, seconds).run())
        if finding and finding.example.R and isinstance(probe, ClaimProbe) and small.L.size <= REPAIRED_CELLS:
            finding = replace(
                finding,
                repair=margins.repair(probe, [c for c in (case, small) if c.L.size <= REPAIRED_CELLS], rng, repair),
            )
    return finding or probe.described(first)


def _defect(probe: Probe, case: CaseBatch, defect: Defect, rng: Generator, seconds: float) -> SelectorFinding:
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
