"""The meaning of operators: sums, products, extremes and the usual functions."""

from __future__ import annotations

import re
from itertools import product

from derive.papers.math import calculus, linear, means, ranges
from derive.papers.math.ellipses import template
from derive.papers.math.items import Item, Unread, show
from derive.papers.math.names import member, opaque_name
from derive.papers.math.sorts import evident_sort
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import (
    EMPTY,
    EXTREMES,
    STRETCHED,
    MathNode,
    bare_names,
    bound_names,
    free_names,
    inside_of,
    nodes,
    parse,
)
from derive.papers.math.values import RowVector, Value, rank, untransposed
from derive.terms import InputError, Term, num, op

_KNOWN = {"exp": "exp", "log": "log", "ln": "log", "lg": "log", "cosh": "cosh", "sinh": "sinh", "tanh": "tanh"}
_LOG_OF_BASE = member(opaque_name("ln of the base"), [])
_REFUSED = {"lim": "a limit inside a formula", "arg": "a minimiser or maximiser", "⋃": "sets", "⋂": "sets"}


def applied(meaning: Symbols, node: MathNode) -> Value:
    name, (below, above, operand) = node.text, node.kids
    if reason := _REFUSED.get(name[:3]):
        raise Unread(reason)
    # An inner product alone has no largest value, so in `sup_x ⟨y, x⟩ - f(x)` the end is clear.
    is_conjugate = name in EXTREMES and re.match("⟮(⟨[^⟩]*⟩|.\\^[T⊤].) ?[-+]", show(operand.items))
    if operand.text == STRETCHED and not (is_conjugate and below.kind == "symbol"):
        meaning.stretched |= bound_names(below)
    if name == "∇":
        return linear.gradient(meaning, node)
    if name == "∫":
        if not calculus.is_ended(operand):
            raise Unread("an integral with no clear end")
        return meaning.or_opaque(node, lambda: calculus.integral(meaning, node))
    if name == "d":
        return calculus.differentiated(meaning, operand, [(Item("letter", below.text),)] * int(above.text))
    if name == "det" and above == EMPTY:
        return meaning.or_opaque(node, lambda: linear.of_matrix(meaning, name, inside_of(operand)))
    if name in "∑∏":
        return _sum(meaning, node)
    if name in ("E", "P", "Var"):
        return meaning.or_opaque(node, lambda: means.mean(meaning, node))
    if name in EXTREMES:
        return meaning.or_opaque(node, lambda: _extreme(meaning, node))
    if name not in _KNOWN:
        return meaning.opaque(node.items)
    factors = meaning.usage.factors(operand, meaning.region)
    if len(factors) > 1 and factors[-1].text == "()":
        raise Unread(f"the argument of {name} has no clear end")
    if rank(inside := meaning.value(inside_of(operand))):
        return meaning.opaque(node.items, "matrix" if rank(inside) == 2 else "vector")
    value: Term = op(_KNOWN[name], untransposed(inside))
    if below != EMPTY or name == "lg" or (name == "log" and meaning.usage.logs_are_binary):
        value = op("div", value, op("log", num(2) if below == EMPTY else meaning.number(below)))
    elif name == "log" and meaning.usage.has_unknown_base(meaning.region):
        value = op("div", value, _LOG_OF_BASE)
        meaning.implied.append(op("gt", _LOG_OF_BASE, num(0)))
    if above != EMPTY and (above.text == "()" or above.text == "-"):
        raise Unread(f"an inverse or iterated {name}")
    return value if above == EMPTY else op("pow", value, meaning.number(above))


def _sum(meaning: Symbols, node: MathNode) -> Value:
    below, above, operand = node.kids
    binder = "sum" if node.text == "∑" else "prod"
    inner: list[Value] = []

    def term() -> Term:
        inner.append(meaning.value(inside_of(operand) if operand.text == "{}" else operand))
        return untransposed(inner[0])

    try:
        below = _with_index(meaning, node)
        _refuse_pairs(meaning, node)
        _refuse_hidden_dependence(meaning, below, operand)
        uses = [bool(free_names(each) & bound_names(below)) for each in meaning.usage.factors(operand, meaning.region)]
        if binder == "prod" and any(uses) and not uses[-1]:
            raise Unread("a factor that may stand inside or outside a product")
        total = ranges.bind(meaning, binder, below, above, term)
    except (Unread, InputError):
        sort = ("scalar", "vector", "matrix")[rank(inner[0])] if inner else None
        return meaning.opaque(node.items, sort or evident_sort(meaning.usage, operand, meaning.region) or "scalar")
    return RowVector(total) if isinstance(inner[0], RowVector) else total


