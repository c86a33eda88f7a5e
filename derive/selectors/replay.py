"""Cases that come back: from a pasted test, or from Hypothesis's database of earlier failures."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.selectors.findings import Example
from derive.selectors.space import CaseBatch, LossSpace, exact_number
from derive.terms import InputError

if TYPE_CHECKING:
    from hypothesis.database import ExampleDatabase


def read_example(written: Mapping[str, Any], space: LossSpace) -> tuple[CaseBatch, list[Fraction] | None]:
    """The case, and its exact risks if it has any."""
    if not isinstance(written, Mapping) or "L" not in written or set(written) - {"L", "R", "pen", "seed"}:
        raise InputError('an example is a dict with "L", and perhaps "R", "pen" and "seed"')
    cells = np.array(written["L"], dtype=object)
    failed = np.asarray(np.equal(cells, None) | (cells != cells))  # type: ignore[call-overload]
    L = _numbers(np.where(failed, 0, cells), "L", 2, space.bound)
    if failed.any(axis=0).all():
        raise InputError("in the example, every candidate has failed, so no answer is right")
    M = L.shape[1]
    R = None if written.get("R") is None else _numbers(written["R"], "R", 1, space.bound)
    pen = np.zeros(M) if written.get("pen") is None else _numbers(written["pen"], "pen", 1, None)
    if len(pen) != M or (R is not None and len(R) != M):
        raise InputError(f"in the example, R and pen need an entry for each of the {M} columns of L")
    if not isinstance(seed := written.get("seed", 0), int) or not 0 <= seed < 2**63:
        raise InputError(f"in the example, the seed must be a whole number of at least 0, not {seed!r}")
    losses = L.astype(float)[None] / space.top
    if R is not None:
        R[failed.any(axis=0)] = Fraction(space.top)
    offsets = np.zeros((1, M)) if R is None else R.astype(float) / space.top - losses.mean(axis=1)
    case = CaseBatch(
        losses, pen.astype(float)[None] / space.top, np.array([seed]), offsets, failed[None] if failed.any() else None
    )
    return case, None if R is None else R.tolist()


def _numbers(written: Any, name: str, rank: int, bound: Fraction | None) -> np.ndarray:
    array = np.array(written, dtype=object)
    if array.ndim != rank or not array.size:
        raise InputError(f"in the example, {name} must be {'a list' if rank == 1 else 'a list of equally long rows'}")
    different, places = np.unique(np.frompyfunc(str, 1, 1)(array), return_inverse=True)
    numbers = np.array([exact_number(text, f"each entry of {name}") for text in different.tolist()], dtype=object)
    if numbers.min() < 0 or (bound and numbers.max() > bound):
        raise InputError(f"in the example, {name} must " + (f"lie in [0, {bound}]" if bound else "not be negative"))
    return numbers[places.reshape(array.shape)]


class Memory:
    """The failures of one check. As in Hypothesis, one is forgotten once the check passes."""

    def __init__(self, database: ExampleDatabase | None, key: str) -> None:
        self.database, self.key = database, f"derive.selectors {key}".encode()
        self.stored = list(database.fetch(self.key)) if database is not None else []

    def cases(self, space: LossSpace) -> Iterator[CaseBatch]:
        for entry in self.stored:
            try:
                yield read_example(json.loads(entry), space)[0]
            except ValueError:
                continue

    def keep_only(self, example: Example | None) -> None:
        if self.database is None:
            return
        for entry in self.stored:
            self.database.delete(self.key, entry)
        if example:
            self.database.save(self.key, json.dumps(example.to_json()).encode())
