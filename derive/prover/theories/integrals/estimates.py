"""Comparisons that hold integrals or series: closed forms first, and then one bound at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from derive.kernel import TRUTH, Fact, KernelError, derivative
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, gt, ne
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.cases import on_each_side
from derive.prover.core.context import BUDGETS, NORMAL, Context, briefly
from derive.prover.core.moves import Estimate, at_hand, cancelled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.plans import cancelling, rewritten
from derive.prover.core.rewriting import affine, at_value, divided, first_of, is_explicit
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.signs import sign
from derive.prover.core.state import Marks
from derive.prover.core.structure import closed_nodes, divide, has_means, nodes_in
from derive.prover.core.totals import IntegralOver, SeriesFrom
from derive.prover.engines.termwise import by_terms
from derive.prover.theories.integrals.comparisons import (
    as_the_end_varies,
    at_the_balance,
    by_ratios,
    by_simpler_bodies,
    by_wider_ranges,
    nonnegative,
)
from derive.prover.theories.integrals.convergence import stated_bounds
from derive.prover.theories.integrals.layers import EXCHANGED, by_outcomes, by_tail_sums, means_in, tail_in
from derive.prover.theories.integrals.means import by_integrating_means, by_tail_of, knows_a_density
from derive.prover.theories.integrals.pieces import corners, has_corners, in_pieces
from derive.prover.theories.integrals.rules import (
    HALF_LINE,
    Body,
    added,
    body_of,
    by_primitive,
    comparison,
    completed,
    equation,
    known_bodies,
    limit,
    moved,
    part,
    pieces,
    split_at,
    times,
)
from derive.prover.theories.integrals.series import below_its_integral
from derive.prover.theories.integrals.series_values import from_start, whole_value
from derive.prover.theories.integrals.substitutions import substitution
from derive.prover.theories.integrals.values import (
    by_parts,
    gaussian_rate,
    in_closed_form,
    in_gaussian_tails,
    is_or_holds_one,
)

MAX_BOUNDS, MAX_BLIND_BOUNDS = 5, 3
_DEPTH: Marks[int] = Marks()
Way = Callable[[Body, int, Poly], Iterator[Fact | None]]


def _totals(ctx: Context, p: Poly) -> list[Node]:
    return [atom for atom in outer_atoms(p) if atom.op in ("integral", "series") and not ctx.is_outer(atom)]


def by_integration(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    if not any(is_or_holds_one(atom) and not ctx.is_outer(atom) for atom in outer_atoms(p)):
        return None
    ctx.session.draw_samples()
    atoms = _totals(ctx, p)
    if knows_a_density(ctx) and (fact := by_integrating_means(ctx, goal, effort)):
        return fact
    for atom in atoms:
        if whole := _as_a_whole(ctx, atom):
            exchanged = ctx.child()
            if not any(means_in(body_of(ctx, a)) and a not in whole.formula.args[0].atoms() for a in atoms):
                EXCHANGED.set(exchanged)
            if fact := _after(exchanged, goal, whole, atom, effort):
                return fact
    if case := next((case for atom in atoms for case in _open_cases(body_of(ctx, atom))), None):
        return on_each_side(case, goal, lambda case: ctx.assuming(case).prove(goal, effort))
    if tails := [atom for atom in atoms if any(_tails(body_of(ctx, atom)))]:
        return first_of(ctx, _attempts(ctx, goal, tails, _WAYS, effort))  # Its other parts have no value alone.
    if (step := in_closed_form(ctx, p).then(partial(in_gaussian_tails, ctx))).fact is TRUTH:
        return first_of(ctx, _attempts(ctx, goal, atoms, _WAYS, effort))
    simpler, back = rewritten(goal, step.then(partial(simplify, ctx)))

    def rewriting() -> Fact | None:
        return (fact := _further(ctx, simpler, effort)) and back(fact)

    if step.poly.height and not _totals(ctx, step.poly):  # What is left, such as a finite sum, may be no easier.
        return rewriting() or first_of(ctx, _attempts(ctx, goal, atoms, _WAYS, effort))
    if (
        not step.poly.height
        or goal.op == "eq"
        or not ctx.signs(p)
        or o.BUILD[goal.op](simplify(ctx, p).poly) is simpler
    ):
        return rewriting()
    # A closed form that leaves an integral may hide a bound which is plain as the body is written.
    as_written = partial(_attempts, ctx, goal, atoms, effort=effort, whole=True)
    return first_of(ctx, [*as_written([_from_zero, by_simpler_bodies]), rewriting, *as_written([_by_potential])])


def _attempts(
    ctx: Context, goal: Node, atoms: list[Node], ways: list[Way], effort: int, whole: bool = False
) -> list[Callable[[], Fact | None]]:
    """Each way on each total or, if `whole`, on the bodies that the statement writes."""
    depth = sum(_DEPTH.has(ctx, k) for k in range(MAX_BOUNDS))
    if depth >= (MAX_BOUNDS if ctx.signs(goal.args[0]) else MAX_BLIND_BOUNDS):
        return []
    _DEPTH.add(deeper := ctx.child(), depth)
    parts = {body_of(deeper, atom): atom for atom in atoms if atom in goal.args[0].atoms()}
    wholes = {w: atom for part, atom in parts.items() if whole for w in _wholes(part) if len(w.f.terms) > 1}
    return [partial(_by_way, goal, way, body, atom, effort) for way in ways for body, atom in (wholes or parts).items()]


def _further(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """Where samples steer, a goal that still has an explicit total is kept from the other methods, which cost more."""
    totals = _totals(ctx, goal.args[0]) if goal.args else []
    if not totals or not any(ctx.signs(as_poly(total)) for total in totals):
        return ctx.prove(goal, effort)
    if fact := ctx.prove(goal):
        return fact
    if not ctx.may_hold(goal):
        return None
    return ctx.session.once((_further, goal), by_integration, ctx, goal, effort) or ctx.session.within(
        BUDGETS[effort], by_terms, ctx, goal, effort
    )


def _wholes(body: Body) -> list[Body]:
    """The totals that are known to converge, and of which this one is a term."""
    return [other for other, _ in known_bodies(body) if body.value.atom in other.value.atoms()]


def _open_cases(body: Body) -> Iterator[Node]:
    """The order of the ends, and the signs of what an antiderivative or a corner divides by, where those are open."""
    ctx, mass = body.ctx, body.total.mass
    if mass.terms and not briefly(ctx, ge(mass)) and not briefly(ctx, ge(-mass)):
        yield gt(mass)
    if body.x.integer or not is_explicit(body.f, body.x):
        return
    atoms = (a for a in outer_atoms(body.normal().poly) if mass.terms and a.op in ("exp", "inverse", "log", "sqrt"))
    slopes = [line[0] for atom in atoms if (line := affine(atom.args[0], body.x))]
    divisors = [atom.args[0] for corner in corners(body) for atom in corner.atoms() if atom.op == "inverse"]
    for rate in (rate for rate in (*slopes, *divisors) if not briefly(ctx, eq(rate))):
        if not briefly(ctx, ne(rate)):
            yield eq(rate)
        elif rate in divisors and not briefly(ctx, gt(rate)) and not briefly(ctx, gt(-rate)):
            yield gt(rate)


def _by_way(goal: Node, way: Way, body: Body, atom: Node, effort: int) -> Fact | None:
    ctx, p = body.ctx, goal.args[0]
    if way in _FOR_POSITIVE_BODIES and body.inner.signs(body.f) - {0} == {-1}:  # A minimum is kept as a maximum.
        body = body.having(-body.f)
    share, own = (divide(q, (atom,))[0] for q in (p, body.value))
    weight = divided(share, own)
    found = sign(ctx, weight) if goal.op != "eq" else None
    side = 0 if not found else 1 if found.poly == -weight else -1
    needed = simplify(ctx, (weight * body.value - p) * o.inverse(weight)).poly
    facts = filter(None, way(body, side, needed))
    return next(filter(None, (_after(ctx, goal, fact, atom, effort) for fact in facts)), None)


def _after(ctx: Context, goal: Node, fact: Fact, atom: Node, effort: int) -> Fact | None:
    for plan in cancelling(ctx, goal, fact, as_poly(atom)):
        if proof := _further(plan.ctx, plan.goal, effort):
            return plan.finish(proof)
    return None


def by_known_totals(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """The closed forms, as a move in a chain. Where the goal has pi, a sum may be bounded by its series."""
    for atom in p.atoms() if o.PI.atom in outer_atoms(p) else ():
        if atom.op == "sum" and not ctx.is_outer(atom) and is_explicit(atom.args[2].args[1], atom.args[2].args[0]):
            body = Body.of(ctx, SeriesFrom(atom.args[0]), atom.args[2])
            closed = in_closed_form(ctx, body.value)
            if not _totals(ctx, closed.poly) and (fact := body.rule("series_above_sum", b=atom.args[1])):
                bound = at_hand(added(fact, times(-1, closed.fact)))
                yield from cancelled(ctx, p, closed.poly - as_poly(atom), as_poly(atom), bound, 0.5, "series")
    is_plain = not any(any(_tails(body_of(ctx, atom))) for atom in _totals(ctx, p))
    if is_plain and _totals(ctx, p) and (step := in_closed_form(ctx, p)).fact is not TRUTH:
        yield Estimate(step.poly, at_hand(step.fact), 0.2, "integration")


def _as_a_whole(ctx: Context, atom: Node) -> Fact | None:
    """The kernel takes a total apart term by term, but only the whole may converge."""
    body = body_of(ctx, atom)
    wholes = _wholes(body)
    if means_in(body) and not EXCHANGED.is_set(ctx):
        for whole in (*wholes, *_tails(body), body)[:1]:
            if found := by_outcomes(whole) or ((known := whole.convergence()) and by_outcomes(whole, known)):
                return equation(found)
    if atom.op == "series":
        return next(filter(None, map(whole_value, wholes)), None)
    for whole in (whole for whole in wholes if len(whole.f.terms) > 1 and is_explicit(whole.f, whole.x)):
        if has_corners(whole):
            return in_pieces(whole) if not whole.total.mass.terms else None
        if not ctx.may_hold(body.exists) or not body.convergence():
            return equation(by_parts(whole))
    return None


def _tails(body: Body) -> Iterator[Body]:
    """The weighted tail that the body is a part of, since P(X > t) is kept as 1 - P(X <= t)."""
    for mean in (inner for inner in body.f.atoms() if inner.op == "E"):
        yield from filter(tail_in, (body, body.having(divide(body.f, (mean,))[0] - body.f)))


def _by_hypotheses(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    for whole in (*_wholes(body), *_tails(body))[:1] or [body]:
        for bound in stated_bounds(whole):
            yield whole.total.lift(body.ctx, whole.inner.prove(eq(gap := bound - whole.f)), gap)
            yield nonnegative(whole.having(gap))


def _against_a_mean(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """Where the body bounds a tail at each level, its integral bounds the mean."""
    means = [atom for atom in needed.atoms() if atom.op == "E"]
    if side and body.total == HALF_LINE and len(means) == 1 and has_means(body.f):
        weight = divide(needed, (means[0],))[0]
        for tail, layers in by_tail_of(body, means[0]):
            body.ctx.add(layers)
            order = nonnegative(body.having((tail * weight - body.f) * side), NORMAL + 1)
            yield added(order, times(-weight * side, equation(layers)))


def _by_tail_sums(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    for whole in _tails(body) if body.x.integer else ():
        for name in ("tail_sum_below_mean", "tail_sum_above_mean"):
            yield comparison(by_tail_sums(whole, name))


# Each way yields facts about the total. `side` is 1 for an upper bound, -1 for a lower one, and 0 for an equation.
# `needed` is the value at which the goal would be tight.


def _against_others(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """Bring the total to the range of another, by splitting one of them or by substitution."""
    ctx = body.ctx
    for other in (body_of(ctx, atom) for atom in _totals(ctx, needed) if atom.op == body.total.op):
        if body.x.integer:
            gap = other.total.place - body.total.place
            if gap.terms and other.function is not body.function and gap.leading() > 0:
                yield equation(body.rule("series_shift", body.convergence(), k=-gap))
            yield from_start(body, other.total.place) if gap.terms and ctx.prove(ge(gap)) else None
        elif body.total.span and other.total.span:
            if other.function is not body.function:
                yield from (equation(moved(body, *line)) for line in _lines(body, other))
            yield from (equation(split_at(body, end)) for end in other.total.span if end)
    for total in closed_nodes(needed, "sum") if body.x.integer and side < 0 else ():
        yield body.rule("series_above_sum", body.convergence(), b=total.args[1])


def _by_substitution(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    if not body.x.integer and _totals(body.ctx, needed) and (change := substitution(body)):
        yield equation(change.proof())


def _from_zero(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """Shifted to start at 0, where that leaves fewer terms."""
    if not body.x.integer and (lo := body.span[0]) and len(body.at(as_poly(body.x) + lo).terms) < len(body.f.terms):
        yield equation(moved(body, ONE, lo))


def _lines(body: Body, other: Body) -> Iterator[tuple[Poly, Poly]]:
    """The (scale, shift) that may take the other integral's variable to this one's."""
    (a, b), (c, d) = body.total.span, other.total.span
    if a and b and c and d:
        scale = simplify(body.ctx, (b - a) * o.inverse(d - c)).poly
        lines = [(scale, a - scale * c), (-scale, b + scale * c)]
    else:
        ratios = [a * o.inverse(c)] if a and c and a.terms and c.terms else []
        y, z = gaussian_rate(body), gaussian_rate(other)
        ratios += [o.sqrt(z * o.inverse(y))] if y and z else []
        inner = [atom.args[-1] for atom in other.f.atoms() if atom.op == "at"]
        lines = (
            [(ratio, ZERO) for ratio in ratios]
            + [(ONE, a - c) for _ in "1" if a and c]
            + [(-ONE, ZERO)] * (not a or not c)
        )
        lines += [line for u in inner if (line := affine(u, other.x))]
    normal = [tuple(simplify(body.ctx, p).poly for p in line) for line in lines]
    yield from ((scale, shift) for scale, shift in dict.fromkeys(normal) if (scale, shift) != (ONE, ZERO))


def _gaussian_tails(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    lo, hi = (not body.x.integer and body.total.span) or (None, None)
    if lo and not hi and side and (y := gaussian_rate(body)):
        names = ("mills_above", "gaussian_tail_above") if side > 0 else ("mills_below",)
        yield from (body.ctx.rule(name, NORMAL, y=y, z=lo) for name in names)
        yield equation(split_at(body.over(HALF_LINE), lo))


def _by_branches(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """A maximum is above each branch. They are changed where they cross, which then needs no proof."""
    largest = body.f.atom
    if side < 0 and largest and largest.op == "max" and not body.x.integer:
        for point in corners(body):
            for branches in (largest.args, largest.args[::-1]) if (whole := equation(split_at(body, point))) else ():
                gaps = [
                    piece.having(piece.f - at_value(branch, body.x, as_poly(piece.x)))
                    for piece, branch in zip(pieces(body, point), branches, strict=True)
                ]
                yield added(whole, *map(nonnegative, gaps))


def _by_tangent(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """Jensen's inequality for a root or a logarithm, against the other factors as a weight."""
    for atom in body.f.atoms() if side > 0 else ():
        if atom.op in ("sqrt", "log") and body.x in atom.free:
            weight, u = divide(body.f, (atom,))[0], atom.args[0]
            mass, moment = (in_closed_form(body.ctx, body.having(f).value).poly for f in (weight, weight * u))
            mean = simplify(body.ctx, moment * o.inverse(mass)).poly
            if not _totals(body.ctx, mean) and body.ctx.prove(gt(mean), NORMAL):
                inner = body.inner.child()
                inner.add(body.ctx.prove(gt(mean), NORMAL))
                if tangent := inner.rule(f"{atom.op}_tangent_at", NORMAL, x=u, y=mean):
                    inner.add(tangent)
                    gap = weight * tangent.formula.args[0]
                    yield body.total.lift(body.ctx, inner.prove(ge(gap), NORMAL), gap)


