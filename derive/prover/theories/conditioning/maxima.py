"""The probability that a process ever reaches a level: Ville's inequality and Doob's, for a function of the process."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from derive.kernel import TRUTH, assume, discharge, generalize, weaken
from derive.kernel import operators as o
from derive.kernel.formulas import both, either, eq, ge, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import Context, with_proofs
from derive.prover.core.families import families
from derive.prover.core.moves import Estimate, Proof, Reduction, cancelled, established
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.outcomes import usual_outcome, with_atom
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, has, has_draw, is_chance
from derive.prover.engines.termwise import spread
from derive.prover.theories.conditioning.premises import from_premises
from derive.prover.theories.conditioning.present import PRESENT, mean_of
from derive.prover.theories.conditioning.processes import SteppedProcess, one_step_on, pasts_for
from derive.prover.theories.conditioning.products import distance
from derive.prover.theories.conditioning.usual import grows
from derive.prover.theories.probability.events import chances_in, means_in, members
from derive.prover.theories.probability.mgf import exponent_of

FIRST, EACH_FURTHER = 0.2, 0.3


class Crossing(NamedTuple):
    """The event is that `member` holds at some `time` from `first` to `last`."""

    event: Node
    first: Poly
    last: Poly
    time: Node
    member: Node


class Gauge(NamedTuple):
    """Where the member holds, the state has reached the level. The state's mean rises if `rises`, and else falls."""

    state: Poly
    level: Poly
    rises: bool
    rate: Poly | None = None  # Of a state that is an exponential.


def by_maximal_inequalities(ctx: Context, goal: Node) -> Iterator[Reduction]:
    p, at = goal.args[0], usual_outcome(ctx)
    if goal.op != "ge" or not has(p, "greatest", "all"):
        return
    for event, key, weight in chances_in(ctx, p)[:1]:
        found = members(ctx, PRESENT, event := o.substitute(event, {at.var: as_poly(PRESENT)}))
        if not found or found[3].op not in ("ge", "gt") or not _is_a_process(ctx, found[3], found[2]):
            continue
        stated, chance = Crossing(event, found[0], found[1] - 1, *found[2:]), mean_of(o.indicator(event))
        if sides := _one_sided(ctx, goal, stated, weight):
            yield sides
            continue
        is_kept = any(
            len(mean.args[0].args[1].atoms()) > 1 and key.atoms()[0].args[0].height <= mean.args[0].height
            for mean in means_in(ctx, p)
        )
        for k, gauge in enumerate(_gauges(ctx, stated, (p + weight * chance) * o.inverse(weight))):
            if not ctx.may_hold(ge(gauge.level)) and not is_kept:
                continue
            crossing = stated if gauge.rises else _from_nothing(stated)
            end = o.substitute(gauge.state, {crossing.time: crossing.last if gauge.rises else crossing.first})
            on_event = gauge.rises and (is_kept or not ctx.child().prove(ge(end)))
            q = mean_of(end * o.indicator(event) if on_event else end) - gauge.level * chance
            for estimate in islice(cancelled(ctx, p, q, key, partial(_bound, ctx, crossing, gauge, q), 0, ""), 1):
                if ctx.may_hold(left := ge(estimate.value)):
                    yield Reduction(left, partial(_finished, ctx, goal, estimate), FIRST + k * EACH_FURTHER, "maximal")


def _one_sided(ctx: Context, goal: Node, crossing: Crossing, weight: Poly) -> Reduction | None:
    """An exponential bound on a magnitude is shared between the two signs."""
    u, chance = crossing.member.args[0], mean_of(o.indicator(crossing.event))
    sizes = [atom for atom in u.atoms() if atom.op == "abs" and PRESENT in atom.free]
    if not sizes or not any(atom.op == "exp" for atom in goal.args[0].atoms()) or weight.value is None:
        return None
    inside = within(as_poly(crossing.time), crossing.first, crossing.last + 1)
    signed = (o.BUILD[crossing.member.op](with_atom(ctx, u, sizes[0], sizes[0].args[0] * side)) for side in (1, -1))
    hits = [o.indicator(o.exists(crossing.time, both(inside, member))) for member in signed]
    halves = [ge(goal.args[0] + weight * (chance - 2 * mean_of(hit))) for hit in hits]

    def proof() -> Proof:
        facts = [(yield ctx, halves[0]), (yield ctx, halves[1])]
        room = o.function(PRESENT, hits[0] + hits[1] - o.indicator(crossing.event))
        union = yield from established(ctx, ctx.instance("mean_nonnegative", X=room))
        return union and follows(goal, union, *facts)

    return Reduction(halves[0], proof, FIRST, "two sides")


def _from_nothing(crossing: Crossing) -> Crossing:
    """A step earlier, if the process is not yet random then."""
    is_fixed = PRESENT not in o.substitute(crossing.member, {crossing.time: crossing.first - 1}).free
    return crossing._replace(first=crossing.first - 1) if is_fixed else crossing


