"""Runs the prover against the refuter, so that neither waits for the other's budget."""

from __future__ import annotations

import math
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


class Race(Generic[Proof]):
    """Each side works in stages, and the one that has had less time goes next.

    Both are sound, so the order changes only how soon the answer comes. `stages` caps each side's work.
    """

    def __init__(
        self,
        attempts: Iterator[Proof | None],
        statement: Callable[[], Statement],
        budget: Budget,
        stages: float = math.inf,
    ) -> None:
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
        while spent:
            if (now := perf_counter()) > deadline:
                raise OutOfTime
            side = min(spent, key=spent.__getitem__)
            found = next(side, _EXHAUSTED)
            spent[side] += perf_counter() - now
            done[side] += 1
            if found is not None and found is not _EXHAUSTED:
                setattr(self, "proof" if side is prover else "counterexample", found)
                return
            if found is _EXHAUSTED or done[side] >= stages:
                del spent[side]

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
