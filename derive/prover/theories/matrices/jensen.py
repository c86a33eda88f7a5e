"""Jensen's inequality for a convex or concave function of a number that is only named, by a line that supports it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations, product

from derive.kernel import Fact, combine, generalize, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge
from derive.kernel.nodes import Node, as_poly
from derive.prover.core.context import Context, briefly, opened, with_proofs
from derive.prover.core.normal_forms import simplified_fact
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.signs import Positive, times
from derive.prover.core.structure import closed_nodes, divide
from derive.prover.core.totals import is_total, over
from derive.prover.theories.matrices.convexity import MAX_POINTS, quantifiers, taken_at

CONVEX = "RRR"


def jensen_for_names(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """Where the goal or a hypothesis has the function of a total, and a total of the function; or of a mixture."""
    for convex in (fact for fact in ctx.universals if fact.formula.height == 3 and quantifiers(fact.formula) == CONVEX):
        formulas = [goal, *[fact.formula for fact in ctx.stated]]
        values = dict.fromkeys(value for formula in formulas for value in closed_nodes(formula, "at"))
        totals = dict.fromkeys(atom for formula in formulas for atom in closed_nodes(formula, "sum", "E"))
        own = [value for value in values if value.args[0] in convex.formula.free and len(value.args) == 2]
        for value, atom, side in product(own, filter(is_total, totals), (1, -1)):
            yield _jensen(ctx, convex, value, atom, side)
        for x, y, between in permutations([value.args[1] for value in own[:MAX_POINTS]], 3):
            share = exact_quotient(between - y, x - y) if x.key < y.key else None
            if share is not None and all(briefly(ctx, ge(part)) for part in (share, 1 - share)):
                yield from (taken_at(ctx, convex, *order) for order in ((x, y, share), (share, x, y)))


def _jensen(ctx: Context, convex: Fact, centre: Node, atom: Node, side: int) -> Fact | None:
    """The side is -1 for a concave function."""
    total, (function, middle) = over(atom), centre.args
    inner, var = total.inside(ctx)
    term = o.apply(atom.args[-1], as_poly(var))
    member = next((a for a in term.atoms() if a.op == "at" and a.args[0] is function), None)
    line = member and ctx.instance(
        "convex_above_a_line", f=lambda x: o.at(function, x) * side, x=middle, y=member.args[1]
    )
    if not (member and line and all(premises := [_restated(ctx, convex, premise) for premise in line.hypotheses])):
        return None
    if not (sign := briefly(inner, ge(weight := divide(term, (member,))[0]))):
        return None
    if not (centred := briefly(ctx, eq(total.total(var, weight * (member.args[1] - middle))))):
        return None
    if not (line := with_proofs(inner, line, *premises)) or line.formula.op != "ge":
        return None
    gap = line.formula.args[0]
    whole = total.lift(ctx, times(Positive(weight, False, sign), Positive(gap, False, line)).fact, weight * gap)
    slope = next(as_poly(a) for a in gap.atoms() if a.op == "sup" and function in a.free)
    fact = whole and combine([(1, whole), (slope, centred)] if centred.formula.op == "eq" else [(1, whole)])
    return simplified_fact(ctx, fact) if fact and fact.formula.args else None


def _restated(ctx: Context, convex: Fact, wanted: Node) -> Fact | None:
    """Convexity that is spelled out, with its three variables in any order."""
    variables: list[Node] = []
    body = wanted
    while body.op == "all":
        var, body = opened(ctx, body.args[0])
        variables.append(var)
    for order in permutations(variables):
        fact = convex
        for var in order:
            fact = specialize(fact, as_poly(var)) if fact.formula.op == "all" else fact
        if fact.formula is body:
            for var in reversed(variables):
                fact = generalize(var, fact)
            return fact
    return None


def by_jensen_for_names(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not (facts := [fact for fact in jensen_for_names(ctx, goal) if fact and fact.formula not in ctx.known]):
        return None
    known = ctx.child()
    for fact in facts:
        known.add(fact, stated=True)
    return known.prove(goal, effort)
