"""Tries values with the exact evaluator alone: numbers too large for floats, and margins too thin for them."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from derive.refuter.exact import numbers
from derive.refuter.exact.numbers import Number, mpq
from derive.refuter.exact.values import Values
from derive.refuter.ground.shapes import Outline

_POWERS = (*range(1, 13), 16, 20, 30, 50, 100)


def extreme_values(outline: Outline, rng: Random, count: int) -> Iterator[Values]:
    """Only for statements in plain numbers. The values get more extreme as they come."""
    symbols = outline.statement.symbols
    if outline.families or outline.random or not symbols:
        return
    numerals = [mpq(numeral) for numeral in sorted(outline.numerals)]
    plain = list(dict.fromkeys([0, 1, 2, mpq(1, 2), *numerals, *(1 / x for x in numerals if x)]))
    ladder = [sign * x for sign in (1, -1) for x in plain[:12]]
    for power in _POWERS:
        large, small = 10**power, mpq(1, 10**power)
        ladder += [large, -large, small, -small, 1 - small, 1 + small, rng.choice(plain) + rng.choice((small, -small))]
        ladder += [numbers.exp(large)] * (power < 30) + ([10**large] if power in (2, 3) else [])
    repeats = 1 if len(symbols) == 1 else -(-count // len(ladder))
    for reach, extreme in enumerate(ladder):
        for _ in range(repeats):
            point = [rng.choice(plain if rng.random() < 0.6 else ladder[reach // 2 : reach + 1]) for _ in symbols]
            point[rng.randrange(len(point))] = extreme
            yield Values(
                {s.name: _whole(x) if s.type.kind == "int" else x for s, x in zip(symbols, point, strict=True)}
            )


def _whole(x: Number) -> int:
    return 1 if type(x) is numbers.Real else -numbers.floor(-x)
