"""Constraints of any degree: divide space into cones until, in each, one of them has only negative coefficients.

A cone is given by one more nonnegative linear form than there are variables, the number 1 being a combination of
them. Cutting along the difference of two forms is bisection in one variable, and ordering the variables in several.
It ends where the constraints are far from a solution, or touch one only at rational points that are corners enough.
"""

from __future__ import annotations

from itertools import combinations
from math import hypot
from typing import NamedTuple

from derive.prover.engines.algebra.charts import nonnegative_sum
from derive.prover.engines.algebra.constraints import (
    Constraint,
    Number,
    Polynomial,
    denied,
    positive_constant,
    ring,
    squared,
    to_number,
    total,
    weakly,
)
from derive.prover.engines.algebra.systems import Satisfiable, System

MAX_DEPTH, MAX_TERMS = 80, 1500


class Cone(NamedTuple):
    """Coordinate k stands for the polynomial of `walls[k]`. `one` and each of `forms` are written in these."""

    walls: dict[int, Constraint]
    one: Polynomial
    forms: list[tuple[Constraint, Polynomial]]
    corners: tuple[tuple[float, ...], ...] = ()

    def moved(self, k: int, image: Polynomial, wall: Constraint | None) -> Cone:
        images = [*self.one.context().gens()]
        images[k] = image
        walls = {**self.walls, k: wall} if wall else self.walls
        return Cone(
            walls, self.one.compose(*images), [(c, form.compose(*images)) for c, form in self.forms], self.corners
        )

    def half(self, i: int, j: int, ratio: Number, wall: Constraint) -> Cone:
        """The part where coordinate i exceeds `ratio` times coordinate j, by as much as the wall says."""
        gen = self.one.context().gen
        weight = float(min(ratio, 2**10))  # The corners only guide the cuts, and must not overflow.
        corner = [x * weight + y for x, y in zip(self.corners[i], self.corners[j], strict=True)]
        return self.moved(i, gen(i) + gen(j) * ratio, wall)._replace(
            corners=(*self.corners[:j], tuple(corner), *self.corners[j + 1 :])
        )


