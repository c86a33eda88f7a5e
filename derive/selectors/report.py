"""Reports on selectors, as text."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from derive.render.terminal import printable
from derive.selectors.calling import Selector
from derive.selectors.findings import FEW_CASES, Example, Finding, Repair, SelectorReport, plain
from derive.selectors.guarantee import LIBRARY, Guarantee
from derive.selectors.relations import Relation
from derive.selectors.space import Space
from derive.selectors.wording import decimal
from derive.terms import RELATIONS, Op, Term, to_text
from derive.terms.text import MULTIPLY


def describe(report: SelectorReport) -> str:
    titled = str(report.claim) != report.guarantee
    lines = [f"{report.selector}{f', {report.guarantee}' * titled}: {report.verdict}"]
    lines += [f"  given  {hypothesis}" for hypothesis in report.given.values()]
    lines.append(f"  claim  {report.claim}")
    effort = f"{report.cases:,} calls and {report.seconds:.2f} s"
    lines.append(f"  {report.met:,} cases met the hypotheses, in {effort} ({report.limits})")
    if report.verdict == "vacuous" and report.met:
        lines.append("  But in none of them could any answer have broken the claim, so they are no evidence.")
    if report.verdict == "held" and report.cases > 1 and report.telling < FEW_CASES:
        lines.append(f"  Only {report.telling} could have broken the claim, which is too few to say much.")
        lines.append("  Search for longer, or with smaller matrices.")
    for finding in report.findings:
        lines += ["", *_finding(finding, report.claim)]
    if (tightest := report.tightest) and tightest.example:
        sign = RELATIONS.get(report.claim.name) if isinstance(report.claim, Op) else None
        gives = f" gives {tightest.sides[0]} {sign} {tightest.sides[1]}" if tightest.sides else ""
        lines += ["", f"  the tightest case{gives}", *_example(tightest.example)]
    if report.counterexample:
        lines += ["", "  To keep this case as a test:", "", *(f"    {line}".rstrip() for line in _test(report))]
    return "\n".join(map(printable, lines))


def table(reports: Iterable[SelectorReport]) -> str:
    """A row for each report."""
    rows = [("guarantee", "verdict", "cases met", "")]
    rows += [(report.guarantee, report.verdict, f"{report.met:,}", _summary(report)) for report in reports]
    widths = [max(len(row[k]) for row in rows) for k in range(3)]
    lines = (f"{a:{widths[0]}}  {b:{widths[1]}}  {c:>{widths[2]}}  {d}".rstrip() for a, b, c, d in rows)
    return "\n".join(map(printable, lines))


def _summary(report: SelectorReport) -> str:
    if not report.findings:
        return str(report.claim)
    first = report.findings[0]
    if first.kind != "violation":
        return f"{first.kind}: {first.message}"
    return f"survives as {_repairs(first.repair, report.claim)[0]}" if first.repair else first.message


def _finding(finding: Finding, claim: Term | str) -> Iterator[str]:
    yield f"  ✗ {finding.message}" if finding.kind == "violation" else f"  ✗ {finding.kind}: {finding.message}"
    if finding.example:
        yield from _example(finding.example)
    if step := finding.step:
        reasons = f", by {' and '.join(step.by)}" if step.by else ""
        yield f"    breaks this step of {step.theorem}{reasons} ({step.place})"
        yield f"      {step.claim} {step.message}"
    if finding.repair:
        yield "    survived a search:"
        yield from (f"      {text}" for text in _repairs(finding.repair, claim))


def _repairs(repair: Repair, claim: Term | str) -> list[str]:
    if not (isinstance(claim, Op) and claim.name in RELATIONS):
        return [f"the claim with {decimal(repair.added)} added to its larger side"]
    small, large = claim.args if claim.name in ("le", "lt") else claim.args[::-1]
    if not repair.added:
        return [f"{small} <= {large}"]
    scaled = [f"{small} <= {decimal(repair.factor)}*{_bracketed(large)}"] if repair.factor else []
    return [f"{small} <= {large} + {decimal(repair.added)}", *scaled]


def _bracketed(term: Term) -> str:
    return to_text(term, MULTIPLY + 1)


def _example(example: Example) -> list[str]:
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


def _test(report: SelectorReport) -> list[str]:
    name = re.sub(r"\W+", "_", report.selector).strip("_")
    example = json.dumps(report.counterexample.to_json())  # type: ignore[union-attr]
    arguments = [f"        {argument}," for argument in (*report.call, f"example={example}")]
    return [*report.imports, "", f"def test_{name}():", "    assert_selector(", *arguments, "    )"]


def repeat_call(
    selector: Selector, guarantee: Guarantee, relation: Relation | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The arguments of `assert_selector` that repeat a check, as source text, and the imports that they need."""
    functions = [selector.function, *([relation.reference] if relation and relation.reference else [])]
    names = ["assert_selector", *([relation.source.partition("(")[0]] if relation else [])]
    imports = [f"from derive.selectors import {', '.join(sorted(names))}", *filter(None, map(_import, functions))]
    from_library = guarantee.name in LIBRARY
    claim = relation.source if relation else _quoted(guarantee.name if from_library else guarantee.claim)
    own = guarantee.theorem.statement.given if guarantee.theorem and from_library else {}
    given = [_quoted(hypothesis) for name, hypothesis in guarantee.given.items() if name not in own]
    call = [selector.name if selector.name.isidentifier() else "selector", claim]
    call += [f"given=[{', '.join(given)}]"] * bool(given)
    if from_library and guarantee.values:
        call.append(f"define={json.dumps({name: str(value) for name, value in guarantee.values.items()})}")
    for setting in fields(Space):
        if (value := getattr(selector.space, setting.name)) != setting.default:
            call.append(f"{setting.name}={json.dumps(plain(value))}")
    return tuple(call), tuple(imports)


def _quoted(text: Term | str) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def _import(function: Callable[..., Any]) -> str | None:
    """The import of a function that its module defines by name."""
    name, space = getattr(function, "__name__", ""), getattr(function, "__globals__", {})
    if space.get(name) is not function:
        return None
    module = space["__name__"]
    if "." not in module or module not in sys.modules:
        module = Path(space.get("__file__", module)).stem
    return f"from {module} import {name}" if all(map(str.isidentifier, module.split("."))) else None
