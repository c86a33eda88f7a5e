"""Which methods a group of facts gets at each effort. What has failed on a group is not tried on it again."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from derive.kernel import Fact
from derive.kernel.formulas import FALSE
from derive.prover.algebra.abstraction import Abstraction
from derive.prover.algebra.branching import by_branching
from derive.prover.algebra.cases import Cases
from derive.prover.algebra.constraints import Constraint
from derive.prover.algebra.decision import Decision
from derive.prover.algebra.integers import quotients
from derive.prover.algebra.relevance import atoms_in, circles
from derive.prover.algebra.solver import by_solver
from derive.prover.algebra.squares import by_squares
from derive.prover.algebra.systems import Satisfiable, System
from derive.prover.context import Context

MAX_ATOMS = 40
SETTLED = 99  # In place of the effort that has failed on some facts, once they are known to have a solution.


class Stage(NamedTuple):
    """`work` is for all the cases together, and each of `methods` has its own share for one case."""

    work: int
    methods: tuple[tuple[int, Callable[[Attempt, System], Constraint | None]], ...]


class Attempt:
    def __init__(self, problem: Abstraction, effort: int) -> None:
        self.problem, self.session, self.effort = problem, problem.ctx.session, effort
        self.satisfiable = False

    def decide(self, system: System) -> Constraint | None:
        system = system.replaced(system.constraints)
        self.satisfiable = False
        for work, method in STAGES[self.effort].methods:
            try:
                if absurd := self.session.within(work, method, self, system):
                    return absurd
            except Satisfiable:
                self.satisfiable = True
                break
        if self.effort > 1 and not system.integers.isdisjoint(system.slots):
            return self.session.within(STAGES[self.effort].work // 4, by_branching, system, self.in_the_reals)
        return None

    def in_the_reals(self, system: System) -> Constraint | None:
        try:
            return self.session.within(500, self.eliminating, system)
        except Satisfiable:
            return None

    def eliminating(self, system: System, thorough: bool = False, last: Callable | None = None) -> Constraint | None:
        return Decision(self.session, thorough, last=last).refute(lambda: system)

    def with_squares(self, system: System, extra_degree: int = 0) -> Constraint | None:
        return Decision(self.session, False, first=partial(by_squares, extra_degree=extra_degree)).refute(
            lambda: system
        )

    def with_solver(self, system: System) -> Constraint | None:
        return by_solver(system, self.problem.transcript) if self.session.solver else None


_QUICKLY = (1000, Attempt.eliminating)
_SQUARES = (8000, Attempt.with_squares)
_THOROUGHLY = partial(Attempt.eliminating, thorough=True)
_ENDING_IN_SQUARES = partial(Attempt.eliminating, thorough=True, last=by_squares)
STAGES = {
    1: Stage(2500, (_QUICKLY,)),
    2: Stage(6000, ((2500, _THOROUGHLY),)),
    3: Stage(20_000, (_QUICKLY, _SQUARES, (10_000, _ENDING_IN_SQUARES))),
    4: Stage(
        50_000, (_QUICKLY, (25_000, partial(Attempt.with_squares, extra_degree=2)), _SQUARES, (20_000, _THOROUGHLY))
    ),
    5: Stage(80_000, (_QUICKLY, (5000, Attempt.with_solver))),
}


def refuted(ctx: Context, facts: list[Fact], effort: int, centre: list[Fact]) -> Fact | None:
    """Falsehood from the facts. Where they are too much, those near the centre, which denies the goal, may be enough."""
    if found := _whole(ctx, facts, effort):
        return found
    if ctx.session.memo.get(_key(facts)) == SETTLED or not centre:
        return None
    return next((found for part in circles(facts, centre) if (found := _whole(ctx, part, effort))), None)


def _key(facts: list[Fact]) -> tuple:
    return "algebra", frozenset([fact.formula for fact in facts])


def _whole(ctx: Context, facts: list[Fact], effort: int) -> Fact | None:
    if facts[0].formula is FALSE:
        return facts[0]
    if ctx.session.memo.get(key := _key(facts), 0) >= effort or len(atoms := atoms_in(facts)) > MAX_ATOMS:
        return None
    ctx.session.spend(len(facts))
    atoms += quotients([fact.formula for fact in facts], atoms) if effort == 3 else []
    problem = Abstraction(ctx, facts, atoms)
    attempt = Attempt(problem, effort)
    if absurd := ctx.session.within(STAGES[effort].work, Cases(problem, attempt.decide).refute):
        return problem.falsehood(absurd)
    ctx.session.memo[key] = SETTLED if attempt.satisfiable and not problem.integers else effort
    return None
