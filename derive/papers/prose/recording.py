"""Makes a formula a step, with the facts that stand before it, or a fact with its scope."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from derive.papers.math.atoms import atom_of
from derive.papers.math.evidence import whole
from derive.papers.math.items import show
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.symbols import INDEX_LETTERS
from derive.papers.math.syntax import MathNode, bound_names, free_names, parse
from derive.papers.math.usage import Usage
from derive.papers.prose import wording
from derive.papers.prose.conclusions import reaches, with_chance
from derive.papers.prose.facts import (
    CHAPTER,
    SECTION,
    SENTENCE,
    PaperFact,
    PaperStep,
    definition_of,
    ends_of,
    is_update,
)
from derive.papers.prose.outline import (
    PARAGRAPH_END,
)
from derive.papers.prose.roles import FormulaUse
from derive.papers.prose.scopes import Scopes
from derive.papers.prose.wording import Role
from derive.papers.tex.tokens import Place

MAX_RESULTS, NEARBY = 12, 4


class Recorder(Scopes):
    def __init__(self, usage: Usage) -> None:
        super().__init__(usage)
        # The sentence before it, if that has no display.
        self.preamble: list[Part] = []
        self.stepped: dict[MathClause, PaperStep] = {}
        # What has given a symbol a formula, in any scope or in a box.
        self.equations: list[PaperFact] = []

    def results(self, use: FormulaUse) -> tuple[tuple[PaperFact, bool], ...]:
        """A theorem with no proof yet is left out wherever the text may be proving it."""
        open_theorems = [block.theorem for block in self.blocks if block.theorem]
        cited = [self.theorems.get(label) for label in self.references]
        is_elsewhere = use.role == "reason" or (self.block.opening.kind == "proof" and self.block.theorem)
        is_elsewhere = is_elsewhere or bool(wording.APPEALS_TO_EARLIER.search(self.words))
        found = [each for each in self.earlier[-MAX_RESULTS:] if each.proved or each.is_quoted or is_elsewhere]
        if use.role == "claim" and not is_elsewhere and not wording.AS_KNOWN.search(self.words):
            # Where its proof was put off, the text that arrives at a conclusion is that proof.
            ends = whole(use.clause).kids[:: len(use.clause.relations)]
            for result, fact in ((each, fact) for each in found for fact in each.results if fact.node.kids == ends):
                is_put_off = result.is_quoted and fact.region[:3] != use.clause.region[:3]
                open_theorems += [result] * (is_put_off or self.block.opening.kind == "proof")
        return tuple(
            (fact, any(theorem is each for each in cited))
            for theorem in {id(each): each for each in (*found, *cited) if each}.values()
            if not any(theorem is each for each in open_theorems)
            for fact in theorem.results
            if not any(fact.node == step.node for each in open_theorems for step in each.conclusions)
        )

    def domain(self, use: FormulaUse) -> MathNode:
        return self.domains.get(use.clause) or whole(use.clause)

    def repeated_results(self, use: FormulaUse) -> list[PaperFact]:
        """Those that the formula says again, or shares a side with."""
        if wording.CHOOSES.search(self.words) or wording.UNSETTLED.search(self.words):
            return []
        node = whole(use.clause)
        sides = {side for side in node.kids if side.kids and free_names(side)}
        results = (fact for fact, _ in self.results(replace(use, role="reason")))
        return [fact for fact in results if fact.node == node or sides.intersection(fact.node.kids)]

    def name_part(self, use: FormulaUse) -> None:
        """The label under a brace names the part, unless it has a meaning already."""
        clause, node = use.clause, whole(use.clause)
        assert clause.annotates
        named = [fact for fact in self.block.facts if fact.role != "label"]
        taken = free_names(whole(clause.annotates)).union(*(fact.names for fact in named))
        if (atom := atom_of(node.kids[0])) and atom.name not in taken and (defined := definition_of(node)):
            self.know(replace(self.fact(node, clause, "definition", sure=True), role="label", defines=defined[0]))

    def premise(self, use: FormulaUse, node: MathNode, role: Role, place: Place, comment: Place | None) -> None:
        block = self.block
        kind = "stated" if role in ("claim", "reason", "recall") else "hypothesis"
        defined = definition_of(node) if role == "name" else None
        if node.text == "∈" and re.search(r"\b(let|fix)\b", use.lead):
            self.forget(bound_names(node), False)
        fact = self.fact(node, use.clause, "definition" if defined else kind, sure=bool(defined or comment))
        if is_update(node) and not use.over:
            fact = replace(fact, general=tuple(sorted(free_names(node.kids[0]) & set("kst"))))
        over = tuple(map(self.domain, use.over))
        over = () if wording.CHOOSES.search(use.rest) or (not defined and _varies_with(node, over)) else over
        fact = replace(fact, place=place, role=role, comment=bool(comment), over=over)
        if defined:
            is_called_so = use.role != "mention" and (re.search(r"defin|denot|let", use.lead) or defined[1])
            lasting = node.text != "=" or is_called_so
            fact = replace(fact, defines=defined[0], until=CHAPTER if lasting else fact.until)
            said = [whole(part) for part in self.sentence if isinstance(part, MathClause)]
            over += tuple(each.node for each in self.temporary() if each.role == "each" and each.node in said)
            over = tuple(dict.fromkeys((*over, *self.interval_after(use, fact))))
            fact = replace(fact, over=tuple(filter(partial(_limits, fact), over)))
        elif role == "case" and block.opening.kind != "theorem":
            fact = replace(fact, until=SENTENCE if len(self.blocks) == 1 else PARAGRAPH_END, sure=False)
        elif kind == "stated":
            unsaid = [each for each in self.temporary() if each.node not in fact.over]
            fact = replace(fact, until=max([fact.until, *(each.until for each in unsaid)]))
        if role in ("name", "claim", "reason", "recall") and not defined and not use.hedge:
            fact = replace(fact, arbitrary=self.arbitrary(node))
        if use.reach != "scope" and block.opening.kind not in ("theorem", "definition", "assumption"):
            if role != "case" and kind == "hypothesis":
                fact = replace(fact, role="case", until=fact.until if use.reach == "topic" else PARAGRAPH_END)
            block.passing[fact] = use.reach
        has_parts = block.before_item is not None or bool(block.theorem and block.theorem.conclusions)
        if role == "case" and block.opening.kind == "theorem" and has_parts:
            block.of_one_part.add(fact)
        self.know(fact)
        if defined and wording.RECALLS_MEANING.search(use.before):
            self.recalled.add(fact)
            self.explain(fact)
        self.equations += [fact] * bool((defined or is_update(node)) and fact not in block.passing)
        for label in use.clause.labels:
            self.labelled.setdefault(label, []).append(replace(fact, kind="definition" if defined else "stated"))

    def explain(self, definition: PaperFact) -> None:
        """A function that is defined only after a step has used it had that meaning there too."""
        region, name = definition.region, definition.node.kids[0].items[0].text
        for step in self.steps[-3:] if definition.parameters and name not in "fgh" and not definition.over else ():
            is_near = step.clause.region[:3] == region[:3] and region[4] - step.clause.region[4] <= NEARBY
            if is_near and name in free_names(step.node) and not any(name in fact.names for fact in step.facts):
                step.facts += (definition,)

    def interval_after(self, use: FormulaUse, definition: PaperFact) -> list[MathNode]:
        """As in "define $f(x) = x$ on $[0, 1]$"."""
        if not use.rest.startswith(f"on {wording.SYMBOL}") or not definition.parameters:
            return []
        later = self.sentence[self.sentence.index(use.clause) + 1 :]
        space = whole(next(part for part in later if isinstance(part, MathClause)))
        return [MathNode("relation", "∈", (MathNode("symbol", definition.parameters[-1]), space))]

    def step(self, use: FormulaUse, node: MathNode, position: int, cited: list[PaperFact]) -> None:
        block, clause = self.block, use.clause
        # A slip in one side of a chain spoils two links, and the first must excuse no other.
        facts = [
            fact
            for fact in (*block.facts, *cited)
            if not (fact.step and fact.step.clause in (clause, clause.justifies))
            and fact not in block.suspended
            and reaches(fact, self.words)
        ]
        kind = "conclusion" if block.opening.kind == "theorem" else "display" if clause.displayed else "inline"
        event = node
        if use.chance and len(clause.relations) == 1 and use.role == "claim":
            node = with_chance(node, [*map(self.domain, use.within)], use.chance)
        sure = not block.on_event or node is not event or bool(wording.ALWAYS.search(self.words))
        step = PaperStep(
            clause, position, node, kind, tuple(facts), dict(block.kinds), block.complete, sure, tuple(block.ignored)
        )
        step.hedge = use.hedge if node is event else ""
        step.item, step.cited = block.items * (block.before_item is not None), tuple(cited)
        step.cited += tuple(
            fact for fact in facts if fact.step and any(label in self.references for label in fact.step.clause.labels)
        )
        step.words = self.words
        step.results = self.results(use) if kind != "conclusion" else ()
        step.names_a_result = bool(wording.NAMES_RESULT.search(self.words))
        lone = [
            part for part in (*self.preamble, *self.sentence) if isinstance(part, MathClause) and not part.displayed
        ]
        step.tried = tuple(
            parse(part.sides[-1]) for part in lone if [sign.text for sign in part.relations] in ([], ["="])
        )
        self.stepped.setdefault(clause, step)
        if kind == "conclusion" and block.theorem:
            block.theorem.conclusions.append(step)
        else:
            self.steps.append(step)
            self.latest += [step] * (clause.displayed and len(self.blocks) == 1)
            if use.aim:
                return
            known = len(block.facts)
            self.learn(step, event)
            if use.reach == "sentence":
                block.facts[known:] = [replace(fact, until=SENTENCE) for fact in block.facts[known:]]
        for label in clause.labels:
            local = [fact for fact in step.facts if len(self.blocks) > 1 and fact not in self.blocks[0].facts]
            fact, self.tied[label] = step.as_fact(local or self.in_force()), set(self.particular)
            self.labelled.setdefault(label, []).append(replace(fact, arbitrary=self.arbitrary(node) * (not use.hedge)))

    def learn(self, step: PaperStep, event: MathNode) -> None:
        facts, temporary = self.block.facts, self.temporary()
        until = SECTION if len(self.blocks) == 1 else CHAPTER
        known = len(facts)
        ranges = [fact.node for fact in temporary if fact.role == "each"]
        is_choice = bool(temporary and wording.CHOOSES.search(self.words)) or _varies_with(step.node, ranges)
        if not is_choice:
            facts.append(replace(step.as_fact(self.in_force()), until=until))
        if temporary:
            ending = max(fact.until for fact in temporary)
            facts.append(replace(step.as_fact([]), until=ending, role="choice" * is_choice))
        for last in facts[known:] if step.position == len(step.clause.relations) - 1 else ():
            links = [fact for fact in facts if fact.step and fact.step.clause is step.clause and not fact.links]
            links = [fact for fact in links if fact.until == last.until]
            head = parse(step.clause.sides[0])
            links[:0] = [f for f in facts if f.defines and f.region == last.region and f.node.kids[0] == head][:1]
            facts += filter(None, [ends_of(links)] if len(links) == step.position + 1 else [])
        facts[known:] = [replace(fact, singled=self.singled) for fact in facts[known:]]
        if not step.hedge:
            facts[known:] = [replace(fact, arbitrary=self.arbitrary(fact.node)) for fact in facts[known:]]
        if event is not step.node:
            # The text goes on as if the likely event had happened.
            facts.append(replace(step.as_fact(temporary), node=event, until=until, sure=False, role="event"))


def _varies_with(node: MathNode, ranges: Iterable[MathNode]) -> bool:
    """In "for any $x$, use $g(y) = f(x) + y$", there is one `g` for each `x`."""
    if not (defined := definition_of(node)) or not defined[1]:
        return False
    hidden = free_names(node.kids[1]) - free_names(node.kids[0])
    return any(hidden & bound_names(each) for each in ranges)


def _limits(definition: PaperFact, domain: MathNode) -> bool:
    """Whether the symbol may have other values outside the range. One that runs through all indices shows none."""
    names = bound_names(domain)
    if domain.kind != "relation" or not free_names(domain) & set(definition.parameters):
        return False
    if not names or not names <= set(definition.parameters):
        return domain.text != "∈" and all(side.kind not in ("symbol", "list") for side in domain.kids)
    if domain.text == "∈":
        return bool(re.fullmatch(r"[(\[][^,]+,[^,]+[)\]]", show(domain.kids[1].items)))
    is_count = names <= set(INDEX_LETTERS) and any(side.text in ("0", "1") for side in domain.kids)
    return domain.text != "=" and not is_count
