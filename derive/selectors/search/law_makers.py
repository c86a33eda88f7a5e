"""Laws that are hard for a selector, and small changes to them.

A selector loses most where its rivals trail the best by about as much as the noise, or by just more than the claim
allows. So the risks are chosen first, and noise of some pattern is then spread around them: coins, rare large
losses, rare small ones, none at all, and columns that move with or against each other.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from derive.selectors.finite_laws import CHANCE_BITS, VALUE_BITS, WHOLE, FiniteLaw, Scenario
from derive.selectors.search.matrices import below, pick, position, profile
from derive.selectors.space import Array, Indices, Mask, clamp, on_grid

_MOST_ROWS = 64
_LOW_HIGH = np.array([[0.0], [1.0]])


def between(rng: Generator, low: float, high: float) -> float:
    """Uniform on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())


def weights_of(chances: Array | Indices, total: int = WHOLE) -> Indices:
    """Whole numbers in these proportions, that add up to `total` in each column."""
    cuts = np.rint(chances.cumsum(axis=0) / chances.sum(axis=0) * total).astype(np.int64)
    return np.diff(cuts, axis=0, prepend=0)


def spread(R: Array, pattern: Array, weights: Indices, reach: float | Array = 1.0, stretch: bool = True) -> FiniteLaw:
    """The law with these risks whose noise follows `pattern`, to the share `reach` of the room that [0, 1] leaves."""
    total, possible = int(weights[:, 0].sum()), weights > 0
    noise = (pattern - (pattern * weights).sum(axis=0) / total) * possible
    down, up = np.maximum(-noise.min(axis=0), 1e-12), np.maximum(noise.max(axis=0), 1e-12)
    room = np.minimum(R / down, (1 - R) / up) * (up + down > 1e-9)
    values = R + noise * reach * (room if stretch else np.minimum(room, 1))
    return FiniteLaw(on_grid(clamp(values, 0, 1), VALUE_BITS) + 0.0, weights, total)


def coins(R: Array, total: int = WHOLE) -> FiniteLaw:
    return FiniteLaw(_LOW_HIGH.repeat(len(R), axis=1), weights_of(np.array([1 - R, R]), total), total)


def opposed(is_best: Mask, gap: float) -> FiniteLaw:
    """Either the best loses or all its rivals do, which is the most noise that their difference can have."""
    return FiniteLaw(1.0 * np.array([~is_best, is_best]), weights_of(np.array([[1 + gap], [1 - gap]])))


def _gap(rng: Generator, n: int, thresholds: Sequence[float]) -> float:
    if len(thresholds) and rng.random() < 0.4:
        return pick(rng, thresholds) * pick(rng, (1 + 2**-7, 1 + 2**-7, 1 + 2**-4, 1.25, 2, 4, 1 / 2 + 2**-7))
    noise = between(rng, 0.1, 3) / n**0.5
    return pick(
        rng, (noise, noise, noise, noise, between(rng, 0.5, 8) / n, between(rng, 2**-10, 1), rng.random(), 1, 0)
    )


def _risks(rng: Generator, M: int, gap: float, best: int) -> Array:
    gap = min(np.ceil(gap * WHOLE) / WHOLE, 1.0)
    behind = np.arange(M) != best if rng.random() < 0.75 else profile(rng, M, np.array([[best]]))[0]
    R = gap * behind + (1 - gap) * pick(rng, (0.5, 0.5, 0.5, 0, 0, 1, rng.random(), between(rng, 2**-10, 0.5)))
    if M > 2 and rng.random() < 0.15:  # Most of the field is out of the race.
        R = np.where((np.arange(M) == best) | (np.arange(M) == position(rng, M, (1,))), R, rng.uniform(R.max(), 1))
    return on_grid(R, CHANCE_BITS)


def _rarity(rng: Generator, n: int, risk: float) -> float:
    """The chance of a column's higher value. At the column's own risk, the values can be 0 and 1."""
    rare = min(pick(rng, (between(rng, 0.2, 4) / n, between(rng, 2**-8, 0.5))), 0.5)
    return pick(rng, (risk, risk, risk, risk, 0.5, rng.random(), rare, 1 - rare))


