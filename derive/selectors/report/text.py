"""Findings as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from derive.selectors.findings import Example, Repair, SelectorFinding
from derive.selectors.wording import decimal
from derive.terms import RELATIONS, Op, Term, to_text
from derive.terms.text import MULTIPLY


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
    rows: list[tuple[str, list[Any]]] = []
    start = 0
    for end, row in enumerate(example.L, 1):
        if end == len(example.L) or example.L[end] != row:
            rows.append((f"L[{start}]" if end == start + 1 else f"L[{start}:{end}]", row))
            start = end
    vectors = {"Rhat": example.Rhat if len(example.L) > 1 else None, "R": example.R, "pen": example.pen}
    cells = [[name, *map(str, row)] for name, row in [*rows, *((k, v) for k, v in vectors.items() if v)]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        f"      {name:{widths[0]}}  "
        + "  ".join(cell.rjust(width) for cell, width in zip(row, widths[1:], strict=True))
        for name, *row in cells
    ]
    delta = example.R and max(abs(a - b) for a, b in zip(example.Rhat, example.R, strict=True))
    facts = {"n": len(example.L), "M": len(example.L[0]), "jhat": example.jhat, "jstar": example.jstar}
    facts |= {"delta": delta, "seed": example.seed}  # type: ignore[dict-item]
    return [*lines, "      " + ", ".join(f"{name} = {value}" for name, value in facts.items() if value is not None)]
