"""Hypothesis strategies for the inputs of a selector. Values shrink to round ones: 0, 1, 1/2, 1/4, 3/4, 1/8..."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from derive.selectors.search.matrices import generate
from derive.selectors.space import Array, LossSpace, exact_number
from derive.terms import InputError

Size = int | st.SearchStrategy[int]
_ROWS, _COLUMNS = st.integers(1, 64), st.integers(1, 32)


def ranked(rank: int) -> Fraction:
    """The multiples of powers of two in [0, 1], in order of roundness."""
    if rank < 2:
        return Fraction(rank)
    level = (rank - 1).bit_length()
    return Fraction(2 * (rank - 1) - 2**level + 1, 2**level)


def rank_of(value: float) -> int:
    top, bottom = value.as_integer_ratio()
    return top if bottom == 1 else (top + bottom + 1) // 2


@dataclass(frozen=True)
class SelectionProblem:
    """`L` and `pen` are the arrays for the selector. The rest are exact, so that a test needs no tolerance."""

    L: Array
    pen: Array
    R: tuple[Fraction, ...]

    @property
    def Rhat(self) -> tuple[Fraction, ...]:
        return _means(self.L)

    @property
    def delta(self) -> Fraction:
        return max(abs(mean - risk) for mean, risk in zip(self.Rhat, self.R, strict=True))

    @property
    def jstar(self) -> int:
        return self.R.index(min(self.R))

    def excess(self, jhat: int) -> Fraction:
        return self.R[jhat] - min(self.R)


def _means(L: Array) -> tuple[Fraction, ...]:
    return tuple(Fraction(total) / len(L) for total in L.sum(axis=0).tolist())


def _size(draw: st.DrawFn, size: Size, name: str) -> int:
    value = draw(size) if isinstance(size, st.SearchStrategy) else size
    if not isinstance(value, int) or value < 1:
        raise InputError(f"{name} must be a whole number of at least 1, or a strategy for one, not {value!r}")
    return value


def _shares(bits: int) -> st.SearchStrategy[Fraction]:
    return st.one_of(st.integers(0, min(4, 2**bits)), st.integers(0, 2**bits)).map(ranked)


def _within(value: Any, name: str, bound: Fraction) -> Fraction:
    if not 0 <= (number := exact_number(value, name)) <= bound:
        raise InputError(f"{name} must lie between 0 and the bound {bound}, not {value}")
    return number


@st.composite
def loss_matrices(draw: st.DrawFn, n: Size = _ROWS, M: Size = _COLUMNS, *, bound: Any = 1, bits: int = 10) -> Array:
    """Losses in [0, `bound`], on a grid of 2**-`bits` of the bound, with exact column sums.

    Half are drawn entry by entry. The others are structured: ties, near ties, spikes, change points, ramps.
    """
    rows, columns = _size(draw, n, "n"), _size(draw, M, "M")
    space = LossSpace(rows, columns, exact_number(bound, "bound"), bits)
    if draw(st.booleans()):
        rng = np.random.default_rng(draw(st.integers(0, 2**32)))
        structured = generate(rng, space, 1, rows, columns, penalized=False)
        # A seed does not shrink to anything simpler, but the number of digits does.
        return structured.legal(space, draw(st.integers(1, 3 * bits))).L[0] * space.top
    return draw(arrays(np.float64, (rows, columns), elements=_shares(space.finest(rows)).map(float))) * space.top


@st.composite
def penalties(draw: st.DrawFn, M: Size = _COLUMNS, *, bound: Any = 1, bits: int = 10) -> Array:
    """`M` penalties in [0, `bound`]."""
    columns = _size(draw, M, "M")
    space = LossSpace(1, columns, exact_number(bound, "bound"), bits)
    return draw(arrays(np.float64, columns, elements=_shares(space.finest(1)).map(float))) * space.top


@st.composite
def risks(draw: st.DrawFn, L: Array, *, deviation: Any = None, bound: Any = 1) -> tuple[Fraction, ...]:
    """Exact risks in [0, `bound`], each within `deviation` of its column's mean, and often at just that distance."""
    top = exact_number(bound, "bound")
    reach = top * draw(_shares(10)) if deviation is None else _within(deviation, "deviation", top)
    moves = st.builds(lambda share, sign: reach * share * sign, _shares(10), st.sampled_from([1, -1]))
    return tuple(min(max(mean + draw(moves), Fraction(0)), top) for mean in _means(L))


@st.composite
def problems(
    draw: st.DrawFn,
    n: Size = _ROWS,
    M: Size = _COLUMNS,
    *,
    gap: Any = None,
    deviation: Any = None,
    bound: Any = 1,
    bits: int = 10,
) -> SelectionProblem:
    """Losses, penalties and risks together, built to meet the hypotheses rather than filtered.

    Every mean is within `deviation` of its risk, and the least risk is at least `gap` below every other.
    """
    top = exact_number(bound, "bound")
    L = draw(loss_matrices(n, M, bound=bound, bits=bits))
    pen = draw(penalties(L.shape[1], bound=bound, bits=bits))
    if gap is None:
        return SelectionProblem(L, pen, draw(risks(L, deviation=deviation, bound=bound)))
    space = LossSpace(len(L), L.shape[1], top, bits)
    least_gap, best = _within(gap, "gap", Fraction(space.top)), draw(st.integers(0, L.shape[1] - 1))
    L = _separated(L, best, least_gap, space)
    means, drawn = _means(L), draw(risks(L, deviation=deviation, bound=bound))
    lowest = min([drawn[best], *(mean - least_gap for j, mean in enumerate(means) if j != best)])
    return SelectionProblem(
        L, pen, tuple(lowest if j == best else max(R, lowest + least_gap) for j, R in enumerate(drawn))
    )


def _separated(L: Array, best: int, gap: Fraction, space: LossSpace) -> Array:
    """The losses, shifted where needed until the mean of column `best` is at least `gap` below every other."""
    size = 2 ** space.finest(len(L))
    ticks = np.rint(L / space.top * size).astype(np.int64)
    lead = -(-gap * size * len(L) // Fraction(space.top))
    while (surplus := ticks[:, best].sum() + lead - size * len(L)) > 0:
        ticks[:, best] = np.maximum(ticks[:, best] + -surplus // len(L), 0)
    others = np.arange(L.shape[1]) != best
    while (lack := np.maximum(ticks[:, best].sum() + lead - ticks.sum(axis=0), 0) * others).any():
        ticks = np.minimum(ticks - -lack // len(L), size)
    return ticks / size * space.top
