"""Positive semidefinite matrices that meet linear equations, in floating point: a primal-dual interior-point method.

With no objective it tends to a solution of the greatest rank, so what lies in that one's kernel lies in every one's.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
MAX_STEPS, ACCURACY, USABLE, DAMPING = 40, 1e-13, 1e-6, 0.9


def solve(blocks: list[Array], free: Array, target: Array, spend: Callable[[], None]) -> list[Array] | None:
    """Matrices X with sum(<block[k], X>) + free[k]·u = target[k] for each k, for some u."""
    flat = np.hstack([block.reshape(len(target), -1) for block in blocks])
    if free.size:
        basis = _range(free)[0]
        flat, target = flat - basis @ (basis.T @ flat), target - basis @ (basis.T @ target)
    basis, sizes, rows = _range(flat)
    if np.linalg.norm(target - basis @ (basis.T @ target)) > 1e-9:
        return None
    target = basis.T @ target / sizes
    scale = np.linalg.norm(target) or 1.0
    # Blocks of one size are stacked, so that a step takes a few calls however many there are.
    starts = np.cumsum([0, *[block[0].size for block in blocks]])
    alike: dict[int, list[int]] = {}
    for k, block in enumerate(blocks):
        alike.setdefault(block.shape[1], []).append(k)
    stacks = [
        np.stack([rows[:, starts[k] : starts[k + 1]].reshape(len(rows), n, n) for k in members], axis=1)
        for n, members in alike.items()
    ]
    with np.errstate(all="ignore"):
        found = _follow_path(stacks, target / scale, spend)
    if found is None:
        return None
    placed = {
        k: x * scale
        for members, xs in zip(alike.values(), found, strict=True)
        for k, x in zip(members, xs, strict=True)
    }
    return [placed[k] for k in range(len(blocks))]


def _range(matrix: Array) -> tuple[Array, Array, Array]:
    left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
    kept = sizes > 1e-9
    return left[:, kept], sizes[kept], right[kept]


def _follow_path(stacks: list[Array], target: Array, spend: Callable[[], None]) -> list[Array] | None:
    flats = [stack.reshape(len(target), stack[0].size) for stack in stacks] if len(target) else []
    primal = [np.tile(np.eye(stack.shape[2]), (stack.shape[1], 1, 1)) for stack in stacks]
    dual, y = [x.copy() for x in primal], np.zeros(len(target))
    order = sum(x.shape[0] * x.shape[1] for x in primal)

    def applied(matrices: list[Array]) -> Array:
        return sum(flat @ x.ravel() for flat, x in zip(flats, matrices, strict=False))

    def adjoint(weights: Array) -> list[Array]:
        return [(weights @ flat).reshape(x.shape) for flat, x in zip(flats, primal, strict=True)]

    best, least = None, USABLE
    for _ in range(MAX_STEPS):
        spend()
        if (error := float(np.linalg.norm(target - applied(primal)))) < least:
            best, least = primal, error
        if error < ACCURACY or target @ y > 1e7 or (best and error > 10 * least):
            break
        try:
            inverses = [np.linalg.inv(s) for s in dual]
            gaps = [-s - a for s, a in zip(dual, adjoint(y), strict=True)]
            schur = sum(
                flat @ (x @ stack @ inverse).reshape(flat.shape).T
                for flat, x, stack, inverse in zip(flats, primal, stacks, inverses, strict=True)
            )
            mu = 0.2 * sum(np.vdot(x, s) for x, s in zip(primal, dual, strict=True)) / order
            pulls = [mu * inverse - x @ gap @ inverse for x, gap, inverse in zip(primal, gaps, inverses, strict=True)]
            dy = np.linalg.solve(schur, target - applied(pulls))
            ds = [gap - a for gap, a in zip(gaps, adjoint(dy), strict=True)]
            dx = [mu * inverse - x - x @ d @ inverse for x, d, inverse in zip(primal, ds, inverses, strict=True)]
            dx = [(d + d.swapaxes(1, 2)) / 2 for d in dx]
            forward, back = _step(primal, dx), _step(dual, ds)
        except np.linalg.LinAlgError:
            break
        primal = [x + forward * d for x, d in zip(primal, dx, strict=True)]
        dual, y = [s + back * d for s, d in zip(dual, ds, strict=True)], y + back * dy
    return best


def _step(matrices: list[Array], directions: list[Array]) -> float:
    """How far they can go, at most 1, and stay positive definite."""
    lowest = -DAMPING
    for x, d in zip(matrices, directions, strict=True):
        root = np.linalg.inv(np.linalg.cholesky(x))
        lowest = min(lowest, np.linalg.eigvalsh(root @ d @ root.swapaxes(1, 2)).min())
    return float(-DAMPING / lowest)


def ranges(matrices: list[Array]) -> list[Array]:
    """For each matrix, rows in echelon form that span its range. The widest gap between eigenvalues decides."""
    spectra = [np.linalg.eigh(x) for x in matrices]
    values = np.sort(np.concatenate([spectrum[0] for spectrum in spectra]))
    values = np.maximum(values, values[-1] * 1e-12)
    jumps = np.where(values[:-1] < 1e-4 * values[-1], values[1:] / values[:-1], 0)
    if not jumps.any():
        return [np.eye(len(x)) for x in matrices]
    floor = values[jumps.argmax()] * jumps.max() ** 0.5
    return [_echelon(vectors[:, sizes > floor].T.copy()) for sizes, vectors in spectra]


def _echelon(rows: Array) -> Array:
    for k in range(len(rows)):
        column = np.abs(rows[k]).argmax()
        pivot = rows[k] / rows[k, column]
        rows -= np.outer(rows[:, column], pivot)
        rows[k] = pivot
    return rows
