"""Runs the prover against the refuter, so that neither waits for the other's budget."""

from __future__ import annotations

import math
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from derive.proofs.budget import Budget, OutOfTime, polling_guard
from derive.terms import InputError, Statement

if TYPE_CHECKING:
    from derive.refuter import Counterexample

Proof = TypeVar("Proof")
_EXHAUSTED: Any = object()


# The seconds that the refuter gets before each stage of the prover: a small part of what that stage may take.
_HEAD_STARTS = (0.0, 0.02, 0.2, 0.4, 0.8)
_BENEFIT_OF_THE_DOUBT = 0.4  # The seconds that the prover has to itself, on a step of a written proof.


def _refuter_share(proving: float, stages: int) -> float:
    """The seconds that the refuter may have had, when the prover has had these seconds and stages.

    A claim that survives the refuter's first stage is probably true, so the share starts small. It grows until the
    refuter is ahead, as the prover's later stages are long and cannot be interrupted.
    """
    return max(proving * min(1.5, 0.2 + 5 * proving), _HEAD_STARTS[min(stages, len(_HEAD_STARTS) - 1)])


class Race(Generic[Proof]):
    """The two sides take turns, a stage at a time. Both are sound, so the order changes only how soon the answer comes.

    `stages` caps each side's work. The refuter's first stage is the cheapest of all, and goes first, unless the claim
    is `likely` to hold or the refuter has yet to be imported.
    """

    def __init__(
        self,
        attempts: Iterator[Proof | None],
        statement: Callable[[], Statement],
        budget: Budget,
        stages: float = math.inf,
        likely: bool = False,
    ) -> None:
        self._likely = likely
        self._glance_first = not likely and "derive.refuter" in sys.modules
        self.proof: Proof | None = None
        self.counterexample: Counterexample | None = None
        self.timed_out = False
        self.crash: str | None = None
        self._search: Any = None
        start = perf_counter()
        try:
            with (budget.guard or polling_guard)(budget.timeout):
                self._run(attempts, self._refutations(statement), start + budget.timeout, stages)
        except OutOfTime:
            self.timed_out = True
        self.seconds = perf_counter() - start

    def _refutations(self, statement: Callable[[], Statement]) -> Iterator[Counterexample | None]:
        from derive.refuter import search

        self._search = search(statement())
        yield from self._search

    def _run(self, prover: Iterator[Any], refuter: Iterator[Any], deadline: float, stages: float) -> None:
        spent, done = {prover: 0.0, refuter: 0.0}, {prover: 0, refuter: 0}
        running = [prover, refuter]
        while running:
            if perf_counter() > deadline:
                raise OutOfTime
            proving = max(0.0, spent[prover] - _BENEFIT_OF_THE_DOUBT) if self._likely else spent[prover]
            share = _refuter_share(proving, 0 if self._likely else done[prover])
            behind = spent[refuter] < share or (self._glance_first and not done[refuter])
            side = running[-1 if behind else 0]
            start = thread_time()
            found = self._advance(side)
            spent[side] += thread_time() - start
            done[side] += 1
            if found is not None and found is not _EXHAUSTED:
                setattr(self, "proof" if side is prover else "counterexample", found)
                return
            if found is _EXHAUSTED or done[side] >= stages:
                running.remove(side)

    def _advance(self, side: Iterator[Any]) -> Any:
        """A side that crashes drops out, as the other may still settle the claim."""
        try:
            return next(side, _EXHAUSTED)
        except InputError:
            raise
        except Exception as error:
            self.crash = self.crash or describe(error)
            return _EXHAUSTED

    @property
    def searched(self) -> str:
        if self._search is None or not self._search.tried:
            return "no values could be tried"
        sizes = f", with sizes up to {self._search.largest}" * bool(self._search.largest)
        return f"no counterexample among {self._search.tried:,} candidates{sizes}"


def describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "ran out of memory"
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"derive crashed with {type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno})"
