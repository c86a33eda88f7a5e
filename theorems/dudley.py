"""Dudley's entropy integral, by chaining through nets whose radius is halved each time.

The net of radius r has the N(r) points centre(r, i), and near(r, t) is the number of one that is within r of t.
At the radius D, such as the diameter, one point is enough.
"""

from derive import Theorem, for_any, have, use
from theorems._chaining import PROCESS, RADII, halving, link

NETS = {"N": "int[reals]", "centre": "index[M][reals,naturals]", "near": "int[reals,M]"}
LINKS = [
    for_any(
        "r",
        *[use("sizes", r=radius) for radius in ("r", "r/2")],
        use("covering", r="r"),
        use(link, {"a[j]": point, "b[i]": "centre(r, i)", "p[j]": f"near(r, {point})"}, K=count, L="N(r)"),
        given="r > 0",
    )
    for point, count in (("centre(r/2, j)", "N(r/2)"), ("j", "M"))
]

dudley = Theorem(
    "dudley",
    title="Dudley's entropy integral",
    let={"X": "random[M]", "d": "real[M,M]", **NETS},
    define={"top(r)": "max(X[centre(r, i)] for i in range(N(r)))", "mean": "E(max(X[t] for t in range(M)))"},
    given={
        **PROCESS,
        "covering": f"all(0 <= near(r, t) < N(r) and 0 <= d[centre(r, near(r, t)), t] <= r {RADII} for t in range(M))",
        "sizes": f"all(1 <= N(r) <= M {RADII})",
        "falling": f"all(N(q) <= N(r) {RADII} for q in interval(r, oo))",
        "diameter": "D > 0 and N(D) == 1",
    },
    claim="E(max(X[t] for t in range(M))) <= 12*integral(sqrt(log(N(r))) for r in interval(0, D))",
    proof=[
        have("integrable(top(D)) and E(top(D)) <= E(X[centre(D, 0)])", by=["centred", "diameter"]),
        *LINKS,
        use(halving, {"m(r)": "E(top(r))", "g(r)": "sqrt(log(N(r)))"}, z="mean", c="sqrt(log(M))"),
    ],
)
