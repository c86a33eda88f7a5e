"""An equation that gives a series in closed form, or in terms of simpler series."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact, discharge, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import NORMAL, briefly
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import simplify, solved_for
from derive.prover.core.rewriting import affine, at_value, by_shape, is_explicit, shifted
from derive.prover.core.structure import divide, nodes_in, poly_of, terms_of, varying_part
from derive.prover.core.totals import SeriesFrom
from derive.prover.theories.integrals.antiderivatives import partial_fractions
from derive.prover.theories.integrals.forms import HALF
from derive.prover.theories.integrals.pieces import corners
from derive.prover.theories.integrals.rules import Body, added, by_lemma, equation, identity, limit, times, vanishing
from derive.prover.theories.sequences.closed_forms import closed_form

MAX_PEELED = 12


def potential(body: Body) -> Poly | None:
    """g, if the body is written as g(i) - g(i + 1)."""
    terms = terms_of(body.f)
    for g in [*terms, *[a + b for k, a in enumerate(terms) for b in terms[:k]]] if 1 < len(terms) < 7 else ():
        if not simplify(body.inner, body.f - g + shifted(g, body.x, 1)).poly.terms:
            return g
    return None


def supports(body: Body) -> Iterator[tuple[Poly, Fact]]:
    """An index from which the terms are 0, with that fact about the series from there."""
    if not any(node.op == "indicator" and body.x in node.free for node in nodes_in(body.f)):
        return
    settle(body.ctx)
    names = {var for formula in (*body.ctx.stated, *body.ctx.universals) for var in formula.formula.free}
    sizes = sorted((var for var in names | body.function.free if var.integer and not var.args[2]), key=str)
    start, stops = body.total.place, [o.floor(corner) + 1 for corner in corners(body)]
    stops = [stop if briefly(body.ctx, ge(stop - start)) else o.maximum(stop, start) for stop in stops]
    for stop in (*stops, *[as_poly(size) + k for size in sizes for k in (0, 1)]):
        later = body.over(SeriesFrom(stop))
        if briefly(body.ctx, ge(stop - start)) and (fact := vanishing(later)):
            yield stop, fact


def whole_value(body: Body) -> Fact | None:
    """The value of a series whose terms telescope or end, and which may not converge term by term."""
    if g := potential(body):
        ends = _limit_of(body, -g)
        return ends and body.rule("series_telescoped", body.convergence(), ends, g=-g, x=ends.formula.args[1])
    for stop, zero in supports(body):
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
    return _by_partial_sums(body) or _telescoped(body) or _inverse_squares(body) or _power_series(body)


def _by_partial_sums(body: Body) -> Fact | None:
    start, n = body.total.place, body.x
    total = o.summation(start, as_poly(n), body.function).atom
    if not total or total.op != "sum" or not (closed := solved_for(total, closed_form(body.inner, total))):
        return None
    varying = varying_part(closed.poly, n)
    fixed = closed.poly - varying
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
    """Of all the whole numbers from some start, or of the odd ones."""
    x, found = as_poly(body.x), body.powers()
    match found and not found.exponent.terms and [(affine(base, body.x), p.value) for base, p in found.bases.items()]:
        case [((slope, offset), -2)] if slope == ONE:
            name, index, start = "inverse_squares", x + offset, 1
        case [((slope, offset), -2)] if slope.value == 2:
            name, index, start = "odd_squares", x + (offset - 1) * HALF, 0
        case _:
            return None
    if index != x or body.total.place != as_poly(start):
        return _standard(body, index, start)
    return by_lemma(body, o.inverse(x * x if start else (2 * x + 1) * (2 * x + 1)), name)


def _telescoped(body: Body) -> Fact | None:
    """A quotient of polynomials whose partial fractions, taken a whole number of steps apart, cancel."""
    fractions = _in_fractions(body)
    lines = {shape: line for shape in fractions if (line := affine(o.inverse(shape), body.x))}
    if len(lines) < 2 or len(lines) != len(fractions):
        return None
    offsets = [simplify(body.ctx, line[1] * o.inverse(line[0])).poly for line in lines.values()]
    if not all((gap := offset - offsets[0]).integer and not gap.free for offset in offsets):
        return None
    g, gaps = ZERO, [int((offset - offsets[0]).value or 0) for offset in offsets]
    for (shape, weight), steps in zip(fractions.items(), gaps, strict=True):
        g += weight * linear((1, shifted(shape, body.x, -k - 1)) for k in range(min(steps - min(gaps), MAX_PEELED)))
    ends, step = limit(body.ctx, body.x, g), identity(body.inner, body.f - shifted(g, body.x, 1) + g, body.x)
    proofs = ends, body.total.throughout(body.x, step), body.convergence()
    return ends and body.rule("series_telescoped", *proofs, g=g, x=ends.formula.args[1])


def _in_fractions(body: Body) -> dict[Poly, Poly]:
    """The divisors of the body, as partial fractions."""
    left = o.product(as_poly(atom) for atom in next(iter(body.f.terms)) if atom.op == "inverse" or atom is body.x)
    return by_shape(partial_fractions(body.inner, body.x, left), body.x) if left == body.f else {}


def _power_series(body: Body) -> Fact | None:
    """A geometric sequence times the coefficients of a known series, once those are brought to their usual form."""
    x, (monomial,) = as_poly(body.x), body.f.terms
    powers = [atom for atom in monomial if _step_of(atom, body.x)]
    geometric, ratio = poly_of(tuple(powers)), o.product(_step_of(atom, body.x) or ONE for atom in powers)
    ratio, rest = simplify(body.ctx, ratio).poly, divide(body.f, tuple(powers))[0]
    first, below = at_value(geometric, body.x, 0), o.inverse(rest).atom

    def known(name: str, index: Poly, start: int, z: Poly, j: Poly, scale: Poly = first, **more: Poly) -> Fact | None:
        if index != x or body.total.place != as_poly(start):
            return _standard(body, index, start)
        return by_lemma(body, o.power(z, j) * rest, name, scale, x=z, **more)

    if below and below.op == "factorial" and (line := affine(below.args[0], body.x)) and line[0].value == 2:
        half = as_poly(line[1].terms.get((), 0) // 2)
        z = simplify(body.ctx, o.sqrt(ratio)).poly
        z = z.atom.args[0] if z.atom and z.atom.op == "abs" else z
        if line[1] == 2 * half:
            return known("cosh_series", x + half, 0, z, 2 * x)
        return known("sinh_series", x + half, 0, z, 2 * x + 1, first * o.inverse(z))
    if below and below.op == "factorial":
        return known("exponential_series", below.args[0], 0, ratio, x)
    if rest == ONE:
        return known("geometric_series", x, 0, ratio, x)
    if powers and affine(o.inverse(rest), body.x):
        return known("log_series", o.inverse(rest), 1, ratio, x)
    if rest.atom and rest.atom.op == "comb":
        n, k = rest.atom.args
        if body.x in k.free:
            return (
                _with(body, body.inner.rule("comb_symmetric", n=n, k=k), rest) if body.x not in (n - k).free else None
            )
        return known("binomial_series", n - k, 0, ratio, x, k=k)
    return _with_fewer_factors(body, rest)


def _step_of(atom: Node, i: Node) -> Poly | None:
    """The ratio, if the atom is a geometric sequence."""
    if atom.op == "abs" and (inside := atom.args[0].atom):
        return (ratio := _step_of(inside, i)) and o.absolute(ratio)
    if atom.op not in ("exp", "power") or not (line := affine(atom.args[-1], i)):
        return None
    return o.exp(line[0]) if atom.op == "exp" else None if i in atom.args[0].free else o.power(atom.args[0], line[0])


def _with(body: Body, fact: Fact | None, key: Poly) -> Fact | None:
    """The series, with this product of atoms rewritten by an equation."""
    (monomial,) = key.terms
    if not (step := solved_for(monomial, fact)):
        return None
    others = divide(body.f, monomial)[0]
    return equation(vanishing(body.having(others * (key - step.poly)), times(others, step.fact)))


def _with_fewer_factors(body: Body, rest: Poly) -> Fact | None:
    """A factor or a divisor goes into a factorial beside it, or divisors go into partial fractions."""
    x = as_poly(body.x)
    factorials = [a for a in rest.atoms() if a.op == "inverse" and a.args[0].atom and a.args[0].atom.op == "factorial"]
    for atom in (atom for atom in rest.atoms() if atom.op == "comb" and factorials):
        return _with(body, body.inner.rule("comb_quotient", n=atom.args[0], k=atom.args[1]), as_poly(atom))
    for atom in factorials[:1]:
        index = atom.args[0].atom.args[0]
        if o.inverse(index + 1).atom in rest.atoms():
            rule = body.inner.rule("factorial_absorbed", k=index)
            return _with(body, rule, as_poly(atom) * o.inverse(index + 1))
        if body.x in rest.atoms():
            if index != x or body.total.place != ONE:
                return _standard(body, index, 1)
            return _with(body, body.inner.rule("factorial_cancelled", k=x), x * as_poly(atom))
    if factorials or rest == body.f or (apart := partial_fractions(body.inner, body.x, rest)) == rest:
        return None
    return _with(body, identity(body.inner, rest - apart, body.x), rest)
