"""One shape of a statement, searched under one plan after another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from random import Random
from typing import Generic, TypeVar

from derive.refuter.completion import Completion, closed_forms
from derive.refuter.descent import descend
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.numbers import Number
from derive.refuter.exact.values import Values
from derive.refuter.ground.graph import Node, descendants
from derive.refuter.ground.plan import make_plan
from derive.refuter.ground.tape import FOUND, Tape
from derive.refuter.ground.unroll import Problem
from derive.refuter.rounding import shrink, simple_fraction
from derive.refuter.sampling import Sampler
from derive.terms import Statement

Found = TypeVar("Found")

# Work is counted in units of about a tenth of a microsecond.
NODE_COST = 22
MOVE_COST = 60
SHRINKING_WORK = 400_000


@dataclass
class Hunt(Generic[Found]):
    """`confirm` checks exact values. `best` is the lowest score that was not a false alarm, and `at` its point."""

    statement: Statement
    problem: Problem
    confirm: Callable[[Values], Found | None]
    rng: Random
    best: float = inf
    at: list[float] = field(default_factory=list)
    tried: int = 0
    spent: int = 0
    false_alarms: int = 0
    known: dict[float, Number] = field(default_factory=dict)
    rejected: set[tuple[float, ...]] = field(default_factory=set)

    def __post_init__(self) -> None:
        space = self.problem.space
        self.graph = space.graph
        constants = [n.value for n in self.graph.nodes.values() if n.value is not None and n.op in _NUMERIC]
        self.sampler = Sampler(space.unknowns, list(dict.fromkeys(constants[:200])), space.outcomes, self.rng)
        self.failure = self.graph.make("not", self.problem.claim)

    @property
    def work(self) -> int:
        return self.spent + NODE_COST * self.graph.work

    def hazards(self) -> list[Node]:
        """Conditions under which a part of the claim has no value."""
        make, zero = self.graph.make, self.graph.zero
        return [
            make(_HAZARDS[node.op], node.args[0], zero)
            for node in descendants(self.problem.claim)
            if node.op in _HAZARDS and node.args[0].unknowns
            if node.op != "pow" or not (node.args[1].value is not None and node.args[1].value in range(1000))
        ]

    def tape(self, noise: float = 0.0, aim: Node | None = None, unit: float = 1e-3) -> Tape:
        """An `aim` is built into the plan, as if it were a hypothesis."""
        conditions = self.problem.hypotheses + ([aim] if aim else [])
        tape = Tape(self.problem, make_plan(self.problem.space, conditions, self.rng, noise), aim or self.failure, unit)
        self.spent += 12 * tape.cost
        return tape

    def explore(self, tape: Tape, samples: int, steps: int = 0, wildness: float = 0.6) -> Found | None:
        """Draws points, then descends from one of the best."""
        drawn: list[tuple[float, list[float]]] = []
        try:
            for _ in range(samples if tape.free else 1):
                raw = self.sampler.draw(wildness)
                score = tape.sample(raw, self.rng)
                if score > FOUND:
                    self.note(tape, score)
                    drawn.append((score, raw))
                elif (found := self.settle(tape, raw)) or self.false_alarms % 4 == 0:
                    return found
            if not (steps and drawn and tape.free):
                return None
            # The very best draws are often cases of equality, from which no way leads down.
            starts = sorted([start for start in drawn if start[0] > 1e-9] or drawn, key=lambda start: start[0])
            score, raw = descend(tape, self.sampler, starts[int(len(starts) * self.rng.random() ** 4)][1], steps)
            if score <= FOUND:
                # Going deeper leaves room for rounding.
                return self.settle(tape, descend(tape, self.sampler, raw, 60, FOUND - 0.02)[1])
            self.note(tape, tape.run(raw))
            return None
        finally:
            self.tried += tape.runs
            self.spent += tape.runs * (tape.cost + MOVE_COST)
            tape.runs = 0

    def note(self, tape: Tape, score: float) -> None:
        if 1e-9 < score < self.best:
            self.best, self.at = score, tape.values()

    def settle(self, tape: Tape, raw: list[float]) -> Found | None:
        """Shrinks and confirms a point that floats take for a counterexample."""
        runs = max(10, SHRINKING_WORK // tape.cost // (1 + self.false_alarms))
        plain = shrink(tape, raw, lambda trial: tape.run(trial) <= FOUND, runs)
        if found := self.check(tape, plain):
            return found
        if self.check(tape, raw):
            # Rounding went too far, to a point where floats are wrong.
            return self.check(tape, shrink(tape, raw, lambda trial: bool(self.check(tape, trial)), min(runs, 150)))
        self.false_alarms += 1
        tape.run(raw)
        for position, x in enumerate(tape.values()[:6]):
            for number in closed_forms(x) if abs(x) < inf and not simple_fraction(x) else ():
                self.known[float(number)] = number
                if found := self.check(tape, [*plain[:position], float(number), *plain[position + 1 :]]):
                    return found
        return None

    def check(self, tape: Tape, raw: list[float]) -> Found | None:
        if tape.run(raw) > FOUND or (point := tuple(tape.values())) in self.rejected:
            return None
        space = self.problem.space
        self.spent += 3000 + 60 * tape.cost + 300 * space.outcomes**space.factors
        try:
            found = self.confirm(Completion(tape, self.known).values(self.statement))
        except (CannotTell, Undefined):
            found = None
        if found is None:
            self.rejected.add(point)
        return found


_NUMERIC = frozenset({"number", "add", "mul", "neg", "inv", "exp", "log", "sqrt", "pow", "pi"})
_HAZARDS = {"inv": "eq", "log": "le", "sqrt": "lt", "pow": "le"}
