"""Sums that do not use their variable, and variables that stand outside their sum."""

from __future__ import annotations

from collections.abc import Iterator

from derive.papers.check.slips.concordance import Concordance, are_twins, free_letters, letter_uses
from derive.papers.check.slips.differences import indices_in, letters, members, new_sides
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.math.items import show
from derive.papers.math.syntax import (
    EXTREMES,
    STRETCHED,
    MathNode,
    bare_names,
    free_names,
    mentions_means,
    nodes,
    parse,
)
from derive.papers.prose.facts import PaperStep

_COUNTERS, _INDICES = set("ijkℓ"), set("ijkℓlmnt")


def loose_indices(step: PaperStep, concordance: Concordance) -> Iterator[Suspicion]:
    if any(node.kind == "symbol" and node.text in ("ℙ", "𝔼") for node in nodes(step.node)):
        return  # An unknown macro has lost the brackets, so a sum's term is not whole.
    for number in new_sides(step):
        yield from _idle_binders(number, step)
    if step.node.text == "=" or not EXTREMES & {node.text for node in nodes(step.node)}:
        yield from _escaped_indices(step)
    yield from _unknown_indices(step, concordance)


def _binders(node: MathNode) -> Iterator[tuple[MathNode, str]]:
    """Each sum, product and extreme over one plain variable, with that variable."""
    for each in nodes(node):
        if each.kind == "operator" and each.text in ("∑", "∏", *EXTREMES):
            below = each.kids[0]
            variable = below.kids[0] if below.kind == "relation" and len(below.kids) == 2 else below
            if variable.kind == "symbol" and below.text != "∼":
                yield each, variable.text


def _idle_binders(number: int, step: PaperStep) -> Iterator[Suspicion]:
    """A sum of a constant is common. It is queried if it is endless, or another letter stands in the index's place."""
    side, chain = step.node.kids[number], step.clause.sides
    others = chain[: step.position + number] + chain[step.position + number + 1 :]
    # A letter that another side has free is one that the step is about.
    parameters = set().union(*map(free_letters, others))
    summed = {name for each in chain for binder, name in _binders(parse(each)) if binder.text in "∑∏"}
    for binder, name in _binders(side):
        below, above, body = binder.kids
        if name in bare_names(above) - parameters and above.kind != "relation" and f"{name}(" not in show(above.items):
            yield Suspicion(f"{binder.text} runs over {name}, and its end has {name} too", 50)
        # `t = s + h`, with no end, is a condition on other letters.
        is_condition = below.text == "=" and not above.items and free_names(body) & free_names(below)
        if name in free_names(body) or is_condition or any(node.kind == "raw" for node in nodes(body)):
            continue
        free = free_names(body) - free_names(above) - free_names(below)
        if binder.text in EXTREMES:
            meant = free & {name + "\u0302", name + "⋆"}
        elif name in letters(body.items) or body.text == "∑":
            continue
        else:
            meant = {each for each in free if are_twins(each, name) and each.islower() == name.islower()}
            meant |= (free & {*_COUNTERS, *indices_in(body) & {"t"}, *summed}) - parameters
            meant |= {index for symbol, index in members(body) if (symbol, name) in members(step.node)} & _INDICES
            # The inner sum of a double one may ignore its index, but not one that normalises.
            meant &= free if _is_divisor(binder, side) else free_names(side) | _stretched(side)
        is_endless = show(above.items) == "∞" or (below.text in ("≥", ">") and not above.items)
        if binder.text == "∑" and is_endless and side.kind != "join" and free_names(body):
            yield Suspicion(f"the sum over {name} has no end, and its term has no {name}", 60)
        elif meant:
            yield Suspicion(f"{binder.text} runs over {name}, but its term has {min(meant)} and no {name}", 55)


def _is_divisor(part: MathNode, side: MathNode) -> bool:
    return any(node.text == "frac" and node.kids[1:] == (part,) for node in nodes(side))


def _stretched(side: MathNode) -> set[str]:
    """The variables whose sums were only taken to run on past a plus sign because a later term has them."""
    return {name for binder, name in _binders(side) if binder.kids[2].text == STRETCHED}


def _escaped_indices(step: PaperStep) -> Iterator[Suspicion]:
    """A variable that a sum binds on one side, and that stands free on the other alone. A sum may exceed its term."""
    parts, sign = list(nodes(step.node)), step.node.text
    if any(node.kind in ("raw", "table") for node in parts):
        return
    for inside, outside in [step.node.kids] * (sign in "=≤") + [step.node.kids[::-1]] * (sign in "=≥"):
        # `n E[X_i]` is the custom for variables that have one law.
        if mentions_means(outside) and any(binder.kids[1].items for binder, _ in _binders(inside)):
            continue
        # A sum that names no variable may bind any.
        if any(node.text in (*"∑∏",) and node.kids and not free_names(node.kids[0]) for node in nodes(outside)):
            continue
        sums = [node for node in nodes(inside) if node.kind == "operator" and node.text in "∑∏"]
        summed = {name for binder, name in _binders(inside) if binder in sums and name in letters(binder.kids[2].items)}
        summed |= {min(found) for node in sums if not node.kids[0].items and (found := indices_in(node) & _COUNTERS)}
        ends = set().union(*(free_names(node.kids[1]) for node in sums))
        # As an argument, it may be the same function's own variable.
        scripts = (node.kids[0] for node in nodes(outside) if node.kind in ("_", "^"))
        applied = {use.letter for use in letter_uses(step.node.items) if use.is_applied}
        loose = set().union(*map(bare_names, scripts)) & free_letters(outside.items) - applied - ends
        for name in sorted(summed & loose - (free_names(inside) if all(n.kids[0].items for n in sums) else set())):
            yield Suspicion(f"{name} is summed over on one side, and free on the other", 40)


def _unknown_indices(step: PaperStep, concordance: Concordance) -> Iterator[Suspicion]:
    """An index that stands free nowhere else near, on a symbol that has another one on the left, or all around."""
    side = step.node.kids[1]
    ranges = (node.kids[0].items for node in nodes(side) if node.kind == "operator")
    new = free_letters(side.items).difference(*map(letters, (*step.clause.sides[: step.position + 1], *ranges)))
    before = members(step.node.kids[0])
    for symbol, index in sorted(members(side)):
        if index not in new or concordance.has_near(index, step.clause):
            continue
        is_carried = index.islower() and any(symbol == other and old[:1].isalpha() for other, old in before)
        # A label, as in `A_x + A_y`, comes with its kin.
        is_alone = step.node.text == "=" and sum(symbol == other for other, _ in members(side)) == 1
        usual = concordance.usual_index(symbol, step.clause) if is_alone else None
        if is_carried or (usual and usual != index and usual.islower() == index.islower()):
            yield Suspicion(f"nothing here introduces {index}, and {symbol} has other indices elsewhere", 40)
