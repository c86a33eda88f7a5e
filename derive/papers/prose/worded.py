"""Takes the facts of a sentence that no formula of it spells out."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import product

from derive.papers.math.atoms import letter_of
from derive.papers.math.evidence import whole
from derive.papers.math.items import Item, show
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.syntax import MathNode, free_names, inside_of, parse
from derive.papers.prose import roles, wording
from derive.papers.prose.descriptions import descriptions
from derive.papers.prose.facts import (
    SECTION,
    SENTENCE,
    PaperFact,
    is_slope,
)
from derive.papers.prose.outline import (
    PARAGRAPH_END,
)
from derive.papers.prose.properties import filled, written
from derive.papers.prose.qualities import OF_LAWS, qualities
from derive.papers.prose.roles import FormulaUse
from derive.papers.prose.scopes import Scopes


class WordedFacts:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        # What "it" may stand for, and the latest filtration.
        self.subject: list[MathClause] = []
        self.filtration = parse(written(r"\mathcal{F}"))

    def take(self, parts: list[Part], words: str, found: list[FormulaUse]) -> None:
        self.take_descriptions(parts, words, found)
        self.take_qualities(parts, words, found)
        self.subject = [part for part in parts if isinstance(part, MathClause)] * bool(wording.INTRODUCES.match(words))
        self.take_event(words)
        if found and wording.SETS_TO_ZERO.search(found[0].before + " ") and "not" not in parts:
            self.set_to_zero(found[0].clause)

    def take_descriptions(self, parts: list[Part], words: str, found: list[FormulaUse]) -> None:
        scopes, block, waived = self.scopes, self.scopes.block, roles.waived(parts) | roles.excepted(parts)
        bare = {use.clause for use in found if use.role == "each" and not use.clause.relations}
        in_theorem = block.opening.kind == "theorem"
        for description in descriptions(parts, in_theorem and not words.startswith("then")):
            for atom, kind in product(description.atoms, sorted(description.kinds)):
                if kind == "random" or (kind == "fixed" and atom.name not in block.kinds):
                    block.kinds[atom.name] = kind
                elif kind == "particular":
                    scopes.particular.add(atom.name)
                elif kind in ("information", "operator", "any norm"):
                    scopes.usage.vote(kind, atom.name, "yes", description.clause.region)
                    self.filtration = whole(description.clause) if kind == "information" else self.filtration
                elif kind in ("vector", "matrix", "other", "set"):
                    scopes.usage.vote("sort", atom.key, kind, description.clause.region, 3)
                    if kind in ("matrix", "other"):
                        scopes.usage.declare(atom.key, kind, description.clause.region[:4])
            if description.fact and description.fact.text == "∈" and description.clause in bare:
                scopes.domains[description.clause] = description.fact
            elif description.fact and description.clause not in waived:
                self.take_description(description.fact, description.clause)

    def take_implied_case(self, words: str, found: list[FormulaUse]) -> None:
        """The case that "otherwise" stands for, or "in the first case" after "either $A$ or $B$"."""
        block, case = self.scopes.block, None
        if wording.OPPOSITE_CASE.match(words) and len(block.alternatives) == 1:
            case = MathNode("not", kids=(whole(block.alternatives[0]),))
        elif (which := wording.ONE_CASE.match(words)) and len(block.alternatives) == 2:
            case = whole(block.alternatives[which[1] not in ("first", "former")])
        if case and block.opening.kind != "theorem":
            fact = self.scopes.fact(case, block.alternatives[0], "hypothesis")
            block.facts.append(replace(fact, role="case", until=PARAGRAPH_END, sure=False))
            block.passing[block.facts[-1]] = "passage"
        clauses = [part for part in self.scopes.sentence if isinstance(part, MathClause)]
        count = 2 if wording.EITHER.fullmatch(words) else 1 if wording.PLAIN_CASE.match(words) else 0
        if (
            count
            or not (wording.CONTINUES.match(words) or wording.ONE_CASE.match(words))
            or any(u.role == "case" for u in found)
        ):
            block.alternatives = clauses[:count] if all(clause.relations for clause in clauses[:count]) else []

    def take_event(self, words: str) -> None:
        """What the last sentence showed to be unlikely does not happen, or what is likely or has a name does."""
        block, opening = self.scopes.block, words.partition(wording.SYMBOL)[0] + wording.SYMBOL
        signs = "≤<" if wording.OFF_THE_EVENT.search(opening) else "≥>" if wording.ON_THE_EVENT.search(opening) else ""
        bounds = [fact for fact in block.asserted if fact.node.text in tuple(signs) and not fact.over]
        for bound in [fact for fact in bounds if fact.node.kids[0].text == "P" and fact.node.kids[0].kids][:1]:
            if (event := inside_of(bound.node.kids[0].kids[2])).kind == "relation" or event.text == "⋃":
                node = MathNode("not", kids=(event,)) if "<" in signs else event
                block.on_event = True
                block.facts.append(PaperFact(node, bound.region, bound.place, "hypothesis", SECTION, False, "event"))
        if wording.ON_NAMED_EVENT.match(words) and block.opening.kind != "theorem":
            name = next(part for part in self.scopes.sentence if isinstance(part, MathClause))
            self.scopes.end_cases(also_supposed=False)
            for fact in [fact for fact in block.facts if fact.defines and fact.node.kids[0] == whole(name)][-1:]:
                if fact.node.kids[1].text == "{}" and (event := inside_of(fact.node.kids[1])).kind == "relation":
                    block.on_event = True
                    block.facts.append(
                        replace(self.scopes.fact(event, name, "hypothesis"), role="case", until=PARAGRAPH_END)
                    )

    def set_to_zero(self, solved: MathClause) -> None:
        """The last derivative vanishes, at the point that the next formula may give a hat or a star."""
        block, names = self.scopes.block, free_names(whole(solved))
        slopes = [fact for fact in block.asserted if fact.node.text == "=" and is_slope(fact.node.kids[0])]
        values = [
            show(part.sides[0]) for part in self.scopes.sentence if isinstance(part, MathClause) and not part.relations
        ]
        if slopes and set(values[:1]) <= {"0", "𝟎"} | free_names(slopes[-1].node):
            slope = slopes[-1].node.kids[1]
            old, new = free_names(slope) - names, names - free_names(slope)
            marked = {name: (Item("letter", each),) for name in old for each in new if letter_of(each) == name}
            node = MathNode("relation", "=", (parse(filled(slope.items, marked)), MathNode("number", "0")))
            fact = replace(
                self.scopes.fact(node, solved, "stated"), place=slopes[-1].place, role="case", until=SENTENCE
            )
            block.facts.append(fact)

    def take_description(self, node: MathNode, clause: MathClause) -> None:
        """Words such as "is positive" have a role, as a formula does."""
        block, fact = self.scopes.block, self.scopes.fact(node, clause, "hypothesis", sure=True)
        role = roles.role_in_words(self.scopes.sentence, clause)
        if node.text == "∈" and show(node.kids[1].items) == "ℝ":
            role = "name"  # It only keeps a sign from being guessed.
        if role in ("goal", "mention") or (role == "claim" and block.opening.kind == "theorem"):
            return
        if role == "reason":
            fact = replace(fact, kind="stated", role="recall")
        elif role == "suppose":
            fact = replace(fact, role=role)
        elif role == "case" and block.opening.kind != "theorem":
            fact = replace(fact, role=role, until=SENTENCE if len(self.scopes.blocks) == 1 else PARAGRAPH_END)
        elif role == "each" and block.opening.kind != "theorem":
            block.passing[fact] = "topic"
        self.scopes.know(fact)

    def take_qualities(self, parts: list[Part], words: str, found: list[FormulaUse]) -> None:
        """What is supposed of a symbol in words is a hypothesis, and what is only said of it is unproved."""
        block = self.scopes.block
        is_supposed = bool(wording.SETS_UP.search(words)) or block.opening.kind == "assumption"
        if block.opening.kind == "definition" or wording.NOT_YET_SHOWN.search(words):
            return
        if block.opening.kind == "theorem" and (not is_supposed or re.match("then|moreover|furthermore", words)):
            return
        if len(self.subject) == 1 and (it := wording.IT_IS.match(words)):
            parts = [*self.subject, *parts[it[0].count(" ") + 1 :]]
        for quality in qualities(parts, self.filtration):
            said_before = roles.words_of(parts[: parts.index(quality.clause)])
            if block.opening.kind == "theorem" and re.search(r"\bthen\b", said_before):
                continue
            if quality.clause in roles.waived(parts) | roles.excepted(parts):
                continue
            laws = [*(fact.node for fact in block.facts), *(whole(use.clause) for use in found)]
            drawn = {name for law in laws if law.text == "∼" for name in free_names(law.kids[0])}
            parameters = (*quality.node.kids[1:], *map(parse, quality.clause.sides[1:]))
            if quality.node.text in OF_LAWS and any(drawn & free_names(each) for each in parameters):
                continue  # It holds only given the parameter.
            fact = self.scopes.fact(quality.node, quality.clause, "hypothesis" if is_supposed else "stated", sure=True)
            general = tuple(name for name in quality.general if name not in self.scopes.singled)
            fact = replace(fact, role="suppose" if is_supposed else "recall", general=general, over=quality.over)
            if re.search(r"\b(if|when|case)\b", said_before) and block.opening.kind != "theorem":
                fact = replace(fact, kind="hypothesis", role="case", until=SENTENCE)
            if not any((old.node, old.kind, old.until) == (fact.node, fact.kind, fact.until) for old in block.facts):
                self.scopes.know(fact)
            block.kinds = dict.fromkeys(quality.fixed, "fixed") | block.kinds
