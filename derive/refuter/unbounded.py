"""The search where a statement has an integral or a series, which cannot be unrolled, or a margin too fine for floats.

Values are drawn that meet the other hypotheses, and the exact evaluator tries the statement at each.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from derive.refuter.exact.evaluator import Evaluator
from derive.refuter.exact.judge import Counterexample, confirm_with
from derive.refuter.examples import instance, instances, without_totals
from derive.terms import Statement

MAX_DRAWS, MAX_VALUES, STEPS = 600, 150, 400_000


def by_drawing(statement: Statement) -> Iterator[tuple[int, Counterexample | None]]:
    """After each draw: the number of values tried, and a counterexample if there is one."""
    relaxed, seen = without_totals(statement), set[str]()
    for values in islice(chain([instance(relaxed)], instances(relaxed)), MAX_DRAWS):
        if values is None or len(seen) >= MAX_VALUES:
            return
        is_new = str(values) not in seen
        seen.add(str(values))
        yield len(seen), confirm_with(statement, Evaluator(values, STEPS)) if is_new else None
