"""Opens the shapes of one statement, and keeps count of the work spent on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from random import Random

from derive.refuter.exact.evaluator import Evaluator
from derive.refuter.exact.judge import Counterexample, confirm_with
from derive.refuter.exact.values import Values
from derive.refuter.ground.graph import Graph, GraphTooLarge
from derive.refuter.ground.shapes import Layout, Outline
from derive.refuter.ground.unroll import unroll
from derive.refuter.hunt import NODE_COST, Hunt
from derive.refuter.resizing import carry, larger_shapes, smaller_shapes
from derive.terms import Statement

CONFIRMING_STEPS = 200_000
STEP_COST = 40
PLANNING_NODES = 30_000
REDUCING_WORK = 1_000_000
SIZES = (2, 3, 1, 4, 2, 5, 3, 6, 8, 2, 12, 3, 4, 20, 7, 40, 2, 10, 100, 3, 30, 5, 300, 16, 60, 2000)

Action = Callable[[Hunt], Counterexample | None]


class Explorer:
    def __init__(self, statement: Statement, seed: int = 0) -> None:
        self.statement, self.rng = statement, Random(seed)
        self.outline = Outline(statement)
        self.hunts: dict[Layout, Hunt | None] = {}
        self.winner: Hunt | None = None
        self.work = self.tried = self.largest = 0

    def open(self, shape: Layout, allowance: int) -> Hunt | None:
        """None if the shape cannot hold a counterexample, or is too large for the allowance."""
        self.work += 200 + 20 * len(shape.chosen)
        if shape in self.hunts:
            return self.hunts[shape]
        graph = Graph(allowance // NODE_COST)
        with suppress(GraphTooLarge, RecursionError):
            problem = unroll(self.outline, shape, graph)
            self.hunts[shape] = None
            if problem:
                self.tried += 1
                self.largest = max([self.largest, shape.size, *(int(value) for _, value in shape.chosen)])
                if not (problem.claim.value or 0) > 0:
                    self.hunts[shape] = Hunt(self.statement, problem, self.confirm, self.rng)
        self.work += 500 + NODE_COST * graph.work
        graph.work, graph.limit = 0, min(2000 + 5 * graph.work, PLANNING_NODES)
        return self.hunts.get(shape)

    def spend(self, hunt: Hunt | None, action: Action) -> Counterexample | None:
        if hunt is None:
            return None
        found = None
        with suppress(GraphTooLarge, RecursionError):
            found = action(hunt)
        work, tried = hunt.account()
        self.work, self.tried = self.work + 500 + work, self.tried + tried
        self.winner = hunt if found else self.winner
        return found

    def visit(self, size: int, allowance: int, action: Action) -> Counterexample | None:
        """Acts on one drawn shape of about this size after another."""
        end = self.work + allowance
        while self.work < end:
            if found := self.spend(self.open(self.outline.draw(size, self.rng), 4 * allowance), action):
                return found
        return None

    def confirm(self, values: Values, steps: int = CONFIRMING_STEPS) -> Counterexample | None:
        evaluator = Evaluator(values, steps)
        found = confirm_with(self.statement, evaluator)
        self.work += 500 + STEP_COST * (steps - evaluator.steps)
        return found

    def first_of(self, candidates: Iterable[Values], allowance: int) -> Counterexample | None:
        end = self.work + allowance
        for values in candidates:
            self.tried += 1
            if (found := self.confirm(values, allowance // (4 * STEP_COST))) or self.work > end:
                return found
        return None

    def promising(self) -> list[Hunt]:
        """The shapes that came nearest to a counterexample, nearest first."""
        return sorted((hunt for hunt in self.hunts.values() if hunt and hunt.at), key=lambda hunt: hunt.best)

    def grow(self, hunt: Hunt, allowance: int) -> Counterexample | None:
        """Carries a near miss to larger shapes, for as long as it comes nearer."""
        end = self.work + 4 * allowance
        while self.work < end:
            start = hunt
            for shape in larger_shapes(self.outline, start.problem.space.shape):
                larger = self.open(shape, 2 * allowance)
                if found := self.spend(larger, partial(_inherit, start, allowance // 2)):
                    return found
                if larger and larger.best < hunt.best:
                    hunt = larger
            if hunt is start:
                break
        return None

    def reduce(self, found: Counterexample) -> Counterexample:
        """Looks at smaller shapes, for about as long as the search has taken."""
        end = self.work + min(self.work // 2 + 10_000, REDUCING_WORK)
        while (winner := self.winner) is not None:
            self.winner = None
            for shape in smaller_shapes(self.outline, winner.problem.space.shape):
                if self.work >= end:
                    break
                if less := self.spend(self.open(shape, REDUCING_WORK), partial(_inherit, winner, 0)):
                    found = less
                    break
        return found


def _inherit(source: Hunt, allowance: int, hunt: Hunt) -> Counterexample | None:
    tape = hunt.tape(events=hunt.rng.choice((0, 1)) if allowance else 0)
    starts = [carry(source.problem.space, source.at, hunt.problem.space, hunt.rng) for _ in range(8)]
    starts += [hunt.sampler.draw(0.2) for _ in range(8)]
    return hunt.follow(tape, min(starts, key=tape.run), 40 + allowance // tape.cost)


def dig(hunt: Hunt, allowance: int) -> Counterexample | None:
    """Draws and descends under a plan of random make."""
    rng = hunt.rng
    luck = rng.random()
    aim = hunt.failure if luck < 0.15 else rng.choice([*hunt.hazards, None]) if luck < 0.25 else None
    unit = rng.choice((0.0, 0.0, 0.0, 0.0, 1e-3, 1.0, 100.0))
    tape = hunt.tape(rng.choice((0.0, 1.0, 1.5, 3.0)), aim, unit, events=rng.choice((0, 0, 1, 1, 1, 2, 4)))
    runs = max(30, allowance // (tape.cost + 60))
    samples = runs if hunt.events and rng.random() < 0.5 else min(runs // 2, 80)
    return hunt.explore(tape, min(samples, 400), min(runs, 150 + 100 * len(tape.free)))
