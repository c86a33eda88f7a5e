"""What a bound on the moment generating function gives: a bound on a tail, and on an expected maximum.

The parameter is read off the goal or the hypotheses, or is the best one for a sub-Gaussian bound.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, tee

from gmpy2 import mpq

from derive.kernel import TRUTH, Fact, combine, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import BUDGETS, NORMAL, SIDE_WORK, TOTALS, Context, for_all, with_proofs
from derive.prover.core.families import families
from derive.prover.core.moves import (
    Estimate,
    Lazy,
    Proof,
    at_hand,
    cancelled,
    established,
    followed,
    may_be_nonnegative,
)
from derive.prover.core.normal_forms import Equal, replaced, simplify
from derive.prover.core.outcomes import AtOutcome, almost_surely, usual_outcome
from derive.prover.core.plans import by_clearing
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, has, has_means, is_chance, is_closed, nodes_in, poly_of, varying_part
from derive.prover.core.totals import MEAN
from derive.prover.engines.numbers import by_numbers
from derive.prover.engines.termwise import concluded, spread
from derive.prover.theories.probability.events import chances_in, means_in
from derive.prover.theories.probability.independence import has_independence, summand
from derive.prover.theories.probability.mgf import MgfBound, by_mgf, choice_in, exponent_of, has_an_mgf, mgf_bounds
from derive.prover.theories.probability.ranges import upper_bound
from derive.prover.theories.probability.tails import by_hypotheses, degrees_spoken_of
from derive.prover.theories.probability.unions import by_covering

MAX_TERMS, MAX_TRIED = 3, 5


def by_chernoff(ctx: Context, p: Poly) -> Iterator[Estimate]:
    chances = [chance for chance in chances_in(ctx, p) if chance.event.op in ("ge", "gt")]
    if not chances or not (has(p, "exp", "log") or any(has(formula, "exp", "log") for formula in ctx.assumed)):
        return
    at = usual_outcome(ctx)
    rest = p + linear((1, weight * at.chance(event)) for event, _, weight in chances)
    for event, key, weight in chances:
        allowed = rest * o.inverse(weight * len(chances))
        bounds = chain(
            (bound for rate in _stated_rates(ctx, at, event.args[0]) for bound in _at_rate(ctx, event, rate)),
            _at_best_rate(ctx, event, allowed),
            _bernstein(ctx, event, allowed),
            _at_needed_rates(ctx, event, allowed),
        )
        for k, (value, proof) in enumerate(_met(ctx, event, bound, allowed) for bound in bounds):
            yield from cancelled(ctx, p, value - at.chance(event), key, proof, 0.3 + 0.2 * k, "Chernoff")


def _met(ctx: Context, event: Node, bound: MgfBound, allowed: Poly) -> MgfBound:
    """At the best rate, the bound's exponent is often the goal's in other terms."""
    ratio = exact_quotient(bound.value, allowed) if len(bound.value.terms) == len(allowed.terms) == 1 else None
    if not (ratio and ratio.atom and ratio.atom.op == "exp"):
        return bound
    step, chance = simplify(ctx, gap := ratio.atom.args[0]), usual_outcome(ctx).chance(event)
    zero = ctx.prove(eq(step.poly)) or ctx.session.within(4 * SIDE_WORK, by_clearing, ctx, eq(step.poly), NORMAL)
    if not (zero := zero and follows(eq(gap), zero, step.fact)):
        return bound
    same = replaced(ctx, lambda x: allowed * o.exp(x), gap, Equal(ZERO, zero)).fact

    def proof() -> Proof:
        return (fact := (yield from bound.proof())) and follows(ge(allowed - chance), fact, same)

    return MgfBound(allowed, proof)


def _at_rate(ctx: Context, event: Node, rate: Poly) -> Iterator[MgfBound]:
    """Upper bounds on the event's probability, the last by the moment generating function itself."""
    at, u = usual_outcome(ctx), event.args[0]

    def proof(bound: MgfBound) -> Proof:
        moment = yield from bound.proof()
        tail = yield from established(ctx, ctx.instance("chernoff", X=at.variable(u), z=rate, A=at.property(event)))
        return moment and tail and combine([(1, moment), (1, tail)])

    plain = MgfBound(at.mean(o.exp(rate * u)), at_hand(TRUTH))
    for bound in chain(islice(mgf_bounds(ctx, at.variable(rate * u)), 2), [plain]) if rate.terms else ():
        yield MgfBound(bound.value, partial(proof, bound))


