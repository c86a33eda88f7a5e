"""Changes of variable that bring an integral nearer to a known one."""

from __future__ import annotations

from typing import NamedTuple

from derive.kernel import Fact, derivative
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import briefly
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import affine, by_shape
from derive.prover.core.shapes import ELEMENTARY, outer_atoms
from derive.prover.core.signs import sign
from derive.prover.core.totals import IntegralOver
from derive.prover.theories.integrals.forms import as_powers, coefficients
from derive.prover.theories.integrals.rules import Body, substituted


class Substitution(NamedTuple):
    """x becomes `forward`, whose inverse is `back`, and runs between new ends."""

    old: Body
    forward: Poly
    back: Poly
    ends: tuple[Poly | None, Poly | None]

    @property
    def total(self) -> IntegralOver:
        return IntegralOver.between(*[end and simplify(self.old.ctx, end).poly for end in self.ends])

    @property
    def body(self) -> Body:
        old = self.old
        f = old.at(self.forward) * o.absolute(derivative(self.forward, old.x).value)
        return Body.of(old.ctx, self.total, o.function(old.x, f))

    def proof(self) -> Fact | None:
        return substituted(self.old, self.forward, self.back, self.total)


def substitution(body: Body) -> Substitution | None:
    """The first that applies. None is undone by another, so they come to an end."""
    ways = (_to_the_unit_interval, _of_a_quadratic, _of_a_line, _of_a_power, _of_a_logarithm, _of_an_exponential)
    return next(filter(None, (way(body) for way in ways)), None) if body.total.span else None


def _affinely(body: Body, scale: Poly, shift: Poly) -> Substitution | None:
    if not (side := sign(body.ctx, scale)) or not side.strict:
        return None
    x, (lo, hi) = as_poly(body.x), (end and (end - shift) * o.inverse(scale) for end in body.span)
    return Substitution(
        body, scale * x + shift, (x - shift) * o.inverse(scale), (lo, hi) if side.poly == scale else (hi, lo)
    )


def _arguments(body: Body) -> list[Poly]:
    """Those of the functions in the body, inner ones first. Powers of x are left out of an exponent."""
    atoms = [atom for atom in outer_atoms(body.f) if body.x in atom.free and atom.op in ELEMENTARY]
    found = ((atom.op == "exp" and as_powers(body.inner, body.x, as_poly(atom)), atom.args[0]) for atom in atoms)
    return [*dict.fromkeys(powers.exponent if powers and powers.exponent.terms else u for powers, u in found)]


def _only_shape(u: Poly, x: Node) -> Poly | None:
    shapes = [shape for shape in by_shape(u, x) if shape != ONE]
    return shapes[0] if len(shapes) == 1 else None


def _to_the_unit_interval(body: Body) -> Substitution | None:
    """For powers of the distances from the two ends."""
    x, (lo, hi), found = as_poly(body.x), body.span, body.powers()
    lines = [affine(base, body.x) for base in found.bases] if found and not found.exponent.terms else []
    if (
        not found
        or len(lines) != 2
        or not lo
        or (lo, hi) == (ZERO, ONE)
        or all(p.integer for p in found.bases.values())
    ):
        return None
    zeros = {simplify(body.ctx, -line[1] * o.inverse(line[0])).poly for line in lines if line}
    if hi:
        return _affinely(body, hi - lo, lo) if zeros == {lo, hi} else None
    if lo not in zeros or len(zeros) != 2 or not any(power.free for power in found.bases.values()):
        return None
    (other,) = zeros - {lo}
    return Substitution(body, other + (lo - other) * o.inverse(x), (lo - other) * o.inverse(x - other), (ZERO, ONE))


