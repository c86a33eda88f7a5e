"""Whether a change that makes a step exact undoes a slip, or only stands in for a fact that was not read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derive.papers.check.slips.alibis import Alibis, means_in, projects
from derive.papers.check.slips.comparison import CLOSE, DIRECTIONS, Look, gap_at
from derive.papers.check.slips.concordance import are_twins, dummies
from derive.papers.check.slips.differences import differences, letters
from derive.papers.check.slips.edits import Edit
from derive.papers.check.slips.sketches import Sketch
from derive.papers.math.atoms import is_transposed
from derive.papers.math.items import Items, show, walk
from derive.papers.math.notation import font_of
from derive.papers.math.syntax import MathNode, bound_names, mentions_means, nodes, parse

_COARSE = re.compile(r"[Tt]r(ace)? |\)×\(|lim ")


@dataclass(frozen=True)
class Repair:
    """`edit` changes the step's side number `side`. `sides` are both after it, and `before` and `after` the looks."""

    judge: Alibis
    edit: Edit
    side: int
    before: Look
    after: Look
    sides: Sequence[Sketch]

    @property
    def is_likely(self) -> bool:
        if self.is_idle or self.is_unseen or self.is_customary:
            return False
        if self.is_renaming:
            return self.is_no_substitution
        return self.edit.kind == "limit" or self.after.unknowns == self.before.unknowns

    @property
    def is_renaming(self) -> bool:
        """Whether it puts one unknown for another, as any change in an argument does."""
        return self.edit.kind in ("letter", "index", "factor") or bool(self.before.lone)

    @property
    def other(self) -> Items:
        return self.judge.step.sides[1 - self.side]

    @property
    def is_idle(self) -> bool:
        """Whether nobody would write the mended step, or it would not follow."""
        judge, after = self.judge, self.after
        if _is_pointless(self.edit.items) and not _is_pointless(judge.step.sides[self.side]):
            return True
        has_slack = any(DIRECTIONS[fact.node.text] for fact in self.before.facts)
        trial = judge.trial(self.before.setting, after.seed, after.spread, 0.05)
        gap = gap_at(self.sides[0], self.sides[1], trial) or 0
        # Any factor fits where a fact makes it 1.
        return (has_slack and gap * judge.direction < -CLOSE) or (self.edit.kind == "factor" and trial.has_unit_root)

    @property
    def is_unseen(self) -> bool:
        """Whether the model, with one dimension, two points and no chance, is too coarse to judge the change."""
        judge, kind, node = self.judge, self.edit.kind, self.judge.step.node
        if len(self.before.setting) > (1 if judge.has_extremes else 2 if self.is_renaming else 3):
            return True
        if judge.sketcher.transposes and not differences(*map(_untransposed, (self.edit.items, self.other))):
            return True
        if self.is_renaming and (judge.has_extremes or judge.is_guessing or _COARSE.search(show(node.items))):
            return True
        if judge.direction and self.before.setting and re.search(r"(max|min) [({]", show(node.items)):
            return True  # Another member may be the one that counts.
        if kind != "sign" and any(map(_adds_directions, (node, *(fact.node for fact in self.before.facts)))):
            return True
        is_lossy = any(map(judge.is_lossy, self.before.facts)) or projects(node)
        return is_lossy and (self.is_renaming or kind == "power")

    @property
    def is_customary(self) -> bool:
        """Whether the step as written rests on something that authors often leave to words."""
        judge, edit, facts = self.judge, self.edit, self.before.facts
        has_means = mentions_means(judge.step.node)
        if not judge.direction and judge.holds_for_some_means(self.before):
            return True
        if self.is_renaming and (_only_labels(*edit.swap) or _only_primes_a_vector(edit)):
            return True
        if (self.is_renaming or edit.kind == "power") and judge.is_special(self.before):
            return True
        match edit.kind:
            case "numeral":  # A tolerance is rescaled.
                return bool(judge.direction and facts) and show(edit.old[-1:]) in ("ε", "ϵ", "δ")
            case "sign":  # The facts leave it open, there are two roots, or it is random.
                bars = {node for fact in facts for node in nodes(fact.node) if node.text == "||"}
                is_open = bool(bars - {*nodes(judge.step.node)})
                return is_open or (bool(facts) and "sqrt" in show(edit.old)[:7]) or (judge.has_extremes and has_means)
            case "power":  # A matrix is idempotent, two moments are equal, or the base lies on one side of 1.
                formulas = (node for each in (judge.step.node, *(fact.node for fact in facts)) for node in nodes(each))
                is_matrix = any(map(is_transposed, formulas)) and show(edit.new)[:1].isupper()
                is_copy = not differences(edit.items, self.other)
                return is_matrix or (is_copy and (has_means or bool(judge.direction)))
            case "letter" if judge.sketcher.transposes and facts and show(edit.swap[0]).isupper():
                return True  # A matrix moves past its eigenvectors.
            case "letter" | "index":  # It is another version of a rule, or a bound variable has another name.
                latest = [fact for fact in judge.step.facts[-3:] if fact.kind == "step"]
                return any(judge.restates(fact) and fact not in latest for fact in facts) or self.renames_a_dummy
        return False

    @property
    def renames_a_dummy(self) -> bool:
        old, new = map(letters, self.edit.swap)
        is_freed = old <= dummies(self.judge.step.sides[self.side]) and not new <= dummies(self.edit.items)
        return bool(old) and (is_freed or (self.edit.kind == "letter" and old <= _drawn(self.judge.step.node)))

    @property
    def is_no_substitution(self) -> bool:
        """A right step that puts one thing for another seldom does other work too, or leaves the old one standing."""
        judge, edit, before, step = self.judge, self.edit, self.before, self.judge.step
        is_unit = edit.kind == "factor" and before.lone and _spelling(edit.items) == _spelling(self.other)
        if self.after.lone or is_unit or not differences(edit.items, self.other):
            return False
        stays = letters(edit.items) | letters(self.other) == letters(step.node.items)
        if mentions_means(step.node) and (edit.kind == "index" or not stays or "𝔼" in show(sum(edit.swap, ()))):
            return False  # One variable's mean is often another letter, or that of another variable.
        if before.lone:
            old, new = map(letters, edit.swap)
            is_twin = len(old) == len(new) == 1 and are_twins(*old, *new)
            is_stray = self.side == 1 and not any(
                old & letters(fact.node.items) for fact in (*step.facts, *step.ignored)
            )
            is_number = any(name[0] in old and not arguments for name, arguments in before.lone)
            is_slight = edit.kind in ("index", "factor") or (is_number and (is_twin or is_stray))
            return (stays or is_slight) and len(self.after.unknowns) + len(judge.names) > 3
        if not (alone := judge.look((), self.sides)) or (before.setting and alone.is_tight):
            return False
        is_rearranged = all(f.defines or (f in step.facts[-2:] and f.node.text != "=") for f in before.facts)
        if judge.direction and not (before.setting and is_rearranged and step.node.text in "≤≥"):
            return False
        is_recent = all(fact.defines or fact in step.facts[-3:] for fact in before.facts)
        return (stays or edit.kind == "index") and (edit.kind != "factor" or is_recent)


