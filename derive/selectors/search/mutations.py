"""Small changes to cases, for climbing from a tight case to one that breaks a guarantee."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from derive.selectors.search.matrices import below, levels, pick, position, scales, with_means
from derive.selectors.space import Array, CaseBatch, Indices, LossSpace, Mask

Change = Callable[[Generator, CaseBatch, Mask, Array], CaseBatch]


def _some_rows(rng: Generator, batch: CaseBatch) -> Mask:
    rows, cut = np.arange(batch.n), position(rng, batch.n, (len(batch), 1))
    scattered = rng.random((len(batch), batch.n)) < rng.random((len(batch), 1))
    return pick(rng, (rows == cut, rows <= cut, rows >= cut, scattered))[:, :, None]


def _shift(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    return replace(batch, L=batch.L + (columns * step)[:, None])


def _shift_rows(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    return replace(batch, L=batch.L + _some_rows(rng, batch) * (columns * step)[:, None])


def _overwrite(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    where = _some_rows(rng, batch) & columns[:, None]
    return replace(batch, L=np.where(where, levels(rng, (len(batch), 1, 1)), batch.L))


def _tilt(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    """Moves loss between rows, and keeps the mean."""
    rows = _some_rows(rng, batch)
    return replace(batch, L=batch.L + (rows - rows.mean(axis=1, keepdims=True)) * (columns * step)[:, None])


def _stretch(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    return replace(batch, L=batch.L + (batch.L - batch.means[:, None]) * (columns * step)[:, None])


def _sharpen(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    """Magnifies the differences within each row, which keeps every comparison between candidates as it was."""
    middle = (batch.L.max(axis=2, keepdims=True) + batch.L.min(axis=2, keepdims=True)) / 2
    centre = middle if rng.random() < 0.5 else 0.5
    return replace(batch, L=centre + (batch.L - middle) * (1 + 2 * abs(step[:, None])))


def _copy(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    source = batch.L[np.arange(len(batch)), :, below(rng, batch.M, (len(batch),))]
    return replace(batch, L=np.where(columns[:, None], source[:, :, None], batch.L))


def _move_means(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    return replace(batch, L=with_means(rng, batch.L, batch.means + columns * step, 42))


def _move_penalty(rng: Generator, batch: CaseBatch, columns: Mask, step: Array) -> CaseBatch:
    return replace(batch, pen=batch.pen + columns * step)


_CHANGES: tuple[Change, ...] = (_shift, _shift, _shift_rows, _overwrite, _tilt, _stretch, _sharpen, _copy, _move_means)


def mutate(rng: Generator, space: LossSpace, batch: CaseBatch, chosen: Indices, penalized: bool) -> CaseBatch:
    """Each case changed once: in the chosen column, in its best rival, in any one column, or in all but one."""
    B, columns = len(batch), np.arange(batch.M)
    is_chosen = columns == chosen[:, None]
    is_rival = columns == np.where(is_chosen, np.inf, batch.means + batch.pen).argmin(axis=1)[:, None]
    anyone = columns == below(rng, batch.M, (B, 1))
    targets = np.stack([is_chosen, is_rival, anyone, ~is_chosen, ~is_rival, ~(is_chosen | is_rival), anyone | ~anyone])
    target = targets[(rng.random(B) ** 2 * len(targets)).astype(int), np.arange(B)]
    lead = abs(((is_chosen * 1.0 - is_rival) * batch.means).sum(axis=1, keepdims=True))
    # Steps on the scale of the chosen column's lead home in on the point where the selector changes its mind.
    unit = np.where((rng.random((B, 1)) < 0.5) & (lead > 0), 2 * lead, 1)
    step = unit * scales(rng, pick(rng, (4, 10)), (B, 1)) * (2 * rng.random((B, 1)) - 1)
    change = _move_penalty if penalized and rng.random() < 0.3 else pick(rng, _CHANGES)
    return change(rng, batch, target, step).legal(space)


def _places(rng: Generator, size: int, wanted: int) -> Indices:
    """`wanted` of `size` places, in order: spread evenly, or with one of them repeated."""
    if wanted <= size or rng.random() < 0.4:
        return np.arange(wanted) * size // wanted
    return np.sort(np.concatenate([np.arange(size), position(rng, size, (1,)).repeat(wanted - size)]))


def resize(rng: Generator, space: LossSpace, batch: CaseBatch, n: int, M: int) -> CaseBatch:
    """The same patterns in another shape."""
    return batch.rows(_places(rng, batch.n, n)).columns(_places(rng, batch.M, M)).legal(space)
