"""Putting a bound in the place of an atom, wherever it stands in the goal.

The way down to the atom leads through sums, products and monotone functions, and the signs on that way say whether an
upper or a lower bound is wanted. The bounds come from the hypotheses, from tangents and from a table of classic
estimates. Only those are tried that leave a goal which holds at the points.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice, product
from typing import NamedTuple

from gmpy2 import mpq

from derive.kernel import Fact, combine, instantiate
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import LINEAR
from derive.prover.core.shapes import collected, is_linear, line, outer_atoms, size, transcendentals
from derive.prover.core.signs import Positive, compare, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import poly_of
from derive.prover.engines.analysis.hypotheses import bounds, stated_bounds
from derive.prover.engines.analysis.region import Inequality, Region, Trial

LOWER, UPPER = 1, -1
MAX_ATOMS, MAX_OPTIONS, MAX_ATTEMPTS = 8, 12, 3
_U = variable("#argument")


class StandIn(NamedTuple):
    """A bound on a term. `prove` shows that the gap between the two is nonnegative."""

    poly: Poly
    prove: Callable[[], Positive | None]


Lookup = Callable[[Node, int], StandIn | None]
Source = Callable[[Node, int], Iterable[StandIn]]


def _estimate(region: Region, p: Poly, side: int, atoms: set[Node], lookup: Lookup) -> StandIn | None:
    """A bound on p from the bounds on these atoms, one factor at a time. None if it changes nothing."""
    total, steps = ZERO, []
    for monomial, done in collected(p, lambda a: not atoms.isdisjoint(outer_atoms(as_poly(a)))).items():
        for k, atom in enumerate(monomial):
            sign = region.side_of(weight := done * poly_of(monomial[k + 1 :]))
            step = sign and _of_atom(region, atom, side * sign, atoms, lookup)
            steps += [(weight * sign, step)] if step else []
            done *= step.poly if step else as_poly(atom)
        total += done
    region.session.spend(2 + len(p.terms) + 2 * len(steps))

    def prove() -> Positive | None:
        gaps = []
        for weight, step in steps:
            if not ((gap := step.prove()) and (factor := region.nonnegative(weight, gap.strict))):
                return None
            gaps.append(times(factor, gap))
        return _gap((p - total) * side, any(gap.strict for gap in gaps), *[gap.fact for gap in gaps])

    return StandIn(total, prove) if steps else None


def _gap(p: Poly, strict: bool, *facts: Fact | None) -> Positive | None:
    fact = all(facts) and follows(compare(p, strict), *filter(None, facts))
    return Positive(p, strict, fact) if fact else None


def _of_atom(region: Region, atom: Node, side: int, atoms: set[Node], lookup: Lookup) -> StandIn | None:
    if atom in atoms:
        return lookup(atom, side)
    this, u = as_poly(atom), atom.args[0]
    if atom.op == "power":
        inner = _estimate(region, o.exp(atom.args[1] * o.log(u)), side, atoms, lookup)
        return inner and StandIn(inner.poly, partial(_of_power, region, atom, side, inner))
    if atom.op == "max":
        parts = [_estimate(region, argument, side, atoms, lookup) for argument in atom.args]
        larger = o.maximum(*[part.poly if part else old for part, old in zip(parts, atom.args, strict=True)])
        return StandIn(larger, partial(_of_max, region, (this - larger) * side, parts)) if any(parts) else None
    falling = atom.op == "inverse"
    if atom.op == "abs" or not (inner := _estimate(region, u, -side if falling else side, atoms, lookup)):
        return None
    new = o.BUILD[atom.op](inner.poly)

    def prove() -> Positive | None:
        if not (gap := inner.prove()):
            return None
        x, y = (inner.poly, u) if (side == LOWER) != falling else (u, inner.poly)
        if falling and region.side_of(u) < 0:
            x, y = -y, -x
        name = f"{atom.op}_strictly_monotone" if gap.strict else f"{atom.op}_monotone"
        return _gap((this - new) * side, gap.strict, region.rule(name, gap.fact, x=x, y=y))

    return StandIn(new, prove)


def _of_power(region: Region, atom: Node, side: int, inner: StandIn) -> Positive | None:
    equal = region.rule("power_positive_base", x=atom.args[0], y=atom.args[1])
    gap = equal and inner.prove()
    return gap and _gap((as_poly(atom) - inner.poly) * side, gap.strict, equal, gap.fact)


def _of_max(region: Region, difference: Poly, parts: list[StandIn | None]) -> Positive | None:
    ctx = region.atlas.empty.child()
    for part in filter(None, parts):
        if not (gap := part.prove()):
            return None
        ctx.add(gap.fact)
    return _gap(difference, False, ctx.prove(ge(difference), LINEAR))


def _replacements(region: Region, p: Poly, atom: Node, source: Source) -> Iterator[StandIn]:
    """Lower bounds on p in which the atom no longer stands."""
    options = {side: list(source(atom, side)) for side in (LOWER, UPPER)}
    wanted: set[int] = set()

    def note(_: Node, side: int) -> None:
        wanted.add(side)

    if any(options.values()):
        _estimate(region, p, LOWER, {atom}, note)
    for chosen in islice(product(*[options[side] for side in sorted(wanted)]), MAX_OPTIONS) if wanted else ():
        table = dict(zip(sorted(wanted), chosen, strict=True))
        found = _estimate(region, p, LOWER, {atom}, lambda _, side: table.get(side))  # noqa: B023
        if found and atom not in outer_atoms(found.poly) and region.keeps(p, found.poly):
            yield found


def _attempts(
    region: Region, goal: Inequality, options: Iterable[StandIn], most: int = MAX_ATTEMPTS
) -> Iterator[Trial]:
    simplest = sorted({found.poly: found for found in options}.values(), key=lambda found: _weight(found.poly))
    for found in islice((found for found in simplest if region.likely(found.poly)), most):
        yield partial(_by_estimate, region, goal, found)


def _weight(p: Poly) -> tuple[int, int, int]:
    return len(transcendentals(p)), len(p.free), size(p)


def _by_estimate(region: Region, goal: Inequality, found: StandIn) -> Fact | None:
    gap = found.prove()
    rest = gap and region.show(Inequality(found.poly, goal.strict and not gap.strict))
    return gap and rest and follows(goal.formula, rest, gap.fact)


def _from_bounds(region: Region, known: list[Positive], atom: Node, side: int) -> Iterator[StandIn]:
    for bound in known:
        if (found := line(bound.poly, atom)) and region.side_of(found[0]) == side:
            yield StandIn(-found[1] * o.inverse(found[0]), partial(_solved, region, bound, atom, side))


def _solved(region: Region, bound: Positive, atom: Node, side: int) -> Positive | None:
    slope, rest = line(bound.poly, atom) or (ZERO, ZERO)
    reciprocal, cancels = o.inverse(slope * side), region.rule("inverse", x=slope)
    if not (cancels and (positive := region.rule("inverse_positive", x=slope * side))):
        return None
    scaled = times(Positive(reciprocal, True, positive), bound)
    gap = as_poly(atom) * side + rest * reciprocal
    return _gap(gap, scaled.strict, scaled.fact, combine([(as_poly(atom), cancels)]))


def by_dependent_variable(region: Region, goal: Inequality) -> Iterator[Trial]:
    """What a hypothesis bounds in terms of other variables, such as a regret, a sample size or gamma**H."""
    known = [bound for bound in stated_bounds(region) if len(bound.poly.free) > 1]
    options: list[StandIn] = []
    for x in [atom for atom in outer_atoms(goal.p) if atom.free and atom.op != "inverse"] if known else ():
        own = [bound for bound in known if x in outer_atoms(bound.poly)]
        plain = [bound for bound in own if (found := line(bound.poly, x)) and len(found[0].terms) == 1]
        # Of two variables that one hypothesis relates, the one that stands alone on its side depends on the other.
        if len(plain) == len(own) and any(as_poly(x).terms.keys() <= bound.poly.terms.keys() for bound in own):
            options += _replacements(region, goal.p, x, partial(_from_bounds, region, plain))
    return _attempts(region, goal, options, 1)


def by_bounds(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Any atom that a hypothesis bounds."""
    return _by_bounds(region, goal, bounds(region))


