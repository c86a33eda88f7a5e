"""Looking inside kernel terms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.kernel.nodes import ONE, Monomial, Node, Poly


def poly_of(monomial: Monomial) -> Poly:
    return Poly({monomial: ONE.terms[()]})


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """The atoms that are left when the divisor's are taken out, if all of those are there."""
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def common_factor(p: Poly) -> Monomial:
    """The atoms that divide every term."""
    first, *others = p.terms
    shared: list[Node] = []
    for atom in first:
        if all(other.count(atom) > shared.count(atom) for other in others):
            shared.append(atom)
    return tuple(shared)


def divide(p: Poly, divisor: Monomial) -> tuple[Poly, Poly]:
    """(q, r) with p = q*divisor + r, where the divisor divides no term of r."""
    shares = {monomial: quotient(monomial, divisor) for monomial in p.terms}
    return (
        Poly({share: p.terms[monomial] for monomial, share in shares.items() if share is not None}),
        Poly({monomial: p.terms[monomial] for monomial, share in shares.items() if share is None}),
    )


def parts(term: Poly | Node) -> list[Poly | Node] | tuple[Poly | Node, ...]:
    if isinstance(term, Poly):
        return list(term.atoms())
    return () if term.op == "var" else term.args[1:] if term.op in ("function", "at", "member") else term.args


@lru_cache(maxsize=4_000)
def nodes_in(term: Poly | Node) -> tuple[Node, ...]:
    """Every node in the term, inner ones first. Those under a binder may hold its variable: see `is_closed`."""
    found = {node: None for part in parts(term) for node in nodes_in(part)}
    return (*found, term) if isinstance(term, Node) else tuple(found)


def is_closed(term: Poly | Node) -> bool:
    """Whether the term makes sense outside the binders around it."""
    return all(var.args[0] != "#" for var in term.free)


def closed_nodes(term: Poly | Node, *ops: str) -> Iterator[Node]:
    return (node for node in nodes_in(term) if node.op in ops and is_closed(node))


def values_of(atom: Node) -> tuple[Poly, Poly]:
    """The two values that an abs or a max is the larger of."""
    return (atom.args[0], atom.args[1] if atom.op == "max" else -atom.args[0])
