"""Reads the types of names, such as `real[n,M]` and `random index[M]`."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Mapping
from typing import Literal

from derive.terms.errors import InputError
from derive.terms.spelling import check_scripts
from derive.terms.tree import INT, REAL, SET, Axis, Sym, Term, Type, num

_TYPE = re.compile(r"(random)?\s*(?:(real|int)|index\s*\[([^\[\],]+)\])?\s*(?:\[([^\[\]]+)\])?")
_EXAMPLES = "real, int, real[M], int[M], index[M], random, random[n,M], random index[M], real[naturals], set"


def declare(let: Mapping[str, str]) -> dict[str, Sym]:
    """The symbols that `let` declares, with the sizes that their types mention."""
    sizes: dict[str, Sym] = {}
    symbols: dict[str, Sym] = {}
    for written, text in let.items():
        name = _name(written)
        symbols[name] = Sym(name, _type(name, text, sizes))
    for name in sizes:
        if name in symbols and symbols[name].type not in (INT, REAL):
            raise InputError(f"{name} is used as a size, so it must be an int")
    return symbols | sizes


def _name(text: str) -> str:
    # Python's parser normalises the names in a claim in this way.
    check_scripts(text)
    name = unicodedata.normalize("NFKC", text.strip())
    if not name.isidentifier() or keyword.iskeyword(name):
        raise InputError(f"{text!r} cannot be a name")
    return name


def _type(name: str, text: str, sizes: dict[str, Sym]) -> Type:
    def size(written: str) -> Term:
        if re.fullmatch(r"\s*[1-9][0-9]{0,17}\s*", written):
            return num(int(written))
        if not written.strip().isidentifier():
            raise InputError(f"the type of {name}: a size is a name or a numeral of at least 1, not {written!r}")
        return sizes.setdefault(_name(written), Sym(_name(written), INT))

    def axis(written: str) -> Term | Axis:
        return "naturals" if written == "naturals" else "reals" if written == "reals" else size(written)

    if isinstance(text, str) and text.strip() == "set":
        return SET
    found = _TYPE.fullmatch(text.strip()) if isinstance(text, str) else None
    if not found or not any(found.groups()[:3]):
        raise InputError(f"the type of {name}: {text!r} is not a type. Types look like {_EXAMPLES}")
    random, written_kind, below, shape = found.groups()
    kind: Literal["int", "real"] = "int" if below or written_kind == "int" else "real"
    axes = tuple(axis(part.strip()) for part in shape.split(",")) if shape else ()
    return Type(kind, bool(random), axes, size(below) if below else None)
