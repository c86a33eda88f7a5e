"""Roots of totals: Cauchy-Schwarz, the triangle inequality, and Jensen's inequality for the root.

The inequality is read off the goal's own roots and subtracted from it, so what is under them is never looked into.
A norm is the root of nested totals of one weighted square. It stops at a square whose terms have merged or cancelled.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, combinations, product
from typing import NamedTuple

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.nodes import ONE, ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, Context, with_proofs
from derive.prover.core.normal_forms import simplify
from derive.prover.core.plans import subtracting
from derive.prover.core.structure import common_factor, divide, poly_of, root_of
from derive.prover.core.totals import Total, over
from derive.prover.theories.sums.convexity import discriminant, total_of_square
from derive.prover.theories.sums.rearranging import by_rearranging

MAX_NORMS = 4


class _Space(NamedTuple):
    """Nested totals, outer ones first, each with its variable, and the weight of their term."""

    totals: tuple[tuple[Total, Node], ...]
    weight: Poly

    def product(self, f: Poly, g: Poly) -> Poly:
        p = self.weight * f * g
        for total, var in reversed(self.totals):
            p = total.total(var, p)
        return p


class _Norm(NamedTuple):
    atom: Node
    space: _Space
    vector: Poly


def by_norms(ctx: Context, goal: Node, effort: int) -> Fact | None:
    p = goal.args[0]
    roots = [atom for atom in p.atoms() if atom.op == "sqrt" and atom.height]
    if not roots:
        return None
    norms = [norm for atom in roots if (norm := _as_norm(ctx, atom))]
    bounds = chain(
        _means_of_roots(ctx, p), _products(ctx, p, norms), _triangles(ctx, p, norms), _magnitudes(ctx, p, norms)
    )
    for fact, weight in bounds:
        for plan in subtracting(ctx, goal, fact, weight) if fact and fact.formula.op == "ge" else ():
            if proof := ctx.session.within(BUDGETS[effort] // 2, _what_is_left, ctx, plan.goal, effort):
                return plan.finish(proof)
    return None


def _what_is_left(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The bound often differs from the goal's own term only by the order of its totals."""
    return by_rearranging(ctx, goal, effort) or ctx.prove(goal, effort)


def _as_norm(ctx: Context, atom: Node) -> _Norm | None:
    p = atom.args[0]
    totals: list[tuple[Total, Node]] = []
    while outermost := [a for a in p.atoms() if a.op in ("sum", "E")]:
        total = over(max(outermost, key=lambda a: a.height))
        inner, var = total.inside(ctx)
        merged = total.merge(ctx, p, var)
        if not merged or total.total(var, body := merged.body + merged.rest) != p:
            return None
        ctx, p, totals = inner, body, [*totals, (total, var)]
        shared = common_factor(p)
        weight = tuple(a for a in dict.fromkeys(shared) if shared.count(a) % 2)
        square = divide(p, weight)[0]
        if not any(a.op in ("sum", "E") for a in weight) and (root := root_of(square)):
            scale = square.leading() / (root * root).leading()
            exact = o.sqrt(as_poly(scale))
            vector, scale = (root * exact, 1) if exact.value else (root, scale)
            return _Norm(atom, _Space(tuple(totals), poly_of(weight) * scale), vector)
    return None


def _weight_of(p: Poly, *atoms: Node) -> Poly:
    """What multiplies the product of these roots, in the terms that have no other root of a total."""
    share = divide(p, atoms)[0]
    return Poly({m: c for m, c in share.terms.items() if not any(a.op == "sqrt" and a.height for a in m)})


def _means_of_roots(ctx: Context, p: Poly) -> Iterator[tuple[Fact | None, Poly]]:
    for atom in p.atoms():
        root = atom.args[0].args[1].atom if atom.op == "E" else None
        if root and root.op == "sqrt" and (weight := -divide(p, (atom,))[0]).leading() > 0:
            under = o.function(atom.args[0].args[0], root.args[0])
            yield ctx.rule("mean_of_root", LINEAR, X=under), weight


def _products(ctx: Context, p: Poly, norms: list[_Norm]) -> Iterator[tuple[Fact | None, Poly]]:
    for f, g in combinations(norms, 2):
        if f.space == g.space and (weight := _weight_of(p, f.atom, g.atom)).terms and weight.leading() > 0:
            y = f.space.product(f.vector, g.vector)
            if not set(p.atoms()).isdisjoint([*y.atoms(), *o.absolute(y).atoms()]):
                yield _bound(ctx, "product_below_roots", f.space, f.vector, g.vector), weight


def _triangles(ctx: Context, p: Poly, norms: list[_Norm]) -> Iterator[tuple[Fact | None, Poly]]:
    """A vector on the smaller side, as the signed sum of some on the larger side, each scaled as its norm is or not."""
    weights = {norm: weight for norm in norms if (weight := _weight_of(p, norm.atom)).terms}
    for whole, weight in ((norm, -weight) for norm, weight in weights.items() if weight.leading() < 0):
        parts = [norm for norm in weights if norm.space == whole.space and weights[norm].leading() > 0][:MAX_NORMS]
        ratios = tuple(simplify(ctx, weights[part] * o.inverse(weight)).poly for part in parts)
        for scales in dict.fromkeys([ratios, (ONE,) * len(parts)]):
            ctx.session.spend(3 ** len(parts))
            for signs in product((1, -1, 0), repeat=len(parts)):
                chosen = [(part.vector * s, u) for part, u, s in zip(parts, scales, signs, strict=True) if s]
                if sum((vector * u for vector, u in chosen), ZERO) == whole.vector:
                    yield _chained(ctx, whole.space, chosen), weight
                    break


def _magnitudes(ctx: Context, p: Poly, norms: list[_Norm]) -> Iterator[tuple[Fact | None, Poly]]:
    """A norm is at most the sum of the magnitudes, where the larger side has that sum."""
    for norm in norms:
        (total, var), *deeper = norm.space.totals
        weight = -_weight_of(p, norm.atom)
        if total.ends and not deeper and norm.space.weight == ONE and weight.terms and weight.leading() > 0:
            forms = (total.total(var, f) for f in (norm.vector, o.absolute(norm.vector)))
            if any(set(form.atoms()) <= set(p.atoms()) for form in forms):
                f = o.function(var, norm.vector)
                yield ctx.rule("norm_below_magnitudes", a=total.ends[0], b=total.ends[1], f=f), weight


def _chained(ctx: Context, space: _Space, parts: list[tuple[Poly, Poly]]) -> Fact | None:
    facts, so_far = [], ZERO
    for vector, scale in parts:
        if not (fact := _bound(ctx, "root_of_sum_below_roots", space, so_far, vector, v=scale)):
            return None
        facts.append((1, fact))
        so_far += vector * scale
    return combine(facts)


def _bound(ctx: Context, name: str, space: _Space, f: Poly, g: Poly, **values: Poly) -> Fact | None:
    """A lemma about the squared norms x and z of two vectors, and their inner product y."""
    totals = [total for total, _ in space.totals]
    x, y, z = space.product(f, f), space.product(f, g), space.product(g, g)
    proofs = [discriminant(ctx, totals, space.weight, f, g, tidy=False)] if f.terms else []
    proofs += [total_of_square(ctx, totals, space.weight, vector, tidy=False) for vector in (f, g) if vector.terms]
    return with_proofs(ctx, ctx.instance(name, x=x, y=y, z=z, **values), *proofs)
