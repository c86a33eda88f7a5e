"""How many observations bring the excess risk below a target."""

from sympy import Symbol, log, sqrt

from derive import P, Theorem, chain, have, use
from theorems import slow_rate_oracle
from theorems._setting import CONFIDENCE, EMPIRICAL, MEANS, M, delta, excess, n

epsilon = Symbol("epsilon", real=True)
rate = sqrt(2 * log(2 * M / delta) / n)

sample_complexity = Theorem(
    "sample_complexity",
    title="The sample complexity of a finite class",
    define=MEANS,
    given={**EMPIRICAL, **CONFIDENCE, "target": epsilon > 0, "size": n >= 2 * log(2 * M / delta) / epsilon**2},
    claim=P(excess <= epsilon) >= 1 - delta,
    proof=[
        have(rate <= epsilon),
        chain(P(excess <= epsilon)).ge(P(excess <= rate)).ge(1 - delta, by=use(slow_rate_oracle)),
    ],
)
