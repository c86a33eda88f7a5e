"""A posterior over finitely many candidates may depend on the data. It pays by its divergence from the prior."""

from derive import Theorem, cases, chain, define, for_any, have, on_event, suppose, use
from theorems import deviation_mgf
from theorems._setting import BOUNDED, CONFIDENCE, MEANS

EACH = "for j in range(M)"
GOOD = "gap <= (KL + log(1/delta))/lam + lam/(8*n)"

fenchel = Theorem(
    "fenchel",
    title="The Fenchel-Young inequality for the exponential",
    given=["p > 0", "q >= 0"],
    claim="q*x - (q*log(q/p) if q > 0 else 0) <= p*exp(x) - q",
    proof=cases(suppose("q > 0", have("p*exp(x)/q >= 1 + x - log(q/p)")), "q <= 0"),
)

pac_bayes = Theorem(
    "pac_bayes",
    title="A PAC-Bayes bound",
    let={"p": "real[M]", "q": "random[M]"},
    define={
        **MEANS,
        "gap": f"sum(q[j]*(R[j] - Rhat[j]) {EACH})",
        "KL": f"sum(q[j]*log(q[j]/p[j]) {EACH} if q[j] > 0)",
    },
    given={
        **BOUNDED,
        **CONFIDENCE,
        "prior": f"all(p[j] > 0 {EACH}) and sum(p[j] {EACH}) == 1",
        "posterior": f"all(q[j] >= 0 {EACH}) and sum(q[j] {EACH}) == 1",
        "rate": "lam > 0",
    },
    claim=f"P({GOOD}) >= 1 - delta",
    proof=[
        define("g[j]", "lam*(R[j] - Rhat[j]) - lam**2/(8*n)"),
        define("W", f"sum(p[j]*exp(g[j]) {EACH})"),
        for_any("j: index[M]", use(deviation_mgf, lam="-lam"), have("E(exp(g[j])) <= 1")),
        chain("E(W)").eq(f"sum(p[j]*E(exp(g[j])) {EACH})").le(1),
        have("W > 0"),
        chain("P(W >= 1/delta)").le("delta*E(W)").le("delta"),
        for_any(
            "j: index[M]",
            use(fenchel, x="g[j] + log(delta)", p="p[j]", q="q[j]"),
            have("q[j]*(g[j] + log(delta)) - (q[j]*log(q[j]/p[j]) if q[j] > 0 else 0) <= delta*p[j]*exp(g[j]) - q[j]"),
        ),
        have(f"lam*gap - (lam**2/(8*n) - log(delta))*sum(q[j] {EACH}) - KL <= delta*W - sum(q[j] {EACH})"),
        have("lam*gap - lam**2/(8*n) + log(delta) - KL <= delta*W - 1"),
        on_event("W < 1/delta", have("delta*W < 1"), have("lam*gap <= KL + log(1/delta) + lam**2/(8*n)"), have(GOOD)),
    ],
)
