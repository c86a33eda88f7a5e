"""Runs the prover against the refuter, so that neither waits for the other's budget."""

from __future__ import annotations

import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from derive.proofs.budget import Budget, OutOfTime
from derive.terms import InputError, Statement

if TYPE_CHECKING:
    from derive.refuter import Counterexample

Proof = TypeVar("Proof")
_EXHAUSTED: Any = object()


def _refuter_share(proving: float) -> float:
    """The seconds that the refuter may have had, when the prover has had these.

    A claim that survives the refuter's first stage is probably true, so the share starts small. It grows until the
    refuter is ahead, as the prover's later stages are long and cannot be interrupted.
    """
    return proving * min(1.5, 0.2 + 5 * proving)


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
        self._glance_first = not likely and "derive.refuter" in sys.modules
        self.proof: Proof | None = None
        self.counterexample: Counterexample | None = None
        self.timed_out = False
        self.crash: str | None = None
        self._search: Any = None
        start = perf_counter()
        try:
            with budget.guard(budget.timeout) if budget.guard else nullcontext():
                self._run(attempts, self._refutations(statement), start + budget.timeout, stages)
        except OutOfTime:
            self.timed_out = True
        except InputError:
            raise
        except Exception as error:
            self.crash = describe(error)
        self.seconds = perf_counter() - start

    def _refutations(self, statement: Callable[[], Statement]) -> Iterator[Counterexample | None]:
        from derive.refuter import search

        self._search = search(statement())
        yield from self._search

    def _run(self, prover: Iterator[Any], refuter: Iterator[Any], deadline: float, stages: float) -> None:
        spent, done = {prover: 0.0, refuter: 0.0}, {prover: 0, refuter: 0}
        running = [prover, refuter]
        while running:
            if (now := perf_counter()) > deadline:
                raise OutOfTime
            behind = spent[refuter] < _refuter_share(spent[prover]) or (self._glance_first and not done[refuter])
            side = running[-1 if behind else 0]
            found = next(side, _EXHAUSTED)
            spent[side] += perf_counter() - now
            done[side] += 1
            if found is not None and found is not _EXHAUSTED:
                setattr(self, "proof" if side is prover else "counterexample", found)
                return
            if found is _EXHAUSTED or done[side] >= stages:
                running.remove(side)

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
