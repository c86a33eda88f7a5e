"""Bounds on probabilities that run the wrong way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.papers.check.slips.comparison import APART, CLOSE, DIRECTIONS, SideComparison, gap_at
from derive.papers.check.slips.differences import MINUS, indices_in
from derive.papers.check.slips.edits import edits, replaced
from derive.papers.check.slips.sketches import NO_VALUE, Sketch, Sketcher
from derive.papers.check.slips.suspicion import Mend, Suspicion, relation
from derive.papers.check.slips.trials import MAX_WORK, Exhausted
from derive.papers.math.atoms import subjects
from derive.papers.math.items import Item, show
from derive.papers.math.syntax import BINDERS, MathNode, free_names, inside_of, mentions_means, nodes, parse
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep

_THRESHOLDS = (0.02, 0.1, 0.3, 0.7, 1.5, 4.0)
_NEARLY_TIGHT = 0.3


def events_in(side: MathNode) -> Iterator[MathNode]:
    for chance in (node.kids[2] for node in nodes(side) if node.kind == "operator" and node.text == "P"):
        yield from (node for node in nodes(chance) if node.kind == "relation" and node.text in (*"≤<≥>",))


def turned_events(step: PaperStep) -> Iterator[Suspicion]:
    """An event that turns into its complement, where no probability is subtracted."""
    # By itself, `P(X < a) = P(X > a)` says that the law is symmetric.
    is_claim = len(step.clause.relations) == 1 and all(kid.text == "P" for kid in step.node.kids)
    if is_claim or any(node.kind == "sum" and "-" in node.text and mentions_means(node) for node in nodes(step.node)):
        return
    left, right = ({(event.kids, event.text in "≤<") for event in events_in(side)} for side in step.node.kids)
    for operands, is_below in left - right:
        if (operands, not is_below) in right - left and all(map(free_names, operands)):
            yield Suspicion(f"the event about {show(operands[0].items)} turns into its opposite", 40)


def wrong_tails(comparison: SideComparison) -> Iterator[Suspicion]:
    """The right side, as a bound on the probability that its chain starts with."""
    step = comparison.step
    chance, bound = parse(step.clause.sides[0]), step.node.kids[1]
    ways = {DIRECTIONS.get(sign.text) for sign in step.clause.relations[: step.position + 1]} - {0}
    if (chance.kind, chance.text) != ("operator", "P") or ways not in ({1}, {-1}) or mentions_means(bound):
        return
    exponent = _exponent(bound) if ways == {1} else None
    if exponent and exponent.kind != "sum" and not any(node.text in ("log", "ln") for node in nodes(exponent)):
        values = _values(comparison, comparison.sketcher.sketch(exponent), {})
        if values and min(values) > 0 and len(free_names(exponent)) > 1:
            reason = "the bound on the probability is above 1: its exponent may have lost a minus"
            yield Suspicion(reason, 50, outlasts_proof=True)
    event = chance.kids[2].kids[0] if chance.kids[2].kind == "group" else chance.kids[2]
    if event.kind != "relation" or event.text not in (*"≤<≥>",) or event.kids[1].kind != "symbol":
        return
    name = event.kids[1].text
    if name in free_names(bound) - free_names(event.kids[0]) and (rows := _profiles(comparison, name)):
        is_below = event.text in "≤<"
        falls = all(first >= second and row[0] > row[-1] for row in rows for first, second in pairwise(row))
        # `P(X > ε) < ε` is how convergence is put.
        rises = all(first <= second and row[1] > 6 * row[0] >= 0 for row in rows for first, second in pairwise(row))
        if (falls and is_below) or (rises and not is_below and ways == {1}):
            moves = "grows", "shrinks"
            yield Suspicion(f"as {name} grows, the event {moves[not is_below]}, but its bound {moves[is_below]}", 45)


def wrong_moments(step: PaperStep, usage: Usage) -> Iterator[Suspicion]:
    """A bound on a tail by moments of the same variables holds for every law, as Markov's and Chebyshev's do."""
    written, step = step, _centred(_named(step))
    chance, bound = step.node.kids
    means = [node for node in nodes(bound) if node.kind == "operator" and node.text in ("E", "Var")]
    random = frozenset(name for mean in means for name in free_names(mean) & free_names(chance) if name[0].isupper())
    is_plain = not any(node.kind == "such" or node.text in BINDERS for node in nodes(step.node))
    is_plain &= not random & indices_in(step.node)
    if (
        step.node.text not in "≤<"
        or (chance.kind, chance.text) != ("operator", "P")
        or len(random) != 1
        or not is_plain
    ):
        return
    if not random <= free_names(chance) <= free_names(bound) or any(events_in(bound)) or not any(events_in(chance)):
        return
    comparison = SideComparison(step, Sketcher(usage, step, random=random))
    trials = [comparison.trial((), seed, "positive") for seed in range(150)]

    def least_gap(right: Sketch) -> float:
        comparison.effort.left, least = MAX_WORK, 1.0
        for trial in trials:
            if (least := min(least, gap_at(comparison.left, right, trial) or 1)) < -APART:
                break
        return least

    for edit in edits(step.sides[1], ()) if least_gap(comparison.right) < -APART else ():
        if -CLOSE < least_gap(comparison.sketcher.sketch(parse(edit.items))) < _NEARLY_TIGHT:
            is_as_written = step.sides[1] == written.sides[1]
            mend = Mend(edit.words, relation(step.node.text, written.sides[0], edit.items)) if is_as_written else None
            yield Suspicion(f"a law on two values breaks it, and would not with {edit.words}", 50, mend)


def _named(step: PaperStep) -> PaperStep:
    """With one letter for a variable that has scripts or arguments."""
    spreads = [node for node in nodes(step.node.kids[1]) if node.kind == "operator" and node.text == "Var"]
    if len(spreads) != 1 or not subjects(variable := inside_of(spreads[0].kids[2])) or len(variable.items) == 1:
        return step
    sides = (replaced(side, variable.items, variable.items[:1]) for side in step.sides)
    return replace(step, node=relation(step.node.text, *sides))


def _centred(step: PaperStep) -> PaperStep:
    """In a bound by `Var(X)`, what is taken from `X` stands for its mean."""
    chance, bound = step.node.kids
    varying = [inside_of(node.kids[2]) for node in nodes(bound) if node.kind == "operator" and node.text == "Var"]
    for gap in (node.kids[0] for node in nodes(chance) if node.text == "||" and node.kids):
        if gap.text == "+-" and gap.kids[0] in varying and not mentions_means(gap):
            items = gap.kids[0].items
            centred = (*items, MINUS, Item("letter", "𝔼"), Item("group", "[]", (items,)))
            return replace(step, node=relation(step.node.text, replaced(chance.items, gap.items, centred), bound.items))
    return step


def _exponent(bound: MathNode) -> MathNode | None:
    """The `x` of `e^x` or `2 M exp(x)`."""
    while bound.kind in ("run", "product") and "/" not in bound.text:
        if any(node.text in ("exp", "e", "frac", "-", "-1") for kid in bound.kids[:-1] for node in nodes(kid)):
            return None
        bound = bound.kids[-1]
    if bound.kind == "scripts" and bound.kids[0].text == "e" and bound.kids[1].kind == "^":
        return bound.kids[1].kids[0]
    return inside_of(bound.kids[2]) if bound.kind == "operator" and bound.text == "exp" else None


def _values(comparison: SideComparison, sketch: Sketch, bound: dict[str, float]) -> list[float]:
    try:
        return [sketch(comparison.trial((), seed), bound) for seed in range(12)]
    except (*NO_VALUE, Exhausted):
        return []


def _profiles(comparison: SideComparison, name: str) -> list[tuple[float, ...]]:
    """The bound at growing values of the threshold, for each of several values of the other letters."""
    return list(zip(*(_values(comparison, comparison.right, {name: at}) for at in _THRESHOLDS), strict=False))
