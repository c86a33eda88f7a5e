"""An empirical risk is sub-Gaussian about the risk."""

from sympy import Symbol, exp

from derive import E, Theorem, chain, for_any, prod_over, use
from theorems import hoeffding_lemma
from theorems._setting import BOUNDED, MEANS, L, R, Rhat, i, j, n

lam = Symbol("lam", real=True)
mgf = E(exp(lam * (Rhat[j] - R[j])))

deviation_mgf = Theorem(
    "deviation_mgf",
    title="The moment generating function of a deviation",
    define=MEANS,
    given=BOUNDED,
    claim=mgf <= exp(lam**2 / (8 * n)),
    proof=[
        for_any(i, use(hoeffding_lemma["unit"], W=L[i, j], lam=lam / n)),
        chain(mgf)
        .eq(prod_over(i, E(exp(lam / n * (L[i, j] - R[j])))))
        .le(prod_over(i, exp((lam / n) ** 2 / 8)))
        .eq(exp(lam**2 / (8 * n))),
    ],
)
