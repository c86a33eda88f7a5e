"""Refuting a system of polynomial constraints, by removing its variables one at a time, the cheapest first.

It splits into cases on the signs of factors and of coefficients. Where every variable has too high a degree, it looks
for a sum of squares, and then orders the variables. It is complete for one variable, and stops at its budget.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from derive.prover.algebra import elimination
from derive.prover.algebra.binomials import by_binomials
from derive.prover.algebra.cones import by_cones
from derive.prover.algebra.constraints import Constraint, Polynomial, denied
from derive.prover.algebra.elimination import Undecided, leading
from derive.prover.algebra.systems import Contradiction, Satisfiable, System, TooComplex
from derive.prover.session import Session

MAX_DEPTH, SIGN_WORK = 150, 400
Method = Callable[[System], Constraint | None]
Step = Callable[[], list[Constraint] | None]


class Decision:
    """One search. A `thorough` one goes back on its choices, and uses the costly methods.

    `first` takes the place of elimination once the equations are solved, and `last` is tried where that is stuck.
    """

    def __init__(
        self, session: Session, thorough: bool, last: Method | None = None, first: Method | None = None
    ) -> None:
        self.session, self.thorough = session, thorough
        self.first, self.last = first, last
        self.depth = 0

    def refute(self, make: Callable[[], System]) -> Constraint | None:
        """An absurd constraint, or None if the search is stuck."""
        if self.depth >= MAX_DEPTH:
            return None
        self.depth += 1
        try:
            return self._refute(make())
        except Contradiction as found:
            return found.args[0]
        except TooComplex:
            return None
        finally:
            self.depth -= 1

    def _refute(self, system: System) -> Constraint | None:
        self.session.spend(2 * len(system.slots))
        if not system.constraints:
            raise Satisfiable
        if free := [slot for slot in system.slots if elimination.unbounded(system, slot)]:
            rest = [c for c in system.constraints if c.degrees.keys().isdisjoint(free)]
            return self.refute(partial(system.replaced, rest))
        if solved := min(_equations(system), key=lambda option: option[0], default=None):
            return self._take(system, solved[1], solved[2])
        for c in system.constraints:
            if c.op == "gt" and len(c.factors) == 1 and c.factors[0][1] == 2 and not self.thorough:
                with suppress(Satisfiable):  # It only says that the factor is not 0, which seldom matters.
                    return self.refute(
                        partial(system.replaced, [other for other in system.constraints if other is not c])
                    )
            if len(c.factors) > 1 or c.factors[0][1] > 1:
                others = [other for other in system.constraints if other is not c]
                if (pieces := system.replaced(others).without_known_factors(c)) is not None:
                    return self.refute(partial(system.replaced, others + pieces))
                return self._decide(system, c.poly, others)
        if len(system.slots) == 1 and _degrees(system, system.slots[0])[-1] > 1:
            return by_cones(system)
        for c in system.constraints:
            if c.order[0] > 2 and (absurd := by_binomials(system, c)):
                return absurd
        if self.first:
            return self.first(system)
        tries = 0
        for slot, step in _eliminations(system):
            try:
                if (rest := step()) is None:
                    continue
                found = self.refute(partial(system.replaced, rest))
            except Undecided as needed:
                found = self._settle(system, slot, needed.args[0])
            tries += 1
            if found or not self.thorough:
                return found
            if tries == 2:
                break
        return self._by_parts(system) if not tries or self.depth < 4 else None

    def _take(self, system: System, slot: int, step: Step) -> Constraint | None:
        try:
            rest = step() or []
        except Undecided as needed:
            return self._settle(system, slot, needed.args[0])
        return self.refute(partial(system.replaced, rest))

    def _settle(self, system: System, slot: int, p: Polynomial) -> Constraint | None:
        if rest := elimination.without_vanishing_lead(system, slot):
            return self.refute(partial(system.replaced, rest))
        return self._decide(system, p, system.without(slot))

    def _decide(self, system: System, p: Polynomial, grounds: list[Constraint]) -> Constraint | None:
        """Go on with more known about the sign of a factor of p: from a few of the grounds, or by cases."""
        signs = [(factor, system.sign(factor)) for factor, _ in p.factor()[1]]
        open_signs = [(factor, found) for factor, found in signs if not found or found.op == "ge"]
        if not open_signs:
            return None
        factor, weak = min(open_signs, key=lambda pair: (pair[1] is not None, pair[0].total_degree(), len(pair[0])))
        case = Constraint(weak.poly if weak else factor, "gt")
        near = [c for c in grounds if c.poly.total_degree() == 1 or c.degrees.keys() <= case.degrees.keys()]
        for doubt in [case.denial()] if weak else [case, Constraint(-factor, "gt")]:
            if absurd := self.session.within(SIGN_WORK, self._quickly, system, [*near, doubt]):
                known = _denied(doubt, absurd)
                return self.refute(partial(system.knowing, known)) if known else absurd
        return self._split(system, case)

    def _quickly(self, system: System, constraints: list[Constraint]) -> Constraint | None:
        aside = Decision(self.session, thorough=False)
        aside.depth = self.depth
        try:
            return aside.refute(partial(system.replaced, constraints))
        except Satisfiable:
            return None

    def _split(self, system: System, case: Constraint) -> Constraint | None:
        absurd = self.refute(partial(system.knowing, case, case))
        if not absurd or not (other := _denied(case, absurd)):
            return absurd
        return self.refute(partial(system.knowing, other, other))

    def _by_parts(self, system: System) -> Constraint | None:
        """Nothing can be eliminated."""
        parts = _components(system.constraints)
        if len(parts) > 1:
            satisfiable = 0
            for part in parts:
                try:
                    if found := self.refute(partial(system.replaced, part)):
                        return found
                except Satisfiable:
                    satisfiable += 1
            if satisfiable == len(parts):
                raise Satisfiable
            return None
        return (self.last and self.last(system)) or by_cones(system)


def _denied(case: Constraint, absurd: Constraint) -> Constraint | None:
    """The opposite of the case, unless the refutation did without it."""
    return denied(case, absurd) if case in absurd.cases else None


def _degrees(system: System, slot: int) -> list[int]:
    return sorted([c.degrees[slot] for c in system.holding(slot)])


def _doubt(system: System, p: Polynomial) -> int:
    """How much splitting into cases the sign of a coefficient will take."""
    found = system.sign(p)
    return 3 if not found else 1 if found.op == "ge" else 0


def _equations(system: System) -> Iterator[tuple[tuple, int, Step]]:
    """(cost, slot, step) for each way to use an equation: solving it, or lowering the degree of other constraints."""
    for c in system.constraints:
        for slot, degree in c.degrees.items() if c.op == "eq" else ():
            others = [other.degrees[slot] for other in system.holding(slot) if other is not c]
            lead = leading(c, slot)
            if degree == 1:
                reciprocal = not lead.is_constant() and (c.poly - lead * system.ring.gen(slot)).is_constant()
                cost = (0, not reciprocal, _doubt(system, lead), slot in system.integers, max(others, default=0), -slot)
            elif slot == max(c.degrees) and max(others, default=0) >= degree and not _doubt(system, lead):
                cost = (1, True, 0, False, degree, -slot)
            else:
                continue
            yield cost, slot, partial(elimination.reduced, system, c, slot)


def _eliminations(system: System) -> Iterator[tuple[int, Step]]:
    options: list[tuple[float, int, Step]] = []
    for slot in system.slots:
        holding = system.holding(slot)
        degrees = _degrees(system, slot)
        size = sum([len(c.poly) for c in holding]) / 50 + 6 * (slot in system.integers) - slot / 100
        doubt = sum([_doubt(system, leading(c, slot)) for c in holding])
        if all(c.op != "eq" for c in holding) and degrees[0] == 1:
            # The pairs of bounds multiply the degrees of the other variables, unless the slopes are constant.
            growth = sum([int(leading(c, slot).total_degree()) for c in holding]) * len(holding) / 4
            cost = len(holding) ** 2 / 4 + doubt + growth + size + 2 * (degrees[-1] - 1)
            options.append((cost, slot, partial(elimination.paired, system, slot)))
        if degrees[-1] == 2 and degrees.count(2) == 1:
            q = next(c for c in holding if c.degrees[slot] == 2)
            cost = 3 + 2 * len(holding) + doubt + size - 4 * (q.op == "eq")
            options.append((cost, slot, partial(_without_quadratic, system, q, slot)))
    for _, slot, step in sorted(options, key=lambda option: option[0]):
        yield slot, step


def _without_quadratic(system: System, q: Constraint, slot: int) -> list[Constraint]:
    rest = system.without(slot)
    for c in elimination.by_quadratic(system, q, slot):
        system.replaced([*rest, c])  # A contradiction here spares the cases that the next bound would need.
        rest.append(c)
    return rest


def _components(constraints: list[Constraint]) -> list[list[Constraint]]:
    """The groups that share no variable, the smallest first."""
    groups: list[tuple[set[int], list[Constraint]]] = []
    for c in constraints:
        slots, members = set(c.degrees), [c]
        for group in [group for group in groups if not slots.isdisjoint(group[0])]:
            groups.remove(group)
            slots, members = slots | group[0], group[1] + members
        groups.append((slots, members))
    return [members for slots, members in sorted(groups, key=lambda group: len(group[0]))]
