"""With a fixed positive gap, and deviations that vanish in probability, the best index is found in the limit."""

from derive import Theorem, for_any, have, on_event, use
from theorems import gap_recovery

recovery_consistency = Theorem(
    "recovery_consistency",
    title="Recovery of the best index in the limit",
    let={"R": "real[M]", "Rhat": "random[naturals,M]", "jhat": "random index[M][naturals]", "jstar": "index[M]"},
    define={"deviation[n]": "max(abs(Rhat[n, j] - R[j]) for j in range(M))"},
    given={
        "rivals": "M >= 2",
        "gap": "Delta == min(R[j] - R[jstar] for j in range(M) if j != jstar)",
        "separation": "Delta > 0",
        "selection": "all(Rhat[n, jhat[n]] <= Rhat[n, j] for n in count(1) for j in range(M))",
        "accuracy": "converges_in_probability((deviation[n] for n in count(1)), 0)",
    },
    claim="converges((P(jhat[n] == jstar) for n in count(1)), 1)",
    proof=[
        for_any(
            "n: int",
            on_event("deviation[n] <= Delta/4", use(gap_recovery, {"Rhat[j]": "Rhat[n, j]"}, jhat="jhat[n]")),
            have("1 - P(abs(deviation[n]) > Delta/4) <= P(jhat[n] == jstar) <= 1"),
            given="n >= 1",
        ),
        have("converges((P(abs(deviation[n]) > Delta/4) for n in count(1)), 0)", by="accuracy"),
    ],
)
