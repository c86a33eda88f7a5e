"""How a proof names another theorem: by its number if it is in the same text, and otherwise by its title."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from derive.proofs import Theorem
from derive.render.latex.page import Page

_MENTION = re.compile("\ue102([0-9]+)\ue103(.*?)\ue104")
_NUMERALS = (("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


class Mention(NamedTuple):
    identity: str
    part: str


class Citations:
    """Until the whole text is known, a citation is its title between private characters."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.mentions: list[Mention] = []

    def cite(self, theorem: Theorem, citing: Theorem | None, beside: bool) -> str:
        whole = theorem.whole or theorem
        part = numeral(whole.leaves.index(theorem) + 1) if theorem in whole.parts.values() else ""
        if part and citing and citing.whole is whole:
            return f"part {part}"
        title = (self.page.note_text if beside else self.page.text)(title_of(whole))
        # "Hoeffding's lemma" and "the tangent of a logarithm" are names already.
        is_name = re.match(r"[^ ]+(?: and [^ ]+)?['’]s \w+$|the ", whole.title)
        self.mentions.append(Mention(identity(whole), part))
        words = title if is_name else f"the {'fact' if whole.reference else 'theorem'} {self.page.quoted(title)}"
        return f"\ue102{len(self.mentions) - 1}\ue103{words}\ue104"


def resolved(text: str, mentions: Sequence[Mention], labels: Mapping[str, str], page: Page) -> str:
    """`labels` has those of the theorems in the text, by their identity."""

    def cited(found: re.Match[str]) -> str:
        mention = mentions[int(found[1])]
        return (
            page.theorem_reference(labels[mention.identity]) + mention.part if mention.identity in labels else found[2]
        )

    return _MENTION.sub(cited, text)


def identity(theorem: Theorem) -> str:
    """The same for a theorem in any process, and different for another of the same name."""
    statements = [(str(leaf.statement.claim), list(map(str, leaf.statement.given.values()))) for leaf in theorem.leaves]
    return hashlib.sha256(repr((theorem.name, statements)).encode(errors="replace")).hexdigest()


def title_of(theorem: Theorem) -> str:
    whole = theorem.whole or theorem
    return theorem.title or whole.title or in_words(whole.name)


def in_words(name: str) -> str:
    return " ".join(name.replace("_", " ").split()) or name


def label(name: str) -> str:
    """A key for \\label, which takes few characters."""
    key = re.sub(r"[^A-Za-z0-9_.]", "-", name)
    return key if key == name else f"{key}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"


def numeral(number: int) -> str:
    """(i), (ii), ..."""
    letters = ""
    for sign, value in _NUMERALS:
        times, number = divmod(number, value)
        letters += sign * times
    return f"({letters})"
