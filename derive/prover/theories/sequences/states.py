"""What the search for a chain makes of a recurrence: bounds on its states and sums, their signs and their means."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, antisymmetry, combine
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, either, ge, gt, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, for_all
from derive.prover.core.moves import Estimate, at_hand, cancelled, is_local
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.structure import closed_nodes, has, is_closed, nodes_in, range_of, terms_with
from derive.prover.core.totals import members_of
from derive.prover.theories.sequences.recurrences import followed, lags, neighbouring, offsets_of, states_in, unrolled


def by_recurrences(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A state or a sum is bounded by the recurrence, summed or unrolled."""
    keys = [atom for atom in p.atoms() if (atom.op in ("sum", "prod") or states_in(ctx, atom)) and is_local(ctx, atom)]
    for fact in _carried(ctx, p) if keys and (ctx.bound is None or states_in(ctx, p)) else ():
        q, equal = fact.formula.args[0], fact.formula.op == "eq"
        for key in keys:
            # An equation is used forwards only, and a sum is welcome only where the goal has none to work on.
            others = [state for state in q.atoms() if state.op == key.op == "at" and state.args[0] is key.args[0]]
            if not (
                equal and any(ctx.prove(gt(state.args[1] - key.args[1] + 1)) for state in others if state is not key)
            ):
                brings_sums = key.op != "sum" and any(closed_nodes(q, "sum")) and not any(closed_nodes(p, "sum"))
                cost = (
                    (0.8 if brings_sums else 0.1)
                    if ctx.bound
                    else -0.6
                    if brings_sums
                    else 0.0
                    if any(closed_nodes(q, "exp"))
                    else 0.6
                )
                yield from cancelled(ctx, p, q, as_poly(key), at_hand(fact), cost, "recurrence", equal)


def _carried(ctx: Context, p: Poly) -> list[Fact]:
    if not lags(ctx):
        return []
    inner = ctx.child()
    inner.mention(p)
    facts = [fact for fact in unrolled(inner) if fact.formula.op in ("ge", "gt") and not _reads_before_start(fact)]
    facts = [simplified_fact(inner, fact) for fact in facts]
    sides = {fact.formula.args[0]: fact for fact in facts if fact.formula.args}
    for q, fact in list(sides.items()) if ctx.bound and not ctx.bound.integer else ():
        # At one outcome, the last state is dropped at once: it may have no mean.
        last = terms_with(q, lambda atom: atom.op == "at" and atom.args[0] in lags(ctx) and atom not in p.atoms())
        if last.terms and (dropped := inner.prove(ge(-last))):
            sides[q - last] = combine([(1, fact), (1, dropped)])
    return [
        antisymmetry(fact, sides[-q], q)
        if fact.formula.op == "ge" and -q in sides and sides[-q].formula.op == "ge"
        else fact
        for q, fact in sides.items()
        if -q not in sides or q.leading() > 0
    ]


def _reads_before_start(fact: Fact) -> bool:
    return any((member.args[1].value or 0) < 0 for member in closed_nodes(fact.formula, "at"))


def positive_states(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """That a sequence stays positive, if no hypothesis says so and the goal has a logarithm, a root or a quotient."""
    is_guarded = has(goal, "log", "sqrt", "inverse")
    for formula in [fact.formula for fact in ctx.universals if is_guarded and followed(fact.formula)]:
        (var, body), steps = formula.args[0].args, range_of(formula)
        for (family, _), offsets in neighbouring(body, var).items():
            if steps and family.args[2] == 1:
                inner, i = ctx.for_each(*(ends := (steps[0] + min(offsets), steps[1] + max(offsets))))
                signs = inner.signs(state := o.at(family, as_poly(i)))
                if 1 in signs and -1 not in signs and not inner.prove(positive := (ge if 0 in signs else gt)(state)):
                    always = o.forall(i, either(negate(within(as_poly(i), *ends)), positive))
                    yield ctx.session.within(BUDGETS[LINEAR], ctx.child().prove, always, NORMAL)


def integrable_states(ctx: Context, _: Node) -> Iterator[Fact | None]:
    """Every state has a mean, if the first has one and each step has."""
    for formula in [fact.formula for fact in ctx.universals if followed(fact.formula)]:
        (var, body), steps = formula.args[0].args, range_of(formula)
        means = {node.args[0]: None for node in nodes_in(body) if node.op == "E"}
        for place, offsets in neighbouring(body, var).items() if steps else ():
            for state in (mean for mean in means if offsets_of(mean, var).get(place) == {min(offsets)}):
                if steps and o.substitute(state, {var: as_poly(var) + 1}) in means:
                    yield ctx.rule("integrable_by_steps", LINEAR, a=steps[0], b=steps[1], Z=o.function(var, state))


def entrywise_recurrences(ctx: Context, _: Node) -> Iterator[Fact]:
    """A step that holds for each entry of a vector is a recurrence for each entry: the quantifiers change places."""
    for universal in [fact for fact in ctx.universals if followed(fact.formula)]:
        (var, body), steps = universal.formula.args[0].args, range_of(universal.formula)
        entries = next((range_of(part) for part in disjuncts(body) if part.op == "all"), None)
        if steps and entries and all(map(is_closed, entries)) and neighbouring(body, var):
            at_entry, j = ctx.for_each(*entries)
            at_step, t = at_entry.for_each(*steps)
            for each in (fact for fact in members_of(at_step, universal, t) if fact.formula.op == "all"):
                yield from (for_all(j, *entries, for_all(t, *steps, fact)) for fact in members_of(at_step, each, j))
