"""Using a region's hypotheses: in their simplest forms, and by arithmetic."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from random import Random

from derive.kernel import TRUTH, Fact, assume
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core import floats
from derive.prover.core.context import LINEAR, NORMAL
from derive.prover.core.relevance import linked
from derive.prover.core.search import refuted_denial
from derive.prover.core.shapes import ALGEBRAIC, ELEMENTARY, is_linear, leaves, size, transcendentals
from derive.prover.core.signs import Positive, compare, times
from derive.prover.core.simplex import follows
from derive.prover.engines.algebra.strategy import by_algebra
from derive.prover.engines.analysis.expansion import as_product, cancelled, factor_sign
from derive.prover.engines.analysis.logarithms import logarithm_of
from derive.prover.engines.analysis.region import Inequality, Region, Trial

SHORT_SEARCH, BITS = 1500, 16


def stated_bounds(region: Region) -> list[Positive]:
    return [bound for h in region.hypotheses for bound in _inequalities(h)]


def _inequalities(h: Node) -> list[Positive]:
    if h.op == "eq":
        return [Positive(p, False, fact) for p in (h.args[0], -h.args[0]) if (fact := follows(ge(p), assume(h)))]
    return [Positive(h.args[0], h.op == "gt", assume(h))] if h.op in ("ge", "gt") else []


def bounds(region: Region) -> list[Positive]:
    """The inequalities, without denominators and positive factors, and their logarithms or squares where useful."""
    if region.bounds is None:
        given = [bound for h in region.own for bound in _inequalities(h)]
        inherited = bounds(region.parent) if region.parent else []
        region.bounds = [*inherited, *given]  # The signs of factors are sought with these.
        try:
            found = [form for bound in given for form in _forms(region, bound)]
        finally:
            region.bounds = None
        region.bounds = list({bound.fact.formula: bound for bound in (*inherited, *found)}.values())
        for bound in region.bounds:
            region.ctx.add(bound.fact)
    return region.bounds


def _forms(region: Region, bound: Positive) -> Iterator[Positive]:
    if is_linear(bound.poly):
        yield bound
        return
    yield (bound := _reduced(region, bound))
    if (logarithm := logarithm_of(region, bound)) is not None:
        yield _reduced(region, logarithm)
    elif (squared := _squared(region, bound)) is not None:
        yield _reduced(region, squared)


def _squared(region: Region, bound: Positive) -> Positive | None:
    """From A >= B >= 0, where one side is a product with roots and the other has none: A**2 >= B**2."""
    roots = Poly({m: c for m, c in bound.poly.terms.items() if any(a.op == "sqrt" and a.free for a in m)})
    if len(roots.terms) != 1 or roots == bound.poly:
        return None
    smaller = -roots if -1 in region.signs(roots) else roots - bound.poly
    nonnegative = region.show(Inequality(smaller))
    total = Inequality(bound.poly + smaller * 2, bound.strict)
    fact = nonnegative and follows(total.formula, nonnegative, bound.fact)
    return times(bound, Positive(total.p, total.strict, fact)) if fact else None


def _reduced(region: Region, bound: Positive) -> Positive:
    product = rest = as_product(region, bound.poly)
    weight = Positive(ONE, True, TRUTH)
    for factor, count in sorted(product.factors, key=lambda part: (part[0].atom is None, size(part[0]))):
        plain = not transcendentals(factor) or factor.atom
        if plain and len(rest.factors) > 1 and (side := factor_sign(region, factor, True)):
            if not factor.atom and not side.fact.hypotheses.isdisjoint(bound.fact.hypotheses):
                continue
            rest = rest.without(factor, count)
            for _ in range(count):
                weight = times(weight, side)
                rest = rest._replace(constant=rest.constant * (1 if side.poly == factor else -1))
    goal = Inequality(rest.poly, bound.strict)
    fact = goal.p.terms and cancelled(goal, weight, bound.fact, product.fact)
    return Positive(goal.p, goal.strict, fact) if fact else bound


def by_arithmetic(region: Region, goal: Inequality) -> Iterator[Trial]:
    yield partial(_by_arithmetic, region, goal, min(region.atlas.effort, NORMAL + 1))


def by_search(region: Region, goal: Inequality) -> Iterator[Trial]:
    """The search by cases, which also knows that the functions are monotone."""
    bounds(region)
    yield partial(refuted_denial, region.ctx.child(), goal.formula, NORMAL)


def by_quick_arithmetic(region: Region, goal: Inequality) -> Iterator[Trial]:
    yield partial(region.session.at_most, SHORT_SEARCH, _by_arithmetic, region, goal, LINEAR)


def _by_arithmetic(region: Region, goal: Inequality, effort: int) -> Fact | None:
    """Exponentials and logarithms count as unknowns with a sign."""
    facts = [assume(h) for h in region.hypotheses if h.op in ("eq", "ne")]
    facts += [bound.fact for bound in bounds(region) if bound.fact.formula.args]
    facts = linked(facts, goal.p.free, ELEMENTARY)
    atoms = {leaf: None for f in (goal.formula, *[fact.formula for fact in facts]) for leaf in leaves(f, ALGEBRAIC)}
    ranges = [fact for atom in atoms if atom.op != "var" for fact in _range_of(region, atom)]
    return by_algebra(region.atlas.empty, goal.formula, [*ranges, *facts], effort)


def _range_of(region: Region, atom: Node) -> list[Fact]:
    p = as_poly(atom)
    if not atom.free:
        if not abs(v := floats.value(p, {})) < math.inf:
            return []
        unit = Fraction(2) ** (math.frexp(v)[1] - BITS)
        goals = [gt(p - (math.ceil(v / unit) - 1) * unit), gt((math.floor(v / unit) + 1) * unit - p)]
    else:
        side = region.side_of(p)
        goals = [compare(p * side, not region.touches(p * side))] if side else []
        goals += [ge((p - 1) * way)] if atom.op == "exp" and (way := region.side_of(atom.args[0])) else []
    return [fact for goal in goals if (fact := region.ctx.prove(goal))]


def by_signs_alone(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Arithmetic, at once, if the goal seems to need no more of its exponentials and logarithms than their signs."""
    atoms, random = transcendentals(goal.p), Random(0)
    for point in region.points(goal.p):
        region.session.spend(1 + len(goal.p.terms) // 4)
        scaled = {atom: floats.value(as_poly(atom), point) * 30 ** random.uniform(-1, 1) for atom in atoms}
        if floats.value(goal.p, {x: point[x] for x in goal.p.free} | scaled) < 0:
            return
    yield from by_quick_arithmetic(region, goal)
