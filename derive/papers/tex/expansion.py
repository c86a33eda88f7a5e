"""Expands macros, conditionals and includes. TeX is never run: what is not known here is passed on as it is."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from pathlib import Path

from derive.papers.tex.blocks import block_kind, is_structural
from derive.papers.tex.macros import DEFINERS, NO_VALUE, TRUE, Macro
from derive.papers.tex.sources import Sources
from derive.papers.tex.tokens import COMMENT, END_COMMENT, Stream, Token, braced, spell
from derive.terms import InputError

MAX_DEPTH = 400
MAX_EXPANDED = 1_000_000
_END_OF_FILE, _PRIMITIVE = "%eof", "\\%"
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_TESTS = re.compile(r"\\if(?!(f|thenelse|strempty|blank|strequal|toggle|bool|def|undef)$)")
# Commands that choose between two arguments, by the text of those before.
_CHOICES: dict[str, tuple[int, Callable[..., bool]]] = {
    "\\ifstrempty": (1, operator.not_),
    "\\ifblank": (1, operator.not_),
    "\\ifstrequal": (2, operator.eq),
    **{
        f"\\If{name}{branches}": (1, test)
        for name, test in (("Boolean", TRUE.__eq__), ("NoValue", NO_VALUE.__eq__), ("Value", NO_VALUE.__ne__))
        for branches in ("TF", "T", "F")
    },
}


class Expander:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.stream = Stream()
        self.output: list[Token] = []
        self.macros: dict[str, Macro] = {}
        self.titles: dict[str, str] = {}
        self.switches = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": True}
        # For each open conditional, whether its test was understood.
        self.conditionals: list[bool] = []
        self.open_files: list[Path] = []
        self.packages: set[Path] = set()
        self.expanded = 0
        self.is_document = False
        self.commands: dict[str, Callable[[Token], object]] = {
            **dict.fromkeys(DEFINERS, self.define),
            **dict.fromkeys(_CHOICES, self.choose),
            **dict.fromkeys(["\\input", "\\include", "\\subfile", "\\import", "\\subimport"], self.include),
            **dict.fromkeys(["\\usepackage", "\\RequirePackage"], self.use_packages),
            **dict.fromkeys(["\\begin", "\\end"], self.environment),
            **dict.fromkeys(["\\else", "\\fi"], self.end_branch),
            _END_OF_FILE: lambda _: self.open_files.pop(),
            "\\endinput": lambda _: self.leave_file(),
            "\\let": self.let,
            "\\newif": lambda _: self.switches.setdefault(spell(self.stream.single()), False),
            "\\newtheorem": self.new_theorem,
            "\\ifthenelse": self.if_then_else,
            "\\expandafter": self.expand_after,
            "\\csname": self.build_name,
            "\\derivecomment": self.comment,
        }

    def run(self) -> list[Token]:
        self.enter(self.sources.main, None)
        while self.stream:
            self.step(self.stream.pop())
        return self.output

    def step(self, token: Token) -> None:
        text = token.text
        if text[0] not in "\\%":
            self.output.append(token)
        elif text in self.commands:
            self.commands[text](token)
        elif text in self.macros:
            self.expand(self.macros[text], token)
        elif _TESTS.match(text):
            self.begin_branch(token)
        elif (switch := re.fullmatch(r"\\(\w+)(true|false)", text)) and f"\\if{switch[1]}" in self.switches:
            self.switches[f"\\if{switch[1]}"] = switch[2] == "true"
        else:
            self.output.append(token._replace(text=text.removeprefix(_PRIMITIVE) or text))

    def expand(self, macro: Macro, call: Token) -> None:
        if call.depth > 8 and not all(self.conditionals):
            # The test that would end this recursion is not understood.
            self.output.append(call)
            return
        if call.depth > MAX_DEPTH:
            raise InputError(f"{call.place}: the macro {call.text} expands to itself without end")
        result = macro.apply(call, self.stream)
        self.expanded += len(result) + 1
        if self.expanded > MAX_EXPANDED:
            raise InputError(f"{call.place}: macros expand to more than {MAX_EXPANDED:,} tokens, at {call.text}")
        self.stream.push(result)

    def define(self, token: Token) -> None:
        for name, macro in DEFINERS[token.text](self.stream):
            if not ("rovide" in token.text and name in self.macros):
                self.assign(name, macro)

    def assign(self, name: str, macro: Macro) -> None:
        # LaTeX's internals, and a style's own way to set a heading or a proof, say nothing about the mathematics.
        if not is_structural(name) and not any("@" in text for text in (name, *(t.text for t in macro.body))):
            self.macros[name] = macro

    def let(self, token: Token) -> None:
        name = spell(self.stream.single())
        self.stream.accept("=")
        meaning = spell(self.stream.single())
        if meaning in ("\\relax", "\\undefined", ""):
            self.macros.pop(name, None)
        elif meaning in self.switches:
            self.switches[name] = self.switches[meaning]
        else:
            # The copy keeps today's meaning, even if the original is redefined in terms of it.
            frozen = _PRIMITIVE + meaning if meaning[0] == "\\" and meaning not in self.commands else meaning
            self.assign(name, self.macros.get(meaning) or Macro((token._replace(text=frozen),)))

    def new_theorem(self, _: Token) -> None:
        self.stream.accept("*")
        name = spell(self.stream.argument())
        self.stream.optional()
        self.titles[name] = spell(self.stream.argument())

    def environment(self, token: Token) -> None:
        argument = self.stream.argument()
        name = spell(argument)
        if macro := self.macros.get(token.text + name):
            self.expand(macro, token)
        elif name != "document":
            title = self.titles.get(name, "")
            self.output += [token, *braced([token._replace(text=title)] if block_kind(title) else argument, token)]
        elif token.text == "\\end":
            self.leave_file()
        elif len(self.open_files) == 1:
            self.is_document = True
            self.output.clear()

    def comment(self, token: Token) -> None:
        self.stream.push([token._replace(text=COMMENT), *self.stream.argument(), token._replace(text=END_COMMENT)])

    def include(self, token: Token) -> None:
        folder = spell(self.stream.argument()) if "import" in token.text else ""
        written = self.stream.argument() if self.stream.peek() == "{" else self.stream.until(" ", "\\par")
        name = spell(part for each in written for part in self.value(each)).strip('"')
        if path := self.sources.find(str(Path(folder, name)), ".tex", token.place):
            self.enter(path, token)

    def value(self, token: Token) -> tuple[Token, ...]:
        return self.macros[token.text].body if token.text in self.macros else (token,)

    def use_packages(self, token: Token) -> None:
        self.stream.optional()
        names = spell(self.stream.argument()).split(",")
        if names and (rest := ",".join(names[1:])):
            self.stream.push([token, *braced([token._replace(text=rest)], token)])
        if (path := self.sources.find(names[0].strip(), ".sty", token.place)) and path not in self.packages:
            self.packages.add(path)
            self.enter(path, token)

    def enter(self, path: Path, call: Token | None) -> None:
        if call and path.resolve() in self.open_files:
            loop = " -> ".join(each.name for each in (*self.open_files, path))
            raise InputError(f"{call.place}: the includes form a loop: {loop}")
        self.open_files.append(path.resolve())
        if tokens := self.sources.read(path):
            self.stream.push([*tokens, tokens[-1]._replace(text=_END_OF_FILE)])
        else:
            self.open_files.pop()

    def leave_file(self) -> None:
        while self.stream and self.stream.peek() != _END_OF_FILE:
            self.stream.pop()

    def build_name(self, token: Token) -> None:
        name = spell(part for each in self.stream.until("\\endcsname", _END_OF_FILE) for part in self.value(each))
        self.stream.push([token._replace(text="\\" + name)])

    def expand_after(self, _: Token) -> None:
        held = self.stream.single()
        if self.stream.peek() in (*self.macros, "\\csname", "\\else", "\\fi"):
            self.step(*self.stream.single())
        self.stream.push(held)

    def choose(self, token: Token) -> None:
        count, test = _CHOICES[token.text]
        written = token.text[len(token.text.rstrip("TF")) :]
        self.take_branch(test(*(spell(self.stream.argument()) for _ in range(count))), written or "TF")

    def take_branch(self, holds: bool, written: str = "TF") -> None:
        branches = {letter: self.stream.argument() for letter in written}
        self.stream.push(branches.get("T" if holds else "F", []))

    def if_then_else(self, token: Token) -> None:
        written = self.stream.argument()
        test = Stream(written)
        if test.accept("\\equal") or test.accept("\\isempty"):
            left, right = (spell(part for each in test.argument() for part in self.value(each)) for _ in range(2))
            self.take_branch(left == right)
        else:
            self.output.append(token)

    def begin_branch(self, token: Token) -> None:
        holds = self.test(token.text)
        self.conditionals.append(holds is not None)
        if holds is None:
            self.output.append(token)
        elif not holds and self.skip_branch() != "\\else":
            self.conditionals.pop()

    def test(self, name: str) -> bool | None:
        if name == "\\ifdefined":
            return spell(self.stream.single()) in self.macros
        if name == "\\ifx":
            left, right = (self.meaning(spell(self.stream.single())) for _ in range(2))
            return left == right
        if name == "\\ifnum":
            first, order, second = self.number(), spell(self.stream.single()), self.number()
            if first is not None and second is not None and order in _ORDERS:
                return _ORDERS[order](first, second)
        return self.switches.get(name)

    def meaning(self, name: str) -> str:
        return spell(self.macros[name].body) if name in self.macros else "" if name == "\\empty" else name

    def number(self) -> int | None:
        digits = self.meaning(spell(self.stream.single()))
        while self.stream and self.stream.pending[-1].text.isdecimal():
            digits += self.stream.pop().text
        return int(digits) if digits.isdecimal() and len(digits) < 12 else None

    def end_branch(self, token: Token) -> None:
        understood = bool(self.conditionals) and self.conditionals[-1]
        if not understood:
            self.output.append(token)
        elif token.text == "\\else":
            self.skip_branch()
        if self.conditionals and (understood or token.text == "\\fi"):
            self.conditionals.pop()

    def skip_branch(self) -> str:
        depth = 0
        while self.stream and self.stream.peek() != _END_OF_FILE:
            text = self.stream.pop().text
            if depth == 0 and text in ("\\else", "\\fi"):
                return text
            depth += bool(_TESTS.match(text) and text not in self.macros) - (text == "\\fi")
        return ""
