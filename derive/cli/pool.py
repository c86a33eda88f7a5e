"""Worker processes, so that a task that crashes or hangs costs that task alone.

`concurrent.futures` and `multiprocessing.Pool` cannot stop a running task, and give up on every task when one
worker dies. A task whose worker hung in a named search is run again without that search, so that a theorem keeps its
other steps.
"""

from __future__ import annotations

import math
import multiprocessing
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from ctypes import c_uint32
from dataclasses import dataclass
from multiprocessing.connection import wait
from time import monotonic
from typing import Any, TypeVar

from derive.cli.worker import GRACE, Lost, limit, serve
from derive.terms import InputError

__all__ = ["Lost", "Pool", "limit"]

Task = TypeVar("Task")
Value = TypeVar("Value")

# How many finished tasks, for each worker, may wait behind a slow one.
BACKLOG = 256
_context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


@dataclass
class _Slot:
    work: Callable[[Any], Any]
    task: Any
    value: Any = None
    done: bool = False
    hung: tuple[int, ...] = ()


class _Worker:
    def __init__(self, others: list[_Worker]) -> None:
        self.pipe, far_end = _context.Pipe()
        # A forked child must close these, or it would never see its own pipe close.
        inherited = [self.pipe, *(other.pipe for other in others)] * (_context.get_start_method() == "fork")
        self.deadline = _context.RawValue("d", math.inf)
        self.search = _context.RawValue(c_uint32, 0)
        self.process = _context.Process(target=serve, args=(far_end, self.deadline, self.search, inherited))
        self.process.start()
        far_end.close()
        self.slot: _Slot | None = None

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool:
    """Up to `jobs` workers, each started when it is first needed. Leaving the `with` block ends them all."""

    def __init__(self, jobs: int = 1) -> None:
        self._jobs = jobs
        self._workers: list[_Worker] = []
        self._on_terminate: Any = None

    def __enter__(self) -> Pool:
        if threading.current_thread() is threading.main_thread():
            self._on_terminate = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()
        if self._on_terminate is not None:
            signal.signal(signal.SIGTERM, self._on_terminate)

    def map(self, work: Callable[[Task], Value], tasks: Iterable[Task]) -> Iterator[tuple[Task, Value | Lost]]:
        """Each task with its value, in order. An InputError, from `work` or from `tasks`, is raised in its turn."""
        slots: deque[_Slot] = deque()
        waiting = _slots(work, tasks)
        while True:
            while self._has_room() and len(slots) < BACKLOG * self._jobs and (slot := next(waiting, None)):
                slots.append(slot)
                if not slot.done:
                    self._start(slot)
            if not slots:
                return
            if not slots[0].done:
                self._listen()
            elif isinstance((first := slots.popleft()).value, InputError):
                raise first.value
            else:
                yield first.task, first.value

    def _has_room(self) -> bool:
        return sum(worker.slot is not None for worker in self._workers) < self._jobs

    def _start(self, slot: _Slot) -> None:
        worker = next((worker for worker in self._workers if worker.slot is None), None)
        if worker is None:
            self._workers.append(worker := _Worker(self._workers))
        try:
            worker.pipe.send((slot.work, slot.task, slot.hung))
        except OSError:  # It was killed while it was idle.
            self._retire(worker)
            return self._start(slot)
        worker.slot = slot

    def _listen(self) -> None:
        busy = [worker for worker in self._workers if worker.slot]
        ready = wait([worker.pipe for worker in busy], GRACE / 5)
        for worker in busy:
            if worker.pipe in ready:
                self._receive(worker)
            elif monotonic() >= worker.deadline.value + GRACE:
                self._finish(worker, Lost("ran out of time", timed_out=True), reusable=False)

    def _receive(self, worker: _Worker) -> None:
        try:
            value, reusable = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(GRACE)
            value, reusable = Lost.by_exit(worker.process.exitcode), False
        self._finish(worker, value, reusable)

    def _finish(self, worker: _Worker, value: Any, reusable: bool) -> None:
        slot, search, worker.slot = worker.slot, worker.search.value, None
        if not reusable:
            self._retire(worker)
        if slot and isinstance(value, Lost) and value.timed_out and search and search not in slot.hung:
            slot.hung += (search,)
            self._start(slot)
        elif slot:
            slot.value, slot.done = value, True

    def _retire(self, worker: _Worker) -> None:
        worker.stop()
        self._workers.remove(worker)


def _slots(work: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[_Slot]:
    try:
        yield from (_Slot(work, task) for task in tasks)
    except InputError as error:
        yield _Slot(work, None, error, done=True)
