"""Tries every rule on a step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from derive.papers.check.slips.binders import loose_indices
from derive.papers.check.slips.concordance import Concordance
from derive.papers.check.slips.misprints import misprints
from derive.papers.check.slips.models import by_arithmetic, wrong_figure
from derive.papers.check.slips.orders import wrong_orders
from derive.papers.check.slips.strays import stray_letters
from derive.papers.check.slips.suspicion import GENERIC_CONSTANT, REVERSED, Mend, Suspicion, relation
from derive.papers.check.slips.tails import turned_events, wrong_moments
from derive.papers.math.syntax import free_names
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep

# Such a formula is meant to hold only of some things.
_STATES_A_PROPERTY = re.compile(r"\b(strong|weak|strict)er (property|condition|assumption|requirement|notion)")


def from_print(step: PaperStep, concordance: Concordance) -> Iterator[Suspicion]:
    """The rules that need no values, and so are quick."""
    if step.node.kind == "relation":
        yield from misprints(step)
        yield from loose_indices(step, concordance)
        yield from stray_letters(step, concordance)
        yield from turned_events(step)


def from_values(step: PaperStep, usage: Usage) -> Suspicion | None:
    """What the text only entertains, or says is approximate, gets no suspicion."""
    is_exact = not step.hedge or (step.node.text == "=" and re.search("prob|^wh?p$|^would$", step.hedge))
    if not is_exact or step.node.kind != "relation" or _STATES_A_PROPERTY.search(step.words):
        return None
    if not free_names(step.node) and any(fact.role in ("suppose", "case") for fact in step.facts):
        return None  # `1 = 2` may be the contradiction that is sought.
    found = by_arithmetic(step, usage) or wrong_figure(step, usage)
    return found or next(chain(wrong_moments(step, usage), wrong_orders(step, usage)), None)


def turned(step: PaperStep) -> tuple[Suspicion, PaperStep] | None:
    """An inequality with the same letters on both sides is suspect if this opposite one, with few facts, is proved."""
    left, right = map(free_names, step.node.kids) if step.node.text in REVERSED else (set(), set())
    is_supposed = any(fact.role in ("suppose", "case") and fact.node.kind == "relation" for fact in step.facts[-2:])
    if not left or left != right or step.hedge or is_supposed or GENERIC_CONSTANT in left:
        return None
    if _STATES_A_PROPERTY.search(step.words):
        return None
    sign = REVERSED[step.node.text]
    mend = Mend(f"{sign} for {step.node.text}", relation(sign, *step.sides))
    properties = tuple(fact for fact in step.facts if fact.node.kind == "property")
    opposite = replace(step, node=mend.node, facts=properties, results=(), names_a_result=False, complete=False)
    return Suspicion("the opposite inequality is proved", 50, mend), opposite


def mended(step: PaperStep, mend: Mend) -> PaperStep:
    if not mend.fact:
        return replace(step, node=mend.node)
    return replace(step, facts=tuple(replace(f, node=mend.node) if f is mend.fact else f for f in step.facts))
