"""Goals that a bound on the moment generating function settles: on it, on a tail, and on an expected maximum.

The parameter is read off the goal or the hypotheses.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from derive.kernel import Fact, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt, negate
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, with_proofs
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import Outcome, is_chance, usual_outcome, varying_part
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, nodes_in, poly_of
from derive.prover.core.totals import MEAN
from derive.prover.engines.termwise import concluded, spread
from derive.prover.theories.probability.mgf import choice_in, mgf_bounds

MAX_BOUNDS = 3


def by_mgf(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds the mean of an exponential."""
    p = goal.args[0]
    if not any(map(_exponent_of, p.atoms())) or not _is_promising(ctx, effort):
        return None
    return None if effort == NORMAL and _allows_a_moment(p) else _below_a_bound(ctx, goal, effort)


def _below_a_bound(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not goal.args:
        return ctx.prove(goal)
    p = goal.args[0]
    for atom in p.atoms():
        if (power := _exponent_of(atom)) is not None:
            weight, rest = divide(p, (atom,))
            if atom not in nodes_in(weight + rest) and (sign := ctx.prove(ge(-weight))):
                exponent = o.function(atom.args[0].args[0], power)
                for value, fact in islice(mgf_bounds(ctx, exponent), MAX_BOUNDS):
                    room = o.BUILD[goal.op](rest + weight * value)
                    if left := ctx.session.within(BUDGETS[effort] // 2, ctx.prove, room, effort):
                        scaled = times(Positive(-weight, False, sign), Positive(value - as_poly(atom), False, fact))
                        return follows(goal, left, scaled.fact)
    return None


def _count(at: Outcome, e: Poly) -> Poly:
    """The number of terms that a bound on the mean of exp(e) adds up."""
    if not (found := choice_in(at, e)):
        return ONE
    atom = found[0]
    if atom.op != "greatest":
        return _count(at, atom.args[0]) * 2 if atom.op == "abs" else _count(at, atom.args[0]) + _count(at, atom.args[1])
    return (atom.args[1] - atom.args[0]) * _count(at, atom.args[3].args[1])


def _centre(ctx: Context, at: Outcome, u: Poly) -> Poly:
    """The mean of u, taking what stands in an absolute value or a maximum to be centred."""
    while found := choice_in(at, u):
        u = found[2]
    return simplify(ctx, at.mean(u)).poly


def _stated_rates(ctx: Context, at: Outcome, u: Poly) -> list[Poly]:
    """The parameters at which hypotheses speak of the moment generating function."""
    rates = []
    for formula in list(ctx.known):
        for mean in (node for node in nodes_in(formula) if node.op == "E" and formula.op != "integrable"):
            if (body := mean.args[0].args[1].atom) and body.op == "exp":
                for monomial, c in body.args[0].terms.items():
                    fixed = tuple(atom for atom in monomial if all(v.args[0] != "#" for v in atom.free))
                    rates += [poly_of(fixed) * abs(c)] if len(fixed) == len(monomial) - 1 else []
    scales = [abs(c) for m, c in varying_part(u, at.var).terms.items()][:1]
    return [simplify(ctx, rate * (1 / scale)).poly for rate in dict.fromkeys(rates) for scale in scales][:3]


def _allows_a_moment(p: Poly) -> bool:
    """Whether the larger side has the mean of an exponential too, so that the two may compare at each outcome."""
    return any(c > 0 and any(map(_exponent_of, nodes_in(poly_of(monomial)))) for monomial, c in p.terms.items())


def _is_promising(ctx: Context, effort: int) -> bool:
    """At the least effort, only independence or a hypothesis on the function itself calls for these methods."""
    nodes = (node for formula in ctx.known for node in nodes_in(formula))
    return effort > NORMAL or any(node.op == "independent" or _exponent_of(node) for node in nodes)


def _exponent_of(node: Node) -> Poly | None:
    """e, with its bound variable, if the node is the mean of exp(e)."""
    body = node.args[0].args[1].atom if node.op == "E" else None
    return body.args[0] if body and body.op == "exp" else None


def by_chernoff(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    chances = [
        m
        for m in p.terms
        if len(m) == 1 and m[0].op == "E" and (b := m[0].args[0].args[1].atom) and b.op == "indicator"
    ]
    formulas = (goal,) if effort == NORMAL else (goal, *ctx.known)
    if len(chances) != 1 or not any(node.op in ("exp", "log") for formula in formulas for node in nodes_in(formula)):
        return None
    if not _is_promising(ctx, effort) or _allows_a_moment(p):
        return None
    at, weight = usual_outcome(ctx), p.terms[chances[0]]
    event = o.apply(chances[0][0].args[0], as_poly(at.var)).atom.args[0]
    if event.op != "ge":
        return None
    event = event if weight < 0 else negate(event)
    u, allowed = event.args[0], p * (1 / abs(weight)) + at.chance(event)
    for rate in dict.fromkeys(_tail_rates(ctx, at, u, allowed)):
        if (sign := ctx.prove(ge(rate), NORMAL)) and (
            moment := _below_a_bound(ctx, o.BUILD[goal.op](allowed - at.mean(o.exp(rate * u))), effort)
        ):
            known = at.ctx.child()
            known.add(sign)
            on = known.assuming(event).prove(ge(o.exp(rate * u) - 1), NORMAL)
            known.add(on and discharge(event, on))
            room = o.exp(rate * u) - o.indicator(event)
            if markov := MEAN.lift(ctx, known.prove(ge(room), LINEAR), room):
                return follows(goal, moment, markov)
    return None


def _tail_rates(ctx: Context, at: Outcome, u: Poly, allowed: Poly) -> Iterator[Poly]:
    """For a bound exp(-s) at distance t, 2*s/t is best in the sub-Gaussian case, and good in the sub-gamma case."""
    distance = -_centre(ctx, at, u)
    exponent = simplify(ctx, -o.log(simplify(ctx, allowed * o.inverse(_count(at, u))).poly)).poly
    if distance.terms and exponent.terms:
        yield simplify(ctx, spread(exponent * 2, distance)).poly
    yield from _stated_rates(ctx, at, u)
    for monomial, c in exponent.terms.items():
        if c > 0:
            yield from (as_poly(atom) for atom in monomial if atom.op == "log")


def by_exponential_moment(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds a mean: by Jensen's inequality it is enough to bound the moment generating function."""
    p = goal.args[0]
    if not any(node.op == "log" for node in nodes_in(p)) or not any(map(MEAN.holds, p.atoms())):
        return None
    if any(map(is_chance, p.atoms())) or not _is_promising(ctx, effort):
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
    return with_proofs(ctx, instance, _below_a_bound(ctx, moment, effort), effort=NORMAL)
