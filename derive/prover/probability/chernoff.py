"""Bounds through the moment generating function: on it, on a tail by Chernoff's method, and on an expected maximum.

The function is bounded by hypotheses, over maxima and absolute values by a sum, over independent terms by a product,
and for a bounded variable by Hoeffding's lemma or by its chord. The parameter is read off the goal.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from derive.kernel import Fact, combine, conjoin, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge, gt, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.aggregates.operators import MEAN, Over
from derive.prover.aggregates.termwise import concluded, spread
from derive.prover.context import LINEAR, NORMAL, Context, for_all
from derive.prover.instances import instantiate_widely, settle
from derive.prover.normal_forms import simplified_fact, simplify
from derive.prover.probability.independence import factored, summand
from derive.prover.probability.outcomes import (
    Outcome,
    almost_surely,
    is_chance,
    usual_outcome,
    varying_part,
    with_proofs,
)
from derive.prover.probability.ranges import upper_bound
from derive.prover.signs import Positive, times
from derive.prover.simplex import follows
from derive.prover.structure import common_factor, divide, nodes_in, poly_of

MAX_BOUNDS = 3


class Bound(NamedTuple):
    """`fact` says that `value` is at least the mean of exp of something."""

    value: Poly
    fact: Fact


def mgf_bounds(ctx: Context, exponent: Node) -> Iterator[Bound]:
    """Upper bounds on the mean of exp of a random variable, the likeliest first."""
    at = usual_outcome(ctx)
    e = o.apply(exponent, as_poly(at.var))
    moving = varying_part(e, at.var)
    factor = o.exp(e - moving)
    for way in (_from_hypotheses, _over_a_choice, _over_a_sum, _over_two_parts, _of_bounded):
        for value, fact in way(ctx, at, moving):
            if sign := ctx.prove(gt(factor)):
                scaled = times(Positive(factor, True, sign), Positive(value - at.mean(o.exp(moving)), False, fact))
                yield Bound(value * factor, scaled.fact)


def _bound(ctx: Context, at: Outcome, e: Poly, value: Poly, *facts: Fact | None) -> Iterator[Bound]:
    if None not in facts and (fact := concluded(ctx, ge(value - at.mean(o.exp(e))), *filter(None, facts))):
        yield Bound(value, fact)


def _from_hypotheses(ctx: Context, at: Outcome, e: Poly) -> Iterator[Bound]:
    mean = at.mean(o.exp(e))
    ctx.mention(mean)
    settle(ctx)
    if instantiate_widely(ctx):
        settle(ctx)
    step = simplify(ctx, mean)
    if not (atom := step.poly.atom) or atom.op != "E":
        if not any(node.op == "E" and any(n.op == "exp" for n in nodes_in(node)) for node in step.poly.atoms()):
            yield from _bound(ctx, at, e, step.poly, step.fact)
        return
    for fact in list(ctx.comparisons):
        if any(a.op == "E" for a in fact.formula.args[0].atoms()) and (fact := simplified_fact(ctx, fact)).formula.args:
            slope, rest = divide(fact.formula.args[0], (atom,))
            if len(slope.terms) == 1 and rest.terms and all(a.op == "exp" for a in slope.atoms()):
                scale = o.inverse(-slope)
                if fact.formula.op == "eq":
                    yield from _bound(ctx, at, e, rest * scale, combine([(scale, fact)]), step.fact)
                elif sign := ctx.prove(gt(scale)):
                    scaled = times(Positive(scale, True, sign), Positive(fact.formula.args[0], False, fact))
                    yield from _bound(ctx, at, e, rest * scale, scaled.fact, step.fact)


def _choice(at: Outcome, e: Poly) -> tuple[Node, Poly, Poly] | None:
    """(a maximum or absolute value in the exponent, its weight, the rest)."""
    for atom in e.atoms():
        if atom.op in ("greatest", "abs", "max") and at.var in atom.free:
            weight, rest = divide(e, (atom,))
            if at.var not in weight.free:
                return atom, weight, rest
    return None


def _over_a_choice(ctx: Context, at: Outcome, e: Poly) -> Iterator[Bound]:
    if not (found := _choice(at, e)):
        return
    atom, weight, rest = found
    if atom.op != "greatest":
        y, z = atom.args if atom.op == "max" else (atom.args[0], -atom.args[0])
        options = [rest + weight * y, rest + weight * z]
        lifted = MEAN.lift(
            ctx, at.ctx.rule("value_of_either", LINEAR, x=atom, y=y, z=z, g=lambda t: o.exp(rest + weight * t))
        )
        for first, second in zip(*(mgf_bounds(ctx, at.variable(option)) for option in options), strict=False):
            yield from _bound(ctx, at, e, first.value + second.value, lifted, first.fact, second.fact)
        return
    lo, hi, condition, f = atom.args
    if at.var in lo.free | hi.free or condition.args[1] is not TRUE:
        return
    inner, index = ctx.for_each(lo, hi)
    option = rest + weight * o.apply(f, as_poly(index))
    pointwise = at.ctx.rule("exp_of_greatest", LINEAR, a=lo, b=hi, f=f, x=weight, y=rest)
    for bound in mgf_bounds(inner, at.variable(option)):
        total = Over((lo, hi))
        swapped = ctx.instance("mean_sum", a=lo, b=hi, Z=o.function(index, at.variable(o.exp(option))))
        summed = total.lift(ctx, bound.fact)
        yield from _bound(ctx, at, e, total.total(index, bound.value), MEAN.lift(ctx, pointwise), swapped, summed)


def _over_a_sum(ctx: Context, at: Outcome, e: Poly) -> Iterator[Bound]:
    probe = ctx.session.fresh(integer=True)
    if not (found := summand(e, at.var, probe)) or at.var in found[0].free | found[1].free:
        return
    lo, hi, term = found
    inner, index = ctx.for_each(lo, hi)
    term = o.substitute(term, {probe: as_poly(index)})
    terms = o.function(index, at.variable(term))
    for value, fact in mgf_bounds(inner, at.variable(term)):
        known = inner.child()
        known.add(fact)
        known.add(known.prove(gt(at.mean(o.exp(term)))))
        exponent = simplify(known, o.log(value)).poly
        each = known.prove(ge(o.exp(exponent) - at.mean(o.exp(term))), NORMAL)
        instance = ctx.instance("mgf_of_sum", a=lo, b=hi, Z=terms, f=o.function(index, exponent))
        if each and (total := with_proofs(ctx, instance, for_all(index, lo, hi, each))):
            yield from _bound(ctx, at, e, o.exp(o.summation(lo, hi, o.function(index, exponent))), total)


def _over_two_parts(ctx: Context, at: Outcome, e: Poly) -> Iterator[Bound]:
    if len(e.terms) < 2 or not (found := factored(ctx, at, o.exp(e))):
        return
    product = next(monomial for monomial in found[0].formula.args[0].terms if len(monomial) > 1)
    exponents = [o.function(at.var, o.log(o.apply(mean.args[0], as_poly(at.var)))) for mean in product]
    for first, second in zip(*(mgf_bounds(ctx, exponent) for exponent in exponents), strict=False):
        x, y = map(as_poly, product)
        instance = ctx.instance("product_of_bounds", x=x, y=y, u=first.value, v=second.value)
        yield from _bound(
            ctx, at, e, first.value * second.value, found[0], with_proofs(ctx, instance, first.fact, second.fact)
        )


def _of_bounded(ctx: Context, at: Outcome, e: Poly) -> Iterator[Bound]:
    if any(atom.op in ("sum", "greatest") and at.var in atom.free for atom in e.atoms()):
        return
    shared = tuple(atom for atom in common_factor(e) if at.var not in atom.free)
    content, x = o.primitive(divide(e, shared)[0])
    rate = poly_of(shared) * content
    if not (above := upper_bound(at.ctx, at.var, x)) or not (below := upper_bound(at.ctx, at.var, -x)):
        return
    within = almost_surely(ctx, at, conjoin(above[1], below[1]))
    values = {"X": at.variable(x), "x": -below[0], "y": above[0], "z": rate}
    for name in ("hoeffding", "mgf_chord_exponent")[: 2 if below[0] == ZERO and above[0] == ONE else 1]:
        if fact := with_proofs(ctx, ctx.instance(name, **values), within, effort=NORMAL):
            yield Bound(fact.formula.args[0] + at.mean(o.exp(e)), fact)


def by_mgf(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds the mean of an exponential."""
    p = goal.args[0]
    if not any(map(_exponent_of, p.atoms())) or not _is_promising(ctx, effort):
        return None
    return None if effort == NORMAL and _allows_a_moment(p) else _below_a_bound(ctx, goal, effort)


