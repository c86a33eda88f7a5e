"""If every deviation is below half the gap to the runner-up, the empirical minimiser is the best index."""

import sympy as sp

from derive import Theorem, chain, families, for_any, indices, max_over, min_over, minimizes
from theorems._setting import distance

M = sp.Symbol("M", integer=True, positive=True)
Delta = sp.Symbol("Delta", real=True)
R, Rhat = families("R Rhat", M)
j, jhat, jstar = indices("j jhat jstar", M)

gap_recovery = Theorem(
    "gap_recovery",
    title="Recovery of the best index under a gap",
    given={
        "rivals": M >= 2,
        "gap": sp.Eq(Delta, min_over(j, R[j] - R[jstar], where=sp.Ne(j, jstar))),
        "accuracy": max_over(j, distance(Rhat[j], R[j])) < Delta / 2,
        "selection": minimizes(jhat, j, Rhat[j]),
    },
    claim=sp.Eq(jhat, jstar),
    proof=[
        for_any(
            j,
            chain(Rhat[j])
            .gt(R[j] - Delta / 2, by="accuracy")
            .ge(R[jstar] + Delta / 2, by=["gap", "rivals", "other"])
            .gt(Rhat[jstar], by="accuracy"),
            given={"other": sp.Ne(j, jstar)},
        )
    ],
)
