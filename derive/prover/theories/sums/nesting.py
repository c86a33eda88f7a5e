"""The canonical form of nested sums: one order for the indices, ranges that start at 0, and the mean innermost.

The order is chosen by the part that each index plays in the term, so that names and the written order do not matter.
A triangle is taken with no empty row, and with its inner range ending at the outer index where it can be.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import eq, within
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import LINEAR, Context, opened
from derive.prover.core.normal_forms import solved_for
from derive.prover.core.rewriting import affine, at_value
from derive.prover.core.structure import divide
from derive.prover.core.totals import MEAN, RangeSum, Total, over, swapped

MAX_INDICES, MAX_TIES = 10, 48


class _Index(NamedTuple):
    var: Node
    total: Total


def from_zero(ctx: Context, atom: Node) -> Fact | None:
    """An equation that shifts a sum to start at 0, unless it starts at the index of another."""
    if atom.op != "sum" or not atom.args[0].terms or any(var.args[1] for var in atom.args[0].free):
        return None
    return ctx.instance("sum_shift", a=atom.args[0], b=atom.args[1], k=atom.args[0], f=atom.args[2])


def reordered(ctx: Context, atom: Node) -> Fact | None:
    """An equation that gives a sum or a mean in the chosen order, unless it is in that order."""
    indices, term = _flattened(ctx, atom)
    if not 1 < len(indices) <= MAX_INDICES:
        return None
    # The names of the variables of the binders around must not decide, as equal terms may have them in other orders.
    around = {v: as_poly(variable("#around", v.integer, serial=1)) for v in atom.free if v.args[1] and not v.args[2]}
    totals = {order: _nested(order, term) for order in islice(_orders(ctx, indices, term, around), MAX_TIES)}
    best, facts = min(totals, key=lambda order: (o.substitute(totals[order], around).key, totals[order].key)), []
    for place, index in enumerate(best if totals[best] != as_poly(atom) else ()):
        for k in range(indices.index(index), place, -1):
            outer, inner = indices[k - 1 : k + 1]
            fact = swapped(ctx, outer.total, outer.var, inner.total, inner.var, _nested(indices[k + 1 :], term))
            for further in reversed(indices[: k - 1]):
                fact = fact and further.total.lift_identity(ctx, further.var, fact)
            if not fact:
                return None
            facts.append((1, fact))
            indices[k - 1 : k + 1] = inner, outer
    return combine(facts) if facts else None


def _flattened(ctx: Context, atom: Node) -> tuple[list[_Index], Poly]:
    """The indices of the total and of the sums among its factors, outer ones first, and the term under them all."""
    indices: list[_Index] = []
    term = as_poly(atom)
    while len(indices) <= MAX_INDICES and (
        inner := next((a for a in term.atoms() if a is atom or a.op == "sum"), None)
    ):
        var, factor = opened(ctx, inner.args[-1])
        indices.append(_Index(var, over(inner)))
        term = divide(term, (inner,))[0] * factor
    return indices, term


def _nested(indices: Sequence[_Index], term: Poly) -> Poly:
    for index in reversed(indices):
        term = index.total.total(index.var, term)
    return term


def _orders(ctx: Context, left: list[_Index], term: Poly, named: dict[Node, Poly]) -> Iterator[tuple[_Index, ...]]:
    """Each next index is one that looks least while those still left look alike. A tie is followed both ways."""
    if len(left) == 1:
        yield (left[0],)
        return
    alike = {index.var: as_poly(variable("#left", index.var.integer, serial=1)) for index in left}
    mark = as_poly(variable("#placed", True, serial=len(left)))

    def look(index: _Index) -> tuple[int, ...]:
        ctx.session.spend(4)
        names = {**named, **alike, index.var: mark if index.var.integer else alike[index.var]}
        return index.total == MEAN, *[o.substitute(part, names).key for part in (*index.total.ends, term)]

    looks = {index: look(index) for index in left if all(end.free.isdisjoint(alike) for end in index.total.ends)}
    for first in (index for index in looks if looks[index] == min(looks.values())):
        others = [index for index in left if index is not first]
        yield from ((first, *order) for order in _orders(ctx, others, term, {**named, first.var: mark}))


def row_of(atom: Node) -> Node | None:
    """The inner sum of a triangle: one end of its range moves with the outer index, up or down."""
    var, term = atom.args[-1].args
    for inner in term.atoms() if atom.op == "sum" else ():
        moving = [affine(end, var) for end in inner.args[:2] if var in end.free] if inner.op == "sum" else []
        if len(moving) == 1 and moving[0] and moving[0][0].value in (1, -1):
            return inner
    return None


def oriented(ctx: Context, atom: Node) -> Fact | None:
    """A triangle in the chosen one of its two forms. Turning it twice drops its empty rows."""
    forms: list[tuple[tuple[bool, int], Fact]] = []
    step = None
    while len(forms) < 2 and (turn := solved_for(atom, transposed(ctx, atom))):
        step = step.then(lambda _: turn) if step else turn
        if not (turned := turn.poly.atom) or not (row := row_of(turned)):
            return step.fact
        forms.append(((turned.args[2].args[0] in row.args[0].free, turned.key), step.fact))
        atom = turned
    return min(forms, key=lambda form: form[0])[1] if forms else None


def transposed(ctx: Context, atom: Node, ends: tuple[Poly, ...] = ()) -> Fact | None:
    """An equation that gives a triangle by its columns: those between the ends, or else those that are not empty."""
    rows = over(atom)
    in_row, i = rows.inside(ctx)
    term, found = o.apply(atom.args[2], as_poly(i)), row_of(atom)
    if not found or not (row := o.substitute(as_poly(found), {atom.args[2].args[0]: as_poly(i)}).atom):
        return None
    start, stop = row.args[:2]
    longest = rows.ends[1] - 1 if divide(stop - start, (i,))[0].value == 1 else rows.ends[0]
    lo, hi = ends or (at_value(start, i, longest), at_value(stop, i, longest))
    columns = RangeSum((lo, hi))
    in_box, j = columns.inside(in_row)
    entry = divide(term, (row,))[0] * o.apply(row.args[2], as_poly(j))
    border = as_poly(j) - start if i in start.free else stop - as_poly(j) - 1  # It is not negative in the triangle.
    slope, rest = divide(border, (i,))
    column = (-rest, rows.ends[1]) if slope.value == 1 else (rows.ends[0], rest + 1)
    across, down = o.indicator(within(as_poly(j), start, stop)), o.indicator(within(as_poly(i), *column))
    same = in_box.prove(eq(across - down), LINEAR)
    widened = same and in_row.rule("sum_in_wider_range", LINEAR, a=start, b=stop, m=lo, n=hi, f=o.function(j, entry))
    if not same or not widened:
        return None
    in_column, k = columns.inside(ctx)
    a, b = (at_value(end, j, as_poly(k)) for end in column)
    f = at_value(o.function(i, entry), j, as_poly(k))
    narrowed = in_column.rule("sum_in_wider_range", LINEAR, a=a, b=b, m=rows.ends[0], n=rows.ends[1], f=f)
    difference = (across - down) * entry
    inside = columns.lift(in_row, combine([(entry, same)]), difference)
    facts = [
        rows.lift(ctx, widened),
        rows.lift(ctx, inside, columns.total(j, difference)),
        swapped(ctx, rows, i, columns, j, down * entry),
        columns.lift(ctx, narrowed),
    ]
    return combine(zip((1, 1, 1, -1), filter(None, facts), strict=True)) if all(facts) else None
