"""One order for the addends of a whole text, where SymPy has sorted each sum on its own.

Two addends keep the order in which they first met. Across a relation, a new addend takes the place of the one that it
most resembles among those that have gone.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations

from derive.terms import RELATIONS, Num, Op, Sym, Term, children, free_symbols, op, subterms


class Ordering:
    def __init__(self, terms: Iterable[Term]) -> None:
        self.before: set[tuple[Term, Term]] = set()
        self.sums: dict[tuple[Term, ...], list[Term]] = {}
        for term in terms:
            self.visit(term)

    def arranged(self, parts: Sequence[Term]) -> list[Term]:
        return self.sums.get(tuple(parts)) or list(parts)

    def visit(self, term: Term) -> None:
        if isinstance(term, Op) and term.name in RELATIONS:
            self.settle(term.args[1], self.settle(term.args[0]))
        self.settle(term)
        for child in children(term):
            self.visit(child)

    def settle(self, term: Term, previous: Sequence[Term] = ()) -> list[Term]:
        """Numerals stay where they are, and a sum begins with a minus only if it did."""
        if not isinstance(term, Op) or term.name != "add":
            return [term]
        if term.args not in self.sums:
            movable = iter(self.as_before(_following([part for part in term.args if free_symbols(part)], previous)))
            found = [next(movable) if free_symbols(part) else part for part in term.args]
            if _is_negative(found[0]) and not _is_negative(term.args[0]):
                found.insert(0, found.pop(next(k for k, part in enumerate(found) if not _is_negative(part))))
            self.sums[term.args] = found
            self.before |= {pair for pair in combinations(map(_core, found), 2) if pair[::-1] not in self.before}
        return self.sums[term.args]

    def as_before(self, parts: Sequence[Term]) -> list[Term]:
        """In this order, but for the pairs that have met in another."""
        left, found = list(parts), []
        while left:
            free = (part for part in left if not any((_core(other), _core(part)) in self.before for other in left))
            found.append(next(free, left[0]))
            left.remove(found[-1])
        return found


def _following(parts: Sequence[Term], previous: Sequence[Term]) -> list[Term]:
    """In the order of the line before. One that is like nothing there stays behind its neighbour."""
    old, cores = list(map(_core, previous)), list(map(_core, parts))
    places = {k: old.index(core) for k, core in enumerate(cores) if core in old}
    if len(old) > 1 and not places:
        return list(parts)
    pairs = [(_likeness(gone, core), -k, j) for j, gone in enumerate(old) for k, core in enumerate(cores)]
    for likeness, k, j in sorted(pairs, reverse=True):
        if -k not in places and j not in places.values() and (likeness or len(places) + 1 == len(old) == len(cores)):
            places[-k] = j
    ranks: list[float] = []
    for k in range(len(parts)):
        ranks.append(places.get(k, max(ranks, default=len(old) * (len(old) == 1) - 0.5)))
    return [parts[k] for k in sorted(range(len(parts)), key=ranks.__getitem__)]


def _core(term: Term) -> Term:
    """Without its sign and its numerical factor."""
    match term:
        case Op("neg", (inner,)) | Op("div", (inner, Num())) | Op("mul", (Num(), inner)):
            return _core(inner)
        case Op("mul", (Num(), *others)):
            return op("mul", *others)
    return term


def _is_negative(term: Term) -> bool:
    match term:
        case Num(value):
            return value < 0
        case Op("mul" | "div", (first, *_)):
            return _is_negative(first)
    return isinstance(term, Op) and term.name == "neg"


def _likeness(first: Term, second: Term) -> float:
    """The share of their names that they have in common. `R` and `Rhat` are half alike."""
    a, b = (
        {mark for part in subterms(term) if isinstance(part, Sym) for mark in (part.name, (part.name[0],))}
        for term in (first, second)
    )
    return len(a & b) / max(len(a | b), 1)
