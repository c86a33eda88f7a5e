"""What claim text leaves unsaid, and a reader of the printed theorem could not know."""

from __future__ import annotations

from collections.abc import Sequence

from derive.terms import ONE, Bind, Num, Op, Sym, Term, is_random, op, sort_of
from derive.terms.conditioning import is_almost_sure

SURELY = "at every outcome"


def outcomes_of(condition: Term, whole: Term | None = None) -> str:
    """Where a random condition holds, unless that goes without saying, as it does for X >= 0. It may be a part."""
    if sort_of(condition) != "condition" or not is_random(condition):
        return ""
    return "almost surely" if is_almost_sure(whole or condition) else SURELY * _has_alternatives(condition)


def _has_alternatives(condition: Term) -> bool:
    match condition:
        case Op("and", parts):
            return any(map(_has_alternatives, parts))
        case Bind("all"):
            return _has_alternatives(condition.body)
    return isinstance(condition, Op | Bind) and condition.name in ("or", "any", "ne", "not") and is_random(condition)


def positive_sizes(symbols: Sequence[Sym]) -> list[Term]:
    """That a size such as n - 1 is at least 1, where it does not follow from the other sizes."""
    sizes = dict.fromkeys(size for symbol in symbols for size in symbol.type.sizes)

    def follows(term: Term) -> bool:
        if isinstance(term, Op):
            return term.name in ("add", "mul") and all(map(follows, term.args))
        return term.value >= 1 if isinstance(term, Num) else term in sizes

    return [op("ge", size, ONE) for size in sizes if not follows(size)]
