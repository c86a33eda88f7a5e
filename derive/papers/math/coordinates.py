"""What a norm or an inner product is in coordinates, where its formula also sums over those coordinates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derive.papers.math import ranges
from derive.papers.math.atoms import Atom, atom_of, unbolded
from derive.papers.math.items import Unread, show
from derive.papers.math.names import member
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import MathNode, free_names, nodes
from derive.papers.math.values import rank
from derive.terms import InputError, Op, Term, num, op


def note_coordinates(meaning: Symbols, value: Term, *vectors: MathNode) -> None:
    """Adds to what is implied, as `‖x‖² = ∑ x_i²` is by `‖x‖` beside a sum of the numbers `x_i`."""
    if not isinstance(value, Op) or value.shape:
        return
    whole = op("pow", value, num(2)) if value.name == "norm" else value
    for total in (node for node in nodes(meaning.formula) if (node.kind, node.text) == ("operator", "∑")):
        below, above, _ = total.kids
        if below.text not in ("=", "∈") or any(free_names(below.kids[0]) & free_names(each) for each in vectors):
            continue
        with suppress(Unread, InputError):
            term = partial(_term, meaning, value.name, vectors, total)
            tie = op("eq", whole, ranges.bind(meaning, "sum", below, above, term))
            # `K` as often counts some of the coordinates as all of them.
            sizes = (_size(meaning, atom) for each in vectors for atom in map(atom_of, nodes(each)) if atom)
            is_guess = "K" in free_names(below) | free_names(above) and "K" not in sizes
            (meaning.offered if is_guess else meaning.implied).append(tie)
            return


def _term(meaning: Symbols, name: str, vectors: tuple[MathNode, ...], total: MathNode) -> Term:
    first, last = (_entry(meaning, each, total) for each in (vectors[0], vectors[-1]))
    return op("abs", first) if name == "norm_1" else op("mul", first, last)


def _entry(meaning: Symbols, vector: MathNode, total: MathNode) -> Term:
    """Of a linear combination, at the index of the sum. Raises Unread."""
    if vector.kind == "sum":
        terms = (_entry(meaning, kid, total) for kid in vector.kids)
        return op("add", *(op("neg", t) if sign == "-" else t for sign, t in zip(vector.text, terms, strict=True)))
    if vector.text == "()" and vector.kind == "group":
        return _entry(meaning, vector.kids[0], total)
    *scales, last = meaning.usage.factors(vector, meaning.region)
    if scales:
        return op("mul", *map(meaning.number, scales), _entry(meaning, last, total))
    if (atom := atom_of(last)) and rank(meaning.value(last)) == 1 and _covers(meaning, atom, total):
        parts = (each for node in nodes(total.kids[2]) for each in meaning.usage.factors(node, meaning.region))
        for part in parts:
            if (found := atom_of(part)) and (spelled := _without_power(found)) in _entries(atom, total.kids[0].kids[0]):
                return _value(meaning, spelled)
    raise Unread("no coordinates")


def _entries(atom: Atom, index: MathNode) -> Iterator[Atom]:
    """`x_{t,i}`, `x_{i,t}` and `x_t(i)` for `x_t`. Those of a bold vector may be plain."""
    for name in (atom.name, unbolded(atom.name)):
        yield Atom(name, (*atom.below, index), atom.above, atom.arguments)
        yield Atom(name, (index, *atom.below), atom.above, atom.arguments)
        yield Atom(name, atom.below, atom.above, (*(atom.arguments or ()), index))


def _without_power(atom: Atom) -> Atom:
    return Atom(atom.name, atom.below, tuple(each for each in atom.above if each.text != "2"), atom.arguments)


def _value(meaning: Symbols, entry: Atom) -> Term:
    pattern, arguments, powers = meaning.pattern(entry, "scalar")
    if powers or meaning.sort(entry) != "scalar":
        raise Unread("no coordinate")
    return member(pattern, arguments)


def _size(meaning: Symbols, vector: Atom) -> str | None:
    return meaning.usage.answer("dimension", vector.key, meaning.region, widest=1)


def _covers(meaning: Symbols, vector: Atom, total: MathNode) -> bool:
    """From 1 to the size that the vector is said to have, or else to a letter for sizes that is below no other."""
    written = "^".join(show(each.items).replace(" ", "") for each in total.kids[:2])
    if not (found := re.fullmatch(r".(?:=1\^(.)|∈\[(.)\]\^)", written)):
        return False
    last = found[1] or found[2]
    if size := _size(meaning, vector):
        return size == last
    return last in "dnpKN" and not meaning.usage.answer("below another", last, meaning.region, widest=1)
