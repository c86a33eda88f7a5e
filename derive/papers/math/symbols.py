"""The state of reading one formula: its bound variables, and what its notation implies."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from derive.papers.math.atoms import Atom, Key, letter_of
from derive.papers.math.items import Items, Unread, show, walk
from derive.papers.math.names import Role, member, opaque_name
from derive.papers.math.syntax import EMPTY, MathNode, free_names, nodes, parse
from derive.papers.math.usage import Usage
from derive.papers.math.values import DIMENSION, MAX_BINDERS, RANKS, Value
from derive.papers.math.votes import Region
from derive.terms import INT, REAL, TRUE, Bind, Sym, Term, Type, free_symbols, op

INDEX_LETTERS = "ijkmnst"
ORDERS = {"O": "O", "𝒪": "O", "O\u0303": "Õ", "𝒪\u0303": "Õ", "Ω": "Ω", "Θ": "Θ"}
_VECTOR = Type(shape=(DIMENSION,))
_ASYMPTOTIC = re.compile(r"[Oo𝒪ΩΘ]\W?|poly|polylog")


def is_asymptotic(items: Items, plain: Collection[str] = ()) -> bool:
    """`plain` are the letters that the paper has for something else."""
    for inside in (items, *(part for item in walk(items) for part in item.parts)):
        spaced = [item for item in inside if item.kind != "script"]
        if any(
            after.text in ("()", "[]", "{}") and _ASYMPTOTIC.fullmatch(item.text) and item.text not in plain
            for item, after in pairwise(spaced)
        ):
            return True
    return False


@dataclass
class Symbols(ABC):
    """What the modules for each kind of notation may ask of the interpreter."""

    usage: Usage
    region: Region
    # Which expectation is `E`, by its subscript.
    measure: str = ""
    # Where the step stands, so that it and its facts agree on which letters are variables.
    viewpoint: Region = ()
    # The whole relation that is being read.
    formula: MathNode = EMPTY
    is_fact: bool = False
    # Sorts that hold whatever the paper's use of a name says.
    sorts: Mapping[Key, str] = field(default_factory=dict)
    bound: dict[str, Sym] = field(default_factory=dict)
    points: frozenset[str] = frozenset()
    depth: int = 0
    listing: bool = True
    # For each variable that a mean around here draws, the mark that keeps it apart from one of another law.
    drawn: Mapping[str, str] = field(default_factory=dict)
    integers: set[Sym] = field(default_factory=set)
    # The sets of variables whose joint entropies it has.
    entropies: list[frozenset[Items]] = field(default_factory=list)
    stretched: set[str] = field(default_factory=set)
    # What the notation itself says, such as that the members of a set are in it.
    implied: list[Term] = field(default_factory=list)
    # Conditions that the notation suggests, such as that `n` is large in `O(n)`.
    offered: list[Term] = field(default_factory=list)

    @abstractmethod
    def value(self, node: MathNode) -> Value: ...

    @abstractmethod
    def number(self, node: MathNode) -> Term: ...

    @abstractmethod
    def condition(self, node: MathNode) -> Term: ...

    @abstractmethod
    def argument(self, node: MathNode) -> Term: ...

    @abstractmethod
    def pattern(self, atom: Atom, sort: str) -> tuple[str, list[Term], list[MathNode]]: ...

    @abstractmethod
    def or_opaque(self, node: MathNode, read: Callable[[], Value]) -> Value: ...

    def sort(self, atom: Atom) -> str:
        return self.sorts.get(atom.key) or self.usage.sort(atom, self.region)

    def is_asymptotic(self, items: Items) -> bool:
        if not is_asymptotic(items):
            return False
        sorts = {name: self.usage.answer("sort", name, self.region, widest=2) for name in "ΩΘ"}
        plain = [
            name for name in sorts if sorts[name] == "matrix" or self.usage.answer("defined", name, self.region, 2)
        ]
        return is_asymptotic(items, plain)

    def is_vector(self, atom: Atom) -> bool:
        try:
            return self.sort(atom) == "vector"
        except Unread:
            return False

    def variable(self, name: str) -> Sym:
        return self.bound.get(name) or Sym(
            name + self.drawn.get(name, ""), _VECTOR if self.is_vector(Atom(name)) else REAL
        )

    def is_listed(self, name: str) -> bool:
        return self.listing and bool(self.usage.answer("summed", name, self.viewpoint, widest=4))

    def is_point(self, name: str) -> bool:
        """Whether the name runs over a class, here or nearby, so that a function or matrix of that name must too."""
        if name in self.bound:
            return name in self.points
        return letter_of(name) not in INDEX_LETTERS and bool(
            self.usage.answer("bound", letter_of(name), self.viewpoint, widest=4)
        )

    @contextmanager
    def binding(self, name: str, whole: bool | None, by_name: bool = False) -> Iterator[Sym]:
        """`whole` is None for the parameter of a definition, which may be a number or a point.

        A vector that is bound `by_name` is a real number that names it.
        """
        if self.depth >= MAX_BINDERS:
            raise Unread(f"more than {MAX_BINDERS} sums or quantifiers inside each other")
        outer = self.bound, self.points, self.depth, self.sorts
        if whole:
            self.sorts = {**self.sorts, name: "scalar"}
        self.depth += 1
        self.bound = {
            **self.bound,
            name: Sym(name, INT if whole else _VECTOR if self.is_vector(Atom(name)) and not by_name else REAL),
        }
        self.points = self.points - {name} if whole else self.points | {name}
        if whole is None and letter_of(name) in INDEX_LETTERS:
            self.points -= {name}
        variable, starts = self.bound[name], [(terms, len(terms)) for terms in (self.implied, self.offered)]
        try:
            yield variable
        finally:
            for terms, start in starts:
                terms[start:] = [
                    Bind("all", variable, None, None, TRUE, each) if variable in free_symbols(each) else each
                    for each in terms[start:]
                ]
            self.bound, self.points, self.depth, self.sorts = outer

    def unknown(self, items: Items, role: Role | None = None) -> tuple[str, list[Term]]:
        """The name and arguments of an opaque part. Equal text is an equal value, where its variables are equal."""
        if self.is_asymptotic(items):
            raise Unread("asymptotic notation")
        if flaw := next((item for item in walk(items) if item.kind == "unknown" and item.text[0] != "\\"), None):
            raise Unread(flaw.text)
        letters = {item.text for item in walk(items) if item.kind == "letter"}
        names = {name for name in self.bound if name.rstrip("′⋆⁎") in letters or name in letters}
        # The index of a sum inside it is no variable of the whole.
        ranges = (node.kids[0] for node in nodes(parse(items)) if node.text in "∑∏" and node.kind == "operator")
        letters -= {each.kids[0].text for each in ranges if each.text == "="} - free_names(parse(items))
        names |= {name for name in letters if self.usage.answer("bound", name, self.viewpoint, widest=4)}
        arguments: list[Term] = [self.variable(name) for name in sorted(names)]
        return opaque_name(show(items), len(arguments), role), arguments

    def guessed(self, items: Items, usual: Term) -> Term:
        """Notation with two meanings is opaque. A proof that needs the usual one has that as its condition."""
        self.offered.append(op("eq", value := self.opaque(items), usual))
        return value

    def opaque(self, items: Items, sort: str = "scalar", role: Role | None = None) -> Term:
        return member(*self.unknown(items, role), RANKS.get(sort, 0))
