"""Taking logarithms of both sides, and exponentials."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, assume, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, eq, gt, negate
from derive.kernel.nodes import Poly
from derive.prover.core.shapes import by_exponent, transcendentals
from derive.prover.core.signs import Positive
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis.cases import by_cut
from derive.prover.engines.analysis.region import Inequality, Region, Trial

MAX_POWER = 12


def sides(region: Region, p: Poly) -> tuple[Poly, Poly] | None:
    """p as larger - smaller, where one of the two is the only multiple of an exponential that has its sign."""
    groups = by_exponent(p)
    signs = {exponent: region.signs(coefficient) - {0} for exponent, coefficient in groups.items()}
    for exponent in sorted(groups, key=lambda exponent: (not exponent.free, -len(exponent.terms), exponent.key)):
        others = [signs[other] for other in groups if other != exponent]
        opposed = len(others) == 1 or all(other.isdisjoint(signs[exponent]) for other in others)
        if len(signs[exponent]) == 1 and others and opposed and any(other.free for other in groups):
            alone = groups[exponent] * o.exp(exponent)
            return (alone, alone - p) if signs[exponent] == {1} else (p - alone, -alone)
    return None


def by_logarithms(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Where that plainly helps: an exponent is involved, or the sides are products of what is not in an exponent."""
    if (found := _useful_sides(region, goal.p)) and _is_plain(region, goal.p, found[1]):
        yield partial(_by_logarithms, region, goal, *found)


def by_exponent_alone(region: Region, goal: Inequality) -> Iterator[Trial]:
    """A tail bound exp(u) against one term, before u is multiplied out."""
    if len(goal.p.terms) == 2 and any(atom.op == "exp" and len(atom.free) > 1 for atom in goal.p.atoms()):
        yield from by_logarithms(region, goal)


def by_logarithms_anyway(region: Region, goal: Inequality) -> Iterator[Trial]:
    if (found := _useful_sides(region, goal.p)) and not _is_plain(region, goal.p, found[1]):
        yield partial(_by_logarithms, region, goal, *found)


def _useful_sides(region: Region, p: Poly) -> tuple[Poly, Poly] | None:
    """There are two exponentials at most, or one has something in its exponent that the others lack."""
    if any(a.op == "log" and a.free for a in p.atoms()) or not (found := sides(region, p)):
        return None
    alone, others = sorted(map(by_exponent, found), key=len)
    own = {monomial for exponent in alone for monomial in exponent.terms}
    return found if len(others) == 1 or not own <= {m for exponent in others for m in exponent.terms} else None


def _is_plain(region: Region, p: Poly, smaller: Poly) -> bool:
    groups = by_exponent(p)
    inside = {x for exponent in groups for x in exponent.free}
    monomials = [m for exponent in groups for m in exponent.terms]
    involved = any(len(set(m)) < len(m) or any(a.op != "var" and a.free for a in m) for m in monomials)
    mixed = any(len(c.terms) > 1 and not inside.isdisjoint(c.free) for c in groups.values())
    return involved or (not mixed and region.plausible(smaller))


def _by_logarithms(region: Region, goal: Inequality, larger: Poly, smaller: Poly) -> Fact | None:
    def compare(inner: Region) -> Fact | None:
        if (trivial := negate(gt(smaller))) in inner.hypotheses:
            above = inner.show(Inequality(larger, goal.strict))
            return above and follows(goal.formula, above, assume(trivial))
        positive = inner.show(Inequality(larger, True))
        fact = positive and inner.show(Inequality(o.log(larger) - o.log(smaller), goal.strict))
        return fact and carried_back(inner, goal, "log", larger, smaller, fact)

    if -1 not in region.signs(smaller) and region.show(Inequality(smaller, True)):
        return compare(region)
    return None if gt(smaller) in region.hypotheses else by_cut(region, smaller, goal.formula, compare)


def carried_back(region: Region, goal: Inequality, op: str, larger: Poly, smaller: Poly, *facts: Fact) -> Fact | None:
    """The goal, whose denial would order op(larger) and op(smaller) against the facts."""
    denial = assume(negate(goal.formula))
    order = region.rule(f"{op}_monotone" if goal.strict else f"{op}_strictly_monotone", denial, x=larger, y=smaller)
    falsehood = order and follows(FALSE, order, *facts)
    return falsehood and discharge(denial.formula, falsehood)


def logarithm_of(region: Region, bound: Positive) -> Positive | None:
    """From A*exp(u) >= B > 0, and the like: the same for the logarithms."""
    if len(by_exponent(bound.poly)) == 2 and (found := sides(region, bound.poly)):
        larger, smaller = found
        name = "log_strictly_monotone" if bound.strict else "log_monotone"
        if region.plausible(smaller) and (fact := region.rule(name, bound.fact, x=smaller, y=larger)):
            positive = region.show(Inequality(smaller, True))
            region.ctx.add(positive and follows(gt(larger), positive, bound.fact))
            return Positive(o.log(larger) - o.log(smaller), bound.strict, fact)
    return None


def by_exponentiating(region: Region, goal: Inequality) -> Iterator[Trial]:
    """A sum of small multiples of logarithms compares two products."""
    logs = {m[0]: c for m, c in goal.p.terms.items() if len(m) == 1 and m[0].op == "log"}
    rest = Poly({m: c for m, c in goal.p.terms.items() if len(m) != 1 or m[0] not in logs})
    inside = [atom.args[0] for atom in logs]
    exponents = [a.args[0] for u in inside for a in transcendentals(u) if a.op == "exp"]
    if not logs or transcendentals(rest) or not all(any(m in e.terms for e in exponents) for m in rest.terms if m):
        return
    scale = 1 / abs(o.primitive(Poly({(atom,): c for atom, c in logs.items()}))[0])
    if sum(abs(c) for c in logs.values()) * scale <= MAX_POWER:
        larger = o.product(a.args[0] for a, c in logs.items() for _ in range(int(c * scale))) * o.exp(rest * scale)
        smaller = o.product(a.args[0] for a, c in logs.items() for _ in range(int(-c * scale)))
        below = Poly({(atom,): -c * scale for atom, c in logs.items() if c < 0})
        yield partial(_by_exponentiating, region, goal, goal.p * scale + below, below, larger - smaller)


def _by_exponentiating(region: Region, goal: Inequality, above: Poly, below: Poly, gap: Poly) -> Fact | None:
    fact = region.show(Inequality(gap, goal.strict))
    equal = fact and region.prove(eq(o.exp(above) - o.exp(below) - gap))
    return fact and equal and carried_back(region, goal, "exp", above, below, fact, equal)