def _reach(rng: Generator) -> float:
    return pick(rng, (1, 1, 1, 1, 1, 0, 0, between(rng, 2**-6, 1)))


def _independent(rng: Generator, n: int, R: Array, is_best: Mask) -> FiniteLaw:
    if rng.random() < 0.35:
        return coins(R)
    high = np.where(is_best, _rarity(rng, n, R.min()), _rarity(rng, n, R[~is_best][0]))
    return spread(R, _LOW_HIGH, weights_of(np.array([1 - high, high])), np.where(is_best, _reach(rng), _reach(rng)))


def _dependent(rng: Generator, n: int, R: Array, is_best: Mask) -> FiniteLaw:
    M, rivals = len(R), R.max()
    reach = 1.0 if rng.random() < 0.6 else np.where(is_best, _reach(rng), _reach(rng))
    if (dice := rng.random()) < 0.6:
        against = pick(rng, (is_best, is_best, is_best, is_best & False, rng.random(M) < 0.5))
        high = _rarity(rng, n, pick(rng, (rivals, 1 - R.min())))
        return spread(R, abs(_LOW_HIGH - against), weights_of(np.array([[1 - high], [high]])), reach)
    if dice < 0.7:
        return FiniteLaw(R[None], np.array([[WHOLE]]))
    if dice < 0.8:  # Each row singles out a candidate.
        pattern = pick(rng, (1.0, -1.0)) * (np.arange(min(M, _MOST_ROWS))[:, None] == np.arange(M) % _MOST_ROWS)
        return spread(R, pattern, weights_of(np.ones((len(pattern), 1))), reach)
    rows = pick(rng, (3, 3, 4, 8, 16))
    pattern = pick(rng, (rng.random((rows, M)) ** pick(rng, (1, 4)), 1.0 * below(rng, 2, (rows, M))))
    return spread(R, pattern, weights_of(rng.random((rows, 1)) ** pick(rng, (0, 1, 4)) + 2.0**-10), reach)


def fresh_law(rng: Generator, n: int, M: int, thresholds: Sequence[float]) -> FiniteLaw:
    """`thresholds` are numbers that the claim compares things with."""
    best = pick(rng, (0, M - 1, M - 1, int(position(rng, M, (1,))[0])))
    R, is_best = _risks(rng, M, _gap(rng, n, thresholds), best), np.arange(M) == best
    is_independent = M > 1 and rng.random() < (0.4 if M == 2 else 0.65)
    return (_independent if is_independent else _dependent)(rng, n, R, is_best)


def crowd_law(rng: Generator, n: int, M: int, thresholds: Sequence[float]) -> FiniteLaw:
    """What most often shows a fault among many candidates: coins, of which one is just far enough ahead."""
    gap = max(thresholds, default=0) * pick(rng, (1 + 2**-7, 1 + 2**-7, 1.5, 2.5)) or between(rng, 0.5, 4) / n**0.5
    is_best = np.arange(M) == pick(rng, (M - 1, M - 1, int(below(rng, M, (1,))[0])))
    gap = min(np.ceil(gap * WHOLE / 2) * 2 / WHOLE, 1)
    return coins((1 + gap) / 2 - gap * is_best)


def with_risks(law: FiniteLaw, R: Array) -> FiniteLaw:
    """The same kind of noise around other risks. Losses of 0 or 1 stay so, where their chances can do the work."""
    R = clamp(R, 0, 1)
    if len(law.values) == 2 and not (law.values % 1).any() and (law.values[0] != law.values[1]).all():
        second = np.where(law.values[1] == 1, R, 1 - R)
        if law.is_independent or np.ptp(second) < 1e-9:
            second = second[: law.weights.shape[1]]
            return replace(law, weights=weights_of(np.array([1 - second, second]), law.total))
    return spread(R, law.values, law.weights, stretch=False)


def with_gaps(law: FiniteLaw, factor: float) -> FiniteLaw:
    centre = 0 if law.R.min() == 0 else (law.R.min() + law.R.max()) / 2
    return with_risks(law, centre + (law.R - centre) * factor)


