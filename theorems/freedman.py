"""Bernstein's inequality for a martingale, on the event that its conditional variances are small. F[t] is seen at t."""

from derive import Theorem, chain, define, for_any, have, use

PAST = "(F[s] for s in range(t))"

freedman = Theorem(
    "freedman",
    title="Freedman's inequality",
    notation={"rate": r"\lambda^*"},
    let={"D": "random[T]", "F": "random[T]"},
    define={"S": "sum(D[t] for t in range(T))", "V": f"sum(Var(D[t], given={PAST}) for t in range(T))"},
    given={
        "differences": "martingale_differences(D, to=F)",
        "bounded": "all(D[t] <= b for t in range(T))",
        "levels": "b >= 0 and x > 0 and v > 0",
    },
    claim="P(V <= v and S >= x) <= exp(-x**2/(2*(v + b*x/3)))",
    proof=[
        for_any(
            "lam",
            define("c", "lam**2/(2*(1 - lam*b/3))"),
            define("Y", "lam*S - c*V"),
            have("c >= 0"),
            # Bernstein's bound on the moment generating function, given the past.
            for_any("t: index[T]", have(f"E(exp(lam*D[t] - c*Var(D[t], given={PAST})), given={PAST}) <= 1")),
            have("mgf", "integrable(exp(Y)) and E(exp(Y)) <= 1"),
            have("implied", "not (V <= v and S >= x) or Y >= lam*x - c*v"),
            chain("P(V <= v and S >= x)")
            .le("P(Y >= lam*x - c*v)", by="implied")
            .le("exp(c*v - lam*x)*E(exp(Y))", by="mgf")
            .le("exp(c*v - lam*x)", by="mgf"),
            claim="P(V <= v and S >= x) <= exp(lam**2/(2*(1 - lam*b/3))*v - lam*x)",
            given=["lam >= 0", "lam*b < 3"],
            name="each_rate",
        ),
        define("rate", "x/(v + b*x/3)"),
        have("rate >= 0 and rate*b < 3"),
        use("each_rate", lam="rate"),
        have("rate**2/(2*(1 - rate*b/3))*v - rate*x == -x**2/(2*(v + b*x/3))"),
    ],
)
