"""Reads a whole paper into its steps. All that `check` knows of a paper comes through here."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from derive.papers.math.habits import respell
from derive.papers.math.inference import infer_sorts
from derive.papers.math.items import walk
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import BUILT_IN
from derive.papers.math.sorts import vote_on_sorts
from derive.papers.math.usage import Usage
from derive.papers.prose.borrowing import as_rules, borrowed
from derive.papers.prose.context import StepCollector
from derive.papers.prose.doubts import Doubts
from derive.papers.prose.facts import PaperStep
from derive.papers.prose.outline import PassedOver, Sentence, Skipped, outline
from derive.papers.prose.readings import TermReader
from derive.papers.prose.settings import Settings
from derive.papers.prose.standing import FORMULA_REACH, standing
from derive.papers.prose.topics import vote_on_topics
from derive.papers.tex.expansion import Expander
from derive.papers.tex.sources import Sources
from derive.papers.tex.tokens import Place


@dataclass(frozen=True)
class Manuscript:
    steps: list[PaperStep]
    reader: TermReader
    warnings: list[tuple[Place, str]]
    files: list[Path]
    passed_over: list[PassedOver]
    sentences: list[Sentence]


def read_manuscript(path: Path, root: Path | None) -> Manuscript:
    sources = Sources(path, root)
    expander = Expander(sources, BUILT_IN)
    events = outline(expander.run())
    sentences = [event for event in events if isinstance(event, Sentence)]
    clauses = [part for sentence in sentences for part in sentence.parts if isinstance(part, MathClause)]
    respell(clauses)
    usage = Usage(clauses)
    vote_on_topics(usage, events)
    vote_on_sorts(usage, clauses)
    collector = StepCollector(events, usage)
    settings, rules = Settings(events), list(as_rules(collector.equations))
    doubts = Doubts([*clauses, *(each for event in events if isinstance(event, Skipped) for each in event.clauses)])
    for number, step in enumerate(collector.steps, 1):
        kept = standing(step, settings, collector.steps[number : number + FORMULA_REACH])
        step.facts, step.ignored = kept, (*step.ignored, *(fact for fact in step.facts if fact not in kept))
        step.borrowed, step.doubts = borrowed(step, rules), doubts.about(step)
    infer_sorts(usage, clauses)
    warnings = sources.warnings + collector.warnings + ([] if expander.is_document else _lacking_macros(path, clauses))
    return Manuscript(collector.steps, TermReader(usage), warnings, sources.files, collector.passed_over, sentences)


def _lacking_macros(path: Path, clauses: list[MathClause]) -> list[tuple[Place, str]]:
    """One warning, for a file with no preamble whose formulas have unknown commands."""
    unknown: dict[str, Place] = {}
    for clause in clauses if path.suffix.lower() == ".tex" else ():
        for item in (item for side in clause.sides for item in walk(side)):
            if item.kind == "unknown" and item.text.startswith("\\"):
                unknown.setdefault(item.text, clause.place)
    names = ", ".join(list(unknown)[:3]) + ", ..." * (len(unknown) > 3)
    advice = "If another file includes this one, name the main file, so that its macros are known"
    return [(place, f"no preamble defines {names}. {advice}") for place in list(unknown.values())[:1]]