def _some(rng: Generator, scenario: Scenario) -> Mask:
    columns = np.arange(scenario.M)
    is_best = columns == scenario.jstar
    return pick(rng, (is_best, ~is_best, ~is_best, columns >= 0, columns == position(rng, scenario.M, (1,))))


def step(rng: Generator) -> float:
    """A factor, often close to 1."""
    return float(2 ** (rng.uniform(-1, 1) * pick(rng, (0.15, 0.5, 1.5))))


def _scale_gaps(rng: Generator, scenario: Scenario) -> FiniteLaw:
    return with_gaps(scenario.law, step(rng))


def _level_rivals(rng: Generator, scenario: Scenario) -> FiniteLaw:
    columns = np.arange(scenario.M)
    return scenario.law.columns(np.where(columns == scenario.jstar, columns, below(rng, scenario.M, (1,))))


def _move_risks(rng: Generator, scenario: Scenario) -> FiniteLaw:
    law = scenario.law
    if rng.random() < 0.5:
        return with_risks(
            law, law.R + _some(rng, scenario) * np.log(step(rng)) * max(np.ptp(law.R), 0.1 / scenario.n**0.5)
        )
    room = 1 - np.ptp(law.R)
    R = law.R - law.R.min() + min(pick(rng, (0, room / 2, room, law.R.min() * step(rng))), room)
    return with_risks(law, R) if rng.random() < 0.5 else spread(R, law.values, law.weights)


def _change_noise(rng: Generator, scenario: Scenario) -> FiniteLaw:
    law, some = scenario.law, _some(rng, scenario)
    pattern = pick(rng, (law.values, law.values, -law.values, rng.random((len(law.values), 1)) + 0 * law.values))
    changed = spread(law.R, pattern, law.weights, pick(rng, (1, 1, 1, 0, rng.random())))
    return replace(law, values=np.where(some, changed.values, law.values))


def _change_chances(rng: Generator, scenario: Scenario) -> FiniteLaw:
    law = scenario.law
    is_atom = np.arange(len(law.values))[:, None] == below(rng, len(law.values), (1,))
    where = is_atom & _some(rng, scenario) if law.is_independent else is_atom
    weights = weights_of(np.where(where, (law.weights + 1) * step(rng), law.weights), law.total)
    return replace(law, weights=weights) if rng.random() < 0.5 else spread(law.R, law.values, weights)


def _reorder(rng: Generator, scenario: Scenario) -> FiniteLaw:
    columns = np.arange(scenario.M)
    return scenario.law.columns(
        pick(rng, (columns[::-1], np.roll(columns, -1 - scenario.jstar), rng.permutation(columns)))
    )


def _to_opposed(rng: Generator, scenario: Scenario) -> FiniteLaw:
    return opposed(np.arange(scenario.M) == scenario.jstar, np.ptp(scenario.law.R))


def _to_coins(rng: Generator, scenario: Scenario) -> FiniteLaw:
    return coins(scenario.law.R)


CHANGES: tuple[Callable[[Generator, Scenario], FiniteLaw], ...] = (
    _scale_gaps, _scale_gaps, _scale_gaps, _move_risks, _move_risks, _change_noise, _change_noise,
    _change_chances, _change_chances, _level_rivals, _reorder, _to_coins, _to_opposed,
)  # fmt: skip


def resized(rng: Generator, scenario: Scenario, n: int, M: int) -> Scenario:
    """With more or fewer rivals, and often with the gaps kept in step with the noise."""
    if M != scenario.M:
        others = np.delete(np.arange(scenario.M), scenario.jstar) if scenario.M > 1 else np.zeros(1, dtype=np.int64)
        others = others[np.arange(M - 1) * len(others) // max(M - 1, 1)]
        scenario = scenario.columns(np.insert(others, (others < scenario.jstar).sum(), scenario.jstar))
    factor = (scenario.n / n) ** pick(rng, (0, 0, 0.25, 0.5, 0.5, 1))
    return replace(scenario if factor == 1 else scenario.with_law(with_gaps(scenario.law, factor)), n=n)
