"""The mean of a product along a filtration, one factor at a time; and a tail bound through that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, antisymmetry, assume, discharge, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, ne, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, QUICK, Context, for_all, with_proofs
from derive.prover.core.moves import Estimate, Proof, cancelled, lower_bounds
from derive.prover.core.normal_forms import Equal, replaced, simplify
from derive.prover.core.outcomes import AtOutcome, as_bound, integrable_as, usual_outcome, with_atom
from derive.prover.core.reducing import among_indices
from derive.prover.core.rewriting import by_random_factor
from derive.prover.core.signs import Positive, sign, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, has, has_draw, is_chance, poly_of, varying_part
from derive.prover.core.totals import MEAN
from derive.prover.engines.termwise import concluded, spread
from derive.prover.theories.conditioning.choices import has_tuples_for_rows, informations_for
from derive.prover.theories.conditioning.information import given
from derive.prover.theories.conditioning.plain import is_sure, plainly, proved_almost_surely
from derive.prover.theories.conditioning.present import PRESENT, forecast, mean_of
from derive.prover.theories.conditioning.usual import AT_AN_OUTCOME
from derive.prover.theories.probability.events import means_in, members
from derive.prover.theories.probability.independence import summand
from derive.prover.theories.probability.integrability import prove_integrable
from derive.prover.theories.probability.mgf import MgfBound, exponent_of, has_an_mgf, mgf_bounds
from derive.prover.theories.probability.ranges import magnitude
from derive.prover.theories.sequences.recurrences import followed

MAX_BOUNDS = 2
PRODUCT = 0.3  # The cost of the move.


def by_factors_in_turn(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Each factor gets its share of the goal's bound."""
    p = goal.args[0]
    means = [atom for atom in p.atoms() if atom.op == "E"]
    if len(means) != 1:
        return None
    if goal.op == "eq":
        below = by_factors_in_turn(ctx, ge(-p), effort) if not is_chance(means[0]) else None
        return below and (above := by_factors_in_turn(ctx, ge(p), effort)) and antisymmetry(above, below, p)
    weight, rest = divide(p, (means[0],))
    found = is_chance(means[0]) and as_bound(AtOutcome(ctx, PRESENT), p)
    if found and found[0].op not in ("all", "eq"):
        return (tail := _chance_below(ctx, found[0], found[1], effort)) and concluded(ctx, goal, tail)
    if len(weight.terms) != 1 or not (positive := sign(ctx, weight)) or not positive.strict:
        return None
    side, allowed = 1 if positive.poly == weight else -1, simplify(ctx, rest * o.inverse(-weight)).poly
    body = o.apply(means[0].args[0], as_poly(PRESENT))
    if not (fact := _within(ctx, body, side, allowed, effort)):
        return None
    return concluded(ctx, goal, times(positive, Positive((as_poly(means[0]) - allowed) * side, False, fact[0])).fact)


