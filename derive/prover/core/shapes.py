"""The functions of plain numbers inside a kernel term, and the opaque atoms that they are applied to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS
from derive.kernel.nodes import ZERO, Monomial, Node, NodeOp, Poly, as_poly, by_key, linear
from derive.prover.core.structure import divide, nodes_in

Operators = frozenset[NodeOp]
TRANSCENDENTAL: Operators = frozenset({"exp", "log", "power"})
# What analysis looks into, and what algebra does.
ELEMENTARY: Operators = TRANSCENDENTAL | {"inverse", "sqrt", "abs", "max", "pi"}
ALGEBRAIC: Operators = frozenset({"inverse", "sqrt", "abs", "max", "indicator", "floor"})
_FUNCTIONS = ELEMENTARY | ALGEBRAIC


def is_arithmetic(formula: Node) -> bool:
    return formula.op in COMPARISONS or (formula.op in ("and", "or") and all(map(is_arithmetic, formula.args)))


def is_open(atom: Node, through: Operators) -> bool:
    return atom.op in through and (atom.op != "indicator" or is_arithmetic(atom.args[0]))


@lru_cache(maxsize=8_000)
def outer_atoms(term: Poly | Node, through: Operators = ELEMENTARY) -> tuple[Node, ...]:
    """The atoms of a polynomial or an arithmetic formula that only these operators hide, inner ones first."""
    if isinstance(term, Node):
        return tuple({atom: None for part in term.args for atom in outer_atoms(part, through)})
    found: dict[Node, None] = {}
    for atom in term.atoms():
        for argument in atom.args if is_open(atom, through) else ():
            found.update(dict.fromkeys(outer_atoms(argument, through)))
        found[atom] = None
    return tuple(found)


@lru_cache(maxsize=8_000)
def leaves(term: Poly | Node, through: Operators = ELEMENTARY) -> tuple[Node, ...]:
    """What the term is a function of: variables, members of families, sums, expectations."""
    return tuple([atom for atom in outer_atoms(term, through) if not is_open(atom, through)])


def transcendentals(term: Poly | Node, x: Node | None = None) -> list[Node]:
    """The exponentials, logarithms and powers that are not constant, or that depend on `x`."""
    return [a for a in outer_atoms(term) if a.op in TRANSCENDENTAL and (x in a.free if x else a.free)]


def is_linear(p: Poly) -> bool:
    """Whether it is a sum of multiples of variables, and a constant."""
    return all(len(m) < 2 and all(atom.op == "var" for atom in m) for m in p.terms)


@lru_cache(maxsize=4_000)
def is_nonlinear(term: Poly | Node) -> bool:
    """Whether it has a product, a root or a quotient where algebra would see it."""
    if isinstance(term, Node):
        return any(map(is_nonlinear, term.args))
    inner = (argument for atom in term.atoms() if is_open(atom, ALGEBRAIC) for argument in atom.args)
    return any(len(m) > 1 or (m and m[0].op in ("sqrt", "inverse")) for m in term.terms) or any(
        map(is_nonlinear, inner)
    )


def variables(p: Poly | Node) -> list[Node]:
    return sorted(p.free, key=by_key)


def size(p: Poly) -> int:
    return len(p.terms) + sum(len(arg.terms) for atom in nodes_in(p) if atom.op != "var" for arg in atom.args)


def put(term: Any, values: Mapping[Node, Poly]) -> Any:
    """The polynomial or arithmetic formula, with other terms in the place of some of its outer atoms."""
    if not any(atom in values for atom in outer_atoms(term)):
        return term
    if isinstance(term, Node):
        return o.BUILD[term.op](*[put(part, values) for part in term.args])

    def of(atom: Node) -> Poly:
        if atom in values:
            return values[atom]
        if atom.args and atom.op in ELEMENTARY:
            return o.BUILD[atom.op](*[put(argument, values) for argument in atom.args])
        return as_poly(atom)

    new = {atom: of(atom) for atom in term.atoms()}
    return linear((c, o.product(new[atom] for atom in monomial)) for monomial, c in term.terms.items())


@lru_cache(maxsize=4_000)
def line(p: Poly, atom: Node) -> tuple[Poly, Poly] | None:
    """(slope, rest) with p = slope*atom + rest, if the atom occurs in neither."""
    inner = (argument for other in p.atoms() if is_open(other, _FUNCTIONS) for argument in other.args)
    if any(atom in outer_atoms(argument, _FUNCTIONS) for argument in inner):
        return None
    slope, rest = divide(p, (atom,))
    return (slope, rest) if slope.terms and not any(atom in monomial for monomial in slope.terms) else None


def collected(p: Poly, test: Callable[[Node], object]) -> dict[Monomial, Poly]:
    """The coefficient of each product of the atoms that pass the test."""
    groups: dict[Monomial, dict] = {}
    for monomial, c in p.terms.items():
        kept = tuple([atom for atom in monomial if test(atom)])
        groups.setdefault(kept, {})[tuple([atom for atom in monomial if atom not in kept])] = c
    return {kept: Poly(terms) for kept, terms in groups.items()}


def by_exponent(p: Poly) -> dict[Poly, Poly]:
    """The coefficient of each exp(u), by u. Terms with no exponential stand under 0."""
    return {kept[0].args[0] if kept else ZERO: c for kept, c in collected(p, lambda atom: atom.op == "exp").items()}
