"""The entry points: goals that hold almost surely, and goals on means with conditioning in sight."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import BUDGETS, NORMAL, SIDE_WORK, Context
from derive.prover.core.families import families
from derive.prover.core.knowledge import Run
from derive.prover.core.moves import Lazy, Reduction, followed
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import event_of
from derive.prover.core.session import OUTERMOST
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag, Marks
from derive.prover.core.structure import closed_nodes, has_draw, nodes_in
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.averages import (
    AVERAGED,
    is_about_means,
    laws_of_members,
    speaks_of_information,
    with_averages,
)
from derive.prover.theories.conditioning.exchanges import by_exchange
from derive.prover.theories.conditioning.maxima import by_maximal_inequalities
from derive.prover.theories.conditioning.mean_sequences import as_sequences
from derive.prover.theories.conditioning.normal_forms import integrable_conditional
from derive.prover.theories.conditioning.plain import almost_sure
from derive.prover.theories.conditioning.present import PRESENT, merged
from derive.prover.theories.conditioning.processes import almost_by_steps, by_steps
from derive.prover.theories.conditioning.products import by_factors_in_turn, integrable_product
from derive.prover.theories.conditioning.stopping import almost_when_stopped, stopped_means, when_stopped
from derive.prover.theories.conditioning.towers import (
    GIVEN,
    almost_by_a_mean,
    almost_by_recurrence,
    almost_through_finer,
    by_giving,
    by_projecting,
    integrable_given,
)
from derive.prover.theories.conditioning.unfolding import without_names
from derive.prover.theories.conditioning.unions import by_finite_unions
from derive.prover.theories.probability.independence import has_independence

_TRIED: Marks[tuple[Node, int]] = Marks()  # The two sides of an equation on which the moves have failed.
_DERIVED: Marks[Node] = Marks()
_BY_A_MEAN, _UNNAMED = Flag(), Flag()


def conditioning_method(ctx: Context, goal: Node) -> Run | None:
    """An almost sure goal is one on plain means. For any other, the methods first get the means of such hypotheses."""
    if not is_about_means(ctx, goal):
        return None
    if has_draw(goal) and event_of(PRESENT, goal):
        return _almost_surely
    is_due = not AVERAGED.is_set(ctx) and (any(map(has_draw, (goal, *ctx.known))) or laws_of_members(ctx))
    return _with_averages if is_due else None


def _with_averages(ctx: Context, goal: Node, effort: int) -> Fact | None:
    event = event_of(PRESENT, goal) if ctx.session.depth <= OUTERMOST or effort <= NORMAL else None
    if event and (fact := _almost_surely(ctx, goal, effort)):
        return fact
    known = ctx.cached(with_averages, goal)
    if not known:
        return None
    for derived in stopped_means(known, goal) if effort >= NORMAL and _DERIVED.add(known, goal) else ():
        known.add(derived, stated=True)
    if effort < NORMAL or not (bare := known.cached(as_sequences, goal)):
        return known.prove(goal, effort)
    for move in by_steps(known, goal) if effort == NORMAL and goal.op in ("ge", "eq") else ():
        if move.cost < GIVEN and (fact := ctx.session.within(BUDGETS[effort], followed, move.proof(), effort)):
            return fact
    return bare.prove(effort) or (known.prove(goal, effort) if effort > NORMAL else None)


def _almost_surely(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not (event := event_of(PRESENT, goal)):
        return None
    ways: list[Lazy] = [partial(almost_sure, ctx, event)]
    if effort >= NORMAL and event.op in ("ge", "gt", "eq"):
        ways = [
            *almost_when_stopped(ctx, event),
            *almost_by_steps(ctx, event),
            *almost_through_finer(ctx, event),
            *almost_by_recurrence(ctx, event),
            *ways,
        ]
    for proof in ways:
        if fact := _as_the_claim(ctx, BUDGETS[effort] * (2 if proof is not ways[-1] else 4), proof, effort):
            return follows(goal, fact)
    return _by_a_mean(ctx, goal, event, effort)


def _by_a_mean(ctx: Context, goal: Node, event: Node, effort: int) -> Fact | None:
    if effort <= NORMAL or _BY_A_MEAN.is_set(ctx) or ctx.session.depth > OUTERMOST:
        return None
    _BY_A_MEAN.set(ctx := ctx.child())
    facts = (_as_the_claim(ctx, BUDGETS[effort], proof, effort) for proof in almost_by_a_mean(ctx, event))
    return (fact := next(filter(None, facts), None)) and follows(goal, fact)


def _as_the_claim(ctx: Context, work: int, proof: Lazy, effort: int, depth: int = 1) -> Fact | None:
    """What the proof needs is the goal in other words, and so counts as no deeper than that."""
    ctx.session.depth -= depth
    try:
        return ctx.session.within(work, followed, proof(), effort)
    finally:
        ctx.session.depth += depth


def by_conditioning(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The likeliest moves, with no search among them."""
    if not is_about_means(ctx, goal):
        return None
    if fact := by_exchange(ctx, goal, effort) or by_finite_unions(ctx, goal, effort):
        return fact
    if not (_has_information(ctx, goal) or has_independence(ctx)):
        return None
    if effort == NORMAL and (fact := ctx.session.within(2 * SIDE_WORK, _at_each_outcome, ctx, goal)):
        return fact
    if not _UNNAMED.is_set(ctx) and (step := without_names(ctx, goal.args[0])).poly != goal.args[0]:
        _UNNAMED.set(ctx := ctx.child())
        return (fact := by_conditioning(ctx, o.BUILD[goal.op](step.poly), effort)) and follows(goal, fact, step.fact)
    if fact := ctx.session.within(2 * BUDGETS[effort], by_factors_in_turn, ctx, goal, effort):
        return fact
    is_named = _reads_at_a_value(goal) or _names_a_stopped_value(ctx, goal)
    if is_named and (step := simplify(ctx, goal.args[0])).poly != goal.args[0]:
        return (fact := ctx.prove(o.BUILD[goal.op](step.poly), effort)) and follows(goal, fact, step.fact)
    if goal.op == "eq":
        for side in (1, -1):
            _TRIED.add(ctx, (ge(goal.args[0] * side), effort))
    elif _TRIED.has(ctx, (goal, effort)):
        return None
    if ctx.session.depth <= OUTERMOST + 1 and _has_information(ctx, goal):
        ctx.session.draw_samples()  # Most ways to condition lead to a false goal, which is dear to give up on.
    is_searched = effort > NORMAL and ctx.session.depth <= OUTERMOST and not ctx.session.lemmas_before
    moves = list(islice(_moves(ctx, goal), 2)) if is_searched else _moves(ctx, goal)
    is_shared = is_searched and [move.reason for move in moves] == ["given"] * 2
    for move in islice(moves, 1 + is_shared if is_searched else None):
        work = BUDGETS[effort] * (6 if move.reason == "projection" and move.cost < GIVEN else 3 - is_shared) // 2
        if fact := _as_the_claim(ctx, work, move.proof, effort, 2 * is_searched):
            return fact
    return None


