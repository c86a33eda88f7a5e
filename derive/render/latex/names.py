r"""The notation that a name suggests: `Rhat` is \widehat R, `jstar` is j^*, `R_min` is R_{\min}."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.render.latex.text import LETTERS, escape

_WORDS = {name: f"\\{name}" for name in LETTERS.values()} | {char: f"\\{name}" for char, name in LETTERS.items()}
_WORDS |= {"eps": r"\varepsilon", "lam": r"\lambda", "lamda": r"\lambda", "lmbda": r"\lambda", "Lam": r"\Lambda"}
# Each accent over a small letter, and over a capital.
_ACCENTS = {"hat": ("hat", "widehat"), "bar": ("bar", "overline"), "tilde": ("tilde", "widetilde")}
_MARKS = {"star": "*", "prime": r"\prime", "plus": "+", "minus": "-"}
_DOTLESS = {"i": r"\imath", "j": r"\jmath"}
_OPERATORS = ("min", "max", "sup", "inf")
_DECORATED = re.compile(rf"(.+?)_?({'|'.join([*_ACCENTS, *_MARKS, *_OPERATORS])}|[0-9]+)")


@dataclass(frozen=True)
class Name:
    """A symbol with its scripts apart, so that indices can join them."""

    base: str
    below: tuple[str, ...] = ()
    above: str = ""

    def written(self, indices: Sequence[str] = ()) -> str:
        below = ",".join((*self.below, *indices))
        return self.base + (script("_", below) if below else "") + (script("^", self.above) if self.above else "")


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
