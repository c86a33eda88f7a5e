"""Lets the `refit` callables of scikit-learn's searches be tested as selectors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from derive.selectors.space import Array


def from_refit(
    refit: Callable[[dict[str, Any]], Any],
    parameters: Callable[[int], Mapping[str, Any]] | Sequence[Mapping[str, Any]] = lambda j: {"index": j},
    *,
    metric: str = "score",
    score: Callable[[Array], Array] = np.negative,
) -> Callable[[Array], Any]:
    """A selector that hands `refit` a `cv_results_`, with a split for each row and a candidate for each column.

    `parameters` gives each candidate's settings, `metric` is the name of the scorer, and `score` turns losses into
    scores, of which higher is better.
    """

    def select(L: Array) -> Any:
        scores, M = score(L), L.shape[1]
        settings = [dict(parameters(j) if callable(parameters) else parameters[j % len(parameters)]) for j in range(M)]
        means = scores.mean(axis=0)
        results: dict[str, Any] = {f"split{i}_test_{metric}": row for i, row in enumerate(scores)}
        results |= {f"mean_test_{metric}": means, f"std_test_{metric}": scores.std(axis=0), "params": settings}
        results[f"rank_test_{metric}"] = (1 + (means > means[:, None]).sum(axis=1)).astype(np.int32)
        results |= {f"{moment}_{stage}_time": np.zeros(M) for moment in ("mean", "std") for stage in ("fit", "score")}
        for name in dict.fromkeys(name for setting in settings for name in setting):
            results[f"param_{name}"] = _column(settings, name)
        return refit(results)

    select.__name__ = f"from_refit({getattr(refit, '__name__', 'refit')})"
    return select


def _column(settings: list[dict[str, Any]], name: str) -> np.ma.MaskedArray:
    values = [setting.get(name) for setting in settings]
    numeric = all(isinstance(value, int | float | np.number) for value in values)
    array = np.array(values) if numeric else np.fromiter(values, dtype=object)
    return np.ma.MaskedArray(array, mask=[name not in setting for setting in settings])
