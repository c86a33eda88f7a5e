"""A symbol with its scripts and arguments, and what its shape alone shows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from derive.papers.math.items import Items, show
from derive.papers.math.notation import font_of
from derive.papers.math.spellings import TRACES, split
from derive.papers.math.syntax import EMPTY, MathNode, free_names, parse

_COORDINATES = set("ijklℓa")


@lru_cache(maxsize=2_000)
def letter_of(name: str) -> str:
    """The plain letter under a name's font, accents and marks."""
    return unicodedata.normalize("NFKD", name)[0] if name[0] not in "ℓϵϕϑ" else name[0]


def unbolded(name: str) -> str:
    return letter_of(name) + name[1:] if font_of(name) == "BOLD" else name


class Use(NamedTuple):
    """A way to use a letter that has a sort of its own: `x` may be a vector, and `x_i` a number."""

    name: str
    # Two for `x_{t,i}`, which may be an entry of the vector `x_t`, and one for any other subscript.
    indices: int = 0
    is_applied: bool = False
    # A function may give a vector for a vector, and a number for an inner product.
    of_products: bool = False


# A letter that stands bare is known by its name.
Key = str | Use


@dataclass(frozen=True)
class Atom:
    """A symbol with its scripts, and the arguments that it is applied to."""

    name: str
    below: tuple[MathNode, ...] = ()
    above: tuple[MathNode, ...] = ()
    arguments: tuple[MathNode, ...] | None = None

    @property
    def key(self) -> Key:
        if not self.below and self.arguments is None:
            return self.name
        of_products = self.arguments is not None and all(map(_is_inner_product, self.arguments))
        is_entry = len(self.below) > 1 and any(index.text in _COORDINATES for index in self.below)
        is_entry = is_entry and self.below[0].text != "2"  # As in `a_{2k}`.
        return Use(self.name, bool(self.below) + is_entry, self.arguments is not None, of_products)


_bare = lru_cache(maxsize=2_000)(Atom)


def atom_of(node: MathNode) -> Atom | None:
    if node.kind == "symbol":
        return _bare(node.text)
    if node.kind not in ("call", "scripts"):
        return None
    if not node.atom:
        node.atom.append(_scripted(node))
    return node.atom[0]


def _scripted(node: MathNode) -> Atom | None:
    if node.kind == "call" and (head := atom_of(node.kids[0])):
        inside = node.kids[1].kids[0]
        return replace(head, arguments=_parted(inside) if head.name == "I" or "∥" in inside.text else listed(inside))
    if node.kind == "scripts" and (base := atom_of(node.kids[0])) and base.arguments is None:
        below = [index for kid in node.kids[1:] if kid.kind == "_" for index in _indices(kid.kids[0])]
        return Atom(base.name, (*base.below, *below), (*base.above, *(kid for kid in node.kids[1:] if kid.kind != "_")))
    return None


def listed(node: MathNode) -> tuple[MathNode, ...]:
    return tuple(each for kid in node.kids for each in listed(kid)) if node.kind == "list" else (node,)


def _parted(node: MathNode) -> tuple[MathNode, ...]:
    """`I(X, Y; Z)` is not `I(X; Y, Z)`, so each part is one argument."""
    if node.kind != "list":
        return (node,)
    parts = [parse(piece) for piece in split(node.items, ";")[0]] if ";" in node.text else node.kids
    return tuple(MathNode("group", "()", (part,), part.items) if part.kind == "list" else part for part in parts)


def _indices(script: MathNode) -> Iterator[MathNode]:
    """In a subscript, `ij` is two indices. Where commas part the indices, `Km` is a product."""
    for index in listed(script):
        plain = index.kind == "run" and all(kid.kind in ("symbol", "number", "scripts") for kid in index.kids)
        plain &= script.kind != "list" or len(set(map(is_capital, index.kids))) < 2
        yield from (
            index.kids if plain and not any(kid.kids and kid.kids[0].kind == "group" for kid in index.kids) else [index]
        )


def bracket_of(node: MathNode) -> MathNode | None:
    """The brackets that may hold a function's arguments, under any scripts."""
    group = node.kids[0] if node.kind == "scripts" else node
    return group if group.kind == "group" and group.text in ("()", "[]") else None


def is_transposed(node: MathNode) -> bool:
    """`T` is a transpose too, unless it stands on a number or on what holds one, as in `(1 - p)^T`."""
    if node.kind != "scripts" or node.kids[-1].kind != "^" or node.kids[-1].text not in ("⊤", "T"):
        return False
    base = node.kids[0]
    terms = base.kids[0].kids if base.kind == "group" and base.kids[0].kind == "sum" else (base,)
    return node.kids[-1].text == "⊤" or not any(term.kind == "number" or term.text in ("e", "γ") for term in terms)


def _is_inner_product(node: MathNode) -> bool:
    if node.kind != "run":
        return node.text == "⟨⟩"
    return is_transposed(node.kids[0]) and not is_capital(node.kids[0]) and not is_capital(node.kids[-1])


def is_slope_along(factors: Sequence[MathNode]) -> bool:
    """As in `∇f(x)(y - x)`, where the gradient is a row."""
    first, last = factors[-2:] if factors[1:] else (EMPTY, EMPTY)
    is_gradient = (first.kind, first.text) == ("operator", "∇") and first.kids[1] == EMPTY
    return is_gradient and last.text == "()" and last.kids[0].kind == "sum" and not any(map(is_transposed, factors))


def is_moment(norm: MathNode, below: Items) -> bool:
    """Whether it is `‖X‖_{L^p}` of a random variable."""
    return bool(re.fullmatch(r"L[_^][1-9pq]", show(below)) and set("XYZ") & {name[0] for name in free_names(norm)})


def is_of_a_matrix(atom: Atom) -> bool:
    """Whether it is one of the numbers that belong to a matrix."""
    return atom.arguments is not None and (
        atom.name in TRACES or atom.name[:3] in ("λ_m", "σ_m") or atom.name == "rank"
    )


def is_multiple(node: MathNode) -> bool:
    """As `2n` is."""
    return node.kind == "run" and [kid.kind for kid in node.kids] == ["number", "symbol"] and node.kids[0].text > "1"


def is_capital(node: MathNode) -> bool:
    atom = atom_of(node)
    return atom is not None and letter_of(atom.name.removeprefix("Δ") or "Δ").isupper()


def without_last_script(node: MathNode) -> MathNode:
    return node.kids[0] if len(node.kids) == 2 else replace(node, kids=node.kids[:-1])


def subjects(node: MathNode) -> tuple[Atom, ...]:
    """The symbols of a list such as `a, x_i, f(x)`."""
    found = []
    for each in listed(node):
        applied = each.kind == "run" and len(each.kids) == 2 and each.kids[1].text == "()"
        if atom := atom_of(MathNode("call", "", each.kids) if applied else each):
            found.append(atom)
    return tuple(found)