def by_products_of_bounds(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """Each factor is bounded as the hypotheses allow. `by_mgf` asks for the same of an exponential."""
    for mean in (mean for mean in means_in(ctx, p) if not exponent_of(mean)):
        for side in ctx.signs(divide(p, (mean,))[0]) - {0}:
            for bound in _product_bounds(ctx, o.apply(mean.args[0], as_poly(PRESENT)), side, None, NORMAL + 1):
                q = (as_poly(mean) - bound.value) * side
                yield from cancelled(ctx, p, q, as_poly(mean), bound.lazily, PRODUCT, "factors in turn")


def mgf_along_a_filtration(ctx: Context, exponent: Node) -> Iterator[MgfBound]:
    if not AT_AN_OUTCOME.is_set(ctx) and PRESENT not in exponent.free and _has_a_past(ctx):
        bounds = _product_bounds(ctx, o.exp(o.apply(exponent, as_poly(PRESENT))), -1, None, NORMAL + 1)
        yield from (MgfBound(bound.value, bound.lazily) for bound in bounds)


def _has_a_past(ctx: Context) -> bool:
    return any(map(has_draw, ctx.known)) or has_tuples_for_rows(ctx)


def integrable_product(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A product is integrable where the conditional means of its factors have fixed bounds."""
    if effort != LINEAR or AT_AN_OUTCOME.is_set(ctx) or not _has_a_past(ctx):
        return None
    body = o.apply(goal.args[0], as_poly(PRESENT))
    random = next(iter(by_random_factor(PRESENT, body))) if len(body.terms) == 1 and PRESENT in body.free else ZERO
    proofs = (bound.proof() for bound in _product_bounds(ctx, random, -1, None, NORMAL + 1))
    if not (found := next(filter(None, proofs), None)):
        return None
    known = ctx.child()
    known.add(found[1])
    return known.known.get(goal) or prove_integrable(known, goal, QUICK)


def integrable_by_tonelli(ctx: Context, goal: Node) -> Fact | None:
    """What is never negative is integrable if a bound on its conditional mean is."""
    body = o.apply(goal.args[0], as_poly(PRESENT))
    side = next((side for side in (1, -1) if ctx.child().prove(ge(body * side))), 0) if len(body.terms) == 1 else 0
    if not side or len(body.atoms()) < 2:
        return None
    x = o.function(PRESENT, body * side)
    for information in islice(informations_for(ctx, body, PRESENT), 1):
        plain = plainly(ctx, PRESENT, -given(x, information, PRESENT))
        if plain and not has_draw(bound := -plain.lower_bound(False)):
            known = ctx.child()
            known.add(ctx.rule("tonelli", NORMAL, X=x, Y=information, W=o.function(PRESENT, bound)))
            return known.prove(goal)
    return None


class ProductBound(NamedTuple):
    """The proof gives that a mean is on one side of the value, and if it is below, that it is finite."""

    value: Poly
    proof: Callable[[], tuple[Fact, Fact] | None]

    def lazily(self) -> Proof:
        return (found := self.proof()) and found[0]
        yield


def _within(ctx: Context, body: Poly, side: int, allowed: Poly, effort: int) -> tuple[Fact, Fact] | None:
    """(that the mean of a product is at least what is allowed, or for the side -1 at most; that it is finite)."""
    for value, proof in _product_bounds(ctx, body, side, allowed, effort):
        if (room := ctx.prove(ge((value - allowed) * side), effort)) and (found := proof()):
            return (fact := follows(ge((mean_of(body) - allowed) * side), found[0], room)) and (fact, found[1])
    return None


def _product_bounds(ctx: Context, body: Poly, side: int, allowed: Poly | None, effort: int) -> Iterator[ProductBound]:
    parts, probe = by_random_factor(PRESENT, _as_a_product(ctx, body)), ctx.session.fresh(integer=True)
    random, weight = next(iter(parts.items()), (ZERO, ZERO))
    if len(parts) != 1 or not (found := _factor_of(random, probe)) or not (positive := ctx.prove(ge(weight))):
        return
    lo, hi, factor = found
    inner, index = ctx.for_each(lo, hi)
    factor = o.substitute(factor, {probe: as_poly(index)})
    name, z = "mean_of_process" + "_above" * (side > 0), o.function(index, o.function(PRESENT, factor))

    def proof(information: Node, bound: Poly, total: Equal) -> tuple[Fact, Fact] | None:
        event = ge((forecast(factor, information) - bound) * side)
        each = ctx.session.within(2 * BUDGETS[effort], proved_almost_surely, inner, event, effort)
        instance = ctx.instance(
            name, a=lo, b=hi, n=hi, f=o.function(index, bound), Z=z, U=o.function(index, information)
        )
        if not (fact := each and with_proofs(ctx, instance, for_all(index, lo, hi, each), effort=NORMAL)):
            return None
        compared, finite, *_ = *sorted(split(fact), key=lambda part: part.formula.op), TRUTH
        whole = o.multiplication(lo, hi, o.function(index, factor))
        room = follows(ge(gap := (mean_of(whole) - total.poly) * side), compared, total.fact)
        if not room or not (same := _same_mean(ctx, body, weight * whole)):
            return None
        room = times(Positive(weight, False, positive), Positive(gap, False, room)).fact
        fact = follows(ge((mean_of(body) - weight * total.poly) * side), room, same)
        return fact and (fact, _finite_as(ctx, body, weight * whole, finite))

    for information in islice(dict.fromkeys(informations_for(inner, factor, PRESENT, index)), MAX_BOUNDS):
        share = None if allowed is None else _share(allowed * o.inverse(weight), lo, hi, index)
        for bound in _unique(chain([share], _bounds(inner, factor, information, side))):
            whole = o.multiplication(lo, hi, o.function(index, bound))
            total = simplify(among_indices(ctx), whole)
            yield ProductBound(weight * total.poly, partial(proof, information, bound, total))


def _unique(bounds: Iterable[Poly | None]) -> Iterator[Poly]:
    seen: set[Poly | None] = {None}
    return (bound for bound in bounds if bound and not (bound in seen or seen.add(bound)))  # type: ignore[func-returns-value]


def _as_a_product(ctx: Context, body: Poly) -> Poly:
    """That all of some events happen is a product, and so is a power."""
    if found := _none_of(ctx, body):
        return o.multiplication(*found[:2], o.function(found[2], o.indicator(negate(found[3]))))
    if body.atom and body.atom.op == "exp":
        return o.exp(_by_increments(ctx, body.atom.args[0]))
    return simplify(ctx.child(), body).poly if any(atom.op == "power" for atom in body.atoms()) else body


def _by_increments(ctx: Context, p: Poly) -> Poly:
    """A late member of a process as an earlier one, or the first, and the steps from there."""
    stepped = (followed(fact.formula) for fact in ctx.universals if is_sure(fact.formula) or has_an_mgf(fact.formula))
    bounded = {family for found in stepped for family, _ in found}
    members = [atom for atom in p.atoms() if atom.op == "at" and len(atom.args) == 3 and atom.args[0] in bounded]
    for late in (member for member in members if member.args[1].free and PRESENT in member.free):
        family, end, outcome = late.args
        earlier = (other.args[1] for other in members if other is not late and ctx.prove(ge(end - other.args[1])))
        if (start := next(earlier, ZERO if len(members) == 1 else None)) is not None:
            k, first = ctx.session.fresh(integer=True), o.at(family, start, outcome)
            step = o.at(family, as_poly(k) + 1, outcome) - o.at(family, as_poly(k), outcome)
            first = first if len(members) > 1 else simplify(ctx.child(), first).poly
            return with_atom(ctx, p, late, first + o.summation(start, end, o.function(k, step)))
    return p


def _none_of(ctx: Context, body: Poly) -> tuple[Poly, Poly, Node, Node] | None:
    """As `members`, if the body says that none of them happens, or that a sum of them is 0."""
    if not (atom := body.atom) or atom.op != "indicator":
        return None
    if total := _vanishing_sum(atom.args[0]):
        index = ctx.session.fresh(integer=True)
        return total.args[0], total.args[1], index, ne(o.apply(total.args[2], as_poly(index)))
    return members(ctx, PRESENT, negate(atom.args[0]))


def _vanishing_sum(event: Node) -> Node | None:
    atom = event.args[0].atom if event.op == "eq" else None
    return atom if atom and atom.op == "sum" and PRESENT not in atom.args[1].free else None


def _same_mean(ctx: Context, body: Poly, whole: Poly) -> Fact | None:
    if not (found := _none_of(ctx, body)):
        return (same := _equal(ctx, body, whole)) and MEAN.lift_identity(ctx, PRESENT, same)
    lo, hi, index, miss = found
    fact = ctx.instance("chance_as_product", a=lo, b=hi, A=o.function(index, o.function(PRESENT, negate(miss))))
    if not (total := _vanishing_sum(body.atoms()[0].args[0])):
        return fact
    same = ctx.child().rule("sum_vanishes_throughout", NORMAL, a=lo, b=hi, f=total.args[2])
    lifted = same and MEAN.lift_identity(ctx, PRESENT, same)
    return fact and lifted and follows(eq(mean_of(body - whole)), fact, lifted)


def _equal(ctx: Context, body: Poly, whole: Poly) -> Fact | None:
    if body != whole and all(side.atom and side.atom.op == "exp" for side in (body, whole)):
        same = ctx.child().prove(eq(o.log(body) - o.log(whole)), NORMAL)
        return same and replaced(ctx, o.exp, o.log(body), Equal(o.log(whole), same)).fact
    return ctx.child().prove(eq(body - whole), NORMAL)


def _finite_as(ctx: Context, body: Poly, whole: Poly, finite: Fact) -> Fact:
    if finite is TRUTH or body == whole or not (same := _equal(ctx, body, whole)):
        return finite
    (known := ctx.child()).add(finite)
    return (
        integrable_as(known, PRESENT, body, whole, same, known.prove(o.integrable(o.function(PRESENT, whole))))
        or finite
    )


def _factor_of(body: Poly, index: Node) -> tuple[Poly, Poly, Poly] | None:
    """(lo, hi, the factor at the index), if the body is a product over a range that is not random."""
    ranges, factor = set(), ONE
    for atom in next(iter(body.terms)) if len(body.terms) == 1 else ():
        if atom.op == "prod":
            ranges.add(atom.args[:2])
            factor *= o.apply(atom.args[2], as_poly(index))
        elif atom.op == "exp" and (found := summand(atom.args[0], PRESENT, index)):
            ranges.add(found[:2])
            factor *= o.exp(found[2])
        else:
            return None
    if len(ranges) != 1 or any(PRESENT in end.free for ends in ranges for end in ends):
        return None
    lo, hi = ranges.pop()
    return lo, hi, factor


def _bounds(ctx: Context, factor: Poly, information: Node, side: int) -> Iterator[Poly]:
    """Fixed bounds that the hypotheses give on a factor's conditional mean: from below, or for the side -1 above."""
    if not (plain := plainly(ctx, PRESENT, forecast(factor, information) * side)) or not isinstance(
        term := plain.term, Poly
    ):
        return
    if PRESENT not in (stated := plain.lower_bound(False)).free:
        yield stated * side
    for atom in (atom for atom in term.atoms() if exponent_of(atom) and len(term.terms) == 1 and side < 0):
        for value, _ in islice(mgf_bounds(plain.ctx, exponent_of(atom) or atom), MAX_BOUNDS):
            bound = simplify(plain.ctx, -divide(term, (atom,))[0] * value).poly
            steps = (-estimate.value for estimate in lower_bounds(plain.ctx, -bound) if estimate.reason == "hypothesis")
            yield from islice(filter(plain.is_fixed, chain([bound], steps)), 1)
    at = usual_outcome(ctx)
    if side < 0 and (size := magnitude(at.ctx, at.var, o.substitute(factor, {PRESENT: as_poly(at.var)}))):
        yield size[0]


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
            if (merged := _termwise(sums, lo, hi, index)) is None or has(merged + atom.args[0] - sums, "sum"):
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


def _chance_below(ctx: Context, event: Node, allowed: Poly, effort: int) -> Fact | None:
    goal = ge(allowed - o.expectation(o.function(PRESENT, o.indicator(event))))
    if event.op not in ("ge", "gt") or not has(_by_increments(ctx, event.args[0]), "sum"):
        return None
    u = event.args[0]
    if not any(has(term, "exp", "log", "power") for term in (u, allowed)):
        return None
    if sizes := [atom for atom in u.atoms() if atom.op == "abs" and PRESENT in atom.free]:
        sides = [o.BUILD[event.op](with_atom(ctx, u, sizes[0], sizes[0].args[0] * way)) for way in (1, -1)]
        halves = [_chance_below(ctx, side, allowed * o.inverse(as_poly(2)), effort) for side in sides]
        room = o.indicator(sides[0]) + o.indicator(sides[1]) - o.indicator(event)
        union = all(halves) and ctx.rule("mean_nonnegative", NORMAL, X=o.function(PRESENT, room))
        return follows(goal, union, *filter(None, halves)) if union else None
    moving, exponent = varying_part(u, PRESENT), simplify(ctx, -o.log(simplify(ctx, allowed).poly)).poly
    unit = simplify(ctx, spread(exponent, distance(moving - u, allowed))).poly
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
        if rate.terms and (found := _within(ctx, o.exp(scaled.poly), -1, left, effort)):
            values = {"X": o.function(PRESENT, scaled.poly), "x": rate * (moving - u), "y": left, "z": allowed}
            implied = _scaled_event(ctx, event, rate, scaled)
            instance = ctx.instance(
                "chernoff_step", A=o.function(ctx.session.fresh(), o.function(PRESENT, event)), **values
            )
            if fact := with_proofs(ctx, instance, *found, implied, effort=max(effort, NORMAL)):
                return fact
    return None


def _scaled_event(ctx: Context, event: Node, rate: Poly, scaled: Equal) -> Fact | None:
    u = event.args[0]
    if not (positive := ctx.prove(ge(rate), NORMAL)) or not (weak := follows(ge(u), assume(event))):
        return None
    product = times(Positive(rate, False, positive), Positive(u, False, weak)).fact
    fact = follows(ge(scaled.poly + rate * (u - varying_part(u, PRESENT))), product, scaled.fact)
    return fact and generalize(PRESENT, discharge(event, fact))


def distance(level: Poly, allowed: Poly) -> Poly:
    """The part of a level that a tail bound speaks of. The rest is where the process is centred."""
    spoken = Poly({m: c for m, c in level.terms.items() if m and poly_of(m).free <= allowed.free})
    return spoken if spoken.terms and not level.free <= allowed.free else level
