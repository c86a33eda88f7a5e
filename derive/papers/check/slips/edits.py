"""The small changes that undo a slip of the hand: a sign, a numeral, a power, a letter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Literal

from derive.papers.check.slips.differences import clauses, differences, factors, plain, size, terms
from derive.papers.math.brackets import ends_in_operand
from derive.papers.math.items import Item, Items, show, walk
from derive.papers.math.syntax import BINDERS, MEANS

Kind = Literal["sign", "numeral", "power", "form", "limit", "letter", "index", "factor"]
# The kind of a change, how many items it takes away at its place, and what it puts in.
_Change = tuple[Kind, int, Items]
_MINUS, _PLUS, _PRIME = Item("sign", "-"), Item("sign", "+"), Item("sign", "′")
_ZERO, _ONE, _TWO = (Item("number", digit) for digit in "012")
_SQUARE, _HALF = Item("script", "^", ((_TWO,),)), Item("form", "frac", ((_ONE,), (_TWO,)))
_INVERSE = Item("script", "^", ((_MINUS, _ONE),))
_LOG, _TIMES = Item("name", "log"), Item("sign", "·")
_ENOUGH_CONTEXT, _MAX_LOST, _ENDS = 3, 6, set("nmdpNMKT")


@dataclass(frozen=True)
class Edit:
    """`items` is the whole side after the change, `old` and `new` the term that holds it, and `swap` the change."""

    kind: Kind
    items: Items
    old: Items
    new: Items
    swap: tuple[Items, Items]

    @property
    def words(self) -> str:
        return f"{show(self.new) or 'nothing'} for {show(self.old)}"


def edits(items: Items, letters: Collection[Item], lost: Collection[Items] = ()) -> Iterator[Edit]:
    """Each single change, then each made wherever its term recurs, as a slip is often copied along a line."""
    return _edits(items, partial(_changes, letters=letters, lost=lost))


def borrowings(items: Items, sources: Iterable[Items]) -> Iterator[Edit]:
    """Each symbol's indices or arguments, put as a source has them, shifted by one, or exchanged for its twin's."""
    atoms = dict.fromkeys(atom for source in sources for atom in atoms_in(plain(source)))

    def changes(row: Items, position: int) -> Iterator[_Change]:
        yield from _shifts(row, position)
        if row[position].kind in ("letter", "name") and (old := _atom(factors(row[position:])[0])):
            yield from (("index", len(old), new) for new in atoms if _is_near(plain(old), new))

    yield from _edits(items, changes)
    for first, second in combinations(dict.fromkeys(atoms_in(whole := plain(items))), 2):
        if len(first) == len(second) and _is_near(first, second):
            swapped = replaced(
                replaced(replaced(whole, first, (_TIMES, _TIMES)), second, first), (_TIMES, _TIMES), second
            )
            yield Edit("index", swapped, whole, swapped, (first, second))


def lost_factors(items: Items, sources: Collection[Items], lone: Collection[str]) -> list[Items]:
    """Those that a source has more often than the side. One with the letter of a `lone` unknown comes first."""
    own, found = Counter(_factors_in(plain(items))), Counter[Items]()
    for source in sources:
        found |= Counter(_factors_in(plain(source))) - own
    wholes = set(map(plain, sources))
    return sorted((each for each in found if each not in wholes), key=lambda f: f[0].text[0] not in lone)[:_MAX_LOST]


def _factors_in(items: Items) -> Iterator[Items]:
    for factor in factors(items):
        if factor[0].kind in ("letter", "form") and factor[0].text not in (*MEANS, "d") and size(factor) < 20:
            yield factor
        inside = (part for item in factor if item.text != "_" for part in item.parts)
        yield from (each for part in inside for each in _factors_in(part))


def _atom(factor: Items) -> Items:
    """Without a power or a transpose."""
    is_raised = len(factor) > 1 and factor[-1].text == "^" and show(factor[-1].parts[0]) in ("2", "3", "-1", "T", "⊤")
    return factor[: len(factor) - is_raised]


def atoms_in(items: Items) -> Iterator[Items]:
    yield from (_atom(factor) for factor in factors(items) if factor[0].kind in ("letter", "name"))
    yield from (atom for item in items for part in item.parts for atom in atoms_in(part))


def _is_near(old: Items, new: Items) -> bool:
    if old[0] != new[0] or len(found := differences(old, new)) != 1:
        return False
    # A function's subscript is often left out, and so is a star.
    is_alike = len(old) == len(new) or [item.text for item in old[1:] + new[1:]] == ["_"]
    is_starred = any(item.text == "*" for item in walk(found[0].old + found[0].new))
    return size(found[0].old) + size(found[0].new) <= 3 and is_alike and not is_starred


def _edits(items: Items, changes: Callable[[Items, int], Iterator[_Change]]) -> Iterator[Edit]:
    items = tuple(item for item in items if item.kind not in ("layout", "label", "reference"))
    # What is there is likelier to be wrong than a factor to be missing.
    singles = sorted(_single(items, changes), key=lambda edit: (not edit.swap[0], edit.swap[0] == (_ONE,)))
    yield from singles
    seen = {edit.items for edit in singles}
    for edit in singles:
        old, new = edit.swap if edit.kind in ("form", "letter", "index") and edit.swap[0] else (edit.old, edit.new)
        if (everywhere := replaced(items, old, new)) not in seen:
            seen.add(everywhere)
            yield replace(edit, items=everywhere, old=old, new=new)


def _single(items: Items, changes: Callable[[Items, int], Iterator[_Change]]) -> Iterator[Edit]:
    for position, item in enumerate(items):
        start, last = _term_around(items, position)
        for kind, width, new in changes(items, position):
            end = max(last, position + width)
            changed = (*items[:position], *new, *items[position + width :])
            yield Edit(
                kind,
                changed,
                items[start:end],
                changed[start : end + len(new) - width],
                (items[position : position + width], new),
            )
        end = last
        if item.text == "_" or (item.text == "^" and (_is_limit(items[:position]) or show(item.parts[0]) in "T⊤")):
            continue
        for number, part in enumerate(item.parts):
            for inner in _single(part, changes):
                holder = replace(item, parts=(*item.parts[:number], inner.items, *item.parts[number + 1 :]))
                changed = (*items[:position], holder, *items[position + 1 :])
                kind = "power" if item.text == "^" and inner.kind == "numeral" and len(part) == 1 else inner.kind
                if len(list(walk(inner.old))) < _ENOUGH_CONTEXT:
                    yield Edit(kind, changed, items[start:end], changed[start:end], inner.swap)
                else:
                    yield Edit(kind, changed, inner.old, inner.new, inner.swap)


def _is_limit(before: Items) -> bool:
    return next((item.text in BINDERS for item in reversed(before) if item.kind != "script"), False)


def _term_around(items: Items, position: int) -> tuple[int, int]:
    cuts = [k for k, item in enumerate(items) if item.text in ("+", "-") and k and ends_in_operand(items[:k])]
    start = max([0, *(k for k in cuts if k <= position)])
    return start + (start in cuts and start != position), min([len(items), *(k for k in cuts if k > position)])


def _changes(items: Items, position: int, letters: Collection[Item], lost: Collection[Items]) -> Iterator[_Change]:
    item, before, after = items[position], items[:position], items[position + 1 :]
    is_scripted = bool(after) and after[0].kind == "script"
    if item.text in ("+", "-"):
        yield "sign", 1, (_MINUS,) if item.text == "+" else (_PLUS,) if before else ()
    elif not before:
        yield "sign", 0, (_MINUS,)
    if not before and len(row := terms(items)) > 1 and len(clauses(items)) == 1 and len({t[0] for t in row}) > 1:
        turned = tuple(each for term in row for each in (_MINUS if term[0] == _PLUS else _PLUS, *term[1:]))
        yield "sign", len(items), turned[turned[0] == _PLUS :]
    if item.kind == "number" and item.text.isdecimal() and 0 < len(item.text.lstrip("0")) < 7:
        value = int(item.text)
        others = {value + 1, value - 1, 2 * value, 4 * value, value**2, value / 2, value / 4} - {value, 0}
        if after and not is_scripted and after[0].kind != "sign" and value > 1:
            yield "numeral", 1, ()
        for other in sorted(int(each) for each in others if each == int(each) > 0):
            yield "numeral", 1, (Item("number", str(other)),)
    elif (item.kind not in ("sign", "number") or item.text in BINDERS) and (
        not before or before[-1].text in ("+", "-")
    ):
        yield from (("numeral", 0, (factor,)) for factor in (_TWO, _HALF))
    if item.text == "^" and [each.kind for each in item.parts[0]] == ["number"] and not _is_limit(before):
        yield "power", 1, ()
    elif (item.kind in ("letter", "group") or item.text == "_") and not is_scripted and not _is_limit(before):
        yield "power", 1, (item, _SQUARE)
        if item.kind == "group" or item.text.isupper():
            yield "power", 1, (item, _INVERSE)
    if item.kind == "form" and item.text == "frac":
        yield "form", 1, (replace(item, parts=item.parts[::-1]),)
    elif item.kind == "form" and item.text == "sqrt":
        yield "form", 1, (Item("group", "()", item.parts),)
    elif item.text in ("exp", "log", "ln") and after and not is_scripted:
        yield "form", 1, ()
    elif item.text in ("∪", "∩"):
        yield "form", 1, (Item("sign", "∩" if item.text == "∪" else "∪"),)
    elif item.text == "^" and _is_limit(before) and [each.kind for each in item.parts[0]] == ["letter"]:
        ends = (letter for letter in letters if letter.text in _ENDS and (letter,) != item.parts[0])
        yield from (("limit", 1, (replace(item, parts=((end,),)),)) for end in ends)
    yield from _misplaced(items, position)
    term = items[slice(*_term_around(items, position))]
    is_product = len(clauses(term)) == 1 and sum(each[0].kind != "sign" for each in factors(term)) > 1
    if item.kind in ("letter", "form") and letters and is_product:
        factor = factors(items[position:])[0]
        # A function's value is often 1, and a matrix is often part of a known rule.
        if not item.text.isupper() and not any(each.text == "()" or each.kind == "name" for each in walk(factor)):
            yield "factor", len(factor), ()
    if item.kind != "sign" and item != _ONE and (not after or after[0].text in ("+", "-")):
        yield from (("factor", 1, (item, _TIMES, *factor)) for factor in lost)
    if (item.kind != "sign" or item.text in BINDERS) and (not before or before[-1].text in ("+", "-")):
        sizes = (letter for letter in letters if letter.text.islower() or letter.text in "NTKM")
        yield from (("factor", 1, (letter,)) if item == _ONE else ("factor", 0, (letter, _TIMES)) for letter in sizes)
    if (
        item.kind == "letter"
        and after
        and (after[0].text == "_" or after[0].text == "()")
        and not (before and before[-1].kind == "name")
    ):
        yield "form", 0, (_LOG,)
    if item.kind == "letter" and item.text[0].isalpha():
        yield from (
            ("letter", 1, (letter,))
            for letter in letters
            if letter != item and letter.text[0].isalpha() and "π" not in (item.text, letter.text)
        )
    elif item.text == "′":
        yield from (("letter", 1, new) for new in ((), (item, _PRIME)))


def _misplaced(items: Items, position: int) -> Iterator[_Change]:
    """What a lost pair of braces or brackets moves, and a sum that starts one term off."""
    item, following = items[position], items[position + 1 : position + 2]
    if item.text == "^" and not _is_limit(items[:position]):
        if following and following[0].kind in ("letter", "number"):
            yield "form", 2, (replace(item, parts=(item.parts[0] + following,)),)
        if item.parts[0] == (_MINUS, _ONE):
            yield "form", 1, ()
    if item.text == "_" and _is_limit(items[:position]) and [each.text for each in item.parts[0][1::2]] == ["="]:
        outer = (each.parts[0][0] for each in items[:position] if each.text == "_" and each.parts[0])
        for start in (each for each in (_ZERO, _ONE, *outer) if each not in item.parts[0]):
            yield "form", 1, (replace(item, parts=((*item.parts[0][:2], start),)),)
    if item.text == "^" and _is_limit(items[:position]) and (end := item.parts[0]) and end[0].kind == "letter":
        for shift in ((), (_MINUS, _ONE), (_PLUS, _ONE)) if len(end) == 1 or end[2:] == (_ONE,) else ():
            yield "form", 1, (replace(item, parts=((end[0], *shift),)),)
    is_start = item.kind in ("letter", "name", "form") or item.text == "∑"
    if is_start and position and items[position - 1].kind in ("script", "group") and not _is_limit(items[:position]):
        yield "form", 0, (_PLUS,)
    if item.kind == "number" and show(items[position + 1 : position + 3])[1:] == "!":
        yield "form", 2, (Item("group", "()", ((item, *following),)),)


def _shifts(items: Items, position: int) -> Iterator[_Change]:
    """`t - 1`, `t` and `t + 1` for each other, and `1` and `2`."""
    item = items[position]
    if item.kind != "script" or _is_limit(items[:position]):
        return
    if item.text == "_" and item.parts[0] in ((_ONE,), (_TWO,)):
        yield "index", 1, (replace(item, parts=((_ONE if item.parts[0] == (_TWO,) else _TWO,),)),)
    is_bracketed = item.text == "^" and [each.text for each in item.parts[0]] == ["()"]
    index = item.parts[0][0].parts[0] if is_bracketed else item.parts[0]
    if (item.text == "_" or is_bracketed) and index and index[0].kind == "letter" and len(index) in (1, 3):
        for shift in ((), (_PLUS, _ONE), (_MINUS, _ONE)) if len(index) == 1 or index[2].kind == "number" else ():
            new = (index[0], *shift)
            yield "index", 1, (replace(item, parts=((Item("group", "()", (new,)),) if is_bracketed else new,)),)


def replaced(items: Items, old: Items, new: Items) -> Items:
    found: list[Item] = []
    position = 0
    while position < len(items):
        item = items[position]
        if old and item.text == old[0].text and items[position : position + len(old)] == old:
            found += new
            position += len(old)
        else:
            parts = tuple([replaced(part, old, new) for part in item.parts])
            found.append(item if parts == item.parts else replace(item, parts=parts))
            position += 1
    return tuple(found)
