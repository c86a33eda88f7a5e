"""Tries every rule on a step."""

from __future__ import annotations

from dataclasses import replace

from derive.papers.check.slips.arithmetic import by_arithmetic
from derive.papers.check.slips.copyediting import by_letters
from derive.papers.check.slips.suspicion import Mend, Suspicion
from derive.papers.math.syntax import free_names
from derive.papers.math.usage import Usage
from derive.papers.prose.facts import PaperStep


def suspicion_of(step: PaperStep, usage: Usage) -> Suspicion | None:
    """The gravest suspicion. What the text only entertains, or says is approximate, gets none."""
    if step.hedge or step.node.kind != "relation":
        return None
    if not free_names(step.node) and any(fact.role in ("suppose", "case") for fact in step.facts):
        return None  # `1 = 2` may be the contradiction that is sought.
    found = [*filter(None, [by_arithmetic(step, usage)]), *by_letters(step)]
    return max(found, key=lambda each: each.weight, default=None)


def mended(step: PaperStep, mend: Mend) -> PaperStep:
    if not mend.fact:
        return replace(step, node=mend.node)
    return replace(step, facts=tuple(replace(f, node=mend.node) if f is mend.fact else f for f in step.facts))
