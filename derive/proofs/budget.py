"""How a check is run: its time limit, and what it accepts as proof."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

DEFAULT_TIMEOUT = 10.0

# Given a number of seconds, raises OutOfTime in its block once they have passed.
Guard = Callable[[float], AbstractContextManager[None]]


class OutOfTime(BaseException):
    """A step has used up its time. Like KeyboardInterrupt, it passes through `except Exception`."""


class Budget(NamedTuple):
    """With no `guard`, the clock is looked at only between the stages of the prover and the refuter."""

    timeout: float = DEFAULT_TIMEOUT
    certified: bool = False
    explain: bool = True
    guard: Guard | None = None
