"""The tail of a martingale whose past places each step in an interval of known length. F[t] is seen at t."""

from derive import Theorem, chain, define, for_any, have, use

PAST = "(F[s] for s in range(t))"

azuma = Theorem(
    "azuma",
    title="The Azuma-Hoeffding inequality",
    notation={"rate": r"\lambda^*"},
    let={"D": "random[T]", "A": "random[T]", "F": "random[T]", "c": "real[T]"},
    define={"S": "sum(D[t] for t in range(T))", "V": "sum(c[t]**2 for t in range(T))"},
    given={
        "differences": "martingale_differences(D, to=F)",
        "predictable": "predictable(A, to=F)",
        "ranges": "all(P(A[t] <= D[t] <= A[t] + c[t]) == 1 for t in range(T))",
        "spread": "V > 0",
        "level": "x >= 0",
    },
    claim="P(S >= x) <= exp(-2*x**2/V)",
    proof=[
        for_any(
            "lam",
            for_any("t: index[T]", have(f"E(exp(lam*D[t]), given={PAST}) <= exp(lam**2*c[t]**2/8)")),
            have("integrable(exp(lam*S)) and E(exp(lam*S)) <= exp(lam**2*V/8)"),
            name="mgf",
        ),
        define("rate", "4*x/V"),
        use("mgf", lam="rate"),
        have("rate >= 0"),
        chain("P(S >= x)").le("exp(-rate*x)*E(exp(rate*S))").le("exp(-rate*x + rate**2*V/8)").eq("exp(-2*x**2/V)"),
    ],
)
