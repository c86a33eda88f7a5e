"""Findings as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from derive.selectors.findings import Evidence, Example, LawExample, Repair, SelectorFinding
from derive.selectors.space import Array, as_fractions
from derive.selectors.wording import decimal, interval_text, rough
from derive.terms import RELATIONS, Op, Term, to_text
from derive.terms.text import MULTIPLY

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_FRACTION = 24, 32, 9


def finding_lines(finding: SelectorFinding, claim: Term | str) -> Iterator[str]:
    yield f"  ✗ {finding.message}" if finding.kind == "violation" else f"  ✗ {finding.kind}: {finding.message}"
    if finding.example:
        yield from example_lines(finding.example)
    if finding.evidence:
        yield from evidence_lines(finding.evidence, is_violation=True)
    if step := finding.step:
        reasons = f", by {' and '.join(step.by)}" if step.by else ""
        yield f"    breaks this step of {step.theorem}{reasons} ({step.place})"
        yield f"      {step.claim} {step.message}"
    if finding.repair:
        yield "    survived a search:"
        yield from (f"      {text}" for text in repair_texts(finding.repair, claim))


def repair_texts(repair: Repair, claim: Term | str) -> list[str]:
    if not (isinstance(claim, Op) and claim.name in RELATIONS):
        return [f"the claim with {decimal(repair.added)} added to its larger side"]
    small, large = claim.args if claim.name in ("le", "lt") else claim.args[::-1]
    if not repair.added:
        return [f"{small} <= {large}"]
    scaled = [f"{small} <= {decimal(repair.factor)}*{_bracketed(large)}"] if repair.factor else []
    return [f"{small} <= {large} + {decimal(repair.added)}", *scaled]


def _bracketed(term: Term) -> str:
    return to_text(term, MULTIPLY + 1)


def evidence_lines(evidence: Evidence, is_violation: bool) -> Iterator[str]:
    kind = "possible sample" if evidence.is_exhaustive else "fresh draw"
    draws = f"{evidence.draws:,} {kind}{'s' * (evidence.draws != 1)}"
    if evidence.is_exhaustive:
        samples = f"all {draws}" if evidence.draws > 1 else "the only possible sample"
        yield f"    {'confirmed exactly' if evidence.is_exact else 'worked out in floating point'}, on {samples}"
    elif is_violation:
        yield f"    confirmed on {draws}; the chance of a false alarm is at most 1 in {1 / evidence.error:,.0f}"
    else:
        yield f"    estimated on {draws}, with {100 * (1 - evidence.error):g}% intervals"
    for mean in evidence.means:
        yield f"      {mean.term} = " + (rough(mean.estimate) if evidence.is_exhaustive else interval_text(mean))


def example_lines(example: Example | LawExample) -> list[str]:
    return _case_lines(example) if isinstance(example, Example) else _law_lines(example)


def _law_lines(law: LawExample) -> list[str]:
    """The rows with their chances, or else the law of each candidate, once for a run of equal ones."""
    M, columns = len(law.R), _some(len(law.R), _MOST_COLUMNS, [law.jstar])
    lines: list[str] = []
    rows: list[tuple[str, list[Any]]] = [("column", list(range(M)))] * (None in columns)
    if law.columns and not (law.rows and len(law.rows) <= 2):
        runs = [[j for j, _ in run] for _, run in groupby(enumerate(law.columns), key=lambda pair: pair[1])]
        for k in _some(len(runs), _MOST_ROWS, [k for k, run in enumerate(runs) if law.jstar in run][:1]):
            first, last = runs[k or 0][0], runs[k or 0][-1]
            name = f"column {first}" if first == last else f"columns {first} to {last}"
            losses = ", ".join(
                f"{_brief(loss)} with chance {_brief(chance)}" if chance < 1 else f"always {_brief(loss)}"
                for loss, chance in law.columns[first].items()
            )
            lines.append("      ..." if k is None else f"      {name}: {losses}")
        lines.append("      The columns are independent.")
    elif law.rows and law.p:
        rows += [
            ("...", ["..."] * M) if k is None else (f"with chance {_brief(law.p[k])}", law.rows[k])
            for k in _some(len(law.p), _MOST_ROWS, [])
        ]
    rows += [(name, row) for name, row in (("R", law.R), ("pen", law.pen)) if row]
    rows += _row_runs(np.array(law.L, dtype=float)) if law.L else []
    facts = {"n": law.n, "M": M, "jstar": law.jstar} | {name: decimal(value) for name, value in law.parameters.items()}
    return [
        *lines,
        *grid_lines(rows, columns, _brief),
        "      " + ", ".join(f"{name} = {value}" for name, value in facts.items()),
    ]


def _row_runs(losses: Array) -> list[tuple[str, list[Any]]]:
    runs, rows = runs_of_rows(losses), []
    for k in _some(len(runs), _MOST_ROWS, []):
        start, end = runs[k or 0]
        name = f"L[{start}]" if end == start + 1 else f"L[{start}:{end}]"
        rows.append(("...", ["..."] * losses.shape[1]) if k is None else (name, as_fractions(losses[start])))
    return rows


def _case_lines(example: Example) -> list[str]:
    """The matrix with its means and risks beneath. A run of equal rows is written once."""
    n, M = example.losses.shape
    columns = _some(M, _MOST_COLUMNS, [example.jhat, example.jstar, int(example.unfit.argmax())])
    rows: list[tuple[str, list[Any]]] = [("column", list(range(M)))] * (None in columns)
    rows += _row_runs(example.losses)
    Rhat = [None if unfit else mean for mean, unfit in zip(example.Rhat, example.unfit, strict=True)]
    vectors = {"Rhat": Rhat if n > 1 else None, "R": example.R, "pen": example.pen}
    lines = grid_lines([*rows, *((name, row) for name, row in vectors.items() if row)], columns)
    delta = example.R and max(abs(a - b) for a, b in zip(example.Rhat, example.R, strict=True))
    facts = {"n": n, "M": M, "jhat": example.jhat, "jstar": example.jstar, "delta": delta, "seed": example.seed}
    return [*lines, "      " + ", ".join(f"{name} = {value}" for name, value in facts.items() if value is not None)]


def runs_of_rows(matrix: Array) -> list[tuple[int, int]]:
    """Where each run of equal rows starts and ends."""
    bits = np.ascontiguousarray(matrix).view(np.int64)
    return list(pairwise([0, *(np.flatnonzero((bits[1:] != bits[:-1]).any(axis=1)) + 1).tolist(), len(matrix)]))


def _some(count: int, most: int, wanted: Sequence[int | None]) -> list[int | None]:
    """The places to show, with None for each stretch that is left out: the two ends, and those that are wanted."""
    if count <= most:
        return list(range(count))
    kept = {*range(3), *range(count - 3, count), *(k for k in wanted if k is not None and 0 <= k < count)}
    return [k if k in kept else None for k in range(count) if k in kept or k - 1 in kept]


def _brief(number: Any) -> str:
    """A long fraction in a law says less than its first digits. The test beneath, and the JSON, have it whole."""
    return f"~{float(number):.6g}" if len(str(number)) > _LONGEST_FRACTION else str(number)


def grid_lines(
    rows: list[tuple[str, list[Any]]], columns: list[int | None], text: Callable[[Any], str] = str
) -> list[str]:
    cells = [
        [name, *("..." if j is None else "nan" if row[j] is None else text(row[j]) for j in columns)]
        for name, row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [f"      {name:{widths[0]}}  " + "  ".join(map(str.rjust, row, widths[1:])) for name, *row in cells]
