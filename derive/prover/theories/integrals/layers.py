"""A mean as the integral of a weighted tail, or as an integral against a density."""

from __future__ import annotations

from derive.kernel import Fact, conjoin, discharge, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import ONE, ZERO, Poly, as_poly
from derive.prover.core.context import NORMAL, briefly
from derive.prover.core.rewriting import affine, at_value
from derive.prover.core.state import Flag
from derive.prover.core.structure import divide
from derive.prover.core.totals import IntegralOver
from derive.prover.theories.integrals.antiderivatives import antiderivative
from derive.prover.theories.integrals.rules import (
    Body,
    added,
    by_primitive,
    completed,
    equation,
    moved,
    part,
    split_at,
    times,
)

EXCHANGED = Flag()  # A mean has become the integral of a tail, or the other way round, and is not to be changed back.
HALF_LINE = IntegralOver.between(ZERO, None)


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


def by_layers_anywhere(body: Body, convergence: Fact | None = None) -> Fact | None:
    """The same over any interval that has a lower end: moved to 0, and as a difference if it has an upper end too."""
    lo, hi = body.total.span or (None, None)
    if not lo or not tail_in(body):
        return None
    if hi:
        tails = [by_layers_anywhere(body.over(IntegralOver.between(end, None))) for end in (lo, hi)]
        if not all(tails):
            return None
        known = body.ctx.child()
        for tail in tails:
            known.add(tail)
        whole = split_at(Body.of(known, IntegralOver.between(lo, None), body.function), hi)
        value = added(equation(tails[0]), times(-1, equation(tails[1])), equation(whole))
        return value and (exists := known.prove(body.exists, NORMAL)) and conjoin(exists, value)
    if not lo.terms:
        return by_layers(body, convergence)
    shifted = Body.of(body.ctx, HALF_LINE, o.function(body.x, body.at(as_poly(body.x) + lo)))
    same = convergence and moved(body, ONE, lo, convergence)
    layers = by_layers(shifted, part(same, shifted.exists))
    same = same or (layers and moved(body, ONE, lo, part(layers, shifted.exists)))
    value = added(equation(layers), times(-1, equation(same)))
    return value and conjoin(
        value, *[fact for each in (layers, same) if each for fact in split(each) if fact.formula.op != "eq"]
    )


def by_tail_sums(body: Body, name: str) -> Fact | None:
    """A series of tails against the mean, from above or from below."""
    if not (found := tail_in(body)) or found[0] != ONE:
        return None
    level = found[1]
    if level.integer:  # Then X > k is X >= k + 1, and the lemma may be met with equality.
        reaches = found[2] == o.expectation(o.function(OUTCOME, o.indicator(ge(level - as_poly(body.x)))))
        level += int(reaches) - (name == "tail_sum_below_mean")
    return body.rule(name, X=o.function(OUTCOME, level))
