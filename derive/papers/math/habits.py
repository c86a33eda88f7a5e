"""Respells what a paper's habit shows to be no product: the `Vol` of `Vol(K)`, the prime of `X'X`, the `E` of `E X`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile
from string import ascii_lowercase

from derive.papers.math.atoms import letter_of
from derive.papers.math.compounds import renamed
from derive.papers.math.items import ITALIC, UPRIGHT, Item, Items, show, walk
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import font_of
from derive.papers.math.spellings import split
from derive.papers.math.syntax import STRETCHED

_WORD = re.compile(r"[A-Za-z][a-z]*[aeiou][a-z]+|[A-Za-z][a-z]+[aeiou]|[EOeo][a-z]{2,}")
_TO_THE_T = Item("script", "^", ((Item("letter", "T"),),))
_TRANSPOSE = Item("script", "^", ((Item("sign", "⊤"),),))


def respell(clauses: Sequence[MathClause]) -> None:
    for habit in (with_products, with_names, with_transposes, with_horizons, with_means, with_conditions):
        habit(clauses)


def with_names(clauses: Sequence[MathClause]) -> None:
    """Three letters in a row are a name if they can be spoken, and start with a capital or have a stray letter."""
    rows = {show(row) for clause in clauses for items in _all_items(clause) for row in _rows_of_letters(items)}
    unseen = set(ascii_lowercase).difference(*(row for row in rows if len(row) < 3))
    names = {row for row in rows if (unseen & set(row) or row.istitle()) and _WORD.fullmatch(row)}
    for clause in clauses if names else ():
        has_integral = any(item.text == "∫" for side in clause.sides for item in side)
        own = {name for name in names if "d" not in name} if has_integral else names
        clause.sides = [_with_names(side, own) for side in clause.sides]


def with_products(clauses: Sequence[MathClause]) -> None:
    """Italic capitals such as `KL` are a product, if each is a symbol of the section and nothing applies them."""
    letters, named = set(), set()
    for clause in clauses:
        for items in _all_items(clause):
            letters |= {(item.text, clause.region[:2]) for item in items if item.kind == "letter"}
            for item, after in zip(items, (*items[1:], None), strict=False):
                is_head = after and (after.kind == "group" or after.text == "_")
                if item.kind == "name" and (is_head or item.side != ITALIC or items in clause.sides[:1] == [(item,)]):
                    named.add(item.text)

    def split(items: Items, section: tuple[int, ...]) -> Iterator[Item]:
        for item in items:
            is_open = item.kind == "name" and item.text.isupper() and item.text not in named
            if is_open and len(set(item.text)) > 1 and all((each, section) in letters for each in item.text):
                yield from (Item("letter", each, place=item.place) for each in item.text)
            elif item.parts and item.kind != "script":
                yield replace(item, parts=tuple(tuple(split(part, section)) for part in item.parts))
            else:
                yield item

    for clause in clauses:
        clause.sides = [tuple(split(side, clause.region[:2])) for side in clause.sides]


def _is_plain_letter(item: Item) -> bool:
    return item.kind == "letter" and item.text.isascii() and len(item.text) == 1


def _rows_of_letters(items: Items) -> Iterator[Items]:
    return (tuple(row) for is_plain, row in groupby(items, _is_plain_letter) if is_plain)


def _with_names(items: Items, names: set[str]) -> Items:
    found: list[Item] = []
    for is_plain, each in groupby(items, _is_plain_letter):
        row = tuple(each)
        if is_plain and show(row) in names:
            found.append(replace(row[0], kind="name", text=show(row)))
        else:
            for item in row:
                parts = item.parts if item.kind == "script" else (_with_names(part, names) for part in item.parts)
                found.append(replace(item, parts=tuple(parts)))
    return tuple(found)


def with_means(clauses: Sequence[MathClause]) -> None:
    """A plain `E` is a mean if it never stands by itself, and the chapter has other means or probabilities."""
    alone, chances, bold = set(), set(), set()
    for clause in clauses:
        for items in _all_items(clause):
            solid = [item for item in items if item.kind != "script"]
            for item, after in zip(solid, [*solid[1:], None], strict=True) if solid else ():
                if item.text in ("E", "𝐄") and not (after and _is_operand(after)):
                    alone.add((item.text, clause.region[:2]))
                elif item.text == "𝐄" and after and after.text in ("()", "[]"):
                    bold.add(clause.region[0])
                elif item.text in ("E", "P", "ℙ", "Pr", "Var", "var") and after and after.text in ("()", "[]"):
                    chances.add(clause.region[0])
    for clause in clauses:
        seen = {"E": clause.region[0] in chances, "𝐄": clause.region[0] in bold}
        usual = {letter for letter in seen if seen[letter] and (letter, clause.region[:2]) not in alone}
        clause.sides = [_with_mean(side, usual) for side in clause.sides]
        if not any(item.text == "∣" for side in clause.sides for item in walk(side)):
            clause.sides = list(map(_with_whole_products, clause.sides))


def _with_whole_products(items: Items) -> Items:
    """In `𝔼(X - μ)(Y - ν)`, the second factor is as random as the first, and so is under the mean too."""
    for k, (head, first, second) in enumerate(zip(items, items[1:], items[2:], strict=False)):
        ends = not items[k + 3 :] or items[k + 3].text in "+-"
        if head.text == "𝔼" and ends and all(each.text == "()" and _is_variable_sum(each) for each in (first, second)):
            return (
                *items[: k + 1],
                Item("group", "[]", ((first, second),), head.place),
                *_with_whole_products(items[k + 3 :]),
            )
    return tuple(
        replace(item, parts=tuple(map(_with_whole_products, item.parts))) if item.parts else item for item in items
    )


def _is_variable_sum(group: Item) -> bool:
    """Whether a sum's first term is made of a capital that names random variables, under no mean."""
    inside = group.parts[0]
    end = next((k for k, item in enumerate(inside) if k and item.text in "+-"), 0)
    letters = {letter_of(item.text) for item in walk(tuple(i for i in inside[:end] if i.kind != "script")) if item.text}
    return bool(letters & set("UVXYZ")) and not letters & set("EP")


