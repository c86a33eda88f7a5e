"""When the gap shrinks faster than the noise, the wrong index is chosen half of the time, at almost no cost.

The observations are standard normal, and the predictors are the constants 0 and 1/n. Ties go to 0.
"""

from sympy import And, Eq, S, pi, sqrt

from derive import P, Theorem, chain, converges, define, for_any, have, indicator, part, random_variables, use
from theorems import normal_tail
from theorems._normal import normal_law, normal_mean
from theorems._shrinking_gap import PREDICTORS, SHRINKING_GAP, R, Rhat, Y, Ybar, excess, jhat, n, sizes

Z, half = random_variables("Z"), S.Half
misleading, error = Ybar[n] > 1 / (2 * n), P(Eq(jhat[n], 1))

shrinking_gap_example = Theorem(
    "shrinking_gap_example",
    title="A shrinking gap, and an index that stays wrong",
    define=PREDICTORS,
    given=SHRINKING_GAP,
    claim={
        "risks": part(Eq(R[n, 0], 1) & Eq(R[n, 1], 1 + 1 / n**2), n >= 1, use(normal_law, Z=Y[0])),
        "difference": part(Eq(Rhat[n, 1] - Rhat[n, 0], 1 / n**2 - 2 * Ybar[n] / n), n >= 1),
        "wrong_index": part(Eq(jhat[n], indicator(misleading)), n >= 1, use("difference")),
        "error_probability": part(
            And(half - 1 / sqrt(8 * pi * n) <= error, error <= half),
            n >= 1,
            [
                define(Z, sqrt(n) * Ybar[n]),
                have("scaling", Eq(indicator(misleading), indicator(Z > 1 / (2 * sqrt(n)))), by=[]),
                chain(error).eq(P(misleading), by="wrong_index").eq(P(Z > 1 / (2 * sqrt(n))), by="scaling"),
                use(normal_mean),
                use(normal_tail, x=1 / (2 * sqrt(n))),
            ],
        ),
        "error_limit": part(
            converges(sizes, error, half),
            proof=for_any(
                n,
                use("error_probability", name="bounds"),
                have(And(half - 1 / sqrt(n) <= error, error <= half), by="bounds"),
                given=n >= 1,
            ),
        ),
        "excess_risk": part(And(excess >= 0, excess <= 1 / n**2), n >= 1, use("risks")),
    },
)
