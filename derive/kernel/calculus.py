"""The derivative, and the mean value theorem."""

from __future__ import annotations

from typing import NamedTuple

from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, either, eq, ge, gt, ne, negate, within
from derive.kernel.nodes import ONE, ZERO, KernelError, Node, Poly, as_poly, linear
from derive.kernel.rules import Fact, _fact


class Derivative(NamedTuple):
    """At a point where `continuous` holds, so is the function; where `smooth` holds too, its slope is `value`."""

    value: Poly
    continuous: Node
    smooth: Node


def derivative(p: Poly, x: Node) -> Derivative:
    """Raises KernelError if `x` stands under an operator that has no rule here."""
    if x.op != "var" or x.integer or x.args[2]:
        raise KernelError(f"{x} is not a real variable")
    of = {atom: _of_atom(atom, x) for atom in p.atoms() if x in atom.free}
    value = linear(
        (1, Poly({monomial[:k] + monomial[k + 1 :]: coefficient}) * of[atom].value)
        for monomial, coefficient in p.terms.items()
        for k, atom in enumerate(monomial)
        if atom in of
    )
    return Derivative(value, both(*[d.continuous for d in of.values()]), both(*[d.smooth for d in of.values()]))


def _of_atom(atom: Node, x: Node) -> Derivative:
    if atom is x:
        return Derivative(ONE, TRUE, TRUE)
    if atom.op == "sum" and x not in atom.args[0].free | atom.args[1].free:
        lo, hi, f = atom.args
        i = o.fresh("#index", True, atom)
        value, *conditions = derivative(o.apply(f, as_poly(i)), x)
        outside = negate(within(as_poly(i), lo, hi))
        return Derivative(
            o.summation(lo, hi, o.function(i, value)), *[o.forall(i, either(outside, c)) for c in conditions]
        )
    this, u, v = as_poly(atom), atom.args[0], atom.args[-1]
    # The partial derivatives, where the operator is continuous, and where it is also differentiable.
    match atom.op:
        case "exp":
            slopes, continuous, smooth = [this], TRUE, TRUE
        case "log":
            slopes, continuous, smooth = [o.inverse(u)], gt(u), TRUE
        case "inverse":
            slopes, continuous, smooth = [-this * this], ne(u), TRUE
        case "sqrt":
            slopes, continuous, smooth = [o.inverse(this * 2)], TRUE, gt(u)
        case "abs":
            slopes, continuous, smooth = [u * o.inverse(this)], TRUE, ne(u)
        case "max":
            slopes, continuous, smooth = [o.indicator(gt(u - v)), o.indicator(gt(v - u))], TRUE, ne(u - v)
        case "power" if x not in v.free:
            whole = both(eq(o.floor(v) - v), ge(v))
            slopes = [v * o.power(u, v - 1), ZERO]
            continuous, smooth = either(gt(u), whole), TRUE
        case "power":
            slopes, continuous, smooth = [v * this * o.inverse(u), this * o.log(u)], gt(u), TRUE
        case _:
            raise KernelError(f"there is no derivative of {atom} in {x}")
    inner = [derivative(arg, x) for arg in atom.args]
    return Derivative(
        linear((1, slope * d.value) for slope, d in zip(slopes, inner, strict=True)),
        both(continuous, *[d.continuous for d in inner]),
        both(smooth, *[d.smooth for d in inner]),
    )


def slopes_at(f: Node, defined: Node, point: Poly) -> Node:
    """The predicate that a number is the derivative of f at the point, around which f is defined."""
    slope, margin, radius, step = (o.fresh(name, False, f, defined, point) for name in ("#l", "#e", "#d", "#h"))
    h = as_poly(step)
    error = o.absolute(o.apply(f, point + h) - o.apply(f, point) - as_poly(slope) * h)
    near = both(o.apply(defined, point + h), ge(as_poly(margin) * o.absolute(h) - error))
    around = both(gt(as_poly(radius)), o.forall(step, either(ge(o.absolute(h) - as_poly(radius)), near)))
    return o.function(slope, o.forall(margin, either(ge(-as_poly(margin)), o.exists(radius, around))))


def mean_value(f: Node, a: Poly, b: Poly) -> Fact:
    """f(b) - f(a) is f'(c)*(b - a) for some c with a < c < b.

    Its hypotheses: a < b, f is continuous from a to b, and differentiable in between.
    """
    if f.op != "function" or f.args[0].integer:
        raise KernelError(f"{f} is not a function of a real variable")
    c = o.fresh("#point", False, f, a, b)
    point = as_poly(c)
    slope, continuous, smooth = derivative(o.apply(f, point), c)
    closed, inside = both(ge(point - a), ge(b - point)), both(gt(point - a), gt(b - point))
    needs = {gt(b - a), o.forall(c, either(negate(closed), continuous)), o.forall(c, either(negate(inside), smooth))}
    rise = eq(o.apply(f, b) - o.apply(f, a) - slope * (b - a))
    return _fact(o.exists(c, both(inside, rise)), frozenset(needs - {TRUE}), by=("mean_value", f, a, b))
