"""Checks a paper, and says for each step what was found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from derive.papers.check.deciding import VERIFIED, StepDecision, after_failure, decide
from derive.papers.check.outcomes import is_mean
from derive.papers.check.problems import StepProblem, pose
from derive.papers.check.slips.concordance import Concordance
from derive.papers.check.slips.rules import from_print, from_values, mended
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.check.spelling import spelled, spelled_condition
from derive.papers.check.suggestions import given_comment
from derive.papers.math.items import Unread, show
from derive.papers.math.symbols import root_of
from derive.papers.math.syntax import MathNode
from derive.papers.math.values import DIMENSION
from derive.papers.prose.facts import PaperFact, PaperStep
from derive.papers.prose.manuscript import read_manuscript
from derive.papers.prose.readings import Reading
from derive.papers.tex.tokens import Place
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.proofs.memory import StepMemory
from derive.terms import Term, free_symbols, subterms

_REVERSED = str.maketrans("<≤≥>", ">≥≤<")
# Up to this many steps, each can be given a longer search.
SHORT_PAPER = 30
VERDICTS = ("proved", "conditional", "refuted", "suspect", "unsupported", "unknown", "unread", "error")
FLAGGED = ("refuted", "suspect")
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
    # The symbols under a mean or a probability that were taken not to be random.
    fixed: list[str] = field(default_factory=list)
    conditions: list[Term] = field(default_factory=list)
    # The means that were taken to be finite.
    assumes: list[Term] = field(default_factory=list)
    uses: list[PaperFact] = field(default_factory=list)
    # The steps and statements under this one, however deep, that are not proved themselves.
    unproved: list[PaperFact] = field(default_factory=list)
    # The events that the facts under it hold on.
    events: list[Place] = field(default_factory=list)
    decision: StepDecision = field(default_factory=lambda: StepDecision("unread"))
    seconds: float = 0.0
    # The reading as a term, and the change with which the step was proved.
    term: Term | None = None
    correction: str | None = None
    # Orders the flagged steps, the likeliest slip highest.
    weight: int = 0

    @property
    def place(self) -> Place:
        return self.step.place

    @property
    def rests_on(self) -> list[Place]:
        return sorted({fact.place for fact in self.unproved})

    @property
    def needs(self) -> tuple[Term, ...]:
        return self.decision.needs if self.verdict not in FLAGGED else ()

    @property
    def text(self) -> str:
        left, right = (show(side) for side in self.step.sides)
        return f"{left} {self.step.node.text} {right}".strip()

    def to_json(self) -> dict[str, Any]:
        optional = {
            "reading": self.reading,
            "random": self.random,
            "fixed": self.fixed,
            "conditions": [spelled_condition(condition) for condition in self.conditions],
            "assumes": [spelled(condition) for condition in self.assumes],
            "uses": [str(fact.place) for fact in self.uses],
            "rests_on": list(map(str, self.rests_on)),
            "on_event": list(map(str, self.events)),
            "evidence": self.decision.evidence,
            "values": self.decision.values,
            "counterexample": self.decision.counterexample,
            "reason": self.reason,
            "correction": self.correction,
            "follows_if": [spelled_condition(condition) for condition in self.needs],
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
        self.passed_over, self._reader = manuscript.passed_over, manuscript.reader
        self._is_short = len(self.steps) <= SHORT_PAPER
        self._spelled = cache(_spelled_fact)
        self._concordance = Concordance(self._reader.usage.clauses)

    def check(self, timeout: float = DEFAULT_TIMEOUT, certified: bool = False) -> list[StepFinding]:
        budget = Budget(timeout, certified)
        return list(self.findings(lambda problems: ((each, decide(budget, each)) for each in problems), budget))

    def readings(self) -> Iterator[tuple[PaperStep, str]]:
        """What each step is read as, or why it is unread. Nothing is checked."""
        for step in self.steps:
            found = self._read(step)
            yield (
                step,
                f"{found.verdict}: {found.reason}"
                if isinstance(found, StepFinding)
                else spelled(found.term, found.measure or ""),
            )

    def _read(self, step: PaperStep) -> Reading | StepFinding:
        try:
            return self._reader.step(step)
        except Unread as reason:
            return StepFinding(step, "unread", reason=reason.args[0], suggestion=reason.suggestion)
        except Exception as error:
            return _failed(step, error)

    def _suspicion(self, step: PaperStep, reading: Reading | StepFinding, budget: Budget) -> Suspicion | None:
        """The gravest one. A rule that fails raises none."""
        found: list[Suspicion] = []
        with suppress(Exception):
            found += filter(None, [self._from_values(step, reading, budget)])
        with suppress(Exception):
            found += from_print(step, self._concordance)
        return max(found, key=lambda each: each.weight, default=None)

    def _from_values(self, step: PaperStep, reading: Reading | StepFinding, budget: Budget) -> Suspicion | None:
        """Only that there is no suspicion is kept in the cache."""
        facts = [self._spelled(fact) for fact in (*step.facts, *step.ignored)] if budget.cache else []
        context = [*map(show, step.clause.sides), step.position, step.hedge, *facts]
        read_as = reading.term if isinstance(reading, Reading) else reading.reason
        memory = StepMemory(budget, "suspicion", show(step.node.items), read_as, context=context)
        if memory.recall():
            return None
        if not (found := from_values(step, self._reader.usage)):
            memory.remember(True)
        return found

    def _mended(self, step: PaperStep, suspicion: Suspicion | None) -> StepProblem | None:
        if suspicion and suspicion.mend:
            changed = mended(step, suspicion.mend)
            if isinstance(reading := self._read(changed), Reading):
                with suppress(Exception):
                    return pose(changed, reading, self._reader, self._is_short)[0]
        return None

    def findings(self, decider: Decider, budget: Budget | None = None) -> Iterator[StepFinding]:
        """The budget's cache, if it has one, keeps which steps raise no suspicion."""
        budget = budget or Budget()
        readings = {step: self._read(step) for step in self.steps}
        suspicions: dict[PaperStep, Suspicion | None] = {}
        facts: dict[PaperStep, list[PaperFact]] = {}

        def problems() -> Iterator[StepProblem]:
            for step, reading in readings.items():
                if isinstance(reading, Reading):
                    try:
                        problem, facts[step] = pose(step, reading, self._reader, self._is_short)
                        suspicions[step] = self._suspicion(step, reading, budget)
                        problem = replace(problem, mended=self._mended(step, suspicions[step]))
                    except Exception as error:
                        readings[step] = _failed(step, error)
                    else:
                        yield problem

        decisions = iter(decider(problems()))
        earlier: dict[PaperStep, StepFinding] = {}
        decided: tuple[StepProblem, StepDecision] | None = None
        for step in self.steps:
            # Problems are posed as decisions are asked for, so only then is it known whether this step has one.
            if isinstance(readings[step], Reading):
                decided = decided or next(decisions, None)
            reading = readings[step]
            if isinstance(reading, StepFinding):
                earlier[step], suspicions[step] = reading, self._suspicion(step, reading, budget)
            else:
                assert decided
                (problem, decision), decided = decided, None
                options = [decision, *filter(None, [decision.otherwise])]
                found = [_finding(step, reading, problem, each, facts[step], earlier) for each in options]
                earlier[step] = min(found, key=lambda each: len(each.rests_on))
                earlier[step].seconds = decision.seconds
            suspicion, verdict = suspicions[step], earlier[step].verdict
            if suspicion and verdict != "error" and (verdict not in VERIFIED or suspicion.outlasts_proof):
                _flag(earlier[step], suspicion)
            yield earlier[step]


