"""Which facts can take part in a contradiction."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from derive.kernel import Fact
from derive.kernel.nodes import Node, Poly
from derive.prover.algebra.abstraction import gather_atoms, inner_terms


@lru_cache(maxsize=20_000)
def atoms_of(formula: Node) -> tuple[Node, ...]:
    """Each comes after those in its definition."""
    return tuple(gather_atoms(formula, {}))


def atoms_in(facts: Iterable[Fact]) -> list[Node]:
    return list({atom: None for fact in facts for atom in atoms_of(fact.formula)})


@lru_cache(maxsize=20_000)
def _pulls(formula: Node) -> tuple[tuple[Node, int], ...]:
    """Each atom, with 1 or -1 if moving it far enough that way makes the formula hold, and else with 0."""
    pulls = dict.fromkeys(atoms_of(formula), 0)
    if formula.op in ("ge", "gt"):
        terms, tied = formula.args[0].terms, {}
        for monomial in terms:
            for atom in monomial:
                if len(monomial) > 1 or inner_terms(atom):
                    tied[atom] = None
                    for term in inner_terms(atom):
                        gather_atoms(term, tied)
        pulls.update({m[0]: 1 if c > 0 else -1 for m, c in terms.items() if m and m[0] not in tied})
    return tuple(pulls.items())


def without_loose(facts: list[Fact]) -> list[Fact]:
    """Drops the facts that hold once some atom is moved, where no other fact objects to the move."""
    users: dict[Node, dict[int, dict[Fact, None]]] = {}
    for fact in facts:
        for atom, pull in _pulls(fact.formula):
            users.setdefault(atom, {}).setdefault(pull, {})[fact] = None
    kept, queue = dict.fromkeys(facts), list(users)
    for atom in queue:
        if len(ways := users[atom]) == 1 and 0 not in ways:
            for fact in list(*ways.values()):
                del kept[fact]
                for other, pull in _pulls(fact.formula):
                    del users[other][pull][fact]
                    if not users[other][pull]:
                        del users[other][pull]
                        queue.append(other)
    return list(kept)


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


@lru_cache(maxsize=20_000)
def is_nonlinear(formula: Node) -> bool:
    if any(atom.op in ("sqrt", "inverse") for atom in atoms_of(formula)):
        return True
    return any(_has_product(term) for term in (formula, *(t for atom in atoms_of(formula) for t in inner_terms(atom))))


def _has_product(term: Node | Poly) -> bool:
    return any(map(_has_product, term.args)) if isinstance(term, Node) else any(len(m) > 1 for m in term.terms)
