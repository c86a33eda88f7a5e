"""That an integral converges, and that a function is measurable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from derive.kernel import TRUTH, Fact, KernelError, derivative, instantiate
from derive.kernel import operators as o
from derive.kernel.formulas import disjuncts, ge, gt
from derive.kernel.integration import borel, continuous_integrand
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, variable
from derive.prover.core.cases import on_each_side
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, briefly, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.moves import lower_bounds
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.rewriting import at_value, by_shape, is_explicit, without_abs
from derive.prover.core.signs import sign
from derive.prover.core.state import Marks
from derive.prover.core.structure import divide, poly_of
from derive.prover.core.totals import IntegralOver
from derive.prover.theories.integrals.forms import HALF
from derive.prover.theories.integrals.layers import by_outcomes, mean_outside, means_in
from derive.prover.theories.integrals.orders import falling_fast
from derive.prover.theories.integrals.pieces import cuts, decided
from derive.prover.theories.integrals.rules import (
    Body,
    body_of,
    by_primitive,
    completed,
    is_empty,
    is_positive,
    known_bodies,
    linearly,
    moved,
    on_nothing,
    part,
    power_and_exponent,
    split_at,
    substituted,
    sum_outside,
)
from derive.prover.theories.integrals.values import primitive_of, with_inner_values

MAX_COMPARISONS, MAX_ESTIMATES = 3, 5
Way = Callable[[Body], Fact | None]
_COMPARING: Marks[int] = Marks()
_ANY = variable("#integrand", arity=1)


def in_some_way(ctx: Context, goal: Node, effort: int, ways: list[Way]) -> Fact | None:
    if effort not in (NORMAL, NORMAL + 1):
        return None
    ctx.session.draw_samples()
    if not ctx.may_hold(goal):
        return None
    body, work = body_of(ctx, goal), 6 * BUDGETS[effort]
    return next(filter(None, (ctx.session.within(work, way, body) for way in ways)), None)


def prove_has_integral(ctx: Context, goal: Node, effort: int) -> Fact | None:
    span, (var, f) = IntegralOver(goal.args[0]).span, goal.args[1].args
    if span and not all(span) and var not in f.free and f.value:
        return None
    ways: list[Way] = [
        _on_nothing, _within_a_known_one, _by_continuity, _of_a_known_kind, _without_filters, with_inner_totals,
        of_finite_sums, of_means, _by_corners, by_terms, _by_order_of_ends, _by_antiderivative, _by_growth,
        by_comparison, _by_pieces,
    ]  # fmt: skip
    return in_some_way(ctx, goal, effort, ways)


def _on_nothing(body: Body) -> Fact | None:
    return part(on_nothing(body), body.exists) if is_empty(body) else None


def _by_order_of_ends(body: Body) -> Fact | None:
    lo, hi = body.span
    if not (lo and hi) or briefly(body.ctx, gt(hi - lo)):
        return None
    goal = body.exists
    return on_each_side(gt(hi - lo), goal, lambda case: prove_has_integral(body.ctx.assuming(case), goal, NORMAL))


def _within_a_known_one(body: Body) -> Fact | None:
    for other, fact in known_bodies(body):
        if other.function is body.function and (found := restricted(body, other.total, fact)):
            return found
    return None


def restricted(body: Body, wider: IntegralOver, convergence: Fact | None) -> Fact | None:
    if convergence is None or wider == body.total:
        return convergence
    if not (inside := body.everywhere(wider.holding(body.x), LINEAR)):
        return None
    cut_off = o.function(body.x, o.at(_ANY, as_poly(body.x)) * o.indicator(body.total.holding(body.x)))
    try:
        product = instantiate(borel(wider.place, cut_off), {_ANY: body.function})
    except KernelError:
        return None
    measurable = completed(body.ctx, product, body.over(wider).rule("measurable_integrand", convergence))
    return body.rule("has_integral_within", convergence, inside, measurable, T=wider.place)


def by_terms(body: Body) -> Fact | None:
    """In normal form, and term by term. A known total that has some of the terms is taken out whole."""
    step = body.normal()
    zero, shapes, parts = None if step.fact is TRUTH else step.fact, by_shape(step.poly, body.x), []
    if list(shapes) == [body.f] and not any(other.total == body.total for other, _ in known_bodies(body)):
        return None
    for other, fact in known_bodies(body):
        normal = body.having(written := o.apply(other.function, as_poly(body.x))).normal().poly
        theirs = by_shape(normal, body.x)
        if other.total == body.total and theirs and theirs.keys() <= shapes.keys():
            lead = max(theirs, key=lambda shape: (shape.height, shape.key))
            weight = simplify(body.ctx, shapes[lead] * o.inverse(theirs[lead])).poly
            left = by_shape(
                simplify(body.inner, sum((c * s for s, c in shapes.items()), ZERO) - weight * normal).poly, body.x
            )
            if left.keys().isdisjoint(theirs):
                shapes, zero = left, None
                parts.append((weight, written, fact))
    # The terms that are means may converge only together, and with the constant.
    means = {shape: c for shape, c in shapes.items() if shape == ONE or means_in(body.having(shape))}
    together = body.having(sum((c * shape for shape, c in means.items()), ZERO))
    if len(means) > 1 and together.f != body.f and (exists := together.convergence()):
        shapes = {shape: c for shape, c in shapes.items() if shape not in means}
        parts.append((ONE, together.f, exists))
    for shape, weight in shapes.items():
        if shape == body.f or not (exists := body.having(shape).convergence()):
            return None
        parts.append((weight, shape, exists))
    return linearly(body, parts, zero)


def _by_continuity(body: Body) -> Fact | None:
    lo, hi = body.span
    with suppress(KernelError):
        if lo and hi:
            return with_proofs(body.ctx, continuous_integrand(body.function, lo, hi), effort=LINEAR)
    return None


def _of_a_known_kind(body: Body) -> Fact | None:
    """A power of x times a Gaussian, an exponential or a power of 1 - x, or the slope of the arctangent."""
    x, weight = as_poly(body.x), ONE
    match power_and_exponent(body):
        case (power, [_, z, y]) if power.integer and briefly(body.ctx, ge(power)):
            wider, name, values = IntegralOver.between(None, None), "gaussian_converges", {"k": power, "y": -y, "z": z}
        case (power, [_, y]) if power.terms and body.inner.prove(gt(as_poly(body.x))):
            wider, name, values = IntegralOver.between(ZERO, None), "gamma_converges", {"z": power, "y": -y}
        case (power, []) if body.span[0] == ZERO and body.span[1]:
            wider, name, values = body.total, "power_converges", {"z": power, "y": body.span[1]}
        case _ if body.span == (ZERO, ONE) and (found := body.powers()) and found.bases.keys() == {x, 1 - x}:
            wider, name, values = body.total, "beta_converges", {"y": found.bases[x], "z": found.bases[1 - x]}
            weight = ZERO if found.exponent.terms else found.scale
        case _ if body.f == o.inverse(1 + x * x):
            wider, name, values = IntegralOver.between(None, None), "arctangent_converges", {}
        case _:
            return None
    if not weight.terms or not (fact := completed(body.ctx, body.ctx.instance(name, **values))):
        return None
    standard = body.having(o.apply(fact.formula.args[1], as_poly(body.x)))
    return linearly(body, [(weight, standard.f, restricted(standard, wider, fact))])


def _by_antiderivative(body: Body) -> Fact | None:
    primitive, rest = primitive_of(body)
    if rest.terms:
        return None
    for side in (ONE, -ONE):
        signed = body.having(body.f * side)
        if briefly(body.inner, ge(signed.f)):
            return linearly(body, [(side, signed.f, part(by_primitive(signed, primitive * side), signed.exists))])
    return None


def of_means(body: Body) -> Fact | None:
    return part(by_outcomes(body), body.exists)


def _as(body: Body, step: Equal | None) -> Fact | None:
    return step and linearly(body, [(ONE, step.poly, body.having(step.poly).convergence())], step.fact)


def with_inner_totals(body: Body) -> Fact | None:
    return _as(body, with_inner_values(body))


def of_finite_sums(body: Body) -> Fact | None:
    return part(sum_outside(body), body.exists)


def _without_filters(body: Body) -> Fact | None:
    """A Gaussian, for one, converges also where a condition holds."""
    filters = tuple(atom for atom in body.f.atoms() if atom.op == "indicator")
    rest = body.having(divide(body.f, filters)[0])
    is_small = filters and len(body.f.terms) == 1 and any(atom.op == "exp" for atom in rest.f.atoms())
    found = is_small and not body.total.mass.terms and body.ctx.may_hold(rest.exists) and sign(body.inner, rest.f)
    return dominated(body, found.poly) if found else None


def _by_corners(body: Body) -> Fact | None:
    if step := decided(body):
        return _as(body, step)
    return next((part(split_at(body, point), body.exists) for point in cuts(body)), None)


def _by_growth(body: Body) -> Fact | None:
    """A continuous body that falls faster than 1/x towards each open end, once that end is moved to infinity."""
    (lo, hi), x = body.span, as_poly(body.x)
    try:
        continuous = derivative(body.f, body.x).continuous
    except KernelError:
        return None
    low, high = (end and briefly(body.ctx, at_value(continuous, body.x, end)) for end in (lo, hi))
    if not body.total.span:
        return None
    if low and high:
        return completed(body.ctx, continuous_integrand(body.function, lo, hi))
    if not low and not high:
        middle = (lo + hi) * HALF if lo and hi else lo + 1 if lo else hi - 1 if hi else ZERO
        return part(split_at(body, middle), body.exists)
    if not lo:
        return part(moved(body, -ONE, ZERO), body.exists)
    if hi:
        end, side = (lo, 1) if high else (hi, -1)
        far = IntegralOver.between(o.inverse(hi - lo), None)
        return part(substituted(body, end + o.inverse(x) * side, o.inverse((x - end) * side), far), body.exists)
    return falling_fast(body)


def _by_pieces(body: Body) -> Fact | None:
    """Apart at 0 or at 1, where powers and logarithms change their sign or their order."""
    lo, hi = body.total.span or (ZERO, ZERO)
    for point in (ZERO, ONE) if is_explicit(body.f, body.x) or any(stated_bounds(body)) else ():
        if all(is_positive(body.ctx, gap) for gap in (lo and point - lo, hi and hi - point) if gap):
            return part(split_at(body, point), body.exists)
    return None


def by_comparison(body: Body) -> Fact | None:
    depth = sum(_COMPARING.has(body.ctx, k) for k in range(MAX_COMPARISONS))
    if depth == MAX_COMPARISONS:
        return None
    deeper = body.ctx.child()
    _COMPARING.add(deeper, depth)
    for larger in dict.fromkeys(_majorants(body, depth)):
        is_hopeless = body.x not in larger.free and not body.total.mass.terms
        if larger != body.f and not is_hopeless and (found := dominated(body, larger, deeper)):
            return found
    return None


def dominated(body: Body, larger: Poly, ctx: Context | None = None) -> Fact | None:
    """The body lies between -larger and larger, which converges in the context."""
    above = body.everywhere(ge(larger - body.f))
    below = above and body.everywhere(ge(larger + body.f))
    convergence = below and (ctx or body.ctx).prove(body.having(larger).exists, NORMAL)
    return body.rule(f"{body.total.convergence}_between", above, below, convergence, g=larger)


def _majorants(body: Body, depth: int) -> Iterator[Poly]:
    """Functions that may be above the body's absolute value."""
    found, x = sign(body.inner, body.f), body.x
    yield from filter(None, [mean_outside(body)])
    yield from stated_bounds(body)
    if len(body.f.terms) == 1:
        atoms = [atom for atom in body.f.atoms() if x in atom.free]
        for atom in atoms:
            rest = divide(body.f, (atom,))[0]
            size = signed.poly if (signed := sign(body.inner, rest)) else o.absolute(rest)
            yield from (size * bound for bound in _above(body, atom))
    for other, _ in known_bodies(body) if depth == 0 else ():
        f = o.apply(other.function, as_poly(x))
        yield from (f, o.absolute(f)) if other.total == body.total and o.absolute(f) != body.f else ()
    if depth < 2 and (found or not is_explicit(body.f, x)):
        estimates = lower_bounds(body.inner, -(found.poly if found else body.f))
        yield from islice((-e.value for e in estimates), MAX_ESTIMATES)


