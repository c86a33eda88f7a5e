"""A nonnegative supermartingale is unlikely ever to be large. F[t] is seen at t."""

from derive import Theorem, chain, define, for_any, have, induction

ville = Theorem(
    "ville",
    title="Ville's inequality",
    let={"M": "random[naturals]", "F": "random[naturals]"},
    given={
        "supermartingale": "supermartingale(M, to=F)",
        "nonnegative": "all(M[t] >= 0 for t in naturals)",
        "start": "M[0] == 1",
        "level": "delta > 0",
    },
    claim="P(any(M[t] >= 1/delta for t in naturals)) <= delta",
    proof=[
        define("low[n]", "1 if all(M[s] < 1/delta for s in range(n)) else 0"),
        define("stopped[n]", "low[n]*M[n] + (1 - low[n])/delta"),  # Held at 1/delta once it has got there.
        induction(
            "n",
            "integrable(M[n]) and E(stopped[n]) <= 1",
            step=[
                have("low[n + 1]*M[n] + (1 - low[n + 1])/delta <= stopped[n]"),
                chain("E(stopped[n + 1])").le("E(low[n + 1]*M[n] + (1 - low[n + 1])/delta)").le("E(stopped[n])").le(1),
            ],
        ),
        for_any(
            "n: int",
            have("E(low[n]*M[n]) >= 0"),
            have("P(any(M[t] >= 1/delta for t in range(n))) <= delta"),
            given="n >= 0",
        ),
    ],
)
