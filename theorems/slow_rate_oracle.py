"""With high probability, the empirical minimiser's excess risk is of the order of sqrt(log(M)/n)."""

from sympy import Symbol, exp, log, sqrt

from derive import P, Theorem, chain, define, use
from theorems import erm_bound, uniform_deviation
from theorems._setting import CONFIDENCE, DEVIATION, EMPIRICAL, M, Z, delta, excess, n

t = Symbol("t", real=True)
rate = sqrt(2 * log(2 * M / delta) / n)

slow_rate_oracle = Theorem(
    "slow_rate_oracle",
    title="The slow-rate oracle bound",
    define=DEVIATION,
    given={**EMPIRICAL, **CONFIDENCE},
    claim=P(excess <= rate) >= 1 - delta,
    proof=[
        define(t, rate / 2),
        use(erm_bound, name="pointwise"),
        chain(P(excess <= rate))
        .ge(1 - P(Z >= t), by=["pointwise", "confidence"])
        .ge(1 - 2 * M * exp(-2 * n * t**2), by=use(uniform_deviation))
        .eq(1 - delta),
    ],
)
