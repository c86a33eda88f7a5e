"""A symmetric variable, whose fourth moment is at most a normal one's, often exceeds half its standard deviation."""

from derive import Theorem, chain, use
from theorems import paley_zygmund

symmetric_tail = Theorem(
    "symmetric_tail",
    title="A lower bound on the tail of a symmetric variable",
    let={"X": "random"},
    given={
        "variance": "E(X**2) == v and v > 0",
        "kurtosis": "E(X**4) <= 3*v**2",
        "symmetry": "P(X > sqrt(v)/2) == P(X < -sqrt(v)/2)",
    },
    claim="P(X > sqrt(v)/2) >= 3/32",
    proof=[
        use(paley_zygmund, Z="X**2", theta="1/4"),
        chain("3/16")
        .le("P(X**2 > E(X**2)/4)", by=["variance", "kurtosis"])
        .eq("P(X**2 > v/4)", by="variance")
        .le("P(X > sqrt(v)/2) + P(X < -sqrt(v)/2)", by="variance")
        .eq("2*P(X > sqrt(v)/2)", by="symmetry"),
    ],
)
