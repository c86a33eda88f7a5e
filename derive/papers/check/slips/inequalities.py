"""Inequalities that are one small change, or one pair of weights, away from a standard one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.papers.check.slips.comparison import APART, CLOSE, SideComparison, gap_at
from derive.papers.check.slips.edits import edits
from derive.papers.check.slips.numerics import Function
from derive.papers.check.slips.sketches import NO_VALUE, Sketch
from derive.papers.check.slips.suspicion import Mend, Suspicion, relation
from derive.papers.check.slips.trials import Exhausted, Key
from derive.papers.math.items import walk
from derive.papers.math.syntax import parse


def near_misses(comparison: SideComparison) -> Iterator[Suspicion]:
    with suppress(Exhausted):
        if comparison.direction:
            yield from _missed_contacts(comparison)
            yield from _other_weights(comparison)


def _margin(comparison: SideComparison, sides: Sequence[Sketch], values: dict[Key, float]) -> float | None:
    trial = comparison.trial(())
    trial.pinned = values
    with suppress(*NO_VALUE):
        return comparison.direction * (sides[1](trial, {}) - sides[0](trial, {}))
    return None


def _missed_contacts(comparison: SideComparison) -> Iterator[Suspicion]:
    """The sides of a standard inequality touch, as `ab` and `(a^2 + b^2)/2` do where `a = b`.

    A step that fails at such a place is queried if one change makes it touch there, and hold at all other values.
    """
    step, way, written = comparison.step, comparison.direction, (comparison.left, comparison.right)
    # The weights of a sum over a set may add up to 1.
    if not (look := comparison.look(())) or look.lone or any(name.startswith("over ") for name, _ in look.unknowns):
        return
    keys = [key for key in look.unknowns if key[0] not in comparison.sketcher.ends]
    for values in (dict.fromkeys(keys, at) for at in (0.7, 1, 3) if keys[1:]):
        if (before := _margin(comparison, written, values) or 0) > -1e-9:
            continue
        for edit in (each for each in edits(step.sides[1], ()) if each.kind in ("numeral", "power") and each.swap[0]):
            sides = comparison.left, comparison.sketcher.sketch(parse(edit.items))
            after = _margin(comparison, sides, values)
            if after is not None and -1e-13 < after < -before * CLOSE:
                gaps = [way * (gap_at(*sides, comparison.trial((), seed, "positive")) or 0) for seed in range(30)]
                if min(gaps) > -CLOSE and max(gaps) > APART:
                    reason = f"it fails where its symbols are equal, and would hold with {edit.words}"
                    yield Suspicion(reason, 50, Mend(edit.words, relation(step.node.text, step.sides[0], edit.items)))


def _other_weights(comparison: SideComparison) -> Iterator[Suspicion]:
    """Jensen's inequality is exact for a constant and for a linear function, so its averages have the same weights."""
    trials = [comparison.trial((), seed) for seed in range(3)]
    if any(gap_at(comparison.left, comparison.right, trial) is None for trial in trials):
        return
    names = {name for name, arguments in trials[0].met if arguments}
    if len(names) != 1 or not (name := names.pop()).endswith("(") or len(name) > 2:
        return
    counts = sorted([item.text for item in walk(side)].count(name[0]) for side in comparison.step.sides)
    is_subtracted = any(item.text == "-" for side in comparison.step.sides for item in side)
    if is_subtracted or any(item.kind == "name" for item in walk(comparison.step.node.items)):
        return
    if counts[0] != 1 or counts[1] < 2 or any(len(arguments) > 1 for _, arguments in trials[0].met):
        return

    def gaps(function: Function) -> Iterator[float]:
        for trial in trials:
            trial.pinned = {key: function(*key[1]) for key in trial.met if key[0] == name}
            yield abs(gap_at(comparison.left, comparison.right, trial) or 0)

    # A point that is met just once may be the average, by a fact that was not read.
    letters = Counter(item.text for item in walk(comparison.step.node.items) if item.kind == "letter")
    if min(letters.values()) > 1 and max(gaps(lambda _: 1)) < CLOSE and min(gaps(lambda at: at)) > APART:
        yield Suspicion(f"it fails for a linear {name[0]}: the averages inside and outside have other weights", 50)
