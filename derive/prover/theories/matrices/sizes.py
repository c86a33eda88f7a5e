"""The crude bound: every inner product at once, by what the hypotheses say of the norms of its two vectors."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import Fact, combine, cut
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, by_key
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.instances import instantiate_at, settle
from derive.prover.core.moves import Estimate, Proof, Reduction, scaled
from derive.prover.core.shapes import leaves
from derive.prover.core.structure import divide, has, range_of
from derive.prover.core.totals import over
from derive.prover.engines.numbers import by_numbers
from derive.prover.theories.matrices.forms import euclidean
from derive.prover.theories.matrices.networks import sides

COST = 0.7


def by_sizes(ctx: Context, p: Poly) -> Iterator[Estimate]:
    parts = []
    for atom in (atom for atom in p.atoms() if atom.op == "sum"):
        weight = divide(p, (atom,))[0]
        signs = ctx.signs(weight) - {0} if weight.value is None else {1 if weight.value > 0 else -1}
        if len(signs) != 1 or not (bounds := _bounds(ctx, atom)):
            return
        parts.append((weight * sum(signs), bounds[signs == {1}]))
    if len(parts) > 1:
        value = p - sum((weight * q for weight, q in parts), ZERO)
        yield Estimate(value, partial(_each, ctx, parts), COST, "sizes")


def _each(ctx: Context, parts: list[tuple[Poly, Poly]]) -> Proof:
    facts: list[Fact] = []
    for weight, q in parts:
        if not (fact := (yield from scaled(ctx, weight, q, (yield ctx, ge(q))))):
            return None
        facts.append(fact)
    return combine((1, fact) for fact in facts)


def _bounds(ctx: Context, atom: Node) -> tuple[Poly, ...]:
    """What is not negative, if the product is bounded from above, and from below."""
    limit = next(filter(None, (_limit(ctx, *each) for each in sides(atom))), None)
    return (limit - as_poly(atom), as_poly(atom) + (ZERO if _is_square(atom) else limit)) if limit else ()


def _is_square(atom: Node) -> bool:
    return any(u == v for _, u, v in sides(atom))


def with_sizes(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """The same for products that stand inside a function or a power: they become bounded numbers."""
    p, products = goal.args[0], [atom for atom in leaves(goal) if atom.op == "sum"]
    if any(not _is_square(atom) and (atom,) not in p.terms for atom in products):
        found = [_bounds(ctx, atom) for atom in products]
        if all(found) and (bounds := [ge(q) for pair in found for q in pair if ge(q) not in ctx.known]):
            yield Reduction(bounds[0], partial(among_numbers, ctx, goal, bounds), COST, "sizes")


def among_numbers(ctx: Context, goal: Node, bounds: list[Node]) -> Proof:
    """The goal from these bounds, of which only those that it needs are then proved."""
    if not (fact := by_numbers(ctx.assuming(*bounds), goal, NORMAL)):
        return None
    proofs = []
    for bound in (bound for bound in bounds if bound in fact.hypotheses):
        proofs.append((yield ctx, bound))
    return cut(fact, *proofs)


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
        ctx.mention(norm := o.sqrt(square := form.square(ctx, vector)))
        settle(ctx)
        for fact in (fact for fact in ctx.stated if fact.formula.op in ("ge", "eq")):
            for q in (fact.formula.args[0], *[-fact.formula.args[0]] * (fact.formula.op == "eq")):
                if not (limit := q + norm).height:
                    return limit
                if not (limit := q + square).height:
                    return o.sqrt(limit)
    return None


def signs_of_bounds(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """A number that bounds each of some norms is not negative."""
    for fact in ctx.universals:
        ends = range_of(fact.formula) if has(fact.formula, "sqrt") else None
        numbers = [var for var in fact.formula.free & goal.free if not var.args[2] and not var.integer]
        if ends and (signs := [ge(as_poly(var)) for var in numbers if not ctx.entails(ge(as_poly(var)))]):
            instantiate_at(inner := ctx.child(), fact, ends[0])
            settle(inner)
            yield from map(inner.entails, sorted(signs, key=by_key))
