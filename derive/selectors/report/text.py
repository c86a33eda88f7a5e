"""Findings as text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from derive.selectors.findings import Example, Repair, SelectorFinding
from derive.selectors.space import Array, as_fractions
from derive.selectors.wording import decimal
from derive.terms import RELATIONS, Op, Term, to_text
from derive.terms.text import MULTIPLY

_MOST_ROWS, _MOST_COLUMNS = 24, 32


def finding_lines(finding: SelectorFinding, claim: Term | str) -> Iterator[str]:
    yield f"  ✗ {finding.message}" if finding.kind == "violation" else f"  ✗ {finding.kind}: {finding.message}"
    if finding.example:
        yield from example_lines(finding.example)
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


def example_lines(example: Example) -> list[str]:
    """The matrix with its means and risks beneath. A run of equal rows is written once."""
    n, M = example.losses.shape
    columns = _some(M, _MOST_COLUMNS, [example.jhat, example.jstar, int(example.unfit.argmax())])
    runs = runs_of_rows(example.losses)
    rows: list[tuple[str, list[Any]]] = [("column", list(range(M)))] if len(columns) != M or None in columns else []
    for k in _some(len(runs), _MOST_ROWS, []):
        start, end = runs[k or 0]
        name = f"L[{start}]" if end == start + 1 else f"L[{start}:{end}]"
        rows.append(("...", ["..."] * M) if k is None else (name, as_fractions(example.losses[start])))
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


def _some(count: int, most: int, wanted: list[int | None]) -> list[int | None]:
    """The places to show, with None for each stretch that is left out: the two ends, and those that are wanted."""
    if count <= most:
        return list(range(count))
    kept = {*range(3), *range(count - 3, count), *(k for k in wanted if k is not None and 0 <= k < count)}
    return [k if k in kept else None for k in range(count) if k in kept or k - 1 in kept]


def grid_lines(rows: list[tuple[str, list[Any]]], columns: list[int | None]) -> list[str]:
    cells = [
        [name, *("..." if j is None else "nan" if row[j] is None else str(row[j]) for j in columns)]
        for name, row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [f"      {name:{widths[0]}}  " + "  ".join(map(str.rjust, row, widths[1:])) for name, *row in cells]
