"""For losses in [0, B], the bound on the expected excess risk is multiplied by B."""

from sympy import log, sqrt

from derive import E, Theorem, use
from theorems import expected_excess_risk
from theorems._setting import MEANS, RESCALING, SCALED, B, M, excess, n

expected_excess_risk_scaled = Theorem(
    "expected_excess_risk_scaled",
    title="The expected excess risk, for losses in [0, B]",
    define=MEANS,
    given=SCALED,
    claim=E(excess) <= B * sqrt(2 * log(2 * M) / n),
    proof=use(expected_excess_risk, RESCALING),
)
