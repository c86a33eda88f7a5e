"""Signs and normal forms of factorials, binomial coefficients and integer powers."""

from __future__ import annotations

from derive.kernel import Fact, assume, congruence
from derive.kernel import operators as o
from derive.kernel.formulas import eq, gt
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import Context, as_clause
from derive.prover.core.state import Marks
from derive.prover.core.structure import common_factor, divide

MAX_EXPANDED = 6
_DESCRIBED: Marks[Node] = Marks()


def of_comb(ctx: Context, n: Poly, k: Poly) -> Fact | None:
    """A coefficient near either end of its row is a polynomial."""
    if k.value is not None and 0 <= k.value <= MAX_EXPANDED:
        return ctx.rule("comb_next", n=n, k=k - 1) if k.terms else ctx.rule("comb_of_none", n=n)
    if (gap := (n - k).value) is not None and 0 <= gap <= MAX_EXPANDED:
        return ctx.rule("comb_symmetric", n=n, k=k)
    return ctx.rule("comb_beyond", n=n, k=k)


def of_power(ctx: Context, x: Poly, y: Poly) -> Fact | None:
    fact = ctx.rule("power_positive_base", x=x, y=y) or ctx.rule("power_zero_base", x=x, y=y)
    return fact or _of_integer_power(ctx, x, y)


def _of_integer_power(ctx: Context, x: Poly, k: Poly) -> Fact | None:
    """The base and the exponent are taken apart as far as they go."""
    if not k.integer:
        return None
    if k.value is None and ctx.entails(eq(k)):
        return ctx.rule("power_of_zero_exponent", x=x, k=k)
    if x == -ONE:
        half = Poly({monomial: c // 2 * ONE.terms[()] for monomial, c in k.terms.items() if c // 2})
        if half.terms:
            return ctx.rule("power_of_minus_one_period", k=half, m=k - 2 * half)
    if (part := _first_part(k)) and (fact := ctx.rule("power_of_sum", x=x, m=k - part, n=part)):
        return fact
    if x.atom and x.atom.op == "abs":
        return ctx.rule("power_of_abs", x=x.atom.args[0], k=k)
    if x != -ONE and x.terms and ctx.prove(gt(-x)):
        return ctx.rule("power_of_product", x=-ONE, y=-x, n=k)
    if x.value is not None or x.atom:
        return None
    if shared := common_factor(x):
        return ctx.rule("power_of_product", x=as_poly(shared[0]), y=divide(x, shared[:1])[0], n=k)
    content = abs(o.primitive(x)[0])
    return ctx.rule("power_of_product", x=content, y=x * (1 / content), n=k) if content != 1 else None


def _first_part(k: Poly) -> Poly | None:
    """A positive constant term, or one copy of a term with a positive coefficient, unless that is all."""
    if k.value is not None:
        return None
    for monomial, c in sorted(k.terms.items(), key=lambda item: len(item[0])):
        part = Poly({monomial: ONE.terms[()] if monomial else c})
        if 0 < c <= MAX_EXPANDED and part != k:
            return part
    return None


def learn_signs_of_powers(ctx: Context) -> bool:
    """A power of -1 by the parity of its exponent, and that no power of a nonzero number is 0."""
    added = False
    for atom in [atom for atom in ctx.atoms if atom.op == "power" and _DESCRIBED.add(ctx, atom)]:
        x, k = atom.args
        if x.value == -1 and (sign := ctx.rule("power_of_minus_one", k=k)):
            added |= ctx.add(sign) | ctx.add(ctx.rule("power_of_minus_one_even", k=k))
        else:
            added |= ctx.add(ctx.rule("power_nonzero", x=x, k=k))
    return added


def learn_cases_of_combs(ctx: Context) -> bool:
    """A coefficient is positive inside its row and 0 beyond it. A short row is listed."""
    added = False
    for atom in [atom for atom in ctx.atoms if atom.op == "comb" and _DESCRIBED.add(ctx, atom)]:
        n, k = atom.args
        for name in ("comb_positive", "comb_beyond"):
            added |= ctx.add(as_clause(ctx.instance(name, n=n, k=k)))
        if n.value is not None and k.integer and 0 <= n.value <= MAX_EXPANDED:
            row = o.function(var := ctx.session.fresh(integer=True), o.binomial(n, as_poly(var)))
            for j in map(as_poly, range(int(n.value) + 1)):
                added |= ctx.add(as_clause(congruence(row, k, j, assume(eq(k - j)))))
    return added
