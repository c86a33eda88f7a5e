"""A comparison of plain numbers, among any other facts: the way into `algebra` and `analysis`.

Whatever is not an elementary function, such as X(ω) or a sum, counts as an unknown number. `core.isolation` picks the
facts that bear on the goal, and gives up at once where a sample point shows that it does not follow from them.
"""

from __future__ import annotations

import math
from functools import partial

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, ge, gt, negate
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import LINEAR, Context, by_cases
from derive.prover.core.floats import meets, moved
from derive.prover.core.isolation import Isolated, has_unsettled_leaf, surroundings
from derive.prover.core.normal_forms import simplify
from derive.prover.core.shapes import ALGEBRAIC, TRANSCENDENTAL, leaves, outer_atoms
from derive.prover.core.signs import atom_sign
from derive.prover.core.simplex import excluded_middle, follows
from derive.prover.core.solutions import is_satisfiable
from derive.prover.core.state import Memo
from derive.prover.engines.algebra.strategy import by_algebra
from derive.prover.engines.analysis.region import Atlas

MAX_TERMS, MAX_CUTS, SMALL_INTEGER, DRAWS, QUICK_WORK = 400, 5, 12, 8, 1500
_ATLAS = Memo[None, Atlas]()


def by_numbers(ctx: Context, goal: Node, effort: int, cuts: int = MAX_CUTS) -> Fact | None:
    """A comparison best as it is written: a normal form hides which subterms repeat."""
    if goal.op not in COMPARISONS or len(goal.args[0].terms) > MAX_TERMS:
        return ctx.entails(goal)
    if goal.op == "ne":
        sides = (by_numbers(ctx, gt(p), effort, cuts) for p in (goal.args[0], -goal.args[0]))
        return (side := next(filter(None, sides), None)) and follows(goal, side)
    if has_unsettled_leaf(ctx, goal.args[0]):
        p, equal = simplify(ctx, goal.args[0])
        return (fact := _by_surroundings(ctx, o.BUILD[goal.op](p), effort, cuts)) and follows(goal, fact, equal)
    return _by_surroundings(ctx, goal, effort, cuts)


def _by_surroundings(ctx: Context, goal: Node, effort: int, cuts: int) -> Fact | None:
    if (fact := ctx.entails(goal)) or goal is FALSE:
        return fact
    return next(filter(None, (_from_facts(ctx, goal, facts, effort, cuts) for facts in surroundings(ctx, goal))), None)


def _with_opaque_functions(ctx: Context, goal: Node, facts: list[Fact]) -> Fact | None:
    """Many steps need no more of a logarithm than its sign."""
    formulas = [*[fact.formula for fact in facts], negate(goal)]
    functions = {leaf: None for f in formulas for leaf in leaves(f, ALGEBRAIC) if leaf.op in TRANSCENDENTAL}
    if is_satisfiable([*[gt(as_poly(atom)) for atom in functions], *formulas], DRAWS, ALGEBRAIC):
        return None
    signs = [sign.fact for atom in functions if (sign := atom_sign(ctx, atom))]
    return by_algebra(ctx, goal, [*signs, *facts], LINEAR)


def _from_facts(ctx: Context, goal: Node, facts: list[Fact], effort: int, cuts: int) -> Fact | None:
    operators = {atom.op for formula in (goal, *[fact.formula for fact in facts]) for atom in outer_atoms(formula)}
    algebra, analytic = partial(by_algebra, ctx, goal, facts), not operators.isdisjoint({*TRANSCENDENTAL, "pi"})
    quickly = partial(_with_opaque_functions, ctx, goal, facts) if analytic else partial(algebra, LINEAR)
    if fact := ctx.session.within(QUICK_WORK, quickly):
        return fact
    # The steps of analysis need the lemmas up to this one.
    if not (analytic or "sqrt" in operators) or not ctx.instance("log_tangent_at"):
        return algebra(effort)
    problem = Isolated(ctx.session, goal, facts, integers=False)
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
        return algebra(effort)
    whole = [
        x
        for x, leaf in problem.leaves.items()
        if leaf.integer and x in point and point[x] % 1 and abs(point[x]) < SMALL_INTEGER
    ]
    if not (cuts and whole):
        return None
    failing = [*region.hypotheses, negate(problem.claim)]

    def roundings(x: Node) -> int:
        """At how many of the two nearest integers the claim still fails."""
        return sum(all(meets(f, moved(point, x, point[x] // 1 + step)) for f in failing) for step in (0, 1))

    x = min(whole, key=lambda x: (roundings(x), x not in problem.claim.free))
    clause = excluded_middle(ge(problem.leaves[x] - math.ceil(point[x])))
    return by_cases(clause, goal, lambda case: by_numbers(ctx.assuming(case), goal, effort, cuts - 1))
