"""A mean given something symmetric, such as the sum of a sample, is found by its product with any function of that."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derive.kernel import Fact, cut, instantiate
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import Node, as_poly, variable
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.families import families
from derive.prover.core.knowledge import Run
from derive.prover.core.outcomes import event_of, with_atom
from derive.prover.core.rewriting import learned
from derive.prover.core.state import Flag
from derive.prover.core.structure import has_draw, is_conditional
from derive.prover.theories.conditioning.averages import means_by_laws
from derive.prover.theories.conditioning.exchanges import by_exchange
from derive.prover.theories.conditioning.identical import joint_laws
from derive.prover.theories.conditioning.information import conditional
from derive.prover.theories.conditioning.symmetries import Kinship

Claims = Callable[[Context, Node], Run | None]
_TESTED = Flag()


def with_symmetric_information(claims: Claims) -> Claims:
    """The method for almost sure goals, with what a symmetry says of their conditional means."""

    def run(method: Run, ctx: Context, goal: Node, effort: int) -> Fact | None:
        zero = ctx.session.within(2 * BUDGETS[NORMAL], ctx.cached, by_any_test, goal) if effort >= NORMAL else None
        if not zero:
            return method(ctx, goal, effort)
        _TESTED.set(known := ctx.assuming(zero.formula))
        return (fact := method(known, goal, effort)) and cut(fact, zero)

    def claimed(ctx: Context, goal: Node) -> Run | None:
        method = claims(ctx, goal)
        return partial(run, method) if method and has_draw(goal) and not _TESTED.is_set(ctx) else method

    return claimed


def by_any_test(ctx: Context, goal: Node) -> Fact | None:
    """That the difference of the two sides has the conditional mean 0."""
    var, value, seed = (ctx.session.fresh() for _ in range(3))
    if (
        not (event := event_of(var, goal))
        or event.op != "eq"
        or not (Kinship(ctx, set(families(goal))).kin or any(joint_laws(ctx)))
    ):
        return None
    body, informations = event.args[0], set()
    for atom in filter(is_conditional, body.atoms()):
        if not (mean := conditional(ctx, atom.args[0])):
            return None
        body = with_atom(ctx, body, atom, o.apply(mean.variable, as_poly(var)))
        informations.add(mean.information)
    if len(informations) != 1 or has_draw(body):
        return None
    x, (information,), test = o.function(var, body), informations, variable("test", False, 1, value.args[1])
    is_small = o.forall(value, ge(1 - o.absolute(o.at(test, as_poly(value)))))
    tested = o.function(var, o.at(test, o.apply(information, as_poly(var))) * body)
    learned(ctx := ctx.child(), list(means_by_laws(ctx, goal)))  # One is integrable if its like is.
    if not (zero := by_exchange(ctx.assuming(is_small), eq(o.expectation(tested)), NORMAL)):
        return None
    given = o.expectation(o.function(seed, o.apply(x, o.draw(information, as_poly(value), as_poly(seed)))))
    sign = {test: o.function(value, o.indicator(gt(given)) - o.indicator(gt(-given)))}
    small = ctx.emptied().prove(o.substitute(is_small, sign), LINEAR)
    instance = ctx.instance("given_zero", X=x, Y=information)
    return small and with_proofs(ctx, instance, cut(instantiate(zero, sign), small))
