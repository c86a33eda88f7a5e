"""Shapes: the discrete choices that turn a statement into a problem in finitely many unknowns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import ceil, prod
from random import Random
from typing import Any

from derive.refuter.exact.judge import evaluate
from derive.refuter.exact.values import Values
from derive.terms import Bind, Num, Op, Statement, Sym, Term, children, free_symbols

Cell = tuple[str, tuple[int, ...]]
MAX_CELLS = 20_000


@dataclass(frozen=True)
class Shape:
    """`chosen` holds the values of sizes, indices, ends of ranges and members of sets.

    A table has `size` keys. Each independent source of randomness has `outcomes` outcomes. A `symmetric` shape gives
    the members of a random family one law. With `tied`, the members of a family from that position on are equal.
    """

    size: int
    chosen: tuple[tuple[Cell, int | Fraction], ...]
    outcomes: int
    symmetric: bool
    tied: int | None


def lengths(symbol: Sym, chosen: dict[Cell, Any], size: int) -> list[int]:
    """An infinite axis has a place for each key, and one for the default."""
    return [size + 1 if isinstance(axis, str) else size_value(axis, chosen, size) for axis in symbol.type.shape]


def size_value(term: Term, chosen: dict[Cell, Any], size: int) -> int:
    if isinstance(term, Sym):
        return int(chosen.get((term.name, ()), size))
    if isinstance(term, Num):
        return int(term.value)
    return int(evaluate(term, Values({name: value for (name, index), value in chosen.items() if not index})))


class Outline:
    """What a statement leaves to be chosen."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.numerals: set[Fraction] = set()
        self.operators: set[str] = set()
        self.infinite = any(isinstance(axis, str) for symbol in statement.symbols for axis in symbol.type.shape)
        positions: list[Term] = []
        pending = [statement.claim, *statement.given.values()]
        while pending:
            term = pending.pop()
            pending += children(term)
            if isinstance(term, Num):
                self.numerals.add(term.value)
            elif isinstance(term, Bind):
                self.operators.add(term.name)
                self.infinite |= term.hi is None or term.lo is None
                positions += children(term)[:-2]
            elif isinstance(term, Op):
                self.operators.add(term.name)
                if term.name == "at" and isinstance(family := term.args[0], Sym):
                    positions += [at for axis, at in zip(family.type.shape, term.args[1:]) if axis != "reals"]  # noqa: B905
        sizes = free_symbols(*(size for symbol in statement.symbols for size in symbol.type.sizes))
        self.sizes = {symbol.name for symbol in sizes}
        discrete = self.sizes | {symbol.name for symbol in free_symbols(*positions)}
        self.chosen = [
            symbol
            for symbol in statement.symbols
            if not symbol.type.random and (symbol.name in discrete or symbol.type.below or symbol.type.kind == "set")
        ]
        self.random = any(symbol.type.random for symbol in statement.symbols)
        self.families = any(symbol.type.shape for symbol in statement.symbols)
        self.sized = bool(self.chosen or self.random or self.infinite or self.families)

    def first(self) -> Shape:
        """Sizes of 2, and indices that differ: the likeliest place for a counterexample."""
        indices = iter(range(MAX_CELLS))
        chosen: dict[Cell, Any] = {}
        for symbol, cell in self.cells(chosen, 2):
            below = symbol.type.below
            chosen[cell] = next(indices) % size_value(below, chosen, 2) if below else 2 - (symbol.type.kind == "set")
        return Shape(2 * self.sized, tuple(chosen.items()), 1 + self.random, False, None)

    def draw(self, size: int, rng: Random) -> Shape:
        if not self.sized:
            return self.first()
        chosen: dict[Cell, Any] = {}
        for symbol, cell in self.cells(chosen, size):
            chosen[cell] = self.choose(symbol, chosen, size, rng)
        outcomes, symmetric, tied = 1, False, None
        if self.random:
            many = [2, 2, 2, 3] if "independent" in self.operators else [2, 3, size, size + 1, size + 1]
            outcomes = rng.choice([*many, *many, 4]) if size > 1 else rng.choice([1, 2, 2, 3])
            symmetric = self.families and size > 1 and rng.random() < (0.4 if size < 4 else 0.8)
        if self.families and rng.random() < (size - 1) / (size + 8):
            tied = rng.choice([0, 1, 1, 2])
        keys = size if self.infinite else 0
        return Shape(keys, tuple(chosen.items()), outcomes, symmetric, tied)

    def refit(self, shape: Shape, wanted: dict[Cell, Any]) -> Shape:
        """The shape with other sizes, and its indices brought into range."""
        chosen: dict[Cell, Any] = {}
        for symbol, cell in self.cells(chosen, shape.size):
            value, below = wanted.get(cell, 0), symbol.type.below
            chosen[cell] = min(value, size_value(below, chosen, shape.size) - 1) if below else value
        return replace(shape, chosen=tuple(chosen.items()))

    def cells(self, chosen: dict[Cell, Any], size: int) -> Iterator[tuple[Sym, Cell]]:
        for symbol in self.chosen:
            extent = lengths(symbol, chosen, size)
            if prod(extent) <= MAX_CELLS:
                yield from ((symbol, (symbol.name, index)) for index in product(*map(range, extent)))

    def choose(self, symbol: Sym, chosen: dict[Cell, Any], size: int, rng: Random) -> int | Fraction:
        if symbol.type.below:
            count = size_value(symbol.type.below, chosen, size)
            return rng.choice([0, count - 1, rng.randrange(count)])
        if symbol.type.kind == "set":
            return int(rng.random() < 0.75)
        luck = rng.random()
        if luck < 0.45:
            value = rng.randint(size - size // 4, size)
        elif luck < 0.88:
            value = rng.choice([min(size, 2), round(size ** rng.random()), rng.randint(1, size)])
        else:
            near = [ceil(numeral) for numeral in sorted(self.numerals) if size // 4 <= numeral <= 50 * size]
            value = rng.choice([0, *near]) + rng.choice([0, 0, 1, -1])
        if symbol.name in self.sizes:
            return max(value, 1)
        if symbol.type.kind == "real" and value and rng.random() < 0.5:
            return rng.choice([Fraction(1, value), Fraction(2 * value - 1, 2)])
        return value
