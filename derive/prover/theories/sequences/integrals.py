"""A monotone sum against an integral, for powers and logarithms of a linear function of the index."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt, ne
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly, for_all
from derive.prover.core.plans import carry_out, simplified
from derive.prover.core.rewriting import affine, applied, at_value, share_of, shifted
from derive.prover.core.shapes import leaves, put
from derive.prover.core.structure import divide
from derive.prover.theories.sequences.neighbours import aligned

HALF = o.inverse(as_poly(2))


def against_integral(ctx: Context, total: Node, above: bool) -> Iterator[Fact | None]:
    """Bounds on the sum from one side."""
    a, b, f = total.args
    i = ctx.session.fresh(integer=True)
    yield from _of_running_sum(ctx, total, above)
    if not (found := _integral(ctx, i, o.apply(f, as_poly(i)))):
        return
    integral, offset, rising = found
    if rising == above:
        yield _compared(ctx, a, b, f, o.function(i, integral), above)
        return
    # Each term is now compared with the integral before it, which the first may not have.
    behind = o.function(i, shifted(integral, i, -1))
    if ctx.prove(gt(a - 1 + offset)):
        yield _compared(ctx, a, b, f, behind, above)
    if not (first := ctx.rule("sum_split", a=a, m=a + 1, b=b, f=f)):
        yield _compared(ctx, a, b, f, o.function(i, integral - o.apply(f, as_poly(i))), above)
    elif rest := _compared(ctx, a + 1, b, f, behind, above):
        yield combine([(1, rest), (-1 if above else 1, first)])


def _of_running_sum(ctx: Context, total: Node, above: bool) -> Iterator[Fact | None]:
    """Each term is the latest step of a running sum, times a function of that sum."""
    a, b, f = total.args
    i, level = ctx.session.fresh(integer=True), ctx.session.fresh()
    term = o.apply(f, as_poly(i))
    for running in [atom for atom in leaves(term) if atom.op == "sum" and i in atom.args[1].free][:1]:
        lo, _, g = running.args
        height = put(share_of(term, o.apply(g, as_poly(i)))[0], {running: as_poly(level)})
        if height.terms and i not in height.free and (found := _integral(ctx, level, height)):
            integral = at_value(found[0], level, o.summation(lo, as_poly(i), g))
            yield _compared(ctx, a, b, f, o.function(i, integral), above)


def _compared(ctx: Context, a: Poly, b: Poly, f: Node, g: Node, above: bool) -> Fact | None:
    """The sum of f is at most, or at least, g(b) - g(a), since each term is so against its difference."""
    inner, i = ctx.for_each(a, b)
    sign = -1 if above else 1
    term, level = o.apply(f, as_poly(i)) * sign, o.apply(g, as_poly(i)) * sign
    rise = level + term - shifted(level, i, 1)
    step = carry_out([simplified(inner, ge(rise), aligned(inner, [rise])[0])], NORMAL, isolated=True)
    return step and applied(
        ctx, "telescoped", for_all(i, a, b, step), a=a, b=b, f=o.function(i, level), g=o.function(i, term)
    )


def _integral(ctx: Context, i: Node, term: Poly) -> tuple[Poly, Poly, bool] | None:
    """(an antiderivative, x, whether the term rises), for a function of i + x."""
    if term.atom and term.atom.op == "log" and (line := affine(term.atom.args[0], i)) and line[0] == ONE:
        return term.atom.args[0] * term - as_poly(i), line[1], True
    if not (power := _as_power(i, term)):
        return None
    x, y = power
    if y == -ONE:
        line = affine(o.inverse(term), i)
        return line and (o.log(as_poly(i) + x) * o.inverse(line[0]), x, False)
    falling = briefly(ctx, ge(-y))
    if not briefly(ctx, ne(y + 1)) or not (falling or briefly(ctx, ge(y))):
        return None
    return (as_poly(i) + x) * term * o.inverse(y + 1), x, not falling


def _as_power(i: Node, term: Poly) -> tuple[Poly, Poly] | None:
    """(x, y), if the term is a constant times (i + x)**y."""
    factors: list[tuple[Poly, Poly]] = []
    for atom in next(iter(term.terms)):
        if atom.op == "exp":
            for monomial, c in atom.args[0].terms.items():
                logs = [a for a in monomial if i in a.free]
                if len(logs) != 1 or logs[0].op != "log":
                    return None
                factors.append((logs[0].args[0], Poly({tuple([a for a in monomial if a is not logs[0]]): c})))
        elif atom is i or atom.op in ("sqrt", "inverse"):
            factors.append((as_poly(i), ONE) if atom is i else (atom.args[0], HALF if atom.op == "sqrt" else -ONE))
        else:
            return None
    factors = [(root, y * degree) for base, y in factors for root, degree in [_root(i, base)]]
    lines = [affine(base, i) for base, _ in factors]
    offsets = {line and line[1] * o.inverse(line[0]) for line in lines}
    return None if len(offsets) != 1 or (x := offsets.pop()) is None else (x, sum((y for _, y in factors), ZERO))


def _root(i: Node, p: Poly) -> tuple[Poly, int]:
    """(i + x, d), if p is a number times (i + x)**d, and else (p, 1)."""
    degree = max(monomial.count(i) for monomial in p.terms)
    lead, rest = divide(p, (i,) * degree)
    if degree < 2 or not lead.value:
        return p, 1
    root = as_poly(i) + divide(rest, (i,) * (degree - 1))[0] * (1 / (degree * lead.value))
    return (root, degree) if o.power(root, as_poly(degree)) * lead == p else (p, 1)
