"""Checks a paper, and says for each step what was found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import tee
from pathlib import Path
from typing import Any

from derive.papers.check.deciding import decide
from derive.papers.check.decisions import OPEN, VERIFIED, StepDecision, after_failure
from derive.papers.check.dependence import vote_on_dependence
from derive.papers.check.outcomes import has_means, is_mean
from derive.papers.check.problems import StepProblem, pose
from derive.papers.check.slips.concordance import Concordance
from derive.papers.check.slips.excuses import from_counterexample
from derive.papers.check.slips.introductions import Introductions
from derive.papers.check.slips.rules import from_print, from_values, mended, turned
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.check.spelling import spelled, spelled_condition
from derive.papers.check.suggestions import given_comment
from derive.papers.check.surroundings import Surroundings
from derive.papers.math.constancy import assumed_constant
from derive.papers.math.items import Unread, show
from derive.papers.math.names import (
    root_of,
)
from derive.papers.math.syntax import MathNode
from derive.papers.math.values import DIMENSION
from derive.papers.prose.conclusions import is_likely
from derive.papers.prose.facts import PaperFact, PaperStep
from derive.papers.prose.manuscript import read_manuscript
from derive.papers.prose.readings import Reading, TermReader
from derive.papers.tex.tokens import Place
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget, rare_collections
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
    # What an open step was proved to follow from.
    needs: list[str] = field(default_factory=list)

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
            "follows_if": self.needs,
            "suggestion": self.suggestion,
        }
        always = {"file": self.place.file, "line": self.place.line, "verdict": self.verdict, "kind": self.step.kind}
        present = {key: value for key, value in optional.items() if value}
        return {**always, "text": self.text, **present, "seconds": round(self.seconds, 4)}


class Paper:
    """A paper's steps. Reading it runs nothing, and opens no file outside `root` (by default, its own folder)."""

    @rare_collections()
    def __init__(self, path: Path | str, root: Path | str | None = None) -> None:
        self.path = Path(path)
        manuscript = read_manuscript(self.path, None if root is None else Path(root))
        self.steps, self.warnings, self.files = manuscript.steps, manuscript.warnings, manuscript.files
        self.passed_over, self._reader = manuscript.passed_over, manuscript.reader
        vote_on_dependence(self._reader.usage, manuscript.sentences)
        self._is_short = len(self.steps) <= SHORT_PAPER
        self._surroundings = Surroundings(self._reader)
        self._concordance = Concordance(self._reader.usage.clauses)
        self._introductions = Introductions(manuscript.sentences)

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

    def _memory(self, step: PaperStep, reading: Reading | StepFinding, budget: Budget) -> StepMemory:
        read_as = reading if isinstance(reading, Reading) else reading.reason or ""
        context = self._surroundings.of(step, read_as) if budget.cache else ()
        return StepMemory(budget, "paper", *context, self._is_short, self._is_modular(step), budget.timeout)

    def _is_modular(self, step: PaperStep) -> bool:
        return not step.complete and self._concordance.is_modular(step.clause.region)

    @rare_collections()
    def _prepared(self, step: PaperStep, budget: Budget) -> _PreparedStep:
        reading = self._read(step)
        try:
            memory = self._memory(step, reading, budget)
            note = memory.recall()
            prepared = _PreparedStep(step, reading, None if note is not None else memory)
            is_plain = note is None and not self._is_modular(step)
            # A rule that fails raises no suspicion.
            with suppress(Exception):
                if is_plain and (suspicion := from_values(step, self._reader.usage)):
                    prepared.suspicions, prepared.memory = [suspicion], None
            with suppress(Exception):
                prepared.suspicions += from_print(step, self._concordance)
            if isinstance(reading, Reading) and note:
                prepared.reading = _recalled(step, reading, note)
            elif isinstance(reading, Reading):
                problem, prepared.facts = pose(step, reading, self._reader, self._is_short)
                suspicion = prepared.suspicion
                changed = mended(step, suspicion.mend) if suspicion and suspicion.mend else None
                if self._is_modular(step):
                    problem = replace(problem, complete=None)
                if is_plain and not suspicion:
                    prepared.if_opposite_holds, changed = turned(step) or (None, None)
                prepared.problem = replace(problem, mended=self._posed(changed) if changed else None)
            return prepared
        except Exception as error:
            return _PreparedStep(step, _failed(step, error))

    def _posed(self, step: PaperStep) -> StepProblem | None:
        if isinstance(reading := self._read(step), Reading):
            with suppress(Exception):
                return pose(step, reading, self._reader, self._is_short)[0]
        return None

    def findings(self, decider: Decider, budget: Budget | None = None) -> Iterator[StepFinding]:
        """The budget's cache, if it has one, keeps the steps that are left open and raise no suspicion."""
        # Steps are prepared as decisions are asked for, so that workers need not wait for them all.
        ahead, behind = tee(self._prepared(step, budget or Budget()) for step in self.steps)
        decisions = iter(decider(each.problem for each in ahead if each.problem))
        earlier: dict[PaperStep, StepFinding] = {}
        settled: dict[PaperStep, bool] = {}
        for prepared in behind:
            step, reading, note = prepared.step, prepared.reading, {}
            if isinstance(reading, StepFinding):
                found = reading
            else:
                problem, decision = next(decisions)
                options = [decision, *filter(None, [decision.otherwise])]
                all_found = [
                    _finding(step, reading, problem, each, prepared.facts, earlier, self._reader) for each in options
                ]
                found = replace(min(all_found, key=lambda each: len(each.rests_on)), seconds=decision.seconds)
                note = _note(found) if decision.verdict in OPEN else {}
                if prepared.if_opposite_holds and decision.mended and decision.mended.verdict in VERIFIED:
                    prepared.suspicions, prepared.memory = [prepared.if_opposite_holds], None
            if prepared.memory and not found.decision.was_rushed and found.verdict != "error":
                prepared.memory.remember(note)
            if found.verdict == "unsupported" and found.term and found.reason is None and not self._is_modular(step):
                with suppress(Exception):
                    unexcused = from_counterexample(step, found.term, self._reader, self._introductions, settled)
                    prepared.suspicions += filter(None, [unexcused])
            suspicion = prepared.suspicion
            # A proof from a slip excuses nothing.
            below = (earlier[fact.step].verdict for fact in found.unproved if fact.step in earlier)
            is_cleared = found.verdict in VERIFIED and not any(verdict in FLAGGED for verdict in below)
            if suspicion and (not is_cleared or suspicion.outlasts_proof) and found.verdict != "error":
                _flag(found, suspicion)
            earlier[step], settled[step] = found, found.verdict in (*VERIFIED, *FLAGGED)
            yield found


