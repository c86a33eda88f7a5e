"""The mean of a product along a filtration, one factor at a time; and a tail bound through that."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from derive.kernel import Fact, assume, discharge, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, either, ge, gt, negate, within
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, QUICK, Context, for_all, with_proofs
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.outcomes import AtOutcome, as_bound, is_chance, varying_part, with_atom
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, has_draw, nodes_in, poly_of, range_of
from derive.prover.engines.termwise import concluded, spread
from derive.prover.theories.conditioning.choices import informations_for
from derive.prover.theories.conditioning.information import given
from derive.prover.theories.conditioning.plain import outcome_of, plainly, proved_almost_surely
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME
from derive.prover.theories.probability.independence import summand
from derive.prover.theories.probability.integrability import prove_integrable
from derive.prover.theories.probability.mgf import mgf_bounds

MAX_BOUNDS = 2


def by_factors_in_turn(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p, outcome = goal.args[0], outcome_of(ctx)
    means = [atom for atom in p.atoms() if atom.op == "E"]
    if goal.op != "ge" or len(means) != 1:
        return None
    weight, rest = divide(p, (means[0],))
    body = o.apply(means[0].args[0], as_poly(outcome))
    if is_chance(means[0]) and (found := as_bound(AtOutcome(ctx, outcome), p)):
        return (fact := _chance_below(ctx, outcome, found[0], found[1], effort)) and concluded(ctx, goal, fact)
    if len(weight.terms) != 1 or not (sign := ctx.prove(gt(-weight))):
        return None
    allowed = simplify(ctx, rest * o.inverse(-weight)).poly
    if not (found_mean := _mean_below(ctx, outcome, body, allowed, effort)):
        return None
    room = Positive(allowed - as_poly(means[0]), False, found_mean[0])
    return concluded(ctx, goal, times(Positive(-weight, True, sign), room).fact)


def integrable_product(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A product is integrable where the conditional means of its factors have fixed bounds."""
    if effort != LINEAR or AT_AN_OUTCOME.is_set(ctx) or not any(map(has_draw, ctx.known)):
        return None
    outcome = outcome_of(ctx)
    body = o.apply(goal.args[0], as_poly(outcome))
    weight = ONE
    if len(body.terms) == 1 and (exponent := next((a.args[0] for a in body.atoms() if a.op == "exp"), None)):
        weight = o.exp(exponent - varying_part(exponent, outcome))
    found = _mean_below(ctx, outcome, body * o.inverse(weight), None, NORMAL + 1)
    if not found:
        return None
    known = ctx.child()
    known.add(found[1])
    return known.known.get(goal) or prove_integrable(known, goal, QUICK)


def integrable_by_tonelli(ctx: Context, goal: Node) -> Fact | None:
    """What is never negative is integrable if a bound on its conditional mean is."""
    outcome = outcome_of(ctx)
    body = o.apply(goal.args[0], as_poly(outcome))
    side = next((side for side in (1, -1) if ctx.child().prove(ge(body * side))), 0) if len(body.terms) == 1 else 0
    if not side or len(body.atoms()) < 2:
        return None
    x = o.function(outcome, body * side)
    for information in islice(informations_for(ctx, body, outcome), 1):
        plain = plainly(ctx, outcome, -given(x, information, outcome))
        if plain and not has_draw(bound := -plain.lower_bound(False)):
            known = ctx.child()
            known.add(ctx.rule("tonelli", NORMAL, X=x, Y=information, W=o.function(outcome, bound)))
            return known.prove(goal)
    return None


