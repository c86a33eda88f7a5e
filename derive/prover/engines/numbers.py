"""A comparison of plain numbers, among any other facts: the way into `algebra` and `analysis`.

Whatever is not an elementary function, such as X(ω) or a sum, counts as an unknown number. `core.isolation` picks the
facts that bear on the goal, and gives up at once where a sample point shows that it does not follow from them.
"""

from __future__ import annotations

import math
from functools import partial

from derive.kernel import Fact, assume, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, ge, negate
from derive.kernel.nodes import Node
from derive.prover.core.context import LINEAR, Context, by_cases
from derive.prover.core.isolation import Isolated, has_unsettled_leaf, surroundings
from derive.prover.core.normal_forms import simplify
from derive.prover.core.shapes import TRANSCENDENTAL, outer_atoms
from derive.prover.core.simplex import excluded_middle, follows
from derive.prover.core.state import Memo
from derive.prover.engines.algebra.strategy import refuted
from derive.prover.engines.analysis.region import Atlas

MAX_TERMS, MAX_CUTS, SMALL_INTEGER = 400, 5, 12
_ATLAS = Memo[None, Atlas]()


def by_numbers(ctx: Context, goal: Node, effort: int, cuts: int = MAX_CUTS) -> Fact | None:
    """A comparison best as it is written: a normal form hides which subterms repeat."""
    if goal.op not in COMPARISONS or len(goal.args[0].terms) > MAX_TERMS:
        return ctx.entails(goal)
    if has_unsettled_leaf(ctx, goal.args[0]):
        p, equal = simplify(ctx, goal.args[0])
        return (fact := _by_surroundings(ctx, o.BUILD[goal.op](p), effort, cuts)) and follows(goal, fact, equal)
    return _by_surroundings(ctx, goal, effort, cuts)


def _by_surroundings(ctx: Context, goal: Node, effort: int, cuts: int) -> Fact | None:
    if (fact := ctx.entails(goal)) or goal is FALSE:
        return fact
    return next(filter(None, (_from_facts(ctx, goal, facts, effort, cuts) for facts in surroundings(ctx, goal))), None)


def _by_algebra(ctx: Context, goal: Node, facts: list[Fact], effort: int) -> Fact | None:
    denial = assume(negate(goal))
    return (falsehood := refuted(ctx, [*facts, denial], effort, [denial])) and discharge(denial.formula, falsehood)


def _from_facts(ctx: Context, goal: Node, facts: list[Fact], effort: int, cuts: int) -> Fact | None:
    operators = {atom.op for formula in (goal, *[fact.formula for fact in facts]) for atom in outer_atoms(formula)}
    by_algebra, analytic = partial(_by_algebra, ctx, goal, facts), not operators.isdisjoint({*TRANSCENDENTAL, "pi"})
    if not analytic and (fact := by_algebra(LINEAR)):
        return fact
    # The steps of analysis need the lemmas up to this one.
    if not (analytic or "sqrt" in operators) or not ctx.instance("log_tangent_at"):
        return by_algebra(effort)
    problem = Isolated(goal, facts, integers=False)
    if problem.claim.op not in COMPARISONS or FALSE in problem.hypotheses:
        return None
    # Most proofs never need the steps, and should not wait for them to load.
    from derive.prover.engines.analysis.search import prove_claim, show

    if not (table := _ATLAS.of(ctx.session)):
        table[None] = Atlas(ctx.emptied(), show)
    table[None].effort = effort
    region = table[None].region(problem.hypotheses).essential()
    has_integers = any(leaf.integer for leaf in problem.leaves.values())
    if not (has_integers and (point := region.counterexample(problem.claim))):
        return (proof := prove_claim(region, problem.claim)) and problem.restored(proof)
    # It seems to fail only for want of integers.
    if not analytic:
        return by_algebra(effort)
    whole = (x for x, leaf in problem.leaves.items() if leaf.integer and x in problem.claim.free)
    if not cuts or (x := next((x for x in whole if point[x] % 1 and abs(point[x]) < SMALL_INTEGER), None)) is None:
        return None
    clause = excluded_middle(ge(problem.leaves[x] - math.ceil(point[x])))
    return by_cases(clause, goal, lambda case: by_numbers(ctx.assuming(case), goal, effort, cuts - 1))
