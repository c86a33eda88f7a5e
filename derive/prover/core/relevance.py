"""Which of some arithmetic facts can bear on a goal. The operators in `through` are looked into."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import product

from derive.kernel import Fact, combine
from derive.kernel.formulas import FALSE
from derive.kernel.nodes import Node
from derive.prover.core.shapes import Operators, is_open, leaves, outer_atoms

MANY = 14
_TIED, _SOLVED = 0, 2


@lru_cache(maxsize=4_000)
def _pulls(formula: Node, through: Operators) -> tuple[tuple[Node, int], ...]:
    """Each leaf, with 1 or -1 if moving it far that way makes the formula hold, or `_SOLVED` if one value does."""
    pulls = dict.fromkeys(leaves(formula, through), _TIED)
    if formula.op in ("ge", "gt", "eq"):
        terms, tied = formula.args[0].terms, set[Node]()
        for monomial in terms:
            for atom in monomial:
                if is_open(atom, through):
                    tied.update(*[outer_atoms(argument, through) for argument in atom.args])
                elif len(monomial) > 1:
                    tied.add(atom)
        for leaf in pulls.keys() - tied:
            pulls[leaf] = (1 if terms[leaf,] > 0 else -1) if formula.op != "eq" else _TIED if leaf.integer else _SOLVED
    return tuple(pulls.items())


def without_loose(facts: list[Fact], through: Operators, fixed: Collection[Node] = ()) -> list[Fact]:
    """Drops the facts that hold once some leaf is moved, where it is not fixed and no other fact objects to the move.

    Among many facts, it also adds up two that are all there is on a leaf, so that a long chain becomes one link.
    """
    users: dict[Node, dict[int, dict[Fact, None]]] = {}
    kept: dict[Fact, None] = {}
    queue: list[Node] = []

    def enter(fact: Fact) -> None:
        kept[fact] = None
        for leaf, pull in _pulls(fact.formula, through):
            users.setdefault(leaf, {}).setdefault(pull, {})[fact] = None

    def drop(fact: Fact) -> None:
        del kept[fact]
        for leaf, pull in _pulls(fact.formula, through):
            del users[leaf][pull][fact]
            if not users[leaf][pull]:
                del users[leaf][pull]
            queue.append(leaf)

    for fact in facts:
        enter(fact)
    queue += users
    for leaf in queue:
        if _TIED in (ways := users[leaf]) or leaf in fixed:
            continue
        if len(ways) == 1 and len(ways.get(_SOLVED, ())) < 2:
            for fact in list(*ways.values()):
                drop(fact)
        elif ways and _SOLVED not in ways and len(facts) > MANY and len(ways[1]) + len(ways[-1]) <= 3:
            below, above = list(ways[1]), list(ways[-1])
            for pair in product(below, above):
                link = combine([(1 / abs(fact.formula.args[0].terms[leaf,]), fact) for fact in pair])
                if link.formula is FALSE:
                    return [link]
                if link.formula.args:
                    enter(link)
            for fact in below + above:
                drop(fact)
    return list(kept)


def rings(facts: list[Fact], centre: Collection[Node], through: Operators) -> Iterator[list[Fact]]:
    """Ever larger parts of the facts: those on the central leaves alone, and in the end all that are linked to them.

    The neighbours that bring the fewest new leaves come first.
    """
    names, own = set(centre), [set(leaves(fact.formula, through)) for fact in facts]
    while True:
        yield [fact for fact, its in zip(facts, own, strict=True) if its <= names]
        news = [new for its in own if 0 < len(new := its - names) < len(its)]
        if not news:
            return
        fewest = min(map(len, news))
        names.update(*[new for new in news if len(new) == fewest])


def linked(facts: list[Fact], centre: Collection[Node], through: Operators) -> list[Fact]:
    """The facts that some chain of shared leaves ties to the central ones, or that have no leaf."""
    users: dict[Node, list[Fact]] = {}
    for fact in facts:
        for leaf in leaves(fact.formula, through):
            users.setdefault(leaf, []).append(fact)
    found, queue = set(), list(centre)
    for leaf in queue:
        for fact in users.pop(leaf, ()):
            if fact not in found:
                found.add(fact)
                queue += leaves(fact.formula, through)
    return [fact for fact in facts if fact in found or not leaves(fact.formula, through)]


def groups(facts: list[Fact], through: Operators) -> Iterator[list[Fact]]:
    """The groups that share no leaf, beginning with that of the last fact."""
    while facts:
        yield (group := linked(facts, leaves(facts[-1].formula, through), through))
        facts = [fact for fact in facts if fact not in group]
