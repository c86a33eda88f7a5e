"""Bounds by moments: Markov's inequality for an increasing function, Cantelli's, and a mean by the mean square."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from derive.kernel import Fact, combine, discharge, generalize, square
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt, negate
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, TOTALS, Context, in_order
from derive.prover.core.families import families
from derive.prover.core.instances import settle
from derive.prover.core.moves import (
    Estimate,
    Proof,
    Reduction,
    at_hand,
    cancelled,
    established,
    lower_bounds,
    may_be_nonnegative,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import AtOutcome, usual_outcome, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, has, is_chance, nodes_in, terms_of, varying_part
from derive.prover.core.totals import MEAN
from derive.prover.theories.probability.events import chances_in, means_in
from derive.prover.theories.probability.independence import has_independence
from derive.prover.theories.probability.ranges import levels_of, upper_bound

LIKELY, UNLIKELY = 0.3, 2.0  # The cost of a bound by a moment that is spoken of, and by one that is not.


class Markov(NamedTuple):
    """On the event, `base` reaches `level`. Both are squared so many times, and the first is then never negative."""

    base: Poly
    level: Poly
    squarings: int
    cost: float
    slack: Poly = ZERO  # It is never negative, and the event puts `base` this far above `level`.

    def raised(self, p: Poly) -> Poly:
        return o.product([p] * 2**self.squarings)


def by_markov(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for event, key, _ in chances_in(ctx, p):
        sides = {"ge": (1,), "gt": (1,), "eq": (1, -1)}.get(event.op, ())
        for way in (way for side in sides for way in _ways(ctx, event.args[0] * side)):
            at, variable, threshold = usual_outcome(ctx), way.raised(way.base), way.raised(way.level)
            instance = ctx.instance("markov_step", S=lambda _, e=event: e, x=variable, y=threshold)
            moment = simplify(ctx, at.mean(variable))  # The variance of a sum is far smaller than it looks.
            proof, q = (
                partial(_markov, ctx, event, way, instance, moment.fact),
                moment.poly - threshold * at.chance(event),
            )
            yield from cancelled(ctx, p, q, key, proof, way.cost, "Markov")


def _markov(ctx: Context, event: Node, way: Markov, instance: Fact | None, normal: Fact) -> Proof:
    fact = yield from established(usual_outcome(ctx).ctx, instance, *(yield from _on_event(ctx, event, way, ge)))
    lifted = MEAN.lift(ctx, fact, way.raised(way.base) - way.raised(way.level) * o.indicator(event))
    return lifted and combine([(1, lifted), (-1, normal)])


def _on_event(
    ctx: Context, event: Node, way: Markov, compare: Callable[[Poly], Node]
) -> Generator[tuple[Context, Node], Fact, list[Fact | None]]:
    """That the variable is never negative, and that on the event it reaches the threshold."""
    at, (base, level, squarings, _, slack) = usual_outcome(ctx), way
    positive = None if squarings else (yield at.ctx, ge(base))
    above = follows(
        compare(base - level), (yield at.ctx.assuming(event), compare(base - level - slack)), (yield ctx, ge(slack))
    )
    for _ in range(squarings):
        instance = ctx.instance("square_monotone" if compare is ge else "square_strictly_monotone", x=level, y=base)
        above, positive = (yield from established(ctx, instance, above)), square(base)
        base, level = base * base, level * level
    return [positive, above and discharge(event, above)]


def _ways(ctx: Context, u: Poly) -> Iterator[Markov]:
    """For an event on which u is at least 0."""
    at = usual_outcome(ctx)
    y, degrees = varying_part(u, at.var), degrees_spoken_of(ctx, u)
    degrees |= {2} if has_independence(ctx) else set()
    shifts = [ZERO, *terms_of(u - y)]
    floors = [bound[0] for bound in [upper_bound(at.ctx, at.var, -y)] if bound]
    is_nonnegative = at.ctx.may_hold if ctx.session.samples else partial(at.ctx.prove, effort=LINEAR)
    bases = (y + shift for shift in dict.fromkeys([*floors, *shifts]) if is_nonnegative(ge(y + shift)))
    ways = [Markov(base, base - u, 0, LIKELY if 1 in degrees else UNLIKELY) for base in islice(bases, 2)]
    centres = [ZERO] if any(a.op == "abs" for a in y.atoms()) else [-simplify(ctx, at.mean(y)).poly, *shifts[:3]]
    for k, base in enumerate(y + centre for centre in dict.fromkeys(centres)):
        ways.append(Markov(base, base - u, 1, (LIKELY if 2 in degrees else UNLIKELY) + k * LIKELY))
        if not k and (level := by_hypotheses(ctx, base - u)) != simplify(ctx, base - u).poly:
            ways.append(ways[-1]._replace(level=level, slack=base - u - level))
        ways += [Markov(base, base - u, 2, LIKELY)] * (4 in degrees)
    yield from (way for way in ways if way.level.terms and may_be_nonnegative(ctx, way.level))
    random = [atom for atom in y.atoms() if at.var in atom.free]
    for mean in [mean for mean in ctx.atoms if mean.op == "E" and not is_chance(mean)] if len(random) == 1 else ():
        body = o.apply(mean.args[0], as_poly(at.var))
        level = with_atom(ctx, body, random[0], (y - u) * o.inverse(divide(y, (random[0],))[0]))
        if at.var not in level.free and body.atoms() != random and is_nonnegative(ge(body)):
            yield Markov(body, level, 0, 2 * LIKELY)


def by_hypotheses(ctx: Context, p: Poly) -> Poly:
    """A lower bound on p with no total in it, if one hypothesis gives that, and else p."""

    def is_plain(q: Poly) -> bool:
        return not has(q, *TOTALS)

    if is_plain(p := simplify(ctx, p).poly):
        return p
    values = (simplify(ctx, bound.value).poly for bound in lower_bounds(ctx, p) if bound.reason == "hypothesis")
    return next((value for value in values if is_plain(value) and value.terms and ctx.may_hold(ge(value * p))), p)


def degrees_spoken_of(ctx: Context, p: Poly) -> set[int]:
    """Those of the moments, of the families in p, that the hypotheses or the goal hold."""
    own = families(p)
    means = (node for term in (*ctx.assumed, *ctx.atoms) for node in nodes_in(term) if node.op == "E")
    bodies = (mean.args[0].args[1] for mean in means if not own.isdisjoint(mean.free))
    return {len(m) for body in bodies for m in body.terms if all(atom.op != "exp" for atom in m)}


def by_needed_moments(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """The goal as a bound on a moment. These forms need no division, by a level or a variance that may be 0."""
    p = goal.args[0]
    for event, _, weight in chances_in(ctx, p)[:1] if goal.op == "ge" else ():
        if weight.value and event.op in ("ge", "gt"):
            at = usual_outcome(ctx)
            values = {"A": at.property(event), "y": p * (1 / weight.value) + at.chance(event)}
            for way in _ways(ctx, event.args[0]) if event.op == "gt" else ():
                if not ctx.prove(gt(way.level)):
                    variable, threshold = at.variable(way.raised(way.base)), way.raised(way.level)
                    instance = ctx.instance("strict_markov", X=variable, x=threshold, **values)
                    yield from _ending(ctx, goal, instance, way.cost, partial(_on_event, ctx, event, way, gt))
            y = varying_part(event.args[0], at.var)
            if 2 in degrees_spoken_of(ctx, y):
                level = y - at.mean(y) - event.args[0]
                yield from _ending(ctx, goal, ctx.instance("cantelli", X=at.variable(y), x=level, **values), 1.0)
    for mean in means_in(ctx, p) if goal.op == "ge" else ():
        c, (body,) = p.terms.get((mean,), 0), mean.args[0].args[1].terms
        if c < 0 and not is_chance(mean) and 2 * len(body) in degrees_spoken_of(ctx, as_poly(mean)):
            instance = ctx.instance("mean_below_by_square", X=mean.args[0], y=as_poly(mean) - p * (1 / c))
            yield from _ending(ctx, goal, instance, 1.0)


def _ending(
    ctx: Context, goal: Node, instance: Fact | None, cost: float, pointwise: Callable[[], Any] | None = None
) -> Iterator[Reduction]:
    def proof(hardest: Node) -> Proof:
        facts: list[Fact | None] = [(yield ctx, hardest)]
        facts += (
            [fact and _everywhere(usual_outcome(ctx), fact) for fact in (yield from pointwise())] if pointwise else []
        )
        return (fact := (yield from established(ctx, instance, *facts))) and follows(goal, fact)

    if instance and all(map(ctx.may_hold, instance.hypotheses)):
        comparisons = [premise for premise in in_order(instance.hypotheses) if premise.op == "ge"]
        for hardest in sorted(comparisons, key=lambda premise: len(nodes_in(premise)))[-1:]:
            yield Reduction(hardest, partial(proof, hardest), cost, "premise of a bound by a moment")


def _everywhere(at: AtOutcome, fact: Fact) -> Fact | None:
    return generalize(at.var, fact) if at.is_sure(fact) else None


def second_moments(ctx: Context, bodies: list[Poly]) -> Iterator[Fact | None]:
    """The inequality behind Paley and Zygmund's, for the events among the variables whose means occur."""
    at, present = usual_outcome(ctx), {monomial for body in bodies for monomial in body.terms}
    for event in [body.atom.args[0] for body in bodies if body.atom and body.atom.op == "indicator"][:4]:
        for side in (event, negate(event)) if event.op == "ge" else ():
            y = varying_part(side.args[0], at.var)
            if all(tuple(atom for atom in monomial if at.var in atom.free) in present for monomial in (y * y).terms):
                yield ctx.rule("second_moment", NORMAL, X=at.variable(side.args[0]), Y=at.variable(o.indicator(side)))


def by_centres(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A variance is at most the mean square distance from any value that the hypotheses compare the variable with."""
    for mean in (mean for mean in means_in(ctx, p) if divide(p, (mean, mean))[0].terms and not is_chance(mean)):
        at, m = usual_outcome(ctx), as_poly(mean)
        at.ctx.mention(x := o.apply(mean.args[0], as_poly(at.var)))
        settle(at.ctx)
        levels = [level for level in dict.fromkeys(levels_of(at.ctx, at.var, x)) if level.terms][:2]
        for centre in (*levels, *[(levels[0] + other) * o.inverse(as_poly(2)) for other in levels[1:]]):
            yield from cancelled(ctx, p, (m - centre) * (m - centre), m * m, at_hand(square(m - centre)), 1.0, "centre")
