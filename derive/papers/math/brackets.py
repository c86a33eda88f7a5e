"""Pairs brackets and bars. A bar with no partner separates, as in a conditional probability."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from derive.papers.math.items import MAX_NESTING, ROW, Item, Items, show
from derive.papers.math.notation import ARITHMETIC, OPERATORS, RELATIONS

_CLOSERS = {"(": ")]", "[": "])", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "⟦": "⟧"}
_BARS = ("|", "‖")
_NEEDS_OPERAND = {*ARITHMETIC, *RELATIONS, *",;:∣∑∏∫∀∃∇∧∨∪∩", *OPERATORS}


def grouped(items: Items) -> Items:
    if not any(item.parts or item.kind == "sign" for item in items):
        return items
    pairing, items = _Pairing(), _with_angles(_with_round_ends(_with_cases(items)))
    for position, item in enumerate(items):
        if item.text == ROW and _starts_with_relation(items[position + 1 : position + 5]):
            pairing.close_all()
        parts = tuple(map(grouped, item.parts))
        pairing.add(Item(item.kind, item.text, parts, item.place, item.side) if parts else item)
    return pairing.close_all()


def _with_cases(items: Items) -> Items:
    """A table behind a brace that nothing closes gives a value by cases."""
    for k, (brace, table) in enumerate(pairwise(items)):
        if (
            brace.text == "{"
            and table.text in ("array", "matrix")
            and "}" not in (i.text for i in items[k + 2 : k + 3])
        ):
            return (*items[:k], replace(table, text="cases"), *_with_cases(items[k + 2 :]))
    return items


def _with_round_ends(items: Items) -> Items:
    """`∈ (a, b)` for `∈ ]a, b[`."""
    found = list(items)
    for start in (k + 1 for k, item in enumerate(items[:-1]) if item.text == "∈" and items[k + 1].text in ("[", "]")):
        end = next((k for k in range(start + 1, len(items)) if items[k].text in ("[", "]")), 0)
        is_last = not items[end + 1 :] or items[end + 1].kind in ("layout", "word") or items[end + 1].text in ",.)}:"
        if end and (items[start].text == "]" or (items[end].text == "[" and is_last)):
            found[start] = replace(items[start], text="(" if items[start].text == "]" else "[")
            found[end] = replace(items[end], text=")" if items[end].text == "[" else "]")
    return tuple(found)


def _with_angles(items: Items) -> Items:
    """Some write `<u, v>`. As relations, one of the two signs would lack a side."""
    signs = [k for k, item in enumerate(items) if item.kind == "layout" or item.text in RELATIONS]
    for start, end in pairwise(signs):
        inside = items[start + 1 : end]
        if (items[start].text, items[end].text) == ("<", ">") and "," in (item.text for item in grouped(inside)):
            after = next((item for item in items[end + 1 :] if item.kind != "label"), None)
            is_last = after is None or after.kind == "script" or after.text in (*RELATIONS, *"+,.)]")
            if is_last or (not ends_in_operand(items[:start]) and any(item.kind == "sign" for item in items[:start])):
                pair = (replace(items[start], text="⟨"), *inside, replace(items[end], text="⟩"))
                return _with_angles((*items[:start], *pair, *items[end + 1 :]))
    return items


def ends_in_operand(items: Items | list[Item]) -> bool:
    last = next((item for item in reversed(items) if item.kind not in ("layout", "label", "reference", "script")), None)
    return last is not None and last.kind != "word" and last.text not in _NEEDS_OPERAND


def _starts_with_relation(items: Items) -> bool:
    return next((item.text in RELATIONS for item in items if item.kind not in ("layout", "label")), False)


def _is_pair_or_test(inside: Items) -> bool:
    return any(item.text == "," or item.text in RELATIONS for item in inside)


def _parter(inside: Items) -> tuple[int, int] | None:
    """Where a set-builder has `;`, "s.t." or a comma for its colon."""
    cuts = [k for k, item in enumerate(inside) if item.kind == "word" or item.text in (",", ";", ":", "∣")]
    if not cuts or not cuts[0] or any(inside[k].text in (":", "∣") for k in cuts):
        return None
    start = next((k for k in cuts if inside[k].text != ","), cuts[0])
    end = next((k for k in range(start + 1, len(inside)) if inside[k].kind != "word"), 0)
    head, tail = ([item.text for item in part if item.text in RELATIONS] for part in (inside[:start], inside[end:]))
    said = "".join(item.text for item in inside[start:end])
    if said == ",":
        is_built = len(cuts) == 1 and not head and tail == ["∈"] and inside[end].text in show(inside[:start])
    else:
        is_built = said in (";", "st", "suchthat") and bool(tail) and head in ([], ["∈"])
    return (start, end) if is_built and end else None


class _Pairing:
    def __init__(self) -> None:
        self.levels: list[list[Item]] = [[]]
        self.openers: list[Item] = []

    def add(self, item: Item) -> None:
        text = item.text if item.kind == "sign" else ""
        if text == "∣" and self.is_bar_of_a_size():
            self.bar(replace(item, text="|", side="" if ends_in_operand(self.levels[-1]) else "mid"))
        elif text in _BARS:
            self.bar(item)
        elif text in _CLOSERS:
            self.open(item)
        elif text and text in ")]}⟩⌋⌉⟧":
            self.drop_bars()
            if self.openers and text in _CLOSERS[self.openers[-1].text]:
                self.close(text)
            else:
                self.levels[-1].append(replace(item, kind="unknown", text=f"a {text} that closes nothing"))
        else:
            if text in RELATIONS:
                self.drop_bars()
            self.levels[-1].append(item)

    def is_bar_of_a_size(self) -> bool:
        """As in `\\mid x \\mid`: nothing stands before the first that could be given a condition."""
        inside, opener = self.levels[-1], self.openers[-1] if self.openers else None
        if ends_in_operand(inside):
            return opener is not None and opener.side == "mid"
        return not inside or inside[-1].text not in "·∣"

    def bar(self, item: Item) -> None:
        if not self.openers or self.openers[-1].text != item.text or item.side == "open":
            self.open(item)
            return
        inside = self.levels[-1]
        is_whole = self.openers[-1].side != "open" and ends_in_operand(inside)
        if item.side == "close" or is_whole or (inside and inside[-1].text == "·"):
            self.close(item.text)
        else:
            self.open(item)

    def open(self, item: Item) -> None:
        if len(self.openers) >= MAX_NESTING:
            self.levels[-1].append(replace(item, kind="unknown", text=f"nesting deeper than {MAX_NESTING}"))
            return
        self.openers.append(item)
        self.levels.append([])

    def close(self, closer: str) -> None:
        opener = self.openers.pop()
        inside = tuple(item for item in self.levels.pop() if item.kind not in ("layout", "label"))
        group = Item("group", opener.text + closer, (inside,), opener.place)
        if group.text in ("()", "[]", "{}") and re.search("∥|∣ ?∣", "".join(item.text for item in inside)):
            # They hold the arguments of a divergence.
            group, before = replace(group, text="()"), self.levels[-1]
            if show(tuple(before[-2:])) == "kl":
                before[-2:] = [replace(before[-2], kind="name", text="kl")]
        if group.text == "||" and len(inside) == 1 and inside[0].text == "||":
            group = replace(inside[0], text="‖‖")
        if group.text == "[]" and len(inside) == 1 and inside[0].text == "[]":
            group = replace(inside[0], text="⟦⟧") if _is_pair_or_test(inside[0].parts[0]) else group
        parters = [item for item in inside if item.kind == "sign" and item.text in ",;∣:"]
        if group.text == "⟨⟩" and [item.text for item in parters] in ([";"], ["∣"]):
            group = replace(group, parts=(tuple(replace(i, text=",") if i is parters[0] else i for i in inside),))
        if group.text == "{}" and (parter := _parter(inside)):
            group = replace(group, parts=((*inside[: parter[0]], Item("sign", ":"), *inside[parter[1] :]),))
        self.levels[-1].append(group)

    def drop_bars(self) -> None:
        while self.openers and self.openers[-1].text in _BARS:
            opener = self.openers.pop()
            self.spill(replace(opener, text="∣" if opener.text == "|" else "∥"))

    def spill(self, opener: Item) -> None:
        inside = self.levels.pop()
        self.levels[-1] += [opener, *inside]

    def close_all(self) -> Items:
        self.drop_bars()
        while self.openers:
            opener = self.openers.pop()
            self.spill(replace(opener, kind="unknown", text=f"a {opener.text} that is never closed"))
            self.drop_bars()
        return tuple(self.levels[0])
