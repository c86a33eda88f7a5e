"""A letter that stands for its twin in another case or font."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from derive.papers.check.slips.concordance import Concordance, are_twins, letter_uses
from derive.papers.check.slips.differences import differences, letters, new_sides, size
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.math.atoms import is_transposed
from derive.papers.math.items import Items, show
from derive.papers.math.notation import font_of
from derive.papers.math.syntax import bound_names, free_names, nodes
from derive.papers.prose.facts import PaperStep

# These need no introduction.
_CUSTOMARY = set("IOodeπδ")


def stray_letters(step: PaperStep, concordance: Concordance) -> Iterator[Suspicion]:
    for number in new_sides(step):
        yield from _twins(number, step, concordance)


def _is_new(letter: str, step: PaperStep) -> bool:
    bound = {name for node in nodes(step.node) if node.kind == "operator" for name in bound_names(node.kids[0])}
    sides = (side.items for fact in (*step.facts, *step.ignored) for side in fact.node.kids)
    return letter not in _CUSTOMARY | bound and not any(letter in letters(side) for side in sides)


def _twins(number: int, step: PaperStep, concordance: Concordance) -> Iterator[Suspicion]:
    """A letter that nothing introduces, where its twin stands on the other side."""
    region, side = step.clause.region, step.sides[number]
    own = {use.letter for use in letter_uses(side) if not use.is_applied} & free_names(step.node.kids[number])
    # The value of a function may be named after it, as `p` is after `P(A)`.
    others = {use.letter for use in letter_uses(step.sides[1 - number]) if not use.is_applied}
    pairs = product(sorted(others), sorted(own - letters(step.sides[1 - number])))
    for twin, letter in (pair for pair in pairs if are_twins(*pair) and font_of(pair[0]) == font_of(pair[1])):
        # A capital is often related to its small letter, in words.
        is_stray = concordance.count(letter, region) == 1 or (number > 0 and twin.swapcase() != letter)
        is_array = font_of(letter) == "BOLD" or any(map(is_transposed, nodes(step.node)))
        is_stray &= not (letter.isupper() and is_array)  # The matrix of some vectors.
        is_stray &= not (twin.isupper() and "∫" in show(side))  # A variable's value.
        if is_stray and _is_new(letter, step) and _takes_the_place(letter, twin, step.sides[1 - number], side):
            yield Suspicion(f"{twin} turns into {letter}, which nothing here introduces", 50 + number)


def _takes_the_place(letter: str, twin: str, before: Items, after: Items) -> bool:
    return any(
        len(found.around) > 1
        and size(found.new) < 7
        and len(found.old) <= len(found.new)
        and letter in letters(found.new)
        and twin in letters(found.old)
        for found in differences(before, after)
    )
