"""With high probability, no function of a class has a mean far above its sample mean.

One point moves the largest gap by at most 1/n, so McDiarmid's inequality applies.
"""

from derive import Theorem, chain, define, for_any, have, use
from theorems import mcdiarmid, symmetrization
from theorems._classes import CLASS, IN_RANGE, SIGNED

GAP = "R(w) - sum(f(w, {}) for j in range(n))/n".format
AT_X, REPLACED = GAP("x[j]"), GAP("y if j == i else x[j]")

rademacher_bound = Theorem(
    "rademacher_bound",
    title="The Rademacher bound",
    **CLASS,
    given={**SIGNED, "confidence": "0 < delta < 1"},
    claim="P(gap <= 2*E(signed) + sqrt(log(1/delta)/(2*n))) >= 1 - delta",
    proof=[
        IN_RANGE,
        for_any(
            ["i: index[n]", "x: real[n]", "y"],
            define("old", f"sup({AT_X} for w in F)"),
            define("new", f"sup({REPLACED} for w in F)"),
            have("top", f"all({AT_X} <= old and {REPLACED} <= new for w in F)", by=["members", "bounded"]),
            for_any(
                "w",
                have(f"{REPLACED} == {AT_X} + (f(w, x[i]) - f(w, y))/n", by=[]),
                have("-1/n <= (f(w, x[i]) - f(w, y))/n <= 1/n", by="bounded"),
                have(f"{REPLACED} <= old + 1/n and {AT_X} <= new + 1/n", by="top"),
                given="w in F",
            ),
            have("new <= old + 1/n and old <= new + 1/n", by="members"),
            have("abs(new - old) <= 1/n", by=[]),
            name="differences",
        ),
        define("t", "sqrt(log(1/delta)/(2*n))"),
        use(mcdiarmid["tail"], {"f(x)": f"sup({AT_X} for w in F)", "c[i]": "1/n"}, X="Z", name="near"),
        use(symmetrization, name="mean"),
        have("implied", "gap <= 2*E(signed) + t or gap - E(gap) >= t", by="mean"),
        chain("P(gap > 2*E(signed) + t)")
        .le("P(gap - E(gap) >= t)", by="implied")
        .le("exp(-2*t**2/sum((1/n)**2 for i in range(n)))", by="near")
        .eq("delta", by="confidence"),
    ],
)
