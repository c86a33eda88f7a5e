"""The prediction error of the Lasso, with no condition on the design."""

from derive import Theorem, chain, have

lasso_slow_rate = Theorem(
    "lasso_slow_rate",
    title="The slow rate of the Lasso",
    let={"X": "real[n,d]", "y": "real[n]", "w": "real[n]", "betastar": "real[d]", "betahat": "real[d]"},
    given={
        "model": "y == X @ betastar + w",
        "estimate": "all(norm(y - X @ betahat)**2/(2*n) + lam*norm(betahat, 1) "
        "<= norm(y - X @ beta)**2/(2*n) + lam*norm(beta, 1) for beta in vectors(d))",
        "penalty": "lam >= norm(X.T @ w, oo)/n",
    },
    claim="norm(X @ (betahat - betastar))**2/n <= 4*lam*norm(betastar, 1)",
    proof=[
        have(
            "norm(y - X @ betahat)**2/(2*n) + lam*norm(betahat, 1) <= norm(w)**2/(2*n) + lam*norm(betastar, 1)",
            by=["estimate", "model"],
            name="basic",
        ),
        chain("inner(X.T @ w, betahat - betastar)/n", name="noise")
        .le("norm(X.T @ w, oo)/n*(norm(betahat, 1) + norm(betastar, 1))", by=[])
        .le("lam*(norm(betahat, 1) + norm(betastar, 1))", by="penalty"),
        chain("norm(X @ (betahat - betastar))**2/n")
        .le(
            "2*inner(X.T @ w, betahat - betastar)/n + 2*lam*(norm(betastar, 1) - norm(betahat, 1))",
            by=["basic", "model"],
        )
        .le("4*lam*norm(betastar, 1)", by="noise"),
    ],
)