def _at_best_rate(ctx: Context, event: Node, allowed: Poly) -> Iterator[MgfBound]:
    """From a sub-Gaussian bound at every rate."""
    at, rate = usual_outcome(ctx), ctx.session.fresh()
    inner = ctx.assuming(positive := gt(as_poly(rate)))
    bound = next(_at_rate(inner, o.substitute(event, {at.var: as_poly(usual_outcome(inner).var)}), as_poly(rate)))
    step = simplify(inner, bound.value)
    exponent = next((atom.args[0] for atom in step.poly.atoms() if atom.op == "exp" and rate in atom.free), ZERO)
    curvature, slope = divide(divide(exponent, (rate,))[0], (rate,))
    values = {"u": step.poly * o.exp(-exponent), "w": curvature, "z": -slope}
    if not curvature.terms or any(rate in value.free for value in values.values()):
        return

    def proof(instance: Fact) -> Proof:
        each = yield from bound.proof()
        each = each and follows(ge(step.poly - at.chance(event)), each, step.fact)
        return (yield from established(ctx, instance, each and generalize(rate, discharge(positive, each))))

    x, v = by_hypotheses(ctx, -slope), -by_hypotheses(ctx, -curvature)
    if instance := ctx.instance("best_rate", y=at.chance(event), x=x, v=v, **values):
        yield _gaussian(ctx, event, allowed, partial(proof, instance), u=values["u"], x=x, w=v * 4)


def _bernstein(ctx: Context, event: Node, allowed: Poly) -> Iterator[MgfBound]:
    at, probe = usual_outcome(ctx), ctx.session.fresh(integer=True)
    found = has_independence(ctx) and summand(varying_part(event.args[0], at.var), at.var, probe)
    if not found or 2 not in degrees_spoken_of(ctx, found[2]):
        return
    inner, index = ctx.for_each(lo := found[0], hi := found[1])
    here = usual_outcome(inner)
    term = o.substitute(found[2], {probe: as_poly(index), at.var: as_poly(here.var)})
    if not (top := upper_bound(here.ctx, here.var, term)):
        return
    bottom, mean = upper_bound(here.ctx, here.var, -term), here.mean(term)
    reach = simplify(inner, top[0] - mean).poly
    reach = top[0] + bottom[0] if bottom and len(reach.terms) > 1 else reach

    def proof(instance: Fact) -> Proof:
        below = follows(ge(reach + mean - term), top[1], (yield inner, ge(reach + mean - top[0])))
        each = almost_surely(inner, here, below)
        return (yield from established(ctx, instance, each and for_all(index, lo, hi, each)))

    distance = by_hypotheses(ctx, -at.mean(event.args[0]))
    variance = -by_hypotheses(ctx, o.summation(lo, hi, o.function(index, mean * mean - here.mean(term * term))))
    values = {"Z": o.function(index, here.variable(term)), "A": at.property(event), "x": distance, "v": variance}
    if index not in reach.free and (instance := ctx.instance("bernstein_tail", a=lo, b=hi, y=reach, **values)):
        width = variance * 2 + distance * reach * mpq(2, 3)
        yield _gaussian(ctx, event, allowed, partial(proof, instance), u=ONE, x=distance, w=width)


def _gaussian(ctx: Context, event: Node, allowed: Poly, proof: Lazy, u: Poly, x: Poly, w: Poly) -> MgfBound:
    """The bound u*exp(-x**2/w). Against a confidence level it is that level, and a polynomial inequality is left."""
    chance, instance = usual_outcome(ctx).chance(event), ctx.instance("gaussian_at_most", u=u, x=x, w=w, y=allowed)

    def inverted() -> Proof:
        level, tail = (yield from established(ctx, instance)), (yield from proof())
        return level and tail and follows(ge(allowed - chance), level, tail)

    is_level = allowed.terms and not has(allowed, "exp", "E")
    if is_level and instance and all(map(ctx.may_hold, instance.hypotheses)):
        return MgfBound(allowed, inverted)
    return MgfBound(u * o.exp(-x * x * o.inverse(w)), proof)


def _count(at: AtOutcome, e: Poly) -> Poly:
    """The number of terms that a bound on the mean of exp(e) adds up."""
    if not (found := choice_in(at, e)):
        return ONE
    atom = found[0]
    if atom.op != "greatest":
        return _count(at, atom.args[0]) * 2 if atom.op == "abs" else _count(at, atom.args[0]) + _count(at, atom.args[1])
    return (atom.args[1] - atom.args[0]) * _count(at, atom.args[3].args[1])


