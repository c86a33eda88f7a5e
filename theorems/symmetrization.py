"""The largest gap between a mean and its sample mean is, on average, at most twice the Rademacher average.

Each w in the class F is a function f(w, z) with the mean R(w). The terms give way to signed ones one at a time, which
needs no second sample.
"""

from derive import Theorem, chain, define, for_any, have, use
from theorems._classes import CLASS, IN_RANGE, SIGNED, one_term, rising

symmetrization = Theorem(
    "symmetrization",
    title="Symmetrisation",
    **CLASS,
    given=SIGNED,
    claim="E(gap) <= 2*E(signed)",
    proof=[
        IN_RANGE,
        define("before(k, w)", "sum(2*s[i]*f(w, Z[i]) for i in range(k))/n"),
        define("after(k, w)", "sum(R(w) - f(w, Z[i]) for i in range(k, n))/n"),
        define("mixed[k]", "sup(before(k, w) + after(k, w) for w in F)"),
        for_any(
            "k: index[n]",
            define("rest(w)", "before(k, w) + after(k + 1, w)"),  # It is held fixed.
            use(one_term, {"u(w)": "rest(w)"}, e="s[k]", Y="Z[k]", c="1/n", name="one"),
            have("E(mixed[k]) <= E(mixed[k + 1])", by=["one", "members", "bounded", "fair"]),
        ),
        use(rising, {"m[k]": "E(mixed[k])"}),
        chain("E(gap)").le("E(mixed[n])").eq("2*E(signed)", by=["members", "bounded", "fair"]),
    ],
)
