"""Carries a counterexample over to smaller shapes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from derive.refuter.ground.shapes import Outline, Shape
from derive.refuter.ground.space import Space

SMALL = 2


def smaller_shapes(outline: Outline, shape: Shape) -> Iterator[Shape]:
    """Shapes with one size halved or lowered by one. None goes below 2, where nothing is gained in clarity."""
    chosen = dict(shape.chosen)
    for symbol in outline.chosen:
        value = chosen.get((symbol.name, ()), 0)
        if value > SMALL and symbol.type.kind == "int" and not symbol.type.below:
            for lower in dict.fromkeys((SMALL, max(SMALL, value // 2), value - 1 - value // 8, value - 1)):
                outcomes = min(shape.outcomes, lower + 1)
                yield replace(outline.refit(shape, {**chosen, (symbol.name, ()): lower}), outcomes=outcomes)
    if shape.outcomes > SMALL:
        yield replace(shape, outcomes=SMALL, symmetric=False)
        yield replace(shape, outcomes=shape.outcomes - 1)


def carry(old: Space, values: list[float], new: Space, rng: Random) -> list[float]:
    """Raw numbers for the new space: the old values, without some of the members and outcomes."""
    kept: dict[tuple[int, int], list[int]] = {}

    def origin(position: int, before: int, after: int) -> int:
        if (before, after) not in kept:
            chosen = rng.sample(range(before), after) if before > after and rng.random() < 0.8 else range(after)
            kept[before, after] = sorted(chosen)
        return kept[before, after][position] if position < after else position

    known = {unknown.node.data: value for unknown, value in zip(old.unknowns, values, strict=True)}
    raw = []
    for unknown in new.unknowns:
        name, index, outcome = unknown.node.data
        if name in new.extents and len(index) == len(new.extents[name]):
            index = tuple(map(origin, index, old.extents[name], new.extents[name]))
        outcome = tuple(origin(k, old.outcomes, new.outcomes) for k in outcome)
        raw.append(known.get((name, index, outcome), known.get(unknown.node.data, 1 / new.outcomes)))
    return raw
