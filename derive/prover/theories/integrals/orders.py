"""Convergence from the order of growth: the body falls faster than some power below -1.

The kernel has limits of sequences only. So a body on the reals is followed along its worst point in each step.
"""

from __future__ import annotations

from derive.kernel import Fact, choose, cut, discharge, generalize, instantiate, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.integration import continuous_integrand
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import Context, briefly
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import at_value
from derive.prover.theories.integrals.forms import HALF
from derive.prover.theories.integrals.rules import Body, completed, limit
from derive.prover.theories.limits.eventually import Tail
from derive.prover.theories.limits.growth import Growth

_POINTS = variable("#points", arity=1)


def outrun_power(ctx: Context, n: Node, f: Poly) -> Poly | None:
    """A y above 1, such that f*n**y may tend to 0."""
    tail = Tail(ctx)
    if not (order := Growth(tail).order(at_value(f, n, as_poly(tail.n)))):
        return None
    power = limit(ctx, tail.n, order.scale * o.inverse(o.log(as_poly(tail.n))))
    y = simplify(ctx, (1 - power.formula.args[1]) * HALF).poly if power else as_poly(2)
    return y if briefly(ctx, gt(y - 1)) else None


def falling_fast(body: Body) -> Fact | None:
    """That the integral up to infinity converges, where the body is continuous from the lower end on."""
    ctx, lo, n, u = body.ctx, body.span[0], body.ctx.session.fresh(integer=True), body.ctx.session.fresh()
    if not (y := outrun_power(ctx, n, body.at(as_poly(n)))):
        return None
    scaled = body.f * o.exp(y * o.log(as_poly(body.x)))
    point = o.at(_POINTS, as_poly(n))
    any_points = ctx.instance("points_keep_up", q=o.function(n, point))
    steps = ctx.instance("worst_point", f=o.function(body.x, scaled))
    if not any_points or not steps:
        return None
    along = ctx.assuming(*any_points.hypotheses)
    along.add(any_points)
    if not (vanishes := limit(along, n, at_value(scaled, body.x, point))):
        return None
    worst, chosen = choose(specialize(steps, as_poly(n)))
    values = {"f": body.function, "q": o.function(n, worst), "y": y, "z": lo}
    facts = [generalize(n, fact) for fact in split(chosen)]
    vanishes = cut(instantiate(vanishes, {_POINTS: values["q"]}), *facts)
    near = completed(ctx.assuming(past := ge(as_poly(u) - lo)), continuous_integrand(body.function, lo, as_poly(u)))
    rule = ctx.instance("has_integral_by_limit", **values)
    return completed(ctx, rule, vanishes, *facts, near and generalize(u, discharge(past, near)))
