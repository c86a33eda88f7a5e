"""How long what a paper says stays known: to the end of a case, a passage, a proof, a section or a chapter."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from derive.papers.math.atoms import subjects
from derive.papers.math.evidence import whole
from derive.papers.math.layout import MathClause, Part
from derive.papers.math.symbols import INDEX_LETTERS
from derive.papers.math.syntax import MathNode, bound_names, free_names, mentions_means
from derive.papers.math.usage import Usage
from derive.papers.math.votes import Region
from derive.papers.prose import wording
from derive.papers.prose.conclusions import as_result, from_proof
from derive.papers.prose.facts import (
    CHAPTER,
    SECTION,
    SENTENCE,
    PaperFact,
    PaperStep,
    definition_of,
    is_update,
    slot_names,
    without,
)
from derive.papers.prose.outline import ITEM, Open
from derive.papers.prose.roles import FormulaUse
from derive.papers.prose.wording import Reach, Role

_NAMES_RESULT = re.compile(r"theorem|lemma|proposition|corollary|claim \w|main")


@dataclass
class _Theorem:
    facts: list[PaperFact]
    kinds: dict[str, str]
    conclusions: list[PaperStep] = field(default_factory=list)
    ignored: list[PaperFact] = field(default_factory=list)
    results: list[PaperFact] = field(default_factory=list)
    name: str = ""
    proved: bool = False
    is_quoted: bool = False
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
    items: int = 0
    # The region of its latest relation, if that is displayed.
    last_display: Region = ()
    words: list[str] = field(default_factory=list)
    before_part: set[PaperFact] | None = None
    # The formula of the latest "if", or the two of "either ... or".
    alternatives: list[MathClause] = field(default_factory=list)
    # What was supposed of a variable that a "for all" then took over. Later steps may be about either.
    shadowed: list[PaperFact] = field(default_factory=list)
    # In a theorem, what only one of its parts supposes. The proof may be about another.
    of_one_part: set[PaperFact] = field(default_factory=set)
    # The symbols that no longer have the values which its theorem speaks of.
    rebound: set[str] = field(default_factory=set)
    # What was said under one law, as in "under the null hypothesis".
    law_of: dict[PaperFact, set[str]] = field(default_factory=dict)


class Scopes:
    """The blocks that are open at a place in the paper, each with its facts."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.steps: list[PaperStep] = []
        # The displayed steps and goals of the last sentence that had formulas, outside any block.
        self.latest: list[PaperStep] = []
        self.blocks = [_OpenBlock(Open(""))]
        self.theorems: dict[str, _Theorem] = {}
        self.labelled: dict[str, list[PaperFact]] = {}
        self.unproved: _Theorem | None = None
        self.earlier: list[_Theorem] = []
        # The symbols that the words of the section single out, so that no result about them is general.
        self.particular: set[str] = set()
        # Those that the paragraph calls one of many, and the particular ones where each label stands.
        self.singled: frozenset[str] = frozenset()
        self.tied: dict[str, set[str]] = {}
        # The definitions that are said to be older than their place.
        self.recalled: set[PaperFact] = set()
        # The labels and the hypotheses of each assumption that has a block.
        self.assumptions: list[tuple[set[str], set[PaperFact]]] = []
        self.sentence: list[Part] = []
        self.words = ""
        # The range of `x` in "for every positive x".
        self.domains: dict[MathClause, MathNode] = {}
        self.references: list[str] = []
        self.list_role: Role | None = None
        # After "there are two cases", a formula that opens an item names its case.
        self.lists_cases = self.starts_item = False
        # After "is a norm if", the items are neither supposed nor asserted.
        self.lists_criteria = False

    @property
    def block(self) -> _OpenBlock:
        return self.blocks[-1]

    def expire(self, level: int) -> None:
        block = self.block
        if level < SENTENCE:
            self.singled = frozenset()
            self.end_item(starts_another=level == ITEM)
        if len(self.blocks) == 1 and CHAPTER < level <= SECTION:
            # A later section is probably about the same algorithm.
            rules = [fact for fact in block.facts if fact.until == SECTION and fact.general and is_update(fact.node)]
            block.facts += [replace(fact, kind="stated", until=CHAPTER) for fact in rules]
        block.facts = [
            fact for fact in block.facts if fact.until < level or fact in block.inherited or _is_notation(fact)
        ]
        if level < SENTENCE and level != ITEM:
            self.list_role, block.suspended = None, set()
        if len(self.blocks) == 1 and level <= SECTION:
            block.complete, block.on_event, block.ignored = False, False, []
            self.unproved, self.latest = None, []
            self.particular = set()
            if level == CHAPTER:
                block.kinds, self.earlier = {}, []

    def end_item(self, starts_another: bool) -> None:
        """What an item of a list supposes for its own steps does not hold in the next."""
        block = self.block
        own = [fact for fact in block.facts if fact not in block.before_item] if block.before_item is not None else []
        if block.opening.kind == "theorem" and block.theorem:
            used = {fact for step in block.theorem.conclusions for fact in step.facts}
            block.facts = [fact for fact in block.facts if fact not in own or fact not in used or fact.defines]
        elif any(fact.kind == "step" for fact in own):
            self.withdraw([fact for fact in own if fact.role == "suppose" and not fact.comment])
        block.before_item = set(block.facts) if starts_another else None
        block.items += starts_another

    def open(self, opening: Open) -> None:
        outer = self.block
        facts = [fact for fact in outer.facts if fact.until < ITEM or len(self.blocks) > 1]
        block = _OpenBlock(opening, facts, dict(outer.kinds), frozenset(facts), outer.complete)
        block.on_event = outer.on_event and len(self.blocks) > 1
        if opening.kind == "theorem":
            block.theorem = _Theorem([], {}, ignored=block.ignored, name=opening.name.lower())
        elif opening.kind == "proof":
            named = [self.theorems[label] for label in opening.about if label in self.theorems]
            tools = [self.theorems.get(label) for label in opening.tools]
            last = self.unproved if self.unproved and _may_prove(opening, self.unproved, tools) else None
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
        conclusions, self.latest = self.latest, []
        if len(self.blocks) > 1 or proof.about or _NAMES_RESULT.search(proof.title) or not conclusions:
            return None
        self.steps = [step for step in self.steps if step not in conclusions]
        for step in conclusions:
            step.kind = "conclusion"
        return _Theorem([fact for fact in block.facts if fact.step not in conclusions], block.kinds, conclusions)

    def close(self) -> None:
        block, self.lists_cases, self.latest = self.blocks.pop(), False, []
        kind, theorem = block.opening.kind, block.theorem
        own = [fact for fact in block.facts if fact not in block.inherited]
        if kind == "theorem" and theorem:
            # A result says something. If nothing was taken for that, its last formula is, whatever the words seemed.
            last = [fact.region for fact in own if fact.kind == "hypothesis" and fact.node.kind == "relation"][-1:]
            said = [fact for fact in own if [fact.region] == last == [block.last_display]] * (not theorem.conclusions)
            theorem.facts = [fact for fact in block.facts if fact not in block.of_one_part and fact not in said]
            theorem.kinds, theorem.complete = block.kinds, block.complete
            restated = [self.theorems[label] for label in block.opening.about if label in self.theorems]
            self.theorems |= dict.fromkeys(block.opening.labels, theorem)
            self.unproved = restated[0] if restated and not theorem.conclusions else theorem
            plain = [step for step in theorem.conclusions if not step.hedge]
            theorem.results = [as_result(step, self.premises(step, block), self.particular) for step in plain]
            self.earlier.append(theorem)
            for label in block.opening.labels:
                self.labelled[label] = [step.as_fact(self.premises(step, block)) for step in theorem.conclusions]
        elif kind == "proof" and theorem and wording.NO_PROOF.fullmatch(" ".join(block.words).strip()):
            theorem.is_quoted = True
        elif kind == "proof" and theorem and not theorem.proved:
            theorem.proved = True
            own = [fact for fact in own if fact.until < ITEM and not fact.names & block.rebound]
            for step in theorem.conclusions:
                lasting = (fact for fact in own if not _is_of_another_part(fact, step))
                step.facts += tuple(from_proof(step, lasting, block.shadowed, self.is_described))
                step.complete, step.kinds, step.ignored = block.complete, block.kinds, tuple(block.ignored)
                self.steps.append(step)
        elif kind in ("definition", "assumption"):
            kept = ("definition", "hypothesis")[: 1 + (kind == "assumption")]
            standing = [replace(fact, until=CHAPTER) for fact in own if fact.kind in kept]
            for fact in standing:
                self.know(fact)
            if kind == "assumption":
                self.assumptions.append((set(block.opening.labels), {fact for fact in standing if not fact.defines}))
            self.block.kinds |= block.kinds
            given = [f if f.defines else replace(f, kind="stated") for f in own if f.defines or kind == "assumption"]
            self.labelled |= dict.fromkeys(block.opening.labels, given)

    def is_described(self, definition: PaperFact) -> bool:
        """Whether the function stands by itself somewhere, as in "for any function $f$"."""
        name = definition.node.kids[0].items[0].text if definition.node.kids[0].items else ""
        return definition not in self.recalled and bool(self.usage.answer("named", name, definition.region, widest=2))

    def premises(self, step: PaperStep, block: _OpenBlock) -> list[PaperFact]:
        return [fact for fact in step.facts if fact not in block.inherited]

    def turn(self, words: str, found: list[FormulaUse]) -> None:
        """Ends what the wording of a new sentence leaves behind."""
        self.end_suppositions(words, found)
        new_case = bool(wording.NEW_CASE.search(words))
        new_part = self.block.opening.kind == "theorem" and wording.OPENS_WITH_PROVISO.match(words)
        if new_case or new_part or any(use.role == "case" and use.reach != "sentence" for use in found):
            self.end_cases(also_supposed=new_case)
        if wording.NEW_TOPIC.search(words):
            self.end_passing("passage", "topic")
        elif not wording.CONTINUES.match(words):
            self.end_passing("passage")
        if wording.JUSTIFIES.match(words):
            self.block.suspended.update(self.block.asserted)

    def end_suppositions(self, words: str, found: list[FormulaUse]) -> None:
        block = self.block
        if block.opening.kind == "proof" and wording.DIRECTION.match(words):
            block.facts = [fact for fact in block.facts if fact in block.inherited or fact.defines or fact.comment]
        elif block.opening.kind == "proof" and wording.NEW_PART.match(words):
            own = [fact for fact in block.facts if block.before_part is not None and fact not in block.before_part]
            self.withdraw([fact for fact in own if fact.role in ("suppose", "case") and not fact.comment])
            block.before_part = set(block.facts)
        if block.opening.kind != "theorem" and wording.SUPPOSES_ANEW.match(words):
            names = {name for use in found if use.role == "suppose" for name in free_names(whole(use.clause))}
            self.withdraw([fact for fact in block.supposed if fact.names == names])
        if wording.DEPENDENCE.search(words):
            self.withdraw(
                [fact for fact in block.facts if fact.node.kind == "independent" and fact not in block.inherited]
            )
        if block.opening.kind == "theorem":
            self.keep_to_named_assumptions(words)

    def keep_to_named_assumptions(self, words: str) -> None:
        """A theorem that names some assumptions, or a run of them, does not make the others."""
        named = [k for k, (labels, _) in enumerate(self.assumptions) if not labels.isdisjoint(self.references)]
        is_waived = re.search(r"\bwithout (the )?assumption", words)
        for k, (_, facts) in enumerate(self.assumptions):
            if (k in named or not named) if is_waived else (named and not named[0] <= k <= named[-1]):
                self.block.facts = [fact for fact in self.block.facts if fact not in facts]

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

    def turn_to_laws(self, laws: set[str]) -> None:
        self.withdraw([fact for fact, named in self.block.law_of.items() if laws and named != laws])

    def keep_to_laws(self, laws: set[str], new: list[PaperFact]) -> None:
        """A sentence about two laws does not tell which fact is whose. Notation is the same under all."""
        if laws and self.block.opening.kind != "theorem":
            for fact in (each for each in new if not (each.defines and each.node.kids[1].kids)):
                self.block.law_of[fact] = laws
                self.block.passing.setdefault(fact, "topic" if len(laws) == 1 else "sentence")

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

    def cited(self, label: str) -> list[PaperFact]:
        being_proved = [block.theorem for block in self.blocks if block.theorem]
        conclusions = {step for theorem in being_proved for step in theorem.conclusions}
        at_hand = {(fact.node, fact.place) for fact in self.block.facts}
        found = self.labelled.get(label, [])
        return [fact for fact in found if fact.step not in conclusions and (fact.node, fact.place) not in at_hand]

    def is_about_others(self, fact: PaperFact, label: str, found: list[FormulaUse]) -> bool:
        """Whether a display of another section has a letter that was tied there, and that means another thing here."""
        if not fact.step or not found or fact.region[:2] == found[0].clause.region[:2]:
            return False
        ranges = [whole(use.clause) for use in found if use.role == "each"]
        ranges += [each.node for each in self.temporary() if each.role == "each"]
        tied = self.tied.get(label, set()) & fact.names - set(INDEX_LETTERS) - slot_names(fact.node)
        there = {each.defines: each.node.kids for each in fact.step.facts if each.defines in fact.keys}
        redefined = (there.get(each.defines or "", each.node.kids) != each.node.kids for each in self.block.facts)
        return any(tied & bound_names(each) for each in ranges) or (label in self.tied and any(redefined))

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
        is_standing = kind == "hypothesis" and wording.THROUGHOUT.search(self.words)
        until = SECTION if len(self.blocks) == 1 and not is_standing else CHAPTER
        sure = sure or not self.block.on_event
        return PaperFact(node, clause.region, clause.place, kind, until, sure, singled=self.singled)

    def know(self, fact: PaperFact) -> None:
        block = self.block
        if fact.defines and any(_settles(old, fact.defines) and old.node != fact.node for old in block.facts):
            # What was known of the symbol was known of its old value.
            start = next(k for k, old in enumerate(block.facts) if _settles(old, fact.defines))
            start = start if block.facts[start].kind != "definition" else 0
            block.facts[start:] = [
                old for old in block.facts[start:] if not _rests_on(old, fact.defines) or old.general
            ]
        if fact.kind == "stated" and fact.role != "reason" and definition_of(fact.node):
            # Two formulas for one symbol would be an equation that nobody meant.
            given = (old for old in block.facts if not (old.step or old.comment) and old.node.text in ("=", "≔"))
            rivals = [old for old in given if old.node.kids[0] == fact.node.kids[0] and old.node.kids != fact.node.kids]
            block.facts = [old for old in block.facts if old not in rivals or old.region == fact.region]
        if is_update(fact.node):
            subject = subjects(fact.node.kids[0])[0].name
            older = [
                old for old in block.facts if old.until == CHAPTER and old.kind == "stated" and is_update(old.node)
            ]
            block.facts = [
                old for old in block.facts if old not in older or subject != subjects(old.node.kids[0])[0].name
            ]
        for old in [
            old for old in block.facts if fact.defines and old.defines in fact.keys and fact.defines in old.keys
        ]:
            if old.defines != fact.defines and not old.parameters and not fact.parameters:
                # Two definitions by each other would be an equation that nobody meant.
                block.facts = [each for each in block.facts if old.defines not in each.keys]
        block.facts.append(fact)

    def forget(self, names: set[str], everywhere: bool) -> None:
        """A variable that is brought in anew has nothing to do with an older one of its name."""
        block = self.block
        own = [fact for fact in block.facts if fact not in block.inherited or block.opening.kind == "proof"]
        local = everywhere and any(f.kind != "step" and f not in block.inherited and f.names & names for f in own)
        kept = {fact for fact in own if not local or fact in block.inherited or block.opening.kind == "theorem"}
        kept -= {fact for fact in kept if everywhere and fact.singled & names and fact not in block.inherited}
        dropped = [fact for fact in block.facts if fact not in kept and fact.names & names]
        if everywhere:
            block.shadowed += [fact for fact in dropped if fact.role == "suppose" and fact not in block.inherited]
        block.facts = list(without(block.facts, dropped, names, block.inherited))

    def rebind(self, names: set[str]) -> None:
        """Nothing that was known of a symbol is known of its new value."""
        self.block.facts = [fact for fact in self.block.facts if not fact.names & names]
        self.block.rebound |= names

    def temporary(self) -> list[PaperFact]:
        return [fact for fact in self.block.facts if fact.until >= ITEM and fact.role in ("each", "case")]

    def in_force(self) -> list[PaperFact]:
        """The cases and ranges that a step stands under, with what has been chosen for the variables of those."""
        temporary, found, varying = self.temporary(), [], set[str]()
        for fact in self.block.facts:
            if fact in temporary:
                found.append(fact)
                varying |= bound_names(fact.node) if fact.role == "each" else set()
            elif fact.names & varying and (fact.kind != "step" or fact.role == "choice") and not fact.general:
                found.append(fact if fact.kind == "definition" else replace(fact, kind="hypothesis"))
                varying |= {each.name for each in subjects(fact.node.kids[0])} if fact.defines else set()
        return found

    def arbitrary(self, node: MathNode) -> tuple[str, ...]:
        """The arguments and indices that both sides have, and that nothing has singled out."""
        if node.kind != "relation" or self.block.on_event or wording.CHOOSES.search(self.words):
            return ()
        if any("induct" in words for words in self.block.words):
            return ()
        names = slot_names(node).intersection(*map(free_names, node.kids)) - self.particular
        return tuple(sorted(name for name in names if len(name) == 1 and name.islower()))

    def is_known(self, key: str) -> bool:
        """An equation that no word calls a definition is one only for a symbol that is new."""
        block = self.block
        stated = [step.as_fact([]) for step in block.theorem.conclusions] if block.theorem else []
        in_proof = block.opening.kind == "proof"
        return any(
            key in (fact.keys if fact.kind == "step" or fact.role == "recall" or in_proof else [fact.defines])
            for fact in (*block.facts, *stated)
        )


