"""From a goal in a context to a region, and back: the entry points of this package.

Whatever is not an elementary function, such as X(ω) or a sum, becomes a real variable. The hypotheses on the goal's own
variables are taken first, and further ones only while some point still breaks the goal.
"""

from __future__ import annotations

import math
from functools import partial

from derive.kernel import Fact, assume, cut, discharge, instantiate, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, ge, gt, negate
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import Context, by_cases
from derive.prover.core.normal_forms import simplify
from derive.prover.core.simplex import excluded_middle, follows
from derive.prover.engines.analysis import floats
from derive.prover.engines.analysis.floats import Point
from derive.prover.engines.analysis.region import Atlas, Region
from derive.prover.engines.analysis.relevance import MAX_RINGS, alternatives, rings
from derive.prover.engines.analysis.shapes import TRANSCENDENTAL, put, transcendentals

MAX_TERMS, MAX_CUTS, SMALL_INTEGER = 400, 5, 12


def by_analysis(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal with an exponential, a logarithm or a power of something that is not constant, or an equation of roots."""
    return _through_regions(ctx, goal, effort, MAX_RINGS, MAX_CUTS) if _is_analytic(goal) else None


def by_analytic_bounds(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal with none, if it needs a hypothesis that has one and shares a variable with it."""
    return _through_regions(ctx, goal, effort, 2, MAX_CUTS) if _has_analytic_hypotheses(ctx, goal) else None


def by_analytic_hypotheses(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The same, where other hypotheses link the two."""
    return _through_regions(ctx, goal, effort, MAX_RINGS, MAX_CUTS) if _has_analytic_hypotheses(ctx, goal) else None


def _is_analytic(formula: Node) -> bool:
    p = formula.args[0]
    return bool(transcendentals(p)) or (formula.op == "eq" and any(a.op == "sqrt" and a.free for a in p.atoms()))


def _has_analytic_hypotheses(ctx: Context, goal: Node) -> bool:
    return not _is_analytic(goal) and any(atom.op in TRANSCENDENTAL and atom.free for atom in ctx.atoms)


def _atlas(ctx: Context, effort: int) -> Atlas:
    if "atlas" not in ctx.session.memo:
        from derive.prover.engines.analysis.search import (
            show,  # Most proofs never need it, and should not wait for it to load.
        )

        ctx.session.memo["atlas"] = Atlas(ctx.emptied(), show)
    ctx.session.memo["atlas"].effort = effort
    return ctx.session.memo["atlas"]


def _through_regions(ctx: Context, goal: Node, effort: int, reach: int, cuts: int) -> Fact | None:
    """`reach` is the ring by which an exponential or a logarithm must have come up, and `cuts` limits the cases."""
    p, clause = goal.args[0], None
    # The steps need the lemmas up to this one.
    if len(p.terms) > MAX_TERMS or (ctx.session.lemmas_before and not ctx.instance("exp_tangent_at")):
        return None
    for ring, (names, facts) in enumerate(rings(ctx, p), 1):
        analytic = _is_analytic(goal) or any(transcendentals(fact.formula.args[0]) for fact in facts)
        if not analytic and ring >= reach:
            return None
        plain = {atom: variable("#real", serial=k) for k, atom in enumerate(names, 1)}
        values = {atom: as_poly(x) for atom, x in plain.items()}
        claim, *given = (o.BUILD[f.op](put(f.args[0], values)) for f in (goal, *[fact.formula for fact in facts]))
        if claim.op == "ge" and p.integer:
            claim = gt(claim.args[0] + 1)
        if claim.op not in COMPARISONS or FALSE in given:
            return None
        region, leaves = _atlas(ctx, effort).region(given), {x: as_poly(atom) for atom, x in plain.items()}
        if point := _counterexample(region, claim):
            if analytic:
                clause = alternatives(ctx, p, names) or _between_integers(region, claim, leaves, point)
        elif not analytic:
            return None
        elif fact := _proved(_essential(region), claim, _is_analytic(goal)):
            return _restored(ctx, goal, instantiate(fact, leaves), facts)
        elif claim.op == "eq" or (region.likely(claim.args[0]) and not _fails_at_a_corner(region, claim)):
            return None
    if clause is None or not cuts:
        return None
    return by_cases(clause, goal, lambda case: _in_case(ctx.assuming(case), goal, effort, reach, cuts - 1))


def _fails_at_a_corner(region: Region, claim: Node) -> bool:
    return claim.op == "gt" and region.touches(claim.args[0])


def _restored(ctx: Context, goal: Node, fact: Fact, facts: list[Fact]) -> Fact | None:
    if fact.hypotheses <= {known.formula for known in facts}:
        return follows(goal, cut(fact, *facts))
    return (proved := ctx.establish(fact)) and follows(goal, proved)


def _in_case(ctx: Context, goal: Node, effort: int, reach: int, cuts: int) -> Fact | None:
    p, equal = simplify(ctx, goal.args[0])
    fact = ctx.prove(normal := o.BUILD[goal.op](p))
    if not fact and normal.op in COMPARISONS:
        fact = _through_regions(ctx, normal, effort, reach, cuts)
    return fact and follows(goal, fact, equal)


def _counterexample(region: Region, claim: Node) -> Point | None:
    p = claim.args[0]
    pairs = zip(region.points(p), region.values(p), strict=True)
    return next((point for point, v in pairs if v < 0 or (v > 0 and claim.op == "eq")), None)


def _between_integers(region: Region, claim: Node, leaves: dict[Node, Poly], point: Point) -> Fact | None:
    """Cases on the two integers around the point, if the claim seems to fail only for want of integers."""
    whole = [x for x, leaf in leaves.items() if leaf.integer]
    for other in region.points(claim) if whole else ():
        for shift in (0, 1):
            rounded = {x: other[x] // 1 + shift if x in whole else other[x] for x in region.free | claim.free}
            if all(floats.meets(h, rounded) for h in region.hypotheses) and floats.meets(negate(claim), rounded):
                return None
    x = next((x for x in whole if x in claim.free and point[x] % 1 and abs(point[x]) < SMALL_INTEGER), None)
    return None if x is None else excluded_middle(ge(leaves[x] - math.ceil(point[x])))


def _essential(whole: Region) -> Region:
    """The region without the hypotheses that plainly follow from simpler ones."""
    if "essential" not in whole.memo:
        ctx, kept = whole.atlas.empty.child(), []
        for h in whole.hypotheses:
            if not ctx.prove(h):
                kept.append(h)
                ctx = ctx.assuming(h)
        whole.memo["essential"] = whole.atlas.region(kept)
    return whole.memo["essential"]


def _proved(region: Region, claim: Node, analytic: bool) -> Fact | None:
    """The claim; or, where it fails, so does a hypothesis with an exponential or a logarithm."""
    needed = [h for h in reversed(region.hypotheses) if claim.op != "eq" and _is_needed(region, h, claim)]
    if not (needed or analytic or any(h.op == "eq" for h in region.hypotheses)):
        return None
    session = region.session
    attempts = [partial(region.prove, claim), *[partial(_contrapositive, region, claim, h) for h in needed[:2]]]
    for k, attempt in enumerate(attempts):
        if fact := session.at_most((session.limit - session.work) // (len(attempts) - k), attempt):
            return fact
    return None


def _is_needed(region: Region, h: Node, claim: Node) -> bool:
    if h.op not in ("ge", "gt") or not transcendentals(h.args[0]):
        return False
    return not region.atlas.region(other for other in region.hypotheses if other is not h).plausible(claim.args[0])


def _contrapositive(region: Region, claim: Node, h: Node) -> Fact | None:
    denied = region.atlas.region([*(other for other in region.hypotheses if other is not h), negate(claim)])
    fact = denied.prove(negate(h))
    return fact and discharge(negate(claim), resolve(assume(h), fact))
