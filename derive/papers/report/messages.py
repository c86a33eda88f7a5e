"""The report as text. A step is `file:line: verdict: step`, with its details below."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from derive.papers.check.findings import FLAGGED, StepFinding
from derive.papers.check.spelling import spelled_condition
from derive.papers.prose.outline import PassedOver
from derive.papers.report.summary import counts, leads, likeliest_first, source_line
from derive.papers.tex.tokens import Place
from derive.render.terminal import printable

_COLOURS = {"proved": 32, "conditional": 36, "unsupported": 35, "unknown": 33, "unread": 2}
_RED = 31


def details(finding: StepFinding) -> Iterator[tuple[str, str]]:
    def places(found: Iterable[Place]) -> str:
        near = (f"line {each.line}" if each.file == finding.place.file else str(each) for each in found)
        return ", ".join(dict.fromkeys(near))

    is_flagged = finding.verdict in FLAGGED
    rows = {
        "source": source_line(finding.place) if is_flagged else None,
        "reason": finding.reason,
        "correction": finding.correction,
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
        "follows if": ", ".join(finding.needs),
        "add": finding.suggestion,
    }
    return ((label, text) for label, text in rows.items() if text)


def message(finding: StepFinding, colour: bool = False) -> str:
    verdict = f"\x1b[{_COLOURS.get(finding.verdict, _RED)}m{finding.verdict}\x1b[0m" if colour else finding.verdict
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


def report(findings: Sequence[StepFinding], passed_over: int, every_step: bool, colour: bool = False) -> str:
    """The likely slips, the counts, and what would settle most steps. A fault of the checker is never left out."""
    shown = likeliest_first(findings)
    shown += [each for each in findings if each.verdict not in FLAGGED and (every_step or each.verdict == "error")]
    lines = [*(message(finding, colour) for finding in shown), *[""] * bool(shown), counts(findings, passed_over)]
    if found := leads(findings):
        lines.append("These would settle the most steps:")
    for lead in found:
        lines.append(printable(f"{lead.place}: {lead.text}"))
        lines += [printable(f"    add: {lead.comment}")] * bool(lead.comment)
    return "\n".join(lines + ["Add --all to list every step."] * (len(shown) < len(findings)))
