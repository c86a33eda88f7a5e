"""The report on one guarantee, and a table of several."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from derive.render.terminal import printable
from derive.selectors.findings import FEW_CASES, FEW_LAWS, Example, LawExample, SelectorFinding
from derive.selectors.report.repeat import python_source
from derive.selectors.report.text import evidence_lines, example_lines, finding_lines, repair_texts
from derive.terms import RELATIONS, Op, Term

_LONGEST_EXAMPLE = 4000


@dataclass(frozen=True)
class SelectorReport:
    """`cases` counts the selector's calls in the `seconds` of search, and `met` the cases that met the hypotheses.

    `telling` counts those of them in which some answer would have broken the claim, until there are `FEW_CASES`.
    If the guarantee is in probability, the report is `of_laws`: those two then count laws.
    `call` holds the source text of the arguments that repeat the check, and `imports` what that text needs.
    """

    selector: str
    guarantee: str
    claim: Term | str
    given: Mapping[str, Term] = field(default_factory=dict)
    cases: int = 0
    met: int = 0
    telling: int = 0
    seconds: float = 0.0
    shrink_seconds: float = 0.0
    findings: tuple[SelectorFinding, ...] = ()
    tightest: SelectorFinding | None = None
    of_laws: bool = False
    is_example: bool = False
    limits: str = ""
    call: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()

    @property
    def violation(self) -> SelectorFinding | None:
        return next((finding for finding in self.findings if finding.kind == "violation"), None)

    @property
    def verdict(self) -> str:
        return "violated" if self.violation else "error" if self.findings else "held" if self.telling else "vacuous"

    @property
    def counterexample(self) -> Example | LawExample | None:
        return self.findings[0].example if self.findings else None

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"verdict": self.verdict, "selector": self.selector, "guarantee": self.guarantee}
        line |= {"cases": self.cases, "met": self.met, "seconds": round(self.seconds, 6)}
        line["shrink_seconds"] = round(self.shrink_seconds, 3)
        if self.counterexample:
            line["counterexample"] = self.counterexample.to_json()
        if self.tightest:
            line["tightest"] = self.tightest.to_json()
        return line | {"findings": [finding.to_json() for finding in self.findings]}

    def __str__(self) -> str:
        return _describe(self)


def _describe(report: SelectorReport) -> str:
    titled = str(report.claim) != report.guarantee
    lines = [f"{report.selector}{f', {report.guarantee}' * titled}: {report.verdict}"]
    lines += [f"  given  {hypothesis}" for hypothesis in report.given.values()]
    lines.append(f"  claim  {report.claim}")
    effort = f"{report.cases:,} calls and {report.seconds:.2f} s"
    lines.append(
        f"  {report.met:,} {'laws' if report.of_laws else 'cases'} met the hypotheses, in {effort} ({report.limits})"
    )
    if report.verdict == "vacuous" and report.met:
        lines.append("  But in none of them could any answer have broken the claim, so they are no evidence.")
    if (
        report.verdict == "held"
        and not report.is_example
        and report.telling < (FEW_LAWS if report.of_laws else FEW_CASES)
    ):
        lines.append(f"  Only {report.telling} could have broken the claim, which is too few to say much.")
        lines.append("  Search for longer, or with smaller matrices.")
    for finding in report.findings:
        lines += ["", *finding_lines(finding, report.claim)]
    if (tightest := report.tightest) and tightest.example:
        sign = RELATIONS.get(report.claim.name) if isinstance(report.claim, Op) else None
        gives = f" gives {tightest.sides[0]} {sign} {tightest.sides[1]}" if tightest.sides else ""
        if tightest.evidence and tightest.closeness is not None:
            share = (
                f"{' and' * bool(gives)} uses {tightest.closeness:.0%} of the room"
                if 0 <= tightest.closeness < 10
                else ""
            )
            lines += [
                "",
                f"  the worst law{gives.replace('gives', 'gives about')}{share}",
                *example_lines(tightest.example),
            ]
            lines += evidence_lines(tightest.evidence, is_violation=False)
            if tightest.nearness and tightest.nearness < 1:
                lines.append(f"    the nearest draw used {tightest.nearness:.0%} of the room that the event leaves")
            if tightest.closeness > 1 and not tightest.evidence.is_exhaustive:
                lines.append(
                    "  The claim is tight there, or too close to call. To be surer, give this law as the example."
                )
        else:
            lines += ["", f"  the tightest case{gives}", *example_lines(tightest.example)]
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
    return f"survives as {repair_texts(first.repair, report.claim)[0]}" if first.repair else first.message


def _test(report: SelectorReport) -> list[str]:
    name = re.sub(r"\W+", "_", report.selector).strip("_")
    example = python_source(report.counterexample.to_json())  # type: ignore[union-attr]
    note = []
    if len(example) > _LONGEST_EXAMPLE:
        example, note = "counterexample", ["        # Too long to show: take it from --json, or from report.to_json()."]
    arguments = [*(f"        {argument}," for argument in report.call), *note, f"        example={example},"]
    return [*report.imports, "", f"def test_{name}():", "    assert_selector(", *arguments, "    )"]
