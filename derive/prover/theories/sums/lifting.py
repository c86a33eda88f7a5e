"""Facts about the sums and expectations that occur, from facts about their terms.

It totals what is known of a term, and the products of such facts, wherever that brings in no new total. It adds
Jensen's inequality, Cauchy-Schwarz and the tail bounds. Then the goal is tried again.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations_with_replacement

from derive.kernel import Fact, discharge, multiply
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, ge, negate
from derive.kernel.nodes import ONE, Monomial, Node, Poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context
from derive.prover.core.instances import instantiate_widely, settle
from derive.prover.core.normal_forms import learn_normal_forms
from derive.prover.core.search import refuted_denial
from derive.prover.core.signs import learn_signs
from derive.prover.core.state import Marks
from derive.prover.core.structure import has_means, nodes_in
from derive.prover.core.totals import MEAN, Total, over
from derive.prover.engines.termwise import summed
from derive.prover.theories.probability.tails import second_moments
from derive.prover.theories.sums.convexity import cauchy_schwarz, jensen

MAX_TERMS, MAX_FACTS = 14, 14
_NESTING: Marks[int] = Marks()
_LIFTED: Marks[tuple[Total, int, frozenset[Node]]] = Marks()


def by_lifting(ctx: Context, goal: Node, effort: int) -> Fact | None:
    tier = min(effort, 3)
    if not (richer := ctx.cached(_enriched, goal, tier)):
        return None
    return refuted_denial(richer, goal, effort) or (richer.prove(goal, effort - 1) if effort > NORMAL else None)


def by_averaging(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """That some index has a property, as the totals would be wrong if none did."""
    if effort < NORMAL or not any(atom.op in ("sum", "E") for atom in ctx.atoms):
        return None
    none = ctx.cached(Context.assuming, denial := negate(goal))
    falsehood = none and ctx.session.within(BUDGETS[effort], by_lifting, none, FALSE, effort)
    return falsehood and discharge(denial, falsehood)


def _enriched(ctx: Context, goal: Node, tier: int) -> Context | None:
    settle(ctx)
    pinned = _pinned(ctx, goal)
    if not any(node.op in ("sum", "E") and not ctx.is_outer(node) for node in (*ctx.atoms, *nodes_in(goal), *pinned)):
        return None
    if sum(_NESTING.has(ctx, k) for k in range(2)) > tier - NORMAL:
        return None
    richer = ctx.child()
    _NESTING.add(richer, int(_NESTING.has(ctx, 0)))
    richer.mention(goal)
    settle(richer)
    if pinned and instantiate_widely(richer):
        settle(richer)
    learn_normal_forms(richer)
    settle(richer)
    totals = [atom for atom in richer.atoms if atom.op in ("sum", "E") and not ctx.is_outer(atom)]
    facts: list[Fact | None] = []
    for total in dict.fromkeys(map(over, totals)):
        atoms = [atom for atom in totals if total.holds(atom)][-MAX_TERMS:]
        if _LIFTED.add(richer, (total, tier, frozenset(atoms))):
            facts += _facts_about(richer, total, atoms, tier)
    learned = [richer.add(fact) for fact in facts]
    return richer.child() if any(learned) else None


def _pinned(ctx: Context, goal: Node) -> list[Node]:
    """Where the goal has no mean, those that quantified facts may set equal to something in it, as E(L[i]) == R."""
    if (ctx.bound and not ctx.bound.integer) or has_means(goal):
        return []
    related = [fact.formula for fact in ctx.universals if not fact.formula.free.isdisjoint(goal.free)]
    equations = [node for formula in related for node in nodes_in(formula) if node.op == "eq"]
    return [a for node in equations if not node.free.isdisjoint(goal.free) for a in node.args[0].atoms() if a.op == "E"]


def _facts_about(ctx: Context, total: Total, atoms: list[Node], tier: int) -> Iterator[Fact | None]:
    inner, var = total.inside(ctx)
    bodies = []
    for atom in atoms:
        if found := total.body_of(ctx, atom, var):
            bodies.append(found[0])
            inner.mention(found[0])
            yield found[1]
    for atom in (atom for body in bodies for atom in body.atoms() if atom.op == "max"):
        inner.add(inner.instance("max_by_abs", x=atom.args[0], y=atom.args[1]))
    settle(inner)
    learn_signs(inner)
    present = {_varying(var, m) for body in (ONE, *bodies) for m in body.terms}
    known = [fact for fact in inner.comparisons if var in fact.formula.free and fact.formula.args[0].free != {var}]
    known = [fact for fact in known if not _is_range(fact, var)]
    for fact in _closed_under(inner, var, known, present):
        yield (fact.formula.op == "gt" and total.lift_strictly(ctx, fact, fact.formula.args[0])) or total.lift(
            ctx, fact
        )
    for body in bodies:
        if any(atom.op == "indicator" for atom in body.atoms()):
            yield total.lift(ctx, inner.prove(ge(1 - body), LINEAR), 1 - body)
    yield from cauchy_schwarz(ctx, total, bodies)
    if tier > NORMAL:
        yield from second_moments(ctx, bodies) if total == MEAN else ()
        if total.ends:
            yield from (
                fact
                for universal in list(ctx.universals)
                if _is_about_pairs(universal)
                for fact in summed(ctx, universal)
            )
        yield from jensen(ctx, total, bodies)


def _is_about_pairs(universal: Fact) -> bool:
    return universal.formula in universal.hypotheses and sum(n.op == "all" for n in nodes_in(universal.formula)) == 2


def _varying(var: Node, monomial: Monomial) -> Node:
    """What is left under the total when the constant factors are taken out."""
    total = o.expectation(o.function(var, Poly({monomial: ONE.terms[()]})))
    return next((atom for atom in total.atoms() if atom.op == "E" and atom not in monomial), var)


def _is_range(fact: Fact, var: Node) -> bool:
    atoms = fact.formula.args[0].atoms()
    return all(atom.integer and atom.op in ("var", "at", "some") for atom in atoms) and not any(
        atom.op == "at" and var.integer for atom in atoms
    )


def _closed_under(ctx: Context, var: Node, known: list[Fact], present: set[Node]) -> Iterator[Fact]:
    """The facts that connect the present terms, and the products of facts that hold no other."""

    def terms(fact: Fact) -> set[Node]:
        return {_varying(var, monomial) for monomial in fact.formula.args[0].terms}

    shapes = {fact: terms(fact) for fact in known}
    # A term that is not present can still cancel between two facts.
    while lonely := [
        fact
        for fact, shape in shapes.items()
        if any(sum(term in other for other in shapes.values()) < 2 for term in shape - present)
    ]:
        shapes = {fact: shape for fact, shape in shapes.items() if fact not in lonely}
    yield from list(shapes)[: 2 * MAX_FACTS]
    factors = [fact for fact in known if fact.formula.op != "eq" and len(fact.formula.args[0].terms) <= 4][:MAX_FACTS]
    for f, g in combinations_with_replacement(factors, 2):
        ctx.session.spend(3)
        if (product := multiply(f, g)).formula.args and terms(product) <= present:
            yield product