@dataclass
class _PreparedStep:
    """`reading` is a finding if there is nothing to decide. `memory` is where to note the outcome, if it is new."""

    step: PaperStep
    reading: Reading | StepFinding
    memory: StepMemory | None = None
    suspicions: list[Suspicion] = field(default_factory=list)
    if_opposite_holds: Suspicion | None = None
    problem: StepProblem | None = None
    facts: list[PaperFact] = field(default_factory=list)

    @property
    def suspicion(self) -> Suspicion | None:
        return max(self.suspicions, key=lambda each: each.weight, default=None)


def _note(found: StepFinding) -> dict[str, Any]:
    own = {name: getattr(found, name) for name in ("verdict", "reading", "reason", "suggestion", "random", "needs")}
    return {"finding": own, "values": found.decision.values, "counterexample": found.decision.counterexample}


def _recalled(step: PaperStep, reading: Reading, note: dict[str, Any]) -> StepFinding:
    decision = StepDecision(note["finding"]["verdict"], values=note["values"], counterexample=note["counterexample"])
    return StepFinding(step, **note["finding"], decision=decision, term=reading.term)


def _flag(found: StepFinding, suspicion: Suspicion) -> None:
    found.weight, found.needs = suspicion.weight + 5 * bool(found.decision.values), []
    if found.verdict != "refuted":
        found.verdict, found.reason, found.suggestion = "suspect", suspicion.reason, None
    if suspicion.mend and (proof := found.decision.mended) and proof.verdict in VERIFIED:
        conditions = ", ".join(map(spelled_condition, (*proof.conditions, *proof.assumes)))
        found.correction = f"holds with {suspicion.mend.words}" + f", if {conditions}" * bool(conditions)
        found.weight += 20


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
    reader: TermReader,
) -> StepFinding:
    found = StepFinding(step, decision.verdict, spelled(reading.term, reading.measure or ""), decision.message)
    found.decision, found.conditions, found.term = decision, list(decision.conditions), reading.term
    found.needs = [*map(spelled_condition, decision.needs)]
    own = set(map(root_of, reading.symbols))
    if has_means(reading.term):
        found.random = sorted({root_of(s) for s in problem.versions[:2][-1].statement.symbols if s.type.random} & own)
    if decision.verdict in VERIFIED:
        means = filter(is_mean, subterms(problem.versions[:2][-1].statement.claim))
        fixed = {root_of(s) for s in free_symbols(*means) if not s.type.random and s.type.kind != "set"}
        found.fixed, found.assumes = sorted(fixed & own - {DIMENSION.name}), list(decision.assumes)
    found.uses = [facts[number] for number in decision.facts]
    if decision.verdict in VERIFIED:
        # The other letters of a definition are its parameters.
        used = (reader.fact(fact, reading.measure, step.clause.region[:4]) for fact in found.uses if not fact.defines)
        offered = [term for each in (reading, *used) if each for term in each.offered]
        found.conditions += assumed_constant(offered, {name for name, kind in step.kinds.items() if kind == "fixed"})
    for fact in (link for each in found.uses for link in each.links or [each]):
        below = earlier.get(fact.step) if fact.step else None
        if below and below.verdict in VERIFIED:
            found.unproved += below.unproved
            found.conditions += below.conditions
            found.assumes += below.assumes
            found.events += below.events
        elif fact.kind in ("step", "stated"):
            found.unproved.append(fact)
        found.events += [fact.place] * (is_likely(fact) or (not fact.sure and fact.role in ("event", "suppose")))
    # To quote a theorem is to use it.
    quoted = [fact.step for fact, _ in step.results]
    doubtful = [fact for fact in found.unproved if fact.step not in quoted]
    if same := next((fact for fact in doubtful if _says_the_same(fact.node, step.node)), None):
        reason = f"it follows only from {same.place}, which says the same and is not proved"
        return StepFinding(step, "unknown", found.reading, reason, decision=StepDecision("unknown"))
    # A symbol may be random in one step and fixed in another, so conditions are told apart by their words.
    found.conditions = list({spelled(condition): condition for condition in found.conditions}.values())
    found.unproved = list(dict.fromkeys(found.unproved))
    found.assumes = list(dict.fromkeys(found.assumes))
    if any(spelled(condition) == found.reading for condition in found.conditions):
        reason = "it follows only from an earlier step that has it as a condition"
        return StepFinding(step, "unknown", found.reading, reason, decision=StepDecision("unknown"))
    found.events = sorted(set(found.events)) if not step.sure else []
    if found.conditions:
        found.verdict, found.suggestion = "conditional", given_comment(decision.conditions)
    elif decision.needs and (comment := given_comment(decision.needs, every=True)):
        found.suggestion = comment
    elif found.verdict == "unsupported" and not step.complete:
        found.suggestion = "% derive: given $...$ for a fact that is missing, or % derive: complete if none is"
    elif found.verdict == "unknown" and reading.opaque and not found.reason:
        found.reason = "the parts in «» are opaque"
    return found