def _is_operand(item: Item) -> bool:
    return item.kind in ("letter", "group", "form", "name", "number") or item.text in "∑∇"


def _with_mean(items: Items, usual: set[str]) -> Items:
    """`E_{x ∼ p}` can be nothing else, and nor can an upright `E` before an operand. `usual` letters need less."""

    def is_mean(letter: Item, rest: Items) -> bool:
        scripts = tuple(takewhile(lambda each: each.kind == "script", rest))
        if len(scripts) == len(rest) or not _is_operand(after := rest[len(scripts)]):
            return False
        if letter.side == UPRIGHT or any(each.text == "∼" for each in walk(scripts)):
            return True
        is_random = after.kind == "letter" and letter_of(after.text) in "SUWXYZ" and not scripts
        return letter.text in usual and (
            is_random or letter.text == "𝐄" or (after.text in ("||", "‖‖") and not scripts)
        )

    return tuple(
        replace(item, kind="letter", text="𝔼")
        if item.text in ("E", "𝐄") and is_mean(item, items[k + 1 :])
        else replace(item, parts=tuple(_with_mean(part, usual) for part in item.parts))
        if item.parts
        else item
        for k, item in enumerate(items)
    )


def with_conditions(clauses: Sequence[MathClause]) -> None:
    """After `𝔼_t[·] = 𝔼[· | ℱ_t]`, each `𝔼_s` of the chapter is given `ℱ_s`."""
    rules: dict[int, tuple[Items, Items]] = {}
    for clause in clauses:
        if rule := _shorthand(clause):
            rules[clause.region[0]] = rule
        elif clause.region[0] in rules:
            clause.sides = [_with_condition(side, *rules[clause.region[0]]) for side in clause.sides]


def _shorthand(clause: MathClause) -> tuple[Items, Items] | None:
    if len(clause.sides) != 2 or clause.relations[0].text not in "=≔≡":
        return None
    short, long = ([item for item in side if item.kind != "layout"] for side in clause.sides)
    if [item.text for item in short[:2]] != ["𝔼", "_"] or len(long) != 2 or long[0].text != "𝔼" or not long[1].parts:
        return None
    pieces, bars = split(long[1].parts[0], "∣")
    operand = show(short[2].parts[0] if short[2:] and short[2].parts else tuple(short[2:]))
    index = short[1].parts[0]
    is_general = bars == "∣" and operand in ("", "·", "X", "Y", "Z") and show(pieces[0]) == (operand or "·")
    return (index, pieces[1]) if is_general and show(index) in tuple("tksnij") else None


def _with_condition(items: Items, index: Items, known: Items) -> Items:
    found = [replace(item, parts=tuple(_with_condition(part, index, known) for part in item.parts)) for item in items]
    for k, (head, script) in enumerate(pairwise(items), 1):
        time = script.parts[0] if (head.text, script.text) == ("𝔼", "_") else ()
        if re.fullmatch(rf"[{show(index)}ts]( ?[-+] ?1)?", show(time)) and (
            not time[1:] or not re.search(rf"[-\d] ?{show(index)}", show(known))
        ):
            found[k] = replace(script, parts=((Item("sign", "∣"), *renamed(known, index, time)),))
    return tuple(found)


def with_transposes(clauses: Sequence[MathClause]) -> None:
    """Where most transposes have a sign of their own, `X'` is another matrix."""
    votes = Counter[int]()
    sized = {clause.region[0] for clause in clauses for side in clause.sides for item in walk(side) if item.text == "×"}
    for clause in clauses:
        has_a_sign = any(
            item.text == "^" and show(item.parts[0]) in ("⊤", "T") for side in clause.sides for item in walk(side)
        )
        votes[clause.region[0]] += clause.region[0] in sized and any(map(_primes_a_product, _all_items(clause)))
        votes[clause.region[0]] += any(map(_shows_a_transpose, _all_items(clause))) - has_a_sign
    for clause in clauses:
        primes = (each for items in _all_items(clause) for each in _primes(items))
        if votes[clause.region[0]] > 0 or any(_is_bold_row(base, after) for _, base, after in primes):
            clause.sides = list(map(_rewritten, clause.sides))


