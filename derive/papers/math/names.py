"""The names of the terms that stand for a paper's symbols, and what each says of its symbol.

An indexed or applied symbol is an uninterpreted function. Its name is a pattern, such as `x[•]` or `f(•, •)`, so that
different uses of one letter never meet. A part that is not understood is such a function too, named by its text.
Whether it gives a number, a vector or a matrix is in its type. Other modules ask `about` for the rest.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

from derive.papers.math.values import DIMENSION
from derive.terms import Op, Sym, Term, Type
from derive.terms.tree import indexed

HOLE, OPAQUE, DRAWN, AT_OUTCOME = "•", "«", "~", "@"
# A member is that of a set, in its list. A point is what a bound name gives, and a tuple names several arguments.
Form = Literal["plain", "opaque", "set", "size", "member", "event", "point", "tuple"]
# What an opaque symbol is to its text, if it is not just that text's value.
Role = Literal["norm", "metric", "measure", "root of", "all but", "the past", "held"]
_FORMS: dict[str, Form] = {OPAQUE: "opaque", "|": "size", "{": "member", "[": "event", HOLE: "point", "(": "tuple"}
_ARGUMENTS = re.compile(rf"\({HOLE}(, {HOLE})*\)$")


@dataclass(frozen=True)
class PaperSymbol:
    # The author's symbol, with any `∇` and primes; and without them.
    root: str
    origin: str
    form: Form
    role: Role | None
    # How many it is applied to, in round brackets.
    arguments: int
    # A mean over a law draws it.
    is_drawn: bool
    is_derivative: bool
    has_opaque_part: bool


@lru_cache(maxsize=10_000)
def about(symbol: Sym) -> PaperSymbol:
    name = symbol.name
    form: Form = "set" if symbol.type.kind == "set" else "event" if name[-1] == "?" else _FORMS.get(name[0], "plain")
    root = name if name[0] == OPAQUE else re.split(r"\^?[\[(]", name)[0] or name
    arguments = _ARGUMENTS.search(name)
    return PaperSymbol(
        root=root,
        origin=re.sub(r"^∇²?(_.*? )?", "", root).rstrip("′" + DRAWN),
        form=form,
        role=next((role for role in get_args(Role) if name.startswith((f"{OPAQUE}{role} ", f"{OPAQUE}{role}»"))), None),
        arguments=arguments[0].count(HOLE) if arguments else 0,
        is_drawn=DRAWN in name,
        is_derivative=name[0] == "∇" or "′(" in name,
        has_opaque_part=OPAQUE in name,
    )


def root_of(symbol: Sym) -> str:
    return about(symbol).root


def form_of(symbol: Sym) -> Form:
    return about(symbol).form


def holes(count: int) -> str:
    return ", ".join(HOLE * count)


def opaque_name(text: str, arguments: int = 0, role: Role | None = None) -> str:
    return f"{OPAQUE}{f'{role} ' if role else ''}{text}»" + f"({holes(arguments)})" * bool(arguments)


def member(pattern: str, arguments: Sequence[Term], rank: int = 0) -> Term:
    """A number, or a vector or a matrix by its rank, for each value of the arguments."""
    family = Sym(pattern, Type(shape=(*("reals",) * len(arguments), *(DIMENSION,) * rank)))  # type: ignore[arg-type]
    return indexed(family, *arguments) if arguments else family


def family_of(term: Term) -> PaperSymbol | None:
    """Of a symbol, or of the function that a term is a value of."""
    head = term.args[0] if isinstance(term, Op) and term.name in ("at", "entry") else term
    return about(head) if isinstance(head, Sym) else None


def unwrapped(argument: Term) -> Term:
    """The vector behind a function's argument, or else the argument."""
    return argument.args[0] if isinstance(argument, Op) and argument.name == "point" else argument
