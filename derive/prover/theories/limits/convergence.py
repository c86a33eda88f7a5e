"""Goals and hypotheses about convergence.

A limit is computed from orders of growth if it can be, and else argued with a margin, or along the even and the odd
indices. Limits among the hypotheses are used by denying the goal, and finding a contradiction at a large index.
"""

from __future__ import annotations

from derive.kernel import Fact, discharge, resolve
from derive.kernel import operators as o
from derive.kernel.formulas import eq, negate
from derive.kernel.nodes import ZERO, Node, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context
from derive.prover.core.instances import settle
from derive.prover.core.rewriting import affine, applied, is_explicit
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, nodes_in
from derive.prover.theories.limits.eventually import Tail, is_endless, is_eventual
from derive.prover.theories.limits.growth import Growth
from derive.prover.theories.limits.margins import Margin, has_limit

INSIDE, HALVED, SQUEEZING = Flag(), Flag(), Flag()
EFFORTS = (NORMAL, NORMAL + 1)


def prove_limit(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort not in EFFORTS or INSIDE.is_set(ctx):
        return None
    ways = (_computed, _by_parity, _by_definition) + (_by_squeezed_parts,) * (effort > NORMAL)
    return next(filter(None, (ctx.session.within(2 * BUDGETS[effort], way, ctx, goal, effort) for way in ways)), None)


def prove_by_a_tail(ctx: Context, goal: Node, effort: int) -> Fact | None:
    return _eventually(ctx, goal, effort) if is_eventual(goal) else by_limits(ctx, goal, effort)


def _eventually(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal of the form "from some point on"."""
    if effort not in EFFORTS or INSIDE.is_set(ctx):
        return None
    inner = _marked(ctx, INSIDE)
    tail = Tail(inner)
    if (here := tail.opened(goal)) and here.op in ("ge", "gt"):
        Growth(tail).positive(here.args[0])
    if here and (fact := tail.closed(goal, tail.ctx.prove(here, LINEAR))):
        return fact
    return ctx.session.within(2 * BUDGETS[effort], lambda: Margin(inner).eventually(goal, effort))


def by_limits(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Any goal, from what is known about large indices."""
    if effort not in EFFORTS or INSIDE.is_set(ctx) or ctx.session.lemmas_before:
        return None
    denial = negate(goal)
    bearing = [f for f in (*ctx.known, denial) if f.height and (not goal.free or not f.free.isdisjoint(goal.free))]
    if not any(has_limit(formula) or (effort > NORMAL and is_endless(formula)) for formula in bearing):
        return None
    denied = ctx.assuming(denial)
    settle(denied)
    falsehood = ctx.session.within(BUDGETS[effort], lambda: Margin(_marked(denied, INSIDE)).contradiction(effort))
    for formula, fact in list(denied.known.items()):
        if not falsehood and formula.op == "not" and formula.args[0].op == "tends":
            falsehood = (limit := denied.prove(formula.args[0], effort)) and resolve(fact, limit)
    return falsehood and discharge(denial, falsehood)


def _marked(ctx: Context, mark: Flag) -> Context:
    inner = ctx.child()
    mark.set(inner)
    return inner


def _computed(ctx: Context, goal: Node, effort: int) -> Fact | None:
    f, limit = goal.args
    tail = Tail(_marked(ctx, INSIDE))
    found = Growth(tail).limit(o.apply(f, as_poly(tail.n)))
    if found is None or found.fact.formula is goal:
        return found and found.fact
    same = tail.outer.prove(eq(found.limit - limit), effort)
    return applied(ctx, "limit_renamed", found.fact, same, f=f, x=found.limit, y=limit)


def _by_definition(ctx: Context, goal: Node, effort: int) -> Fact | None:
    return ctx.rule("limit_by_bounds", effort, f=goal.args[0], x=goal.args[1])


def _by_parity(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if HALVED.is_set(ctx) or not any(map(_tells_parity, (goal, *[f for f in ctx.known if f.height]))):
        return None
    return _marked(ctx, HALVED).rule("limit_by_parity", effort, f=goal.args[0], x=goal.args[1])


def _tells_parity(formula: Node) -> bool:
    """Whether a bound index is doubled, halved, or is the exponent of a negative number."""
    for node in nodes_in(formula):
        if node.op == "power" and (node.args[0].value or 0) < 0:
            return True
        for argument in node.args if node.op in ("at", "floor", "sum") else ():
            for var in argument.free if not isinstance(argument, Node) else ():
                if (line := affine(argument, var)) and var.integer and abs(line[0].value or 0) * 2 in (1, 4):
                    return True
    return False


def _by_squeezed_parts(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Find the limits of the unknown parts first. Each may be 0, the goal's, or another that is known."""
    if SQUEEZING.is_set(ctx):
        return None
    inner, n = _marked(ctx, SQUEEZING), ctx.session.fresh(integer=True)
    body = o.apply(goal.args[0], as_poly(n))
    parts = [
        node for node in closed_nodes(body, "at", "E", "sum") if not is_explicit(node, n) and node is not body.atom
    ]
    limits = dict.fromkeys([ZERO, goal.args[1], *[formula.args[1] for formula in ctx.known if formula.op == "tends"]])
    learned = False
    for part in parts:
        guesses = (o.BUILD["tends"](o.function(n, as_poly(part)), limit) for limit in limits)
        learned |= inner.add(next(filter(None, (inner.prove(guess, NORMAL) for guess in guesses)), None))
    return _computed(inner, goal, effort) if learned else None
