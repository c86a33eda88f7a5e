"""The meaning of norms, inner products, powers of matrices, gradients, traces and the order of matrices."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.papers.math import calculus, gradients
from derive.papers.math.atoms import Atom, atom_of, is_moment, listed
from derive.papers.math.constancy import note_constants
from derive.papers.math.coordinates import note_coordinates
from derive.papers.math.items import Items, Unread, show
from derive.papers.math.names import HOLE, form_of, member
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import EMPTY, MathNode, bare_names, parse
from derive.papers.math.values import DIMENSION, IDENTITY, Value, added, alike, mapped, product, rank, untransposed
from derive.terms import INT, ONE, TRUE, ZERO, Bind, InputError, Sym, Term, conjunction, free_symbols, fresh_name, op
from derive.terms.tree import indexed

_OF_VECTORS = {"": "norm", "2": "norm", "1": "norm_1", "∞": "norm_oo"}
_OF_MATRICES = dict.fromkeys(("F", "ℱ", "Fr", "Fro", "fro", "Frob", "HS"), "norm")
_OF_MATRICES |= dict.fromkeys(("2", "op", "Op", "OP", "sp", "2→2"), "opnorm")
_WHOLE_POWERS = {"2": 2, "3": 3, "4": 4, "-1": -1, "-2": -2, "-3": -3}
_ROOTS = {"1/2": 1, "frac(1,2)": 1, "-1/2": -1, "-frac(1,2)": -1}


def array(meaning: Symbols, node: MathNode) -> Term:
    if show(node.items) == "·":
        raise Unread("a dot that stands for an argument")
    try:
        value = meaning.value(node)
    except Unread:
        value = meaning.opaque(node.items, "vector")
    if not rank(value) and "opaque" in map(form_of, free_symbols(untransposed(value))):
        return meaning.opaque(node.items, "vector")
    if not rank(value):
        raise Unread(f"{show(node.items)} is not known to be a vector")
    return untransposed(value)


def _label(below: Items) -> str:
    return show(below).replace(" ", "").lstrip("+").removeprefix("ℓ_").removeprefix("ℓ^").removeprefix("l_")


def _embedded(meaning: Symbols, below: Items, vector: Term) -> Term:
    """Every inner product is the usual one after some linear map."""
    if rank(vector) != 1:
        raise Unread("another inner product of matrices")
    return op("matmul", meaning.opaque(below, "matrix", "metric"), vector)


def _metric(meaning: Symbols, below: Items) -> Term | None:
    """The `A` of `‖x‖_A`."""
    node = parse(below)
    if (atom := atom_of(node)) and meaning.usage.answer("sort", atom.key, meaning.region, 1) == "matrix":
        return untransposed(meaning.value(node))
    with suppress(Unread):
        if not atom and rank(value := meaning.value(node)) == 2:
            return untransposed(value)
    return None


def inner(meaning: Symbols, group: MathNode, below: Items = ()) -> Term:
    if len(listed(group.kids[0])) != 2:
        raise Unread("angle brackets that hold no pair")
    if any(side.text in ("0", "𝟎") for side in listed(group.kids[0])):
        return ZERO
    left, right = (array(meaning, side) for side in listed(group.kids[0]))
    if _label(below) in ("", "2", "F"):
        note_coordinates(meaning, value := op("inner", left, right), *listed(group.kids[0]))
        return value
    if matrix := _metric(meaning, below):
        return op("inner", left, op("matmul", matrix, right))
    return op("inner", _embedded(meaning, below, left), _embedded(meaning, below, right))


def _is_any_norm(meaning: Symbols) -> bool:
    return bool(meaning.usage.answer("any norm", "", meaning.region, widest=2))


def norm(meaning: Symbols, group: MathNode, below: Items = ()) -> Term:
    if is_moment(group, below) and not meaning.measure:
        p, value = meaning.number(parse(below[1].parts[0])), untransposed(meaning.value(group.kids[0]))
        if rank(value) < 2:
            return op("pow", op("E", op("pow", op("norm" if rank(value) else "abs", value), p)), op("div", ONE, p))
    inside, order, usage = array(meaning, group.kids[0]), _label(below), meaning.usage
    if rank(inside) == 2:
        if not order and not _is_any_norm(meaning) and not usage.answer("operator norm", "", meaning.region, widest=1):
            # The operator norm has no subscript of its own, so this is likely to be it.
            is_said, usual = usage.is_about("operator_norm", meaning.region, widest=1), op("opnorm", inside)
            return usual if is_said else op("abs", meaning.guessed(group.items, usual))
        if order not in _OF_MATRICES:
            raise Unread("another norm")
        return op(_OF_MATRICES[order], inside)
    if order not in ("1", "2", "∞") and usage.is_about("quasi_norms", meaning.region):
        raise Unread("a norm in a section that speaks of quasi-norms")
    order = order or next((named for named in "1∞" if usage.answer("any norm", named, meaning.region, widest=2)), "")
    # The norms of a function or a random variable need not be in the order that those of a vector are in.
    terms = group.kids[0].kids if group.kids[0].kind == "sum" else group.kids
    atoms = list(filter(None, map(atom_of, terms)))
    functions = [atom for atom in atoms if atom.name[0] in "fgh" and usage.is_applied(atom.name, meaning.region)]
    functions += [atom for atom in atoms if usage.is_random_point(atom, meaning.region)]
    if order in _OF_VECTORS and (order or not _is_any_norm(meaning)) and not (functions and order in ("1", "∞")):
        value = op(_OF_VECTORS[order], inside)
        if order != "∞":
            note_coordinates(meaning, value, group.kids[0])
        return value
    if order and (matrix := _metric(meaning, below)):
        return op("sqrt", op("inner", inside, op("matmul", matrix, inside)))
    if order and usage.answer("inner product", order, meaning.region, widest=1):
        return op("norm", _embedded(meaning, below, inside))
    exponent = re.sub(r"^L[_^]", "", order)
    if re.match(r"0|1/|frac|\d/", exponent) or usage.answer("below one", exponent, meaning.region, widest=2):
        raise Unread("an exponent that may be below 1, and so give no norm")
    name, arguments = meaning.unknown(below, "norm")
    return op("abs", member(f"{name}({HOLE})", [*arguments, inside]))


def power(meaning: Symbols, matrix: Term, exponent: str, base: Items) -> Value | None:
    """None where it has no meaning here. `base` is how the matrix is written."""
    exponent = exponent.replace(" ", "")
    if count := _WHOLE_POWERS.get(exponent):
        return product([matrix if count > 0 else op("inv", matrix)] * abs(count))
    if exponent not in _ROOTS:
        return None
    root = meaning.opaque(base, "matrix", "root of")
    if not set(free_symbols(root, matrix)) & set(meaning.bound.values()):
        meaning.implied.append(conjunction(op("equal", op("matmul", root, root), matrix), op("psd", root)))
    return root if _ROOTS[exponent] > 0 else op("inv", root)


def gradient(meaning: Symbols, node: MathNode) -> Value:
    """The gradient of `f` is a function of its own, which only facts tie to `f`."""
    below, above, operand = node.kids
    sort = "vector" if above == EMPTY else "matrix"
    kids = operand.kids if operand.kind == "run" else (operand,)
    head = atom_of(kids[0])
    if not head or head.above or head.name in meaning.bound or len(kids) > 2 or (kids[1:] and kids[1].text != "()"):
        with suppress(Unread, InputError):
            vectors = [name for name in bare_names(operand) if meaning.is_vector(Atom(name))]
            below = MathNode("symbol", vectors[0]) if below == EMPTY and len(vectors) == 1 else below
            if above == EMPTY and below.kind == "symbol":
                calculus.refuse_hidden_dependence(meaning.usage, meaning.region, operand, below.text)
                term, variable = meaning.number(operand), meaning.variable(below.text)
                slope = gradients.gradient(term, variable)
                note_constants(meaning, term, variable, below.text)
                return slope
        return meaning.opaque(node.items, sort)
    arguments = listed(kids[1].kids[0]) if kids[1:] else None
    # With one argument and no index, there is only one thing to differentiate by.
    is_plain = below == EMPTY or (below.kind == "symbol" and len(arguments or ()) == 1 and arguments == (below,))
    name = "∇" + "²" * (above != EMPTY) + ("" if is_plain else f"_{show(below.items)} ") + head.name
    pattern, indices, _ = meaning.pattern(replace(head, name=name, arguments=arguments), "point")
    return member(pattern, indices, 1 + (above != EMPTY))


def of_matrix(meaning: Symbols, name: str, node: MathNode) -> Term:
    """A trace or a determinant. A number is its own."""
    value = meaning.value(node)
    if rank(value) == 1 or (not rank(value) and not any(each.kind == "run" for each in (node, *node.kids))):
        raise Unread(f"the {name} of what is not known to be a matrix")
    if not rank(value) and not any(symbol.shape[-1:] not in ((), ("reals",)) for symbol in free_symbols(value)):  # type: ignore[arg-type]
        raise Unread(f"the {name} of what is not known to be a matrix")
    return op(name, untransposed(value)) if rank(value) else untransposed(value)


def eigenvalue_bound(meaning: Symbols, atom: Atom, value: Term) -> Iterator[Term]:
    """What `λ_min(A)` or `λ_max(A)` says of a symmetric matrix, which `A` need not be."""
    with suppress(Unread, InputError):
        if atom.name in ("λ_min", "λ_max") and atom.arguments and not meaning.is_fact:
            yield ordered("⪯⪰"[atom.name == "λ_max"], product([value, IDENTITY]), meaning.value(atom.arguments[0]))


def by_entries(order: str, left: Value, right: Value) -> Term:
    """An inequality between two vectors, or one and 0."""
    if {rank(side) for side in (left, right) if side != ZERO} != {1}:
        raise Unread("an inequality between what are used as vectors or matrices elsewhere")
    sides = alike([left, right])
    place = Sym(fresh_name("k", {symbol.name for symbol in free_symbols(*sides)}), INT)
    entries = (indexed(side, place) if side.shape else side for side in sides)
    return Bind("all", place, ZERO, DIMENSION, TRUE, op(order, *entries))


def ordered(sign: str, left: Value, right: Value) -> Term:
    low, high = (left, right) if sign in "⪯≺" else (right, left)
    gap = untransposed(high if low == ZERO else added([high, mapped(low, partial(op, "neg"))]))
    if rank(gap) != 2:
        raise Unread("an order on what are not known to be matrices")
    return op("psd" if sign in "⪯⪰" else "pd", gap)
