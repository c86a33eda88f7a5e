"""Events that hold almost surely, each with a proof that is built only if the event is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, assume, cut, discharge, generalize, specialize, split, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, disjuncts, either, eq, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context, by_cases, for_all, with_proofs
from derive.prover.core.simplex import follows
from derive.prover.core.structure import range_of


class Almost(NamedTuple):
    """An event at an outcome that the caller knows. `proof` gives that it fails with probability 0."""

    event: Node
    proof: Callable[[], Fact | None]


def null(outcome: Node, event: Node) -> Node:
    """That the event holds almost surely."""
    return eq(o.expectation(o.function(outcome, o.indicator(negate(event)))))


def restated(ctx: Context, outcome: Node, event: Node, fact: Fact | None) -> Fact | None:
    if fact is None or (found := follows(goal := null(outcome, event), fact)):
        return fact and found
    known = ctx.emptied()
    known.add(fact)
    return known.prove(goal, LINEAR)


def as_random_set(ctx: Context, outcome: Node, *events: Node) -> Node:
    """The events as one random set, which holds the number k where the k-th of them happens."""
    k = ctx.session.fresh()
    return o.function(k, o.function(outcome, either(*[both(eq(as_poly(k) - n), e) for n, e in enumerate(events)])))


def concluded_almost(ctx: Context, outcome: Node, fact: Fact | None, granted: Iterable[Almost]) -> Fact | None:
    """From a fact at the outcome, under some of the granted events: that it holds almost surely."""
    if fact is None:
        return None
    used = list({almost.event: almost for almost in granted if almost.event in fact.hypotheses}.values())
    so_far, proof = TRUE, TRUTH
    for k, (event, lazy) in enumerate(used or [Almost(TRUE, lambda: TRUTH)]):
        joint = both(so_far, event)
        last = cut(fact, *split(assume(joint))) if k >= len(used) - 1 else assume(joint)
        clause = weaken(discharge(joint, last), either(negate(joint), last.formula))
        if any(outcome in hypothesis.free for hypothesis in clause.hypotheses):
            return None
        instance = ctx.instance("almost_both", A=as_random_set(ctx, outcome, so_far, event, last.formula))
        if not (found := with_proofs(ctx, instance, proof, lazy(), generalize(outcome, clause))):
            return None
        so_far, proof = joint, found
    return proof


def throughout(ctx: Context, outcome: Node, index: Node, lo: Poly, hi: Poly, each: Almost) -> Almost:
    """From an event for any index of a range, in `ctx.for_each`: the event that it holds for all."""
    always = o.forall(index, either(negate(within(as_poly(index), lo, hi)), each.event))

    def proof() -> Fact | None:
        instance = ctx.instance("almost_all", a=lo, b=hi, A=o.function(index, o.function(outcome, each.event)))
        return (fact := each.proof()) and with_proofs(ctx, instance, for_all(index, lo, hi, fact))

    return Almost(always, proof)


def stated_in(
    ctx: Context, outcome: Node, fact: Fact, of_leaf: Callable[[Context, Fact], Iterable[Almost]]
) -> Iterator[Almost]:
    """The events that the leaves of a fact give, under its conditions and throughout its finite ranges."""
    formula = fact.formula
    if formula.op == "and":
        yield from (almost for part in split(fact) for almost in stated_in(ctx, outcome, part, of_leaf))
    elif formula.op == "all" and (ends := range_of(formula)):
        inner, index = ctx.for_each(*ends)
        member = inner.emptied()
        member.add(assume(within(as_poly(index), *ends)))
        member.add(specialize(fact, as_poly(index)))
        latest = [known for known in member.known.values() if known.formula.height and known.formula.op != "and"]
        for almost in (almost for part in latest for almost in stated_in(inner, outcome, part, of_leaf)):
            yield throughout(ctx, outcome, index, *ends, almost)
    elif formula.op == "or" and len(main := [part for part in formula.args if part.height]) == 1:
        guards = [part for part in formula.args if part is not main[0]]
        inner = ctx.assuming(*map(negate, guards))
        for almost in stated_in(inner, outcome, assume(main[0]), of_leaf):
            event = either(*guards, almost.event)
            yield Almost(event, partial(_under_conditions, ctx, outcome, fact, main[0], almost, event))
    else:
        yield from of_leaf(ctx, fact)


def _under_conditions(
    ctx: Context, outcome: Node, clause: Fact, main: Node, almost: Almost, event: Node
) -> Fact | None:
    def case(part: Node) -> Fact | None:
        if part is main:
            return concluded_almost(ctx, outcome, weaken(assume(almost.event), event), [almost])
        return concluded_almost(ctx, outcome, weaken(assume(part), event), [])

    return by_cases(clause, null(outcome, event), case) if main in disjuncts(clause.formula) else None
