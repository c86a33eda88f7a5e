"""The ratio of each term of a series to the one before it."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from derive.kernel import TRUTH, Fact, combine, cut
from derive.kernel import operators as o
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.normal_forms import Equal, replaced, solved_for
from derive.prover.core.rewriting import affine, is_explicit, shifted
from derive.prover.theories.integrals.forms import in_factors
from derive.prover.theories.integrals.rules import Body

MAX_STEP = 4


class TermRatio(NamedTuple):
    """`fact` says that the next term, less `ratio` times this one, is 0."""

    term: Poly
    ratio: Poly
    fact: Fact


def ratio_of(body: Body) -> TermRatio | None:
    """For a body that is one product."""
    if len(body.f.terms) != 1 or not is_explicit(body.f, body.x):
        return None
    if not (found := body.inner.cached(_of_product, body.x, body.f)):
        return None
    step = in_factors(body.inner, body.x, found.ratio)
    return TermRatio(body.f, step.poly, combine([(1, found.fact), (body.f, step.fact)]))


def _of_product(ctx: Context, i: Node, term: Poly) -> TermRatio | None:
    def times(a: TermRatio | None, b: TermRatio | None) -> TermRatio | None:
        if not (a and b):
            return None
        fact = combine([(shifted(b.term, i, 1), a.fact), (a.ratio * a.term, b.fact)])
        return TermRatio(a.term * b.term, a.ratio * b.ratio, fact)

    ((monomial, c),) = term.terms.items()
    return reduce(times, [TermRatio(as_poly(c), ONE, TRUTH), *[_of_atom(ctx, i, atom) for atom in monomial]])


def _of_atom(ctx: Context, i: Node, atom: Node) -> TermRatio | None:
    term = as_poly(atom)
    following = shifted(term, i, 1)
    if i not in atom.free or atom.op == "exp":
        return TermRatio(term, following * o.inverse(term) if i in atom.free else ONE, TRUTH)
    line = affine(atom.args[-1], i) if atom.op in ("power", "factorial") else None
    step = int(line[0].value or 0) if line and line[0].integer and 0 < (line[0].value or 0) <= MAX_STEP else 0
    u = atom.args[0]
    if atom.op == "power" and step and i not in u.free:
        fact = ctx.rule("power_of_sum", LINEAR, x=u, m=atom.args[1], n=step)
        return fact and TermRatio(term, o.power(u, as_poly(step)), fact)
    if atom.op == "factorial" and step:
        ratio, fact = ONE, TRUTH
        for k in range(step):
            if not (one := ctx.rule("factorial_step", k=u + k)):
                return None
            ratio, fact = ratio * (u + k + 1), combine([(1, one), (u + k + 1, fact)])
        return TermRatio(term, ratio, fact)
    if atom.op == "comb":
        ends = (solved_for(a, ctx.rule("comb_quotient", n=a.args[0], k=a.args[1])) for a in (atom, *following.atoms()))
        here, there = ends
        if not (here and there and len(here.poly.terms) == 1 and (found := _of_product(ctx, i, here.poly))):
            return None
        return TermRatio(term, found.ratio, combine([(1, there.fact), (1, found.fact), (-found.ratio, here.fact)]))
    if atom.op == "inverse" and u.atom and u.atom.op in ("factorial", "power", "comb"):
        below = _of_atom(ctx, i, u.atom)
        rule = below and ctx.instance("inverse_factored", z=shifted(u, i, 1), x=u, y=below.ratio)
        return below and rule and TermRatio(term, o.inverse(below.ratio), cut(rule, below.fact))
    if atom.op == "abs" and u.atom and u.atom.op == "power" and (inside := _of_atom(ctx, i, u.atom)):
        same = replaced(ctx, o.absolute, shifted(u, i, 1), Equal(inside.ratio * u, inside.fact)).fact
        apart = ctx.rule("abs_product", x=inside.ratio, y=u)
        return apart and TermRatio(term, o.absolute(inside.ratio), combine([(1, same), (1, apart)]))
    cancels = ctx.rule("inverse", LINEAR, x=term)
    return cancels and TermRatio(term, following * o.inverse(term), combine([(-following, cancels)]))
