"""A bound on the probability of a countable union, from the same on its finite parts."""

from __future__ import annotations

from derive.kernel import Fact, cut, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import both, conjuncts, negate
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import Context, opened
from derive.prover.core.families import families
from derive.prover.core.instances import instantiate_at
from derive.prover.core.outcomes import AtOutcome, as_bound
from derive.prover.core.simplex import follows
from derive.prover.core.structure import has, is_chance, range_of


def by_finite_unions(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not any(has(atom, "all") for atom in goal.args[0].atoms() if is_chance(atom)):
        return None
    found = as_bound(AtOutcome(ctx, outcome := ctx.session.fresh()), goal.args[0])
    if not found or found[0].op != "any" or not found[0].args[0].args[0].integer or range_of(negate(found[0])):
        return None
    event, allowed, _ = found
    index = ctx.session.fresh(integer=True)
    conditions = conjuncts(o.apply(event.args[0], as_poly(index)))
    if any(part.op == "ge" and part.args[0].terms.get((index,)) == -1 and part.args[0].integer for part in conditions):
        return None  # The union has an end, if a random one.
    for guard in (part for part in conditions if part.op == "ge" and not families(part)):
        if index not in (start := as_poly(index) - guard.args[0]).free:
            members = o.function(index, o.function(outcome, both(*[part for part in conditions if part is not guard])))
            if not (instance := ctx.instance("countable_union", a=start, A=members, x=allowed)):
                continue
            inner, (premise,) = ctx.child(), instance.hypotheses
            count, finite = opened(ctx, premise.args[0])
            for universal in [fact for fact in ctx.universals if fact.formula.args[0].args[0].integer]:
                instantiate_at(inner, universal, start + as_poly(count))
            fact = (each := inner.prove(finite, effort)) and cut(instance, generalize(count, each))
            return fact and follows(goal, fact)
    return None
