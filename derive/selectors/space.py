"""The inputs that a selector is tried on.

Inside the search, losses lie in [0, 1] and are multiples of a power of two. They are scaled to [0, B] on the way
out. The grid is never so fine that a column sum rounds, or that two different means come within `TOLERANCE`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.terms import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

RESOLUTION = 42
TOLERANCE = 2.0**-46
MAX_CELLS = 1_000_000
_BOUND_BITS = 10


def on_grid(values: Array, bits: int) -> Array:
    return np.rint(values * 2.0**bits) * 2.0**-bits


def exact_number(value: Any, what: str) -> Fraction:
    """A number as it was written: the float 0.1 is one tenth."""
    try:
        return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{what} must be a number such as 2, 0.5 or 1/3, not {value!r}") from None


@dataclass(frozen=True)
class LossSpace:
    """Up to `max_n` rows and `max_m` columns of losses in [0, `bound`], on grids down to 2**-`bits` of the bound."""

    max_n: int = 64
    max_m: int = 32
    bound: Fraction = Fraction(1)
    bits: int = RESOLUTION

    def __post_init__(self) -> None:
        for name in ("max_n", "max_m", "bits"):
            if not isinstance(value := getattr(self, name), int) or value < 1:
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
        if self.max_n * self.max_m > MAX_CELLS:
            raise InputError(f"max_n times max_m is {self.max_n * self.max_m:,}, and the limit is {MAX_CELLS:,}")
        if not Fraction(1, 10**9) <= self.bound <= 10**9:
            raise InputError(f"the bound on the losses must lie between 1e-9 and 1e9, not {self.bound}")

    @cached_property
    def top(self) -> float:
        """The largest loss: the bound, rounded down to so few binary digits that scaling by it is exact."""
        tick = Fraction(2) ** (math.frexp(self.bound)[1] - _BOUND_BITS)
        return float(self.bound // tick * tick)

    def finest(self, n: int, largest_penalty: float = 1.0) -> int:
        """The most binary digits that a value may have, in a matrix of `n` rows."""
        digits = self.top.as_integer_ratio()[0]
        spent = n * (digits // (digits & -digits)) * math.ceil(max(largest_penalty, 1))
        return max(1, min(self.bits, RESOLUTION - (spent - 1).bit_length()))

    def exact(self, values: Array) -> list[Any]:
        """Values of the search as nested lists of the fractions that the selector sees."""
        return np.vectorize(Fraction, otypes=[object])(values * self.top).tolist()


@dataclass(frozen=True)
class CaseBatch:
    """Cases of one shape: `L` is (cases, n, M), and `pen` is (cases, M). A single case is a batch of one.

    `seeds` start the selector's `rng`. `offsets` are values of `R - Rhat` that were worth trying before.
    """

    L: Array
    pen: Array
    seeds: Indices
    offsets: Array

    def __len__(self) -> int:
        return len(self.L)

    def __getitem__(self, which: slice | Indices | Mask | list[int]) -> CaseBatch:
        return CaseBatch(self.L[which], self.pen[which], self.seeds[which], self.offsets[which])

    @property
    def n(self) -> int:
        return int(self.L.shape[1])

    @property
    def M(self) -> int:
        return int(self.L.shape[2])

    @cached_property
    def totals(self) -> Array:
        # A product with ones is several times faster than a sum along the middle axis, and as exact.
        return np.ones(self.n) @ self.L

    @cached_property
    def means(self) -> Array:
        return self.totals / self.n

    def rows(self, which: Indices | Mask) -> CaseBatch:
        return replace(self, L=self.L[:, which])

    def columns(self, which: Indices | Mask) -> CaseBatch:
        return CaseBatch(self.L[:, :, which], self.pen[:, which], self.seeds, self.offsets[:, which])

    def legal(self, space: LossSpace, bits: int = RESOLUTION) -> CaseBatch:
        """The nearest cases that are in range and on the grid."""
        bits = min(bits, space.finest(self.n, self.pen.max()))
        L = self.L * 2.0**bits
        np.clip(np.rint(L, out=L), 0, 2.0**bits, out=L)
        L *= 2.0**-bits
        L += 0.0  # No negative zeros.
        return replace(self, L=L, pen=on_grid(np.maximum(self.pen, 0), bits) + 0.0)


def join(batches: list[CaseBatch]) -> CaseBatch:
    L, pen, seeds, offsets = (np.concatenate([getattr(b, name) for b in batches]) for name in CaseBatch.__annotations__)
    return CaseBatch(L, pen, seeds, offsets)
