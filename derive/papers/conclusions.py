"""What a theorem concludes, and what its proof may give to that conclusion."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.papers.facts import Fact, Step
from derive.papers.items import Item
from derive.papers.layout import Clause
from derive.papers.syntax import EMPTY, Node, free_names, mentions_means, parse


def with_chance(event: Node, domains: Sequence[Node], chance: Clause) -> Node:
    """Reads "with probability at least p, for all j, A" as `P(for all j, A) >= p`. `chance` is `>= p`."""
    for domain in reversed(domains):
        event = Node(
            "quantifier", "∀", (domain, event), (Item("sign", "∀"), *domain.items, Item("sign", ","), *event.items)
        )
    inside = Node("group", "()", (event,), (Item("group", "()", (event.items,)),))
    probability = Node("operator", "P", (EMPTY, EMPTY, inside), (Item("letter", "ℙ"), *inside.items))
    return Node("relation", chance.relations[0].text, (probability, parse(chance.sides[1])))


def from_proof(conclusion: Step, facts: Iterable[Fact]) -> Iterator[Fact]:
    """What a proof supposes is no hypothesis of its theorem, so all that comes after holds only provided it does."""
    stated = free_names(conclusion.node).union(*(each.names for each in conclusion.facts))
    known = [each.node for each in conclusion.facts]
    supposed: list[Fact] = []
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
            yield replace(fact, provided=(*supposed, *fact.provided), sure=sure)


def _narrows(fact: Fact, stated: set[str]) -> bool:
    if fact.comment:
        return False
    if fact.kind == "definition":
        return free_names(fact.node.kids[fact.node.text == "≕"]) - set(fact.parameters) <= stated
    if fact.role == "name":
        return fact.names <= stated
    return fact.role in ("suppose", "case", "each", "event")
