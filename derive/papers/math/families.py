"""Which scripts of a symbol are indices, and the function that it is then a value of."""

from __future__ import annotations

from derive.papers.math.atoms import Atom, atom_of, is_multiple, is_transposed, letter_of, listed
from derive.papers.math.items import Unread
from derive.papers.math.names import HOLE, holes, member
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import MathNode, free_names, nodes
from derive.papers.math.values import RowVector, rank
from derive.terms import Term

_AMOUNTS = set("αβγδεϵηθλμρσ")


def pattern(meaning: Symbols, atom: Atom, sort: str) -> tuple[str, list[Term], list[MathNode]]:
    """The name of the function that an atom is a value of, its arguments, and the powers that are left over."""
    pattern, below, powers = atom.name + meaning.drawn.get(atom.name, ""), list(atom.below), list(atom.above)
    arguments: list[Term] = []
    joined = MathNode("run", "", atom.below, tuple(item for index in below for item in index.items))
    if is_multiple(joined) and meaning.usage.tally("indices", atom.name, meaning.region[:2]).keys() == {"one"}:
        below = [joined]
    if (
        below
        and all(index.kind == "number" for index in below)
        and not meaning.usage.answer("indexed", atom.name, meaning.region)
    ):
        pattern, below = f"{pattern}_{','.join(index.text for index in below)}", []
    elif atom.name in ("μ", "σ") and [index.text for index in below] in (["X"], ["Y"], ["Z"]):
        # It is a number that belongs to the variable, and no function of the variable's value.
        pattern, below = f"{pattern}_{below[0].text}", []
    has_parts = sort in ("vector", "matrix", "point") or atom.arguments is not None
    is_vector = atom.arguments is None and not atom.below and bool(meaning.variable(atom.name).shape)
    is_other = _is_namesake(meaning, atom)
    if (
        not is_vector
        and not is_other
        and meaning.is_point(atom.name)
        and ((has_parts and not atom.below) or (atom.name in meaning.bound and (atom.below or has_parts)))
    ):
        pattern, arguments = HOLE + pattern.removeprefix(atom.name), [meaning.variable(atom.name)]
    upper: list[MathNode] = []
    while powers and is_index(meaning, atom, powers[0], sort):
        script = powers.pop(0).kids[0]
        upper += listed(script.kids[0] if script.text == "()" else script)
    if upper and not arguments and atom.name in meaning.bound and not is_other:
        pattern, arguments = HOLE, [meaning.variable(atom.name)]
    for form, indices in (("[{}]", below), ("^[{}]", upper), ("({})", atom.arguments or ())):
        # `X_{(1)}` is the least of the sample, and not its first member.
        is_ranked = indices is below and any(
            each.text in ("()", "[]") and len(listed(each.kids[0])) == 1 for each in below
        )
        pattern += form.format(f"({holes(len(indices))})" if is_ranked else holes(len(indices))) if indices else ""
        arguments += (
            meaning.opaque(each.items) if indices is below and _may_be_two(each) else meaning.argument(each)
            for each in indices
        )
    return pattern, arguments, powers


def _is_namesake(meaning: Symbols, atom: Atom) -> bool:
    """Whether `x_k` under a binder of `x` is a point of its own, as in `min_x ‖x - x_k‖`, and no part of `x`."""
    if atom.name not in meaning.bound or atom.arguments is not None or not (atom.below or atom.above):
        return False
    terms = (node.kids for node in nodes(meaning.formula) if node.kind == "sum")
    bare = MathNode("symbol", atom.name)
    return any(bare in kids and atom in map(atom_of, kids) for kids in terms) or (
        bool(meaning.bound[atom.name].shape) and meaning.is_vector(atom)
    )


