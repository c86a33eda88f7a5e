"""The meaning of operators: sums, extremes, expectations, probabilities and the usual functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.papers.math import logic
from derive.papers.math.atoms import atom_of, listed, subjects
from derive.papers.math.items import Unread, show
from derive.papers.math.sorts import evident_sort
from derive.papers.math.symbols import Symbols, of_sort
from derive.papers.math.syntax import EMPTY, EXTREMES, STRETCHED, MathNode, bound_names, free_names, nodes
from derive.papers.math.values import Array, Value, mapped
from derive.terms import Term, conjunction, indicator, num, op

_KNOWN = {"exp": "exp", "log": "log", "ln": "log", "lg": "log", "cosh": "cosh", "sinh": "sinh", "tanh": "tanh"}
_REFUSED = {"lim": "a limit", "arg": "a minimiser or maximiser", "⋃": "sets", "⋂": "sets"}


def applied(meaning: Symbols, node: MathNode) -> Value:
    name, (below, above, operand) = node.text, node.kids
    if reason := _REFUSED.get(name[:3]):
        raise Unread(reason)
    if operand.text == STRETCHED:
        meaning.stretched |= bound_names(below)
    if name == "∇":
        return _gradient(meaning, node)
    if name == "∫":
        if not any(item.text == "d" for item in operand.items):
            raise Unread("an integral with no clear end")
        return meaning.opaque(node.items)
    if name in "∑∏":
        return _sum(meaning, node)
    if name in ("E", "P", "Var"):
        return meaning.or_opaque(node, lambda: _mean(meaning, node))
    if name in EXTREMES:
        return meaning.or_opaque(node, lambda: _extreme(meaning, node))
    if name not in _KNOWN:
        return meaning.opaque(node.items)
    value: Term = op(_KNOWN[name], meaning.number(_inside(operand)))
    if below != EMPTY or name == "lg":
        value = op("div", value, op("log", num(2) if name == "lg" else meaning.number(below)))
    if above != EMPTY and (above.text == "()" or above.text == "-"):
        raise Unread(f"an inverse or iterated {name}")
    return value if above == EMPTY else op("pow", value, meaning.number(above))


def _inside(operand: MathNode) -> MathNode:
    return operand.kids[0] if operand.kind == "group" and operand.text in ("()", "[]", "{}") else operand


def _gradient(meaning: Symbols, node: MathNode) -> Value:
    """The gradient of `f` is a function of its own, with no tie to `f`."""
    below, above, operand = node.kids
    sort = "vector" if above == EMPTY else "matrix"
    kids = operand.kids if operand.kind == "run" else (operand,)
    if len(kids) == 2 and kids[1].kind == "scripts":
        raise Unread("a script on a gradient")
    head = atom_of(kids[0])
    if not head or head.above or head.name in meaning.bound or len(kids) > 2 or (kids[1:] and kids[1].text != "()"):
        return meaning.opaque(node.items, sort)
    name = "∇" + "²" * (above != EMPTY) + (f"_{show(below.items)} " if below != EMPTY else "") + head.name
    atom = replace(head, name=name, arguments=listed(kids[1].kids[0]) if kids[1:] else None)
    return of_sort(sort, *meaning.pattern(atom, "point")[:2])


def _sum(meaning: Symbols, node: MathNode) -> Value:
    below, above, operand = node.kids
    binder = "sum" if node.text == "∑" else "prod"
    below = logic.implied_index(operand) if below == EMPTY else below
    inner: list[Value] = []

    def shape() -> Term:
        inner.append(meaning.value(_inside(operand) if operand.text == "{}" else operand))
        return num(0) if isinstance(inner[0], Array) else inner[0]

    try:
        _refuse_pairs(meaning, node)
        uses = [bool(free_names(each) & bound_names(below)) for each in meaning.usage.factors(operand, meaning.region)]
        if binder == "prod" and any(uses) and not uses[-1]:
            raise Unread("a factor that may stand inside or outside a product")
        total = logic.bind(meaning, binder, below, above, shape)
    except Unread:
        sort = evident_sort(meaning.usage, operand, meaning.region) or "scalar"
        return meaning.opaque(node.items, sort)
    if not isinstance(value := inner[0], Array):
        return total
    if binder == "prod":
        return meaning.opaque(node.items, "matrix")
    # An entry is asked for later, when other variables may be bound.
    frozen = replace(meaning)
    return Array(
        value.rows, value.columns, lambda *where: logic.bind(frozen, binder, below, above, lambda: value.at(*where))
    )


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
    inside = _inside(operand)
    if below != EMPTY:
        if not {name.rstrip("′") for name in bound_names(below)} & {name.rstrip("′") for name in free_names(inside)}:
            raise Unread("an extreme of what depends on its variable in some unwritten way")
        if below.kind == "such" and not bound_names(below) & free_names(below.kids[-1]):
            raise Unread("a range that depends on its variable in some unwritten way")
        return logic.bind(meaning, node.text, below, above, lambda: meaning.number(inside))
    if inside.kind != "list":
        raise Unread("an extreme with no range")
    return op("max" if node.text in ("max", "sup") else "min", *map(meaning.number, inside.kids))


def _mean(meaning: Symbols, node: MathNode) -> Value:
    below, above, operand = node.kids
    inside, given = _inside(operand), EMPTY
    if inside.kind == "such" and inside.text == "∣":
        inside, given = inside.kids
    if node.text == "P" and given != EMPTY and _is_event(meaning, given):
        return _under(meaning, below, above, EMPTY, lambda: _conditional(meaning, inside, given))
    if node.text == "E" and given != EMPTY and _is_event(meaning, given):
        return _under(meaning, below, above, EMPTY, lambda: _conditional_mean(meaning, inside, given))
    if node.text == "P":
        return _under(meaning, below, above, given, lambda: op("P", logic.condition(meaning, inside)))
    if node.text == "Var":
        return _under(meaning, below, above, given, lambda: op("Var", meaning.number(inside)))
    return _under(meaning, below, above, given, lambda: mapped(meaning.value(inside), lambda entry: op("E", entry)))


def _is_event(meaning: Symbols, node: MathNode) -> bool:
    if node.kind in ("list", "join"):
        return all(_is_event(meaning, kid) for kid in node.kids)
    atom = atom_of(node)
    return node.kind == "relation" or bool(atom and meaning.usage.answer("sort", atom.key, meaning.region, 2) == "set")


def _conditional(meaning: Symbols, event: MathNode, given: MathNode) -> Term:
    known = logic.condition(meaning, given)
    return op("div", op("P", conjunction(logic.condition(meaning, event), known)), op("P", known))


def _conditional_mean(meaning: Symbols, inside: MathNode, given: MathNode) -> Value:
    known = logic.condition(meaning, given)
    return mapped(meaning.value(inside), lambda x: op("div", op("E", op("mul", x, indicator(known))), op("P", known)))


def _under(meaning: Symbols, below: MathNode, above: MathNode, given: MathNode, read: Callable[[], Value]) -> Value:
    """Reads an expectation if it is the one that `E` stands for in this step."""
    measure = "".join(
        mark + show(part.items) for mark, part in zip("_^|", (below, above, given), strict=True) if part != EMPTY
    )
    if any(free_names(part) & meaning.bound.keys() for part in (below, above, given)) or above.kind == "number":
        raise Unread("an expectation that changes with a variable")
    if meaning.measure not in (None, measure):
        raise Unread("another expectation")
    outer, meaning.measure = meaning.drawn, measure
    drawn = [piece.kids[0] for piece in listed(below) if piece.text == "∼"]
    meaning.drawn |= {atom.name for piece in drawn for atom in subjects(piece.kids[0] if piece.text == "()" else piece)}
    try:
        return read()
    finally:
        meaning.drawn = outer
