"""A mean in two stages: first with some variables held fixed, and then over those. The two sets must be independent."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, combine, generalize, instantiate, split
from derive.kernel import operators as o
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, with_proofs
from derive.prover.core.families import members_in, read_at
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, has_draw, is_closed, poly_of
from derive.prover.core.totals import MEAN
from derive.prover.theories.conditioning.laws import factored
from derive.prover.theories.conditioning.separation import sources_apart
from derive.prover.theories.conditioning.symmetries import Kinship, is_a_sign
from derive.prover.theories.conditioning.theorems import at_outcomes
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME


def in_stages(ctx: Context, held: Node, moving: Node, body: Poly) -> list[Fact]:
    """The body is at two outcomes. Its mean where they are one is its mean over each in turn, which is finite."""
    x, y = o.function(held, body), o.function(moving, body)
    if not (apart := sources_apart(ctx, x, y, frozenset({held, moving}))):
        return []
    if not (first := factored(ctx, x, apart.first)) or not (second := factored(ctx, y, apart.second)):
        return []
    s, t = ctx.session.fresh(), ctx.session.fresh()
    witness = o.some(o.apply(first.reached, o.apply(apart.first, as_poly(held))).args[0])
    equal = combine(
        [
            (1, instantiate(first.equal, {first.outcome: as_poly(held)})),
            (1, instantiate(second.equal, {second.outcome: as_poly(moving), held: witness})),
        ]
    )
    value = o.substitute(
        o.apply(second.function, as_poly(t)), {held: o.some(o.apply(first.reached, as_poly(s)).args[0])}
    )
    inner = o.expectation(o.function(moving, o.substitute(value, {t: o.apply(apart.second, as_poly(moving))})))
    instance = ctx.instance(
        "mean_in_stages",
        X=apart.first,
        Y=apart.second,
        W=(whole := o.function(held, o.substitute(body, {moving: as_poly(held)}))),
        Z=o.function(s, o.function(held, o.expectation(y))),
        h=o.function(s, o.function(t, value)),
        g=o.function(s, inner),
    )
    each = MEAN.lift_identity(ctx, moving, equal)
    proofs = [generalize(held, fact) for fact in (each, instantiate(equal, {moving: as_poly(held)})) if fact]
    fact = with_proofs(ctx, instance, apart.fact, ctx.prove(o.integrable(whole), NORMAL), *proofs)
    return split(fact) if fact else []


def averaged(ctx: Context, held: Node, fact: Fact) -> Fact | None:
    """From a comparison of means in which some variables are held at any outcome: the same with those let go."""
    if fact.formula.op not in ("ge", "eq") or held not in fact.formula.free:
        return None
    p, moving, body = fact.formula.args[0], ctx.session.fresh(), ZERO
    for monomial, c in p.terms.items():
        places = [k for k, atom in enumerate(monomial) if atom.op == "E" and held in atom.free]
        if len(places) > 1:
            return None
        rest = poly_of(tuple(atom for k, atom in enumerate(monomial) if k not in places)) * c
        body += rest * o.apply(monomial[places[0]].args[0], as_poly(moving)) if places else rest
    if moving not in body.free or not (stages := in_stages(ctx, held, moving, body)):
        return None
    instance = ctx.instance("mean_zero" if fact.formula.op == "eq" else "mean_nonnegative", X=o.function(held, p))
    goal = o.BUILD[fact.formula.op](o.expectation(o.function(held, o.substitute(body, {moving: as_poly(held)}))))
    mean = with_proofs(ctx, instance, generalize(held, fact), *stages)
    return mean and follows(goal, mean, *[stage for stage in stages if stage.formula.op == "eq"])


def by_holding_fixed(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A comparison of means, from the same at each value of some families."""
    if not any(formula.op == "independent" for formula in ctx.known) or has_draw(goal) or AT_AN_OUTCOME.is_set(ctx):
        return None
    singles = ((family,) for family in _worth_holding(ctx, goal) if not _is_one_sided(ctx, goal, family))
    for names in filter(None, dict.fromkeys((_joined_by_a_ghost(ctx, goal), *singles))):
        inner, held = ctx.child(), ctx.session.fresh()
        fixed = o.substitute(goal, {name: at_outcomes(ctx, name, None, lambda _: as_poly(held)) for name in names})  # noqa: B023
        if (each := inner.prove(fixed, effort)) and (fact := averaged(ctx, held, each)):
            return follows(goal, fact)
    return None


def _is_one_sided(ctx: Context, goal: Node, family: Node) -> bool:
    """Signs that weigh every mean of the goal make it hold only on average."""
    return is_a_sign(ctx, family) and all(family in mean.free for mean in closed_nodes(goal, "E"))


def _read_by_maxima(p: Poly, side: int) -> set[Node]:
    """The random families under the means of maxima on one side."""
    bodies = (atom.args[0].args for m, c in p.terms.items() if c * side > 0 for atom in m if atom.op == "E")
    peaks = ((var, body) for var, body in bodies if body.atom and body.atom.op == "greatest")
    return {member.args[0] for var, body in peaks for member in members_in(body, var)}


def _joined_by_a_ghost(ctx: Context, goal: Node) -> tuple[Node, ...]:
    """All that the smaller side's maxima read, if the larger side's read a further sample."""
    larger, smaller = (_read_by_maxima(goal.args[0], side) for side in (1, -1))
    has_a_ghost = smaller < larger and not any(is_a_sign(ctx, name) for name in larger - smaller)
    return tuple(sorted(smaller, key=lambda name: name.key)) if has_a_ghost else ()


def _worth_holding(ctx: Context, goal: Node) -> Iterator[Node]:
    """The argument of a random function, and signs that weigh the terms of a sum that could change places or signs."""
    for mean in closed_nodes(goal, "E"):
        var, body = mean.args[0].args
        names = read_at(var, body)
        for member in members_in(body, var):
            yield from (inner.args[0] for x in member.args[1:-1] if not x.integer for inner in members_in(x, var))
            is_a_weight = not is_closed(member.args[1]) and len(member.args) > 2 and is_a_sign(ctx, member.args[0])
            if is_a_weight and Kinship(ctx, {name for name in names if not is_a_sign(ctx, name)}):
                yield member.args[0]
