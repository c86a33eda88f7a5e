"""All the empirical risks are near their risks at once, by a union bound."""

from sympy import Symbol, exp

from derive import P, Theorem, chain, for_any, sum_over, use
from theorems import hoeffding_inequality
from theorems._setting import BOUNDED, DEVIATION, M, R, Rhat, Z, distance, j, n

t = Symbol("t", real=True)

uniform_deviation = Theorem(
    "uniform_deviation",
    title="Uniform deviation over a finite class",
    define=DEVIATION,
    given={**BOUNDED, "level": t > 0},
    claim=P(Z >= t) <= 2 * M * exp(-2 * n * t**2),
    proof=[
        for_any(j, use(hoeffding_inequality), name="each"),
        chain(P(Z >= t))
        .le(sum_over(j, P(distance(Rhat[j], R[j]) >= t)))  # The union bound.
        .le(2 * M * exp(-2 * n * t**2), by="each"),
    ],
)
