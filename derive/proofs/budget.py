"""How a check is run: its time limit, what it accepts as proof, and where it keeps what it finds."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from time import perf_counter
from typing import NamedTuple

from derive.proofs.cache_folder import CacheFolder

DEFAULT_TIMEOUT = 10.0
# A search makes millions of small objects and few cycles. At Python's own threshold, collections take a quarter of it.
ALLOCATIONS_BETWEEN_COLLECTIONS = 300_000

# Given a number of seconds, raises OutOfTime in its block once they have passed.
Guard = Callable[[float], AbstractContextManager[None]]

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
SEARCH: ContextVar[str | None] = ContextVar("search", default=None)


class OutOfTime(BaseException):
    """A step has used up its time. Like KeyboardInterrupt, it passes through `except Exception`."""


def check_time() -> None:
    """Raise OutOfTime if a limit has passed. The prover calls this before each method, and a race between stages."""
    if perf_counter() > _deadline.get():
        raise OutOfTime


@contextmanager
def polling_guard(seconds: float) -> Iterator[None]:
    """A guard that works in any thread, through `check_time`."""
    from derive.prover.core.session import CLOCK

    deadline, clock = _deadline.set(min(_deadline.get(), perf_counter() + seconds)), CLOCK.set(check_time)
    try:
        yield
    finally:
        CLOCK.reset(clock)
        _deadline.reset(deadline)


@contextmanager
def searching(name: str) -> Iterator[None]:
    """Name the search in the block, alike in every run, so that a guard can pass over one that hung before."""
    token = SEARCH.set(name)
    try:
        yield
    finally:
        SEARCH.reset(token)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Only the block that raised the threshold puts it back, so blocks may nest, or overlap in threads."""
    young, *older = gc.get_threshold()
    if raised := 0 < young < ALLOCATIONS_BETWEEN_COLLECTIONS:
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS, *older)
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(young, *older)


class Budget(NamedTuple):
    """Only a `guard` can interrupt a solver or a big-number operation."""

    timeout: float = DEFAULT_TIMEOUT
    certified: bool = False
    explain: bool = True
    guard: Guard | None = None
    cache: CacheFolder | None = None

    @contextmanager
    def limited(self, seconds: float | None = None) -> Iterator[None]:
        """Run a search, which gets OutOfTime after these seconds, or else the timeout. An outer limit still holds."""
        seconds = self.timeout if seconds is None else seconds
        with rare_collections(), polling_guard(seconds), self.guard(seconds) if self.guard else nullcontext():
            yield
