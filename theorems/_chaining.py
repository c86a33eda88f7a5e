"""The two halves of chaining: the cost of one link between two nets, and the sum of such costs as an integral."""

from derive import Theorem, cases, chain, for_any, have, induction, obtain, suppose, use

PAIRS = "for s in range(M) for t in range(M)"
INCREMENTS = f"all(E(exp(lam*(X[t] - X[s]))) <= exp(lam**2*d[s, t]**2/2) {PAIRS} for lam in reals)"

chosen_pair = Theorem(
    "chosen_pair",
    title="The mean of a chosen sub-Gaussian variable",
    let={"W": "random", "Y": "random[M,M]", "w": "real[M,M]", "u": "random index[M]", "v": "random index[M]"},
    define={"total": f"sum(w[s, t]*exp(lam*Y[s, t]) {PAIRS})"},
    given={
        "rate": "lam > 0",
        "choice": "w[u, v] >= 1 and W <= Y[u, v] and integrable(W)",
        "weights": f"all(w[s, t] >= 0 {PAIRS}) and sum(w[s, t] {PAIRS}) <= Q",
        "growth": f"all(w[s, t]*E(exp(lam*Y[s, t])) <= w[s, t]*exp(lam**2*r**2/2) {PAIRS})",
    },
    claim="exp(lam*E(W)) <= Q*exp(lam**2*r**2/2)",
    proof=[
        chain("exp(lam*W)")
        .le("w[u, v]*exp(lam*Y[u, v])")
        .le("sum(w[u, t]*exp(lam*Y[u, t]) for t in range(M))")
        .le("total"),
        have("integrable(total)"),
        have("integrable(exp(lam*W))"),
        chain("exp(lam*E(W))")
        .le("E(exp(lam*W))")
        .le("E(total)")
        .le(f"sum(w[s, t]*exp(lam**2*r**2/2) {PAIRS})")
        .le("Q*exp(lam**2*r**2/2)"),
    ],
)

best_rate = Theorem(
    "best_rate",
    title="The best rate in an exponential bound",
    given=["all(exp(lam*z) <= K**2*exp(lam**2*r**2/2) for lam in reals if lam > 0)", "K >= 1", "r > 0"],
    claim="z <= 2*r*sqrt(log(K))",
    proof=cases(
        "z <= 0",
        suppose("z > 0", have("exp(z/r**2*z) <= K**2*exp((z/r**2)**2*r**2/2)"), have("z**2/(2*r**2) <= 2*log(K)")),
    ),
)

few_pairs = Theorem(
    "few_pairs",
    title="Counting pairs",
    let={"w": "real[M,M]", "a": "real[M]", "b": "real[M]"},
    given=[
        f"all(w[s, t] <= a[s]*b[t] {PAIRS})",
        "all(a[t] >= 0 and b[t] >= 0 for t in range(M))",
        "sum(a[s] for s in range(M)) <= K and sum(b[t] for t in range(M)) <= K",
    ],
    claim=f"sum(w[s, t] {PAIRS}) <= K**2",
    proof=chain(f"sum(w[s, t] {PAIRS})").le(f"sum(a[s]*b[t] {PAIRS})").le("K**2"),
)

