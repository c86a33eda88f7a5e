"""Inequalities that are one constant, or one pair of weights, away from a standard one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.papers.check.slips.comparison import APART, CLOSE, SideComparison, gap_at
from derive.papers.check.slips.edits import edits
from derive.papers.check.slips.sketches import Sketch
from derive.papers.check.slips.suspicion import Mend, Suspicion, relation
from derive.papers.check.slips.trials import Exhausted
from derive.papers.math.items import Item, Items, walk
from derive.papers.math.syntax import parse


def near_misses(comparison: SideComparison) -> Iterator[Suspicion]:
    with suppress(Exhausted):
        if comparison.direction:
            yield from _small_constants(comparison)
            yield from _other_weights(comparison)


def _gap_where_all_agree(comparison: SideComparison, sides: tuple[Sketch, Sketch]) -> float | None:
    look, trial = comparison.look((), sides), comparison.trial(())
    if not look or look.lone or len(look.unknowns) < 2:
        return None
    trial.pinned = {key: 0.7 for key in look.unknowns if key[0] not in comparison.sketcher.ends}
    return gap_at(*sides, trial)


def _small_constants(comparison: SideComparison) -> Iterator[Suspicion]:
    """`ab <= (a^2 + b^2)/4` fails where `a = b`. With 2 for 4 it is exact there, and holds everywhere."""
    step, way = comparison.step, comparison.direction
    if way * (_gap_where_all_agree(comparison, (comparison.left, comparison.right)) or 0) > -APART:
        return
    for edit in (each for each in edits(step.sides[1], ()) if each.kind == "numeral"):
        sides = comparison.left, comparison.sketcher.sketch(parse(edit.items))
        if (gap := _gap_where_all_agree(comparison, sides)) is not None and abs(gap) < CLOSE:
            gaps = [way * (gap_at(*sides, comparison.trial((), seed, "signed")) or 0) for seed in range(30)]
            if min(gaps) > -CLOSE and max(gaps) > APART:
                mend = Mend(edit.words, relation(step.node.text, step.sides[0], edit.items))
                yield Suspicion(f"it fails where its symbols are equal, and would hold with {edit.words}", 50, mend)


def _other_weights(comparison: SideComparison) -> Iterator[Suspicion]:
    """Jensen's inequality is exact for a linear function, so its two averages have the same weights."""
    value, average = comparison.step.sides[:: comparison.direction]
    if (
        [item.text for item in value[1:]] != ["()"]
        or value[0].kind != "letter"
        or list(walk(average)).count(value[0]) < 2
    ):
        return
    if any(item.kind == "name" for item in average):
        return
    inside, outside = (comparison.sketcher.sketch(parse(_without(value[0], side))) for side in (value, average))
    look, trial = comparison.look((), (inside, outside)), comparison.trial(())
    if look and not look.lone and min(map(abs, look.gaps)) > APART:
        points = {item.parts[0][0].text for item in walk(average) if item.text == "()" and len(item.parts[0]) == 1}
        trial.pinned = {(name, ()): 0.7 for name in points}
        if len(points) > 1 and all(abs(side(trial, {}) - 0.7) < CLOSE for side in (inside, outside)):
            yield Suspicion(f"the average inside {value[0].text} has other weights than the one outside", 50)


def _without(function: Item, items: Items) -> Items:
    return tuple(
        Item("sign", "·")
        if item == function
        else Item(item.kind, item.text, tuple(_without(function, part) for part in item.parts))
        for position, item in enumerate(items)
        if item != function or (position and items[position - 1].kind != "sign")
    )
