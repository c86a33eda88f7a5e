"""Opens the shapes of one statement, and keeps count of the work spent on them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import Random
from typing import Generic

from derive.refuter.exact.values import Values
from derive.refuter.ground.graph import Graph, TooLarge
from derive.refuter.ground.shapes import Outline, Shape
from derive.refuter.ground.unroll import unroll
from derive.refuter.hunt import NODE_COST, Found, Hunt
from derive.refuter.smaller import carry, smaller_shapes
from derive.terms import Statement

CONFIRMING_STEPS = 300_000
PLANNING_NODES = 30_000
REDUCING_WORK = 1_000_000
SIZES = (2, 3, 1, 4, 2, 5, 3, 6, 8, 2, 12, 3, 4, 20, 7, 40, 2, 10, 100, 3, 30, 5, 300, 16, 60, 2000)

Action = Callable[[Hunt[Found]], Found | None]


class Explorer(Generic[Found]):
    """`check` confirms exact values, and gives what is sought."""

    def __init__(self, statement: Statement, check: Callable[[Values], Found | None], seed: int = 0) -> None:
        self.statement, self.check, self.rng = statement, check, Random(seed)
        self.outline = Outline(statement)
        self.hunts: dict[Shape, Hunt[Found] | None] = {}
        self.winner: Hunt[Found] | None = None
        self.work = self.tried = self.largest = 0

    def open(self, shape: Shape, allowance: int) -> Hunt[Found] | None:
        """None if the shape cannot hold a counterexample, or is too large for the allowance."""
        self.work += 200 + 20 * len(shape.chosen)
        if shape in self.hunts:
            return self.hunts[shape]
        graph = Graph(allowance // NODE_COST)
        with suppress(TooLarge, RecursionError):
            problem = unroll(self.outline, shape, graph)
            self.hunts[shape] = None
            if problem:
                self.tried += 1
                self.largest = max([self.largest, shape.size, *(int(value) for _, value in shape.chosen)])
                if not (problem.claim.value or 0) > 0:
                    self.hunts[shape] = Hunt(self.statement, problem, self.check, self.rng)
        self.work += 500 + NODE_COST * graph.work
        graph.work, graph.limit = 0, PLANNING_NODES
        return self.hunts.get(shape)

    def spend(self, hunt: Hunt[Found] | None, action: Action[Found]) -> Found | None:
        if hunt is None:
            return None
        found = None
        with suppress(TooLarge, RecursionError):
            found = action(hunt)
        work, tried = hunt.account()
        self.work, self.tried = self.work + 500 + work, self.tried + tried
        self.winner = hunt if found else self.winner
        return found

    def visit(self, size: int, allowance: int, action: Action[Found]) -> Found | None:
        """Acts on one drawn shape of about this size after another."""
        end = self.work + allowance
        while self.work < end:
            if found := self.spend(self.open(self.outline.draw(size, self.rng), 4 * allowance), action):
                return found
        return None

    def try_values(self, values: Values) -> Found | None:
        self.work, self.tried = self.work + 1500, self.tried + 1
        return self.check(values)

    def promising(self) -> list[Hunt[Found]]:
        """The shapes that came nearest to a counterexample, nearest first."""
        return sorted((hunt for hunt in self.hunts.values() if hunt and hunt.at), key=lambda hunt: hunt.best)

    def reduce(self, found: Found) -> Found:
        """Looks at smaller shapes, for about as long as the search has taken."""
        end = self.work + min(self.work // 2 + 10_000, REDUCING_WORK)
        while (winner := self.winner) is not None:
            self.winner = None
            for shape in smaller_shapes(self.outline, winner.problem.space.shape):
                if self.work < end and (less := self.spend(self.open(shape, REDUCING_WORK), partial(_inherit, winner))):
                    found = less
                    break
        return found


def _inherit(winner: Hunt[Found], hunt: Hunt[Found]) -> Found | None:
    tape = hunt.tape()
    starts = [carry(winner.problem.space, winner.at, hunt.problem.space, hunt.rng) for _ in range(8)]
    return hunt.follow(tape, min(starts, key=tape.run), 40)


def dig(hunt: Hunt[Found], allowance: int) -> Found | None:
    """Draws and descends under a plan of random make."""
    rng = hunt.rng
    luck = rng.random()
    aim = hunt.failure if luck < 0.15 else rng.choice([*hunt.hazards, None]) if luck < 0.25 else None
    unit = rng.choice((1e-3, 1e-3, 1e-9, 1.0, 100.0))
    tape = hunt.tape(rng.choice((0.0, 1.0, 1.5, 3.0)), aim, unit, events=rng.choice((0, 0, 1, 1, 2, 4)))
    runs = max(30, allowance // (tape.cost + 60))
    return hunt.explore(tape, min(runs // 2, 80), min(runs, 150 + 100 * len(tape.free)))
