"""The sign and the normal form of a sum or a product, from those of its term."""

from __future__ import annotations

from derive.kernel import TRUTH, Fact, cut
from derive.kernel import operators as o
from derive.kernel.formulas import eq, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import BRIEFLY, Context, for_all
from derive.prover.core.normal_forms import simplify
from derive.prover.core.signs import sign
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide
from derive.prover.core.totals import RangeSum


def _pointwise(ctx: Context, lo: Poly, hi: Poly, f: Node) -> tuple[Node, Node, Fact] | None:
    """(the function's normal form g, f - g, the fact that f - g is 0 throughout the range)."""
    inner, var = ctx.for_each(lo, hi)
    step = simplify(inner, body := o.apply(f, as_poly(var)))
    if step.fact is TRUTH:
        return None
    return o.function(var, step.poly), o.function(var, body - step.poly), for_all(var, lo, hi, step.fact)


def of_sum(ctx: Context, lo: Poly, hi: Poly, f: Node) -> Fact | None:
    if f.args[1] == ONE:
        return None
    if found := _pointwise(ctx, lo, hi, f):
        return (fact := ctx.instance("sum_zero", a=lo, b=hi, f=found[1])) and cut(fact, found[2])
    var, body = f.args
    for atom in body.atoms():
        if atom.op == "indicator" and atom.args[0].op == "eq":
            slope, rest = divide(atom.args[0].args[0], (var,))
            if slope.value in (1, -1) and var not in rest.free:
                x, others = -rest * slope, o.function(var, divide(body, (atom,))[0])
                if x.integer:
                    return ctx.rule("sum_single", a=lo, b=hi, j=x, f=others)
                for j in [a for a in ctx.atoms if a.op == "some" and a.integer and ctx.entails(eq(x - as_poly(a)))][:1]:
                    point = ctx.session.fresh()
                    g = o.function(point, o.substitute(others.args[1], {others.args[0]: as_poly(point)}))
                    return ctx.rule("sum_by_whole_value", a=lo, b=hi, j=j, x=x, g=g)
    return None


def of_prod(ctx: Context, lo: Poly, hi: Poly, f: Node) -> Fact | None:
    if found := _pointwise(ctx, lo, hi, f):
        return (fact := ctx.instance("product_congruence", a=lo, b=hi, f=f, g=found[0])) and cut(fact, found[2])
    return None


def sign_of_sum(ctx: Context, lo: Poly, hi: Poly, f: Node) -> Fact | None:
    total = RangeSum((lo, hi))
    inner, var = total.inside(ctx)
    body = o.apply(f, as_poly(var))
    if {-1, 1} <= inner.signs(body) or not (found := sign(inner, body)):
        return None
    strictly = found.strict and ctx.prove(gt(hi - lo)) and total.lift_strictly(ctx, found.fact, found.poly)
    strictly = strictly or _by_one_term(ctx, lo, hi, o.function(var, found.poly))
    return strictly or _by_another_sum(ctx, total, found.poly) or total.lift(ctx, found.fact, found.poly)


def _by_another_sum(ctx: Context, total: RangeSum, term: Poly) -> Fact | None:
    """One that is positive, and whose terms are positive only where these are: it has their weights or their filter."""
    (inner, var), (lo, hi) = total.inside(ctx), total.ends
    doubtful = {atom for atom in term.atoms() if var in atom.free and not inner.entails(gt(as_poly(atom)))}
    for other in [atom for atom in ctx.atoms if doubtful and atom.op == "sum" and atom.args[:2] == (lo, hi)]:
        if doubtful.issubset(o.apply(other.args[2], as_poly(var)).atoms()) and ctx.entails(gt(as_poly(other))):
            values = {"a": lo, "b": hi, "f": other.args[2], "g": o.function(var, term)}
            if fact := ctx.rule("positive_with_another", BRIEFLY, **values):
                return fact
    return None


def _by_one_term(ctx: Context, lo: Poly, hi: Poly, f: Node) -> Fact | None:
    """A sum of nonnegative terms is positive if one of them is."""
    for j in {j: None for (family, _), seen in ctx.indices.items() if family in f.free for j in seen if j.integer}:
        positive = ctx.entails(gt(o.apply(f, j)))
        if positive and (below := ctx.rule("term_below_sum", a=lo, b=hi, f=f, j=j)):
            return follows(gt(o.summation(lo, hi, f)), positive, below)
    return None
