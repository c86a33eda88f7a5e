"""Bounds from inside: on the terms of a total, on the argument of a monotone operator, and under a condition."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, product
from typing import Any

from derive.kernel import TRUTH, Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, eq, ge, gt, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.cases import indicator_value, on_each_side, two_values
from derive.prover.core.context import Context, for_all
from derive.prover.core.moves import (
    Estimate,
    Proof,
    Reduction,
    at_hand,
    cancelled,
    established,
    in_cases,
    lower_bounds,
    may_be_nonnegative,
    on_condition,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.signs import Positive, cleared, times
from derive.prover.core.simplex import follows
from derive.prover.core.state import Flag
from derive.prover.core.structure import divide, nodes_in, terms_of
from derive.prover.core.totals import Total, is_total, operators_in, over
from derive.prover.core.uses import Values
from derive.prover.engines.chaining.facts import is_local

DESCENT, NORMALISING = 0.15, 0.5
_CONDITIONED = Flag()
MAX_TOTALS, MAX_CONDITIONS = 3, 2


def through_totals(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """The totals over one range are merged first, so that a fact about their terms can serve them all."""
    in_products = {a: None for m in p.terms if sum(map(is_total, m)) > 1 for a in m if is_total(a)}
    for total in operators_in(ctx, p)[:MAX_TOTALS]:
        yield from through_terms(ctx, p, total)
    for atom in in_products:
        total = over(atom)
        inner, var = total.inside(ctx)
        for side in _sides(ctx, p, atom) if not ctx.is_outer(atom) else ():
            body = o.apply(atom.args[-1], as_poly(var)) * side
            for estimate in lower_bounds(inner, body):
                proof = partial(_totalled, ctx, total, body, estimate, TRUTH)
                gap = total.total(var, body - estimate.value)
                yield from cancelled(ctx, p, gap, as_poly(atom), proof, estimate.cost + DESCENT, estimate.reason)


def through_terms(ctx: Context, p: Poly, total: Total, screened: bool = False) -> Iterator[Estimate]:
    """If `screened`, a bound on the terms must hold at the samples."""
    own = Poly({m: c for m, c in p.terms.items() if sum(total.holds(a) and not ctx.is_outer(a) for a in m) == 1})
    inner, var = total.inside(ctx)
    if merged := total.merge(ctx, own, var):
        for estimate in lower_bounds(inner, merged.body):
            if not screened or inner.may_hold(ge(merged.body - estimate.value)):
                value = p - own + merged.rest + total.total(var, estimate.value)
                proof = partial(_totalled, ctx, total, merged.body, estimate, merged.fact)
                yield estimate._replace(value=value, proof=proof, cost=estimate.cost + DESCENT)


def _totalled(ctx: Context, total: Total, body: Poly, estimate: Estimate, merging: Fact) -> Proof:
    fact, gap = (yield from estimate.proof()), body - estimate.value
    if fact and fact.formula.op == "eq":
        fact = follows(eq(gap), fact) or fact
    return (lifted := total.lift(ctx, fact, gap)) and combine([(1, lifted), (1, merging)])


def _sides(ctx: Context, p: Poly, atom: Node) -> list[int]:
    """1 if a smaller atom may give a lower bound on p, and -1 if a larger one may."""
    weight = divide(p, (atom,))[0]
    if found := [side for side in (1, -1) if may_be_nonnegative(ctx, weight * side)]:
        return found
    parts = terms_of(weight)
    return [side for side in (1, -1) if any(may_be_nonnegative(ctx, part * side) for part in parts)]


def through_operators(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for atom in p.atoms():
        triggers = [t for t in ctx.knowledge.lemmas.triggers("monotone", atom.op) if t.conclusion.op == "ge"]
        if triggers and atom.free and is_local(ctx, atom) and not ctx.is_outer(atom):
            for side, trigger in product(_sides(ctx, p, atom), triggers):
                for values in trigger.at(atom):
                    yield from _inside(ctx, p, atom, side * trigger.side, trigger.name, values)


def _inside(ctx: Context, p: Poly, atom: Node, side: int, name: str, values: Values) -> Iterator[Estimate]:
    """With the argument lowered if `side` is 1, and raised if it is -1."""
    inner, var, names = ctx, None, ("x", "y")
    old: Any = values.get("x")
    if "f" in values:
        (inner, var), names = ctx.for_each(*atom.args[:2]), ("f", "g")
        old = o.apply(values["f"], as_poly(var))

    def proof(estimate: Estimate, instance: Fact) -> Proof:
        fact = yield from estimate.proof()
        if not (fact := fact and follows(ge(old * side - estimate.value), fact)):
            return None
        return (yield from established(ctx, instance, for_all(var, atom.args[0], atom.args[1], fact) if var else fact))

    for estimate in (e for e in lower_bounds(inner, old * side) if atom not in nodes_in(e.value)):
        smaller, larger = (o.function(var, q) if var else q for q in (estimate.value * side, old)[::side])
        instance = ctx.instance(name, **{**values, names[0]: smaller, names[1]: larger})
        if instance and instance.formula.args and all(ctx.may_hold(h) for h in instance.hypotheses if h.op != "all"):
            q, cost = instance.formula.args[0], estimate.cost + DESCENT
            yield from cancelled(ctx, p, q, as_poly(atom), partial(proof, estimate, instance), cost, estimate.reason)


def _branches(ctx: Context, p: Poly) -> Iterator[tuple[Node, Poly]]:
    """For the first indicators of p: each of the two cases, with what p is in it."""
    for atom in [
        atom for atom in p.atoms() if atom.op == "indicator" and atom.args[0].op in COMPARISONS and is_local(ctx, atom)
    ][:MAX_CONDITIONS]:
        share, rest = divide(p, (atom,))
        yield from ((atom.args[0], share + rest), (negate(atom.args[0]), rest))


def _supports(ctx: Context, p: Poly) -> Iterator[tuple[Node, Poly]]:
    """That x is positive, for a term x*log(x*y) in which x may be 0."""
    pairs = (
        (x, log) for m in p.terms for log in m if log.op == "log" and is_local(ctx, log) for x in m if x is not log
    )
    factors = dict.fromkeys(x for x, log in pairs if x in nodes_in(log) and ctx.signs(as_poly(x)) == {0, 1})
    return ((gt(as_poly(x)), p) for x in list(factors)[:1])


def through_conditions(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Bounds on the part of p where a condition holds, or fails. It stops at one condition."""
    for condition, branch in (*_branches(ctx, p), *_supports(ctx, p)) if not _CONDITIONED.is_set(ctx) else ():
        inner = ctx.assuming(condition)
        _CONDITIONED.set(inner)
        inner.search = ctx.search and (ctx.search, condition)
        step = simplify(inner, branch)
        estimates = [Estimate(step.poly, at_hand(step.fact), NORMALISING, "normal form")] * (step.fact is not TRUTH)
        for estimate in chain(estimates, lower_bounds(inner, step.poly)):
            gap = branch - estimate.value
            proof = partial(
                _conditioned, ctx, condition, gap, estimate, step.fact if estimate not in estimates else TRUTH
            )
            yield Estimate(p - o.indicator(condition) * gap, proof, estimate.cost + 3 * DESCENT, estimate.reason)


