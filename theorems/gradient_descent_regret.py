"""The regret of projected online gradient descent on convex losses grows as the root of the number of rounds."""

from derive import Theorem, chain, for_any, have

gradient_descent_regret = Theorem(
    "gradient_descent_regret",
    title="Regret of online gradient descent",
    let={"K": "set[vectors(d)]", "f": "real[T,vectors(d)]", "x": "real[T+1,d]", "g": "real[T,d]", "u": "real[d]"},
    define={"eta": "D/(G*sqrt(T))"},
    given={
        "scales": "D > 0 and G > 0",
        "domain": "convex(K)",
        "comparator": "u in K and norm(x[0] - u) <= D",
        "subgradients": "all(subgradient(g[t], f[t], x[t]) for t in range(T))",
        "bounded": "all(norm(g[t]) <= G for t in range(T))",
        "steps": "all(projection(x[t + 1], x[t] - eta*g[t], K) for t in range(T))",
    },
    claim="sum(f[t](x[t]) - f[t](u) for t in range(T)) <= D*G*sqrt(T)",
    proof=[
        for_any(
            "t: index[T]",
            have(
                "inner(x[t] - eta*g[t] - x[t + 1], u - x[t + 1]) <= 0",
                by=["steps", "domain", "comparator"],
                name="obtuse",
            ),
            chain("norm(x[t + 1] - u)**2", name="closer")
            .le("norm(x[t] - eta*g[t] - u)**2 - norm(x[t] - eta*g[t] - x[t + 1])**2", by="obtuse")
            .le("norm(x[t] - eta*g[t] - u)**2", by=[]),
            chain("f[t](x[t]) - f[t](u)")
            .le("inner(g[t], x[t] - u)", by="subgradients")
            .le("(norm(x[t] - u)**2 - norm(x[t + 1] - u)**2)/(2*eta) + eta*norm(g[t])**2/2", by=["closer", "scales"])
            .le("(norm(x[t] - u)**2 - norm(x[t + 1] - u)**2)/(2*eta) + eta*G**2/2", by=["bounded", "scales"]),
            name="round",
        ),
        chain("sum(f[t](x[t]) - f[t](u) for t in range(T))")
        .le("sum((norm(x[t] - u)**2 - norm(x[t + 1] - u)**2)/(2*eta) + eta*G**2/2 for t in range(T))", by="round")
        .eq("(norm(x[0] - u)**2 - norm(x[T] - u)**2)/(2*eta) + eta*G**2*T/2", by="scales")
        .le("D**2/(2*eta) + eta*G**2*T/2", by=["comparator", "scales"])
        .eq("D*G*sqrt(T)", by="scales"),
    ],
)
