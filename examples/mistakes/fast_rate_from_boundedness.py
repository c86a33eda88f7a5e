"""A wrong argument: the slow rate is a square root, and a root is smaller, so the rate is log(M)/n.

`derive show no_fast_rate_from_boundedness` proves that no other argument can give that rate.
"""

from derive import Theorem, chain, use
from theorems import expected_excess_risk

fast_rate_from_boundedness = Theorem(
    "fast_rate_from_boundedness",
    let={"L": "random[n,M]", "R": "real[M]", "jhat": "random index[M]", "jstar": "index[M]"},
    define={"Rhat[j]": "sum(L[i, j] for i in range(n))/n"},
    given={
        "independence": "independent(L)",
        "bounded": "all(0 <= L[i, j] <= 1 for i in range(n) for j in range(M))",
        "risk": "all(E(L[i, j]) == R[j] for i in range(n) for j in range(M))",
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
        "oracle": "R[jstar] == min(R[j] for j in range(M))",
    },
    claim="E(R[jhat] - R[jstar]) <= 2*log(2*M)/n",
    proof=[
        chain("E(R[jhat] - R[jstar])")
        .le("sqrt(2*log(2*M)/n)", by=use(expected_excess_risk))
        .le("2*log(2*M)/n")  # The mistake: below 1, a root is larger.
    ],
)
