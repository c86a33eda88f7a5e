"""For losses in [0, B], the slow-rate bound is multiplied by B."""

from sympy import log, sqrt

from derive import P, Theorem, use
from theorems import slow_rate_oracle
from theorems._setting import CONFIDENCE, MEANS, RESCALING, SCALED, B, M, delta, excess, n

slow_rate_oracle_scaled = Theorem(
    "slow_rate_oracle_scaled",
    title="The slow-rate oracle bound, for losses in [0, B]",
    define=MEANS,
    given={**SCALED, **CONFIDENCE},
    claim=P(excess <= B * sqrt(2 * log(2 * M / delta) / n)) >= 1 - delta,
    proof=use(slow_rate_oracle, RESCALING),
)
