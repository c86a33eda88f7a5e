"""Cuts a formula into chains of relations and the words between them, joining the rows of a display."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, groupby, pairwise

from derive.papers.math.brackets import ends_in_operand, grouped
from derive.papers.math.items import (
    BRACES,
    CELL,
    INTERTEXT,
    ROW,
    UPRIGHT,
    Item,
    Items,
    circled,
    is_prose,
    read_items,
    show,
)
from derive.papers.math.notation import ARITHMETIC, CHECKED, RELATIONS
from derive.papers.math.spellings import split
from derive.papers.math.syntax import MathNode
from derive.papers.tex.tokens import Place, Stream, Token, braced


@dataclass(eq=False)
class MathClause:
    """`sides[0] relations[0] sides[1] ...`. `region` numbers its chapter, section, subsection, block and formula."""

    sides: list[Items]
    relations: list[Item]
    place: Place
    displayed: bool = False
    labels: list[str] = field(default_factory=list)
    region: tuple[int, ...] = ()
    # The chain beside which it stands in brackets, as the reason for a row.
    justifies: MathClause | None = None
    # The formula in which it was written under a brace.
    annotates: MathClause | None = None
    # Its display is an objective with constraints.
    in_program: bool = False
    # It opens its display, and `⇔` follows in its row.
    is_equated: bool = False
    # Its first side is that of an earlier display.
    goes_on: bool = False
    # The sides when they were last parsed, and their trees.
    parsed: tuple[tuple[Items, ...], tuple[MathNode, ...]] | None = field(default=None, repr=False)

    def extend(self, items: Sequence[Item]) -> None:
        for item in items:
            is_open = self.relations and all(each.kind == "layout" for each in self.sides[-1])
            if is_open and _is_relation(item) and self.relations[-1] == item and item is items[0]:
                # Some end a row with the sign that the next one starts with.
                self.relations[-1], self.sides[-1] = item, ()
            elif item.text in "≤≥<>" and self.relations[-1:] == [item] and show(self.sides[-1]) == "…":
                # `a ≤ … ≤ b` says that `a ≤ b`.
                self.relations[-1], self.sides[-1] = item, ()
            elif _is_relation(item):
                self.relations.append(item)
                self.sides.append(())
            else:
                self.sides[-1] += (item,)


@dataclass(frozen=True)
class Reference:
    label: str


Part = str | Reference | MathClause
# Marks the start of a remark beside a row, and the return to the display's own formulas.
ASIDE, RESUME = "<aside>", "<resume>"

_SPOKEN = {
    "∀": ["for", "all"], "∃": ["there", "exists"], "⇒": ["⇒"], "⇔": ["⇒"], "⇐": ["⇐"], "∴": ["therefore"],
    "∵": ["because"], ",": [","], ";": [","], ".": [","], "?": [","], "∎": ["∎"],
}  # fmt: skip
_JOINS_FORMULA = {"of", "in", "the", "per", "times", "between", "from", "at", "on"}
_VAGUE = {"terms", "order", "const", "constant", "something", "some", "other", "subject", "we", "the", "that"}
_LABEL = re.compile(r"\(([a-e1-9]|i{1,3}|iv|v)\)")
_Segment = list[Item]


def read_formula(tokens: Sequence[Token], displayed: bool) -> list[Part]:
    tokens = _with_notes_as_scripts(tokens)
    items = grouped(_with_phrases(_unpacked(read_items(tokens)) if displayed else read_items(tokens)))
    parts: list[Part] = []
    chain: MathClause | None = None
    closed = True
    for row in _rows(items):
        pieces = _merge_lists(list(_pieces(row)))
        if row and row[0].text == INTERTEXT:
            parts += [ASIDE, *(_clause(piece, False) if isinstance(piece, list) else piece for piece in pieces)]
            continue
        segments = [piece for piece in pieces if isinstance(piece, list)]
        if chain and segments and _continues(chain, row, pieces, closed):
            if sum(_is_relation(segment[0]) for segment in segments) > 1 and "probability" not in pieces:
                segments[0].append(_flaw("a display with chains side by side", row[0]))
            chain.extend(segments[0])
            _guard_against_words(chain, ["", *pieces[pieces.index(segments[0]) :]], 1)
            pieces = [ASIDE, *(piece for piece in pieces if piece is not segments[0])]
        else:
            pieces.insert(0, RESUME if parts else "")
        main_found = pieces[0] == ASIDE
        for position, piece in enumerate(pieces):
            if not isinstance(piece, list):
                parts += [piece] if piece else []
                continue
            clause = _clause(piece, displayed)
            if displayed and not parts and piece[0].text == "+":
                clause.sides[0] += (_flaw("a display that may go on from the last", piece[0]),)
            clause.is_equated = not chain and _sign_after(piece[-1], row) == "⇔"
            parts.append(clause)
            _guard_against_words(clause, pieces, position)
            if main_found and any(
                piece[0] is inner for item in row if item.text in ("()", "[]") for inner in item.parts[0]
            ):
                clause.justifies = chain
            if not main_found and pieces[position - 1] not in ("all", "exists"):
                chain, main_found = clause, True
                parts += [ASIDE] if displayed and clause.relations else []
        if chain:
            chain.labels += [item.text for item in row if item.kind == "label"]
        closed = next((item.text in ",.;" for item in reversed(row) if item.kind not in ("layout", "label")), closed)
    if chain:
        parts += [part for note in _under_braces(tokens, chain) for part in (ASIDE, "since", note)]
    return parts + [RESUME] * displayed + ["."] * _ends_sentence(items)


def _with_notes_as_scripts(tokens: Sequence[Token]) -> Sequence[Token]:
    """`\\underbrace{x}_{A}` for `\\underset{A}{\\underbrace{x}}`."""
    if not any(token.text in BRACES for token in tokens):
        return tokens
    stream, found = Stream(tokens), list[Token]()
    while stream:
        found.append(token := stream.pop())
        if token.text in ("\\underset", "\\overset"):
            note, base = stream.argument(), stream.argument()
            is_brace = bool(base) and base[0].text in BRACES
            found[-1:] = [] if is_brace else [token]
            script = [*base, token._replace(text="_"), *braced(note, token)]
            stream.push(script if is_brace else [*braced(note, token), *braced(base, token)])
    return found


def _with_phrases(items: Items, is_note: bool = False) -> Items:
    """A few words that are a whole term, as in `\\text{test error} ≤ \\text{Term I} + ε`, are a name."""
    runs = [tuple(run) for _, run in groupby(items, lambda item: item.kind == "word")]
    for k, run in enumerate(runs):
        if run[0].kind != "word" or not 1 < len(run) < 4 or not all(_is_noun(item.text) for item in run):
            continue
        before, after = (
            next((item.text for item in side if item.text != CELL and item.kind != "label"), "")
            for side in (runs[k - 1][::-1] if k else (), runs[k + 1] if runs[k + 1 :] else ())
        )
        starts, ends = before in (*CHECKED, "+", "-"), after in (*CHECKED, "+")
        if (
            (starts or before in ("", ROW))
            and (ends or after in ("", ROW, *",.", "-" * starts))
            and (starts or ends or is_note)
        ):
            runs[k] = (replace(run[0], kind="name", text="-".join(item.text for item in run)),)
    return tuple(item for run in runs for item in run)


def _is_noun(word: str) -> bool:
    return word.isalnum() and not is_prose(word) and word.lower() not in _VAGUE


def _with_labels(side: Items) -> Items:
    """Nobody brackets an `a` or an `ii` that is a whole term, or each numeral of a side."""
    terms = split(tuple(item for item in side if item.kind != "layout"), "+-")[0]
    labels = [term[0] for term in terms if len(term) == 1 and _LABEL.fullmatch(show(term).replace(" ", ""))]
    if len(labels) < len(terms):
        labels = [label for label in labels if label.parts[0][0].kind != "number"]
    named = {id(each): circled(replace(each, kind="name", text=show(each.parts[0]), parts=())) for each in labels}
    return tuple(named.get(id(item), item) for item in side)


def _sign_after(last: Item, row: Items) -> str:
    start = next((k + 1 for k, item in enumerate(row) if item is last), len(row))
    return next((item.text for item in row[start:] if item.kind not in ("layout", "label")), "")


def _under_braces(tokens: Sequence[Token], chain: MathClause) -> Iterator[MathClause]:
    """What each brace says of its part: a name, as in `=: A` or `(II)`, or a value or a bound, as in `≤ 0`."""
    for position, token in enumerate(tokens):
        if token.text in BRACES:
            stream = Stream(tokens[position + 1 :])
            stream.optional()
            part = grouped(read_items(stream.argument()))
            note = grouped(read_items(stream.argument())) if stream.accept("_") or stream.accept("^") else ()
            note = tuple(dropwhile(lambda item: item.text in ("call", "this", "it", "say", ""), note))
            note = _with_phrases(note, is_note=True)
            note = note[: next((k for k, item in enumerate(note) if item.kind in ("word", "layout")), len(note))]
            if not part or not note or any(map(_is_relation, part)):
                continue
            if note[0].text in "≔≕≡" or not any(map(_is_relation, note)):
                name = note[_is_relation(note[0]) :]
                name = (
                    name[0].parts[0]
                    if len(name) == 1 and name[0].text == "()" and not (_LABEL.match(show(name)) or "*" in show(name))
                    else name
                )
                items = (*name, Item("sign", "≔", place=token.place), *part)
            else:
                items = (*part, *note) if _is_relation(note[0]) else ()
            if items:
                yield replace(_clause(list(items), False), annotates=chain, place=token.place)


def _clause(segment: _Segment, displayed: bool) -> MathClause:
    clause = MathClause([()], [], segment[0].place, displayed)
    is_label = segment[1:] and re.fullmatch(r"\((\d|i{2,3}|iv)\)", show(tuple(segment[:1])).replace(" ", ""))
    clause.extend(segment[bool(is_label and (segment[1].kind == "letter" or segment[1].text in "∑∏∫")) :])
    clause.sides = list(map(_with_labels, clause.sides)) if clause.relations else clause.sides
    for k, (left, right) in enumerate(pairwise(clause.sides)):
        # A lone symbol may be a member of the orthogonal group.
        is_order = [item.text for item in right] in ([order, "()"] for order in "O𝒪ΘΩ") and (
            any(item.text in ("+", "()", "frac", "∑") for item in left) or len(right[1].parts[0]) > 1
        )
        if [item.text for item in right] == ["\u0304"] and "," in show(right) and clause.relations[k].text == "=":
            clause.relations[k] = replace(clause.relations[k], text="∈")
        if is_order and clause.relations[k].text == "∈":
            clause.relations[k] = replace(clause.relations[k], text="=")
    return clause


def _unpacked(items: Items) -> Items:
    """A table of relations that is a whole display only lays out its rows, and so does a brace before them."""
    texts = [item.text for item in items if item.kind not in ("layout", "label")]
    if texts[:1] == ["{"] and texts.count("{") > texts.count("}") and ROW in (item.text for item in items):
        brace = next(item for item in items if item.text == "{")
        items = tuple(item for item in items if item is not brace)
    solid = [item for item in items if item.kind not in ("layout", "label") and item.text not in (*",.;{}",)]
    if len(solid) != 1 or solid[0].kind != "table" or not any(map(_is_relation, solid[0].parts[0])):
        return items
    return tuple(
        each for item in items if item.text not in "{}" for each in (item.parts[0] if item is solid[0] else [item])
    )


def _ends_sentence(items: Items) -> bool:
    return next((item.text in (".", "?") for item in reversed(items) if item.kind not in ("layout", "label")), False)


def _is_relation(item: Item) -> bool:
    return item.kind == "sign" and item.text in RELATIONS


def _flaw(reason: str, at: Item) -> Item:
    return Item("unknown", reason, place=at.place)


def _rows(items: Items) -> Iterator[Items]:
    start = 0
    for position, item in enumerate((*items, Item("layout", ROW))):
        if item.text == ROW:
            yield items[start:position]
            start = position + 1


def _continues(chain: MathClause, row: Items, pieces: list[Part | _Segment], closed: bool) -> bool:
    """Whether the row's first formula goes on with the chain. Where that is unsure, the formula is given a flaw."""
    first = next(piece for piece in pieces if isinstance(piece, list))
    before = [piece for piece in pieces[: pieces.index(first)] if isinstance(piece, str)]
    has_relation = any(map(_is_relation, first))
    if before:
        if _is_relation(first[0]) and before != ["⇒"]:
            first.insert(1, _flaw("words in place of a formula", first[0]))
            return True
        return False
    if _is_relation(first[0]) or not ends_in_operand(chain.sides[-1]):
        return True
    if first[0].text in ARITHMETIC and (first[0].text != "-" or not has_relation):
        return True
    if closed or first[0].text == "…":
        return False
    if first[0].text == "-" and (row[0].kind == "layout" or all(item.text != CELL for item in row)):
        first += [_flaw("a row that may or may not go on from the last", first[0])] * (row[0].kind != "layout")
        return True
    if not has_relation:
        first.append(_flaw("a row that may or may not go on from the last", first[0]))
    return not has_relation


