"""Finds the step of a theorem's proof that a selector breaks."""

from __future__ import annotations

from derive.refuter import Values, confirm, holds
from derive.selectors.findings import BrokenStep, Example
from derive.selectors.guarantee import Guarantee, in_names, names_in, read_guarantee
from derive.selectors.search.claims import values_at
from derive.selectors.space import LossSpace
from derive.selectors.steps import checkpoints
from derive.selectors.wording import outcome
from derive.terms import InputError, Statement


def broken_step(guarantee: Guarantee, example: Example, space: LossSpace) -> BrokenStep | None:
    """For a claim with no proof, the step is from the nearest library theorem, if the example breaks that too."""
    values = values_at(
        example, space, guarantee.theorem is not None and "L" in names_in(*guarantee.theorem.statement.symbols)
    )
    if guarantee.theorem is None:
        recovery = names_in(guarantee.claim) == {"jhat", "jstar"}
        nearest = "penalized_bound" if example.pen else "gap_recovery" if recovery else "erm_bound"
        try:
            guarantee = read_guarantee(nearest)
        except InputError:  # The user's own theorems.py hides the library.
            return None
        if not all(holds(given, values) for given in guarantee.given.values()) or holds(guarantee.claim, values):
            return None
    return _first_false(guarantee, values)


def _first_false(guarantee: Guarantee, values: Values) -> BrokenStep | None:
    theorem = guarantee.theorem
    for point in checkpoints(theorem) if theorem else ():
        try:
            condition = in_names(point.condition, guarantee.values)
        except InputError:  # The step has names of its own, which the example gives no values.
            continue
        if counterexample := confirm(Statement(condition), values):
            return BrokenStep(guarantee.name, point.claim, point.by, point.place, outcome(counterexample))
    return None
