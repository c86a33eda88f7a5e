"""The two halves of chaining: the cost of one link between two nets, and the sum of such costs as an area."""

from derive import Theorem, cases, chain, for_any, have, induction, obtain, suppose, use

RADII, EACH, PAIRS = "for r in interval(0, oo)", "for j in range(K)", "for s in range(M) for t in range(M)"
PROCESS = {
    "centred": "all(E(X[t]) == 0 for t in range(M))",
    "increments": f"all(E(exp(lam*(X[t] - X[s]))) <= exp(lam**2*d[s, t]**2/2) {PAIRS} for lam in reals)",
}

link = Theorem(
    "link",
    title="The cost of one link in a chain",
    let={"X": "random[M]", "d": "real[M,M]", "a": "index[M][K]", "b": "index[M][L]", "p": "index[L][K]"},
    define={"W": f"max(X[a[j]] {EACH}) - max(X[b[i]] for i in range(L))", "Y[j]": "X[a[j]] - X[b[p[j]]]"},
    given={**PROCESS, "near": f"all(0 <= d[b[p[j]], a[j]] <= r {EACH}) and r > 0"},
    claim="integrable(W) and E(W) <= 2*r*sqrt(log(K))",
    proof=[
        have("integrable(W)", by="centred"),
        obtain("v: random index[K]", "W <= Y[v]", by=[]),
        for_any(
            "lam",
            for_any(
                "j: index[K]",
                use("increments", s="b[p[j]]", t="a[j]", lam="lam"),
                have("integrable(exp(lam*Y[j])) and E(exp(lam*Y[j])) <= exp(lam**2*r**2/2)"),
            ),
            have(f"integrable(sum(exp(lam*Y[j]) {EACH})) and exp(lam*W) <= sum(exp(lam*Y[j]) {EACH})"),
            have("integrable(exp(lam*W))"),
            chain("exp(lam*E(W))").le("E(exp(lam*W))").le(f"E(sum(exp(lam*Y[j]) {EACH}))").le("K*exp(lam**2*r**2/2)"),
            given="lam > 0",
            name="moments",
        ),
        cases("E(W) <= 0", suppose("E(W) > 0", use("moments", lam="E(W)/r**2"), have("E(W)**2 <= 2*r**2*log(K)"))),
    ],
)

descent = Theorem(
    "descent",
    title="A bound that survives each halving",
    let={"f": "real[reals]"},
    given={"start": "D > 0 and f(D) <= 0", "step": f"all(f(r/2) <= f(r) and z <= f(r) + c*r {RADII} if r <= D)"},
    claim="z <= 0",
    proof=[
        induction("k", "f(D/2**k) <= 0", step=[use("step", r="D/2**k"), have("D/2**(k + 1) == D/2**k/2")]),
        for_any("k: int", use("step", r="D/2**k"), have("z <= c*D/2**k"), given="k >= 0"),
        have("converges((c*D/2**k for k in naturals), 0)"),
    ],
)

halving = Theorem(
    "halving",
    title="The costs of links at halved radii, as an integral",
    let={"m": "real[reals]", "g": "real[reals]"},
    define={"area(r)": "integral(g(x) for x in interval(r, D))", "gap(r)": "m(r) - 12*area(r/2)"},
    given={
        "falling": f"all(0 <= g(r) <= c {RADII}) and all(g(q) <= g(r) {RADII} for q in interval(r, oo))",
        "links": f"D > 0 and m(D) <= 0 and all(m(r/2) <= m(r) + 2*r*g(r/2) and z <= m(r) + 2*c*r {RADII})",
    },
    claim="z <= 12*area(0)",
    proof=[
        have("integrable(g(x) for x in interval(0, D))"),
        have("area(D/2) >= 0"),
        for_any(
            "r",
            have("integral(g(x) for x in interval(0, r/2)) >= 0"),
            have("integral(g(x) for x in interval(r/4, r/2)) >= r/4*g(r/2)"),
            have("gap(r/2) <= gap(r) and z - 12*area(0) <= gap(r) + 2*c*r"),
            given="0 < r <= D",
        ),
        use(descent, {"f(r)": "gap(r)"}, z="z - 12*area(0)", c="2*c"),
    ],
)
