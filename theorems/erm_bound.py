"""The excess risk of an empirical minimiser is at most twice the largest deviation."""

import sympy as sp

from derive import Theorem, chain, families, indices, max_over, min_over, minimizes
from theorems._setting import distance

M = sp.Symbol("M", integer=True, positive=True)
R, Rhat = families("R Rhat", M)
j, jhat, jstar = indices("j jhat jstar", M)
deviation = max_over(j, distance(Rhat[j], R[j]))

erm_bound = Theorem(
    "erm_bound",
    title="Excess risk of empirical risk minimisation",
    given={"selection": minimizes(jhat, j, Rhat[j]), "oracle": sp.Eq(R[jstar], min_over(j, R[j]))},
    claim=R[jhat] - R[jstar] <= 2 * deviation,
    proof=[
        chain(R[jhat])
        .le(Rhat[jhat] + deviation)
        .le(Rhat[jstar] + deviation, by="selection")
        .le(R[jstar] + 2 * deviation)
    ],
)
