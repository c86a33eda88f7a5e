"""Removing one variable from a system, so that what is left has a solution just if the system has one.

An equation of degree one is solved. Inequalities that are linear or monotone are paired, as by Fourier and Motzkin.
One quadratic among linear bounds gives its discriminant and its values at the bounds. Each step needs the signs of
some coefficients, and raises `Undecided` for the first that is not known.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive.prover.engines.algebra.constraints import (
    Constraint,
    Polynomial,
    by_denial,
    coefficients,
    constant_of,
    divided,
    positive_constant,
    power,
    squared,
    total,
    weakly,
)
from derive.prover.engines.algebra.systems import System


class Undecided(Exception):
    """The step needs to know more about the sign of the polynomial in `args`."""


class Either(NamedTuple):
    """The shared constraints hold together with the case, or else with what `otherwise` makes of its failure."""

    shared: list[Constraint]
    case: Constraint
    otherwise: Callable[[Constraint], list[Constraint]]


def leading(c: Constraint, slot: int) -> Polynomial:
    return c.poly // c.poly.context().gen(slot) ** c.degrees[slot]


def _strict_sign(system: System, p: Polynomial) -> Constraint:
    found = system.sign(p)
    if not found or found.op != "gt":
        raise Undecided(p)
    return found


def _divide(c: Constraint, divisor: Constraint, slot: int, lead: Constraint) -> tuple[Constraint, Polynomial]:
    """(m*c, q), where m is a power of `lead` and m*c - q*divisor has a lower degree than the divisor."""
    x, degree = c.poly.context().gen(slot), divisor.degrees[slot]
    side = 1 if leading(divisor, slot) == lead.poly else -1
    rest, quotient, count = c.poly, c.poly * 0, 0
    while (top := rest.degrees()[slot]) >= degree:
        share = (rest // x**top) * x ** (top - degree) * side
        exact, remainder = divmod(share, lead.poly)
        if remainder:
            rest, quotient, count, exact = rest * lead.poly, quotient * lead.poly, count + 1, share
        rest, quotient = rest - exact * divisor.poly, quotient + exact
    return c * power(lead, count) if count else c, quotient


def reduced(system: System, equation: Constraint, slot: int) -> list[Constraint]:
    """The other constraints, modulo the equation. It stays unless it is linear."""
    lead, degree = _strict_sign(system, leading(equation, slot)), equation.degrees[slot]
    rest = [equation] if degree > 1 else []
    for c in system.constraints:
        if c.degrees.get(slot, 0) < degree:
            rest.append(c)
        elif c is not equation:
            rest.append(modulo(c, equation, slot, lead))
    return rest


def modulo(c: Constraint, equation: Constraint, slot: int, lead: Constraint) -> Constraint:
    """The constraint with a lower degree in the slot than the equation, whose leading coefficient has this sign."""
    scaled, quotient = _divide(c, equation, slot, lead)
    return total((1, scaled), (1, equation.times(-quotient)))


def unbounded(system: System, slot: int) -> bool:
    """Whether the constraints on the variable all hold once it is large enough, or small enough."""
    up = down = True
    for c in system.holding(slot):
        found = c.op != "eq" and system.sign(lead := leading(c, slot))
        if not found or found.op != "gt":
            return False
        positive = found.poly == lead
        up, down = up and positive, down and positive == (c.degrees[slot] % 2 == 0)
        if not up and not down:
            return False
    return True


def paired(system: System, slot: int) -> list[Constraint] | None:
    """Each rising constraint with each falling one. None unless one of each pair is linear, and the other monotone."""
    sides: tuple[list[Constraint], list[Constraint]] = [], []
    for c in system.holding(slot):
        slope = c.poly.derivative(slot)
        found = system.sign(slope)
        if c.degrees[slot] == 1 and (not found or found.op == "eq"):
            raise Undecided(slope)
        if not found:
            return None
        sides[found.poly == slope].append(c)
    if not all(sides):
        for c in sides[0] + sides[1]:
            _strict_sign(system, leading(c, slot))
        return None
    rest = system.without(slot)
    for pair in ((a, b) for a in sides[0] for b in sides[1]):
        bound, c = sorted(pair, key=lambda c: (c.degrees[slot], leading(c, slot).total_degree()))
        if bound.degrees[slot] > 1:
            return None
        scaled, quotient = _divide(c, bound, slot, _strict_sign(system, leading(bound, slot)))
        weight = system.sign(quotient)
        if not weight or weight.poly == quotient:
            return None
        if weight.op != "gt" and (c.op, bound.op) == ("ge", "gt"):
            raise Undecided(quotient)
        rest.append(total((1, scaled), (1, weight * bound)))
    return rest


def by_quadratic(system: System, q: Constraint, slot: int) -> Iterator[Constraint]:
    """What replaces the constraints on the variable, of which q is quadratic and the others are linear inequalities."""
    curve = _strict_sign(system, a := leading(q, slot))
    convex = curve.poly == a
    bounds = [c for c in system.holding(slot) if c is not q]
    slopes = {c: _strict_sign(system, leading(c, slot)) for c in bounds}
    rises = {c: slopes[c].poly == leading(c, slot) for c in bounds}
    cup, cap = (q, None) if convex else (None, q)
    if q.op == "eq":
        cup, cap = cup or total((-1, q)), cap or total((-1, q))
    if cap:
        yield total((1, squared(cap.poly.derivative(slot))), (4, curve * cap))
    if cup and bounds:
        # A convex function keeps growing up to each bound that lies ahead.
        if not (trend := system.sign(derivative := cup.poly.derivative(slot))):
            raise Undecided(derivative)
        for c in [c for c in bounds if rises[c] != (trend.poly == derivative)]:
            slope, ahead = slopes[c], slopes[c] * trend
            yield total((1, slope * slope * cup), (1, ahead * c), (1, curve * c * c))
            if cap:
                yield total((1, ahead), (2, curve * c))
                bounds.remove(c)
    for c in bounds if cap else ():
        yield from _before_the_peak(system, cap, curve, c, slopes[c], slot)  # type: ignore[arg-type]
    for low, high in ((a, b) for a in bounds for b in bounds if rises[a] and not rises[b] and q.op != "eq"):
        yield total((1, slopes[high] * low), (1, slopes[low] * high))


def _before_the_peak(
    system: System, cap: Constraint, curve: Constraint, bound: Constraint, slope: Constraint, slot: int
) -> Iterator[Constraint]:
    """A concave function is no smaller at a bound that keeps the variable from its peak."""
    beta, alpha = coefficients(bound.poly, slot)
    c, b, a = coefficients(cap.poly, slot)
    value = (a * beta - b * alpha) * beta + c * alpha * alpha
    if (found := system.sign(value)) and found.poly == value and (found.op == "gt" or cap.op == bound.op == "ge"):
        return
    if not (found := system.sign(fall := 2 * a * beta - b * alpha)):
        raise Undecided(fall)
    if found.poly == fall or found.op == "eq":
        found = found if found.poly == fall else total((-1, found))
        yield total((1, slope * slope * cap), (1, found * bound), (1, curve * bound * bound))
    elif found.op == "ge" and bound.op == "gt":
        raise Undecided(fall)


def at_the_ends(system: System, low: Constraint, high: Constraint, c: Constraint, slot: int) -> Either | None:
    """A convex constraint that holds between two bounds, whose slopes are constant, holds at one of them."""
    slopes = [constant_of(leading(bound, slot)) for bound in (low, high)]
    a = leading(c, slot) if c.degrees[slot] == 2 else c.poly * 0
    curve = system.sign(a)
    if slopes[0] * slopes[1] > 0 or low.degrees[slot] > 1 or high.degrees[slot] > 1 or not curve or curve.poly != a:
        return None
    if c.op == "ge" and "gt" in (low.op, high.op):
        return None
    low, high = (total((1 / abs(slope), bound)) for slope, bound in zip(slopes, (low, high), strict=True))
    one, width = positive_constant(c.poly**0), total((1, low), (1, high))
    first, second = (c.poly - _divide(c, bound, slot, one)[1] * bound.poly for bound in (low, high))

    def at_the_other(failed: Constraint) -> list[Constraint]:
        def absurd(denial: Constraint) -> Constraint:
            rises = (divided(total((1, c), (1, end)), bound) for end, bound in ((failed, low), (denial, high)))
            return total(*[(1, rise) for rise in rises], (1, curve * width))

        return [by_denial(second, c.op, absurd)]

    return Either([*system.without(slot), width], Constraint(first, c.op), at_the_other)


def is_root(system: System, equation: Constraint, slot: int) -> bool:
    """Whether the equation gives just the square of a variable whose sign is known."""
    if equation.degrees[slot] != 2 or coefficients(equation.poly, slot)[1]:
        return False
    lead = system.sign(leading(equation, slot))
    return bool(lead and lead.op == "gt" and system.sign(system.ring.gen(slot)))


def without_root(system: System, equation: Constraint, slot: int) -> list[Constraint] | Either | None:
    """One inequality that is linear in the root, squared. With none left, the root only needs to exist."""
    x, lead = system.ring.gen(slot), _strict_sign(system, leading(equation, slot))
    if not (root := system.sign(x)) or root.op == "eq":
        return None
    c = next((c for c in system.holding(slot) if c is not equation and len(c.poly) + c.order[0] > 2), None)
    if c is None:
        return [*system.without(slot), modulo(root * root, equation, slot, lead)]
    rest = [root, *[other for other in system.constraints if other is not c]]
    plain, slope = coefficients(c.poly, slot)
    if not (weight := system.sign(slope)):
        raise Undecided(slope)
    term = weight * root
    if term.op == "eq" or term.poly != slope * x:
        freed = total((1, c), (1 if term.poly != slope * x else -1, term))
        return [*rest, freed, modulo(c * total((1, freed), (1, weakly(term))), equation, slot, lead)]
    return Either(
        rest,
        Constraint(plain, c.op),
        lambda failed: [modulo(c * total((1, c), (2, failed)), equation, slot, lead)],
    )
