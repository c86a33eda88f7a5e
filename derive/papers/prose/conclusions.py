"""What a theorem concludes, and what its proof may give to that conclusion."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.papers.math.items import Item
from derive.papers.math.layout import MathClause
from derive.papers.math.syntax import EMPTY, MathNode, free_names, mentions_means, parse
from derive.papers.prose.facts import PaperFact, PaperStep


def with_chance(event: MathNode, domains: Sequence[MathNode], chance: MathClause) -> MathNode:
    """Reads "with probability at least p, for all j, A" as `P(for all j, A) >= p`. `chance` is `>= p`."""
    for domain in reversed(domains):
        event = MathNode(
            "quantifier", "∀", (domain, event), (Item("sign", "∀"), *domain.items, Item("sign", ","), *event.items)
        )
    inside = MathNode("group", "()", (event,), (Item("group", "()", (event.items,)),))
    probability = MathNode("operator", "P", (EMPTY, EMPTY, inside), (Item("letter", "ℙ"), *inside.items))
    return MathNode("relation", chance.relations[0].text, (probability, parse(chance.sides[1])))


def from_proof(conclusion: PaperStep, facts: Iterable[PaperFact], shadowed: Sequence[PaperFact]) -> Iterator[PaperFact]:
    """What a proof supposes is no hypothesis of its theorem, so all that comes after holds only provided it does."""
    stated = free_names(conclusion.node).union(*(each.names for each in conclusion.facts))
    known = [each.node for each in conclusion.facts]
    supposed: list[PaperFact] = []
    shadowed = [each for each in shadowed if each.node not in known and _narrows(each, stated)]
    for fact in facts:
        if fact.node not in known and _narrows(fact, stated):
            supposed.append(fact)
        elif fact.kind in ("hypothesis", "definition"):
            yield fact
        elif mentions_means(fact.node) and any(each.sure for each in supposed):
            # That X <= 1 at every outcome gives E(X) <= 1, but not outcome by outcome.
            return
        else:
            sure = fact.sure or mentions_means(conclusion.node)
            earlier = [each for each in shadowed if each.names & fact.names]
            yield replace(fact, provided=(*earlier, *supposed, *fact.provided), sure=sure)


def _narrows(fact: PaperFact, stated: set[str]) -> bool:
    if fact.comment:
        return False
    if fact.kind == "definition":
        return free_names(fact.node.kids[fact.node.text == "≕"]) - set(fact.parameters) <= stated
    if fact.role == "name":
        return fact.names <= stated
    return fact.role in ("suppose", "case", "each", "event")
