"""What a copy editor would query in a formula's print, whatever its letters mean."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product

from derive.papers.check.slips.differences import MINUS, PLUS, clauses, factors, letters, new_sides, plain, size, terms
from derive.papers.check.slips.edits import edits
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.math.items import Items, show, walk
from derive.papers.math.syntax import EXTREMES, MathNode, free_names, inside_of, nodes, parse
from derive.papers.prose.facts import PaperStep

_LARGE_TERM = 8
_UNPAIRED = re.compile(r"a [][()] that (is never closed|closes nothing)")
# One of a single variable is left out, as its sum is a way to write 1.
_DENSITY = re.compile(r"[pqP](_\S+)?\(\w\S* ?[∣,;][^()]*\)")
_LOGARITHM = re.compile(r"KL|(log|ln) (frac)?\(?[pqP](_\S+)?\(")
_DOUBLED = {("+", "+"), ("-", "+"), ("+", "±"), ("-", "-")}


def misprints(step: PaperStep) -> Iterator[Suspicion]:
    for number in new_sides(step):
        yield from _unpaired_brackets(step.sides[number], step)
        # An extreme is bounded by its value at a point, where a distance may well be 0.
        if not any(item.text in EXTREMES for item in step.sides[1 - number][:1]):
            yield from _self_comparisons(step.node.kids[number])
        for row in _rows(step.sides[number]):
            yield from _broken_lists(row)
            yield from _doubled_signs(row)
    left, right = map(plain, step.sides)
    if step.position and letters(left) and left[-1] in (PLUS, MINUS):
        yield Suspicion(f"nothing follows the last {left[-1].text}", 30)
    if step.node.text == "=":
        yield from _repeated_terms(left, right)
        # A logarithm leaves the place of a maximum as it is.
        is_place = any(item.text.startswith("arg") for item in left)
        yield from _lost_logarithms(terms(right) + terms(left) * (not is_place), right)
        yield from () if is_place else _changed_terms(left, right)


def _rows(items: Items) -> list[Items]:
    """The formula and each of its parts, outside tables."""
    return [items, *(row for item in items if item.kind != "table" for part in item.parts for row in _rows(part))]


def _unpaired_brackets(side: Items, step: PaperStep) -> Iterator[Suspicion]:
    """Only a count over the whole chain tells a lost bracket from one that closes in a later row."""
    flaws = [item.text for each in step.clause.sides for item in walk(each) if item.kind == "unknown"]
    # In running text, the partner may stand outside the formula.
    is_unpaired = len(flaws) == 1 and bool(_UNPAIRED.fullmatch(flaws[0])) and step.clause.displayed
    # One that opens the display may number it, as `1)` does.
    is_unpaired &= all(item.kind != "unknown" for item in step.clause.sides[0][:2])
    if is_unpaired and any(item.text == flaws[0] for row in _rows(side) for item in row):
        yield Suspicion(f"it has {flaws[0]}", 30)


def _doubled_signs(row: Items) -> Iterator[Suspicion]:
    for first, second in pairwise(row):
        # A sign may be repeated where a line is broken.
        if (
            (first.text, second.text) in _DOUBLED
            and first.place == second.place
            and len(row) > 3
            and "…" not in show(row)
        ):
            yield Suspicion(f"the signs {first.text} and {second.text} stand together", 30)


def _broken_lists(row: Items) -> Iterator[Suspicion]:
    """The members around an ellipsis should run on, as `x_1, x_2, ..., x_n` do."""
    if not any(item.text == "…" for item in row):
        return
    members = [each for each in clauses(row) if each[0].text != ","]
    for split in (members, [term[1:] for term in terms(row)], factors(row)):
        for position in (k for k, member in enumerate(split[:-1]) if show(member) == "…"):
            before, last = split[max(0, position - 2) : position], split[position + 1]
            if len(before) == 2 and before[0] == before[1] != last and letters(before[0]) & letters(last):
                yield Suspicion(f"{show(before[0])} stands twice before the ellipsis", 45)


def _self_comparisons(side: MathNode) -> Iterator[Suspicion]:
    """A part that was copied, and its second half not changed."""
    for node in nodes(side):
        is_measure = node.text in ("‖‖", "||", "log", "ln", "∫") and node.kids
        inside = inside_of(node.kids[-1]) if is_measure else node
        inside = inside.kids[0] if node.text == "∫" and len(inside.kids) == 3 else inside
        is_pair = is_measure and inside.text in ("+-", "frac") and free_names(inside)
        if is_pair and inside.kids[0].items == inside.kids[1].items:
            yield Suspicion(f"{show(inside.items)} compares a thing to itself", 45)


def _repeated_terms(before: Items, after: Items) -> Iterator[Suspicion]:
    """Two unlike terms may well turn out to be the same, but one term is seldom spelled out as two equal ones."""
    for term, count in Counter(terms(after)).items() if len(terms(before)) == 1 else ():
        is_value = any(len(factor) > 1 and factor[-1].text == "()" for factor in factors(term[1:]))
        if count == 2 and is_value and size(term) > _LARGE_TERM and len(terms(after)) <= 3:
            yield Suspicion(f"the term {show(term[1:])} stands twice", 45)


def _lost_logarithms(all_terms: list[Items], side: Items) -> Iterator[Suspicion]:
    """A likelihood is not added to a log-likelihood, or to a divergence."""
    if any(_LOGARITHM.search(show(term)) and "exp" not in show(term) for term in all_terms):
        for term in terms(side):
            found = [*_averaged(parse(term[1:]))]
            if found and all(_DENSITY.fullmatch(show(each.items)) for each in found):
                yield Suspicion(f"{show(found[-1].items)} stands among logarithms, and may have lost its own", 45)


def _averaged(node: MathNode) -> Iterator[MathNode]:
    """The factors under any sums, integrals and means, less differentials and weights such as `1/n`."""
    if node.kind == "operator" and node.text in ("∑", "∫", "E"):
        items = node.kids[2].items
        yield from _averaged(parse(items[:-2] if node.text == "∫" else items))
    elif node.kind == "group" or (node.kind == "scripts" and node.kids[0].text == "⟨⟩"):
        yield from _averaged(node.kids[0])
    elif node.kind == "run" and node.kids[-1].kind == "operator" and node.kids[0].text == "frac":
        yield from _averaged(node.kids[-1])
    else:
        yield from map(parse, factors(node.items))


def _changed_terms(before: Items, after: Items) -> Iterator[Suspicion]:
    """A long term that crosses an equation with another sign or coefficient, and that no other can merge with."""
    left, right = terms(before), terms(after)
    changed = [term for term in (*left, *right) if term not in left or term not in right]
    for old, new in product(left, right) if len(left) > 1 and len(right) > 1 else ():
        others = {letter for term in changed if term not in (old, new) for letter in letters(term)}
        if old in changed and new in changed and size(old) >= _LARGE_TERM and letters(old[2:]) - others:
            is_flipped = old[1:] == new[1:]
            is_scaled = old[2:] == new[2:] and any(
                edit.kind == "numeral" and all(edit.swap) and edit.items == new[:2] for edit in edits(old[:2], ())
            )
            if is_flipped or is_scaled:
                yield Suspicion(f"{show(old)} turns into {show(new)}, and no other term accounts for it", 35)
