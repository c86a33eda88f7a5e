"""The average iterate of projected stochastic gradient descent nears the minimum at the rate 1/sqrt(T), in the mean."""

from derive import Theorem, chain, for_any, have

sgd_rate = Theorem(
    "sgd_rate",
    title="Stochastic gradient descent on a convex function",
    let={
        "K": "set[vectors(d)]",
        "f": "real[vectors(d)]",
        "x": "random[T+1,d]",
        "g": "random[T,d]",
        "h": "random[T,d]",
        "xstar": "real[d]",
    },
    define={
        "eta": "D/(G*sqrt(T))",
        "xbar": "sum(x[t] for t in range(T))/T",
        "r[t]": "norm(x[t] - xstar)**2",
        "noise[t]": "inner(h[t] - g[t], x[t] - xstar)",
    },
    given={
        "scales": "D > 0 and G > 0",
        "convexity": "convex(f)",
        "domain": "convex(K) and xstar in K",
        "radius": "all(norm(x[t] - xstar) <= D for t in range(T + 1))",
        "subgradients": "all(subgradient(h[t], f, x[t]) for t in range(T))",
        "unbiased": "all(E(g[t], given=x[t]) == h[t] for t in range(T))",
        "bounded": "all(norm(g[t]) <= G and norm(h[t]) <= G for t in range(T))",
        "steps": "all(projection(x[t + 1], x[t] - eta*g[t], K) for t in range(T))",
    },
    claim="E(f(xbar)) - f(xstar) <= D*G/sqrt(T)",
    proof=[
        for_any(
            "t: index[T]",
            have("inner(x[t] - eta*g[t] - x[t + 1], xstar - x[t + 1]) <= 0", by=["steps", "domain"], name="obtuse"),
            chain("r[t + 1]", name="closer")
            .le("norm(x[t] - eta*g[t] - xstar)**2 - norm(x[t] - eta*g[t] - x[t + 1])**2", by="obtuse")
            .le("norm(x[t] - eta*g[t] - xstar)**2", by=[]),
            chain("f(x[t]) - f(xstar)")
            .le("inner(g[t], x[t] - xstar) + noise[t]", by="subgradients")
            .le("(r[t] - r[t + 1])/(2*eta) + eta*norm(g[t])**2/2 + noise[t]", by=["closer", "scales"])
            .le("(r[t] - r[t + 1])/(2*eta) + eta*G**2/2 + noise[t]", by=["bounded", "scales"]),
            name="round",
        ),
        have("r[0] - r[T] <= D**2", by="radius", name="ends"),
        chain("f(xbar) - f(xstar)", name="pathwise")
        .le("sum(f(x[t]) - f(xstar) for t in range(T))/T", by="convexity")
        .le("sum((r[t] - r[t + 1])/(2*eta) + eta*G**2/2 + noise[t] for t in range(T))/T", by="round")
        .eq("(r[0] - r[T])/(2*eta*T) + eta*G**2/2 + sum(noise[t] for t in range(T))/T", by="scales")
        .le("D**2/(2*eta*T) + eta*G**2/2 + sum(noise[t] for t in range(T))/T", by=["ends", "scales"])
        .eq("D*G/sqrt(T) + sum(noise[t] for t in range(T))/T", by="scales"),
        have("all(integrable(noise[t]) for t in range(T))", by=["radius", "bounded"], name="finite"),
        have("all(E(noise[t]) == 0 for t in range(T))", by=["unbiased", "radius", "bounded"], name="centred"),
        chain("E(f(xbar)) - f(xstar)")
        .le("D*G/sqrt(T) + E(sum(noise[t] for t in range(T)))/T", by=["pathwise", "finite"])
        .eq("D*G/sqrt(T)", by="centred"),
    ],
)
