"""Cases that come back: from a pasted test, or from Hypothesis's database of earlier failures."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from derive.selectors.findings import Example, LawExample
from derive.selectors.finite_laws import FiniteLaw, Scenario
from derive.selectors.guarantee import Guarantee
from derive.selectors.space import MAX_CELLS, CaseBatch, LossSpace, exact_number
from derive.terms import InputError

if TYPE_CHECKING:
    from hypothesis.database import ExampleDatabase

Case = TypeVar("Case")
_LAW_KEYS = {"n", "rows", "p", "columns", "pen", "parameters", "L"}
_MOST_MINIMISERS = 8


def read_example(written: Mapping[str, Any], space: LossSpace) -> tuple[CaseBatch, list[Fraction] | None]:
    """The case, and its exact risks if it has any."""
    if not isinstance(written, Mapping) or "L" not in written or set(written) - {"L", "R", "pen", "seed"}:
        raise InputError(
            'an example is a dict with "L", and perhaps "R", "pen" and "seed". A law needs a claim with E or P'
        )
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


def read_law(written: Mapping[str, Any], space: LossSpace, guarantee: Guarantee) -> list[Scenario]:
    """The law with each minimiser of its risks, or with the first and the last few."""
    if set(written) - _LAW_KEYS or ("columns" in written) == ("rows" in written and "p" in written):
        raise InputError(
            'a law is a dict with "n", and "rows" and "p" or else "columns"; perhaps also "pen", "parameters" and "L"'
        )
    law, n = _read_atoms(written, space), written.get("n")
    if not isinstance(n, int) or not 1 <= n <= MAX_CELLS // law.M:
        raise InputError(f"in the example, n must be a whole number from 1 to {MAX_CELLS // law.M:,}, not {n!r}")
    pen = np.zeros(law.M) if written.get("pen") is None else _numbers(written["pen"], "pen", 1, None).astype(float)
    L = None if written.get("L") is None else _numbers(written["L"], "L", 2, space.bound).astype(float) / space.top
    if len(pen) != law.M or (L is not None and L.shape != (n, law.M)):
        raise InputError(
            f"in the example, pen and each of the {n} rows of L need an entry for each of the {law.M} candidates"
        )
    if L is not None and not all(map(law.can_draw, np.unique(L, axis=0))):
        raise InputError("in the example, L has a row that the law cannot draw")
    given = written.get("parameters", {})
    if not isinstance(given, Mapping) or set(given) != set(guarantee.parameters):
        raise InputError(
            f"in the example, the parameters must be those of the guarantee: {sorted(guarantee.parameters)}"
        )
    parameters = {name: exact_number(value, name) for name, value in given.items()}
    minimisers = law.minimisers.tolist()
    tried = dict.fromkeys(minimisers[: _MOST_MINIMISERS // 2] + minimisers[-_MOST_MINIMISERS // 2 :])
    return [Scenario(law, n, pen / space.top, jstar, parameters, L) for jstar in tried]


def _read_atoms(written: Mapping[str, Any], space: LossSpace) -> FiniteLaw:
    if "rows" in written:
        values, chances = (
            _numbers(written["rows"], "rows", 2, space.bound),
            _numbers(written["p"], "p", 1, None)[:, None],
        )
        lengths = [(len(values), len(chances))]
    else:
        columns = written["columns"]
        if (
            not isinstance(columns, list)
            or not columns
            or not all(isinstance(c, Mapping) and set(c) == {"values", "p"} for c in columns)
        ):
            raise InputError('in the example, columns must be a list of dicts with "values" and "p"')
        atoms = [(_numbers(c["values"], "values", 1, space.bound), _numbers(c["p"], "p", 1, None)) for c in columns]
        values, chances = (np.array([*zip_longest(*part, fillvalue=Fraction(0))]) for part in zip(*atoms, strict=True))
        lengths = [(len(losses), len(p)) for losses, p in atoms]
    total = math.lcm(*(chance.denominator for chance in chances.flat))
    if any(a != b for a, b in lengths) or (chances.sum(axis=0) != 1).any() or total > 2**52:
        raise InputError(
            "in the example, p needs a chance for each value, of at most 15 digits, and they must add up to 1"
        )
    return FiniteLaw(values.astype(float) / space.top, (chances * total).astype(np.int64), total)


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

    def read(self, reader: Callable[[Any], Iterable[Case]]) -> Iterator[Case]:
        """What `reader` makes of each failure that it can still read."""
        for entry in self.stored:
            with suppress(ValueError):
                yield from reader(json.loads(entry))

    def keep_only(self, example: Example | LawExample | None) -> None:
        if self.database is None:
            return
        for entry in self.stored:
            self.database.delete(self.key, entry)
        if example:
            self.database.save(self.key, json.dumps(example.to_json()).encode())
