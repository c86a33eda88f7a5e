"""Dudley's entropy integral, by chaining through nets whose radius is halved each time.

`net(r, s)` is 1 at the points s of a net of radius r, and else 0. N(r) bounds their number, and D the diameter.
"""

from derive import Theorem, define, for_any, have, use
from theorems._chaining import INCREMENTS, PAIRS, halving, link

RADII, FIRST = "for r in interval(0, oo)", "max(X[s] for s in range(M) if (s == 0) >= 1)"

dudley = Theorem(
    "dudley",
    title="Dudley's entropy integral",
    let={"X": "random[M]", "d": "real[M,M]", "N": "real[reals]", "net": "real[reals,M]"},
    given={
        "centred": "all(E(X[t]) == 0 for t in range(M))",
        "increments": INCREMENTS,
        "diameter": f"D > 0 and all(0 <= d[s, t] <= D {PAIRS})",
        "covering": f"all(any(net(r, s) >= 1 and d[s, t] <= r for s in range(M)) {RADII} for t in range(M))",
        "counts": f"all(all(net(r, s) >= 0 for s in range(M)) and sum(net(r, s) for s in range(M)) <= N(r) {RADII})",
        "sizes": f"all(1 <= N(r) <= M {RADII}) and all(N(q) <= N(r) {RADII} for q in interval(r, oo))",
    },
    claim="E(max(X[t] for t in range(M))) <= 12*integral(sqrt(log(N(r))) for r in interval(0, D))",
    proof=[
        define("m(r)", "E(max(X[t] for t in range(M) if net(r, t) >= 1))"),
        for_any("r", use("covering", r="r", t=0), have("any(net(r, t) >= 1 for t in range(M))"), given="r > 0"),
        have(f"{FIRST} == X[0]"),
        have(f"integrable({FIRST})"),
        use(link, {"a[s]": "(s == 0)", "b[t]": "net(D, t)"}, r="D", K="N(D)"),
        have("m(D) <= 2*D*sqrt(log(N(D)))"),
        for_any("r", use(link, {"a[s]": "net(r, s)", "b[t]": "net(r/2, t)"}, K="N(r/2)"), given="r > 0"),
        for_any("r", use(link, {"a[s]": "net(r, s)", "b[t]": "1"}, K="M"), given="r > 0"),
        use(
            halving,
            {"g(r)": "sqrt(log(N(r)))", "m(r)": "m(r)"},
            z="E(max(X[t] for t in range(M)))",
            B="sqrt(log(M))",
            c="2*sqrt(log(M))",
        ),
    ],
)