def _flag(found: StepFinding, suspicion: Suspicion) -> None:
    found.weight = suspicion.weight + 5 * bool(found.decision.values)
    if found.verdict != "refuted":
        found.verdict, found.reason, found.suggestion = "suspect", suspicion.reason, None
    if suspicion.mend and (proof := found.decision.mended) and proof.verdict in VERIFIED:
        conditions = ", ".join(map(spelled_condition, (*proof.conditions, *proof.assumes)))
        found.correction = f"holds with {suspicion.mend.words}" + f", if {conditions}" * bool(conditions)
        found.weight += 20


def _spelled_fact(fact: PaperFact) -> str:
    return f"{fact.node.text} {fact.defines} {[show(side.items) for side in fact.node.kids]}"


def _failed(step: PaperStep, error: Exception) -> StepFinding:
    decision = after_failure(error)
    return StepFinding(step, decision.verdict, reason=decision.message, decision=decision)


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
    found.decision, found.conditions, found.term = decision, list(decision.conditions), reading.term
    own = set(map(root_of, reading.symbols))
    found.random = sorted({root_of(s) for s in problem.versions[:2][-1].statement.symbols if s.type.random} & own)
    if decision.verdict in VERIFIED:
        means = filter(is_mean, subterms(problem.versions[:2][-1].statement.claim))
        fixed = {root_of(s) for s in free_symbols(*means) if not s.type.random and s.type.kind != "set"}
        found.fixed, found.assumes = sorted(fixed & own - {DIMENSION.name}), list(decision.assumes)
    found.uses = [facts[number] for number in decision.facts]
    for fact in (link for used in found.uses for link in used.links or [used]):
        below = earlier.get(fact.step) if fact.step else None
        if below and below.verdict in VERIFIED:
            found.unproved += below.unproved
            found.conditions += below.conditions
            found.assumes += below.assumes
            found.events += below.events
        elif fact.kind in ("step", "stated"):
            found.unproved.append(fact)
        found.events += [fact.place] * (not fact.sure and fact.role in ("event", "suppose") and not step.sure)
    # To quote a theorem is to use it.
    quoted = [fact.step for fact, _ in step.results]
    doubtful = [fact for fact in found.unproved if fact.step not in quoted]
    if same := next((fact for fact in doubtful if _says_the_same(fact.node, step.node)), None):
        reason = f"it follows only from {same.place}, which says the same and is not proved"
        return StepFinding(step, "unknown", found.reading, reason, decision=StepDecision("unknown"))
    found.unproved, found.conditions = list(dict.fromkeys(found.unproved)), list(dict.fromkeys(found.conditions))
    found.assumes = list(dict.fromkeys(found.assumes))
    if any(spelled(condition) == found.reading for condition in found.conditions):
        reason = "it follows only from an earlier step that has it as a condition"
        return StepFinding(step, "unknown", found.reading, reason, decision=StepDecision("unknown"))
    found.events = sorted(set(found.events)) if not step.sure else []
    if found.conditions:
        found.verdict, found.suggestion = "conditional", given_comment(decision.conditions)
    elif found.needs and (comment := given_comment(found.needs, every=True)):
        found.suggestion = comment
    elif found.verdict == "unsupported" and not step.complete:
        found.suggestion = "% derive: given $...$ for a fact that is missing, or % derive: complete if none is"
    elif found.verdict == "unknown" and reading.opaque and not found.reason:
        found.reason = "the parts in «» are opaque"
    return found
