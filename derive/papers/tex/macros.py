"""The author's macros: reading a definition, and applying it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from derive.papers.tex.tokens import Place, Stream, Token, braced, spell, tokenize

Parameter = Callable[[Stream], list[Token]]
TRUE, FALSE, NO_VALUE = "\\BooleanTrue", "\\BooleanFalse", "\\NoValue"
# Before a command, it keeps LaTeX's own meaning whatever the paper makes of the name.
PRIMITIVE = "\\%"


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


def _flag(text: str) -> Parameter:
    return lambda stream: _written(TRUE if stream.accept(text) else FALSE)


def _size(stream: Stream) -> list[Token]:
    return stream.single() if stream.peek().lower() in ("\\big", "\\bigg") else []


def _between(opener: str, closer: str | None, default: list[Token]) -> Parameter:
    """With no closer, it is the one argument after the opener, as a script is."""

    def read(stream: Stream) -> list[Token]:
        if not stream.accept(opener):
            return default
        taken = stream.until(closer) if closer else stream.argument()
        while closer and sum((each.text == opener) - (each.text == closer) for each in taken) > 0 and stream:
            taken += [*_written(closer), *stream.until(closer)]
        return taken

    return read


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
        if letter not in _SPECIFIERS:
            return
        parameters += _SPECIFIERS[letter](pattern)
    yield name, Macro(tuple(body), tuple(parameters))


def _document_environment(stream: Stream) -> Definitions:
    found, end = list(_document_command(stream)), stream.argument()
    for name, begin in found:
        yield from ((f"\\begin{name}", begin), (f"\\end{name}", Macro(tuple(end))))


def _body_environment(stream: Stream) -> Definitions:
    """That of the package environ, which has `\\BODY` in the place of its text."""
    for name, macro in _command(stream):
        if any(token.text == "\\BODY" for token in macro.body):
            last = _written(f"#{len(macro.parameters) + 1}")
            body = (each for token in macro.body for each in (last if token.text == "\\BODY" else [token]))
            text = partial(Stream.environment, name=name)
            yield f"\\begin{name}", Macro((*body, *_written(f"\\end{{{name}}}")), (*macro.parameters, text))
            yield f"\\end{name}", Macro(())


def _alphabet(stream: Stream) -> Definitions:
    name, _, family, series, _ = (_name(stream) for _ in range(5))
    fonts = {"bb": "bb", "dsrom": "bb", "-ds": "bb", "cmsy": "cal", "pzc": "cal", "rsfs": "cal", "cal": "cal"}
    font = next((font for part, font in fonts.items() if part in family), "bf" if series.startswith("b") else None)
    if font:
        yield name, Macro((Token(f"{PRIMITIVE}\\math{font}", Place("", 0)),))


def _operator(stream: Stream) -> Definitions:
    name, (command,) = _name(stream), _written("\\operatorname")
    yield name, Macro((command, *braced(stream.argument(), command)))


def _paired(stream: Stream, with_body: bool = False, with_ends: bool = False) -> Definitions:
    name = _name(stream)
    first, *others = (_latex_parameters(stream) if with_body else ()) or (Stream.argument,)
    before, left, right, after = (stream.argument() if taken else [] for taken in (with_ends, True, True, with_ends))
    body = stream.argument() if with_body else _written("#1")

    def after_size(stream: Stream) -> list[Token]:
        stream.accept("*")
        stream.optional()
        return first(stream)

    inside = (*_written("\\left"), *left, *_written("\\begingroup"), *body, *_written("\\endgroup\\right"), *right)
    yield name, Macro((*before, *inside, *after), (after_size, *others))


def _next(pattern: Stream) -> str:
    return spell(pattern.single())


_MISSING = _written(NO_VALUE)
# The kinds of parameter of xparse. `z`, a size such as `\big`, is for the packages that take one.
_SPECIFIERS: dict[str, Callable[[Stream], list[Parameter]]] = {
    **dict.fromkeys("+!", lambda _: []),
    **dict.fromkeys("dr", lambda pattern: [_between(_next(pattern), _next(pattern), _MISSING)]),
    **dict.fromkeys("DR", lambda pattern: [_between(_next(pattern), _next(pattern), pattern.argument())]),
    "m": lambda _: [Stream.argument],
    "o": lambda _: [_optional(_MISSING)],
    "O": lambda pattern: [_optional(pattern.argument())],
    "s": lambda _: [_flag("*")],
    "t": lambda pattern: [_flag(spell(pattern.argument()))],
    "g": lambda _: [_group],
    "u": lambda pattern: [_delimited([spell(pattern.argument())])],
    "e": lambda pattern: [_between(each.text, None, _MISSING) for each in pattern.argument() if each.text != " "],
    "z": lambda _: [_size],
}


DEFINERS: dict[str, Callable[[Stream], Definitions]] = {
    **dict.fromkeys(["\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"], _command),
    **dict.fromkeys(["\\newrobustcmd", "\\renewrobustcmd", "\\providerobustcmd"], _command),
    **dict.fromkeys(["\\newenvironment", "\\renewenvironment"], _environment),
    **dict.fromkeys(["\\def", "\\gdef", "\\edef", "\\xdef"], _def),
    **dict.fromkeys([f"\\{verb}DocumentCommand" for verb in ("New", "Renew", "Declare", "Provide")], _document_command),
    **dict.fromkeys([f"\\{verb}DocumentEnvironment" for verb in ("New", "Renew", "Declare")], _document_environment),
    "\\NewEnviron": _body_environment,
    "\\DeclareMathAlphabet": _alphabet,
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _paired,
    "\\DeclarePairedDelimiterX": lambda stream: _paired(stream, with_body=True),
    "\\DeclarePairedDelimiterXPP": lambda stream: _paired(stream, with_body=True, with_ends=True),
}
