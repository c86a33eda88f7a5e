"""An equation that gives an integral in closed form, or in terms of simpler integrals."""

from __future__ import annotations

from functools import partial

from derive.kernel import TRUTH, Fact
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context, briefly
from derive.prover.core.normal_forms import Equal, simplify
from derive.prover.core.rewriting import Rewriter, by_shape
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.structure import has
from derive.prover.core.totals import is_total, over
from derive.prover.theories.integrals.antiderivatives import antiderivative, with_joined_logs
from derive.prover.theories.integrals.forms import HALF
from derive.prover.theories.integrals.pieces import in_pieces
from derive.prover.theories.integrals.rules import (
    HALF_LINE,
    Body,
    body_of,
    by_lemma,
    by_primitive,
    equation,
    is_positive,
    lies_within,
    moved,
    power_and_exponent,
    restated,
    split_at,
    sum_outside,
    vanishing,
    with_split_logarithm,
)
from derive.prover.theories.integrals.series_values import series_value
from derive.prover.theories.integrals.substitutions import substitution


def is_or_holds_one(atom: Node) -> bool:
    """Whether it is an integral or a series, or a sum or a mean of one."""
    return is_total(atom) and has(atom, "integral", "series")


def in_closed_form(ctx: Context, p: Poly) -> Equal:
    def rule(atom: Node) -> Fact | None:
        if not is_or_holds_one(atom) or ctx.is_outer(atom):
            return None
        if atom.op in ("sum", "E"):
            inner, var = (total := over(atom)).inside(ctx)
            step = in_closed_form(inner, term := o.apply(atom.args[-1], as_poly(var)))
            return None if step.fact is TRUTH else total.lift(ctx, step.fact, term - step.poly)
        if atom.op == "series" and (fact := ctx.cached(_value, atom)):  # The normal form takes a ratio apart.
            return fact
        normal = simplify(ctx, as_poly(atom))
        parts = [body_of(ctx, a) for a in normal.poly.atoms() if a.op == "integral" and len(normal.poly.terms) > 1]
        if normal.poly.atom is atom or not all(ctx.may_hold(part.exists) for part in parts):
            return ctx.cached(_value, atom)
        return normal.fact

    return Rewriter(ctx, rule)(p)


def _value(ctx: Context, atom: Node) -> Fact | None:
    body = body_of(ctx, atom)
    if step := with_inner_values(body):
        return equation(vanishing(body.having(body.f - step.poly), step.fact))
    if fact := equation(sum_outside(body)):
        return fact
    if atom.op == "series":
        return series_value(body)
    ways = (_from_zero, _gamma, _beta, _centred, by_parts, _even, _rewritten, in_pieces, _by_halves, _substituted)
    return next(filter(None, (equation(way(body)) for way in ways)), None) if body.total.span else None


def with_inner_values(body: Body) -> Equal | None:
    """The body, with the integrals and the series in it in closed form."""
    if not any(atom.op in ("integral", "series") and body.x in atom.free for atom in outer_atoms(body.f)):
        return None
    step = in_closed_form(body.inner, body.f)
    return None if step.fact is TRUTH else step.then(partial(simplify, body.inner))


def primitive_of(body: Body) -> tuple[Poly, Poly]:
    """(F, r), where the body is F' + r."""
    primitive, rest = antiderivative(body.inner, body.x, body.f)
    return primitive if body.total.mass.terms else with_joined_logs(primitive, body.x), rest


def by_parts(body: Body) -> Fact | None:
    primitive, rest = primitive_of(body)
    if not primitive.terms:
        return restated(body, rest) if rest != body.normal().poly else None
    exact = body.having(body.f - rest)
    if not rest.terms and body.exists not in body.ctx.known and briefly(body.inner, ge(body.f)):
        return by_primitive(body, primitive)
    return (exists := exact.convergence()) and by_primitive(exact, primitive, exists)


def _substituted(body: Body) -> Fact | None:
    """Only where that leads to a value: the integral as it is written is easier to bound."""
    change = substitution(body)
    if not change:
        return None
    there = change.body
    is_standard = (
        all(end is None or end.value in (0, 1, -1) for end in there.span) and len(there.normal().poly.terms) < 4
    )
    rest = ZERO if is_standard else primitive_of(there)[1]
    return change.proof() if all(atom.op == "inverse" for atom in rest.atoms() if there.x in atom.free) else None


def _from_zero(body: Body) -> Fact | None:
    """A power of x, up to an end that may be 0."""
    (lo, hi), x = body.span, as_poly(body.x)
    match power_and_exponent(body) if lo == ZERO and hi else None:
        case (power, []) if power.value is None:
            return by_lemma(body, o.exp(power * o.log(x)), "power_integral", z=power, y=hi)
    return None


def _rewritten(body: Body) -> Fact | None:
    return restated(body, other) if (other := with_split_logarithm(body)) else None


