"""Proposes an antiderivative, one term at a time. Nothing here is proved: the kernel differentiates the result.

A term is multiplied by u/u' or 1/u', for an argument u inside it. If the derivative of that is a multiple of the term
plus simpler ones, this is an integration by parts, and the simpler ones are taken next.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import KernelError, derivative
from derive.kernel import operators as o
from derive.kernel.formulas import gt, ne
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context, briefly
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import affine, terms_with, varying_part
from derive.prover.core.shapes import ELEMENTARY, outer_atoms
from derive.prover.core.structure import divide, nodes_in

MAX_STEPS = 16


def by_shape(p: Poly, x: Node) -> dict[Poly, Poly]:
    """The polynomial as a sum of products that vary with x, each with its constant coefficient."""
    found: dict[Poly, Poly] = {}
    for monomial, c in p.terms.items():
        shape = varying_part(monomial, x, {atom.op for atom in monomial})
        constants = [
            o.exp(a.args[0] - terms_with(a.args[0], lambda b: x in b.free)) if a.op == "exp" else as_poly(a)
            for a in monomial
            if a.op == "exp" or x not in a.free
        ]
        found[shape] = found.get(shape, ZERO) + o.product(constants) * c
    return found


def coefficients(p: Poly, x: Node) -> list[Poly] | None:
    """Of a polynomial in x, from the constant one up."""
    found = []
    while p.terms:
        p, rest = divide(p, (x,))
        found.append(rest)
    return None if any(x in c.free for c in found) else found


def is_smooth(p: Poly, x: Node) -> bool:
    return all(a is x or x not in a.free or a.op in ELEMENTARY - {"abs", "max"} for a in outer_atoms(p))


def antiderivative(ctx: Context, x: Node, f: Poly) -> tuple[Poly, Poly]:
    """(F, r) with f = F' + r, in a context about x."""
    found = rest = ZERO
    left = simplify(ctx, f).poly
    for _ in range(MAX_STEPS):
        if not (shapes := by_shape(left, x)):
            break
        shape = max(shapes, key=lambda shape: (_difficulty(shape, x), shape.key))
        weight, left = shapes[shape], left - shapes[shape] * shape
        if step := ctx.cached(_by_parts, x, shape):
            found, left = found + weight * step[0], simplify(ctx, left - weight * step[1]).poly
        else:
            rest += weight * shape
    return found, rest + left


def _difficulty(shape: Poly, x: Node) -> tuple[int, int]:
    (monomial,) = shape.terms
    return sum(atom.op == "log" for atom in monomial), sum(atom is x or atom.op == "inverse" for atom in monomial)


def _by_parts(ctx: Context, x: Node, shape: Poly) -> tuple[Poly, Poly] | None:
    """(G, s) with G' = shape + s."""
    for guess in _guesses(ctx, x, shape) if is_smooth(shape, x) else ():
        try:
            slope = simplify(ctx, derivative(guess, x).value).poly
        except KernelError:
            continue
        others = by_shape(slope, x)
        weight = others.pop(shape, ZERO)
        simpler = all(_difficulty(other, x) < _difficulty(shape, x) for other in others)
        if weight.terms and simpler and briefly(ctx, ne(weight)):
            return guess * o.inverse(weight), (slope - weight * shape) * o.inverse(weight)
    return None


def _guesses(ctx: Context, x: Node, shape: Poly) -> Iterator[Poly]:
    varying = [node for node in nodes_in(shape) if x in node.free and node is not x]
    for atom in shape.atoms():
        if atom.op == "exp":
            plain = atom.args[0] - terms_with(atom.args[0], lambda a: a.op == "log" and x in a.free)
            slopes = by_shape(derivative(plain, x).value, x)
            if slopes and (guess := _over(shape, max(slopes, key=lambda s: _difficulty(s, x)), x)):
                yield guess
    for u in dict.fromkeys([*[node.args[0] for node in varying[::-1] if node.op != "exp"], as_poly(x)]):
        slopes = by_shape(derivative(u, x).value, x)
        if len(slopes) == 1 and (ratio := _over(shape, next(iter(slopes)), x)):
            guess = simplify(ctx, ratio * u).poly
            yield guess if x in guess.free else o.log(u if ctx.prove(gt(u)) else -u)
    match [atom.args[0] for atom in shape.atoms() if atom.op == "inverse" and affine(atom.args[0], x)]:
        case [u, v] if shape == o.inverse(u) * o.inverse(v):
            yield o.log(u * o.inverse(v) * (1 if ctx.prove(gt(u * v)) else -1))


def _over(shape: Poly, divisor: Poly, x: Node) -> Poly | None:
    """The quotient of two products, unless it would bring a new denominator."""
    for atom in next(iter(divisor.terms)):
        share, rest = divide(shape, (atom,))
        if rest.terms and atom.op not in ("inverse", "exp"):
            return None
        shape = shape * o.inverse(as_poly(atom)) if rest.terms else share
    return shape if shape.terms else ONE
