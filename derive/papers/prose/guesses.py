"""Facts at other values than they were written for. That is a guess, and so each counts as unproved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.papers.math.atoms import atom_of, letter_of
from derive.papers.math.items import Item, show
from derive.papers.math.symbols import INDEX_LETTERS
from derive.papers.math.syntax import BINDERS, EMPTY, MathNode, bare_names, bound_names, free_names, nodes, parse
from derive.papers.prose import wording
from derive.papers.prose.facts import SENTENCE, PaperFact, PaperStep, definition_of, is_slope

# The property is a reason, and not what the step establishes.
_APPEAL = (
    r"(?:\b(?:by|from|using|uses?|used|applying|due to|is|and)|<aside>(?: \()?) (?:the )?(?:definition of )?(?:◦ )?"
)
_APPEALS = {
    r"convexity(?! of)": ("convex", ""),
    r"strong convexity(?! of)": ("strongly convex", "μασm"),
    r"smoothness(?! of)": ("smooth", "Lβ"),
}


def for_every_index(step: PaperStep) -> Iterator[PaperFact]:
    """A fact about `X_i` is often meant for every `i`, as a sum over `i` needs it."""
    bound = _bound_in(step.node)
    joined = {link for fact in step.facts for link in fact.links}
    for fact in (each for each in step.facts if each not in joined or each in step.cited):
        names = sorted(fact.names & bound)
        is_index = all(name in INDEX_LETTERS or name not in bare_names(fact.node) for name in names)
        is_range = any(side.kind == "symbol" and side.text in bound for side in fact.node.kids)
        is_local = fact.until == SENTENCE or fact.provided or fact.singled & bound
        if names and is_index and not is_range and not fact.defines and not is_local:
            over = (*(MathNode("symbol", name) for name in names), *fact.over)
            yield replace(fact, over=over, kind="stated", step=None, links=())


def at_other_values(step: PaperStep) -> Iterator[PaperFact]:
    """What was shown of an arbitrary `x` holds of any that meets what was said of `x`, if the text applies it again."""
    facts = [fact for fact in step.facts if fact.arbitrary and not fact.over and fact.sure and not fact.general]
    earlier = [fact for fact in facts if not (fact.step and fact.step.clause is step.clause)]
    last = [fact for fact in earlier if fact.region == earlier[-1].region and wording.APPLIES_AGAIN.search(step.words)]
    for fact in {fact.node: fact for fact in earlier if fact in step.cited or fact in last}.values():
        said = [each for each in step.facts[: step.facts.index(fact)] if each.kind != "step" or each.role == "choice"]
        about = [each for each in said if (each.names - {*each.general, *each.arbitrary}) & set(fact.arbitrary)]
        provided = tuple(dict.fromkeys((*about, *fact.provided)))
        yield replace(fact, kind="stated", step=None, links=(), general=fact.arbitrary, provided=provided)


def differentiated(step: PaperStep) -> list[PaperFact]:
    """The latest formula that was derived for each function, as a definition, where the step is about a slope."""
    found: dict[str, PaperFact] = {}
    for fact in step.facts if any(map(is_slope, step.node.kids)) else ():
        key, parameters = definition_of(fact.node) or ("", ())
        if parameters and fact.node.kids[0].kind == "run" and not fact.provided and "′" not in key:
            found[key] = fact if fact.defines else replace(fact, kind="stated", defines=key, step=None, links=())
    return [fact for fact in found.values() if fact.kind == "stated"]


def by_name(step: PaperStep) -> Iterator[PaperFact]:
    """The words "by smoothness" say that the one function is smooth, with the one constant that custom allows."""
    applied = {parse(head.items): None for head, _ in _applications(step.node) if letter_of(head.items[0].text) in "fF"}
    said = {fact.node.text for fact in step.facts if fact.node.kind == "property"}
    for pattern, (name, letters) in _APPEALS.items():
        constants = [parse((Item("letter", each),)) for each in free_names(step.node) & set(letters)]
        is_named = re.search(_APPEAL + pattern, step.words) and not re.search(
            r"\b(not?|without|fails?|lack)\b", step.words
        )
        if is_named and not said & {name, "concave"} and len(applied) == 1 and len(constants) == bool(letters):
            node = MathNode("property", name, (*applied, *constants), step.node.items)
            yield PaperFact(node, step.clause.region, step.place, "stated", SENTENCE, True, "recall")


def within_ranges(step: PaperStep) -> Iterator[PaperFact]:
    """After `f : A → [0, 1]`, each value of `f` in the step lies there. Only a guess if `f` has an index."""
    bound = _bound_in(step.node)
    for fact in step.facts:
        left, space = fact.node.kids if fact.node.text in ("→", "∈") else (EMPTY, EMPTY)
        head = atom_of(left.kids[0] if left.kind == "such" else left)
        is_power = space.kind == "scripts" and space.kids[1].kind == "^"
        is_typed = is_power == (fact.node.text == "∈") != (left.kind == "such")
        if not head or not is_typed or fact.provided or any(each.defines == head.name for each in step.facts):
            continue
        space = space.kids[0] if is_power else space
        for each, value in _applications(step.node) if re.fullmatch(r"[(\[].*,.*", show(space.items)) else ():
            if (atom := atom_of(each)) and (atom.name, len(atom.below), atom.above) == (head.name, len(head.below), ()):
                over = tuple(MathNode("symbol", name) for name in sorted(free_names(value) & bound))
                node = MathNode("relation", "∈", (value, space))
                yield replace(fact, node=node, over=over, kind="stated" if head.below else fact.kind, arbitrary=())


def _applications(whole: MathNode) -> Iterator[tuple[MathNode, MathNode]]:
    """Each symbol that stands before round brackets, and the two together."""
    for run in (node for node in nodes(whole) if node.kind == "run"):
        pairs = (pair for pair in pairwise(run.kids) if atom_of(pair[0]) and pair[1].text == "()")
        yield from ((head, parse((*head.items, *group.items))) for head, group in pairs)


def _bound_in(whole: MathNode) -> set[str]:
    binders = [node for node in nodes(whole) if node.kind == "operator" and node.text in BINDERS]
    return {name for node in binders for name in bound_names(node.kids[0])}
