"""Terms and values in the paper's own symbols, with every choice of reading made visible."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from derive.papers.check.conditions import is_atom, occurrences
from derive.papers.check.outcomes import has_means
from derive.papers.math.names import (
    HOLE,
    about,
)
from derive.refuter import CannotTell, Counterexample, Undefined, Values, evaluate
from derive.terms import ONE, Bind, Op, Sym, Term, Type, free_symbols, is_random, to_text

# The marks that keep apart a drawn variable, and a value at one outcome.
_UNSEEN = "~|(?<! )@"


def _filled(pattern: str, arguments: list[str]) -> str:
    first, *rest = pattern.split(HOLE)
    return first + "".join(argument + after for argument, after in zip(arguments, rest, strict=False))


def _named(term: Term) -> Term:
    match term:
        case Op("eq", (left, right)) if right == ONE and (text := to_text(_named(left))).endswith("?"):
            return Op("eq", (Sym(f"1[{text[:-1]}]"), ONE))
        case Op("at" | "entry", (Sym(pattern, declared), *arguments)) if declared.kind != "set" and HOLE in pattern:
            pattern = re.sub(r"^(E|P|Var)(?=\()", r"‹\1›", pattern)
            return Sym(_filled(pattern, [to_text(_named(argument)) for argument in arguments]), Type(shape=term.shape))
        case Op("point", (vector,)):
            return Sym(to_text(_named(vector)))
        case Op(name, args):
            return Op(name, tuple(map(_named, args)))
        case Bind():
            lo, hi = (end and _named(end) for end in (term.lo, term.hi))
            return replace(term, lo=lo, hi=hi, condition=_named(term.condition), body=_named(term.body))
    return term


def spelled_values(found: Counterexample, claim: Term) -> str:
    """The values of the claim's own symbols: `x[i] = 2` where one entry matters, and the whole table where many do."""
    entries, tables = {}, {symbol.name for symbol in free_symbols(claim) if symbol.type.sizes}
    for term, binders in occurrences(claim, indices=False):
        if is_atom(term) and not any(binder.var == term for binder in binders):
            if is_random(term) or any(binder.var in free_symbols(term) for binder in binders):
                tables |= {symbol.name for symbol in free_symbols(term)}
            else:
                with suppress(Undefined, CannotTell):
                    entries[spelled(term)] = evaluate(term, found.values)

    def kept(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name.replace(HOLE, "·"): value for name, value in values.items() if name in tables}

    outcomes = tuple(replace(outcome, values=kept(outcome.values)) for outcome in found.values.outcomes)
    shown = Values(entries | kept(found.values.fixed), outcomes if is_random(claim) or has_means(claim) else ())
    return re.sub(_UNSEEN, "", str(replace(found, values=shown, part=_named(found.part))))


def spelled_condition(term: Term) -> str:
    match term:
        case Op("eq", (Bind() as left, right)) if left == right:
            return f"{spelled(left)} exists"
        case Op("eq", (Sym(name) as words, _)) if about(words).role == "held":
            return re.sub(_UNSEEN, "", name.partition(" ")[2][:-1])
    return spelled(term)


def spelled(term: Term, measure: str = "") -> str:
    """In the claim language: `x[i]` is an index, `f(x)` a value, `*` a product, `**` a power, `«...»` opaque."""
    text = re.sub(_UNSEEN, "", to_text(_named(term)))
    return re.sub(
        r"«[^»]*»|\b(E|P|Var)(?=\()", lambda mean: mean[0] + f"{{{measure}}}" * bool(mean[1] and measure), text
    )
