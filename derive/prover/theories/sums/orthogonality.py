"""A product of two sums, alone or under a third, is the sum of its diagonal if the cross terms vanish."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive.kernel import TRUTH, combine, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import eq, ne
from derive.kernel.nodes import Node, Poly, as_poly, linear
from derive.prover.core.context import Context, opened
from derive.prover.core.moves import Estimate, Proof, is_local
from derive.prover.core.simplex import follows
from derive.prover.core.structure import divide, poly_of
from derive.prover.core.totals import Total, over, swapped

COST = 0.5


class _Product:
    """`value` is a term with two sums over one range among its factors, or the sum of such a term."""

    def __init__(self, ctx: Context, value: Poly, outer: Total | None, x: Node | None, term: Poly, sums: list[Node]):
        self.ctx, self.value, self.outer, self.x, self.rows = ctx, value, outer, x, over(sums[0])
        self.in_row, self.i = self.rows.inside(ctx)
        self.in_cell, self.j = self.rows.inside(self.in_row)
        self.left = divide(term, tuple(sums))[0] * o.apply(sums[0].args[2], as_poly(self.i))
        self.right = sums[1]

    def _summed(self, term: Poly) -> Poly:
        return self.outer.total(self.x, term) if self.outer and self.x else term

    def cell(self, j: Node) -> Poly:
        return self._summed(self.left * o.apply(self.right.args[2], as_poly(j)))

    @property
    def cross_terms(self) -> Poly:
        return self.value - self.rows.total(self.i, self.cell(self.i))

    def proof(self) -> Proof:
        rows, i, j, row = self.rows, self.i, self.j, self.left * as_poly(self.right)
        on_diagonal = o.indicator(eq(as_poly(j) - as_poly(i)))
        off = self.cell(j) - on_diagonal * self.cell(i)
        spread = self.left * o.apply(self.right.args[2], as_poly(j))
        across = swapped(self.ctx, self.outer, self.x, rows, i, row) if self.outer and self.x else TRUTH
        down = swapped(self.in_row, self.outer, self.x, rows, j, spread) if self.outer and self.x else TRUTH
        apart = ne(as_poly(j) - as_poly(i))
        vanishes = discharge(apart, (yield self.in_cell.assuming(apart), eq(self.cell(j))))
        (known := self.in_cell.child()).add(vanishes)
        cells = rows.lift(self.in_row, (yield known, eq(off)), off)
        once = yield self.in_row, eq(rows.total(j, on_diagonal) - 1)
        if not (across and down and cells):
            return None
        rest = self._summed(row) - self.cell(i)
        whole = rows.lift(self.ctx, follows(eq(rest), down, cells, combine([(self.cell(i), once)])), rest)
        return whole and follows(eq(self.cross_terms), whole, across)


def _two_sums(term: Poly) -> list[Node]:
    sums = [atom for monomial in term.terms for atom in monomial if atom.op == "sum"]
    return sums if len(sums) == 2 and sums[0].args[:2] == sums[1].args[:2] else []


def _products(ctx: Context, p: Poly) -> Iterator[tuple[Poly, _Product]]:
    for monomial in p.terms:
        if (sums := _two_sums(term := poly_of(monomial))) and is_local(ctx, term):
            yield as_poly(p.terms[monomial]), _Product(ctx, term, None, None, term, sums)
    for atom in (atom for atom in p.atoms() if atom.op == "sum" and not ctx.is_outer(atom)):
        x, term = opened(ctx, atom.args[2])
        if (sums := _two_sums(term)) and all(x not in end.free for end in sums[0].args[:2]):
            yield divide(p, (atom,))[0], _Product(ctx, as_poly(atom), over(atom), x, term, sums)


def by_orthogonality(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """All the products at once, as the square of a sum is multiplied out into several."""
    found = [(weight, product) for weight, product in _products(ctx, p) if ctx.may_hold(eq(product.cross_terms))]
    if found and ctx.session.samples:
        dropped = linear((1, weight * product.cross_terms) for weight, product in found)
        yield Estimate(p - dropped, partial(_each, found), COST, "orthogonality")


def _each(products: list[tuple[Poly, _Product]]) -> Proof:
    facts = []
    for weight, product in products:
        if not (fact := (yield from product.proof())):
            return None
        facts.append((weight, fact))
    return combine(facts)
