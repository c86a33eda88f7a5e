"""Entropies and mutual information, as sums of joint entropies. Those are opaque, and obey Shannon's inequalities."""

from __future__ import annotations

from collections.abc import Iterator

from derive.papers.math.atoms import letter_of
from derive.papers.math.items import Item, Items, Unread, show
from derive.papers.math.notation import RELATIONS
from derive.papers.math.spellings import joined, split
from derive.papers.math.symbols import Symbols
from derive.papers.math.syntax import MathNode
from derive.terms import ZERO, Term, op

# Each pair of the sets in a step gives an inequality.
_MAX_SETS = 8
_Variables = frozenset[Items]


def quantity(meaning: Symbols, head: MathNode, group: MathNode) -> Term | None:
    """Of `H(X | Z)`, `h(X, Y)` or `I(X; Y | Z)`. None for any other function's value."""
    if not _is_entropy(meaning, name := head.text):
        return None
    own, *known = split(group.kids[0].items, "∣")[0]
    try:
        parts, given = list(map(_variables, split(own, ";:")[0])), frozenset[Items]().union(*map(_variables, known))
    except Unread:
        return None
    if len(parts) != 1 + (name == "I"):
        return None
    plus = [part | given for part in parts]
    minus = [given, plus[0] | plus[1]] if name == "I" else [given]
    for variables in filter(None, (*plus, *minus)):
        if variables not in meaning.entropies and len(meaning.entropies) < _MAX_SETS and not meaning.is_fact:
            meaning.entropies.append(variables)
            meaning.implied += _shannon(meaning, variables) if meaning.formula.text != "=" else ()
    terms = [_joint(meaning, each) for each in plus] + [op("neg", _joint(meaning, each)) for each in minus if each]
    return op("add", *terms) if terms[1:] else terms[0]


def _is_entropy(meaning: Symbols, name: str) -> bool:
    """A letter is one in a chapter that has `H(X | Y)` or `I(X; Y)`."""
    if name not in ("I", _letter(meaning)):
        return False
    return any(meaning.usage.answer("entropy", each, meaning.region, widest=1) for each in (name, "I"))


def _variables(items: Items) -> _Variables:
    """`X_1, ..., X_n` is one of them."""
    found: list[Items] = []
    pieces = split(items[0].parts[0] if [item.text for item in items] == ["()"] else items, ",")[0]
    for before, piece in zip(((), *pieces), pieces, strict=False):
        if found and "…" in (show(before), show(piece)):
            found[-1] = joined([found[-1], piece], ",")
        elif any(item.text in RELATIONS for item in piece) or not any(map(_is_variable, piece)):
            raise Unread("an event or a law")
        else:
            found.append(piece)
    return frozenset(found)


def _is_variable(item: Item) -> bool:
    if item.kind == "group":
        return any(map(_is_variable, item.parts[0]))
    return item.kind == "letter" and letter_of(item.text).isupper() and letter_of(item.text) not in "PQ"


def _joint(meaning: Symbols, variables: _Variables) -> Term:
    if not variables:
        return ZERO
    inside = joined(sorted(variables, key=show), ",")
    return meaning.opaque((Item("letter", _letter(meaning)), Item("group", "()", (inside,))))


def _letter(meaning: Symbols) -> str:
    """A small `h` is a differential entropy."""
    return "h" if meaning.usage.answer("entropy", "h", meaning.region, widest=2) else "H"


def _shannon(meaning: Symbols, new: _Variables) -> Iterator[Term]:
    is_discrete = _letter(meaning) == "H" and not meaning.usage.is_about("densities", meaning.region)
    for old in (frozenset[Items](), *meaning.entropies[:-1]):
        first, second, both, shared = (_joint(meaning, each) for each in (old, new, old | new, old & new))
        if not (old <= new or new <= old):
            yield op("le", op("add", both, shared), op("add", first, second))
        if is_discrete:
            yield from (op("le", each, both) for each in (first, second) if each != both)
