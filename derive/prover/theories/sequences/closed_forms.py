"""Closed forms: sums of a polynomial times a geometric factor, and sums and products of fractions that telescope.

Each is found as the difference or the ratio of g(i + 1) and g(i), which is then checked term by term.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import comb

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ge, ne
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly, linear
from derive.prover.core.context import NORMAL, Context, briefly, for_all
from derive.prover.core.normal_forms import Equal, simplified_fact, simplify
from derive.prover.core.plans import carry_out, simplified
from derive.prover.core.rewriting import Rewriter, affine, applied, is_explicit, learned, shifted
from derive.prover.core.structure import closed_nodes, divide, nodes_in, poly_of

MAX_DEGREE, MAX_GAP = 8, 4


def by_closed_forms(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not any(closed_nodes(goal, "sum", "prod")):
        return None
    step = in_closed_form(ctx, goal.args[0])
    if step.poly == goal.args[0]:
        return None
    return carry_out([simplified(ctx, goal, step)], effort)


def in_closed_form(ctx: Context, p: Poly) -> Equal:
    return Rewriter(ctx, lambda atom: closed_form(ctx, atom) if atom.op in ("sum", "prod") else None)(p)


def learn_closed_forms(ctx: Context) -> bool:
    totals = [atom for atom in ctx.atoms if atom.op in ("sum", "prod") and not ctx.is_outer(atom)]
    return learned(ctx, [closed_form(ctx, total) for total in totals])


def closed_form(ctx: Context, total: Node) -> Fact | None:
    """An equation that gives the sum in other terms."""
    return ctx.cached(_closed_form, total)


def _closed_form(ctx: Context, total: Node) -> Fact | None:
    a, b, f = total.args
    if not is_explicit(f.args[1], f.args[0]) or not (ordered := ctx.prove(ge(b - a))):
        return None
    inner, i = ctx.for_each(a, b)
    term = o.apply(f, as_poly(i))
    if total.op == "prod":
        return _product(ctx, total, i, term)
    if any(atom.op == "comb" for atom in term.atoms()):
        return _binomial(ctx, total, i, term)
    if (g := _geometric(ctx, i, term) or _fraction(i, term)) is None:
        return None
    step = inner.prove(eq(term - shifted(g, i, 1) + g), NORMAL)
    return step and applied(
        ctx, "sum_by_differences", ordered, for_all(i, a, b, step), a=a, b=b, f=o.function(i, g), g=f
    )


def _product(ctx: Context, total: Node, i: Node, factor: Poly) -> Fact | None:
    """For the ratio of two linear functions that are a few steps apart."""
    (a, b, f), inverses = total.args, [atom for atom in factor.atoms() if atom.op == "inverse" and i in atom.free]
    if len(inverses) != 1 or not (line := affine(below := inverses[0].args[0], i)):
        return None
    share, rest = divide(factor, (inverses[0],))
    gap = ((share + rest * below - below) * o.inverse(line[0])).value
    if not gap or gap.denominator != 1 or abs(gap) > MAX_GAP:
        return None
    g = o.product(
        shifted(below, i, k) if gap > 0 else o.inverse(shifted(below, i, -1 - k)) for k in range(int(abs(gap)))
    )
    step = ctx.for_each(a, b)[0].prove(eq(shifted(g, i, 1) - factor * g), NORMAL)
    return step and applied(ctx, "product_by_ratios", for_all(i, a, b, step), a=a, b=b, f=o.function(i, g), g=f)


def _powers(i: Node, term: Poly) -> Iterator[tuple[Poly, int] | None]:
    """For each factor that is a power of a constant: its ratio from one index to the next, and the sign of the step."""
    for atom in next(iter(term.terms)):
        line = affine(atom.args[-1], i) if atom.op in ("exp", "power") else None
        if line and atom.op == "exp":
            yield o.exp(line[0]), 1
        elif line and i not in atom.args[0].free and line[0].value:
            yield o.power(atom.args[0], line[0] * (sign := 1 if line[0].value > 0 else -1)), sign
        elif atom is not i:
            yield None


def _geometric(ctx: Context, i: Node, term: Poly) -> Poly | None:
    """For the term i**d * r**i."""
    monomial, powers = next(iter(term.terms)), list(_powers(i, term))
    if None in powers or (degree := monomial.count(i)) > MAX_DEGREE:
        return None
    ratio = o.product(base if sign > 0 else o.inverse(base) for base, sign in filter(None, powers))
    ratio, wanted, found = simplify(ctx, ratio).poly, [ZERO] * degree + [ONE], ZERO
    if ratio != ONE and not briefly(ctx, ne(ratio - 1)):
        return None
    # The coefficients of q in ratio*q(i + 1) - q(i) = i**d, from the top down.
    for k in range(degree, -1, -1):
        power = k + (ratio == ONE)
        coefficient = wanted[k] * o.inverse(as_poly(power) if ratio == ONE else ratio - 1)
        found += coefficient * o.power(as_poly(i), as_poly(power))
        wanted = [wanted[j] - coefficient * ratio * comb(power, j) for j in range(k)]
    return found * poly_of(tuple([atom for atom in monomial if atom is not i]))


def _fraction(i: Node, term: Poly) -> Poly | None:
    """For the reciprocal of a quadratic whose roots differ by a whole number."""
    if any(atom.op != "inverse" for atom in term.atoms()):
        return None
    below, x = o.inverse(term), as_poly(i)
    second = shifted(below, i, 1) - 2 * below + shifted(below, i, -1)
    if not second.value or any(node.op != "var" and i in node.free for node in nodes_in(below)):
        return None
    lead = second.value / 2
    middle = (shifted(below, i, 1) - shifted(below, i, -1)) * (1 / (4 * lead)) - x
    for gap in range(1, MAX_GAP + 1):
        low = x + middle - ONE * gap * o.inverse(as_poly(2))
        if low * (low + gap) * lead == below:
            return linear((-1 / (gap * lead), o.inverse(low + k)) for k in range(gap))
    return None


def _binomial(ctx: Context, total: Node, i: Node, term: Poly) -> Fact | None:
    """The binomial theorem, as an equation that holds the sum once it is in normal form."""
    monomial = next(iter(term.terms))
    (n, k), weighted = next(atom.args for atom in monomial if atom.op == "comb"), i in monomial
    powers = list(_powers(i, poly_of(tuple([atom for atom in monomial if atom.op != "comb"]))))
    if None in powers or k.atom is not i or total.args[1] != n + 1 or total.args[0].value not in (0, 1):
        return None
    x, y = (o.product(base for base, sign in filter(None, powers) if sign == side) for side in (1, -1))
    fact = ctx.rule("binomial_mean" if weighted else "binomial_theorem", n=n, x=x, y=y)
    return fact and simplified_fact(ctx, fact)
