"""Respells what a paper's habit shows to be no product: the `Vol` of `Vol(K)`, the prime of `X'X`, the `E` of `E X`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby, pairwise, takewhile
from string import ascii_lowercase

from derive.papers.math.atoms import letter_of
from derive.papers.math.compounds import renamed
from derive.papers.math.items import ITALIC, UNSURE, UPRIGHT, Item, Items, rewritten, show, walk
from derive.papers.math.layout import MathClause
from derive.papers.math.notation import font_of
from derive.papers.math.spellings import split
from derive.papers.math.syntax import STRETCHED

_WORD = re.compile(r"[A-Za-z][a-z]*[aeiou][a-z]+|[A-Za-z][a-z]+[aeiou]|[EOeo][a-z]{2,}")
_VARIANCES = ("V", "𝐕", "D", "𝔻")
_LOGARITHMS = {
    "quotient": re.compile(r"(log|ln) ?(_\w ?)?(\([^()]*/δ|\(? ?frac\([^,]*, δ)"),
    "square": re.compile(r"(log|ln) ?(_\w ?)?\(\w\)(?!\^)"),
}
_ROLES = {"log": "L", "ln": "L", "()": "(", "||": "a", "letter": "a", "number": "1"} | {each: each for each in "_^/δ"}
_ROLES |= dict.fromkeys(("group", "form"), "g")
_TO_THE_T = Item("script", "^", ((Item("letter", "T"),),))
_TRANSPOSE = Item("script", "^", ((Item("sign", "⊤"),),))


def respell(clauses: Sequence[MathClause]) -> None:
    for habit in (with_products, with_names, with_transposes, with_horizons, with_means, with_conditions):
        habit(clauses)
    with_variances(clauses)
    with_logarithms(clauses)


def _rewrite(clause: MathClause, change: Callable[[Items], Items], in_scripts: bool = True) -> None:
    clause.sides = [rewritten(side, change, in_scripts) for side in clause.sides]


def _having(clauses: Sequence[MathClause], *texts: str) -> list[MathClause]:
    """Most habits concern few formulas."""
    return [each for each in clauses if any(not _survey(side)[1].isdisjoint(texts) for side in each.sides)]


@lru_cache(maxsize=20_000)
def _survey(side: Items) -> tuple[list[Items], set[str]]:
    """Its rows, at any depth, and the texts of their items."""
    rows = [side]
    for row in rows:
        rows += [part for item in row for part in item.parts]
    return rows, {item.text for row in rows for item in row}


def _all_items(clause: MathClause) -> list[Items]:
    return [row for side in clause.sides for row in _survey(side)[0]]


def with_names(clauses: Sequence[MathClause]) -> None:
    """Three letters in a row are a name if they can be spoken, and start with a capital or have a stray letter."""
    rows = {show(row) for clause in clauses for items in _all_items(clause) for row in _rows_of_letters(items)}
    unseen = set(ascii_lowercase).difference(*(row for row in rows if len(row) < 3))
    names = {row for row in rows if (unseen & set(row) or row.istitle()) and _WORD.fullmatch(row)}
    for clause in _having(clauses, *{name[0] for name in names}):
        has_integral = any(item.text == "∫" for side in clause.sides for item in side)
        own = {name for name in names if "d" not in name} if has_integral else names
        _rewrite(clause, partial(_with_names, names=own), in_scripts=False)


def with_products(clauses: Sequence[MathClause]) -> None:
    """Italic capitals such as `KL` are a product, if each is a symbol of the section and nothing applies them."""
    letters, names, named = set(), set(), set()
    for clause in clauses:
        for items in _all_items(clause):
            letters |= {(item.text, clause.region[:2]) for item in items if item.kind == "letter"}
            for k, item in ((k, item) for k, item in enumerate(items) if item.kind == "name"):
                names.add(item.text)
                is_head = any(after.kind == "group" or after.text == "_" for after in items[k + 1 : k + 2])
                if is_head or item.side != ITALIC or items in clause.sides[:1] == [(item,)]:
                    named.add(item.text)

    def parted(items: Items, section: tuple[int, ...]) -> Items:
        found: list[Item] = []
        for item in items:
            is_product = item.kind == "name" and item.text in unsure and all((c, section) in letters for c in item.text)
            found += [Item("letter", each, place=item.place) for each in item.text] if is_product else [item]
        return tuple(found)

    unsure = {name for name in names - named if name.isupper() and len(set(name)) > 1}
    for clause in _having(clauses, *unsure):
        _rewrite(clause, partial(parted, section=clause.region[:2]), in_scripts=False)


def _is_plain_letter(item: Item) -> bool:
    return item.kind == "letter" and item.text.isascii() and len(item.text) == 1


def _rows_of_letters(items: Items) -> Iterator[Items]:
    return (tuple(row) for is_plain, row in groupby(items, _is_plain_letter) if is_plain)


def _with_names(items: Items, names: set[str]) -> Items:
    found: list[Item] = []
    for is_plain, each in groupby(items, _is_plain_letter):
        row = tuple(each)
        found += [replace(row[0], kind="name", text=show(row))] if is_plain and show(row) in names else row
    return tuple(found)


def with_means(clauses: Sequence[MathClause]) -> None:
    """A plain `E` is a mean if it never stands by itself, and the chapter has other means or probabilities."""
    alone, chances, bold = set(), set(), set()
    for clause in _having(clauses, "E", "𝐄", "P", "ℙ", "Pr", "Var", "var"):
        for items in _all_items(clause):
            solid = [item for item in items if item.kind != "script"]
            for item, after in zip(solid, [*solid[1:], None], strict=True) if solid else ():
                if item.text in ("E", "𝐄") and not (after and _is_operand(after)):
                    alone.add((item.text, clause.region[:2]))
                elif item.text == "𝐄" and after and after.text in ("()", "[]"):
                    bold.add(clause.region[0])
                elif item.text in ("E", "P", "ℙ", "Pr", "Var", "var") and after and after.text in ("()", "[]"):
                    chances.add(clause.region[0])
    for clause in _having(clauses, "E", "𝐄", "𝔼"):
        seen = {"E": clause.region[0] in chances, "𝐄": clause.region[0] in bold}
        usual = {letter for letter in seen if seen[letter] and (letter, clause.region[:2]) not in alone}
        _rewrite(clause, partial(_with_mean, usual=usual))
        if not _having([clause], "∣"):
            _rewrite(clause, _with_whole_products)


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
    return items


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
        replace(item, kind="letter", text="𝔼") if item.text in ("E", "𝐄") and is_mean(item, items[k + 1 :]) else item
        for k, item in enumerate(items)
    )


def with_conditions(clauses: Sequence[MathClause]) -> None:
    """After `𝔼_t[·] = 𝔼[· | ℱ_t]`, each `𝔼_s` of the chapter is given `ℱ_s`."""
    rules: dict[int, tuple[Items, Items]] = {}
    for clause in _having(clauses, "𝔼"):
        if rule := _shorthand(clause):
            rules[clause.region[0]] = rule
        elif clause.region[0] in rules:
            _rewrite(clause, partial(_with_condition, *rules[clause.region[0]]))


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


def _with_condition(index: Items, known: Items, items: Items) -> Items:
    found = list(items)
    for k, (head, script) in enumerate(pairwise(items), 1):
        time = script.parts[0] if (head.text, script.text) == ("𝔼", "_") else ()
        if re.fullmatch(rf"[{show(index)}ts]( ?[-+] ?1)?", show(time)) and (
            not time[1:] or not re.search(rf"[-\d] ?{show(index)}", show(known))
        ):
            found[k] = replace(script, parts=((Item("sign", "∣"), *renamed(known, index, time)),))
    return tuple(found)


def with_variances(clauses: Sequence[MathClause]) -> None:
    """In a chapter with means, `V(X)` may be a variance if its section has the letter for nothing else.

    It is one if the chapter equates it with a mean square, or takes it of a sum.
    """
    otherwise, shown = set(), set()
    chances = {clause.region[0] for clause in _having(clauses, "E", "𝔼", "ℙ", "Pr", "∼")}
    clauses = [clause for clause in _having(clauses, *_VARIANCES) if clause.region[0] in chances]
    for clause in clauses:
        for items in _all_items(clause):
            for item, after in pairwise((*items, _TRANSPOSE)):
                if item.text in _VARIANCES and not _holds_a_variable(after):
                    otherwise.add((item.text, clause.region[:2]))
                elif item.text in _VARIANCES and any(each.text in "+∑" for each in after.parts[0]):
                    shown.add((item.text, clause.region[0]))
                elif item.text in ("E", "𝔼") and after.parts:
                    # No variance is averaged, unless it is given something.
                    averaged = re.findall(rf"([{''.join(_VARIANCES)}])[(\[][^∣)\]]*[)\]]", show((after,)))
                    otherwise |= {(letter, clause.region[:2]) for letter in averaged}
        written = "".join(map(show, clause.sides[1:] if show(tuple(clause.relations[:1])) in "=≔" else ()))
        if len(clause.sides[0]) == 2 and "^2" in written and re.search("[E𝔼σ]", written):
            shown.add((clause.sides[0][0].text, clause.region[0]))
    for clause in clauses:
        letters = {each: (each, clause.region[0]) in shown for each in _VARIANCES}
        letters = {each: is_sure for each, is_sure in letters.items() if (each, clause.region[:2]) not in otherwise}
        _rewrite(clause, partial(_with_variance, letters))


def _holds_a_variable(group: Item) -> bool:
    """As `(X)`, `[aY + b]` and `(θ̂)` do, and no list."""
    if group.text not in ("()", "[]") or any(item.text in ",;∥" for item in group.parts[0]):
        return False
    letters = (item.text for item in walk(group.parts[0]) if item.kind == "letter")
    return any(each[0] in "XYZ" or each[1:] in ("\u0302", "\u0304") for each in letters)


def _with_variance(is_sure: dict[str, bool], items: Items) -> Items:
    for k, (head, group) in enumerate(pairwise(items)):
        if head.text in is_sure and head.kind == "letter":
            usual = (replace(head, kind="name", text="Var"), group)
            return (
                *items[:k],
                *_unless_sure(is_sure[head.text], (head, group), usual),
                *_with_variance(is_sure, items[k + 2 :]),
            )
    return items


def _unless_sure(is_sure: bool, written: Items, usual: Items) -> Items:
    return usual if is_sure else (Item("group", UNSURE, (written, usual), written[0].place),)


def with_logarithms(clauses: Sequence[MathClause]) -> None:
    """`log n/δ` is of the quotient in a chapter that has another such logarithm in full.

    `log(n)^2` is a square in one that puts brackets around a lone argument anyway.
    """
    clauses, seen = _having(clauses, "log", "ln"), set()
    for clause in clauses:
        for text in map(show, clause.sides):
            seen |= {(name, clause.region[0]) for name, pattern in _LOGARITHMS.items() if pattern.search(text)}
    for clause in clauses:
        _rewrite(clause, partial(_with_logarithm, {name for name in _LOGARITHMS if (name, clause.region[0]) in seen}))


def _with_logarithm(sure: set[str], items: Items) -> Items:
    # One character for each item, so that a pattern can find them.
    kinds = "".join(_ROLES.get(item.text) or _ROLES.get(item.kind, "?") for item in items)
    for found in reversed(list(re.finditer(r"(L_?)(?:(\(\^)|((?:[a1δ][_^]*){1,3}/δ[_^]*)(?=[?L]|$))", kinds))):
        head, rest = items[found.start() : found.end(1)], items[found.end(1) : found.end()]
        usual: Items
        if found[2]:
            name, usual = "square" * (len(rest[0].parts[0]) == 1), (Item("group", "()", ((*head, rest[0]),)), rest[1])
        elif found[3] and show(rest[:2]) != "1/":
            name, usual = "quotient", (*head, Item("group", "()", (rest,)))
        else:
            continue
        items = (*items[: found.start()], *_unless_sure(name in sure, head + rest, usual), *items[found.end() :])
    return items


def with_transposes(clauses: Sequence[MathClause]) -> None:
    """Where most transposes have a sign of their own, `X'` is another matrix."""
    votes = Counter[int]()
    sized, primed = {clause.region[0] for clause in _having(clauses, "×")}, _having(clauses, "′")
    for clause in _having(clauses, "⊤", "T") if primed else ():
        scripts = (item for row in _all_items(clause) for item in row if item.text == "^")
        votes[clause.region[0]] -= any(show(script.parts[0]) in ("⊤", "T") for script in scripts)
    for clause in primed:
        votes[clause.region[0]] += clause.region[0] in sized and any(map(_primes_a_product, _all_items(clause)))
        votes[clause.region[0]] += any(map(_shows_a_transpose, _all_items(clause)))
    for clause in primed:
        primes = (each for items in _all_items(clause) for each in _primes(items))
        if votes[clause.region[0]] > 0 or any(_is_bold_row(base, after) for _, base, after in primes):
            _rewrite(clause, _with_transposes)


def with_horizons(clauses: Sequence[MathClause]) -> None:
    """`ρ^T` is a power in a chapter that has a number `T`, and never a factor after that superscript."""
    counted, transposing, clauses = set(), set(), _having(clauses, "T")
    for clause in clauses:
        for items in _all_items(clause):
            for item, after in pairwise((*items, _TRANSPOSE)):
                if (item.text == "T" and len(items) > 1) or (item == _TO_THE_T and _is_operator(items, item)):
                    counted.add(clause.region[0])
                elif item == _TO_THE_T and (_is_factor(after) or after.text == "∇"):
                    transposing.add(clause.region[0])
    for clause in clauses:
        if clause.region[0] in counted - transposing:
            _rewrite(clause, _with_horizon)


def _is_operator(items: Items, script: Item) -> bool:
    """Whether the script is the end of a sum or the like."""
    position = next(k for k, item in enumerate(items) if item is script)
    base = next((item for item in items[:position][::-1] if item.kind != "script"), script)
    return base.kind in ("sign", "name") or base.text == "γ"


def _with_horizon(items: Items) -> Items:
    found = list(items)
    for k, (base, script) in enumerate(pairwise(items), 1):
        letters = {item.text for item in walk((base,)) if item.kind == "letter"} if script == _TO_THE_T else ()
        if letters and all(letter_of(each) in "αβηκλμρqLm" and not font_of(each) for each in letters):
            found[k] = replace(script, parts=((Item("group", STRETCHED, script.parts),),))
    return tuple(found)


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


def _with_transposes(items: Items) -> Items:
    """A prime stays on a function before its arguments, and on a small letter that multiplies nothing."""
    found = list(items)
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
