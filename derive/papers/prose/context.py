"""Walks through a paper and gives each step the facts that stand before it, each in its scope."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

from derive.papers.math.atoms import atom_of, letter_of, subjects
from derive.papers.math.evidence import whole
from derive.papers.math.items import Item, show, walk
from derive.papers.math.layout import RESUME, MathClause, Part
from derive.papers.math.notation import CHECKED
from derive.papers.math.symbols import INDEX_LETTERS
from derive.papers.math.syntax import MathNode, bound_names, free_names, inside_of, parse
from derive.papers.math.usage import Usage
from derive.papers.prose import roles, wording
from derive.papers.prose.cases import case_titles
from derive.papers.prose.comments import read_comment
from derive.papers.prose.conclusions import reaches, with_chance
from derive.papers.prose.descriptions import descriptions
from derive.papers.prose.facts import (
    CHAPTER,
    SECTION,
    SENTENCE,
    PaperFact,
    PaperStep,
    definition_of,
    ends_of,
    is_slope,
    is_update,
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
from derive.papers.prose.properties import filled, written
from derive.papers.prose.qualities import OF_LAWS, qualities
from derive.papers.prose.roles import FormulaUse
from derive.papers.prose.scopes import Scopes
from derive.papers.prose.wording import Role
from derive.papers.tex.tokens import Place

MAX_RESULTS, NEARBY = 12, 4
_NO_STEP = set("∈∉∼↦←")
_PASSED_OVER = {
    "suppose": "taken as a hypothesis", "case": "taken as a hypothesis", "each": "taken as a hypothesis",
    "name": "taken as a definition", "goal": "taken as a goal", "mention": "only mentioned",
}  # fmt: skip


class StepCollector(Scopes):
    def __init__(self, events: Sequence[Event], usage: Usage) -> None:
        super().__init__(usage)
        self.warnings: list[tuple[Place, str]] = []
        self.case_titles = case_titles(events)
        self.sentence: list[Part] = []
        # The sentence before it, if that has no display.
        self.preamble: list[Part] = []
        # What "it" may stand for, and the latest filtration.
        self.subject: list[MathClause] = []
        self.filtration = parse(written(r"\mathcal{F}"))
        # Until the next formula, which tells the region that it is said of.
        self.says_countable = False
        self.starts_paragraph = True
        self.passed_over: list[PassedOver] = []
        # The next formula that is named for such a symbol ends its first.
        self.named_in_passing: set[str] = set()
        self.stepped: dict[MathClause, PaperStep] = {}
        # The range of `x` in "for every positive x".
        self.domains: dict[MathClause, MathNode] = {}
        # What has given a symbol a formula, in any scope or in a box.
        self.equations: list[PaperFact] = []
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
                case Skipped(clauses):
                    self.equations += [self.fact(whole(clause), clause, "stated") for clause in clauses]
        checked = {step.clause for step in self.steps}
        quoted = (step for clause, step in self.stepped.items() if clause.displayed and clause not in checked)
        places = {step.place for step in self.steps if step.clause not in self.stepped}
        self.passed_over = [note for note in self.passed_over if note.place not in places]
        self.passed_over += [PassedOver(step.place, "in a result that has no proof here") for step in quoted]

    def results(self, use: FormulaUse) -> tuple[tuple[PaperFact, bool], ...]:
        """A theorem with no proof yet is left out wherever the text may be proving it."""
        open_theorems = [block.theorem for block in self.blocks if block.theorem]
        cited = [self.theorems.get(label) for label in self.references]
        is_elsewhere = use.role == "reason" or (self.block.opening.kind == "proof" and self.block.theorem)
        is_elsewhere = is_elsewhere or bool(wording.APPEALS_TO_EARLIER.search(self.words))
        found = [each for each in self.earlier[-MAX_RESULTS:] if each.proved or each.is_quoted or is_elsewhere]
        return tuple(
            (fact, any(theorem is each for each in cited))
            for theorem in {id(each): each for each in (*found, *cited) if each}.values()
            if not any(theorem is each for each in open_theorems)
            for fact in theorem.results
            if not any(fact.node == step.node for each in open_theorems for step in each.conclusions)
        )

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
        if "base" in parts or "binary" in parts:
            spelled = (show(part.sides[0]) if isinstance(part, MathClause) else str(part) for part in parts)
            self.usage.logs_are_binary |= bool(wording.BINARY_LOGARITHMS.search(" ".join(spelled)))
        block.words += [words]
        self.says_countable |= bool(wording.COUNTABLE.search(words))
        if self.says_countable and (clause := next((part for part in parts if isinstance(part, MathClause)), None)):
            self.usage.vote("countable", "", "yes", clause.region)
            self.says_countable = False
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
        if not comment:
            self.turn(words, found)
            self.take_implied_case(words, found)
        if goals := roles.to_be_proved(parts):
            block.suspended.update(
                fact for fact in block.facts if fact.step and goals.intersection(fact.step.clause.labels)
            )
        if names := roles.renewed(parts):
            self.forget(names, True)
        ranged = (bound_names(whole(use.clause)) for use in found if use.role == "each")
        self.singled, waived = self.singled.difference(*ranged) | roles.singled_out(parts), roles.waived(parts)
        before, quantified = set(block.facts), {use.clause for use in found if use.role == "each"}
        is_conditional = bool(wording.CONDITIONALLY.search(words))
        for description in descriptions(parts, block.opening.kind == "theorem" and not words.startswith("then")):
            for atom, kind in product(description.atoms, sorted(description.kinds)):
                if kind == "random" or (kind == "fixed" and atom.name not in block.kinds and not is_conditional):
                    block.kinds[atom.name] = kind
                elif kind == "particular":
                    self.particular.add(atom.name)
                elif kind in ("information", "operator", "any norm"):
                    self.usage.vote(kind, atom.name, "yes", description.clause.region)
                    self.filtration = whole(description.clause) if kind == "information" else self.filtration
                elif kind in ("vector", "matrix", "other", "set"):
                    self.usage.vote("sort", atom.key, kind, description.clause.region, 3)
                    if kind in ("matrix", "other"):
                        self.usage.declare(atom.key, kind, description.clause.region[:4])
            if description.fact and description.fact.text == "∈" and _is_bare(description.clause, quantified):
                self.domains[description.clause] = description.fact
            elif description.fact and description.clause not in waived:
                self.take_description(description.fact, description.clause)
        self.take_qualities(parts, words, found)
        self.subject = [part for part in parts if isinstance(part, MathClause)] * bool(wording.INTRODUCES.match(words))
        self.take_event(words)
        if found and wording.SETS_TO_ZERO.search(found[0].before + " ") and "not" not in parts:
            self.set_to_zero(found[0].clause)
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
        self.look_back(words, [fact for fact in block.facts if fact not in before], bool(found))

    def names_a_case(self, parts: list[Part], words: str) -> bool:
        """Where no cases were announced, an item of a proof names one only by a plain range."""
        first = next((part for part in parts if isinstance(part, MathClause)), None)
        if not first or not wording.LONE_FORMULA.match(words):
            return False
        is_item = self.starts_item or bool(re.match(r"(\( )?\w{1,3} \) ", words))
        is_range = self.block.opening.kind == "proof" and first.relations and roles.is_plain_range(first)
        return is_item and bool(self.lists_cases or (is_range and not self.block.theorem))

    def take_implied_case(self, words: str, found: list[FormulaUse]) -> None:
        """The case that "otherwise" stands for, or "in the first case" after "either $A$ or $B$"."""
        block, case = self.block, None
        if wording.OPPOSITE_CASE.match(words) and len(block.alternatives) == 1:
            case = MathNode("not", kids=(whole(block.alternatives[0]),))
        elif (which := wording.ONE_CASE.match(words)) and len(block.alternatives) == 2:
            case = whole(block.alternatives[which[1] not in ("first", "former")])
        if case and block.opening.kind != "theorem":
            fact = self.fact(case, block.alternatives[0], "hypothesis")
            block.facts.append(replace(fact, role="case", until=PARAGRAPH_END, sure=False))
            block.passing[block.facts[-1]] = "passage"
        clauses = [part for part in self.sentence if isinstance(part, MathClause)]
        count = 2 if wording.EITHER.fullmatch(words) else 1 if wording.PLAIN_CASE.match(words) else 0
        if (
            count
            or not (wording.CONTINUES.match(words) or wording.ONE_CASE.match(words))
            or any(u.role == "case" for u in found)
        ):
            block.alternatives = clauses[:count] if all(clause.relations for clause in clauses[:count]) else []

    def take_event(self, words: str) -> None:
        """What the last sentence showed to be unlikely does not happen, or what is likely or has a name does."""
        block, opening = self.block, words.partition(wording.SYMBOL)[0] + wording.SYMBOL
        signs = "≤<" if wording.OFF_THE_EVENT.search(opening) else "≥>" if wording.ON_THE_EVENT.search(opening) else ""
        bounds = [fact for fact in block.asserted if fact.node.text in tuple(signs) and not fact.over]
        for bound in [fact for fact in bounds if fact.node.kids[0].text == "P" and fact.node.kids[0].kids][:1]:
            if (event := inside_of(bound.node.kids[0].kids[2])).kind == "relation" or event.text == "⋃":
                node = MathNode("not", kids=(event,)) if "<" in signs else event
                block.on_event = True
                block.facts.append(PaperFact(node, bound.region, bound.place, "hypothesis", SECTION, False, "event"))
        if wording.ON_NAMED_EVENT.match(words) and block.opening.kind != "theorem":
            name = next(part for part in self.sentence if isinstance(part, MathClause))
            self.end_cases(also_supposed=False)
            for fact in [fact for fact in block.facts if fact.defines and fact.node.kids[0] == whole(name)][-1:]:
                if fact.node.kids[1].text == "{}" and (event := inside_of(fact.node.kids[1])).kind == "relation":
                    block.on_event = True
                    block.facts.append(replace(self.fact(event, name, "hypothesis"), role="case", until=PARAGRAPH_END))

    def set_to_zero(self, solved: MathClause) -> None:
        """The last derivative vanishes, at the point that the next formula may give a hat or a star."""
        block, names = self.block, free_names(whole(solved))
        slopes = [fact for fact in block.asserted if fact.node.text == "=" and is_slope(fact.node.kids[0])]
        values = [show(part.sides[0]) for part in self.sentence if isinstance(part, MathClause) and not part.relations]
        if slopes and set(values[:1]) <= {"0", "𝟎"} | free_names(slopes[-1].node):
            slope = slopes[-1].node.kids[1]
            old, new = free_names(slope) - names, names - free_names(slope)
            marked = {name: (Item("letter", each),) for name in old for each in new if letter_of(each) == name}
            node = MathNode("relation", "=", (parse(filled(slope.items, marked)), MathNode("number", "0")))
            fact = replace(self.fact(node, solved, "stated"), place=slopes[-1].place, role="case", until=SENTENCE)
            block.facts.append(fact)

    def take_description(self, node: MathNode, clause: MathClause) -> None:
        """Words such as "is positive" have a role, as a formula does."""
        block, fact = self.block, self.fact(node, clause, "hypothesis", sure=True)
        role = roles.role_in_words(self.sentence, clause)
        if node.text == "∈" and show(node.kids[1].items) == "ℝ":
            role = "name"  # It only keeps a sign from being guessed.
        if role in ("goal", "mention") or (role == "claim" and block.opening.kind == "theorem"):
            return
        if role == "reason":
            fact = replace(fact, kind="stated", role="recall")
        elif role == "suppose":
            fact = replace(fact, role=role)
        elif role == "case" and block.opening.kind != "theorem":
            fact = replace(fact, role=role, until=SENTENCE if len(self.blocks) == 1 else PARAGRAPH_END)
        elif role == "each" and block.opening.kind != "theorem":
            block.passing[fact] = "topic"
        self.know(fact)

    def take_qualities(self, parts: list[Part], words: str, found: list[FormulaUse]) -> None:
        """What is supposed of a symbol in words is a hypothesis, and what is only said of it is unproved."""
        block = self.block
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
            if quality.clause in roles.waived(parts):
                continue
            laws = [*(fact.node for fact in block.facts), *(whole(use.clause) for use in found)]
            drawn = {name for law in laws if law.text == "∼" for name in free_names(law.kids[0])}
            parameters = (*quality.node.kids[1:], *map(parse, quality.clause.sides[1:]))
            if quality.node.text in OF_LAWS and any(drawn & free_names(each) for each in parameters):
                continue  # It holds only given the parameter.
            fact = self.fact(quality.node, quality.clause, "hypothesis" if is_supposed else "stated", sure=True)
            general = tuple(name for name in quality.general if name not in self.singled)
            fact = replace(fact, role="suppose" if is_supposed else "recall", general=general, over=quality.over)
            if re.search(r"\b(if|when|case)\b", said_before) and block.opening.kind != "theorem":
                fact = replace(fact, kind="hypothesis", role="case", until=SENTENCE)
            if not any((old.node, old.kind, old.until) == (fact.node, fact.kind, fact.until) for old in block.facts):
                self.know(fact)
            block.kinds = dict.fromkeys(quality.fixed, "fixed") | block.kinds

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

    def domain(self, use: FormulaUse) -> MathNode:
        return self.domains.get(use.clause) or whole(use.clause)

    def take(
        self, use: FormulaUse, sentence: Sequence[FormulaUse], cited: list[PaperFact], comment: Place | None
    ) -> None:
        clause, role, block = use.clause, use.role, self.block
        in_theorem = block.opening.kind == "theorem"
        if in_theorem and role == "claim" and use.rest.startswith("⇒") and not use.lead.endswith("⇒"):
            use.role = role = "case"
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
        if role in ("mention", "reason") and _is_called_a_rule(use) and not wording.UNSETTLED.search(use.before):
            use.role = role = "name"
        key, parameters = definition_of(whole(clause)) or ("", ())
        is_another = parameters and len(self.blocks) == 1 and all(fact.node != whole(clause) for fact in block.facts)
        if role == "mention" and (key in self.named_in_passing or (is_another and key in ("f", "g", "h"))):
            self.named_in_passing.discard(key)
            block.facts = [fact for fact in block.facts if key not in fact.keys]
        if role == "mention" and ChainLink(self, use, whole(clause), 0, self.words).is_named_in_passing:
            # Such a function is often one example, and such a value serves one bound.
            self.named_in_passing.add(key)
            is_brief = use.lead.endswith(" at") or clause.sides[0][0].text in "fgh"
            role, use.reach = "name", "passage" if is_brief else use.reach
        if (
            role == "mention"
            and use.is_neutral
            and ChainLink(self, use, whole(clause), 0, self.words).ends_an_assertion
        ):
            # It is checked, but the words are too weak for anything in a proof to rest on it.
            use.role, role, use.cued, use.aim = "claim", "claim", True, block.opening.kind == "proof"
        elif (
            role == "mention" and use.is_neutral and ChainLink(self, use, whole(clause), 0, self.words).declares_a_range
        ):
            use.role = role = "name"
        if role == "mention":
            block.ignored.append(self.fact(whole(clause), clause, "stated"))
        if role == "goal" and clause.displayed and len(clause.relations) == len(self.blocks) == 1:
            # It becomes a step only if a proof follows.
            node = replace(whole(clause), items=(*clause.sides[0], *clause.relations, *clause.sides[1]))
            self.latest.append(PaperStep(clause, 0, node, "", tuple(block.facts), dict(block.kinds), False, True))
        if role in ("goal", "mention"):
            return
        sides = list(map(parse, clause.sides))
        for position, (sign, pair) in enumerate(zip(clause.relations, pairwise(sides), strict=True)):
            node = MathNode("relation", sign.text, pair, (*pair[0].items, sign, *pair[1].items))
            link_role = ChainLink(self, use, node, position, self.words).role
            if link_role in ("claim", "reason") and self.is_step(use, sign.text):
                self.step(use, node, position, cited)
            elif (
                link_role == "mention"
                or ((in_theorem or use.aim) and link_role in ("claim", "recall"))
                or (use.aim and link_role == "reason")
            ):
                block.ignored.append(self.fact(node, clause, "stated"))
            else:
                self.premise(use, node, link_role, sign.place, comment)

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

    def is_step(self, use: FormulaUse, sign: str) -> bool:
        """Outside proofs and theorems, a lone relation in the running text is only taken note of."""
        if sign in _NO_STEP or (sign not in CHECKED and not use.clause.displayed):
            return False
        if sign == "→" and _is_signature_or_regime(use.clause):
            return False
        inside = any(block.opening.kind in ("proof", "theorem") for block in self.blocks)
        is_remark = (
            use.aside and use.clause.sides[0] and (use.role != "claim" or (use.lead != "and" and _is_range(use.clause)))
        )
        is_chain = len(use.clause.relations) > 1 and (use.cued or not roles.is_plain_range(use.clause))
        return inside or (use.clause.displayed and not is_remark) or is_chain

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
            fact = replace(fact, over=tuple(filter(partial(_limits, fact), (*over, *self.interval_after(use, fact)))))
        elif role == "case" and block.opening.kind != "theorem":
            fact = replace(fact, until=SENTENCE if len(self.blocks) == 1 else PARAGRAPH_END, sure=False)
        elif kind == "stated":
            unsaid = [each for each in self.temporary() if each.node not in fact.over]
            fact = replace(fact, until=max([fact.until, *(each.until for each in unsaid)]))
        if role in ("name", "claim", "reason", "recall") and not defined and not use.hedge:
            fact = replace(fact, arbitrary=self.arbitrary(node))
        if defined and use.role == "claim" and wording.OPENS_WITH_PROVISO.match(self.words):
            use.reach = "passage"  # It is the formula in that case alone.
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


def _is_called_a_rule(use: FormulaUse) -> bool:
    node = whole(use.clause)
    is_named = wording.NAMES_RULE.search(use.lead) and (is_update(node) or definition_of(node))
    return bool(is_named or (use.is_neutral and is_update(node) and not wording.SPECULATES.search(use.before)))


def _varies_with(node: MathNode, ranges: Iterable[MathNode]) -> bool:
    """In "for any $x$, use $g(y) = f(x) + y$", there is one `g` for each `x`."""
    if not (defined := definition_of(node)) or not defined[1]:
        return False
    hidden = free_names(node.kids[1]) - free_names(node.kids[0])
    return any(hidden & bound_names(each) for each in ranges)


def _limits(definition: PaperFact, domain: MathNode) -> bool:
    """Whether the symbol may have other values outside the range. One that runs through all indices shows none."""
    names = bound_names(domain)
    if domain.kind != "relation" or not names or not names <= set(definition.parameters):
        return False
    if domain.text == "∈":
        return bool(re.fullmatch(r"[(\[][^,]+,[^,]+[)\]]", show(domain.kids[1].items)))
    is_count = names <= set(INDEX_LETTERS) and any(side.text in ("0", "1") for side in domain.kids)
    return domain.text != "=" and not is_count


def _is_signature_or_regime(clause: MathClause) -> bool:
    """`f : A → B`, `X → Y → Z`, or the `n → ∞` beside a limit."""
    left = parse(clause.sides[0])
    is_path = len(clause.relations) > 1 and all(parse(side).kind == "symbol" for side in clause.sides)
    return (
        is_path
        or left.kind in ("such", "empty")
        or (left.kind == "symbol" and show(clause.sides[1]) in ("∞", "+ ∞", "0", "0^+"))
    )


def _is_bare(clause: MathClause, quantified: set[MathClause]) -> bool:
    return clause in quantified and not clause.relations


def _is_range(clause: MathClause) -> bool:
    """Such as the `t > 0` that trails a display."""
    return (
        roles.is_domain(clause)
        and all(len(side) <= 3 for side in clause.sides[1:])
        and all(sign.text != "=" for sign in clause.relations)
    )