def _mean_below(ctx: Context, outcome: Node, body: Poly, allowed: Poly | None, effort: int) -> tuple[Fact, Fact] | None:
    """(that the mean of a product is at most what is allowed, that it is finite)."""
    probe = ctx.session.fresh(integer=True)
    if not (found := _factor_of(body, outcome, probe)):
        return None
    lo, hi, factor = found
    inner, index = ctx.for_each(lo, hi)
    factor = o.substitute(factor, {probe: as_poly(index)})
    z, mean = o.function(outcome, factor), o.expectation(o.function(outcome, body))
    for information in islice(dict.fromkeys(informations_for(inner, factor, outcome, index)), MAX_BOUNDS):
        forecast, here = (
            given(z, information, outcome),
            {"Z": o.function(index, z), "U": o.function(index, information)},
        )
        for bound in dict.fromkeys(_bounds(inner, outcome, forecast, allowed, lo, hi, index)):
            each = ctx.session.within(2 * BUDGETS[effort], proved_almost_surely, inner, ge(bound - forecast), effort)
            instance = each and ctx.instance("mean_of_process", a=lo, b=hi, n=hi, f=o.function(index, bound), **here)
            if each and (fact := with_proofs(ctx, instance, for_all(index, lo, hi, each), effort=NORMAL)):
                below, finite = sorted(split(fact), key=lambda part: part.formula.op)
                total = o.multiplication(lo, hi, o.function(index, bound))
                if allowed is None:
                    return below, finite
                if room := ctx.prove(ge(allowed - total), effort):
                    return (proof := follows(ge(allowed - mean), below, room)) and (proof, finite)
    return None


def _factor_of(body: Poly, outcome: Node, index: Node) -> tuple[Poly, Poly, Poly] | None:
    """(lo, hi, the factor at the index), if the body is a product over a range that is not random."""
    ranges, factor = set(), ONE
    for atom in next(iter(body.terms)) if len(body.terms) == 1 else ():
        if atom.op == "prod":
            ranges.add(atom.args[:2])
            factor *= o.apply(atom.args[2], as_poly(index))
        elif atom.op == "exp" and (found := summand(atom.args[0], outcome, index)):
            ranges.add(found[:2])
            factor *= o.exp(found[2])
        else:
            return None
    if len(ranges) != 1 or any(outcome in end.free for ends in ranges for end in ends):
        return None
    lo, hi = ranges.pop()
    return lo, hi, factor


def _bounds(
    ctx: Context, outcome: Node, forecast: Poly, allowed: Poly | None, lo: Poly, hi: Poly, index: Node
) -> Iterator[Poly]:
    """Fixed bounds on a factor's conditional mean: its share of what is allowed, or what the hypotheses give."""
    if allowed is not None and (share := _share(allowed, lo, hi, index)) is not None:
        yield share
    if not (plain := plainly(ctx, outcome, forecast)) or not isinstance(term := plain.term, Poly):
        return
    for formula in (formula for formula in plain.ctx.assumed if formula.op in ("ge", "eq")):
        yield from filter(plain.is_fixed, (term + formula.args[0], term - formula.args[0]))
    for mean in (atom for atom in term.atoms() if atom.op == "E" and len(term.terms) == 1):
        weight, exponent = divide(term, (mean,))[0], o.function(mean.args[0].args[0], o.log(mean.args[0].args[1]))
        for value, _ in (
            islice(mgf_bounds(plain.ctx, exponent), MAX_BOUNDS)
            if exponent.args[1].atom is None or exponent.args[1].atom.op != "log"
            else ()
        ):
            if plain.is_fixed(bound := simplify(plain.ctx, weight * value).poly):
                yield bound


def _share(total: Poly, lo: Poly, hi: Poly, index: Node) -> Poly | None:
    """A factor whose product over the range is the total."""
    if list(total.terms.values()) != [1]:
        return None
    share = ONE
    for atom in next(iter(total.terms)):
        if atom.op == "prod" and atom.args[:2] == (lo, hi):
            share *= o.apply(atom.args[2], as_poly(index))
        elif atom.op == "power":
            share *= o.power(atom.args[0], spread(atom.args[1], hi - lo))
        elif atom.op == "exp":
            sums = Poly({m: c for m, c in atom.args[0].terms.items() if any(a.op == "sum" for a in m)})
            if (merged := _termwise(sums, lo, hi, index)) is None or any(
                n.op == "sum" for n in nodes_in(merged + atom.args[0] - sums)
            ):
                return None
            share *= o.exp(merged + spread(atom.args[0] - sums, hi - lo))
        else:
            return None
    return share


def _termwise(p: Poly, lo: Poly, hi: Poly, index: Node) -> Poly | None:
    term = ZERO
    for total in (atom for atom in p.atoms() if atom.op == "sum"):
        if total.args[:2] != (lo, hi):
            return None
        weight, p = divide(p, (total,))
        term += weight * o.apply(total.args[2], as_poly(index))
    return term


