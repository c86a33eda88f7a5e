"""What a bound on the moment generating function gives: a bound on a tail, and on an expected maximum.

The parameter is read off the goal or the hypotheses, or is the best one for a sub-Gaussian bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import Fact, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly, linear
from derive.prover.core.context import NORMAL, TOTALS, Context, with_proofs
from derive.prover.core.moves import (
    Estimate,
    by_moves_in_turn,
    cancelled,
    established,
    followed,
    lower_bounds,
    may_be_nonnegative,
)
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import Outcome, is_chance, usual_outcome
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.structure import divide, is_closed, nodes_in, poly_of
from derive.prover.core.totals import MEAN
from derive.prover.engines.termwise import concluded, spread
from derive.prover.theories.probability.events import chances_in, means_in
from derive.prover.theories.probability.independence import has_independence
from derive.prover.theories.probability.mgf import (
    by_mgf,
    choice_in,
    exponent_of,
    mgf_bounds,
)
from derive.prover.theories.probability.unions import by_covering

MAX_RATES = 4


def by_chernoff(ctx: Context, p: Poly) -> Iterator[Estimate]:
    chances = [chance for chance in chances_in(ctx, p) if chance.event.op in ("ge", "gt")]
    if not chances or not any(node.op in ("exp", "log") for term in (p, *ctx.assumed) for node in nodes_in(term)):
        return
    at = usual_outcome(ctx)
    rest = p + linear((1, weight * at.chance(event)) for event, _, weight in chances)
    for event, key, weight in chances:
        rates = _tail_rates(ctx, at, event.args[0], rest * o.inverse(weight * len(chances)))
        for k, rate in enumerate(islice((r for r in rates if r.terms and may_be_nonnegative(ctx, r)), MAX_RATES)):
            if instance := ctx.instance("chernoff", X=at.variable(event.args[0]), z=rate, A=at.property(event)):
                q, proof = at.mean(o.exp(rate * event.args[0])) - at.chance(event), partial(established, ctx, instance)
                yield from cancelled(ctx, p, q, key, proof, 0.3 + 0.3 * k, "Chernoff")


def _count(at: Outcome, e: Poly) -> Poly:
    """The number of terms that a bound on the mean of exp(e) adds up."""
    if not (found := choice_in(at, e)):
        return ONE
    atom = found[0]
    if atom.op != "greatest":
        return _count(at, atom.args[0]) * 2 if atom.op == "abs" else _count(at, atom.args[0]) + _count(at, atom.args[1])
    return (atom.args[1] - atom.args[0]) * _count(at, atom.args[3].args[1])


def _stated_rates(ctx: Context, at: Outcome, u: Poly) -> list[Poly]:
    """The parameters at which the hypotheses or the goal speak of the moment generating function."""
    rates, families = [], {var for var in u.free if var.args[2]}
    for exponent in (exponent_of(node) for term in (*ctx.assumed, *ctx.atoms) for node in nodes_in(term)):
        for monomial, c in exponent.args[1].terms.items() if exponent else ():
            if len(moving := [atom for atom in monomial if not is_closed(atom)]) == 1:
                ours = [atom for atom in u.atoms() if not (families & atom.free).isdisjoint(moving[0].free)]
                scales = [divide(u, (atom,))[0] for atom in ours[:1]]
                rates += [divide(poly_of(monomial) * c, (moving[0],))[0] * o.inverse(scale) for scale in scales]
    rates = [rate * (1 if may_be_nonnegative(ctx, rate) else -1) for rate in rates if at.var not in rate.free]
    return list(dict.fromkeys(simplify(ctx, rate).poly for rate in dict.fromkeys(rates)))[:3]


def _tail_rates(ctx: Context, at: Outcome, u: Poly, allowed: Poly) -> Iterator[Poly]:
    """For a bound exp(-s) at distance t, 2*s/t is best in the sub-Gaussian case, and in Bernstein's."""
    yield from _stated_rates(ctx, at, u)
    centred = u
    while found := choice_in(at, centred):  # What stands in an absolute value or a maximum is taken to be centred.
        centred = found[2]
    distance = _by_hypotheses(ctx, -at.mean(centred))
    exponent = simplify(ctx, -o.log(simplify(ctx, allowed * o.inverse(_count(at, u))).poly)).poly
    if distance.terms and exponent.terms and allowed.terms and not any(map(exponent_of, nodes_in(allowed))):
        yield simplify(ctx, exact_quotient(exponent * 2, distance) or spread(exponent * 2, distance)).poly
        yield from (
            as_poly(atom) for monomial, c in exponent.terms.items() if c > 0 for atom in monomial if atom.op == "log"
        )
    rate = as_poly(var := ctx.session.fresh())
    for bound in islice(mgf_bounds(ctx, at.variable(rate * u)), 1):
        for atom in [node for node in nodes_in(bound.value) if node.op == "exp" and is_closed(node)][-1:]:
            curvature = -_by_hypotheses(ctx, -divide(atom.args[0], (var, var))[0])
            if curvature.terms and var not in curvature.free:
                yield simplify(ctx, distance * o.inverse(curvature * 2)).poly


