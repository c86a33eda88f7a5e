"""A sum of independent variables, each with a range of its own, is near its mean."""

from derive import Theorem, chain, define, have, part, use

BOUND = "exp(-2*t**2/V)"

upper = part(
    f"P(S >= t) <= {BOUND}",
    proof=[
        define("lam", "4*t/V"),
        have("lam >= 0"),
        have("E(exp(lam*S)) <= exp(lam**2*V/8)"),  # Hoeffding's lemma, for each factor.
        chain("P(S >= t)").le("exp(-lam*t)*E(exp(lam*S))").le("exp(-lam*t + lam**2*V/8)").eq(BOUND),
    ],
)
lower = part(f"P(S <= -t) <= {BOUND}", proof=use("upper", {"X[i]": "-X[i]", "a[i]": "-b[i]", "b[i]": "-a[i]"}))
both = part(
    f"P(abs(S) >= t) <= 2*{BOUND}",
    proof=[use("upper"), use("lower"), chain("P(abs(S) >= t)").le("P(S >= t) + P(S <= -t)").le(f"2*{BOUND}")],
)

hoeffding_sum = Theorem(
    "hoeffding_sum",
    title="Hoeffding's inequality for a sum",
    let={"X": "random[n]", "a": "real[n]", "b": "real[n]"},
    define={"S": "sum(X[i] - E(X[i]) for i in range(n))", "V": "sum((b[i] - a[i])**2 for i in range(n))"},
    given={
        "independence": "independent(X)",
        "ranges": "all(a[i] <= X[i] <= b[i] for i in range(n))",
        "spread": "V > 0",
        "level": "t >= 0",
    },
    claim={"upper": upper, "lower": lower, "both": both},
)
