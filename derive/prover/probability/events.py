"""Facts about the probabilities that occur: Markov's inequality and its kin, independent events."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, discharge, generalize, multiply
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, either, eq, ge, gt, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.aggregates.operators import MEAN
from derive.prover.context import LINEAR, NORMAL, Context
from derive.prover.instances import range_of
from derive.prover.normal_forms import simplify
from derive.prover.probability.outcomes import Outcome, usual_outcome, varying_part, with_proofs
from derive.prover.probability.ranges import upper_bound
from derive.prover.structure import divide, poly_of


def facts_about_events(ctx: Context, bodies: list[Poly], known: list[Fact], tier: int) -> Iterator[Fact | None]:
    """`bodies` are the random variables whose means occur, and `known` is what holds of them at any outcome."""
    at = usual_outcome(ctx)
    plain = [body for body in bodies if not any(atom.op in ("indicator", "sum") for atom in body.atoms())]
    for event in [body.atom.args[0] for body in bodies if body.atom and body.atom.op == "indicator"][:4]:
        for side in (event, negate(event)):
            yield from _none_of(ctx, at, side)
            if side.op in ("ge", "gt"):
                yield from _markov(ctx, at, side, plain)
                yield from _on_the_event(ctx, at, side, plain, known)
                if tier > NORMAL:
                    yield _second_moment(ctx, at, side, plain)


def members(ctx: Context, var: Node, event: Node) -> tuple[Poly, Poly, Node, Node] | None:
    """(lo, hi, an index, a condition on it), if the event says that the condition holds for some index of the range."""
    index = ctx.session.fresh(integer=True)
    if event.op == "any" and (ends := range_of(negate(event))):
        guards = disjuncts(negate(within(as_poly(index), *ends)))
        body = disjuncts(negate(o.apply(event.args[0], as_poly(index))))
        return *ends, index, negate(either(*[part for part in body if part not in guards]))
    for monomial, c in event.args[0].terms.items() if event.op in ("ge", "gt") else ():
        if len(monomial) == 1 and monomial[0].op == "greatest" and var in monomial[0].free and c > 0:
            lo, hi, condition, f = monomial[0].args
            excess = event.args[0] + (o.apply(f, as_poly(index)) - poly_of(monomial)) * c
            return lo, hi, index, both(o.apply(condition, as_poly(index)), o.BUILD[event.op](excess))
    return None


def _none_of(ctx: Context, at: Outcome, event: Node) -> Iterator[Fact | None]:
    if not (found := members(ctx, at.var, event)) or at.var in found[0].free | found[1].free:
        return
    lo, hi, index, member = found
    if any(formula.op == "independent" for formula in ctx.known):
        misses = o.function(index, at.variable(o.indicator(negate(member))))
        if product := ctx.rule("chance_of_all", a=lo, b=hi, Z=misses):
            none = o.forall(index, either(negate(within(as_poly(index), lo, hi)), gt(o.indicator(negate(member)))))
            gap = o.indicator(none) - o.indicator(negate(event))
            yield product
            yield MEAN.lift(ctx, at.ctx.prove(eq(gap), NORMAL), gap)


def _markov(ctx: Context, at: Outcome, event: Node, bodies: list[Poly]) -> Iterator[Fact | None]:
    """Markov's inequality for each square, even power or exponential of the event's variable whose mean occurs."""
    u = event.args[0]
    y = varying_part(u, at.var)
    level, mean = y - u, at.mean(y)
    present = {monomial for body in bodies for monomial in body.terms}
    pairs = [(y, level)] if all(len(m) == 1 for m in y.terms) else []
    shifts = [as_poly(0)] if len(y.terms) == 1 and y.atoms()[0].op == "abs" else [as_poly(0), mean]
    for degree in (2, 4):
        for shift in shifts:
            power = simplify(at.ctx, o.product([y - shift] * degree)).poly
            if all(
                tuple(a for a in m if at.var in a.free) in present
                for m in power.terms
                if len(m) >= degree and all(at.var in a.free for a in m)
            ) and ctx.prove(ge(level - shift), NORMAL):
                pairs.append((o.product([y - shift] * degree), o.product([level - shift] * degree)))
    for body in bodies:
        if body.atom and body.atom.op == "exp" and (rate := ratio(body.atom.args[0], y)) and ctx.prove(ge(rate)):
            pairs.append((body, o.exp(rate * level)))
    for variable, threshold in pairs:
        yield from _tail(ctx, at, event, variable, threshold)


def ratio(p: Poly, q: Poly) -> Poly | None:
    """r with p == r*q, if r is found by dividing by one term."""
    monomial, c = next(iter(q.terms.items()))
    rate = divide(p, monomial)[0] * (1 / c)
    return rate if rate * q == p else None


def _tail(ctx: Context, at: Outcome, event: Node, variable: Poly, threshold: Poly) -> Iterator[Fact | None]:
    hit = o.indicator(event)
    if (key := ("on", event)) not in at.ctx.memo:
        at.ctx.memo[key] = at.ctx.assuming(event)
    on = at.ctx.memo[key]
    if not (positive := at.ctx.prove(ge(variable), NORMAL)):
        return
    for relation in (gt, ge) if event.op == "gt" else (ge,):
        if above := on.prove(relation(variable - threshold), NORMAL):
            known = at.ctx.child()
            known.add(positive)
            known.add(discharge(event, above))
            room = variable - threshold * hit
            yield MEAN.lift(ctx, pointwise := known.prove(ge(room), LINEAR), room)
            strictly = known.prove(either(eq(hit), gt(room)), LINEAR) if relation is gt else None
            if pointwise and strictly and at.is_sure(pointwise) and at.is_sure(strictly):
                instance = ctx.instance("mean_strict", X=at.variable(room), Y=at.variable(hit))
                yield with_proofs(ctx, instance, generalize(at.var, pointwise), generalize(at.var, strictly))
            return


def _on_the_event(
    ctx: Context, at: Outcome, event: Node, bodies: list[Poly], known: list[Fact]
) -> Iterator[Fact | None]:
    """The event's own inequality, and the known bounds on its variable, each on the event alone."""
    u, hit = event.args[0], o.indicator(event)
    moving = varying_part(u, at.var).terms
    if not all(any(tuple(a for a in m if at.var in a.free) in body.terms for body in bodies) for m in moving):
        return
    yield MEAN.lift(ctx, at.ctx.prove(ge(hit * u), LINEAR), hit * u)
    sign = at.ctx.prove(ge(hit))
    for fact in known:
        if (
            sign
            and fact.formula.op != "eq"
            and varying_part(fact.formula.args[0], at.var).terms.keys() <= moving.keys()
        ):
            yield MEAN.lift(ctx, multiply(sign, fact))
    if not any(varying_part(fact.formula.args[0], at.var).terms.keys() == moving.keys() for fact in known):
        for side in (u, -u):
            if sign and (bound := upper_bound(at.ctx, at.var, side) or _by_fixed_terms(at, side)):
                yield MEAN.lift(ctx, multiply(sign, bound[1])) if bound[1].formula.args else None


def _by_fixed_terms(at: Outcome, p: Poly) -> tuple[Poly, Fact] | None:
    """A bound made of some of the terms that are not random, as when the others make the rest an excess risk."""
    fixed = p - varying_part(p, at.var)
    for monomial, c in fixed.terms.items():
        if fact := at.ctx.prove(ge((bound := poly_of(monomial) * c) - p), LINEAR):
            return bound, fact
    return None


def _second_moment(ctx: Context, at: Outcome, event: Node, bodies: list[Poly]) -> Fact | None:
    """The inequality behind Cantelli's and Paley and Zygmund's."""
    u = event.args[0]
    squares = varying_part(varying_part(u, at.var) * varying_part(u, at.var), at.var)
    if not all(any(monomial in body.terms for body in bodies) for monomial in squares.terms):
        return None
    hit = o.indicator(event)
    return ctx.rule("second_moment", NORMAL, X=at.variable(u), Y=at.variable(hit))
