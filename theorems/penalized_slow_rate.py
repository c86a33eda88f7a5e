"""The penalized selector has the slow rate too, and pays a best candidate's penalty on top."""

from sympy import Symbol, exp, log, sqrt

from derive import P, Theorem, chain, define, families, forall, minimizes, use
from theorems import penalized_bound, uniform_deviation
from theorems._setting import BOUNDED, CONFIDENCE, DEVIATION, ORACLE, M, Rhat, Z, delta, excess, j, jhat, jstar, n

t, pen = Symbol("t", real=True), families("pen", M)
rate = sqrt(2 * log(2 * M / delta) / n)

penalized_slow_rate = Theorem(
    "penalized_slow_rate",
    title="The slow rate of penalized selection",
    define=DEVIATION,
    given={
        **BOUNDED,
        "selection": minimizes(jhat, j, Rhat[j] + pen[j]),
        "penalty": forall(j, pen[j] >= 0),
        **ORACLE,
        **CONFIDENCE,
    },
    claim=P(excess <= rate + pen[jstar]) >= 1 - delta,
    proof=[
        define(t, rate / 2),
        use(penalized_bound, delta=Z),
        chain(P(excess <= rate + pen[jstar]))
        .ge(1 - P(Z >= t))
        .ge(1 - 2 * M * exp(-2 * n * t**2), by=use(uniform_deviation))
        .eq(1 - delta),
    ],
)
