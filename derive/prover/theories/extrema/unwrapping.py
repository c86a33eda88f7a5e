"""Going down through an absolute value, a maximum, a logarithm, a root or an exponential to the totals inside it."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, ge
from derive.kernel.nodes import ZERO, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, TOTALS, Context, for_all, with_proofs
from derive.prover.core.normal_forms import simplify
from derive.prover.core.outcomes import with_atom
from derive.prover.core.signs import Positive, sign, times
from derive.prover.core.structure import divide, nodes_in, values_of
from derive.prover.engines.termwise import concluded

MAX_CANDIDATES = 3
WRAPPERS = ("abs", "max", "log", "sqrt", "exp")


def _wrapped(ctx: Context, p: Poly, *ops: str) -> Iterator[tuple[Node, Positive, bool]]:
    """Each such atom with a total in it, the size of its weight, and whether it stands on the larger side."""
    for atom in p.atoms():
        inside = nodes_in(atom) if atom.op != "greatest" else nodes_in(p)
        if atom.op in ops and any(node.op in TOTALS and not ctx.is_outer(node) for node in inside):
            weight = divide(p, (atom,))[0]
            if atom not in weight.atoms() and (found := sign(ctx, weight)):
                yield atom, found, found.poly == weight


def by_each_value(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """An absolute value or a maximum on the smaller side: the goal must hold for each value that it chooses from."""
    found = (atom for atom, _, larger in _wrapped(ctx, goal.args[0], "abs", "max", "greatest") if not larger)
    if not (atom := next((atom for atom in found if atom.op != "greatest" or atom.args[2].args[1] is TRUE), None)):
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
    cases = ctx.instance(f"{atom.op}_cases", **dict(zip("xy", atom.args, strict=False)))
    return with_proofs(ctx, ctx.instance("either_value", x=atom, y=y, z=z, S=shape), cases, first, second)


def by_unwrapping(ctx: Context, goal: Node, effort: int, ops: tuple[str, ...] = WRAPPERS) -> Fact | None:
    p = goal.args[0]
    for atom, weight, larger in _wrapped(ctx, p, *ops):
        side = 1 if larger else -1
        rest = p - weight.poly * as_poly(atom) * side
        needed = simplify(ctx, -rest * o.inverse(weight.poly) * side).poly if weight.strict else None
        for value, fact in _bounds(ctx, atom, larger, needed, effort):
            left = o.BUILD[goal.op](rest + weight.poly * value * side)
            if fact and (proof := ctx.prove(left, effort)):
                scaled = times(weight, Positive((as_poly(atom) - value) * side, False, fact))
                return concluded(ctx, goal, proof, scaled.fact)
    return None


def _bounds(
    ctx: Context, atom: Node, below: bool, needed: Poly | None, effort: int
) -> Iterator[tuple[Poly, Fact | None]]:
    """Values that are below the atom, or above it, each with its proof. One is the value that the goal needs."""
    x, this = atom.args[0], as_poly(atom)
    if atom.op == "log" and not below and not any(node.op == "log" for node in nodes_in(needed or ZERO)):
        yield x - 1, ctx.rule("log_tangent", NORMAL, x=x)
    if atom.op in ("log", "sqrt") and needed is not None:
        name = f"{atom.op}_at_{'least' if below else 'most'}"
        yield needed, ctx.session.within(BUDGETS[effort] // 4, lambda: ctx.rule(name, effort, x=x, y=needed))
    if atom.op == "exp" and below:
        yield 1 + x, ctx.rule("exp_tangent", x=x)
    elif atom.op in ("abs", "max") and below:
        yield from ((value, ctx.prove(ge(this - value))) for value in values_of(atom))
    elif atom.op == "greatest" and below:
        f = atom.args[3]
        indices = [index for (family, _), seen in ctx.indices.items() if family in f.free for index in seen]
        indices += [as_poly(ctx.bound)] if ctx.bound else []
        indices = [index for index in indices if index.integer and index.atom and index.atom.op != "some"]
        for index in list(dict.fromkeys(reversed(indices)))[:MAX_CANDIDATES]:
            yield (value := o.apply(f, index)), ctx.prove(ge(this - value), LINEAR)
