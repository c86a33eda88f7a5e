"""That a series converges, and its closed form."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context, briefly
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import simplify, solved_for
from derive.prover.core.rewriting import affine, at_value, is_explicit, shifted
from derive.prover.core.structure import divide, nodes_in, poly_of
from derive.prover.core.totals import SeriesFrom
from derive.prover.theories.integrals.cited import inverse_squares
from derive.prover.theories.integrals.convergence import (
    Way,
    by_comparison,
    by_terms,
    dominated,
    in_some_way,
    known_bodies,
)
from derive.prover.theories.integrals.layers import by_tail_sums
from derive.prover.theories.integrals.rules import Body, added, completed, equation, limit, part, restated, vanishing
from derive.prover.theories.limits.eventually import Tail
from derive.prover.theories.limits.growth import Growth
from derive.prover.theories.sequences.closed_forms import closed_form

MAX_PEELED = 12
HALF = o.inverse(as_poly(2))


def prove_summable(ctx: Context, goal: Node, effort: int) -> Fact | None:
    ways: list[Way] = [
        _from_a_known_one, _by_potential, _by_order, _by_support, _of_tails, _without_signs, by_terms, _by_an_integral,
        by_comparison, _of_means,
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
    rule = body.ctx.instance("series_below_integral", a=start, f=o.function(t, body.at(as_poly(t))))
    return completed(body.ctx, rule) if rule and body.over(SeriesFrom(start)).exists in rule.formula.args else None


def _by_an_integral(body: Body) -> Fact | None:
    later = body.over(SeriesFrom(start := body.total.place + 1))
    if not is_explicit(body.f, body.x) or not any(node.op == "log" for node in nodes_in(body.f)):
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
    if not is_explicit(body.f, body.x):
        return None
    tail = Tail(body.ctx)
    if not (order := Growth(tail).order(body.at(as_poly(tail.n)))):
        return None
    power = limit(body.ctx, tail.n, order.scale * o.inverse(o.log(as_poly(tail.n))))
    y = simplify(body.ctx, (1 - power.formula.args[1]) * HALF).poly if power else as_poly(2)
    if not briefly(body.ctx, gt(y - 1)):
        return None
    return body.rule("summable_by_limit", limit(body.ctx, body.x, body.f * o.exp(y * o.log(as_poly(body.x)))), y=y)


def _potential(body: Body) -> Poly | None:
    """g, if the body is written as g(i) - g(i + 1)."""
    terms = [poly_of(m) * c for m, c in body.f.terms.items()]
    for g in [*terms, *[a + b for k, a in enumerate(terms) for b in terms[:k]]] if 1 < len(terms) < 7 else ():
        if not simplify(body.inner, body.f - g + shifted(g, body.x, 1)).poly.terms:
            return g
    return None


def _by_potential(body: Body) -> Fact | None:
    return part(body.rule("series_below_potential", g=g), body.exists) if (g := _potential(body)) else None


def _support(body: Body) -> Iterator[tuple[Poly, Fact]]:
    """An index from which the terms are 0, with that fact about the series from there."""
    if not any(node.op == "indicator" and body.x in node.free for node in nodes_in(body.f)):
        return
    settle(body.ctx)
    names = {var for formula in (*body.ctx.stated, *body.ctx.universals) for var in formula.formula.free}
    sizes = sorted((var for var in names | body.function.free if var.integer and not var.args[2]), key=str)
    for stop in (as_poly(size) + k for size in sizes for k in (0, 1)):
        later = body.over(SeriesFrom(stop))
        if briefly(body.ctx, ge(stop - body.total.place)) and (fact := vanishing(later)):
            yield stop, fact


def _by_support(body: Body) -> Fact | None:
    for stop, zero in _support(body):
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
        inner.add(inner.rule("product_within", LINEAR, x=so_far, y=larger, z=atom, u=bound))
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


def whole_value(body: Body) -> Fact | None:
    """The value of a series whose terms telescope or end, and which may not converge term by term."""
    if g := _potential(body):
        ends = _limit_of(body, -g)
        return ends and body.rule("series_telescoped", body.convergence(), ends, g=-g, x=ends.formula.args[1])
    for stop, zero in _support(body):
        return added(body.rule("series_split", body.convergence(), b=stop), equation(zero))
    return None


def _limit_of(body: Body, g: Poly) -> Fact | None:
    if (found := limit(body.ctx, body.x, g)) or not is_explicit(g, body.x):
        return found or body.ctx.prove(o.BUILD["tends"](o.function(body.x, g), ZERO), NORMAL)
    return body.having(g).rule("terms_vanish", body.having(g).convergence())


def series_value(body: Body) -> Fact | None:
    """An equation that gives the series of one product in simpler terms."""
    if not is_explicit(body.f, body.x):
        return None
    return _by_partial_sums(body) or _inverse_squares(body) or _exponential(body)


def _by_partial_sums(body: Body) -> Fact | None:
    start, n = body.total.place, body.x
    total = o.summation(start, as_poly(n), body.function).atom
    if not total or total.op != "sum" or not (closed := solved_for(total, closed_form(body.inner, total))):
        return None
    fixed = Poly({m: c for m, c in closed.poly.terms.items() if not any(n in atom.free for atom in m)})
    varying = closed.poly - fixed
    if not (exists := body.convergence()) or not (ends := _limit_of(body, varying)):
        return None
    value, constant = ends.formula.args[1], body.ctx.instance("limit_constant", x=fixed)
    ends = body.rule("limit_sum", ends, constant, f=varying, g=fixed, x=value, y=fixed)
    sums = generalize(n, discharge(body.total.holding(n), closed.fact))
    return body.rule("series_value", exists, ends, sums, g=closed.poly, x=value + fixed, m=start)


def from_start(body: Body, start: Poly) -> Fact | None:
    """The series, as the one from another start and the terms between."""
    early, late = (body, body.over(SeriesFrom(start)))[:: 1 if body.ctx.prove(ge(start - body.total.place)) else -1]
    return early.rule("series_split", early.convergence(), b=late.total.place)


def _standard(body: Body, index: Poly, start: int) -> Fact | None:
    """One step towards a series in which this index is the variable itself, and runs from `start`."""
    line = affine(index, body.x)
    if not line or line[0] != ONE or not line[1].integer:
        return None
    if line[1].terms:
        return equation(body.rule("series_shift", body.convergence(), k=-line[1]))
    gap = (body.total.place - start).value
    return from_start(body, as_poly(start)) if gap and abs(gap) <= MAX_PEELED else None


def _inverse_squares(body: Body) -> Fact | None:
    below, x = o.inverse(body.f), as_poly(body.x)
    index = x + at_value(shifted(below, body.x, 1) - shifted(below, body.x, -1), body.x, 0) * HALF * HALF
    if index * index != below:
        return None
    return equation(inverse_squares()) if index == x and body.total.place == ONE else _standard(body, index, 1)


def _exponential(body: Body) -> Fact | None:
    """The sum of x**k/k!, also with factors k, which cancel one at a time."""
    factorials = [a.args[0].atom for a in body.f.atoms() if a.op == "inverse" and a.args[0].atom]
    if not (found := next((atom for atom in factorials if atom.op == "factorial"), None)):
        return None
    index, x = found.args[0], as_poly(body.x)
    rest = divide(body.f, tuple(o.inverse(as_poly(found)).atoms()))[0]
    if index != x:
        return _standard(body, index, 0)
    if (lowered := divide(rest, (body.x,))[0]).terms:
        if body.total.place != ONE:
            return _standard(body, x, 1)
        cancelled = body.having(lowered * o.inverse(o.factorial(x - 1)))
        body.inner.add(body.inner.rule("factorial_cancelled", k=x))
        return restated(body, cancelled.f)
    if body.total.place.terms:
        return _standard(body, x, 0)
    ratio = ONE
    for atom in next(iter(rest.terms), ()):
        if not (line := affine(atom.args[-1], body.x) if atom.op in ("exp", "power") else None):
            return None
        ratio *= o.exp(line[0]) if atom.op == "exp" else o.power(atom.args[0], line[0])
    ratio = simplify(body.ctx, ratio).poly
    return restated(
        body,
        at_value(rest, body.x, 0) * o.power(ratio, x) * o.inverse(o.factorial(x)),
        at_value(rest, body.x, 0),
        body.ctx.instance("exponential_series", x=ratio),
    )