def _stated_rates(ctx: Context, at: AtOutcome, u: Poly) -> list[Poly]:
    """The parameters at which the hypotheses or the goal speak of the moment generating function."""
    rates, own = [], families(u)
    for exponent in filter(None, (exponent_of(n) for term in (*ctx.assumed, *ctx.atoms) for n in nodes_in(term))):
        for monomial, c in exponent.args[1].terms.items():
            if len(moving := [atom for atom in monomial if exponent.args[0] in atom.free]) == 1:
                ours = [atom for atom in u.atoms() if not (own & atom.free).isdisjoint(moving[0].free)]
                for scale in [divide(u, (atom,))[0] for atom in ours[:1]]:
                    theirs = divide(poly_of(monomial) * c, (moving[0],))[0]
                    rates.append(exact_quotient(theirs, scale) or simplify(ctx, theirs * o.inverse(scale)).poly)
    rates = [rate * (1 if may_be_nonnegative(ctx, rate) else -1) for rate in rates if is_closed(rate)]
    return list(dict.fromkeys(rates))[:2]


def _at_needed_rates(ctx: Context, event: Node, allowed: Poly) -> Iterator[MgfBound]:
    """For a bound exp(-s) at distance t, 2*s/t is nearly the best rate; or else one of the logarithms in s is."""
    at = usual_outcome(ctx)
    if not allowed.terms or choice_in(at, event.args[0]) or has_means(allowed):
        return
    distance = by_hypotheses(ctx, -at.mean(event.args[0]))
    exponent = simplify(ctx, -o.log(simplify(ctx, allowed).poly)).poly
    rates = [as_poly(a) for monomial, c in exponent.terms.items() if c > 0 for a in monomial if a.op == "log"]
    if 0 < len(distance.terms) <= MAX_TERMS:
        rates.append(simplify(ctx, exact_quotient(exponent * 2, distance) or spread(exponent * 2, distance)).poly)
    for rate in dict.fromkeys(rate for rate in rates if may_be_nonnegative(ctx, rate)):
        yield from _at_rate(ctx, event, rate)


def is_promising(ctx: Context, goal: Node) -> bool:
    """Before the search for a chain, only independence or a hypothesis on the function itself calls for these moves."""
    if any(c > 0 and has_an_mgf(poly_of(m)) for m, c in goal.args[0].terms.items()):
        return False  # The two means may compare at each outcome.
    return has_independence(ctx) or any(map(has_an_mgf, ctx.assumed))


def by_likely_moves(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The union bound and Chernoff's, tried as a method: that spares the most common goals the search."""
    means = means_in(ctx, goal.args[0])
    for reduction in by_covering(ctx, goal) if all(map(is_chance, means)) else ():
        if fact := followed(reduction.proof(), effort):
            return fact
    if not means or not is_promising(ctx, goal):
        return None
    return _by_one_move(by_chernoff if any(map(is_chance, means)) else by_mgf, ctx, goal, effort)


def _by_one_move(move: Callable[..., Iterator[Estimate]], ctx: Context, goal: Node, effort: int) -> Fact | None:
    """By one of the move's first estimates. What is left goes to `by_numbers` first, which gives up quickly."""
    estimates, again = tee(islice(move(ctx, goal.args[0]), MAX_TRIED))
    for finish, some in ((by_numbers, estimates), (Context.prove, islice(again, 2))):
        for value, proof, *_ in some:
            has_totals = has(value, *TOTALS)
            left, same = simplify(ctx.child(), value) if has_totals else (value, TRUTH)
            rest = ctx.session.within(BUDGETS[effort] // 2, finish, ctx.child(), o.BUILD[goal.op](left), effort)
            if rest and (fact := ctx.session.within(BUDGETS[effort], followed, proof(), effort)):
                return follows(goal, rest, same, fact)
    return None


def by_exponential_moment(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal that bounds a mean: by Jensen's inequality it is enough to bound the moment generating function."""
    p = goal.args[0]
    if not has(p, "log") or not any(map(MEAN.holds, p.atoms())):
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
    return with_proofs(ctx, instance, _by_one_move(by_mgf, ctx, moment, effort), effort=NORMAL)
