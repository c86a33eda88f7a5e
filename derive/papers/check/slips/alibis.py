"""What speaks for a step whose sides differ: a fact that is often left to words, or that the model cannot see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product

from derive.papers.check.slips.comparison import CLOSE, Look, SideComparison, gap_at
from derive.papers.check.slips.differences import differences, letters, size
from derive.papers.check.slips.trials import Effort, Exhausted
from derive.papers.math.atoms import is_transposed, letter_of, subjects
from derive.papers.math.items import Items, show
from derive.papers.math.syntax import BINDERS, EXTREMES, MathNode, free_names, mentions_means, nodes
from derive.papers.prose.facts import PaperFact


def means_in(formula: MathNode) -> set[MathNode]:
    return {node for node in nodes(formula) if node.kind == "operator" and node.text == "E"}


def _outside_means(formula: MathNode) -> Iterator[MathNode]:
    if formula.text != "E":
        yield from (formula, *(node for kid in formula.kids for node in _outside_means(kid)))


def projects(formula: MathNode) -> bool:
    """Whether it has a pseudo-inverse, or the `(X^T X)^{-1}` that is part of one. The model makes a projection 1."""
    inverted = (node.kids[0] for node in nodes(formula) if node.kind == "scripts" and node.kids[-1].text == "-1")
    products = (each.kids[0] for each in inverted if each.kids and each.kids[0].kind == "run")
    is_marked = any(name[0].isupper() and name[-1] in "⁺†" for name in free_names(formula))
    return is_marked or any(any(map(is_transposed, each.kids)) for each in products)


class Alibis(SideComparison):
    @cached_property
    def is_degenerate(self) -> bool:
        """Whether sides that differ may well be equal in the model."""
        has_vectors = self.sketcher.transposes or any(node.text in ("||", "‖‖", "⟨⟩") for node in nodes(self.step.node))
        return mentions_means(self.step.node) or has_vectors

    @property
    def is_guessing(self) -> bool:
        """Whether the model gives a notation its usual meaning, which may not be the paper's."""
        return self.sketcher.customs or self.sketcher.weighed

    @cached_property
    def has_extremes(self) -> bool:
        """The model takes them over two points, which makes many a rule about them look exact."""
        extremes = (node for node in nodes(self.step.node) if node.text in EXTREMES and node.kids)
        return not self.sketcher.endless and any(node.kids[0].items for node in extremes)

    @cached_property
    def removal(self) -> Items:
        """The term or factor that one side lacks, if that is all that differs. The step says that it is 0, or 1."""
        found = differences(*self.step.sides)
        part = found[0].old or found[0].new if len(found) == 1 and not (found[0].old and found[0].new) else ()
        return part if part and letters(part) and part[0].kind != "script" and part[0].text not in BINDERS else ()

    def has_untried_definition(self, looks: Sequence[Look]) -> bool:
        """Whether one of the step's letters is defined by a formula that had no value at the points tried."""
        tried = {fact.defines for look in looks for fact in look.facts}
        untried = {name for name, arguments in looks[0].unknowns if not arguments} - tried - self.sketcher.ends
        return any(fact.defines in untried and not fact.parameters for fact, _, _ in self.facts)

    def is_lossy(self, fact: PaperFact) -> bool:
        """Whether it says more in the model than in the paper: `k < n` is never tight, and one mean fixes no other."""
        if (fact.node.text in "<>≤≥" and all(kid.kind == "symbol" for kid in fact.node.kids)) or projects(fact.node):
            return True
        left, right = map(means_in, self.step.node.kids)
        if means_in(fact.node) and len({frozenset(free_names(mean)) for mean in left | right}) < len(left | right):
            return True
        return bool(means_in(fact.node) and left ^ right) and not means_in(fact.node) & (left | right)

    def is_excused(self) -> bool:
        """Whether the step has a reason that the model cannot see."""
        left, right = (any(node.text == "lim" for node in nodes(side)) for side in self.step.node.kids)
        first, second = self.step.node.kids
        if not self.direction and subjects(first) and len(self.names) == 1 and first in nodes(second):
            return True  # An equation to solve.
        return (left != right and not self.sketcher.endless) or (self.is_degenerate and self.vanishes(self.step.node))

    def is_special(self, look: Look) -> bool:
        """Whether an equation holds for values that are often given in words."""
        reasons = self.holds_for_special_values, self.holds_for_some_means, self.holds_for_complements
        return not self.direction and any(holds(look) for holds in reasons)

    def loses_a_mean(self) -> bool:
        self.effort = Effort()
        with suppress(Exhausted):
            # Over two outcomes, many unlike events have the same probability.
            has_events = any(node.text == "P" for node in nodes(self.step.node) if node.kind == "operator")
            is_plain = not self.direction and not has_events
            return is_plain and mentions_means(self.step.node) and self.vanishes(self.step.node)
        return False

    def vanishes(self, formula: MathNode) -> bool:
        """As a variance does, where nothing is random."""
        sums = (node for node in nodes(formula) if node.kind == "sum" and len(node.kids) > 1)
        return any(self.cancels(node) for node in sums)

    def cancels(self, total: MathNode) -> bool:
        first, whole = self.sketcher.sketch(total.kids[0]), self.sketcher.sketch(total)
        look = self.look((), (first, lambda point, bound: first(point, bound) + whole(point, bound)), 2)
        return bool(look and look.is_tight)

    def holds_for_some_signs(self) -> bool:
        """As `|y + 1| = -y - 1` does, in a case that may be named in words."""
        if self.direction or not any(node.text in ("||", "sqrt", "max", "min") for node in nodes(self.step.node)):
            return False
        trials = (self.trial((), seed, "signed") for seed in range(40))
        gaps = ((gap_at(self.left, self.right, trial), trial) for trial in trials)
        return any(gap is not None and abs(gap) < 1e-12 < 1e-8 < abs(self.left(trial, {})) for gap, trial in gaps)

    def holds_at_extremes(self, look: Look) -> bool:
        """Whether an inequality holds once a letter is small enough, or large enough."""
        keys = [key for key in look.unknowns - look.lone if not key[1] and key[0] not in self.sketcher.ends]
        for key, value in product(keys, (0.01, 100.0)):
            trial = self.trial(())
            trial.pinned = {key: value}
            if (gap_at(self.left, self.right, trial) or 0) * self.direction > CLOSE and self.is_in_range(trial):
                return True
        return False

    def holds_for_complements(self, look: Look) -> bool:
        """`q` is `1 - p` by custom."""
        trial = self.trial(look.setting)
        trial.pinned = {("p", ()): 0.3, ("q", ()): 0.7}
        gap = gap_at(self.left, self.right, trial) if look.unknowns.issuperset(trial.pinned) else None
        return gap is not None and abs(gap) < CLOSE

    def holds_for_special_values(self, look: Look) -> bool:
        """A family may add up to 1. A capital, or a lone unknown, may be a projection, or orthogonal."""
        names = {name for name, _ in look.unknowns} - self.sketcher.ends

        def holds_at(name: str, value: float | None) -> bool:
            trial, keys = self.trial(look.setting), [key for key in look.unknowns if key[0] == name]
            shares = {key: 2 * rank / len(keys) / (len(keys) + 1) for rank, key in enumerate(sorted(keys), 1)}
            trial.pinned = shares if value is None else dict.fromkeys(keys, value)
            gap = gap_at(self.left, self.right, trial) if value is not None or len(keys) > 1 else None
            return gap is not None and abs(gap) < CLOSE

        is_claim = len(names) == len(self.step.clause.relations) == 1 and not (look.setting or self.sketcher.vectors)
        right = free_names(self.step.node.kids[1])
        capitals = {name for name in names if letter_of(name).isupper() and name.rstrip("_^") in right}
        # With one value for all members of a family, no index would matter.
        capitals = {name for name in capitals if "_" not in name or sum(key[0] == name for key in look.unknowns) == 1}
        if "∑" in show(self.step.node.items) and any(holds_at(name, None) for name in names):
            return True
        if self.sketcher.transposes and any(holds_at(name, 1) and holds_at(name, -1) for name in capitals):
            return True
        return any(holds_at(name, 0) and holds_at(name, 1) for name in (names if is_claim else capitals))

    def holds_for_some_means(self, look: Look) -> bool:
        """A letter outside all means may be the mean of one inside."""
        inside = {name for mean in means_in(self.step.node) for name in free_names(mean.kids[2])}
        inside -= self.sketcher.ends
        outside = {node.text for side in self.step.node.kids for node in _outside_means(side)}
        for random, fixed in product(sorted(inside - outside), sorted(inside & outside)):
            trial = self.trial(look.setting)
            trial.pinned = {key: 0.6 for key in look.unknowns if key[0].rstrip("_") in (random, fixed)}
            if (gap := gap_at(self.left, self.right, trial)) is not None and abs(gap) < CLOSE:
                return True
        return False

    def is_nearly_closed(self, look: Look) -> bool:
        """Whether so little fails to cancel in an equation that one wrong letter or index may be the cause."""
        lone = {name for name, _ in look.lone}
        whole = {side.text for side in self.step.node.kids}
        if self.direction or len(lone) > 2 or any(name.startswith(("«", "over ", "∫ ")) for name in lone):
            return False
        # A short step is there to state some property, which an earlier line need not have.
        is_worked = all(size(side) > 8 for side in self.step.sides[any(map(self.restates, look.facts)) :])
        is_worked |= not (look.setting or self.is_degenerate)
        return is_worked and not lone & whole and len(look.setting) + len(lone) < 4

    def eliminates_a_letter(self) -> bool:
        left, right = map(free_names, self.step.node.kids)
        return bool(right and left - right)
