"""The slow rate holds for candidates that were trained, if they are scored on a sample that training did not see.

loss(j, s, z) is the loss at z of candidate j, trained on the sample s, and risk(j, s) is its mean.
"""

from derive import Theorem, chain, define, have, on_event, use
from theorems import uniform_deviation

RATE = "sqrt(2*log(2*M/delta)/n)"
GOOD = f"R[jhat] <= min(R[j] for j in range(M)) + {RATE}"

holdout_oracle = Theorem(
    "holdout_oracle",
    title="The hold-out oracle bound",
    let={
        "S": "random[m]",
        "Z": "random[n]",
        "loss": "real[M,reals,reals]",
        "risk": "real[M,reals]",
        "jhat": "random index[M]",
    },
    define={
        "R[j]": "risk(j, S)",
        "Rhat[j]": "sum(loss(j, S, Z[i]) for i in range(n))/n",
        "D": "max(abs(Rhat[j] - R[j]) for j in range(M))",
    },
    given={
        "independence": "independent(Z)",
        "held_out": "independent(S, Z)",
        "bounded": "all(0 <= loss(j, s, z) <= 1 for j in range(M) for s in reals for z in reals)",
        "risks": "all(E(loss(j, s, Z[i])) == risk(j, s) for j in range(M) for s in reals for i in range(n))",
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
        "confidence": "0 < delta < 1",
    },
    claim=f"P({GOOD}) >= 1 - delta",
    proof=[
        define("t", f"{RATE}/2"),
        use(uniform_deviation, {"L[i, j]": "loss(j, S, Z[i])"}),  # With S held fixed.
        on_event("D < t", have(GOOD)),
        chain(f"P({GOOD})").ge("1 - P(D >= t)", by=[]).ge("1 - 2*M*exp(-2*n*t**2)").eq("1 - delta"),
    ],
)
