"""That a series converges."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context
from derive.prover.core.rewriting import at_value, is_explicit, shifted
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.structure import divide, has
from derive.prover.core.totals import IntegralOver, SeriesFrom
from derive.prover.theories.integrals.convergence import (
    Way,
    by_comparison,
    by_terms,
    dominated,
    in_some_way,
    of_finite_sums,
    of_means,
    with_inner_totals,
)
from derive.prover.theories.integrals.forms import HALF
from derive.prover.theories.integrals.layers import by_tail_sums
from derive.prover.theories.integrals.orders import outrun_power
from derive.prover.theories.integrals.ratios import ratio_of
from derive.prover.theories.integrals.rules import Body, completed, known_bodies, limit, part
from derive.prover.theories.integrals.series_values import potential, supports


def prove_summable(ctx: Context, goal: Node, effort: int) -> Fact | None:
    ways: list[Way] = [
        _from_a_known_one, _by_potential, _by_order, _by_ratio, _by_support, _of_tails, with_inner_totals, by_terms,
        of_finite_sums,
        of_means, _without_signs, _by_an_integral, _of_means, by_comparison,
    ]  # fmt: skip
    return in_some_way(ctx, goal, effort, ways)


def _of_tails(body: Body) -> Fact | None:
    return part(by_tail_sums(body, "tail_sum_below_mean"), body.exists)


def _of_means(body: Body) -> Fact | None:
    means = [atom for atom in body.f.atoms() if atom.op == "E"]
    if len(body.f.terms) != 1 or len(means) != 1:
        return None
    term = divide(body.f, (means[0],))[0] * o.apply(means[0].args[0], as_poly(OUTCOME))
    members = o.function(body.x, o.function(OUTCOME, term))
    return completed(body.ctx, body.ctx.instance("summable_means", a=body.total.place, Z=members))


def below_its_integral(body: Body, start: Poly) -> Fact | None:
    """For falling terms: the series from `start` converges, and is at most the integral from one before."""
    t = body.ctx.session.fresh()
    real = Body.of(body.ctx, IntegralOver.between(start - 1, None), o.function(t, body.at(as_poly(t))))
    rule = body.ctx.instance("series_below_integral", a=start, f=real.function)
    if not rule or body.over(SeriesFrom(start)).exists not in rule.formula.args:
        return None
    return completed(body.ctx, rule, _falling(real))


def _falling(body: Body) -> Fact | None:
    """That the body never rises. The branches of a maximum are compared one by one."""
    later = Body.of(body.inner, IntegralOver.between(as_poly(body.x), None), body.function)
    branches = (u for atom in outer_atoms(body.f) if atom.op == "max" for u in atom.args if body.x in u.free)
    for gap in (u - at_value(u, body.x, as_poly(later.x)) for u in branches):
        later.inner.add(later.inner.prove(ge(gap), NORMAL) or later.inner.prove(ge(-gap), NORMAL))
    return body.total.throughout(body.x, later.everywhere(ge(body.f - later.f)))


def _by_an_integral(body: Body) -> Fact | None:
    later = body.over(SeriesFrom(start := body.total.place + 1))
    if not is_explicit(body.f, body.x) or not has(body.f, "log"):
        return None
    return body.rule("summable_earlier", part(below_its_integral(body, start), later.exists), b=start)


def _from_a_known_one(body: Body) -> Fact | None:
    for other, fact in known_bodies(body):
        if other.function is body.function:
            return body.rule("summable_earlier", fact, b=other.total.place)
        gap = other.total.place - body.total.place
        for k in (k for k in (gap, ONE, -ONE) if o.function(other.x, shifted(other.f, other.x, k)) is body.function):
            start = other.total.place - k
            moved = part(other.rule("series_shift", fact, k=k), body.over(SeriesFrom(start)).exists)
            return body.rule("summable_earlier", moved, b=start)
    return None


def _by_order(body: Body) -> Fact | None:
    """The terms fall faster than some power below -1."""
    if not is_explicit(body.f, body.x) or not (y := outrun_power(body.ctx, body.x, body.f)):
        return None
    return body.rule("summable_by_limit", limit(body.ctx, body.x, body.f * o.exp(y * o.log(as_poly(body.x)))), y=y)


def _by_ratio(body: Body) -> Fact | None:
    later = body.over(SeriesFrom(start := body.total.place + 2))
    if not (found := ratio_of(later)) or not (ends := limit(body.ctx, later.x, found.ratio)):
        return None
    steps = later.total.throughout(later.x, found.fact)
    fact = later.rule("summable_by_ratio", steps, ends, q=found.ratio, x=ends.formula.args[1])
    return body.rule("summable_earlier", fact, b=start)


def _by_potential(body: Body) -> Fact | None:
    return part(body.rule("series_below_potential", g=g), body.exists) if (g := potential(body)) else None


def _by_support(body: Body) -> Fact | None:
    for stop, zero in supports(body):
        return body.rule("summable_earlier", part(zero, body.over(SeriesFrom(stop)).exists), b=stop)
    return None


def _without_signs(body: Body) -> Fact | None:
    """A power of a base that may be 0 or negative, and a factorial, give way to exponentials."""
    later = body.over(SeriesFrom(start := body.total.place + 2))
    atoms = next(iter(later.f.terms)) if len(later.f.terms) == 1 else ()
    if not any(bounds := [_exponential_bound(later, atom) for atom in atoms]):
        return None
    inner = later.inner.child()
    so_far = as_poly(next(iter(later.f.terms.values())))
    larger = o.absolute(so_far)
    for atom, found in zip(map(as_poly, atoms), bounds, strict=True):
        bound, fact = found or (atom if inner.prove(ge(atom)) else o.absolute(atom), None)
        inner.add(fact)
        inner.add(inner.rule("magnitude_of_product", LINEAR, x=so_far, u=larger, y=atom, v=bound))
        so_far, larger = so_far * atom, larger * bound
    return body.rule("summable_earlier", dominated(later._replace(inner=inner), larger), b=start)


def _exponential_bound(body: Body, atom: Node) -> tuple[Poly, Fact | None] | None:
    base = atom.args[0]
    if atom.op == "power" and body.x not in base.free and atom.args[1].integer and not body.ctx.prove(gt(base)):
        if not (small := body.ctx.prove(gt(1 - o.absolute(base)), NORMAL)) and body.ctx.prove(ge(base), LINEAR):
            body.ctx.add(body.ctx.prove(gt(1 - base), NORMAL))
            small = body.ctx.prove(gt(1 - o.absolute(base)), NORMAL)
        body.ctx.add(small)
        rate = o.log((o.absolute(base) + 1) * (HALF if small else ONE))
        return o.exp(atom.args[1] * rate), body.inner.rule("power_within", NORMAL, x=base, y=rate, k=atom.args[1])
    if atom.op == "inverse" and base.atom and base.atom.op == "factorial":
        k = base.atom.args[0]
        return o.exp(k - k * o.log(k)), body.inner.rule("inverse_factorial_below", LINEAR, k=k)
    return None
