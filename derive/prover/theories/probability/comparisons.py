"""That a variable is integrable, as the hypotheses put it between two that are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import LINEAR, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import replaced, simplified_fact, solved_for
from derive.prover.core.outcomes import AtOutcome, almost_surely, usual_outcome
from derive.prover.core.rewriting import by_random_factor, exact_quotient, without_abs
from derive.prover.core.signs import multiplied
from derive.prover.core.simplex import follows
from derive.prover.core.structure import has_draw
from derive.prover.theories.probability.choices import shape_of

MAX_WORK, MAX_PLANS = 2_000, 4


def shown_integrable(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    return ctx.prove(o.integrable(at.variable(p)))


def _bounds_on(at: AtOutcome, p: Poly, side: int) -> Iterator[tuple[Poly, Fact]]:
    """(b, that side*(b - p) is at least 0), by a hypothesis at the outcome or by the sign."""
    at.ctx.mention(p)
    settle(at.ctx)
    if found := at.ctx.prove(ge(p * -side)):
        yield ZERO, found
    stated = [fact for fact in at.ctx.stated if fact.formula.op != "or" and not p.free.isdisjoint(fact.formula.free)]
    sides = (q for fact in stated if fact.formula.op == "ge" for q in without_abs(fact.formula.args[0])[1:])
    unwrapped = (at.ctx.prove(ge(q), LINEAR) for q in sides if shared_part(at, q, p).terms)
    for fact in chain(stated, filter(None, unwrapped)):
        q = fact.formula.args[0]
        if not (moving := shared_part(at, q, p)).terms:
            continue
        (term, ours), *_ = by_random_factor(at.var, p).items()
        ratio = exact_quotient(p, moving) or ours * o.inverse(by_random_factor(at.var, moving).get(term, ZERO))
        if at.var in ratio.free or not ratio.terms:
            continue
        if not (scaled := multiplied(at.ctx, ratio * -side, fact)):
            continue
        if any(atom.op == "inverse" for atom in (ratio * q).atoms()):
            scaled = simplified_fact(at.ctx, scaled)
        if scaled.formula.args and not shared_part(at, bound := p + scaled.formula.args[0] * side, p).terms:
            yield bound, scaled


def shared_part(at: AtOutcome, q: Poly, p: Poly) -> Poly:
    wanted = by_random_factor(at.var, p)
    return linear((1, weight * term) for term, weight in by_random_factor(at.var, q).items() if term in wanted)


def integrable_by_comparisons(ctx: Context, at: AtOutcome, p: Poly) -> Fact | None:
    """Between two integrable variables, or equal to one, by the hypotheses."""
    usual = usual_outcome(ctx)
    sides = [list(islice(_bounds_on(usual, p, side), MAX_PLANS)) for side in (-1, 1)]
    for atom in p.atoms() if len(next(iter(p.terms))) > 1 and usual.events else ():
        for step in filter(None, (solved_for(atom, fact) for fact in usual.ctx.stated if not usual.is_sure(fact))):
            if has_draw(step.poly) and not has_draw(atom):
                equal = replaced(ctx, partial(o.apply, shape_of(ctx, p, atom)), as_poly(atom), step)
                sides = [[equal, *side] for side in sides]
    if not all(sides):
        return None
    ends = [next((end for end in side if shown_integrable(ctx, usual, end[0])), None) for side in sides]
    return ends[0] and ends[1] and integrable_between(ctx, usual, p, ends[0], ends[1])


def integrable_between(
    ctx: Context, at: AtOutcome, p: Poly, low: tuple[Poly, Fact], high: tuple[Poly, Fact]
) -> Fact | None:
    if not (shown_integrable(ctx, at, low[0]) and shown_integrable(ctx, at, high[0])):
        return None
    nulls = [almost_surely(ctx, at, follows(ge(q), fact)) for q, fact in ((p - low[0], low[1]), (high[0] - p, high[1]))]
    instance = ctx.instance("integrable_between", X=at.variable(p), Y=at.variable(low[0]), W=at.variable(high[0]))
    return with_proofs(ctx, instance, *nulls)


def integrable_terms(ctx: Context, lo: Poly, hi: Poly, terms: Node) -> Fact | None:
    """Each is integrable, as their sum is, if all are above or all are below something that is."""
    if fact := ctx.rule("integrable_terms", a=lo, b=hi, Z=terms):
        return fact
    inner, index = ctx.for_each(lo, hi)
    usual = usual_outcome(inner)
    term = o.apply(terms, as_poly(index), as_poly(usual.var))
    for side in (-1, 1):
        for bound, fact in islice(_bounds_on(usual, term, side), MAX_PLANS):
            if finite := ctx.session.within(MAX_WORK, shown_integrable, inner, usual, bound * -side):
                null = almost_surely(inner, usual, follows(ge((bound - term) * side), fact))
                values = {name: o.function(index, usual.variable(q * -side)) for name, q in (("Z", term), ("U", bound))}
                instance = ctx.instance("integrable_terms_above", a=lo, b=hi, **values)
                return null and with_proofs(ctx, instance, *[for_all(index, lo, hi, each) for each in (finite, null)])
    return None
