"""The supremum of a formula, from a guess at where it is reached. The guess is then proved.

Over numbers, that is where the slope is 0, a kink, or an end of the set. It stops at a slope with more than two kinds
of term. Over vectors, the formula is linear but for a multiple of the squared norm, and the set is a ball.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive.kernel import Fact, KernelError, choose, derivative, discharge, generalize, split
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, conjuncts, eq, ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import BUDGETS, NORMAL, Context, kept, opened, with_proofs
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.rewriting import affine, at_value, by_shape, learned, without_abs, witnessed
from derive.prover.core.shapes import put
from derive.prover.core.state import Memo
from derive.prover.core.structure import closed_nodes, divide, has, nodes_in, nodes_of, root_in, varying_part
from derive.prover.core.totals import RangeSum, over
from derive.prover.theories.extrema.suprema import as_a_bound

MAX_TRIES = 3
_TRIES: Memo[tuple[Node, Node], int] = Memo()
_UNDONE: dict[str, Callable[[Poly], Poly]] = {"inverse": o.inverse, "sqrt": lambda x: x * x, "exp": o.log, "log": o.exp}


class Peak(NamedTuple):
    """A function may be greatest at one of two points, and have this level there."""

    first: Poly
    second: Poly
    level: Poly
    # Lemmas by which it is a bound, and is reached, where the prover would be slow to see that.
    bounding: Fact | None = None
    reaching: Fact | None = None


def of_sup(ctx: Context, members: Node, f: Node) -> Fact | None:
    return kept(ctx, (of_sup, members, f), _attained, ctx, members, f) if _is_a_formula(f) else None


def _attained(ctx: Context, members: Node, f: Node) -> Fact | None:
    """Each context that holds the supremum asks for its normal form, and few know more than the first ones."""
    tries = _TRIES.of(ctx.session)
    tries[members, f] = tries.get((members, f), 0) + 1
    found = ctx.cached(_peak, members, f) if tries[members, f] <= MAX_TRIES else None
    if not found:
        return None
    (y, z, x, _, reached), inner = found[0], ctx.child()
    for fact in split(proved) if (proved := with_proofs(ctx, reached)) else ():
        learned(inner, [fact, simplified_fact(ctx, fact)])
    return with_proofs(inner, ctx.instance("sup_attained", S=members, f=f, x=x, y=y, z=z), found[1], effort=NORMAL)


def bounded_by_a_peak(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """A goal of the form "for some b, f(t) <= b for every member t", which says that a supremum is defined."""
    if effort != NORMAL or not (shape := as_a_bound(ctx, goal)):
        return None
    f = o.function(shape.var, as_poly(shape.bound) - shape.claim.args[0])
    if shape.bound in f.free or not _is_a_formula(f):
        return None
    if found := ctx.cached(_peak, members := o.function(shape.var, shape.guard), f):
        return witnessed(goal, found[0].level, found[1])
    for level in (*_claimed_levels(ctx, o.BUILD["sup"](members, f).atom), ZERO):
        if fact := _bounded(ctx, shape.var, shape.guard, at_value(shape.claim, shape.bound, level)):
            return witnessed(goal, level, fact)
    return None


def _claimed_levels(ctx: Context, supremum: Node) -> list[Poly]:
    """What the claim itself says that the supremum is at most."""
    sides = [part.args[0] for part in conjuncts(ctx.session.claim) if part.op in ("ge", "gt", "eq")]
    return [root_in(p, supremum) for p in sides if (supremum,) in p.terms and len(nodes_of(p, "sup")) == 1]


def _is_a_formula(f: Node) -> bool:
    """A function that is only named has no peak to guess."""
    var, value = f.args
    return not any(var in node.free for node in nodes_of(value, "at", "sup"))


def _peak(ctx: Context, members: Node, f: Node) -> tuple[Peak, Fact] | None:
    """The first guess that no member passes, with the proof of that."""
    var, value = opened(ctx, f)
    guard = o.apply(members, as_poly(var))
    for peak in _guesses(ctx, var, value, guard):
        if fact := kept(
            ctx, (members, f, peak.level), _bounded, ctx, var, guard, ge(peak.level - value), peak.bounding
        ):
            return peak, fact
    return None


def _bounded(ctx: Context, var: Node, guard: Node, claim: Node, reason: Fact | None = None) -> Fact | None:
    inner = ctx.assuming(guard)
    inner.add(with_proofs(inner, reason))
    fact = ctx.session.within(2 * BUDGETS[NORMAL], inner.prove, claim, NORMAL)
    return fact and generalize(var, discharge(guard, fact))


def _guesses(ctx: Context, var: Node, value: Poly, guard: Node) -> Iterator[Peak]:
    limits = [part.args[0] for part in conjuncts(guard) if part.op in ("ge", "eq")]
    if has(value, "coordinate"):
        yield from _among_vectors(ctx, var, value, limits)
        return
    kinks = filter(None, (affine(node.args[0], var) for node in closed_nodes(value, "abs")))
    for point in filter(None, [_stationary(ctx.assuming(guard), var, value), *[-b * o.inverse(a) for a, b in kinks]]):
        if ctx.prove(at_value(guard, var, point), NORMAL):
            yield Peak(point, point, simplify(ctx, at_value(value, var, point)).poly)
    lines = (affine(side, var) for limit in limits for side in without_abs(limit))
    if ends := [-offset * o.inverse(slope) for slope, offset in filter(None, lines)]:
        yield Peak(ends[0], ends[-1], o.maximum(at_value(value, var, ends[0]), at_value(value, var, ends[-1])))


def _stationary(ctx: Context, var: Node, value: Poly) -> Poly | None:
    try:
        slope = simplify(ctx, derivative(value, var).value).poly
    except KernelError:
        return None
    for divisor in [atom for atom in slope.atoms() if atom.op == "inverse" and var in atom.free]:
        cleared = ZERO
        while slope.terms:  # As by Horner, from the lowest power of the inverse.
            slope, rest = divide(slope, (divisor,))
            cleared = cleared * divisor.args[0] + rest
        slope = cleared
    if len(shapes := by_shape(slope, var)) != 2:
        return None
    (first, a), (second, b) = shapes.items()
    powers = Counter[Poly]()
    for atom in next(iter((first * o.inverse(second)).terms)):
        powers[atom.args[0] if atom.op == "inverse" else as_poly(atom)] += -1 if atom.op == "inverse" else 1
    match [(base, count) for base, count in powers.items() if count]:
        case [(base, count)]:
            level = -b * o.inverse(a) if count > 0 else -a * o.inverse(b)
            return _solved(var, base, o.power(level, o.inverse(as_poly(abs(count)))))
    return None


def _solved(var: Node, p: Poly, level: Poly) -> Poly | None:
    """The value of the variable at which p has this level."""
    if line := affine(p, var):
        return (level - line[1]) * o.inverse(line[0])
    return _solved(var, p.atom.args[0], _UNDONE[p.atom.op](level)) if p.atom and p.atom.op in _UNDONE else None


def _runs_over(total: Node, code: Node) -> bool:
    """Whether the sum is over the vector's coordinates."""
    return o.coordinate(as_poly(code), as_poly(total.args[2].args[0])).atom in nodes_in(total)


