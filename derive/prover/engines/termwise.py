"""Merge the sums (or the expectations) of a goal into one, and prove it term by term.

Hypotheses about such totals are subtracted first, each times a multiplier that cancels one of the goal's terms. A
quantified hypothesis counts as its own sum. It stops at two hypotheses in a row.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from derive.kernel import Fact, conjoin
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import NORMAL, QUICK, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import REWRITINGS, simplified_fact, simplify
from derive.prover.core.outcomes import with_atom
from derive.prover.core.search import refuted_denial
from derive.prover.core.signs import multiplied
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks
from derive.prover.core.structure import (
    closed_nodes,
    divide,
    has,
    has_means,
    is_unfiltered,
    nodes_in,
    poly_of,
    range_of,
)
from derive.prover.core.totals import RangeSum, Total, members_of, operators_in

MAX_PLANS = {NORMAL: 4, 3: 10}
_SUBTRACTED: Marks[Node] = Marks()


class Remainder(NamedTuple):
    """The goal's polynomial is `left` plus the polynomials of `facts`, up to normal form."""

    left: Poly
    facts: tuple[Fact, ...] = ()
    used: tuple[Node, ...] = ()


def by_terms(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if effort == NORMAL and any(atom.op == "indicator" for atom in goal.args[0].atoms()):
        return None  # Cases on the condition come first.
    for total in operators_in(ctx, goal.args[0])[:3]:
        if fact := _by_plan(ctx, goal, total, Remainder(goal.args[0]), effort):
            return fact
    return None


def by_known_terms(ctx: Context, goal: Node, _: int) -> Fact | None:
    """A step that only adds up what is known of each term. A normal form would be dear, and may hide that."""
    totals = operators_in(ctx, goal.args[0]) if goal is ctx.session.claim and ctx.universals else []
    return _by_plan(ctx.child(), goal, totals[0], Remainder(goal.args[0]), QUICK) if totals else None


def by_terms_with_hypotheses(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    if not (totals := operators_in(ctx, p)) and not has(p, "sum", "E"):
        return _by_hypotheses_alone(ctx, goal, effort)
    hypotheses = hypotheses_on_totals(ctx)
    totals += [total for h in hypotheses for total in operators_in(ctx, h.formula.args[0])[:1] if total not in totals]
    inner_effort = max(NORMAL, effort - 1)
    for plan in islice(_replacements(ctx, Remainder(p), hypotheses), 3):
        if (fact := _after(ctx, goal, plan, effort)) is not None:
            return fact
    for total in totals[:3]:
        relevant = [h for h in hypotheses if any(map(total.holds, h.formula.args[0].atoms()))]
        for plan in islice(_plans(ctx, goal, relevant), MAX_PLANS.get(effort, 20)):
            if fact := _by_plan(ctx, goal, total, plan, inner_effort):
                return fact
    return None


def _by_hypotheses_alone(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal with no total may still have a name in it that a hypothesis bounds by one."""
    if not any(atom.op in ("sum", "E") and not ctx.is_outer(atom) for atom in ctx.atoms):
        return None
    hypotheses = hypotheses_on_totals(ctx)
    for plan in islice(
        _cancellations(ctx, Remainder(goal.args[0]), hypotheses, totals=False), MAX_PLANS.get(effort, 20)
    ):
        for total in operators_in(ctx, plan.left)[:2]:
            if fact := _by_plan(ctx, goal, total, plan, max(NORMAL, effort - 1)):
                return fact
    return None


def _after(ctx: Context, goal: Node, plan: Remainder, effort: int) -> Fact | None:
    """The goal from what is left of it, in which the plan's hypotheses are not used again."""
    inner = ctx.cached(_without, plan.used) or ctx
    strict = goal.op == "gt" and not any(fact.formula.op == "gt" for fact in plan.facts)
    fact = inner.prove(o.BUILD["gt" if strict else goal.op if goal.op == "eq" else "ge"](plan.left), effort)
    return fact and concluded(ctx, goal, fact, *plan.facts)


def _without(ctx: Context, used: tuple[Node, ...]) -> Context:
    inner = ctx.child()
    for formula in used:
        _SUBTRACTED.add(inner, formula)
    return inner


def _by_plan(ctx: Context, goal: Node, total: Total, plan: Remainder, effort: int) -> Fact | None:
    if effort <= NORMAL and any(m.count(atom) > 1 and total.holds(atom) for m in plan.left.terms for atom in m):
        return None  # The square of a total is seldom bounded term by term.
    inner, var = total.inside(ctx)
    if not (merged := total.merge(ctx, plan.left, var)):
        return None
    if total.ends and not plan.facts and _has_a_rival_sum(merged.rest, total):
        return None
    if total.ends and goal.op == "ge" and (maximum := _maximum_below(merged.rest, total)):
        if fact := _by_one_term(ctx, total, maximum, -merged.rest, merged.body, effort):
            return concluded(ctx, goal, fact, merged.fact, *plan.facts)
        if effort <= NORMAL:
            return None
    body = merged.body + spread(merged.rest, total.mass)
    strict = goal.op == "gt" and not any(fact.formula.op == "gt" for fact in plan.facts)
    if not (lifted := total.lift(ctx, inner.prove(eq(body) if goal.op == "eq" else ge(body), effort), body)):
        return None
    facts = [lifted, merged.fact, *plan.facts]
    if strict and (fact := total.lift_strictly(ctx, inner.prove(gt(body), effort), body)):
        facts.append(fact)
    return concluded(ctx, goal, *facts)


def _has_a_rival_sum(rest: Poly, total: Total) -> bool:
    """Whether the larger side has a maximum of sums from the same start. One of those is to be compared instead."""
    maxima = (atom for monomial, c in rest.terms.items() if c > 0 for atom in monomial if atom.op == "greatest")
    return any(node.op == "sum" and node.args[0] == total.ends[0] for atom in maxima for node in nodes_in(atom))


def _maximum_below(rest: Poly, total: Total) -> Node | None:
    """A maximum over the sum's own range that the sum is to exceed, which takes one term and not each."""
    if spread(rest, total.mass) * total.mass == rest:
        return None
    maxima = (atom for m, c in rest.terms.items() if c < 0 for atom in closed_nodes(poly_of(m), "greatest"))
    return next((atom for atom in maxima if atom.args[:2] == total.ends and is_unfiltered(atom)), None)


def _by_one_term(ctx: Context, total: Total, maximum: Node, smaller: Poly, body: Poly, effort: int) -> Fact | None:
    (inner, var), hole, f = total.inside(ctx), ctx.session.fresh(), maximum.args[3]
    lo, hi = total.ends
    g = o.function(hole, with_atom(ctx, smaller, maximum, as_poly(hole)))
    facts = [inner.prove(ge(p), effort) for p in (body, body - o.apply(g, o.apply(f, as_poly(var))))]
    instance = ctx.instance("greatest_below_sum", a=lo, b=hi, f=f, g=g, q=o.function(var, body))
    return with_proofs(ctx, instance, *[fact and for_all(var, lo, hi, fact) for fact in facts])


def spread(p: Poly, mass: Poly) -> Poly:
    """p over the number of terms, with no quotient where that divides it."""
    if mass.value is not None or not mass.terms:
        return p * o.inverse(mass)
    lead, scale = next(iter(mass.in_order().terms.items()))
    share = divide(p, lead)[0] * (1 / scale)
    return share + (p - share * mass) * o.inverse(mass)


def concluded(ctx: Context, goal: Node, *facts: Fact) -> Fact | None:
    """The goal, from comparisons that give it once all are in normal form."""
    comparisons = [fact for fact in facts if fact.formula.op in ("ge", "gt", "eq") or not fact.formula.args]
    if fact := follows(goal, *comparisons):
        return fact
    normal = [simplified_fact(ctx, fact) if fact.formula.args else fact for fact in comparisons]
    if fact := follows(goal, simplify(ctx, goal.args[0]).fact, *normal):
        return fact
    known = ctx.child()
    known.add(conjoin(*facts))
    return refuted_denial(known, goal, NORMAL)


def hypotheses_on_totals(ctx: Context) -> list[Fact]:
    """The comparisons that hold a total, and the sums of the quantified ones that are about expectations or sums."""
    return [fact for fact in ctx.cached(_on_totals) or () if not _SUBTRACTED.has(ctx, fact.formula)]


def _on_totals(ctx: Context) -> list[Fact]:
    settle(ctx)
    facts = [fact for fact in ctx.comparisons if fact.formula in fact.hypotheses or _is_instance(ctx, fact)]
    for universal in list(ctx.universals):
        if universal.formula in universal.hypotheses and has_means(universal.formula):
            facts += summed(ctx, universal)
    facts = [fact for fact in facts if any(a.op in ("sum", "E") and not ctx.is_outer(a) for a in _atoms(fact))]
    facts = [fact if fact.formula.op == "eq" else simplified_fact(ctx, fact) for fact in facts]
    return list({fact.formula: fact for fact in facts if fact.formula.args}.values())


def _atoms(fact: Fact) -> list[Node]:
    return fact.formula.args[0].atoms() if fact.formula.args else []


def _is_instance(ctx: Context, fact: Fact) -> bool:
    """Whether the fact says more than a sign, a normal form or what a maximum is."""
    terms = fact.formula.args[0].terms
    if any(atom.op == "greatest" for atom in _atoms(fact)) and all(h.height == 0 for h in fact.hypotheses):
        return False
    return bool(fact.hypotheses) and len(terms) > 1 and not REWRITINGS.has(ctx, fact.formula)


def summed(ctx: Context, universal: Fact) -> list[Fact]:
    """The sums of the comparisons that a fact gives for each index of a range."""
    if not (ends := range_of(universal.formula)):
        return []
    total = RangeSum(ends)
    inner, var = total.inside(ctx)
    parts = members_of(inner, universal, var)
    facts = [fact for part in parts for fact in (summed(inner, part) if part.formula.op == "all" else [part])]
    return [lifted for fact in facts if (lifted := total.lift(ctx, fact))]


def _subtracted(ctx: Context, plan: Remainder, fact: Fact, multiplier: Poly) -> Remainder | None:
    formula = fact.formula
    if formula in plan.used or not multiplier.terms or not (product := multiplied(ctx, multiplier, fact, strict=True)):
        return None
    return Remainder(plan.left - multiplier * formula.args[0], (*plan.facts, product), (*plan.used, formula))


def _cancellations(ctx: Context, plan: Remainder, hypotheses: list[Fact], totals: bool) -> Iterator[Remainder]:
    """Each hypothesis, times what cancels one of its totals or, if not `totals`, one of its other terms."""
    for fact in hypotheses:
        p = fact.formula.args[0]
        plain = Poly({m: c for m, c in plan.left.terms.items() if not any(a.op in ("sum", "E") for a in m)})
        multipliers = []
        for monomial, c in p.terms.items():
            if any(atom.op in ("sum", "E") for atom in monomial) == totals:
                multipliers.append(divide(plan.left if monomial else plain, monomial)[0] * (1 / c))
                if not totals and monomial and len(plain.terms) == 1 and not multipliers[-1].terms:
                    multipliers.append(plain * o.inverse(poly_of(monomial) * c))
        for multiplier in dict.fromkeys(multipliers):
            if found_plan := _subtracted(ctx, plan, fact, multiplier):
                yield found_plan


def _replacements(ctx: Context, plan: Remainder, hypotheses: list[Fact]) -> Iterator[Remainder]:
    """Bound a total of the goal by a hypothesis, where that leaves fewer or simpler totals."""

    def size(p: Poly) -> tuple[int, int]:
        totals = [atom for atom in p.atoms() if atom.op in ("sum", "E")]
        return sum(has_means(atom) for atom in totals), len(totals)

    for fact in hypotheses:
        for monomial, c in fact.formula.args[0].terms.items():
            totals = tuple(atom for atom in monomial if atom.op in ("sum", "E"))
            if totals and (share := divide(plan.left, totals)[0]).terms:
                weight = divide(poly_of(monomial) * c, totals)[0]
                found = _subtracted(ctx, plan, fact, simplify(ctx, share * o.inverse(weight)).poly)
                if found and size(left := simplify(ctx, found.left).poly) <= size(plan.left):
                    yield found._replace(left=left)
                    break


def _plans(ctx: Context, goal: Node, hypotheses: list[Fact]) -> Iterator[Remainder]:
    start = Remainder(goal.args[0])
    if goal.op == "eq":
        hypotheses = [fact for fact in hypotheses if fact.formula.op == "eq"]
    first = [plan for totals in (False, True) for plan in _cancellations(ctx, start, hypotheses, totals)]
    yield from first
    for plan in first:
        for totals in (False, True):
            yield from _cancellations(ctx, plan, hypotheses, totals)
