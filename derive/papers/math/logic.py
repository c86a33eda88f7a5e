"""The meaning of relations, events and other conditions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.papers.math import calculus, linear
from derive.papers.math.atoms import Atom, atom_of, letter_of, listed
from derive.papers.math.ellipses import template
from derive.papers.math.items import CELL, ROW, Item, Items, Unread, show
from derive.papers.math.names import member, unwrapped
from derive.papers.math.notation import CHECKED, RELATIONS
from derive.papers.math.ranges import (
    bind,
    implied_index,
    in_range,
    is_written_set,
    membership,
    require_integer,
    shifted,
)
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import EMPTY, MathNode, free_names, inside_of, parse
from derive.papers.math.values import equal, rank, untransposed
from derive.terms import (
    INT,
    ONE,
    SET,
    TRUE,
    ZERO,
    Bind,
    Op,
    Sym,
    Term,
    Type,
    conjunction,
    free_symbols,
    fresh_name,
    indicator,
    op,
    substitute,
)
from derive.terms.tree import indexed

_OTHER_RELATIONS = {"≲≳≍≪≫∝≈": "an approximate relation", "→←↦": "a limit or a map", "∼": "a distribution"}
_OTHER_RELATIONS |= {"⊂⊃": "sets", "≡": "a congruence", "≮≯≰≱": "a negated relation"}
_DOTS = (Item("sign", "…"),)
_BAR = "\u0304"
_JOINS = {"∧": "and", "∩": "and", "∨": "or", "∪": "or"}


def condition(meaning: Symbols, node: MathNode) -> Term:
    kids = node.kids
    if node.kind == "not" or node.text in ("∨", "∪", "∖", "∉"):
        _refuse_integrality(node)
    match node.kind:
        case "relation":
            links = zip(node.text, pairwise(kids), strict=True)
            return conjunction(*(relation(meaning, sign, left, right) for sign, (left, right) in links))
        case "group" if node.text in ("()", "[]", "{}"):
            return condition(meaning, kids[0])
        case "join" if node.text == "△" and len(kids) == 2:
            first, second = (condition(meaning, kid) for kid in kids)
            return op("or", conjunction(first, op("not", second)), conjunction(second, op("not", first)))
        case "run" if all(_is_named_event(meaning, kid) for kid in kids):
            return conjunction(*(condition(meaning, kid) for kid in kids))
        case "form" if node.text == _BAR:
            return op("not", condition(meaning, kids[0]))
        case "raw" if show(node.items) == "∅":
            return op("not", TRUE)
        case "symbol" if node.text == "Ω" and not any(
            meaning.usage.answer(q, "Ω", meaning.region, 1) for q in ("named", "assigned")
        ):
            return TRUE
        case "join" | "list" if node.text not in "∖△":
            return op(_JOINS.get(node.text, "and"), *(condition(meaning, kid) for kid in kids))
        case "join" | "sum" if node.text == "∖" or (
            node.text == "+-" and all(_is_named_event(meaning, k) for k in kids)
        ):
            return conjunction(condition(meaning, kids[0]), *(op("not", condition(meaning, kid)) for kid in kids[1:]))
        case "independent":
            return _independent(meaning, listed(kids[0]))
        case "rows" if entry := meaning.usage.entries.get((kids[0].text, meaning.region[:4])):
            # Less than is said: the entries of each column are independent.
            column = listed(entry.kids[1].kids[0])[-1]
            return bind(meaning, "all", column, EMPTY, lambda: _independent(meaning, [entry]))
        case "not":
            return op("not", condition(meaning, kids[0]))
        case "quantifier":
            return bind(
                meaning, "all" if node.text == "∀" else "any", kids[0], EMPTY, lambda: condition(meaning, kids[1])
            )
        case "operator" if node.text in "⋃⋂":
            return bind(
                meaning,
                "any" if node.text == "⋃" else "all",
                implied_index(kids[2]) if kids[0] == EMPTY else kids[0],
                kids[1],
                lambda: condition(meaning, kids[2]),
            )
        case "scripts" if kids[-1].text in ("c", "C", "∁") and kids[-1].kind == "^":
            return op("not", condition(meaning, kids[0] if len(kids) == 2 else replace(node, kids=kids[:-1])))
    base = node.kids[0] if node.kind == "scripts" else node
    if base.kind == "symbol" and base.text.endswith(_BAR) and meaning.usage.counts[base.text[:-1]]:
        plain = replace(base, text=base.text[:-1])
        return op("not", condition(meaning, replace(node, kids=(plain, *kids[1:])) if kids else plain))
    return op("eq", _event(meaning, node), ONE)


def _is_named_event(meaning: Symbols, node: MathNode) -> bool:
    atom = atom_of(node)
    return atom is not None and meaning.usage.answer("sort", atom.key, meaning.region, widest=1) == "set"


def _refuse_integrality(node: MathNode) -> None:
    """To be an integer is read as a type, which can be asserted but not tested."""
    if node.kind == "relation" and node.text in ("∈", "∉") and show(node.kids[1].items)[:1] in ("ℕ", "ℤ"):
        raise Unread("a test of being an integer")
    for kid in node.kids if node.kind in ("join", "list", "not", "group") else ():
        _refuse_integrality(kid)


def event(meaning: Symbols, node: MathNode) -> Term:
    """A condition inside a probability or an indicator. A part that cannot be read is still some event."""
    inside = inside_of(node)
    if (
        inside.kind in ("join", "list")
        and inside.text not in "∖△"
        and all(kid.items[:1] != _DOTS for kid in inside.kids)
    ):
        is_plain_list = inside.kind == "join" or all(
            kid.kind not in ("symbol", "number") or _is_named_event(meaning, kid) for kid in inside.kids
        )
        if is_plain_list and not any(item.text in "∀∃" for item in inside.items if item.kind == "sign"):
            return op(_JOINS.get(inside.text, "and"), *(event(meaning, kid) for kid in inside.kids))
    try:
        _refuse_integrality(inside)
        return condition(meaning, inside)
    except Unread:
        if not any(item.kind == "word" or item.text in RELATIONS for item in inside.items) or inside.kind == "such":
            raise
        name, arguments = meaning.unknown(inside.items)
        return op("eq", member(name + "?", arguments), ONE)


def run_of(meaning: Symbols, members: Sequence[MathNode]) -> tuple[Sym, Term, Term, Term] | None:
    """For `X_1, ..., X_n` or `X_{1:n}`: an index, its first and last values, and the general member."""
    terms = [member.items for member in members]
    if len(members) == 1 and (atom := atom_of(members[0])) and [index.text for index in atom.below] == [":"]:
        terms = [(terms[0][0], Item("script", "_", (end.items,))) for end in atom.below[0].kids]
        terms.insert(1, (Item("sign", "…"),))
    if len(terms) < 3 or show(terms[-2]) != "…":
        return None
    if not (found := template(terms[:-2], terms[-1])) or found[4] != len(terms) - 2:
        return None
    letter, general, first, last, _ = found
    start, end = meaning.number(parse(first)), meaning.number(parse(last))
    require_integer(meaning, end)
    with meaning.binding(letter.text, True) as index:
        return index, start, end, meaning.argument(parse(general))


def _independent(meaning: Symbols, members: Sequence[MathNode]) -> Term:
    """Of `X, Y`, of `X_1, ..., X_n`, or of `X_i` over the usual range of `i`."""
    first = atom_of(members[0])
    if run := run_of(meaning, members):
        index, start, end, general = run
        return Bind("independent", index, start, shifted(end, 1), TRUE, general)
    if len(members) == 1 and first and first.below and first.below[0].kind == "symbol":
        found = bind(meaning, "all", first.below[0], EMPTY, lambda: op("eq", meaning.number(members[0]), ZERO))
        if isinstance(found, Bind) and found.hi and isinstance(found.body, Op):
            return Bind("independent", found.var, found.lo, found.hi, TRUE, found.body.args[0])
    if len(members) < 2:
        raise Unread("independence of what is no plain list")
    return op("independent", *map(meaning.number, members))


def identical(meaning: Symbols, members: Sequence[MathNode], model: Term | None = None) -> Term:
    """That each has the law of the model, or else of the first."""
    if model and len(members) == 1 and (not (atom_of(members[0]) or Atom("")).below or isinstance(model, Op)):
        return op("identical", meaning.number(members[0]), model)
    match _independent(meaning, members):
        case Bind(var=index, lo=start, body=general) as family if start:
            same = op("identical", general, model or substitute(general, {index: start}))
            return replace(family, name="all", body=same)
        case Op(args=listed_members):
            return conjunction(*(op("identical", each, model or listed_members[0]) for each in listed_members))
    raise Unread("equal laws of what is no plain list")


def cases(meaning: Symbols, table: Items) -> Term:
    """A value by cases. Where no case applies, it is opaque."""
    result = meaning.opaque(table)
    for position, row in enumerate(reversed(list(filter(None, _cut(table, ROW))))):
        written, *rest = (
            tuple(item for item in cell if item.text not in (",", ".", ";", "")) if k else cell
            for k, cell in enumerate(_cut(row, CELL))
        )
        value = meaning.number(parse(written[:-1] if written and written[-1].text == "," else written))
        test = [item for cell in rest for item in cell if item.text not in ("if", "for", "when")]
        if not position and show(tuple(test)) in ("otherwise", "else", "o w", "ow"):
            result = value
        elif any(item.kind == "word" and item.text not in ("and", "or") for item in test) or not test:
            raise Unread("cases that are told apart in words")
        else:
            _refuse_integrality(parse(tuple(test)))
            result = op("if", condition(meaning, parse(tuple(test))), value, result)
    return result


def _cut(items: Items, mark: str) -> list[Items]:
    cuts = [-1, *(k for k, item in enumerate(items) if item.kind == "layout" and item.text == mark), len(items)]
    return [items[start + 1 : end] for start, end in pairwise(cuts)]


def _is_best(meaning: Symbols, element: MathNode, search: MathNode) -> Term:
    """`element` is in the range of an argmin, and no member of the range does better."""
    below, above, operand = search.kids
    if below == EMPTY and (atom := atom_of(element)) and letter_of(atom.name) in free_names(operand) - {element.text}:
        below = MathNode("symbol", letter_of(atom.name))
    order = "le" if search.text == "argmin" else "ge"
    listing, meaning.listing = meaning.listing, False
    found = bind(meaning, "all", below, above, lambda: op(order, ZERO, meaning.number(operand)))
    meaning.listing = listing
    if not (isinstance(found, Bind) and isinstance(found.body, Op)):
        raise Unread("a minimiser over several variables")
    best, value = meaning.argument(element), found.body.args[1]
    if found.var.type == INT:
        require_integer(meaning, best)
    better = replace(found, body=op(order, substitute(value, {found.var: best}), value))
    if found.var in free_symbols(best) or found.var.shape != best.shape:
        raise Unread("a minimiser that is named like its variable, or is of another sort")
    return conjunction(in_range(found, best), better)


def _event(meaning: Symbols, node: MathNode) -> Term:
    """The indicator of a named event."""
    first, *others = meaning.usage.factors(node, meaning.region)
    atom = atom_of(first)
    if others or not atom or not (atom.name[0].isupper() or meaning.sort(atom) == "set"):
        raise Unread(node.text if node.kind == "raw" else f"{show(node.items)} is no condition")
    if atom.name in ("X", "Y", "Z") and not meaning.usage.is_declared(atom.key, meaning.region):
        raise Unread(f"{atom.name} may be an event, or the argument of a density")
    pattern, arguments, powers = meaning.pattern(atom, "point")
    if powers:
        raise Unread("a power of an event")
    return member(pattern + "?", arguments)


def relation(meaning: Symbols, sign: str, left: MathNode, right: MathNode) -> Term:
    if sign in "∈=≔" and right.kind == "operator" and right.text in ("argmin", "argmax"):
        return _is_best(meaning, left, right)
    if sign == "=" and left.kind == "operator" and left.text in ("argmin", "argmax"):
        return _is_best(meaning, right, left)
    if left.kind == "list" and sign in "<≤=≠≥>⪯⪰≺≻≔" and all(map(_is_listed, left.kids)) and right.kind != "list":
        return conjunction(*(relation(meaning, sign, each, right) for each in left.kids))
    if sign in "∈<≤≥>" and left.kind == "list" and (each := _for_each(meaning, sign, left, right)):
        return each
    if sign in "∈∉":
        inside = conjunction(*(membership(meaning, each, right) for each in _members(left)))
        return inside if sign == "∈" else op("not", inside)
    if sign in "⪯⪰≺≻":
        return linear.ordered(sign, meaning.value(left), meaning.value(right))
    if limit := _limit(meaning, sign, left, right):
        return limit
    if sign not in CHECKED:
        raise Unread(next(reason for signs, reason in _OTHER_RELATIONS.items() if sign in signs))
    if sign == "=" and right.kind == "list":
        if not atom_of(left):
            raise Unread("a comma that may part a list or stand in a numeral")
        return membership(meaning, left, MathNode("group", "{}", (right,)))
    if CHECKED[sign] == "eq" and right.text == "{}" and right.kids[0].kind in ("relation", "join", "quantifier"):
        return op("eq", _event(meaning, left), indicator(condition(meaning, right)))
    if CHECKED[sign] == "eq" and atom_of(left) and is_written_set(right):
        return _has_members(meaning, left, right)
    sides = meaning.value(left), meaning.value(right)
    if not any(map(rank, sides)):
        return op(CHECKED[sign], *map(untransposed, sides))
    if CHECKED[sign] not in ("eq", "ne"):
        return linear.by_entries(CHECKED[sign], *sides)
    return op("not", equal(*sides)) if sign == "≠" else equal(*sides)


def _is_listed(node: MathNode) -> bool:
    """As in `a, b > 0` and `|a|, |b| ≤ 1`."""
    return bool(atom_of(node)) or (node.kids[0] if node.kind == "scripts" else node).text in ("||", "‖‖")


def _for_each(meaning: Symbols, sign: str, members: MathNode, right: MathNode) -> Term | None:
    """Of `a_1, ..., a_n ≥ 0`."""
    terms = [each.items for each in listed(members)]
    if len(terms) < 3 or show(terms[-2]) != "…" or not (found := template(terms[:-2], terms[-1])):
        return None
    index, general, first, last, count = found
    if count != len(terms) - 2 or index.text in free_names(right):
        return None
    start = parse((index, Item("sign", "="), *first))
    return bind(meaning, "all", start, parse(last), lambda: relation(meaning, sign, parse(general), right))


def _has_members(meaning: Symbols, name: MathNode, written: MathNode) -> Term:
    """That the named set holds the members of the written one, and no others."""
    head, test = written.kids[0].kids
    if written.text != "{}":
        variable = MathNode("symbol", fresh_name("x", free_names(written)))
        domain, element = MathNode("relation", "∈", (variable, written)), variable
    elif head.kind == "symbol" or (head.text == "∈" and head.kids[0].kind == "symbol"):
        domain, element = written.kids[0], head.kids[0] if head.kids else head
    else:
        domain, element = test, head
    listing, meaning.listing = meaning.listing, False
    holds = bind(meaning, "all", domain, EMPTY, lambda: membership(meaning, element, name))
    meaning.listing = listing
    if not (isinstance(holds, Bind) and isinstance(holds.body, Op) and holds.body.name == "at"):
        raise Unread("sets")
    family, value = holds.body.args[0], unwrapped(holds.body.args[-1])
    if not isinstance(family, Sym) or family.type != SET:
        raise Unread("sets")
    if value == holds.var and holds.var.type != INT:
        return conjunction(holds, replace(holds, condition=holds.body, body=holds.condition))
    other = Sym(fresh_name("z", {symbol.name for symbol in free_symbols(holds, holds.var)}), Type(shape=value.shape))
    only = replace(holds, name="any", body=equal(other, value))
    return conjunction(holds, Bind("all", other, None, None, indexed(family, other), only))


def _limit(meaning: Symbols, sign: str, left: MathNode, right: MathNode) -> Term | None:
    limits = [side for side in (left, right) if (side.kind, side.text) == ("operator", "lim")]
    if sign == "=" and limits and len({side.kids[0] for side in limits}) == 1:
        value = next((side for side in (left, right) if side not in limits), None)
        return calculus.tends(meaning, limits[0].kids[0], [side.kids[2] for side in limits], value)
    if sign == "→" and (approach := meaning.usage.approach(left, meaning.region)):
        return calculus.tends(meaning, approach, [left], right)
    return None


def _members(node: MathNode) -> Sequence[MathNode]:
    if any(each.kind == "raw" for each in listed(node)):
        raise Unread("an ellipsis")
    return listed(node)
