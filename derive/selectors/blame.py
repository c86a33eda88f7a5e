"""Finds the step of a theorem's proof that a selector breaks."""

from __future__ import annotations

from derive.refuter import confirm
from derive.selectors.claims import values_at
from derive.selectors.findings import BrokenStep, Example
from derive.selectors.guarantee import Guarantee, in_names
from derive.selectors.space import Space
from derive.selectors.steps import checkpoints
from derive.selectors.wording import outcome
from derive.terms import InputError, Statement


def broken_step(guarantee: Guarantee, example: Example, space: Space) -> BrokenStep | None:
    if guarantee.theorem is None:
        return None
    values = values_at(example, space)
    for point in checkpoints(guarantee.theorem):
        try:
            condition = in_names(point.condition, guarantee.values)
        except InputError:  # The step has names of its own, which the example gives no values.
            continue
        if counterexample := confirm(Statement(condition), values):
            return BrokenStep(guarantee.theorem.name, point.claim, point.by, point.place, outcome(counterexample))
    return None
