"""Laws of loss matrices, for simulation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from derive.selectors.space import Array, exact_number
from derive.terms import InputError

SLOW_RATE = "R[jhat] - R[jstar] <= B*sqrt(2*log(2*M/alpha)/n)"


@dataclass(frozen=True)
class Law:
    """`sample(rng, n)` draws an (n, M) matrix of losses whose columns have the means `risks(n)`.

    Losses lie in [0, `bound`], unless that is None. `penalties(n)` goes to a selector that takes `pen`, and `claim`
    is the bound to watch when no other is given. If the risks depend on the sample, `risks` is None, and `sample`
    gives the losses and the risks as a pair. `sizes` and `trials` are what a simulation takes unless it is told.
    """

    name: str
    sample: Callable[[Generator, int], Any]
    risks: Callable[[int], ArrayLike] | None
    bound: float | None = 1
    penalties: Callable[[int], ArrayLike] | None = None
    claim: str = SLOW_RATE
    sizes: Sequence[int] = (4, 16, 64, 256, 1024, 4096)
    trials: int = 2000


def bernoulli_losses(risks: Sequence[Any]) -> Law:
    """Independent losses of 0 or 1, with these means."""
    means = np.array([float(exact_number(risk, "a risk")) for risk in risks])
    if not len(means) or means.min() < 0 or means.max() > 1:
        raise InputError("Bernoulli losses need at least one risk, and each must lie in [0, 1]")
    name = f"Bernoulli losses with risks {', '.join(f'{mean:g}' for mean in means)}"
    return Law(name, lambda rng, n: rng.random((n, len(means))) < means, lambda n: means)


def _squared_errors(Y: Array, *predictions: float) -> Array:
    return np.square(Y[:, None] - predictions)


shrinking_gap = Law(
    "a shrinking gap: predictions 0 and 1/n of a standard normal",
    lambda rng, n: _squared_errors(rng.standard_normal(n), 0, 1 / n),
    lambda n: [1, 1 + 1 / n**2],
    bound=None,
    claim="R[jhat] - R[jstar] <= 1/n**2",
)
tied_coin = Law(
    "an exact tie: predictions 0 and 1 of a fair coin",
    lambda rng, n: _squared_errors(rng.integers(2, size=n).astype(float), 0, 1),
    lambda n: [0.5, 0.5],
)
LAWS = {"shrinking-gap": shrinking_gap, "tied-coin": tied_coin}
