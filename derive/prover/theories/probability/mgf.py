"""Upper bounds on a moment generating function.

They come from hypotheses, over maxima and absolute values by a sum, over independent terms by a product, and for a
bounded variable by Hoeffding's lemma or by its chord.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.kernel import Fact, combine, conjoin
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, for_all, with_proofs
from derive.prover.core.instances import instantiate_widely, settle
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.outcomes import Outcome, almost_surely, usual_outcome, varying_part
from derive.prover.core.signs import Positive, times
from derive.prover.core.structure import common_factor, divide, nodes_in, poly_of, values_of
from derive.prover.core.totals import MEAN, SumOver
from derive.prover.engines.termwise import concluded
from derive.prover.theories.probability.independence import factored, summand
from derive.prover.theories.probability.ranges import upper_bound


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


def choice_in(at: Outcome, e: Poly) -> tuple[Node, Poly, Poly] | None:
    """(a maximum or absolute value in the exponent, its weight, the rest)."""
    for atom in e.atoms():
        if atom.op in ("greatest", "abs", "max") and at.var in atom.free:
            weight, rest = divide(e, (atom,))
            if at.var not in weight.free:
                return atom, weight, rest
    return None


def _over_a_choice(ctx: Context, at: Outcome, e: Poly) -> Iterator[Bound]:
    if not (found := choice_in(at, e)):
        return
    atom, weight, rest = found
    if atom.op != "greatest":
        y, z = values_of(atom)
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
        total = SumOver((lo, hi))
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
