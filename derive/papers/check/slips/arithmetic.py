"""Compares a step's sides at values, alone and with each nearby fact made tight.

A step that holds in any of these settings is left alone. A missing fact brings in or takes away a symbol, so a setting
counts against a step only if every unknown could cancel: none is met just once.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product, takewhile

from derive.papers.check.slips.edits import Edit, edits
from derive.papers.check.slips.sketches import NO_VALUE, Sketch, Sketcher
from derive.papers.check.slips.suspicion import Mend, Suspicion
from derive.papers.check.slips.trials import Effort, Exhausted, Key, SlipTrial, Solved, Spread
from derive.papers.math.atoms import letter_of, subjects
from derive.papers.math.items import Item, Items, Unread, show, walk
from derive.papers.math.syntax import MEANS, MathNode, free_names, mentions_means, nodes, parse
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperFact, PaperStep

_DIRECTIONS = {"=": 0, "≔": 0, "≕": 0, "≤": 1, "<": 1, "≥": -1, ">": -1}
_REVERSED = dict(zip("≤<≥>", "≥>≤<", strict=True))
MAX_FACTS, MAX_ITEMS = 12, 260
_CLOSE, _APART = 1e-6, 2e-3
# A letter with no accent, star or argument. Those with one are often defined in words.
_PLAIN = re.compile("[A-Za-zα-ωϵϕℓΔ]′*_*")
_Setting = tuple[Solved, ...]


def by_arithmetic(step: PaperStep, usage: Usage) -> Suspicion | None:
    if step.node.text not in _DIRECTIONS or sum(1 for _ in walk(step.node.items)) > MAX_ITEMS:
        return None
    with suppress(Unread, Exhausted):
        found = _Comparison(step, usage, math.e).suspicion()
        formulas = step.node, *(fact.node for fact in step.facts)
        if found and any(item.text == "log" for node in formulas for item in walk(node.items)):
            return None if _Comparison(step, usage, 2).holds() else found
        return found
    return None


@dataclass(frozen=True)
class _Look:
    """The step in one setting. Each gap is the right side less the left, as a share of their sizes."""

    setting: _Setting
    gaps: list[float]
    unknowns: frozenset[Key]
    lone: frozenset[Key]

    @property
    def is_tight(self) -> bool:
        return all(abs(gap) < _CLOSE for gap in self.gaps)

    @property
    def facts(self) -> list[PaperFact]:
        return [solved.fact for solved in self.setting]


def _gap(left: Sketch, right: Sketch, trial: SlipTrial) -> float | None:
    try:
        low, high = left(trial, {}), right(trial, {})
    except NO_VALUE:
        return None
    size = abs(low) + abs(high)
    return 0.0 if size < 1e-9 else (high - low) / size if size < 1e200 else None


def _relation(sign: str, left: Items, right: Items) -> MathNode:
    return MathNode("relation", sign, (parse(left), parse(right)), (*left, Item("sign", sign), *right))


def _may_be_own_square(edit: Edit) -> bool:
    """A capital may be a projection, or a variable that is 0 or 1."""
    old, new = (list(walk(items)) for items in (edit.old, edit.new))
    same = len(list(takewhile(lambda pair: pair[0].text == pair[1].text, zip(old, new, strict=False))))
    return next(
        (
            letter_of(item.text).isupper()
            for item in reversed(old[:same])
            if item.kind == "letter" and item.text not in "ijknt"
        ),
        False,
    )


def _cancels(items: Items) -> bool:
    sums = (node for node in nodes(parse(items)) if node.kind == "sum" and "-" in node.text)
    return any(len(set(node.kids)) < len(node.kids) for node in sums)


def _is_range(node: MathNode) -> bool:
    return node.text != "=" and any(not free_names(kid) for kid in node.kids) and any(map(subjects, node.kids))


class _Comparison:
    def __init__(self, step: PaperStep, usage: Usage, log_base: float) -> None:
        self.step, self.direction = step, _DIRECTIONS[step.node.text]
        self.sketcher, self.effort = Sketcher(usage, step.clause.region, step.node, log_base), Effort()
        self.left, self.right = map(self.sketcher.side, step.node.kids)
        self.names = free_names(step.node)

    def trial(self, setting: _Setting, seed: int = 0, spread: Spread = "small", slack: float = 0.0) -> SlipTrial:
        return SlipTrial(self.sketcher, self.effort, setting, seed, spread, slack)

    def look(self, setting: _Setting, sides: Sequence[Sketch] = (), points: int = 3) -> _Look | None:
        left, right = sides or (self.left, self.right)
        gaps, first = [], None
        for seed in range(2 * points):
            trial = self.trial(setting, seed, "small" if seed < points else "positive")
            if (gap := _gap(left, right, trial)) is not None:
                gaps.append(gap)
                first = first or trial
            if first and len(gaps) == points:
                collapsed = not any(gaps) and abs(left(trial, {})) < 1e-9
                used = tuple(solved for solved in setting if solved.fact in first.used)
                if used and collapsed and all(map(free_names, self.step.node.kids)):
                    return None  # Facts that make everything vanish in the model say nothing.
                return _Look(used, gaps, frozenset(first.met), first.lone)
        return None

    @cached_property
    def facts(self) -> list[tuple[PaperFact, Sketch, Sketch]]:
        """The relations that may bear on the step, the latest first."""
        found: dict[MathNode, tuple[PaperFact, Sketch, Sketch]] = {}
        names = set(self.names)
        for fact in reversed(self.step.facts):
            names |= fact.names if fact.defines and fact.defines.rstrip("_") in names else set()
        for fact in reversed((*self.step.ignored, *self.step.facts)):
            node = fact.node
            if node.kind == "relation" and node.text in _DIRECTIONS and names & free_names(node) and node not in found:
                with suppress(Unread):
                    left, right = map(self.sketcher.side, node.kids)
                    found[node] = fact, left, right
        return list(found.values())

    def solutions(self, fact: PaperFact, left: Sketch, right: Sketch, wanted: set[str]) -> Iterator[Solved]:
        """The fact, solved for each of its unknowns that is wanted. One that stands alone on a side comes first."""
        trial = self.trial(())
        if _gap(left, right, trial) is None:
            return
        names = [name for name, _ in trial.met]
        keys = list(trial.met)
        if fact.defines:
            keys = keys[-1:] if fact.node.text == "≕" else keys[:1]
        for key in sorted(keys, key=lambda key: (trial.met[key], names.count(key[0]))):
            if key[0] in wanted and key[0] not in self.sketcher.ends | self.sketcher.starts | {"π"}:
                is_general = names.count(key[0]) == 1 and bool(fact.defines or fact.over or key[0].endswith("_"))
                yield Solved(fact, left, right, key[0], trial.slots[key], is_general)

    def looks(self) -> Iterator[_Look]:
        facts = [each for each in self.facts if not _is_range(each[0].node)]
        if not (bare := self.look(())):
            return
        yield bare
        definitions: _Setting = ()
        wanted = {name for name, _ in bare.unknowns}
        reached = set(wanted)
        for fact, left, right in facts:
            for solved in self.solutions(fact, left, right, reached) if fact.defines else ():
                if all(solved.name != each.name for each in definitions) and (
                    look := self.look((*definitions, solved))
                ):
                    definitions = (*definitions, solved)
                    reached |= {name for name, _ in look.unknowns}
                    yield look
        stacked, count = definitions, 0
        for fact, left, right in facts:
            options = list(self.solutions(fact, left, right, reached))
            if (count := count + bool(options)) > MAX_FACTS:
                break
            for base in dict.fromkeys(map(len, ((), definitions, stacked))):
                others = stacked[:base]
                free = [each for each in options if all(each.name != other.name for other in others)]
                looks = (self.look((*others, each)) for each in free[:3])
                if look := next((each for each in looks if each and fact in each.facts), None):
                    yield look
                    if base == len(stacked) and fact.node.text == "=":
                        stacked = (*stacked, look.setting[-1])

    def spread(self, setting: _Setting, slack: float = 0.0, spread: Spread = "positive") -> list[float]:
        """By how much the step holds, at points that are in the ranges which the facts give."""
        ranges = [each for each in self.facts if _is_range(each[0].node)]
        found = []
        for seed in range(10, 50):
            trial = self.trial(setting, seed, "small" if seed % 3 == 0 else spread, slack)
            margins = ((_gap(left, right, trial) or 0) * _DIRECTIONS[fact.node.text] for fact, left, right in ranges)
            if all(margin >= 0 for margin in margins) and (gap := _gap(self.left, self.right, trial)) is not None:
                found.append(gap * (self.direction or 1))
            if len(found) == 20:
                break
        return found if len(found) > 3 else []

    def holds(self) -> bool:
        """Whether it is exact in some setting, or is an inequality that holds by itself."""
        with suppress(Exhausted):
            if self.direction and min(self.spread(()), default=-1) > -_CLOSE:
                return True
            return any(look.is_tight and not self.when_tight(look) for look in self.looks())
        return False

    def suspicion(self) -> Suspicion | None:
        looks: list[_Look] = []
        with suppress(Exhausted):
            for look in self.looks():
                if look.is_tight:
                    return self.when_tight(look)
                if all(look.facts != each.facts for each in looks):
                    looks.append(look)
        self.effort = Effort()
        # An equation does not come from an inequality.
        looks = [look for look in looks if self.direction or not any(_DIRECTIONS[f.node.text] for f in look.facts)]
        looks.sort(key=lambda look: len(look.setting))
        closed = [look for look in looks if not look.lone][:4]
        if not self.direction and closed and self.holds_for_some_signs():
            return None
        if self.direction:
            spreads = [self.spread(look.setting) for look in closed]
            if any(gaps and min(gaps) > -_CLOSE for gaps in spreads):
                return None
            # One that holds at some values by itself, as `x^2 <= x` does, has a range that was not read.
            pairs = zip(closed, spreads, strict=True)
            closed = [look for look, gaps in pairs if gaps and (look.setting or max(gaps) < _CLOSE)]
        # The left side of a later link has a step of its own behind it, so it is the last to be doubted.
        first, last = ((1,), (0,)) if self.step.position else ((1, 0), ())
        found = self.mended(closed, first) or self.with_fact_mended(closed) or self.mended(closed, last)
        found = found or self.mended([look for look in looks if self.has_stray_index(look)][:3], (1, 0), True)
        return found or next(self.unmended(looks, closed), None)

    def holds_for_some_signs(self) -> bool:
        """As `|y + 1| = -y - 1` does, in a case that may be named in words."""
        if not any(node.text in ("||", "sqrt", "max", "min") for node in nodes(self.step.node)):
            return False
        trials = (self.trial((), seed, "signed") for seed in range(40))
        return any((gap := _gap(self.left, self.right, trial)) is not None and abs(gap) < 1e-12 for trial in trials)

    def has_stray_index(self, look: _Look) -> bool:
        """Whether all that does not cancel is members of families that are there anyway, as `x_t` beside `x_{t+1}`."""
        families = [name for name, _ in look.unknowns]
        is_stray = all(arguments and families.count(name) > 1 for name, arguments in look.lone)
        # With no fact to go by, two of them may well be equal.
        return (
            0 < len(look.lone) <= 1 + bool(look.setting)
            and is_stray
            and not self.direction
            and not mentions_means(self.step.node)
        )

    def turned(self, reason: str, weight: int) -> Suspicion:
        old, new = self.step.node.text, _REVERSED[self.step.node.text]
        return Suspicion(reason, weight, Mend(f"{new} for {old}", _relation(new, *self.step.sides)))

    def when_tight(self, look: _Look) -> Suspicion | None:
        sign, sides = self.step.node.text, self.step.sides
        if sign in "<>" and not look.setting and not self.is_degenerate and sides[0] != sides[1]:
            mend = Mend(f"= for {sign}", _relation("=", *sides))
            return Suspicion("the two sides are equal, so the inequality is not strict", 60, mend)
        slack = [fact for fact in look.facts if _DIRECTIONS[fact.node.text]]
        # An inequality that is proved both ways is no slip, so it must be the last one, rearranged.
        if self.direction and len(slack) == 1 and not look.lone and slack[0] in self.step.facts[-2:]:
            kids = self.step.node.kids
            is_rearranged = not set(slack[0].node.kids) & set(kids) and all(map(free_names, kids))
            if is_rearranged and (gaps := self.spread(look.setting, 0.05)) and max(gaps) < -_CLOSE:
                return self.turned(f"{self.place_of(slack[0])} gives the opposite inequality", 50)
        return None

    @cached_property
    def is_degenerate(self) -> bool:
        """Whether sides that differ may well be equal in the model."""
        lossy = ("||", "‖‖", "⟨⟩", "⊤", "T")
        return mentions_means(self.step.node) or any(node.text in lossy for node in nodes(self.step.node))

    def place_of(self, fact: PaperFact) -> str:
        return f"line {fact.place.line}" if fact.place.file == self.step.place.file else str(fact.place)

    def given(self, look: _Look) -> str:
        return f"given {', '.join(dict.fromkeys(map(self.place_of, look.facts)))}, " if look.facts else ""

    def mends(self, look: _Look, edit: Edit, setting: _Setting, sides: Sequence[Sketch]) -> bool:
        """The edit must make the step tight, and not by changing what an unknown function is applied to."""
        if abs(_gap(sides[0], sides[1], self.trial(setting)) or 0) > _CLOSE:
            return False
        after = self.look(setting, sides, 4)
        if not after or not after.is_tight or after.facts != [solved.fact for solved in setting]:
            return False
        if self.direction and setting and edit.kind == "numeral" and show(edit.old[-1:]) in ("ε", "ϵ", "δ"):
            return False  # Authors rescale a tolerance without a word.
        if edit.kind == "power" and not self.direction and _may_be_own_square(edit):
            return False
        if edit.kind in ("letter", "index") and parse(edit.items) in self.step.node.kids:
            return False  # The step puts one symbol for another, and says no more.
        if edit.kind == "index":
            return not after.lone and (not setting or len(self.names) > 2)
        if edit.kind != "letter":
            return after.unknowns == look.unknowns
        # That two letters are equal is a common fact, so the new letter must do more than stand for the old.
        alone, known = self.look((), sides), self.look(())
        if not (alone and known) or self.direction or _cancels(edit.items) or (setting and alone.is_tight):
            return False
        return not after.lone and {name for name, _ in alone.unknowns} == {name for name, _ in known.unknowns}

    def mended(self, looks: Sequence[_Look], doubted: Sequence[int], indices: bool = False) -> Suspicion | None:
        sides = self.step.sides
        letters = dict.fromkeys(
            item for side in sides for item in walk(side) if item.kind == "letter" and item.text not in MEANS
        )
        # An equation that only gives a value again, as `p = 1/2` after `p = 1/4`, is a new case.
        looks = [look for look in looks if not look.setting or (look.unknowns and len(self.names) > 1)]
        changes = [(side, edit) for side in doubted if looks for edit in edits(sides[side], letters, indices)]
        changes.sort(key=lambda change: change[1].kind == "letter")
        sketched = [(side, edit, self.sketcher.sketch(parse(edit.items))) for side, edit in changes]
        for look, (side, edit, sketch) in product(looks, sketched):
            if self.mends(look, edit, look.setting, (self.left, sketch) if side else (sketch, self.right)):
                changed = (sides[0], edit.items) if side else (edit.items, sides[1])
                mend = Mend(edit.words, _relation(self.step.node.text, *changed))
                reason = f"{self.given(look)}the sides differ, and would be equal with {edit.words}"
                return Suspicion(reason, 80 if look.setting else 90, mend)
        return None

    def with_fact_mended(self, looks: Sequence[_Look]) -> Suspicion | None:
        """A constant that is chosen to make a step come out may be the one that is wrong."""
        for look in (each for each in looks if not each.lone):
            for solved in (each for each in look.setting if each.fact.defines and each.fact.node.text != "≕"):
                head, value = (kid.items for kid in solved.fact.node.kids)
                for edit in (each for each in edits(value, ()) if each.kind == "numeral"):
                    changed = replace(solved, right=self.sketcher.sketch(parse(edit.items)))
                    setting = tuple(changed if each is solved else each for each in look.setting)
                    if self.mends(look, edit, setting, (self.left, self.right)):
                        words = f"{edit.words} in {self.place_of(solved.fact)}"
                        mend = Mend(words, _relation(solved.fact.node.text, head, edit.items), solved.fact)
                        return Suspicion(f"the sides differ, and would be equal with {words}", 60, mend)
        return None

    def unmended(self, looks: Sequence[_Look], closed: Sequence[_Look]) -> Iterator[Suspicion]:
        """What no single edit mends, and no missing fact is likely to explain."""
        if not looks or max(map(abs, looks[0].gaps)) < _APART:
            return
        bare = looks[0]
        is_finite = not any(name.startswith(("over ", "∫ ")) for name, _ in bare.unknowns)
        if self.direction and (self.drops_a_term() if bare.lone else is_finite and bare in closed):
            gaps = self.spread((), spread="signed" if bare.lone else "positive")
            if gaps and max(gaps) < _CLOSE and min(gaps) < -_APART:
                yield self.turned("the opposite inequality holds at all the values that were tried", 55)
        if not self.direction and not bare.lone and is_finite and self.is_plain_algebra(bare):
            yield Suspicion("the sides are plain algebra in the same symbols, and differ", 45)
        if not self.direction and self.ends_in_nothing():
            yield Suspicion("the terms on the right cancel, and leave 0", 45)

    def drops_a_term(self) -> bool:
        """Whether the sides are the same but for the unknowns that only one of them has."""
        first, second = self.trial(()), self.trial(())
        _gap(self.left, self.right, first)
        second.pinned = dict.fromkeys(first.lone, 0.0)
        gap = _gap(self.left, self.right, second)
        return len(first.lone) < len(first.met) and gap is not None and abs(gap) < _CLOSE

    def is_plain_algebra(self, bare: _Look) -> bool:
        """Functions, means and matrices have properties that are often given in words."""
        left, right = map(free_names, self.step.node.kids)
        is_plain = all(_PLAIN.fullmatch(name) for name, _ in bare.unknowns)
        is_plain &= not all(name.isupper() for name in self.names)
        is_linked = len(self.step.clause.relations) > 1 or (left == right and len(left) > 1)
        words = any(
            first.text.isupper() and second.text.isupper()
            for node in nodes(self.step.node)
            if node.kind == "run"
            for first, second in pairwise(node.kids)
        )
        return bool(is_plain and is_linked and left and right and not words and not self.is_degenerate)

    def ends_in_nothing(self) -> bool:
        right = self.step.node.kids[1]
        if right.kind != "sum" or self.is_degenerate or not free_names(right):
            return False
        following = self.step.clause.sides[self.step.position + 2 :][:1]
        first = self.sketcher.sketch(right.kids[0])
        look = self.look((), (first, lambda point, bound: first(point, bound) + self.right(point, bound)))
        return bool(look and look.is_tight) and all(
            free_names(parse(side)) for side in (*following, self.step.sides[0])
        )
