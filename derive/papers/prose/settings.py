"""What the words around each formula show: which symbols are new there, and what is supposed in words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from derive.papers.math.atoms import Atom, subjects
from derive.papers.math.evidence import whole
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import bound_names, parse
from derive.papers.math.votes import Region
from derive.papers.prose.outline import ITEM, Break, Close, Event, Open, Sentence
from derive.papers.prose.roles import relied_on, waived, words_of
from derive.papers.prose.wording import ABSURD, ALL_CASES, INFERS, ONE_CASE, OPPOSITE_CASE, SYMBOL

_NOUNS = r"(?:(?!(?:we|is|are|the|our|this|that|same|of|in|on|to|have|has|so|then) )[\w◦]+ ){0,4}"
# Right before a formula, and right after one: its symbol is a new one.
_OPENS = re.compile(rf"\b(?:let|fix|consider|given|pick|for (?:all|any|every|each)|an?|another|any) {_NOUNS}$")
_OPENS_IF_DESCRIBED = re.compile(r"\b(?:suppose|assume|if|where)(?: that| now| instead)* $")
_DESCRIBES = re.compile(r"(?:is|be|denotes?) (?:an?|any|another) |are (?:\w+ ){0,3}(?:variables|vectors|functions) ")
_LETS_BE = re.compile(r"(?:\w+ (?:, )?)?let ◦ (?:now )?(?:be|denote) (?:the|an?|any|another) ")
_REFERS_BACK = re.compile(
    r"\b(?:above|before|previous\w*|same|iterates?|generated|produced|as (?:in|defined)|defined (?:in|by|as in))\b"
)
_DEFINES = re.compile(r"\b(?:defin|denot|throughout|write)")
# Right before a formula in a line of text. After any other word it may be only named, as in "symmetric about $x = 0$".
_ASSERTS = re.compile(
    r"(?:^|[,;:(⇒>]|\b(?:and|but|that|then|so|hence|thus|therefore|since|because|as|by|from|now|also|ie|where|here|with"
    r"|\w+ly|ha(?:ve|s)|(?:get|obtain|give|yield|show|mean|know|see|note|recall|find|use|observe|conclude)s?|impl\w+"
    r"|\w+ing|satisf\w+|facts?|inequalit\w+|bounds?|identity|assumptions?|definition|moreover|furthermore|particular))$"
)
_PRESENTS = re.compile(r"\b(?:an?|another|other|alternativ\w+|instead|different|example|second|next|one|could)\b")
# At the start of a sentence: it supposes something in words, for its paragraph or else until the next such sentence.
_SUPPOSES = re.compile(
    r"(?:(?:now|next|first|finally|but|however|then|so|and|let us|we|(?:note|notice|observe|recall) that"
    r"|for \w+ ◦) (?:, )?)*"
    r"(?:(?P<briefly>if|when|unless|provided|under|without|otherwise|in (?:the|this) (?:\w+ ){1,2}case|at the"
    r"|on the (?!other|one)|on(?= ◦ ,))"
    r"|suppose|assume|(?:for|in|with|consider) (?:\w+ ){1,3}(?:model|case|example|setting|distribution|errors|prior)s?"
    r"|in contrast|alternatively)\b(?! (?:also|further|moreover|in addition|we|this|these|that case))"
)
# Before an equation: it holds only at its solutions.
_SEEKS = re.compile(r"\b(?:roots?|zero(?:e?s)?|solutions?|solv\w+)\b")
_ONLY_CHOOSES = re.compile(
    r"(?!.*(?:exclud|ignor))(?:\S+ ){0,4}?(?:let|set|take|fix|choose|pick|put|suppose|assume|consider|define|for"
    r"|case|step)\b"
    r"(?:(?!\b(?:then|we|so)\b)[^;])*◦(?: \))?(?: :| throughout| from now on| be [\w ]+)?"
    r"|(?:\S+ ){0,2}(?:if|when) .*|(?:\S+ ){0,2}◦(?: \))?(?: :)?"
)
_LEAVES_BASE_CASE = re.compile(r"induct\w+ (?:step|hypothesis)|^step(?: [.:]|$)")
_TITLES_A_CASE = re.compile(
    r"(?:\( )?(?:(?:sub)?case (?:\( )?(?:\d|[a-e]\b|[ivx]+\b|◦)|(?:first|second|third|base) case|induct\w+ step"
    r"|(?:example|problem|exercise|question|scenario|option) \d)"
)
# A phrase that opens a sentence, or follows its display, limits it to some setting unless it is about the argument.
_FRAMES = re.compile(
    r"(?:^|<resume> )(?:for|in|with|at|on|near|inside|outside|within|during) (?!◦|(?:\w+ ){0,2}(?:all|any|every"
    r"|each|some|this|that|these|which|particular|addition|fact|words|turn|summary|total|short|order|view|light|hand"
    r"|term|sum|side|(?:in)?equality|bound|part|step|integral|factor|expression|line|end|simplicity|brevity"
    r"|convenience|probability|respect|notation|definition|lemma|theorem|equation|way|last)s?\b)"
)
_TURNS = re.compile(r"^(?:now|next) (?:let|take|turn|consider)|\b(?:the other (?!hand|term)|instead|different)\b")
_LIST = re.compile(r"(?:^|.* )(?:,|and) (?:an? )?$")


@dataclass
class Supposition:
    """One in words. `end` numbers the last formula under it. It is a case unless it is the only one of its block."""

    is_brief: bool
    is_case: bool
    end: int = 0


@dataclass
class Setting:
    block: str = ""
    paragraph: int = 0
    supposition: Supposition | None = None
    # Numbers the case with a title, such as "Case 2", that it stands under; 0 if none.
    case: int = 0
    # Its paragraph is about some setting in words, and the number of times that the text has turned to one so far.
    is_framed: bool = False
    frames: int = 0
    labels: set[str] = field(default_factory=set)
    cited: set[str] = field(default_factory=set)
    # Its words call it a definition, only mention it, or present it as something new.
    is_named: bool = False
    is_mentioned: bool = False
    is_presented: bool = False
    is_sought: bool = False
    sentence: int = 0
    # Its sentence does nothing but choose values, or opens with "if".
    is_plain_choice: bool = False
    inductive_steps: int = 0  # How often the text has turned to one so far.


@dataclass(frozen=True)
class Introduction:
    """`start` numbers the last formula before its sentence. A value is given by an equation."""

    region: Region
    start: int
    is_family: bool
    is_value: bool
    # As in "let $x$ be the root".
    is_described: bool


class Settings:
    def __init__(self, events: Iterable[Event]) -> None:
        self.of: dict[int, Setting] = defaultdict(Setting)
        self.introductions: dict[str, list[Introduction]] = defaultdict(list)
        self.supposition: Supposition | None = None
        self.inductive_steps, self.case, self.titles = 0, 0, count(1)
        self.frames, self.framed_paragraph = 0, -1
        kinds, paragraph = [""], 0
        for event in events:
            match event:
                case Open(kind):
                    kinds.append(kind)
                case Close():
                    kinds.pop()
                    self.supposition, self.case = None, 0
                case Break(level):
                    paragraph, self.case = paragraph + 1, self.case * (level >= ITEM)
                    self.supposition = None if self.supposition and self.supposition.is_brief else self.supposition
                case Sentence(parts):
                    self.read(parts, kinds[-1], paragraph)

    def read(self, parts: list[Part], block: str, paragraph: int) -> None:
        clauses, words = [part for part in parts if isinstance(part, MathClause)], words_of(parts)
        if said := block in ("", "proof", "aside") and _SUPPOSES.match(words):
            supposed, denied = clauses[: words.partition(",")[0].count(SYMBOL)], waived(parts)
            self.suppose([each for each in supposed if each not in denied], bool(said["briefly"]))
        is_titled = _TITLES_A_CASE.match(words) or ONE_CASE.search(words) or (self.case and OPPOSITE_CASE.match(words))
        if is_titled or ALL_CASES.search(words):
            self.case = next(self.titles) if is_titled and block != "theorem" else 0
        if is_framed := _FRAMES.search(words):
            self.framed_paragraph = paragraph
        self.frames += bool(is_framed or _TURNS.search(words))
        cited = set(relied_on(parts))
        self.inductive_steps += bool(_LEAVES_BASE_CASE.search(words))
        for clause in clauses:
            setting, before = self.of[clause.region[4]], words_of(parts[: parts.index(clause)])
            setting.block, setting.paragraph, setting.supposition = block, paragraph, self.supposition
            setting.labels, setting.cited, setting.case = setting.labels | set(clause.labels), cited, self.case
            setting.is_framed, setting.frames = self.framed_paragraph == paragraph, self.frames
            setting.is_named = block == "definition" or bool(_DEFINES.search(words))
            setting.sentence, setting.is_plain_choice = clauses[0].region[4], bool(_ONLY_CHOOSES.fullmatch(words))
            setting.is_sought, setting.inductive_steps = bool(_SEEKS.search(before)), self.inductive_steps
            setting.is_mentioned |= not clause.displayed and not _ASSERTS.search(before)
            setting.is_presented = (
                block != "proof" and bool(_PRESENTS.search(before)) and not (cited or INFERS.search(before))
            )
            if self.supposition:
                self.supposition.end = clause.region[4]
        if self.supposition and not said and ABSURD.search(words) and "by contra" not in words:
            self.supposition.is_case, self.supposition = True, None
        for clause in _introduced(parts):
            is_value = clause.relations[:1] != [] and clause.relations[0].text in "=≔"
            start, is_described = clauses[0].region[4] - 1, clause is clauses[0] and bool(_LETS_BE.match(words))
            for atom in _subjects(clause):
                new = Introduction(clause.region, start, bool(atom.below or atom.above), is_value, is_described)
                self.introductions[atom.name].append(new)

    def suppose(self, formulas: Sequence[MathClause], is_brief: bool) -> None:
        """What a formula supposes is a premise of the facts under it, so those may outlast it."""
        if earlier := self.supposition:
            earlier.is_case = True
        is_worded = not any(each.relations for each in formulas if not each.displayed)
        self.supposition = Supposition(is_brief, is_brief or bool(earlier)) if is_worded else None


def _subjects(clause: MathClause) -> Iterable[Atom]:
    node = whole(clause)
    if len(clause.relations) > 1 and clause.relations[0].text not in "=≔":
        return map(Atom, bound_names(node))
    side = parse(clause.sides[0])
    side = side.kids[0] if side.kind == "such" and side.text == ":" else side
    return subjects(side)


def _introduced(parts: Sequence[Part]) -> Iterator[MathClause]:
    is_open, start = False, 0
    for position, part in enumerate(parts):
        if not isinstance(part, MathClause):
            continue
        before, after = (words_of(list(each)) + " " for each in (parts[:position], parts[position + 1 :]))
        gap, start = words_of(list(parts[start:position])) + " ", position + 1
        signs = [sign.text for sign in part.relations]
        is_open = bool(_OPENS.search(gap) or (is_open and _LIST.match(gap)))
        is_described = _OPENS_IF_DESCRIBED.search(before) and _DESCRIBES.match(after)
        is_value = signs[:1] == ["≔"] or (signs == ["="] and re.search(r"\b(?:defin|let|where|consider|suppose)", gap))
        if (is_open or is_described or is_value or signs == ["∼"]) and not _REFERS_BACK.search(after.partition("◦")[0]):
            yield part
