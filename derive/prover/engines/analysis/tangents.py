"""Removing a logarithm or an exponential by its tangent, and leaving out a part that is nonnegative by itself."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis.cases import by_sign_of
from derive.prover.engines.analysis.region import Attempt, Goal, Region
from derive.prover.engines.analysis.shapes import by_exponent, line, transcendentals

MAX_ATOMS, MAX_ATTEMPTS = 6, 3


def by_parts(region: Region, goal: Goal) -> Iterator[Attempt]:
    parts = [coefficient * o.exp(u) for u, coefficient in by_exponent(goal.p).items()]
    parts += [found[0] * as_poly(a) for a in goal.p.atoms() if a.op == "log" and a.free and (found := line(goal.p, a))]
    for part in parts:
        if part != goal.p and transcendentals(part) and region.plausible(part) and region.likely(goal.p - part):
            yield partial(_sum_of, region, goal, part)
            return


def _sum_of(region: Region, goal: Goal, part: Poly) -> Fact | None:
    first = (goal.strict and region.show(Goal(part, True))) or region.show(Goal(part))
    rest = first and region.show(Goal(goal.p - part, goal.strict and first.formula.op != "gt"))
    if first and rest:
        return follows(goal.formula, first, rest)
    # Each part may vanish, but not where the other does.
    coefficient = next(iter(by_exponent(part).values()))
    if first and goal.strict and first.formula.op != "gt" and not transcendentals(coefficient):
        return by_sign_of(region, coefficient, goal.formula, partial(Region.show, goal=goal))
    return None


def _gaps(p: Poly, atom: Node, sign: int) -> Iterator[tuple[str, Poly, Poly, Poly]]:
    """(lemma, x, y, the gap that it calls nonnegative): tangents at 1 or 0, or at the argument of a like term."""
    u = atom.args[0]
    others = [a.args[0] for a in p.atoms() if a.op == atom.op and a is not atom]
    if atom.op == "log":
        parts = [Poly({m: c}) for m, c in u.terms.items() if c > 0 and any(a.op == "exp" for a in m)]
        for v in (ONE, *others, *parts):
            x, y = (u, v) if sign < 0 else (v, u)
            yield "log_tangent_at", x, y, o.log(y) + x * o.inverse(y) - 1 - o.log(x)
    elif sign > 0:
        for v in (ZERO, *others):
            yield "exp_tangent_at", u, v, o.exp(u) - o.exp(v) * (u - v + 1)


def by_last_tangent(region: Region, goal: Goal) -> Iterator[Attempt]:
    """A tangent that leaves no exponential or logarithm."""
    return _attempts(region, goal, last=True)


def by_tangents(region: Region, goal: Goal) -> Iterator[Attempt]:
    return _attempts(region, goal, last=False)


def _attempts(region: Region, goal: Goal, last: bool) -> Iterator[Attempt]:
    atoms, options = [a for a in goal.p.atoms() if a.op in ("exp", "log") and a.free], {}
    for atom in atoms if len(atoms) <= (2 if last else MAX_ATOMS) else ():
        if (found := line(goal.p, atom)) and len(signs := region.signs(found[0]) - {0}) == 1:
            weight = found[0] * (sign := signs.pop())
            for name, x, y, gap in _gaps(goal.p, atom, sign):
                rest = goal.p - weight * gap
                if bool(transcendentals(rest)) != last and region.plausible(rest):
                    options[rest] = partial(_by_tangent, region, goal, name, x, y, weight, gap)
    for rest in sorted(options, key=lambda rest: len(transcendentals(rest)))[:MAX_ATTEMPTS]:
        if region.likely(rest):
            yield options[rest]


def _by_tangent(region: Region, goal: Goal, name: str, x: Poly, y: Poly, weight: Poly, gap: Poly) -> Fact | None:
    nonnegative = region.show(Goal(weight))
    tangent = nonnegative and region.rule(name, x=x, y=y)
    rest = tangent and region.show(Goal(goal.p - weight * gap, goal.strict))
    if not (nonnegative and tangent and rest):
        return None
    return follows(goal.formula, rest, times(Positive(weight, False, nonnegative), Positive(gap, False, tangent)).fact)
