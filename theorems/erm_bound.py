"""The excess risk of an empirical minimiser is at most twice the largest deviation."""

from derive import Theorem, chain

deviation = "max(abs(Rhat[j] - R[j]) for j in range(M))"

erm_bound = Theorem(
    "erm_bound",
    title="Excess risk of empirical risk minimisation",
    let={"R": "real[M]", "Rhat": "real[M]", "jhat": "index[M]", "jstar": "index[M]"},
    given={
        "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))",
        "oracle": "R[jstar] == min(R[j] for j in range(M))",
    },
    claim=f"R[jhat] - R[jstar] <= 2*{deviation}",
    proof=[
        chain("R[jhat]")
        .le(f"Rhat[jhat] + {deviation}")
        .le(f"Rhat[jstar] + {deviation}", by="selection")
        .le(f"R[jstar] + 2*{deviation}")
    ],
)
