"""The normal form and the sign of a mean."""

from __future__ import annotations

from derive.kernel import TRUTH, Fact, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import Context, with_proofs
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import usual_outcome
from derive.prover.core.signs import sign
from derive.prover.core.structure import draw_of
from derive.prover.core.totals import MEAN
from derive.prover.theories.probability.independence import mean_normal_form
from derive.prover.theories.probability.laws import mean_from_law


def of_mean(ctx: Context, f: Node) -> Fact | None:
    if draw_of(f):
        return None
    at = usual_outcome(ctx)
    step = simplify(at.ctx, body := o.apply(f, as_poly(at.var)))
    if step.fact is not TRUTH:
        return MEAN.lift(ctx, step.fact, body - step.poly)
    return mean_normal_form(ctx, at, f) or mean_from_law(ctx, at, body)


def sign_of_mean(ctx: Context, f: Node) -> Fact | None:
    if draw_of(f):
        return None  # It is finite only almost surely.
    inner, outcome = ctx.at_any_outcome()
    body = o.apply(f, as_poly(outcome))
    if any(factor.op == "indicator" for factor in body.atoms()) and ctx.entails(ge(o.expectation(f))):
        return None
    if not (found := sign(inner, body)):
        return None
    instance = ctx.instance("mean_positive" if found.strict else "mean_nonnegative", X=o.function(outcome, found.poly))
    return with_proofs(ctx, instance, generalize(outcome, found.fact))
