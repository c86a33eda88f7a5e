"""Structured loss matrices and penalties, a batch at a time.

Selectors go wrong where candidates are nearly tied, and where some rows tell another story than the rest. So a
matrix is a texture (how losses vary down a column) whose column means are then moved to a profile (how candidates
compare), at a distance from each other that runs from the whole range down to one tick.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from derive.selectors.space import Array, CaseBatch, Indices, LossSpace, clamp, on_grid

T = TypeVar("T")
Maker = Callable[[Generator, int, int, int], Array]
# Wider matrices are made of a few different columns, which is far quicker.
_MOST_CELLS_ONE_BY_ONE = 100_000
_GRIDS = (1, 2, 3, 4, 6, 8, 10, 10, 10, 13, 16, 20, 24, 28, 32, 36, 42, 42)


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]


def below(rng: Generator, limit: int | Array, shape: tuple[int, ...]) -> np.ndarray:
    """Random integers in range(limit), at a fraction of the overhead of `rng.integers`."""
    return (rng.random(shape) * limit).astype(np.int64)


def position(rng: Generator, size: int, shape: tuple[int, ...]) -> np.ndarray:
    """Random places in range(size), with extra weight on the two ends."""
    return clamp(below(rng, 1.4 * size, shape) - size // 5, 0, size - 1)  # type: ignore[arg-type]


def levels(rng: Generator, shape: tuple[int, ...]) -> Array:
    """Values in [0, 1], often 0 or 1."""
    return clamp(2 * rng.random(shape) - 0.5, 0, 1)


def scales(rng: Generator, bits: int, shape: tuple[int, ...]) -> Array:
    """Powers of two from 1 down to one tick."""
    return 2.0 ** -below(rng, bits + 1, shape)


def _rows(n: int) -> np.ndarray:
    return np.arange(n)[:, None]


def _two_valued(rng: Generator, where: np.ndarray, B: int, M: int) -> Array:
    inside, outside = levels(rng, (2, B, 1, M))
    return np.where(where, inside, 1 - inside if rng.random() < 0.5 else outside)


def _uniform(rng: Generator, B: int, n: int, M: int) -> Array:
    return rng.random((B, n, M))


def _constant(rng: Generator, B: int, n: int, M: int) -> Array:
    return levels(rng, (B, 1, M)).repeat(n, axis=1)


def _coins(rng: Generator, B: int, n: int, M: int) -> Array:
    return (rng.random((B, n, M), np.float32) < rng.random((B, 1, pick(rng, (1, M))))).astype(float)


def _change_points(rng: Generator, B: int, n: int, M: int) -> Array:
    return _two_valued(rng, _rows(n) <= position(rng, n, (B, 1, pick(rng, (1, 1, M)))), B, M)


def _halves(rng: Generator, B: int, n: int, M: int) -> Array:
    """Zeros and ones in nearly equal runs: the largest lead that can still be lost."""
    return 1.0 * ((_rows(n) < n // 2 - below(rng, 3, (B, 1, M))) == (rng.random((B, 1, M)) < 0.5))


def _windows(rng: Generator, B: int, n: int, M: int) -> Array:
    start, length = below(rng, n, (2, B, 1, pick(rng, (1, M))))
    return _two_valued(rng, (start <= _rows(n)) & (_rows(n) <= start + length // 2), B, M)


def _spikes(rng: Generator, B: int, n: int, M: int) -> Array:
    return _two_valued(rng, _rows(n) == position(rng, n, (B, 1, pick(rng, (1, M)))), B, M)


def _periodic(rng: Generator, B: int, n: int, M: int) -> Array:
    period = 2 + below(rng, pick(rng, (2, 9)), (B, 1, 1))
    return _two_valued(rng, _rows(n) % period == below(rng, period, (B, 1, pick(rng, (1, M)))), B, M)


def _ramps(rng: Generator, B: int, n: int, M: int) -> Array:
    start, end = levels(rng, (2, B, 1, M))
    return start + (end - start) * (_rows(n) / max(n - 1, 1))


def _skewed(rng: Generator, B: int, n: int, M: int) -> Array:
    values = np.square(np.square(rng.random((B, n, M))))
    return values if rng.random() < 0.7 else 1 - values


def _copies(rng: Generator, B: int, n: int, M: int) -> Array:
    return pick(rng, _PLAIN)(rng, B, n, 1).repeat(M, axis=2)


def _rotations(rng: Generator, B: int, n: int, M: int) -> Array:
    """One column in many orders: exact ties between candidates that look different."""
    return pick(rng, _PLAIN)(rng, B, n, 1)[:, (_rows(n) + below(rng, n, (M,))) % n, 0]


def _repeated_rows(rng: Generator, B: int, n: int, M: int) -> Array:
    kinds = pick(rng, (2, 2, 3, 5))
    which = (rng.random(n) ** pick(rng, (1, 3)) * kinds).astype(int)
    return levels(rng, (B, kinds, M))[:, np.sort(which) if rng.random() < 0.5 else which]


def _repeated_columns(rng: Generator, B: int, n: int, M: int) -> Array:
    kinds = pick(rng, (2, 3, 4))
    return pick(rng, _PLAIN)(rng, B, n, kinds)[:, :, below(rng, kinds, (M,))]


def _correlated(rng: Generator, B: int, n: int, M: int) -> Array:
    weight = scales(rng, 6, (B, 1, 1))
    return pick(rng, _PLAIN)(rng, B, n, M) * weight + (1 - weight) * pick(rng, _PLAIN)(rng, B, n, 1)


def _mixed(rng: Generator, B: int, n: int, M: int) -> Array:
    first, second = (pick(rng, _PLAIN)(rng, B, n, M) for _ in range(2))
    return np.where(rng.random((B, 1, M)) < 0.5, first, second)


_PLAIN: tuple[Maker, ...] = (
    _uniform, _constant, _coins, _change_points, _change_points, _windows, _spikes, _periodic, _ramps, _skewed,
)  # fmt: skip
_TEXTURES: tuple[Maker, ...] = (
    *_PLAIN, _halves, _constant, _copies, _rotations, _repeated_rows, _repeated_columns,
    _correlated, _mixed, _mixed,
)  # fmt: skip


def _odd_one_out(rng: Generator, B: int, n: int, M: int, special: Indices) -> Array:
    """A crowd of columns, which fills any shortlist, and one that differs: often it is high where they are low."""
    crowd = pick(rng, (*_PLAIN, _change_points, _halves, _halves))(rng, B, n, 1)
    odd = 1 - crowd if rng.random() < 0.6 else pick(rng, _PLAIN)(rng, B, n, 1)
    return np.where(np.arange(M) == special[:, None], odd, crowd)


def _texture(rng: Generator, n: int, M: int, special: Indices) -> Array:
    B = len(special)
    return _odd_one_out(rng, B, n, M, special) if rng.random() < 0.2 else pick(rng, _TEXTURES)(rng, B, n, M)


def profile(rng: Generator, M: int, special: Indices) -> Array:
    """How far each candidate stands behind the best, in [0, 1]. Often the best is the `special` one."""
    B, columns = len(special), np.arange(M)
    slope = (columns if rng.random() < 0.5 else columns[::-1]) / 2 ** (M - 1).bit_length()
    shapes: tuple[Callable[[], np.ndarray], ...] = (
        lambda: rng.random((B, M)),
        lambda: below(rng, 3, (B, M)) / 2,
        lambda: rng.random((B, M)) < rng.random((B, 1)),
        lambda: columns != special,
        lambda: columns != special,
        lambda: (columns != special) & (columns != position(rng, M, (B, 1))),
        lambda: np.tile(slope, (B, 1)),
        lambda: (0.5 + slope / 2) * (columns != special),
        lambda: abs(columns - special) / 2 ** (M - 1).bit_length(),
        lambda: scales(rng, 12, (B, M)) * (columns != special),
    )
    kinds = np.array([pick(rng, shapes)() for _ in range(3)], dtype=float)
    return kinds[np.arange(B) % 3, np.arange(B)]


def with_means(rng: Generator, L: Array, means: Array, bits: int) -> Array:
    """The columns squeezed towards 0 or 1 until they have these means. One row takes up what rounding leaves."""
    B, n, _ = L.shape
    ticks, ones = 2.0**bits, np.ones(n)
    wanted = np.rint(clamp(means, 0, 1) * (n * ticks))
    now, means = ones @ L / n, wanted / (n * ticks)
    lower = means < now
    factor = np.where(lower, means / np.maximum(now, 1e-300), (1 - means) / np.maximum(1 - now, 1e-300))
    L = L * (factor * ticks)[:, None]
    L += (~lower * (1 - factor) * ticks)[:, None]
    np.rint(L, out=L)
    L[np.arange(B), position(rng, n, (B,))] += wanted - ones @ L
    L /= ticks
    return L


def penalty_vectors(rng: Generator, B: int, M: int, bits: int) -> Array:
    ones = np.ones((B, 1))
    sizes = (ones, ones, scales(rng, 6, (B, 1)), scales(rng, bits, (B, 1)), 1 / scales(rng, 10, (B, 1)))
    floor = levels(rng, (B, 1)) * (rng.random() < 0.3)
    return (floor + profile(rng, M, position(rng, M, (B, 1))) * pick(rng, sizes)) * (rng.random((B, 1)) < 0.9)


def photo_finish(
    rng: Generator, space: LossSpace, B: int, n: int, M: int, penalized: bool, allowances: Sequence[float]
) -> CaseBatch:
    """One noisy column in M rotations, and a narrow winner. A selector that neglects any row or column misses it.

    In turn the winner looks worst on the first rows, on the last or on both, or is the only steady column, or the only
    noisy one. It often wins by just more than one of the `allowances`. Every seventh case is a landslide among constant
    columns instead, which shows a total that overflows.
    """
    bits, cases = min(20, space.finest(n)), np.arange(B)
    column = on_grid(rng.random((B, n)) ** pick(rng, (1, 1, 3)) * 0.75, bits)
    looks = (cases + below(rng, 7, (1,)))[:, None] % 7
    mean, rising = column.mean(axis=1, keepdims=True) * 2.0**bits, np.sort(column)
    valley = np.concatenate([rising[:, ::2][:, ::-1], rising[:, 1::2]], axis=1)
    own = np.choose(looks, (valley, rising[:, ::-1], np.floor(mean) * 2.0**-bits, rising, valley, valley, 0 * column))
    crowd = np.where(looks == 5, np.ceil(mean) * 2.0**-bits, column * (looks < 6))
    winner = np.where(rng.random(B) < 0.5, M - 1, below(rng, M, (B,)))
    lead = np.maximum(scales(rng, 8, (B, 1)) * 2.0 ** -pick(rng, (4, 12, 12, 12, 12)), 2.0**-bits)
    if fitting := [1.1 * allowance + 2.0**-bits for allowance in allowances if allowance < 0.11]:
        lead = np.where(rng.random((B, 1)) < 0.7, pick(rng, fitting), lead)
    evenly = (rng.random((B, 1)) + (np.arange(M) - (np.arange(M) > winner[:, None])) / max(M - 1, 1)) % 1
    lead = np.where(looks == 6, on_grid(evenly, 4) * 7 / 8, lead)
    pen = on_grid(rng.random((B, M)) / 8, bits) * penalized
    behind = on_grid(pen.max(axis=1, keepdims=True) - pen + lead * (np.arange(M) != winner[:, None]), bits)
    L = sliding_window_view(crowd[:, np.arange(n + M - 1) % n], M, axis=1) + behind[:, None]
    L[cases, :, winner] = own + behind[cases, winner][:, None]
    return CaseBatch(L, pen, below(rng, 2**31, (B,)), np.zeros((B, M)))


def generate(rng: Generator, space: LossSpace, B: int, n: int, M: int, penalized: bool) -> CaseBatch:
    """`B` cases of one shape, and of a few kinds."""
    if n * M > _MOST_CELLS_ONE_BY_ONE and M > 6:
        few = generate(rng, space, B, n, pick(rng, (2, 3, 4, 6)), penalized)
        columns = np.full(M, pick(rng, (few.means[0].argmax(), 0)))
        columns[position(rng, M, (few.M,))] = np.arange(few.M)
        return CaseBatch(few.L.take(columns, axis=2), few.pen[:, columns], few.seeds, few.offsets[:, columns])
    bits = min(pick(rng, _GRIDS), space.finest(n))
    special = position(rng, M, (B, 1))
    L = np.concatenate([_texture(rng, n, M, half) for half in (special[: B // 2], special[B // 2 :]) if len(half)])
    pen = on_grid(penalty_vectors(rng, B, M, bits), bits) if penalized else np.zeros((B, M))
    if rng.random() < 0.15:
        spread = scales(rng, bits, (B, 1, 1))
        L = L * spread + levels(rng, (B, 1, 1)) * (1 - spread)
    if rng.random() < 0.65:
        mean_bits = bits + (n - 1).bit_length()
        gaps = profile(rng, M, special) * scales(rng, pick(rng, (4, 10, mean_bits, mean_bits)), (B, 1))
        if penalized and rng.random() < 0.5:
            gaps += (pen.max(axis=1, keepdims=True) - pen) * (rng.random((B, 1)) < 0.8)
        room = np.maximum(1 - gaps.max(axis=1, keepdims=True), 0)
        best = np.minimum(L[:, :, :1].mean(axis=1), room) if rng.random() < 0.6 else levels(rng, (B, 1)) * room
        L = with_means(rng, L, best + gaps, bits)
    return CaseBatch(L, pen, below(rng, 2**31, (B,)), np.zeros((B, M))).legal(space, bits)


def with_failures(rng: Generator, batch: CaseBatch) -> CaseBatch:
    """Some candidates fail: one, the best, a run, or nearly all, and on every row or on only some."""
    (B, n, M), rows, columns = batch.L.shape, _rows(batch.n), np.arange(batch.M)
    one, row = position(rng, M, (B, 1)), position(rng, n, (B, 1, 1))
    best, scattered = batch.means.argmin(axis=1)[:, None], rng.random((B, M)) < rng.random((B, 1))
    which = pick(rng, (columns == one, columns == one, columns == best, columns <= one, columns != one, scattered))
    where = pick(rng, (rows >= 0, rows >= 0, rows == row, rows >= row))
    return replace(batch, failed=which[:, None] & where).answerable()