def _by_hypotheses(ctx: Context, p: Poly) -> Poly:
    """A lower bound on p with no total in it, if one hypothesis gives that, and else p."""

    def is_plain(q: Poly) -> bool:
        return not any(node.op in TOTALS for node in nodes_in(q))

    if is_plain(p := simplify(ctx, p).poly):
        return p
    values = (simplify(ctx, bound.value).poly for bound in lower_bounds(ctx, p) if bound.reason == "hypothesis")
    return next((value for value in values if is_plain(value) and value.terms and ctx.may_hold(ge(value * p))), p)


def is_promising(ctx: Context, goal: Node) -> bool:
    """Before the search for a chain, only independence or a hypothesis on the function itself calls for these moves."""
    if any(c > 0 and any(map(exponent_of, nodes_in(poly_of(m)))) for m, c in goal.args[0].terms.items()):
        return False  # The two means may compare at each outcome.
    return has_independence(ctx) or any(exponent_of(node) for formula in ctx.assumed for node in nodes_in(formula))


def by_likely_moves(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The union bound and Chernoff's, tried as a method: that spares the most common goals the search."""
    means = means_in(ctx, goal.args[0])
    for reduction in by_covering(ctx, goal) if all(map(is_chance, means)) else ():
        if fact := followed(reduction.proof(), effort):
            return fact
    if not means or not is_promising(ctx, goal):
        return None
    return by_moves_in_turn([by_chernoff, by_mgf] if any(map(is_chance, means)) else [by_mgf], ctx, goal, effort)


def by_exponential_moment(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds a mean: by Jensen's inequality it is enough to bound the moment generating function."""
    p = goal.args[0]
    if not any(node.op == "log" for node in nodes_in(p)) or not any(map(MEAN.holds, p.atoms())):
        return None
    if any(map(is_chance, p.atoms())) or not (effort > NORMAL or is_promising(ctx, goal)):
        return None
    at = usual_outcome(ctx)
    if not (merged := MEAN.merge(ctx, p, at.var)):
        return None
    y, allowed = -merged.body, merged.rest
    for rate in _stated_rates(ctx, at, y):
        if fact := _mean_below(ctx, y, at.var, allowed, rate, effort):
            return concluded(ctx, goal, fact, merged.fact)
    # The best rate is not defined where the bound is 0, so the bound is shown at every rate, and then minimised.
    cost = simplify(ctx, o.log(_count(at, y))).poly
    if not cost.terms:
        return None
    curvature = simplify(ctx, spread(simplify(ctx, allowed * allowed).poly, cost * 4)).poly
    rate = as_poly(var := ctx.session.fresh())
    fact = _mean_below(ctx.assuming(gt(rate)), y, at.var, cost * o.inverse(rate) + curvature * rate, rate, effort)
    instance = ctx.instance("below_every_tuning", x=at.mean(y), u=cost, v=curvature, y=allowed)
    tuned = fact and with_proofs(ctx, instance, generalize(var, discharge(gt(rate), fact)), effort=effort)
    return tuned and concluded(ctx, goal, tuned, merged.fact)


def _mean_below(ctx: Context, y: Poly, var: Node, allowed: Poly, rate: Poly, effort: int) -> Fact | None:
    instance = ctx.instance("mean_below_by_mgf", X=o.function(var, y), x=allowed, z=rate)
    moment = ge(o.exp(rate * allowed) - o.expectation(o.function(var, o.exp(rate * y))))
    if not ctx.prove(gt(rate), NORMAL) or not moment.args:
        return None
    return with_proofs(ctx, instance, by_moves_in_turn([by_mgf], ctx, moment, effort), effort=NORMAL)
