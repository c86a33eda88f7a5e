"""Draws from a user's law, and checks what it gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.selectors.simulation.laws import Law
from derive.selectors.space import Array, CaseBatch
from derive.terms import InputError

_CELLS_AT_ONCE, _TRIALS_AT_ONCE, _TRAININGS_AT_ONCE = 500_000, 2000, 20


@dataclass(frozen=True)
class SimulatedBatch:
    """`R` has a row for each case if the candidates are trained, and otherwise one for all."""

    cases: CaseBatch
    R: Array


def _from_law(function: Callable[..., Any], *arguments: Any, pair: bool = False) -> Any:
    try:
        value = function(*arguments)
        if pair and not (isinstance(value, tuple) and len(value) == 2):
            raise InputError("a law with no risks of its own must draw a pair: the losses, and the risks")
        return [np.asarray(part, dtype=float) for part in value] if pair else np.asarray(value, dtype=float)
    except Exception as error:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"the law failed at n = {arguments[-1]}: {cause}") from error


def batches(law: Law, n: int, trials: int, repeats: int, rng: Generator) -> Iterator[SimulatedBatch]:
    """Each is small enough to be handed to a selector `repeats` times over."""
    risks = _from_law(law.risks, n) if law.risks else None
    penalties = _from_law(law.penalties, n) if law.penalties else None
    shape, done = None if risks is None else (n, risks.size), 0
    while done < trials:
        most = _TRAININGS_AT_ONCE if risks is None else _TRIALS_AT_ONCE
        count = (
            max(1, min(_CELLS_AT_ONCE // max(repeats * shape[0] * shape[1], 1), most, trials - done)) if shape else 1
        )
        samples = [
            _from_law(law.sample, rng, n, pair=True) if risks is None else (_from_law(law.sample, rng, n), risks)
            for _ in range(count)
        ]
        for losses, R in samples:
            pen = np.zeros_like(R) if penalties is None else penalties
            if R.ndim != 1 or not R.size or pen.shape != R.shape or (risks is None and not np.isfinite(R).all()):
                raise InputError("the law's risks and penalties must be lists of numbers, one for each candidate")
            shape = shape or (max(len(np.atleast_1d(losses)), 1), len(R))
            if losses.shape != shape or len(R) != shape[1]:
                raise InputError(f"the law drew losses of shape {losses.shape}, and {(shape[0], len(R))} was expected")
        L, R = (
            np.array([losses for losses, _ in samples]),
            np.array([R for _, R in samples[: None if risks is None else 1]]),
        )
        for what, values in (("losses", L), ("risks", R)):
            if not np.isfinite(values).all() or (
                law.bound is not None and not 0 <= values.min() <= values.max() <= law.bound
            ):
                raise InputError(
                    f"the law gave {what} from {values.min():g} to {values.max():g}, and its bound is {law.bound}"
                )
        pens = np.tile(pen, (count, 1))
        yield SimulatedBatch(CaseBatch(L, pens, rng.integers(2**31, size=count), 0 * pens), R)
        done += count
