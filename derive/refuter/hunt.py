"""One shape of a statement, searched under one plan after another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import inf
from random import Random

from derive.refuter.completion import Completion, closed_forms
from derive.refuter.descent import descend
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.refuter.exact.judge import Counterexample
from derive.refuter.exact.numbers import mpq
from derive.refuter.exact.real import Number
from derive.refuter.exact.values import Values
from derive.refuter.ground.graph import GraphNode, descendants
from derive.refuter.ground.plan import make_plan
from derive.refuter.ground.tape import FOUND, UNMET, Tape
from derive.refuter.ground.unroll import GroundProblem
from derive.refuter.rounding import shrink, simple_fraction, snapped
from derive.refuter.sampling import IRRATIONALS, Sampler
from derive.refuter.solver import Solver, liberate
from derive.terms import Statement

# Work is counted in units of about a tenth of a microsecond.
NODE_COST = 22
MOVE_COST = 40
SOLVER_COST = 3
MAX_JUMPS = 40
NEAR_MISS = 0.01
SHRINKING_WORK = 400_000


@dataclass
class Hunt:
    """`confirm` checks exact values. `best` is the lowest score that was not a false alarm, and `at` its point."""

    statement: Statement
    problem: GroundProblem
    confirm: Callable[[Values], Counterexample | None]
    rng: Random
    best: float = inf
    at: list[float] = field(default_factory=list)
    tapes: list[Tape] = field(default_factory=list)
    asked: set[tuple[float, ...]] = field(default_factory=set)
    spent: int = 0
    false_alarms: int = 0
    is_consistent: bool = False  # Some point met the hypotheses with room to spare.
    known: dict[float, Number] = field(default_factory=IRRATIONALS.copy)
    rejected: set[tuple[float, ...]] = field(default_factory=set)

    def __post_init__(self) -> None:
        space = self.problem.space
        self.graph = space.graph
        constants = (node for node in self.graph.nodes.values() if node.value is not None and node.op in _NUMERIC)
        self.landmarks: dict[float, GraphNode] = {}
        for node in islice(constants, 100):
            self.landmarks.setdefault(node.value or 0.0, node)
        equal_laws = any("identical" in term.operators for term in self.statement.given.values())
        self.sampler = Sampler(space.unknowns, list(self.landmarks), space.outcomes, self.rng, equal_laws)
        self.failure = self.graph.make("not", self.problem.claim)

    def account(self) -> tuple[int, int]:
        """The work done and the points tried since the last account."""
        work = self.spent + NODE_COST * self.graph.work + sum(t.runs * (t.cost + MOVE_COST) for t in self.tapes)
        tried = sum(tape.runs for tape in self.tapes)
        self.spent, self.graph.work, self.tapes = 0, 0, []
        return work, tried

    @cached_property
    def events(self) -> list[GraphNode]:
        """The relations that indicators test. A probability jumps where one of them is tight."""
        tests = [n.args[0] for n in descendants(self.problem.claim, *self.problem.hypotheses) if n.op == "if"]
        return [node for node in descendants(*tests) if node.op in ("le", "lt", "eq") and node.unknowns]

    @cached_property
    def hazards(self) -> list[GraphNode]:
        """Conditions under which a part of the claim has no value."""
        make, zero = self.graph.make, self.graph.zero
        return [
            make(_HAZARDS[node.op], node.args[0], zero)
            for node in descendants(self.problem.claim)
            if node.op in _HAZARDS and node.args[0].unknowns
            if node.op != "pow" or not (node.args[1].value is not None and node.args[1].value in range(1000))
        ]

    def tape(
        self, noise: float = 0.0, aim: GraphNode | None = None, unit: float = 0.0, events: int = 0, ignored: int = 0
    ) -> Tape:
        """An `aim` is built into the plan, as if it were a hypothesis.

        So are this many `events`, or their opposites; or else a threshold follows the jumps of all events.
        """
        rng, jumps = self.rng, []
        conditions = self.problem.hypotheses + ([aim] if aim else [])
        if events and rng.random() < 0.6:
            jumps = self.events[-MAX_JUMPS:]
        elif events:
            chosen = rng.sample(self.events, min(events, len(self.events)))
            conditions += [event if rng.random() < 0.5 else self.graph.make("not", event) for event in chosen]
        plan = make_plan(self.problem.space, conditions, rng, noise, jumps, ignored)
        tape = Tape(self.problem, plan, aim or self.failure, unit)
        self.spent += 8 * tape.cost
        self.tapes.append(tape)
        return tape

    def explore(
        self, tape: Tape, samples: int, steps: int = 0, wildness: float = 0.6, cornered: bool = False
    ) -> Counterexample | None:
        """Draws points, then descends from one of the best."""
        drawn: list[tuple[float, list[float]]] = []
        for _ in range(samples if tape.free else 1):
            raw = self.sampler.draw(wildness, cornered)
            score = tape.sample(raw, self.rng)
            if score > FOUND:
                self.is_consistent = self.is_consistent or (score <= UNMET and tape.has_room())
                self.note(tape, score)
                drawn.append((score, raw))
            elif (found := self.settle(tape, raw)) or self.false_alarms % 4 == 0:
                return found
        if not (steps and drawn):
            return None
        # The very best draws are often cases of equality, from which no way leads down.
        starts = sorted([start for start in drawn if start[0] > 1e-9] or drawn, key=lambda start: start[0])
        return self.follow(tape, starts[int(len(starts) * self.rng.random() ** 4)][1], steps)

    def follow(self, tape: Tape, raw: list[float], steps: int) -> Counterexample | None:
        """Descends from a point."""
        score, raw = descend(tape, self.sampler, raw, steps)
        if score <= FOUND:
            # Going deeper leaves room for rounding.
            return self.settle(tape, descend(tape, self.sampler, raw, 60, FOUND - 0.02)[1])
        self.note(tape, tape.run(raw))
        # A strict inequality may fail at one point, which descent approaches but never reaches.
        for near in snapped(tape.values()) if score < NEAR_MISS else ():
            if tape.run(near) <= FOUND:
                return self.settle(tape, near)
        return None

    def consult(self, solver: Solver, linear: bool, limit: int) -> Counterexample | None:
        """Lets Z3 move the unknowns that it can, from the best point so far or from a drawn one."""
        self.spent += 5000
        if not (free := liberate(self.problem, linear, self.rng)):
            return None
        tape = self.tape(self.rng.choice((0.0, 1.5)), ignored=free if self.rng.random() < 0.7 else 0)
        spread = self.rng.random() < (self.problem.space.outcomes - 2) / 12
        starts = [self.sampler.grid() if spread else self.sampler.draw(0.2) for _ in range(6)]
        if self.at and self.rng.random() < 0.3:
            starts = [[float(f"{x:.2g}") for x in self.at]]
        else:
            starts.sort(key=lambda raw: tape.sample(raw, self.rng) > UNMET)
        if tape.run(starts[0]) == inf:
            return None
        frozen = (free, *(x for k, x in enumerate(tape.values()) if not free >> k & 1))
        if frozen in self.asked:
            return None
        self.asked.add(frozen)
        exact, counted = solver.point(tape, free, linear, limit)
        self.spent += 3000 + 60 * tape.cost + counted * (SOLVER_COST if linear else 4 * SOLVER_COST)
        if exact is None or any(abs(x) > 1e200 for x in exact.values()):
            return None
        point = [float(exact.get(position, x)) for position, x in enumerate(tape.values())]
        if found := self.follow(self.tape(), point, 30):
            return found
        self.known |= {float(x): mpq(x) for x in exact.values()}
        return self.check(tape, point)

    def note(self, tape: Tape, score: float) -> None:
        if 1e-9 < score < self.best and not tape.unit:
            self.best, self.at = score, tape.values()

    def settle(self, tape: Tape, raw: list[float]) -> Counterexample | None:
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
                if float(number) not in self.known:
                    self.known[float(number)] = number
                    self.rejected.clear()
                if found := self.check(tape, [*plain[:position], float(number), *plain[position + 1 :]]):
                    return found
        return None

    def check(self, tape: Tape, raw: list[float]) -> Counterexample | None:
        if tape.run(raw) > FOUND or (point := tuple(tape.values())) in self.rejected:
            return None
        space = self.problem.space
        self.spent += 2000 + 20 * tape.cost + 300 * space.outcomes**space.factors
        try:
            found = self.confirm(Completion(tape, self.known, self.landmarks).values(self.statement))
        except (CannotTell, Undefined):
            found = None
        if found is None:
            self.rejected.add(point)
        else:
            self.at = list(point)
        return found


_NUMERIC = frozenset({"number", "add", "mul", "neg", "inv", "exp", "log", "sqrt", "pow", "pi"})
_HAZARDS = {"inv": "eq", "log": "le", "sqrt": "lt", "pow": "le"}