def _is_a_process(ctx: Context, member: Node, time: Node) -> bool:
    """Not the largest of some independent variables, which is for the union bound."""
    totals = (node for node in closed_nodes(member, "sum", "prod") if time in node.args[1].free)
    return any(totals) or any(grows(f) and families(f) & families(member) for f in ctx.known if has_draw(f))


def _finished(ctx: Context, goal: Node, estimate: Estimate) -> Proof:
    step = simplify(ctx, estimate.value) if not has_draw(estimate.value) else Equal(estimate.value, TRUTH)
    rest = yield ctx, ge(estimate.value if any(map(exponent_of, estimate.value.atoms())) else step.poly)
    return (fact := (yield from estimate.proof())) and follows(goal, rest, step.fact, fact)


def _gauges(ctx: Context, crossing: Crossing, allowed: Poly) -> Iterator[Gauge]:
    u = crossing.member.args[0]
    y = Poly({m: c for m, c in u.terms.items() if any({PRESENT, crossing.time} & atom.free for atom in m)})
    level, inner = y - u, ctx.assuming(within(as_poly(crossing.time), crossing.first, crossing.last + 1))
    last = o.substitute(y, {crossing.time: crossing.last}).atom
    for body in (o.apply(mean.args[0], as_poly(PRESENT)) for mean in means_in(ctx, allowed) if not is_chance(mean)):
        if last and body.atom and body.atom.op == "exp" and (rate := exact_quotient(o.log(body), as_poly(last))):
            yield Gauge(o.exp(rate * y), o.exp(rate * level), True, rate)  # The goal names the function.
    is_positive = inner.prove(ge(y))
    if not is_positive and any(has(term, "exp", "log") for term in (u, allowed)):
        if (logs := Poly({m: c for m, c in level.terms.items() if any(atom.op == "log" for atom in m)})).terms:
            y, level = u + logs, logs
        rate = simplify(
            ctx,
            spread(
                simplify(ctx, -o.log(simplify(ctx, allowed).poly)).poly, distance(simplify(ctx, level).poly, allowed)
            ),
        ).poly
        has_drift = len(y.terms) > 1 and logs.terms
        for factor in (1, 2) if has_drift else (2, 1):
            yield Gauge(
                o.exp(rate * factor * y), o.exp(simplify(ctx, rate * factor * level).poly), factor == 2, rate * factor
            )
        return
    root = y.atom.args[0] if y.atom and y.atom.op == "abs" else y
    gauges = [Gauge(y, level, False)] * bool(is_positive and root is y) + [Gauge(y, level, True)]
    is_squared = any(m.count(atom) > 1 for m in allowed.terms for atom in m if not level.free.isdisjoint(atom.free))
    gauges.insert(0 if is_squared else len(gauges), Gauge(root * root, level * level, True))
    is_at_the_end = not families(allowed).isdisjoint(families(y)) and not crossing.last.free.isdisjoint(allowed.free)
    yield from sorted(gauges, key=lambda gauge: is_at_the_end and not gauge.rises)


def _bound(ctx: Context, crossing: Crossing, gauge: Gauge, q: Poly) -> Proof:
    inner, now = ctx.for_each(crossing.first, crossing.last)
    state, hit = o.substitute(gauge.state, {crossing.time: as_poly(now)}), o.indicator(crossing.event)
    if not (information := next(pasts_for(inner, one_step_on(inner, state, now), now), None)):
        return None
    values = SteppedProcess(crossing.first, crossing.last, inner, now, state, information).values
    values |= {"A": o.function(crossing.time, o.function(PRESENT, crossing.member))}
    values |= {"x": gauge.level, "W": o.function(PRESENT, hit)}
    if gauge.rate:
        ctx = ctx.child()
        ctx.add((yield from _reached(ctx, crossing, gauge, gauge.rate)))
    if not gauge.rises:
        return (yield from from_premises(ctx, ctx.instance("ville_maximal", **values)))
    fact = yield from from_premises(ctx, ctx.instance("doob_maximal", **values))
    if not fact or (whole := follows(ge(q), fact)):
        return fact and whole
    off = o.function(PRESENT, o.substitute(gauge.state, {crossing.time: crossing.last}) * (1 - hit))
    rest = yield from from_premises(ctx, ctx.instance("mean_nonnegative", X=off))
    return rest and follows(ge(q), fact, rest)


def _reached(ctx: Context, crossing: Crossing, gauge: Gauge, rate: Poly) -> Proof:
    """That the exponential is at its level where the member holds, as the lemmas' premise has it."""
    u, low, high = crossing.member.args[0], o.log(gauge.level), o.log(gauge.state)
    sign, same = (yield ctx, ge(rate)), (yield ctx, eq(high - low - rate * u))
    product = times(Positive(rate, False, sign), Positive(u, crossing.member.op == "gt", assume(crossing.member))).fact
    fact = with_proofs(ctx, ctx.instance("exp_monotone", x=low, y=high), follows(ge(high - low), product, same))
    inside = within(as_poly(crossing.time), crossing.first, crossing.last + 1)
    clause = either(negate(inside), negate(crossing.member), ge(gauge.state - gauge.level))
    return fact and generalize(PRESENT, generalize(crossing.time, weaken(discharge(crossing.member, fact), clause)))
