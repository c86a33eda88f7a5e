"""Determinants, inverses and the top eigenvalue by formulas with no branch, in any arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

Make = Callable[..., Any]  # Of an operator's name and its operands. An empty sum is 0, and an empty product 1.


class Minors:
    """The minors of one square matrix. Each is worked out once, so a determinant takes 2**size steps."""

    def __init__(self, rows: list[list[Any]], make: Make) -> None:
        self.rows, self.make, self.all = rows, make, tuple(range(len(rows)))
        self.found: dict[tuple[tuple[int, ...], tuple[int, ...]], Any] = {((), ()): make("mul")}

    def minor(self, rows: tuple[int, ...], columns: tuple[int, ...]) -> Any:
        if (rows, columns) not in self.found:
            parts = (
                self.signed(k, self.make("mul", self.rows[rows[0]][j], self.minor(rows[1:], _without(columns, j))))
                for k, j in enumerate(columns)
            )
            self.found[rows, columns] = self.make("add", *parts)
        return self.found[rows, columns]

    def signed(self, swaps: int, value: Any) -> Any:
        return self.make("neg", value) if swaps % 2 else value

    def determinant(self) -> Any:
        return self.minor(self.all, self.all)

    def adjugate(self) -> list[list[Any]]:
        every = self.all
        return [[self.signed(i + j, self.minor(_without(every, j), _without(every, i))) for j in every] for i in every]

    def principal(self, leading: bool) -> Iterator[Any]:
        """A symmetric matrix is semidefinite if none is negative, and definite if the leading ones are positive."""
        for size in range(1, len(self.all) + 1):
            for chosen in [self.all[:size]] if leading else combinations(self.all, size):
                yield self.minor(chosen, chosen)

    def mirrored(self) -> Iterator[tuple[Any, Any]]:
        return ((self.rows[j][i], self.rows[i][j]) for i, j in combinations(self.all, 2))


def _without(places: tuple[int, ...], place: int) -> tuple[int, ...]:
    return tuple(other for other in places if other != place)


def gram(rows: list[list[Any]], make: Make) -> list[list[Any]]:
    """The smaller of A A' and A' A. Its top eigenvalue is the square of the operator norm."""
    vectors = rows if len(rows) <= len(rows[0]) else [list(column) for column in zip(*rows, strict=True)]
    return [[make("add", *[make("mul", *pair) for pair in zip(u, v, strict=True)]) for v in vectors] for u in vectors]


def top_eigenvalue(rows: list[list[Any]], make: Make) -> Any:
    """Of a symmetric matrix with one or two rows."""
    if len(rows) == 1:
        return rows[0][0]
    ((a, b), (_, c)), two = rows, make("add", make("mul"), make("mul"))
    gap = make("add", a, make("neg", c))
    spread = make("sqrt", make("add", make("mul", gap, gap), make("mul", two, two, b, b)))
    return make("div", make("add", a, c, spread), two)
