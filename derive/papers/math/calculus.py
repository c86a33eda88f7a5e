"""The meaning of integrals, derivatives and limits."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from derive.papers.math.atoms import Atom
from derive.papers.math.compounds import as_letter, is_compound, renamed, stands_apart
from derive.papers.math.constancy import note_constants
from derive.papers.math.items import Item, Items, Unread, show
from derive.papers.math.names import HOLE, about, form_of, member, unwrapped
from derive.papers.math.notation import font_of
from derive.papers.math.spellings import split
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import EMPTY, MathNode, differential, free_names, inside_of, nodes, parse
from derive.papers.math.usage import Usage
from derive.papers.math.votes import Region
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    Bind,
    InputError,
    Op,
    Sym,
    Term,
    children,
    conjunction,
    free_symbols,
    fresh_name,
    num,
    op,
    substitute,
    subterms,
)
from derive.terms.calculus import derivative

_INFINITY = parse((Item("sign", "∞"),))


def integral(meaning: Symbols, node: MathNode) -> Term:
    below, above, operand = node.kids
    integrand, variable, weight = _parts(operand.items)
    below = below.kids[1] if below.text in ("=", "∈") and below.kids[0].text == variable else below
    if above == EMPTY and show(below.items) in ("ℝ_+", "ℝ^+"):
        below, above = parse((Item("number", "0"),)), _INFINITY
    if above == EMPTY and below.text in (">", "≥") and below.kids[0].text == variable and not font_of(variable):
        below, above = (below.kids[1], _INFINITY) if not meaning.is_vector(Atom(variable)) else (below, above)
    if below.text in ("[]", "()", "[)", "(]") and len(ends := below.kids[0].kids) == 2 and below.kids[0].kind == "list":
        below, above = ends
    limits = " ".join(show(end.items).replace(" ", "") for end in (below, above)).strip()
    is_plain = not weight and not font_of(variable) and (above != EMPTY or limits == "ℝ")
    lo, hi = (_end(meaning, below, "-∞"), _end(meaning, above, "∞")) if is_plain and limits != "ℝ" else (None, None)
    with meaning.binding(variable, False, by_name=True) as var:
        meaning.sorts = {**meaning.sorts, variable: "scalar"} if is_plain else meaning.sorts
        body = meaning.number(parse(integrand)) if integrand else ONE
        plain = [about(symbol) for symbol in free_symbols(body) if not symbol.shape and symbol != var]
        may_vary = var not in free_symbols(body) and any(
            s.name[0].isupper() or s.name in "uvy" for s in free_symbols(body)
        )
        if may_vary or any(s.form == "opaque" or meaning.usage.is_function(s.root, meaning.region) for s in plain):
            raise Unread("an integrand that may depend on its variable in some unwritten way")
        if not is_plain:
            # Over an unknown domain or measure, only that the integral is linear and monotone can be used.
            name, arguments = meaning.unknown((*below.items, *above.items, *weight[:1]), "measure")
            density = member(f"{name}({HOLE})", [*arguments, var])
            body = op("mul", body, op("abs", density))
    return Bind("integral", var, lo, hi, TRUE, body)


def _end(meaning: Symbols, node: MathNode, infinite: str) -> Term | None:
    return None if show(node.items).replace(" ", "").removeprefix("+") == infinite else meaning.number(node)


def _parts(items: Items) -> tuple[Items, str, Items]:
    """The integrand, the variable, and the measure if it is not length."""
    start = next((k for k in reversed(range(len(items))) if differential(items, k) == len(items) - k), None)
    if start is not None:
        rest = items[start + 1 :]
        if len(rest) == 1 and rest[0].text not in "μνℙPQ":
            return items[:start], rest[0].text, ()
        is_process = show(rest[1:]) in ("_t", "_s", "_u")
        if (
            is_compound(rest)
            and rest[0].text not in "μνπρℙPQFGH"
            and stands_apart(rest, items[:start])
            and not is_process
        ):
            return renamed(items[:start], rest, as_letter(rest)), as_letter(rest)[0].text, ()
        if rest[-1].text == "()" and (variable := parse(rest[-1].parts[0])).kind == "symbol":
            return items[:start], variable.text, (Item("name", show(rest[:-1])),)
    last = items[-1]
    if last.text == "frac" and len(top := last.parts[0]) > 1 and differential(top, len(top) - 2) == 2:
        fraction = replace(last, parts=(top[:-2] or (Item("number", "1"),), last.parts[1]))
        return (*items[:-1], fraction), top[-1].text, ()
    raise Unread("an integral with no plain variable")


def between_ends(meaning: Symbols, node: MathNode) -> Term | None:
    """`[F(x)]_a^b`, where `x` is written in the subscript or is the formula's only variable of integration."""
    base, *scripts = node.kids
    if [script.kind for script in scripts] != ["_", "^"] and not (len(scripts) == 1 and base.text == "[]"):
        return None
    start, body = scripts[0].kids[0], base.kids[0]
    names = {name for name in free_names(body) if meaning.usage.answer("integrated", name, meaning.region, widest=5)}
    is_named = names or len(scripts) == 1 or (scripts[1].kids[0].text == "=" and base.text == "[]")
    if start.text == "=" and start.kids[0].kind == "symbol" and is_named:
        names, start = {start.kids[0].text}, start.kids[1]
    elif len(scripts) == 1:
        return None
    if len(names) != 1 or scripts[0].kind != "_":
        return None
    with meaning.binding(names.pop(), False) as var:
        term = meaning.number(body)
    ends = [start, *(script.kids[0] for script in scripts[1:])]
    ends = [end.kids[1] if end.text == "=" and end.kids[0].text == var.name else end for end in ends]
    first, *last = (substitute(term, {var: meaning.number(end)}) for end in ends)
    return op("add", *last, op("neg", first)) if last else first


