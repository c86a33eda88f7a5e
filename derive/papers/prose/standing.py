"""Papers reuse their letters. A fact reaches a step only while its symbols and its setting are plainly the same."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from string import ascii_lowercase

from derive.papers.math.atoms import atom_of, subjects
from derive.papers.math.evidence import whole
from derive.papers.math.syntax import MathNode, bare_names, free_names, nodes
from derive.papers.prose.facts import CHAPTER, PaperFact, PaperStep, is_assignment
from derive.papers.prose.settings import Introduction, Setting, Settings
from derive.papers.prose.wording import CONCLUDES, SYMBOL

# How many paragraphs a derived value, and any derived formula, lasts without a reference.
VALUE_REACH, FORMULA_REACH = 2, 12
_ANY_FUNCTION, _COUNTERS = ("f", "g", "h"), tuple("dijkmnrstKMNT")


def standing(step: PaperStep, settings: Settings, later: Sequence[PaperStep]) -> tuple[PaperFact, ...]:
    """`later` are the next few steps."""
    here, goals = settings.of[step.clause.region[4]], set(_goals(step, later))
    said = [fact for fact in step.facts if fact.kind in ("step", "stated") and fact.node != step.node]
    announcing = {fact.step.clause if fact.step else fact for fact in said if fact.node.kids in goals}
    announced = {fact for fact in said if (fact.step.clause if fact.step else fact) in announcing}
    facts = (fact for fact in step.facts if fact not in announced)
    spans = [_Span(fact, step, settings, settings.of[fact.region[4]], here) for fact in facts]
    left = [span for span in spans if span.is_a_special_case_that_was_left()]
    return tuple(span.fact for span in spans if span.is_open() and not any(map(span.belongs_to, left)))


def _goals(step: PaperStep, later: Sequence[PaperStep]) -> Iterator[tuple[MathNode, ...]]:
    """The sides of what the step helps to show: two that its chain joins, or what the text soon concludes.

    An earlier formula with those sides announced it, whatever its words were.
    """
    sides = whole(step.clause).kids
    pairs = [pair for pair in product(sides[: step.position + 1], sides[step.position + 1 :]) if pair != step.node.kids]
    for each in takewhile(lambda each: each.clause.region[:4] == step.clause.region[:4], later):
        ends = whole(each.clause).kids
        is_concluded = each.kind != "conclusion" and CONCLUDES.match(each.words) and each.words.count(SYMBOL) == 1
        pairs += [(ends[0], ends[-1])] if is_concluded and each.clause is not step.clause else []
    return (each for pair in pairs for each in (pair, pair[::-1]))


@dataclass
class _Span:
    """From a fact to a step."""

    fact: PaperFact
    step: PaperStep
    settings: Settings
    there: Setting
    here: Setting

    def is_open(self) -> bool:
        """A comment or a reference is the author's word that the fact holds here."""
        if self.fact.comment or self.there.labels & self.here.cited:
            return True
        is_standing = self.fact.kind == "hypothesis" and self.fact.until == CHAPTER
        is_loose = self.there.block in ("", "definition") and not is_standing
        return not any(ends(self) for ends in (*_ENDS, *(_ENDS_IN_RUNNING_TEXT if is_loose else ())))

    def crosses(self, level: int) -> bool:
        return self.fact.region[:level] != self.step.clause.region[:level]

    def is_derived(self) -> bool:
        return self.fact.kind in ("step", "stated")

    def is_derived_before(self, paragraphs: int) -> bool:
        return self.is_derived() and self.here.paragraph > self.there.paragraph + paragraphs

    def is_unnamed_formula(self) -> bool:
        return bool(self.fact.defines) and self.fact.node.text == "=" and not self.there.is_named

    def is_value(self) -> bool:
        node = self.fact.node
        is_plain = node.text in ("=", "≔") and all(not free_names(side) or atom_of(side) for side in node.kids)
        return is_plain and not self.fact.parameters

    def is_numeral(self) -> bool:
        return self.is_value() and not free_names(self.fact.node.kids[1])

    def is_between_letters(self) -> bool:
        return all(side.kind == "symbol" and side.text in ascii_lowercase for side in self.fact.node.kids)

    def is_kept_as_a_symbol(self) -> bool:
        """A step that has it on both sides is not putting in its value."""
        sides = [side for side in self.step.node.kids if free_names(side) or self.step.node.text == "="]
        return all(self.fact.node.kids[0] in nodes(side) for side in self.step.node.kids) or (
            self.fact.defines in _ANY_FUNCTION and all(self.fact.defines in free_names(side) for side in sides)
        )

    def is_a_value_in_passing(self) -> bool:
        """As in "$u = 0$ is a root", where a later sentence goes on with any `u`."""
        is_brief = not self.there.is_plain_choice and self.there.block not in ("theorem", "definition", "assumption")
        is_left = is_brief and self.there.sentence != self.here.sentence and not self.is_derived()
        return is_left and self.is_numeral() and self.is_kept_as_a_symbol()

    def is_an_example(self) -> bool:
        """A formula for `f`, where the step may be about any `f`. An equation would show if it were not this one."""
        is_far = self.crosses(3) or (self.step.node.text != "=" and self.here.paragraph > self.there.paragraph + 1)
        return self.fact.defines in _ANY_FUNCTION and is_far and self.is_kept_as_a_symbol()

    def is_one_outcome(self) -> bool:
        """`X = 0`, where the step gives an event about `X` a probability."""
        chances = (node for node in nodes(self.step.node) if node.kind == "operator" and node.text == "P")
        varying = (each.kids[0] for node in chances for each in nodes(node) if each.kind == "relation")
        return self.is_numeral() and self.fact.node.kids[0] in varying

    def is_replaced(self) -> bool:
        """With no word of inference, a new formula for a symbol may be that of another example."""
        node = self.step.node
        is_new = self.here.is_presented and not self.step.position and node.text == "="
        return is_new and self.fact.node.kids[:1] == node.kids[:1] and bool(subjects(node.kids[0]))

    def leaves_its_supposition(self) -> bool:
        under = self.there.supposition
        if not under or not (self.is_derived() or self.is_unnamed_formula()):
            return False
        return under.end < self.step.clause.region[4] or (
            under.is_case and self.step.kind == "conclusion" and self.there.block == "proof"
        )

    def leaves_its_case(self) -> bool:
        """Part of what a case supposes may be in words, and its formula may have ended long before the next title."""
        is_under_it = any(each.role == "case" for each in self.fact.provided)
        return self.there.case not in (0, self.here.case) and not is_under_it and not self.there.is_named

    def introductions(self) -> Iterator[Introduction]:
        """Of the symbols that the fact is about, in the section or else the chapter that it shares with the step."""
        fact, level = self.fact, 1 if self.crosses(2) else 2
        is_rule = fact.node.text in ("=", "≔", "≕") and (fact.defines or fact.general)
        defined = subjects(fact.node.kids[fact.node.text == "≕"]) if is_rule else ()
        bare = {atom.name for atom in defined if not (atom.below or atom.above)} if defined else bare_names(fact.node)
        for name in {atom.name for atom in defined} or fact.names:
            for each in self.settings.introductions[name]:
                if each.region[:level] == self.step.clause.region[:level] and (name in bare or each.is_family):
                    yield each

    def has_a_reused_letter(self) -> bool:
        """Whether one is given a meaning under another heading too."""
        others = (each for each in self.introductions() if each.region[:3] != self.fact.region[:3])
        return self.there.block != "definition" and any(each.is_value or not self.fact.defines for each in others)

    def is_a_special_case_that_was_left(self) -> bool:
        """A value or an equation to solve ends, even within a paragraph, where its letter is made arbitrary."""
        is_equation = self.fact.node.text == "=" and self.there.is_sought and not self.fact.defines
        if self.fact.comment or not (self.is_numeral() or is_equation):
            return False
        is_base = self.is_numeral() and not self.is_derived() and self.fact.node.kids[0].text in _COUNTERS
        between = range(self.fact.region[4], self.step.clause.region[4])
        is_renewed = any(new.start in between and not new.is_value for new in self.introductions())
        return is_renewed or (is_base and self.here.inductive_steps > self.there.inductive_steps)

    def belongs_to(self, case: _Span) -> bool:
        """Whether it is that special case, or was derived in it."""
        start, at = case.fact.region[4], self.fact.region[4]
        if self is case or not (self.is_derived() and at > start and self.fact.names & case.fact.names):
            return self is case
        is_renewed = any(start <= new.start < at and not new.is_value for new in case.introductions())
        return not is_renewed and self.there.inductive_steps == case.there.inductive_steps

    def is_cut_by(self, new: Introduction) -> bool:
        """What a block brings in ends with it. One paragraph may say several things of a symbol."""
        setting, region = self.settings.of[new.region[4]], self.step.clause.region
        is_apart = setting.paragraph != self.there.paragraph or (new.is_described and self.is_derived())
        is_between = self.fact.region[4] <= new.start < region[4] and is_apart
        return is_between and not new.is_value and (not setting.block or new.region[:4] == region[:4])


