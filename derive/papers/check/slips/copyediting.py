"""What a copy editor would query, from a formula's letters alone."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from derive.papers.check.slips.edits import edits
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.math.items import Item, Items, show, walk
from derive.papers.math.syntax import EXTREMES, STRETCHED, MathNode, free_names, mentions_means, nodes, parse
from derive.papers.prose.facts import PaperStep

_LARGE_TERM = 8


def by_letters(step: PaperStep) -> Iterator[Suspicion]:
    # A side in the middle of a chain is queried once, at the link that brings it in.
    for side in step.node.kids[bool(step.position) :]:
        yield from _idle_indices(side, step)
        yield from _repeated_term(side)
        yield from _wrong_case(side, step)
    yield from _turned_events(step)
    if step.node.text == "=":
        yield from _escaped_indices(step)
        yield from _changed_terms(step)


def _binders(node: MathNode) -> Iterator[tuple[MathNode, str]]:
    """Each sum, product and extreme over one plain variable, with that variable."""
    for each in nodes(node):
        if each.kind == "operator" and each.text in ("∑", "∏", *EXTREMES):
            below = each.kids[0]
            variable = below.kids[0] if below.kind == "relation" and len(below.kids) == 2 else below
            if variable.kind == "symbol":
                yield each, variable.text


def _idle_indices(side: MathNode, step: PaperStep) -> Iterator[Suspicion]:
    """A sum of a constant is common. It is queried if it is endless, or another letter stands in the index's place."""
    summed = {name for each in step.clause.sides for binder, name in _binders(parse(each)) if binder.text == "∑"}
    is_stretched = any(node.text == STRETCHED for node in nodes(side))
    for binder, name in _binders(side):
        below, above, body = binder.kids
        free, letters = free_names(body), _letters(body.items)
        if name in free or any(node.kind == "raw" for node in nodes(body)) or (binder.text == "∑" and name in letters):
            continue
        free &= free if is_stretched else free_names(side)
        is_endless = show(above.items) == "∞" or (below.text in ("≥", ">") and not above.items)
        if binder.text == "∑" and is_endless:
            yield Suspicion(f"the sum over {name} has no end, and its term has no {name}", 60)
        elif twins := sorted(
            free & (summed | {name.swapcase()} & {index for _, index in _members(body)})
            if binder.text in "∑∏"
            else {each for each in free if each[0] == name}
        ):
            yield Suspicion(f"{binder.text} runs over {name}, but its term has {twins[0]} and no {name}", 55)


def _repeated_term(side: MathNode) -> Iterator[Suspicion]:
    """A side that is `p(0) + p(0)`, or holds `|x - x|`, was copied, and its second half not changed."""
    for inside in (node.kids[0] for node in nodes(side) if node.text in ("‖‖", "||") and node.kids):
        if inside.kind == "sum" and inside.text == "+-" and inside.kids[0].items == inside.kids[1].items:
            yield Suspicion(f"{show(inside.items)} is a distance from a thing to itself", 45)
    if side.kind == "sum" and side.text == "++" and side.kids[0].items == side.kids[1].items:
        items = side.kids[0].items
        if items[0].kind in ("letter", "name") and any(item.kind == "number" for item in walk(items)):
            yield Suspicion(f"the term {show(items)} stands twice", 45)


def _turned_events(step: PaperStep) -> Iterator[Suspicion]:
    """An event that turns into its complement, where no probability is subtracted."""

    def events(side: MathNode) -> set[tuple[tuple[MathNode, ...], bool]]:
        chances = (node.kids[2] for node in nodes(side) if node.kind == "operator" and node.text == "P")
        found = (node for chance in chances for node in nodes(chance) if node.kind == "relation")
        return {(node.kids, node.text in "≤<") for node in found if node.text in (*"≤<≥>",)}

    if not any(node.kind == "sum" and "-" in node.text and mentions_means(node) for node in nodes(step.node)):
        left, right = map(events, step.node.kids)
        for operands, is_below in left - right:
            if (operands, not is_below) in right - left and all(map(free_names, operands)):
                yield Suspicion(f"the event about {show(operands[0].items)} turns into its opposite", 40)


def _members(node: MathNode) -> set[tuple[str, str]]:
    """Each subscripted symbol, with its subscript."""
    return {
        (each.kids[0].text, each.kids[1].text)
        for each in nodes(node)
        if each.kind == "scripts" and each.kids[0].kind == "symbol" and each.kids[1].kind == "_"
    }


def _wrong_case(side: MathNode, step: PaperStep) -> Iterator[Suspicion]:
    """The mean of `x_i`, where the facts know only `X_i`."""
    known = [fact.node for fact in (*step.facts, *step.ignored)]
    names = {name for node in known for name in free_names(node)}
    for mean in (node for node in nodes(side) if node.kind == "operator" and node.text in ("E", "Var")):
        if any(name.isupper() for name in free_names(mean.kids[2])):
            continue
        for name, index in sorted(_members(mean.kids[2])):
            if name not in names and any((name.upper(), index) in _members(node) for node in known):
                yield Suspicion(f"nothing before it mentions {name}, and {name.upper()} may be meant", 40)


def _escaped_indices(step: PaperStep) -> Iterator[Suspicion]:
    """An index that a sum binds on one side, and that stands free on the other side alone."""
    for inside, outside in (step.node.kids, step.node.kids[::-1]):
        summed = {name for binder, name in _binders(inside) if binder.text in "∑∏" and binder.kids[1].items}
        if sum(node.text in ("∑", "∏") for node in nodes(outside)) > sum(1 for _ in _binders(outside)):
            continue
        free = free_names(outside) & {index for _, index in _members(outside)}
        if not any(
            node.kind in ("raw", "table") or (node.kind == "_" and node.kids[0].kind == "relation")
            for node in nodes(step.node)
        ):
            for name in sorted(summed & free - free_names(inside)):
                yield Suspicion(f"{name} is summed over on one side, and free on the other", 40)


def _terms(side: MathNode) -> list[Items]:
    pairs = zip(side.text, side.kids, strict=True) if side.kind == "sum" else [("+", side)]
    return [(Item("sign", sign), *term.items) for sign, term in pairs]


def _letters(items: Items) -> set[str]:
    return {item.text for item in walk(items) if item.kind == "letter"}


def _changed_terms(step: PaperStep) -> Iterator[Suspicion]:
    """A long term that crosses an equation with another sign or coefficient, and that no other can merge with."""
    left, right = map(_terms, step.node.kids)
    changed = [term for term in (*left, *right) if term not in left or term not in right]
    for old, new in product(left, right) if len(left) > 1 and len(right) > 1 else ():
        others = {letter for term in changed if term not in (old, new) for letter in _letters(term)}
        if (
            old in changed
            and new in changed
            and sum(1 for _ in walk(old)) >= _LARGE_TERM
            and _letters(old[2:]) - others
        ):
            is_flipped = old[1:] == new[1:]
            is_scaled = old[2:] == new[2:] and any(
                edit.kind == "numeral" and all(edit.swap) and edit.items == new[:2] for edit in edits(old[:2], ())
            )
            if is_flipped or is_scaled:
                yield Suspicion(f"{show(old)} turns into {show(new)}, and no other term accounts for it", 35)
