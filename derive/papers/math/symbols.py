"""The terms that stand for a paper's symbols.

An indexed or applied symbol is an uninterpreted function. Its name is a pattern, such as `x[·]` or `f(·, ·)`, so that
different uses of one letter never meet. A part that is not understood is such a function too, named by its text.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from derive.papers.math.atoms import Atom, letter_of
from derive.papers.math.items import Items, Unread, show, walk
from derive.papers.math.syntax import EMPTY, MathNode
from derive.papers.math.usage import Region, Usage
from derive.papers.math.values import DIMENSION, MAX_BINDERS, Array, Value
from derive.terms import INT, REAL, Sym, Term, Type, op

HOLE = "•"
OPAQUE = "«"
INDEX_LETTERS = "ijkmnst"
_ASYMPTOTIC = re.compile(r"[Oo𝒪ΩΘ]\W?")


def member(pattern: str, arguments: Sequence[Term], coordinates: int = 0) -> Term:
    if not arguments:
        return Sym(pattern)
    shape = ("reals",) * (len(arguments) - coordinates) + (DIMENSION,) * coordinates
    return op("at", Sym(pattern, Type(shape=shape)), *arguments)  # type: ignore[arg-type]


def holes(count: int) -> str:
    return ", ".join(HOLE * count)


def of_sort(sort: str, pattern: str, arguments: Sequence[Term]) -> Value:
    rank = {"vector": 1, "matrix": 2}.get(sort, 0)
    if not rank:
        return member(pattern, arguments)
    return Array(True, rank == 2, lambda *where: member(f"{pattern}⟨{holes(rank)}⟩", [*arguments, *where], rank))


def root_of(symbol: Sym) -> str:
    """The author's symbol behind a term's name."""
    return symbol.name if symbol.name[0] == OPAQUE else re.split(r"\^?[\[(⟨]", symbol.name)[0] or symbol.name


def refuse_asymptotics(items: Items) -> None:
    for inside in (items, *(part for item in walk(items) for part in item.parts)):
        spaced = [item for item in inside if item.kind != "script"]
        for item, following in pairwise(spaced):
            if following.text == "()" and (_ASYMPTOTIC.fullmatch(item.text) or item.text in ("poly", "polylog")):
                raise Unread("asymptotic notation")


@dataclass
class Symbols(ABC):
    """The state of reading one formula, and what `logic` and `operators` may ask of the interpreter."""

    usage: Usage
    region: Region
    # Which expectation is `E`, as its subscript and condition. The others are opaque.
    measure: str | None = None
    # Where the step stands, so that it and its facts agree on which letters are variables.
    viewpoint: Region = ()
    # The whole relation that is being read.
    formula: MathNode = EMPTY
    bound: dict[str, Sym] = field(default_factory=dict)
    points: frozenset[str] = frozenset()
    depth: int = 0
    listing: bool = True
    drawn: frozenset[str] = frozenset()
    integers: set[Sym] = field(default_factory=set)
    stretched: set[str] = field(default_factory=set)
    # What the notation itself says, such as that the members of a set are in it.
    implied: list[Term] = field(default_factory=list)

    @abstractmethod
    def value(self, node: MathNode) -> Value: ...

    @abstractmethod
    def number(self, node: MathNode) -> Term: ...

    @abstractmethod
    def argument(self, node: MathNode) -> Term: ...

    @abstractmethod
    def pattern(self, atom: Atom, sort: str) -> tuple[str, list[Term], list[MathNode]]: ...

    @abstractmethod
    def or_opaque(self, node: MathNode, read: Callable[[], Value]) -> Value: ...

    def sort(self, atom: Atom) -> str:
        return self.usage.sort(atom, self.region)

    def variable(self, name: str) -> Sym:
        return self.bound.get(name) or Sym(name + "~" * (name in self.drawn))

    def is_listed(self, name: str) -> bool:
        return self.listing and bool(self.usage.answer("summed", name, self.viewpoint, widest=4))

    def is_point(self, name: str) -> bool:
        """Whether the name runs over a class, here or nearby, so that a function or vector of that name must too."""
        if name in self.bound:
            return name in self.points
        return letter_of(name) not in INDEX_LETTERS and bool(
            self.usage.answer("bound", letter_of(name), self.viewpoint, widest=4)
        )

    @contextmanager
    def binding(self, name: str, whole: bool | None) -> Iterator[Sym]:
        """`whole` is None for the parameter of a definition, which may be a number or a point."""
        if self.depth >= MAX_BINDERS:
            raise Unread(f"more than {MAX_BINDERS} sums or quantifiers inside each other")
        outer = self.bound, self.points, self.depth
        self.depth += 1
        self.bound = {**self.bound, name: Sym(name, INT if whole else REAL)}
        self.points = self.points - {name} if whole else self.points | {name}
        if whole is None and letter_of(name) in INDEX_LETTERS:
            self.points -= {name}
        try:
            yield self.bound[name]
        finally:
            self.bound, self.points, self.depth = outer

    def opaque(self, items: Items, sort: str = "scalar") -> Value:
        """Equal text is an equal value, for equal values of the variables in it."""
        refuse_asymptotics(items)
        if flaw := next((item for item in walk(items) if item.kind == "unknown" and item.text[0] != "\\"), None):
            raise Unread(flaw.text)
        letters = {item.text for item in walk(items) if item.kind == "letter"}
        names = {name for name in self.bound if name.rstrip("′⋆⁎") in letters}
        names |= {name for name in letters if self.usage.answer("bound", name, self.viewpoint, widest=4)}
        arguments = [self.variable(name) for name in sorted(names)]
        pattern = f"{OPAQUE}{show(items)}»" + (f"({holes(len(arguments))})" if arguments else "")
        return of_sort(sort, pattern, arguments)
