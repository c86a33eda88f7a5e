"""The forms in which a body is read: as a sum of shapes, and a shape as a product of powers."""

from __future__ import annotations

from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import ge, gt
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.normal_forms import Equal, replaced, simplify
from derive.prover.core.rewriting import Rewriter, exact_quotient
from derive.prover.core.shapes import outer_atoms
from derive.prover.core.signs import compare, sign
from derive.prover.core.state import Marks
from derive.prover.core.structure import divide
from derive.prover.engines.analysis.factoring import factored

SIGNING_WORK = 1_500
_SIGNED: Marks[Poly] = Marks()
HALF = o.inverse(as_poly(2))


def coefficients(p: Poly, x: Node) -> list[Poly] | None:
    """Of a polynomial in x, from the constant one up."""
    found = []
    while p.terms:
        p, rest = divide(p, (x,))
        found.append(rest)
    return None if any(x in c.free for c in found) else found


def learn_signs_of_bases(ctx: Context, p: Poly) -> None:
    """The normal form asks only for signs that are plain, and that of 1 - c*x for x < 1/c is not."""
    atoms = (a for a in outer_atoms(p) if a.op in ("inverse", "sqrt", "log", "power") and not a.args[0].height)
    for base in (factor for atom in atoms for factor, _ in factored(atom.args[0]).factors if len(factor.terms) > 1):
        if _SIGNED.add(ctx, base) and not sign(ctx, base) and not {1, -1} <= (signs := ctx.signs(base)):
            goals = (compare(base * side, 0 not in signs) for side in signs - {0} or (1, -1))
            facts = (ctx.session.within(SIGNING_WORK, ctx.prove, goal, NORMAL) for goal in goals)
            ctx.add(next(filter(None, facts), None))


def in_factors(ctx: Context, x: Node, p: Poly) -> Equal:
    """The normal form, in which each divisor, root and logarithm of a product in x has come apart."""

    step = simplify(ctx, p)
    exponents = [atom.args[0] for atom in outer_atoms(step.poly) if atom.op == "exp"]
    powered = {atom for exponent in exponents for atom in exponent.atoms()}

    def rule(atom: Node) -> Fact | None:
        if atom.op not in ("inverse", "sqrt", "log") or x not in atom.free or len(atom.args[0].terms) < 2:
            return None
        # A logarithm of a quotient is kept, as its parts need not converge.
        return _of_a_product(ctx, atom) or (
            _of_a_quotient(ctx, x, atom) if atom.op != "log" or atom in powered else None
        )

    apart = Rewriter(ctx, rule)(step.poly)
    return step if apart.fact is TRUTH else step.then(lambda _: apart).then(lambda q: simplify(ctx, q))


def _of_a_product(ctx: Context, atom: Node) -> Fact | None:
    factors = factored(u := atom.args[0]).factors
    if sum(count for _, count in factors) < 2:
        return None
    factor, count = factors[0]
    first = factor * factor if atom.op == "sqrt" and count > 1 else factor
    first = first if atom.op == "inverse" or ctx.prove(ge(first)) else -first
    if not (rest := exact_quotient(u, first)):
        return None
    if atom.op == "inverse":
        return ctx.rule("inverse_factored", z=u, x=first, y=rest)
    return ctx.rule("sqrt_of_square", x=factor) if rest == ONE else ctx.rule(f"{atom.op}_product", x=first, y=rest)


def _of_a_quotient(ctx: Context, x: Node, atom: Node) -> Fact | None:
    u = atom.args[0]
    below = next((a for a in u.atoms() if a.op == "inverse" and x in a.free), None)
    if not below or not (cancels := ctx.rule("inverse", x=below.args[0])):
        return None
    (share, rest), side = divide(u, (below,)), 1 if ctx.prove(ge(as_poly(below))) else -1
    top, bottom = (share + rest * below.args[0]) * side, as_poly(below) * side
    same = replaced(ctx, o.BUILD[atom.op], u, Equal(top * bottom, combine([(-rest, cancels)]))).fact
    apart = ctx.rule(f"{atom.op}_product", x=bottom, y=top)
    return apart and combine([(1, same), (1, apart)])


class Powers(NamedTuple):
    """scale * exp(exponent) * the product of each base to its power. No base is known to be negative."""

    scale: Poly
    bases: dict[Poly, Poly]
    exponent: Poly


def as_powers(ctx: Context, x: Node, shape: Poly) -> Powers | None:
    if len(shape.terms) != 1:
        return None
    ((monomial, c),) = shape.terms.items()
    scale, exponent, bases = as_poly(c), ZERO, dict[Poly, Poly]()
    for atom in monomial:
        pairs = [(as_poly(atom), ONE)]
        if x not in atom.free:
            scale, pairs = scale * as_poly(atom), []
        elif atom.op == "exp":
            exponent, pairs = atom.args[0], []
            for log in (inner for inner in exponent.atoms() if inner.op == "log" and x in inner.free):
                power, rest = divide(exponent, (log,))
                if x not in power.free:
                    exponent, pairs = rest, [*pairs, (log.args[0], power)]
        elif atom.op == "power" and x not in atom.args[1].free:
            pairs = [(atom.args[0], atom.args[1])]
        elif atom.op == "sqrt":
            pairs = [(atom.args[0], HALF)]
        elif atom.op == "inverse":
            side = -1 if len(atom.args[0].terms) > 1 and ctx.prove(gt(-atom.args[0])) else 1
            scale, pairs = scale * side, [(atom.args[0] * side, -ONE)]
        for base, power in pairs:
            bases[base] = bases.get(base, ZERO) + power
    return Powers(scale, {base: power for base, power in bases.items() if power.terms}, exponent)