def _conditioned(ctx: Context, condition: Node, gap: Poly, estimate: Estimate, normalising: Fact) -> Proof:
    fact = yield from estimate.proof()
    return (yield from on_condition(ctx, condition, gap, fact and combine([(1, fact), (1, normalising)])))


def by_cases_of_conditions(ctx: Context, goal: Node) -> Iterator[Reduction]:
    if cases := list(islice(_branches(ctx, goal.args[0]), 2)):
        hardest = max((o.BUILD[goal.op](branch) for _, branch in cases), key=lambda case: len(nodes_in(case)))
        yield Reduction(hardest, partial(_in_both_cases, ctx, goal, cases), 2 * DESCENT, "cases")


def _in_both_cases(ctx: Context, goal: Node, cases: list[tuple[Node, Poly]]) -> Proof:
    (test, where), (_, elsewhere), proofs = *cases, {}
    for condition, branch in cases:
        fact = yield ctx.assuming(condition), o.BUILD[goal.op](branch)
        value = indicator_value(ctx, test, condition is test)
        proofs[condition] = follows(goal, fact, combine([(where - elsewhere, value)]))
    return on_each_side(test, goal, proofs.get)


def by_denominators(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """Times a denominator, so that a total which is bounded by a multiple of itself can be left on both sides."""
    p = goal.args[0]
    for atom in p.atoms() if p.height and goal.op != "eq" else ():
        if atom.op == "inverse" and len(atom.args[0].terms) > 1 and (step := cleared(ctx, p, atom)):
            yield Reduction(o.BUILD[goal.op](step[0]), partial(without_divisor, ctx, goal, *step), 0.5, "clearing")


def without_divisor(ctx: Context, goal: Node, q: Poly, weight: Positive, equal: Fact) -> Proof:
    fact = yield ctx, o.BUILD[goal.op](q)
    return follows(goal, times(weight, Positive(q, goal.op == "gt", fact)).fact, equal)


def by_cases_of_values(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """A factor that a hypothesis gives one of two values, such as 0 and 1, takes each in turn."""
    factors = {atom: None for m in goal.args[0].terms if len(m) > 1 for atom in m if atom.op == "at"}
    for clause in (clause for atom in factors for clause in two_values(ctx, atom)):
        if not any(case in ctx.known for case in clause.formula.args):
            yield Reduction(goal, partial(in_cases, ctx, clause, goal, *clause.formula.args), 3 * DESCENT, "values")
