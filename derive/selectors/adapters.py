"""Lets the `refit` callables of scikit-learn's searches be tested as selectors."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from derive.selectors.space import Array
from derive.terms import InputError

_GOLDEN = (5**0.5 - 1) / 2


def from_refit(
    refit: Callable[[dict[str, Any]], Any],
    parameters: Callable[[int], Mapping[str, Any]] | Sequence[Mapping[str, Any]] = lambda j: {"index": j},
    *,
    metric: str = "score",
    score: Callable[[Array], Array] = np.negative,
    train_scores: bool = True,
) -> Callable[[Array], Any]:
    """A selector that hands `refit` a `cv_results_`, with a split for each row and a candidate for each column.

    `parameters` gives each candidate's settings, `metric` is the name of the scorer, and `score` turns losses into
    scores, of which higher is better. `train_scores` is the search's `return_train_score`.
    """
    if not callable(refit):
        raise InputError(f"a refit callable is a function, not {reprlib.repr(refit)}")
    if not callable(parameters) and not (isinstance(parameters, Sequence) and len(parameters)):
        raise InputError("parameters must be a function of j, or a list of settings, such as list(ParameterGrid(grid))")

    @lru_cache(maxsize=128)
    def candidates(M: int) -> tuple[list[dict[str, Any]], dict[str, np.ma.MaskedArray]]:
        settings = [dict(parameters(j) if callable(parameters) else parameters[j % len(parameters)]) for j in range(M)]
        names = dict.fromkeys(name for setting in settings for name in setting)
        return settings, {f"param_{name}": _column(settings, name) for name in names}

    def select(L: Array) -> Any:
        settings, columns = candidates(L.shape[1])
        failed = L != L
        fit_time, score_time, train_share = _unrelated(L, failed)
        results: dict[str, Any] = {"mean_fit_time": fit_time, "std_fit_time": fit_time / 8}
        results |= {
            "mean_score_time": score_time * ~failed.all(axis=0) / 8,
            "std_score_time": score_time * ~failed.all(axis=0) / 64,
        }
        results |= {key: column.copy() for key, column in columns.items()}
        results["params"] = [dict(setting) for setting in settings]
        results |= _scores(f"test_{metric}", score(L), failed)
        results[f"rank_test_{metric}"] = _ranks(results[f"mean_test_{metric}"])
        if train_scores:
            results |= _scores(f"train_{metric}", score(L * train_share), failed)
        return refit(results)

    select.__name__ = f"from_refit({getattr(refit, '__name__', 'refit')})"
    select.is_refit = True  # type: ignore[attr-defined]
    return select


def _unrelated(L: Array, failed: Any) -> Array:
    """Three numbers in (0, 1] for each candidate, which the losses fix, but which say nothing about the best."""
    phase = float(L.sum(where=~failed, initial=0)) % 1
    return 1 - (np.arange(1, L.shape[1] + 1) * np.array([[1], [2], [3]]) * (_GOLDEN + phase)) % 1


def _scores(name: str, scores: Array, failed: Any) -> dict[str, Array]:
    scores = np.where(failed, np.nan, scores) if failed.any() else scores
    means = scores.sum(axis=0) / len(scores)
    deviations = np.sqrt(np.square(scores - means).sum(axis=0) / len(scores))
    splits = {f"split{i}_{name}": row for i, row in enumerate(scores)}
    return splits | {f"mean_{name}": means, f"std_{name}": deviations}


def _ranks(means: Array) -> Any:
    """Tied candidates share the best of their ranks, and failed ones come last."""
    losses = np.where(means != means, np.inf, -means)
    return (1 + np.searchsorted(np.sort(losses), losses)).astype(np.int32)


def _column(settings: list[dict[str, Any]], name: str) -> np.ma.MaskedArray:
    """Masked where a candidate lacks the parameter. Only numbers, or truth values, get a type of their own."""
    present = {j: setting[name] for j, setting in enumerate(settings) if name in setting}
    is_numeric = all(isinstance(value, int | float | np.number | np.bool_) for value in present.values())
    data = np.zeros(len(settings), np.array([*present.values()]).dtype) if is_numeric else np.full(len(settings), None)
    for j, value in present.items():
        data[j] = value
    return np.ma.MaskedArray(data, mask=[j not in present for j in range(len(settings))])
