"""How a check is run: its time limit, and what it accepts as proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import perf_counter
from typing import NamedTuple

DEFAULT_TIMEOUT = 10.0

# Given a number of seconds, raises OutOfTime in its block once they have passed.
Guard = Callable[[float], AbstractContextManager[None]]


class OutOfTime(BaseException):
    """A step has used up its time. Like KeyboardInterrupt, it passes through `except Exception`."""


@contextmanager
def polling_guard(seconds: float) -> Iterator[None]:
    """A guard that works in any thread: the prover looks at the clock before each of its methods."""
    from derive.prover.core.session import CLOCK

    deadline = perf_counter() + seconds

    def look() -> None:
        if perf_counter() > deadline:
            raise OutOfTime

    token = CLOCK.set(look)
    try:
        yield
    finally:
        CLOCK.reset(token)


class Budget(NamedTuple):
    """With no `guard`, a step has `polling_guard`, which cannot interrupt a solver or a big-number operation."""

    timeout: float = DEFAULT_TIMEOUT
    certified: bool = False
    explain: bool = True
    guard: Guard | None = None