def is_ended(operand: MathNode) -> bool:
    items = operand.items
    return any(differential(part, k) for part in (items, *items[-1].parts[:1]) for k in range(len(part)))


def leibniz(node: MathNode) -> tuple[list[Items], Items] | None:
    """The variables of `∂^3 f/∂x^2 ∂y`, each as often as its order, and what stands above the line, if anything."""
    if node.kind != "form" or node.text != "frac":
        return None
    top, bottom = (kid.items for kid in node.kids)
    if not top or len(bottom) < 2 or top[0].text not in ("d", "∂") or bottom[0].text != top[0].text:
        return None
    order = show(top[1].parts[0]) if top[1:] and top[1].text == "^" else ""
    variables: list[Items] = []
    for piece in split(tuple(replace(item, kind="sign") if item == top[0] else item for item in bottom), top[0].text)[
        0
    ][1:]:
        count = show(piece[-1].parts[0]) if order and piece[1:] and piece[-1].text == "^" else ""
        variables += [piece[:-1]] * int(count) if count in ("2", "3") else [piece]
    if not all(is_compound(each) or [item.kind for item in each] == ["letter"] for each in variables):
        raise Unread("a derivative with no plain variable")
    if str(len(variables)) != (order or "1"):
        raise Unread("a derivative whose orders differ")
    return variables, top[1 + bool(order) :]


def is_quotient(node: MathNode) -> bool:
    """A derivative that has its operand above the line is a value, whether or not a rule gives it."""
    top, bottom = (kid.items for kid in node.kids) if (node.kind, node.text) == ("form", "frac") else ((), ())
    has_operand = any(item.kind != "script" for item in top[1:])
    return has_operand and len(bottom) > 1 and top[0].text == bottom[0].text and top[0].text in ("d", "∂")


def quotient(meaning: Symbols, node: MathNode) -> Term:
    variables, body = leibniz(node) or ([], ())
    return differentiated(meaning, parse(body), variables)


def differentiated(meaning: Symbols, body: MathNode, variables: Sequence[Items]) -> Term:
    first = show(variables[0])
    if body.kind == "symbol" and meaning.usage.answer("function of", (body.text, first), meaning.region, 2):
        # `df/dx` for `df(x)/dx`.
        body = MathNode("call", "()", (body, parse((Item("group", "()", (variables[0],)),))), body.items)
    points = {}
    for variable in dict.fromkeys(variables):
        refuse_hidden_dependence(meaning.usage, meaning.region, body, variable[0].text)
        if variable[1:] and not stands_apart(variable, body.items):
            raise Unread("a derivative in what may stand in the formula in other ways")
        points[variable] = meaning.number(parse(variable)) if variable[1:] else meaning.variable(variable[0].text)
        body = parse(renamed(body.items, variable, as_letter(variable))) if variable[1:] else body
    with ExitStack() as stack:
        bound = {each: stack.enter_context(meaning.binding(as_letter(each)[0].text, False)) for each in points}
        term = meaning.number(body)
    if any(points[each].shape or var.shape or var not in free_symbols(term) for each, var in bound.items()):
        raise Unread("a derivative in a vector, or of what does not show its variable")
    for variable, var in bound.items():
        others = {each: ONE for each in bound.values() if each != var}
        note_constants(meaning, substitute(term, others), var, show(variable))
    try:
        for variable in variables:
            term = slope(term, bound[variable])
    except InputError:
        raise Unread("a derivative that no rule of calculus gives") from None
    return substitute(term, {var: points[each] for each, var in bound.items()})


def refuse_hidden_dependence(usage: Usage, region: Region, body: MathNode, name: str, what: str = "derivative") -> None:
    applied = {node.kids[k].text for node in nodes(body) if node.kind == "run" for k in range(len(node.kids) - 1)
               if node.kids[k + 1].text == "()"}  # fmt: skip
    applied |= {body.kids[0].text} if body.kind == "call" else set()
    for other in sorted(free_names(body) - applied - {name}):
        if usage.answer("depends", (other, name), region, widest=2):
            raise Unread(f"a {what} in {name}, on which {other} may depend")


