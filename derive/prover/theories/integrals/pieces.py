"""Bodies with corners: the range is cut where an abs, a max or an indicator changes sides."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import TRUTH, Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge, negate
from derive.kernel.nodes import ONE, ZERO, Node, Poly
from derive.prover.core.context import LINEAR, NORMAL, Context, briefly
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.rewriting import affine, by_shape
from derive.prover.core.shapes import ALGEBRAIC, ELEMENTARY, outer_atoms
from derive.prover.core.structure import values_of
from derive.prover.engines.analysis.factoring import factored
from derive.prover.theories.integrals.forms import as_powers, in_factors
from derive.prover.theories.integrals.rules import Body, added, equation, pieces, split_at, vanishing

DECIDING_WORK = 4_000


def _tests(body: Body) -> list[Node]:
    """The comparisons on which the corners turn, inner ones first."""
    atoms = [atom for atom in outer_atoms(body.f, ELEMENTARY | ALGEBRAIC) if body.x in atom.free]
    tests = [
        atom.args[0] if atom.op == "indicator" else ge(values_of(atom)[0] - values_of(atom)[1])
        for atom in atoms
        if atom.op in ("abs", "max", "indicator")
    ]
    return [test for test in tests if test.op == "ge" and body.x in test.free]


def has_corners(body: Body) -> bool:
    return bool(_tests(body))


def decided(body: Body) -> Equal | None:
    """The body without those corners that lie outside the range."""
    return body.inner.cached(_decided, body) if _tests(body) else None


def _decided(_: Context, body: Body) -> Equal | None:
    inner = body.inner.child()
    for test in _tests(body):
        effort = LINEAR if affine(test.args[0], body.x) else NORMAL
        for side in (test, negate(test), ge(-test.args[0])):
            if fact := inner.session.within(DECIDING_WORK, body.inner.prove, side, effort):
                inner.add(fact)
                break
    step = in_factors(inner, body.x, body.f)
    return step if len(_tests(body.having(step.poly))) < len(_tests(body)) else None


def corners(body: Body) -> list[Poly]:
    """The points at which the body may change from one formula to another."""
    return [*dict.fromkeys(root for test in _tests(body) for root in roots(body, test.args[0]))]


def roots(body: Body, gap: Poly) -> Iterator[Poly]:
    """Where the gap may be 0: factor by factor, and by undoing the operators around the variable."""
    x = body.x
    gap = in_factors(body.inner, x, gap).poly
    if line := affine(gap, x):
        yield simplify(body.ctx, -line[1] * o.inverse(line[0])).poly
        return
    shapes = by_shape(gap, x)
    if len(shapes) == 1:
        shapes[ONE] = ZERO
    if len(shapes) != 2:
        factors = [factor for factor, _ in factored(gap).factors if x in factor.free]
        yield from (root for factor in factors if len(factors) > 1 for root in roots(body, factor))
        return
    (shape, weight), (other, opposite) = sorted(shapes.items(), key=lambda pair: (pair[0] == ONE, pair[0].key))
    level = simplify(body.ctx, -opposite * o.inverse(weight)).poly
    found = as_powers(body.inner, x, shape * o.inverse(other))
    match found and [*found.bases.items()]:
        case [] if found and level.terms:
            yield from roots(body, found.exponent - o.log(level))
        case [(base, power)] if found and not found.exponent.terms:
            level *= found.scale
            level = o.power(level, o.inverse(power)) if level.terms else level
            if base.atom and base.atom.op == "log":
                yield from roots(body, base.atom.args[0] - o.exp(level))
            elif base != shape or other != ONE:
                is_even = power.value is not None and power.value % 2 == 0
                yield from (root for side in (1, -1)[: 1 + is_even] for root in roots(body, base - level * side))


def cuts(body: Body) -> Iterator[Poly]:
    """The corners that may lie inside the range. One that may also lie beyond an end is moved to that end there."""
    lo, hi = body.span
    for point in corners(body) if body.total.span else ():
        if (lo and briefly(body.ctx, ge(lo - point))) or (hi and briefly(body.ctx, ge(point - hi))):
            continue
        if hi and not briefly(body.ctx, ge(hi - point)):
            point = -o.maximum(-point, -hi)
        yield lo + o.maximum(point - lo, ZERO) if lo and not briefly(body.ctx, ge(point - lo)) else point


def in_pieces(body: Body) -> Fact | None:
    """The integral, by those of bodies with fewer corners. It need not converge term by term."""
    if step := decided(body):
        same = equation(vanishing(body.having(body.f - step.poly), step.fact))
        return added(same, in_pieces(body.having(step.poly)) or TRUTH)
    for point in cuts(body):
        if whole := equation(split_at(body, point)):
            return added(whole, *[in_pieces(piece) or TRUTH for piece in pieces(body, point)])
    return None
