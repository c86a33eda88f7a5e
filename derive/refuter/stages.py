"""The search for a counterexample, in stages of growing cost.

A statement is unrolled at a shape (`ground.shapes`, `ground.unroll`), a plan builds values that meet its hypotheses
(`ground.plan`), and draws and descent look for values that break its claim (`hunt`). They are then rounded, made
exact, and confirmed. Z3 (`solver`) and numbers beyond floats (`extremes`) come last.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.refuter.exact.judge import Counterexample, confirm
from derive.refuter.explorer import CONFIRMING_STEPS, SIZES, Explorer, dig
from derive.refuter.extremes import extreme_values
from derive.refuter.hunt import Found, Hunt
from derive.refuter.solver import Solver
from derive.terms import Statement

BUDGET = 14_000_000
ALLOWANCES = (20_000, 50_000, 120_000, 120_000, 120_000)
SMALL_SIZES = (1, 2, 3, 2, 4, 3, 5, 6)
SOLVER_SIZES = (2, 3, 4, 5, 3, 4, 6, 8)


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
            return self._explorer.reduce(found)
        return None


def _stages(explorer: Explorer[Counterexample]) -> Iterator[Counterexample | None]:
    outline = explorer.outline
    first = explorer.open(outline.first(), 60_000)
    yield explorer.spend(first, _first_look)
    for size in SMALL_SIZES[: None if outline.sized else 1]:
        yield explorer.visit(size, 5_000, _glance)
    yield explorer.spend(first, _probe_hazards)
    solver = None
    for round_, allowance in enumerate(ALLOWANCES):
        for size in SIZES:
            if explorer.work < BUDGET:
                yield explorer.visit(size, allowance, partial(dig, allowance=allowance))
        for hunt in explorer.promising()[:4]:
            if explorer.work < BUDGET:
                yield explorer.spend(hunt, partial(_refine, allowance=3 * allowance))
        if round_ == 0:
            yield next(filter(None, map(explorer.try_values, extreme_values(outline, explorer.rng, 300))), None)
        solver = solver or Solver()
        for size in SOLVER_SIZES:
            if explorer.work < BUDGET:
                yield explorer.visit(
                    size, 2 * allowance, partial(Hunt.consult, solver=solver, linear=True, limit=allowance)
                )
        for size in (1, 2, 3) if round_ < 2 else ():
            if explorer.work < BUDGET:
                yield explorer.visit(
                    size, allowance, partial(Hunt.consult, solver=solver, linear=False, limit=allowance)
                )


def _first_look(hunt: Hunt[Found]) -> Found | None:
    return hunt.explore(hunt.tape(), 24, wildness=0.2)


def _glance(hunt: Hunt[Found]) -> Found | None:
    return hunt.explore(hunt.tape(1.5, events=hunt.rng.choice((0, 1))), 30, wildness=0.4)


def _probe_hazards(hunt: Hunt[Found]) -> Found | None:
    aims = [hunt.failure, *hunt.hazards[:8]]
    return next(filter(None, (hunt.explore(hunt.tape(aim=aim), 8) for aim in aims)), None)


def _refine(hunt: Hunt[Found], allowance: int) -> Found | None:
    tape = hunt.tape(hunt.rng.choice((0.0, 1.5)))
    return hunt.follow(tape, hunt.at, allowance // (2 * tape.cost)) or dig(hunt, allowance)


def search(statement: Statement) -> Search:
    """A deterministic search, to be run one stage at a time."""
    return Search(statement)


def refute(statement: Statement) -> Counterexample | None:
    """Runs every stage of the search."""
    return next(filter(None, search(statement)), None)
