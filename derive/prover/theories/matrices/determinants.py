"""The determinant of a product and of an update of rank one, and that of a definite matrix."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import eq
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import Context, with_proofs
from derive.prover.theories.matrices.algebra import entries_reduced, established
from derive.prover.theories.matrices.networks import COLUMN, PLACE, ROW, rank_one_update, sides


def sign_of_det(ctx: Context, size: Poly, matrix: Node) -> Fact | None:
    return established(ctx, "det_positive", n=size, MA=matrix)


def of_det(ctx: Context, size: Poly, matrix: Node) -> Fact | None:
    if found := entries_reduced(ctx, (size, size), matrix):
        return with_proofs(ctx, ctx.instance("det_equal", n=size, MA=matrix, MB=found[0]), found[1])
    entry = o.apply(matrix, as_poly(ROW), as_poly(COLUMN))
    facts = (established(ctx, name, n=size, **values) for name, values in _laws(size, matrix, entry))
    return next(filter(None, facts), None) if entry.terms else None


def _laws(size: Poly, matrix: Node, entry: Poly) -> Iterator[tuple[str, dict[str, Poly | Node]]]:
    if entry == o.indicator(eq(as_poly(ROW) - as_poly(COLUMN))):
        yield "det_rank_one", dict.fromkeys(("vx", "vy"), o.function(ROW, ZERO))
    for length, *pair in sides(entry.atom) if entry.atom else ():
        left, right = pair if ROW in pair[0].free else pair[::-1]
        if length == size and COLUMN not in left.free and ROW not in right.free:
            factors = o.function(ROW, o.function(PLACE, left)), o.function(PLACE, o.function(COLUMN, right))
            yield "det_product", {"MA": factors[0], "MB": factors[1], "MC": matrix}
    if update := rank_one_update(matrix):
        yield "det_update", update
