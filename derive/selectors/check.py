"""Tests a selector against a guarantee."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.selectors.calls.calling import Guard, Selector, is_refit
from derive.selectors.calls.clock import CALLS_A_SECOND, Clock
from derive.selectors.findings import Example
from derive.selectors.guarantee import INPUTS, LIBRARY, Guarantee, evaluable, names_in, read_guarantee
from derive.selectors.means.rewriting import in_plain_means
from derive.selectors.replay import Memory
from derive.selectors.report.blame import broken_step
from derive.selectors.report.repeat import repeat_call
from derive.selectors.report.summary import SelectorReport
from derive.selectors.runs import cases, laws
from derive.selectors.search.claims import ClaimProbe
from derive.selectors.search.law_probe import LawProbe
from derive.selectors.search.preconditions import Preconditions
from derive.selectors.search.probe import Probe
from derive.selectors.search.relations import RELATIONS, AnswerRelation, RelationProbe
from derive.selectors.space import RESOLUTION, LossSpace, exact_number
from derive.terms import TRUE, InputError

if TYPE_CHECKING:
    from hypothesis.database import ExampleDatabase

SECONDS, SECONDS_IN_PROBABILITY = 1.0, 10.0
PATIENCE = 3.0


@evaluable()
def check_selector(
    selector: Callable[..., Any],
    claim: Any,
    *,
    given: Iterable[Any] = (),
    define: Mapping[str, Any] | None = None,
    seconds: float | None = None,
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
    values to its other names. A claim with `E` or `P` is tried on laws, and for 10 `seconds` in place of 1.
    With `calls`, the search makes about that many instead of running for `seconds`,
    and the report is the same on every machine. Losses lie in [0, `bound`], on grids down to 2**-`bits` of that.
    With `failures`, some are NaN.
    A call that takes `patience` seconds is stopped. With `example`, only that case is run. Failures are saved in
    `database`, and tried first the next time. `guard` is for a process that can be killed.
    """
    for name, value in (("seconds", SECONDS if seconds is None else seconds), ("patience", patience)):
        if not isinstance(value, int | float) or not 0 < value < math.inf:
            raise InputError(f"{name} must be a positive number, not {value!r}")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    if calls is not None and (not isinstance(calls, int) or calls < 1):
        raise InputError(f"calls must be a whole number of at least 1, not {calls!r}")
    claim = RELATIONS.get(claim, claim) if isinstance(claim, str) else claim
    relation = claim if isinstance(claim, AnswerRelation) else None
    failures = not relation and (is_refit(selector) if failures is None else bool(failures))
    space = LossSpace(max_n, max_m, exact_number(bound, "bound"), bits, failures)
    runner = Selector(selector, space, patience, Clock(counts_work=bool(calls)), guard)
    guarantee = read_guarantee(TRUE if relation else claim, given, define)
    probe = _relation_probe(runner, guarantee, relation) if relation else _claim_probe(runner, guarantee)
    usual = SECONDS_IN_PROBABILITY if isinstance(probe, LawProbe) else SECONDS
    seconds = calls / CALLS_A_SECOND if calls else seconds or usual
    call, imports = repeat_call(runner, guarantee, relation)
    report = SelectorReport(
        runner.name,
        relation.name if relation else guarantee.name,
        relation.meaning if relation else guarantee.claim,
        guarantee.given,
        call=call,
        imports=imports,
    )
    memory, rng = Memory(database, repr((imports, call))), np.random.default_rng(seed)
    with runner.guarded():
        if isinstance(probe, LawProbe):
            report = (
                laws.run_search(probe, rng, seconds, memory, report)
                if example is None
                else laws.run_example(probe, example, rng, seconds, report)
            )
        elif example is None:
            report = cases.run_search(probe, rng, seconds, memory, report)
        else:
            report = cases.run_example(probe, example, report)
    if example is None:
        memory.keep_only(report.counterexample)
    if isinstance(probe, ClaimProbe) and (violation := report.violation) and isinstance(violation.example, Example):
        step = broken_step(probe.guarantee, violation.example, space) if violation.example.R else None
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


def _claim_probe(selector: Selector, guarantee: Guarantee) -> ClaimProbe | LawProbe:
    """Given `L`, a selector with no `rng` leaves nothing to average, so such a claim is about each case."""
    if guarantee.in_probability and not guarantee.parameters:
        plain = replace(guarantee, claim=in_plain_means(guarantee.claim, selector.takes_rng))
        guarantee = guarantee if plain.in_probability else plain
    return LawProbe(selector, guarantee) if guarantee.in_probability else ClaimProbe(selector, guarantee)


def _relation_probe(selector: Selector, guarantee: Guarantee, relation: AnswerRelation) -> Probe:
    if guarantee.in_probability:
        raise InputError("the hypotheses of a relation are about one input, and cannot use E or P")
    if extra := names_in(*guarantee.given.values()) - INPUTS:
        raise InputError(f"the hypotheses of a relation are about the input alone, not {', '.join(sorted(extra))}")
    return RelationProbe(selector, Preconditions(guarantee, selector.space), relation)
