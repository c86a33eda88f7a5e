"""The steps that could remove a variable from a system, with an estimate of what each would cost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from derive.prover.engines.algebra import elimination
from derive.prover.engines.algebra.constraints import Constraint, Polynomial
from derive.prover.engines.algebra.elimination import Either, leading
from derive.prover.engines.algebra.systems import System


class Choice(NamedTuple):
    """The step gives the constraints that replace the system's, or None."""

    cost: float
    slot: int
    step: Callable[[], list[Constraint] | Either | None]
    squaring: bool = False


def _doubt(system: System, p: Polynomial) -> int:
    """How much splitting into cases the sign of a coefficient will take."""
    found = system.sign(p)
    return 3 if not found else 1 if found.op == "ge" else 0


def by_equations(system: System, roots_first: bool = True) -> Iterator[Choice]:
    """Solving an equation, lowering the degree of other constraints by it, or squaring away the root that it gives."""
    for c in system.constraints:
        for slot, degree in c.degrees.items() if c.op == "eq" else ():
            others = [other for other in system.holding(slot) if other is not c]
            highest = max([other.degrees[slot] for other in others], default=0)
            lead, last = leading(c, slot), slot == max(c.degrees)
            if degree == 1:
                cost = (
                    2 * _doubt(system, lead)
                    + (not lead.is_constant())
                    + (not system.may_solve(c, slot)) / 2
                    + highest / 9
                )
                yield Choice(cost - slot / 1000, slot, partial(elimination.reduced, system, c, slot))
            elif last and highest >= degree and not _doubt(system, lead):
                yield Choice(2 - slot / 1000, slot, partial(elimination.reduced, system, c, slot))
            elif last and highest < 2 and elimination.is_root(system, c, slot) and all(o.op != "eq" for o in others):
                yield Choice(
                    (0.5 if roots_first else 3.5) - slot / 1000,
                    slot,
                    partial(elimination.without_root, system, c, slot),
                    squaring=True,
                )


def by_inequalities(system: System) -> Iterator[Choice]:
    for slot in system.slots:
        holding = sorted(system.holding(slot), key=lambda c: (c.degrees[slot], c.order))
        degrees = [c.degrees[slot] for c in holding]
        leads = [leading(c, slot) for c in holding]
        size = sum([len(c.poly) for c in holding]) / 50 + 2 * (slot in system.integers) - slot / 100
        doubts = [_doubt(system, lead) for lead in leads]
        if all(c.op != "eq" for c in holding) and degrees[0] == 1:
            # The pairs of bounds multiply the degrees of the other variables, unless the slopes are constant.
            growth = sum([int(lead.total_degree()) for lead in leads]) * len(holding) / 4
            cost = len(holding) ** 2 / 4 + sum(doubts) + growth + size + 2 * (degrees[-1] - 1)
            yield Choice(cost, slot, partial(elimination.paired, system, slot))
            if len(holding) == 3 and degrees[-1] <= 2 and leads[0].is_constant() and leads[1].is_constant():
                low, high, c = holding
                step = partial(elimination.at_the_ends, system, low, high, c, slot)
                yield Choice(min(cost + 0.1, 4 + size), slot, step)
        if degrees[-1] == 2 and degrees.count(2) == 1:
            cost = 3 + 2 * len(holding) + sum(doubts) + size - 4 * (holding[-1].op == "eq")
            yield Choice(cost, slot, partial(_without_quadratic, system, holding[-1], slot))


def _without_quadratic(system: System, q: Constraint, slot: int) -> list[Constraint]:
    rest = system.without(slot)
    for c in elimination.by_quadratic(system, q, slot):
        system.replaced([*rest, c])  # A contradiction here spares the cases that the next bound would need.
        rest.append(c)
    return rest
