"""A mean given something symmetric, such as the sum of a sample, is found by its product with any function of that."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from derive.kernel import Fact, cut, instantiate
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, variable
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, for_all, with_proofs
from derive.prover.core.families import families, members_in
from derive.prover.core.instances import instantiate_at
from derive.prover.core.knowledge import Run
from derive.prover.core.null_events import null
from derive.prover.core.outcomes import event_of, with_atom
from derive.prover.core.rewriting import learned
from derive.prover.core.state import Flag
from derive.prover.core.structure import has_draw, is_conditional, nodes_in, range_of
from derive.prover.theories.conditioning.averages import laws_of_members, means_by_laws
from derive.prover.theories.conditioning.exchanges import by_exchange
from derive.prover.theories.conditioning.identical import joint_laws
from derive.prover.theories.conditioning.information import conditional, informations_in
from derive.prover.theories.conditioning.present import PRESENT, forecast
from derive.prover.theories.conditioning.symmetries import Kinship

Claims = Callable[[Context, Node], Run | None]
_TESTED = Flag()


def with_symmetric_information(claims: Claims) -> Claims:
    """The method for almost sure goals, with what a symmetry says of their conditional means."""

    def run(method: Run, ctx: Context, goal: Node, effort: int) -> Fact | None:
        facts = ctx.session.within(2 * BUDGETS[NORMAL], ctx.cached, _symmetric, goal) if effort >= NORMAL else None
        if not facts:
            return method(ctx, goal, effort)
        _TESTED.set(known := ctx.assuming(*[fact.formula for fact in facts]))
        return (fact := method(known, goal, effort)) and cut(fact, *facts)

    def claimed(ctx: Context, goal: Node) -> Run | None:
        method = claims(ctx, goal)
        return partial(run, method) if method and has_draw(goal) and not _TESTED.is_set(ctx) else method

    return claimed


def _symmetric(ctx: Context, goal: Node) -> list[Fact]:
    return list(filter(None, _alike_members(ctx, goal))) or list(filter(None, [by_any_test(ctx, goal)]))


def _alike_members(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """Where each member has one joint law with what is given, the goal's powers of them have one conditional mean."""
    means = [node for node in nodes_in(goal) if node.op == "E" and is_conditional(node)]
    for universal, information in product(laws_of_members(ctx), informations_in(goal)[:1]):
        inner, index = ctx.for_each(*(ends := range_of(universal.formula) or (ZERO, ZERO)))
        instantiate_at(inner := inner.child(), universal, as_poly(index))
        for _, *sides in list(joint_laws(inner))[:1]:
            ours, theirs = ({*members_in(o.apply(side, as_poly(PRESENT)), PRESENT)} for side in sides)
            if len(ours - theirs) == 1 == len(theirs - ours) and families(information) <= families(sides[0]):
                x, y = (ours - theirs).pop(), (theirs - ours).pop()
                terms = (
                    m
                    for mean in means
                    for p in nodes_in(mean)
                    if p.op == "function" and isinstance(p.args[1], Poly)
                    for m in p.args[1].terms
                )
                for power in {sum(a.op == "at" and a.args[0] is x.args[0] for a in m) for m in terms} - {0} or {1}:
                    gap = o.product([as_poly(x)] * power) - o.product([as_poly(y)] * power)
                    each = by_any_test(inner, null(PRESENT, eq(forecast(gap, information))))
                    yield each and for_all(index, *ends, each)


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
