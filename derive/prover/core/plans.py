"""Ways to reduce a goal to others, tried side by side with growing effort.

The main one cancels a term of the goal against a known comparison, with a multiplier that may be any expression
of known sign. What is left has lost the sum, product or factorial, and is a goal for the other methods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, eq, ge, gt
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, QUICK, Context
from derive.prover.core.isolation import in_isolation
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.rewriting import exact_quotient, first_of, share_of
from derive.prover.core.signs import multiplied
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide

MAX_CLEARED = 400


class Plan(NamedTuple):
    """Once `goal` is proved in `ctx`, `finish` makes of it the fact that was wanted."""

    ctx: Context
    goal: Node
    finish: Callable[[Fact], Fact | None]

    def then(self, last: Callable[[Fact], Fact | None]) -> Plan:
        return Plan(self.ctx, self.goal, lambda fact: (found := self.finish(fact)) and last(found))


def directly(ctx: Context, goal: Node) -> Plan:
    return Plan(ctx, goal, lambda fact: fact)


def carry_out(plans: Iterable[Plan], effort: int, isolated: bool = False) -> Fact | None:
    """The first plan that works. Each goal is tried in isolation first and, if `isolated`, only so."""
    plans = [plan for plan in plans if plan.goal is not FALSE]
    ways = (in_isolation,) if isolated else (in_isolation, Context.prove)

    def attempt(plan: Plan, way: Callable[[Context, Node, int], Fact | None], level: int) -> Fact | None:
        return (fact := way(plan.ctx, plan.goal, level)) and plan.finish(fact)

    for way, level in ((Context.prove, QUICK), *[(way, effort) for way in ways]):
        if plans and (fact := first_of(plans[0].ctx, [partial(attempt, plan, way, level) for plan in plans])):
            return fact
    return None


def rewritten(goal: Node, step: Equal) -> tuple[Node, Callable[[Fact], Fact | None]]:
    """A comparison with its polynomial rewritten, and the way back."""
    if step.fact is TRUTH:
        return goal, lambda fact: fact
    return o.BUILD[goal.op](step.poly), lambda fact: follows(goal, fact, step.fact)


def simplified(ctx: Context, goal: Node, step: Equal) -> Plan:
    """The goal once its polynomial is rewritten, and then put in normal form."""
    return Plan(ctx, *rewritten(goal, step.then(partial(simplify, ctx))))


def cancelling(ctx: Context, goal: Node, fact: Fact, key: Poly) -> Iterator[Plan]:
    """Take from the goal the multiple of the fact that removes the key, a product of atoms."""
    if goal.op not in ("ge", "gt", "eq") or fact.formula.op not in ("ge", "gt", "eq"):
        return
    p, q = goal.args[0], fact.formula.args[0]
    (wanted, _), (offered, _) = share_of(p, key), share_of(q, key)
    if not wanted.terms or not offered.terms or (goal.op == "eq" and fact.formula.op != "eq"):
        return
    ctx.session.spend(len(p.terms) + len(q.terms))
    if (weight := exact_quotient(wanted, offered)) is not None:
        yield from subtracting(ctx, goal, fact, weight)
    elif (inverse := ctx.rule("inverse", x=offered)) and inverse.formula.op == "eq":
        weight = wanted * o.inverse(offered)
        yield from subtracting(ctx, goal, fact, weight, combine([(wanted * key, inverse)]))


def subtracting(ctx: Context, goal: Node, fact: Fact, weight: Poly, zero: Fact = TRUTH) -> Iterator[Plan]:
    """Take the fact times the weight from the goal, and add the equation `zero`."""
    p, q = goal.args[0], fact.formula.args[0]
    rest = p - weight * q + (zero.formula.args[0] if zero.formula.op == "eq" else 0)
    strict = goal.op == fact.formula.op == "gt" and bool(ctx.prove(gt(weight)))
    if not (multiple := multiplied(ctx, weight, fact, LINEAR, strict)):
        return
    left = eq(rest) if goal.op == "eq" else gt(rest) if goal.op == "gt" and not strict else ge(rest)
    yield Plan(ctx, left, lambda proof: follows(goal, proof, multiple, zero))


def by_clearing(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """An identity between rational functions."""
    if goal.op != "eq":  # Its normal form has decided it.
        return None
    p, steps = goal.args[0], []
    while len(p.terms) <= MAX_CLEARED and (atom := next((a for a in p.atoms() if a.op == "inverse"), None)):
        if not (cancels := ctx.rule("inverse", x=atom.args[0])):
            return None
        share, rest = divide(p, (atom,))
        p = share + rest * atom.args[0]
        ctx.session.spend(len(p.terms))
        steps.append((as_poly(atom), combine([(-rest, cancels)])))
    fact = ctx.prove(eq(simplify(ctx, p).poly)) if steps else None
    fact = fact and follows(eq(p), fact, simplify(ctx, p).fact)
    for weight, correction in reversed(steps):
        fact = fact and combine([(weight, fact), (1, correction)])
    return fact