link = Theorem(
    "link",
    title="One link of a chain of covers",
    let={"X": "random[M]", "d": "real[M,M]", "a": "real[M]", "b": "real[M]"},
    define={
        "low": "max(X[s] for s in range(M) if a[s] >= 1)",
        "high": "max(X[t] for t in range(M) if b[t] >= 1)",
        "w[s, t]": "a[s]*b[t]*(d[s, t] <= r)",
    },
    given={
        "increments": INCREMENTS,
        "means": "all(integrable(X[t]) for t in range(M))",
        "distances": f"r > 0 and all(d[s, t] >= 0 {PAIRS})",
        "members": "all(a[t] >= 0 and b[t] >= 0 for t in range(M)) and any(b[t] >= 1 for t in range(M))",
        "sizes": "sum(a[s] for s in range(M)) <= K and sum(b[t] for t in range(M)) <= K and K >= 1",
        "near": "all(any(a[s] >= 1 and d[s, t] <= r for s in range(M)) for t in range(M))",
    },
    claim="E(high) <= E(low) + 2*r*sqrt(log(K))",
    proof=[
        use("near", t=0),
        have("any(a[s] >= 1 for s in range(M))"),
        obtain("v: random index[M]", "b[v] >= 1 and X[v] == high"),
        obtain("u: random index[M]", "a[u] >= 1 and d[u, v] <= r"),
        have("w[u, v] >= 1 and high - low <= X[v] - X[u]"),
        for_any(["s: index[M]", "t: index[M]"], have("a[s]*b[t] >= 0"), have("0 <= w[s, t] <= a[s]*b[t]")),
        use(few_pairs, {"w[s, t]": "w[s, t]"}),
        for_any(
            "lam",
            for_any(
                ["s: index[M]", "t: index[M]"],
                use("increments", s="s", t="t", lam="lam"),
                suppose(
                    "d[s, t] <= r",
                    chain("E(exp(lam*(X[t] - X[s])))").le("exp(lam**2*d[s, t]**2/2)").le("exp(lam**2*r**2/2)"),
                ),
                have("w[s, t]*E(exp(lam*(X[t] - X[s]))) <= w[s, t]*exp(lam**2*r**2/2)"),
            ),
            use(chosen_pair, {"Y[s, t]": "X[t] - X[s]", "w[s, t]": "w[s, t]"}, W="high - low", Q="K**2"),
            given="lam > 0",
        ),
        use(best_rate, z="E(high - low)"),
    ],
)

in_the_limit = Theorem(
    "in_the_limit",
    title="A vanishing remainder",
    given=["all(z <= y + c*D/2**k for k in naturals)"],
    claim="z <= y",
    proof=have("converges((c*D/2**k for k in naturals), 0)"),
)

halving = Theorem(
    "halving",
    title="Halving radii against an integral",
    let={"g": "real[reals]", "m": "real[reals]"},
    define={"area(r)": "integral(g(x) for x in interval(r, D))"},
    given={
        "bounded": "all(0 <= g(x) <= B for x in interval(0, oo))",
        "falling": "all(g(y) <= g(x) for x in interval(0, oo) for y in interval(x, oo))",
        "start": "D > 0 and m(D) <= 2*D*g(D)",
        "step": "all(m(r/2) <= m(r) + 2*r*g(r/2) for r in interval(0, oo))",
        "finish": "all(z <= m(r) + c*r for r in interval(0, oo))",
    },
    claim="z <= 12*area(0)",
    proof=[
        have("integrable(g(x) for x in interval(0, D))"),
        for_any(
            "r",
            have("integral(g(x) for x in interval(0, r/2)) >= 0"),
            have("area(0) >= area(r/2)"),
            given="0 < r <= D",
            name="rest",
        ),
        for_any(
            "r",
            have("integral(g(x) for x in interval(r/2, r)) >= r/2*g(r)"),
            have("area(r/2) >= area(r) + r/2*g(r)"),
            given="0 < r <= D",
            name="rectangle",
        ),
        for_any("k: int", have("0 < D/2**k <= D"), given="k >= 0", name="radii"),
        induction(
            "k",
            "m(D/2**k) <= 12*area(D/2**k/2)",
            base=use("rectangle", r="D"),
            step=[
                use("radii", k="k"),
                use("step", r="D/2**k"),
                use("rectangle", r="D/2**k/2"),
                have("D/2**(k + 1) == D/2**k/2"),
                have("m(D/2**k/2) <= 12*area(D/2**k/4)"),
            ],
            name="halved",
        ),
        for_any(
            "k: int",
            *[use(name, k="k") for name in ("radii", "halved")],
            *[use(name, r="D/2**k") for name in ("finish", "rest")],
            have("z <= 12*area(0) + c*D/2**k"),
            given="k >= 0",
        ),
        use(in_the_limit, y="12*area(0)"),
    ],
)
