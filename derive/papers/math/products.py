"""The meaning of products, and the many ways in which factors side by side may be none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from derive.papers.math import calculus, linear
from derive.papers.math.atoms import (
    Atom,
    Use,
    atom_of,
    bracket_of,
    is_capital,
    is_of_a_matrix,
    is_slope_along,
    is_transposed,
    letter_of,
    without_last_script,
)
from derive.papers.math.coordinates import note_coordinates
from derive.papers.math.items import Item, Unread, show, walk
from derive.papers.math.names import form_of
from derive.papers.math.notation import font_of
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import MathNode, bound_names, free_names, parse
from derive.papers.math.values import RowVector, Value, divided, entrywise, product, rank, transposed, untransposed
from derive.terms import ONE, ZERO, Op, Sym, op

INDICATORS = {"𝟙", "𝟏", "𝕀", "𝐈", "I", "Ind", "1", "ℐ", "χ", "ind"}
# These are indicators only of a relation.
PLAIN_ONES = {"1", "I", "ℐ", "χ"}
_OPERATOR_WORDS = {"Let", "Set", "Define", "Tr", "Trace", "Diag", "Rank", "Vol", "Var", "Cov", "Re", "Im", "Pr", "Ent"}
_UNIT = re.compile(r"[a-z]+|[kMGm]?(?:Hz|[AJKNVWB])")


def side_by_side(meaning: Symbols, node: MathNode) -> Value:
    for position, kid in enumerate(node.kids[:-1]):
        following = node.kids[position + 1]
        if calculus.is_quotient(kid) and following.text == "()":
            raise Unread("a bracket after a derivative, which may be a factor or a point")
        is_bracketed_mean = kid.kind == "operator" and kid.text == "E" and kid.kids[2].text == "()"
        if is_bracketed_mean and kid.kids[2].kids[0].kind == "sum" and bracket_of(following):
            raise Unread("a factor that may stand inside or outside a mean")
        if not calculus.is_quotient(kid) and (found := calculus.leibniz(kid)):
            before, rest = node.kids[:position], node.kids[position + 1 :]
            if rest[0].kind == "group" and any(found[0][0][0].text in free_names(each) for each in rest[1:]):
                raise Unread("a factor that may stand inside or outside a derivative")
            slope = calculus.differentiated(meaning, _run_of(rest), found[0])
            return product([*([meaning.value(_run_of(before))] if before else []), slope])
    factors: list[MathNode] = []
    for kid in node.kids:
        if factors and factors[-1].text in INDICATORS and kid.kind == "group" and _is_event(factors[-1], kid):
            factors[-1] = MathNode("group", "⟦⟧", kid.kids, factors[-1].items + kid.items)
        elif factors and kid.kind == "number" and factors[-1].kind == "number":
            raise Unread("two numerals side by side")
        elif factors and _is_mixed_number(factors[-1], kid):
            raise Unread(f"{factors[-1].text} before a fraction may be a mixed number or a product")
        elif factors and kid.text == "{}" and (atom := atom_of(factors[-1])) and _takes_braces(atom):
            factors.append(replace(kid, text="()"))
        else:
            factors.append(kid)
    factors = meaning.usage.factors(replace(node, kids=tuple(factors)), meaning.region)
    if len(factors) > 1 and any(_is_word(factor) for factor in factors[:-1]):
        raise Unread("a named operator without brackets")
    if any(_may_be_big_operator(factor, factors[k + 1 :]) for k, factor in enumerate(factors)):
        raise Unread("Σ or Π with an index, which may stand for \\sum or \\prod")
    if any(_pushes_forward(*pair) for pair in pairwise(factors)):
        raise Unread("a pushforward")
    meaning.usage.refuse_operators(factors, meaning.region)
    values = _multiplied(meaning, factors)
    last = factors[-1].items[0]
    is_name = len(factors) > 1 and last.kind == "name" and factors[-1].kind in ("symbol", "scripts")
    if is_name and _UNIT.fullmatch(last.text) and not set().union(*map(free_names, factors[:-1])) - {"π"}:
        raise Unread(f"{last.text} may be a unit")
    bold = [k for k, each in enumerate(factors) if each.kind == "symbol" and font_of(each.text) == "BOLD"]
    if sum(not rank(values[k]) for k in bold) > 1:
        raise Unread("bold symbols that are compared as numbers, and multiplied as matrices or vectors may be")
    arrays = [position for position, value in enumerate(values) if rank(value)]
    if is_slope_along(factors) and arrays == [len(values) - 2, len(values) - 1] and rank(values[-1]) == 1:
        values[-2] = transposed(values[-2])
    for atom in (atom_of(factors[k - 1]) for k in arrays if k and not rank(values[k - 1])):
        is_usual = atom and letter_of(atom.name) in "PΠΣΦ" and atom.arguments is None
        if atom and is_usual and not meaning.usage.is_declared(atom.key, meaning.region):
            raise Unread(f"{atom.name} stands before a vector or a matrix, and may be a matrix")
    for position in range(arrays[0], len(factors)) if arrays else ():
        # A number is written before the arrays that it scales.
        if (
            position not in arrays
            and values[position] != ZERO
            and (atom := atom_of(factors[position]))
            and not _is_plain_number(atom)
        ):
            is_between = position < arrays[-1] and letter_of(atom.name).isupper()
            is_operand = is_capital(factors[position - 1]) and rank(values[position - 1]) > 0
            if is_between or is_operand or not meaning.usage.is_number(atom, meaning.region):
                raise Unread(f"{atom.name} stands after a vector or a matrix, and may be one too")
    if arrays and any(factor.kids[-1].text == "T" for factor in factors[: arrays[0]] if factor.kind == "scripts"):
        raise Unread("a superscript T that may be a power or a transpose")
    if len(factors) > 1 and isinstance(values[-2], RowVector) and is_transposed(factors[-2]) and rank(values[-1]):
        pair = without_last_script(factors[-2]), factors[-1]
        note_coordinates(meaning, untransposed(product(values[-2:])), *pair)
    return product(values)


def _multiplied(meaning: Symbols, factors: Sequence[MathNode]) -> list[Value]:
    """An opaque part that holds vectors or matrices may be one itself, and so must keep its place."""
    values = [meaning.value(factor) for factor in factors]
    pairs = zip(factors, values, strict=True)
    unsure = [node for node, value in pairs if not rank(value) and _is_opaque(value) and _holds_arrays(meaning, node)]
    if unsure and len(unsure) + sum(bool(rank(value)) for value in values) > 1:
        raise Unread(f"{show(unsure[0].items)} may be a number, a vector or a matrix")
    return values


def _holds_arrays(meaning: Symbols, node: MathNode) -> bool:
    if node.text in ("||", "⟨⟩", "P", "det"):
        return False
    if any(item.kind == "unknown" or item.text in ("⊤", "′", "T") for item in walk(node.items)):
        return True
    sorts = {
        meaning.usage.answer("sort", key, meaning.region, 1)
        for name in free_names(node)
        for key in (name, Use(name, 1), Use(name, 2))
    }
    return bool(sorts & {"vector", "matrix", "both"})


def with_signs(meaning: Symbols, node: MathNode) -> Value:
    result = meaning.value(node.kids[0])
    if "⊙" in node.text and any(_count_arrays(meaning, kid) > 1 for kid in node.kids):
        raise Unread("whether a matrix product or ⊙ comes first")
    heads = (each for kid in node.kids[:-1] if kid.kind == "run" for each in kid.kids[:-1])
    if any(not calculus.is_quotient(each) and calculus.leibniz(each) for each in heads):
        raise Unread("a factor that may stand inside or outside a derivative")
    if set(node.text) == {"·"}:
        _multiplied(meaning, node.kids)
    is_starred = any(item.text == "*" for item in node.items)
    if is_starred and any(
        kid.kind == "symbol" and meaning.usage.is_function(kid.text, meaning.region) for kid in node.kids
    ):
        raise Unread("a star that may be a convolution")
    for sign, kid in zip(node.text, node.kids[1:], strict=True):
        if sign == "⊙":
            result = entrywise(partial(op, "mul"), result, linear.array(meaning, kid))
            continue
        if sign == "·":
            right = meaning.value(kid)
            dotted = all(rank(v) == 1 and not isinstance(v, RowVector) for v in (result, right))
            if dotted and any(item.text in ("×", "*") for item in node.items):
                raise Unread("a product of vectors that need not be the inner one")
            result = product([transposed(result) if dotted else result, right])
            continue
        first, *others = meaning.usage.factors(kid, meaning.region)
        if others and others[0].text not in ("∑", "∏"):
            if not all(map(atom_of, others)) or any(rank(meaning.value(each)) for each in others):
                raise Unread(f"how much of {show(kid.items)} is under the slash")
            written = (Item("number", "1"), Item("sign", "/"), *kid.items)
            result = product([result, meaning.guessed(written, op("div", ONE, meaning.number(kid)))])
            continue
        result = product([divided(result, meaning.number(first)), *map(meaning.value, others)])
    return result


def _count_arrays(meaning: Symbols, node: MathNode) -> int:
    return sum(bool(rank(meaning.value(each))) for each in meaning.usage.factors(node, meaning.region))


def _is_plain_number(atom: Atom) -> bool:
    """A vector has no square."""
    return is_of_a_matrix(atom) or (letter_of(atom.name).islower() and [each.text for each in atom.above] == ["2"])


def _takes_braces(head: Atom) -> bool:
    return len(head.name) > 2


def _is_opaque(value: Value) -> bool:
    """So is what a sum, a product, a power or a mean makes of such a part."""
    if isinstance(value, Op) and value.name in ("add", "neg", "mul", "E"):
        return any(map(_is_opaque, value.args))
    if isinstance(value, Op) and value.name in ("at", "pow", "div"):
        return _is_opaque(value.args[0])
    return isinstance(value, Sym) and form_of(value) == "opaque"


def _run_of(factors: Sequence[MathNode]) -> MathNode:
    return parse(tuple(item for factor in factors for item in factor.items))


def _is_mixed_number(whole: MathNode, fraction: MathNode) -> bool:
    return fraction.text == "frac" and all(each.text.isdecimal() for each in (whole, *fraction.kids))


def _is_event(head: MathNode, group: MathNode) -> bool:
    """After a plain `1` or `I`, only a relation makes an indicator."""
    return group.text in ("()", "[]", "{}") and (
        head.text not in PLAIN_ONES or group.kids[0].kind in ("relation", "join")
    )


def _may_be_big_operator(node: MathNode, after: Sequence[MathNode]) -> bool:
    atom = atom_of(node.kids[0] if node.kind == "call" else node)
    if not atom or atom.name not in ("Σ", "Π"):
        return False
    indices = {name for index in atom.below for name in bound_names(index)}
    operands = [*after, *node.kids[1:]] if node.kind == "call" else after
    has_range = any(index.kind == "relation" for index in atom.below)
    return has_range or any(indices & free_names(each) for each in operands)


def _pushes_forward(first: MathNode, second: MathNode) -> bool:
    """`X_* P` is the law of `X`, while `x_* y` is a product."""
    starred = any(item.text == "_" and item.parts and show(item.parts[0]).endswith("*") for item in first.items)
    atom = atom_of(second)
    return starred and first.items[0].text != "‖‖" and atom is not None and letter_of(atom.name) in "PQμνξ"


def _is_word(node: MathNode) -> bool:
    return (
        node.kind == "symbol"
        and node.text.isascii()
        and node.text.isalpha()
        and (node.text.islower() or node.text in _OPERATOR_WORDS)
        and len(node.text) > 1
    )
