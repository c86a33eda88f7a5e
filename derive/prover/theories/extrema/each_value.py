"""An absolute value or a maximum on the smaller side: the goal must hold for each value that it chooses from."""

from __future__ import annotations

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.cases import cases_of
from derive.prover.core.context import TOTALS, Context, for_all, with_proofs
from derive.prover.core.outcomes import with_atom
from derive.prover.core.signs import sign
from derive.prover.core.structure import divide, is_unfiltered, nodes_in, values_of


def _choice(ctx: Context, p: Poly) -> Node | None:
    """The first on the smaller side that has a total in it or, for a maximum over a whole range, beside it."""
    for atom in p.atoms():
        is_whole = atom.op == "greatest" and is_unfiltered(atom)
        nodes = nodes_in(p) if is_whole else nodes_in(atom) if atom.op in ("abs", "max") else ()
        if any(node.op in TOTALS and not ctx.is_outer(node) for node in nodes):
            weight = divide(p, (atom,))[0]
            if atom not in weight.atoms() and (found := sign(ctx, weight)) and found.poly != weight:
                return atom
    return None


def by_each_value(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not (atom := _choice(ctx, goal.args[0])):
        return None
    hole = ctx.session.fresh()
    shape = o.function(hole, o.BUILD[goal.op](with_atom(ctx, goal.args[0], atom, as_poly(hole))))
    if atom.op == "greatest":
        lo, hi, _, f = atom.args
        inner, var = ctx.for_each(lo, hi)
        each = inner.prove(o.apply(shape, o.apply(f, as_poly(var))), effort)
        instance = each and ctx.instance("greatest_value", a=lo, b=hi, f=f, S=shape)
        return each and with_proofs(ctx, instance, for_all(var, lo, hi, each))
    y, z = values_of(atom)
    if not (first := ctx.prove(o.apply(shape, y), effort)) or not (second := ctx.prove(o.apply(shape, z), effort)):
        return None
    cases = cases_of(ctx, atom)
    return with_proofs(ctx, ctx.instance("either_value", x=atom, y=y, z=z, S=shape), cases, first, second)
