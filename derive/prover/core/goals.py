"""Proving a formula: take its logic apart, then try the methods on each comparison, cheap ones first."""

from __future__ import annotations

from functools import partial
from operator import is_not

from derive.kernel import TRUTH, Fact, antisymmetry, conjoin, discharge, generalize, resolve, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, both, ge, gt, negate
from derive.kernel.nodes import Node
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, QUICK, Context, by_cases, kept, opened
from derive.prover.core.instances import settle
from derive.prover.core.knowledge import Method
from derive.prover.core.normal_forms import carried, simplify
from derive.prover.core.reducing import by_numbers_alone
from derive.prover.core.search import refuted_denial
from derive.prover.core.session import OUTERMOST
from derive.prover.core.shapes import transcendentals
from derive.prover.core.signs import by_signs
from derive.prover.core.simplex import follows
from derive.prover.core.state import Memo

MAX_EFFORT = max(BUDGETS)
PROVED: Memo[Node, Fact] = Memo()
_TRIED: Memo[Node, int] = Memo()  # The highest effort so far.
_STARVED: Memo[Node, int] = Memo()  # The work that was left, for a goal that failed with little.


def prove(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A proof within this effort. A lower effort is tried first, and a failure is remembered."""
    proved, tried, left = PROVED.of(ctx), _TRIED.of(ctx), ctx.session.limit - ctx.session.work
    if goal in proved:
        return proved[goal]
    if effort >= NORMAL and goal in _STARVED.of(ctx) and left > 3 * _STARVED.of(ctx)[goal]:
        tried[goal] = LINEAR
        del _STARVED.of(ctx)[goal]
    if effort > tried.get(goal, -1) and (effort or goal.height) and goal is not FALSE and not ctx.may_hold(goal):
        tried[goal] = MAX_EFFORT
    for level in range(tried.get(goal, -1) + 1, effort + 1):
        tried[goal] = level  # Set first, so that a goal that leads back to itself fails.
        ctx.session.spend(1)
        try:
            fact = _at_level(ctx, goal, level)
        except BaseException:
            tried[goal] = level - 1
            raise
        if fact:
            proved[goal] = fact
            return fact
        if level == NORMAL and ctx.session.limit - ctx.session.work < left // 4 and left < BUDGETS[NORMAL]:
            _STARVED.of(ctx)[goal] = left
    return proved.get(goal)


def _at_level(ctx: Context, goal: Node, effort: int) -> Fact | None:
    match goal.op:
        case "and":
            return _each(ctx, goal, effort)
        case "all" if fact := ctx.knowledge.predicates["all"](ctx, goal, effort):
            return fact
        case "all" if found := ctx.cached(_opened, goal):
            inner, var, body = found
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
    if goal.op in ctx.knowledge.predicates and (fact := _predicate(ctx, goal, effort)):
        return fact
    if effort == QUICK:
        return None
    for claims in ctx.knowledge.sole_methods if goal.op in COMPARISONS and goal.height else ():
        if method := claims(ctx, goal):
            return method(ctx, goal, effort)
    if goal.op in COMPARISONS and (fact := by_numbers_alone(ctx, goal, max(effort, NORMAL))):
        return fact
    if goal.op in COMPARISONS and effort >= NORMAL:
        return _comparison(ctx, goal, effort) or _by_contraposition(ctx, goal, effort)
    return refuted_denial(ctx, goal, effort) or (_contradiction(ctx, effort) if goal is FALSE else None)


def _by_contraposition(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The methods take a goal apart, and not a hypothesis. So x <= y from x**p <= y**p is shown the other way round."""
    if effort != NORMAL + 1 or goal.height or ctx.session.depth >= OUTERMOST or transcendentals(goal):
        return None
    comparisons = (fact for fact in ctx.stated if fact.formula.op in COMPARISONS and not fact.formula.height)
    near = [fact for fact in comparisons if transcendentals(fact.formula) and fact.formula.free & goal.free]
    for fact in near[-2:]:
        others = ctx.only(partial(is_not, fact.formula)).assuming(negate(goal))
        if denial := ctx.session.within(BUDGETS[effort], others.prove, negate(fact.formula), effort):
            return discharge(negate(goal), resolve(fact, denial))
    return None


def _contradiction(ctx: Context, effort: int) -> Fact | None:
    """The methods need a goal, so one of the last hypotheses about totals is disproved from the others."""
    stated = [fact for fact in ctx.stated if fact.formula.op in ("ge", "gt") and fact.formula.height]
    for fact in stated[::-1][: effort - LINEAR]:
        others = ctx.only(partial(is_not, fact.formula))
        if denial := others.prove(negate(fact.formula), effort):
            return follows(FALSE, fact, denial)
    return None


def _opened(ctx: Context, goal: Node) -> tuple[Context, Node, Node]:
    return ctx.child(), *opened(ctx, goal.args[0])


def _predicate(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """These side conditions come up in many contexts."""
    key = (_predicate, goal)
    return kept(ctx, key, ctx.session.once, key, ctx.knowledge.predicates[goal.op], ctx, goal, effort)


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
        if (inner := ctx.cached(Context.assuming, others)) and (fact := inner.prove(main, effort)):
            return weaken(discharge(others, fact), goal)
    return None


def _comparison(ctx: Context, goal: Node, effort: int) -> Fact | None:
    step = simplify(ctx, goal.args[0])
    normal = o.BUILD[goal.op](step.poly)
    if step.fact is not TRUTH and (fact := ctx.prove(normal)):
        return carried(goal, fact, step.fact)
    for method in ctx.knowledge.methods:
        if method.early and (fact := _try(ctx, method, goal, normal, step.fact, effort)):
            return fact
    if effort <= NORMAL + 1 and (fact := refuted_denial(ctx, goal, effort)):
        return fact
    for method in ctx.knowledge.methods:
        if not method.early and (fact := _try(ctx, method, goal, normal, step.fact, effort)):
            return fact
    p = goal.args[0]
    if goal.op == "eq" and (above := ctx.prove(ge(p), effort)) and (below := ctx.prove(ge(-p), effort)):
        return antisymmetry(above, below, p)
    if goal.op == "ne" and (side := ctx.prove(gt(p), effort) or ctx.prove(gt(-p), effort)):
        return follows(goal, side)
    return _on_either_side(ctx, goal, effort) if goal.op == "ne" and transcendentals(p) else None


def _on_either_side(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A function that is not 0 may have one sign in each case of a hypothesis, such as x != 0."""
    for clause in ctx.clauses:
        cases = clause.formula
        if cases.free <= goal.free and not cases.height and not any(case in ctx.known for case in cases.args):
            return by_cases(clause, goal, lambda case: ctx.assuming(case).prove(goal, effort))
    return None


def _budget(ctx: Context, method: Method, goal: Node, effort: int) -> int:
    """The search for a chain proves nearly all that the others do not prove quickly, so they make room for it.

    Each has its full budget at the last effort at which it is tried.
    """
    session = ctx.session
    if method.share == 1 and method.most > effort and not method.early:
        if effort == NORMAL and goal is session.claim:
            return BUDGETS[NORMAL] // 2
        if effort == NORMAL + 1 and session.samples and session.depth < OUTERMOST:
            return BUDGETS[NORMAL]
    return BUDGETS[effort] * method.share


def _try(ctx: Context, method: Method, goal: Node, normal: Node, equal: Fact, effort: int) -> Fact | None:
    target = normal if method.normal else goal
    if not method.least <= effort <= method.most or target.op not in method.relations:
        return None
    fact = ctx.session.within(_budget(ctx, method, goal, effort), method.run, ctx, target, effort)
    return fact and (fact if target is goal else carried(goal, fact, equal))
