"""If every deviation is below half the gap to the runner-up, the empirical minimiser is the best index."""

from derive import Theorem, chain, for_any

gap_recovery = Theorem(
    "gap_recovery",
    title="Recovery of the best index under a gap",
    let={"R": "real[M]", "Rhat": "real[M]", "jhat": "index[M]", "jstar": "index[M]"},
    given={
        "rivals": "M >= 2",
        "gap": "Delta == min(R[j] - R[jstar] for j in range(M) if j != jstar)",
        "accuracy": "max(abs(Rhat[j] - R[j]) for j in range(M)) < Delta/2",
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
    },
    claim="jhat == jstar",
    proof=[
        for_any(
            "j: index[M]",
            chain("Rhat[j]")
            .gt("R[j] - Delta/2", by="accuracy")
            .ge("R[jstar] + Delta/2", by=["gap", "rivals", "other"])
            .gt("Rhat[jstar]", by="accuracy"),
            given={"other": "j != jstar"},
        )
    ],
)
