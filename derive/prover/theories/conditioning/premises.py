"""The premises of a lemma on conditional means. Those that hold almost surely become goals on plain means."""

from __future__ import annotations

from derive.kernel import Fact, cut, discharge, generalize, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, either, negate, within
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import LINEAR, Context, in_order
from derive.prover.core.moves import Proof
from derive.prover.core.outcomes import event_of, states_an_event
from derive.prover.core.simplex import follows
from derive.prover.core.structure import has, has_draw, range_of
from derive.prover.theories.conditioning.agreement import says_determined
from derive.prover.theories.conditioning.plain import almost_sure
from derive.prover.theories.conditioning.present import PRESENT
from derive.prover.theories.conditioning.products import integrable_by_tonelli, integrable_product


def from_premises(ctx: Context, instance: Fact | None) -> Proof:
    """As `established`. The side conditions go first, as they fail soonest."""
    if instance is None:
        return None
    facts = []
    for premise in sorted(in_order(instance.hypotheses), key=_rank):
        if not (fact := (yield from _met(ctx, premise))):
            return None
        facts.append(fact)
    return cut(instance, *facts)


def _rank(premise: Node) -> int:
    is_finiteness = has(premise, "integrable")
    return (2 + is_finiteness) if states_an_event(premise) else is_finiteness


def _met(ctx: Context, premise: Node) -> Proof:
    if not premise.args or premise in ctx.known:
        return ctx.prove(premise)
    if premise.op == "integrable":
        return ctx.prove(premise) or integrable_product(ctx, premise, LINEAR) or integrable_by_tonelli(ctx, premise)
    if not (states_an_event(premise) and has_draw(premise)):
        return ctx.prove(premise, LINEAR) if says_determined(premise) else (yield ctx, premise)
    if event := event_of(PRESENT, premise):
        return (fact := (yield from almost_sure(ctx, event))) and follows(premise, fact)
    if premise.op == "or":
        *guards, main = sorted(premise.args, key=states_an_event)
        fact = next(filter(None, map(ctx.prove, guards)), None) or (yield from _met(ctx, main))
        return fact and weaken(fact, premise)
    if premise.op != "all" or not (ends := range_of(premise)):
        return (yield ctx, premise)
    inner, var = ctx.for_each(*ends)
    body = o.apply(premise.args[0], as_poly(var))
    fact = yield from _met(inner, either(*[part for part in disjuncts(body) if negate(part) not in inner.known]))
    return fact and generalize(var, weaken(discharge(within(as_poly(var), *ends), fact), body))
