"""One fixed candidate's empirical risk is near its risk."""

from sympy import exp, symbols

from derive import P, Theorem, chain, define, for_any, random_variables, use
from theorems import deviation_mgf, subgaussian_tail
from theorems._setting import BOUNDED, MEANS, R, Rhat, distance, j, n

t, lam = symbols("t lam", real=True)
D = random_variables("D")

hoeffding_inequality = Theorem(
    "hoeffding_inequality",
    title="Hoeffding's inequality",
    define=MEANS,
    given={**BOUNDED, "level": t > 0},
    claim=P(distance(Rhat[j], R[j]) >= t) <= 2 * exp(-2 * n * t**2),
    proof=[
        define(D, Rhat[j] - R[j]),
        for_any(lam, use(deviation_mgf)),
        use(subgaussian_tail, v=1 / (4 * n)),
        use(subgaussian_tail, D=-D, v=1 / (4 * n)),
        chain(P(abs(D) >= t)).le(P(D >= t) + P(-D >= t)).le(2 * exp(-2 * n * t**2)),
    ],
)
