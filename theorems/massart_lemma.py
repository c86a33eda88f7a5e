"""The expected maximum of finitely many Rademacher averages."""

from derive import Theorem, chain, for_any, have, use
from theorems import hoeffding_lemma

massart_lemma = Theorem(
    "massart_lemma",
    title="Massart's lemma",
    let={"sigma": "random[n]", "a": "real[M,n]"},
    define={"S[j]": "sum(sigma[i]*a[j, i] for i in range(n))", "Z": "max(S[j] for j in range(M))"},
    given={
        "independence": "independent(sigma)",
        "signs": "all(sigma[i] == 1 or sigma[i] == -1 for i in range(n))",
        "fair": "all(E(sigma[i]) == 0 for i in range(n))",
        "radius": "r >= 0 and all(sum(a[j, i]**2 for i in range(n)) <= r**2 for j in range(M))",
    },
    claim="E(Z)/n <= r*sqrt(2*log(M))/n",
    proof=[
        for_any(
            "lam",
            for_any(
                "j: index[M]",
                for_any("i: index[n]", use(hoeffding_lemma["interval"], W="sigma[i]", a=-1, b=1, lam="lam*a[j, i]")),
                chain("E(exp(lam*S[j]))")
                .eq("prod(E(exp(lam*a[j, i]*sigma[i])) for i in range(n))")
                .le("exp(lam**2*sum(a[j, i]**2 for i in range(n))/2)")
                .le("exp(lam**2*r**2/2)"),
            ),
            chain("exp(lam*E(Z))")
            .le("E(exp(lam*Z))")
            .le("sum(E(exp(lam*S[j])) for j in range(M))")
            .le("M*exp(lam**2*r**2/2)"),
            have("E(Z) <= log(M)/lam + lam*r**2/2"),
            given="lam > 0",
        ),
        have("E(Z) <= r*sqrt(2*log(M))"),
    ],
)
