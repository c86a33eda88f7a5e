"""Refuting a system of polynomial constraints, by removing its variables one at a time, the cheapest first.

It splits into cases on the signs of factors and of coefficients. Where every variable has too high a degree, it goes
on with `cones`. It is complete for one variable, and stops at its budget.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import attrgetter
from typing import Literal

from derive.prover.core.session import Session
from derive.prover.engines.algebra import choices, elimination
from derive.prover.engines.algebra.binomials import by_binomials
from derive.prover.engines.algebra.choices import Choice
from derive.prover.engines.algebra.cones import by_cones
from derive.prover.engines.algebra.constraints import Constraint, Polynomial, denied
from derive.prover.engines.algebra.descent import Descent
from derive.prover.engines.algebra.elimination import Either, Undecided
from derive.prover.engines.algebra.systems import Satisfiable, System

MAX_DEPTH, MAX_TRIES, SIGN_WORK, FIRST_WORK = 60, 3, 300, 3000
Method = Callable[[System], Constraint | None]
_by_cost = attrgetter("cost")


class Decision(Descent[System]):
    """One search. It gives an absurd constraint, or None if it is stuck, or raises `Satisfiable`.

    A `thorough` one goes back on its choices. `first` takes the place of elimination once the equations are solved,
    and `last` is tried where elimination is stuck. With `roots_first`, a root is squared away before the equation that
    defines it is solved for another variable.
    """

    def __init__(
        self,
        session: Session,
        thorough: bool = False,
        first: Method | None = None,
        last: Method | None = None,
        roots_first: bool = True,
    ) -> None:
        super().__init__(MAX_DEPTH)
        self.session, self.thorough, self.first, self.last = session, thorough, first, last
        self.roots_first = roots_first

    def _go_on(self, system: System) -> Constraint | None:
        constraints, slots = system.constraints, system.slots
        self.session.spend(3 * len(slots))
        if free := [slot for slot in slots if elimination.unbounded(system, slot)]:
            constraints = [c for c in constraints if c.degrees.keys().isdisjoint(free)]
        if not constraints:
            raise Satisfiable
        if free:
            return self.refute(system.replaced, constraints)
        if solving := sorted(choices.by_equations(system, self.roots_first), key=_by_cost):
            if self.first and solving[0].squaring and (absurd := self.session.within(FIRST_WORK, self.first, system)):
                return absurd
            return self._any_of(system, solving, 2)[0]
        if reducible := next((c for c in constraints if len(c.factors) > 1 or c.factors[0][1] > 1), None):
            return self._by_factors(system, reducible)
        if len(slots) == 1 and any(c.order[0] > 1 for c in constraints):
            return by_cones(system)
        for c in constraints:
            if c.order[0] > 2 and (absurd := by_binomials(system, c)):
                return absurd
        if self.first:
            return self.first(system)
        absurd, tries = self._any_of(system, sorted(choices.by_inequalities(system), key=_by_cost), MAX_TRIES)
        if absurd or (tries and not (self.thorough and self.depth < 4)):
            return absurd
        return (self.last and self.last(system)) or by_cones(system)

    def _any_of(self, system: System, options: Iterable[Choice], most: int) -> tuple[Constraint | None, int]:
        """The result, and how many of the choices could be followed."""
        tries = 0
        for choice in options:
            if (absurd := self._follow(system, choice)) is not False:
                tries += 1
                if absurd or tries >= (most if self.thorough else 1):
                    return absurd, tries
        return None, tries

    def _follow(self, system: System, choice: Choice) -> Constraint | Literal[False] | None:
        """False if the step does not apply."""
        try:
            rest = choice.step()
        except Undecided as needed:
            return self._decide(system, needed.args[0], system.without(choice.slot))
        if not isinstance(rest, Either):
            return rest is not None and self.refute(system.replaced, rest)
        absurd = self.refute(system.replaced, [*rest.shared, rest.case])
        if not absurd or rest.case not in absurd.cases:
            return absurd
        return self.refute(system.replaced, rest.shared + rest.otherwise(denied(rest.case, absurd)))

    def _by_factors(self, system: System, c: Constraint) -> Constraint | None:
        others = [other for other in system.constraints if other is not c]
        if (pieces := system.replaced(others).without_known_factors(c)) is not None:
            return self.refute(system.replaced, others + pieces)
        if c.op == "gt" and len(c.factors) == 1 and c.factors[0][1] == 2:
            with suppress(Satisfiable):  # It only says that the factor is not 0, which seldom matters.
                if (absurd := self.refute(system.replaced, others)) or not self.thorough:
                    return absurd
        return self._decide(system, c.poly, others)

    def _decide(self, system: System, p: Polynomial, grounds: list[Constraint]) -> Constraint | None:
        """Go on with more known about the sign of a factor of p: from a few of the grounds, or by cases."""
        signs = [(factor, system.sign(factor)) for factor, _ in p.factor()[1]]
        open_signs = [(factor, found) for factor, found in signs if not found or found.op == "ge"]
        if not open_signs:
            return None
        factor, weak = min(open_signs, key=lambda pair: (pair[1] is not None, pair[0].total_degree(), len(pair[0])))
        case = Constraint(weak.poly if weak else factor, "gt")
        near = [c for c in grounds if c.order[0] == 1 or c.degrees.keys() <= case.degrees.keys()]
        if case.order[0] > 1 or not all(
            system.chart.has_as_slack(c) or len(c.degrees) == 1 == c.order[0] for c in near
        ):
            for doubt in [case.denial()] if weak else [case, Constraint(-factor, "gt")]:
                if absurd := self.session.within(SIGN_WORK, self._quickly, system, [*near, doubt]):
                    return self.refute(system.knowing, denied(doubt, absurd)) if doubt in absurd.cases else absurd
        absurd = self.refute(system.knowing, case, case)
        if not absurd or case not in absurd.cases:
            return absurd
        other = denied(case, absurd)
        return self.refute(system.knowing, other, other)

    def _quickly(self, system: System, constraints: list[Constraint]) -> Constraint | None:
        aside = Decision(self.session)
        aside.depth = self.depth
        with suppress(Satisfiable):
            return aside.refute(system.replaced, constraints)
        return None
