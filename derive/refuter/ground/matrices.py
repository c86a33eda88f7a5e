"""Each operator on matrices that is no sum of entries, as a graph in the entries."""

from __future__ import annotations

from typing import Any

from derive.refuter.ground.graph import Graph, GraphNode, GraphTooLarge
from derive.refuter.minors import Make, Minors, gram, top_eigenvalue

OPERATORS = frozenset({"inv", "det", "opnorm", "psd", "pd"})
MAX_SIZE = 5


def of_matrix(name: str, rows: list[list[GraphNode]], graph: Graph, make: Make) -> Any:
    """A minor is linear in each entry of the diagonal, so a plan can make a matrix definite by construction."""
    if name == "opnorm":
        if len(square := gram(rows, make)) > 2:
            raise GraphTooLarge
        return make("sqrt", top_eigenvalue(square, make))
    if len(rows) > MAX_SIZE:
        raise GraphTooLarge
    minors = Minors(rows, make)
    if name == "det":
        return minors.determinant()
    if name == "inv":
        return [[make("div", entry, minors.determinant()) for entry in row] for row in minors.adjugate()]
    signs = [make("lt" if name == "pd" else "le", graph.zero, minor) for minor in minors.principal(name == "pd")]
    return make("all", *[make("eq", *pair) for pair in minors.mirrored() if pair[0] is not pair[1]], *signs)
