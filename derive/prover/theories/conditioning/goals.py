"""Goals that hold almost surely, and goals on means that follow given something."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from derive.kernel import TRUTH, Fact, combine, congruence, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, NORMAL, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.knowledge import Run
from derive.prover.core.normal_forms import Equal, solved_for
from derive.prover.core.null_events import restated
from derive.prover.core.outcomes import event_of, is_chance, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_conditional, nodes_in, poly_of, range_of
from derive.prover.engines.termwise import by_terms
from derive.prover.theories.conditioning.choices import informations_for
from derive.prover.theories.conditioning.exchanges import by_exchange
from derive.prover.theories.conditioning.information import (
    conditional,
    given,
)
from derive.prover.theories.conditioning.normal_forms import (
    integrable_conditional,
    of_conditional_mean,
    sum_outside,
    tower_parts,
)
from derive.prover.theories.conditioning.plain import almost_surely, outcome_of, plainly
from derive.prover.theories.conditioning.products import by_factors_in_turn, integrable_product
from derive.prover.theories.conditioning.unions import by_finite_unions
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, is_integrable

MAX_INFORMATIONS = 3
_AVERAGED = Flag()


def conditioning_method(ctx: Context, goal: Node) -> Run | None:
    """Where a conditional mean is in sight, the other methods see a goal on means only once that is out of the way."""
    if AT_AN_OUTCOME.is_set(ctx) or _AVERAGED.is_set(ctx) or not any(node.op == "E" for node in nodes_in(goal)):
        return None
    if (ctx.bound and not ctx.bound.integer) or any(map(is_conditional, closed_nodes(goal, "E"))):
        return None  # It is about one outcome.
    return _with_conditioning if has_draw(goal) or any(map(has_draw, ctx.known)) else None


def integrable_by_conditioning(ctx: Context, goal: Node, effort: int) -> Fact | None:
    return (
        _on_an_event(ctx, goal, effort)
        or integrable_conditional(ctx, goal, effort)
        or integrable_product(ctx, goal, effort)
    )


def _on_an_event(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """An integrable variable, on an event that speaks of a whole past."""
    body = goal.args[0].args[1]
    if effort or len(body.terms) != 1 or not any(atom.op == "indicator" and atom.height for atom in body.atoms()):
        return None
    body = o.apply(goal.args[0], as_poly(outcome := ctx.session.fresh()))
    hit = next(atom for atom in body.atoms() if atom.op == "indicator" and atom.height)
    event = o.function(ctx.session.fresh(), o.function(outcome, hit.args[0]))
    return ctx.rule("integrable_where", X=o.function(outcome, divide(body, (hit,))[0]), A=event)


def _with_conditioning(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if event := event_of(outcome := outcome_of(ctx), goal):
        if fact := almost_surely(ctx, outcome, event, effort):
            return follows(goal, fact)
        if has_draw(goal):
            return None
    ways = (
        (by_finite_unions, by_factors_in_turn, _by_each_term, by_conditioning, _by_averages)
        if effort >= NORMAL
        else (_by_averages,)
    )
    attempts = (ctx.session.within(4 * BUDGETS[effort], way, ctx, goal, effort) for way in ways)
    return next(filter(None, attempts), None)


def by_unwritten_conditioning(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Independence may call for conditioning where the statement has none."""
    if AT_AN_OUTCOME.is_set(ctx) or not any(atom.op == "E" for atom in goal.args[0].atoms()):
        return None
    if fact := by_exchange(ctx, goal, effort) or by_finite_unions(ctx, goal, effort):
        return fact
    if _AVERAGED.is_set(ctx) or not any(
        node.op == "independent" for formula in ctx.known for node in nodes_in(formula)
    ):
        return None
    return by_factors_in_turn(ctx, goal, effort) or by_conditioning(ctx, goal, effort)


