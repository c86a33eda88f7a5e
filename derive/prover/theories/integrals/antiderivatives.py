"""Proposes an antiderivative, one term at a time. Nothing here is proved: the kernel differentiates the result.

A term is multiplied by u/u' or 1/u', for an argument u inside it. If the derivative of that is a multiple of the term
plus simpler ones, this is an integration by parts, and the simpler ones are taken next. Failing that, a quotient of
polynomials goes into partial fractions.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from derive.kernel import KernelError, derivative
from derive.kernel import operators as o
from derive.kernel.formulas import gt, ne
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import Context, briefly
from derive.prover.core.normal_forms import simplify
from derive.prover.core.rewriting import by_shape
from derive.prover.core.shapes import ELEMENTARY, outer_atoms
from derive.prover.core.structure import divide, nodes_in, poly_of, terms_with
from derive.prover.theories.integrals.forms import coefficients, in_factors

MAX_STEPS = 32


def is_smooth(p: Poly, x: Node) -> bool:
    return all(a is x or x not in a.free or a.op in ELEMENTARY - {"abs", "max"} for a in outer_atoms(p))


def antiderivative(ctx: Context, x: Node, f: Poly) -> tuple[Poly, Poly]:
    """(F, r) with f = F' + r, in a context about x."""
    found = rest = ZERO
    left = in_factors(ctx, x, f).poly
    for _ in range(MAX_STEPS):
        if not (shapes := by_shape(left, x)):
            break
        shape = max(shapes, key=lambda shape: (_difficulty(shape, x), shape.key))
        weight, left = shapes[shape], left - shapes[shape] * shape
        if step := ctx.cached(_by_parts, x, shape) or ctx.cached(_in_fractions, x, shape):
            found, left = found + weight * step[0], simplify(ctx, left - weight * step[1]).poly
        else:
            rest += weight * shape
    return found, rest + left


def partial_fractions(ctx: Context, x: Node, f: Poly) -> Poly:
    for _ in range(MAX_STEPS):
        steps = ((weight, shape, ctx.cached(_in_fractions, x, shape)) for shape, weight in by_shape(f, x).items())
        if not (changes := [weight * (shape + step[1]) for weight, shape, step in steps if step]):
            break
        f = simplify(ctx, f - sum(changes, ZERO)).poly
    return f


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
    for atom in shape.atoms():  # A power of a quadratic divisor is lowered.
        below = coefficients(atom.args[0], x) if atom.op == "inverse" else None
        if below and len(below) == 3 and len(shape.atoms()) == 1 and shape.atom is None:
            yield divide(shape, (atom,))[0] * derivative(atom.args[0], x).value


def _in_fractions(ctx: Context, x: Node, shape: Poly) -> tuple[Poly, Poly] | None:
    """(0, s), where -s is the shape with one divisor, or one factor x, fewer in each term."""
    divisors = [(a, c) for a in shape.atoms() if a.op == "inverse" and (c := coefficients(a.args[0], x))]
    if any(atom is not x and atom.op != "log" and atom not in dict(divisors) for atom in shape.atoms()):
        return None
    for atom, below in divisors:
        top = (x,) * (len(below) - 1)
        if (others := divide(shape, (atom, *top))[0]).terms and briefly(ctx, ne(below[-1])):
            lower = atom.args[0] - below[-1] * poly_of(top)
            return ZERO, others * (lower * as_poly(atom) - 1) * o.inverse(below[-1])
    for (first, low), (second, high) in permutations(divisors, 2):
        # The second divisor is the first times a quotient, plus a constant.
        quotient, left = ZERO, second.args[0]
        while len(rest := coefficients(left, x) or []) >= len(low) and len(high) >= len(low):
            term = rest[-1] * o.inverse(low[-1]) * poly_of((x,) * (len(rest) - len(low)))
            quotient += term
            left = _terms_below(left - term * first.args[0], x, len(rest) - 1)
        left = simplify(ctx, left).poly
        if x not in left.free and briefly(ctx, ne(low[-1])) and briefly(ctx, ne(left)):
            others = divide(shape, (first, second))[0]
            return ZERO, others * (quotient * as_poly(second) - as_poly(first)) * o.inverse(left)
    return None


def _terms_below(p: Poly, x: Node, degree: int) -> Poly:
    return Poly({monomial: c for monomial, c in p.terms.items() if monomial.count(x) < degree})


def with_joined_logs(primitive: Poly, x: Node) -> Poly:
    """Logarithms that cancel as x grows, as those of quotients, which have limits."""
    logs = {a: c for a in primitive.atoms() if a.op == "log" and len(c := coefficients(a.args[0], x) or []) > 1}
    weights = {log: divide(primitive, (log,))[0] for log in logs}
    if len(logs) < 2 or any(x in weight.free for weight in weights.values()):
        return primitive
    unit = min(logs, key=lambda log: len(logs[log]))

    def over_the_unit(log: Node) -> Poly:
        """Divided out, or the normal form would take the logarithm apart again."""
        degree = len(logs[log]) - 1
        times = as_poly(degree // (len(logs[unit]) - 1))
        lead = logs[log][-1] * o.power(logs[unit][-1], -times)
        left = _terms_below(log.args[0] - lead * o.power(unit.args[0], times), x, degree)
        return ZERO if log is unit else o.log(lead + left * o.power(unit.args[0], -times))

    return primitive + linear((1, weight * (over_the_unit(log) - as_poly(log))) for log, weight in weights.items())


def _over(shape: Poly, divisor: Poly, x: Node) -> Poly | None:
    """The quotient of two products, unless it would bring a new denominator."""
    for atom in next(iter(divisor.terms)):
        share, rest = divide(shape, (atom,))
        if rest.terms and atom.op not in ("inverse", "exp"):
            return None
        shape = shape * o.inverse(as_poly(atom)) if rest.terms else share
    return shape if shape.terms else ONE
