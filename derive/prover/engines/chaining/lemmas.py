"""The lemmas that ask to be used as bounds. One that takes the value which the goal needs ends the goal."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, split
from derive.kernel import operators as o
from derive.kernel.formulas import conjuncts, ge
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context, in_order
from derive.prover.core.moves import Estimate, Proof, Reduction, cancelled, established, may_be_nonnegative, scaled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, is_closed, nodes_in, terms_of
from derive.prover.core.uses import Trigger
from derive.prover.engines.chaining.facts import is_local, known_facts


def by_lemmas(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for atom, trigger in _triggered(ctx, p, closing=False):
        for instance in _instances(ctx, p, atom, trigger):
            for k, part in enumerate(conjuncts(instance.formula)):
                if part.op in ("ge", "gt", "eq"):
                    proof, cost = partial(_part, ctx, instance, k), trigger.usage.cost
                    yield from cancelled(
                        ctx, p, part.args[0], as_poly(atom), proof, cost, trigger.name, part.op == "eq"
                    )


def by_closing_lemmas(ctx: Context, goal: Node) -> Iterator[Reduction]:
    p = goal.args[0]
    for atom, trigger in _triggered(ctx, p, closing=True) if goal.op != "eq" else ():
        for weight in _closing_weights(ctx, p, atom):
            needed = simplify(ctx, (weight * as_poly(atom) - p) * o.inverse(weight)).poly
            for instance in _instances(ctx, p, atom, trigger, needed):
                if instance.hypotheses and instance.formula.op in ("ge", "gt"):
                    hardest = max(in_order(instance.hypotheses), key=lambda premise: len(nodes_in(premise)))
                    proof = partial(closed_by, ctx, goal, weight * -trigger.side, instance, hardest)
                    yield Reduction(hardest, proof, trigger.usage.cost, "premise of " + trigger.name)


def _closing_weights(ctx: Context, p: Poly, atom: Node) -> list[Poly]:
    """The atom's weight. Or its constant part, so that a contraction keeps the rest on the other side."""
    weight = divide(p, (atom,))[0]
    if atom in weight.atoms() or not atom.height or 0 in (signs := ctx.signs(weight)):
        return []
    constant = weight.terms.get(())
    is_contraction = constant and weight.value is None and signs == {1 if constant > 0 else -1}
    return [as_poly(constant), weight] if constant and is_contraction else [weight]


def closed_by(ctx: Context, goal: Node, weight: Poly, instance: Fact, hardest: Node) -> Proof:
    q = instance.formula.args[0]
    fact = yield from established(ctx, instance, (yield ctx, hardest))
    if not (multiple := (yield from scaled(ctx, weight, q, fact))):
        return None
    rest = goal.args[0] - weight * q
    return follows(goal, multiple, (yield ctx, ge(rest) if multiple.formula.op == "gt" else o.BUILD[goal.op](rest)))


def _triggered(ctx: Context, p: Poly, closing: bool) -> Iterator[tuple[Node, Trigger]]:
    for atom in p.atoms():
        triggers = [t for t in ctx.knowledge.lemmas.triggers("bound", atom.op) if t.is_closing == closing]
        if triggers and (closing or is_local(ctx, atom)) and not ctx.is_outer(atom):
            weight = divide(p, (atom,))[0]
            parts = [weight] if closing else terms_of(weight)
            sides = {0, *[side for side in (1, -1) for part in parts if may_be_nonnegative(ctx, part * -side)]}
            yield from ((atom, trigger) for trigger in triggers if trigger.side in sides)


def _instances(ctx: Context, p: Poly, atom: Node, trigger: Trigger, needed: Poly | None = None) -> Iterator[Fact]:
    """Those whose premises hold at the samples."""
    ctx.session.spend(10)
    terms = [p, *[known.poly for known in known_facts(ctx) if not known.derived]] if trigger.usage.beside else []
    others = dict.fromkeys(node for term in terms for node in nodes_in(term) if node is not atom and is_closed(node))
    for values in trigger.at(atom, list(others), needed):
        instance = ctx.instance(trigger.name, **values)
        if instance and all(map(ctx.may_hold, in_order(instance.hypotheses))):
            yield instance


def _part(ctx: Context, instance: Fact, position: int) -> Proof:
    return (fact := (yield from established(ctx, instance))) and split(fact)[position]