def by_conditioning(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A comparison of means, from the same of the conditional means."""
    outcome, step = outcome_of(ctx), _without_towers(ctx, goal.args[0])
    if goal.op not in ("ge", "eq") or not (merged := _merged(step.poly, outcome)):
        return None
    for information in islice(dict.fromkeys(informations_for(ctx, merged, outcome)), MAX_INFORMATIONS):
        task = ctx, o.BUILD[goal.op](step.poly), o.function(outcome, merged), information, effort
        for way in (_given, _in_two_stages)[: 1 + any(map(has_draw, (goal, *ctx.known)))]:
            if fact := ctx.session.within(2 * BUDGETS[effort], way, *task):
                return follows(goal, fact, step.fact)
    return None


def _by_each_term(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Each term of a sum may have to be conditioned on its own past."""
    p = goal.args[0]
    found = (solved_for(atom, sum_outside(ctx, atom.args[0])) for atom in p.atoms() if atom.op == "E")
    steps = [
        (divide(p, (mean,))[0], step)
        for step in filter(None, found)
        for mean in (step.fact.formula.args[0] + step.poly).atoms()
    ]
    equal = combine([(weight, step.fact) for weight, step in steps])
    inside = p - equal.formula.args[0] if equal.formula.op == "eq" else p
    if not any(atom.op == "sum" for atom in inside.atoms()) or any(atom.op == "E" for atom in inside.atoms()):
        return None
    return (fact := by_terms(ctx, o.BUILD[goal.op](inside), effort)) and follows(goal, fact, equal)


def _without_towers(ctx: Context, p: Poly) -> Equal:
    """p, with each mean of a conditional mean as the plain one."""
    step = Equal(p, TRUTH)
    for atom in (atom for atom in closed_nodes(p, "E") if has_draw(atom)):
        if found := solved_for(atom, of_conditional_mean(ctx, atom.args[0])):
            hole = ctx.session.fresh()
            shape = o.function(hole, with_atom(ctx, step.poly, atom, as_poly(hole)))
            equal = congruence(shape, as_poly(atom), found.poly, found.fact)
            step = Equal(o.apply(shape, found.poly), combine([(1, step.fact), (1, equal)]))
    return step


def _merged(p: Poly, outcome: Node) -> Poly | None:
    """A random variable with the mean p. In a product of means, the largest is opened."""
    body = ZERO
    for monomial, c in p.terms.items():
        k = max(range(len(monomial)), key=lambda k: (monomial[k].op == "E", monomial[k].height), default=None)
        if k is None or monomial[k].op != "E":
            body += poly_of(monomial) * c
        else:
            body += poly_of(monomial[:k] + monomial[k + 1 :]) * o.apply(monomial[k].args[0], as_poly(outcome)) * c
    return body if outcome in body.free else None


def _given(ctx: Context, goal: Node, x: Node, information: Node, effort: int) -> Fact | None:
    if not (tower := with_proofs(ctx, ctx.instance("given_mean", X=x, Y=information), is_integrable(ctx, x))):
        return None
    known = ctx.cached(_knowing_integrable, x) or ctx
    outcome, (equal, finite, _) = outcome_of(ctx), tower_parts(tower)
    p = given(x, information, outcome)
    if not (fact := almost_surely(known, outcome, eq(p) if goal.op == "eq" else ge(p), effort)):
        return None
    name = "mean_almost_zero" if goal.op == "eq" else "mean_almost_nonnegative"
    mean = with_proofs(ctx, ctx.instance(name, X=o.function(outcome, p)), fact, finite)
    return mean and follows(goal, mean, *filter(None, [equal]))


def _in_two_stages(ctx: Context, goal: Node, x: Node, information: Node, effort: int) -> Fact | None:
    """Bound the conditional mean by the hypotheses on it, and leave the mean of that bound to the other methods."""
    if not is_integrable(ctx, x):
        return None
    known, outcome = ctx.cached(_knowing_integrable, x) or ctx, outcome_of(ctx)
    plain = known.cached(plainly, outcome, given(x, information, outcome))
    if not plain or outcome not in (bound := plain.lower_bound(goal.op == "eq")).free:
        return None
    step = _without_towers(ctx, mean := o.expectation(o.function(outcome, bound)))
    if step.poly == goal.args[0] or not (rest := _by_averages(ctx, o.BUILD[goal.op](step.poly), effort)):
        return None
    gap = o.function(outcome, o.apply(x, as_poly(outcome)) - bound)
    first = _given(known, o.BUILD[goal.op](goal.args[0] - mean), gap, information, effort)
    return first and follows(goal, first, rest, step.fact)


def _knowing_integrable(ctx: Context, x: Node) -> Context:
    known = ctx.child()
    known.add(is_integrable(ctx, x))
    return known


def _by_averages(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The goal, from the means of what holds almost surely, and of the conditional means that it has."""
    if not goal.args:
        return ctx.prove(goal)
    # A hypothesis has a mean of its own only if its sides are integrable. Else it may still serve inside the goal's.
    for keeps in (True,) if has_draw(goal) else (False, True)[: 1 + (effort > NORMAL)]:
        known = ctx.cached(_with_averages, goal, keeps)
        if fact := known and ctx.session.within(2 * BUDGETS[effort], known.prove, goal, effort):
            return fact
    return None


def _with_averages(ctx: Context, goal: Node, keeps: bool) -> Context | None:
    ctx.mention(goal)
    settle(ctx)
    facts = [fact for formula, known in list(ctx.known.items()) if has_draw(formula) for fact in _averages(ctx, known)]
    outcome = ctx.session.fresh()
    for mean in closed_nodes(goal, "E"):
        for atom in closed_nodes(o.apply(mean.args[0], as_poly(outcome)), "E"):
            if (found := conditional(ctx, atom.args[0])) and outcome not in found.body.free:
                tower = ctx.rule("given_mean", X=found.variable, Y=found.information)
                facts += filter(None, tower_parts(tower)[:2]) if tower else []
                facts += _markov(ctx, goal, outcome, atom)
    known = ctx.only(lambda formula: keeps or not has_draw(formula))
    _AVERAGED.set(known)
    for fact in facts:
        known.add(fact, stated=True)
    return known


def _markov(ctx: Context, goal: Node, outcome: Node, atom: Node) -> list[Fact]:
    """Markov's inequality for a conditional mean, at each level that the goal compares it with."""
    events = (node for mean in closed_nodes(goal, "E") for node in nodes_in(o.apply(mean.args[0], as_poly(outcome))))
    facts: list[Fact] = []
    for p in (event.args[0] for event in events if event.op == "ge" and (atom,) in event.args[0].terms):
        level = as_poly(atom) - p * (1 / p.terms[atom,])
        # The kernel keeps one of an event and its complement, so a probability may stand here as 1 minus the other.
        for x, height in [(as_poly(atom), level), (1 - as_poly(atom), 1 - level)][: 1 + is_chance(atom)]:
            if outcome not in level.free and (sign := almost_surely(ctx, outcome, ge(x), NORMAL)):
                instance = ctx.instance("almost_markov", X=o.function(outcome, x), x=height)
                facts += filter(None, [with_proofs(ctx, instance, sign)])
    return facts


def _averages(ctx: Context, fact: Fact) -> Iterator[Fact]:
    formula, outcome = fact.formula, ctx.session.fresh()
    if formula.op == "all" and (ends := range_of(formula)):
        inner, index = ctx.for_each(*ends)
        member = inner.child()
        before = set(member.known)
        member.add(specialize(fact, as_poly(index)))
        for part in [known for f, known in member.known.items() if f not in before and f.op in ("eq", "all")]:
            yield from (for_all(index, *ends, mean) for mean in _averages(member, part))
    elif (event := event_of(outcome, formula)) and event.op in ("eq", "ge"):
        name = "mean_almost_zero" if event.op == "eq" else "mean_almost_nonnegative"
        instance = ctx.instance(name, X=o.function(outcome, event.args[0]))
        if (mean := with_proofs(ctx, instance, restated(ctx, outcome, event, fact))) and mean.formula.args:
            step = _without_towers(ctx, mean.formula.args[0])
            yield combine([(1, mean), (-1, step.fact)])
