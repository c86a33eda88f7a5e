"""Terms and values in the paper's own symbols, with every choice of reading made visible."""

from __future__ import annotations

from dataclasses import replace

from derive.papers.symbols import HOLE
from derive.terms import ONE, Bind, Op, Sym, Term, to_text


def _filled(pattern: str, arguments: list[str]) -> str:
    first, *rest = pattern.split(HOLE)
    return first + "".join(argument + after for argument, after in zip(arguments, rest, strict=False))


def _named(term: Term) -> Term:
    match term:
        case Op("eq", (left, right)) if right == ONE and (text := to_text(_named(left))).endswith("?"):
            return Op("eq", (Sym(f"1[{text[:-1]}]"), ONE))
        case Op("at", (Sym(pattern, declared), *arguments)) if declared.kind != "set":
            return Sym(_filled(pattern, [to_text(_named(argument)) for argument in arguments]))
        case Op(name, args):
            return Op(name, tuple(map(_named, args)))
        case Bind():
            lo, hi = (end and _named(end) for end in (term.lo, term.hi))
            return replace(term, lo=lo, hi=hi, condition=_named(term.condition), body=_named(term.body))
    return term


def spelled(term: Term) -> str:
    """In the claim language: `x[i]` is an index, `f(x)` a value, `*` a product, `**` a power, `«...»` opaque."""
    match term:
        case Op("eq", (Bind() as left, right)) if left == right:
            return f"{spelled(left)} exists"
    return to_text(_named(term))