def by_analytic_bounds(region: Region, goal: Inequality) -> Iterator[Trial]:
    """The same, for a hypothesis that shares an exponential or a logarithm with the goal."""
    own = set(transcendentals(goal.p))
    if any(not own.isdisjoint(transcendentals(bound.poly)) for bound in bounds(region)):
        yield partial(follows, goal.formula, *[bound.fact for bound in bounds(region)])
        yield from _by_bounds(region, goal, [bound for bound in bounds(region) if transcendentals(bound.poly)])


def _by_bounds(region: Region, goal: Inequality, known: list[Positive]) -> Iterator[Trial]:
    source = partial(_from_bounds, region, known)
    atoms = [atom for atom in outer_atoms(goal.p) if atom.free]
    return _attempts(region, goal, (found for atom in atoms for found in _replacements(region, goal.p, atom, source)))


def _tangents(region: Region, p: Poly, atom: Node, side: int) -> Iterator[StandIn]:
    """At 1 or 0, at the argument of a like term, or where the slope of log(x) is a part of that of a term in x."""
    u, others = atom.args[0], [a.args[0] for a in outer_atoms(p) if a.op == atom.op and a is not atom and a.free]

    def tangent(bound: Poly, x: Poly, y: Poly) -> StandIn:
        gap = (as_poly(atom) - bound) * side
        return StandIn(bound, lambda: _gap(gap, False, region.rule(f"{atom.op}_tangent_at", x=x, y=y)))

    if atom.op == "log":
        parts = [Poly({m: c}) for m, c in u.terms.items() if c > 0 and any(a.op == "exp" for a in m)]
        if side == UPPER and u.atom and (logarithmic := line(p, atom)) and (linear := line(logarithmic[1], u.atom)):
            level = -logarithmic[0] * o.inverse(linear[0])
            if u.free.isdisjoint(level.free) and len(level.terms) == 1 and region.signs(level) == {1}:
                parts += [level * 2, level * 4]
        for v in (ONE, *others, *parts):
            x, y = (u, v) if side == UPPER else (v, u)
            yield tangent(o.log(v) - (x * o.inverse(y) - 1) * side, x, y)
    elif side == LOWER:
        yield from (tangent(o.exp(v) * (u - v + 1), u, v) for v in (ZERO, *others))


