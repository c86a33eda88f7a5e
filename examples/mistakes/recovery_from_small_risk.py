"""A wrong argument: the excess risk is small, so the selected index must be the best one.

It would take a gap that is wider than the excess risk. `derive show consistency_without_recovery` has an example.
"""

from derive import Theorem, have, use
from theorems import erm_bound

recovery_from_small_risk = Theorem(
    "recovery_from_small_risk",
    let={"R": "real[M]", "Rhat": "real[M]", "jhat": "index[M]", "jstar": "index[M]"},
    given={
        "accuracy": "max(abs(Rhat[j] - R[j]) for j in range(M)) <= 1/100",
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
        "unique": "all(R[jstar] < R[j] for j in range(M) if j != jstar)",
    },
    claim="jhat == jstar",
    proof=[
        use(erm_bound),
        have("R[jhat] - R[jstar] <= 1/50"),
        have("R[jhat] == R[jstar]"),  # The mistake: small is not zero.
    ],
)