def _of_a_quadratic(body: Body) -> Substitution | None:
    """To 1 + x**2, or to 1 - x**2."""
    match [found for u in _arguments(body) if (found := coefficients(u, body.x)) and u != as_poly(body.x)]:
        case [[c, b, a]] if not any(atom.op == "exp" for atom in body.f.atoms()):
            if b.terms:
                return _affinely(body, ONE, simplify(body.ctx, -b * o.inverse(2 * a)).poly)
            if (ratio := sign(body.ctx, simplify(body.ctx, c * o.inverse(a)).poly)) and ratio.poly != ONE:
                return _affinely(body, simplify(body.ctx, o.sqrt(ratio.poly)).poly, ZERO)
    return None


def _of_a_line(body: Body) -> Substitution | None:
    """The one linear function that stands in a root, a power or a divisor becomes the variable."""
    x = as_poly(body.x)
    inside = (atom for atom in outer_atoms(body.f) if atom.op in ("sqrt", "log", "inverse", "power"))
    lines = {o.primitive(atom.args[0])[1] for atom in inside if affine(atom.args[0], body.x)}
    if len(lines) != 1 or not (found := sign(body.inner, lines.pop())) or found.poly == x:
        return None
    slope, offset = affine(found.poly, body.x) or (ONE, ZERO)
    return _affinely(body, o.inverse(slope), -offset * o.inverse(slope))


def _of_a_power(body: Body) -> Substitution | None:
    """A power of x that stands in a function becomes the variable. exp(x**2) is left, beside a whole power."""
    x, (lo, hi), outer = as_poly(body.x), body.span, body.powers()
    roots = [o.sqrt(x)] * (o.sqrt(x).atom in body.f.atoms())
    for u in (*_arguments(body), *roots) if lo and briefly(body.ctx, ge(lo)) else ():
        found = (shape := _only_shape(u, body.x)) and as_powers(body.inner, body.x, shape)
        if not found or found.exponent.terms or list(found.bases) != [x] or (r := found.bases[x]) == ONE:
            continue
        is_plain = outer and all(power.value is not None and power.integer for power in outer.bases.values())
        if r.value == 2 and (is_plain or not outer or outer.bases.keys() - {x}):
            continue
        if (side := sign(body.ctx, r)) and side.strict and (not lo.terms or briefly(body.ctx, gt(lo))):
            low, high = (o.power(end, r) if end and end.terms else None for end in (lo, hi))
            ends = (low or ZERO, high) if side.poly == r else (high or ZERO, low)
            return Substitution(body, _raised(x, simplify(body.ctx, o.inverse(r)).poly), _raised(x, r), ends)
    return None


def _raised(x: Poly, r: Poly) -> Poly:
    return o.power(x, r) if (2 * r).value is not None and (2 * r).integer else o.exp(r * o.log(x))


def _of_a_logarithm(body: Body) -> Substitution | None:
    """For a function of log(x), other than a power of x."""
    x, (lo, hi), found = as_poly(body.x), body.span, body.powers()
    inside = [*found.bases.keys() - {x, o.log(x)}, found.exponent] if found else []
    is_of_log = [o.log(x).atom in u.atoms() for u in inside if u.terms]
    if not (is_of_log and all(is_of_log) and lo) or (lo.terms and not briefly(body.ctx, gt(lo))):
        return None
    return Substitution(body, o.exp(x), o.log(x), (o.log(lo) if lo.terms else None, hi and o.log(hi)))


def _of_an_exponential(body: Body) -> Substitution | None:
    """For a function of exp(c*x), where x stands in no other place."""
    x, (lo, hi) = as_poly(body.x), body.span
    rates = [atom.args[0] for u in _arguments(body) for atom in u.atoms() if atom.op == "exp" and body.x in atom.free]
    rates.sort(key=lambda exponent: abs(exponent.leading()))
    if not rates or body.x in body.f.atoms() or not (line := affine(rates[0], body.x)):
        return None
    if not (side := sign(body.ctx, rate := line[0])) or not side.strict:
        return None
    low, high = (end and o.exp(rate * end) for end in (lo, hi)[:: 1 if side.poly == rate else -1])
    return Substitution(body, o.log(x) * o.inverse(rate), o.exp(rate * x), (low or ZERO, high))