def _below_a_bound(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not goal.args:
        return ctx.prove(goal)
    p = goal.args[0]
    for atom in p.atoms():
        if atom.op == "E" and (body := atom.args[0].args[1].atom) and body.op == "exp":
            weight, rest = divide(p, (atom,))
            if atom not in nodes_in(weight + rest) and (sign := ctx.prove(ge(-weight))):
                exponent = o.function(atom.args[0].args[0], body.args[0])
                for value, fact in islice(mgf_bounds(ctx, exponent), MAX_BOUNDS):
                    if left := ctx.prove(o.BUILD[goal.op](rest + weight * value), effort):
                        scaled = times(Positive(-weight, False, sign), Positive(value - as_poly(atom), False, fact))
                        return follows(goal, left, scaled.fact)
    return None


def _count(at: Outcome, e: Poly) -> Poly:
    """The number of terms that a bound on the mean of exp(e) adds up."""
    if not (found := _choice(at, e)):
        return ONE
    atom = found[0]
    if atom.op != "greatest":
        return _count(at, atom.args[0]) * 2 if atom.op == "abs" else _count(at, atom.args[0]) + _count(at, atom.args[1])
    return (atom.args[1] - atom.args[0]) * _count(at, atom.args[3].args[1])


def _centre(ctx: Context, at: Outcome, u: Poly) -> Poly:
    """The mean of u, taking what stands in an absolute value or a maximum to be centred."""
    while found := _choice(at, u):
        u = found[2]
    return simplify(ctx, at.mean(u)).poly


def _stated_rates(ctx: Context, at: Outcome, u: Poly) -> list[Poly]:
    """The parameters at which hypotheses speak of the moment generating function."""
    rates = []
    for formula in list(ctx.known):
        for mean in (node for node in nodes_in(formula) if node.op == "E" and formula.op != "integrable"):
            if (body := mean.args[0].args[1].atom) and body.op == "exp":
                for monomial, c in body.args[0].terms.items():
                    fixed = tuple(atom for atom in monomial if all(v.args[0] != "#" for v in atom.free))
                    rates += [poly_of(fixed) * abs(c)] if len(fixed) == len(monomial) - 1 else []
    scales = [abs(c) for m, c in varying_part(u, at.var).terms.items()][:1]
    return [simplify(ctx, rate * (1 / scale)).poly for rate in dict.fromkeys(rates) for scale in scales][:3]


def _allows_a_moment(p: Poly) -> bool:
    """Whether the larger side has the mean of an exponential too, so that the two may compare at each outcome."""
    return any(c > 0 and any(map(_exponent_of, nodes_in(poly_of(monomial)))) for monomial, c in p.terms.items())


def _is_promising(ctx: Context, effort: int) -> bool:
    """At the least effort, only independence or a hypothesis on the function itself calls for these methods."""
    nodes = (node for formula in ctx.known for node in nodes_in(formula))
    return effort > NORMAL or any(node.op == "independent" or _exponent_of(node) for node in nodes)


def _exponent_of(node: Node) -> Poly | None:
    """e, with its bound variable, if the node is the mean of exp(e)."""
    body = node.args[0].args[1].atom if node.op == "E" else None
    return body.args[0] if body and body.op == "exp" else None


def by_chernoff(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    chances = [
        m
        for m in p.terms
        if len(m) == 1 and m[0].op == "E" and (b := m[0].args[0].args[1].atom) and b.op == "indicator"
    ]
    if effort == NORMAL and not any(node.op in ("exp", "log") for node in nodes_in(goal)):
        return None
    if len(chances) != 1 or not any(
        node.op in ("exp", "log") for formula in (goal, *ctx.known) for node in nodes_in(formula)
    ):
        return None
    if not _is_promising(ctx, effort) or _allows_a_moment(p):
        return None
    at, weight = usual_outcome(ctx), p.terms[chances[0]]
    event = o.apply(chances[0][0].args[0], as_poly(at.var)).atom.args[0]
    if event.op != "ge":
        return None
    event = event if weight < 0 else negate(event)
    u, allowed = event.args[0], p * (1 / abs(weight)) + at.chance(event)
    for rate in dict.fromkeys(_tail_rates(ctx, at, u, allowed)):
        if (sign := ctx.prove(ge(rate), NORMAL)) and (
            moment := _below_a_bound(ctx, o.BUILD[goal.op](allowed - at.mean(o.exp(rate * u))), effort)
        ):
            known = at.ctx.child()
            known.add(sign)
            on = known.assuming(event).prove(ge(o.exp(rate * u) - 1), NORMAL)
            known.add(on and discharge(event, on))
            room = o.exp(rate * u) - o.indicator(event)
            if markov := MEAN.lift(ctx, known.prove(ge(room), LINEAR), room):
                return follows(goal, moment, markov)
    return None


def _tail_rates(ctx: Context, at: Outcome, u: Poly, allowed: Poly) -> Iterator[Poly]:
    """For a bound exp(-s) at distance t, 2*s/t is best in the sub-Gaussian case, and good in the sub-gamma case."""
    distance = -_centre(ctx, at, u)
    exponent = simplify(ctx, -o.log(simplify(ctx, allowed * o.inverse(_count(at, u))).poly)).poly
    if distance.terms and exponent.terms:
        yield simplify(ctx, spread(exponent * 2, distance)).poly
    yield from _stated_rates(ctx, at, u)
    for monomial, c in exponent.terms.items():
        if c > 0:
            yield from (as_poly(atom) for atom in monomial if atom.op == "log")


def by_exponential_moment(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds a mean: by Jensen's inequality it is enough to bound the moment generating function."""
    p = goal.args[0]
    if not any(node.op == "log" for node in nodes_in(p)) or not any(map(MEAN.holds, p.atoms())):
        return None
    if any(map(is_chance, p.atoms())) or not _is_promising(ctx, effort):
        return None
    at = usual_outcome(ctx)
    if not (merged := MEAN.merge(ctx, p, at.var)):
        return None
    y, allowed = -merged.body, merged.rest
    for rate in _stated_rates(ctx, at, y):
        if fact := _mean_below(ctx, y, at.var, allowed, rate, effort):
            return concluded(ctx, goal, fact, merged.fact)
    # The best rate is not defined where the bound is 0, so the bound is shown at every rate, and then minimised.
    cost = simplify(ctx, o.log(_count(at, y))).poly
    if not cost.terms:
        return None
    curvature = simplify(ctx, spread(simplify(ctx, allowed * allowed).poly, cost * 4)).poly
    rate = as_poly(var := ctx.session.fresh())
    fact = _mean_below(ctx.assuming(gt(rate)), y, at.var, cost * o.inverse(rate) + curvature * rate, rate, effort)
    instance = ctx.instance("below_every_tuning", x=at.mean(y), u=cost, v=curvature, y=allowed)
    tuned = fact and with_proofs(ctx, instance, generalize(var, discharge(gt(rate), fact)), effort=effort)
    return tuned and concluded(ctx, goal, tuned, merged.fact)


def _mean_below(ctx: Context, y: Poly, var: Node, allowed: Poly, rate: Poly, effort: int) -> Fact | None:
    instance = ctx.instance("mean_below_by_mgf", X=o.function(var, y), x=allowed, z=rate)
    moment = ge(o.exp(rate * allowed) - o.expectation(o.function(var, o.exp(rate * y))))
    if not ctx.prove(gt(rate), NORMAL) or not moment.args:
        return None
    return with_proofs(ctx, instance, _below_a_bound(ctx, moment, effort), effort=NORMAL)
