"""Using a region's hypotheses: in their simplest forms, as bounds on a term of the goal, and by arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from random import Random

from derive.kernel import TRUTH, Fact, assume
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import NORMAL
from derive.prover.core.search import refuted_denial
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis import floats
from derive.prover.engines.analysis.expansion import as_product, cancelled, factor_sign
from derive.prover.engines.analysis.logarithms import logarithm_of
from derive.prover.engines.analysis.region import Attempt, Goal, Region
from derive.prover.engines.analysis.shapes import line, outer_atoms, size, transcendentals

SHORT_SEARCH = 1200


def bounds(region: Region) -> list[Positive]:
    """The inequalities, without denominators and positive factors, and their logarithms or squares where useful."""
    if "bounds" not in region.memo:
        given = [Positive(h.args[0], h.op == "gt", assume(h)) for h in region.own if h.op in ("ge", "gt")]
        inherited = bounds(region.parent) if region.parent else []
        region.memo["bounds"] = [*inherited, *given]  # The signs of factors are sought with these.
        try:
            found = [form for bound in given for form in _forms(region, bound)]
        finally:
            del region.memo["bounds"]
        region.memo["bounds"] = list({bound.fact.formula: bound for bound in (*inherited, *found)}.values())
        for bound in region.memo["bounds"]:
            region.ctx.add(bound.fact)
    return region.memo["bounds"]


def _forms(region: Region, bound: Positive) -> Iterator[Positive]:
    if all(len(m) < 2 and all(atom.op == "var" for atom in m) for m in bound.poly.terms):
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
    nonnegative = region.show(Goal(smaller))
    total = Goal(bound.poly + smaller * 2, bound.strict)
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
    goal = Goal(rest.poly, bound.strict)
    fact = goal.p.terms and cancelled(goal, weight, bound.fact, product.fact)
    return Positive(goal.p, goal.strict, fact) if fact else bound


def by_arithmetic(region: Region, goal: Goal) -> Iterator[Attempt]:
    """The general search, which takes exponentials and logarithms as unknowns."""
    yield partial(_by_arithmetic, region, goal, _related(region, goal.p))


def _related(region: Region, p: Poly) -> list[Fact]:
    """The hypotheses that are linked to p by variables, but not those with other exponentials and logarithms."""
    facts = [b.fact for b in bounds(region)] + [assume(h) for h in region.hypotheses if h.op not in ("ge", "gt")]
    own = set(transcendentals(p))
    facts = [
        fact
        for fact in facts
        if fact.formula.op == "or" or not (others := fact.formula.args and transcendentals(fact.formula.args[0]))
        or not own.isdisjoint(others)
    ]  # fmt: skip
    names = set(p.free)
    while more := {x for fact in facts if not names.isdisjoint(fact.formula.free) for x in fact.formula.free} - names:
        names |= more
    return [fact for fact in facts if fact.formula.free <= names]


def _by_arithmetic(region: Region, goal: Goal, facts: list[Fact]) -> Fact | None:
    ctx = region.atlas.empty.child()
    for fact in facts:
        ctx.add(fact)
    return ctx.prove(goal.formula) or refuted_denial(ctx, goal.formula, min(region.atlas.effort, NORMAL + 1))


def by_signs_alone(region: Region, goal: Goal) -> Iterator[Attempt]:
    """Arithmetic, at once, if the goal seems to need no more of its exponentials and logarithms than their signs."""
    atoms, random = transcendentals(goal.p), Random(0)
    for point in region.points(goal.p):
        region.session.spend(1 + len(goal.p.terms) // 4)
        scaled = {atom: floats.value(as_poly(atom), point) * 30 ** random.uniform(-1, 1) for atom in atoms}
        if floats.value(goal.p, {x: point[x] for x in goal.p.free} | scaled) < 0:
            return
    yield partial(region.session.within, SHORT_SEARCH, _by_arithmetic, region, goal, _related(region, goal.p))


def by_known_terms(region: Region, goal: Goal) -> Iterator[Attempt]:
    """A goal that is a sum of multiples of hypotheses."""
    own = set(transcendentals(goal.p))
    facts = [bound.fact for bound in bounds(region)]
    if any(not own.isdisjoint(transcendentals(bound.poly)) for bound in bounds(region)):
        yield partial(follows, goal.formula, *facts)
        yield from _eliminations(region, goal, only_transcendental=True)


def by_bounds(region: Region, goal: Goal) -> Iterator[Attempt]:
    """Subtract the multiple of a hypothesis that removes one term from the goal, or half of that multiple."""
    yield from _eliminations(region, goal, only_transcendental=False)
    for bound in bounds(region):
        if transcendentals(bound.poly):
            shared = [c / bound.poly.terms[m] for m, c in goal.p.terms.items() if m and m in bound.poly.terms]
            for weight in dict.fromkeys(c / k for c in shared if c > 0 for k in (1, 2)):
                if region.likely(goal.p - bound.poly * weight):
                    yield partial(_without, region, goal, bound, ONE, as_poly(weight))


def _eliminations(region: Region, goal: Goal, only_transcendental: bool) -> Iterator[Attempt]:
    if not only_transcendental and not any(transcendentals(p) for p in (goal.p, *(b.poly for b in bounds(region)))):
        return
    for bound in sorted(bounds(region), key=lambda bound: -size(bound.poly)):
        if only_transcendental and not transcendentals(bound.poly):
            continue
        for atom in _shared_atoms(goal.p, bound.poly):
            if (ours := line(goal.p, atom)) and (theirs := line(bound.poly, atom)):
                signs = (region.signs(ours[0]) | region.signs(theirs[0])) - {0}
                if len(signs) == 1:
                    sign = signs.pop()
                    scale, weight = theirs[0] * sign, ours[0] * sign
                    if region.likely(goal.p * scale - bound.poly * weight):
                        yield partial(_without, region, goal, bound, scale, weight)


def _shared_atoms(p: Poly, q: Poly) -> list[Node]:
    """Those of the variables that occur nowhere inside p come first."""
    inner = {x for atom in outer_atoms(p) if atom.op != "var" for x in atom.free}
    shared = [atom for atom in p.atoms() if atom.free and atom in q.atoms()]
    return sorted(shared, key=lambda atom: (atom.op != "var" or atom in inner, atom.key))


def _without(region: Region, goal: Goal, bound: Positive, scale: Poly, weight: Poly) -> Fact | None:
    """From scale*goal - weight*bound >= 0."""
    positive = region.show(Goal(scale, True))
    strict = goal.strict and bound.strict and region.ctx.prove(Goal(weight, True).formula)
    nonnegative = positive and (strict or region.show(Goal(weight)))
    rest = nonnegative and region.show(Goal(goal.p * scale - bound.poly * weight, goal.strict and not strict))
    if not (positive and nonnegative and rest):
        return None
    share = times(Positive(weight, bool(strict), nonnegative), bound)
    return cancelled(goal, Positive(scale, True, positive), share.fact, rest)
