"""If the excess losses have second moments in proportion to their means, the rate is log(M)/n."""

from derive import Theorem, chain, define, for_any, have, use
from theorems import bernstein_inequality
from theorems._setting import CONFIDENCE, EMPIRICAL, MEANS

bernstein_fast_rate = Theorem(
    "bernstein_fast_rate",
    title="The fast rate under a variance condition",
    define={**MEANS, "gap[j]": "R[j] - R[jstar]"},
    given={
        **EMPIRICAL,
        "constant": "B > 0",
        "variance": "all(E((L[i, j] - L[i, jstar])**2) <= B*gap[j] for i in range(n) for j in range(M))",
        **CONFIDENCE,
    },
    claim="P(R[jhat] - R[jstar] <= (2*B + 4/3)*log(M/delta)/n) >= 1 - delta",
    proof=[
        define("epsilon", "(2*B + 4/3)*log(M/delta)/n"),
        have("epsilon > 0"),
        have("all(0 <= R[j] <= 1 for j in range(M))", by=["bounded", "risk"]),
        for_any(
            "j: index[M]",
            define("X[i]", "gap[j] - (L[i, j] - L[i, jstar])"),
            chain("P(Rhat[j] <= Rhat[jstar])")
            .le("P(sum(X[i] for i in range(n))/n >= gap[j])")
            .le("exp(-n*gap[j]/(2*B + 4/3))", by=use(bernstein_inequality, b=2, v="B*gap[j]", t="gap[j]"))
            .le("delta/M"),
            given="gap[j] > epsilon",
        ),
    ],
)
