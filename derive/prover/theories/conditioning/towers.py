"""The tower rule as moves: a goal on means follows from one given something, and a mean is a conditional one's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, conjunct, split
from derive.kernel import operators as o
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import LINEAR, Context, for_all
from derive.prover.core.instances import instantiate_at
from derive.prover.core.moves import Estimate, Lazy, Proof, Reduction, at_hand, cancelled, followed
from derive.prover.core.outcomes import event_of, states_an_event, with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_conditional, poly_of, quotient, range_of
from derive.prover.theories.conditioning.agreement import families, is_determined
from derive.prover.theories.conditioning.averages import (
    in_plain_terms,
    is_about_means,
    is_spoken_of,
    speaks_of_information,
    without_towers,
)
from derive.prover.theories.conditioning.choices import informations_for
from derive.prover.theories.conditioning.information import conditional, given, information_of, is_finer
from derive.prover.theories.conditioning.plain import PRESENT, almost_sure_by, plainly
from derive.prover.theories.conditioning.premises import from_premises
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, grows, is_integrable, outermost_informations
from derive.prover.theories.probability.events import means_in
from derive.prover.theories.probability.independence import has_independence

MAX_INFORMATIONS = 3
GIVEN, PROJECTED, TOWER, JENSEN = 0.3, 1.0, 0.2, 0.7  # The costs of the moves.


def merged(p: Poly) -> tuple[Poly, Poly]:
    """(a random variable, a number) whose means add up to p. In a product of means, the largest is opened."""
    body, rest = ZERO, ZERO
    for monomial, c in p.terms.items():
        k = max(range(len(monomial)), key=lambda k: (monomial[k].op == "E", monomial[k].height), default=None)
        if k is None or monomial[k].op != "E":
            rest += poly_of(monomial) * c
        else:
            body += poly_of(monomial[:k] + monomial[k + 1 :]) * o.apply(monomial[k].args[0], as_poly(PRESENT)) * c
    return body, rest


def mean_of(body: Poly) -> Poly:
    return o.expectation(o.function(PRESENT, body))


def forecast(body: Poly, information: Node) -> Poly:
    return given(o.function(PRESENT, body), information, PRESENT)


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
        if unconditioned(ctx, bound) == body or not ctx.may_hold(o.BUILD[goal.op](mean_of(bound) + rest)):
            return None
        if not (fact := (yield from _compared(ctx, body, information, bound, exact))):
            return None
        known = ctx.child()
        known.add(next((part for part in split(fact) if part.formula.op == "integrable"), None))
        left = without_towers(known, mean_of(bound) + rest)
        return follows(goal, (yield known, o.BUILD[goal.op](left.poly)), comparison_in(fact), left.fact, step.fact)

    found = _informations(ctx, body)
    for k, information in enumerate(sorted(found, key=lambda g: -sum(is_finer(ctx, g, other) for other in found))):
        for exact in (True,) if goal.op == "eq" else (False, True):
            yield Reduction(goal, partial(proof, information, exact), PROJECTED + GIVEN * (k + exact), "projection")


def mean_part(ctx: Context, p: Poly, information: Node) -> tuple[Poly, list[Node]]:
    """(the variable whose mean given the information is a part of p, p's other means given it)."""
    means = [atom for atom in closed_nodes(p, "E") if is_conditional(atom) and information_of(atom) is information]
    alone = [atom for atom in means if atom in p.atoms() and not has_draw(divide(p, (atom,))[0])]
    body = linear((1, divide(p, (atom,))[0] * (variable_of(ctx, atom) or ZERO)) for atom in alone)
    return body, [atom for atom in means if atom not in alone]


def almost_through_finer(ctx: Context, event: Node) -> Iterator[Lazy]:
    """The event's conditional mean is that of one given more, which the hypotheses have a value for."""

    def proof(body: Poly, information: Node, finer: Node) -> Proof:
        plain = plainly(ctx, PRESENT, forecast(body, finer))
        if not plain or unconditioned(ctx, value := plain.lower_bound(True)) == body:
            return None
        values = {"X": o.function(PRESENT, body), "U": lambda _, outcome: o.substitute(value, {PRESENT: outcome})}
        fact = yield from from_premises(ctx, ctx.instance("given_through", Y=information, W=finer, **values))
        return fact and (yield from almost_sure_by(ctx, event, split(fact)))

    for information in outermost_informations(event)[:1]:
        body = mean_part(ctx, event.args[0], information)[0]
        for finer in (g for g in _informations(ctx, body) if is_finer(ctx, g, information) and not grows(g)):
            yield partial(proof, body, information, finer)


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


def unconditioned(ctx: Context, p: Poly) -> Poly:
    """p, with the variable in place of each conditional mean that a term is linear in."""
    total = ZERO
    for monomial, c in p.terms.items():
        means = [atom for atom in monomial if is_conditional(atom)]
        mean = conditional(ctx, means[0].args[0]) if len(means) == 1 else None
        x = mean and o.apply(mean.variable, as_poly(PRESENT))
        total += (poly_of(quotient(monomial, (means[0],)) or ()) * x if x else poly_of(monomial)) * c
    return total


def variable_of(ctx: Context, mean: Node) -> Poly | None:
    """What a conditional mean at the present outcome is the mean of."""
    found = conditional(ctx, mean.args[0]) if mean.op == "E" else None
    is_plain = found and found.outcome.atom is PRESENT and PRESENT not in found.body.free
    return o.apply(found.variable, as_poly(PRESENT)) if found and is_plain else None


def by_towers(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Conditioning is put into a mean or taken out of it, or out of a convex function by Jensen's inequality."""
    if not is_about_means(ctx, p) or not (has_draw(p) or speaks_of_information(ctx)):
        return
    yield from _telescoped(ctx, p)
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


def of_two_conditional_means(ctx: Context, f: Node) -> Fact | None:
    """The normal form of the mean of their product has both given the lesser information."""
    body = o.apply(f, as_poly(PRESENT)) if has_draw(f) and PRESENT not in f.free else ZERO
    if len(means := list(filter(is_conditional, body.atoms()))) != 2 or AT_AN_OUTCOME.is_set(ctx):
        return None
    for less, more in (means, means[::-1]):
        information, x = information_of(less), variable_of(ctx, more)
        if x and body == as_poly(less) * as_poly(more) and is_finer(ctx, information_of(more), information):
            return followed(compared(ctx, body, information, as_poly(less) * forecast(x, information), True), LINEAR)
    return None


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
        for side in (1, -1) if plain != unconditioned(ctx, body) and len(signs) < 2 else ():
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
