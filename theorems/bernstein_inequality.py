"""A tail bound that uses the variance, for independent variables that are bounded above."""

from derive import Theorem, chain, define, for_any, have, use
from theorems import bernstein_mgf

bernstein_inequality = Theorem(
    "bernstein_inequality",
    title="Bernstein's inequality",
    let={"X": "random[n]"},
    given={
        "independence": "independent(X)",
        "centred": "all(E(X[i]) == 0 for i in range(n))",
        "bounded": "all(X[i] <= b for i in range(n))",
        "variance": "all(E(X[i]**2) <= v for i in range(n))",
        "signs": "b >= 0 and v > 0 and t >= 0",
    },
    claim="P(sum(X[i] for i in range(n))/n >= t) <= exp(-n*t**2/(2*(v + b*t/3)))",
    proof=[
        define("lam", "t/(v + b*t/3)"),
        have("rate", "0 <= lam and lam*b < 3"),
        define("c", "lam**2*v/(2*(1 - lam*b/3))"),
        for_any("i: index[n]", use(bernstein_mgf, X="X[i]")),
        chain("P(sum(X[i] for i in range(n))/n >= t)")
        .le("exp(-lam*n*t)*E(exp(lam*sum(X[i] for i in range(n))))")
        .le("exp(-lam*n*t + n*c)")
        .eq("exp(-n*t**2/(2*(v + b*t/3)))"),
    ],
)
