"""A mean taken apart: over the terms of a sum, over the values of an index, or over the two sides of a diagonal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derive.kernel import TRUTH, Fact, assume, combine, congruence
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.cases import three_cases
from derive.prover.core.context import LINEAR, by_cases, for_all, with_proofs
from derive.prover.core.normal_forms import Equal
from derive.prover.core.rewriting import cut_in_two
from derive.prover.core.structure import (
    closed_nodes,
    common_factor,
    divide,
    has_draw,
    has_fixed_range,
    is_closed,
    is_conditional,
    is_unfiltered,
    nodes_of,
    poly_of,
    quotient,
    varying_part,
)
from derive.prover.theories.conditioning.calculus.rewriter import MeanCalculus, Part, weighted
from derive.prover.theories.conditioning.calculus.sites import Information, Site
from derive.prover.theories.conditioning.calculus.values import levels_in, linear_in, switch_of
from derive.prover.theories.conditioning.information import information_of, length_of
from derive.prover.theories.conditioning.normal_forms import with_equal_atom
from derive.prover.theories.conditioning.usual import outside_information
from derive.prover.theories.probability.ranges import range_of_index


def peeled(calculus: MeanCalculus, x: Poly, information: Node) -> Part | None:
    """A sum or a product that runs a little beyond what is known loses its last term."""
    site, end = calculus.site, length_of(information)
    for total in closed_nodes(x, "sum", "prod") if end and not has_draw(x) else ():
        lo, hi, f = total.args
        if (hi - (end or ZERO)).value not in (0, 1, 2) or calculus.is_known(as_poly(total), information):
            continue
        is_near = any(calculus.is_known(o.BUILD[total.op](lo, hi - k, f), information) for k in (1, 2))
        if is_near and (fact := cut_in_two(site.outer, total, hi - 1)):
            step = site.under_mean(x, with_equal_atom(site.here, Equal(x, TRUTH), total, fact), information)
            return step and (x, step.then(calculus.normal))
    return None


def over_terms(calculus: MeanCalculus, q: Poly, information: Information) -> Part | None:
    """A product of two sums is multiplied out only if that leaves no mean of a pair of terms."""
    for x, weight in calculus.terms(q):
        (monomial,) = x.terms
        sums = [a for a in monomial if a.op == "sum" and has_fixed_range(a, calculus.var)]
        if not 0 < len(sums) + len(calculus.site.indices) * bool(sums) <= 3 or len(sums) > 2:
            continue
        (lo, hi, f), factor = sums[0].args, poly_of(quotient(monomial, (sums[0],)) or ())
        step = _summed(calculus, information, lo, hi, lambda _, k: factor * o.apply(f, k))  # noqa: B023
        if step and not (len(sums) > 1 and _has_pairs(step.poly)):
            return weight * x, weighted(weight, step)
    return None


def over_values(calculus: MeanCalculus, q: Poly, information: Information) -> Part | None:
    for x, weight in calculus.terms(q):
        fixed = {member for _, member, _ in levels_in(calculus.var, next(iter(x.terms)))}
        members = (n for n in outside_information(x) if n.op == "at" and n.args[0] in calculus.progress.indices)
        free = [n for n in members if n.args[-1].atom is calculus.var and is_closed(n) and n not in fixed]
        if free and (step := spread_over(calculus, as_poly(free[0]), x, information)):
            calculus.progress.steps += 1
            return weight * x, weighted(weight, step)
    return None


def spread_over(calculus: MeanCalculus, index: Poly, x: Poly, information: Information) -> Equal | None:
    """The mean of x, as a sum over the values of a random index."""
    site, ctx = calculus.site, calculus.site.outer
    if not (ends := range_of_index(site.here, calculus.var, index)):
        return None

    def term_at(inner: Site, k: Poly) -> Poly:
        hit, event = o.indicator(eq(index - k)), o.function(calculus.var, eq(index - k))
        where = partial(ctx.instance, "integrable_where", X=site.variable(x), A=o.function(ctx.session.fresh(), event))
        inner.promised[x * hit] = lambda: with_proofs(ctx, where(), site.finite(x))
        return x * hit

    one = site.here.rule("sum_by_value", LINEAR, a=ends[0], b=ends[1], j=index, x=index, g=lambda _: ONE)
    same = one and Equal(x - x * one.formula.args[0], combine([(x, one)]))
    first, second = same and site.under_mean(x, same, information), _summed(calculus, information, *ends, term_at)
    return first and second and Equal(second.poly, combine([(1, first.fact), (1, second.fact)]))


def over_all_values(calculus: MeanCalculus, total: Node) -> Equal | None:
    """The means of one variable on the events that an index has each of its values add up to its mean."""
    index = calculus.site.outer.session.fresh(integer=True)
    mean = o.apply(total.args[2], as_poly(index)).atom if total.op == "sum" else None
    found = mean and mean.op == "E" and on_a_value(calculus, mean, index)
    step = spread_over(calculus, *found) if found else None
    if not step or step.poly != as_poly(total):
        return None
    calculus.progress.steps += 1
    return calculus.again(calculus.site.here, total, step.fact)


def on_a_value(calculus: MeanCalculus, mean: Node, index: Node) -> tuple[Poly, Poly, Information] | None:
    """(a random index, a variable, what is given), if this is its mean on the event that the two indices meet."""
    information = information_of(mean) if is_conditional(mean) else None
    x = calculus.variable_of(mean) if information else o.apply(mean.args[0], as_poly(calculus.var))
    for hit, member, value in levels_in(calculus.var, next(iter(x.terms))) if x else ():
        rest = divide(x or ZERO, (hit,))[0]
        if value.poly.atom is index and all(index not in part.free for part in (rest, member, information or rest)):
            return as_poly(member), rest, information
    return None


def _summed(
    calculus: MeanCalculus, information: Information, lo: Poly, hi: Poly, term_at: Callable[[Site, Poly], Poly]
) -> Equal | None:
    """The mean of a sum, from that of each term."""
    site, ctx = calculus.site, calculus.site.outer
    inner, index = site.for_each(lo, hi)
    step = calculus.at(inner).deeper(term := term_at(inner, as_poly(index)), information)
    seed, outcome = site.drawn(information)
    terms = o.function(index, o.function(seed, o.substitute(term, {calculus.var: outcome})))
    instance = ctx.instance("sum_zero", a=lo, b=hi, f=o.function(index, site.mean(term, information) - step.poly))
    each = with_proofs(ctx, instance, for_all(index, lo, hi, site.from_each(inner, lo, hi, step.fact)))
    swap = ctx.instance("mean_sum", a=lo, b=hi, Z=terms)
    return each and swap and Equal(o.summation(lo, hi, o.function(index, step.poly)), combine([(1, swap), (1, each)]))


def in_order(calculus: MeanCalculus, q: Poly, information: Information) -> Part | None:
    """A term of a double sum, if it has one value on both sides of the diagonal."""
    site, ctx = calculus.site, calculus.site.outer
    if len(site.indices) < 2 or not calculus.may_split:
        return None
    i, j = site.indices[-2:]
    if information and not information.free.isdisjoint((i, j)):
        return None
    for x, weight in ((x, weight) for x, weight in calculus.terms(q) if {i, j} <= x.free):
        total, meet, sides = site.mean(x, information), eq(as_poly(i) - as_poly(j)), {}
        clause = three_cases(meet)
        for case in (case for case in clause.formula.args if case is not meet):
            inner = replace(calculus.at(site.assuming(case)), may_split=False)
            if (step := inner.deeper(x, information)).poly == total:
                return None
            sides[case] = Equal(step.poly, site.from_case(inner.site, case, step.fact))
        if len(values := {step.poly for step in sides.values()}) != 1:
            return None
        on = calculus.deeper(o.substitute(x, {j: as_poly(i)}), information)
        moved = congruence(o.function(j, total), as_poly(j), as_poly(i), combine([(-1, assume(meet))]))
        sides[meet], off = Equal(on.poly, combine([(1, moved), (1, on.fact)])), values.pop()
        value = off + o.indicator(meet) * (on.poly - off)

        def in_case(case: Node) -> Fact | None:
            hit = ctx.emptied().assuming(case).prove(eq(o.indicator(meet) - int(case is meet)), LINEAR)  # noqa: B023
            return hit and combine([(ONE, sides[case].fact), (off - on.poly, hit)])  # noqa: B023

        if fact := by_cases(clause, eq(total - value), in_case):
            return weight * x, weighted(weight, Equal(value, fact))
    return None


def on_events(calculus: MeanCalculus, q: Poly, _: Information) -> Part | None:
    same = by_values_given(calculus, q)
    step = calculus.site.under_mean(q, same, None) if same.poly != q else None
    return step and (q, step.then(lambda _: calculus.deeper(same.poly, None)))


def by_values_given(calculus: MeanCalculus, p: Poly) -> Equal:
    """A mean given a variable with two values is one of two means on events."""
    for atom in filter(is_conditional, p.atoms()):
        known = o.apply(information_of(atom), as_poly(calculus.var)).atom
        switch = known and calculus.var in atom.free and switch_of(calculus.site.here, known)
        if switch and (step := linear_in(calculus.site.here, atom, switch)):
            calculus.progress.steps += 1
            step = with_equal_atom(calculus.site.here, Equal(p, TRUTH), atom, step.fact)
            return step.then(calculus.normal).then(partial(by_values_given, calculus))
    return Equal(p, TRUTH)


def _has_pairs(p: Poly) -> bool:
    means = nodes_of(p, "E")
    return any(sum(var.integer and not is_closed(var) for var in mean.free) > 1 for mean in means)


def out_of_a_maximum(calculus: MeanCalculus, atom: Node) -> Equal | None:
    """What does not vary with the index comes out of a maximum, and so does a positive factor."""
    if atom.op != "greatest" or not is_unfiltered(atom):
        return None
    ctx = calculus.site.here
    (lo, hi, _, f), index = atom.args, ctx.session.fresh(integer=True)
    moving = varying_part(body := o.apply(f, as_poly(index)), index)
    if not moving.terms:
        return None
    shared = tuple(a for a in common_factor(moving) if index not in a.free and ctx.prove(ge(as_poly(a))))
    scale, rest = o.primitive(divide(moving, shared)[0])
    values = {
        "u": poly_of(shared) * abs(scale),
        "v": body - moving,
        "f": o.function(index, rest * (scale / abs(scale))),
    }
    if values["f"] is f:
        return None
    calculus.progress.steps += body != moving
    return calculus.again(ctx, atom, ctx.rule("greatest_affine", LINEAR, a=lo, b=hi, g=f, **values))
