"""The report as one HTML page, which loads nothing and runs no script."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from derive.papers.check.findings import StepFinding
from derive.papers.report.mathml import formula
from derive.papers.report.messages import details
from derive.papers.report.readings import reading
from derive.papers.report.summary import leads, likeliest_first, tally
from derive.papers.tex.tokens import Place

_MARKS = {
    "proved": "✓",
    "conditional": "✓?",
    "refuted": "✗",
    "suspect": "✗?",
    "unsupported": "!",
    "unknown": "?",
    "unread": "–",
    "error": "✗",
}
_MEANINGS = {
    "proved": "follows from the facts before it",
    "conditional": "follows under the sign or domain conditions listed",
    "refuted": "false, at the values shown",
    "suspect": "probably a slip, for the reason shown",
    "unsupported": "the values shown break it, but a fact may be missing",
    "unknown": "neither proved nor broken",
    "unread": "has no certain meaning, for the reason shown",
    "error": "the checker failed",
}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


Remarks = Sequence[tuple[Place, str]]


def page(title: str, findings: Sequence[StepFinding], warnings: Remarks = (), notes: Remarks = ()) -> str:
    counts = tally(findings)
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    style += "".join(f"body:has(#show-{v}:not(:checked)) #all .step.{v} {{ display: none }}\n" for v in counts)
    bar = "".join(f'<span class="{verdict}" style="flex: {count}"></span>' for verdict, count in counts.items())
    legend = "".join(
        f'<label class="{verdict}"><input type="checkbox" id="show-{verdict}" checked> '
        f"<b>{count} {verdict}</b> <span>{_MEANINGS[verdict]}</span></label>"
        for verdict, count in counts.items()
    )
    slips = "".join(map(_slip, likeliest_first(findings))) or "<p>No step looks like a slip.</p>"
    helps = "".join(
        f"<li>{escape(f'{lead.place}: {lead.text}')}"
        + f"<br><code>{escape(lead.comment or '')}</code>" * bool(lead.comment)
        for lead in leads(findings)
    )
    order = list(dict.fromkeys(finding.place.file for finding in findings))
    in_order = sorted(findings, key=lambda finding: (order.index(finding.place.file), finding.place.line))
    sections = "".join(
        f"<h3>{escape(file)}</h3>"
        + "".join(_chain(list(steps)) for _, steps in groupby(group, lambda f: f.step.clause))
        for file, group in groupby(in_order, lambda finding: finding.place.file)
    )
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><title>{escape(title)}</title>'
        f"<style>{style}</style><body><h1>{escape(title)}</h1>{_remarks('warning', warnings)}"
        f'<h2>Likely slips</h2>{slips}<h2>Steps</h2><div class="bar">{bar}</div><div class="legend">{legend}</div>'
        + f"<h2>These would settle the most steps</h2><ul>{helps}</ul>"
        * bool(helps)
        + f'<details id="all"><summary>Every step</summary>{sections}{_remarks("note", notes)}</details>'
        "</body></html>\n"
    )


def _remarks(kind: str, remarks: Remarks) -> str:
    return "".join(f'<p class="warning">{escape(f"{place}: {kind}: {text}")}</p>' for place, text in remarks)


def _slip(finding: StepFinding) -> str:
    """The whole chain, with the step marked."""
    clause, position = finding.step.clause, finding.step.position
    lines = [clause.sides[0], *((sign, *side) for sign, side in zip(clause.relations, clause.sides[1:], strict=True))]
    chain = "".join(
        f'<div class="{"marked" if number - position in (0, 1) else "beside"}">{formula(line)}</div>'
        for number, line in enumerate(lines)
    )
    return _article("slip", finding, str(finding.place), chain)


def _chain(findings: Sequence[StepFinding]) -> str:
    """A link that follows another shows its left side faintly, as that is the line above."""
    written = []
    for number, finding in enumerate(findings):
        step = finding.step
        follows = number and findings[number - 1].step.position == step.position - 1
        left, right = formula(step.sides[0]), formula((step.clause.relations[step.position], *step.sides[1]))
        shown = f'<span class="{"repeated" if follows else ""}">{left}</span> {right}'
        written.append(_article("step", finding, f"line {finding.place.line}", shown))
    return f'<section class="chain">{"".join(written)}</section>\n'


def _article(kind: str, finding: StepFinding, where: str, shown: str) -> str:
    def value(label: str, text: str) -> str:
        # Only the text says which of several expectations was read as one.
        if label == "read as" and finding.term and not re.search(r"\b(E|P|Var)\{", text):
            return f'<div class="formula" title="{escape(text)}">{reading(finding.term)}</div>'
        return escape(text)

    verdict = finding.verdict
    rows = "".join(f"<dt>{label}</dt><dd>{value(label, text)}</dd>" for label, text in details(finding))
    return (
        f'<article class="{kind} {verdict}"><header><b>{_MARKS[verdict]} {verdict}</b> {escape(where)}</header>'
        f'<div class="formula">{shown}</div><dl>{rows}</dl></article>'
    )
