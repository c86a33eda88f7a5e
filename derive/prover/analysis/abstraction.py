"""From a goal in a context to a region, and back.

Whatever is not an elementary function, such as X(ω) or a sum, becomes a real variable. The hypotheses on the goal's own
variables are taken first, and further ones only while some point still breaks the goal.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, assume, cut, discharge, instantiate, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, TRUE, conjuncts, eq, ge, gt, negate
from derive.kernel.nodes import ONE, Node, Poly, as_poly, variable
from derive.prover.analysis import floats
from derive.prover.analysis.floats import Point
from derive.prover.analysis.region import Atlas, Region
from derive.prover.analysis.shapes import ELEMENTARY, TRANSCENDENTAL, leaves, outer_atoms, put, transcendentals
from derive.prover.context import Context, by_cases
from derive.prover.simplex import excluded_middle, follows
from derive.prover.instances import settle
from derive.prover.normal_forms import simplified_fact, simplify

MAX_VARIABLES, MAX_HYPOTHESES, MAX_RINGS, MAX_SIZE = 12, 30, 4, 400
MAX_CUTS, SMALL_INTEGER = 5, 12


def by_analysis(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal with an exponential, a logarithm or a power of something that is not constant, or an equation of roots."""
    return _through_regions(ctx, goal, effort) if _is_analytic(goal) else None


