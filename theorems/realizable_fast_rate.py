"""If some candidate never loses, the rate is log(M)/n: a poor candidate is unlikely to survive the whole sample."""

from derive import Theorem, chain, define, for_any, have
from theorems._setting import BOUNDED, CONFIDENCE, MEANS, SELECTION

realizable_fast_rate = Theorem(
    "realizable_fast_rate",
    title="The fast rate in the realizable case",
    let={"jstar": "index[M]"},
    define=MEANS,
    given={
        **BOUNDED,
        **SELECTION,
        "realizable": "all(L[i, jstar] == 0 for i in range(n))",
        **CONFIDENCE,
    },
    claim="P(R[jhat] - R[jstar] <= log(M/delta)/n) >= 1 - delta",
    proof=[
        define("epsilon", "log(M/delta)/n"),
        define("survives[j]", "all(L[i, j] <= 0 for i in range(n))"),
        for_any(
            "j: index[M]",
            have("all(P(L[i, j] <= 0) <= 1 - R[j] for i in range(n))"),
            chain("P(survives[j])")
            .eq("prod(P(L[i, j] <= 0) for i in range(n))")  # The rows are independent.
            .le("exp(-n*R[j])")
            .le("delta/M"),
            given="R[j] > epsilon",
        ),
        have("R[jstar] == 0", by=["risk", "realizable"]),
        have("Rhat[jhat] <= 0", by=["selection", "realizable"]),
        have("survives[jhat]"),
    ],
)
