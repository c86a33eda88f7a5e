"""Population risks to pair with a case.

The selector never sees the risks, so they are chosen after it has answered, to make its answer look bad: the chosen
candidate is made worse than it seemed and a rival better. Risks are kept as `n*R`, on the grid of the column totals,
so that `R == Rhat` is exact.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import count, product

import numpy as np
from numpy.random import Generator

from derive.selectors.findings import Example
from derive.selectors.search.hints import Hints
from derive.selectors.search.matrices import below, levels, scales
from derive.selectors.space import SMALL_M, Array, CaseBatch, Indices, LossSpace, clamp, on_grid

_GRIDS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 14, 20)
# How far the chosen candidate, its rival and the others move.
_MOVES = np.array(
    [(1, -1, 1)] * 4
    + [(1, -1, -1), (1, -1, 0), (1, 0, 1), (0, -1, 1), (1, 0, 0), (0, -1, 0), (-1, 1, 1), (0, 0, 1), (1, 1, 1)]
    + [(-1, -1, -1), (0, 0, 0), (0, 0, 0)],
    dtype=float,
)


def propose(rng: Generator, batch: CaseBatch, chosen: Indices, hints: Hints, variants: int, bits: int) -> Array:
    """`variants` values of `n*R` for each case, as (variants, cases, M).

    The first moves the means by the batch's own offsets. The others lie around estimates of the risks, at
    distances that include those that the guarantee mentions.
    """
    (B, n, M), V = batch.L.shape, variants - 1
    centres, radii, landmarks = hints.centres(batch, rng), hints.radii(batch, rng), hints.landmarks
    columns, cases = np.arange(M), np.arange(B)
    is_chosen = columns == chosen[:, None]
    others = np.where(is_chosen, np.inf, centres)
    rivals = np.stack([others.argmin(axis=1)] * 2 + [(others + batch.pen).argmin(axis=1), below(rng, M, (B,))])
    rival = rivals[below(rng, len(rivals), (V, B)), cases]
    own, theirs = centres[cases, clamp(chosen, 0, M - 1)], centres[cases, rival]
    scale = scales(rng, 10, (V, B))
    room = np.minimum(1 - own, theirs)
    choices = (
        room, room, room * scale, scale, scale * rng.random((V, B)), scales(rng, bits, (V, B)),
        abs(own - theirs) * 2 * scales(rng, 3, (V, B)), landmarks[below(rng, len(landmarks), (V, B))],
    )  # fmt: skip
    distance = np.choose(below(rng, len(choices), (V, B)), choices)
    distance = distance[..., None]
    if radii is not None:
        inside = radii * (1 - scales(rng, 20, (V, B, 1)) * (rng.random((V, B, 1)) < 0.3))
        distance = np.choose(below(rng, 4, (V, B, 1)), (inside, inside, np.minimum(distance, inside), distance))
    moves = _MOVES[below(rng, len(_MOVES), (V, B))]
    ways = np.where(is_chosen, moves[..., :1], np.where(columns == rival[..., None], moves[..., 1:2], moves[..., 2:]))
    shifts = ways * (np.floor(distance * (n * 2.0**bits)) * 2.0**-bits)
    totals = np.empty((variants, B, M))
    totals[0], totals[1:] = batch.totals + n * batch.offsets, n * centres + shifts
    if (dice := rng.random()) < 0.1:
        totals[-1] = n * centres + shifts[-1] * (2 * rng.random((B, M)) - 1)
    elif dice < 0.15:
        totals[-1] = n * on_grid(levels(rng, (B, M)), 3)
    elif dice < 0.4 and batch.offsets.any():
        totals[-1] = batch.totals + n * batch.offsets * 2 * rng.random((B, 1))
    return clamp(on_grid(totals, bits), 0, n)


def minimisers(rng: Generator, R: Array, chosen: Indices, pen: Array) -> Indices:
    """One minimiser of each row of `R`: if there is a choice, not the chosen one, and often the least penalized."""
    preference = (np.arange(R.shape[-1]) == chosen[:, None]) * 1e9 + rng.random(pen.shape) * 1e-9
    preference += pen * (rng.random((len(pen), 1)) < 0.7)
    return np.where(R.min(axis=-1, keepdims=True) == R, preference, np.inf).argmin(axis=-1)


def rounded(example: Example, space: LossSpace, keeps: Callable[[Example], Example | None], tries: float) -> Example:
    """The example with the plainest risks that `keeps` accepts, and where possible with risks that can occur.

    A risk of 0 or B can occur only if every loss in its column is the same, and any risk in between can.
    `keeps` is asked at most `tries` times, after the first.
    """
    top, means, found = Fraction(space.top), example.Rhat, example.R or example.Rhat
    least, most = example.scored.min(axis=0).tolist(), example.scored.max(axis=0).tolist()
    asked = count()

    def first_kept(options: Iterable[list[Fraction]]) -> Example:
        return next(filter(None, (keeps(example.but(R=R)) for R in options if next(asked) < tries)), example)

    def oddness(j: int, risk: Fraction) -> float:
        impossible = risk in (0, space.bound) and not least[j] == most[j] == risk
        return 1000 * impossible + (risk != means[j]) * (1 + math.log2((risk / top).denominator))

    def moved(share: Fraction, bits: int, outwards: bool, from_mean: bool) -> list[Fraction]:
        """The deviations scaled by `share`, and rounded: as risks, or as distances from the means."""
        tick, R = top / 2**bits, []
        for j, (mean, risk) in enumerate(zip(means, found, strict=True)):
            way = round if not outwards else math.ceil if risk > mean else math.floor
            if risk != mean:
                origin = mean * from_mean
                risk = min(max(origin + way((mean - origin + share * (risk - mean)) / tick) * tick, 0 * top), top)
            inwards = outwards and bits and oddness(j, risk) >= 1000
            R.append(risk + (tick if risk == 0 else -tick) if inwards else risk)
        return R

    def total(R: list[Fraction]) -> float:
        return sum(oddness(j, risk) for j, risk in enumerate(R))

    if plainest := keeps(example.but(R=means)):
        return plainest
    if len(means) > SMALL_M:
        return first_kept([[found[j] if j in (example.jhat, example.jstar) else mean for j, mean in enumerate(means)]])
    largest = max(abs(risk - mean) for mean, risk in zip(means, found, strict=True))
    shares = (Fraction(1), Fraction(1, 2), top / 4 / largest, top / 64 / largest)
    ways = product(shares, _GRIDS, (False, True), (False, True))
    options = [list(R) for R in dict.fromkeys(tuple(moved(*way)) for way in ways)]
    simpler = sorted((R for R in options if total(R) < total(found)), key=total)
    example = first_kept(simpler)
    for j in range(len(means)):
        R = example.R or means
        singles = sorted({means[j], *(option[j] for option in options)}, key=lambda risk: (oddness(j, risk), risk))
        changed = ([*R[:j], risk, *R[j + 1 :]] for risk in singles[:16] if oddness(j, risk) < oddness(j, R[j]))
        example = first_kept(changed)
    return example
