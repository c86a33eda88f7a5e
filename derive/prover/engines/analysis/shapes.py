"""The elementary functions inside a kernel term."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly, as_poly, by_key, linear
from derive.prover.core.structure import divide, nodes_in

TRANSCENDENTAL = ("exp", "log", "power")
ELEMENTARY = (*TRANSCENDENTAL, "inverse", "sqrt", "abs", "max", "pi")


@lru_cache(maxsize=2_000)
def outer_atoms(p: Poly) -> tuple[Node, ...]:
    """The atoms that no operator hides but an elementary one, inner ones first."""
    found: dict[Node, None] = {}
    for atom in p.atoms():
        for argument in atom.args if atom.op in ELEMENTARY else ():
            found.update(dict.fromkeys(outer_atoms(argument)))
        found[atom] = None
    return tuple(found)


def leaves(p: Poly) -> list[Node]:
    """What the polynomial is an elementary function of: variables, members of families, sums, expectations."""
    return [atom for atom in outer_atoms(p) if atom.op not in ELEMENTARY]


def transcendentals(p: Poly, x: Node | None = None) -> list[Node]:
    """The exponentials, logarithms and powers that are not constant, or that depend on `x`."""
    return [a for a in outer_atoms(p) if a.op in TRANSCENDENTAL and (x in a.free if x else a.free)]


def variables(p: Poly | Node) -> list[Node]:
    return sorted(p.free, key=by_key)


def size(p: Poly) -> int:
    return len(p.terms) + sum(len(arg.terms) for atom in nodes_in(p) if atom.op != "var" for arg in atom.args)


def put(p: Poly, values: Mapping[Node, Poly]) -> Poly:
    """The polynomial with other terms in the place of some of its outer atoms."""

    def of(atom: Node) -> Poly:
        if atom in values:
            return values[atom]
        return (
            o.BUILD[atom.op](*[put(arg, values) for arg in atom.args])
            if atom.args and atom.op in ELEMENTARY
            else as_poly(atom)
        )

    if not any(atom in values for atom in outer_atoms(p)):
        return p
    new = {atom: of(atom) for atom in p.atoms()}
    return linear((c, o.product(new[atom] for atom in monomial)) for monomial, c in p.terms.items())


@lru_cache(maxsize=2_000)
def line(p: Poly, atom: Node) -> tuple[Poly, Poly] | None:
    """(slope, rest) with p = slope*atom + rest, if the atom occurs in neither."""
    slope, rest = divide(p, (atom,))
    return (slope, rest) if slope.terms and atom not in outer_atoms(slope) + outer_atoms(rest) else None


def by_exponent(p: Poly) -> dict[Poly, Poly]:
    """The coefficient of each exp(u), by u. Terms with no exponential stand under 0."""
    groups: dict[Poly, dict] = {}
    for monomial, c in p.terms.items():
        exponent = next((atom.args[0] for atom in monomial if atom.op == "exp"), as_poly(0))
        groups.setdefault(exponent, {})[tuple(atom for atom in monomial if atom.op != "exp")] = c
    return {exponent: Poly(terms) for exponent, terms in groups.items()}