def slope(term: Term, var: Sym) -> Term:
    """By the chain rule, where a function `f` with no formula has the derivative `f′`."""
    values = list(dict.fromkeys(_unknown_values(term, var)))
    if term in values:
        return _of_value(term, var)
    taken = {symbol.name for symbol in free_symbols(term)}
    slots = {value: Sym(fresh_name(f"z{k}", taken)) for k, value in enumerate(values)}
    outer = _with_slots(term, slots)
    parts: list[Term] = [
        op("mul", derivative(outer, slot, slot), _of_value(value, var)) for value, slot in slots.items()
    ]
    parts += [derivative(outer, var, var)] if var in free_symbols(outer) else []
    return substitute(op("add", *parts) if len(parts) > 1 else parts[0], {slot: at for at, slot in slots.items()})


def _unknown_values(term: Term, var: Sym) -> list[Term]:
    if isinstance(term, Op) and term.name == "at":
        return [term] if var in free_symbols(term) else []
    return [] if isinstance(term, Bind) else [value for part in children(term) for value in _unknown_values(part, var)]


def _with_slots(term: Term, slots: dict[Term, Sym]) -> Term:
    if term in slots or not isinstance(term, Op):
        return slots.get(term, term)
    return Op(term.name, tuple(_with_slots(part, slots) for part in term.args))


def _of_value(value: Term, var: Sym) -> Term:
    family, *slots = children(value)
    assert isinstance(family, Sym)
    places = [k for k, each in enumerate(slots) if var in free_symbols(each)]
    if len(places) > 1 or not (outer := partial_derivative(family, slots, places[0])):
        raise Unread("a derivative of a function of several variables")
    return outer if slots[places[0]] == var else op("mul", outer, slope(slots[places[0]], var))


def partial_derivative(family: Sym, slots: Sequence[Term], place: int) -> Term | None:
    """`f′` for a function of one argument, and `∇_k f` in the `k`th of several. None for an index."""
    root, count = about(family).root, about(family).arguments
    if form_of(family) != "plain" or place < len(slots) - count or unwrapped(slots[place]).shape:
        return None
    if count == 1:
        return member(f"{root}′{family.name.removeprefix(root)}", slots)
    return member(f"∇_{place - len(slots) + count + 1} {family.name}", slots)


def tends(meaning: Symbols, approach: MathNode, bodies: Sequence[MathNode], limit: MathNode | None) -> Term:
    """That the body tends to the limit, or that two bodies have one limit."""
    if approach.text != "→" or approach.kids[0].kind != "symbol":
        raise Unread("a limit with no plain variable")
    name, target = approach.kids[0].text, approach.kids[1]
    with meaning.binding(name, True) as index:
        first, *others = (meaning.number(inside_of(body)) for body in bodies)
    body = op("add", first, op("neg", *others)) if others else first
    value = meaning.number(limit) if limit else ZERO
    if index not in free_symbols(body) or (limit and name in free_names(limit)):
        raise Unread("a limit of what does not show its variable")
    if meaning.is_fact and any(not symbol.shape for symbol in free_symbols(body) if symbol != index):
        raise Unread("a limit in which other symbols may vary too")
    points = _approaches(meaning, target, index)
    # Made of exponentials and logarithms, a function has the same limit along every sequence.
    may_oscillate = any(_may_oscillate(part, index) for part in subterms(body))
    if may_oscillate and (points != [index] or name not in "ijkmnNtTMK"):
        raise Unread("a limit of a function with no formula")
    for each in bodies:
        refuse_hidden_dependence(meaning.usage, meaning.region, each, name, "limit")
    note_constants(meaning, op("add", body, value), index, name)
    sequences = (Bind("sequence", index, num(2), None, TRUE, substitute(body, {index: at})) for at in points)
    return conjunction(*(op("converges", sequence, value) for sequence in sequences))


def _may_oscillate(term: Term, index: Sym) -> bool:
    if not isinstance(term, Op | Bind) or index not in free_symbols(term):
        return False
    is_signed = (
        isinstance(term, Op)
        and term.name == "pow"
        and any(getattr(p, "name", "") == "neg" for p in subterms(term.args[0]))
    )
    return (is_signed and index in free_symbols(*children(term)[1:])) or term.name in (
        "at",
        "entry",
        "floor",
        "ceil",
        "if",
    )


def _approaches(meaning: Symbols, target: MathNode, index: Sym) -> list[Term]:
    written = show(target.items).replace(" ", "")
    if written in ("∞", "+∞", "-∞"):
        return [op("neg", index) if written[0] == "-" else index]
    side = written[-1] if written.endswith(("+", "-")) else ""
    point, step = meaning.number(parse(target.items[:-1]) if side else target), op("div", ONE, index)
    return [op("add", point, each) for sign, each in (("+", step), ("-", op("neg", step))) if side in ("", sign)]
