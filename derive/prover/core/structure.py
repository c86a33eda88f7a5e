"""Looking inside kernel terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from derive.kernel.formulas import TRUE, disjuncts
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly
from derive.kernel.operators import MAX_UNROLLED


def poly_of(monomial: Monomial) -> Poly:
    return Poly({monomial: ONE.terms[()]})


def terms_of(p: Poly) -> list[Poly]:
    return [Poly({monomial: c}) for monomial, c in p.terms.items()]


def terms_with(p: Poly, test: Callable[[Node], object]) -> Poly:
    """The terms that have an atom which passes the test."""
    return Poly({monomial: c for monomial, c in p.terms.items() if any(map(test, monomial))})


def varying_part(p: Poly, var: Node) -> Poly:
    return Poly({monomial: c for monomial, c in p.terms.items() if any(var in atom.free for atom in monomial)})


def root_in(p: Poly, atom: Node) -> Poly:
    """The value of the atom, which is a term of p, at which p is 0."""
    return as_poly(atom) - p * (1 / p.terms[atom,])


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


@lru_cache(maxsize=8_000)
def _operators(term: Poly | Node) -> frozenset[str]:
    return frozenset([node.op for node in nodes_in(term)])


def has(term: Poly | Node, *ops: str) -> bool:
    """Whether one of these operators occurs, at any depth."""
    return not _operators(term).isdisjoint(ops)


def nodes_of(term: Poly | Node, *ops: str) -> list[Node]:
    return [node for node in nodes_in(term) if node.op in ops] if has(term, *ops) else []


def is_closed(term: Poly | Node) -> bool:
    """Whether the term makes sense outside the binders around it."""
    return all(var.args[0] != "#" for var in term.free)


def closed_nodes(term: Poly | Node, *ops: str) -> Iterator[Node]:
    return filter(is_closed, nodes_of(term, *ops))


def has_fixed_range(total: Node, var: Node) -> bool:
    return var not in total.args[0].free and var not in total.args[1].free


def is_unfiltered(maximum: Node) -> bool:
    """Whether it is taken over the whole of its range."""
    return maximum.args[2].args[1] is TRUE


def short_range(lo: Poly, hi: Poly) -> list[Poly] | None:
    """The indices, if they are as few as the kernel unrolls."""
    count = (hi - lo).value
    return [lo + k for k in range(int(count))] if count is not None and count <= MAX_UNROLLED else None


def leaves_of_logic(formula: Node) -> Iterator[Node]:
    """What stands under the connectives and under "for all"."""
    if formula.op not in ("all", "and", "or"):
        yield formula
        return
    for part in formula.args[0].args[1:] if formula.op == "all" else formula.args:
        yield from leaves_of_logic(part)


def values_of(atom: Node) -> tuple[Poly, Poly]:
    """The two values that an abs or a max is the larger of."""
    return (atom.args[0], atom.args[1] if atom.op == "max" else -atom.args[0])


def root_of(p: Poly) -> Poly | None:
    """A polynomial whose square is a positive multiple of p, if it has few terms and no two products coincide."""
    squares = [(m[::2], c) for m, c in p.terms.items() if m[::2] == m[1::2] and c > 0]
    if not squares:
        return None
    (lead, scale), root = squares[0], poly_of(squares[0][0])
    for monomial, c in squares[1:]:
        cross = next(iter((poly_of(lead) * poly_of(monomial)).terms))
        share = p.terms.get(cross, 0) / (2 * scale)
        root += poly_of(monomial) * share if share * share * scale == c else ZERO
    return root if root * root * scale == p else None


def ends_of(integer: Node, formulas: Iterable[Node]) -> dict[int, Poly]:
    """Under 1, the first lo for which a formula says integer >= lo. Under -1, the first hi with integer < hi."""
    ends: dict[int, Poly] = {}
    for p in (formula.args[0] for formula in formulas if formula.op == "ge" and formula.args[0].integer):
        slope, rest = divide(p, (integer,))
        if slope.value in (1, -1) and integer not in rest.free:
            ends.setdefault(int(slope.value), -rest if slope.value == 1 else rest + 1)
    return ends


@lru_cache(maxsize=4_000)
def range_of(universal: Node) -> tuple[Poly, Poly] | None:
    """(lo, hi), if the formula is about the integers of that range."""
    if universal.op != "all":  # A "for all" whose variable does not occur is its body.
        return None
    var, body = universal.args[0].args
    guards = (part for part in disjuncts(body) if part.op == "ge" and all(a.op != "at" for a in part.args[0].atoms()))
    beyond = ends_of(var, guards) if var.integer else {}
    return (beyond[-1], beyond[1]) if len(beyond) == 2 else None


def has_draw(term: Poly | Node) -> bool:
    return "draw" in _operators(term)


def has_means(term: Poly | Node) -> bool:
    return "E" in _operators(term)


def is_chance(atom: Node) -> bool:
    return atom.op == "E" and all(factor.op == "indicator" for factor in atom.args[0].args[1].atoms())


def is_conditional(atom: Node) -> bool:
    """Whether it is a mean given something, or says that one is finite."""
    return atom.op in ("E", "integrable") and draw_of(atom.args[0]) is not None


@lru_cache(maxsize=5_000)
def draw_of(f: Node) -> Node | None:
    seeded = (node for node in nodes_in(f.args[1]) if node.op == "draw" and node.args[2].atom is f.args[0])
    return next(seeded, None)
