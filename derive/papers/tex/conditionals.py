"""The tests of TeX, etoolbox, ifthen and xparse. Each gives None where its answer cannot be told."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from derive.papers.tex.definitions import MacroTable
from derive.papers.tex.macros import NO_VALUE, TRUE
from derive.papers.tex.tokens import Place, Stream, Token, braced, spell

_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_PRIMITIVES = {f"\\if{name}" for name in ("", "x", "num", "odd", "dim", "case", "cat", "defined", "csname")}
_NEGATED = re.compile(r"\\(not(toggle|bool)|@?if(cs)?undef(ined)?|IfNoValue[TF]+)")


def toggle(name: str) -> str:
    return f"\\if toggle {name}"


class TexTests:
    def __init__(self, table: MacroTable) -> None:
        self.table = table
        # The commands that choose between their last arguments, each with a test of those before.
        self.choices: dict[str, Callable[[Stream], bool | None]] = {
            **dict.fromkeys(["\\ifstrempty", "\\ifblank"], lambda s: not _text(s)),
            **dict.fromkeys(["\\iftoggle", "\\nottoggle"], lambda s: table.switch(toggle(_text(s)))),
            **dict.fromkeys(["\\ifbool", "\\notbool"], lambda s: table.switch("\\if" + _text(s))),
            **dict.fromkeys(["\\ifdef", "\\ifundef"], lambda s: table.is_defined(_text(s))),
            **dict.fromkeys(
                ["\\ifcsdef", "\\ifcsundef", "\\@ifundefined"], lambda s: table.is_defined("\\" + _text(s))
            ),
            "\\@ifstar": lambda s: _is_next(s, "*", taken=True),
            "\\@ifnextchar": lambda s: _is_next(s, _text(s), taken=False),
            "\\ifstrequal": lambda s: _text(s) == _text(s),
            "\\ifthenelse": lambda s: self.if_then(Stream(s.argument())),
        }
        for branches in ("TF", "T", "F"):
            self.choices[f"\\IfBoolean{branches}"] = lambda s: _text(s) == TRUE
            self.choices[f"\\IfValue{branches}"] = self.choices[f"\\IfNoValue{branches}"] = lambda s: (
                _text(s) != NO_VALUE
            )

    def choose(self, name: str, stream: Stream) -> bool | None:
        holds = self.choices[name](stream)
        return None if holds is None else holds != bool(_NEGATED.fullmatch(name))

    def ends_with_fi(self, name: str, following: str) -> bool:
        if not name.startswith("\\if") or name == "\\iff" or name in self.choices or self.table.macro(name):
            return False
        return name in _PRIMITIVES or name in self.table.bindings or following != "{"

    def primitive(self, name: str, stream: Stream) -> bool | None:
        match name:
            case "\\ifdefined":
                return self.table.is_defined(spell(stream.single()))
            case "\\ifcsname":
                return self.table.is_defined("\\" + self.expanded(stream.until("\\endcsname")))
            case "\\ifx":
                return self.meaning(stream) == self.meaning(stream)
            case "\\if":
                left, right = (self.expanded(stream.single()) for _ in range(2))
                return left == right if len(left) == len(right) == 1 else None
            case "\\ifnum":
                return self.comparison(stream)
            case "\\ifodd":
                return None if (number := self.number(stream)) is None else number % 2 == 1
        return self.table.switch(name)

    def if_then(self, test: Stream) -> bool | None:
        if test.accept("\\not") or test.accept("\\NOT"):
            return None if (inner := self.if_then(test)) is None else not inner
        holds: bool | None
        if test.accept("\\equal") or test.accept("\\isempty"):
            holds = self.expanded(test.argument()) == self.expanded(test.argument())
        elif test.accept("\\boolean"):
            holds = self.table.switch("\\if" + _text(test))
        elif test.accept("\\isundefined"):
            holds = not self.table.is_defined(_text(test))
        else:
            holds = self.comparison(test)
        return None if test.peek() else holds

    def comparison(self, stream: Stream) -> bool | None:
        first, order, second = self.number(stream), spell(stream.single()), self.number(stream)
        return None if first is None or second is None or order not in _ORDERS else _ORDERS[order](first, second)

    def number(self, stream: Stream) -> int | None:
        digits = self.expanded(stream.single())
        while stream and stream.pending[-1].text.isdecimal():
            digits += stream.pop().text
        return int(digits) if digits.isdecimal() and len(digits) < 12 else None

    def meaning(self, stream: Stream) -> str | bool | None:
        name = spell(stream.single())
        if not name.startswith("\\"):
            return name
        if name in ("\\empty", "\\@empty"):
            return ""
        if name == "\\relax" or not self.table.is_defined(name):
            return None
        macro, state = self.table.macro(name), self.table.switch(name)
        return spell(macro.body) if macro else name if state is None else state

    def expanded(self, tokens: list[Token]) -> str:
        """The text, with each macro replaced once."""
        macros = [self.table.macro(token.text) for token in tokens]
        return spell(
            part for token, macro in zip(tokens, macros, strict=True) for part in (macro.body if macro else [token])
        )


def _is_next(stream: Stream, text: str, taken: bool) -> bool:
    """Whether the text follows the two branches that come first."""
    branches = [token for _ in range(2) for token in braced(stream.argument(), Token("", Place("", 0)))]
    found = stream.accept(text) if taken else stream.peek() == text
    stream.push(branches)
    return found


def _text(stream: Stream) -> str:
    return spell(stream.argument())