def by_analytic_bounds(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal with none, if it needs a hypothesis that has one and shares a variable with it."""
    return _through_regions(ctx, goal, effort, rings=2) if _has_analytic_hypotheses(ctx, goal) else None


def by_analytic_hypotheses(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The same, where other hypotheses link the two."""
    return _through_regions(ctx, goal, effort) if _has_analytic_hypotheses(ctx, goal) else None


def _has_analytic_hypotheses(ctx: Context, goal: Node) -> bool:
    return not _is_analytic(goal) and any(atom.op in TRANSCENDENTAL and atom.free for atom in ctx.atoms)


def _is_analytic(formula: Node) -> bool:
    p = formula.args[0]
    return bool(transcendentals(p)) or (formula.op == "eq" and any(a.op == "sqrt" and a.free for a in p.atoms()))


def _through_regions(
    ctx: Context, goal: Node, effort: int, rings: int = MAX_RINGS, cuts: int = MAX_CUTS
) -> Fact | None:
    if ctx.session.lemmas_before and not ctx.instance("exp_tangent_at"):  # The steps need the lemmas up to this one.
        return None
    if "atlas" not in ctx.session.memo:
        from derive.prover.analysis.search import show  # Most proofs never need it, and should not wait for it to load.

        ctx.session.memo["atlas"] = Atlas(ctx.emptied(), show)
    ctx.session.memo["atlas"].effort, clause = effort, None
    for names, facts in _rings(ctx, goal.args[0]):
        analytic = _is_analytic(goal) or any(transcendentals(fact.formula.args[0]) for fact in facts)
        if not analytic and (rings := rings - 1) == 0:
            return None
        values = {atom: as_poly(variable("#real", serial=k)) for k, atom in enumerate(names, 1)}
        given, claim = [_abstracted(fact.formula, values) for fact in facts], _abstracted(goal, values)
        if claim.op not in COMPARISONS or FALSE in given:
            return None
        whole = ctx.session.memo["atlas"].region(given)
        if (point := _counterexample(whole, claim)) is None:
            fact = _proved(_essential(whole), claim, _is_analytic(goal)) if analytic else None
            fact = fact and instantiate(fact, {value.atoms()[0]: as_poly(atom) for atom, value in values.items()})
            if fact and not fact.hypotheses <= {known.formula for known in facts}:
                fact = ctx.establish(fact)
            return fact and follows(goal, cut(fact, *facts))
        if analytic:
            gap = _between_integers(whole, claim, values, point)
            clause = _alternatives(ctx, goal, names) or (gap and excluded_middle(gap))
    if clause is None or not cuts:
        return None
    return by_cases(clause, goal, lambda case: _in_case(ctx.assuming(case), goal, effort, rings, cuts - 1))


def _in_case(ctx: Context, goal: Node, effort: int, rings: int, cuts: int) -> Fact | None:
    p, equal = simplify(ctx, goal.args[0])
    normal = o.BUILD[goal.op](p)
    fact = ctx.prove(normal) or (
        _through_regions(ctx, normal, effort, rings, cuts) if normal.op in COMPARISONS else None
    )
    return fact and follows(goal, fact, equal)


def _alternatives(ctx: Context, goal: Node, names: list[Node]) -> Fact | None:
    """An open disjunction about these variables alone, or the cases of an indicator in the goal."""
    for clause in ctx.clauses:
        parts = [part for case in clause.formula.args for part in conjuncts(case)]
        if all(part.op in COMPARISONS and set(leaves(part.args[0])) <= set(names) for part in parts):
            if clause.hypotheses and not any(case in ctx.known for case in clause.formula.args):
                if not all(h.op == "ne" for h in clause.hypotheses):
                    return clause
    test = next((atom.args[0] for atom in leaves(goal.args[0]) if atom.op == "indicator"), None)
    return excluded_middle(test) if test and test.op in COMPARISONS else None


def _counterexample(region: Region, claim: Node) -> Point | None:
    p = claim.args[0]
    pairs = zip(region.points(p), region.values(p), strict=True)
    return next((point for point, v in pairs if v < 0 or (v > 0 and claim.op == "eq")), None)


def _between_integers(region: Region, claim: Node, values: dict[Node, Poly], point: Point) -> Node | None:
    """A cut between the two integers around the point, if the claim seems to fail only for want of integers."""
    whole = {value.atoms()[0]: atom for atom, value in values.items() if atom.integer}
    for other in region.points(claim) if whole else ():
        for rounding in (math.floor, math.ceil):
            rounded = {x: float(rounding(other[x])) if x in whole else other[x] for x in region.free | claim.free}
            if all(floats.meets(h, rounded) for h in region.hypotheses) and floats.meets(negate(claim), rounded):
                return None
    x = next((x for x in whole if x in claim.free and point[x] % 1 and abs(point[x]) < SMALL_INTEGER), None)
    return x and ge(as_poly(whole[x]) - math.ceil(point[x]))


def _abstracted(formula: Node, values: dict[Node, Poly]) -> Node:
    return o.BUILD[formula.op](put(formula.args[0], values))


def _rings(ctx: Context, p: Poly) -> Iterator[tuple[list[Node], list[Fact]]]:
    """Growing sets of variables, each with the hypotheses that are about those alone."""
    settle(ctx)
    names = dict.fromkeys(leaves(p))
    if len(p.terms) > MAX_SIZE:
        return
    comparisons = [(fact, leaves(fact.formula.args[0])) for fact in _comparisons(ctx)]
    ctx.session.spend(len(comparisons) // 2)
    for _ in range(MAX_RINGS):
        if len(names) > MAX_VARIABLES:
            return
        facts = [fact for fact, own in comparisons if own and all(atom in names for atom in own)]
        facts += [fact for atom in names for fact in _range(ctx, as_poly(atom))]
        yield list(names), _plain(ctx, facts, p)
        more = [
            atom for _, own in comparisons if any(atom in names for atom in own) for atom in own if atom not in names
        ]
        if not more:
            return
        names.update(dict.fromkeys(more))


def _comparisons(ctx: Context) -> list[Fact]:
    """The comparisons in normal form, without the signs and normal forms that the prover has added itself."""
    found = []
    for formula, fact in list(ctx.known.items()):
        if formula.op in COMPARISONS and ("not a definition", formula) not in ctx.done and not _is_derived_sign(fact):
            fact = fact if formula.op == "ne" else simplified_fact(ctx, fact)
            found += [fact] if fact.formula.op in COMPARISONS else []
    return found


def _is_derived_sign(fact: Fact) -> bool:
    p = fact.formula.args[0]
    monomials = [monomial for monomial in p.terms if monomial]
    if fact.formula in fact.hypotheses or len(monomials) != 1:
        return False
    if len(monomials[0]) == 1 and monomials[0][0].op not in ELEMENTARY:
        return not fact.hypotheses
    return all(h.op in COMPARISONS for h in fact.hypotheses) or (len(monomials[0]) > 1 and () not in p.terms)


def _range(ctx: Context, p: Poly) -> Iterator[Fact]:
    """How p stands to 0 and 1, where that is evident."""
    if p.integer and (level := ctx.simplex.value(p)).denominator == 1 and (pinned := ctx.entails(eq(p - level))):
        yield pinned
        return
    for options in ((ge(p - ONE), gt(p), ge(p)), (gt(-p), ge(-p), gt(ONE - p), ge(ONE - p))):
        if fact := next(filter(None, map(ctx.prove, options)), None):
            yield fact


def _plain(ctx: Context, facts: list[Fact], p: Poly) -> list[Fact]:
    """The facts, with an upper bound on abs or max taken apart, and with what makes p defined."""
    found, waiting = {}, list(facts)
    for atom in outer_atoms(p):
        if atom.op in _DOMAINS and atom.free and (fact := ctx.prove(o.BUILD[_DOMAINS[atom.op]](atom.args[0]))):
            waiting.append(fact)
    for fact in waiting:
        if parts := _taken_apart(ctx, fact.formula):
            waiting += parts
        elif fact.formula is not TRUE:
            found.setdefault(fact.formula, fact)
    return sorted(found.values(), key=lambda fact: size_of(fact.formula))[:MAX_HYPOTHESES]


_DOMAINS = {"log": "gt", "sqrt": "ge", "inverse": "ne"}


def size_of(formula: Node) -> tuple:
    p = formula.args[0]
    return (
        formula.op != "eq",
        len(outer_atoms(p)),
        formula.op == "ne",
        sum(map(len, p.terms)),
        p.terms.get((), 0),
        formula.op != "gt",
    )


def _taken_apart(ctx: Context, formula: Node) -> list[Fact] | None:
    for monomial, c in formula.args[0].terms.items() if formula.op in ("ge", "gt") else ():
        if c < 0 and len(monomial) == 1 and (atom := monomial[0]).op in ("abs", "max"):
            options = atom.args if atom.op == "max" else (atom.args[0], -atom.args[0])
            rest = formula.args[0] - as_poly(atom) * c
            parts = [ctx.prove(o.BUILD[formula.op](rest + option * c)) for option in options]
            return [part for part in parts if part] if all(parts) else None
    return None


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
    session = region.session
    if not needed:
        return region.prove(claim) if analytic or any(h.op == "eq" for h in region.hypotheses) else None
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
