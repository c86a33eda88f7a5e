"""What sure facts say of things that are not random: of the constants in them, and of the means of a sum's terms."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, specialize
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import families
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.structure import has_means, nodes_of
from derive.prover.core.totals import MEAN


def _sure_facts(ctx: Context, names: frozenset[Node]) -> list[Fact]:
    found = [fact for fact in ctx.universals if not fact.formula.args[0].args[0].integer]
    return [
        fact for fact in found if names & fact.formula.free and fact.formula.args[0].args[1].op in ("ge", "gt", "eq")
    ]


def by_an_outcome(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """From 0 <= X <= b: that b is not negative."""
    if goal.height or ctx.bound or families(goal) or not (facts := _sure_facts(ctx, goal.free)):
        return None
    at_one, outcome = ctx.at_any_outcome()
    inner = at_one.child()
    for fact in facts:
        inner.add(specialize(fact, as_poly(outcome)), stated=True)
    return inner.prove(goal, effort)


def means_of_sums(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """The mean of a sure linear fact about a sum, where the goal has the means of its terms."""
    wanted = families(*nodes_of(goal, "E"))
    wanted |= families(*[formula for formula in ctx.known if has_means(formula) and wanted & formula.free])
    for sure in _sure_facts(ctx, wanted):
        outcome = MEAN.inside(ctx)[1]
        fact = specialize(sure, as_poly(outcome))
        if {atom.op for atom in fact.formula.args[0].atoms() if outcome in atom.free} == {"sum"}:
            yield (lifted := MEAN.lift(ctx, fact)) and simplified_fact(ctx, lifted)