def _pieces(row: Items) -> Iterator[Part | _Segment]:
    segment: _Segment = []
    quantified = spaced = False
    for position, item in enumerate(row):
        following = next((each for each in row[position + 1 :] if each.kind not in ("layout", "label")), None)
        words = _SPOKEN.get(item.text) if item.kind == "sign" else [item.text.lower()] if item.kind == "word" else None
        if item.text == ":" and quantified:
            words = [","]
        elif item.text == "←" and following and following.kind == "word":
            words = []  # It points from a remark to its row.
        elif item.text == "." and item.kind == "sign" and not quantified and _multiplies(row, position):
            words = None
        if item.kind == "layout":
            complete = ends_in_operand(segment) and (item.text != CELL or any(map(_is_relation, segment)))
            is_column = [each.text for each in row[position : position + 2]] == [CELL, CELL]
            if complete and following and following.text not in (*ARITHMETIC, *(() if is_column else RELATIONS)):
                words = []
            spaced = spaced or words is not None
        elif item.text in ("()", "[]") and _is_remark(item, spaced and not segment, segment[-1:]):
            yield from [segment] * bool(segment)
            yield from _pieces(item.parts[0]) if item.side != UPRIGHT else ()
            segment = []
        elif item.kind == "reference":
            yield Reference(item.text)
        elif item.kind != "label" and words is None:
            segment.append(item)
        if words is not None:
            yield from [segment] * bool(segment)
            yield from (", " if word == "," and _gap_follows(row, position) else word for word in words if word)
            segment, quantified = [], item.text in ("∀", "∃")
    yield from [segment] * bool(segment)


