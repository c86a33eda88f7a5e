"""The crude bound: every inner product at once, by what the hypotheses say of the norms of its two vectors."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ZERO, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.instances import settle
from derive.prover.core.moves import Estimate, Proof, scaled
from derive.prover.core.structure import divide
from derive.prover.core.totals import over
from derive.prover.theories.matrices.estimates import KNOWN
from derive.prover.theories.matrices.forms import euclidean
from derive.prover.theories.matrices.networks import sides


def by_sizes(ctx: Context, p: Poly) -> Iterator[Estimate]:
    parts = []
    for atom in (atom for atom in p.atoms() if atom.op == "sum"):
        weight, limits = divide(p, (atom,))[0], (_limit(ctx, size, u, v) for size, u, v in sides(atom))
        signs = ctx.signs(weight) - {0} if weight.value is None else {1 if weight.value > 0 else -1}
        if len(signs) != 1 or not (limit := next(filter(None, limits), None)):
            return
        (sign,), is_square = signs, any(u == v for _, u, v in sides(atom))
        parts.append((weight * sign, as_poly(atom) * sign + (ZERO if is_square and sign > 0 else limit)))
    if len(parts) > 1:
        value = p - sum((weight * q for weight, q in parts), ZERO)
        yield Estimate(value, partial(_each, ctx, parts), KNOWN, "sizes")


def _each(ctx: Context, parts: list[tuple[Poly, Poly]]) -> Proof:
    facts: list[Fact] = []
    for weight, q in parts:
        if not (fact := (yield from scaled(ctx, weight, q, (yield ctx, ge(q))))):
            return None
        facts.append(fact)
    return combine((1, fact) for fact in facts)


def _limit(ctx: Context, size: Poly, u: Poly, v: Poly) -> Poly | None:
    first, second = _size(ctx, size, u), _size(ctx, size, v)
    return first * second if first and second else None


def _size(ctx: Context, size: Poly, vector: Poly) -> Poly | None:
    """A bound on the norm that a hypothesis states, of the vector or of each of its terms."""
    if (atom := vector.atom) and atom.op == "sum":
        inner, var = over(atom).inside(ctx)
        each = _size(inner, size, o.apply(atom.args[2], as_poly(var)))
        return each * over(atom).mass if each and var not in each.free else None
    for form in euclidean(ctx, size):
        ctx.mention(norm := o.sqrt(form.square(ctx, vector)))
        settle(ctx)
        for q in (fact.formula.args[0] for fact in ctx.stated if fact.formula.op == "ge"):
            if not (limit := q + norm).height:
                return limit
    return None
