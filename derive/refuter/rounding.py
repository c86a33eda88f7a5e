"""Shrinks a point in floats to small round numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import copysign, floor, inf, isfinite, log2, log10

from derive.refuter.ground.tape import Tape

_UGLY = 80.0
PLAIN = 4.5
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


def snapped(values: list[float]) -> Iterator[list[float]]:
    """The point with each number at the simplest fraction near it, for ever stricter meanings of near."""
    for within in (0.05, 0.01, 1e-3, 1e-4):
        yield [_simplest_near(x, within) if isfinite(x) else x for x in values]


def _simplest_near(x: float, within: float) -> float:
    return next((p / q for p, q in convergents(x, 1000) if abs(p / q - x) <= within * (abs(x) + 0.1)), x)


@lru_cache(maxsize=1024)
def _rounder(x: float) -> tuple[float, ...]:
    found = {*_PLAINEST, -x}
    if x and isfinite(x):
        found |= {p / q for p, q in convergents(x, 1000)}
        for digits in range(-1, 6):
            places = digits - floor(log10(abs(x)))
            if abs(places) < 300:
                found |= {float(f"{floor(x * 10.0**places) + step}e{-places}") for step in (0, 1)}
        found |= {float(f"{x * factor:.1g}") for factor in (0.5, 0.1, 10)} | {float(f"{abs(x) ** 0.5:.1g}")}
    return tuple(y for ugly, y in sorted((ugliness(y), y) for y in found) if ugly < ugliness(x))


def shrink(tape: Tape, raw: list[float], accept: Callable[[list[float]], bool], runs: int) -> list[float]:
    """Raw numbers that `accept` takes, whose unknowns are as round as `runs` trials can make them."""
    tape.run(raw)
    values = tape.values()
    best = sum(map(ugliness, values))

    def improves(trial: list[float]) -> bool:
        nonlocal raw, values, best, runs
        runs -= 1
        if runs < 0 or not accept(trial) or (total := sum(map(ugliness, tape.values()))) >= best:
            return False
        raw, values, best = trial, tape.values(), total
        return True

    def changed(positions: Iterable[int], size: float) -> list[float]:
        trial = raw.copy()
        for k in positions:
            trial[k] = -size if values[k] < 0 else size
        return trial

    scalable = {k for k in tape.free if tape.unknowns[k].role != "weight" and not tape.unknowns[k].whole}
    for _ in range(4):
        before = best
        if max(map(ugliness, values), default=0) > PLAIN:
            improves(_in_one_unit(tape, values, scalable))
            any(map(improves, _rescalings(values, scalable)))
            for digits in (1, 2, 3):
                improves([float(f"{x:.{digits}g}") for x in raw])
            for group in _alike(values, tape.free):
                any(improves(changed(group, x)) for x in _rounder(abs(values[group[0]])) if x >= 0)
        for k in sorted(tape.free, key=lambda k: -ugliness(values[k])):
            # An unknown with a round value may still be what makes the others ugly.
            options = _rounder(values[k]) if values[k] else ()
            if best >= _UGLY and ugliness(values[k]) < _UGLY:
                options += _PLAINEST[:5]
            any(improves([*raw[:k], x, *raw[k + 1 :]]) for x in options)
        if best == before or max(map(ugliness, values), default=0) < 4:
            break
    return raw


def _in_one_unit(tape: Tape, values: list[float], scalable: set[int]) -> list[float]:
    """Where the names are of the order of different powers of a large or small unit, the point with that unit at 1."""
    orders: dict[str, int] = {}
    for k in sorted((k for k in scalable if 0 < abs(values[k]) < inf), key=lambda k: abs(values[k])):
        orders[tape.unknowns[k].name] = round(log10(abs(values[k])))
    if not (unit := min((order for order in orders.values() if abs(order) > 1), key=abs, default=0)):
        return values
    shifts = {name: max(-300, min(300, unit * round(order / unit))) for name, order in orders.items()}
    return [x / 10.0 ** shifts.get(tape.unknowns[k].name, 0) if k in scalable else x for k, x in enumerate(values)]


def _rescalings(values: list[float], scalable: set[int]) -> Iterator[list[float]]:
    """The point with its magnitudes replaced by their ranks, without a large common offset, and on ever finer grids."""
    sizes = sorted({0.0, *(abs(values[k]) for k in scalable)})
    if len(sizes) > 1:
        ranks = {size: rank for rank, size in enumerate(sizes)}
        yield [copysign(ranks[abs(x)], x) if k in scalable else x for k, x in enumerate(values)]
        far = {k for k in scalable if abs(values[k]) > 0.9 * sizes[-1]}
        yield [x - copysign(sizes[-1], x) if k in far else x for k, x in enumerate(values)]
        for steps in (1, 2, 4, 10, 100):
            yield [float(round(x / sizes[-1] * steps)) if k in scalable else x for k, x in enumerate(values)]
        for unit in sizes[1:][-3:]:
            yield [x / unit if k in scalable else x for k, x in enumerate(values)]


def _alike(values: list[float], positions: list[int]) -> list[list[int]]:
    """Groups of about the same magnitude, which a hypothesis may be holding together."""
    groups: dict[str, list[int]] = {}
    for k in positions:
        groups.setdefault(f"{abs(values[k]):.1g}", []).append(k)
    return [group for size, group in groups.items() if len(group) > 1 and size != "0"]
