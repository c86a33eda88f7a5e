"""`derive check` on LaTeX and Markdown."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from derive.cli.answers import Settings
from derive.cli.output import Answer, exit_code, write_whole
from derive.cli.pool import Lost, Pool
from derive.papers import Paper, StepFinding
from derive.papers.check.deciding import StepDecision, decide
from derive.papers.check.problems import StepProblem
from derive.papers.report.messages import message, notes
from derive.papers.report.page import page
from derive.papers.tex.sources import SUFFIXES
from derive.render.terminal import printable
from derive.terms import InputError


def check_papers(paths: list[Path], pool: Pool, settings: Settings) -> Iterator[Answer]:
    papers = whole_papers(paths, settings.root)
    if settings.html:
        _check_destination(settings.html)
    warnings = [warning for paper in papers for warning in paper.warnings]
    for place, text in warnings:
        print(printable(f"{place}: warning: {text}"), file=sys.stderr)
    unchecked = [note for paper in papers for note in notes(paper.passed_over)]
    for place, text in unchecked:
        print(printable(f"{place}: note: {text}"), file=sys.stderr)
    found: list[StepFinding] = []
    findings = (finding for paper in papers for finding in paper.findings(partial(_decisions, pool, settings)))
    for finding in _with_progress(findings, sum(len(paper.steps) for paper in papers)):
        found.append(finding)
        text = json.dumps(finding.to_json()) if settings.as_json else message(finding, settings.colour)
        yield Answer(text, exit_code(finding.verdict), finding.verdict)
    if settings.html and found:
        write_whole(settings.html, page(", ".join(paper.path.name for paper in papers), found, warnings + unchecked))


def whole_papers(paths: list[Path], root: Path | None) -> list[Paper]:
    """A file that another includes is checked there, with its macros, and not again by itself."""
    papers: dict[Path, Paper] = {}
    for path in sorted(dict.fromkeys(paths), key=lambda path: b"\\documentclass" not in path.read_bytes()):
        if not any(path.resolve() in paper.files for paper in papers.values()):
            paper = Paper(path, root)
            papers = {key: other for key, other in papers.items() if key.resolve() not in paper.files} | {path: paper}
    return [papers[path] for path in dict.fromkeys(paths) if path in papers]


def _check_destination(html: Path) -> None:
    if html.suffix.lower() in (*SUFFIXES, ".sty", ".py", ".jsonl"):
        raise InputError(f"--html would overwrite {html}: name the report's own file, as in --html report.html")
    if not html.resolve().parent.is_dir():
        raise InputError(f"cannot write {html}: there is no folder {html.parent}")


def _decide(settings: Settings, problem: StepProblem) -> StepDecision:
    return decide(settings.start(), problem)


def _decisions(
    pool: Pool, settings: Settings, problems: Iterable[StepProblem]
) -> Iterator[tuple[StepProblem, StepDecision]]:
    for problem, value in pool.map(partial(_decide, settings), problems):
        if isinstance(value, Lost):
            value = StepDecision("unknown" if value.timed_out else "error", message=value.reason)
        yield problem, value


def _with_progress(findings: Iterator[StepFinding], total: int) -> Iterator[StepFinding]:
    if not sys.stderr.isatty():
        yield from findings
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # Workers are forked while the bar is up, so it has no thread. It is taken down while a finding is printed.
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
    task = bar.add_task("checking steps", total=total)
    while True:
        with bar:
            finding = next(findings, None)
        if finding is None:
            return
        bar.advance(task)
        yield finding
