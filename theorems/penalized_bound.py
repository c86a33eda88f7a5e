"""Minimising empirical risk plus a penalty costs at most twice the deviation, plus a best candidate's penalty."""

import sympy as sp

from derive import Theorem, chain, families, forall, indices, max_over, min_over, minimizes

M = sp.Symbol("M", integer=True, positive=True)
delta = sp.Symbol("delta", real=True)
R, Rhat, pen = families("R Rhat pen", M)
j, jhat, jstar = indices("j jhat jstar", M)
R_min = min_over(j, R[j])

penalized_bound = Theorem(
    "penalized_bound",
    title="Excess risk of penalized selection",
    given={
        "accuracy": max_over(j, abs(Rhat[j] - R[j])) <= delta,
        "selection": minimizes(jhat, j, Rhat[j] + pen[j]),
        "penalty": forall(j, pen[j] >= 0),
        "oracle": sp.Eq(R[jstar], R_min),
    },
    claim=R[jhat] - R_min <= 2 * delta + pen[jstar],
    proof=[
        chain(R[jhat])
        .le(Rhat[jhat] + delta, by="accuracy")
        .le(Rhat[jstar] + pen[jstar] + delta, by=["selection", "penalty"])
        .le(R_min + 2 * delta + pen[jstar], by=["accuracy", "oracle"])
    ],
)
