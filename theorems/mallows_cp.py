"""Mallows' correction makes the training error of a linear smoother unbiased for its risk."""

from derive import Theorem, have

mallows_cp = Theorem(
    "mallows_cp",
    title="Mallows' criterion is unbiased",
    let={"y": "random[n]", "w": "random[n]", "mu": "real[n]", "H": "real[n,n]"},
    given={"model": "y == mu + w", "centred": "E(w) == 0", "covariance": "E(outer(w, w)) == sigma**2*eye(n)"},
    claim="E(norm(y - H @ y)**2) + 2*sigma**2*trace(H) - n*sigma**2 == E(norm(mu - H @ y)**2)",
    proof=[
        have("E(norm(y - H @ y)**2) == E(norm(mu - H @ y)**2) + 2*E(inner(w, mu - H @ y)) + E(norm(w)**2)", by="model"),
        have("E(inner(w, mu - H @ y)) == -sigma**2*trace(H)", by=["model", "centred", "covariance"]),
        have("E(norm(w)**2) == n*sigma**2", by="covariance"),
    ],
)
