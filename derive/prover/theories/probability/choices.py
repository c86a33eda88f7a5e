"""A maximum, an absolute value or a random index is integrable if the variables that it picks from are."""

from __future__ import annotations

from derive.kernel import Fact, assume, congruence, discharge, generalize, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, both, either, eq, negate, within
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, Context, for_all, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.outcomes import Outcome, with_atom
from derive.prover.core.structure import closed_nodes, values_of
from derive.prover.theories.probability.ranges import upper_bound


def by_choice(ctx: Context, at: Outcome, p: Poly) -> Fact | None:
    for atom in reversed([a for a in closed_nodes(p, "greatest", "at", "abs", "max") if at.var in a.free]):
        hole = ctx.session.fresh(atom.integer)
        shape = o.function(hole, with_atom(ctx, p, atom, as_poly(hole)))
        if fact := (_one_of_two if atom.op in ("abs", "max") else _one_of_a_range)(ctx, at, atom, shape):
            return fact
    return None


def _one_of_two(ctx: Context, at: Outcome, atom: Node, shape: Node) -> Fact | None:
    y, z = values_of(atom)
    p, first, second = (o.apply(shape, value) for value in (as_poly(atom), y, z))
    cases = ctx.instance(f"{atom.op}_cases", **dict(zip("xy", atom.args, strict=False)))

    def is_either(value: Poly) -> Node:
        return either(eq(o.apply(shape, value) - first), eq(o.apply(shape, value) - second))

    chosen = with_proofs(at.ctx, ctx.instance("either_value", x=atom, y=y, z=z, S=is_either), cases)
    instance = ctx.instance("integrable_either", X=at.variable(p), Y=at.variable(first), W=at.variable(second))
    return chosen and with_proofs(ctx, instance, generalize(at.var, chosen))


def _one_of_a_range(ctx: Context, at: Outcome, atom: Node, shape: Node) -> Fact | None:
    if not (found := _options(ctx, at, atom)):
        return None
    lo, hi, options, witness = found
    inner, index = ctx.for_each(lo, hi)
    p, option = o.apply(shape, as_poly(atom)), o.apply(shape, o.apply(options, as_poly(index)))
    denial = negate(o.exists(index, both(within(as_poly(index), lo, hi), eq(p - option))))
    if denial.op != "all" or not (each := inner.prove(o.integrable(at.variable(option)))):
        return None
    value = o.apply(options, witness)
    if not (equal := at.ctx.prove(eq(as_poly(atom) - value), LINEAR)):
        return None
    known = at.ctx.assuming(denial)
    known.add(congruence(shape, as_poly(atom), value, equal))
    known.add(specialize(assume(denial), witness))
    if not (falsehood := known.prove(FALSE, LINEAR)):
        return None
    variables = o.function(index, at.variable(option))
    instance = ctx.instance("integrable_selected", a=lo, b=hi, X=at.variable(p), Z=variables)
    return with_proofs(ctx, instance, for_all(index, lo, hi, each), generalize(at.var, discharge(denial, falsehood)))


def _options(ctx: Context, at: Outcome, atom: Node) -> tuple[Poly, Poly, Node, Poly] | None:
    """A range, a function on it, and an index at which that takes the atom's value."""
    index = as_poly(var := ctx.session.fresh(integer=True))
    if atom.op == "greatest" and at.var not in atom.args[0].free | atom.args[1].free:
        lo, hi, condition, f = atom.args
        at.ctx.mention(as_poly(atom))
        settle(at.ctx)
        attains = both(within(index, lo, hi), o.apply(condition, index), eq(o.apply(f, index) - as_poly(atom)))
        return lo, hi, f, o.some(o.function(var, attains))
    if atom.op == "at" and atom.integer:
        above, below = (upper_bound(at.ctx, at.var, as_poly(atom) * sign) for sign in (1, -1))
        if above and below and above[0].integer and below[0].integer:
            return -below[0], above[0] + 1, o.function(var, index), as_poly(atom)
    return None