def _whole_part(power: Poly) -> int:
    return int(power.terms.get((), 0) // 1)


def _gamma(body: Body) -> Fact | None:
    """The rate becomes 1, and the constant in the power comes to lie between 0 and 1."""
    x = as_poly(body.x)
    match power_and_exponent(body) if body.total == HALF_LINE else None:
        case (power, [_, y]):
            standard = o.exp(power * o.log(x) + y * x)
        case _:
            found = body.powers() if body.total == HALF_LINE else None
            is_stretched = found and found.bases.keys() <= {x} and len(by_shape(found.exponent, body.x)) == 1
            return _substituted(body) if is_stretched else None
    if power.integer:
        return by_lemma(body, standard, "gamma_integral", k=power, y=-y)
    if y != -ONE:
        return moved(body, -o.inverse(y), ZERO)
    if (power + HALF).integer:
        return by_lemma(body, standard, "gamma_at_halves", k=power + HALF)
    whole = _whole_part(power)
    return by_lemma(body, standard, "gamma_step", z=power - (whole > 0)) if whole else None


def _beta(body: Body) -> Fact | None:
    x, found = as_poly(body.x), body.powers()
    if body.span != (ZERO, ONE) or not found or found.exponent.terms or found.bases.keys() != {x, 1 - x}:
        return None
    y, z = found.bases[x], found.bases[1 - x]
    if y.integer and z.integer and z.free:
        return by_lemma(body, o.power(x, y) * o.power(1 - x, z), "beta_integral", found.scale, m=y, n=z)
    if any(power.integer and not power.free for power in (y, z)):
        return None

    def lemma(name: str, **values: Poly) -> Fact | None:
        return by_lemma(body, o.exp(y * o.log(x) + z * o.log(1 - x)), name, found.scale, **values)

    if _whole_part(z) < 0:
        return lemma("beta_step_at_one", y=y, z=z)
    if whole := _whole_part(y):
        return lemma("beta_step_at_zero", y=y - (whole > 0), z=z)
    return lemma("half_disc") if y == z == HALF else None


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


def _even(body: Body) -> Fact | None:
    """The bell and the slope of the arctangent, down to ranges above 0, and to those that have a value."""
    (lo, hi), x, y = body.span, as_poly(body.x), gaussian_rate(body)
    if not y and body.f != o.inverse(1 + x * x):
        return None
    if (lo, hi) == (ZERO, None) and y:
        known = body.ctx.rule("gaussian_half", NORMAL, y=y)  # It is out of reach in its own proof.
        return known or (None if y == ONE else moved(body, o.inverse(o.sqrt(y)), ZERO))
    if not y and (name := {(ZERO, None): "pi", (ZERO, ONE): "quarter_turn", (ONE, None): "last_quarter"}.get((lo, hi))):
        return equation(body.ctx.instance(name))
    if y and lo and not hi and briefly(body.ctx, ge(-lo)):
        return body.ctx.rule("gaussian_reflected", NORMAL, y=y, z=lo)
    if hi and (not lo or briefly(body.ctx, ge(-hi))):
        return moved(body, -ONE, ZERO)
    is_across = not lo or (lo.terms and briefly(body.ctx, ge(-lo)))
    return split_at(body, ZERO) if is_across and lies_within(body, ZERO) else None


def in_gaussian_tails(ctx: Context, p: Poly) -> Equal:
    """Several integrals of bells, each by the upper tails of the standard one, so that they can cancel."""

    def rule(atom: Node) -> Fact | None:
        if atom.op != "integral" or ctx.is_outer(atom) or not (y := gaussian_rate(body := body_of(ctx, atom))):
            return None
        lo, hi = body.span
        if not lo or (not lo.terms and not hi) or simplify(ctx, as_poly(atom)).fact is not TRUTH:
            return in_closed_form(ctx, as_poly(atom)).fact
        if hi:
            return ctx.rule("gaussian_between", NORMAL, y=y, x=lo, z=hi)
        if y != HALF:
            return ctx.rule("gaussian_scaled", NORMAL, y=y, z=lo)
        is_turned = briefly(ctx, ge(-lo)) or (lo.leading() < 0 and not briefly(ctx, ge(lo)))
        return ctx.rule("gaussian_reflected", NORMAL, y=y, z=lo) if is_turned else None

    bells = [a for a in outer_atoms(p) if a.op == "integral" and not ctx.is_outer(a) and gaussian_rate(body_of(ctx, a))]
    return Rewriter(ctx, rule)(p) if len(bells) > 1 else Equal(p, TRUTH)


def _by_halves(body: Body) -> Fact | None:
    """A whole power of x is taken on each side of 0, where the base has a sign."""
    powers = [atom for atom in body.f.atoms() if atom.op == "power" and atom.args[0].atom is body.x]
    if not powers:
        return None
    return moved(body, -ONE, ZERO) if body.inner.prove(gt(-as_poly(body.x))) else split_at(body, ZERO)
