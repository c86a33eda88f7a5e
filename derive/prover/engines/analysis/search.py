"""The search inside a region: factor the goal, and try the steps of the table on each factor.

A step goes on only with goals that hold at the region's points. It gets most of the work that is left, so that a dead
end leaves room for the steps after it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, antisymmetry, combine
from derive.kernel.formulas import FALSE, TRUE, eq
from derive.kernel.nodes import ONE, Node, Poly
from derive.prover.core.context import NORMAL
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.engines.analysis import floats
from derive.prover.engines.analysis.boxes import by_boxes, by_pieces
from derive.prover.engines.analysis.cases import by_operator_cases, by_sign_of
from derive.prover.engines.analysis.constants import by_rounding
from derive.prover.engines.analysis.expansion import Product, as_product, denominator_of, factor_sign, square_sign
from derive.prover.engines.analysis.hypotheses import by_arithmetic, by_bounds, by_known_terms, by_signs_alone
from derive.prover.engines.analysis.logarithms import by_exponentiating, by_logarithms, by_logarithms_anyway
from derive.prover.engines.analysis.mean_value import by_monotonicity, by_single_peak
from derive.prover.engines.analysis.region import Attempt, Goal, Region
from derive.prover.engines.analysis.shapes import transcendentals
from derive.prover.engines.analysis.squaring import by_squaring
from derive.prover.engines.analysis.substitution import by_equation, by_merging, by_substitution
from derive.prover.engines.analysis.tangents import by_last_tangent, by_parts, by_tangents

MAX_DEPTH, LEAST_WORK, FEW_TERMS = 16, 2_500, 3
Step = Callable[[Region, Goal], Iterable[Attempt]]
ALGEBRAIC_STEPS: list[Step] = [by_operator_cases, by_rounding, by_arithmetic, by_bounds, by_squaring]
STEPS: list[Step] = [
    by_operator_cases, by_known_terms, by_signs_alone, by_logarithms, by_exponentiating, by_parts, by_last_tangent,
    by_merging, by_squaring, by_monotonicity, by_tangents, by_logarithms_anyway, by_bounds, by_boxes, by_substitution,
    by_pieces, by_single_peak, by_arithmetic,
]  # fmt: skip


def show(region: Region, formula: Node) -> Fact | None:
    """A comparison. A failure is remembered, with the work that it had, unless more would not have helped."""
    if formula is TRUE:
        return TRUTH
    if fact := region.memo.get(("shown", formula)) or region.ctx.known.get(formula):
        return fact
    atlas, session, key = region.atlas, region.session, ("tried", formula, min(region.atlas.effort, NORMAL + 1))
    allowed, cuts = session.limit - session.work, atlas.cuts
    if formula is FALSE or formula.op not in _BY_RELATION or region.memo.get(key) == "in full":
        return None
    if allowed <= 2 * region.memo.get(key, 0) or atlas.depth >= MAX_DEPTH:
        atlas.cuts += 1
        return None
    region.memo[key] = allowed
    atlas.depth += 1
    try:
        fact = region.memo["shown", formula] = _BY_RELATION[formula.op](region, formula)
    finally:
        atlas.depth -= 1
    if cuts == atlas.cuts:
        region.memo[key] = "in full"
    return fact


def _equal(region: Region, formula: Node) -> Fact | None:
    p = formula.args[0]
    if any(abs(v) > 0 for v in region.values(p)):
        return None
    if not (product := as_product(region, p)).constant:
        return follows(formula, product.fact)
    above = region.show(Goal(p))
    below = above and region.show(Goal(-p))
    return above and below and antisymmetry(above, below, p)


def _unequal(region: Region, formula: Node) -> Fact | None:
    if side := region.signed(formula.args[0], True):
        return follows(formula, side.fact)
    return region.ctx.prove(formula)


def _ordered(region: Region, formula: Node) -> Fact | None:
    goal = Goal(formula.args[0], formula.op == "gt")
    linear = all(len(m) < 2 and all(atom.op == "var" for atom in m) for m in goal.p.terms)
    if (linear or not goal.p.free) and (fact := region.ctx.prove(formula)):
        return fact
    if not region.plausible(goal.p) or (goal.strict and region.touches(goal.p)):
        return None
    if next(region.points(goal.p), None) is None:
        return region.ctx.prove(formula) or _first(region, by_arithmetic(region, goal))
    if fact := _first(region, by_equation(region, goal)):
        return fact
    product = as_product(region, goal.p)
    if not product.factors:
        return follows(formula, product.fact)
    if product.irreducible and not denominator_of(product.factors[0][0]):
        factor = product.factors[0][0] * (1 if product.constant > 0 else -1)
        fact = _irreducible(region, Goal(factor, goal.strict))
        return fact and follows(formula, fact, product.fact)
    return _by_factors(region, goal, product) or region.ctx.prove(formula) or _first(region, by_bounds(region, goal))


def _irreducible(region: Region, goal: Goal) -> Fact | None:
    if _may_be_evident(region, goal.p) and (fact := region.ctx.prove(goal.formula)):
        return fact
    steps = STEPS if transcendentals(goal.p) else ALGEBRAIC_STEPS
    if region.signs(goal.p) == {0}:  # An identity, which a change of variable may bring out.
        steps = [by_operator_cases, by_substitution, by_arithmetic]
    return _first(region, (attempt for step in steps for attempt in step(region, goal)))


def _may_be_evident(region: Region, p: Poly) -> bool:
    """Whether the rules of signs have a chance: they seldom get past more than one negative term."""
    if len(p.terms) <= FEW_TERMS or not transcendentals(p):
        return True
    terms = [Poly({monomial: c}) for monomial, c in p.terms.items()]
    return all(sum(floats.value(term, point) < 0 for term in terms) <= 1 for point in islice(region.points(p), 3))


def _first(region: Region, attempts: Iterable[Attempt]) -> Fact | None:
    session = region.session
    for attempt in attempts:
        left = session.limit - session.work
        share, before = min(left, max(left * 3 // 4, LEAST_WORK)), session.work
        if fact := session.at_most(share, attempt):
            return fact
        region.atlas.cuts += session.work - before >= share
    return None


def _by_factors(region: Region, goal: Goal, product: Product) -> Fact | None:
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
