"""The role that the words before a formula give it, as a table."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from derive.papers.math.items import walk
from derive.papers.math.layout import MathClause
from derive.papers.prose import wording
from derive.papers.prose.wording import Role

_LONGEST_RANGE = 16


@dataclass(frozen=True)
class Lead:
    """The words since the last relation, and what the sentence had said until then."""

    text: str
    clause: MathClause
    rest: str
    aside: bool
    # The last relation, its role, and whether a word gave it that. A list or a "for all" may govern with none.
    last: MathClause | None
    governing: Role | None
    last_was_cued: bool
    # A "for all" waits for its formula.
    is_quantified: bool
    was_introducing: bool

    @property
    def role(self) -> tuple[Role, bool]:
        """The role, and whether any word gave it."""
        rules = (*_QUALIFIED * self.has(wording.QUALIFIES), *(_CUED if self.cues else _UNCUED))
        role, cued = next(row[1:] for row in rules if row[0](self))
        return role if isinstance(role, str) else cast(Role, role(self)), cued if isinstance(cued, bool) else cued(self)

    def has(self, pattern: str | re.Pattern[str]) -> bool:
        return bool(re.search(pattern, self.text))

    @cached_property
    def cues(self) -> list[re.Match[str]]:
        found = list(wording.CUE.finditer(self.text + " "))
        compares = found and found[-1][0].strip() == "as" and not self.aside and not self.has(r"(^|,) ?as$")
        return found[:-1] if compares else found

    def cue(self, back: int = 1) -> str | None:
        return self.cues[-back].lastgroup if len(self.cues) >= back else None

    @property
    def after(self) -> str:
        """The words after the last cue."""
        return self.text[self.cues[-1].end() :].strip()

    @property
    def is_introducing(self) -> bool:
        """After "let" or "suppose", a list goes on."""
        return bool(wording.INTRODUCES.fullmatch(self.cues[-1][0].strip())) if self.cues else self.was_introducing

    @property
    def is_inline(self) -> bool:
        return not self.clause.displayed

    @property
    def is_main_display(self) -> bool:
        return self.clause.displayed and not self.aside

    @property
    def qualified(self) -> str | None:
        """The role of what "such that" narrows."""
        earlier = [cue.lastgroup for cue in self.cues if cue.end() < len(self.text)]
        return earlier[-1] if earlier else "each" if self.is_quantified else self.governing

    @property
    def goes_on(self) -> bool:
        """As in "suppose that we have", but not "if it is bounded, we have"."""
        is_weak = self.cues[-1][0] in ("have", "has", "also") or (self.cue(2), self.cues[-1][0]) == (
            "case",
            "show that",
        )
        is_governed = self.cue(2) in ("suppose", "case", "goal", "recall", "mention")
        between = self.text[self.cues[-2].end() : self.cues[-1].start()] if is_governed else ","
        # "If it is convex we have" has closed its case.
        is_closed = self.cue(2) in ("mention", "case") and len(between.split()) > 4
        is_closed |= self.cue(2) == "case" and bool(
            re.fullmatch(r"(?!.* for )( that)? (?!that )\S.* (we|one) ", between)
        )
        return is_weak and "," not in between + self.after and not is_closed

    @property
    def starts_main_clause(self) -> bool:
        """A comma has closed what the cue opened."""
        is_closed = "," in self.after and "ie" not in self.after.split()
        is_adverbial = self.is_main_display and re.match("assuming|to ", self.cues[-1][0])
        return is_closed and bool(is_adverbial or self.cue() in ("case", "each", "reason", "name", "mention"))

    @property
    def is_far_from_its_verb(self) -> bool:
        words = re.sub(r"\b(we|is|it|now|instead|again|simply)\b ?", "", self.after).strip()
        return self.cue() == "claim" and self.is_inline and not wording.JOINS.fullmatch(words)

    @property
    def goes_on_a_list(self) -> bool:
        is_listed = self.is_introducing and self.is_inline and wording.LISTED.fullmatch(self.text)
        is_open = self.governing in ("suppose", "name", "case") and self.last and not self.aside
        return bool(is_open and (is_listed or wording.DESCRIBES.fullmatch(self.text)))

    @property
    def is_another_range(self) -> bool:
        has_more = re.match(r"(, )?(and ◦|we|then|the|it) |, ◦", self.rest + " ")
        is_short = sum(1 for side in self.clause.sides for _ in walk(side)) <= _LONGEST_RANGE
        return self.is_quantified and self.is_inline and is_short and bool("and" in self.text or has_more)

    @property
    def follows_its_premise(self) -> bool:
        """As in "Since A, B"."""
        if not self.last or "and" in self.text:
            return False
        if self.governing in ("suppose", "mention"):
            return self.text == "," and self.clause.displayed > self.last.displayed
        has_more = self.is_inline and re.search(r"\b(then|we)\b", self.rest)
        is_alike = self.governing == "name" and self.last.displayed == self.clause.displayed
        return self.governing in ("case", "reason", "name", "recall") and not has_more and not is_alike

    @property
    def follows_a_signature(self) -> bool:
        """As in "define $f : A → B$ by"."""
        is_typed = self.last and self.last.relations and self.last.relations[0].text in "→∈"
        return bool(is_typed and self.governing == "name" and self.text in ("as", "by"))

    @property
    def is_said_to_hold(self) -> bool:
        """As in "the bound $A$ holds for all"."""
        is_subject = re.fullmatch(
            r"(then )?the (\w+ )?(bound|inequality|identity|estimate|relation|formula)", self.text
        )
        return bool(is_subject and not self.last and wording.HOLDS.match(self.rest))

    @property
    def opens_with_adverbs(self) -> bool:
        is_first = not (self.last or self.aside or self.is_quantified or self.governing)
        return bool(is_first and self.has_words and wording.ADVERBS.fullmatch(self.text))

    @property
    def has_words(self) -> bool:
        return not wording.JOINS.fullmatch(self.text)


# A test, the role, and whether a word gave it. The first row that applies decides.
_Rule = tuple[Callable[[Lead], object], Role | Callable[[Lead], str | None], bool | Callable[[Lead], bool]]
_NARROWED = ("suppose", "case", "recall", "each", "goal")
# After "such that", "satisfies", "with" or "where".
_QUALIFIED: list[_Rule] = [
    (lambda lead: lead.is_main_display and lead.has(", for which$") and len(lead.cues) == 1, "claim", True),
    (lambda lead: lead.is_quantified and lead.text in ("satisfies", "satisfy") and not lead.governing, "claim", True),
    (lambda lead: lead.qualified in _NARROWED and not lead.has(", where$"), lambda lead: lead.qualified, True),
    (lambda lead: not lead.has("(with|where)$") and lead.qualified == "name", "suppose", True),
    (lambda lead: not lead.has("(with|where)$") and lead.has("satisf"), "claim", True),
    (lambda lead: not lead.has("(with|where)$"), "mention", True),
]
_CUED: list[_Rule] = [
    (lambda lead: lead.is_said_to_hold, "claim", True),
    (lambda lead: wording.ONE_CASE.fullmatch(lead.text) and not lead.rest.startswith(", "), "claim", True),
    (lambda lead: lead.has(wording.DEFINES) or lead.follows_a_signature, "name", True),
    (lambda lead: lead.is_inline and lead.has(wording.APPEALS), "recall", True),
    (lambda lead: lead.is_main_display and lead.has(wording.IN_A_CASE) and "then" not in lead.rest, "claim", False),
    (lambda lead: lead.cue() == "case" and lead.starts_main_clause and re.match("(, )?then ", lead.rest), "case", True),
    (lambda lead: lead.goes_on, lambda lead: lead.cue(2), True),
    (lambda lead: lead.is_introducing and lead.is_inline and wording.INTRODUCED.fullmatch(lead.after), Lead.cue, True),
    (lambda lead: lead.starts_main_clause and (lead.cue(2), lead.cue()) == ("suppose", "each"), "suppose", False),
    (lambda lead: lead.starts_main_clause, "claim", False),
    (lambda lead: lead.is_main_display and lead.cue() in ("each", "reason", "mention") and lead.after, "claim", False),
    (lambda lead: lead.is_far_from_its_verb and lead.has("(,|that)$"), "claim", True),
    (lambda lead: lead.is_far_from_its_verb, "mention", True),
    (lambda lead: lead.cue() == "claim" and len(lead.after.split()) > 1, "claim", False),
    (lambda _: True, Lead.cue, True),
]
_UNCUED: list[_Rule] = [
    (lambda lead: lead.is_said_to_hold, "claim", True),
    (lambda lead: lead.is_inline and lead.has(wording.APPEALS), "recall", True),
    (
        lambda lead: lead.is_quantified and lead.is_inline and re.fullmatch(r"(, )?and( \w+){1,2}", lead.text),
        "each",
        True,
    ),
    (lambda lead: lead.goes_on_a_list, lambda lead: lead.governing, True),
    (lambda lead: lead.has_words and not lead.aside and (lead.has(",$") or not lead.is_inline), "claim", False),
    (lambda lead: lead.opens_with_adverbs, "claim", False),
    (lambda lead: lead.has_words, "mention", False),
    (lambda lead: lead.is_another_range, "each", True),
    (lambda lead: lead.is_quantified and lead.governing not in ("suppose", "case", "goal"), "claim", False),
    (lambda lead: lead.governing is None and lead.text and lead.is_inline, "mention", False),
    (lambda lead: lead.governing is None or lead.follows_its_premise, "claim", False),
    (lambda _: True, lambda lead: lead.governing, lambda lead: lead.last_was_cued),
]
