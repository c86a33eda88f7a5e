"""The meaning of expectations, probabilities and variances, with their conditions and subscripts."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derive.papers.math import logic
from derive.papers.math.atoms import atom_of, letter_of, listed, subjects, unbolded
from derive.papers.math.items import Item, Unread, show
from derive.papers.math.names import DRAWN, HOLE, member, opaque_name
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import EMPTY, MathNode, free_names, inside_of, nodes, parse
from derive.papers.math.values import Value, mapped, rank, untransposed
from derive.terms import ONE, TRUE, Bind, Op, Term, conjunction, indicator, op

_TIME = re.compile(r"[tks]([-+]1)?")
# In a subscript, these name a law and not what is drawn.
_LAWS = set("θϑμνπρPQpqDH")
_SOURCES = ("S", "S′", "ξ", "ζ")


def measure_of(node: MathNode) -> str:
    below, above, _ = _merged(node).kids
    written = "".join(mark + show(part.items) for mark, part in (("_", below), ("^", above)) if part != EMPTY)
    return "".join(map(unbolded, written))


def plain_measure(formula: MathNode) -> str:
    """The kind of mean that is read as `E`. Where kinds are mixed, it is the one with no subscript."""
    found = [node for node in nodes(formula) if node.kind == "operator" and node.text in ("E", "P", "Var")]
    inner = [inside_of(node.kids[2]) for node in found if _merged(node) is not node]
    kinds = {measure_of(node) for node in found if not any(node is each for each in inner)}
    if len(kinds) == 1 and not _TIME.fullmatch(min(kinds)[1:].replace(" ", "")):
        return kinds.pop()
    return ""


def _drawn(below: MathNode) -> list[str]:
    """The names of `x, y ∼ D` or of `σ_1, ..., σ_n`."""
    pieces = [piece.kids[0] if piece.text == "∼" else piece for piece in listed(below)]
    return [atom.name for piece in pieces for atom in subjects(inside_of(piece))]


def _merged(node: MathNode) -> MathNode:
    """`E_X E_Y` is `E_{X,Y}`, and a list of variables has no order."""
    below, above, operand = node.kids
    inner = inside_of(operand)
    if node.text != "E" or (inner.kind, inner.text) != ("operator", "E") or (above, inner.kids[1]) != (EMPTY, EMPTY):
        return node
    pieces = [*listed(below), *listed(inner.kids[0])]
    is_conditional = inside_of(inner.kids[2]).kind == "such"
    if is_conditional or len(set(pieces)) < len(pieces) or not all(_is_variable(each, operand) for each in pieces):
        return node
    items = [
        item
        for piece in sorted(pieces, key=lambda each: show(each.items))
        for item in (Item("sign", ","), *piece.items)
    ]
    return _merged(replace(node, kids=(parse(tuple(items[1:])), above, inner.kids[2])))


def _is_variable(piece: MathNode, operand: MathNode) -> bool:
    """A sample or a noise may stand in the operand only through what is made of it."""
    if not (atom := atom_of(piece)) or letter_of(atom.name) in (*_LAWS, *"ijkmnst"):
        return False
    return atom.name in free_names(operand) or atom.name in _SOURCES


def _held_fixed(meaning: Symbols, node: MathNode) -> Term:
    """A mean over some variables, or from some time on, is the mean given all the rest."""
    below, above, operand = node.kids
    pieces = [piece for piece in listed(below) if piece.kind != "raw"]
    names = _drawn(below)
    is_drawn = all(piece.text == "∼" or _is_variable(piece, operand) for piece in pieces)
    is_drawn = is_drawn and bool(set(names) & {*_SOURCES, *free_names(operand)})
    if above != EMPTY or not (is_drawn or _TIME.fullmatch(show(below.items).replace(" ", ""))):
        raise Unread("another expectation")
    if not is_drawn:
        return member(f"{opaque_name('the past')}[{HOLE}]", [meaning.number(below)])
    return meaning.opaque(below.items, role="all but")


def mean(meaning: Symbols, node: MathNode) -> Value:
    node = _merged(node)
    below, above, operand = node.kids
    inside, given = inside_of(operand), EMPTY
    if inside.kind == "such" and inside.text == "∣":
        inside, given = inside.kids
    varies = (free_names(below) | free_names(above)) & meaning.bound.keys()
    known = [] if measure_of(node) == meaning.measure and not varies else [_held_fixed(meaning, node)]
    if above.kind == "number" or (known and meaning.measure):
        raise Unread("another expectation")
    tests = [piece for piece in listed(given) if _is_event(meaning, piece)]
    if tests and len(tests) < len(listed(given)):
        raise Unread("a condition on both events and variables")
    if any(piece.text == "=" for piece in tests) and meaning.usage.is_about("densities", meaning.region):
        raise Unread("a condition that may have probability 0")
    outer = meaning.drawn
    if any(piece.text == "∼" for piece in listed(below)):
        laws = " ".join(show(piece.kids[1].items) for piece in listed(below) if piece.text == "∼")
        meaning.drawn = {
            **outer,
            **{name: DRAWN * (1 + meaning.usage.law_number(name, laws)) for name in _drawn(below)},
        }
    try:
        known += information(meaning, given) if given != EMPTY and not tests else []

        def averaged(name: str) -> Callable[[Term], Term]:
            return lambda term: op(f"{name}_given", term, *known) if known else op(name, term)

        return _quantity(meaning, node.text, inside, logic.event(meaning, given) if tests else None, averaged)
    finally:
        meaning.drawn = outer


def _quantity(
    meaning: Symbols, name: str, inside: MathNode, event: Term | None, averaged: Callable[[str], Callable[[Term], Term]]
) -> Value:
    if name == "P":
        chance = averaged("P")(conjunction(logic.event(meaning, inside), event or TRUE))
        return op("div", chance, averaged("P")(event)) if event else chance
    if name == "Var":
        if event:
            raise Unread("a variance given an event")
        if rank(value := meaning.value(inside)) == 1:
            return _covariance(untransposed(value), untransposed(value), averaged("E"))
        return averaged(name)(meaning.number(inside))
    if not event:
        return mapped(meaning.value(inside), averaged(name))
    weight = indicator(event)
    return mapped(meaning.value(inside), lambda x: op("div", averaged("E")(op("mul", x, weight)), averaged("P")(event)))


def covariance(meaning: Symbols, first: MathNode, second: MathNode, given: MathNode = EMPTY) -> Term:
    if meaning.measure or (given != EMPTY and any(_is_event(meaning, piece) for piece in listed(given))):
        raise Unread("another expectation")
    x, y = (untransposed(meaning.value(each)) for each in (first, second))
    if rank(x) != rank(y) or rank(x) == 2:
        raise Unread("a covariance of what are not two numbers or two vectors")
    known = information(meaning, given) if given != EMPTY else []
    return _covariance(x, y, lambda term: op("E_given", term, *known) if known else op("E", term))


def _covariance(x: Term, y: Term, mean: Callable[[Term], Term]) -> Term:
    times = partial(op, "outer" if x.shape else "mul")
    return op("add", mean(times(x, y)), op("neg", times(mean(x), mean(y))))


def _is_event(meaning: Symbols, node: MathNode) -> bool:
    if node.kind in ("join", "group"):
        return any(_is_event(meaning, kid) for kid in node.kids)
    atom = atom_of(node)
    if not atom or is_information(meaning, atom.name):
        is_worded = node.kind == "raw" and any(item.kind == "word" for item in node.items)
        is_worded = is_worded and not re.search("histor|past|preced|previous|everything|sample|data", show(node.items))
        return is_worded or node.kind in ("relation", "not", "quantifier") or node.text in ("⋂", "⋃")
    is_script = letter_of(atom.name) != atom.name[0] and letter_of(atom.name) in "AE"
    return is_script or meaning.usage.answer("sort", atom.key, meaning.region, 2) == "set" or len(atom.name) > 3


def is_information(meaning: Symbols, name: str) -> bool:
    return name[0] in "ℱ𝒢ℋ𝔉" or bool(meaning.usage.answer("information", name, meaning.region, widest=1))


def information(meaning: Symbols, given: MathNode) -> list[Term]:
    """What is conditioned on. A σ-algebra is a random number that generates it."""
    if given.kind == "run" and [kid.text for kid in given.kids] == ["σ", "()"]:
        given = given.kids[1].kids[0]
    pieces = listed(given)
    if run := logic.run_of(meaning, pieces):
        index, start, end, term = run
        return [Bind("generator", index, start, op("add", end, ONE), TRUE, _coded(term))]
    if given.kind == "empty" or any(piece.kind == "raw" for piece in pieces):
        return [member(*meaning.unknown(given.items))]
    return [_coded(meaning.argument(piece)) for piece in pieces]


def _coded(term: Value) -> Term:
    return op("point", untransposed(term)) if rank(term) == 1 else untransposed(term)


def determined(meaning: Symbols, subject: MathNode, given: MathNode) -> Term:
    known = information(meaning, given)
    return conjunction(*(Op("determined", (_coded(meaning.argument(each)), *known)) for each in listed(subject)))
