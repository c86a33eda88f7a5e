"""The penalized selector has the slow rate too, and pays a best candidate's penalty on top."""

from derive import Theorem, chain, define, use
from theorems import penalized_bound, uniform_deviation
from theorems._setting import BOUNDED, CONFIDENCE, DEVIATION, ORACLE, SELECTION

penalized_slow_rate = Theorem(
    "penalized_slow_rate",
    title="The slow rate of penalized selection",
    let={**SELECTION, "pen": "real[M]"},
    define=DEVIATION,
    given={
        **BOUNDED,
        "selection": "all(Rhat[jhat] + pen[jhat] <= Rhat[j] + pen[j] for j in range(M))",
        "penalty": "all(pen[j] >= 0 for j in range(M))",
        **ORACLE,
        **CONFIDENCE,
    },
    claim="P(R[jhat] - R[jstar] <= sqrt(2*log(2*M/delta)/n) + pen[jstar]) >= 1 - delta",
    proof=[
        define("t", "sqrt(log(2*M/delta)/(2*n))"),
        use(penalized_bound, delta="Z"),
        chain("P(R[jhat] - R[jstar] <= sqrt(2*log(2*M/delta)/n) + pen[jstar])")
        .ge("1 - P(Z >= t)")
        .ge("1 - 2*M*exp(-2*n*t**2)", by=use(uniform_deviation))
        .eq("1 - delta"),
    ],
)
