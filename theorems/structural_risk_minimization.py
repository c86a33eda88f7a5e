"""Among infinitely many finite classes, a penalty for each lets the selector compete with all of their members.

Class k >= 1 has M[k] candidates, and takes the share delta/(k*(k + 1)) of the confidence.
"""

from derive import Theorem, chain, for_any, have, on_event, part, use
from theorems import uniform_deviation

MEMBERS = "for k in count(1) for j in range(M[k])"
ACCURATE = "all(D[k] < pen[k] for k in count(1))"
COMPETES = f"all(R[khat, jhat] <= R[k, j] + 2*pen[k] {MEMBERS})"

simultaneous = part(
    f"P({ACCURATE}) >= 1 - delta",
    proof=[
        for_any(
            "k: int",
            have("2*M[k]*k*(k + 1)/delta > 1"),
            chain("P(D[k] >= pen[k])")
            .le(
                "2*M[k]*exp(-2*n*pen[k]**2)",
                by=use(uniform_deviation, {"L[i, j]": "L[i, k, j]", "R[j]": "R[k, j]"}, M="M[k]", t="pen[k]"),
            )
            .eq("delta/(k*(k + 1))"),
            given="k >= 1",
        ),
        for_any(
            "N: int",
            have("all(P(D[k] >= pen[k]) <= delta/(k*(k + 1)) for k in range(1, N))", name="shares"),
            chain("P(any(D[k] >= pen[k] for k in range(1, N)))")
            .le("sum(P(D[k] >= pen[k]) for k in range(1, N))")
            .le("delta*sum(1/(k*(k + 1)) for k in range(1, N))", by="shares")
            .le("delta"),
            given="N >= 1",
        ),
    ],
)
oracle = part(
    f"P({COMPETES}) >= 1 - delta",
    let={"khat": "random int", "jhat": "random int"},
    given={
        "choice": "khat >= 1 and 0 <= jhat < M[khat]",
        "selection": f"all(Rhat[khat, jhat] + pen[khat] <= Rhat[k, j] + pen[k] {MEMBERS})",
    },
    proof=[
        use("simultaneous"),
        on_event(ACCURATE, have("R[khat, jhat] <= Rhat[khat, jhat] + pen[khat]"), have(COMPETES)),
    ],
)

structural_risk_minimization = Theorem(
    "structural_risk_minimization",
    title="Structural risk minimisation",
    let={"L": "random[n,naturals,naturals]", "R": "real[naturals,naturals]", "M": "int[naturals]"},
    define={
        "Rhat[k, j]": "sum(L[i, k, j] for i in range(n))/n",
        "D[k]": "max(abs(Rhat[k, j] - R[k, j]) for j in range(M[k]))",
        "pen[k]": "sqrt(log(2*M[k]*k*(k + 1)/delta)/(2*n))",
    },
    given={
        "independence": "independent(L)",
        "sizes": "all(M[k] >= 1 for k in count(1))",
        "bounded": f"all(0 <= L[i, k, j] <= 1 {MEMBERS} for i in range(n))",
        "risk": f"all(E(L[i, k, j]) == R[k, j] {MEMBERS} for i in range(n))",
        "confidence": "0 < delta < 1",
    },
    claim={"simultaneous": simultaneous, "oracle": oracle},
)
