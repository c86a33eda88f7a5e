"""The mean of the largest absolute value of M variables, from their moment generating functions at one point.

This bounds the maximum of sub-Gaussian variables.
"""

from derive import Theorem, chain

maximal_inequality = Theorem(
    "maximal_inequality",
    title="A maximal inequality",
    let={"D": "random[M]"},
    define={"Z": "max(abs(D[j]) for j in range(M))"},
    given={
        "rate": "lam > 0",
        "above": "all(E(exp(lam*D[j])) <= exp(c) for j in range(M))",
        "below": "all(E(exp(-lam*D[j])) <= exp(c) for j in range(M))",
    },
    claim="E(Z) <= (log(2*M) + c)/lam",
    proof=[
        chain("exp(lam*E(Z))")
        .le("E(exp(lam*Z))")
        .le("sum(E(exp(lam*D[j])) + E(exp(-lam*D[j])) for j in range(M))")
        .le("2*M*exp(c)", by=["above", "below"])
    ],
)
