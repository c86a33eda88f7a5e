"""With high probability, the empirical minimiser's excess risk is of the order of sqrt(log(M)/n)."""

from derive import Theorem, chain, define, use
from theorems import erm_bound, uniform_deviation
from theorems._setting import CONFIDENCE, DEVIATION, EMPIRICAL, SELECTION

slow_rate_oracle = Theorem(
    "slow_rate_oracle",
    title="The slow-rate oracle bound",
    let=SELECTION,
    define=DEVIATION,
    given={**EMPIRICAL, **CONFIDENCE},
    claim="P(R[jhat] - R[jstar] <= sqrt(2*log(2*M/delta)/n)) >= 1 - delta",
    proof=[
        define("t", "sqrt(log(2*M/delta)/(2*n))"),
        use(erm_bound, name="pointwise"),
        chain("P(R[jhat] - R[jstar] <= sqrt(2*log(2*M/delta)/n))")
        .ge("1 - P(Z >= t)", by=["pointwise", "confidence"])
        .ge("1 - 2*M*exp(-2*n*t**2)", by=use(uniform_deviation))
        .eq("1 - delta"),
    ],
)
