"""Reads the types of names, such as `real[n,M]` and `random index[M]`."""

from __future__ import annotations

import ast
import keyword
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from derive.terms.errors import InputError
from derive.terms.python_syntax import python_expression
from derive.terms.spelling import check_scripts
from derive.terms.tree import INT, REAL, SET, Axis, Sym, Term, Type, num, op

_TYPE = re.compile(r"(random)?\s*(?:(real|int|set)|index\s*\[([^\[\],]+)\])?\s*(?:\[([^\[\]]+)\])?")
_VECTORS = re.compile(r"vectors\s*\((.*)\)")
_EXAMPLES = (
    "real, int, real[M], int[M], index[M], random, random[n,M], random index[M], real[naturals], real[vectors(d)], set"
)
MAX_SIZE_LENGTH = 60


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
        if written.strip().isidentifier():
            return sizes.setdefault(_name(written), Sym(_name(written), INT))
        with suppress(SyntaxError, ValueError):
            if len(written) <= MAX_SIZE_LENGTH and re.search(r"[^\W\d]", written):
                check_scripts(written)
                return expression(python_expression(written.strip()))
        raise InputError(
            f"the type of {name}: a size is a name, a numeral of at least 1, or a sum or product such as T + 1, "
            f"not {written!r}"
        )

    def expression(node: ast.expr) -> Term:
        match node:
            case ast.Name(written):
                return size(written)
            case ast.Constant(int(value)):
                return num(value)
            case ast.BinOp(left, ast.Add() | ast.Mult() as sign, right):
                return op("add" if isinstance(sign, ast.Add) else "mul", expression(left), expression(right))
            case ast.BinOp(left, ast.Sub(), right):
                return op("add", expression(left), op("neg", expression(right)))
        raise SyntaxError

    def axis(written: str) -> Term | Axis:
        is_argument = written == "reals" or _VECTORS.fullmatch(written)
        return "naturals" if written == "naturals" else "reals" if is_argument else size(written)

    if isinstance(text, str) and text.strip() == "set":
        return SET
    found = _TYPE.fullmatch(text.strip()) if isinstance(text, str) else None
    if not found or not any(found.groups()[:3]):
        raise InputError(f"the type of {name}: {text!r} is not a type. Types look like {_EXAMPLES}")
    random, written_kind, below, shape = found.groups()
    kind: Literal["int", "real"] = "int" if below or written_kind == "int" else "real"
    parts = [part.strip() for part in shape.split(",")] if shape else []
    axes = tuple(map(axis, parts))
    dimension = next((size(vectors[1]) for part in parts if (vectors := _VECTORS.fullmatch(part))), None)
    if dimension and axes.count("reals") > 1:
        raise InputError(f"the type of {name}: a function of a vector takes no other argument than indices")
    if written_kind != "set":
        return Type(kind, bool(random), axes, size(below) if below else None, dimension)
    if random or axes != SET.shape or not dimension:
        raise InputError(f"the type of {name}: a set is written set, or set[vectors(d)]")
    return Type("set", shape=axes, dimension=dimension)