def _reads_at_a_value(goal: Node) -> bool:
    """Whether a member at a random index stands beside the event that this has one value."""
    for atoms in (mean.args[0].args[1].atoms() for mean in closed_nodes(goal, "E")):
        tested = {x for a in atoms if a.op == "indicator" and a.args[0].op == "eq" for x in a.args[0].args[0].atoms()}
        if any(a.op == "at" and a.args[1].atom in tested and len(a.args) > 2 for a in atoms):
            return True
    return False


def _names_a_stopped_value(ctx: Context, goal: Node) -> bool:
    """Whether a sure equation ties a variable of the goal to a member at a random index."""
    names, bodies = families(goal), (fact.formula.args[0].args[1] for fact in ctx.universals)
    return any(
        node.op == "at" and families(node.args[1])
        for body in bodies
        if body.op == "eq" and families(body) & names
        for node in body.args[0].atoms()
    )


def _at_each_outcome(ctx: Context, goal: Node) -> Fact | None:
    """The moves would leave the other methods no work for a goal that is a step of theirs, however plain it is."""
    body, rest = merged(goal.args[0])
    if ctx.session.depth <= OUTERMOST + 1 or len(body.terms) < 2:
        return None
    inner, outcome = MEAN.inside(ctx)
    p = o.substitute(body + rest, {PRESENT: as_poly(outcome)})
    return (fact := MEAN.lift(ctx, inner.child().prove(o.BUILD[goal.op](p), NORMAL), p)) and follows(goal, fact)


def _has_information(ctx: Context, goal: Node) -> bool:
    return has_draw(goal) or speaks_of_information(ctx)


def _moves(ctx: Context, goal: Node) -> Iterator[Reduction]:
    yield from by_maximal_inequalities(ctx, goal)
    if _has_information(ctx, goal):
        yield from when_stopped(ctx, goal)
        steps = list(by_steps(ctx, goal))
        yield from (move for move in steps if move.cost < GIVEN)

        projections = list(by_projecting(ctx, goal))
        yield from (move for move in projections if move.cost < GIVEN)
        yield from by_giving(ctx, goal)
        yield from (move for move in steps if move.cost >= GIVEN)
        yield from (move for move in projections if move.cost >= GIVEN)
    else:
        yield from by_giving(ctx, goal)
        yield from (
            by_projecting(ctx, goal) if any(n.op == "sum" and families(n.args[1]) for n in nodes_in(goal)) else ()
        )
        yield from when_stopped(ctx, goal)


def with_conditioning(ctx: Context, goal: Node) -> Iterator[Reduction]:
    if goal.op != "gt" and is_about_means(ctx, goal) and (_has_information(ctx, goal) or has_independence(ctx)):
        yield from _moves(ctx, goal)


def integrable_by_conditioning(ctx: Context, goal: Node, effort: int) -> Fact | None:
    ways = (integrable_conditional, integrable_given, integrable_product)
    return next(filter(None, (way(ctx, goal, effort) for way in ways)), None)
