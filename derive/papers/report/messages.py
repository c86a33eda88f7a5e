"""Findings as text, one `file:line: verdict: step` for each, with its details below."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from derive.papers.check.findings import VERDICTS, StepFinding
from derive.papers.check.spelling import spelled_condition
from derive.papers.prose.outline import PassedOver
from derive.papers.tex.tokens import Place
from derive.render.terminal import printable

_COLOURS = {"proved": 32, "conditional": 36, "refuted": 31, "unsupported": 35, "unknown": 33, "unread": 2, "error": 31}


def details(finding: StepFinding) -> Iterator[tuple[str, str]]:
    def places(found: Iterable[Place]) -> str:
        near = (f"line {each.line}" if each.file == finding.place.file else str(each) for each in found)
        return ", ".join(dict.fromkeys(near))

    rows = {
        "read as": finding.reading,
        "random": ", ".join(finding.random),
        "not random": ", ".join(finding.fixed),
        "if": ", ".join(map(spelled_condition, finding.conditions)),
        "assumes": ", ".join(map(spelled_condition, finding.assumes)),
        "uses": places(fact.place for fact in finding.uses),
        "rests on unproved": places(finding.rests_on),
        "on the event of": places(finding.events),
        "evidence": "solver" if finding.decision.evidence == "solver" else None,
        "values": finding.decision.values,
        "reason": finding.reason,
        "add": finding.suggestion,
    }
    return ((label, text) for label, text in rows.items() if text)


def message(finding: StepFinding, colour: bool = False) -> str:
    verdict = f"\x1b[{_COLOURS[finding.verdict]}m{finding.verdict}\x1b[0m" if colour else finding.verdict
    head = f"{printable(str(finding.place))}: {verdict}: {printable(finding.text)}"
    return "\n".join([head, *(printable(f"    {label}: {text}") for label, text in details(finding))])


def notes(passed_over: Iterable[PassedOver]) -> Iterator[tuple[Place, str]]:
    """One note for each file and each reason that a relation in it is no step."""
    lines: dict[tuple[str, str], set[int]] = defaultdict(set)
    for each in passed_over:
        lines[each.place.file, each.what].add(each.place.line)
    for (file, what), found in lines.items():
        first, *others = sorted(found)
        also = f" (also at line{'s' * (len(others) > 1)} {', '.join(map(str, others))})" * bool(others)
        yield Place(file, first), f"not checked, as it is {what}{also}"


def tally(findings: Iterable[StepFinding]) -> dict[str, int]:
    counts = Counter(finding.verdict for finding in findings)
    return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}
