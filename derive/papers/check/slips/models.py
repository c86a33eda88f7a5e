"""Compares a step's sides in the simplest model, and then in each finer one that bears on it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from derive.papers.check.slips.arithmetic import SideJudge
from derive.papers.check.slips.comparison import DIRECTIONS, SideComparison
from derive.papers.check.slips.concordance import OF_REALS
from derive.papers.check.slips.differences import indices_in, size
from derive.papers.check.slips.edits import atoms_in
from derive.papers.check.slips.inequalities import near_misses
from derive.papers.check.slips.patterns import patterns
from derive.papers.check.slips.shapes import drawn_from
from derive.papers.check.slips.sketches import COVARIANCES, NO_VALUE, Sketcher
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.check.slips.tails import wrong_tails
from derive.papers.check.slips.trials import Exhausted
from derive.papers.math.atoms import atom_of, is_transposed, letter_of, listed
from derive.papers.math.chance import signs_of_chance
from derive.papers.math.items import UNSURE, Items, Unread, show, walk
from derive.papers.math.syntax import MathNode, free_names, inside_of, nodes
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep

MAX_ITEMS = 260
# Complex numbers, differentials and limits from the left have no place in the model.
# `1/2n` has two readings.
_OUTSIDE_MODEL = re.compile(r"e\^\{?-?[0-9πi]*i(?![_/}])|exp \(-?[0-9π]*i|^d[a-zα-ω] =|\^-\}|[0-9]/[0-9]+ ?[^\W\d]")
# `d(u, v)` is a distance and `d(i)` a degree.
_DIFFERENTIAL = re.compile(r"(^|\s)d [^\W\d]|(^|[(\[\s])d([A-Z]|\([^,)]*[ ⟨+])|\(d[a-z]\)")
_DENSITY = re.compile(r"([pqπ](_\S+?)?\(\w|[PQ]\([a-z])( ∣|\))")
_ENDLESS = re.compile(r"∞|lim |∑_\{\w ≥|(inf|sup|min|max) _(\w|\{\w ([>≥] 0|∈ ℝ)\})")


def by_arithmetic(step: PaperStep, usage: Usage) -> Suspicion | None:
    items = step.node.items
    text = show(items)
    has_differentials = _DIFFERENTIAL.search(text) and not re.search(r"∫|frac\(d[^(]", text)
    if step.node.text not in DIRECTIONS or size(items) > MAX_ITEMS or _OUTSIDE_MODEL.search(text) or has_differentials:
        return None

    left, right = (_orders(side) for side in step.sides)
    unsure = {frozenset(item for item in walk(side) if item.text == UNSURE) for side in step.sides}
    if len(unsure) > 1 or left != right or (left and DIRECTIONS[step.node.text]) or "const" in text:
        return None
    is_real = DIRECTIONS[step.node.text] or "frac" in text or OF_REALS.search(text)
    if _is_imaginary(step) or (usage.is_about("algebra", step.clause.region) and not is_real):
        return None
    sketcher = partial(Sketcher, usage, step)
    try:
        first = SideJudge(step, sketcher())
    except Unread:
        return None
    found = first.suspicion() or next(wrong_tails(SideComparison(step, first.sketcher)), None)
    if not (found or first.is_settled or first.is_true):
        found = next(near_misses(SideComparison(step, first.sketcher)), None)
    if not found and first.loses_a_mean():
        found = SideJudge(step, sketcher(random=_random_letters(step.node))).suspicion()
    for model in () if found or first.is_settled else _finer_models(step, text, first.sketcher):
        judge = SideJudge(step, sketcher(**model))
        if (found := judge.suspicion()) or judge.is_settled:
            break
    formulas = step.node, *(fact.node for fact in step.facts)
    if found and any(item.text == "log" for node in formulas for item in walk(node.items)):
        bases = (2, 10) if "ln 10" in text else (2,)
        return None if any(SideJudge(step, sketcher(log_base=base)).holds() for base in bases) else found
    return found


def _orders(side: Items) -> list[str]:
    """The `O(...)` and its kin. Those that an equation only copies are unknowns like any other."""
    return sorted(show(atom) for atom in atoms_in(side) if letter_of(atom[0].text) in "OoΘ" and atom[-1].text == "()")


def _is_imaginary(step: PaperStep) -> bool:
    """Whether `i` is a factor, and indexes nothing here."""
    is_factor = any(kid.text == "i" for node in nodes(step.node) if node.kind == "run" for kid in node.kids)
    return is_factor and "i" in free_names(step.node) - indices_in(step.node)


def _finer_models(step: PaperStep, text: str, first: Sketcher) -> Iterator[dict[str, Any]]:
    """Each gives a meaning to something that the first model leaves unknown."""
    is_equation = not DIRECTIONS[step.node.text]
    if _ENDLESS.search(text):
        yield {"endless": True}
    if is_equation and re.search(r"∇|′\(", text):
        yield {"slopes": True}
    if is_equation and re.search(r"[∣∪]|[I𝕀][(\[][^()]*[;:]", text):
        yield {"laws": True}
    names = {node.text for node in nodes(step.node)}
    if is_equation and ({"E", "Var"} <= names or names.intersection(COVARIANCES)):
        yield {"random": _random_letters(step.node)}
    is_weighed = names & {*"∑∫"} and (_DENSITY.search(text) or any(map(drawn_from, nodes(step.node))))
    if is_equation and (is_weighed or ("KL" in text and _DENSITY.search(text))):
        yield {"weighed": True}
        yield from [{"weighed": True, "laws": True}] * ("∣" in text)
    if is_equation and first.meets_a_custom:
        yield {"customs": True}
    if vectors := _vectors_by_entries(step):
        yield {"vectors": vectors}
    yield from ({"pattern": each} for each in patterns(step))


def wrong_figure(step: PaperStep, usage: Usage) -> Suspicion | None:
    """A rounded figure that is off by more than its rounding, whatever the base of its logarithms."""
    left, right = step.node.kids
    is_rounded = step.node.text == "≈" or (step.node.text == "=" and "." in right.text)
    is_rounded &= not re.search(r"illion|thousand|per ?cent", step.words)
    if not is_rounded or right.kind != "number" or left.kind == "number" or free_names(left) - {"π"}:
        return None
    with suppress(Unread, Exhausted, *NO_VALUE):
        comparisons = (SideComparison(step, Sketcher(usage, step, base)) for base in (math.e, 2, 10))
        trials = [(each.left, each.trial(())) for each in comparisons]
        values = [side(trial, {}) for side, trial in trials]
        whole, _, decimals = right.text.partition(".")
        unit = 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0")))
        if not set(trials[0][1].met) - {("π", ())} and all(
            abs(value - float(right.text)) > max(1.5 * unit, 0.02 * abs(value)) for value in values
        ):
            return Suspicion(f"the left side is {values[0]:.4g}", 70)
    return None


def holds_for_numbers(step: PaperStep, usage: Usage) -> bool:
    with suppress(Unread, Exhausted):
        return bool((look := SideComparison(step, Sketcher(usage, step)).look(())) and look.is_tight)
    return False


def has_alibi(step: PaperStep, usage: Usage) -> bool:
    """Whether it holds for values that a name alone may imply, as "the hat matrix" does."""
    with suppress(Unread, Exhausted):
        judge = SideJudge(step, Sketcher(usage, step))
        return bool(
            (look := judge.look(())) and not look.is_tight and len(look.unknowns) > 1 and judge.is_special(look)
        )
    return False


def _vectors_by_entries(step: PaperStep) -> frozenset[str]:
    """The letters that have an index under a sum, and are also transposed or measured whole."""
    formulas = step.node, *(fact.node for fact in step.facts[-3:])
    scripted = [node for formula in formulas for node in nodes(formula) if node.kind == "scripts"]
    whole = {node.kids[0].text for node in scripted if node.kids[1].text in ("T", "⊤") and node.kids[1].kind == "^"}
    whole |= {node.kids[0].kids[0].text for node in scripted if node.kids[0].text == "‖‖"}
    # An inner product has a second factor.
    runs = (pairwise(node.kids) for node in nodes(step.node) if node.kind == "run")
    whole |= {second.text for pairs in runs for first, second in pairs if is_transposed(first)}
    whole |= {each.text for node in nodes(step.node) if node.text == "⟨⟩" for each in listed(node.kids[0])}
    summed = (inner for node in nodes(step.node) if node.text == "∑" for inner in nodes(node))
    return frozenset(whole & {node.kids[0].text for node in summed if node in scripted and node.kids[1].kind == "_"})


def _random_letters(formula: MathNode) -> frozenset[str]:
    """Those that have a mean or a variance to themselves, as in `E[X]`."""
    found = (
        name for node in nodes(formula) if node.text == "E" for name, kind in signs_of_chance(node) if kind == "random"
    )
    spreads = (node for node in nodes(formula) if node.text == "Var" or show(node.items[:1]) in COVARIANCES)
    parts = (part for node in spreads if node.kids for part in listed(inside_of(node.kids[-1])))
    return frozenset(found).union(atom.name for part in parts if (atom := atom_of(part)))