def _only_labels(old: Items, new: Items) -> bool:
    """Whether one has a subscript that the other lacks, and that names a thing, as that of `f_X` does."""
    found = [show(each.old + each.new) for each in differences(old, new) if not (each.old and each.new)]
    return bool(found) and all(re.fullmatch(r"_([A-Z]|\{[^\W\d]{3,}\})", each) for each in found)


def _only_primes_a_vector(edit: Edit) -> bool:
    """Such a prime may be a transpose."""
    old, new = ([item for item in walk(each) if item.text != "′"] for each in edit.swap)
    return old == new and any(font_of(letter) == "BOLD" for letter in letters(edit.old))


def _adds_directions(formula: MathNode) -> bool:
    """In one dimension each `v/‖v‖` is 1, so their sum is as long as it can be."""
    terms = (part for node in nodes(formula) if node.text == "∑" for part in nodes(node))
    return any(part.text in ("frac", "/") and show(part.kids[-1].items).startswith("‖") for part in terms)


def _drawn(formula: MathNode) -> set[str]:
    """The variables that a mean names, which the model does not bind."""
    return {name for mean in means_in(formula) for name in bound_names(mean.kids[0])}


def _spelling(items: Items) -> list[str]:
    return sorted(item.text for item in walk(items) if item.kind == "letter")


def _untransposed(items: Items) -> Items:
    return tuple(item for item in items if show((item,)) not in ("^T", "^⊤"))


def _is_pointless(items: Items) -> bool:
    """Whether terms cancel or repeat, or a sum or an integral does not use its variable."""
    totals = (node for node in nodes(parse(items)) if node.text == "∑" and node.kids)
    if any(bound_names(node.kids[0]).isdisjoint(letters(node.kids[2].items)) for node in totals):
        return True
    integrands = (node.kids[2].items for node in nodes(parse(items)) if node.text == "∫" and node.kids)
    if any(each[-1].text not in letters(each[:-1]) for each in integrands):
        return True
    rows = (node for node in nodes(parse(items)) if node.kind == "list" or (node.kind == "sum" and "-" in node.text))
    return any(len(set(node.kids)) < len(node.kids) for node in rows) or bool(
        re.search(r"log \(1\)|(?<![\d._^])1\^[\d{]|\^1(?!\d)", show(items))
    )
