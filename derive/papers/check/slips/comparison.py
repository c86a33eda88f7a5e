"""Compares a step's sides at values, alone and with each nearby fact made tight.

A missing fact brings in or takes away a symbol. So a setting is *closed*, and may count against a step, only if every
unknown could cancel: none is met just once.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

from derive.papers.check.slips.sketches import NO_VALUE, Sketch, Sketcher
from derive.papers.check.slips.trials import (
    CONSTANTS,
    MAX_WORK,
    SIZES,
    Effort,
    Exhausted,
    Key,
    SlipTrial,
    Solved,
    Spread,
)
from derive.papers.math.atoms import subjects
from derive.papers.math.items import Unread
from derive.papers.math.syntax import MathNode, free_names
from derive.papers.prose.facts import PaperFact, PaperStep

DIRECTIONS = {"=": 0, "≔": 0, "≕": 0, "≤": 1, "<": 1, "≥": -1, ">": -1}
MAX_FACTS = 12
CLOSE, APART = 1e-6, 2e-3
Setting = tuple[Solved, ...]


@dataclass(frozen=True)
class Look:
    """The step in one setting. Each gap is the right side less the left, as a share of their sizes."""

    setting: Setting
    gaps: list[float]
    unknowns: frozenset[Key]
    lone: frozenset[Key]
    # A point at which both sides have a value.
    seed: int
    spread: Spread

    @property
    def is_tight(self) -> bool:
        return all(abs(gap) < CLOSE for gap in self.gaps)

    @property
    def facts(self) -> list[PaperFact]:
        return [solved.fact for solved in self.setting]


def gap_at(left: Sketch, right: Sketch, trial: SlipTrial) -> float | None:
    try:
        low, high = left(trial, {}), right(trial, {})
    except NO_VALUE:
        return None
    size = abs(low) + abs(high)
    return 0.0 if size < 1e-9 else (high - low) / size if size < 1e200 else None


def _is_range(node: MathNode) -> bool:
    return node.text != "=" and any(not free_names(kid) for kid in node.kids) and any(map(subjects, node.kids))


class SideComparison:
    def __init__(self, step: PaperStep, sketcher: Sketcher) -> None:
        self.step, self.direction = step, DIRECTIONS.get(step.node.text, 0)
        self.sketcher, self.effort = sketcher, Effort()
        self.left, self.right = map(self.sketcher.side, step.node.kids)
        self.names = free_names(step.node)
        self.has_primes = any(name.endswith("′") for name in self.names)

    def trial(self, setting: Setting, seed: int = 0, spread: Spread = "small", slack: float = 0.0) -> SlipTrial:
        return SlipTrial(self.sketcher, self.effort, setting, seed, spread, slack)

    def look(self, setting: Setting, sides: Sequence[Sketch] = (), points: int = 3) -> Look | None:
        left, right = sides or (self.left, self.right)
        gaps: list[float] = []
        first: SlipTrial | None = None
        for seed in range(3 * points):
            if not gaps and seed > points:
                break
            trial = self.trial(setting, seed, "positive" if seed // points == 1 else "small")
            if (gap := gap_at(left, right, trial)) is not None:
                gaps.append(gap)
                first = first or trial
            if first and len(gaps) == points:
                collapsed = min(abs(left(trial, {})), abs(right(trial, {}))) < 1e-9
                used = tuple(solved for solved in setting if solved.fact in first.used)
                if used and collapsed and all(map(free_names, self.step.node.kids)):
                    return None  # Facts that make a side vanish in the model say nothing.
                return Look(used, gaps, frozenset(first.met), first.lone, first.seed, first.spread)
        return None

    @cached_property
    def facts(self) -> list[tuple[PaperFact, Sketch, Sketch]]:
        """The relations that may bear on the step, the latest first."""
        found: dict[MathNode, tuple[PaperFact, Sketch, Sketch]] = {}
        names = self.names | {
            each for each in self.sketcher.spelled_out if any(name.startswith(each + "′") for name in self.names)
        }
        names = names.union(*(fact.names for fact in self.step.facts[-4:] if self.restates(fact)))
        for fact in reversed(self.step.facts):
            names |= fact.names if fact.defines and fact.defines.rstrip("_") in names else set()
        for fact in reversed((*self.step.ignored, *self.step.facts)):
            node = fact.node
            if node.kind == "relation" and node.text in DIRECTIONS and names & free_names(node) and node not in found:
                with suppress(Unread):
                    left, right = map(self.sketcher.side, node.kids)
                    found[node] = fact, left, right
        return list(found.values())

    def restates(self, fact: PaperFact) -> bool:
        """A step most often says an earlier line again, with the same left side."""
        return self.step.node.kids[0] in fact.node.kids

    def solutions(self, fact: PaperFact, left: Sketch, right: Sketch) -> list[Solved]:
        """The fact, solved for each of its unknowns. One that stands alone on a side comes first."""
        trial = self.trial(())
        if (gap := gap_at(left, right, trial)) is None or abs(gap) < 1e-12:
            return []  # An identity gives no unknown its value.
        names = [name for name, _ in trial.met]
        keys, all_names = list(trial.met), set.intersection(*map(free_names, fact.node.kids))
        head = keys[0] if keys and fact.node.text in "=≔" and len(subjects(fact.node.kids[0])) == 1 else None
        if fact.defines:
            keys = keys[-1:] if fact.node.text == "≕" else keys[:1]
        found = []
        for key in sorted(keys, key=lambda key: (key[0] in SIZES, trial.met[key], names.count(key[0]))):
            if key in trial.slots and key[0] not in {*self.sketcher.ends, *self.sketcher.starts, *CONSTANTS}:
                # The `X` of `M_X(t) = ...` is a label, unless the formula has it too.
                named = all_names if (fact.defines or key == head) and not key[0].endswith("_") else None
                slots = [(at, name if named is None or name in named else None) for at, name in trial.slots[key]]
                is_rule = key[0].endswith("_") or (key[0][:-1] in self.sketcher.spelled_out and self.has_primes)
                # A superscript, as that of `d^{(a)}`, is often a label.
                is_rule |= key == head and "^" not in key[0] and any(name for _, name in slots)
                is_general = names.count(key[0]) == 1 and bool(fact.defines or fact.over or is_rule)
                found.append(Solved(fact, left, right, key, slots, is_general))
                indices = [at[0] for name, at in trial.met if name == key[0] and at and key == head and slots]
                if {round(each - indices[0], 5) for each in indices[1:]} in ({1}, {-1}, {-1, -2}) and slots[0][1]:
                    found.append(Solved(fact, left, right, key, slots, general=True, recurs=True))
        return found

    def glance(self, setting: Setting) -> Look | None:
        """A look that may not take all of the step's effort, as a fact that cannot be solved would."""
        effort, self.effort = self.effort, Effort(share := min(self.effort.left, MAX_WORK // 5))
        try:
            return self.look(setting)
        except Exhausted:
            if share == effort.left:
                raise
            return None
        finally:
            effort.left, self.effort = effort.left - share + self.effort.left, effort

    def looks(self) -> Iterator[Look]:
        facts = [each for each in self.facts if not _is_range(each[0].node)]
        if not (bare := self.look(())):
            return
        yield bare
        spoken_of = set().union(*(free_names(fact.node) for fact, _, _ in facts))
        # No fact can close a step with several letters that none of them mentions.
        if len({name for name, _ in bare.lone if len(name) == 1} - spoken_of) > 1:
            return
        # `closest` is the setting that leaves the fewest unknowns alone, of those that go on from an earlier line.
        reached, closest, solved_for = set(bare.unknowns), bare, cache(lambda number: self.solutions(*facts[number]))

        def extended(base: Look, number: int) -> Look | None:
            """With one more fact, solved first for what cannot cancel."""
            free: dict[tuple[str, bool], Solved] = {}
            for each in solved_for(number):
                if each.reaches(reached) and not any(map(each.rivals, base.setting)):
                    free.setdefault((each.name, each.recurs), each)
            options = sorted(free.values(), key=lambda each: (not each.reaches(base.lone), not each.recurs))[:3]
            looks = (self.glance((*base.setting, each)) for each in options)
            return next((look for look in looks if look and facts[number][0] in look.facts), None)

        for number in [number for number, each in enumerate(facts) if self.restates(each[0])][:1]:
            if look := extended(bare, number):
                reached |= look.unknowns
                yield (closest := look)
        for start in [closest, bare][closest is bare :]:
            defined = start
            for number in (number for number, each in enumerate(facts) if each[0].defines):
                if look := extended(defined, number):
                    reached |= look.unknowns
                    yield (defined := look)
        stacked, count = defined, 0
        for number, (fact, _, _) in enumerate(facts):
            helps = any(each.name == name for each in solved_for(number) for name, _ in closest.lone)
            bases = {tuple(map(id, each.setting)): each for each in (bare, defined, stacked, *[closest] * helps)}
            found = [(base, look) for base in bases.values() if (look := extended(base, number))]
            for base, look in found:
                yield look
                reached |= look.unknowns if len(look.lone) <= len(closest.lone) else set()
                closest = min(look, closest, key=lambda each: len({name for name, _ in each.lone}))
                stacked = look if base.setting == stacked.setting and fact.node.text == "=" else stacked
            if (count := count + bool(found)) >= MAX_FACTS:
                break

    def is_in_range(self, trial: SlipTrial) -> bool:
        ranges = (each for each in self.facts if _is_range(each[0].node))
        return all((gap_at(left, right, trial) or 0) * DIRECTIONS[fact.node.text] >= 0 for fact, left, right in ranges)

    def spread(self, setting: Setting, slack: float = 0.0, spread: Spread = "positive") -> list[float]:
        """By how much the step holds, at points that are in the ranges which the facts give."""
        found = []
        for seed in range(10, 50):
            trial = self.trial(setting, seed, "small" if seed % 3 == 0 else spread, slack)
            if self.is_in_range(trial) and (gap := gap_at(self.left, self.right, trial)) is not None:
                found.append(gap * (self.direction or 1))
            if len(found) == 20 // max(1, len(setting)):
                break
        return found if len(found) > 3 else []
