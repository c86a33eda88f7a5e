"""The tower rule as moves: a goal on means follows from one given something, and a mean is a conditional one's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, conjunct, split
from derive.kernel import operators as o
from derive.kernel.formulas import ge, negate
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import LINEAR, Context, for_all
from derive.prover.core.families import families
from derive.prover.core.instances import instantiate_at
from derive.prover.core.moves import Estimate, Lazy, Proof, Reduction, at_hand, cancelled, established, followed
from derive.prover.core.null_events import as_random_set
from derive.prover.core.outcomes import event_of, states_an_event, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_conditional, poly_of, quotient, range_of
from derive.prover.theories.conditioning.agreement import is_determined
from derive.prover.theories.conditioning.averages import (
    in_plain_terms,
    is_about_means,
    is_spoken_of,
    speaks_of_information,
    without_towers,
)
from derive.prover.theories.conditioning.choices import finer_for, informations_for
from derive.prover.theories.conditioning.information import information_of, is_finer
from derive.prover.theories.conditioning.plain import almost_sure_by, plainly
from derive.prover.theories.conditioning.premises import from_premises
from derive.prover.theories.conditioning.present import PRESENT, forecast, mean_of, merged, unconditioned, variable_of
from derive.prover.theories.conditioning.products import by_products_of_bounds
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, grows, is_integrable, outermost_informations
from derive.prover.theories.probability.events import means_in
from derive.prover.theories.probability.independence import has_independence

MAX_INFORMATIONS = 3
GIVEN, PROJECTED, TOWER, JENSEN = 0.3, 1.0, 0.2, 0.7  # The costs of the moves.


def compared(ctx: Context, body: Poly, information: Node, bound: Poly, exact: bool) -> Proof:
    """That the body's mean is the bound's, or at least that, as its conditional mean is."""
    return (fact := (yield from _compared(ctx, body, information, bound, exact))) and comparison_in(fact)


def _compared(ctx: Context, body: Poly, information: Node, bound: Poly, exact: bool) -> Proof:
    values = {"X": o.function(PRESENT, body), "Y": information, "W": o.function(PRESENT, bound)}
    return from_premises(ctx, ctx.instance("given_equal" if exact else "given_above", **values))


def comparison_in(fact: Fact) -> Fact:
    """Without the part that says that a mean is finite."""
    return next((part for part in split(fact) if part.formula.op != "integrable"), TRUTH)


def _informations(ctx: Context, body: Poly) -> list[Node]:
    return list(islice(dict.fromkeys(informations_for(ctx, body, PRESENT)), MAX_INFORMATIONS)) if body.terms else []


def by_giving(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """A comparison of means, from the same of the conditional means."""
    step = in_plain_terms(ctx, goal.args[0])
    body, rest = merged(step.poly)

    def proof(information: Node) -> Proof:
        fact = yield from compared(ctx, body, information, -rest, goal.op == "eq")
        return fact and follows(goal, fact, step.fact)

    for k, information in enumerate(_informations(ctx, body)):
        if ctx.may_hold(o.BUILD[goal.op](forecast(body, information) + rest)):
            yield Reduction(
                o.BUILD[goal.op](body + rest), partial(proof, information), GIVEN * (k + 1), "given", PRESENT
            )


def by_projecting(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """The hypotheses bound the conditional mean, and the mean of that bound is left. Only the whole need be finite."""
    step = in_plain_terms(ctx, goal.args[0])
    body, rest = merged(step.poly)

    def proof(information: Node, exact: bool) -> Proof:
        plain = is_integrable(ctx, o.function(PRESENT, body)) and plainly(ctx, PRESENT, forecast(body, information))
        if not plain or (bound := plain.lower_bound(exact)) == (not exact and plain.lower_bound(True)):
            return None
        if unconditioned(ctx, bound, information) == body or not ctx.may_hold(o.BUILD[goal.op](mean_of(bound) + rest)):
            return None
        if not (fact := (yield from _compared(ctx, body, information, bound, exact))):
            return None
        known = ctx.child()
        known.add(next((part for part in split(fact) if part.formula.op == "integrable"), None))
        if (left := without_towers(known, mean_of(bound) + rest)).poly == step.poly:
            return None
        return follows(goal, (yield known, o.BUILD[goal.op](left.poly)), comparison_in(fact), left.fact, step.fact)

    found = _informations(ctx, body)
    fineness = {g: sum(is_finer(ctx, g, other) for other in found) for g in found}
    for k, information in enumerate(sorted(found, key=lambda g: -fineness[g])):
        is_first = not k and fineness[information] and not has_draw(body) and not grows(information)
        for exact in (True,) if goal.op == "eq" else (False, True):
            cost = TOWER if is_first else PROJECTED + GIVEN * (k + exact)  # A tower is taken down from the top.
            yield Reduction(goal, partial(proof, information, exact), cost, "projection")


def mean_part(ctx: Context, p: Poly, information: Node) -> tuple[Poly, list[Node]]:
    """(the variable whose mean given the information is a part of p, p's other means given it)."""
    means = [atom for atom in closed_nodes(p, "E") if is_conditional(atom) and information_of(atom) is information]
    alone = [atom for atom in means if atom in p.atoms() and not has_draw(divide(p, (atom,))[0])]
    body = linear((1, divide(p, (atom,))[0] * (variable_of(ctx, atom) or ZERO)) for atom in alone)
    return body, [atom for atom in means if atom not in alone]


def almost_through_finer(ctx: Context, event: Node) -> Iterator[Lazy]:
    """The event's conditional means are those of means given more, which the hypotheses have a value for."""

    def proof(bodies: list[Poly], information: Node, finer: Node) -> Proof:
        facts: list[Fact] = []
        for body in bodies:
            plain = plainly(ctx, PRESENT, forecast(body, finer))
            if plain and unconditioned(ctx, value := plain.lower_bound(True), finer) != body:
                values = {
                    "X": o.function(PRESENT, body),
                    "U": o.function(ctx.session.fresh(), o.function(PRESENT, value)),
                }
                fact = yield from from_premises(ctx, ctx.instance("given_through", Y=information, W=finer, **values))
                facts += split(fact) if fact else []
        return (yield from almost_sure_by(ctx, event, facts)) if facts else None

    for information in outermost_informations(event)[:1]:
        whole, means = mean_part(ctx, event.args[0], information)
        bodies = [body for body in (whole, *[variable_of(ctx, mean) for mean in means]) if body and body.terms]
        finer = (g for body in bodies for g in finer_for(ctx, body, PRESENT, information))
        for g in list(dict.fromkeys(finer))[:MAX_INFORMATIONS]:
            rest = event.args[0] - forecast(whole, information)
            if event.op == "ge" and not means and ctx.may_hold(ge(forecast(whole, g) + rest)):
                bound = o.function(ctx.session.fresh(), o.function(PRESENT, -rest))
                instance = ctx.instance("ahead_step", X=o.function(PRESENT, whole), Y=information, W=g, Z=bound)
                yield partial(from_premises, ctx, instance)
            yield partial(proof, bodies, information, g)


def almost_by_recurrence(ctx: Context, event: Node) -> Iterator[Lazy]:
    """An equation given each past holds of the means given something earlier, and they can then be unrolled."""

    def proof(universal: Fact, ends: tuple[Poly, Poly], information: Node) -> Proof:
        inner, index = ctx.for_each(*ends)
        instantiate_at(inner := inner.child(), universal, as_poly(index))
        events = (event_of(PRESENT, formula) for formula in list(inner.known) if index in formula.free)
        for p in (step.args[0] for step in events if step and step.op == "eq"):
            means = list(filter(is_conditional, p.atoms()))
            if len(means) == 1 and (c := p.terms.get((means[0],))) and (x := variable_of(inner, means[0])):
                value = o.function(PRESENT, as_poly(means[0]) - p * (1 / c))
                values = {"X": o.function(PRESENT, x), "U": o.function(ctx.session.fresh(), value)}
                instance = ctx.instance("given_through", Y=information, W=information_of(means[0]), **values)
                fact = yield from from_premises(inner, instance)
                facts = [for_all(index, *ends, part) for part in split(fact)] if fact else []
                return fact and (yield from almost_sure_by(ctx, event, facts))
        return None

    for information in (g for g in outermost_informations(event)[:1] if not grows(g)):
        for universal in (fact for fact in ctx.universals if states_an_event(fact.formula) and grows(fact.formula)):
            if (ends := range_of(universal.formula)) and not families(universal.formula).isdisjoint(families(event)):
                yield partial(proof, universal, ends, information)


def by_towers(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Conditioning is put into a mean or taken out of it, or out of a convex function by Jensen's inequality."""
    if not is_about_means(ctx, p) or not (has_draw(p) or speaks_of_information(ctx)):
        return
    yield from _telescoped(ctx, p)
    yield from by_products_of_bounds(ctx, p)

    means = means_in(ctx, p)
    for mean in means:
        body = o.apply(mean.args[0], as_poly(PRESENT))
        for plain, information, conditioned in (*_taken_out(ctx, body), *_put_in(ctx, body)):
            proof = partial(compared, ctx, plain, information, conditioned, True)
            yield from cancelled(ctx, p, mean_of(plain - conditioned), as_poly(mean), proof, TOWER, "tower", True)
    inside = [as_poly(mean) for mean in means if has_draw(mean)]
    whole = linear((p.terms.get(tuple(part.atoms()), 0), part) for part in inside)
    for part in dict.fromkeys([whole, *inside]) if inside else ():
        yield from _by_jensen(ctx, p, part) if part.terms else ()


def _telescoped(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A sum of means given each past, beside the same given each next one."""
    for atom in (atom for atom in p.atoms() if atom.op == "sum" and has_draw(atom)):
        (lo, hi, f), place = atom.args, ctx.session.fresh(integer=True)
        following = o.summation(lo, hi, o.function(place, o.apply(f, as_poly(place) + 1)))
        if following.atom in p.atoms() and (fact := ctx.rule("sum_of_next", a=lo, b=hi, f=f)):
            yield from cancelled(ctx, p, fact.formula.args[0], following, at_hand(fact), TOWER, "telescoping", True)


def _taken_out(ctx: Context, body: Poly) -> Iterator[tuple[Poly, Node, Poly]]:
    for atom in filter(is_conditional, body.atoms()):
        factor, information = divide(body, (atom,))[0], information_of(atom)
        if (
            atom not in factor.atoms()
            and (x := variable_of(ctx, atom))
            and is_determined(ctx, o.function(PRESENT, factor), information)
        ):
            yield factor * x, information, body


def _put_in(ctx: Context, body: Poly) -> Iterator[tuple[Poly, Node, Poly]]:
    (monomial,) = body.terms
    for information in _informations(ctx, body)[:2] if not any(atom.op == "sum" for atom in monomial) else ():
        known = tuple(a for a in monomial if is_determined(ctx, o.function(PRESENT, as_poly(a)), information))
        if not (x := quotient(monomial, known)):
            continue
        nested = len(x) == 1 and is_conditional(x[0]) and is_finer(ctx, information_of(x[0]), information)
        mean = forecast((nested and variable_of(ctx, x[0])) or poly_of(x), information)
        if known and has_independence(ctx) and ctx.signs(mean - mean_of(poly_of(x))) == {0}:
            yield body, information, poly_of(known) * mean_of(poly_of(x))
        elif known or is_spoken_of(ctx, mean):
            yield body, information, poly_of(known) * mean


def _by_jensen(ctx: Context, p: Poly, part: Poly) -> Iterator[Estimate]:
    body = merged(part)[0]
    for information in outermost_informations(body)[:2]:
        plain = body
        for atom in closed_nodes(body, "E"):
            if is_conditional(atom) and information_of(atom) is information and (x := variable_of(ctx, atom)):
                plain = with_atom(ctx, plain, atom, x)
        signs = ctx.signs(forecast(plain, information) - body) - {0}
        for side in (1, -1) if plain != unconditioned(ctx, body, information) and len(signs) < 2 else ():
            if -side not in signs:
                proof = partial(compared, ctx, plain * side, information, body * side, False)
                yield from cancelled(
                    ctx, p, mean_of(plain - body) * side, as_poly(part.atoms()[0]), proof, JENSEN, "Jensen"
                )


def integrable_given(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The square of a conditional mean, or its product with what is known, is integrable if the variable's is."""
    body = (
        o.apply(goal.args[0], as_poly(PRESENT)) if not effort and has_draw(goal) and PRESENT not in goal.free else ZERO
    )
    if list(body.terms.values()) != [1] or AT_AN_OUTCOME.is_set(ctx):
        return None
    for atom in filter(is_conditional, body.atoms()):
        if (x := variable_of(ctx, atom)) and body == as_poly(atom) * as_poly(atom):
            return ctx.rule("given_square", X=o.function(PRESENT, x), Y=information_of(atom))
    for plain, information, _ in _taken_out(ctx, body) if len(next(iter(body.terms))) > 1 else ():
        instance = ctx.instance("given_equal", X=o.function(PRESENT, plain), Y=information, W=goal.args[0])
        if fact := followed(from_premises(ctx, instance), LINEAR):
            return conjunct(fact, goal)
    return None


def almost_by_a_mean(ctx: Context, event: Node) -> Iterator[Lazy]:
    """What is never negative, and is positive where a comparison fails, has a mean that is at most 0."""
    p, instances = event.args[0], []
    if event.op == "eq":
        instances.append(ctx.instance("almost_zero_by_square", X=o.function(PRESENT, p)))
    for x in [p, -p] if event.op == "eq" else [-p * o.indicator(negate(event))] if event.op == "ge" else []:
        instances.append(ctx.instance("almost_by_mean", X=o.function(PRESENT, x), A=as_random_set(ctx, PRESENT, event)))
    yield from (partial(established, ctx, instance) for instance in instances)
