"""The moment generating function and the upper tail of the standard normal law, from its density."""

from derive import Theorem, chain, part

DENSITY = "exp(-x**2/2)/sqrt(2*pi)"
TAIL = f"integral({DENSITY} for x in interval(t, oo))"

gaussian_tail = Theorem(
    "gaussian_tail",
    title="The tail of the standard normal law",
    let={"X": "random"},
    given={"normal": "standard_normal(X)"},
    claim={
        "mgf": part(
            "integrable(exp(lam*X)) and E(exp(lam*X)) == exp(lam**2/2)",
            proof=chain("E(exp(lam*X))")
            .eq(f"integral(exp(lam*x)*{DENSITY} for x in interval(-oo, oo))")
            .eq("exp(lam**2/2)"),
        ),
        "tail": part(
            "P(X >= t) <= exp(-t**2/2)",
            given={"level": "t >= 0"},
            proof=chain("P(X >= t)").eq(TAIL).le("exp(-t**2/2)/2"),
        ),
        "mills": part(
            "P(X >= t) <= exp(-t**2/2)/(t*sqrt(2*pi))",
            given={"level": "t > 0"},
            proof=chain("P(X >= t)").eq(TAIL).le("exp(-t**2/2)/(t*sqrt(2*pi))"),
        ),
    },
)
