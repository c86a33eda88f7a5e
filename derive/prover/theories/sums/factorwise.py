"""Compare a product with another, with a power or with an exponential, factor by factor."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import both, eq, ge
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly
from derive.prover.core.context import Context, for_all, with_proofs
from derive.prover.core.signs import multiplied
from derive.prover.core.totals import RangeSum, Total
from derive.prover.engines.termwise import concluded, spread


def by_factors(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    products = [atom for atom in p.atoms() if atom.op == "prod" and not ctx.is_outer(atom)]
    if not products or len(p.terms) != 2 or sum(p.terms.values()) != 0:
        return None
    total, (small, large) = RangeSum(products[0].args[:2]), sorted(p.terms, key=p.terms.__getitem__)
    inner, var = total.inside(ctx)
    shared = next((atom.args[0] for atom in small if atom.op == "exp"), ZERO)
    f, g = (_factor(ctx, total, var, side, shared) for side in (small, large))
    if f is None or g is None:
        return None
    equal = goal.op == "eq"
    if not (each := inner.prove(eq(f - g) if equal else both(ge(f), ge(g - f)), effort)):
        return None
    (lo, hi), name = total.ends, "product_congruence" if equal else "product_monotone"
    instance = ctx.instance(name, a=lo, b=hi, f=o.function(var, f), g=o.function(var, g))
    if not (fact := with_proofs(ctx, instance, for_all(var, lo, hi, each))) or not fact.formula.args:
        return None
    return (fact := multiplied(ctx, o.exp(shared), fact)) and concluded(ctx, goal, fact)


def _factor(ctx: Context, total: Total, var: Node, monomial: Monomial, shared: Poly) -> Poly | None:
    """What has the monomial over exp(shared) as its product."""
    factor, exponent = ONE, -shared
    for atom in monomial:
        if atom.op == "prod" and atom.args[:2] == total.ends:
            factor *= o.apply(atom.args[2], as_poly(var))
        elif atom.op == "power" and atom.args[1] == total.mass:
            factor *= atom.args[0]
        elif atom.op == "exp":
            exponent += atom.args[0]
        else:
            return None
    merged = total.merge(ctx, exponent, var)
    return factor * o.exp(merged.body + spread(merged.rest, total.mass) if merged else spread(exponent, total.mass))
