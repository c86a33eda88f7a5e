"""Which methods a group of facts gets at each effort. What has failed on a group is not tried on it again."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from derive.kernel import Fact, assume, discharge
from derive.kernel.formulas import FALSE, negate
from derive.kernel.nodes import Node
from derive.prover.core.context import Context
from derive.prover.core.relevance import linked, rings, without_loose
from derive.prover.core.shapes import ALGEBRAIC, is_nonlinear, leaves, outer_atoms
from derive.prover.core.solutions import is_satisfiable
from derive.prover.core.state import Memo
from derive.prover.engines.algebra.abstraction import Abstraction
from derive.prover.engines.algebra.branching import by_branching
from derive.prover.engines.algebra.cases import Unfolding
from derive.prover.engines.algebra.cones import by_cones
from derive.prover.engines.algebra.constraints import Constraint
from derive.prover.engines.algebra.decision import Decision, Method
from derive.prover.engines.algebra.integers import quotients
from derive.prover.engines.algebra.solver import by_solver
from derive.prover.engines.algebra.squares import by_squares
from derive.prover.engines.algebra.systems import Satisfiable, System

MAX_ATOMS, MAX_RINGS, DRAWS = 40, 3, 16
REMAINDERS = 3  # The effort at which integers are split by their remainders.
SETTLED = (99, 0)  # In place of the effort and work that have failed on some facts, once they have a solution.
_FAILED = Memo[frozenset[Node], tuple[int, int]]()


def _eliminating(system: System, **options: Any) -> Constraint | None:
    return Decision(system.session, **options).refute(lambda: system)


def _other_way_round(system: System) -> Constraint | None:
    has_roots = any(c.op == "eq" and c.order[0] > 1 for c in system.constraints)
    return _eliminating(system, roots_first=False) if has_roots else None


def _with_squares(system: System, extra_degree: int = 0) -> Constraint | None:
    return _eliminating(system, first=partial(by_squares, extra_degree=extra_degree))


def _in_the_reals(system: System) -> Constraint | None:
    with suppress(Satisfiable):
        return system.session.within(500, _eliminating, system)
    return None


class Stage(NamedTuple):
    """`work` is for all the cases together, and each of `methods` has its own allowance for one case."""

    work: int
    methods: tuple[tuple[int, Method], ...]
    doubling: int = 0


_QUICKLY = (2000, _eliminating)
_THOROUGHLY = partial(_eliminating, thorough=True)
STAGES = {
    1: Stage(3000, ((1000, _eliminating),), doubling=1),
    2: Stage(8000, ((800, _other_way_round), (2500, _THOROUGHLY))),
    3: Stage(25_000, (_QUICKLY, (8000, _with_squares), (10_000, partial(_THOROUGHLY, last=by_squares)))),
    4: Stage(
        60_000, (_QUICKLY, (20_000, by_cones), (20_000, partial(_with_squares, extra_degree=2)), (20_000, _THOROUGHLY))
    ),
    5: Stage(80_000, (_QUICKLY,), doubling=8),
}


class _Attempt:
    """Decides each case of one problem. `satisfiable` is about the latest."""

    def __init__(self, problem: Abstraction, effort: int) -> None:
        self.problem, self.effort, self.satisfiable = problem, effort, False

    def decide(self, system: System) -> Constraint | None:
        system, session, stage = system.replaced(system.constraints), system.session, STAGES[self.effort]
        self.satisfiable = False
        try:
            for work, method in stage.methods:
                if absurd := session.within(work, method, system):
                    return absurd
            if self.effort == max(STAGES) and session.solver and (absurd := by_solver(system, self.problem.transcript)):
                return absurd
        except Satisfiable:
            self.satisfiable = True
        if 2 * len(system.integers.intersection(system.slots)) < len(system.slots) and not self.problem.has_floor:
            return None  # A size or an index among many reals is seldom what a step turns on.
        self.satisfiable = False
        return session.within(stage.work // 4, by_branching, system, _in_the_reals) if self.effort > 1 else None


def by_algebra(ctx: Context, goal: Node, facts: list[Fact], effort: int) -> Fact | None:
    """The goal, from those of the facts that bear on it."""
    denial = assume(negate(goal))
    facts = without_loose([*facts, denial], ALGEBRAIC)
    centre = [fact for fact in facts if denial.formula in fact.hypotheses]
    names = [leaf for fact in centre for leaf in leaves(fact.formula, ALGEBRAIC)]
    falsehood = refuted(ctx, linked(facts, names, ALGEBRAIC), effort, centre) if centre else None
    return falsehood and discharge(denial.formula, falsehood)


def refuted(ctx: Context, facts: list[Fact], effort: int, centre: list[Fact]) -> Fact | None:
    """Falsehood from the facts, or, if they are too much, from those near the centre, which denies the goal."""
    if found := _whole(ctx, facts, effort):
        return found
    if _FAILED.of(ctx.session).get(_key(facts)) == SETTLED or not centre:
        return None
    return next((found for part in _parts(facts, centre) if (found := _whole(ctx, part, effort))), None)


def _parts(facts: list[Fact], centre: list[Fact]) -> Iterator[list[Fact]]:
    size = 0
    names = {leaf for fact in centre for leaf in leaves(fact.formula, ALGEBRAIC)}
    for ring in islice(rings(facts, names, ALGEBRAIC), MAX_RINGS):
        for part in ([fact for fact in ring if fact in centre or not is_nonlinear(fact.formula)], ring):
            if size < len(part := without_loose(part, ALGEBRAIC)) < len(facts):
                size = len(part)
                yield part


def _key(facts: list[Fact]) -> frozenset[Node]:
    return frozenset([fact.formula for fact in facts])


def _whole(ctx: Context, facts: list[Fact], effort: int) -> Fact | None:
    if facts[0].formula is FALSE:
        return facts[0]
    session, stage = ctx.session, STAGES[effort]
    allowance = min(stage.work, session.limit - session.work)
    failed, formulas = _FAILED.of(session), [fact.formula for fact in facts]
    if failed.get(key := _key(facts), (0, 0)) >= (effort, allowance // 2):
        return None
    if len(atoms := list({atom: None for f in formulas for atom in outer_atoms(f, ALGEBRAIC)})) > MAX_ATOMS:
        return None
    session.spend(len(facts))
    if effort > 1 and is_satisfiable(formulas, DRAWS, ALGEBRAIC):
        failed[key] = SETTLED
        return None
    atoms += quotients(formulas, atoms) if effort == REMAINDERS else []
    problem = Abstraction(ctx, facts, atoms)
    attempt = _Attempt(problem, effort)
    if absurd := session.within(stage.work, Unfolding(problem, attempt.decide, stage.doubling).run):
        return problem.falsehood(absurd)
    failed[key] = SETTLED if attempt.satisfiable else (effort, allowance)
    return None
