"""The search for a counterexample, in stages of growing cost.

A statement is unrolled at a shape (`ground.shapes`, `ground.unroll`), a plan builds values that meet its hypotheses
(`ground.plan`), and draws and descent look for values that break its claim (`hunt`). They are then rounded, made
exact, and confirmed. Z3 (`solver`) and numbers beyond floats (`extremes`) come last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import Generic

from derive.refuter.exact.judge import Counterexample, confirm
from derive.refuter.exact.values import Values
from derive.refuter.ground.graph import Graph, TooLarge
from derive.refuter.ground.shapes import Outline, Shape
from derive.refuter.ground.tape import UNMET
from derive.refuter.ground.unroll import unroll
from derive.refuter.hunt import NODE_COST, Found, Hunt
from derive.terms import Statement

BUDGET = 11_000_000
CONFIRMING_STEPS = 300_000
SMALL_SIZES = (1, 2, 3, 2, 4, 3, 5, 6)
SIZES = (2, 3, 1, 4, 2, 5, 3, 6, 8, 2, 12, 3, 4, 20, 7, 40, 2, 10, 100, 3, 30, 5, 300, 16, 60, 2000)


class Explorer(Generic[Found]):
    """The shapes of one statement that have been opened, and the work spent on them."""

    def __init__(self, statement: Statement, check: Callable[[Values], Found | None], seed: int = 0) -> None:
        self.statement, self.check, self.rng = statement, check, Random(seed)
        self.outline = Outline(statement)
        self.hunts: dict[Shape, Hunt[Found] | None] = {}
        self.work = self.tried = self.largest = 0

    def open(self, shape: Shape, allowance: int) -> Hunt[Found] | None:
        """None if the shape cannot hold a counterexample, or is too large for the allowance."""
        self.work += 200 + 20 * len(shape.chosen)
        if shape not in self.hunts:
            graph, hunt = Graph(allowance // NODE_COST), None
            with suppress(TooLarge, RecursionError):
                problem = unroll(self.outline, shape, graph)
                self.tried += 1
                if problem:
                    self.largest = max(self.largest, *(int(v) for _, v in shape.chosen), shape.size)
                    if not (problem.claim.value or 0) > 0:
                        hunt = Hunt(self.statement, problem, self.check, self.rng)
            self.work += 500 + NODE_COST * graph.work
            self.hunts[shape] = hunt
        return self.hunts[shape]

    def spend(self, hunt: Hunt[Found], action: Callable[[Hunt[Found]], Found | None]) -> Found | None:
        work, tried = hunt.work, hunt.tried
        hunt.graph.limit = hunt.graph.work + 60_000
        try:
            return action(hunt)
        except (TooLarge, RecursionError):
            return None
        finally:
            self.work += 100 + hunt.work - work
            self.tried += hunt.tried - tried

    def glance(self, size: int, allowance: int) -> Found | None:
        """Draws round values at shapes of about this size."""
        end = self.work + allowance
        while self.work < end:
            hunt = self.open(self.outline.draw(size, self.rng), 4 * allowance)
            if hunt and (found := self.spend(hunt, _glance)):
                return found
        return None

    def dig(self, size: int, allowance: int) -> Found | None:
        """Draws and descends at shapes of about this size."""
        end = self.work + allowance
        while self.work < end:
            hunt = self.open(self.outline.draw(size, self.rng), 3 * allowance)
            if hunt and (found := self.spend(hunt, partial(_dig, allowance=allowance))):
                return found
        return None

    def promising(self) -> list[Hunt[Found]]:
        """The shapes that came nearest to a counterexample, nearest first."""
        return sorted((hunt for hunt in self.hunts.values() if hunt and hunt.at), key=lambda hunt: hunt.best)


def _glance(hunt: Hunt[Found]) -> Found | None:
    return hunt.explore(hunt.tape(1.5 * bool(hunt.tried)), 24, wildness=0.4)


def _probe_hazards(hunt: Hunt[Found]) -> Found | None:
    for aim in [hunt.failure, *hunt.hazards()[:8]]:
        if found := hunt.explore(hunt.tape(0.0, aim), 8):
            return found
    return None


def _dig(hunt: Hunt[Found], allowance: int) -> Found | None:
    rng = hunt.rng
    luck = rng.random()
    aim = hunt.failure if luck < 0.15 else rng.choice([*hunt.hazards(), None]) if luck < 0.25 else None
    tape = hunt.tape(rng.choice((0.0, 1.0, 1.5, 3.0)), aim, rng.choice((1e-3, 1e-3, 1e-9, 1.0, 100.0)))
    runs = max(20, allowance // (tape.cost + 60))
    return hunt.explore(tape, min(runs // 3, 80), min(runs, 150 + 100 * len(tape.free)))


class Search:
    """Yields None after each fruitless stage, and a confirmed counterexample if it finds one."""

    def __init__(self, statement: Statement) -> None:
        self._explorer = Explorer(statement, partial(confirm, statement, steps=CONFIRMING_STEPS))
        self._stages = _stages(self._explorer)

    @property
    def tried(self) -> int:
        """The number of candidates so far."""
        return self._explorer.tried

    @property
    def largest(self) -> int:
        """The largest size or end of a range so far, or 0 if the statement has none."""
        return self._explorer.largest

    def __iter__(self) -> Search:
        return self

    def __next__(self) -> Counterexample | None:
        if found := next(self._stages):
            self._stages = iter(())
        return found


def _stages(explorer: Explorer[Counterexample]) -> Iterator[Counterexample | None]:
    first = explorer.open(explorer.outline.first(), 60_000)
    yield first and explorer.spend(first, _glance)
    for size in SMALL_SIZES[: None if explorer.outline.sized else 1]:
        yield explorer.glance(size, 5_000)
    yield first and explorer.spend(first, _probe_hazards)
    allowance = 30_000
    while explorer.work < BUDGET:
        for size in SIZES:
            if explorer.work < BUDGET:
                yield explorer.dig(size, allowance)
        for hunt in explorer.promising()[:4]:
            if hunt.best < UNMET and explorer.work < BUDGET:
                yield explorer.spend(hunt, partial(_dig, allowance=4 * allowance))
        allowance *= 2


def search(statement: Statement) -> Search:
    """A deterministic search, to be run one stage at a time."""
    return Search(statement)


def refute(statement: Statement) -> Counterexample | None:
    """Runs every stage of the search."""
    return next(filter(None, search(statement)), None)
