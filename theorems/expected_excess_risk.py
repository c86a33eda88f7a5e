"""The empirical minimiser's expected excess risk is of the order of sqrt(log(M)/n)."""

from sympy import log, sqrt

from derive import E, Theorem, chain, use
from theorems import erm_bound, expected_max_deviation
from theorems._setting import DEVIATION, EMPIRICAL, M, Z, excess, n

rate = sqrt(2 * log(2 * M) / n)

expected_excess_risk = Theorem(
    "expected_excess_risk",
    title="The expected excess risk",
    define=DEVIATION,
    given=EMPIRICAL,
    claim=E(excess) <= rate,
    proof=chain(E(excess)).le(2 * E(Z), by=use(erm_bound)).le(rate, by=use(expected_max_deviation["best_rate"])),
)
