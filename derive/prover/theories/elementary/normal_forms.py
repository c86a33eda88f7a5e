"""The rewritings of logarithms, roots, exponentials and quotients that no lemma's pattern can say."""

from __future__ import annotations

from derive.kernel import Fact, combine, cut
from derive.kernel import operators as o
from derive.kernel.formulas import ge, negate
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.cases import indicator_value
from derive.prover.core.context import Context
from derive.prover.core.rewriting import exact_quotient
from derive.prover.core.structure import common_factor, divide, poly_of

MAX_TRIAL_DIVISOR, MAX_FACTORED = 200, 2**34  # Each prime factor costs a level of recursion.


def _factors(ctx: Context, p: Poly) -> tuple[Poly, Poly] | None:
    """p as a product of a prime or an atom, and the rest. A negative atom is turned round."""
    content = abs(o.primitive(p)[0]) if p.terms else 1
    for whole, build in ((content.numerator, as_poly), (content.denominator, lambda k: o.inverse(as_poly(k)))):
        if whole > 1:
            divisors = range(2, MAX_TRIAL_DIVISOR) if whole < MAX_FACTORED else ()
            factor = build(next((k for k in divisors if whole % k == 0), whole))
            return (factor, p * o.inverse(factor)) if p != factor else None
    if p.terms and not p.atom and not (-p).atom and (shared := common_factor(p)):
        side = -1 if not ctx.prove(ge(as_poly(shared[0]))) and ctx.prove(ge(-as_poly(shared[0]))) else 1
        return as_poly(shared[0]) * side, divide(p, shared[:1])[0] * side
    return None


def _is_reciprocal(x: Poly) -> bool:
    """The lemmas' patterns miss a number, and 1/(1 - y), which the kernel writes as -1/(y - 1)."""
    return 0 < (x.value or 0) < 1 or bool((atom := (-x).atom) and atom.op == "inverse")


def of_log(ctx: Context, x: Poly) -> Fact | None:
    if pair := _factors(ctx, x):
        return ctx.rule("log_product", x=pair[0], y=pair[1])
    return ctx.rule("log_inverse", x=o.inverse(x)) if _is_reciprocal(x) else None


def of_sqrt(ctx: Context, x: Poly) -> Fact | None:
    if len(x.terms) == 1 and (twice := [a for a in x.atoms() if next(iter(x.terms)).count(a) > 1]):
        root = as_poly(twice[0])
        rest = divide(x, (twice[0], twice[0]))[0]
        return None if rest == ONE else ctx.rule("sqrt_product", x=root * root, y=rest)
    if pair := _factors(ctx, x):
        return ctx.rule("sqrt_product", x=pair[0], y=pair[1]) or ctx.rule("sqrt_product", x=pair[1], y=pair[0])
    return ctx.rule("sqrt_inverse", x=o.inverse(x)) if _is_reciprocal(x) else None


def of_abs(ctx: Context, x: Poly) -> Fact | None:
    """A product of sums, which the kernel has multiplied out."""
    for atom in x.atoms() if len(x.terms) >= 4 and not common_factor(x) else ():
        share = divide(x, (atom,))[0]
        if len(share.terms) > 1 and (other := exact_quotient(x, share)) and other.value is None:
            return ctx.rule("abs_product", x=share, y=other)
    return None


def of_exp(ctx: Context, x: Poly) -> Fact | None:
    """Whole multiples of a logarithm come out of the exponent as a power, and a half as a root."""
    for monomial, c in x.terms.items():
        if len(monomial) == 1 and monomial[0].op == "log" and c.denominator <= 2 and abs(c) <= o.MAX_EXPONENT:
            name, share = ("exp_half_log", c / abs(c.numerator)) if c.denominator == 2 else ("exp_log", c / abs(c))
            if share < 0:
                name, share = ("exp_minus_log", -1) if c.denominator == 1 else (name, -share)
            if fact := ctx.rule(name, x=monomial[0].args[0]):
                return combine([(o.exp(x - poly_of(monomial) * share), fact)])
    return None


def of_inverse(ctx: Context, x: Poly) -> Fact | None:
    if shared := (common_factor(x) if len(x.terms) > 1 else ()):
        return ctx.rule("inverse_factored", z=x, x=poly_of(shared), y=divide(x, shared)[0])
    return None


def of_indicator(ctx: Context, formula: Node) -> Fact | None:
    for side in (formula, negate(formula)):
        if proof := ctx.prove(side):
            return cut(indicator_value(ctx, formula, side is formula), proof)
    return None