def is_index(meaning: Symbols, atom: Atom, script: MathNode, sort: str) -> bool:
    """An index is the safer reading: whatever is proved of `x[k]` holds of `x**k` too."""
    inside = script.kids[0]
    if script.kind == "!" or (meaning.bound.get(atom.name) and not meaning.is_point(atom.name)):
        return False
    if inside.text == "()":
        # Nobody counts with `1 - α`.
        is_amount = inside.kids[0].kind == "sum" and any(name in _AMOUNTS for name in free_names(inside))
        # Nor on a symbol that is compared as a number, and never has a lone index in brackets.
        is_number = meaning.usage.answer("sort", atom.key, meaning.region, widest=2) == "scalar" and not atom.below
        is_number = is_number and bool(meaning.usage.answer("bare", atom.key, meaning.region, widest=2))
        is_amount |= is_number and not meaning.usage.answer("bracketed index", atom.name, meaning.region, widest=1)
        return not is_amount and not any(each.kind in ("form", "product", "operator") for each in nodes(inside))
    has_indices = (
        meaning.usage.answer("superscript", Atom(atom.name, atom.below).key, meaning.region, widest=2) == "index"
    )
    if inside.kind == "number":
        if has_indices and inside.text not in ("0", "1"):
            raise Unread(f"{atom.name}^{inside.text} may have an index or a power")
        return bool(has_indices)
    if inside.kind in ("form", "product", "operator") or inside.text.startswith("-"):
        return False
    if inside.kind == "sum" and _AMOUNTS & free_names(inside):
        return False
    # A policy is no exponent, and nor is what labels the same letter where that is applied.
    has_indices |= any(letter_of(name) == "π" for name in free_names(inside)) and inside.kind != "run"
    has_indices |= bool(meaning.usage.answer("labelled", (atom.name, script.text), meaning.region, widest=1))
    has_indices |= bool(meaning.usage.answer("superscripts", atom.name, meaning.region, widest=2))
    has_indices |= inside.text != "T" and bool(meaning.usage.answer("iterate", atom.key, meaning.region, widest=2))
    is_coordinate = bool(atom.below) and meaning.usage.answer("sort", atom.name, meaning.region, widest=2) == "vector"
    has_indices |= is_coordinate and not meaning.usage.answer("bare", atom.key, meaning.region, widest=5)
    if has_indices or sort != "scalar" or atom.arguments is not None or inside.kind == "list":
        return True
    if letter_of(atom.name).islower() and (is_multiple(inside) or inside.text == "p"):
        return False
    return not meaning.usage.answer("bare", atom.key, meaning.region, widest=2) or (
        bool(atom.below) and letter_of(atom.name).isupper()
    )


def argument(meaning: Symbols, node: MathNode) -> Term:
    """A number or a vector is passed as itself, and anything else by a real number that names it."""
    try:
        inside = node.kids[0] if node.text == "()" else node
        if inside.kind == "such" or (inside.kind == "list" and inside is not node):
            shape = f" {inside.text[0]} ".join(holes(len(listed(kid))) for kid in inside.kids)
            return member(
                f"({shape.replace(' ,', ',')})",
                [meaning.argument(each) for kid in inside.kids for each in listed(kid)],
            )
        factors = meaning.usage.factors(node, meaning.region)
        if len(factors) == 1 and (atom := atom_of(factors[0])) and not is_transposed(factors[0]):
            if atom == Atom(atom.name) and (atom.name != "e" or "e" in meaning.bound):
                return meaning.variable(atom.name)
            if meaning.is_vector(atom):
                return _passed(meaning, node)
            pattern, arguments, powers = meaning.pattern(atom, meaning.sort(atom) if atom.above else "point")
            if not powers:
                return member(pattern, arguments)
        return _passed(meaning, node)
    except Unread:
        return meaning.opaque(node.items)


def _passed(meaning: Symbols, node: MathNode) -> Term:
    value = meaning.value(node)
    if isinstance(value, RowVector) or rank(value) == 2:
        raise Unread("a matrix as an argument")
    return value


def _may_be_two(index: MathNode) -> bool:
    """`it + 1` may be `i` and `t + 1`."""
    return (
        index.kind == "sum" and index.kids[0].kind == "run" and all(kid.kind == "symbol" for kid in index.kids[0].kids)
    )
