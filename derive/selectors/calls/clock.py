"""What deadlines are measured in: real seconds, or work, which gives the same result on every machine."""

from __future__ import annotations

from time import perf_counter

# About what one core does in a second, with a quick selector. It turns the time allowed for shrinking into work.
CALLS_A_SECOND = 20_000
# What it costs to handle a batch, however few of its cases are run.
_LEAST_CALLS = 12
# A matrix with more entries than this costs as much as several calls.
_CELLS_A_CALL = 2048


class Clock:
    """`call_began` is the real time at which the running call of a selector began, for the watchdog."""

    def __init__(self, counts_work: bool = False) -> None:
        self.counts_work, self.work = counts_work, 0
        self.call_began: float | None = None

    def now(self) -> float:
        return self.work / CALLS_A_SECOND if self.counts_work else perf_counter()

    def charge(self, calls: int, cells: int = 0) -> None:
        self.work += max(calls, _LEAST_CALLS, cells // _CELLS_A_CALL)

    def real(self, deadline: float) -> float:
        """The real time at which to stop inside a batch. Work is counted between batches only."""
        return float("inf") if self.counts_work else deadline
