"""The union bound: over an event's own parts, and over the events whose probabilities the hypotheses bound."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine, cut, discharge, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, both, either, ge, gt, negate, within
from derive.kernel.nodes import ZERO, Node, Poly, Rational, as_poly, linear
from derive.prover.core.context import LINEAR, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.moves import (
    Estimate,
    Lazy,
    Proof,
    Reduction,
    at_hand,
    cancelled,
    established,
    may_be_nonnegative,
    needing,
    scaled,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import AtOutcome, as_bound, is_weighted_chance, states_an_event, usual_outcome
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, is_chance, nodes_in, poly_of, range_of
from derive.prover.core.totals import MEAN, members_of, over
from derive.prover.engines.termwise import concluded
from derive.prover.theories.probability.choices import choices_in, total_over_options
from derive.prover.theories.probability.events import chances_in, means_in, members
from derive.prover.theories.probability.ranges import upper_bound

UNION, MAX_CHOICES = 0.3, 3


class Risk(NamedTuple):
    """`fact` says that the event's probability is at most `bound`."""

    event: Node
    bound: Poly
    fact: Fact


def by_union(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Over "or" and "any", and over the values that a nonnegative variable chooses from."""
    variables = []
    for event, key, _ in chances_in(ctx, p):
        at = usual_outcome(ctx)
        if event.op == "or":
            room = sum(map(o.indicator, event.args), ZERO) - o.indicator(event)
            proof = partial(_lifted, ctx, room, partial(needing, at.ctx, ge(room)))
            yield from cancelled(ctx, p, at.mean(room), key, proof, UNION, "union")
        elif event.op == "any" and (found := members(ctx, at.var, event)):
            risk = _union(ctx, at, *found[:3], Risk(found[3], at.chance(found[3]), TRUTH))
            if risk and risk.fact.formula.args:
                yield from cancelled(ctx, p, risk.fact.formula.args[0], key, at_hand(risk.fact), UNION, "union")
        else:
            variables.append((o.indicator(event), key, UNION))
    for mean in means_in(ctx, p):
        if not is_chance(mean) and may_be_nonnegative(ctx, -divide(p, (mean,))[0]):
            variables.append((o.apply(mean.args[0], as_poly(usual_outcome(ctx).var)), as_poly(mean), 4 * UNION))
    for variable, key, cost in variables:
        at = usual_outcome(ctx)
        choices = [a for a in choices_in(at, variable) if a.op in ("at", "greatest") or variable.atoms()[0].op != a.op]
        instances = filter(None, (total_over_options(at, variable, atom) for atom in choices))
        for k, instance in enumerate(islice(instances, MAX_CHOICES)):
            if instance.formula.op == "ge" and all(map(at.ctx.may_hold, instance.hypotheses)):
                room = instance.formula.args[0]
                proof = partial(_lifted, ctx, room, partial(established, at.ctx, instance))
                yield from cancelled(ctx, p, at.mean(room), key, proof, cost + k * UNION, "union")


def _lifted(ctx: Context, room: Poly, pointwise: Lazy) -> Proof:
    return MEAN.lift(ctx, (yield from pointwise()), room)


def by_covering(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """An event that cannot happen unless one of some others does is no likelier than those together."""
    if goal.op == "eq" or not any(map(is_chance, means_in(ctx, goal.args[0]))):
        return
    at = usual_outcome(ctx)
    for (event, allowed, scale), others in _readings(ctx, at, goal.args[0]):
        for risks in chain([[]] * bool(others), _known_risks(ctx, at, event)):
            proof = partial(_covered, ctx, goal, event, allowed, scale, risks + others)
            yield Reduction(negate(event), proof, 0.5, "implied event", at.var)


def by_good_event(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """A bound on a mean that pays for the bad events: at each outcome, they are paid for where they happen."""
    means, p = means_in(ctx, goal.args[0]), goal.args[0]
    if goal.op != "ge" or all(map(is_chance, means)) or not any(is_chance(n) for f in ctx.assumed for n in nodes_in(f)):
        return
    at = usual_outcome(ctx)
    if not (merged := MEAN.merge(ctx, p, at.var)):
        return

    def proof(risks: list[Risk], price: Poly, room: Poly) -> Proof:
        facts = [MEAN.lift(ctx, (yield at.ctx, ge(room)), room), merged.fact]
        for event, bound, fact in risks:
            facts.append((yield from scaled(ctx, price, bound - at.chance(event), fact)))
        return None if None in facts else concluded(ctx, goal, *filter(None, facts))

    for risks in _known_risks(ctx, at, FALSE):
        total = simplify(ctx, sum((risk.bound for risk in risks), ZERO)).poly
        share = divide(merged.rest, lead := max(total.terms, key=len, default=()))[0]
        prices = [share * (1 / total.terms[lead])] if lead else []
        for price in dict.fromkeys(prices + [top[0] for top in [upper_bound(at.ctx, at.var, -merged.body)] if top]):
            room = merged.body + merged.rest + price * (sum((o.indicator(risk.event) for risk in risks), ZERO) - total)
            if price.terms and at.ctx.may_hold(ge(room)):
                yield Reduction(ge(room), partial(proof, risks, price, room), 0.2, "good event", at.var)


def _readings(ctx: Context, at: AtOutcome, p: Poly) -> Iterator[tuple[tuple[Node, Poly, Rational], list[Risk]]]:
    """The goal as a bound on one probability, with the goal's other events."""
    if found := as_bound(at, p):
        yield found, list(_summed_risks(ctx, at, found[1]))
        return
    chances = [poly_of(m) * c for m, c in sorted(p.terms.items(), key=lambda term: term[1]) if is_weighted_chance(m)]
    for chance in chances[:3]:
        if found := as_bound(at, chance):
            rest = [other[0] for q in chances if q is not chance and (other := as_bound(at, -q))]
            event, bound, scale = found
            yield (event, bound + (p - chance) * (1 / scale), scale), [Risk(e, at.chance(e), TRUTH) for e in rest]


def _summed_risks(ctx: Context, at: AtOutcome, allowed: Poly) -> Iterator[Risk]:
    """The union of the events whose probabilities the goal adds up."""
    for total in dict.fromkeys(over(atom) for atom in allowed.atoms() if atom.op == "sum" and MEAN.holds(atom)):
        index = total.inside(ctx)[1]
        (lo, hi), merged = total.ends, total.merge(ctx, allowed, index)
        found = merged and as_bound(at, -merged.body)
        if found and (risk := _union(ctx, at, lo, hi, index, Risk(found[0], at.chance(found[0]), TRUTH))):
            yield risk


def _known_risks(ctx: Context, at: AtOutcome, event: Node) -> Iterator[list[Risk]]:
    settle(ctx)
    plain = [risk for fact in list(ctx.comparisons) if fact.hypotheses for risk in _risks(ctx, at, fact)]
    plain = [risk for risk in plain if not ctx.entails(ge(risk.bound - 1))]
    yield from ([risk] for risk in plain if risk.event is event)
    given = [risk for risk in plain if all(h.op != "all" for h in risk.fact.hypotheses)]
    if summed := [risk for fact in list(ctx.universals) for risk in _risks(ctx, at, fact)]:
        yield given + summed
    if len(plain) > len(given) or (plain and not summed):
        yield plain


def _risks(ctx: Context, at: AtOutcome, fact: Fact) -> Iterator[Risk]:
    if states_an_event(fact.formula):
        return  # The usual outcome has it already.
    formula = fact.formula
    if not any(map(is_chance, nodes_in(formula))):
        return
    if formula.op == "all" and (ends := range_of(formula)):
        inner, index = ctx.for_each(*ends)
        for member in members_of(inner, fact, index):
            for risk in _risks(inner, at, member):
                if union := _union(ctx, at, *ends, index, risk):
                    yield union
    for p in {"ge": (1,), "gt": (1,), "eq": (1, -1)}.get(formula.op, ()):
        if found := as_bound(at, formula.args[0] * p):
            yield Risk(found[0], found[1], combine([(p / found[2], fact)]))


def _union(ctx: Context, at: AtOutcome, lo: Poly, hi: Poly, index: Node, risk: Risk) -> Risk | None:
    bound, events = o.function(index, risk.bound), o.function(index, o.function(at.var, risk.event))
    each = follows(ge(risk.bound - at.chance(risk.event)), risk.fact)
    instance = ctx.instance("union_bound", a=lo, b=hi, A=events, f=bound)
    if not each or not (fact := with_proofs(ctx, instance, for_all(index, lo, hi, each))):
        return None
    return Risk(o.exists(index, both(within(as_poly(index), lo, hi), risk.event)), o.summation(lo, hi, bound), fact)


def _covered(ctx: Context, goal: Node, event: Node, allowed: Poly, scale: Rational, risks: list[Risk]) -> Proof:
    at, misses = usual_outcome(ctx), {negate(risk.event): risk for risk in reversed(risks)}
    fact = yield at.ctx.cached(Context.assuming, *misses) or at.ctx, negate(event)
    used = [risk for miss, risk in misses.items() if miss in fact.hypotheses]
    steps, union = [], FALSE
    for risk in used:
        fact = discharge(negate(risk.event), fact)
        steps.append(ctx.instance("indicator_of_either", S=lambda _, u=union: u, T=lambda _, e=risk.event: e))
        union = either(union, risk.event)
    if not (implied := ctx.instance("indicator_monotone", S=lambda _: event, T=lambda _: union)):
        return None
    steps.append(cut(implied, weaken(fact, either(negate(event), union))))
    room = linear((1, o.indicator(risk.event)) for risk in used) - o.indicator(event)
    lifted = MEAN.lift(ctx, combine([(1, step) for step in steps if step]), room) if room.value is None else TRUTH
    if not (total := lifted and combine([(1, lifted), *[(1, risk.fact) for risk in used]])):
        return None
    strict = goal.op == "gt" and total.formula.op != "gt"
    left = (gt if strict else ge)((allowed - linear((1, risk.bound) for risk in used)) * scale)
    # A lower bound on another probability would be no easier than the goal was.
    rest = ctx.prove(left, LINEAR) if any(map(is_chance, nodes_in(left))) else (yield ctx, left)
    return rest and follows(goal, rest, total)
