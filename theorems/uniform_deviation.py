"""All the empirical risks are near their risks at once, by a union bound."""

from derive import Theorem, chain, for_any, use
from theorems import hoeffding_inequality
from theorems._setting import BOUNDED, DEVIATION, SAMPLE

uniform_deviation = Theorem(
    "uniform_deviation",
    title="Uniform deviation over a finite class",
    let=SAMPLE,
    define=DEVIATION,
    given={**BOUNDED, "level": "t > 0"},
    claim="P(Z >= t) <= 2*M*exp(-2*n*t**2)",
    proof=[
        for_any("j: index[M]", use(hoeffding_inequality), name="each"),
        chain("P(Z >= t)")
        .le("sum(P(abs(Rhat[j] - R[j]) >= t) for j in range(M))")  # The union bound.
        .le("2*M*exp(-2*n*t**2)", by="each"),
    ],
)
