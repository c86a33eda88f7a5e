"""A paper as a list of events: sentences, the blocks and headings around them, and `% derive:` comments."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile

from derive.papers.math.layout import RESUME, MathClause, Part, Reference, read_formula
from derive.papers.math.notation import CHECKED, SIGNS
from derive.papers.prose import wording
from derive.papers.prose.namings import with_namings
from derive.papers.prose.roles import words_of
from derive.papers.tex.blocks import DISPLAYS, HEADINGS, HIDDEN, REFERENCES, SKIPPED, block_kind, skip_settings
from derive.papers.tex.tokens import COMMENT, END_COMMENT, PARAGRAPH, Place, Stream, Token, braced, spell

ITEM, PARAGRAPH_END = 8, 9


@dataclass
class Sentence:
    parts: list[Part]


@dataclass
class Comment:
    parts: list[Part]
    place: Place


@dataclass
class Open:
    """The start of a theorem, proof or other block. `about` holds the labels that its title refers to."""

    kind: str
    about: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    name: str = ""
    title: str = ""
    # The labels of the results that it applies.
    tools: set[str] = field(default_factory=set)
    # Of the heading that opened it. A lesser heading does not end it.
    level: int = ITEM


@dataclass
class Close:
    pass


@dataclass
class Break:
    """A heading of this level, or the end of a paragraph or an item."""

    level: int


@dataclass(frozen=True)
class PassedOver:
    """A relation that is no step. `what` names it, as in "a goal"."""

    place: Place
    what: str


@dataclass
class Skipped:
    """A table, a figure, an algorithm or a footnote. It holds no fact."""

    sentences: list[Sentence]

    @property
    def clauses(self) -> list[MathClause]:
        return [part for each in self.sentences for part in each.parts if isinstance(part, MathClause)]


Event = Sentence | Comment | Open | Close | Break | PassedOver | Skipped

_INITIALS = {"i", "e", "s", "w", "a", "ii", "wh", "r", "wr"}
_ABBREVIATIONS = {
    "ie", "eg", "st", "wp", "whp", "iid", "rv", "eq", "eqn", "eqs", "resp", "cf", "vs", "fig", "thm", "lem", "prop",
    "prob", "wrt", "sec", "al", "etc", "def",
}  # fmt: skip
_IGNORES_ARGUMENT = re.compile(
    r"\\(cite\w*|footnote|marginnote|sidenote|todo|index|caption|[hv]space|(text)?color|lean|[hv]?phantom|sout)"
)
_RUN_IN = re.compile(r"(proof|theorem|lemma|proposition|corollary|claim|definition)((?: [\d.]+)*)( of .*|(?: \(.*\))?)")
# After "Lemma 1" with no stop, these begin its statement.
_OPENERS = {"Let", "Suppose", "Assume", "If", "For", "Given", "Fix", "Consider", "The", "We", "By", "Since"}
_MARKER = re.compile(r"(\\\w+ ?)?\W*([a-zA-Z]|[ivx]+|[IVX]+|\d+|\\bullet)?\W*")
_PROOF = re.compile(
    r"((the|sketch of( the)?) )?(proof( sketch| of (the|this) (claim|bound|inequality|identity|estimate|formula))?"
    r"|justification|verification|demonstration)[.:]?"
)
# Right after a display, these titles open its proof too.
_EXPLANATION = re.compile(
    r"((the|an?) )?(derivation|explanation|argument|reason(ing)?|why( (this|it|that|is|does) [\w ]+)?)[.:?]?"
)
_STATEMENT_GOES_ON = re.compile(
    r"\s*(\\(?!text|emph)|[($]|then|moreover|further|where|here|with|for|if|and|also|in (add|part)|[a-z0-9]\))"
)
_ENDS_CENTRE = re.compile(r"[\s.,]*(</center|\\end ?\{center)")
_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "$": "$"}
_ENDS_OF_PROOF = ("\\qed", "\\endproof", "∎", "□", "\\qedsymbol", "\\blacksquare", "\\square")


def outline(tokens: list[Token]) -> list[Event]:
    reader = _Outliner()
    reader.read(Stream(tokens))
    reader.end_sentence()
    return reader.events + [Close()] * len(reader.blocks)


class _Outliner:
    def __init__(self, is_inner: bool = False) -> None:
        self.is_inner = is_inner
        self.events: list[Event] = []
        self.parts: list[Part] = []
        self.blocks: list[Open] = []
        self.region = [0] * 5
        self.last_display: MathClause | None = None
        self.centred_from: tuple[int, int] | None = None

    @property
    def position(self) -> tuple[int, int]:
        return len(self.events), len(self.parts)

    def is_centred(self, stream: Stream) -> bool:
        """An inline formula that is all of a centred line is a display."""
        return self.centred_from == self.position and bool(_ENDS_CENTRE.match(spell(stream.pending[:-10:-1])))

    def read(self, stream: Stream) -> None:
        while stream:
            token = stream.pop()
            text = token.text
            if text[0].isalnum():
                if text[0].isupper() and self.parts[-1:] == [RESUME]:
                    self.end_sentence()
                elif text in _OPENERS and (self.parts == ["proof"] or words_of(self.parts[-1:]).isdigit()):
                    self.run_in_heading()
                self.parts.append(text.lower())
            elif text in ".?:":
                self.punctuation(text, stream)
            elif text in ",;()":
                self.parts.append(text)
            elif text in _CLOSERS:
                doubled = text == "$" and bool(stream) and stream.pending[-1].text == "$" and stream.accept("$")
                tokens = stream.until(_CLOSERS[text], PARAGRAPH if text == "$" else "")
                self.formula(tokens, doubled or text == "\\[" or self.is_centred(stream))
                if doubled:
                    stream.accept("$")
            elif text == "<" and (tag := re.match("/?center", spell(stream.pending[:-3:-1]))):
                del stream.pending[-1 - tag[0].count("/") :]
                self.centred_from = self.position
            elif _is_relation(text) and (text[0] == "\\" or (stream and stream.pending[-1].text in (" ", "&"))):
                self.events.append(PassedOver(token.place, "outside any formula"))
            elif text != " ":
                self.command(token, stream)

    def punctuation(self, text: str, stream: Stream) -> None:
        last = self.parts[-1] if self.parts else ""
        if text == "." and stream and stream.pending[-1].text[0].isalnum():
            if isinstance(last, str) and last in _INITIALS and len(stream.pending[-1].text) == 1:
                self.parts[-1] = last + stream.pop().text.lower()
            return
        if self.run_in_heading():
            return
        if text == ":":
            self.parts.append(text)
        elif text == "?":
            self.parts[:0] = ["whether"] * (RESUME not in self.parts)
            self.end_sentence()
        elif not isinstance(last, str) or not (last in _ABBREVIATIONS or (len(last) == 1 and last.isalpha())):
            self.end_sentence()

    def run_in_heading(self) -> bool:
        """Opens a block at a paragraph that begins `Proof.` or `Theorem 2.`, with no environment."""
        starts_paragraph = not self.events or isinstance(self.events[-1], Break | PassedOver | Skipped)
        starts_paragraph |= self.parts in (["proof"], ["reason"]) and not self.blocks
        if not starts_paragraph or any(block.name for block in self.blocks) or len(self.parts) > 16:
            return False
        words = " ".join(part for part in self.parts if isinstance(part, str)).replace("( ", "(")
        if not (
            found := _RUN_IN.fullmatch("proof" if self.opens_a_proof(words) and "proof of" not in words else words)
        ):
            return False
        about, self.parts = [part.label for part in self.parts if isinstance(part, Reference)], []
        self.open(Open(block_kind(found[1]) or "", about))
        return True

    def opens_a_proof(self, title: str) -> bool:
        last = next((event.parts for event in reversed(self.events) if isinstance(event, Sentence)), [])
        return bool(_PROOF.fullmatch(title) or (RESUME in last and _EXPLANATION.fullmatch(title)))

    def has_stated_its_result(self) -> bool:
        """Of a theorem with no environment, which nothing else ends."""
        if not self.blocks or self.blocks[-1].name or self.blocks[-1].kind != "theorem":
            return False
        sentences = takewhile(lambda event: event is not self.blocks[-1], reversed(self.events))
        last = next((event.parts for event in sentences if isinstance(event, Sentence)), [])
        has_relation = any(isinstance(part, MathClause) and part.relations for part in last)
        return has_relation and (last[0] not in ("let", "suppose", "assume", "fix", "define", "if") or "then" in last)

    def command(self, token: Token, stream: Stream) -> None:
        text = token.text
        if text in ("\\begin", "\\end"):
            (self.begin if text == "\\begin" else self.end)(spell(stream.argument()), stream)
        elif text in HEADINGS:
            stream.accept("*")
            stream.optional()
            self.heading(HEADINGS[text], stream.argument())
        elif text == "\\paragraph":
            stream.accept("*")
            self.paragraph(PARAGRAPH_END)
            self.read(Stream(stream.argument()))
            if not self.run_in_heading():
                self.end_sentence()
        elif text == "\\item":
            self.run_in_heading()
            self.paragraph(ITEM)
            if (title := stream.optional()) and not _MARKER.fullmatch(spell(title)):
                self.read(Stream(title))
                if any(isinstance(part, MathClause) for part in self.parts):
                    self.end_sentence()
        elif text == PARAGRAPH and not self.run_in_heading() and not _display_follows(stream):
            self.paragraph(PARAGRAPH_END)
            if self.has_stated_its_result() and not _STATEMENT_GOES_ON.match(spell(stream.pending[:-12:-1]).lower()):
                self.close()
        elif text == "\\ensuremath":
            self.formula(stream.argument(), False)
        elif text == COMMENT:
            self.comment(stream.until(END_COMMENT), token.place)
        elif text in REFERENCES or text == "\\uses":
            labels = [label.strip() for label in spell(stream.argument()).split(",")]
            is_first = self.blocks and self.events[-1] is self.blocks[-1]
            if is_first and wording.NAMES_ITS_RESULT.fullmatch(words_of(self.parts)):
                self.blocks[-1].about += labels
            self.parts += map(Reference, labels)
        elif text == "\\label":
            label = spell(stream.argument())
            if self.blocks:
                self.blocks[-1].labels.append(label)
        elif text == "\\proof":
            self.open(Open("proof"))
        elif text in _ENDS_OF_PROOF:
            self.close_run_in()
        elif _IGNORES_ARGUMENT.fullmatch(text) and not (self.is_inner and text == "\\caption"):
            stream.accept("*")
            stream.optional()
            self.pass_over(stream.argument(), f"in a {text}")

    def pass_over(self, tokens: list[Token], where: str) -> None:
        written = "".join(token.text for token in tokens)
        if re.search(rf"\$\$|\\\[|\\begin\{{{DISPLAYS.pattern}\}}", written):
            self.events += [PassedOver(token.place, where) for token in tokens if _is_relation(token.text)][:1]
        if not re.search("tikz|todo|sout|phantom", where) and "tikz" not in written and not self.is_inner:
            self.events += [skipped] if (skipped := self.skip(tokens)).clauses else []

    def skip(self, tokens: list[Token]) -> Skipped:
        inner = _Outliner(is_inner=True)
        inner.region = list(self.region)
        inner.read(Stream(tokens))
        inner.end_sentence()
        skipped = Skipped([event for event in inner.events if isinstance(event, Sentence)])
        for clause in skipped.clauses:
            clause.region = tuple(self.region)
        return skipped

    def comment(self, tokens: list[Token], place: Place) -> None:
        """A comment takes effect before the sentence that it stands in."""
        inner = _Outliner()
        inner.region = self.region
        inner.read(Stream(tokens))
        inner.end_sentence()
        parts = [part for event in inner.events if isinstance(event, Sentence) for part in event.parts]
        if self.parts[-1:] == [RESUME]:
            self.end_sentence()
        self.events.append(Comment(parts, place))

    def formula(self, tokens: list[Token], displayed: bool) -> None:
        inside, kept = Stream(tokens), []
        while inside:
            if (token := inside.pop()).text == COMMENT:
                self.comment(inside.until(END_COMMENT), token.place)
            else:
                kept.append(token)
        self.region[4] += 1
        parts = read_formula(kept, displayed)
        in_program = displayed and bool(wording.PROGRAM.search("".join(token.text.strip("{} ") for token in kept)))
        if arrow := re.fullmatch(r"\(([⇒⇐])\)", "".join(SIGNS.get(each.text, each.text).strip() for each in kept)):
            self.end_sentence()
            parts = ["(", arrow[1], ")"]
        for part in parts:
            if isinstance(part, MathClause):
                part.region, part.in_program = tuple(self.region), in_program
        last, first = self.parts[-1] if self.parts else "", parts[0] if parts else ""
        if isinstance(last, MathClause) and isinstance(first, MathClause) and not first.sides[0]:
            # A long formula in the text is often cut in two before a relation.
            last.sides, last.relations = [*last.sides, *first.sides[1:]], [*last.relations, *first.relations]
            parts = parts[1:]
        if displayed:
            self.continue_chain([part for part in parts if isinstance(part, MathClause)])
        self.parts += [part for part in parts if part not in (".", "∎")]
        if parts[-1:] == ["."]:
            self.end_sentence()
        if "∎" in parts:
            self.close_run_in()

    def continue_chain(self, clauses: list[MathClause]) -> None:
        """A display that opens with a relation goes on from the last one."""
        last = self.last_display
        if clauses and last and not clauses[0].sides[0] and last.region[:4] == clauses[0].region[:4]:
            clauses[0].sides[0], clauses[0].goes_on = last.sides[-1], True
        main = [clause for clause in clauses if clause.displayed and not clause.justifies]
        self.last_display = max(main, key=lambda clause: sum(map(len, clause.sides)), default=None)

    def begin(self, name: str, stream: Stream) -> None:
        if DISPLAYS.fullmatch(name) or name == "math":
            skip_settings(name, stream)
            self.formula(stream.environment(name), name != "math")
        elif name == "center":
            self.centred_from = self.position
        elif name == HIDDEN:
            stream.environment(name)
        elif SKIPPED.fullmatch(name) and not self.is_inner:
            self.pass_over(stream.environment(name), f"in the environment {name}")
        elif kind := block_kind(name):
            title = stream.optional() or []
            while stream.peek() == "{" and stream.pending[-1].text == "{":
                brace = stream.pending[-1]
                title += braced(stream.argument(), brace)
            self.open(Open(kind, _references(title), name=name, title=spell(title).lower()))

    def open(self, block: Open) -> None:
        self.end_sentence()
        if self.blocks and not self.blocks[-1].name and (self.blocks[-1].kind != "proof" or not block.name):
            self.close()
        # A proof is read in the light of its theorem's use of symbols.
        self.region[3] += block.kind != "proof"
        self.blocks.append(block)
        self.events.append(block)

    def end(self, name: str, _: Stream) -> None:
        if name in ("enumerate", "itemize", "description"):
            self.paragraph(PARAGRAPH_END)
        elif any(block.name == name for block in self.blocks):
            while self.close().name != name:
                pass

    def close(self) -> Open:
        self.end_sentence()
        self.events += [Close(), Break(PARAGRAPH_END)]
        self.region[3] += self.blocks[-1].kind != "theorem"
        return self.blocks.pop()

    def close_run_in(self) -> None:
        if self.blocks and not self.blocks[-1].name:
            self.close()

    def heading(self, level: int, title: list[Token]) -> None:
        if self.blocks and level <= self.blocks[-1].level:
            self.close_run_in()
        self.end_sentence()
        if self.blocks:
            self.paragraph(ITEM)
            if re.match(r"(sub)?case\b", spell(title).lower()):
                self.read(Stream(title))
                self.end_sentence()
            return
        if not (is_proof := self.opens_a_proof(spell(title).lower())):
            self.region[min(level, 2)] += 1
            self.region[3] += 1
        self.events.append(Break(PARAGRAPH_END if is_proof else level))
        if (re.match(r"proofs? of", spell(title).lower()) and _references(title)) or is_proof:
            self.open(Open("proof", _references(title), level=ITEM if is_proof else level))

    def paragraph(self, level: int) -> None:
        if self.parts[-1:] == [":"] and level == ITEM:
            self.parts.append("<list>")
        self.end_sentence()
        self.events.append(Break(level))

    def end_sentence(self) -> None:
        for k, part in enumerate(self.parts) if self.blocks else ():
            if isinstance(part, Reference):
                near = (each for each in (*self.parts[max(k - 2, 0) : k], "|", *self.parts[k + 1 : k + 3]))
                if wording.USES_RESULT.search(" ".join(each for each in near if isinstance(each, str))):
                    self.blocks[-1].tools.add(part.label)
        parts, self.parts = with_namings(self.parts), []
        last = next((each for each in self.events[:-3:-1] if each != Break(PARAGRAPH_END)), None)
        is_reason = RESUME not in parts and wording.GIVES_REASONS.match(words_of(parts))
        if is_reason and isinstance(last, Sentence) and RESUME in last.parts:
            # What comes after a display as its reason is known to it, and does not follow from it.
            last.parts += [";", *parts]
        elif parts:
            self.events.append(Sentence(parts))


def _is_relation(text: str) -> bool:
    return SIGNS.get(text, text) in CHECKED


def _display_follows(stream: Stream) -> bool:
    ahead = "".join(token.text for token in stream.pending[:-8:-1]).lstrip()
    return ahead.startswith(("\\[", "$$")) or bool(ahead.startswith("\\begin{") and DISPLAYS.match(ahead[7:]))


def _references(title: list[Token]) -> list[str]:
    stream = Stream(title)
    labels = []
    while stream:
        if stream.pop().text in REFERENCES:
            labels.append(spell(stream.argument()))
    return labels