def _at_index(ctx: Context, code: Node, p: Poly, i: Node) -> Poly:
    """With only the term at i of each sum over the vector's coordinates."""
    terms = {}
    for total in (atom for atom in p.atoms() if atom.op == "sum" and code in atom.free):
        var, body = opened(ctx, total.args[2])
        inside = _at_index(ctx, code, body, i)
        terms[total] = at_value(inside, var, as_poly(i)) if _runs_over(total, code) else over(total).total(var, inside)
    return put(p, terms)


def _among_vectors(ctx: Context, code: Node, value: Poly, limits: list[Poly]) -> Iterator[Peak]:
    sums = {RangeSum(total.args[:2]) for total in nodes_of(value, "sum") if _runs_over(total, code)}
    if len(sums) != 1:
        return
    total, i = sums.pop(), ctx.session.fresh(integer=True)
    entry, every = o.coordinate(as_poly(code), as_poly(i)), o.function(i, TRUE)
    (lo, hi), squares = total.ends, total.total(i, entry * entry)
    shapes = by_shape(varying_part(value, code), code)
    curvature = shapes.pop(squares, ZERO) + shapes.pop(o.sqrt(squares) * o.sqrt(squares), ZERO)
    line = linear((1, shape * weight) for shape, weight in shapes.items())
    line = put(line, {atom: atom.args[0] for atom in line.atoms() if atom.op == "abs" and code in atom.free})
    slope, rest = divide(_at_index(ctx, code, line, i), (*entry.atoms(),))
    if rest.terms or code in slope.free:
        return

    def peak(best: Poly, height: Poly, **reasons: Fact | None) -> Peak:
        point = o.BUILD["vector"](o.function(i, best))
        return Peak(point, point, height + value - varying_part(value, code), **reasons)

    def largest(p: Poly) -> Poly:
        return o.greatest(lo, hi, every, o.function(i, o.absolute(p)))

    length, signs = total.total(i, slope * slope), o.indicator(ge(slope)) * 2 - 1
    if curvature.terms:
        yield peak(-slope * o.inverse(curvature * 2), -length * o.inverse(curvature * 4))
    for limit in limits:
        if len(weights := by_shape(varying_part(limit, code), code)) != 1:
            continue
        ((size, weight),) = weights.items()
        radius = size - limit * o.inverse(weight)
        if size in (squares, o.sqrt(squares) * o.sqrt(squares)):
            size, radius = o.sqrt(squares), o.sqrt(radius)
        if size == o.sqrt(squares):
            rescaled = ctx.instance("rescaled_to_radius", x=radius, y=length)
            yield peak(radius * slope * o.inverse(o.sqrt(length)), radius * o.sqrt(length), reaching=rescaled)
        elif size == largest(entry):
            yield peak(radius * signs, radius * total.total(i, o.absolute(slope)))
        elif size == total.total(i, o.absolute(entry)):
            sizes = o.function(i, o.absolute(slope))
            if attained := ctx.rule("max_attained", a=lo, b=hi, j=lo, S=every, f=sizes):
                ctx.add(attained)
                best = radius * signs * o.indicator(eq(as_poly(i) - choose(attained)[0]))
                hoelder = ctx.instance(
                    "hoelder_in_ball", a=lo, b=hi, x=radius, f=o.function(i, entry), g=o.function(i, slope)
                )
                yield peak(best, radius * largest(slope), bounding=hoelder)
