"""The regret of exponential weights, and its best step size. Run this file to print both as LaTeX."""

from derive import Theorem, chain, for_any, have, latex, minimize, use

one_round = Theorem(
    "one_round",
    title="Hoeffding's lemma for a finite distribution",
    let={"p": "real[N]", "x": "real[N]"},
    define={"q": "sum(p[j]*x[j] for j in range(N))"},
    given={
        "nonnegative": "all(p[j] >= 0 for j in range(N))",
        "total": "sum(p[j] for j in range(N)) == 1",
        "bounded": "all(0 <= x[j] <= 1 for j in range(N))",
    },
    claim="sum(p[j]*exp(-eta*x[j]) for j in range(N)) <= exp(eta**2/8 - eta*q)",
    proof=[
        have("mean", "0 <= q <= 1"),
        have("convexity", "all(exp(-eta*x[j]) <= 1 - x[j] + x[j]*exp(-eta) for j in range(N))", by="bounded"),
        chain("sum(p[j]*exp(-eta*x[j]) for j in range(N))")
        .le("sum(p[j]*(1 - x[j] + x[j]*exp(-eta)) for j in range(N))", by=["convexity", "nonnegative"])
        .eq("1 - q + q*exp(-eta)", by="total")
        .le("exp(eta**2/8 - eta*q)", by="mean"),
    ],
)

growth = Theorem(
    "growth",
    title="Growth rates add up",
    let={"a": "real[naturals]", "r": "real[T]"},
    given={"rate": "all(a[t + 1] <= a[t]*exp(r[t]) for t in range(T))"},
    claim="a[T] <= a[0]*exp(sum(r[t] for t in range(T)))",
)

# In round t the algorithm plays expert j with probability p[t, j], which depends on the earlier rounds alone.
# Its mean loss is m[t], and k is any expert, such as the best in hindsight.
regret = Theorem(
    "regret",
    title="Regret of exponential weights",
    let={"loss": "real[T,N]", "k": "index[N]"},
    define={
        "w[t, j]": "exp(-eta*sum(loss[s, j] for s in range(t)))",
        "W[t]": "sum(w[t, j] for j in range(N))",
        "p[t, j]": "w[t, j]/W[t]",
        "m[t]": "sum(p[t, j]*loss[t, j] for j in range(N))",
    },
    given={"step": "eta > 0", "bounded": "all(0 <= loss[t, j] <= 1 for t in range(T) for j in range(N))"},
    claim="sum(m[t] for t in range(T)) - sum(loss[t, k] for t in range(T)) <= log(N)/eta + eta*T/8",
    notation={"loss": r"\ell"},
    proof=[
        for_any(
            "t: index[T]",
            have("positive", "W[t] > 0"),
            use(one_round, {"p[j]": "p[t, j]", "x[j]": "loss[t, j]"}),
            chain("W[t + 1]")
            .eq("W[t]*sum(p[t, j]*exp(-eta*loss[t, j]) for j in range(N))")
            .le("W[t]*exp(eta**2/8 - eta*m[t])"),
            name="decay",
        ),
        use(growth, {"a[t]": "W[t]", "r[t]": "eta**2/8 - eta*m[t]"}, name="potential"),
        chain("w[T, k]", name="sandwich")
        .le("W[T]")
        .le("N*exp(T*eta**2/8 - eta*sum(m[t] for t in range(T)))", by="potential"),
        have("-eta*sum(loss[t, k] for t in range(T)) <= log(N) + T*eta**2/8 - eta*sum(m[t] for t in range(T))"),
    ],
)

best_step = minimize("log(N)/eta + eta*T/8", "eta", given=["eta > 0", "N >= 2", "T >= 1"])

if __name__ == "__main__":
    print(latex([one_round, growth, regret], proof=True))
    print(latex(best_step))
