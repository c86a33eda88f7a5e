"""Looks for one sign or range condition under which a refuted claim can be proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from time import perf_counter, thread_time

from derive.proofs.attempts import Attempts
from derive.proofs.budget import Budget
from derive.proofs.memory import StepMemory
from derive.proofs.race import Race
from derive.refuter import Counterexample, holds
from derive.terms import (
    FALSE,
    INT,
    ONE,
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Statement,
    Sym,
    Term,
    children,
    conjunction,
    free_symbols,
    fresh_name,
    num,
    op,
    sort_of,
    subterms,
)

MAX_CANDIDATES, STAGES, MAX_SECONDS = 60, 3, 2.0
# Weaker conditions come first.
_RANGES = (
    [("ne", ZERO)],
    [("ge", num(-1))],
    [("gt", num(-1))],
    [("ge", ZERO)],
    [("le", ONE)],
    [("gt", ZERO)],
    [("lt", ONE)],
    [("le", ZERO)],
    [("lt", ZERO)],
    [("ge", ONE)],
    [("gt", ONE)],
    [("ge", ZERO), ("le", ONE)],
    [("gt", ZERO), ("lt", ONE)],
)
_STRICT = {"ge": "gt", "le": "lt"}
_GUARDED_ARGUMENT = {"log": 0, "sqrt": 0, "div": 1, "pow": 0}


class RepairSearch:
    """Put off until it is needed, as it takes far longer than the refutation. Its answer is kept."""

    def __init__(self, statement: Statement, counterexample: Counterexample, budget: Budget) -> None:
        self._question = statement, counterexample, budget
        self._answers: list[Term | None] = []

    def run(self) -> Term | None:
        if not self._answers:
            self._answers.append(find_repair(*self._question))
        return self._answers[0]


def find_repair(statement: Statement, counterexample: Counterexample, budget: Budget) -> Term | None:
    # Its own allowance is in processor time, so that a busy machine gives the same report.
    deadline, allowance = perf_counter() + budget.timeout, thread_time() + MAX_SECONDS
    broken = (pair for pair in _candidates(statement) if holds(pair[0], counterexample.values) is False)
    memory = StepMemory(budget, "repair", statement, counterexample.values)  # Where to start; it is proved afresh.
    for position, (condition, interior) in islice(enumerate(broken), memory.recall() or 0, MAX_CANDIDATES):
        if (left := deadline - perf_counter()) <= 0 or thread_time() > allowance:
            memory.remember(position)  # The next run goes on from here.
            return None
        short = budget._replace(timeout=min(left, 2 * MAX_SECONDS))
        # A condition that leaves no room, as x <= 0 beside x >= 0, repairs nothing.
        if (
            _race(statement, condition, statement.claim, short).proof
            and _race(statement, interior, FALSE, short).counterexample
        ):
            memory.remember(position)
            return condition
    memory.remember(MAX_CANDIDATES)
    return None


def _race(statement: Statement, condition: Term, claim: Term, budget: Budget) -> Race:
    given = {**statement.given, fresh_name("repair", statement.given): condition}
    repaired = Statement(claim, given, statement.symbols)
    return Race(Attempts(repaired, budget).stages(), lambda: repaired, budget, STAGES)


def _candidates(statement: Statement) -> Iterator[tuple[Term, Term]]:
    """Each condition, with its strict form."""
    sides = children(statement.claim)
    for subject, ranges in _subjects(statement):
        if subject in sides and any(isinstance(side, Num) for side in sides):
            continue  # That would only assume the claim.
        for bounds in _RANGES:
            pair = [_within(subject, bounds), _within(subject, [(_STRICT.get(r, r), end) for r, end in bounds])]
            for var, size in reversed(ranges):
                pair = [Bind("all", var, ZERO, size, TRUE, condition) for condition in pair]
            yield pair[0], pair[1]


def _within(subject: Term, bounds: Sequence[tuple[str, Term]]) -> Term:
    *low, (relation, end) = bounds
    return conjunction(
        *(op({"ge": "le", "gt": "lt"}[r], start, subject) for r, start in low), op(relation, subject, end)
    )


def _subjects(statement: Statement) -> Iterator[tuple[Term, list[tuple[Sym, Term]]]]:
    """Members of families, names, what a partial operator is applied to, and last whole families."""
    free = set(statement.symbols)
    parts = [part for term in (statement.claim, *statement.given.values()) for part in subterms(term)]
    operators = [part for part in parts if isinstance(part, Op)]
    subjects = [
        *(part for part in operators if part.name == "at" and sort_of(part) == "number"),
        *(part for part in parts if isinstance(part, Sym) and not part.type.shape and part.type.below is None),
        *(part.args[_GUARDED_ARGUMENT[part.name]] for part in operators if part.name in _GUARDED_ARGUMENT),
    ]
    yield from ((subject, []) for subject in dict.fromkeys(subjects) if set() < set(free_symbols(subject)) <= free)
    taken = {symbol.name for symbol in free}
    for family in statement.symbols:
        sizes = [axis for axis in family.type.shape if isinstance(axis, Term)]
        if 0 < len(sizes) == len(family.type.shape) <= 2:
            slots = [Sym(fresh_name(name, taken), INT) for name in "ij"[-len(sizes) :]]
            yield op("at", family, *slots), list(zip(slots, sizes, strict=True))
