"""Bounds through a second moment that the goal does not mention: on a mean, and on a tail by Chebyshev's inequality."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, with_proofs
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import as_bound, is_chance, usual_outcome, varying_part
from derive.prover.core.structure import nodes_in
from derive.prover.core.totals import MEAN
from derive.prover.engines.termwise import concluded


def by_second_moment(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    means = [atom for atom in p.atoms() if atom.op == "E" and not ctx.is_outer(atom)]
    if not means or not any(_is_a_second_moment(node) for formula in ctx.known for node in nodes_in(formula)):
        return None
    if any(map(is_chance, means)):
        return _tail(ctx, goal, effort)
    at = usual_outcome(ctx)
    for mean in [mean for mean in means if p.terms.get((mean,), 0) < 0 and not _is_a_second_moment(mean)][:1]:
        allowed = p * (-1 / p.terms[mean,]) + as_poly(mean)
        if ctx.prove(ge(allowed), NORMAL) and not any(map(MEAN.holds, allowed.atoms())):
            y = o.apply(mean.args[0], as_poly(at.var))
            moment = ctx.prove(ge(allowed * allowed - at.mean(y * y)), effort)
            instance = moment and ctx.instance("mean_below_by_square", X=mean.args[0], y=allowed)
            return (fact := with_proofs(ctx, instance, moment, effort=NORMAL)) and concluded(ctx, goal, fact)
    return None


def _is_a_second_moment(node: Node) -> bool:
    monomials = node.args[0].args[1].terms if node.op == "E" else ()
    return any(len(monomial) == 2 and monomial[0] is monomial[1] for monomial in monomials)


def _tail(ctx: Context, goal: Node, effort: int) -> Fact | None:
    at = usual_outcome(ctx)
    if not (found := as_bound(at, goal.args[0])) or found[0].op not in ("ge", "gt"):
        return None
    event, allowed, _ = found
    y = varying_part(event.args[0], at.var)
    y = y if len(y.terms) == 1 and y.atoms()[0].op == "abs" else y - simplify(ctx, at.mean(y)).poly
    level: Poly = y - event.args[0]
    if not ctx.prove(gt(level), NORMAL):
        return None
    moment = ctx.prove(ge(allowed * level * level - at.mean(y * y)), effort)
    events = o.function(ctx.session.fresh(), o.function(at.var, event))
    instance = moment and ctx.instance("chebyshev", X=at.variable(y), A=events, x=level, y=allowed)
    return (fact := with_proofs(ctx, instance, moment, effort=NORMAL)) and concluded(ctx, goal, fact)
