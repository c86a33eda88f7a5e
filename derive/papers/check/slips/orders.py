"""A claim such as `f(n) = O(g(n))`, put to the test at ever larger `n`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derive.papers.check.slips.comparison import Look, SideComparison
from derive.papers.check.slips.sketches import NO_VALUE, Sketcher
from derive.papers.check.slips.suspicion import Suspicion, relation
from derive.papers.check.slips.trials import CONSTANTS, Exhausted
from derive.papers.math.items import Unread, show
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep

# What the ratio of the sides may not do, for each order.
_FORBIDDEN = {"O": "+", "𝒪": "+", "Ω": "-", "Θ": "+-", "o": "+=", "ω": "-="}
_TRENDS = {"+": "grows without bound", "-": "tends to 0", "=": "settles above 0"}
_LARGE, _SMALL = "kmndKMNT", "εϵδ"
# The last is far enough for any power to overtake a logarithm.
_SCALES = (1e2, 1e3, 1e4, 1e5, 1e6, 1e40)


def wrong_orders(step: PaperStep, usage: Usage) -> Iterator[Suspicion]:
    left, right = step.sides
    if step.node.text not in "=≤∈" or [item.text for item in right[1:]] != ["()"] or right[0].text not in _FORBIDDEN:
        return
    with suppress(Unread, Exhausted, *NO_VALUE):
        plain = replace(step, node=relation("=", left, right[1].parts[0]))
        comparison = SideComparison(plain, Sketcher(usage, plain))
        for look in comparison.looks():
            keys = [key for key in look.unknowns if key[0] not in CONSTANTS]
            if len(keys) == 1 and len(name := keys[0][0]) == 1 and not keys[0][1] and _is_plain(look):
                # A letter with no custom may tend either way.
                ways = [1] if name in _LARGE else [-1] if name in _SMALL else [1, -1]
                trends = [_trend(comparison, look, name, way) for way in ways]
                if len(set(trends)) == 1 and trends[0] in _FORBIDDEN[right[0].text]:
                    yield Suspicion(f"its ratio to {show(right[1].parts[0])} {_TRENDS[trends[0]]}", 55)
                return


def _is_plain(look: Look) -> bool:
    """Whether only definitions were used. A letter that is met once, as in `k^2 = O(1)`, is what is being bounded."""
    return all(fact.defines for fact in look.facts) and bool(look.facts or not look.lone)


def _trend(comparison: SideComparison, look: Look, name: str, way: int) -> str:
    ratios = []
    for scale in _SCALES:
        trial = comparison.trial(look.setting)
        trial.pinned = {(name, ()): scale**way}
        ratios.append(abs(comparison.left(trial, {}) / comparison.right(trial, {})))
    for trend, values in (("+", ratios), ("-", [1 / each for each in ratios])):
        rises = [second - first for first, second in pairwise(values)]
        if values[-1] > 3 * values[-2] and all(second > 0.9 * first > 0 for first, second in pairwise(rises)):
            return trend
    return "=" if abs(ratios[-1] / ratios[-2] - 1) < 0.01 else "?"
