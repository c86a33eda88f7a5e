"""One fixed candidate's empirical risk is near its risk."""

from derive import Theorem, chain, define, for_any, use
from theorems import deviation_mgf, subgaussian_tail
from theorems._setting import BOUNDED, MEANS, SAMPLE

hoeffding_inequality = Theorem(
    "hoeffding_inequality",
    title="Hoeffding's inequality",
    let={**SAMPLE, "j": "index[M]"},
    define=MEANS,
    given={**BOUNDED, "level": "t > 0"},
    claim="P(abs(Rhat[j] - R[j]) >= t) <= 2*exp(-2*n*t**2)",
    proof=[
        define("D", "Rhat[j] - R[j]"),
        for_any("lam", use(deviation_mgf)),
        use(subgaussian_tail, v="1/(4*n)"),
        use(subgaussian_tail, D="-D", v="1/(4*n)"),
        chain("P(abs(D) >= t)").le("P(D >= t) + P(-D >= t)").le("2*exp(-2*n*t**2)"),
    ],
)
