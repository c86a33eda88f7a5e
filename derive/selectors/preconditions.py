"""Hypotheses about the selector's input. It is never run where they fail, so it may rely on them."""

from __future__ import annotations

from typing import Any

import numpy as np

from derive.refuter.batch import Batch as Floats
from derive.selectors.guarantee import INPUTS, SIZES, Guarantee
from derive.selectors.space import TOLERANCE, Batch, Space
from derive.terms import conjunction


def input_arrays(batch: Batch, space: Space, with_losses: bool = True) -> dict[str, Any]:
    """The values of `INPUTS`, for the batch evaluator."""
    arrays = {"pen": batch.pen, "Rhat": batch.means} | ({"L": batch.L} if with_losses else {})
    scaled = arrays if space.top == 1 else {name: array * space.top for name, array in arrays.items()}
    return {"n": batch.n, "M": batch.M, "B": float(space.bound), **scaled}


class Preconditions:
    """`shapes` lists each (n, M) in the space that meets the hypotheses about sizes."""

    def __init__(self, guarantee: Guarantee, space: Space) -> None:
        self.space = space
        self.on_sizes = guarantee.about(SIZES)
        self.on_inputs = [hypothesis for hypothesis in guarantee.about(INPUTS) if hypothesis not in self.on_sizes]
        every = np.indices((space.max_n, space.max_m)).reshape(2, -1).T + 1
        self.shapes = every[self._allowed(*every.T)]
        self._known: dict[tuple[int, int], bool] = {}

    def _allowed(self, n: Any, M: Any) -> Any:
        return Floats({"n": n, "M": M, "B": float(self.space.bound)}).holds(conjunction(*self.on_sizes), TOLERANCE)

    def allows(self, n: int, M: int) -> bool:
        if self.on_sizes and (n, M) not in self._known:
            self._known[n, M] = bool(self._allowed(n, M)[0])
        return self._known.get((n, M), True)

    def admitted(self, batch: Batch) -> Batch:
        if not self.allows(batch.n, batch.M):
            return batch[:0]
        if not self.on_inputs:
            return batch
        floats = Floats(input_arrays(batch, self.space))
        return batch[floats.holds(conjunction(*self.on_inputs), TOLERANCE * self.space.top)]
