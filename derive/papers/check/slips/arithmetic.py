"""The rules that compare the two sides at values. A step that holds in any setting is left alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from math import isclose

from derive.papers.check.slips.alibis import Alibis
from derive.papers.check.slips.comparison import APART, CLOSE, DIRECTIONS, Look, Setting, gap_at
from derive.papers.check.slips.differences import MINUS, PLUS, factors, letters, plain, size, terms
from derive.papers.check.slips.edits import Edit, borrowings, edits, lost_factors
from derive.papers.check.slips.repairs import Repair
from derive.papers.check.slips.sketches import NO_VALUE, Sketch
from derive.papers.check.slips.suspicion import GENERIC_CONSTANT, REVERSED, Mend, Suspicion, relation
from derive.papers.check.slips.trials import MAX_WORK, Effort, Exhausted, Key, SlipTrial
from derive.papers.math.atoms import subjects
from derive.papers.math.items import Items, show, walk
from derive.papers.math.syntax import MEANS, free_names, mentions_means, nodes, parse
from derive.papers.prose.facts import PaperFact

MAX_SETTING, RECENT_FACTS, NEAR_LINES = 3, 8, 80
# The changes that are tried last, as they fit by chance more often.
_DOUBTS = {"letter": 1, "index": 1, "factor": 2}
# A letter with no accent, star or argument. Those with one are often defined in words.
_PLAIN = re.compile("[A-Za-zα-ωϵϕℓΔ]′*_*")


class SideJudge(Alibis):
    # Whether the step was found to be exact.
    is_settled = False
    # Whether it is an inequality that was found to hold in some setting.
    is_true = False

    def holds(self) -> bool:
        """Whether it is exact in some setting, or is an inequality that holds by itself."""
        with suppress(Exhausted):
            if (
                self.direction
                and (bare := self.look(()))
                and not bare.lone
                and min(self.spread(()), default=-1) > -CLOSE
            ):
                return True
            return any(look.is_tight and not self.when_tight(look) for look in self.looks())
        return False

    def suspicion(self) -> Suspicion | None:
        with suppress(Exhausted):
            return self.judged()
        return None

    def judged(self) -> Suspicion | None:
        looks: list[Look] = []
        with suppress(Exhausted):
            for look in self.looks():
                if look.is_tight:
                    self.is_settled = True
                    return self.when_tight(look)
                if all(look.facts != each.facts for each in looks):
                    looks.append(look)
        self.effort = Effort()
        if not looks or self.has_untried_definition(looks):
            return None
        looks = sorted(filter(self.may_count, looks), key=lambda look: len(look.setting))
        closed = [look for look in looks if not look.lone and not any(map(self.is_lossy, look.facts))][:4]
        near = [look for look in looks if look not in closed and self.is_nearly_closed(look)]
        near = sorted(near, key=lambda look: (bool(look.setting), len(look.lone)))[:3]
        if (closed or near or self.direction) and (self.is_excused() or self.holds_for_some_signs()):
            return None
        if self.direction:
            spreads = {id(look): self.spread(look.setting) for look in closed}
            if any(gaps and min(gaps) > -CLOSE for gaps in spreads.values()):
                self.is_true = True
                return None
            # One that holds at some values by itself, as `x^2 <= x` does, has a range that was not read.
            closed = [
                look for look in closed if (gaps := spreads[id(look)]) and (self.given(look) or max(gaps) < CLOSE)
            ]
        if self.removal:
            closed, near = [look for look in closed if not look.setting], []
        # The left side of a later link has a step of its own behind it, so it is the last to be doubted.
        first, last = ((1,), (0,)) if self.step.position else ((1, 0), ())
        found = self.mended(closed, first) or self.with_fact_mended(closed) or self.mended(closed, last)
        found = found or self.mended(near, (1, 0))
        if (
            found
            or self.sketcher.pattern
            or self.sketcher.laws
            or self.is_guessing
            or any(map(self.is_special, closed))
        ):
            return found
        return next(self.unmended(looks, closed), None)

    def may_count(self, look: Look) -> bool:
        """Among many facts, or distant ones, some may fit by chance. An equation does not come from an inequality."""
        is_claim = len(self.step.clause.relations) == 1
        # Facts that leave so few letters free belong to an example, and the step may be about another.
        if len({name for name, _ in look.unknowns}) < 2 and not all(fact.defines for fact in look.facts):
            return False
        return len(look.setting) <= MAX_SETTING and all(
            self.is_in_force(fact)
            and (self.direction or not DIRECTIONS[fact.node.text])
            # A second formula for a defined symbol is often a new example.
            and not (is_claim and fact.parameters and fact.node.kids[0] == self.step.node.kids[0])
            for fact in look.facts
        )

    def is_in_force(self, fact: PaperFact) -> bool:
        """A formula for a function may belong to an example that is long over."""
        is_near = abs(self.step.place.line - fact.place.line) < NEAR_LINES
        if fact.defines:
            return is_near or not fact.parameters
        # A chain that uses an equation copies one of its sides.
        is_copied = is_near and fact.node.text == "=" and len(self.step.clause.relations) > 1
        is_copied &= any(side.kids and side in nodes(self.step.node) for side in fact.node.kids)
        return is_copied or fact in self.step.facts[-RECENT_FACTS:] or self.restates(fact)

    def turned(self, reason: str, weight: int) -> Suspicion:
        old, new = self.step.node.text, REVERSED[self.step.node.text]
        return Suspicion(reason, weight, Mend(f"{new} for {old}", relation(new, *self.step.sides)))

    def when_tight(self, look: Look) -> Suspicion | None:
        sign, sides = self.step.node.text, self.step.sides
        if sign in "<>" and not self.given(look) and not self.is_degenerate and sides[0] != sides[1]:
            mend = Mend(f"= for {sign}", relation("=", *sides))
            return Suspicion("the two sides are equal, so the inequality is not strict", 60, mend)
        slack = [fact for fact in look.facts if DIRECTIONS[fact.node.text]]
        # An inequality that is proved both ways is no slip, so it must be the last one, rearranged.
        latest = self.step.facts[-RECENT_FACTS if len(self.step.clause.relations) > 1 else -2 :]
        if self.direction and len(slack) == 1 and not look.lone and slack[0] in latest:
            kids = self.step.node.kids
            is_rearranged = not set(slack[0].node.kids) & set(kids) and all(map(free_names, kids))
            # A divisor may be known to be negative, or positive, where the model has it otherwise.
            divisors = (
                kid.kids[-1]
                for kid in (each.kids[0] if each.text == "-" else each for each in kids)
                if kid.text in ("frac", "/")
            )
            is_rearranged &= all(re.fullmatch(r"[0-9]+|(log|ln) .*|[^+-]*\^2", show(each.items)) for each in divisors)
            if is_rearranged and (gaps := self.spread(look.setting, 0.05)) and max(gaps) < -CLOSE:
                return self.turned(f"{self.place_of(slack[0])} gives the opposite inequality", 50)
        return None

    def place_of(self, fact: PaperFact) -> str:
        return f"line {fact.place.line}" if fact.place.file == self.step.place.file else str(fact.place)

    def given(self, look: Look) -> str:
        facts = [*look.facts, *([self.sketcher.pattern.fact] if self.sketcher.pattern else [])]
        return f"given {', '.join(dict.fromkeys(map(self.place_of, facts)))}, " if facts else ""

    def tight_look(self, setting: Setting, sides: Sequence[Sketch], glance: SlipTrial) -> Look | None:
        """Most edits fail at the first point, which they share so that its facts are solved once."""
        if (gap := gap_at(sides[0], sides[1], glance)) is None or abs(gap) > CLOSE:
            return None
        after = self.look(setting, sides, 6 if self.is_degenerate else 3)
        return after if after and after.is_tight and after.facts == [solved.fact for solved in setting] else None

    def changes(self, look: Look, side: int) -> Iterator[Edit]:
        sides = self.step.sides
        own = (item for each in sides for item in walk(each) if item.kind == "letter" and item.text not in MEANS)
        sources = [*sides, *(kid.items for fact in look.facts for kid in fact.node.kids)]
        lost = () if self.direction else lost_factors(sides[side], sources, {name[0] for name, _ in look.lone})
        found = edits(sides[side], dict.fromkeys(own), lost)
        # A letter that cannot cancel has to be in the change.
        lone = {name for name, arguments in look.lone if not arguments and len(name) == 1}
        has_arguments = all(arguments for _, arguments in look.lone)
        found = (edit for edit in found if has_arguments or edit.kind in ("letter", "factor"))
        yield from (edit for edit in found if lone <= letters(sum(edit.swap, ())))
        if not self.direction:
            yield from borrowings(sides[side], sources)

    def mended(self, looks: Sequence[Look], doubted: Sequence[int]) -> Suspicion | None:
        if len(self.step.clause.relations) == 1 and self.names and not self.direction:
            # `A^T = -A` states a property, and `p = 1/2` after `p = 1/4` is a new case.
            is_value = not free_names(self.step.node.kids[1]) and bool(subjects(self.step.node.kids[0]))
            is_brief = size(self.step.sides[1]) < 4
            looks = [look for look in looks if sum(map(size, self.step.sides)) > 5 - bool(look.setting)]
            looks = [look for look in looks if not any(is_value or (is_brief and self.restates(f)) for f in look.facts)]
        looks = [look for look in looks if len(self.names) > 1 or not look.setting]
        found: dict[Items, Sketch] = {}
        for look in looks:
            glance = self.trial(look.setting, look.seed, look.spread)
            changes = [(side, edit) for side in doubted for edit in self.changes(look, side)]
            self.effort.left = MAX_WORK
            for side, edit in sorted(changes, key=lambda change: _DOUBTS.get(change[1].kind, 0)):
                if edit.items not in found:
                    found[edit.items] = self.sketcher.sketch(parse(edit.items))
                sides = (self.left, found[edit.items]) if side else (found[edit.items], self.right)
                after = self.tight_look(look.setting, sides, glance)
                if after and Repair(self, edit, side, look, after, sides).is_likely:
                    changed = (self.step.sides[0], edit.items) if side else (edit.items, self.step.sides[1])
                    mend = Mend(edit.words, relation(self.step.node.text, *changed))
                    reason = f"{self.given(look)}the sides differ, and would be equal with {edit.words}"
                    return Suspicion(reason, 90 - 10 * bool(look.setting) - 25 * bool(look.lone), mend)
        return None

    def with_fact_mended(self, looks: Sequence[Look]) -> Suspicion | None:
        """A constant that is chosen to make a step come out may be the one that is wrong."""
        for look in (each for each in looks if each.unknowns):
            for solved in (each for each in look.setting if each.fact.defines and each.fact.node.text != "≕"):
                head, value = (kid.items for kid in solved.fact.node.kids)
                for edit in (
                    each
                    for each in edits(value, ())
                    if each.kind == "numeral" and each.swap[0] and "^" not in show(each.old)[:2]
                ):
                    changed = replace(solved, right=self.sketcher.sketch(parse(edit.items)))
                    setting = tuple(changed if each is solved else each for each in look.setting)
                    sides = self.left, self.right
                    after = self.tight_look(setting, sides, self.trial(setting, look.seed, look.spread))
                    if after and Repair(self, edit, 1, look, after, sides).is_likely:
                        words = f"{edit.words} in {self.place_of(solved.fact)}"
                        mend = Mend(words, relation(solved.fact.node.text, head, edit.items), solved.fact)
                        return Suspicion(f"the sides differ, and would be equal with {words}", 60, mend)
        return None

    def unmended(self, looks: Sequence[Look], closed: Sequence[Look]) -> Iterator[Suspicion]:
        """What no single edit mends, and no missing fact is likely to explain."""
        if not looks or max(map(abs, looks[0].gaps)) < APART:
            return
        bare = looks[0]
        is_finite = not any(name.startswith(("over ", "∫ ")) for name, _ in bare.unknowns)
        # A letter that the right side lacks may have been given the value at which the sides meet.
        is_closed = bare in closed and not self.eliminates_a_letter()
        if self.direction and GENERIC_CONSTANT not in self.names and (self.drops_a_term() if bare.lone else is_closed):
            gaps = self.spread((), spread="signed" if bare.lone or mentions_means(self.step.node) else "positive")
            if gaps and max(gaps) < CLOSE and min(gaps) < -APART and not self.holds_at_extremes(bare):
                yield self.turned("the opposite inequality holds at all the values that were tried", 55)
        if self.direction:
            return
        if not bare.lone and is_finite and self.is_plain_algebra(bare):
            yield Suspicion("the sides are plain algebra in the same symbols, and differ", 45)
        if self.ends_in_nothing():
            yield Suspicion("the terms on the right cancel, and leave 0", 45)
        if self.removal and self.is_never_zero(self.removal):
            yield Suspicion(f"one side has {show(self.removal)}, and nothing else differs", 40)

    def is_never_zero(self, part: Items) -> bool:
        """Whether it is a sum with a numeral and no minus, or a product of letters that others in the step scale."""
        if part[0] not in (PLUS, MINUS) or len({term[0] for term in terms(part)}) > 1 or mentions_means(parse(part)):
            return False
        if any([item.kind for item in term[1:]] == ["number"] and term[1].text != "0" for term in terms(part)):
            return True
        others = [term for side in self.step.sides for term in terms(plain(side)) if term not in terms(part)]
        heads = [factor[0] for term in terms(part) for factor in factors(term[1:])]
        is_plain = all(item.kind == "letter" for item in heads) and not self.is_degenerate and "(" not in show(part)
        return is_plain and len(heads) > 2 and letters(part) <= {letter for term in others for letter in letters(term)}

    def drops_a_term(self) -> bool:
        """Whether the sides are the same but for the unknowns that only one of them has."""
        first, second = self.trial(()), self.trial(())
        gap_at(self.left, self.right, first)
        second.pinned = dict.fromkeys(first.lone, 0.0)
        gap = gap_at(self.left, self.right, second)
        is_plain = len(first.lone) < len(first.met) and not mentions_means(self.step.node)
        return is_plain and gap is not None and abs(gap) < CLOSE < abs(self.left(second, {}))

    def is_plain_algebra(self, bare: Look) -> bool:
        """Functions, means and matrices have properties that are often given in words."""
        left, right = map(free_names, self.step.node.kids)
        is_plain = all(_PLAIN.fullmatch(key[0]) or self.cancels_out(key) for key in bare.unknowns)
        is_plain &= not all(name.isupper() for name in self.names) and "…" not in show(self.step.node.items)
        has_sums = any(node.text in ("∑", "∫") for node in nodes(self.step.node))
        is_linked = len(self.step.clause.relations) > 1
        if not is_linked and left == right and (len(left) > 1 or has_sums):
            # An equation by itself that has solutions may be one to solve.
            is_linked = len({gap > 0 for gap in self.spread(())}) == 1
        # A letter that only one side has may have been put for its value.
        is_linked &= not (left ^ right) & {name.rstrip("_") for name, _ in bare.unknowns}
        words = any(
            show(first.items)[:1].isupper() and (second.text.isupper() or show(second.items) in ("f", "g"))
            for node in nodes(self.step.node)
            if node.kind == "run"
            for first, second in pairwise(node.kids)
        )
        return bool(is_plain and is_linked and left and right and not words and not self.is_degenerate)

    def cancels_out(self, key: Key) -> bool:
        """Whether the difference of the sides stays as it is when the unknown changes."""
        first, second = self.trial(()), self.trial(())
        second.pinned = {key: 0.37}
        with suppress(*NO_VALUE):
            return isclose(*(self.right(trial, {}) - self.left(trial, {}) for trial in (first, second)))
        return False

    def ends_in_nothing(self) -> bool:
        """A side that cancels is a slip, unless the chain goes on to say so, or the other side was made to cancel."""
        left, right = self.step.node.kids
        if right.kind != "sum" or len(right.kids) < 2 or self.is_degenerate or not free_names(right):
            return False
        if len({tuple(sorted(factors(term[1:]), key=show)) for term in terms(plain(right.items))}) < len(
            set(right.kids)
        ):
            return False  # A commutator.
        following = map(parse, self.step.clause.sides[self.step.position + 2 :])
        is_meant = any(free_names(side) <= {"𝟎"} for side in (left, *following)) or (
            left.kind == "sum" and right.kids[0] in left.kids
        )
        return not is_meant and self.cancels(right)