def _refuse_hidden_dependence(meaning: Symbols, below: MathNode, operand: MathNode) -> None:
    """After `y = x^2`, a `y` under a binder of `x` is no constant."""
    variables = bound_names(below)
    others = {name for name in bare_names(operand) - variables if not meaning.usage.is_applied(name, meaning.region)}
    pairs = product(others, {name.partition("_")[0] for name in variables})
    if any(meaning.usage.answer("stands for", pair, meaning.region, widest=4) for pair in pairs):
        raise Unread("a term that depends on the binder's variable in some unwritten way")


def _with_index(meaning: Symbols, node: MathNode) -> MathNode:
    """The subscript of a sum, with the index that `∑` or `∑_1^n` leaves unsaid."""
    below, above, operand = node.kids
    if below != EMPTY and (below.kind != "number" or above == EMPTY):
        return below
    index = ranges.implied_index(operand)
    if below == EMPTY:
        return index
    if index == EMPTY:
        names = {name for name in free_names(operand) - free_names(above) if name in "ijkmnr"} - meaning.bound.keys()
        names -= {"r"} if len(names) > 1 else set()
        index = MathNode("symbol", names.pop()) if len(names) == 1 else EMPTY
    if index == EMPTY or index.text in free_names(above):
        raise Unread("a sum with no clear variable")
    return MathNode("relation", "=", (index, below))


def _refuse_pairs(meaning: Symbols, node: MathNode) -> None:
    """A sum over `i ≠ j` or `i < j` may run over both, unless `j` has a meaning outside it."""
    below, _, operand = node.kids
    if below.kind != "relation" or below.text not in ("≠", "<", "≤", ">", "≥") or below.kids[1].kind != "symbol":
        return
    other = below.kids[1]
    is_index = any(each.kind in ("_", "group") and other.text in free_names(each) for each in nodes(operand))
    sums = [each for each in nodes(meaning.formula) if each.kind == "operator" and each.kids[0] == below]
    outside = list(nodes(meaning.formula)).count(other) - sum(list(nodes(each)).count(other) for each in sums)
    if is_index and other.text not in ("n", "m", *meaning.bound) and other.text.islower() and outside <= 0:
        raise Unread("a sum that may run over one index or two")


def _extreme(meaning: Symbols, node: MathNode) -> Term:
    below, above, operand = node.kids
    inside = inside_of(operand)
    if below != EMPTY:
        if not {name.rstrip("′") for name in bound_names(below)} & {name.rstrip("′") for name in free_names(inside)}:
            raise Unread("an extreme of what depends on its variable in some unwritten way")
        if below.kind == "such" and not bound_names(below) & free_names(below.kids[-1]):
            raise Unread("a range that depends on its variable in some unwritten way")
        _refuse_hidden_dependence(meaning, below, inside)
        return ranges.bind(meaning, node.text, below, above, lambda: meaning.number(inside))
    if inside.kind == "such" and len(inside.kids) == 2 and inside.kids[0].kind != "relation":
        return ranges.bind(meaning, node.text, inside.kids[1], above, lambda: meaning.number(inside.kids[0]))
    if inside.kind == "such" and len(inside.kids) == 2 and len(names := bound_names(inside.kids[0])) == 1:
        # `inf {t > 0 : f(t) ≥ 1}`.
        return ranges.bind(meaning, node.text, inside, above, lambda: meaning.number(MathNode("symbol", min(names))))
    if inside.kind != "list":
        raise Unread("an extreme with no range")
    terms = [kid.items for kid in inside.kids]
    if show(terms[-2]) == "…" and (found := template(terms[:-2], terms[-1])) and found[4] == len(terms) - 2:
        index, general, first, last, _ = found
        start = parse((index, Item("sign", "="), *first))
        return ranges.bind(meaning, node.text, start, parse(last), lambda: meaning.number(parse(general)))
    return op("max" if node.text in ("max", "sup") else "min", *map(meaning.number, inside.kids))
