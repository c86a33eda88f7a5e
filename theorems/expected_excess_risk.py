"""The empirical minimiser's expected excess risk is of the order of sqrt(log(M)/n)."""

from derive import Theorem, chain, use
from theorems import erm_bound, expected_max_deviation
from theorems._setting import DEVIATION, EMPIRICAL, SELECTION

expected_excess_risk = Theorem(
    "expected_excess_risk",
    title="The expected excess risk",
    let=SELECTION,
    define=DEVIATION,
    given=EMPIRICAL,
    claim="E(R[jhat] - R[jstar]) <= sqrt(2*log(2*M)/n)",
    proof=[
        chain("E(R[jhat] - R[jstar])")
        .le("2*E(Z)", by=use(erm_bound))
        .le("2*sqrt(log(2*M)/(2*n))", by=use(expected_max_deviation["best_rate"]))
        .eq("sqrt(2*log(2*M)/n)")
    ],
)
