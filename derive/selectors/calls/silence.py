"""Drops what one thread prints and warns, and leaves the other threads alone."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_STREAMS = ("stdout", "stderr")
_lock = threading.Lock()
_silent_threads: list[int] = []


def _is_silent() -> bool:
    return threading.get_ident() in _silent_threads


class _Muffler:
    """Stands in for a stream, which all threads share."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return len(text) if _is_silent() else self.stream.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


class _ByThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_silent()


class _OfSilentThread(Warning, metaclass=_ByThread):
    """The filters of warnings are shared too. To them, every warning of a silent thread is of this category."""


@contextmanager
def silenced() -> Iterator[None]:
    with _lock:
        _silent_threads.append(threading.get_ident())
        warnings.simplefilter("ignore", _OfSilentThread)
        for name in _STREAMS:
            if (stream := getattr(sys, name)) is not None and not isinstance(stream, _Muffler):
                setattr(sys, name, _Muffler(stream))
    try:
        yield
    finally:
        with _lock:
            _silent_threads.remove(threading.get_ident())
            if not _silent_threads:
                _restore()


def _restore() -> None:
    with suppress(ValueError):
        warnings.filters.remove(("ignore", None, _OfSilentThread, None, 0))  # type: ignore[attr-defined]
    for name in _STREAMS:
        if isinstance(muffler := getattr(sys, name), _Muffler):
            setattr(sys, name, muffler.stream)
