"""A mean as the integral of a weighted tail, or as an integral against a density."""

from __future__ import annotations

from derive.kernel import Fact, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import ZERO, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly
from derive.prover.core.rewriting import affine, at_value
from derive.prover.core.structure import divide
from derive.prover.core.totals import IntegralOver
from derive.prover.theories.integrals.antiderivatives import antiderivative
from derive.prover.theories.integrals.rules import Body, by_primitive, completed

HALF_LINE, LINE = IntegralOver.between(ZERO, None), IntegralOver.between(None, None)


def tail_in(body: Body) -> tuple[Poly, Poly, Poly] | None:
    """(g, X, the tail), if the body is g*P(X > x) or g*P(X >= x). X is written at `OUTCOME`."""
    means = [atom for atom in body.f.atoms() if atom.op == "E" and body.x in atom.free]
    event = o.apply(means[0].args[0], as_poly(OUTCOME)).atom if len(means) == 1 else None
    if not event or event.op != "indicator" or event.args[0].op != "ge":
        return None
    line, (weight, rest) = affine(event.args[0].args[0], body.x), divide(body.f, (means[0],))
    if not line or not line[0].value:
        return None
    level, chance = -line[1] * o.inverse(line[0]), as_poly(means[0])
    if line[0].value < 0:
        return None if rest.terms else (weight, level, chance)
    return (rest, level, 1 - chance) if rest == -weight else None


def by_layers(body: Body, convergence: Fact | None = None) -> Fact | None:
    """The integral of a weighted tail converges and is a finite mean, if either is known to converge."""
    if body.total != HALF_LINE or not (found := tail_in(body)):
        return None
    (weight, level, tail), ctx, x = found, body.ctx, body.x
    if not briefly(ctx, o.forall(OUTCOME, ge(level))):
        level = o.maximum(level, ZERO)
    primitive = _primitive(body, weight)
    if primitive is None:
        return None
    u = ctx.session.fresh()
    below = Body.of(ctx.assuming(ge(as_poly(u))), IntegralOver.between(ZERO, as_poly(u)), o.function(x, weight))
    if not (areas := by_primitive(below, at_value(primitive, x, as_poly(below.x)))):
        return None
    f = primitive - at_value(primitive, x, 0)
    values = {"X": o.function(OUTCOME, level), "f": o.function(x, f), "g": o.function(x, weight)}
    instance = ctx.instance("mean_layers", q=o.function(x, tail), **values)
    finite = convergence or ctx.prove(o.integrable(o.function(OUTCOME, at_value(f, x, level))), NORMAL)
    return completed(ctx, instance, finite, generalize(u, discharge(ge(as_poly(u)), areas)))


def _primitive(body: Body, weight: Poly) -> Poly | None:
    """One that is continuous at 0. So a whole power stays a power."""
    powers = [atom for atom in weight.atoms() if atom.op == "power" and atom.args[0].atom is body.x]
    if powers and body.x not in (scale := divide(weight, (powers[0],))[0]).free:
        exponent = powers[0].args[1] + 1
        return scale * o.power(as_poly(body.x), exponent) * o.inverse(exponent)
    primitive, rest = antiderivative(body.inner, body.x, weight)
    return None if rest.terms else primitive


def tail_of(ctx: Context, x: Poly) -> Body:
    """The integral of P(x > t) from 0 on."""
    t = ctx.session.fresh()
    return Body.of(ctx, HALF_LINE, o.function(t, o.expectation(o.function(OUTCOME, o.indicator(gt(x - as_poly(t)))))))