def by_last_tangent(region: Region, goal: Inequality) -> Iterator[Trial]:
    """A tangent that leaves no exponential or logarithm."""
    options = _of_functions(region, goal.p, partial(_tangents, region, goal.p), 2)
    return _attempts(region, goal, (found for found in options if not transcendentals(found.poly)))


def by_tangents(region: Region, goal: Inequality) -> Iterator[Trial]:
    options = _of_functions(region, goal.p, partial(_tangents, region, goal.p), MAX_ATOMS)
    return _attempts(region, goal, (found for found in options if transcendentals(found.poly)))


def _of_functions(region: Region, p: Poly, source: Source, most: int) -> Iterator[StandIn]:
    atoms = [atom for atom in transcendentals(p) if atom.op != "power"]
    for atom in atoms if len(atoms) <= most else ():
        yield from _replacements(region, p, atom, source)


@cache
def _classics() -> list[tuple[Poly, int, Poly, tuple[Node, ...]]]:
    """(function, side, bound, where it holds). Each is proved as a goal in one variable when it is used."""
    u, half = as_poly(_U), mpq(1, 2)
    v, exp, log = u - 1, o.exp(u), o.log(u)
    return [
        (exp, UPPER, 1 + 2 * u, (ge(u), ge(1 - u))),
        (exp, UPPER, 1 + u * half, (ge(-u), ge(1 + u))),
        (exp, UPPER, o.inverse(1 - u), (gt(1 - u),)),
        (exp, UPPER, 1 + u + u * u, (ge(1 - u),)),
        (exp, UPPER, 1 + u + u * u * half, (ge(-u),)),
        (exp, LOWER, 1 + u + u * u * half, (ge(u),)),
        (log, UPPER, (u - o.inverse(u)) * half, (ge(v),)),
        (log, UPPER, v - v * v * half, (gt(u), ge(-v))),
        (log, UPPER, v - v * v * half + v * v * v * mpq(1, 3), (gt(u),)),
        (log, LOWER, v * half, (ge(v), ge(1 - v))),
        (log, LOWER, v - v * v, (ge(u - half),)),
        (log, LOWER, 2 * v * o.inverse(u + 1), (ge(v),)),
    ]


def _from_classics(region: Region, p: Poly, atom: Node, side: int) -> Iterator[StandIn]:
    """Those of the table, and a like term whose argument is on that side."""
    at = {_U: atom.args[0]}

    def prove(gap: Poly, domain: tuple[Node, ...]) -> Positive | None:
        general = region.atlas.region(domain).show(Inequality(gap))
        return _gap(o.substitute(gap, at), False, general and region.establish(instantiate(general, at)))

    for function, its_side, bound, domain in _classics():
        fits = (function.atoms()[0].op, its_side) == (atom.op, side)
        if fits and all(-1 not in region.signs(o.substitute(end.args[0], at)) for end in domain):
            yield StandIn(o.substitute(bound, at), partial(prove, (function - bound) * side, domain))
    for other in outer_atoms(p):
        if other.op == atom.op and other is not atom and region.side_of(atom.args[0] - other.args[0]) == side:
            yield StandIn(as_poly(other), partial(_in_order, region, atom, other, side))


def _in_order(region: Region, atom: Node, other: Node, side: int) -> Positive | None:
    x, y = (other.args[0], atom.args[0])[::side]
    return _gap((as_poly(atom) - as_poly(other)) * side, False, region.rule(f"{atom.op}_monotone", x=x, y=y))


def by_classics(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Derivatives do better on a function of one variable with plain arguments."""
    if len(goal.p.free) > 1 or not all(is_linear(atom.args[0]) for atom in transcendentals(goal.p)):
        source = partial(_from_classics, region, goal.p)
        yield from _attempts(region, goal, _of_functions(region, goal.p, source, MAX_ATOMS))
