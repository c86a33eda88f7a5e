"""TeX's tokens, each with the place where it was written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

PARAGRAPH, COMMENT, END_COMMENT = "\\par", "%derive", "%end"

_VERBATIM = r"verbatim\*?|Verbatim|lstlisting|minted|alltt|comment|filecontents\*?"
_TOKEN = re.compile(
    rf"""(?P<skipped>\\begin\{{(?P<name>{_VERBATIM})\}}.*?(?:\\end\{{(?P=name)\}}|\Z)
        |\\(?:lstinline(?:\[[^\]\n]*\])?|mintinline\{{\w+\}})\{{[^{{}}\n]*\}}
        |\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?|mintinline\{{\w+\}})(?P<fence>[^a-zA-Z\s])[^\n]*?(?P=fence)|\\(?:url|href)\{{[^{{}}\n]*\}})
    |%+[ \t]*derive:(?P<directive>[^\n]*)
    |(?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))?)
    |(?P<command>\\[a-zA-Z@]+)(?:[ \t]*+(?!\n[ \t]*\n)\n?[ \t]*)?
    |(?P<space>\s+)
    |[a-zA-Z]+|\\.|.""",
    re.VERBOSE | re.DOTALL,
)


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    """A command, a run of letters or one other character. `depth` counts the macros that it came out of."""

    text: str
    place: Place
    depth: int = 0


def tokenize(text: str, file: str, line: int = 1) -> list[Token]:
    tokens: list[Token] = []
    place = Place(file, line)
    for found in _TOKEN.finditer(text):
        written = found[0]
        match found.lastgroup:
            case None:
                tokens.append(Token("\\ " if written[1:].isspace() else written, place))
            case "command":
                tokens.append(Token(found["command"], place))
            case "space":
                tokens.append(Token(PARAGRAPH if written.count("\n") > 1 else " ", place))
            case "directive":
                inside = tokenize(re.split(r"(?<!\\)%", found["directive"])[0], file, place.line)
                tokens += [Token(COMMENT, place), *inside, Token(END_COMMENT, place)]
        if "\n" in written:
            place = Place(file, place.line + written.count("\n"))
    return tokens


def spell(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    """Tokens to be read, with TeX's ways of taking an argument."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.pending = list(reversed(tokens))

    def __bool__(self) -> bool:
        return bool(self.pending)

    def pop(self) -> Token:
        return self.pending.pop()

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token that is not a space."""
        return next((token.text for token in reversed(self.pending) if token.text != " "), "")

    def skip_spaces(self) -> None:
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()

    def accept(self, text: str) -> bool:
        if self.peek() != text:
            return False
        self.skip_spaces()
        self.pop()
        return True

    def single(self) -> list[Token]:
        """What TeX takes as one token: of a run of letters, only the first."""
        self.skip_spaces()
        if not self.pending:
            return []
        token = self.pop()
        if len(token.text) > 1 and token.text.isalpha():
            self.pending.append(token._replace(text=token.text[1:]))
            token = token._replace(text=token.text[0])
        return [token]

    def argument(self) -> list[Token]:
        if self.accept("{"):
            return self.until("}")
        return [] if self.peek() == "}" else self.single()

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def until(self, *ends: str) -> list[Token]:
        """The tokens before the first of `ends` outside braces, which is consumed."""
        taken: list[Token] = []
        depth = 0
        while self.pending:
            token = self.pending.pop()
            if depth <= 0 and token.text in ends:
                break
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def environment(self, name: str) -> list[Token]:
        """The body of an environment whose `\\begin` has been read."""
        taken: list[Token] = []
        depth = 0
        while self.pending:
            token = self.pending.pop()
            taken.append(token)
            if token.text in ("\\begin", "\\end"):
                argument = self.argument()
                if spell(argument) == name:
                    depth += 1 if token.text == "\\begin" else -1
                    if depth < 0:
                        return taken[:-1]
                taken += braced(argument, token)
        return taken


def braced(tokens: Sequence[Token], at: Token) -> list[Token]:
    return [at._replace(text="{"), *tokens, at._replace(text="}")]
