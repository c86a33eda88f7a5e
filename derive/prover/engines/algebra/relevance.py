"""Which facts can take part in a contradiction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from derive.kernel import Fact, combine
from derive.kernel.formulas import FALSE
from derive.kernel.nodes import Node, Poly
from derive.prover.engines.algebra.abstraction import gather_atoms, inner_terms

MANY, MAX_CIRCLES = 14, 3


@lru_cache(maxsize=4_000)
def atoms_of(formula: Node) -> tuple[Node, ...]:
    """Each comes after those in its definition."""
    return tuple(gather_atoms(formula, {}))


def atoms_in(facts: Iterable[Fact]) -> list[Node]:
    return list({atom: None for fact in facts for atom in atoms_of(fact.formula)})


@lru_cache(maxsize=4_000)
def _pulls(formula: Node) -> tuple[tuple[Node, int], ...]:
    """Each atom, with 1 or -1 if moving it far enough that way makes the formula hold, and else with 0."""
    pulls = dict.fromkeys(atoms_of(formula), 0)
    if formula.op in ("ge", "gt"):
        terms = formula.args[0].terms
        tied: dict[Node, None] = {}
        for monomial in terms:
            for atom in monomial:
                if len(monomial) > 1 or inner_terms(atom):
                    tied[atom] = None
                    for term in inner_terms(atom):
                        gather_atoms(term, tied)
        pulls.update({m[0]: 1 if c > 0 else -1 for m, c in terms.items() if m and m[0] not in tied})
    return tuple(pulls.items())


def without_loose(facts: list[Fact]) -> list[Fact]:
    """Drops the facts that hold once some atom is moved, where no other fact objects to the move.

    Among many facts, it also adds up two that are all there is on an atom, so that a long chain becomes one link.
    """
    users: dict[Node, dict[int, dict[Fact, None]]] = {}
    kept: dict[Fact, None] = {}
    queue: list[Node] = []

    def enter(fact: Fact) -> None:
        kept[fact] = None
        for atom, pull in _pulls(fact.formula):
            users.setdefault(atom, {}).setdefault(pull, {})[fact] = None

    def drop(fact: Fact) -> None:
        del kept[fact]
        for atom, pull in _pulls(fact.formula):
            del users[atom][pull][fact]
            if not users[atom][pull]:
                del users[atom][pull]
            queue.append(atom)

    for fact in facts:
        enter(fact)
    queue += users
    for atom in queue:
        if 0 in (ways := users[atom]):
            continue
        if len(ways) == 1:
            for fact in list(*ways.values()):
                drop(fact)
        elif ways and len(facts) > MANY and len(ways[1]) + len(ways[-1]) <= 3:
            below, above = list(ways[1]), list(ways[-1])
            for pair in product(below, above):
                link = combine([(1 / abs(fact.formula.args[0].terms[atom,]), fact) for fact in pair])
                if link.formula is FALSE:
                    return [link]
                if link.formula.args:
                    enter(link)
            for fact in below + above:
                drop(fact)
    return list(kept)


def circles(facts: list[Fact], centre: list[Fact]) -> Iterator[list[Fact]]:
    """Ever larger parts of the facts, short of the whole: on the centre's atoms, then on its neighbours' too."""
    atoms, size = set(atoms_in(centre)), 0
    for _ in range(MAX_CIRCLES):
        inside = [fact for fact in facts if atoms.issuperset(_leaves(fact.formula))]
        plain = [fact for fact in inside if fact in centre or not is_nonlinear(fact.formula)]
        for part in (without_loose(plain), without_loose(inside)):
            if size < len(part) < len(facts):
                size = len(part)
                yield part
        # The neighbours that bring the fewest new atoms come first.
        news = [new for fact in facts if len(new := set(_leaves(fact.formula)) - atoms) < len(_leaves(fact.formula))]
        fewest = min(map(len, filter(None, news)), default=0)
        atoms.update(*[new for new in news if len(new) == fewest])


def _leaves(formula: Node) -> list[Node]:
    return [atom for atom in atoms_of(formula) if not inner_terms(atom)]


def groups(facts: list[Fact]) -> list[list[Fact]]:
    """The groups that share no atom, beginning with that of the last fact."""
    users: dict[Node, list[int]] = {}
    for k, fact in enumerate(facts):
        for atom in atoms_of(fact.formula):
            users.setdefault(atom, []).append(k)
    found, seen = [], set()
    for start in reversed(range(len(facts))):
        if start not in seen:
            seen.add(start)
            for k in (group := [start]):
                for atom in atoms_of(facts[k].formula):
                    group += [other for other in users.pop(atom, ()) if other not in seen]
                    seen.update(group)
            found.append([facts[k] for k in sorted(group)])
    return found


@lru_cache(maxsize=4_000)
def is_nonlinear(formula: Node) -> bool:
    if any(atom.op in ("sqrt", "inverse") for atom in atoms_of(formula)):
        return True
    return any(has_product(term) for term in (formula, *(t for atom in atoms_of(formula) for t in inner_terms(atom))))


def has_product(term: Node | Poly) -> bool:
    return any(map(has_product, term.args)) if isinstance(term, Node) else any(len(m) > 1 for m in term.terms)
