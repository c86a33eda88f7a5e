"""Constraints that real numbers meet and integers may not: cases between neighbouring integers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from derive.prover.engines.algebra.choices import by_equations, by_inequalities
from derive.prover.engines.algebra.constraints import Constraint, Polynomial, coefficients, constant_of, denied
from derive.prover.engines.algebra.elimination import Undecided, reduced
from derive.prover.engines.algebra.integers import unit_of
from derive.prover.engines.algebra.systems import Contradiction, System

MAX_RANGE, MAX_CUTS, MAX_GUESSES = 12, 40, 2
Refute = Callable[[System], Constraint | None]


def by_branching(system: System, refute: Refute) -> Constraint | None:
    """`refute` works in the reals, and has failed on this system."""
    try:
        return _branch(in_integers(system), refute, MAX_GUESSES, MAX_CUTS)
    except Contradiction as found:
        return found.args[0]


def _branch(system: System, refute: Refute, guesses: int, cuts: int) -> Constraint | None:
    def under(case: Constraint, guesses: int | None) -> Constraint | None:
        try:
            narrower = in_integers(system.replaced([*system.constraints, case]))
        except Contradiction as found:
            return found.args[0]
        return refute(narrower) or (None if guesses is None else _branch(narrower, refute, guesses, cuts - 1))

    def both_sides(case: Constraint, guesses: int) -> Constraint | None:
        absurd = under(case, guesses)
        return under(denied(case, absurd), guesses) if absurd and case in absurd.cases else absurd

    if not cuts:
        return None
    if (cut := next(_open(system, _forced_cuts(system)), None)) is not None:
        return both_sides(Constraint(cut, "ge"), guesses)
    options = list(_open(system, _small_cuts(system)))
    for case in (side for cut in options for side in (Constraint(cut, "ge"), Constraint(-cut, "gt"))):
        if absurd := under(case, None):
            return under(denied(case, absurd), guesses) if case in absurd.cases else absurd
    return both_sides(Constraint(options[0], "ge"), guesses - 1) if options and guesses else None


def in_integers(system: System) -> System:
    """Without the variables that can go at no loss: the real ones, and the integers that an equation gives."""
    for choice in sorted([*by_equations(system), *by_inequalities(system)], key=lambda choice: choice.cost):
        slot = choice.slot
        equation = next((c for c in system.holding(slot) if c.op == "eq" and system.may_solve(c, slot)), None)
        with suppress(Undecided):
            rest = (equation and reduced(system, equation, slot)) if slot in system.integers else choice.step()
            if isinstance(rest, list) and not any(slot in c.degrees for c in rest):
                return in_integers(system.replaced(rest))
    return system


def _open(system: System, cuts: Iterator[Polynomial]) -> Iterator[Polynomial]:
    """The cuts p >= 0 that are not plainly true or false."""
    for cut in cuts:
        if not any((sign := system.sign(p)) and (sign.op == "eq" or sign.poly == p) for p in (cut, -cut - 1)):
            yield cut


def _forced_cuts(system: System) -> Iterator[Polynomial]:
    """Within a short range that two constraints leave, and beside the roots of a constraint on one integer."""
    whole = [c for c in system.constraints if c.degrees.keys() <= system.integers]
    ranges = []
    for a, b in combinations([c for c in whole if c.op != "eq"], 2):
        low, high = a.poly / unit_of(a.poly), b.poly / unit_of(b.poly)
        if (width := low + high).is_constant() and constant_of(width) <= MAX_RANGE:
            ranges.append((a.order[0], constant_of(width), low))
    for _, width, low in sorted(ranges, key=lambda found: found[:2]):
        yield low - (width / 2).ceil()
    for c in whole:
        if len(c.degrees) == 1 and c.order[0] > 1:
            (slot,) = c.degrees
            yield from (system.ring.gen(slot) - k for k in _above_the_roots(c.poly, slot))


def _above_the_roots(p: Polynomial, slot: int) -> list[int]:
    from flint import fmpq_poly

    roots = fmpq_poly([constant_of(part) for part in coefficients(p, slot)]).complex_roots()
    return [int(root.real.mid().floor().mid().unique_fmpz() or 0) + 1 for root, _ in roots if root.imag == 0]


def _small_cuts(system: System) -> Iterator[Polynomial]:
    integers = [system.ring.gen(slot) for slot in system.slots if slot in system.integers]
    forms = [*integers, *[x - y for x, y in combinations(integers, 2)], *[x + y for x, y in combinations(integers, 2)]]
    for c in system.constraints:
        for slot, degree in c.degrees.items():
            if degree == 2 and c.order[0] == 2 and c.degrees.keys() <= system.integers:
                forms.append((slope := c.poly.derivative(slot)) / unit_of(slope))
    for form in forms[:12]:
        yield from (form, form - 1)
