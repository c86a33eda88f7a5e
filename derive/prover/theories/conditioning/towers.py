"""The tower rule as moves: a goal on means follows from one given something, and a mean is a conditional one's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, conjunct, split
from derive.kernel import operators as o
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.moves import Estimate, Proof, Reduction, cancelled, followed
from derive.prover.core.outcomes import with_atom
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, divide, has_draw, is_conditional, poly_of, quotient
from derive.prover.theories.conditioning.agreement import is_determined
from derive.prover.theories.conditioning.averages import (
    in_plain_terms,
    is_about_means,
    is_spoken_of,
    speaks_of_information,
    without_towers,
)
from derive.prover.theories.conditioning.choices import informations_for
from derive.prover.theories.conditioning.information import conditional, given, information_of, is_finer
from derive.prover.theories.conditioning.plain import PRESENT, plainly
from derive.prover.theories.conditioning.premises import from_premises
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME, is_integrable, outermost_informations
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


def unconditioned(ctx: Context, p: Poly) -> Poly:
    """p, with the variable in place of each conditional mean that a term is linear in."""
    total = ZERO
    for monomial, c in p.terms.items():
        means = [atom for atom in monomial if is_conditional(atom)]
        x = variable_of(ctx, means[0]) if len(means) == 1 else None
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
    means = means_in(ctx, p)
    for mean in means:
        body = o.apply(mean.args[0], as_poly(PRESENT))
        for plain, information, conditioned in (*_taken_out(ctx, body), *_put_in(ctx, body)):
            proof = partial(compared, ctx, plain, information, conditioned, True)
            yield from cancelled(ctx, p, mean_of(plain - conditioned), as_poly(mean), proof, TOWER, "tower", True)
    inside = [as_poly(mean) for mean in means if has_draw(mean)]
    whole = linear((p.terms.get((part.atom,), 0), part) for part in inside)
    for part in dict.fromkeys([whole, *inside]) if inside else ():
        yield from _by_jensen(ctx, p, part) if part.terms else ()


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
        mean = forecast(poly_of(x), information)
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