def _potentials(body: Body, end: Poly, needed: Poly) -> list[Poly]:
    """Functions that have the needed value at this end: that value as the end varies, and a multiple of the body."""
    return [*as_the_end_varies(body, end, needed), simplify(body.ctx, needed * o.inverse(body.at(end))).poly * body.f]


def _by_potential(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """The bound is the total of its own derivative, or of its own differences, and that is compared with the body."""
    if not side or _totals(body.ctx, needed) or not is_explicit(body.f, body.x):
        return
    if body.x.integer:
        for g in _potentials(body, body.total.place, needed):
            if side > 0:
                fact = body.rule("series_below_potential", g=g)
                yield fact and part(fact, ge(at_value(g, body.x, body.total.place) - body.value))
            else:
                yield body.rule("series_above_potential", body.convergence(), limit(body.ctx, body.x, g), g=g)
        return
    for end, direction in zip(body.total.span or (), (-1, 1), strict=False):
        for g in _potentials(body, end, needed) if end else ():
            yield against_primitive(body, g * direction, side)


def against_primitive(body: Body, primitive: Poly, side: int) -> Fact | None:
    try:
        slope = body.having(simplify(body.inner, derivative(primitive, body.x).value).poly)
    except KernelError:
        return None
    gap = body.having((slope.f - body.f) * side)
    if not (order := body.inner.prove(ge(gap.f), NORMAL)):
        return None
    exact = by_primitive(slope, primitive) or (
        (exists := slope.convergence()) and by_primitive(slope, primitive, exists)
    )
    if not exact:
        return None
    known = body.ctx.child()
    known.add(exact)
    premises = body.total.throughout(body.x, order), known.prove(gap.exists, NORMAL)
    return added(gap.rule("integral_nonnegative", *premises), times(-side, equation(exact)))


def _by_integral_test(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    """For falling terms: at once, and with the first terms kept as they are."""
    is_discrete = any(node.op in ("factorial", "comb") and body.x in node.free for node in nodes_in(body.f))
    if not body.x.integer or not side or is_discrete or not is_explicit(body.f, body.x):
        return
    t = body.ctx.session.fresh()
    real = o.function(t, body.at(as_poly(t)))
    for kept in (0, 1, 2) if body.total.place.value is not None else (0, 1):
        start = body.total.place + kept
        first = from_start(body, start) if kept else TRUTH
        if side > 0:
            yield added(times(-1, first), comparison(below_its_integral(body, start)))
        elif not kept:
            tail = Body.of(body.inner, IntegralOver.between(as_poly(body.x), None), real)
            closed = in_closed_form(body.inner, tail.value)
            proofs = body.total.throughout(body.x, closed.fact), limit(body.ctx, body.x, closed.poly)
            rule = body.ctx.instance("series_above_integral", a=start, f=real, g=o.function(body.x, closed.poly))
            yield completed(body.ctx, rule, *proofs)


def _by_partial_sums(body: Body, side: int, needed: Poly) -> Iterator[Fact | None]:
    if body.x.integer and side > 0 and not _totals(body.ctx, needed):
        sums = body.everywhere(ge(needed - o.summation(body.total.place, as_poly(body.x), body.function)), NORMAL + 1)
        yield body.rule("series_at_most", sums, sums and body.convergence(), x=needed, m=body.total.place)
    if body.x.integer and side < 0:
        yield body.rule("series_above_sum", body.convergence(), b=body.total.place + 1)


_WAYS: list[Way] = [
    _against_others, _by_hypotheses, _by_tail_sums, _by_substitution, _gaussian_tails, _by_branches, by_ratios,
    _by_tangent, _by_integral_test, by_simpler_bodies, by_wider_ranges, _by_potential, at_the_balance, _against_a_mean,
    _by_partial_sums,
]  # fmt: skip
_FOR_POSITIVE_BODIES = {by_ratios, _by_integral_test, by_wider_ranges, _by_potential, _by_partial_sums}
