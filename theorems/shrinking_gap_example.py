"""When the gap shrinks faster than the noise, the wrong index is chosen half of the time, at almost no cost.

The observations are standard normal, and the predictors are the constants 0 and 1/n. Ties go to 0.
"""

from derive import Theorem, chain, define, for_any, have, part, use
from theorems import normal_tail
from theorems._normal import SHRINKING_GAP, normal_law, normal_mean

SIZE = "n >= 1"

shrinking_gap_example = Theorem(
    "shrinking_gap_example",
    title="A shrinking gap, and an index that stays wrong",
    **SHRINKING_GAP,
    claim={
        "risks": part("R[n, 0] == 1 and R[n, 1] == 1 + 1/n**2", SIZE, use(normal_law, Z="Y[0]")),
        "difference": part("Rhat[n, 1] - Rhat[n, 0] == (1/n)**2 - 2*(1/n)*Ybar[n]", SIZE),
        "wrong_index": part("jhat[n] == (1 if Ybar[n] > 1/(2*n) else 0)", SIZE, use("difference")),
        "error_probability": part(
            "1/2 - 1/sqrt(8*pi*n) <= P(jhat[n] == 1) <= 1/2",
            SIZE,
            [
                define("Z", "sqrt(n)*Ybar[n]"),
                have("scaling", "(Ybar[n] > 1/(2*n)) == (Z > 1/(2*sqrt(n)))", by=[]),
                chain("P(jhat[n] == 1)")
                .eq("P(Ybar[n] > 1/(2*n))", by="wrong_index")
                .eq("P(Z > 1/(2*sqrt(n)))", by="scaling"),
                use(normal_mean),
                use(normal_tail, x="1/(2*sqrt(n))"),
            ],
        ),
        "error_limit": part(
            "converges((P(jhat[n] == 1) for n in count(1)), 1/2)",
            proof=for_any(
                "n",
                use("error_probability", name="bounds"),
                have("1/2 - 1/sqrt(n) <= P(jhat[n] == 1) <= 1/2", by="bounds"),
                given=SIZE,
            ),
        ),
        "excess_risk": part("0 <= R[n, jhat[n]] - R[n, 0] <= 1/n**2", SIZE, use("risks")),
    },
)
