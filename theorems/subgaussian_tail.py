"""Chernoff's method, for a variable whose moment generating function is at most a Gaussian's."""

from derive import Theorem, chain, define, use

subgaussian_tail = Theorem(
    "subgaussian_tail",
    title="The tail of a sub-Gaussian variable",
    let={"D": "random"},
    given={
        "mgf": "all(E(exp(lam*D)) <= exp(lam**2*v/2) for lam in reals)",
        "variance": "v > 0",
        "level": "t >= 0",
    },
    claim="P(D >= t) <= exp(-t**2/(2*v))",
    proof=[
        define("best", "t/v"),
        use("mgf", lam="best"),
        chain("P(D >= t)")
        .le("exp(-best*t)*E(exp(best*D))")  # Markov's inequality.
        .le("exp(-best*t)*exp(best**2*v/2)")
        .eq("exp(-t**2/(2*v))"),
    ],
)
