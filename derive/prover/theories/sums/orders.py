"""One order for the indices of nested sums, with the expectation innermost. None of this needs a hypothesis."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from derive.kernel import Fact, combine
from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly, as_poly, variable
from derive.prover.core.context import Context, opened
from derive.prover.core.structure import poly_of, quotient
from derive.prover.core.totals import MEAN, Total, over, swapped

MAX_INDICES = 5


class _Index(NamedTuple):
    var: Node
    total: Total

    def is_in_range_of(self, other: _Index) -> bool:
        return any(self.var in end.free for end in other.total.ends)


def reordered(ctx: Context, atom: Node) -> Fact | None:
    """An equation that gives a sum or a mean in the chosen order, unless it is in that order."""
    indices, term = _flattened(ctx, atom)
    if not 1 < len(indices) <= MAX_INDICES:
        return None
    best, facts = _best_order(ctx, indices, term), []
    for place, index in enumerate(best):
        for k in range(indices.index(index), place, -1):
            outer, inner = indices[k - 1 : k + 1]
            fact = swapped(ctx, outer.total, outer.var, inner.total, inner.var, _nested(indices[k + 1 :], term))
            for around in reversed(indices[: k - 1]):
                fact = fact and around.total.lift_identity(ctx, around.var, fact)
            if not fact:
                return None
            facts.append((1, fact))
            indices[k - 1 : k + 1] = inner, outer
    return combine(facts) if facts else None


def _flattened(ctx: Context, atom: Node) -> tuple[list[_Index], Poly]:
    """The indices of the total and of the sums among its factors, outer ones first, and the term under them all."""
    var, term = opened(ctx, atom.args[-1])
    indices = [_Index(var, over(atom))]
    while len(indices) <= MAX_INDICES and (inner := next((a for a in term.atoms() if a.op == "sum"), None)):
        var, factor = opened(ctx, inner.args[-1])
        indices.append(_Index(var, over(inner)))
        term = poly_of(quotient(next(iter(term.terms)), (inner,)) or ()) * factor
    return indices, term


def _nested(indices: Sequence[_Index], term: Poly) -> Poly:
    for index in reversed(indices):
        term = index.total.total(index.var, term)
    return term


def _best_order(ctx: Context, indices: list[_Index], term: Poly) -> tuple[_Index, ...]:
    # The names of the variables of the binders around must not decide, as equal terms may have them in other orders.
    around = {v for v in _nested(indices, term).free if v.args[1]}
    nameless = {v: as_poly(variable("#around", v.integer, serial=1)) for v in around}

    def rank(order: tuple[_Index, ...]) -> tuple[int, int, int]:
        ctx.session.spend(4 * len(order))
        total = _nested(order, term)
        under_mean = next((len(order) - k for k, index in enumerate(order) if index.total == MEAN), 0)
        return under_mean, o.substitute(total, nameless).key, total.key

    return min(filter(_is_scoped, permutations(indices)), key=rank)


def _is_scoped(order: tuple[_Index, ...]) -> bool:
    return not any(later.is_in_range_of(index) for k, index in enumerate(order) for later in order[k + 1 :])
