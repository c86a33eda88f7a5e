"""What a theorem concludes, and what its proof may give to that conclusion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from derive.papers.math.atoms import atom_of, subjects
from derive.papers.math.items import Item
from derive.papers.math.layout import MathClause
from derive.papers.math.syntax import EMPTY, MathNode, bound_names, free_names, mentions_means, nodes, parse
from derive.papers.prose.facts import PaperFact, PaperStep
from derive.papers.prose.roles import is_hedged_by_chance, states_a_chance
from derive.papers.prose.wording import ALWAYS


def with_chance(event: MathNode, domains: Sequence[MathNode], chance: MathClause) -> MathNode:
    """Reads "with probability at least p, for all j, A" as `P(for all j, A) >= p`. `chance` is `>= p`."""
    for domain in reversed(domains):
        event = MathNode(
            "quantifier", "∀", (domain, event), (Item("sign", "∀"), *domain.items, Item("sign", ","), *event.items)
        )
    inside = MathNode("group", "()", (event,), (Item("group", "()", (event.items,)),))
    probability = MathNode("operator", "P", (EMPTY, EMPTY, inside), (Item("letter", "ℙ"), *inside.items))
    return MathNode("relation", chance.relations[0].text, (probability, parse(chance.sides[1])))


def reaches(fact: PaperFact, words: str) -> bool:
    """What holds on an event does not hold always, and what is only likely has no probability that a step can state."""
    if fact.sure or not fact.step:
        return True
    is_vague = is_likely(fact) and not states_a_chance(fact.step.words)
    return not ALWAYS.search(words) and not (is_vague and states_a_chance(words))


def from_proof(
    conclusion: PaperStep,
    facts: Iterable[PaperFact],
    shadowed: Sequence[PaperFact],
    arbitrary: Callable[[PaperFact], bool],
) -> Iterator[PaperFact]:
    """What a proof supposes is no hypothesis of its theorem, so all that comes after holds only provided it does."""
    stated = free_names(conclusion.node).union(*(each.names for each in conclusion.facts))
    known = [each.node for each in conclusion.facts]
    supposed: list[PaperFact] = []
    shadowed = [each for each in shadowed if each.node not in known and _narrows(each, stated)]
    described = set().union(*(each.names for each in conclusion.facts))
    for fact in facts:
        # A function that nothing has been said of is the one that the proof defines.
        heads = {atom.name for atom in subjects(fact.node.kids[0])} if fact.parameters else set()
        is_notation = fact.parameters and not heads & described and not arbitrary(fact)
        if fact.node not in known and _narrows(fact, stated) and not is_notation:
            supposed.append(fact)
        elif fact.kind in ("hypothesis", "definition"):
            yield fact
        elif mentions_means(fact.node) and any(each.sure for each in supposed):
            # That X <= 1 at every outcome gives E(X) <= 1, but not outcome by outcome.
            return
        elif is_likely(fact) and (not conclusion.hedge or states_a_chance(conclusion.words)):
            # All that follows may rest on it.
            return
        else:
            sure = fact.sure or mentions_means(conclusion.node)
            earlier = [each for each in shadowed if each.names & fact.names]
            yield replace(fact, provided=(*earlier, *supposed, *fact.provided), sure=sure)


def as_result(conclusion: PaperStep, premises: Sequence[PaperFact], particular: set[str]) -> PaperFact:
    """A conclusion for later use. It holds for all values of its arguments and indices, but for particular ones."""
    applied = (
        node.kids[1:] for node in nodes(conclusion.node) if node.kind in ("run", "scripts") and atom_of(node.kids[0])
    )
    names = {name for kids in applied for kid in kids[:1] for name in free_names(kid)} & free_names(conclusion.node)
    names |= {name for fact in premises if fact.role == "each" for name in bound_names(fact.node)}
    outer = set().union(*(fact.names for fact in conclusion.facts if fact not in premises and not fact.parameters))
    general = sorted(name for name in names - outer - particular if len(name) == 1)
    provided = tuple(fact for fact in premises if fact.kind in ("hypothesis", "definition"))
    return replace(conclusion.as_fact([]), provided=provided, general=tuple(general))


def is_likely(fact: PaperFact) -> bool:
    """It was asserted with some probability that its formula does not show."""
    return bool(fact.step and not fact.sure and is_hedged_by_chance(fact.step.hedge))


def _narrows(fact: PaperFact, stated: set[str]) -> bool:
    if fact.comment:
        return False
    if fact.kind == "definition":
        return free_names(fact.node.kids[fact.node.text == "≕"]) - set(fact.parameters) <= stated
    if fact.role == "name":
        return fact.names <= stated
    return fact.role in ("suppose", "case", "each", "event")
