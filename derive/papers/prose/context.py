"""Walks through a paper and gives each step the facts that stand before it, each in its scope."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.papers.math.atoms import subjects
from derive.papers.math.evidence import whole
from derive.papers.math.items import walk
from derive.papers.math.layout import RESUME, MathClause, Part
from derive.papers.math.notation import CHECKED
from derive.papers.math.syntax import MathNode, bound_names, parse
from derive.papers.math.usage import Usage
from derive.papers.prose import roles, wording
from derive.papers.prose.cases import case_titles
from derive.papers.prose.comments import read_comment
from derive.papers.prose.facts import (
    SENTENCE,
    PaperFact,
    PaperStep,
    definition_of,
    is_assignment,
)
from derive.papers.prose.links import ChainLink, is_first_use
from derive.papers.prose.outline import (
    ITEM,
    PARAGRAPH_END,
    Break,
    Close,
    Comment,
    Event,
    Open,
    PassedOver,
    Sentence,
    Skipped,
)
from derive.papers.prose.recording import Recorder
from derive.papers.prose.roles import FormulaUse
from derive.papers.prose.worded import WordedFacts
from derive.papers.tex.tokens import Place

_PASSED_OVER = {
    "suppose": "taken as a hypothesis", "case": "taken as a hypothesis", "each": "taken as a hypothesis",
    "name": "taken as a definition", "goal": "taken as a goal", "mention": "only mentioned",
}  # fmt: skip


class StepCollector(Recorder):
    def __init__(self, events: Sequence[Event], usage: Usage) -> None:
        super().__init__(usage)
        self.warnings: list[tuple[Place, str]] = []
        self.case_titles = case_titles(events)
        self.worded = WordedFacts(self)
        self.starts_paragraph = True
        self.passed_over: list[PassedOver] = []
        # The next formula that is named for such a symbol ends its first.
        self.named_in_passing: set[str] = set()
        for event in events:
            match event:
                case Sentence():
                    self.read(event)
                case Comment():
                    self.comment(event)
                case Open():
                    self.starts_paragraph = True
                    self.open(event)
                case Close():
                    self.close()
                case Break(level):
                    self.expire(level)
                    self.starts_item, self.starts_paragraph = level == ITEM, True
                    self.list_role = "mention" if self.starts_item and self.lists_criteria else self.list_role
                    self.lists_cases &= level >= ITEM
                case PassedOver():
                    self.passed_over.append(event)
                case Skipped():
                    self.glance(event)
        checked = {step.clause for step in self.steps}
        quoted = (step for clause, step in self.stepped.items() if clause.displayed and clause not in checked)
        places = {step.place for step in self.steps if step.clause not in self.stepped or step.clause.displayed}
        self.passed_over = [note for note in self.passed_over if note.place not in places]
        self.passed_over += [PassedOver(step.place, "in a result that has no proof here") for step in quoted]

    def glance(self, skipped: Skipped) -> None:
        """In a footnote, a table or a caption, only plain algebra is checked."""
        self.equations += [self.fact(whole(clause), clause, "stated") for clause in skipped.clauses]
        for parts in (each.parts for each in skipped.sentences):
            self.words = roles.words_of(parts)
            for use in roles.uses(parts):
                if ChainLink(self, use, whole(use.clause), 0, self.words).is_an_identity:
                    self.identity(use)

    def identity(self, use: FormulaUse) -> None:
        """No word need assert it, so it is checked and nothing rests on it."""
        clause = use.clause
        node = replace(whole(clause), items=(*clause.sides[0], *clause.relations, *clause.sides[1]))
        self.step(replace(use, aim=True), node, 0, [])

    def comment(self, comment: Comment) -> None:
        said = read_comment(comment)
        for atom in said.atoms:
            if said.kind in ("random", "fixed"):
                self.block.kinds[atom.name] = said.kind
            else:
                self.usage.declare(atom.key, said.kind, said.region[: 4 if len(self.blocks) > 1 else 1])
        self.block.complete |= said.complete
        self.warnings += [(comment.place, said.complaint)] * bool(said.complaint)
        if said.given:
            self.read(Sentence(["suppose", *said.given]), comment.place)

    def read(self, sentence: Sentence, comment: Place | None = None) -> None:
        block, parts = self.block, sentence.parts
        words = self.words = roles.words_of(parts)
        # "We apply Lemma 2." speaks of the next sentence.
        announced = self.references * (
            wording.SYMBOL not in roles.words_of(self.sentence) and not self.starts_paragraph
        )
        self.preamble = self.sentence * (RESUME not in self.sentence)
        self.sentence, self.references, self.starts_paragraph = parts, [*announced, *roles.relied_on(parts)], False
        block.words += [words]
        is_label = not comment and (id(sentence) in self.case_titles or self.names_a_case(parts, words))
        self.lists_criteria = (self.lists_criteria and self.starts_item) or bool(wording.OPENS_CRITERIA.search(words))
        self.starts_item = bool(wording.CASE_NUMBER.fullmatch(words))
        self.lists_cases |= is_label or bool(wording.CASES.search(words))
        if is_label and not any(isinstance(part, MathClause) and part.displayed for part in parts[:1]):
            first = next((k for k, part in enumerate(parts) if isinstance(part, MathClause) and part.relations), 0)
            parts = ["case", *parts[first:]]
            words = roles.words_of(parts)
        if len(block.alternatives) == 1 and (otherwise := wording.OPPOSITE_CASE.match(words)):
            found = roles.uses(["then", *parts[otherwise[0].count(" ") + 1 :]])
        else:
            found = roles.uses(parts, self.list_role)
        block.on_event |= roles.on_event(parts) and any(use.role != "mention" for use in found)
        if parts[-1:] == ["<list>"]:
            self.list_role = "suppose" if re.search(r"\b(suppose|assum\w+|conditions?)\b", words) else None
        laws = set() if comment else roles.laws(parts)
        if not comment:
            self.turn_to_laws(laws)
            self.turn(words, found)
            self.worded.take_implied_case(words, found)
        if goals := roles.to_be_proved(parts):
            block.suspended.update(
                fact for fact in block.facts if fact.step and goals.intersection(fact.step.clause.labels)
            )
        if names := roles.renewed(parts):
            self.forget(names, True)
        if block.opening.kind != "theorem" and not any(use.role == "claim" for use in found):
            self.rebind(roles.rebound(parts))
        ranged = (bound_names(whole(use.clause)) for use in found if use.role == "each")
        self.singled, before = self.singled.difference(*ranged) | roles.singled_out(parts), set(block.facts)
        self.worded.take(parts, words, found)
        if block.opening.kind == "theorem" and wording.SAME_HYPOTHESES.search(words):
            given = (fact for label in self.references if label in self.theorems for fact in self.theorems[label].facts)
            block.facts += [f for f in given if f.kind in ("hypothesis", "definition") and f not in block.facts]
        cited = [
            fact
            for label in self.references
            for fact in self.cited(label)
            if not self.is_about_others(fact, label, found)
        ]
        self.latest, has_claimed = [] if found else self.latest, False
        for use in found:
            if wording.CONTRAST.search(use.lead):
                self.end_passing("sentence", "passage")
            elif (
                has_claimed
                and wording.AFTER_IMPLICATION.search(use.lead)
                and wording.HAS_IMPLICATION.search(use.before)
            ):
                self.end_passing("sentence")
            if use.role == "case" and has_claimed and wording.OTHER_CASE.match(use.lead):
                self.end_cases(also_supposed=False)
            has_claimed = use.role == "claim" or (has_claimed and use.role != "case")
            self.take(use, found, cited, comment)
        self.note_unchecked(sentence, found)
        if found and not comment:
            block.last_display = max((use.clause.region for use in found if use.clause.displayed), default=())
        self.expire(SENTENCE)
        new = [fact for fact in block.facts if fact not in before]
        self.keep_to_laws(laws, new)
        self.look_back(words, new, bool(found))

    def names_a_case(self, parts: list[Part], words: str) -> bool:
        """Where no cases were announced, an item of a proof names one only by a plain range."""
        first = next((part for part in parts if isinstance(part, MathClause)), None)
        if not first or not wording.LONE_FORMULA.match(words):
            return False
        is_item = self.starts_item or bool(re.match(r"(\( )?\w{1,3} \) ", words))
        is_range = self.block.opening.kind == "proof" and first.relations and roles.is_plain_range(first)
        return is_item and bool(self.lists_cases or (is_range and not self.block.theorem))

    def note_unchecked(self, sentence: Sentence, found: list[FormulaUse]) -> None:
        role_of = {use.clause: use.role for use in found}
        for clause in (part for part in sentence.parts if isinstance(part, MathClause) and part.displayed):
            if clause in self.stepped:
                continue
            if clause.relations:
                is_definition = self.block.opening.kind == "definition" or any(
                    fact.defines and fact.place == clause.relations[0].place for fact in self.block.facts[-8:]
                )
                what = _PASSED_OVER.get("name" if is_definition else role_of.get(clause, ""), "taken as known")
                self.passed_over.append(PassedOver(clause.relations[0].place, what))
            elif len(clause.sides[0]) == 1 and any(item.text in CHECKED for item in walk(clause.sides[0])):
                self.passed_over.append(PassedOver(clause.place, "inside brackets or a table"))
            elif unknown := [item for item in clause.sides[0][1:-1] if item.kind == "unknown" and item.text[0] == "\\"]:
                self.passed_over.append(PassedOver(clause.place, f"not known whether {unknown[0].text} is a relation"))

    def take(
        self, use: FormulaUse, sentence: Sequence[FormulaUse], cited: list[PaperFact], comment: Place | None
    ) -> None:
        clause, role, block = use.clause, use.role, self.block
        in_theorem = block.opening.kind == "theorem"
        if in_theorem and role == "claim" and use.rest.startswith("⇒") and not use.lead.endswith("⇒"):
            use.role = role = "case"
        if role == "case":
            use.over = [each for each in use.over if roles.is_inside_case(each, use)]
        if role == "each":
            governed = [each for each in sentence if use in each.over]
            if not governed or any(each.role in ("claim", "reason") for each in governed):
                names = bound_names(whole(clause)) or {atom.name for atom in subjects(whole(clause))}
                self.forget(set() if use.lead.endswith(("that", "with")) else names, True)
                leads = all(sentence.index(use) < sentence.index(each) for each in governed) and not use.aside
                fact = replace(self.fact(self.domain(use), clause, "hypothesis", sure=True), role=role)
                if not in_theorem:
                    fact = replace(fact, until=PARAGRAPH_END if leads else SENTENCE)
                    block.passing[fact] = use.reach
                self.know(fact)
            return
        if not clause.relations:
            return
        if role not in ("claim", "reason") and is_assignment(whole(clause)):
            self.rebind({side.text for side in whole(clause).kids[:1] if side.kind == "symbol"})
        if clause.annotates and clause.relations[0].text == "≔":
            self.name_part(use)
            return
        is_defining = is_first_use(self.usage, clause) or wording.DEFINES.search(use.lead)
        if role != "goal" and clause.relations[0].text == "≡" and is_defining:
            clause.relations[0] = replace(clause.relations[0], text="≔")
        if (
            clause.relations[-1].text == "≔"
            and not subjects(parse(clause.sides[-2]))
            and subjects(parse(clause.sides[-1]))
        ):
            clause.relations[-1] = replace(clause.relations[-1], text="≕")  # Some write `:=` both ways.
        if role in ("mention", "goal") and [sign.text for sign in clause.relations] == ["≔"]:
            role = "name"
        repeated = [] if in_theorem else self.repeated_results(use)
        is_same = any(fact.node == whole(clause) for fact in repeated)
        is_known = role in ("recall", "reason") or (
            role in ("mention", "claim") and wording.AS_KNOWN.search(self.words)
        )
        if repeated and (
            (is_known and (is_same or role != "claim" or not clause.displayed)) or (is_same and role == "mention")
        ):
            use.role = role = "reason"
            cited = [*cited, *(fact for fact in repeated if fact.node == whole(clause) and not fact.general)]
        if use.options:
            options = (whole(clause), *map(whole, use.options))
            self.premise(use, MathNode("join", "∨", options, options[0].items), role, clause.place, comment)
            return
        link = ChainLink(self, use, whole(clause), 0, self.words)
        if role in ("mention", "reason") and link.is_called_a_rule:
            use.role = role = "name"
        key, parameters = definition_of(whole(clause)) or ("", ())
        is_another = parameters and len(self.blocks) == 1 and all(fact.node != whole(clause) for fact in block.facts)
        if role == "mention" and (key in self.named_in_passing or (is_another and key in ("f", "g", "h"))):
            self.named_in_passing.discard(key)
            block.facts = [fact for fact in block.facts if key not in fact.keys]
        if role == "mention" and link.is_named_in_passing:
            # Such a function is often one example, and such a value serves one bound.
            self.named_in_passing.add(key)
            is_brief = use.lead.endswith(" at") or clause.sides[0][0].text in "fgh"
            role, use.reach = "name", "passage" if is_brief else use.reach
        if role == "mention" and use.is_neutral and link.ends_an_assertion:
            # It is checked, but the words are too weak for anything in a proof to rest on it.
            use.role, role, use.cued, use.aim = "claim", "claim", True, block.opening.kind == "proof"
        elif role == "mention" and use.is_neutral and link.declares_a_range:
            use.role = role = "name"
        if link.is_an_identity and not clause.displayed and not link.is_checked:
            self.identity(use)
        if role == "mention":
            block.ignored.append(self.fact(whole(clause), clause, "stated"))
        if role == "goal" and clause.displayed and len(clause.relations) == len(self.blocks) == 1:
            # It becomes a step only if a proof follows.
            node = replace(whole(clause), items=(*clause.sides[0], *clause.relations, *clause.sides[1]))
            self.latest.append(PaperStep(clause, 0, node, "", tuple(block.facts), dict(block.kinds), False, True))
        if role in ("goal", "mention"):
            return
        use.aim |= link.is_only_shown
        sides = list(map(parse, clause.sides))
        for position, (sign, pair) in enumerate(zip(clause.relations, pairwise(sides), strict=True)):
            node = MathNode("relation", sign.text, pair, (*pair[0].items, sign, *pair[1].items))
            link_role = (link := ChainLink(self, use, node, position, self.words)).role
            if link_role in ("claim", "reason") and link.is_checked:
                self.step(use, node, position, cited)
            elif (
                link_role == "mention"
                or ((in_theorem or use.aim) and link_role in ("claim", "recall"))
                or (use.aim and link_role == "reason")
            ):
                block.ignored.append(self.fact(node, clause, "stated"))
            else:
                self.premise(use, node, link_role, sign.place, comment)
