"""Where a paper prints each letter, so that a rule can tell a stray one from one that belongs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.papers.check.slips.differences import letters, members
from derive.papers.math.atoms import letter_of
from derive.papers.math.items import Items, show
from derive.papers.math.layout import MathClause
from derive.papers.math.syntax import BINDERS, MEANS, bound_names, parse
from derive.papers.math.votes import Region

# How many numbers of a region name its section, and its proof or other block.
_SECTION, _BLOCK = 2, 4
# How many formulas before and after one may introduce its letters, and how many of those show a symbol's usual index.
_BEFORE, _AFTER, _USUAL = 60, 6, 30
_MODULAR = re.compile(r"𝔽_[0-9pq{]|ℤ/|ℤ_[0-9pqmn]|\bGF\b|\bmod\b")
# Even among residues, groups or rings, these show that a formula is about real numbers.
OF_REALS = re.compile(r"sqrt|log|ln |exp|Pr |[∫𝔼ℙℍ𝕀]")
_LOOKALIKES = str.maketrans("αβϵωνμρκℓϕϑτχ", "abεwvupklφθtx")


class LetterUse(NamedTuple):
    letter: str
    is_indexed: bool
    is_applied: bool


def letter_uses(items: Items) -> Iterator[LetterUse]:
    for position, item in enumerate(items):
        if item.kind == "letter":
            end = position + 1
            while end < len(items) and (items[end].kind == "script" or items[end].text == "′"):
                end += 1
            marks = "".join(
                each.text + "".join(inner.text for part in each.parts for inner in part[:1])
                for each in items[position + 1 : end]
            )
            is_applied = end < len(items) and items[end].text in ("()", "[]")
            yield LetterUse(item.text, bool(re.search(r"_|\^(\(\)|\*)", marks)), is_applied)
        for part in item.parts:
            yield from letter_uses(part)


def dummies(items: Items) -> set[str]:
    """The letters that something in the formula may bind. It errs towards many, and needs no reading."""
    found: set[str] = set()
    for position, item in enumerate(items):
        after = items[position + 1 : position + 3]
        below = next((script.parts[0] for script in after if script.text == "_"), ())
        if item.text in BINDERS or item.text in MEANS or item.text in (*"EΣΠ∇∂",):
            is_implicit = item.text in (*"∑∏Σ",) and not below
            found |= letters(items[position:]) & set("ijkn") if is_implicit else set()
            found |= bound_names(parse(below)) or letters(below)
        elif item.text in (*"_^", "{}") and parse(item.parts[0]).kind in ("relation", "such"):
            found |= bound_names(parse(item.parts[0]))
        if item.text in (*"d∂∀∃",) and after and after[0].kind == "letter":
            found.add(after[0].text)
        found = found.union(*map(dummies, item.parts))
    return found


def free_letters(items: Items) -> set[str]:
    return letters(items) - dummies(items)


def are_twins(first: str, second: str) -> bool:
    """Whether the letters differ only in case or font, or look alike."""
    skeletons = {letter_of(name).translate(_LOOKALIKES).lower() for name in (first, second)}
    return first != second and len(skeletons) == 1 and first[1:] == second[1:]


class Concordance:
    """Counts sides of relations, and formulas in the text, and not the letters within one."""

    def __init__(self, clauses: Iterable[MathClause]) -> None:
        self._counts = Counter[tuple[Region, str]]()
        self._modular: set[Region] = set()
        self._real: set[Region] = set()
        self._clauses = list(clauses)
        self._numbers = {clause: number for number, clause in enumerate(self._clauses)}
        for clause in self._clauses:
            for side in clause.sides:
                if _MODULAR.search(show(side)):
                    self._modular.add(clause.region[:_SECTION])
                elif OF_REALS.search(show(side)):
                    self._real.add(clause.region)
                self._counts.update((clause.region[:_BLOCK], letter) for letter in letters(side))

    def is_modular(self, region: Region) -> bool:
        """Whether the section has residues or a finite field, where `1 + 1 = 0` may be right."""
        return region[:_SECTION] in self._modular and region not in self._real

    def _near(self, clause: MathClause) -> list[MathClause]:
        number = self._numbers.get(clause, 0)
        return [each for each in self._clauses[max(0, number - _BEFORE) : number + _AFTER] if each is not clause]

    def has_near(self, letter: str, clause: MathClause) -> bool:
        """Whether another formula close by has the letter free."""
        sides = (side for each in self._near(clause)[::-1] for side in each.sides)
        return any(letter in letters(side) and letter not in dummies(side) for side in sides)

    def usual_index(self, symbol: str, clause: MathClause) -> str | None:
        """The one letter that other formulas close by have in the symbol's subscript, if several do."""
        sides = (side for each in self._near(clause)[-_USUAL:] for side in each.sides)
        found = (index for side in sides for name, index in members(parse(side)) if name == symbol)
        counts = Counter(index[0] for index in found if index[:1].isalpha())
        return min(counts) if len(counts) == 1 and counts.total() > 1 else None

    def count(self, letter: str, region: Region) -> int:
        """In the block that holds the region."""
        return self._counts[region[:_BLOCK], letter]