def with_horizons(clauses: Sequence[MathClause]) -> None:
    """`ρ^T` is a power in a chapter that has a number `T`, and never a factor after that superscript."""
    counted, transposing = set(), set()
    for clause in clauses:
        for items in _all_items(clause):
            for item, after in pairwise((*items, _TRANSPOSE)):
                if (item.text == "T" and len(items) > 1) or (item == _TO_THE_T and _is_operator(items, item)):
                    counted.add(clause.region[0])
                elif item == _TO_THE_T and (_is_factor(after) or after.text == "∇"):
                    transposing.add(clause.region[0])
    for clause in clauses:
        if clause.region[0] in counted - transposing:
            clause.sides = list(map(_with_horizon, clause.sides))


def _is_operator(items: Items, script: Item) -> bool:
    """Whether the script is the end of a sum or the like."""
    position = next(k for k, item in enumerate(items) if item is script)
    base = next((item for item in items[:position][::-1] if item.kind != "script"), script)
    return base.kind in ("sign", "name") or base.text == "γ"


def _with_horizon(items: Items) -> Items:
    found = [replace(item, parts=tuple(map(_with_horizon, item.parts))) if item.parts else item for item in items]
    for k, (base, script) in enumerate(pairwise(items), 1):
        letters = {item.text for item in walk((base,)) if item.kind == "letter"}
        if (
            script == _TO_THE_T
            and letters
            and all(letter_of(each) in "αβηκλμρqLm" and not font_of(each) for each in letters)
        ):
            found[k] = replace(script, parts=((Item("group", STRETCHED, script.parts),),))
    return tuple(found)


def _all_items(clause: MathClause) -> Iterator[Items]:
    for side in clause.sides:
        yield from (side, *(part for item in walk(side) for part in item.parts))


def _primes(items: Items) -> Iterator[tuple[int, Item, list[Item]]]:
    """Each lone prime, what it stands on, and the factors that follow."""
    for position, item in enumerate(items):
        if _is_prime(item) and not any(map(_is_prime, items[position + 1 : position + 2])):
            base = next((each for each in items[:position][::-1] if each.kind != "script" or _is_prime(each)), None)
            rest = [each for each in items[position + 1 :] if each.kind != "script"]
            end = next((k for k, each in enumerate(rest) if not _is_factor(each)), len(rest))
            if base and _is_factor(base):
                yield position, base, rest[:end]


def _is_prime(item: Item) -> bool:
    return item.text == "′" or (item.text == "^" and bool(item.parts) and show(item.parts[0]) == "′")


def _is_factor(item: Item) -> bool:
    return item.kind == "letter" or (item.kind == "group" and item.text in ("()", "[]"))


def _is_array(item: Item) -> bool:
    return item.kind == "letter" and (font_of(item.text) == "BOLD" or letter_of(item.text).isupper())


def _is_bold_row(base: Item, after: list[Item]) -> bool:
    """Two columns cannot stand side by side."""
    return bool(after) and all(font_of(item.text) == "BOLD" for item in (base, after[0])) and base.text.islower()


def _primes_a_product(items: Items) -> bool:
    """As in `(AB)'`."""
    return any(base.parts and base.parts[0][1:] and all(map(_is_array, base.parts[0])) for _, base, _ in _primes(items))


def _shows_a_transpose(items: Items) -> bool:
    """`X'X`, `x'Ax` or `(y - Xb)'(y - Xb)`, but not `F'(x) F(x)`."""
    for _, base, after in _primes(items):
        if base in after and (after[0].kind == "letter" or base.kind == "group"):
            between = after[: after.index(base)]
            is_applied = base.kind == "letter" and any(each.text == "()" for each in after[len(between) + 1 :][:1])
            if not is_applied and all(map(_is_array, between)) and (between or _is_array(base) or base.kind == "group"):
                return True
    return False


def _rewritten(items: Items) -> Items:
    """A prime stays on a function before its arguments, and on a small letter that multiplies nothing."""
    found = [replace(item, parts=tuple(map(_rewritten, item.parts))) if item.parts else item for item in items]
    for position, base, after in _primes(items):
        is_bold = font_of(base.text) == "BOLD"
        if after and after[0].text == "()" and base.kind == "letter" and not is_bold:
            inside = after[0].parts[0]
            if letter_of(base.text) in "fghuvϕφψℓFGUV" or not any(each.text in "+-" for each in inside):
                continue
        before = [each for each in items[:position] if each.kind != "script"][-2:-1]
        if after or is_bold or base.kind == "group" or _is_array(base) or before == [base]:
            found[position] = replace(_TRANSPOSE, place=items[position].place)
    return tuple(found)
