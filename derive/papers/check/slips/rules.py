"""Tries every rule on a step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.papers.check.slips.arithmetic import by_arithmetic, wrong_figure
from derive.papers.check.slips.concordance import Concordance
from derive.papers.check.slips.misprints import misprints
from derive.papers.check.slips.strays import stray_letters
from derive.papers.check.slips.suspicion import Mend, Suspicion
from derive.papers.check.slips.tails import turned_events
from derive.papers.math.syntax import free_names
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep


def from_print(step: PaperStep, concordance: Concordance) -> Iterator[Suspicion]:
    """The rules that need no values, and so are quick."""
    if step.node.kind == "relation":
        yield from misprints(step)
        yield from stray_letters(step, concordance)
        yield from turned_events(step)


def from_values(step: PaperStep, usage: Usage) -> Suspicion | None:
    """What the text only entertains, or says is approximate, gets no suspicion."""
    is_exact = not step.hedge or (step.node.text == "=" and re.search("prob|^wh?p$", step.hedge))
    if not is_exact or step.node.kind != "relation":
        return None
    if not free_names(step.node) and any(fact.role in ("suppose", "case") for fact in step.facts):
        return None  # `1 = 2` may be the contradiction that is sought.
    return by_arithmetic(step, usage) or wrong_figure(step, usage)


def mended(step: PaperStep, mend: Mend) -> PaperStep:
    if not mend.fact:
        return replace(step, node=mend.node)
    return replace(step, facts=tuple(replace(f, node=mend.node) if f is mend.fact else f for f in step.facts))
