"""The only place that sets flint's precision, of which the whole process has one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_lock = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Other threads wait, so that each computes at its own precision and restores the one that it found."""
    from flint import ctx

    with _lock, ctx.workprec(bits):
        yield