_ENDS: list[Callable[[_Span], object]] = [
    lambda span: is_assignment(span.fact.node), _Span.is_one_outcome, _Span.is_replaced, _Span.leaves_its_supposition,
    _Span.is_a_value_in_passing, _Span.leaves_its_case,
    lambda span: span.there.is_framed and span.is_derived_before(0) and span.here.frames > span.there.frames,
    lambda span: span.there.is_mentioned and span.is_derived() and span.is_value(),
    lambda span: span.fact.defines and any(map(span.is_cut_by, span.introductions())),
    lambda span: span.is_derived() and any(new.is_described and span.is_cut_by(new) for new in span.introductions()),
]  # fmt: skip
_ENDS_IN_RUNNING_TEXT: list[Callable[[_Span], object]] = [
    # A plain value is that of one example, or of one case if nothing sets it.
    lambda span: span.crosses(3) and span.is_numeral(),
    _Span.is_an_example,
    lambda span: span.crosses(4) and span.fact.node.text == "=" and span.is_between_letters(),
    lambda span: span.here.paragraph > span.there.paragraph and span.is_numeral() and span.is_kept_as_a_symbol(),
    lambda span: span.is_derived_before(VALUE_REACH) and span.is_value(),
    # A sheet of exercises may have no headings at all.
    lambda span: span.is_derived_before(FORMULA_REACH) and span.fact.node.kind == "relation" and not span.fact.general,
    # Any section may have a `y` or an `f` of its own.
    lambda span: (
        span.crosses(2) and span.is_unnamed_formula() and re.fullmatch(r"[a-z](_.*)?", span.fact.defines or "")
    ),
    lambda span: span.crosses(3) and span.has_a_reused_letter(),
    lambda span: any(map(span.is_cut_by, span.introductions())),
]
