"""The author's macros: reading a definition, and applying it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive.papers.tex.tokens import Stream, Token, braced, spell, tokenize

Parameter = Callable[[Stream], list[Token]]
TRUE, FALSE, NO_VALUE = "\\BooleanTrue", "\\BooleanFalse", "\\NoValue"


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()

    def apply(self, call: Token, stream: Stream) -> list[Token]:
        """The body takes the place of the call, and the arguments keep their own."""
        arguments = [parameter(stream) for parameter in self.parameters]
        result: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)
                if token.text in "123456789" and int(token.text) <= len(arguments):
                    result += arguments[int(token.text) - 1]
                    continue
            result.append(Token(token.text, call.place, call.depth + 1))
        return result


Definitions = Iterator[tuple[str, Macro]]


def _written(text: str) -> list[Token]:
    return tokenize(text, "")


def _optional(default: list[Token]) -> Parameter:
    def read(stream: Stream) -> list[Token]:
        given = stream.optional()
        return default if given is None else given

    return read


def _star(stream: Stream) -> list[Token]:
    return _written(TRUE if stream.accept("*") else FALSE)


def _group(stream: Stream) -> list[Token]:
    return stream.argument() if stream.peek() == "{" else _written(NO_VALUE)


def _delimited(ends: list[str]) -> Parameter:
    def read(stream: Stream) -> list[Token]:
        taken = stream.until(ends[0]) if ends else stream.argument()
        for end in ends[1:]:
            stream.accept(end)
        return taken

    return read


def _name(stream: Stream) -> str:
    stream.accept("*")
    return spell(stream.argument())


def _latex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = spell(stream.optional() or [])
    parameters: list[Parameter] = [Stream.argument] * (int(count) if count in set("123456789") else 0)
    if (default := stream.optional()) is not None:
        parameters[:1] = [_optional(default)]
    return tuple(parameters)


def _command(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _latex_parameters(stream)
    yield name, Macro(tuple(stream.argument()), parameters)


def _environment(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _latex_parameters(stream)
    begin, end = stream.argument(), stream.argument()
    yield f"\\begin{name}", Macro(tuple(begin), parameters)
    yield f"\\end{name}", Macro(tuple(end))


def _def(stream: Stream) -> Definitions:
    name = spell(stream.single())
    before, *pattern = " ".join(token.text for token in stream.until("{")).split("#")
    parameters = [_delimited(part.split()[1:]) for part in pattern]
    if parameters and before.split():
        opening, first = _delimited(before.split()), parameters[0]
        parameters[0] = lambda stream: opening(stream) + first(stream)
    yield name, Macro(tuple(stream.until("}")), tuple(parameters))


def _document_command(stream: Stream) -> Definitions:
    name, pattern, body = _name(stream), Stream(stream.argument()), stream.argument()
    parameters: list[Parameter] = []
    while letter := spell(pattern.single()):
        if letter not in "mosOg":
            return
        default = pattern.argument() if letter == "O" else _written(NO_VALUE)
        parameters.append({"m": Stream.argument, "s": _star, "g": _group}.get(letter) or _optional(default))
    yield name, Macro(tuple(body), tuple(parameters))


def _operator(stream: Stream) -> Definitions:
    name, (command,) = _name(stream), _written("\\operatorname")
    yield name, Macro((command, *braced(stream.argument(), command)))


def _paired(stream: Stream, with_body: bool = False) -> Definitions:
    name = _name(stream)
    first, *others = (_latex_parameters(stream) if with_body else ()) or (Stream.argument,)
    left, right = stream.argument(), stream.argument()
    body = stream.argument() if with_body else _written("#1")

    def after_size(stream: Stream) -> list[Token]:
        stream.accept("*")
        stream.optional()
        return first(stream)

    yield name, Macro((*_written("\\left"), *left, *body, *_written("\\right"), *right), (after_size, *others))


DEFINERS: dict[str, Callable[[Stream], Definitions]] = {
    **dict.fromkeys(["\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"], _command),
    **dict.fromkeys(["\\newrobustcmd", "\\renewrobustcmd", "\\providerobustcmd"], _command),
    **dict.fromkeys(["\\newenvironment", "\\renewenvironment"], _environment),
    **dict.fromkeys(["\\def", "\\gdef", "\\edef", "\\xdef"], _def),
    **dict.fromkeys([f"\\{verb}DocumentCommand" for verb in ("New", "Renew", "Declare", "Provide")], _document_command),
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _paired,
    "\\DeclarePairedDelimiterX": lambda stream: _paired(stream, with_body=True),
}
