"""Upper bounds on a moment generating function.

They come from hypotheses, over maxima and absolute values by a sum, over independent terms by a product, and for a
bounded variable from Hoeffding's lemma, Bernstein's and Bennett's, or the chord.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from derive.kernel import TRUTH, Fact, combine, conjoin
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.meanings import OUTCOME, independence
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context, for_all, with_proofs
from derive.prover.core.instances import instantiate_widely, settle
from derive.prover.core.moves import Estimate, Lazy, Proof, at_hand, cancelled, established, scaled
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.outcomes import AtOutcome, almost_surely, usual_outcome
from derive.prover.core.reducing import among_indices
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, is_unfiltered, nodes_in, nodes_of, values_of, varying_part
from derive.prover.core.totals import MEAN, RangeSum, swapped
from derive.prover.engines.chaining.facts import by_facts
from derive.prover.engines.termwise import concluded
from derive.prover.theories.probability.choices import total_over_options
from derive.prover.theories.probability.events import means_in
from derive.prover.theories.probability.independence import factored, has_independence, independent_terms, summand
from derive.prover.theories.probability.ranges import upper_bound
from derive.prover.theories.probability.tails import degrees_spoken_of

MAX_BOUNDS = 5


class MgfBound(NamedTuple):
    """The proof gives that `value` is at least the mean of exp of something."""

    value: Poly
    proof: Lazy


def exponent_of(node: Node) -> Node | None:
    """The random variable, if the node is the mean of exp of one."""
    body = node.args[0].args[1].atom if node.op == "E" else None
    return o.function(node.args[0].args[0], body.args[0]) if body and body.op == "exp" else None


def by_mgf(ctx: Context, p: Poly) -> Iterator[Estimate]:
    for mean in means_in(ctx, p):
        if exponent := exponent_of(mean):
            bounds = mgf_bounds(ctx, exponent) if ctx.signs(divide(p, (mean,))[0]) != {1} else ()
            for k, (value, proof) in enumerate(islice(bounds, MAX_BOUNDS)):
                yield from cancelled(ctx, p, value - as_poly(mean), as_poly(mean), proof, 0.3 + 0.3 * k, "mgf")
            at = usual_outcome(ctx)
            for fact in (independent_terms(ctx, at, o.apply(mean.args[0], as_poly(at.var))) or ())[:1]:
                yield from cancelled(ctx, p, fact.formula.args[0], as_poly(mean), at_hand(fact), 1.0, "factors", True)


def mgf_bounds(ctx: Context, exponent: Node) -> Iterator[MgfBound]:
    """Upper bounds on the mean of exp of a random variable, the likeliest first."""
    at = usual_outcome(ctx)
    moving = varying_part(e := o.apply(exponent, as_poly(at.var)), at.var)

    def scaled_up(bound: MgfBound) -> Proof:
        return (
            yield from scaled(ctx, o.exp(e - moving), bound.value - at.mean(o.exp(moving)), (yield from bound.proof()))
        )

    ways = (_from_hypotheses, _over_a_choice, _over_a_sum, _by_other_theories, _over_two_parts, _in_normal_form)
    for way in (*ways, _of_bounded):
        yield from (
            MgfBound(bound.value * o.exp(e - moving), partial(scaled_up, bound)) for bound in way(ctx, at, moving)
        )


def _by_other_theories(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    return (MgfBound(*bound) for way in ctx.knowledge.mgf_bounds for bound in way(ctx, at.variable(e)))


def _from_hypotheses(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    if not any(map(has_an_mgf, ctx.assumed)):
        return
    ctx.mention(mean := at.mean(o.exp(e)))
    settle(ctx)
    if instantiate_widely(ctx):
        settle(ctx)
    for fact in [fact for fact in ctx.stated if fact.formula.op == "ge" and mean.atom in fact.formula.args[0].atoms()]:
        for value, stated, *_ in cancelled(ctx, -mean, fact.formula.args[0], mean, at_hand(fact), 0, ""):
            if not has_an_mgf(value):
                yield MgfBound(-value, stated)
                return
    step = simplify(ctx, mean)
    atoms = [atom for atom in step.poly.atoms() if exponent_of(atom)]
    for value, proof, *_ in by_facts(ctx, -step.poly) if atoms else [(-step.poly, at_hand(TRUTH))]:
        if not has_an_mgf(value):
            yield _restated(mean, step, MgfBound(-value, proof))


def _in_normal_form(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    step = simplify(ctx, mean := at.mean(o.exp(e)))
    merged = MEAN.merge(ctx, step.poly, at.var) if step.fact is not TRUTH else None
    if merged and not merged.rest.terms and merged.body.atom and merged.body.atom.op == "exp":
        yield from (_restated(mean, step, bound) for bound in mgf_bounds(ctx, at.variable(o.log(merged.body))))


def _restated(mean: Poly, step: Equal, bound: MgfBound) -> MgfBound:
    def proof() -> Proof:
        return (fact := (yield from bound.proof())) and follows(ge(bound.value - mean), fact, step.fact)

    return MgfBound(bound.value, proof)


def choice_in(at: AtOutcome, e: Poly) -> tuple[Node, Poly, Poly] | None:
    """(a maximum or absolute value in the exponent, its weight, the rest)."""
    for atom in e.atoms():
        if atom.op in ("greatest", "abs", "max") and at.var in atom.free:
            weight, rest = divide(e, (atom,))
            if at.var not in weight.free:
                return atom, weight, rest
    return None


def _over_a_choice(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    if not (found := choice_in(at, e)) or not (instance := total_over_options(at, o.exp(e), found[0])):
        return
    atom, weight, rest = found

    def proof(value: Poly, *parts: Callable[[], Proof]) -> Proof:
        facts = [MEAN.lift(ctx, (yield from established(at.ctx, instance)))]
        for part in parts:
            facts.append((yield from part()))
        return None if None in facts else concluded(ctx, ge(value - at.mean(o.exp(e))), *filter(None, facts))

    def summed(bound: MgfBound) -> Proof:
        lifted = total.lift(ctx, (yield from bound.proof()), bound.value - at.mean(o.exp(option)))
        exchanged = swapped(ctx, MEAN, at.var, total, index, o.exp(option))
        return lifted and exchanged and combine([(1, lifted), (-1, exchanged)])

    if atom.op != "greatest":
        for y, z in zip(*(mgf_bounds(ctx, at.variable(rest + weight * x)) for x in values_of(atom)), strict=False):
            yield MgfBound(y.value + z.value, partial(proof, y.value + z.value, y.proof, z.proof))
    elif is_unfiltered(atom):
        inner, index = (total := RangeSum(atom.args[:2])).inside(ctx)
        for bound in mgf_bounds(inner, at.variable(option := rest + weight * o.apply(atom.args[3], as_poly(index)))):
            yield MgfBound(value := total.total(index, bound.value), partial(proof, value, partial(summed, bound)))


def _has_independent_terms(ctx: Context, at: AtOutcome, e: Poly) -> bool:
    """Two sums over one range are one, unless their terms are independent only sample by sample."""
    if not (found := summand(e, at.var, index := ctx.session.fresh(integer=True))):
        return False
    rows = independence(*found[:2], index, o.substitute(o.exp(found[2]), {at.var: as_poly(OUTCOME)}))
    return len(e.terms) == 1 or bool(ctx.prove(rows))


def _over_a_sum(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    probe = ctx.session.fresh(integer=True)
    if not (found := summand(e, at.var, probe)) or at.var in found[0].free | found[1].free or not has_independence(ctx):
        return
    inner, index = ctx.for_each(lo := found[0], hi := found[1])
    term = at.variable(o.substitute(found[2], {probe: as_poly(index)}))
    if not _has_independent_terms(ctx, at, e):
        return

    def proof(bound: MgfBound) -> Proof:
        each = yield from bound.proof()
        instance = ctx.instance("mgf_of_sum", a=lo, b=hi, Z=o.function(index, term), f=o.function(index, bound.value))
        each = each and follows(ge(bound.value - at.mean(o.exp(o.apply(term, as_poly(at.var))))), each)
        fact = each and with_proofs(ctx, instance, for_all(index, lo, hi, each))
        return fact and combine([(1, fact), (-1, counted(bound).fact)])

    def counted(bound: MgfBound) -> Equal:
        product = o.multiplication(lo, hi, o.function(index, bound.value))
        return simplify(among_indices(ctx), product)  # No definition is unfolded.

    yield from (MgfBound(counted(bound).poly, partial(proof, bound)) for bound in mgf_bounds(inner, term))


def _over_two_parts(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    if len(e.terms) < 2 or _has_independent_terms(ctx, at, e) or not (found := factored(ctx, at, o.exp(e))):
        return
    means = next(monomial for monomial in found[0].formula.args[0].terms if len(monomial) > 1)

    def proof(u: MgfBound, v: MgfBound) -> Proof:
        instance = ctx.instance("product_of_bounds", x=means[0], y=means[1], u=u.value, v=v.value)
        fact = yield from established(ctx, instance, (yield from u.proof()), (yield from v.proof()))
        return fact and follows(ge(u.value * v.value - at.mean(o.exp(e))), fact, found[0])

    for u, v in zip(*(mgf_bounds(ctx, exponent) for exponent in filter(None, map(exponent_of, means))), strict=False):
        yield MgfBound(u.value * v.value, partial(proof, u, v))


def _of_bounded(ctx: Context, at: AtOutcome, e: Poly) -> Iterator[MgfBound]:
    if not e.terms or any(atom.op in ("sum", "greatest") and at.var in atom.free for atom in nodes_in(e)):
        return
    rate = divide(e, tuple(atom for atom in next(iter(e.terms)) if at.var in atom.free))[0]
    rate = rate if at.var not in rate.free and exact_quotient(e, rate) else ONE
    x = exact_quotient(e, rate) or e

    def bound(name: str, *ranges: Fact, **values: Any) -> Iterator[MgfBound]:
        def proof() -> Proof:
            return established(ctx, instance, almost_surely(ctx, at, conjoin(*ranges)))

        if (instance := ctx.instance(name, **values)) and all(map(ctx.may_hold, instance.hypotheses)):
            yield MgfBound(instance.formula.args[0] + at.mean(o.exp(e)), proof)

    def between(name: str) -> Iterator[MgfBound]:
        if above and below and (name != "mgf_chord_exponent" or below[0] == ZERO):
            yield from bound(name, above[1], below[1], X=at.variable(x), x=-below[0], y=above[0], z=rate)

    above, below = (upper_bound(at.ctx, at.var, side) for side in (x, -x))
    yield from chain(between("hoeffding"), between("mgf_chord_exponent"))
    side = -1 if ctx.prove(ge(-rate)) or ctx.signs(rate) in ({-1}, {-1, 0}) else 1
    if (top := above if side > 0 else below) and 2 in degrees_spoken_of(ctx, x):
        centre = simplify(ctx, at.mean(x * side)).poly
        for name in ("bernstein", "bennett"):
            yield from bound(name, top[1], X=at.variable(x * side), y=top[0], u=centre, z=rate * side)
    yield from between("mgf_below_chord")


def has_an_mgf(term: Poly | Node) -> bool:
    return any(map(exponent_of, nodes_of(term, "E")))