def _may_prove(proof: Open, theorem: _Theorem, tools: list[_Theorem | None]) -> bool:
    """A proof "of the main bound" is not about the lemma before it, nor about a result that it applies."""
    if not re.match(r"(proof )?(of|for)\b", proof.title):
        return True
    kind = "theorem" if re.search("thm|theo", theorem.name) else theorem.name[:3]
    is_minor = theorem.name.startswith(("lem", "fact", "claim", "obs"))
    names_one = _NAMES_RESULT.search(proof.title.replace("main", "") if kind == "theorem" else proof.title)
    return not any(theorem is each for each in tools) and (kind in proof.title or not (is_minor or names_one))


def _is_of_another_part(fact: PaperFact, conclusion: PaperStep) -> bool:
    return bool(fact.step and fact.step.item and conclusion.item and fact.step.item != conclusion.item)


def _is_notation(fact: PaperFact) -> bool:
    """Such as `N_k(T) := ...`, which a book keeps from chapter to chapter, unlike `f(x)`."""
    is_explicit = fact.until == CHAPTER and fact.node.text == "≔" and len(fact.parameters) > 1
    return bool(fact.defines and is_explicit and not fact.defines[0].islower())


def _rests_on(fact: PaperFact, key: str) -> bool:
    """The ends of a chain may have lost a symbol that the way between them needed."""
    return any(key in each.keys for each in (fact, *fact.links))


def _settles(fact: PaperFact, key: str) -> bool:
    """Whether the fact gives the symbol a value, as a definition does, or an equation that is supposed or solved."""
    if fact.kind == "definition":
        return fact.defines == key
    solved = definition_of(fact.node)
    supposed = (
        fact.kind == "hypothesis" and fact.node.text == "=" and not mentions_means(fact.node) and not fact.general
    )
    return (supposed and key in fact.keys) or (solved is not None and solved[0] == key)
