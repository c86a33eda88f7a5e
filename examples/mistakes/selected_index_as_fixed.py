"""A wrong argument: each candidate deviates with probability at most q, so the selected one does too.

The selected index depends on the sample. `derive show selected_index_is_not_fixed` has an example.
"""

from derive import Theorem, chain

selected_index_as_fixed = Theorem(
    "selected_index_as_fixed",
    let={"R": "real[M]", "Rhat": "random[M]", "jhat": "random index[M]"},
    define={"far[j]": "abs(Rhat[j] - R[j]) >= t"},
    given={
        "hoeffding": "all(P(far[j]) <= q for j in range(M))",
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
    },
    claim="P(far[jhat]) <= q",
    proof=[
        chain("P(far[jhat])")
        .le("max(P(far[j]) for j in range(M))")  # The mistake: jhat is not one fixed j.
        .le("q", by="hoeffding")
    ],
)
