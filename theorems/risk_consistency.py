"""If the largest deviation vanishes in probability, and a best candidate's penalty vanishes, so does the excess risk.

The candidates, their number M[n], their risks and their penalties may all change with the sample size n.
"""

from derive import Theorem, for_any, have, use
from theorems import penalized_bound

risk_consistency = Theorem(
    "risk_consistency",
    title="Risk consistency of penalized selection",
    let={"R": "real[naturals,naturals]", "Rhat": "random[naturals,naturals]", "pen": "real[naturals,naturals]"}
    | {"M": "int[naturals]", "jhat": "random int[naturals]", "jstar": "int[naturals]"},
    define={
        "deviation[n]": "max(abs(Rhat[n, j] - R[n, j]) for j in range(M[n]))",
        "score[n, j]": "Rhat[n, j] + pen[n, j]",
        "excess[n]": "R[n, jhat[n]] - R[n, jstar[n]]",
    },
    given={
        "indices": "all(0 <= jhat[n] < M[n] and 0 <= jstar[n] < M[n] for n in count(1))",
        "selection": "all(score[n, jhat[n]] <= score[n, j] for n in count(1) for j in range(M[n]))",
        "oracle": "all(R[n, jstar[n]] <= R[n, j] for n in count(1) for j in range(M[n]))",
        "penalty": "all(pen[n, j] >= 0 for n in count(1) for j in range(M[n]))",
        "accuracy": "converges_in_probability((deviation[n] for n in count(1)), 0)",
        "light": "converges((pen[n, jstar[n]] for n in count(1)), 0)",
    },
    claim="converges_in_probability((excess[n] for n in count(1)), 0)",
    proof=[
        for_any(
            "n: int",
            use(
                penalized_bound,
                {"R[j]": "R[n, j]", "Rhat[j]": "Rhat[n, j]", "pen[j]": "pen[n, j]"},
                M="M[n]",
                jhat="jhat[n]",
                jstar="jstar[n]",
                delta="deviation[n]",
            ),
            have("0 <= excess[n] <= 2*deviation[n] + pen[n, jstar[n]]"),
            given="n >= 1",
        ),
    ],
)