def _multiplies(row: Items, position: int) -> bool:
    """Some write a full stop for a product."""
    return position + 1 < len(row) and row[position + 1].kind in ("letter", "number", "group", "form", "name")


def _gap_follows(row: Items, position: int) -> bool:
    return row[position].text != "," or any(item.kind == "layout" for item in row[position + 1 : position + 2])


def _is_remark(group: Item, apart: bool, before: _Segment) -> bool:
    inside = group.parts[0]
    if group.text == "[]" and not apart:
        return False
    if group.side == UPRIGHT:
        return apart or ends_in_operand(before)
    if inside and (inside[0].kind in ("word", "reference") or inside[0].text in ("∵", "∀")):
        # Words in brackets after a symbol may be its argument.
        alone = not any(item.kind in ("letter", "name", "script") for item in before)
        wordy = inside[0].text == "∀" or all(item.kind in ("word", "reference") for item in inside)
        return apart or (wordy and alone) or inside[0].text in ("by", "since", "∵") or inside[0].kind == "reference"
    return apart and any(map(_is_relation, inside))


def _merge_lists(pieces: list[Part | _Segment]) -> list[Part | _Segment]:
    """Keeps `a, b > 0` and `j = 1, ..., M` whole."""
    merged: list[Part | _Segment] = []
    for piece in pieces:
        last = merged[-2] if merged[-1:] == [","] and len(merged) > 1 else None
        if isinstance(piece, list) and isinstance(last, list) and _one_list(last, piece, merged[-3:-2] == ["all"]):
            merged.pop()
            last += [Item("sign", ",", place=piece[0].place), *piece]
        else:
            merged.append(piece)
    return ["," if piece == ", " else piece for piece in merged]


