"""Checks a paper, and says for each step what was found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from derive.papers.check.deciding import StepDecision, decide
from derive.papers.check.problems import StepProblem, pose
from derive.papers.check.suggestions import given_comment
from derive.papers.check.wording import spelled, spelled_condition
from derive.papers.math.items import Unread, show
from derive.papers.math.symbols import root_of
from derive.papers.math.syntax import MathNode
from derive.papers.prose.facts import PaperFact, PaperStep
from derive.papers.prose.manuscript import read_manuscript
from derive.papers.prose.readings import Reading
from derive.papers.tex.tokens import Place
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.terms import Term

_REVERSED = str.maketrans("<≤≥>", ">≥≤<")
# Up to this many steps, each can be given a longer search.
SHORT_PAPER = 30
VERDICTS = ("proved", "conditional", "refuted", "unsupported", "unknown", "unread", "error")
# Decides each problem, in order, and gives it back with its decision.
Decider = Callable[[Iterable[StepProblem]], Iterable[tuple[StepProblem, StepDecision]]]


@dataclass
class StepFinding:
    step: PaperStep
    verdict: str
    reading: str | None = None
    reason: str | None = None
    suggestion: str | None = None
    random: list[str] = field(default_factory=list)
    conditions: list[Term] = field(default_factory=list)
    uses: list[PaperFact] = field(default_factory=list)
    # The steps and statements under this one, however deep, that are not proved themselves.
    unproved: list[PaperFact] = field(default_factory=list)
    # The events that the facts under it hold on.
    events: list[Place] = field(default_factory=list)
    decision: StepDecision = field(default_factory=lambda: StepDecision("unread"))
    seconds: float = 0.0

    @property
    def place(self) -> Place:
        return self.step.place

    @property
    def rests_on(self) -> list[Place]:
        return sorted({fact.place for fact in self.unproved})

    @property
    def text(self) -> str:
        left, right = (show(side) for side in self.step.sides)
        return f"{left} {self.step.node.text} {right}".strip()

    def to_json(self) -> dict[str, Any]:
        optional = {
            "reading": self.reading,
            "random": self.random,
            "conditions": [spelled_condition(condition) for condition in self.conditions],
            "uses": [str(fact.place) for fact in self.uses],
            "rests_on": list(map(str, self.rests_on)),
            "on_event": list(map(str, self.events)),
            "evidence": self.decision.evidence,
            "values": self.decision.values,
            "counterexample": self.decision.counterexample,
            "reason": self.reason,
            "suggestion": self.suggestion,
        }
        always = {"file": self.place.file, "line": self.place.line, "verdict": self.verdict, "kind": self.step.kind}
        present = {key: value for key, value in optional.items() if value}
        return {**always, "text": self.text, **present, "seconds": round(self.seconds, 4)}


class Paper:
    """A paper's steps. Reading it runs nothing, and opens no file outside `root` (by default, its own folder)."""

    def __init__(self, path: Path | str, root: Path | str | None = None) -> None:
        self.path = Path(path)
        manuscript = read_manuscript(self.path, None if root is None else Path(root))
        self.steps, self.warnings, self.files = manuscript.steps, manuscript.warnings, manuscript.files
        self._reader = manuscript.reader
        self._is_short = len(self.steps) <= SHORT_PAPER

    def check(self, timeout: float = DEFAULT_TIMEOUT, certified: bool = False) -> list[StepFinding]:
        work = partial(decide, Budget(timeout, certified))
        return list(self.findings(lambda problems: ((problem, work(problem)) for problem in problems)))

    def readings(self) -> Iterator[tuple[PaperStep, str]]:
        """What each step is read as, or why it is unread. Nothing is checked."""
        for step in self.steps:
            found = self._read(step)
            yield step, f"unread: {found}" if isinstance(found, Unread) else spelled(found.term, found.measure or "")

    def _read(self, step: PaperStep) -> Reading | Unread:
        try:
            return self._reader.step(step)
        except Unread as reason:
            return reason

    def findings(self, decider: Decider) -> Iterator[StepFinding]:
        readings = {step: self._read(step) for step in self.steps}
        facts: dict[PaperStep, list[PaperFact]] = {}

        def problems() -> Iterator[StepProblem]:
            for step, reading in readings.items():
                if isinstance(reading, Reading):
                    problem, facts[step] = pose(step, reading, self._reader, self._is_short)
                    yield problem

        decisions = iter(decider(problems()))
        earlier: dict[PaperStep, StepFinding] = {}
        for step, reading in readings.items():
            if isinstance(reading, Unread):
                earlier[step] = StepFinding(step, "unread", reason=reading.args[0], suggestion=reading.suggestion)
            else:
                problem, decision = next(decisions)
                options = [decision, *filter(None, [decision.otherwise])]
                found = [_finding(step, reading, problem, each, facts[step], earlier) for each in options]
                earlier[step] = min(found, key=lambda each: len(each.rests_on))
                earlier[step].seconds = decision.seconds
            yield earlier[step]


def _says_the_same(first: MathNode, second: MathNode) -> bool:
    return first == second or (first.kids, first.text) == (second.kids[::-1], second.text.translate(_REVERSED))


def _finding(
    step: PaperStep,
    reading: Reading,
    problem: StepProblem,
    decision: StepDecision,
    facts: list[PaperFact],
    earlier: dict[PaperStep, StepFinding],
) -> StepFinding:
    found = StepFinding(step, decision.verdict, spelled(reading.term, reading.measure or ""), decision.message)
    found.decision, found.conditions = decision, list(decision.conditions)
    own = set(map(root_of, reading.symbols))
    found.random = sorted({root_of(s) for s in problem.versions[:2][-1].statement.symbols if s.type.random} & own)
    found.uses = [facts[number] for number in decision.facts]
    for fact in (link for used in found.uses for link in used.links or [used]):
        below = earlier.get(fact.step) if fact.step else None
        if below and below.verdict in ("proved", "conditional"):
            found.unproved += below.unproved
            found.conditions += below.conditions
            found.events += below.events
        elif fact.kind in ("step", "stated"):
            found.unproved.append(fact)
        found.events += [fact.place] * (not fact.sure and fact.role in ("event", "suppose") and not step.sure)
    if same := next((fact for fact in found.unproved if _says_the_same(fact.node, step.node)), None):
        reason = f"it follows only from {same.place}, which says the same and is not proved"
        return StepFinding(step, "unknown", found.reading, reason, decision=StepDecision("unknown"))
    found.unproved, found.conditions = list(dict.fromkeys(found.unproved)), list(dict.fromkeys(found.conditions))
    found.events = sorted(set(found.events)) if not step.sure else []
    if found.conditions:
        found.verdict, found.suggestion = "conditional", given_comment(decision.conditions)
    elif found.verdict == "unsupported" and not step.complete:
        found.suggestion = "% derive: given $...$ for a fact that is missing, or % derive: complete if none is"
    elif found.verdict == "unknown" and reading.opaque and not found.reason:
        found.reason = "the parts in «» are opaque"
    return found
