"""The union bound: an event that cannot happen unless one of some others does is no likelier than those together.

The others are the events whose probabilities the hypotheses bound, or else the event's own members.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine, cut, discharge, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, both, either, ge, negate, within
from derive.kernel.nodes import Node, Poly, Rational, as_poly, linear
from derive.prover.core.context import LINEAR, NORMAL, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.outcomes import Outcome, as_bound, is_chance, is_weighted_chance, usual_outcome
from derive.prover.core.simplex import follows
from derive.prover.core.structure import nodes_in, poly_of, range_of
from derive.prover.core.totals import MEAN, members_of, over
from derive.prover.engines.termwise import concluded
from derive.prover.theories.probability.events import members, none_of


class Risk(NamedTuple):
    """`fact` says that the event's probability is at most `bound`."""

    event: Node
    bound: Poly
    fact: Fact


def by_union(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not any(map(is_chance, goal.args[0].atoms())) or (effort == NORMAL and _has_a_moment(goal)):
        return None
    at = usual_outcome(ctx)
    for (event, allowed, scale), others in _readings(ctx, at, goal.args[0]):
        for risks in _risk_sets(ctx, at, event, _has_a_chance(allowed), effort):
            if (risks or others) and (found := _covered(ctx, at, event, risks + others, effort)):
                strict = goal.op == "gt" and found.fact.formula.op != "gt"
                room = (allowed - found.bound) * scale
                if fact := ctx.prove(
                    o.BUILD["gt" if strict else "ge"](room), LINEAR if _has_a_chance(allowed) else effort
                ):
                    return follows(goal, fact, found.fact)
    return None


def by_independent_events(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The probability that all of some events happen, against a product."""
    atoms = goal.args[0].atoms()
    if not any(atom.op == "prod" for atom in atoms):
        return None
    for chance in filter(is_chance, atoms):
        at = usual_outcome(ctx)
        if found := as_bound(at, as_poly(chance)):
            facts = [fact for side in (found[0], negate(found[0])) for fact in none_of(ctx, at, side) if fact]
            if facts and (proof := concluded(ctx, goal, *facts)):
                return proof
    return None


def _has_a_moment(goal: Node) -> bool:
    return any(atom.op == "E" and not is_chance(atom) for atom in goal.args[0].atoms())


def _has_a_chance(allowed: Poly) -> bool:
    """A lower bound on that probability would be no easier than the goal was."""
    return any(map(is_chance, nodes_in(allowed)))


def _readings(ctx: Context, at: Outcome, p: Poly) -> Iterator[tuple[tuple[Node, Poly, Rational], list[Risk]]]:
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


def _summed_risks(ctx: Context, at: Outcome, allowed: Poly) -> Iterator[Risk]:
    """The union of the events whose probabilities the goal adds up."""
    for total in dict.fromkeys(over(atom) for atom in allowed.atoms() if atom.op == "sum" and MEAN.holds(atom)):
        index = total.inside(ctx)[1]
        (lo, hi), merged = total.ends, total.merge(ctx, allowed, index)
        found = merged and as_bound(at, -merged.body)
        if found and (risk := _union(ctx, at, lo, hi, index, Risk(found[0], at.chance(found[0]), TRUTH))):
            yield risk


def _risk_sets(ctx: Context, at: Outcome, event: Node, own_first: bool, effort: int) -> Iterator[list[Risk]]:
    own, known = _own_members(ctx, at, event), _known_risks(ctx, at, event)
    if own_first:
        return chain([[]], own, known)
    # For the largest of several independent sums, Chernoff's method takes the union itself.
    is_for_chernoff = event.op in ("ge", "gt") and any(formula.op == "independent" for formula in ctx.known)
    return known if is_for_chernoff and effort == NORMAL else chain(known, own)


def _known_risks(ctx: Context, at: Outcome, event: Node) -> Iterator[list[Risk]]:
    settle(ctx)
    plain = [risk for fact in list(ctx.comparisons) if fact.hypotheses for risk in _risks(ctx, at, fact)]
    plain = [risk for risk in plain if not ctx.entails(ge(risk.bound - 1))]
    yield from ([risk] for risk in plain if risk.event is event)
    given = [risk for risk in plain if all(h.op != "all" for h in risk.fact.hypotheses)]
    summed = [risk for fact in list(ctx.universals) for risk in _risks(ctx, at, fact)]
    for side in (event, negate(event)):
        steps = [fact for fact in none_of(ctx, at, side) if fact and fact.formula.op == "eq"]
        if len(steps) == 2 and (chance := _solved(at.chance(event), steps)):
            yield [Risk(event, *chance)]
    if summed:
        yield given + summed
    if len(plain) > len(given) or (plain and not summed):
        yield plain


def _own_members(ctx: Context, at: Outcome, event: Node) -> Iterator[list[Risk]]:
    if (found := members(ctx, at.var, event)) and at.var not in found[0].free | found[1].free:
        lo, hi, index, member = found
        if risk := _union(ctx, at, lo, hi, index, Risk(member, at.chance(member), TRUTH)):
            yield [risk]


def _solved(chance: Poly, equations: list[Fact]) -> tuple[Poly, Fact] | None:
    """A probability as the product in these equations, or as 1 minus that."""
    for atom in (atom for fact in equations for atom in fact.formula.args[0].atoms() if atom.op == "prod"):
        for value in (as_poly(atom), 1 - as_poly(atom)):
            if fact := follows(ge(value - chance), *equations):
                return value, fact
    return None


def _risks(ctx: Context, at: Outcome, fact: Fact) -> Iterator[Risk]:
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


def _union(ctx: Context, at: Outcome, lo: Poly, hi: Poly, index: Node, risk: Risk) -> Risk | None:
    bound, events = o.function(index, risk.bound), o.function(index, o.function(at.var, risk.event))
    each = follows(ge(risk.bound - at.chance(risk.event)), risk.fact)
    instance = ctx.instance("union_bound", a=lo, b=hi, A=events, f=bound)
    if not each or not (fact := with_proofs(ctx, instance, for_all(index, lo, hi, each))):
        return None
    return Risk(o.exists(index, both(within(as_poly(index), lo, hi), risk.event)), o.summation(lo, hi, bound), fact)


def _covered(ctx: Context, at: Outcome, event: Node, risks: list[Risk], effort: int) -> Risk | None:
    """A bound on the event's probability, if it implies one of the risks."""
    misses = {negate(risk.event): risk for risk in reversed(risks)}
    inner = at.ctx.cached(Context.assuming, *misses)
    if not (fact := inner and inner.prove(negate(event), max(NORMAL, effort - 1))):
        return None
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
    total = lifted and combine([(1, lifted), *[(1, risk.fact) for risk in used]])
    return total and Risk(event, linear((1, risk.bound) for risk in used), total)
