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
MAX_SIZE, MAX_CELLS = 1_000_000, 10_000_000
# Most faults show on matrices up to this size, and a call costs little more there than on the smallest.
SMALL_N, SMALL_M = 64, 32
_BOUND_BITS = 10


def is_small(n: int, M: int) -> bool:
    return n <= SMALL_N and M <= SMALL_M


def clamp(values: Any, low: Any, high: Any) -> Any:
    """`np.clip`, without checks that cost more than the work on a small array."""
    return np.minimum(np.maximum(values, low), high)


def on_grid(values: Array, bits: int) -> Array:
    return np.rint(values * 2.0**bits) * 2.0**-bits


def exact_number(value: Any, what: str) -> Fraction:
    """A number as it was written: the float 0.1 is one tenth."""
    try:
        return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{what} must be a number such as 2, 0.5 or 1/3, not {value!r}") from None


def as_fractions(values: Array) -> list[Any]:
    """Nested lists, with None for NaN. A large matrix has few different entries, and each is converted once."""
    different, places = np.unique(values, return_inverse=True)
    exact = [None if math.isnan(value) else Fraction(value) for value in different.tolist()]
    return np.array(exact, dtype=object)[places.reshape(values.shape)].tolist()


@dataclass(frozen=True)
class LossSpace:
    """Up to `max_n` rows and `max_m` columns of losses in [0, `bound`], on grids down to 2**-`bits` of the bound.

    With `failures`, some of the losses may be NaN.
    """

    max_n: int = 10_000
    max_m: int = 1000
    bound: Fraction = Fraction(1)
    bits: int = RESOLUTION
    failures: bool = False

    def __post_init__(self) -> None:
        for name in ("max_n", "max_m", "bits"):
            if not isinstance(value := getattr(self, name), int) or value < 1:
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
            if value > MAX_SIZE:
                raise InputError(f"{name} is {value:,}, and the limit is {MAX_SIZE:,}")
        if not Fraction(1, 10**9) <= self.bound <= 10**9:
            raise InputError(f"the bound on the losses must lie between 1e-9 and 1e9, not {self.bound}")

    @property
    def small(self) -> tuple[int, int]:
        return min(self.max_n, SMALL_N), min(self.max_m, SMALL_M)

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
        return as_fractions(values * self.top)


@dataclass(frozen=True)
class CaseBatch:
    """Cases of one shape: `L` is (cases, n, M), and `pen` is (cases, M). A single case is a batch of one.

    `seeds` start the selector's `rng`. `offsets` are values of `R - Rhat` that were worth trying before. Where
    `failed` is set, the selector sees NaN in place of the loss.
    """

    L: Array
    pen: Array
    seeds: Indices
    offsets: Array
    failed: Mask | None = None

    def __len__(self) -> int:
        return len(self.L)

    def __getitem__(self, which: slice | Indices | Mask | list[int]) -> CaseBatch:
        failed = None if self.failed is None else self.failed[which]
        return CaseBatch(self.L[which], self.pen[which], self.seeds[which], self.offsets[which], failed)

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

    @cached_property
    def unfit(self) -> Mask:
        """The candidates that failed on some row, as (cases, M)."""
        return np.zeros(self.pen.shape, dtype=bool) if self.failed is None else np.asarray(self.failed.any(axis=1))

    @property
    def scored(self) -> CaseBatch:
        """The cases as a claim sees them: a failed candidate has the largest loss, and the largest penalty."""
        if self.failed is None:
            return self
        pen = np.where(self.unfit, self.pen.max(axis=1, keepdims=True), self.pen)
        return CaseBatch(np.where(self.unfit[:, None], 1.0, self.L), pen, self.seeds, self.offsets * ~self.unfit)

    def shown(self, top: float) -> Array:
        """A new array of the losses that the selector sees."""
        L = np.multiply(self.L, top, order="C")
        if self.failed is not None:
            L[self.failed] = np.nan
        return L

    def rows(self, which: Indices | Mask) -> CaseBatch:
        return replace(self, L=self.L[:, which], failed=None if self.failed is None else self.failed[:, which])

    def columns(self, which: Indices | Mask) -> CaseBatch:
        failed = None if self.failed is None else self.failed[:, :, which]
        return CaseBatch(self.L[:, :, which], self.pen[:, which], self.seeds, self.offsets[:, which], failed)

    def answerable(self) -> CaseBatch:
        """Without its failures, each case in which no candidate is better than a failed one."""
        if self.failed is None:
            return self
        failed = self.failed & (~self.unfit & (self.totals < self.n)).any(axis=1).reshape(-1, 1, 1)
        return replace(self, failed=failed if failed.any() else None)

    def legal(self, space: LossSpace, bits: int = RESOLUTION) -> CaseBatch:
        """The nearest cases that are in range and on the grid."""
        bits = min(bits, space.finest(self.n, self.pen.max()))
        L = self.L * 2.0**bits
        np.rint(L, out=L).clip(0.0, 2.0**bits, out=L)
        L *= 2.0**-bits
        L += 0.0  # No negative zeros.
        return replace(self, L=L, pen=on_grid(np.maximum(self.pen, 0), bits) + 0.0).answerable()


def join(batches: list[CaseBatch]) -> CaseBatch:
    names = "L", "pen", "seeds", "offsets"
    L, pen, seeds, offsets = (np.concatenate([getattr(batch, name) for batch in batches]) for name in names)
    if all(batch.failed is None for batch in batches):
        return CaseBatch(L, pen, seeds, offsets)
    failed = [np.zeros(batch.L.shape, dtype=bool) if batch.failed is None else batch.failed for batch in batches]
    return CaseBatch(L, pen, seeds, offsets, np.concatenate(failed))
