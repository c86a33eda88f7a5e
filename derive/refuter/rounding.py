"""Shrinks a point in floats to small round numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import floor, isfinite, log2, log10

from derive.refuter.ground.tape import Tape

_UGLY = 80.0
_PLAINEST = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, -0.5, 3.0, 0.25, 4.0, 10.0, 0.1)


def convergents(x: float, largest: int) -> Iterator[tuple[int, int]]:
    """Ever nearer fractions, as numerator and denominator."""
    top, bottom = x.as_integer_ratio()
    p, q, old_p, old_q = 1, 0, 0, 1
    while bottom:
        whole, top, bottom = top // bottom, bottom, top % bottom
        p, q, old_p, old_q = whole * p + old_p, whole * q + old_q, p, q
        if q > largest:
            return
        yield p, q


@lru_cache(maxsize=4096)
def simple_fraction(x: float) -> tuple[int, int] | None:
    """The short fraction or decimal that the float stands for, if any."""
    if not isfinite(x):
        return None
    for p, q in convergents(x, 100_000):
        if abs(p - x * q) <= 2e-14 * abs(p or 1e-300) and abs(p) * q < 1e10:
            return p, q
    mantissa, exponent = f"{x:.5e}".split("e")
    top, places = int(mantissa.replace(".", "")), 5 - int(exponent)
    if abs(float(f"{x:.5e}") - x) > 2e-14 * abs(x):
        return None
    while top % 10 == 0:
        top, places = top // 10, places - 1
    return (top, 10**places) if places > 0 else (top * 10**-places, 1)


@lru_cache(maxsize=4096)
def ugliness(x: float) -> float:
    if (fraction := simple_fraction(x)) is None:
        return _UGLY + (abs(log10(abs(x))) if isfinite(x) else _UGLY)
    return (
        sum(log2(1 + part) * (0.7 if str(part).rstrip("0") == "1" else 1) for part in map(abs, fraction)) + (x < 0) / 2
    )


def _rounder(x: float) -> list[float]:
    found = {*_PLAINEST, -x}
    if x and isfinite(x):
        found |= {p / q for p, q in convergents(x, 1000)}
        for digits in range(-1, 6):
            places = digits - floor(log10(abs(x)))
            if abs(places) < 300:
                found |= {float(f"{floor(x * 10.0**places) + step}e{-places}") for step in (0, 1)}
        found |= {float(f"{x * factor:.1g}") for factor in (0.5, 0.1, 10)} | {float(f"{abs(x) ** 0.5:.1g}")}
    return sorted((y for y in found if ugliness(y) < ugliness(x)), key=lambda y: (ugliness(y), y))


def shrink(tape: Tape, raw: list[float], accept: Callable[[list[float]], bool], runs: int) -> list[float]:
    """Raw numbers that `accept` takes, whose unknowns are as round as `runs` trials can make them."""

    def improves(trial: list[float]) -> bool:
        nonlocal raw, values, best, runs
        runs -= 1
        if runs < 0 or not accept(trial) or (total := sum(map(ugliness, tape.values()))) >= best:
            return False
        raw, values, best = trial, tape.values(), total
        return True

    tape.run(raw)
    values = tape.values()
    best = sum(map(ugliness, values))
    scalable = {k for k in tape.free if tape.unknowns[k].role != "weight" and not tape.unknowns[k].whole}
    for _ in range(4):
        before = best
        if best > 6 * len(values):
            for unit in sorted({abs(values[k]) for k in scalable} - {0.0, 1.0})[-3:]:
                improves([x / unit if k in scalable else x for k, x in enumerate(raw)])
            for digits in (1, 2, 3):
                improves([float(f"{x:.{digits}g}") for x in raw])
        for k in sorted(tape.free, key=lambda k: -ugliness(values[k])):
            # An unknown with a round value may still be what makes the others ugly.
            options = _rounder(values[k]) if values[k] else []
            if best >= _UGLY and ugliness(values[k]) < _UGLY:
                options += _PLAINEST[:5]
            any(improves([*raw[:k], x, *raw[k + 1 :]]) for x in options)
        if best == before or best < 4 * len(values):
            break
    return raw