def _chance_below(ctx: Context, outcome: Node, event: Node, allowed: Poly, effort: int) -> Fact | None:
    goal = ge(allowed - o.expectation(o.function(outcome, o.indicator(event))))
    if event.op == "all" and (ends := range_of(event)):
        return _all_happen(ctx, outcome, event, *ends, allowed, effort)
    if event.op not in ("ge", "gt") or not any(node.op == "sum" for node in nodes_in(event)):
        return None
    u = event.args[0]
    if not any(node.op in ("exp", "log", "power") for term in (u, allowed) for node in nodes_in(term)):
        return None
    if sizes := [atom for atom in u.atoms() if atom.op == "abs" and outcome in atom.free]:
        sides = [o.BUILD[event.op](with_atom(ctx, u, sizes[0], sizes[0].args[0] * sign)) for sign in (1, -1)]
        halves = [_chance_below(ctx, outcome, side, allowed * o.inverse(as_poly(2)), effort) for side in sides]
        room = o.indicator(sides[0]) + o.indicator(sides[1]) - o.indicator(event)
        union = all(halves) and ctx.rule("mean_nonnegative", NORMAL, X=o.function(outcome, room))
        return follows(goal, union, *filter(None, halves)) if union else None
    moving, exponent = varying_part(u, outcome), simplify(ctx, -o.log(simplify(ctx, allowed).poly)).poly
    unit = simplify(ctx, spread(exponent, moving - u)).poly
    # The second rate is the best for a sub-Gaussian sum. The first leaves a mean that must be at most 1.
    rates = [unit, unit * 2] if any(a.op == "log" for a in u.atoms()) else [unit * 2, unit]
    level, height = max((moving - u).terms.items(), key=lambda term: term[1], default=((), 0))
    if (
        level
        and (slope := divide(exponent, level)[0] * (1 / height)).terms
        and slope.free.isdisjoint(poly_of(level).free)
    ):
        rates.insert(0, slope)  # The bound is exponential in the level, and so shows its rate.
    for rate in dict.fromkeys(rates):
        left = simplify(ctx, allowed * o.exp(simplify(ctx, rate * (moving - u)).poly)).poly
        scaled = simplify(ctx, rate * moving)
        if rate.terms and (found := _mean_below(ctx, outcome, o.exp(scaled.poly), left, effort)):
            values = {"X": o.function(outcome, scaled.poly), "x": rate * (moving - u), "y": left, "z": allowed}
            implied = _scaled_event(ctx, outcome, event, rate, scaled)
            instance = ctx.instance(
                "chernoff_step", A=o.function(ctx.session.fresh(), o.function(outcome, event)), **values
            )
            if fact := with_proofs(ctx, instance, *found, implied, effort=max(effort, NORMAL)):
                return fact
    return None


def _scaled_event(ctx: Context, outcome: Node, event: Node, rate: Poly, scaled: Equal) -> Fact | None:
    u = event.args[0]
    if not (sign := ctx.prove(ge(rate), NORMAL)) or not (weak := follows(ge(u), assume(event))):
        return None
    product = times(Positive(rate, False, sign), Positive(u, False, weak)).fact
    fact = follows(ge(scaled.poly + rate * (u - varying_part(u, outcome))), product, scaled.fact)
    return fact and generalize(outcome, discharge(event, fact))


def _all_happen(
    ctx: Context, outcome: Node, event: Node, lo: Poly, hi: Poly, allowed: Poly, effort: int
) -> Fact | None:
    index = ctx.session.fresh(integer=True)
    guards = disjuncts(negate(within(as_poly(index), lo, hi)))
    member = either(*[part for part in disjuncts(o.apply(event.args[0], as_poly(index))) if part not in guards])
    product = o.multiplication(lo, hi, o.function(index, o.indicator(member)))
    if not (found := _mean_below(ctx, outcome, product, allowed, effort)):
        return None
    same = ctx.instance("chance_as_product", a=lo, b=hi, A=o.function(index, o.function(outcome, member)))
    return same and follows(ge(allowed - o.expectation(o.function(outcome, o.indicator(event)))), found[0], same)