def stated_bounds(body: Body) -> Iterator[Poly]:
    """The body, with a probability or a function in it put to what a hypothesis bounds that by."""
    body.inner.mention(body.f)
    settle(body.inner)
    for atom in (atom for atom in body.f.atoms() if atom.op in ("E", "at") and body.x in atom.free):
        weight = divide(body.f, (atom,))[0]
        for fact in list(body.inner.stated):
            claims = (case for case in disjuncts(fact.formula) if case.op in ("ge", "gt", "eq"))
            for op, q in ((claim.op, q) for claim in claims for q in without_abs(claim.args[0])):
                share, rest = divide(q, (atom,))
                if share.value and atom not in rest.atoms() and (op == "eq" or body.inner.prove(ge(-weight * share))):
                    yield body.f - weight * q * (1 / share.value)


def _above(body: Body, atom: Node) -> Iterator[Poly]:
    """Simpler terms that may be above the atom's absolute value."""
    u, lo = atom.args[0], body.span[0]
    match atom.op:
        case "max":
            signed = [found.poly for side in atom.args if (found := sign(body.inner, side))]
            yield from chain(signed, [o.absolute(u) + o.absolute(atom.args[1])])
        case "at" if body.total.mass.terms:
            yield sum((o.absolute(o.substitute(as_poly(atom), {body.x: end})) for end in body.total.span), ZERO)
        case "indicator":
            yield ONE
        case "E" if all(inner.op == "indicator" for inner in u.args[1].atoms()):
            yield ONE
        case "abs" if body.x.integer or body.total.mass.terms:
            yield u * u + 1
        case "sqrt" if u.atom is not body.x:
            yield from (u + 1, sum((o.sqrt(poly_of(m) * c) for m, c in u.terms.items()), ZERO))
        case "log" if u.atom is not body.x:
            yield from (2 * o.sqrt(u), u + o.inverse(u))
        case "log":
            yield 2 * o.sqrt(u) + (ZERO if body.inner.prove(ge(u - 1)) else 2 * o.inverse(o.sqrt(u)))
        case "exp" if body.inner.prove(ge(-u)):
            yield ONE
        case "inverse":
            for growing in (a.args[0] for a in u.atoms() if a.op == "exp" and u == as_poly(a) - 1):
                yield o.inverse(growing) if body.inner.prove(gt(growing)) else 1 - o.inverse(growing)
            if lo:
                yield o.inverse(o.substitute(u, {body.x: lo}))
            yield from (o.inverse(poly_of(m) * c) for m, c in u.terms.items() if len(u.terms) > 1 and c > 0)


def prove_measurable(ctx: Context, goal: Node, effort: int) -> Fact | None:
    body = body_of(ctx, goal)
    try:
        rule = borel(*goal.args)
    except KernelError:
        return None
    if goal not in rule.hypotheses:
        return with_proofs(ctx, rule, effort=effort)
    if effort < NORMAL:
        return None
    if fact := ctx.known.get(body.exists) or _within_a_known_one(body):
        return body.rule("measurable_integrand", fact)
    return next(filter(None, (body.rule("measurable_monotone", x=side) for side in (-1, 1))), None)
