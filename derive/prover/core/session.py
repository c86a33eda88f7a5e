"""What all the contexts of one proof share: the budget, fresh names and the lemmas in reach."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from derive.kernel import Fact, TooLarge
from derive.kernel.formulas import TRUE
from derive.kernel.nodes import Node, variable

if TYPE_CHECKING:
    from derive.prover.core.samples import Samples
    from derive.prover.core.usable import Usable

T = TypeVar("T")
OUTERMOST = 2  # The depth of a method that is tried on the claim itself.
MAX_NESTING = 20  # Of methods within methods. More would not fit on Python's stack.
# Called before each attempt. A caller with a time limit sets one that raises.
CLOCK: ContextVar[Callable[[], None] | None] = ContextVar("clock", default=None)


class OutOfWork(Exception):
    """The budget is spent."""


@dataclass
class Session:
    """Work is counted, not timed, so that every run gives the same answer. A unit is some 10 microseconds."""

    solver: bool = True
    lemmas_before: str | None = None  # While a lemma is being proved, only those before it may be used.
    size: int = 1  # The budget of a search is this many times larger, for a statement with many hypotheses.
    vectors: bool = False  # Whether some term is written with vectors or matrices.
    work: int = 0
    limit: int = 10**9
    depth: int = 0
    names: int = 0
    tables: dict[Any, Any] = field(default_factory=dict)  # Reached through a `Memo`.
    samples: Samples | None = None
    draw_samples: Callable[[], object] = tuple  # For a method that is blind without them, and will not wait.
    theorems: Sequence[Usable] = ()  # The user's own.
    library: Callable[[], Sequence[Usable]] = tuple
    applied: dict[str, Fact] = field(default_factory=dict)
    hypotheses: frozenset[Node] = frozenset()  # The statement's.
    claim: Node = TRUE  # The step's own, as against a side condition or a goal that a method made.
    absurdity: Fact | None = None  # Falsehood from those alone, if the search has come across it.
    active: set[Any] = field(default_factory=set)

    def spend(self, units: int) -> None:
        self.work += units
        if self.work > self.limit:
            raise OutOfWork

    def within(self, units: int, attempt: Callable[..., T | None], *arguments: Any) -> T | None:
        """The attempt's result, or None if it needs more work than this. Some is always left for the next one."""
        return self.at_most(min(units, (self.limit - self.work) * 3 // 4), attempt, *arguments)

    def at_most(self, units: int, attempt: Callable[..., T | None], *arguments: Any) -> T | None:
        """The same, but the attempt may take all the work that is left."""
        if look_at_clock := CLOCK.get():
            look_at_clock()
        if self.depth >= MAX_NESTING:
            return None
        outer, self.depth = self.limit, self.depth + 1
        self.limit = min(outer, self.work + units)
        try:
            return attempt(*arguments)
        except (OutOfWork, TooLarge, RecursionError):
            self.work = min(self.work, self.limit)  # A large step is charged for before it is taken.
            return None
        finally:
            self.limit, self.depth = outer, self.depth - 1

    def once(self, task: Any, attempt: Callable[..., T | None], *arguments: Any) -> T | None:
        """The attempt's result, or None if this task is already under way, in whatever context."""
        if task in self.active:
            return None
        self.active.add(task)
        try:
            return attempt(*arguments)
        finally:
            self.active.discard(task)

    def notice(self, falsehood: Fact | None) -> None:
        if falsehood and falsehood.hypotheses <= self.hypotheses:
            self.absurdity = falsehood

    def fresh(self, integer: bool = False) -> Node:
        self.names += 1
        return variable("i" if integer else "x", integer, serial=100 + self.names)
