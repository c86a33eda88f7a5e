"""Prior weights share out the confidence. With their penalty, the selector competes with every candidate."""

from derive import Theorem, chain, for_any, have, on_event, part, use
from theorems import hoeffding_inequality
from theorems._setting import BOUNDED, CONFIDENCE, MEANS

ACCURATE = "all(abs(Rhat[j] - R[j]) < pen[j] for j in range(M))"

simultaneous = part(
    f"P({ACCURATE}) >= 1 - delta",
    proof=[
        for_any(
            "j: index[M]",
            have("w[j] <= 1"),
            have("log(2/(w[j]*delta)) > 0"),
            chain("P(abs(Rhat[j] - R[j]) >= pen[j])")
            .le("2*exp(-2*n*pen[j]**2)", by=use(hoeffding_inequality, t="pen[j]"))
            .eq("w[j]*delta"),
        ),
        chain(f"1 - P({ACCURATE})").le("sum(w[j]*delta for j in range(M))").le("delta"),
    ],
)
oracle = part(
    "P(R[jhat] <= min(R[j] + 2*pen[j] for j in range(M))) >= 1 - delta",
    let={"jhat": "random index[M]"},
    given={"selection": "all(Rhat[jhat] + pen[jhat] <= Rhat[j] + pen[j] for j in range(M))"},
    proof=[use("simultaneous"), on_event(ACCURATE, have("R[jhat] <= min(R[j] + 2*pen[j] for j in range(M))"))],
)

occam_bound = Theorem(
    "occam_bound",
    title="Occam's bound",
    let={"w": "real[M]"},
    define={**MEANS, "pen[j]": "sqrt(log(2/(w[j]*delta))/(2*n))"},
    given={
        **BOUNDED,
        **CONFIDENCE,
        "weights": "all(w[j] > 0 for j in range(M))",
        "prior": "sum(w[j] for j in range(M)) <= 1",
    },
    claim={"simultaneous": simultaneous, "oracle": oracle},
)
