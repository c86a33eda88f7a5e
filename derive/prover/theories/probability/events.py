"""Facts about the probabilities that occur: Markov's inequality and its kin, independent events."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, assume, discharge, generalize, multiply, split, square
from derive.kernel import operators as o
from derive.kernel.formulas import both, disjuncts, either, eq, ge, gt, negate, within
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.outcomes import Outcome, is_chance, usual_outcome, varying_part, with_atom
from derive.prover.core.structure import closed_nodes, divide, poly_of, range_of
from derive.prover.core.totals import MEAN
from derive.prover.engines.termwise import concluded
from derive.prover.theories.probability.ranges import upper_bound


def facts_about_events(ctx: Context, bodies: list[Poly], known: list[Fact], tier: int) -> Iterator[Fact | None]:
    """`bodies` are the random variables whose means occur, and `known` is what holds of them at any outcome."""
    at = usual_outcome(ctx)
    plain = [body for body in bodies if not any(atom.op in ("indicator", "sum") for atom in body.atoms())]
    for event in [body.atom.args[0] for body in bodies if body.atom and body.atom.op == "indicator"][:4]:
        for side in (event, negate(event)):
            yield from none_of(ctx, at, side)
            if side.op in ("ge", "gt"):
                yield from _markov(ctx, at, side, plain)
                yield from _on_the_event(ctx, at, side, plain, known)
                if tier > NORMAL:
                    yield _second_moment(ctx, at, side, plain)


def by_markov(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds one probability by moments."""
    means = [node for node in closed_nodes(goal, "E") if not ctx.is_outer(node)]
    chances = [atom for atom in goal.args[0].atoms() if atom in means and is_chance(atom)]
    if len(chances) != 1 or all(map(is_chance, means)):
        return None
    at = usual_outcome(ctx)
    hit, *bodies = (o.apply(mean.args[0], as_poly(at.var)) for mean in (*chances, *means))
    if not hit.atom or hit.atom.args[0].op != "ge":
        return None
    weight = divide(goal.args[0], (chances[0],))[0]
    event = hit.atom.args[0] if ctx.prove(ge(-weight)) else negate(hit.atom.args[0])
    facts = [fact for fact in _markov(ctx, at, event, bodies) if fact]
    return concluded(ctx, goal, *facts) if facts else None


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


def none_of(ctx: Context, at: Outcome, event: Node) -> Iterator[Fact | None]:
    """Where the event is a union of independent ones, its negation has the product of their negations' chances."""
    if not (found := members(ctx, at.var, event)) or at.var in found[0].free | found[1].free:
        return
    lo, hi, index, member = found
    if any(formula.op == "independent" for formula in ctx.known):
        misses = o.function(index, at.variable(o.indicator(negate(member))))
        if product := ctx.rule("chance_of_all", LINEAR, a=lo, b=hi, Z=misses):
            none = o.forall(index, either(negate(within(as_poly(index), lo, hi)), gt(o.indicator(negate(member)))))
            gap = o.indicator(none) - o.indicator(negate(event))
            yield product
            yield MEAN.lift(ctx, at.ctx.prove(eq(gap), NORMAL), gap)


def _markov(ctx: Context, at: Outcome, event: Node, bodies: list[Poly]) -> Iterator[Fact | None]:
    """Markov's inequality for each increasing function of the event's variable whose mean occurs."""
    u = event.args[0]
    y = varying_part(u, at.var)
    level, strictly = y - u, "_strictly" if event.op == "gt" else ""
    present = {monomial for body in bodies for monomial in body.terms}
    if all(len(m) == 1 for m in y.terms) and (positive := at.ctx.prove(ge(y), LINEAR)):
        yield from _tail(ctx, at, event, y, level, positive, assume(event))
    for shift in [ZERO] if len(y.terms) == 1 and y.atoms()[0].op == "abs" else [ZERO, at.mean(y)]:
        variable, threshold, above = y - shift, level - shift, assume(event)
        for _ in range(2):
            instance = ctx.instance(f"square{strictly}_monotone", x=threshold, y=variable)
            positive, variable, threshold = square(variable), variable * variable, threshold * threshold
            if not (above := with_proofs(ctx, instance, above)):  # type: ignore[assignment]
                break
            highest = max(simplify(at.ctx, variable).poly.terms, key=lambda m: sum(at.var in a.free for a in m))
            if tuple(atom for atom in highest if at.var in atom.free) in present:
                yield from _tail(ctx, at, event, variable, threshold, positive, above)
    for body in bodies:
        if body.atom and body.atom.op == "exp" and (rate := _ratio(at.ctx, at.var, body.atom.args[0], y)):
            on = at.ctx.assuming(event)
            if ctx.prove(ge(rate)) and (fact := on.rule("exp_monotone", x=rate * level, y=rate * y)):
                variable = o.exp(rate * y)
                yield from _tail(ctx, at, event, variable, o.exp(rate * level), at.ctx.prove(ge(variable)), fact)
        elif y.atom and body.atom and body.atom.op in ("max", "abs", "sqrt", "log") and body != y:
            threshold = with_atom(ctx, body, y.atom, level)
            if at.var not in threshold.free and (fact := at.ctx.assuming(event).prove(ge(body - threshold), LINEAR)):
                yield from _tail(ctx, at, event, body, threshold, at.ctx.prove(ge(body)), fact)


def _ratio(ctx: Context, var: Node, p: Poly, q: Poly) -> Poly | None:
    """A number r with p == r*q, up to normal form."""
    monomial, c = next(iter(q.terms.items()))
    random = tuple(atom for atom in monomial if var in atom.free)
    rate = simplify(ctx, divide(p, random)[0] * o.inverse(divide(poly_of(monomial) * c, random)[0])).poly
    return rate if rate.terms and var not in rate.free and not simplify(ctx, rate * q - p).poly.terms else None


def _tail(
    ctx: Context, at: Outcome, event: Node, variable: Poly, threshold: Poly, positive: Fact | None, above: Fact
) -> Iterator[Fact | None]:
    """`positive` says that the variable is nonnegative, and `above` that on the event it reaches the threshold."""
    hit, strict = o.indicator(event), above.formula.op == "gt"
    name = "strict_markov_step" if strict else "markov_step"
    instance = ctx.instance(name, S=lambda _: event, x=variable, y=threshold)
    if not (pointwise := with_proofs(at.ctx, instance, positive, discharge(event, above))):
        return
    room = variable - threshold * hit
    parts = sorted(split(pointwise), key=lambda part: part.formula.op)
    yield (mean := MEAN.lift(ctx, parts[0], room)) and simplified_fact(ctx, mean) if room.value is None else None
    if len(parts) == 2 and at.is_sure(pointwise):
        instance = ctx.instance("mean_strict", X=at.variable(room), Y=at.variable(hit))
        yield mean
        yield with_proofs(ctx, instance, *[generalize(at.var, part) for part in parts])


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
