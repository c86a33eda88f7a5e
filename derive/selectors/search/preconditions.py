"""Hypotheses about the selector's input. It is never run where they fail, so it may rely on them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.refuter.batch import Batch as Floats
from derive.selectors.guarantee import INPUTS, SIZES, Guarantee
from derive.selectors.search.matrices import pick
from derive.selectors.search.shapes import AllowedShapes
from derive.selectors.space import TOLERANCE, CaseBatch, LossSpace, Mask, join, on_grid
from derive.terms import conjunction


def input_arrays(batch: CaseBatch, space: LossSpace, with_losses: bool = True) -> dict[str, Any]:
    """The values of `INPUTS`, for the batch evaluator."""
    arrays = {"pen": batch.pen, "Rhat": batch.means} | ({"L": batch.L} if with_losses else {})
    scaled = arrays if space.top == 1 else {name: array * space.top for name, array in arrays.items()}
    return {"n": batch.n, "M": batch.M, "B": float(space.bound), **scaled}


def _on(name: str, change: Callable[[Any], Any]) -> Callable[[CaseBatch], CaseBatch]:
    return lambda batch: replace(batch, **{name: change(getattr(batch, name))})


# Ways to give cases a form that hypotheses often ask for, and that chance seldom gives to a large matrix.
_FORMS = (
    *(_on("L", lambda L, bits=bits: on_grid(L, bits)) for bits in (0, 1, 2, 4, 10)),  # type: ignore[misc]
    *(_on("L", lambda L, top=top: L * top) for top in (1 / 2, 1 / 4, 1 / 16)),  # type: ignore[misc]
    _on("L", lambda L: 1 / 4 + L / 2),
    _on("L", lambda L: (1 + L) / 2),
    _on("L", lambda L: np.sort(L, axis=1)),
    _on("L", lambda L: np.sort(L, axis=2)),
    _on("L", lambda L: np.sort(L, axis=2)[:, :, ::-1]),
    _on("pen", lambda pen: np.sort(pen)),
    _on("pen", lambda pen: np.sort(pen)[:, ::-1]),
    _on("pen", lambda pen: np.sort(pen) + np.arange(pen.shape[1]) / 1024),
    _on("pen", lambda pen: 0 * pen + pen[:, :1]),
    _on("pen", lambda pen: np.minimum(pen, 1) / 16),
    _on("pen", lambda pen: pen + 1 / 4),
)


class Preconditions:
    def __init__(self, guarantee: Guarantee, space: LossSpace) -> None:
        self.space, on_sizes = space, guarantee.about(SIZES)
        self.shapes = AllowedShapes(on_sizes, space)
        self.on_inputs = [hypothesis for hypothesis in guarantee.about(INPUTS) if hypothesis not in on_sizes]
        self._forms: list[Callable[[CaseBatch], CaseBatch]] = []

    def admitted(self, batch: CaseBatch) -> CaseBatch:
        if not self.shapes.allows(batch.n, batch.M):
            return batch[:0]
        return batch[self._met(batch)] if self.on_inputs else batch

    def _met(self, batch: CaseBatch) -> Mask:
        return Floats(input_arrays(batch, self.space)).holds(conjunction(*self.on_inputs), TOLERANCE * self.space.top)

    def fitted(self, batch: CaseBatch, rng: Generator) -> CaseBatch:
        """The cases that are admitted, and others changed so that they are. The changes that work best are kept."""
        if not self.on_inputs or not self.shapes.allows(batch.n, batch.M):
            return self.admitted(batch)
        if (met := self._met(batch)).all():
            return batch
        rejected, options = batch[~met], [self._forms]
        if not self._forms or rng.random() < 0.3:
            options += [[*self._forms[-1:], pick(rng, _FORMS)], [pick(rng, _FORMS)], [pick(rng, _FORMS)]]
        outcomes = []
        for forms in options:
            changed = rejected
            for form in forms:
                changed = form(changed)
            outcomes.append(self.admitted(changed.legal(self.space)))
        best = max(range(len(options)), key=lambda k: len(outcomes[k]))
        self._forms = options[best]
        return join([batch[met], outcomes[best]])
