"""What a norm or an inner product is in coordinates, where its formula also sums over those coordinates."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.papers.math import ranges
from derive.papers.math.atoms import Atom, atom_of, unbolded
from derive.papers.math.items import Item, Items, Unread, rewritten, show
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import MathNode, free_names, nodes, parse
from derive.terms import InputError, Op, Term, num, op


def note_coordinates(meaning: Symbols, value: Term, *vectors: MathNode) -> None:
    """Adds to what is implied, as `‖x‖² = ∑ x_i²` is by `‖x‖` beside a sum of the numbers `x_i`."""
    names = {name for each in vectors for name in free_names(each) if meaning.is_vector(Atom(name))}
    if not isinstance(value, Op) or value.shape or not names or not all(map(_is_combination, vectors)) or meaning.bound:
        return
    for total in (node for node in nodes(meaning.formula) if _runs_over_coordinates(meaning, node, names)):
        below, above, _ = total.kids
        # The coordinates of a bold vector may be plain.
        letters = {name: name if name in free_names(total) else unbolded(name) for name in names}
        entries = [parse(rewritten(each.items, partial(_at, letters, below.kids[0].items))) for each in vectors]

        def term(entries: list[MathNode] = entries) -> Term:
            first, last = meaning.number(entries[0]), meaning.number(entries[-1])
            return op("abs", first) if value.name == "norm_1" else op("mul", first, last)

        with suppress(Unread, InputError):
            whole = op("pow", value, num(2)) if value.name == "norm" else value
            meaning.implied.append(op("eq", whole, ranges.bind(meaning, "sum", below, above, term)))
        return


def _is_combination(node: MathNode) -> bool:
    if node.kind in ("sum", "run") or node.text in ("()", "frac", "sqrt"):
        return all(map(_is_combination, node.kids)) and (node.kind != "run" or node.kids[-1].kind == "symbol")
    return node.kind in ("symbol", "number") and not node.text[0].isupper()


def _runs_over_coordinates(meaning: Symbols, node: MathNode, names: set[str]) -> bool:
    """From 1 to the size that the vectors are said to have, or else to `d`."""
    if (node.kind, node.text) != ("operator", "∑") or node.kids[0].text != "=" or node.kids[0].kids[1].text != "1":
        return False
    index, last = node.kids[0].kids[0], show(node.kids[1].items)
    indexed = {atom.name for each in nodes(node) if (atom := atom_of(each)) and atom.below == (index,)}
    sizes = {meaning.usage.answer("dimension", name, meaning.region, widest=1) for name in names} - {None}
    return all({name, unbolded(name)} & indexed for name in names) and (sizes or {"d"}) == {last}


def _at(letters: dict[str, str], index: Items, items: Items) -> Items:
    script = Item("script", "_", (index,))
    parts = ((replace(item, text=letters[item.text]), script) if item.text in letters else (item,) for item in items)
    return tuple(item for part in parts for item in part)