def _one_list(first: _Segment, second: _Segment, quantified: bool) -> bool:
    end = next((position for position, item in enumerate(second) if _is_relation(item)), None)
    if end is None:
        # In "if $x > 1, x - 1$ is positive", the comma belongs to the sentence.
        is_subject = any(item.text in "<≤≥>" for item in first) and any(item.text in "+-" for item in second[1:])
        return second[0].kind != "group" and not (is_subject and all(item.text != "…" for item in first))
    shared = second[:end]
    if first[-1].kind == second[0].kind == "number" and not any(map(_is_relation, first)):
        # The comma of `2,5 x` may be a decimal one.
        return True
    if any(map(_is_relation, first)) or not shared:
        return False
    return len(shared) == 1 if quantified else all(item.kind == "script" or item.text == "′" for item in shared[1:])


def _guard_against_words(clause: MathClause, pieces: list[Part | _Segment], position: int) -> None:
    """In `\\text{cost of } x \\le 1`, the words belong to the side. So may what follows a wide gap."""
    for loose in pieces[position + 1 : position + 2]:
        if (
            isinstance(loose, list)
            and not any(map(_is_relation, loose))
            and any(i.kind in ("letter", "form") for i in loose)
        ):
            clause.sides[-1] += (_flaw("a factor or a remark after a gap", loose[0]),)
    before, after = pieces[position - 1], pieces[position + 1] if position + 1 < len(pieces) else ""
    is_argument = [item.text for item in clause.sides[0]] == ["()"] and len(clause.sides[0][0].parts[0]) == 1
    if is_argument and isinstance(before, str) and before.isalpha():
        clause.sides[0] += (Item("unknown", "words inside a formula", place=clause.place),)
    for side, word, joiners in ((0, before, _JOINS_FORMULA), (-1, after, {"times", "of", "per"})):
        if isinstance(word, str) and word in joiners:
            clause.sides[side] += (Item("unknown", "words inside a formula", place=clause.place),)
