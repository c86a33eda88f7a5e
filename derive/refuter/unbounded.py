"""The search where a statement has an integral or a series, which cannot be unrolled, or a margin too fine for floats.

Values are drawn that meet the other hypotheses, and the exact evaluator tries the statement at each.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from derive.refuter.exact.evaluator import Evaluator
from derive.refuter.exact.judge import Counterexample, confirm_with
from derive.refuter.examples import instance, instances
from derive.terms import Bind, Statement, Term, subterms
from derive.terms.tree import OVER_INTERVALS

MAX_DRAWS, MAX_VALUES, STEPS = 600, 150, 400_000


def has_total(term: Term) -> bool:
    names = {*OVER_INTERVALS, "series", "summable"}
    return any(isinstance(part, Bind) and part.name in names for part in subterms(term))


def by_drawing(statement: Statement) -> Iterator[tuple[int, Counterexample | None]]:
    """After each draw: the number of values tried, and a counterexample if there is one."""
    plain = {name: term for name, term in statement.given.items() if not has_total(term)}
    relaxed, seen = Statement(statement.claim, plain, statement.symbols), set()
    for values in islice(chain([instance(relaxed)], instances(relaxed)), MAX_DRAWS):
        if values is None or len(seen) >= MAX_VALUES:
            return
        is_new = str(values) not in seen
        seen.add(str(values))
        yield len(seen), confirm_with(statement, Evaluator(values, STEPS)) if is_new else None
