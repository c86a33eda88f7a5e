"""Means under two joint laws that are the same: by a hypothesis, or as independent copies may change places."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from derive.kernel import Fact, combine, conditioning, cut
from derive.kernel import operators as o
from derive.kernel.nodes import Node, as_poly, linear, variable
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, is_closed, nodes_in
from derive.prover.core.totals import MEAN
from derive.prover.engines.termwise import concluded
from derive.prover.theories.conditioning.agreement import families
from derive.prover.theories.conditioning.information import support
from derive.prover.theories.conditioning.laws import transferred
from derive.prover.theories.conditioning.normal_forms import same_law
from derive.prover.theories.conditioning.plain import outcome_of

MAX_LAWS = 4
_EXCHANGED = Flag()


def by_exchange(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The goal, once each mean in it is known to be another."""
    if _EXCHANGED.is_set(ctx) or not any(map(_holds_a_law, ctx.known)):
        return None
    known = ctx.cached(_with_equal_means, goal)
    if not known or (fact := known.entails(goal)):
        return known and fact
    outcome, p = outcome_of(ctx), goal.args[0]
    # A mean is also the average of itself and its image, and that may have the right sign at each outcome.
    for equations in known.cached(_equal_means, goal) or ():
        halves = [(p.terms.get((mean,), 0) / 2, fact) for mean, fact in equations]
        shift = combine([(-weight, fact) for weight, fact in halves if weight])
        if shift.formula.op == "eq" and (merged := MEAN.merge(ctx, p + shift.formula.args[0], outcome)):
            inner, var = MEAN.inside(ctx)
            body = o.substitute(merged.body + merged.rest, {outcome: as_poly(var)})
            if lifted := MEAN.lift(ctx, inner.prove(o.BUILD[goal.op](body), NORMAL), body):
                return concluded(ctx, goal, lifted, merged.fact, shift)
    return ctx.session.within(BUDGETS[effort], known.prove, goal, effort)


def _holds_a_law(formula: Node) -> bool:
    return any(node.op == "all" and stated_law(node, closed=False) for node in nodes_in(formula))


def _with_equal_means(ctx: Context, goal: Node) -> Context | None:
    known, equations = ctx.child(), ctx.cached(_equal_means, goal) or []
    _EXCHANGED.set(known)
    for fact in (fact for found in equations for _, fact in found):
        known.add(fact)
    known.tables[_equal_means, goal] = equations
    return known if equations else None


def _equal_means(ctx: Context, goal: Node) -> list[list[tuple[Node, Fact]]]:
    """For each law, the goal's means with the fact that each, minus its image, is 0."""
    ctx.mention(goal)
    settle(ctx)
    found = []
    for law, first, second in islice(_laws(ctx, goal), MAX_LAWS):
        transfers = [(mean, transferred(ctx, law, first, second, mean.args[0])) for mean in closed_nodes(goal, "E")]
        for _, transfer in transfers:
            ctx.add(transfer and transfer.finite)
        if equations := [(mean, transfer.equal) for mean, transfer in transfers if transfer]:
            found.append(equations)
    return found


def _laws(ctx: Context, goal: Node) -> Iterator[tuple[Fact, Node, Node]]:
    for formula, fact in list(ctx.known.items()):
        if (pair := stated_law(formula)) and not families(formula).isdisjoint(families(goal)):
            x, y = pair
            if any(node.op == "code" for node in nodes_in(formula)):
                yield fact, x, y
                if (back := ctx.instance("identical_symmetric", X=x, Y=y)) is not None:
                    yield cut(back, fact), y, x
            if families(formula) <= families(goal) and (swap := _swapped(ctx, fact, x, y)):
                yield swap
    var = ctx.session.fresh()
    leaves = (
        support(ctx, linear((1, o.apply(mean.args[0], as_poly(var))) for mean in closed_nodes(goal, "E")), var) or []
    )
    if len(leaves) == 2 and families(leaves[0]) == families(leaves[1]):  # Two members of one sample.
        x, y = (o.function(var, leaf) for leaf in leaves)
        if (law := ctx.prove(same_law(x, y), LINEAR)) and (swap := _swapped(ctx, law, x, y)):
            yield swap


def _swapped(ctx: Context, law: Fact, x: Node, y: Node) -> tuple[Fact, Node, Node] | None:
    var = ctx.session.fresh()
    pair = [o.apply(f, as_poly(var)) for f in (x, y)]
    fact = with_proofs(ctx, ctx.instance("copies_exchange", X=x, Y=y), law)
    return fact and (fact, *[o.function(var, conditioning.together(*order)) for order in (pair, pair[::-1])])  # type: ignore[return-value]


def stated_law(formula: Node, closed: bool = True) -> tuple[Node, Node] | None:
    """(x, y), if the formula says that they have one law."""
    if formula.op != "all" or formula.args[0].args[0].integer or (closed and not is_closed(formula)):
        return None
    level, outcome = (variable(name, serial=1) for name in ("#level", "#outcome"))
    body = o.apply(formula.args[0], as_poly(level))
    terms = sorted(body.args[0].terms.items(), key=lambda term: -term[1]) if body.op == "eq" else []
    if [c for _, c in terms] != [1, -1] or not all(len(m) == 1 and m[0].op == "E" for m, _ in terms):
        return None
    events = [o.apply(m[0].args[0], as_poly(outcome)).atom for m, _ in terms]
    gaps = [e.args[0].args[0] for e in events if e and e.op == "indicator" and e.args[0].op == "ge"]
    sides = [as_poly(level) - gap * (1 / gap.terms[level,]) for gap in gaps if gap.terms.get((level,), 0) > 0]
    if len(sides) != 2 or any(level in side.free for side in sides):
        return None
    return o.function(outcome, sides[0]), o.function(outcome, sides[1])
