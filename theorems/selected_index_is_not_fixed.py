"""Hoeffding's bound for one candidate can fail at the selected index, which depends on the sample.

Every loss is the toss of a fair coin, so every risk is 1/2. Among 2**n candidates, one probably has no loss.
n*M independent fair coins meet both `observations` and `candidates`. That they exist is neither proved nor cited here.
"""

from derive import Theorem, chain, for_any, have, on_event

selected_index_is_not_fixed = Theorem(
    "selected_index_is_not_fixed",
    title="The selected index is not a fixed index",
    let={"L": "random[n,M]", "R": "real[M]", "jhat": "random index[M]"},
    define={"total[j]": "sum(L[i, j] for i in range(n))", "Rhat[j]": "total[j]/n"},
    given={
        "observations": "independent(L)",
        "candidates": "independent(total[j] for j in range(M))",
        "values": "all(L[i, j] == 0 or L[i, j] == 1 for i in range(n) for j in range(M))",
        "risk": "all(E(L[i, j]) == R[j] for i in range(n) for j in range(M))",
        "fairness": "all(R[j] == 1/2 for j in range(M))",
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
        "sizes": "n >= 3 and M >= 2**n",
    },
    claim="P(abs(Rhat[jhat] - R[jhat]) >= 1/2) > 2*exp(-2*n*(1/2)**2)",
    proof=[
        for_any(
            "j: index[M]",
            for_any(
                "i: index[n]",
                chain("P(L[i, j] <= 0)").eq("1 - E(L[i, j])", by="values").eq("1/2", by=["risk", "fairness"]),
                name="fair",
            ),
            on_event("all(L[i, j] <= 0 for i in range(n))", have("total[j] <= 0", by=[])),
            on_event("total[j] <= 0", for_any("k: index[n]", chain("L[k, j]").le("total[j]", by="values").le(0))),
            chain("P(total[j] <= 0)")
            .eq("P(all(L[i, j] <= 0 for i in range(n)))", by=[])
            .eq("prod(P(L[i, j] <= 0) for i in range(n))", by="observations")
            .eq("1/2**n", by="fair"),
            name="flawless",
        ),
        on_event(
            "any(total[j] <= 0 for j in range(M))",
            have("Rhat[jhat] <= 0", by="selection"),
            have("abs(Rhat[jhat] - R[jhat]) >= 1/2", by="fairness"),
            name="lucky",
        ),
        chain("P(abs(Rhat[jhat] - R[jhat]) >= 1/2)")
        .ge("1 - P(all(total[j] > 0 for j in range(M)))", by="lucky")
        .eq("1 - prod(P(total[j] > 0) for j in range(M))", by="candidates")
        .eq("1 - (1 - 1/2**n)**M", by="flawless")
        .ge("1 - exp(-M/2**n)", by="sizes")
        .ge("1 - exp(-1)", by="sizes")
        .gt("2*exp(-3/2)")
        .ge("2*exp(-2*n*(1/2)**2)"),
    ],
)
