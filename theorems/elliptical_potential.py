"""The widths of a sequence of vectors, each measured by the design so far, add up to a logarithm of determinants."""

from derive import Theorem, chain, for_any, have

elliptical_potential = Theorem(
    "elliptical_potential",
    title="The elliptical potential lemma",
    let={"x": "real[T,d]", "V": "real[T+1,d,d]"},
    define={"w[t]": "inner(x[t], inv(V[t]) @ x[t])"},
    given={
        "ridge": "lam > 0",
        "design": "all(V[t] == lam*eye(d) + sum(outer(x[s], x[s]) for s in range(t)) for t in range(T + 1))",
    },
    claim="sum(min(1, w[t]) for t in range(T)) <= 2*log(det(V[T])/det(V[0]))",
    proof=[
        have("all(pd(V[t]) for t in range(T + 1))", by=["ridge", "design"], name="definite"),
        have("all(det(V[t]) > 0 for t in range(T + 1))", by="definite", name="volume"),
        for_any(
            "t: index[T]",
            have("V[t + 1] == V[t] + outer(x[t], x[t])", by="design", name="update"),
            have("det(V[t + 1]) == det(V[t])*(1 + w[t])", by=["update", "volume"], name="growth"),
            have("w[t] >= 0", by=["definite", "volume"], name="width"),
            chain("min(1, w[t])")
            .le("2*log(1 + w[t])", by="width")
            .eq("2*(log(det(V[t + 1])) - log(det(V[t])))", by=["growth", "volume", "width"]),
            name="round",
        ),
        chain("sum(min(1, w[t]) for t in range(T))")
        .le("2*sum(log(det(V[t + 1])) - log(det(V[t])) for t in range(T))", by="round")
        .eq("2*(log(det(V[T])) - log(det(V[0])))", by=[])
        .eq("2*log(det(V[T])/det(V[0]))", by="volume"),
    ],
)
