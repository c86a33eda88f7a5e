"""An equation that gives an integral in closed form, or in terms of simpler integrals."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.rewriting import Rewriter
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.structure import divide, values_of
from derive.prover.core.totals import IntegralOver
from derive.prover.theories.integrals.antiderivatives import antiderivative
from derive.prover.theories.integrals.cited import gaussian_integral
from derive.prover.theories.integrals.convergence import corners, power_and_exponent
from derive.prover.theories.integrals.layers import HALF_LINE
from derive.prover.theories.integrals.rules import (
    Body,
    body_of,
    by_primitive,
    by_square,
    completed,
    equation,
    is_positive,
    lies_within,
    moved,
    restated,
    split_at,
    substituted,
    with_split_logarithm,
)
from derive.prover.theories.integrals.series import series_value


def in_closed_form(ctx: Context, p: Poly) -> Equal:
    def rule(atom: Node) -> Fact | None:
        if atom.op not in ("integral", "series") or ctx.is_outer(atom):
            return None
        if atom.op == "series" and (fact := ctx.cached(_value, atom)):  # The normal form takes a ratio apart.
            return fact
        normal = simplify(ctx, as_poly(atom))
        return normal.fact if normal.poly.atom is not atom else ctx.cached(_value, atom)

    return Rewriter(ctx, rule)(p)


def _value(ctx: Context, atom: Node) -> Fact | None:
    body = body_of(ctx, atom)
    if atom.op == "series":
        return series_value(body)
    ways = (_gamma, _beta, _centred, by_parts, _gaussian, _rewritten, _by_corners) if body.total.span else ()
    return next(filter(None, (equation(way(body)) for way in ways)), None)


def by_parts(body: Body) -> Fact | None:
    primitive, rest = antiderivative(body.inner, body.x, body.f)
    if not primitive.terms:
        return None
    exact = body.having(body.f - rest)
    if not rest.terms and body.exists not in body.ctx.known and briefly(body.inner, ge(body.f)):
        return by_primitive(body, primitive)
    return (exists := exact.convergence()) and by_primitive(exact, primitive, exists)


def _rewritten(body: Body) -> Fact | None:
    return restated(body, other) if (other := with_split_logarithm(body)) else by_square(body)


def _by_lemma(body: Body, name: str, **values: Poly) -> Fact | None:
    """From a lemma that gives the integral of a function equal to the body."""
    if not (fact := completed(body.ctx, body.ctx.instance(name, **values))):
        return None
    atom = next(atom for atom in fact.formula.args[0].atoms() if atom.op == "integral")
    return restated(body, o.apply(atom.args[1], as_poly(body.x)), ONE, fact)


def _gamma(body: Body) -> Fact | None:
    x = as_poly(body.x)
    match power_and_exponent(body) if body.total == HALF_LINE else None:
        case (power, [_, y]) if power.integer:
            return _by_lemma(body, "gamma_integral", k=power, y=-y)
        case (power, [_, y]) if y != -ONE and power.value is None:
            return moved(body, -o.inverse(y), ZERO)
        case (power, [_, z, _]) if not z.terms and power.value is None:
            return substituted(body, o.sqrt(x), x * x, HALF_LINE)
    return None


def _beta(body: Body) -> Fact | None:
    x = as_poly(body.x)
    exponents = [atom.args[0] for atom in body.f.atoms() if atom.op == "exp"]
    if body.total != IntegralOver.between(ZERO, ONE) or not exponents:
        return None
    m, n = (divide(exponents[0], tuple(o.log(u).atoms()))[0] for u in (x, 1 - x))
    (monomial,) = body.f.terms
    m += monomial.count(body.x) - monomial.count(*o.inverse(x).atoms())
    if not (m.integer and n.integer and n.terms) or body.x in (m + n).free:
        return None
    below = monomial.count(*o.inverse(x - 1).atoms())
    if below:
        return restated(
            body,
            (-1) ** below * o.power(x, m) * o.power(1 - x, n - below),
            as_poly((-1) ** below),
            completed(body.ctx, body.ctx.instance("beta_integral", m=m, n=n - below)),
        )
    return _by_lemma(body, "beta_integral", m=m, n=n)


def _centred(body: Body) -> Fact | None:
    match power_and_exponent(body):
        case (power, [_, z, y]) if z.terms and power.value is not None and power.integer and power.value >= 0:
            return moved(body, ONE, simplify(body.ctx, -z * o.inverse(2 * y)).poly)
    return None


def gaussian_rate(body: Body) -> Poly | None:
    """y, if the body is exp(-y*x**2)."""
    match power_and_exponent(body):
        case (power, [_, z, y]) if not power.terms and not z.terms and is_positive(body.ctx, -y):
            return -y
    return None


def _gaussian(body: Body) -> Fact | None:
    """Down to tails from a point above 0, and to the one integral that is cited."""
    if not (y := gaussian_rate(body)):
        return None
    lo, hi = body.total.span
    if not lo and not hi:
        return equation(gaussian_integral()) if (2 * y).value == 1 else body.ctx.rule("gaussian_scaled", NORMAL, y=y)
    if not lo or (hi and briefly(body.ctx, ge(-hi))):
        return moved(body, -ONE, ZERO)
    if not hi and not lo.terms:
        return body.ctx.rule("gaussian_half", NORMAL, y=y)
    return split_at(body, ZERO) if lo.terms and briefly(body.ctx, ge(-lo)) and lies_within(body, ZERO) else None


def _by_corners(body: Body) -> Fact | None:
    """Split where an abs, a max or an indicator changes sides, or else decide which side it takes."""
    for atom in outer_atoms(body.f):
        if atom.op in ("abs", "max") and body.x in atom.free:
            for larger, smaller in (values_of(atom), values_of(atom)[::-1]):
                inner = body.inner.child()
                if inner.add(body.inner.prove(ge(larger - smaller), NORMAL)):
                    step = simplify(inner, body.f)
                    return body.total.lift(body.ctx, step.fact, body.f - step.poly)
    return next(filter(None, (split_at(body, point) for point in corners(body))), None)
