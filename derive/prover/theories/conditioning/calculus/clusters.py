"""The factors of a product, in groups that the hypotheses may make independent. This is judged by their names alone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from derive.kernel import operators as o
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly
from derive.prover.core.context import Context
from derive.prover.core.families import families, members_in
from derive.prover.core.rewriting import by_random_factor, exact_quotient, pieces_of
from derive.prover.core.structure import nodes_of, short_range
from derive.prover.theories.conditioning.separation import leaves_of
from derive.prover.theories.probability.independence import are_apart

Rows = tuple[frozenset[Node], ...]


@lru_cache(maxsize=2_000)
def _rows_in(formula: Node) -> tuple[Rows, ...]:
    """The families in each row of an independence. Rows over a range are listed twice."""
    return tuple(
        tuple(families(o.apply(f, k)) for k in short_range(lo, hi) or ()) or (families(f),) * 2
        for lo, hi, f in (node.args for node in nodes_of(formula, "independent"))
    )


def may_be_apart(ctx: Context, x: Node, y: Node) -> bool:
    stated = [rows for formula in ctx.known for rows in _rows_in(formula)]
    if not stated:
        return False
    ours, theirs = ctx.cached(leaves_of, x), ctx.cached(leaves_of, y)
    if ours is None or theirs is None or set(ours) & set(theirs):
        return False
    if any(_overlap(ctx, first, second) for first, second in product(ours, theirs)):
        return False
    names = [{member.args[0] for leaf in side for member in members_in(leaf)} for side in (ours, theirs)]
    return all(
        any(a in first and b in second for rows in stated for k, first in enumerate(rows) for second in _but(rows, k))
        for a, b in product(*names)
    )


def _overlap(ctx: Context, first: Poly, second: Poly) -> bool:
    """Whether two leaves may read one member of a sequence."""
    ours, theirs = ctx.cached(_span, first), ctx.cached(_span, second)
    return bool(ours and theirs and ours[0] is theirs[0] and not are_apart(ctx, *ours[1:], *theirs[1:]))


def _span(_: Context, leaf: Poly) -> tuple[Node, Poly, Poly] | None:
    if not (atom := leaf.atom) or atom.op not in ("at", "code"):
        return None
    if atom.op == "at":
        return (atom.args[0], atom.args[1], atom.args[1] + 1) if len(atom.args) == 3 else None
    var, entry = atom.args[2].args
    is_plain = entry.atom and entry.atom.op == "at" and entry.atom.args[1:-1] == (as_poly(var),)
    return (entry.atom.args[0], atom.args[0], atom.args[1]) if is_plain else None


def _but(rows: Rows, k: int) -> Rows:
    return rows[:k] + rows[k + 1 :]


def clusters_of(ctx: Context, outcome: Node, monomial: Monomial) -> list[Poly]:
    groups: list[list[Poly]] = []
    for piece in pieces_of(monomial):
        x = o.function(outcome, piece)
        tied = [g for g in groups if not all(may_be_apart(ctx, x, o.function(outcome, other)) for other in g)]
        groups = [*(g for g in groups if g not in tied), [piece, *(other for g in tied for other in g)]]
    return [o.product(group) for group in groups]


def factorings(ctx: Context, outcome: Node, p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Two factors that may be independent, whose product is a part of p. That may be integrable where no term is."""
    weights = by_random_factor(outcome, p)
    splits = {x: clusters_of(ctx, outcome, next(iter(x.terms))) for x in weights}
    for x, clusters in splits.items():
        found = []
        for cluster in clusters if len(clusters) > 1 else ():
            lefts: dict[Poly, Poly] = {}
            for y, others in splits.items():
                apart = [c for c in others if may_be_apart(ctx, o.function(outcome, c), o.function(outcome, cluster))]
                left = o.product(c for c in others if c not in apart)
                lefts[o.product(apart)] = lefts.get(o.product(apart), ZERO) + weights[y] * left
            right = o.product(c for c in clusters if c is not cluster)
            left = lefts.get(right, cluster)
            left = exact_quotient(left, weights[x]) or left
            shares = ((exact_quotient(q, left), y) for y, q in lefts.items() if y != ONE)
            whole = sum((share * y for share, y in shares if share and outcome not in share.free), ZERO)
            found += [(left, whole)] if whole.terms else []
        yield from sorted(found, key=lambda pair: -len(pair[0].terms) * len(pair[1].terms))[:2]
        for cluster in clusters[: 1 if len(clusters) == 2 else None] if len(clusters) > 1 else ():
            yield cluster, o.product(c for c in clusters if c is not cluster) * weights[x]
