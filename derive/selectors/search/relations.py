"""Properties that compare one answer with another.

Two candidates whose mean loss plus penalty is exactly equal count as the same choice, since a change of order, or
of rounding, may fairly break their tie the other way. `ties` tests the tie rule itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from derive.selectors.calls.calling import Answers, Selector
from derive.selectors.findings import SelectorFinding
from derive.selectors.search.preconditions import Preconditions
from derive.selectors.search.probe import Probe, Screen
from derive.selectors.space import CaseBatch, Indices, Mask
from derive.terms import InputError

# For each way to ask again: which cases disagree, the other answers, and words for such an answer.
Comparison = tuple[Mask, Indices, str]
Compare = Callable[["RelationProbe", Answers, int], Comparison]


@dataclass(frozen=True)
class AnswerRelation:
    """`source` is the Python text that makes this relation."""

    name: str
    meaning: str
    source: str
    compare: Compare
    ways: int = 1
    reference: Callable[..., Any] | None = None


class RelationProbe(Probe):
    def __init__(self, selector: Selector, preconditions: Preconditions, relation: AnswerRelation) -> None:
        super().__init__(selector, preconditions)
        self.relation = relation
        self.reference = relation.reference and selector.beside(relation.reference)

    def comparisons(self, answers: Answers, ways: range) -> Iterator[Comparison]:
        for way in ways:
            differs, other, words = self.relation.compare(self, answers, way)
            yield differs & answers.valid, other, words

    def screen(self, answers: Answers, rng: Generator, thorough: bool = False) -> Screen:
        way = int(rng.random() * self.relation.ways)
        ways = range(self.relation.ways) if thorough else range(way, way + 1)
        suspects = np.any([differs for differs, _, _ in self.comparisons(answers, ways)], axis=0)
        return Screen(answers.batch, suspects, met=int(answers.valid.sum()))

    def would_fail(self, answers: Answers, rng: Generator) -> Mask:
        return self.screen(answers, rng).suspects

    def confirm(self, case: CaseBatch) -> SelectorFinding | None:
        answers = self.selector.answer(case)
        for differs, other, words in self.comparisons(answers, range(self.relation.ways)):
            if differs[0]:
                jhat = int(answers.chosen[0])
                return SelectorFinding(
                    "violation", f"it chose column {jhat}, but {words} {other[0]}", self.example(case, jhat)
                )
        return None

    def ask(self, answers: Answers, changed: CaseBatch, origins: Indices, words: str) -> Comparison:
        """Compares the answers with those on `changed`, whose columns were the columns `origins`."""
        if len(self.preconditions.admitted(changed)) < len(changed):
            if len(changed) == 1:
                return np.zeros(1, dtype=bool), answers.chosen, words
            singles = [self.ask(answers[k : k + 1], changed[k : k + 1], origins, words) for k in range(len(changed))]
            return np.concatenate([s[0] for s in singles]), np.concatenate([s[1] for s in singles]), words
        again = self.selector.answer(changed)
        other = origins[np.where(again.valid, again.chosen, 0)]
        return again.valid & ~_tied(answers, other), other, words


def _tied(answers: Answers, other: Indices) -> Mask:
    batch, cases = answers.batch, np.arange(len(other))
    scores = batch.totals + batch.n * batch.pen
    return scores[cases, np.where(answers.valid, answers.chosen, 0)] == scores[cases, other]


def _twins(answers: Answers) -> Mask:
    """The columns that have the same losses and the same penalty as the chosen one."""
    batch, cases, chosen = answers.batch, np.arange(len(answers.batch)), np.where(answers.valid, answers.chosen, 0)
    same_losses = (batch.L[cases, :, chosen][:, :, None] == batch.L).all(axis=1)
    return same_losses & (batch.pen == batch.pen[cases, chosen][:, None])


def _order(size: int, way: int) -> Indices:
    places = np.arange(size)
    return (places[::-1], np.roll(places, 1), np.random.default_rng(size).permutation(size))[way]


def _reorder_rows(probe: RelationProbe, answers: Answers, way: int) -> Comparison:
    if answers.batch.n == 1:
        return np.zeros(len(answers.batch), dtype=bool), answers.chosen, ""
    order = _order(answers.batch.n, way)
    words = f"with the rows in the order {order.tolist()} it chose column"
    return probe.ask(answers, answers.batch.rows(order), np.arange(answers.batch.M), words)


def _reorder_columns(probe: RelationProbe, answers: Answers, way: int) -> Comparison:
    order = _order(answers.batch.M, way)
    words = f"with the columns in the order {order.tolist()} it chose what was column"
    return probe.ask(answers, answers.batch.columns(order), order, words)


def _duplicate_columns(probe: RelationProbe, answers: Answers, way: int) -> Comparison:
    columns = np.arange(M := answers.batch.M)
    extra = (columns[:1], columns[-1:], columns[M // 2 :][:1], columns, columns[:1].repeat(M), columns[-1:].repeat(M))
    order = np.concatenate([columns, extra[way][: probe.space.max_m - M]])
    words = f"with copies of the columns {order[M:].tolist()} at the end it chose what was column"
    return probe.ask(answers, answers.batch.columns(order), order, words)


row_order = AnswerRelation("row-order", "the order of the rows does not matter", "row_order", _reorder_rows, 3)
column_order = AnswerRelation(
    "column-order", "the order of the columns does not matter", "column_order", _reorder_columns, 3
)
duplicate_columns = AnswerRelation(
    "duplicate-columns", "copies of columns do not matter", "duplicate_columns", _duplicate_columns, 6
)


def ties(rule: Literal["first", "last"] = "first") -> AnswerRelation:
    """Of candidates with the same losses and penalty, the selector takes the first, or the last."""
    if rule not in ("first", "last"):
        raise InputError(f'the tie rule is "first" or "last", not {rule!r}')

    def compare(probe: RelationProbe, answers: Answers, way: int) -> Comparison:
        twins = _twins(answers)
        other = twins.argmax(axis=1) if rule == "first" else answers.batch.M - 1 - twins[:, ::-1].argmax(axis=1)
        return other != answers.chosen, other, f"the {rule} such column is"

    return AnswerRelation(f"ties-{rule}", f"of identical columns, the {rule} is chosen", f'ties("{rule}")', compare)


def agrees_with(reference: Callable[..., Any]) -> AnswerRelation:
    """The selector makes the choice that `reference` makes, down to which of two identical columns it takes."""

    def compare(probe: RelationProbe, answers: Answers, way: int) -> Comparison:
        theirs = probe.reference.answer(answers.batch)  # type: ignore[union-attr]
        if not theirs.valid.all():
            defect = theirs.defects[int(theirs.valid.argmin())]
            raise InputError(
                f"the reference {name} fails where n = {theirs.batch.n}, M = {theirs.batch.M}: {defect.message}"
            )
        is_twin = _twins(answers)[np.arange(len(theirs.chosen)), theirs.chosen]
        differs = (theirs.chosen != answers.chosen) & (is_twin | ~_tied(answers, theirs.chosen))
        return differs, theirs.chosen, f"{name} chose column"

    name = getattr(reference, "__name__", "reference")
    relation = AnswerRelation(f"agrees with {name}", f"it chooses as {name} does", f"agrees_with({name})", compare)
    return replace(relation, reference=reference)


RELATIONS = {r.name: r for r in (row_order, column_order, duplicate_columns, ties("first"), ties("last"))}
