"""sup and inf over a class: each is a bound, and the tightest one.

That the values are bounded is shown by cancelling them against what is known of any member, a few facts deep.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, choose, discharge, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, either, ge, negate
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, opened, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.moves import Proof, Reduction, followed
from derive.prover.core.rewriting import at_value, witnessed
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks
from derive.prover.core.structure import divide, root_in, varying_part
from derive.prover.theories.extrema.stated_bounds import ANY_BOUND
from derive.prover.theories.probability.ranges import magnitude
from derive.prover.theories.sums.rearranging import as_scaled, rearranged

MAX_DEPTH = 5
_ABOVE: Marks[Node] = Marks()


def by_least_bound(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """sup f <= x, from f(t) <= x for every member t. An absolute value around a sup is bounded on each side."""
    p = goal.args[0]
    for atom in (atom for atom in p.atoms() if atom.op == "abs" and p.terms.get((atom,), 0) < 0):
        if any(inner.op == "sup" for inner in atom.args[0].atoms()):
            sides = [ge(p + (atom.args[0] * sign - as_poly(atom)) * p.terms[atom,]) for sign in (1, -1)]
            known = ctx.child()
            known.add(ctx.prove(both(*sides), effort))
            return known.prove(goal, LINEAR)
    return next(filter(None, (followed(move.proof(), effort) for move in by_each_member(ctx, goal))), None)


def by_each_member(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """The same as a move, so that a chain can bound the value at any member."""
    p = goal.args[0]

    def proof(supremum: Node, level: Poly, var: Node) -> Proof:
        (members, f), inner = supremum.args, ctx.child()
        if not (inhabited := ctx.prove(o.quantifier("any", members), LINEAR)):
            return None
        member, belongs = choose(inhabited) if inhabited.formula.op == "any" else (as_poly(0), inhabited)
        guard = o.apply(members, as_poly(var))
        each = yield ctx.assuming(guard), ge(level - o.apply(f, as_poly(var)))
        instance = ctx.instance("sup_least", S=members, f=f, y=member, x=level)
        inner.add(belongs)
        least = with_proofs(inner, instance, generalize(var, discharge(guard, each)))
        return least and follows(goal, least)

    for atom in (atom for atom in p.atoms() if atom.op == "sup" and p.terms.get((atom,), 0) < 0 and goal.op == "ge"):
        level, (var, value) = root_in(p, atom), opened(ctx, atom.args[1])
        yield Reduction(ge(level - value), partial(proof, atom, level, var), 0.3, "each member")


def learn_suprema(ctx: Context) -> bool:
    """Add that each sup is above all of its values."""
    added = False
    for atom in [atom for atom in ctx.atoms if atom.op == "sup" and _ABOVE.add(ctx, atom)]:
        (members, f), bound = atom.args, ctx.session.fresh()
        var, value = opened(ctx, f)
        below = either(negate(o.apply(members, as_poly(var))), ge(as_poly(bound) - value))
        bounded = ctx.prove(o.exists(bound, o.forall(var, below)), NORMAL)
        if bounded and bounded.formula.op == "any":
            level, fact = choose(bounded)
            added |= ctx.add(with_proofs(ctx, ctx.instance("sup_upper", S=members, f=f, x=level), fact))
    return added


class BoundGoal(NamedTuple):
    """ "For some `bound`, `every`", which is: for each `var` that meets the guard, the claim."""

    bound: Node
    every: Node
    var: Node
    guard: Node
    claim: Node


def as_a_bound(ctx: Context, goal: Node) -> BoundGoal | None:
    if goal.args[0].args[0].integer or goal.args[0].args[1].op != "all":
        return None
    bound, every = opened(ctx, goal.args[0])
    var, body = opened(ctx, every.args[0])
    match [part for part in disjuncts(body) if bound in part.free]:
        case [claim] if claim.op == "ge":
            return BoundGoal(bound, every, var, both(*[negate(p) for p in disjuncts(body) if p is not claim]), claim)
    return None


def prove_bounded(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal of the form "for some b, f(t) <= b for every member t"."""
    if effort not in (LINEAR, NORMAL) or not (found := as_a_bound(ctx, goal)):
        return None
    bound, every, var, guard, claim = found
    slope, rest = divide(claim.args[0], (bound,))
    if not slope.value or bound in rest.free:
        return None
    inner = ctx.assuming(guard)
    if effort == LINEAR:
        ANY_BOUND.set(inner)
        if not (size := magnitude(inner, var, moving := varying_part(rest, var))) or slope.value < 0:
            return None
        level = (size[0] + moving - rest) * o.inverse(slope)
        fact = follows(at_value(claim, bound, level), size[1], *split(ctx.instance("abs_bounds", x=moving) or TRUTH))
        return fact and witnessed(goal, level, generalize(var, discharge(guard, fact)))
    inner.mention(rest)
    settle(inner)
    facts = [fact.formula for fact in inner.comparisons if var in fact.formula.free]
    rows = [f.args[0] * sign for f in facts for sign in ((1, -1) if f.op == "eq" else (1,))]
    if (least := _fixed_lower_bound(ctx, var, rest, rows, MAX_DEPTH)) is None:
        scale, core, shift = as_scaled(inner, rearranged(inner, rest).poly, var)
        rows = [rearranged(inner, row).poly for row in rows]
        if (least := _fixed_lower_bound(ctx, var, core, rows, MAX_DEPTH)) is None:
            return None
        least = scale * least + shift
    level = -least * o.inverse(slope)
    return (fact := ctx.prove(at_value(every, bound, level), NORMAL)) and witnessed(goal, level, fact)


def _fixed_lower_bound(ctx: Context, var: Node, p: Poly, rows: list[Poly], depth: int) -> Poly | None:
    """p, less multiples of the nonnegative rows that take the variable out of it."""
    if not (moving := varying_part(p, var).terms):
        return p
    ctx.session.spend(len(rows))
    monomial, c = next(iter(moving.items()))
    for row in rows if depth else ():
        if row.terms.get(monomial, 0) * c > 0:
            others = [other for other in rows if other is not row]
            found = _fixed_lower_bound(ctx, var, p - row * (c / row.terms[monomial]), others, depth - 1)
            if found is not None:
                return found
    return None
