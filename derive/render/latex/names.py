r"""The notation that a name suggests: `Rhat` is \widehat R, `jstar` is j^*, `R_min` is R_{\min}."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from derive.render.latex.layout import bracket
from derive.render.latex.text import LETTERS, escape
from derive.terms import SET, Bind, InputError, Sym, Term, op, subterms

_WORDS = {name: f"\\{name}" for name in LETTERS.values()} | {char: f"\\{name}" for char, name in LETTERS.items()}
_WORDS |= {"eps": r"\varepsilon", "lam": r"\lambda", "lamda": r"\lambda", "lmbda": r"\lambda", "Lam": r"\Lambda"}
# Each accent over a small letter, and over a capital.
_ACCENTS = {"hat": ("hat", "widehat"), "bar": ("bar", "overline"), "tilde": ("tilde", "widetilde")}
_MARKS = {"star": "*", "prime": r"\prime", "plus": "+", "minus": "-"}
_DOTLESS = {"i": r"\imath", "j": r"\jmath"}
_OPERATORS = ("min", "max", "sup", "inf")
_RESERVED = {rf"\{font}{{{word}}}" for font in ("operatorname", "mathrm") for word in ("Var", "log", "exp", "tr")}
_DECORATED = re.compile(rf"(.+?)_?({'|'.join([*_ACCENTS, *_MARKS, *_OPERATORS])}|[0-9]+)")
_GROUP = re.compile(r"[_^]?\s*\{[^{}]*\}|\([^()]*\)|\[[^][]*\]|\\?\|[^|]*\||\\l(vert|Vert|floor|ceil|angle)\b.*?\\r\1")
_ORNAMENT = re.compile(
    r"[_^]\s*(\\[a-zA-Z]+|.)|'|\\(left|right|[bB]igg?[lr]?|(wide)?(hat|tilde)|bar|(over|under)line|check|d?dot|vec|bm"
    r"|math(bb|bf|cal|frak|it|rm|scr|sf)|boldsymbol)(?![a-zA-Z])"
)
_ONE_SYMBOL = re.compile(r"\\[a-zA-Z]*|[a-zA-Z]*|[0-9]*|.")


@dataclass(frozen=True)
class Name:
    """A symbol with its scripts apart, so that indices can join them."""

    base: str
    below: tuple[str, ...] = ()
    above: str = ""

    def written(self, indices: Sequence[str] = ()) -> str:
        below = ",".join((*self.below, *indices))
        return self.base + (script("_", below) if below else "") + (script("^", self.above) if self.above else "")


class Notation:
    """The names of one text: as the user chose, or else as they suggest."""

    def __init__(self, terms: Iterable[Term], notation: Mapping[str, str]) -> None:
        parts = [part for term in terms for part in subterms(term)]
        bound = [part.var for part in parts if isinstance(part, Bind)]
        symbols = [*(part for part in parts if isinstance(part, Sym)), *bound]
        self.reserved = {*_RESERVED, *[r"\pi"] * (op("pi") in parts)}
        self.notation, self.names = notation, dict[str, Name]()
        symbols = sorted(dict.fromkeys(symbols), key=lambda symbol: not notation.get(symbol.name))
        self.bound = {notation.get(var.name) or suggested(var.name).written() for var in bound}
        self.families = [
            Name(notation[symbol.name]) if notation.get(symbol.name) else suggested(symbol.name, True)
            for symbol in symbols
            if set(symbol.type.shape) - {"reals"}
        ]
        for symbol in symbols:
            self.name(symbol)
        indices = [self.name(symbol).written() for symbol in symbols if symbol.type.kind == "int"]
        members = {re.sub("[{}]", "", family.written([index])) for family in self.families for index in indices}
        if clash := next((s for s in symbols if re.sub("[{}]", "", notation.get(s.name, "")) in members), None):
            raise InputError(f"{clash} would be set as {notation[clash.name]}, like a member of a family: change that")

    def name(self, symbol: Sym) -> Name:
        if symbol.name in self.names:
            return self.names[symbol.name]
        taken = {name.written(): owner for owner, name in self.names.items()}
        if chosen := self.notation.get(symbol.name):
            if (found := Name(chosen)).written() in taken:
                raise InputError(
                    f"{taken[chosen]} and {symbol} would both be set as {chosen}: change the notation of one"
                )
        elif symbol.type == SET and re.fullmatch("[A-Z]", symbol.name):
            found = Name(rf"\mathcal{{{symbol.name}}}")
        else:
            found = self.unmistakable(symbol)
        # `eps` and `ε`, or `x1` and `x_1`, are two symbols and must not look like one.
        while found.written() in taken or (found.written() in self.reserved and not chosen):
            found = replace(found, above=found.above + r"\prime")
        return self.names.setdefault(symbol.name, found)

    def unmistakable(self, symbol: Sym) -> Name:
        """A label must not pass for an index: `x1` beside the family `x`, or `c_i` under a sum over `i`."""
        found = suggested(symbol.name, bool(symbol.type.shape))
        labels = [label for label in found.below if label.removeprefix("\\") not in _OPERATORS]
        if self.bound.intersection(labels):
            return Name(rf"\textup{{{escape(symbol.name)}}}")
        for family in self.families:
            if (family.base, family.above) == (found.base, found.above) and len(family.below) < len(labels):
                return Name(found.base, above=f"{found.above}({','.join(found.below)})")
        return found

    def member(self, symbol: Sym, indices: list[str]) -> str:
        """A symbol with its indices or arguments."""
        name = self.name(symbol)
        if "#" in name.base and symbol.name in self.notation:
            filled = [*indices, *[r"\cdot"] * 9]
            return re.sub(r"#([1-9])", lambda place: _filled_in(place, filled[int(place[1]) - 1]), name.base)
        axes = list(zip(symbol.type.shape, indices, strict=False))
        below, arguments = ([index for axis, index in axes if (axis == "reals") == real] for real in (False, True))
        if below and "_" in name.base and symbol.name in self.notation:
            name = Name(f"{{{name.base}}}")
        return name.written(below) + (bracket(", ".join(arguments), display=False) if arguments else "")


def _filled_in(place: re.Match[str], index: str) -> str:
    """A compound index gets brackets, unless its place is a whole script or argument, as in `h_#1` and `f(#1, x)`."""
    before, after = place.string[: place.start()].rstrip(), place.string[place.end() :].lstrip()
    is_alone = before.endswith(("_", "^")) or (before.endswith((*"{([,;",)) and after.startswith((*"})],;", r"\right")))
    joins_digits = index.isdigit() and (before[-1:].isdigit() or after[:1].isdigit() or after.startswith("#"))
    return f"{{{index}}}" if is_alone or not (is_compound(index) or joins_digits) else f"{{({index})}}"


def is_compound(tex: str) -> bool:
    """Whether a notation is a sum, a product or a quotient, as `1-p` and `2n` are, rather than one symbol."""
    while (shorter := _GROUP.sub("", tex)) != tex:
        tex = shorter
    return not _ONE_SYMBOL.fullmatch(_ORNAMENT.sub("", tex).strip())


def script(sign: str, tex: str) -> str:
    return sign + (tex if len(tex) == 1 else f"{{{tex}}}")


def suggested(name: str, takes_indices: bool = False) -> Name:
    """The notation for a name. One that suggests none is set upright, as a word."""
    if found := _letter(name):
        return found
    stem, _, suffix = name.partition("_")
    if name.isascii() and name.isalnum():
        return Name(rf"\operatorname{{{name}}}" if takes_indices else rf"\mathrm{{{name}}}")
    if stem.isascii() and stem.isalpha() and (suffix in _OPERATORS or suffix.isdigit() or suffix in _WORDS):
        return replace(suggested(stem, takes_indices), below=(_label(suffix),))
    return Name(rf"\textup{{{escape(name)}}}")


def _letter(name: str) -> Name | None:
    if name in _WORDS or (len(name) == 1 and name.isascii() and name.isalpha()):
        return Name(_WORDS.get(name, name))
    if len(name) > 40:
        return None
    if name.endswith("_") and (inner := _letter(name[:-1])):
        return replace(inner, above=inner.above + r"\prime")
    if (parts := _DECORATED.fullmatch(name)) and (inner := _letter(parts[1])):
        return _decorate(inner, parts[2])
    stem, _, suffix = name.rpartition("_")
    if suffix and (inner := _letter(stem)):
        return replace(inner, below=(*inner.below, _label(suffix)))
    return None


def _decorate(name: Name, decoration: str) -> Name:
    if decoration in _MARKS:
        return replace(name, above=name.above + _MARKS[decoration])
    if decoration not in _ACCENTS:
        return replace(name, below=(*name.below, _label(decoration)))
    base = _DOTLESS.get(name.base, name.base)
    accent = _ACCENTS[decoration][base.lstrip("\\")[0].isupper()]
    if len(base) == 1:
        return replace(name, base=f"\\{accent} {base}")
    return replace(name, base=f"\\{accent}{base}" if re.fullmatch(r"\\[a-z]+", base) else f"\\{accent}{{{base}}}")


def _label(word: str) -> str:
    if word in _OPERATORS:
        return f"\\{word}"
    return word if word.isascii() and word.isdigit() else suggested(word).written()
