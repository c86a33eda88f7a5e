"""An empirical risk is sub-Gaussian about the risk."""

from derive import Theorem, chain, for_any, use
from theorems import hoeffding_lemma
from theorems._setting import BOUNDED, MEANS, SAMPLE

deviation_mgf = Theorem(
    "deviation_mgf",
    title="The moment generating function of a deviation",
    let={**SAMPLE, "j": "index[M]"},
    define=MEANS,
    given=BOUNDED,
    claim="E(exp(lam*(Rhat[j] - R[j]))) <= exp(lam**2/(8*n))",
    proof=[
        for_any("i: index[n]", use(hoeffding_lemma["unit"], W="L[i, j]", lam="lam/n")),
        chain("E(exp(lam*(Rhat[j] - R[j])))")
        .eq("prod(E(exp(lam/n*(L[i, j] - R[j]))) for i in range(n))")
        .le("prod(exp((lam/n)**2/8) for i in range(n))")
        .eq("exp(lam**2/(8*n))"),
    ],
)
