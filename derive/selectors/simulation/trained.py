"""Laws whose candidates are trained on the sample, and scored by cross-validation."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from derive.selectors.simulation.laws import Law
from derive.selectors.space import Array
from derive.terms import InputError


def _squared_error(y: Any, predictions: Any) -> Any:
    if np.shape(y) != np.shape(predictions):
        raise InputError(f"it predicted an array of shape {np.shape(predictions)}, for y of shape {np.shape(y)}")
    return np.square(np.subtract(y, predictions)).reshape(len(y), -1).sum(axis=1)


def cross_validation(
    name: str,
    data: Callable[[Generator, int], tuple[Any, Any]],
    estimators: Sequence[Any],
    *,
    loss: Callable[[Any, Any], ArrayLike] = _squared_error,
    risk: Callable[[Any], float] | None = None,
    folds: int = 5,
    per_fold: bool = False,
    test_size: int = 10_000,
    **settings: Any,
) -> Law:
    """`data(rng, n)` draws `X, y`. An estimator has `fit` and `predict`, or is a function of `X, y` that gives a model.

    `L[i, j]` is the loss on observation `i` of estimator `j`, trained on the other folds. With `per_fold`, a row is a
    fold's mean loss. `R[j]` is the risk of that estimator trained on all the data: `risk(model)`, or else its mean
    loss on `test_size` fresh observations. `settings` are those of a `Law`.
    """
    estimators = list(estimators)
    if not estimators or not all(hasattr(estimator, "fit") or callable(estimator) for estimator in estimators):
        raise InputError(f"each estimator must have a fit method or be a function, not {reprlib.repr(estimators)}")
    for what, value, least in (("folds", folds, 2), ("test_size", test_size, 1)):
        if not isinstance(value, int) or value < least:
            raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}")

    def drawn(rng: Generator, n: int) -> list[Any]:
        parts = [part if hasattr(part, "shape") else np.asarray(part) for part in data(rng, n)]
        if [part.shape[:1] for part in parts] != [(n,), (n,)]:
            raise InputError(f"data must give X and y with {n} rows each, not shapes {[part.shape for part in parts]}")
        return parts

    def losses(model: Any, X: Any, y: Any) -> Array:
        values = np.asarray(loss(y, getattr(model, "predict", model)(X)), dtype=float)
        if values.shape != y.shape[:1]:
            raise InputError(f"the loss must give a number for each observation, not an array of shape {values.shape}")
        return values

    def sample(rng: Generator, n: int) -> tuple[Array, Array]:
        if n < folds:
            raise InputError(f"{folds} folds need at least as many observations")
        X, y = drawn(rng, n)
        test = None if risk else drawn(rng, test_size)
        held_out = [np.arange(n) * folds // n == k for k in range(folds)]
        L, R = np.empty((n, len(estimators))), np.empty(len(estimators))
        for j, estimator in enumerate(estimators):
            try:
                for rows in held_out:
                    L[rows, j] = losses(_trained(estimator, X[~rows], y[~rows]), X[rows], y[rows])
                model = _trained(estimator, X.copy(), y.copy())
                R[j] = risk(model) if risk else losses(model, *test).mean()  # type: ignore[misc]
            except Exception as error:
                raise InputError(f"estimator {j} failed: {type(error).__name__}: {error}") from error
        return np.array([L[rows].mean(axis=0) for rows in held_out]) if per_fold else L, R

    usual = {"bound": None, "claim": "R[jhat] - R[jstar] <= 2*delta", "sizes": (25, 100, 400), "trials": 200}
    return Law(name, sample, None, **(usual | settings))  # type: ignore[arg-type]


def _trained(estimator: Any, X: Any, y: Any) -> Any:
    if not hasattr(estimator, "fit"):
        return estimator(X, y)
    model = copy.deepcopy(estimator)
    model.fit(X, y)
    return model
