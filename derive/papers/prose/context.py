"""Walks through a paper and gives each step the facts that stand before it, each in its scope."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product

from derive.papers.math.atoms import atom_of, subjects
from derive.papers.math.items import show, walk
from derive.papers.math.layout import MathClause, Part, Reference
from derive.papers.math.notation import CHECKED
from derive.papers.math.syntax import MathNode, bound_names, free_names, mentions_means, parse
from derive.papers.math.usage import Usage, whole
from derive.papers.prose import roles, wording
from derive.papers.prose.comments import read_comment
from derive.papers.prose.conclusions import as_result, from_proof, with_chance
from derive.papers.prose.descriptions import descriptions
from derive.papers.prose.facts import (
    CHAPTER,
    SECTION,
    SENTENCE,
    PaperFact,
    PaperStep,
    definition_of,
    ends_of,
    is_update,
    without,
)
from derive.papers.prose.outline import ITEM, PARAGRAPH_END, Break, Close, Comment, Event, Open, PassedOver, Sentence
from derive.papers.prose.qualities import qualities
from derive.papers.prose.roles import FormulaUse
from derive.papers.prose.wording import Reach, Role
from derive.papers.tex.tokens import Place

MAX_RESULTS = 12
_NO_STEP = set("∈∉∼↦←")
_PASSED_OVER = {
    "suppose": "taken as a hypothesis", "case": "taken as a hypothesis", "each": "taken as a hypothesis",
    "name": "taken as a definition", "goal": "taken as a goal", "mention": "only mentioned",
}  # fmt: skip


@dataclass
class _Theorem:
    facts: list[PaperFact]
    kinds: dict[str, str]
    conclusions: list[PaperStep] = field(default_factory=list)
    ignored: list[PaperFact] = field(default_factory=list)
    results: list[PaperFact] = field(default_factory=list)
    name: str = ""
    proved: bool = False
    complete: bool = False


@dataclass
class _OpenBlock:
    """What is known inside a theorem, a proof, or the paper itself."""

    opening: Open
    facts: list[PaperFact] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    inherited: frozenset[PaperFact] = frozenset()
    complete: bool = False
    on_event: bool = False
    theorem: _Theorem | None = None
    ignored: list[PaperFact] = field(default_factory=list)
    # The cases and special values that the wording of a later sentence can end.
    passing: dict[PaperFact, Reach] = field(default_factory=dict)
    # What the last sentence with formulas asserted, and what is being justified after it was asserted.
    asserted: list[PaperFact] = field(default_factory=list)
    suspended: set[PaperFact] = field(default_factory=set)
    # What a contradiction would refute, and whether it was supposed for that purpose.
    supposed: list[PaperFact] = field(default_factory=list)
    seeks_contradiction: bool = False
    before_item: set[PaperFact] | None = None
    # What was known before "in the first case", while the text is about that case.
    before_case: set[PaperFact] | None = None
    # What was supposed of a variable that a "for all" then took over. Later steps may be about either.
    shadowed: list[PaperFact] = field(default_factory=list)


class StepCollector:
    def __init__(self, events: Iterable[Event], usage: Usage) -> None:
        self.usage = usage
        self.steps: list[PaperStep] = []
        self.warnings: list[tuple[Place, str]] = []
        self.blocks = [_OpenBlock(Open(""))]
        self.theorems: dict[str, _Theorem] = {}
        self.labelled: dict[str, list[PaperFact]] = {}
        self.unproved: _Theorem | None = None
        self.earlier: list[_Theorem] = []
        # The symbols that the words of the section single out, so that no result about them is general.
        self.particular: set[str] = set()
        self.sentence: list[Part] = []
        self.words = ""
        self.list_role: Role | None = None
        # After "there are two cases", a formula that opens an item names its case.
        self.lists_cases = self.starts_item = False
        self.passed_over: list[PassedOver] = []
        self.stepped: dict[MathClause, PaperStep] = {}
        # The range of `x` in "for every positive x".
        self.domains: dict[MathClause, MathNode] = {}
        for event in events:
            match event:
                case Sentence():
                    self.read(event)
                case Comment():
                    self.comment(event)
                case Open():
                    self.open(event)
                case Close():
                    self.close()
                case Break(level):
                    self.expire(level)
                    self.starts_item = level == ITEM
                    self.lists_cases &= level >= ITEM
                case PassedOver():
                    self.passed_over.append(event)
        checked = {step.clause for step in self.steps}
        quoted = (step for clause, step in self.stepped.items() if clause.displayed and clause not in checked)
        self.passed_over += [PassedOver(step.place, "in a result that has no proof here") for step in quoted]

    @property
    def block(self) -> _OpenBlock:
        return self.blocks[-1]

    def expire(self, level: int) -> None:
        block = self.block
        if level < SENTENCE:
            self.end_listed_case()
            self.end_item(starts_another=level == ITEM)
        block.facts = [fact for fact in block.facts if fact.until < level or fact in block.inherited]
        if level < SENTENCE and level != ITEM:
            self.list_role, block.suspended = None, set()
        if len(self.blocks) == 1 and level <= SECTION:
            block.complete, block.on_event, block.ignored = False, False, []
            self.unproved = None
            self.particular = set()
            if level == CHAPTER:
                block.kinds, self.earlier = {}, []

    def end_listed_case(self) -> None:
        block, before = self.block, self.block.before_case
        if before is not None and block.opening.kind != "theorem":
            block.facts = [fact for fact in block.facts if fact in before or fact.comment]
        block.before_case = None

    def end_item(self, starts_another: bool) -> None:
        """What an item of a list supposes for its own steps does not hold in the next."""
        block = self.block
        own = [fact for fact in block.facts if fact not in block.before_item] if block.before_item is not None else []
        if any(fact.kind == "step" for fact in own):
            self.withdraw([fact for fact in own if fact.role == "suppose" and not fact.comment])
        block.before_item = set(block.facts) if starts_another else None

    def open(self, opening: Open) -> None:
        outer = self.block
        facts = [fact for fact in outer.facts if fact.until < ITEM or len(self.blocks) > 1]
        block = _OpenBlock(opening, facts, dict(outer.kinds), frozenset(facts), outer.complete)
        block.on_event = outer.on_event and len(self.blocks) > 1
        if opening.kind == "theorem":
            block.theorem = _Theorem([], {}, ignored=block.ignored, name=opening.name.lower())
        elif opening.kind == "proof":
            named = [self.theorems[label] for label in opening.about if label in self.theorems]
            last = self.unproved if self.unproved and _may_prove(opening, self.unproved) else None
            block.theorem, self.unproved = named[0] if named else last or self.announced(opening), None
            if block.theorem:
                block.facts = list(block.theorem.facts)
                block.inherited = frozenset(block.facts)
                block.kinds |= block.theorem.kinds
                block.complete |= block.theorem.complete
                block.ignored += block.theorem.ignored
                block.on_event |= not all(fact.sure for step in block.theorem.conclusions for fact in step.facts)
        self.blocks.append(block)

    def announced(self, proof: Open) -> _Theorem | None:
        """A display that a proof follows at once is what that proves."""
        block = self.block
        stated = [fact.step for fact in block.asserted if fact.step and fact in block.facts]
        if len(self.blocks) > 1 or proof.about or not stated or not all(step.kind == "display" for step in stated):
            return None
        conclusions = list(dict.fromkeys(stated))
        if self.steps[-len(conclusions) :] != conclusions:
            return None
        del self.steps[-len(conclusions) :]
        for step in conclusions:
            step.kind = "conclusion"
        return _Theorem([fact for fact in block.facts if fact.step not in conclusions], block.kinds, conclusions)

    def close(self) -> None:
        self.end_listed_case()
        block, self.lists_cases = self.blocks.pop(), False
        kind, theorem = block.opening.kind, block.theorem
        own = [fact for fact in block.facts if fact not in block.inherited]
        if kind == "theorem" and theorem:
            theorem.facts, theorem.kinds, theorem.complete = block.facts, block.kinds, block.complete
            restated = [self.theorems[label] for label in block.opening.about if label in self.theorems]
            self.theorems |= dict.fromkeys(block.opening.labels, theorem)
            self.unproved = restated[0] if restated and not theorem.conclusions else theorem
            plain = [step for step in theorem.conclusions if not step.hedge]
            theorem.results = [as_result(step, self.premises(step, block), self.particular) for step in plain]
            self.earlier.append(theorem)
            for label in block.opening.labels:
                self.labelled[label] = [step.as_fact(self.premises(step, block)) for step in theorem.conclusions]
        elif kind == "proof" and theorem and not theorem.proved:
            theorem.proved = True
            for step in theorem.conclusions:
                step.facts += tuple(
                    from_proof(step, (fact for fact in own if fact.until < ITEM), block.shadowed, self.is_described)
                )
                step.complete, step.kinds, step.ignored = block.complete, block.kinds, tuple(block.ignored)
                self.steps.append(step)
        elif kind in ("definition", "assumption"):
            for fact in own:
                if fact.kind == "definition" or (kind == "assumption" and fact.kind == "hypothesis"):
                    self.know(replace(fact, until=CHAPTER))
            self.block.kinds |= block.kinds

    def is_described(self, definition: PaperFact) -> bool:
        """Whether the function stands by itself somewhere, as in "for any function $f$"."""
        name = definition.node.kids[0].items[0].text if definition.node.kids[0].items else ""
        return bool(self.usage.answer("named", name, definition.region, widest=2))

    def results(self, use: FormulaUse) -> tuple[tuple[PaperFact, bool], ...]:
        """A theorem with no proof yet is left out wherever the text may be proving it."""
        open_theorems = [block.theorem for block in self.blocks if block.theorem]
        cited = [self.theorems.get(part.label) for part in self.sentence if isinstance(part, Reference)]
        is_elsewhere = use.role == "reason" or (self.block.opening.kind == "proof" and self.block.theorem)
        found = [each for each in self.earlier[-MAX_RESULTS:] if each.proved or is_elsewhere]
        return tuple(
            (fact, any(theorem is each for each in cited))
            for theorem in {id(each): each for each in (*found, *cited) if each}.values()
            if not any(theorem is each for each in open_theorems)
            for fact in theorem.results
            if not any(fact.node == step.node for each in open_theorems for step in each.conclusions)
        )

    def premises(self, step: PaperStep, block: _OpenBlock) -> list[PaperFact]:
        return [fact for fact in step.facts if fact not in block.inherited]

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
        self.sentence = parts
        is_label = self.starts_item and self.lists_cases and not comment and bool(wording.LONE_FORMULA.match(words))
        self.starts_item = bool(wording.CASE_NUMBER.fullmatch(words))
        self.lists_cases |= bool(wording.CASES.search(words))
        if is_label and not any(isinstance(part, MathClause) and part.displayed for part in parts[:1]):
            parts, words = ["case", *parts], f"case {words}"
        found = roles.uses(parts, self.list_role)
        block.on_event |= roles.on_event(parts) and any(use.role != "mention" for use in found)
        if parts[-1:] == ["<list>"]:
            self.list_role = "suppose" if re.search(r"\b(suppose|assum\w+|conditions?)\b", words) else None
        if not comment:
            self.turn(words, found)
        before, quantified = set(block.facts), {use.clause for use in found if use.role == "each"}
        for description in descriptions(parts, block.opening.kind == "theorem" and not words.startswith("then")):
            for atom, kind in product(description.atoms, sorted(description.kinds)):
                if kind == "random" or (kind == "fixed" and atom.name not in block.kinds):
                    block.kinds[atom.name] = kind
                elif kind == "particular":
                    self.particular.add(atom.name)
                elif kind == "information":
                    self.usage.vote(kind, atom.name, "yes", description.clause.region)
                elif kind in ("vector", "matrix", "other", "set"):
                    self.usage.vote("sort", atom.key, kind, description.clause.region, 3)
                    if kind in ("matrix", "other"):
                        self.usage.declare(atom.key, kind, description.clause.region[:4])
            if description.fact and description.fact.text == "∈" and _is_bare(description.clause, quantified):
                self.domains[description.clause] = description.fact
            elif description.fact:
                self.know(self.fact(description.fact, description.clause, "hypothesis", sure=True))
        self.take_qualities(parts, words, found)
        cited = [fact for part in parts if isinstance(part, Reference) for fact in self.cited(part.label)]
        for use in found:
            if wording.CONTRAST.search(use.lead):
                self.end_passing("sentence", "passage")
            self.take(use, found, cited, comment)
        self.note_unchecked(sentence, found)
        self.expire(SENTENCE)
        self.look_back(words, [fact for fact in block.facts if fact not in before], bool(found))

    def take_qualities(self, parts: list[Part], words: str, found: list[FormulaUse]) -> None:
        """What is supposed of a symbol in words is a hypothesis, and what is only said of it is unproved."""
        block = self.block
        is_supposed = bool(wording.SETS_UP.search(words)) or block.opening.kind == "assumption"
        if block.opening.kind == "definition" or wording.NOT_YET_SHOWN.search(words):
            return
        if block.opening.kind == "theorem" and (not is_supposed or re.match("then|moreover|furthermore", words)):
            return
        for quality in qualities(parts):
            said_before = roles.words_of(parts[: parts.index(quality.clause)])
            if block.opening.kind == "theorem" and re.search(r"\bthen\b", said_before):
                continue
            fact = self.fact(quality.node, quality.clause, "hypothesis" if is_supposed else "stated", sure=True)
            fact = replace(
                fact, role="suppose" if is_supposed else "recall", general=quality.general, over=quality.over
            )
            if re.search(r"\b(if|when|case)\b", said_before) and block.opening.kind != "theorem":
                fact = replace(fact, kind="hypothesis", role="case", until=SENTENCE)
            self.know(fact)
            block.kinds = dict.fromkeys(quality.fixed, "fixed") | block.kinds

    def turn(self, words: str, found: list[FormulaUse]) -> None:
        """Ends what the wording of a new sentence leaves behind."""
        if wording.ONE_CASE.search(words):
            self.end_listed_case()
            self.block.before_case = set(self.block.facts)
        elif wording.ALL_CASES.search(words) or words.startswith("otherwise"):
            self.end_listed_case()
        new_case = bool(wording.NEW_CASE.search(words))
        if new_case or any(use.role == "case" and use.reach != "sentence" for use in found):
            self.end_cases(also_supposed=new_case)
        if wording.NEW_TOPIC.search(words):
            self.end_passing("passage", "topic")
        elif not wording.CONTINUES.match(words):
            self.end_passing("passage")
        if wording.JUSTIFIES.match(words):
            self.block.suspended.update(self.block.asserted)

    def look_back(self, words: str, new: list[PaperFact], has_formulas: bool) -> None:
        block = self.block
        self.end_passing("sentence")
        if has_formulas:
            block.asserted = [fact for fact in new if fact.kind in ("step", "stated")]
        supposed = [fact for fact in new if fact.role == "suppose" and not fact.comment]
        is_absurd = bool(wording.ABSURD.search(words))
        if supposed and (is_absurd or not block.seeks_contradiction):
            block.supposed, block.seeks_contradiction = supposed, is_absurd
        elif is_absurd and not supposed and block.opening.kind != "theorem" and not re.search(r"\bby contra", words):
            self.withdraw(block.supposed)
            block.supposed, block.seeks_contradiction = [], False

    def end_passing(self, *reaches: Reach) -> None:
        passing = self.block.passing
        self.withdraw([fact for fact, reach in passing.items() if reach in reaches])
        self.block.passing = {fact: reach for fact, reach in passing.items() if reach not in reaches}

    def withdraw(self, premises: list[PaperFact]) -> None:
        """What was asserted under a premise goes with it, unless it was stated so as to outlast it."""
        for premise in premises:
            facts = self.block.facts
            if premise in facts:
                start = facts.index(premise)
                facts[start:] = [
                    fact
                    for fact in facts[start + 1 :]
                    if fact.kind in ("hypothesis", "definition")
                    or premise in fact.provided
                    or (premise.role == "each" and premise.node in fact.over)
                    or fact.until < ITEM <= premise.until
                ]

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

    def cited(self, label: str) -> list[PaperFact]:
        being_proved = [block.theorem for block in self.blocks if block.theorem]
        conclusions = {step for theorem in being_proved for step in theorem.conclusions}
        at_hand = {(fact.node, fact.place) for fact in self.block.facts}
        found = self.labelled.get(label, [])
        return [fact for fact in found if fact.step not in conclusions and (fact.node, fact.place) not in at_hand]

    def end_cases(self, also_supposed: bool) -> None:
        block = self.block
        if block.opening.kind == "theorem" and not (block.theorem and block.theorem.conclusions):
            return
        for position, fact in enumerate(block.facts):
            if fact not in block.inherited and fact.role in ("case", "suppose")[: 1 + also_supposed]:
                later = [
                    each
                    for each in block.facts[position + 1 :]
                    if (each.kind == "definition" and each.role != "case") or fact in each.provided
                ]
                block.facts = block.facts[:position] + later
                return

    def fact(self, node: MathNode, clause: MathClause, kind: str, sure: bool = False) -> PaperFact:
        until = SECTION if len(self.blocks) == 1 else CHAPTER
        return PaperFact(node, clause.region, clause.place, kind, until, sure or not self.block.on_event)

    def know(self, fact: PaperFact) -> None:
        block = self.block
        if fact.defines and any(_settles(old, fact.defines) and old.node != fact.node for old in block.facts):
            # What was known of the symbol was known of its old value.
            start = next(k for k, old in enumerate(block.facts) if _settles(old, fact.defines))
            start = start if block.facts[start].kind != "definition" else 0
            block.facts[start:] = [old for old in block.facts[start:] if fact.defines not in old.keys or old.general]
        block.facts.append(fact)

    def forget(self, names: set[str], everywhere: bool) -> None:
        """A variable that is brought in anew has nothing to do with an older one of its name."""
        block = self.block
        own = [fact for fact in block.facts if fact not in block.inherited or block.opening.kind == "proof"]
        local = everywhere and any(f.kind != "step" and f not in block.inherited and f.names & names for f in own)
        kept = {fact for fact in own if not local or fact in block.inherited or block.opening.kind == "theorem"}
        dropped = [fact for fact in block.facts if fact not in kept and fact.names & names]
        if everywhere:
            block.shadowed += [fact for fact in dropped if fact.role == "suppose" and fact not in block.inherited]
        block.facts = list(without(block.facts, dropped, names, block.inherited))

    def take(
        self, use: FormulaUse, sentence: Sequence[FormulaUse], cited: list[PaperFact], comment: Place | None
    ) -> None:
        clause, role, block = use.clause, use.role, self.block
        in_theorem = block.opening.kind == "theorem"
        if role == "each":
            governed = [each for each in sentence if use in each.over]
            if not governed or any(each.role in ("claim", "reason") for each in governed):
                self.forget(bound_names(whole(clause)) if not use.lead.endswith(("that", "with")) else set(), True)
                leads = all(sentence.index(use) < sentence.index(each) for each in governed) and not use.aside
                fact = replace(self.fact(self.domain(use), clause, "hypothesis", sure=True), role=role)
                if not in_theorem:
                    fact = replace(fact, until=PARAGRAPH_END if leads else SENTENCE)
                    block.passing[fact] = use.reach
                self.know(fact)
            return
        if clause.annotates and clause.relations[0].text == "≔":
            self.name_part(use)
            return
        if role != "goal" and [sign.text for sign in clause.relations] == ["≡"] and self.defines_anew(clause):
            clause.relations[0] = replace(clause.relations[0], text="≔")
        if role == "mention" and [sign.text for sign in clause.relations] == ["≔"]:
            role = "name"
        if role == "mention":
            block.ignored.append(self.fact(whole(clause), clause, "stated"))
        if role in ("goal", "mention"):
            return
        sides = list(map(parse, clause.sides))
        for position, (sign, pair) in enumerate(zip(clause.relations, pairwise(sides), strict=True)):
            node = MathNode("relation", sign.text, pair, (*pair[0].items, sign, *pair[1].items))
            link_role = self.role_of_link(use, node, position)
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

    def defines_anew(self, clause: MathClause) -> bool:
        """Whether its left side is a symbol that has not occurred before."""
        defined = definition_of(replace(whole(clause), text="="))
        return bool(defined) and self.is_first_use(clause)

    def name_part(self, use: FormulaUse) -> None:
        """The label under a brace names the part, unless it has a meaning already."""
        clause, node = use.clause, whole(use.clause)
        assert clause.annotates
        named = [fact for fact in self.block.facts if fact.role != "label"]
        taken = free_names(whole(clause.annotates)).union(*(fact.names for fact in named))
        if (atom := atom_of(node.kids[0])) and atom.name not in taken and (defined := definition_of(node)):
            self.know(replace(self.fact(node, clause, "definition", sure=True), role="label", defines=defined[0]))

    def role_of_link(self, use: FormulaUse, node: MathNode, position: int) -> Role:
        role, kind = use.role, self.block.opening.kind
        defined = definition_of(node) if position == 0 or node.text in "≔≕" else None
        if node.text in "≔≕" or (defined and (role == "name" or kind == "definition")):
            return "name"
        is_running_text = len(self.blocks) == 1 and len(use.clause.relations) == 1
        if kind == "definition" or (is_running_text and wording.DEFINES_A_WORD.search(self.words)):
            return "mention"
        if (
            defined
            and role == "claim"
            and not use.clause.displayed
            and wording.PREDICATE.match(use.rest)
            and not self.is_known(defined[0])
        ):
            return "name"
        is_set_out = is_running_text and node.text == "=" and wording.SETS_OUT.search(self.words)
        if role == "claim" and is_set_out and (is_update(node) or (defined and not self.is_known(defined[0]))):
            return "name"
        if role == "name" and position and kind == "theorem":
            return "suppose"
        if kind == "assumption":
            return "suppose"
        if role == "suppose" and position and roles.is_derivation(use.clause) and kind != "theorem":
            return "claim"
        if role == "name" and (use.clause.displayed or use.clause.relations[0].text in "=≔") and position:
            return "claim"
        if role == "name" and use.clause.displayed and not use.aside and node.text != "=":
            return "claim"
        if role == "name" and use.clause.displayed and _rewrites(use, node):
            return "claim"
        if role == "claim" and node.text == "=" and node.kids[1].kind == "list" and "…" in show(node.kids[1].items):
            return "mention"
        if role == "claim" and defined and kind != "theorem" and (not use.cued or self.is_new_function(use, defined)):
            return "claim" if self.is_known(defined[0]) else "name"
        if role == "claim" and not use.cued and len(self.blocks) == 1 and is_update(whole(use.clause)):
            return "recall"
        return role

    def is_new_function(self, use: FormulaUse, defined: tuple[str, tuple[str, ...]]) -> bool:
        """Whatever leads up to `B(u, v) = ...`, it is a definition if nothing in the chapter has spoken of `B`."""
        clause = use.clause
        is_function = bool(defined[1]) and clause.sides[0][-1].text == "()"
        is_used_again = self.usage.counts[parse(clause.sides[0][:1]).text] > 2
        is_new = len(clause.relations) == 1 and self.is_first_use(clause) and not defined[0].endswith("′")
        return is_new and (is_function or is_used_again)

    def is_first_use(self, clause: MathClause) -> bool:
        atom = next(iter(subjects(parse(clause.sides[0]))), None)
        return bool(atom and self.usage.first_use.get((atom.name.rstrip("′"), clause.region[0])) is clause)

    def is_known(self, key: str) -> bool:
        """An equation that no word calls a definition is one only for a symbol that is new."""
        block = self.block
        stated = [step.as_fact([]) for step in block.theorem.conclusions] if block.theorem else []
        in_proof = block.opening.kind == "proof"
        # The derivative of a known function is no new symbol.
        if key.endswith("′") and any(fact.defines == key.rstrip("′") and fact.parameters for fact in block.facts):
            return True
        return any(
            key in (fact.keys if fact.kind == "step" or in_proof else [fact.defines])
            for fact in (*block.facts, *stated)
        )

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
        return inside or (use.clause.displayed and not is_remark) or len(use.clause.relations) > 1

    def premise(self, use: FormulaUse, node: MathNode, role: Role, place: Place, comment: Place | None) -> None:
        block = self.block
        kind = "stated" if role in ("claim", "reason", "recall") else "hypothesis"
        defined = definition_of(node) if role == "name" else None
        if node.text == "∈" and re.search(r"\b(let|fix)\b", use.lead):
            self.forget(bound_names(node), False)
        fact = self.fact(node, use.clause, "definition" if defined else kind, sure=bool(defined or comment))
        if is_update(node) and not use.over:
            fact = replace(fact, general=tuple(sorted(free_names(node.kids[0]) & set("kst"))))
        fact = replace(fact, place=place, role=role, comment=bool(comment), over=tuple(map(self.domain, use.over)))
        if defined:
            lasting = node.text != "=" or re.search(r"defin|denot|let", use.lead) or defined[1]
            fact = replace(fact, defines=defined[0], until=CHAPTER if lasting else fact.until, over=())
        elif role == "case" and block.opening.kind != "theorem":
            fact = replace(fact, until=SENTENCE if len(self.blocks) == 1 else PARAGRAPH_END, sure=False)
        elif kind == "stated":
            unsaid = [each for each in self.temporary() if each.node not in fact.over]
            fact = replace(fact, until=max([fact.until, *(each.until for each in unsaid)]))
        if use.reach != "scope" and block.opening.kind not in ("theorem", "definition", "assumption"):
            if role != "case" and kind == "hypothesis":
                fact = replace(fact, role="case", until=fact.until if use.reach == "topic" else PARAGRAPH_END)
            block.passing[fact] = use.reach
        self.know(fact)
        for label in use.clause.labels:
            self.labelled.setdefault(label, []).append(replace(fact, kind="definition" if defined else "stated"))

    def temporary(self) -> list[PaperFact]:
        return [fact for fact in self.block.facts if fact.until >= ITEM and fact.role in ("each", "case")]

    def step(self, use: FormulaUse, node: MathNode, position: int, cited: list[PaperFact]) -> None:
        block, clause = self.block, use.clause
        # A slip in one side of a chain spoils two links, and the first must not excuse the second.
        facts = [
            fact
            for fact in (*block.facts, *cited)
            if not _precedes(fact, clause, position)
            and fact not in block.suspended
            and not (fact.step and fact.step.clause is clause.justifies)
        ]
        kind = "conclusion" if block.opening.kind == "theorem" else "display" if clause.displayed else "inline"
        event = node
        if use.chance and len(clause.relations) == 1 and use.role == "claim" and not mentions_means(node):
            node = with_chance(node, [*map(self.domain, use.within)], use.chance)
        sure = not block.on_event or node is not event
        step = PaperStep(
            clause, position, node, kind, tuple(facts), dict(block.kinds), block.complete, sure, tuple(block.ignored)
        )
        step.hedge = use.hedge if node is event else ""
        step.results = self.results(use) if kind != "conclusion" else ()
        step.appeals_to_independence = bool(wording.INDEPENDENCE.search(self.words))
        step.names_a_result = bool(wording.NAMES_RESULT.search(self.words))
        lone = [part for part in self.sentence if isinstance(part, MathClause) and not part.displayed]
        step.tried = tuple(
            parse(part.sides[-1]) for part in lone if [sign.text for sign in part.relations] in ([], ["="])
        )
        self.stepped.setdefault(clause, step)
        if kind == "conclusion" and block.theorem:
            block.theorem.conclusions.append(step)
        else:
            self.steps.append(step)
            if use.aim:
                return
            known = len(block.facts)
            self.learn(step, event)
            if use.reach == "sentence":
                block.facts[known:] = [replace(fact, until=SENTENCE) for fact in block.facts[known:]]
        for label in clause.labels:
            local = [fact for fact in step.facts if len(self.blocks) > 1 and fact not in self.blocks[0].facts]
            self.labelled.setdefault(label, []).append(step.as_fact(local or self.temporary()))

    def learn(self, step: PaperStep, event: MathNode) -> None:
        facts, temporary = self.block.facts, self.temporary()
        until = SECTION if len(self.blocks) == 1 else CHAPTER
        facts.append(replace(step.as_fact(temporary), until=until))
        if temporary:
            facts.append(replace(step.as_fact([]), until=max(fact.until for fact in temporary)))
        if step.position == len(step.clause.relations) - 1 and not temporary:
            links = [fact for fact in facts if fact.step and fact.step.clause is step.clause]
            facts += filter(None, [ends_of(links)] if len(links) == step.position + 1 else [])
        if event is not step.node:
            # The text goes on as if the likely event had happened.
            facts.append(replace(step.as_fact(temporary), node=event, until=until, sure=False, role="event"))


def _may_prove(proof: Open, theorem: _Theorem) -> bool:
    """A proof of the main theorem is not about the lemma before it."""
    about = re.match(r"proof of (?:the )?(main|theorem)", proof.title)
    return not about or not theorem.name.startswith("lem")


def _rewrites(use: FormulaUse, node: MathNode) -> bool:
    """After "write", an equation with no lone symbol on either side defines nothing."""
    return bool(re.search(r"writ(e|ing)$", use.lead)) and not any(map(subjects, node.kids))


def _is_signature_or_regime(clause: MathClause) -> bool:
    """`f : A → B`, or the `n → ∞` beside a limit."""
    left = parse(clause.sides[0])
    return left.kind == "such" or (left.kind == "symbol" and show(clause.sides[1]) in ("∞", "+ ∞", "0", "0^+"))


def _is_bare(clause: MathClause, quantified: set[MathClause]) -> bool:
    return clause in quantified and not clause.relations


def _is_range(clause: MathClause) -> bool:
    """Such as the `t > 0` that trails a display."""
    return (
        roles.is_domain(clause)
        and all(len(side) <= 3 for side in clause.sides[1:])
        and all(sign.text != "=" for sign in clause.relations)
    )


def _settles(fact: PaperFact, key: str) -> bool:
    """Whether the fact gives the symbol a value, as a definition does, or an equation that is supposed or solved."""
    if fact.kind == "definition":
        return fact.defines == key
    solved = definition_of(fact.node)
    supposed = (
        fact.kind == "hypothesis" and fact.node.text == "=" and not mentions_means(fact.node) and not fact.general
    )
    return (supposed and key in fact.keys) or (solved is not None and solved[0] == key)


def _precedes(fact: PaperFact, clause: MathClause, position: int) -> bool:
    return fact.step is not None and fact.step.clause is clause and fact.step.position == position - 1
