"""A candidate that minimises the empirical risk up to ε pays ε more than an exact minimiser."""

import sympy as sp

from derive import Theorem, chain, families, forall, indices, max_over, min_over

M = sp.Symbol("M", integer=True, positive=True)
epsilon = sp.Symbol("epsilon", real=True)
R, Rhat = families("R Rhat", M)
j, jhat, jstar = indices("j jhat jstar", M)
deviation = max_over(j, abs(Rhat[j] - R[j]))

approximate_erm = Theorem(
    "approximate_erm",
    title="Excess risk of an approximate minimiser",
    given={
        "selection": forall(j, Rhat[jhat] <= Rhat[j] + epsilon),
        "oracle": sp.Eq(R[jstar], min_over(j, R[j])),
    },
    claim=R[jhat] - R[jstar] <= 2 * deviation + epsilon,
    proof=[
        chain(R[jhat])
        .le(Rhat[jhat] + deviation)
        .le(Rhat[jstar] + epsilon + deviation, by="selection")
        .le(R[jstar] + epsilon + 2 * deviation)
    ],
)
