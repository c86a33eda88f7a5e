"""Draws raw numbers: mostly round ones, at one scale or at many, with ties and patterns within a family."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import e, inf, isfinite, log
from random import Random

from derive.refuter.exact import numbers as exact
from derive.refuter.exact.real import Number
from derive.refuter.ground.space import Unknown

# A strict inequality in exp and log often touches at one of these.
IRRATIONALS: dict[float, Number] = {e: exact.exp(1), 1 / e: exact.exp(-1), log(2): exact.log(2)}
MANY = 8
_SMALL = (0.0, 1.0, 2.0, -1.0, 1.0, 0.5, 3.0, -2.0)
_POOLS: tuple[tuple[float, ...], ...] = (
    _SMALL,
    _SMALL,
    (0.0, 1.0),
    (0.0, 1.0, 1.0, 0.5, 0.25, 2.0),
    (0.0, 1.0, -1.0, 1.0),
    (0.5, 0.25, 0.75, 0.1, 0.9, 1.0, 0.0, 0.2),
    (1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 0.5, 0.1, 0.25, 1.5),
    (0.0, 1.0, 10.0, 100.0, 0.1, 0.01, -1.0, -10.0, -0.1, -0.5, 4.0),
)
_GRID = (0.0, 0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0)
_CHANCES = (0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 0.99, 0.2, 0.8, 1 / 3, 0.4, 0.05, 0.95, 0.001)
_PATTERNS: tuple[Callable[[int, int], float], ...] = (
    lambda k, count: 1.0,
    lambda k, count: 1.0,
    lambda k, count: k,
    lambda k, count: k + 1,
    lambda k, count: count - k,
    lambda k, count: (-1) ** k,
    lambda k, count: k == 0,
    lambda k, count: k == count - 1,
    lambda k, count: 2.0 ** min(k, 60),
    lambda k, count: 0.5 ** min(k, 60),
    lambda k, count: 1 / (k + 1),
)


class Sampler:
    """`landmarks` are the constants of the problem. With `equal_laws`, it asks that some variables have one law."""

    def __init__(
        self, unknowns: Sequence[Unknown], landmarks: Sequence[float], outcomes: int, rng: Random, equal_laws: bool
    ) -> None:
        self.unknowns, self.outcomes, self.rng, self.equal_laws = unknowns, outcomes, rng, equal_laws
        self.landmarks = [x for x in landmarks if isfinite(x)] or [1.0]
        self.groups: dict[str, list[int]] = {}
        for position, unknown in enumerate(unknowns):
            self.groups.setdefault(unknown.name, []).append(position)

    def draw(self, wildness: float, cornered: bool = False) -> list[float]:
        """`wildness` is the share of draws that leave the small round numbers."""
        random = self.rng.random
        raw = [0.0] * len(self.unknowns)
        wild = random() < wildness
        pool = _POOLS[int(random() * len(_POOLS))]
        if (luck := random()) < 0.12:
            pool = (0.0, mark := self.rng.choice(self.landmarks), -mark)
        elif luck > 0.95 and wildness > 0.5:
            pool = (0.0, 1.0, -1.0, 2.0, *IRRATIONALS)
        spread = (0.5, 1, 1, 2, 3, 6)[int(random() * 6)]
        cornered = cornered or random() < (0.35 if self.outcomes > 1 else 0.15)
        if len(self.groups) > MANY and random() < 0.3:
            return self.uniform(pool)
        if self.equal_laws and random() < 0.2:
            return self.in_rotation(pool)
        for group in self.groups.values():
            first, count = self.unknowns[group[0]], len(group)
            if first.role == "weight":
                numbers = self.weights(count)
            elif cornered and count > 1:
                numbers = self.corners(group)
            elif first.role == "random" and first.node.data[1] and random() < 0.3:
                numbers = self.taking_turns(
                    group, [self.number(spread) if wild else self.rng.choice(pool) for _ in "ab"]
                )
            elif count > 2 and random() < 0.3:
                pattern, scale = self.rng.choice(_PATTERNS), self.number(spread) if wild else self.rng.choice(pool)
                numbers = [scale * pattern(k, count) for k in range(count)]
            elif wild and random() < 0.85:
                numbers = [self.number(spread) for _ in group]
            else:
                numbers = [pool[int(random() * len(pool))] for _ in group]
            for position, number in zip(group, numbers, strict=True):
                raw[position] = number
        return raw

    def uniform(self, pool: Sequence[float]) -> list[float]:
        """With many names, luck never brings all of them to zero or to an edge at once. One is left to differ."""
        raw = [self.rng.choice((0.0, 0.0, 1.0, inf, -inf))] * len(self.unknowns)
        raw[self.rng.choice((0, -1, self.rng.randrange(len(raw))))] = self.rng.choice(pool)
        return raw

    def in_rotation(self, pool: Sequence[float]) -> list[float]:
        """The random variables take the same values in turn, at equally likely outcomes."""
        raw = [self.rng.choice(pool) for _ in self.unknowns]
        for shift, group in enumerate(self.groups.values()):
            for k, position in enumerate(group):
                if (role := self.unknowns[position].role) in ("weight", "random"):
                    raw[position] = 1 / self.outcomes if role == "weight" else float((k + shift) % self.outcomes)
        return raw

    def grid(self) -> list[float]:
        """Round numbers spread on both sides of zero, among which some probabilities may give the right moments."""
        raw = self.draw(0)
        return [self.rng.choice(_GRID) if u.role == "random" else x for u, x in zip(self.unknowns, raw, strict=True)]

    def number(self, spread: float = 1) -> float:
        """A landmark, or a number of two digits within `spread` powers of ten of 1."""
        random = self.rng.random
        luck = random()
        if luck < 0.15:
            return self.rng.choice(self.landmarks) * (1, 1, 1, -1, 2, 0.5)[int(random() * 6)]
        if luck < 0.3:
            return _SMALL[int(random() * len(_SMALL))]
        size = float(f"{10 ** (spread * (2 * random() - 1)):.2g}")
        return -size if luck < 0.45 else size

    def corners(self, group: list[int]) -> list[float]:
        """Every member at one of its edges: all at the same one, in turns, or at random."""
        luck, ends = self.rng.random(), self.rng.choice(([inf, -inf], [-inf, inf]))
        if luck < 0.4 and self.unknowns[group[0]].role == "random":
            return self.taking_turns(group, ends)
        return [ends[0]] * len(group) if luck < 0.6 else [ends[self.rng.random() < 0.5] for _ in group]

    def taking_turns(self, group: list[int], levels: list[float]) -> list[float]:
        """Each member of a random family stands out at an outcome of its own."""
        keys = (self.unknowns[position].node.data for position in group)
        return [levels[(index[-1:] or (0,)) == outcome[-1:]] for _, index, outcome in keys]

    def weights(self, count: int) -> list[float]:
        luck = self.rng.random()
        if luck < 0.3:
            return [1 / self.outcomes] * count
        if luck > 0.88:
            return [inf] * count
        if luck < 0.5:
            return [self.rng.choice(_CHANCES) / (self.outcomes - 1)] * count
        return [self.rng.choice(_CHANCES) / max(1, self.outcomes // 2) for _ in range(count)]
