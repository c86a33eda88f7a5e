"""Values for a sketch's unknowns, at which chosen facts of the paper hold with equality."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Literal

from derive.papers.check.slips.numerics import Function, slope
from derive.papers.check.slips.sketches import OUTCOME, Bound, Sketch, Sketcher, Slot, constant
from derive.papers.math.atoms import letter_of
from derive.papers.math.syntax import free_names, mentions_means
from derive.papers.prose.facts import PaperFact

# Values between 0 and 1; some of them above 1; and some of those negative too.
Spread = Literal["small", "positive", "signed"]
Key = tuple[str, tuple[float, ...]]
_SMALL_BY_CUSTOM, _POSITIVE_BY_CUSTOM = set("δεϵγ"), set("σεϵδηλγnmdkNTLMKBCDGR")
_WEIGHTS = ("P ", "Var ", "‖‖", "over ", "∫ ")
CONSTANTS = {"π": math.pi, "e": math.e}
# A recurrence is unrolled between these.
_FIRST_INDEX, _LAST_INDEX = -1.5, 6.5
SIZES, MAX_WORK = set("nNTK"), 50_000


class Exhausted(Exception):
    """A step has had its share of evaluations."""


@dataclass(frozen=True)
class Solved:
    """A fact, as the value that it gives the unknown `key`. With `general`, it gives it at all indices."""

    fact: PaperFact
    left: Sketch
    right: Sketch
    key: Key
    slots: Sequence[Slot]
    general: bool
    # Its right side has the same family, at another index.
    recurs: bool = False

    @property
    def name(self) -> str:
        return self.key[0]

    def reaches(self, keys: Collection[Key]) -> bool:
        return any(name == self.name for name, _ in keys) if self.general else self.key in keys

    def rivals(self, other: Solved) -> bool:
        return self.fact is other.fact or self.key == other.key or (self.name == other.name and other.general)


class Effort:
    """The evaluations that a step has left."""

    def __init__(self, left: int = MAX_WORK) -> None:
        self.left = left


@lru_cache(maxsize=20_000)
def _draws(name: str, seed: int) -> list[float]:
    rng = Random(f"{name} {seed}")
    return [rng.random() for _ in range(9)]


@lru_cache(maxsize=50_000)
def _value(name: str, arguments: tuple[float, ...], seed: int, spread: Spread) -> float:
    """An arbitrary smooth function of the arguments."""
    phase, large, negative, *rates = _draws(name, seed)
    if arguments:
        turn = sum([(2 + 7 * rates[k % 6] + k) * each for k, each in enumerate(arguments)])
        phase = 0.5 + 0.5 * math.sin(7 * phase + turn)
    elif name in CONSTANTS:
        return CONSTANTS[name]
    elif name in SIZES:
        return 1.5 + 3 * phase
    value, letter = 0.08 + 0.8 * phase, letter_of(name)
    if spread != "small" and large < 0.5 and letter not in _SMALL_BY_CUSTOM and not name.startswith("P "):
        value = 20**value
    is_positive = name.startswith(_WEIGHTS) or (letter in _POSITIVE_BY_CUSTOM and not arguments)
    return -value if spread == "signed" and negative < 0.5 and not is_positive else value


def _slots(arguments: Sequence[float]) -> list[Slot]:
    return [(constant(each), None) for each in arguments]


class SlipTrial:
    """One point. With `slack`, a fact that is an inequality holds strictly. `met` counts each use of an unknown."""

    def __init__(
        self,
        sketcher: Sketcher,
        effort: Effort,
        solved: Sequence[Solved] = (),
        seed: int = 0,
        spread: Spread = "small",
        slack: float = 0.0,
    ) -> None:
        self.sketcher, self.effort, self.seed, self.spread, self.slack = sketcher, effort, seed, spread, slack
        self.solved: dict[str, list[Solved]] = {}
        for each in solved:
            self.solved.setdefault(each.name, []).append(each)
        self.met: Counter[Key] = Counter()
        self.slots: dict[Key, Sequence[Slot]] = {}
        self.used: set[PaperFact] = set()
        self._counting = True
        self.pinned: dict[Key, float] = {}
        self._roots: dict[Key, tuple[float, Counter[Key], PaperFact]] = {}

    @property
    def lone(self) -> frozenset[Key]:
        """The unknowns that were met just once, and so cannot cancel. The end of a sum counts in each term."""
        exempt = {*CONSTANTS, *self.sketcher.ends}
        return frozenset(key for key, count in self.met.items() if count == 1 and key[0] not in exempt)

    @property
    def has_unit_root(self) -> bool:
        return any(math.isclose(value, 1) for value, _, _ in self._roots.values())

    def members(self, domain: str) -> Sequence[float]:
        first, second = _draws(f"members {domain}", self.seed)[:2]
        return 0.1 + 0.35 * first, 0.55 + 0.35 * second

    def slope(self, function: Function, at: float) -> float:
        """Its unknowns count as met at the place itself, and not beside it."""
        function(at)
        counting, self._counting = self._counting, False
        try:
            return slope(function, at)
        finally:
            self._counting = counting

    def variance(self, sketch: Sketch, bound: Bound) -> float:
        """As if the capitals were independent variables, each with a variance of its own, and all else fixed."""
        # Where nothing is random, a fact about a mean would settle the variable itself.
        solved = [each for family in self.solved.values() for each in family if not mentions_means(each.fact.node)]

        def value(pinned: dict[Key, float]) -> tuple[float, SlipTrial]:
            trial = SlipTrial(self.sketcher, self.effort, solved, self.seed, self.spread)
            trial.pinned = self.pinned | pinned
            return sketch(trial, bound), trial

        centre, inside = value({})
        self.used |= inside.used
        random = [key for key in inside.met if letter_of(key[0]).isupper() and key[0] not in self.sketcher.ends]
        if not random:
            return self.unknown("Var ", [(sketch, None)], bound)
        if self._counting:
            self.met.update(key for key in inside.met if key not in random)
        changes = ((value({key: self._free(*key) + 1})[0] - centre, key) for key in random)
        return sum(change**2 * self.unknown(f"Var {name}", _slots(at), bound) for change, (name, at) in changes)

    def unknown(self, name: str, slots: Sequence[Slot], bound: Bound) -> float:
        self.effort.left -= 1
        if self.effort.left < 0:
            raise Exhausted
        arguments = self._arguments(slots, bound) if slots else ()
        if OUTCOME in bound and name.rstrip("_^(") in self.sketcher.random:
            arguments += (bound[OUTCOME],)
        key = name, tuple([round(each, 7) for each in arguments]) if arguments else ()
        if key in self.pinned:
            return self.pinned[key]
        for solved in self.solved.get(name, ()):
            if (value := self._root(solved, key, arguments)) is not None:
                if self._counting and name.endswith("(") and solved.general:
                    # A function's formula may use its argument many times.
                    for argument, _ in (*slots, *slots):
                        argument(self, bound)
                return value
        if self._counting:
            self.met[key] += 1
            self.slots[key] = slots
        return self._free(name, arguments)

    def _arguments(self, slots: Sequence[Slot], bound: Bound) -> tuple[float, ...]:
        counting, self._counting = self._counting, False
        try:
            return tuple([sketch(self, bound) for sketch, _ in slots])
        finally:
            self._counting = counting

    def _free(self, name: str, arguments: tuple[float, ...]) -> float:
        if not arguments and name in self.sketcher.ends:
            return 3 + int(_draws(name, self.seed)[0] * 2.5)
        if not arguments and name in self.sketcher.starts:
            return 1 + int(_draws(name, self.seed)[0] * 2)
        value, floor = _value(name, arguments, self.seed, self.spread), self.sketcher.floors.get(name)
        return floor + 0.2 + abs(value) if floor and value < floor + 0.2 else value

    def _root(self, solved: Solved, key: Key, arguments: tuple[float, ...]) -> float | None:
        if key not in self._roots:
            if solved.recurs and not _FIRST_INDEX < arguments[0] < _LAST_INDEX:
                return None
            family = self.solved[solved.name]
            self.solved[solved.name] = [each for each in family if each is not solved or solved.recurs]
            met, self.met, counting, self._counting = self.met, Counter(), self._counting, False
            try:
                # The `t` of `x_{t+1}` is the index less 1.
                pairs = zip(solved.slots, arguments, strict=False)
                bound = {name: value - at(self, {name: 0}) for (at, name), value in pairs if name and solved.general}
                if tuple(round(each, 7) for each in self._arguments(solved.slots, bound)) != key[1]:
                    return None
                self._counting = True
                value = self._solve(solved, key, bound, self._free(solved.name, arguments))
                self._roots[key] = value, self.met, solved.fact
            finally:
                self.solved[solved.name], self.met, self._counting = family, met, counting
                self.pinned.pop(key, None)
        value, behind, fact = self._roots[key]
        self.used.add(fact)
        if self._counting:
            self.met.update(dict.fromkeys(behind, 2) if solved.recurs else behind)
        return value

    def _solve(self, solved: Solved, key: Key, bound: Bound, start: float) -> float:
        """By the secant method."""
        slack = self.slack * {"≤": 1, "<": 1, "≥": -1, ">": -1}.get(solved.fact.node.text, 0)

        self.pinned[key] = start
        if solved.fact.node.text in "=≔" and solved.left(self, bound) == start and solved.general:
            return solved.right(self, bound)

        def gap(guess: float) -> tuple[float, float]:
            self.pinned[key], self.met, roots = guess, Counter(), dict(self._roots)
            left, right = solved.left(self, bound), solved.right(self, bound)
            self._roots = roots
            return left - right + slack * (abs(left) + abs(right) + 0.01), abs(left) + abs(right)

        last, (before, _), guess = start, gap(start), 1.1 * start
        for _ in range(16):
            try:
                now, size = gap(guess)
            except ValueError:
                guess = (guess + last) / 2
                continue
            if abs(now) <= 1e-12 * size + 1e-15:
                # An identity that needs another fact may also hold at 0 or 1, where a slip vanishes too.
                is_idle = min(abs(guess), abs(guess - 1)) < 1e-9 and all(map(free_names, solved.fact.node.kids))
                if is_idle or (slack and solved.name in _SMALL_BY_CUSTOM and not 0 < guess < 1):
                    break
                return guess
            last, before, guess = guess, now, guess - now * (guess - last) / (now - before)
        raise ValueError("the fact was not solved")
