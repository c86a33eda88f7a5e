"""Writes out `a_1 + ... + a_n` as a sum, and `a_1 ... a_n` as a product, where the pattern is beyond doubt."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.papers.math.items import Item, Items, show, walk

_DOTS = "…"


def template(before: Sequence[Items], last: Items | None) -> tuple[Item, Items, Items, Items | None, int] | None:
    """For the terms before the dots and the one after: an index, the general term, the index's first and last values,
    and how many of the earlier terms that covers."""
    pair = (*before[-1:], last) if last is not None else before[-2:]
    if len(pair) < 2:
        return None
    used = {item.text for term in pair for item in walk(term)}
    index = Item("letter", next(letter for letter in "ijklιȷ" if letter not in used or letter == "ȷ"))
    found: list[tuple[Items, Items]] = []
    _general(pair[0], pair[1], lambda *ends: found.append(ends) or ())  # type: ignore[func-returns-value]
    if not found:
        return None
    start, end = min(found, key=lambda ends: (len(ends[1]), show(ends[0])))
    # Parts that differ move together, as `i` and `i - 1` do.
    steps = {ends: {_gap(ends[0], start), _gap(ends[1], end)} for ends in found}
    if any(len(step) > 1 or None in step for step in steps.values()):
        return None

    def term_at(value: Items) -> Items:
        return _general(pair[0], pair[1], lambda *ends: _plus(value, min(steps[ends]) or 0))  # type: ignore[type-var]

    general = term_at((index,))
    if not show(start).isdecimal():
        plain = last is not None and len(before) == 1 and general != (index,)
        return (index, general, start, end, 1) if plain and not show(end).isdecimal() else None
    value, count = int(start[0].text), 1
    if last is None:
        if show(end) != str(value + 1):
            return None
        value, count = value + 1, 1
    while count < len(before) and before[-count - 1] == term_at(_numeral(value - 1)):
        value, count = value - 1, count + 1
    if count < len(before) and any(before[-count - 1] == term_at(_numeral(k)) for k in range(min(value, 99) + 1)):
        return None  # As in `1 + 3 + ...`, the index may not go up by one.
    if general == (index,) and count == 1 and value != 1:
        return None
    return index, general, _numeral(value), end if last is not None else None, count


def _numeral(value: int) -> Items:
    return (Item("number", str(value)),)


def _offset(value: Items) -> tuple[str, int]:
    """`n - 1` as `n` and -1."""
    found = re.fullmatch(r"(|.+?(?=[-+]))([-+]?\d{1,9})", show(value).replace(" ", ""))
    return (found[1], int(found[2])) if found else (show(value).replace(" ", ""), 0)


def _gap(first: Items, second: Items) -> int | None:
    (base, step), (other, other_step) = _offset(first), _offset(second)
    return step - other_step if base == other else None


def _plus(value: Items, step: int) -> Items:
    if value[0].kind == "number":
        return _numeral(int(value[0].text) + step)
    return (*value, Item("sign", "+" if step > 0 else "-"), *_numeral(abs(step))) if step else value


def _general(first: Items, last: Items, fill: Callable[[Items, Items], Items]) -> Items:
    """The first term, with what `fill` gives in each smallest part where the two differ."""
    if first == last:
        return first
    pairs = list(zip(first, last, strict=False))
    if len(first) == len(last) and all(a == b or (a.parts and (a.kind, a.text) == (b.kind, b.text)) for a, b in pairs):
        parts = [[_general(x, y, fill) for x, y in zip(a.parts, b.parts, strict=True)] for a, b in pairs]
        return tuple(replace(item, parts=tuple(inside)) for item, inside in zip(first, parts, strict=True))
    return fill(first, last[0].parts[0] if len(last) == 1 and last[0].text == "()" else last)


def _as_powers(terms: Sequence[Items], last: Items) -> Sequence[Items]:
    """`x^0, x^1` for the `1, x` that come before `x^n`."""
    base = last[:-1]
    if len(base) != 1 or last[-1].text != "^" or base not in terms:
        return terms
    powers = {_numeral(1): 0, base: 1}
    return [(*base, Item("script", "^", (_numeral(powers[t]),))) if t in powers else t for t in terms]


def written_out(sign: str, terms: Sequence[Items]) -> tuple[int, int, Items] | None:
    """The terms that the first ellipsis and its neighbours take up, and the sum or product that they stand for."""
    dots = next((k for k, term in enumerate(terms) if show(term) == _DOTS), 0)
    last = terms[dots + 1] if dots + 1 < len(terms) else None
    before = _as_powers(terms[:dots], last or terms[dots - 1]) if dots and sign == "∑" else terms[:dots]
    if not dots or (last is None and sign == "∏"):
        return None
    if found := template(before, last):
        index, general, start, end, count = found
        span = dots - count, dots + 1 + (last is not None)
    elif sign == "∑" and last and (found := template(terms[:dots:-1], before[-1])):
        # The index goes down.
        index, general, start, end, count = found
        span = dots - 1, dots + 1 + count
        again = template(terms[:dots:-1], before[-2]) if dots > 1 else None
        if again and _gap(again[3] or (), end or ()) != 1:
            return None
    else:
        return None
    limits = (
        Item("script", "_", ((index, Item("sign", "="), *start),)),
        Item("script", "^", (end or (Item("sign", "∞"),),)),
    )
    whole = (Item("sign", sign), *limits, Item("group", "()", (general,)))
    return *span, (Item("group", "()", (whole,)),)
