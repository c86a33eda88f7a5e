"""Terms that a goal may lack, and that its induction needs."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import operators as o
from derive.kernel.formulas import either, negate, within
from derive.kernel.nodes import ONE, Node, Poly, as_poly, linear
from derive.prover.core.context import Context
from derive.prover.core.rewriting import (
    affine,
    at_value,
    is_explicit,
    shifted,
    terms_with,
)
from derive.prover.core.structure import closed_nodes, divide, is_closed, nodes_in, range_of
from derive.prover.theories.sequences.recurrences import lags


def slacks(ctx: Context, p: Poly, n: Node) -> Iterator[Poly]:
    """Terms that the goal may have dropped from the claim which the induction needs."""
    sums = _sums_ending_at(p, n)
    if not sums:
        return
    lo, hi, _ = sums[0].args
    line = affine(hi, n)
    if line and line[0] == ONE:
        yield _at_the_end(at_value(p, n, lo - line[1]), lo, hi, lags(ctx))
    last = _last_terms(p, n)
    if is_explicit(last, n) and any(node.op in ("factorial", "exp", "power") for node in nodes_in(last)):
        yield from (-last, -2 * shifted(last, n, 1))


def general_forms(ctx: Context, goal: Node, n: Node) -> Iterator[Node]:
    """The goal for every value of another index, where a hypothesis compares with every value of it."""
    compared = (fact.formula for fact in ctx.universals if fact.formula.height > 2)
    compared = (formula for formula in compared if not any(node.op == "eq" for node in nodes_in(formula)))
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


def looking_ahead(p: Poly, n: Node) -> Poly:
    """The part of the last terms that reads a member past the range."""
    ends = {atom.args[1] for atom in p.atoms() if atom.op == "sum"}
    return terms_with(_last_terms(p, n), lambda atom: any(ends & set(m.args[1:]) for m in closed_nodes(atom, "at")))


def _at_the_end(first: Poly, lo: Poly, hi: Poly, recurrent: dict[Node, int]) -> Poly:
    """The slack of the empty sum, with the last state of each recurrence in place of the first."""
    values = {}
    for member in closed_nodes(first, "at"):
        if member.args[0] in recurrent and member.args[1] == lo:
            family = member.args[0]
            indices = [o.fresh(f"#index{k}", True, first, hi) for k in range(family.args[2])]
            body: Poly | Node = o.at(family, as_poly(indices[0]) + hi - lo, *map(as_poly, indices[1:]))
            for index in reversed(indices):
                body = o.function(index, body)
            values[family] = body
    return o.substitute(first, values) if values else ONE * 0
