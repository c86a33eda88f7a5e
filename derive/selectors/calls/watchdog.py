"""Interrupts a call that does not return."""

from __future__ import annotations

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.025


class Stuck(BaseException):
    """Raised inside the call. It is no `Exception`, so that the callee's own handlers let it through."""


@contextmanager
def watchdog(overdue: Callable[[], bool]) -> Iterator[None]:
    """Raises `Stuck` in this thread for as long as `overdue` says so.

    In the main thread a signal does it, which also ends a sleep or a wait. Elsewhere only running Python code can
    be interrupted.
    """

    def on_signal(*_: object) -> None:
        if overdue():
            raise Stuck

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if overdue() and by_signal:
                signal.pthread_kill(target, signal.SIGUSR2)
            elif overdue():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(target), ctypes.py_object(Stuck))

    target, done = threading.get_ident(), threading.Event()
    by_signal = hasattr(signal, "pthread_kill") and threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGUSR2, on_signal) if by_signal else None
    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        if by_signal:
            signal.signal(signal.SIGUSR2, signal.SIG_DFL if previous is None else previous)
