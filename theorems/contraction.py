"""Lipschitz maps multiply a Rademacher average by at most their constant. They are taken off one at a time.

Each w in the class F has the values a(w, i) at the n points, and phi(i, x) is the map at point i.
"""

from derive import Theorem, chain, define, for_any, have, use
from theorems._classes import MEMBERS, SIGNS, one_sign, rising

contraction = Theorem(
    "contraction",
    title="The contraction lemma",
    let={"s": "random[n]", "F": "set", "a": "real[reals,n]", "phi": "real[n,reals]"},
    define={
        "mapped": "sup(sum(s[i]*phi(i, a(w, i)) for i in range(n))/n for w in F)",
        "plain": "sup(sum(s[i]*a(w, i) for i in range(n))/n for w in F)",
    },
    given={
        **SIGNS,
        "members": MEMBERS,
        "bounded": "all(abs(a(w, i)) <= B for w in F for i in range(n))",
        "lipschitz": "all(abs(phi(i, x) - phi(i, y)) <= L*abs(x - y) for i in range(n) for x in reals for y in reals)",
    },
    claim="E(mapped) <= L*E(plain)",
    proof=[
        have("L >= 0", proof=use("lipschitz", i=0, x=1, y=0)),
        for_any(
            ["i: index[n]", "w"],
            use("lipschitz", i="i", x="a(w, i)", y=0),
            have("abs(phi(i, a(w, i))) <= abs(phi(i, 0)) + L*B", by="bounded"),
            given="w in F",
        ),
        define("before(k, w)", "L*sum(s[i]*a(w, i) for i in range(k))/n"),
        define("after(k, w)", "sum(s[i]*phi(i, a(w, i)) for i in range(k, n))/n"),
        define("mixed[k]", "sup(before(k, w) + after(k, w) for w in F)"),
        for_any(
            "k: index[n]",
            define("rest(w)", "before(k, w) + after(k + 1, w)"),  # It is held fixed.
            use(
                one_sign,
                {"u(w)": "rest(w)", "g(w)": "phi(k, a(w, k))", "h(w)": "a(w, k)"},
                e="s[k]",
                c="1/n",
                name="one",
            ),
            have("E(mixed[k]) <= E(mixed[k + 1])", by=["one", "members", "bounded", "fair"]),
        ),
        use(rising, {"m[k]": "E(mixed[k])"}, name="all"),
        have("top", "all(sum(s[i]*a(w, i) for i in range(n))/n <= plain for w in F)", by=["bounded", "fair"]),
        have("all(before(n, w) + after(n, w) <= L*plain for w in F)", by="top"),
        have("mixed[n] <= L*plain"),
        chain("E(mapped)").le("E(mixed[n])").le("L*E(plain)"),
    ],
)
