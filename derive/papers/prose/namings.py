"""Respells as one formula what has words for its sign: "write $c$ for $a + b$", "for $x$ between $0$ and $1$"."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.papers.math.atoms import letter_of, subjects
from derive.papers.math.items import Item, Items, show
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import free_names, parse
from derive.papers.prose.roles import words_of

_NOUN = (
    r"(?: ?the (?:\w+ )?(?:quantity|expression|number|constant|value|sum|product|ratio|difference|function|map|set"
    r"|interval))?"
)
# The words before the first formula and between the two, and whether the name comes first.
_WORDINGS = [
    (r"let|where|and|here", rf"(?:denotes?|stands? for|be shorthand for|abbreviates?|equals?){_NOUN}", True),
    (r"let", rf"be(?: equal to)?{_NOUN}", True),
    (r"write|writing|use", rf"(?:for|to denote|as shorthand for|in place of){_NOUN}", True),
    (r"define|set|take", rf"(?:to be|as|equal to){_NOUN}", True),
    (r"denote by", rf",?{_NOUN}", True),
    (r"by", rf"we (?:mean|denote){_NOUN}", True),
    (rf"(?:denote|abbreviate){_NOUN}", r"by|as", False),
    (rf"^{_NOUN}", r"(?:is|will be) (?:called|denoted(?: by)?|written|abbreviated(?: as| by)?)", False),
]
# Between a symbol that is being brought in and a formula, the words that stand for a sign.
_SIGNS = {
    "in(?: the interval)?": "∈", "at least|no (?:less|smaller) than": "≥",
    "at most|no (?:more|larger|greater) than": "≤",
    "(?:greater|larger|bigger) than": ">", "(?:less|smaller) than": "<", "between": "≤≤", "strictly between": "<<",
}  # fmt: skip
_IS = r"(?:(?:be|is|are|lies?) (?:an?y? (?:real|(?:real )?(?:number|constant)) )?)?"
_BRINGS_IN = re.compile(r"\b(?:for|all|any|every|each|let|fix|if|when(?:ever)?|(?:suppose|assume)(?: that)?)$")
_MAPS_TO = "↦"


def with_namings(parts: list[Part]) -> list[Part]:
    places = [k for k, part in enumerate(parts) if isinstance(part, MathClause)]
    clauses = [part for part in parts if isinstance(part, MathClause)]
    for k, (start, first) in enumerate(zip(places, clauses, strict=True)):
        head = parse(first.sides[0])
        if head.text == ":" and _signs(first) == _MAPS_TO and len(head.kids) == 2:
            _define(first, head.kids[0].items, head.kids[1].items, first.sides[1])
        if first.relations or k + 1 == len(places) or places[k + 1] > start + 8:
            continue
        end, second = places[k + 1], clauses[k + 1]
        before, between, after = (words_of(each) for each in (parts[:start], parts[start + 1 : end], parts[end + 1 :]))
        if _BRINGS_IN.search(before) and head.kind in ("symbol", "list") and not second.relations:
            signs = "".join(s for words, s in _SIGNS.items() if re.fullmatch(rf"{_IS}(?:{words})", between))
            last = k + len(signs)
            rest = words_of(parts[places[last] + 1 :]) if last < len(places) else "times"
            is_whole = re.match(r"$|[,;]|(and|we|then)\b", rest) and (len(signs) < 2 or after.startswith("and ◦"))
            if (
                signs
                and is_whole
                and not clauses[last].relations
                and (signs != "∈" or not letter_of(show(second.sides[0])).islower())
            ):
                ends = [each.sides[0] for each in clauses[k + 1 : last + 1]]
                first.sides = [*ends[:-1], first.sides[0], ends[-1]]
                first.relations = [Item("sign", sign, place=first.place) for sign in signs]
                return with_namings([*parts[: start + 1], *parts[places[last] + 1 :]])
        for opening, middle, is_name_first in _WORDINGS:
            name, value = (first, second) if is_name_first else (second, first)
            fits = re.search(rf"(?<!\w)(?:{opening})$", before) and re.fullmatch(middle, between)
            if fits and re.match(r"$|[,;]|and\b", after) and not name.relations and _is_formula(value):
                variable = value.sides[0] if value.relations else ()
                if _define(second, name.sides[0], variable, value.sides[-1]):
                    return with_namings([*parts[:start], "let", *parts[end:]])
    return parts


def _signs(clause: MathClause) -> str:
    return "".join(sign.text for sign in clause.relations)


def _is_formula(value: MathClause) -> bool:
    """A law or a size is no value."""
    node = parse(value.sides[-1])
    is_arithmetic = node.kind in ("sum", "product", "form", "operator") and all(i.text != "×" for i in node.items)
    is_set = node.kind == "group" and node.text != "()" and node.kids[0].kind in ("such", "list", "relation")
    return _signs(value) == _MAPS_TO or (not value.relations and (is_arithmetic or is_set))


def _define(clause: MathClause, name: Items, variable: Items, value: Items) -> bool:
    """Makes the clause `name(variable) ≔ value`, if that is a definition."""
    heads = subjects(parse(name))
    if len(heads) != 1 or heads[0].name in free_names(parse(value)) or (variable and heads[0].arguments):
        return False
    arguments = variable if not variable or variable[0].text == "()" else (Item("group", "()", (variable,)),)
    sign = replace(clause.relations[0], text="≔") if clause.relations else Item("sign", "≔", place=clause.place)
    clause.sides, clause.relations = [(*name, *arguments), value], [sign]
    return True
