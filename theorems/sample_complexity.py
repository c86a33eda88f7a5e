"""How many observations bring the excess risk below a target."""

from derive import Theorem, chain, have, use
from theorems import slow_rate_oracle
from theorems._setting import CONFIDENCE, EMPIRICAL, MEANS, SELECTION

sample_complexity = Theorem(
    "sample_complexity",
    title="The sample complexity of a finite class",
    let=SELECTION,
    define=MEANS,
    given={**EMPIRICAL, **CONFIDENCE, "target": "epsilon > 0", "size": "n >= 2*log(2*M/delta)/epsilon**2"},
    claim="P(R[jhat] - R[jstar] <= epsilon) >= 1 - delta",
    proof=[
        have("sqrt(2*log(2*M/delta)/n) <= epsilon"),
        chain("P(R[jhat] - R[jstar] <= epsilon)")
        .ge("P(R[jhat] - R[jstar] <= sqrt(2*log(2*M/delta)/n))")
        .ge("1 - delta", by=use(slow_rate_oracle)),
    ],
)
