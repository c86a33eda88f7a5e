"""Under a gap, the chance of choosing a wrong index falls exponentially with the sample size."""

from derive import Theorem, chain, on_event, use
from theorems import gap_recovery, uniform_deviation
from theorems._setting import BOUNDED, DEVIATION, EMPIRICAL, SELECTION

recovery_probability = Theorem(
    "recovery_probability",
    title="The probability of a wrong index",
    let=SELECTION,
    define=DEVIATION,
    given={
        **BOUNDED,
        "selection": EMPIRICAL["selection"],
        "rivals": "M >= 2",
        "gap": "Delta == min(R[j] - R[jstar] for j in range(M) if j != jstar)",
        "unique": "Delta > 0",
    },
    claim="P(jhat != jstar) <= 2*M*exp(-n*Delta**2/2)",
    proof=[
        on_event("Z < Delta/2", use(gap_recovery)),
        chain("P(jhat != jstar)")
        .le("P(Z >= Delta/2)")
        .le("2*M*exp(-n*Delta**2/2)", by=use(uniform_deviation, t="Delta/2")),
    ],
)
