"""The report as one HTML page, which loads nothing and runs no script."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from derive.papers.check.findings import StepFinding
from derive.papers.report.mathml import formula
from derive.papers.report.messages import details, tally
from derive.papers.tex.tokens import Place

_MARKS = {
    "proved": "✓",
    "conditional": "✓?",
    "refuted": "✗",
    "unsupported": "!",
    "unknown": "?",
    "unread": "–",
    "error": "✗",
}
_MEANINGS = {
    "proved": "follows from the facts before it",
    "conditional": "follows under the sign or domain conditions listed",
    "refuted": "false, at the values shown",
    "unsupported": "the values shown break it, but a fact may be missing",
    "unknown": "neither proved nor broken",
    "unread": "has no certain meaning, for the reason shown",
    "error": "the checker failed",
}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(title: str, findings: Sequence[StepFinding], warnings: Sequence[tuple[Place, str]] = ()) -> str:
    counts = tally(findings)
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    style += "".join(f"body:has(#show-{v}:not(:checked)) .step.{v} {{ display: none }}\n" for v in counts)
    bar = "".join(f'<span class="{verdict}" style="flex: {count}"></span>' for verdict, count in counts.items())
    legend = "".join(
        f'<label class="{verdict}"><input type="checkbox" id="show-{verdict}" checked> '
        f"<b>{count} {verdict}</b> <span>{_MEANINGS[verdict]}</span></label>"
        for verdict, count in counts.items()
    )
    notes = "".join(f'<p class="warning">{escape(f"{place}: warning: {text}")}</p>' for place, text in warnings)
    order = list(dict.fromkeys(finding.place.file for finding in findings))
    in_order = sorted(findings, key=lambda finding: (order.index(finding.place.file), finding.place.line))
    sections = "".join(
        f"<h2>{escape(file)}</h2>"
        + "".join(_chain(list(steps)) for _, steps in groupby(group, lambda f: f.step.clause))
        for file, group in groupby(in_order, lambda finding: finding.place.file)
    )
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><title>{escape(title)}</title>'
        f"<style>{style}</style><body><h1>{escape(title)}</h1><p>{len(findings)} steps</p>"
        f'<div class="bar">{bar}</div><div class="legend">{legend}</div>{notes}{sections}</body></html>\n'
    )


def _chain(findings: Sequence[StepFinding]) -> str:
    return f'<section class="chain">{"".join(map(_step, findings))}</section>\n'


def _step(finding: StepFinding) -> str:
    step, verdict = finding.step, finding.verdict
    left, right = step.sides
    rows = "".join(f"<dt>{label}</dt><dd>{escape(text)}</dd>" for label, text in details(finding))
    return (
        f'<article class="step {verdict}"><header><b>{_MARKS[verdict]} {verdict}</b> line {finding.place.line}</header>'
        f'<div class="formula">{formula(left)} {formula((step.clause.relations[step.position], *right))}</div>'
        f"<dl>{rows}</dl></article>"
    )
