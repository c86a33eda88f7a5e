"""The search inside a region: factor the goal, and try the steps of the table on each factor.

A step goes on only with goals that hold at the region's points. It gets most of the work that is left, so that a dead
end leaves room for the steps after it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, antisymmetry, assume, combine, cut, discharge, resolve, split
from derive.kernel.formulas import FALSE, TRUE, conjuncts, eq, negate
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core import floats
from derive.prover.core.context import NORMAL, by_cases
from derive.prover.core.shapes import is_linear, outer_atoms, transcendentals
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import terms_of
from derive.prover.engines.analysis import estimates
from derive.prover.engines.analysis.boxes import by_boxes, by_pieces
from derive.prover.engines.analysis.cases import by_cancelling, by_cases_of_hypotheses, by_operator_cases, by_sign_of
from derive.prover.engines.analysis.expansion import as_product, denominator_of, factor_sign, square_sign
from derive.prover.engines.analysis.factoring import Product
from derive.prover.engines.analysis.hypotheses import by_arithmetic, by_quick_arithmetic, by_search, by_signs_alone
from derive.prover.engines.analysis.logarithms import (
    by_exponent_alone,
    by_exponentiating,
    by_logarithms,
    by_logarithms_anyway,
)
from derive.prover.engines.analysis.mean_value import by_monotonicity
from derive.prover.engines.analysis.monomials import by_monomials, by_weighted_means
from derive.prover.engines.analysis.naming import by_naming
from derive.prover.engines.analysis.parts import by_parts, by_shares, sum_of
from derive.prover.engines.analysis.region import Inequality, Region, Trial
from derive.prover.engines.analysis.squaring import by_squaring, by_squaring_a_term, by_squaring_both_sides
from derive.prover.engines.analysis.substitution import by_equation, by_scaling, by_shifting, by_substitution

MAX_DEPTH, LEAST_WORK, FEW_TERMS = 24, 4_000, 3
Step = Callable[[Region, Inequality], Iterable[Trial]]
# For a goal in several variables, before it is multiplied out and its logarithms and roots are taken apart.
AS_WRITTEN_STEPS: list[Step] = [
    partial(by_operator_cases, as_written=True), by_shifting, by_cancelling, by_monomials, by_exponent_alone,
    estimates.by_dependent_variable, by_naming, by_squaring_both_sides, by_shares, by_scaling, by_cases_of_hypotheses,
]  # fmt: skip
ALGEBRAIC_STEPS: list[Step] = [
    by_operator_cases, by_quick_arithmetic, estimates.by_bounds, by_shares, by_squaring_a_term, by_arithmetic,
]  # fmt: skip
STEPS: list[Step] = [
    by_operator_cases, estimates.by_analytic_bounds, by_signs_alone, by_weighted_means, by_logarithms,
    by_exponentiating, by_parts, estimates.by_last_tangent, partial(by_naming, expanded=True), by_squaring,
    by_monotonicity, estimates.by_tangents, by_logarithms_anyway, estimates.by_bounds, estimates.by_classics, by_boxes,
    by_substitution, by_pieces, by_arithmetic,
]  # fmt: skip


def prove_claim(region: Region, claim: Node) -> Fact | None:
    """The claim; or, where it fails, so does a hypothesis with an exponential or a logarithm."""
    needed = islice((h for h in reversed(region.hypotheses) if claim.op != "eq" and _is_needed(region, h, claim)), 2)
    session = region.session
    attempts = [partial(region.prove, claim), *[partial(_contrapositive, region, claim, h) for h in needed]]
    for k, attempt in enumerate(attempts):
        if fact := session.at_most((session.limit - session.work) * 4 // (len(attempts) - k + 3), attempt):
            return fact
    return None


def _is_needed(region: Region, h: Node, claim: Node) -> bool:
    if h.op not in ("ge", "gt") or not transcendentals(h):
        return False
    return not region.atlas.region(other for other in region.hypotheses if other is not h).plausible(claim.args[0])


def _contrapositive(region: Region, claim: Node, h: Node) -> Fact | None:
    denied = region.atlas.region([*(other for other in region.hypotheses if other is not h), negate(claim)])
    fact = denied.prove(negate(h))
    return fact and discharge(negate(claim), resolve(assume(h), fact))


def show(region: Region, formula: Node) -> Fact | None:
    """A comparison. A failure is remembered, with the work that it had, unless more would not have helped."""
    if formula is TRUE:
        return TRUTH
    if fact := region.shown.get(formula) or (assume(formula) if formula in region.hypotheses else None):
        return fact
    atlas, session, key = region.atlas, region.session, (formula, min(region.atlas.effort, NORMAL + 1))
    allowed, cuts, before = session.limit - session.work, atlas.cuts, region.failed.get(key, 0)
    if formula is FALSE or formula.op not in _BY_RELATION or before == math.inf:
        return None
    if allowed <= 2 * before or atlas.depth >= MAX_DEPTH:
        atlas.cuts += 1
        return None
    region.failed[key] = allowed
    atlas.depth += 1
    try:
        branching = any(h.op == "or" for h in region.hypotheses)
        fact = (_by_alternatives if branching else _BY_RELATION[formula.op])(region, formula)
    finally:
        atlas.depth -= 1
    if fact:
        region.shown[formula] = fact
    elif cuts == atlas.cuts:
        region.failed[key] = math.inf
    return fact


def _by_alternatives(region: Region, formula: Node) -> Fact | None:
    """Without the disjunctions among the hypotheses, or else under each case of one that a counterexample breaks."""
    plain = region.atlas.region(h for h in region.hypotheses if h.op != "or")
    region.session.spend(4 * len(region.hypotheses))
    if not (point := plain.counterexample(formula, *region.hypotheses)):
        return plain.prove(formula)
    if not (broken := [h for h in region.hypotheses if h.op == "or" and not floats.meets(h, point)]):
        return None
    clause = min(broken, key=lambda h: (h.free.isdisjoint(formula.free), len(h.args)))
    others = region.atlas.region(h for h in region.hypotheses if h is not clause)

    def in_case(case: Node) -> Fact | None:
        return (fact := others.narrowed(*conjuncts(case)).prove(formula)) and cut(fact, *split(assume(case)))

    return by_cases(assume(clause), formula, in_case)


def _equal(region: Region, formula: Node) -> Fact | None:
    p = formula.args[0]
    if any(abs(v) > 0 for v in region.values(p)):
        return None
    if not (product := as_product(region, p)).constant:
        return follows(formula, product.fact)
    above = region.show(Inequality(p))
    below = above and region.show(Inequality(-p))
    return above and below and antisymmetry(above, below, p)


def _unequal(region: Region, formula: Node) -> Fact | None:
    if side := region.signed(formula.args[0], True):
        return follows(formula, side.fact)
    return region.ctx.prove(formula)


def _ordered(region: Region, formula: Node) -> Fact | None:
    goal = Inequality(formula.args[0], formula.op == "gt")
    if (is_linear(goal.p) or not goal.p.free) and (fact := region.ctx.prove(formula)):
        return fact
    if (fewer := region.enough_for(goal)) is not region and (fact := fewer.show(goal)):
        return fact
    if solving := list(by_equation(region, goal)):
        return solving[0]()
    if not region.plausible(goal.p) or (goal.strict and region.touches(goal.p)):
        return None
    if next(region.points(goal.p), None) is None:
        return region.ctx.prove(formula) or _first(region, _attempts(region, goal, [by_quick_arithmetic, by_search]))
    if not _has_structure(region, goal.p):
        return _factored(region, goal)
    if _may_be_evident(region, goal.p) and (fact := region.ctx.prove(formula)):
        return fact
    steps = [_by_terms, *(() if region.atlas.expanded else AS_WRITTEN_STEPS)]
    return _first(region, _attempts(region, goal, steps), 7) or _factored(region, goal)


def _by_terms(region: Region, goal: Inequality) -> Iterator[Trial]:
    """Where every term is a product of factors that keep their signs, and is nonnegative."""
    terms = terms_of(goal.p)
    if all(region.side_of(term) > 0 for term in terms) and all(region.side_of(as_poly(a)) for a in goal.p.atoms()):
        (monomial, c), *others = goal.p.terms.items()
        if others:
            yield partial(sum_of, region, goal, max(terms, key=lambda term: not region.touches(term)))
        elif len(monomial) > 1:
            factors = [(as_poly(atom), count) for atom, count in Counter(monomial).items()]
            yield partial(_by_factors, region, goal, Product(c, factors, TRUTH))


def _has_structure(region: Region, p: Poly) -> bool:
    """Whether the goal or a hypothesis has a function of several variables, which taking it apart would hide."""
    terms = (p, *[h for h in region.hypotheses if not h.free.isdisjoint(p.free)])
    return any(len(atom.free) > 1 for term in terms for atom in outer_atoms(term))


def _factored(region: Region, goal: Inequality) -> Fact | None:
    atlas, before = region.atlas, region.atlas.expanded
    atlas.expanded = True
    try:
        return _in_factors(region, goal)
    finally:
        atlas.expanded = before


def _in_factors(region: Region, goal: Inequality) -> Fact | None:
    product, formula = as_product(region, goal.p), goal.formula
    if not product.factors:
        return follows(formula, product.fact)
    if product.irreducible and not denominator_of(product.factors[0][0]):
        factor = product.factors[0][0] * (1 if product.constant > 0 else -1)
        fact = _irreducible(region, Inequality(factor, goal.strict))
        return fact and follows(formula, fact, product.fact)
    fact = _by_factors(region, goal, product) or region.ctx.prove(formula)
    return fact or _first(region, estimates.by_bounds(region, goal))


def _irreducible(region: Region, goal: Inequality) -> Fact | None:
    if _may_be_evident(region, goal.p) and (fact := region.ctx.prove(goal.formula)):
        return fact
    steps = STEPS if transcendentals(goal.p) else ALGEBRAIC_STEPS
    if region.signs(goal.p) == {0}:  # An identity, which a change of variable may bring out.
        steps = [by_operator_cases, by_substitution, by_arithmetic]
    return _first(region, _attempts(region, goal, steps))


def _attempts(region: Region, goal: Inequality, steps: list[Step]) -> Iterator[Trial]:
    return (attempt for step in steps for attempt in step(region, goal))


def _may_be_evident(region: Region, p: Poly) -> bool:
    """Whether the rules of signs have a chance: they seldom get past more than one negative term."""
    if len(p.terms) <= FEW_TERMS or not transcendentals(p):
        return True
    terms = terms_of(p)
    return all(sum(floats.value(term, point) < 0 for term in terms) <= 1 for point in islice(region.points(p), 3))


def _first(region: Region, attempts: Iterable[Trial], eighths: int = 6) -> Fact | None:
    session = region.session
    for attempt in attempts:
        left = session.limit - session.work
        share, before = min(left, max(left * eighths // 8, LEAST_WORK)), session.work
        if fact := session.at_most(share, attempt):
            return fact
        region.atlas.cuts += session.work - before >= share
    return None


def _by_factors(region: Region, goal: Inequality, product: Product) -> Fact | None:
    for factor, _ in product.factors:
        if len(factor.terms) > 1 and region.signs(factor) == {0} and (zero := region.prove(eq(factor))):
            return follows(goal.formula, combine([(product.without(factor).poly, zero)]), product.fact)
    signed = [(f, k) for f, k in product.factors if k % 2]
    changing = [denominator_of(f) or f for f, _ in signed if {-1, 1} <= region.signs(f)]
    if changing:
        simplest = min(changing, key=lambda f: (len(transcendentals(f)), len(f.free), len(f.terms)))
        return by_sign_of(region, simplest, goal.formula, partial(Region.show, goal=goal))
    total = Positive(ONE, True, TRUTH)
    for factor, count in sorted(product.factors, key=lambda part: len(transcendentals(part[0]))):
        powers = [square_sign(region, factor, goal.strict)] * (count // 2) if count > 1 else []
        for part in powers + ([factor_sign(region, factor, goal.strict)] if count % 2 else []):
            if part is None:
                return None
            region.session.spend(4 + len(total.poly.terms) * len(part.poly.terms))
            total = part if total.fact is TRUTH else times(total, part)
    return follows(goal.formula, total.fact, product.fact)


_BY_RELATION = {"ge": _ordered, "gt": _ordered, "eq": _equal, "ne": _unequal}
