"""Terms that a goal may lack, and that its induction needs."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import operators as o
from derive.kernel.formulas import either, negate, within
from derive.kernel.nodes import Node, Poly, as_poly, linear
from derive.prover.core.context import Context
from derive.prover.core.rewriting import is_explicit, shifted
from derive.prover.core.structure import divide, has, is_closed, nodes_in, range_of


def slacks(p: Poly, n: Node) -> Iterator[Poly]:
    """Terms that the goal may have dropped from the claim which the induction needs."""
    last = _last_terms(p, n)
    if is_explicit(last, n) and has(last, "factorial", "exp", "power"):
        yield from (-last, -2 * shifted(last, n, 1))


def general_forms(ctx: Context, goal: Node, n: Node) -> Iterator[Node]:
    """The goal for every value of another index, where a hypothesis compares with every value of it."""
    compared = (fact.formula for fact in ctx.universals if fact.formula.height > 2)
    compared = (formula for formula in compared if not has(formula, "eq"))
    ranges = [range_of(node) for formula in compared for node in nodes_in(formula)[:-1] if node.op == "all"]
    indices = (index.atom for node in nodes_in(goal) if node.op == "at" for index in node.args[1:])
    for var in dict.fromkeys(index for index in indices if index in goal.free and index not in (n, ctx.bound)):
        for ends in dict.fromkeys(
            ends for ends in ranges if ends and all(n not in end.free and is_closed(end) for end in ends)
        ):
            if ctx.prove(inside := within(as_poly(var), *ends)):
                yield o.forall(var, either(negate(inside), goal))


def _sums_ending_at(p: Poly, n: Node) -> list[Node]:
    return [atom for atom in p.atoms() if atom.op == "sum" and n in atom.args[1].free and n not in atom.args[2].free]


def _last_terms(p: Poly, n: Node) -> Poly:
    """The share in p of the last term of each sum that ends at n."""
    sums = _sums_ending_at(p, n)
    return linear((1, divide(p, (atom,))[0] * o.apply(atom.args[2], atom.args[1] - 1)) for atom in sums)