def by_cones(system: System) -> Constraint | None:
    slots = system.slots
    if not (size := len(slots)):
        raise Satisfiable
    space = ring(size + 1)
    walls, forms = {size: positive_constant(system.ring.constant(1))}, []
    steps = dict.fromkeys(slots, 1)
    for k, slot in enumerate(slots):
        if all(exponents[slot] % 2 == 0 for c in system.holding(slot) for exponents in c.poly.monoms()):
            walls[k], steps[slot] = squared(system.ring.gen(slot)), 2  # Only its square matters.
    for c in sorted(system.constraints, key=lambda c: c.order):
        terms = [
            ([exponents[slot] // step for slot, step in steps.items()], value) for exponents, value in c.poly.terms()
        ]
        degree = max(sum(exponents) for exponents, _ in terms)
        form = space.from_dict({(*exponents, degree - sum(exponents)): value for exponents, value in terms})
        forms += [(weakly(c), form), (weakly(total((-1, c))), -form)] if c.op == "eq" else [(c, form)]
    return _walled(system, slots, Cone(walls, space.gen(size), forms))


def _walled(system: System, slots: list[int], cone: Cone) -> Constraint | None:
    """Gives each coordinate a wall: a linear constraint if there is one, and else each sign of its variable."""
    free = [k for k in range(len(slots)) if k not in cone.walls]
    if not free:
        axes = tuple(tuple(float(i == j) for j in cone.walls) for i in cone.walls)
        return _refuted(system, cone._replace(corners=axes), 0)
    gen = cone.one.context().gen
    for c, form in cone.forms:
        for k in free if form.total_degree() == 1 else ():
            if slope := form.derivative(k):
                return _walled(system, slots, cone.moved(k, gen(k) + (gen(k) - form) / slope, c))
    k = free[0]
    absurd = _walled(system, slots, cone.moved(k, gen(k), case := Constraint(system.ring.gen(slots[k]), "ge")))
    if not absurd or case not in absurd.cases:
        return absurd
    return _walled(system, slots, cone.moved(k, -gen(k), denied(case, absurd)))


def _refuted(system: System, cone: Cone, depth: int) -> Constraint | None:
    size = sum([len(form) for _, form in cone.forms])
    system.session.spend(8 + size * len(cone.walls) // 4)
    open_forms = []
    for c, form in cone.forms:
        values = form.coeffs()
        if max(values) < 0 and (absurd := _negative(cone, c, form)):
            system.session.spend(len(form))
            return absurd
        if min(values) < 0:
            open_forms.append((c, form))
    if _has_solution(cone, open_forms):
        raise Satisfiable
    if depth >= MAX_DEPTH or size > MAX_TERMS or not (cut := _cut(cone, open_forms, depth)):
        return None
    i, j, ratio = cut
    case = Constraint(cone.walls[i].poly - cone.walls[j].poly * ratio, "ge")
    absurd = _refuted(system, cone.half(i, j, ratio, case), depth + 1)
    if not absurd or case not in absurd.cases:
        return absurd
    inverse = to_number(1) / ratio
    return _refuted(system, cone.half(j, i, inverse, total((inverse, denied(case, absurd)))), depth + 1)


def _negative(cone: Cone, c: Constraint, form: Polynomial) -> Constraint | None:
    """An absurd constraint, from one whose coefficients are all negative."""
    walls, margin = cone.walls, 0
    strict = any(all(walls[k].op == "gt" for k, e in enumerate(exponents) if e) for exponents in form.monoms())
    if c.op != "gt" and not strict:
        unit = cone.one ** form.total_degree()
        if (margin := min([-form[exponents] / value for exponents, value in unit.terms() if value > 0])) <= 0:
            return None
        form = form + unit * margin

    def reason() -> Constraint:
        return total((1, c), (1, nonnegative_sum(-form, walls, c.poly.context()))) if form else c

    return Constraint(c.poly.context().constant(-margin), "ge" if margin else "gt", "later", reason)


def _corners(form: Polynomial) -> list[Number]:
    """The values where one coordinate is 1 and the others are 0."""
    size, degree = form.context().nvars(), form.total_degree()
    return [form[(0,) * k + (degree,) + (0,) * (size - k - 1)] for k in range(size)]


def _has_solution(cone: Cone, open_forms: list[tuple[Constraint, Polynomial]]) -> bool:
    """Whether the constraints that are still in doubt hold near a corner, or are one equation that changes sign."""
    if min(cone.one.coeffs()) < 0:
        return False
    corners = [_corners(form) for _, form in open_forms]
    if len(open_forms) == 2 and open_forms[0][1] == -open_forms[1][1]:
        return min(corners[0]) < 0 < max(corners[0])
    return any(all(values[k] > 0 for values in corners) for k in cone.walls)


def _cut(cone: Cone, open_forms: list[tuple[Constraint, Polynomial]], depth: int) -> tuple[int, int, Number] | None:
    """Two coordinates, and the ratio between them at which to cut."""
    for form in [cone.one, *[form for _, form in open_forms if form.total_degree() == 1]]:
        values = _corners(form)
        i, j = values.index(max(values)), values.index(min(values))
        if values[i] > 0 > values[j]:
            return i, j, -values[j] / values[i]
    doubtful = [form for _, form in open_forms if max(form.coeffs()) > 0]
    if not doubtful:
        return None
    form = min(doubtful, key=lambda form: (sum(value > 0 for value in _corners(form)), _positive_share(form)))
    supports = {tuple([k for k, e in enumerate(exponents) if e]) for exponents, value in form.terms() if value > 0}
    used = [k for k, degree in enumerate(form.degrees()) if degree]
    edges = {edge for support in supports for edge in combinations(support, 2)}
    edges |= {(min(k, *s), max(k, *s)) for s in supports if len(s) == 1 for k in used if k not in s}
    if not edges:
        return None
    # Mostly the cut that helps most, but now and then the longest edge, so that the cones shrink.
    greedy = depth % 4 < 3 and len(edges) > 1
    i, j = min(sorted(edges), key=lambda edge: (greedy and _left_after(form, *edge), _nearness(cone, *edge)))
    if len(used) == 2 and depth > 3 and (dip := _dip(form, i)):
        return i, j, dip
    values = _corners(form)
    if not values[i] or not values[j]:
        return i, j, 1
    ratio = abs(values[j] / values[i])  # Its root is the geometric mean of the roots on that edge.
    bits = int((ratio.numerator.bit_length() - ratio.denominator.bit_length()) / int(form.total_degree()))
    return i, j, to_number(2) ** bits if abs(bits) > 2 else 1


def _left_after(form: Polynomial, i: int, j: int) -> int:
    """How many positive coefficients the two halves would have."""
    gens, count = form.context().gens(), 0
    for k in (i, j):
        half = form.compose(*gens[:k], gens[i] + gens[j], *gens[k + 1 :])
        count += sum([value > 0 for value in half.coeffs()])
    return count


def _nearness(cone: Cone, i: int, j: int) -> float:
    """The cosine of the angle between two corners."""
    a, b = cone.corners[i], cone.corners[j]
    return sum([x * y for x, y in zip(a, b, strict=True)]) / hypot(*a) / hypot(*b)


def _dip(form: Polynomial, i: int) -> Number | None:
    """For a form in two coordinates: the ratio at which it all but vanishes, where two roots are nearly real."""
    from flint import fmpq_poly

    values = {int(exponents[i]): value for exponents, value in form.terms()}
    roots = fmpq_poly([values.get(k, 0) for k in range(max(values) + 1)]).complex_roots()
    near = next((root.real for root, _ in roots if 0 < 16 * root.imag < root.real), None)
    return near and to_number(2) ** int(near.mid().man_exp()[1]) * near.mid().man_exp()[0]


def _positive_share(form: Polynomial) -> Number:
    values = form.coeffs()
    return sum([value for value in values if value > 0]) / sum(map(abs, values))
