"""Expands macros, conditionals and includes. TeX is never run: what is not known here is passed on as it is."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from derive.papers.tex.blocks import block_kind, is_structural
from derive.papers.tex.conditionals import TexTests, toggle
from derive.papers.tex.definitions import Binding, MacroTable
from derive.papers.tex.macros import DEFINERS, PRIMITIVE, Macro
from derive.papers.tex.packages import macros_of
from derive.papers.tex.sources import MARKDOWN, Sources
from derive.papers.tex.tokens import COMMENT, END_COMMENT, Stream, Token, braced, spell
from derive.terms import InputError

MAX_DEPTH = 400
MAX_EXPANDED = 1_000_000
_END_OF_FILE, _END_OF_ENVIRONMENT, _END_OF_CHOICE = "%eof", "%endgroup", "%fi"
_OPENS = {"{": "{", "\\bgroup": "{", "\\begingroup": "\\begingroup", "\\[": "\\[", "\\(": "\\("}
_CLOSES = {"}": "{", "\\egroup": "{", "\\endgroup": "\\begingroup", "\\]": "\\[", "\\)": "\\("}
_UNKNOWN_CHOICE = re.compile(r"\\(@?if(?!f$)|If)[\w@]+")
# A verb, and the kind of switch that it makes or sets.
_SETS_SWITCH = re.compile(r"\\(new|provide|set)(toggle|bool|boolean)|\\(toggle|bool)(true|false)")
_LOOP = re.compile(r"(\\\w+?)in\{([A-Za-z]|[1-9]?\d),(?:(\w+),)?\.\.\.,([A-Za-z]|[1-9]?\d)\}")
_COUNTED = [*ascii_uppercase, *ascii_lowercase, *map(str, range(100))]
_ARGUMENTS = dict.fromkeys(("\\frac", "\\dfrac", "\\tfrac", "\\binom"), 2) | {"\\sqrt": 1}
_EXPANDABLE = ("\\else", "\\or", "\\fi", "\\unless", "\\csname", "\\expandafter", _END_OF_CHOICE)


class Expander:
    def __init__(self, sources: Sources, built_in: Collection[str] = ()) -> None:
        self.sources = sources
        self.stream = Stream()
        self.output: list[Token] = []
        self.table = MacroTable(built_in)
        self.tests = TexTests(self.table)
        self.titles: dict[str, str] = {}
        self.excluded: set[str] = set()
        # For each open conditional, whether its test was understood.
        self.conditionals: list[bool] = []
        self.open_files: list[Path] = []
        self.packages: set[Path] = set()
        self.at_begin_document: list[Token] = []
        self.expanded = 0
        self.is_document = False
        self.is_global = False
        self.commands: dict[str, Callable[[Token], object]] = {
            **dict.fromkeys(DEFINERS, self.define),
            **dict.fromkeys(self.tests.choices, self.choose),
            **dict.fromkeys(["\\input", "\\include", "\\subfile", "\\import", "\\subimport"], self.include),
            **dict.fromkeys(["\\usepackage", "\\RequirePackage"], self.use_packages),
            **dict.fromkeys(["\\begin", "\\end"], self.environment),
            **dict.fromkeys(["\\else", "\\or", "\\fi"], self.end_branch),
            **dict.fromkeys(["\\let", "\\LetLtxMacro", "\\NewCommandCopy", "\\RenewCommandCopy"], self.let),
            **dict.fromkeys([*_OPENS, *_CLOSES, "$"], self.group),
            _END_OF_FILE: lambda _: self.open_files.pop(),
            _END_OF_ENVIRONMENT: lambda _: self.table.close("\\begin"),
            _END_OF_CHOICE: lambda _: self.conditionals and self.conditionals.pop(),
            "\\endinput": lambda _: self.leave_file(),
            "\\global": lambda _: setattr(self, "is_global", True),
            "\\newif": lambda _: self.table.bind(spell(self.stream.single()), False, everywhere=True),
            "\\unless": self.unless,
            "\\ifcase": self.if_case,
            **dict.fromkeys(
                ["\\newtheorem", "\\spnewtheorem", "\\newmdtheoremenv", "\\newtheoremrep"], self.new_theorem
            ),
            "\\declaretheorem": self.declare_theorem,
            "\\excludecomment": lambda _: self.excluded.add(spell(self.stream.argument())),
            "\\AtBeginDocument": lambda _: self.at_begin_document.extend(self.stream.argument()),
            "\\expandafter": self.expand_after,
            "\\csname": self.build_name,
            "\\foreach": self.for_each,
            "\\csdef": self.define_by_name,
            "\\derivecomment": self.comment,
        }

    def run(self) -> list[Token]:
        self.enter(self.sources.main, None)
        while self.stream:
            self.step(self.stream.pop())
        return self.output

    def step(self, token: Token) -> None:
        text = token.text
        if text in self.commands:
            self.commands[text](token)
        elif text[0] != "\\":
            self.output.append(token)
        elif macro := self.table.macro(text):
            self.expand(macro, token)
        elif text.removeprefix(PRIMITIVE) in _ARGUMENTS:
            self.keep_arguments_whole(token._replace(text=text.removeprefix(PRIMITIVE)))
        elif self.tests.ends_with_fi(text, self.stream.peek()):
            self.begin_branch(token)
        elif _UNKNOWN_CHOICE.fullmatch(text):
            self.take_every_branch(token, 4)
        elif found := _SETS_SWITCH.fullmatch(text):
            self.set_switch(token, found[1] or found[4], found[2] or found[3])
        elif (found := re.fullmatch(r"\\(\w+)(true|false)", text)) and f"\\if{found[1]}" in self.table.bindings:
            self.assign(f"\\if{found[1]}", found[2] == "true", token)
        else:
            self.is_global &= text in ("\\long", "\\protected")
            self.output.append(token._replace(text=text.removeprefix(PRIMITIVE) or text))

    def keep_arguments_whole(self, token: Token) -> None:
        """In `\\frac\\a\\b`, each macro is taken as an argument before it is expanded."""
        self.output.append(token)
        taken: list[Token] = []
        for _ in range(_ARGUMENTS[token.text]):
            macro = self.table.macro(following := self.stream.peek())
            if following != "{" and not following.isalnum() and (not macro or macro.parameters):
                break
            taken += braced(self.stream.argument(), token)
        self.stream.push(taken)

    def group(self, token: Token) -> None:
        opener = token.text
        if opener == "$" and self.table.is_open("$") and self.output and self.output[-1].text == "$":
            # A formula that held only definitions must not turn into the start of a display.
            self.output.append(token._replace(text=" "))
        self.output.append(token)
        if opener == "$" and not self.table.is_open("$") and self.stream and self.stream.pending[-1].text == "$":
            opener = "$$"
            self.output.append(self.stream.pop())
        if opener in _CLOSES or (opener[0] == "$" and self.table.is_open(opener)):
            self.table.close(_CLOSES.get(opener, opener))
        else:
            self.table.open(_OPENS.get(opener, opener))

    def expand(self, macro: Macro, call: Token) -> None:
        if call.depth > 8 and not all(self.conditionals):
            # The test that would end this recursion is not understood.
            self.output.append(call)
            return
        if call.depth > MAX_DEPTH // 4 and macro.body[:1] and macro.body[0].place.file.endswith(".sty"):
            # A package may use parts of TeX that are not modelled here, and it is not the author's to mend.
            self.sources.warnings.append((call.place, f"a package's macro {call.text} does not end, so it is not read"))
            self.table.bind(call.text, None, everywhere=True)
            return
        if call.depth > MAX_DEPTH:
            raise InputError(f"{call.place}: the macro {call.text} expands to itself without end")
        result = macro.apply(call, self.stream)
        self.expanded += len(result) + 1
        if self.expanded > MAX_EXPANDED:
            raise InputError(f"{call.place}: macros expand to more than {MAX_EXPANDED:,} tokens, at {call.text}")
        self.stream.push(result)

    def define(self, token: Token) -> None:
        everywhere = self.is_global or token.text in ("\\gdef", "\\xdef")
        for name, macro in DEFINERS[token.text](self.stream):
            if token.text in ("\\edef", "\\xdef"):
                macro = Macro(self.expand_now(macro.body), macro.parameters)
            if not ("rovide" in token.text and self.table.is_defined(name)):
                self.is_global = everywhere
                self.assign(name, macro, token)
        self.is_global = False

    def expand_now(self, body: tuple[Token, ...]) -> tuple[Token, ...]:
        outer = self.stream, self.output
        self.stream, self.output = Stream([token for token in body if token.text != _END_OF_FILE]), []
        while self.stream:
            text = (token := self.stream.pop()).text
            if text in ("\\noexpand", "\\unexpanded"):
                self.output += self.stream.argument()
            elif self.table.macro(text) or text in _EXPANDABLE or text.startswith("\\if"):
                self.step(token)
            else:
                self.output.append(token)
        expanded = tuple(self.output)
        self.stream, self.output = outer
        return expanded

    def assign(self, name: str, binding: Binding, at: Token) -> None:
        # In a browser, a definition outlasts the formula that holds it.
        everywhere, self.is_global = self.is_global or self.sources.main.suffix.lower() in MARKDOWN, False
        body = binding.body if isinstance(binding, Macro) else ()
        # LaTeX's internals, and a style's own way to set a heading or a proof, say nothing about the mathematics.
        looks_ahead = bool(body) and body[0].text in ("\\@ifstar", "\\@ifnextchar")
        if is_structural(name) or (not looks_ahead and any("@" in token.text for token in body)):
            return
        if all(self.conditionals):
            self.table.bind(name, binding, everywhere)
        else:
            self.table.bind_perhaps(name, binding, at)

    def let(self, token: Token) -> None:
        take = self.stream.single if token.text == "\\let" else self.stream.argument
        name = spell(take())
        self.stream.accept("=")
        meaning = spell(take())
        binding = self.table.bindings.get(meaning, self.table.usual.get(meaning))
        if binding is None and meaning not in ("\\relax", "\\undefined", "\\@undefined", ""):
            # The copy keeps today's meaning, even if the original is redefined in terms of it.
            frozen = PRIMITIVE + meaning if meaning[0] == "\\" and meaning not in self.commands else meaning
            binding = Macro((token._replace(text=frozen),))
        self.assign(name, binding, token)

    def set_switch(self, token: Token, verb: str, kind: str) -> None:
        written = spell(self.stream.argument())
        name = toggle(written) if kind == "toggle" else f"\\if{written}"
        state = spell(self.stream.argument()).lower() if verb == "set" else verb
        if verb != "provide" or name not in self.table.bindings:
            self.assign(name, state == "true", token)

    def new_theorem(self, _: Token) -> None:
        self.stream.accept("*")
        self.stream.optional()
        name = spell(self.stream.argument())
        self.stream.optional()
        self.titles[name] = spell(self.stream.argument())

    def declare_theorem(self, _: Token) -> None:
        before, name, after = self.stream.optional(), spell(self.stream.argument()), self.stream.optional()
        if title := re.search(r"\b(?:name|title) *= *\{?(\w+)", spell(before or after or [])):
            self.titles[name] = title[1]

    def environment(self, token: Token) -> None:
        argument = self.stream.argument()
        name = spell(argument)
        if name == "document":
            self.document(token)
            return
        if token.text == "\\end":
            self.stream.push([token._replace(text=_END_OF_ENVIRONMENT)])
        elif name in self.excluded:
            self.stream.push([each for each in self.stream.environment(name) if each.text == _END_OF_FILE])
            return
        else:
            self.table.open("\\begin")
        if macro := self.table.macro(token.text + name):
            self.expand(macro, token)
        else:
            title = self.titles.get(name, "")
            self.output += [token, *braced([token._replace(text=title)] if block_kind(title) else argument, token)]

    def document(self, token: Token) -> None:
        if token.text == "\\end":
            self.leave_file()
        elif len(self.open_files) == 1:
            self.is_document = True
            self.output.clear()
            self.stream.push(self.at_begin_document)
            self.at_begin_document = []

    def comment(self, token: Token) -> None:
        self.stream.push([token._replace(text=COMMENT), *self.stream.argument(), token._replace(text=END_COMMENT)])

    def include(self, token: Token) -> None:
        folder = spell(self.stream.argument()) if "import" in token.text else ""
        written = self.stream.argument() if self.stream.peek() == "{" else self.stream.until(" ", "\\par")
        name = self.tests.expanded(written).strip('"')
        if path := self.sources.find(str(Path(folder, name)), ".tex", token.place):
            self.enter(path, token)

    def use_packages(self, token: Token) -> None:
        self.stream.optional()
        names = spell(self.stream.argument()).split(",")
        if names and (rest := ",".join(names[1:])):
            self.stream.push([token, *braced([token._replace(text=rest)], token)])
        if (path := self.sources.find(names[0].strip(), ".sty", token.place)) and path not in self.packages:
            self.packages.add(path)
            self.enter(path, token)
        elif not path and names[0].strip():
            self.table.usual |= macros_of(names[0].strip())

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
        name = self.tests.expanded(self.stream.until("\\endcsname", _END_OF_FILE))
        self.stream.push([token._replace(text="\\" + name)])

    def define_by_name(self, token: Token) -> None:
        name = self.tests.expanded(self.stream.argument())
        self.stream.push([token._replace(text="\\def"), token._replace(text="\\" + name)])

    def for_each(self, token: Token) -> None:
        """Only a loop through letters or numbers in steps of one, as in `\\foreach \\x in {A,...,Z}`."""
        found = _LOOP.match(spell(self.stream.pending[:-24:-1]).replace(" ", ""))
        values = _COUNTED[_COUNTED.index(found[2]) : _COUNTED.index(found[4]) + 1] if found else []
        if not found or not values or (found[3] and [found[3]] != values[1:2]):
            self.output.append(token)
            return
        self.stream.until("{")
        self.stream.until("}")
        body = self.stream.argument()
        for value in reversed(values):
            self.expand(Macro(tuple(e._replace(text=value) if e.text == found[1] else e for e in body)), token)

    def expand_after(self, _: Token) -> None:
        held = self.stream.single()
        if (following := self.stream.peek()) in _EXPANDABLE or self.table.macro(following):
            self.step(*self.stream.single())
        self.stream.push(held)

    def choose(self, token: Token) -> None:
        written = token.text[len(token.text.rstrip("TF")) :] or "TF"
        holds = self.tests.choose(token.text, self.stream)
        if holds is None:
            self.take_every_branch(token, len(written))
        else:
            branches = {letter: self.stream.argument() for letter in written}
            self.stream.push(branches.get("T" if holds else "F", []))

    def take_every_branch(self, token: Token, most: int) -> None:
        """The command stays, so that a formula which holds it is unread."""
        branches: list[Token] = []
        for _ in range(most):
            branches += braced(self.stream.argument(), token) if self.stream.peek() == "{" else []
        self.output.append(token)
        self.conditionals.append(False)
        self.stream.push([*branches, token._replace(text=_END_OF_CHOICE)])

    def begin_branch(self, token: Token, negated: bool = False) -> None:
        holds = self.tests.primitive(token.text, self.stream)
        self.conditionals.append(holds is not None)
        if holds is None:
            self.output.append(token)
        elif holds == negated and (end := self.skip_to("\\else", "\\fi")) != "\\else":
            self.conditionals.pop()
            if not end and not token.place.file.endswith(".sty"):
                self.sources.warnings.append(
                    (token.place, f"{token.text} has no \\fi, so the rest of the file is not read")
                )

    def unless(self, _: Token) -> None:
        for test in self.stream.single():
            self.begin_branch(test, negated=True)

    def if_case(self, token: Token) -> None:
        number = self.tests.number(self.stream)
        self.conditionals.append(number is not None)
        self.output += [token] * (number is None)
        for _ in range(number or 0):
            if (end := self.skip_to("\\or", "\\else", "\\fi")) != "\\or":
                self.conditionals[-1:] = [True] * (end == "\\else")
                return

    def end_branch(self, token: Token) -> None:
        understood = bool(self.conditionals) and self.conditionals[-1]
        if not understood:
            self.output.append(token)
        elif token.text != "\\fi":
            self.skip_to("\\fi")
        if self.conditionals and (understood or token.text == "\\fi"):
            self.conditionals.pop()

    def skip_to(self, *ends: str) -> str:
        depth = 0
        while self.stream and self.stream.peek() != _END_OF_FILE:
            text = self.stream.pop().text
            if depth == 0 and text in ends:
                return text
            if text == "\\newif":
                self.stream.single()
            depth += self.tests.ends_with_fi(text, self.stream.peek()) - (text == "\\fi")
        return ""
