"""Changing the order of a double sum whose inner range has one end that moves with the outer index, up or down."""

from __future__ import annotations

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.formulas import eq, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context
from derive.prover.core.rewriting import affine, at_value
from derive.prover.core.structure import divide
from derive.prover.core.totals import SumOver, over, swapped


def is_triangle(atom: Node) -> bool:
    return _row(*atom.args[2].args) is not None


def _row(var: Node, term: Poly) -> Node | None:
    """The inner sum."""
    for atom in term.atoms():
        moving = [affine(end, var) for end in atom.args[:2] if var in end.free] if atom.op == "sum" else []
        if len(moving) == 1 and moving[0] and moving[0][0].value in (1, -1):
            return atom
    return None


def transposed(ctx: Context, atom: Node, lo: Poly, hi: Poly) -> Fact | None:
    """An equation that gives the sum by its columns, from `lo` to `hi`. Both are a sum over the box around them."""
    rows, columns = over(atom), SumOver((lo, hi))
    in_row, i = rows.inside(ctx)
    in_box, j = columns.inside(in_row)
    term = o.apply(atom.args[2], as_poly(i))
    if not (row := _row(i, term)):
        return None
    entry = divide(term, (row,))[0] * o.apply(row.args[2], as_poly(j))
    start, stop = row.args[:2]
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
