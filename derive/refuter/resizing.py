"""Carries a counterexample over to smaller shapes, and a near miss to larger ones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from derive.refuter.ground.shapes import Cell, Layout, Outline
from derive.refuter.ground.space import UnknownSpace
from derive.terms import INT

SMALL = 2


def smaller_shapes(outline: Outline, shape: Layout) -> Iterator[Layout]:
    """Shapes with one size halved or lowered a little. None goes below 2, where nothing is gained in clarity."""
    for cell, value in _sizes(outline, shape):
        if value > SMALL:
            for lower in dict.fromkeys((SMALL, max(SMALL, value // 2), value - 1 - value // 8, value - 1)):
                yield _resized(outline, shape, cell, lower)
    if shape.outcomes > SMALL and not shape.parities:
        yield replace(shape, outcomes=SMALL, symmetric=False)
        yield replace(shape, outcomes=shape.outcomes - 1)


def larger_shapes(outline: Outline, shape: Layout) -> Iterator[Layout]:
    for cell, value in _sizes(outline, shape):
        for higher in dict.fromkeys((2 * value, value + 1 + value // 4)):
            yield _resized(outline, shape, cell, higher)


def _sizes(outline: Outline, shape: Layout) -> list[tuple[Cell, int]]:
    counts = {(symbol.name, ()) for symbol in outline.chosen if symbol.type == INT}
    return [(cell, int(value)) for cell, value in shape.chosen if cell in counts and value > 0]


def _resized(outline: Outline, shape: Layout, cell: Cell, value: int) -> Layout:
    """Where there was an outcome for each member and one more, that stays so."""
    chosen = dict(shape.chosen)
    outcomes = shape.outcomes
    if outline.random and "independent" not in outline.operators:
        outcomes = value + 1 if outcomes == chosen[cell] + 1 else min(outcomes, value + 1)
    return replace(outline.refit(shape, {**chosen, cell: value}), outcomes=outcomes)


def carry(old: UnknownSpace, values: list[float], new: UnknownSpace, rng: Random) -> list[float]:
    """Raw numbers for the new space: the old values, with some members and outcomes left out or repeated."""
    kept: dict[tuple[int, int], list[int]] = {}

    def origin(position: int, before: int, after: int) -> int:
        if (before, after) not in kept:
            if rng.random() < 0.3:
                chosen = [min(k, before - 1) for k in range(after)]
            elif before > after:
                chosen = sorted(rng.sample(range(before), after))
            else:
                chosen = [k * before // after for k in range(after)]
            kept[before, after] = chosen
        return kept[before, after][position] if position < after else position

    known = {unknown.node.data: value for unknown, value in zip(old.unknowns, values, strict=True)}
    raw = []
    for unknown in new.unknowns:
        name, index, outcome = unknown.node.data
        if name in new.extents and len(index) == len(new.extents[name]):
            index = tuple(map(origin, index, old.extents[name], new.extents[name]))
        if not new.shape.disjoint or unknown.role == "weight":
            outcome = tuple(origin(k, old.outcomes, new.outcomes) for k in outcome)
        value = known.get((name, index, outcome), known.get(unknown.node.data, 1 / new.outcomes))
        raw.append(value * min(1, old.outcomes / new.outcomes) if unknown.role == "weight" else value)
    return raw
