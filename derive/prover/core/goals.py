"""Proving a formula: take its logic apart, then try the methods on each comparison, cheap ones first."""

from __future__ import annotations

from derive.kernel import TRUTH, Fact, antisymmetry, assume, conjoin, cut, discharge, generalize, resolve, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, both, ge, gt, negate
from derive.kernel.nodes import Node
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, QUICK, Context, opened
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import simplify
from derive.prover.core.reducing import by_numbers_alone
from derive.prover.core.search import refuted_denial
from derive.prover.core.signs import by_signs
from derive.prover.core.simplex import follows
from derive.prover.methods import METHODS, PREDICATES, Method

MAX_EFFORT = max(BUDGETS)


def prove(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A proof within this effort. A lower effort is tried first, and a failure is remembered."""
    key, left = ("tried", goal), ctx.session.limit - ctx.session.work
    if (starved := ctx.memo.get(("starved", goal))) and left > 3 * starved and effort >= NORMAL:
        ctx.memo[key], ctx.memo["starved", goal] = LINEAR, None  # It failed with little work left, and now has more.
    for level in range(ctx.memo.get(key, -1) + 1, effort + 1):
        ctx.memo[key] = level  # Set first, so that a goal that leads back to itself fails.
        ctx.session.spend(1)
        try:
            fact = _at_level(ctx, goal, level)
        except BaseException:
            ctx.memo[key] = level - 1
            raise
        if fact:
            ctx.memo["proved", goal] = fact
            return fact
        if level == NORMAL and ctx.session.limit - ctx.session.work < left // 4 and left < BUDGETS[NORMAL]:
            ctx.memo["starved", goal] = left
    return ctx.memo.get(("proved", goal))


def _at_level(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if fact := ctx.memo.get(("proved", goal)):
        return fact
    match goal.op:
        case "and":
            return _each(ctx, goal, effort)
        case "all":
            if (key := ("opened", goal)) not in ctx.memo:
                ctx.memo[key] = ctx.child(), *opened(ctx, goal.args[0])
            inner, var, body = ctx.memo[key]
            return (fact := inner.prove(body, effort)) and generalize(var, fact)
        case "or" if goal is not FALSE:
            return _some(ctx, goal, effort)
    if goal.op in COMPARISONS and effort == QUICK:
        return by_signs(ctx, goal)
    if effort == QUICK:
        ctx.mention(goal)
        settle(ctx)
        if fact := ctx.entails(goal):
            return fact
    if goal.op in PREDICATES and (fact := _predicate(ctx, goal, effort)):
        return fact
    if effort == QUICK:
        return None
    if goal.op in COMPARISONS and (fact := by_numbers_alone(ctx, goal, max(effort, NORMAL))):
        return fact
    if goal.op in COMPARISONS and effort >= NORMAL:
        return _comparison(ctx, goal, effort)
    return refuted_denial(ctx, goal, effort)


def _predicate(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """These side conditions come up in many contexts, so a proof is kept for wherever its hypotheses are known."""
    fact = ctx.session.memo.get(key := ("predicate", goal))
    if fact and all(hypothesis in ctx.known for hypothesis in fact.hypotheses):
        return cut(fact, *[ctx.known[hypothesis] for hypothesis in fact.hypotheses])
    if fact := ctx.session.once(key, PREDICATES[goal.op], ctx, goal, effort):
        ctx.session.memo[key] = fact
    return fact


def _each(ctx: Context, goal: Node, effort: int) -> Fact | None:
    facts = []
    for part in sorted(goal.args, key=lambda part: part.op != "ne"):
        if not (fact := ctx.prove(part, effort)):
            return None
        if part.op == "ne":  # The other parts may divide by it.
            ctx.add(fact)
        facts.append(fact)
    return conjoin(*facts)


def _some(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """One alternative, the most involved first, when the others fail."""
    if known := next((ctx.known[part] for part in goal.args if part in ctx.known), None):
        return weaken(known, goal)
    ranked = sorted(goal.args, key=lambda part: (part.op not in COMPARISONS or not part.args[0].integer, part.height))
    for main in ranked[::-1][: 1 if effort <= LINEAR else 2]:
        others = both(*[negate(part) for part in goal.args if part is not main])
        if (key := ("assuming", others)) not in ctx.memo:
            ctx.memo[key] = ctx.assuming(others)
        if fact := ctx.memo[key].prove(main, effort):
            return weaken(discharge(others, fact), goal)
    return None


def _comparison(ctx: Context, goal: Node, effort: int) -> Fact | None:
    step = simplify(ctx, goal.args[0])
    normal = o.BUILD[goal.op](step.poly)
    if step.fact is not TRUTH and (fact := ctx.prove(normal)):
        return _restored(goal, fact, step.fact)
    for method in METHODS:
        if method.early and (fact := _try(ctx, method, goal, normal, step.fact, effort)):
            return fact
    if effort <= NORMAL + 1 and (fact := refuted_denial(ctx, goal, effort)):
        return fact
    for method in METHODS:
        if not method.early and (fact := _try(ctx, method, goal, normal, step.fact, effort)):
            return fact
    p = goal.args[0]
    if goal.op == "eq" and (above := ctx.prove(ge(p), effort)) and (below := ctx.prove(ge(-p), effort)):
        return antisymmetry(above, below, p)
    if goal.op == "ne" and (side := ctx.prove(gt(p), effort) or ctx.prove(gt(-p), effort)):
        return follows(goal, side)
    return None


def _try(ctx: Context, method: Method, goal: Node, normal: Node, equal: Fact, effort: int) -> Fact | None:
    target = normal if method.normal else goal
    if not method.least <= effort <= method.most or target.op not in method.relations:
        return None
    fact = ctx.session.within(BUDGETS[effort] * method.share, method.run, ctx, target, effort)
    return fact and (fact if target is goal else _restored(goal, fact, equal))


def _restored(goal: Node, fact: Fact, equal: Fact) -> Fact | None:
    """The goal, from its normal form."""
    if goal.op == "ne" and fact.formula.op == "ne":
        zero = follows(negate(fact.formula), assume(negate(goal)), equal)
        return zero and discharge(negate(goal), resolve(fact, zero))
    return follows(goal, fact, equal)
