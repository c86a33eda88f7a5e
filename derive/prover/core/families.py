"""The names in a term that take an index or an outcome, and their members."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from derive.kernel.lowering import OUTCOME
from derive.kernel.nodes import Node, Poly
from derive.prover.core.structure import has_draw, nodes_of


def families(*terms: Poly | Node) -> frozenset[Node]:
    """The names that take an index or an outcome."""
    return frozenset([var for term in terms for var in term.free if var.args[2]])


def share_a_family(a: Poly | Node, b: Poly | Node) -> bool:
    return any(var.args[2] for var in a.free & b.free)


def is_about_indices(term: Poly | Node) -> bool:
    return all(var.integer and not var.args[2] for var in term.free)


def members_in(term: Poly | Node, outcome: Node = OUTCOME) -> list[Node]:
    """The members of random families that are taken at the outcome."""
    return [node for node in nodes_of(term, "at") if node.args[-1].atom is outcome]


@lru_cache(maxsize=5_000)
def read_at(outcome: Node, term: Poly | Node) -> frozenset[Node]:
    """The variables that are taken at the outcome."""
    return frozenset(node.args[0] for node in nodes_of(term, "at", "member") if node.args[-1].atom is outcome)


def drawn_members(term: Poly | Node) -> set[tuple[Poly | Node, ...]]:
    """The family and the indices of each member that stands under a conditional mean."""
    return {node.args[:-1] for node in nodes_of(term, "at") if has_draw(node.args[-1])}


def independent_families(formulas: Iterable[Node]) -> frozenset[Node]:
    return families(*[node for formula in formulas for node in nodes_of(formula, "independent")])
