"""The variance of a function of independent variables is at most half the sum of what drawing each again changes.

Y is an independent copy of X. The way from X to Y is cut into steps, each of which changes one entry.
"""

from derive import Theorem, chain, define, for_any, have, use

telescope = Theorem(
    "telescope", let={"m": "real[n+1]"}, given="n >= 0", claim="m[0] - m[n] == sum(m[k] - m[k + 1] for k in range(n))"
)

efron_stein = Theorem(
    "efron_stein",
    title="The Efron-Stein inequality",
    let={"X": "random[n]", "Y": "random[n]", "f": "real[reals]"},
    define={"change[i]": "f(X) - f(Y[j] if j == i else X[j] for j in range(n))"},
    given={
        "independence": "independent(X) and independent(Y) and independent(X, Y)",
        "copies": "all(identical(X[i], Y[i]) for i in range(n))",
        "finite": "integrable(f(X)**2)",
    },
    claim="Var(f(X)) <= sum(E(change[i]**2) for i in range(n))/2",
    proof=[
        define("mixed[k]", "f(Y[j] if j < k else X[j] for j in range(n))"),
        for_any("k: int", have("integrable(mixed[k]**2)"), name="mixed"),
        have(
            "again", "all(integrable((f(X) - change[i])**2) for i in range(n))", by=["independence", "copies", "finite"]
        ),
        for_any(
            "i: index[n]",
            define("step", "mixed[i] - mixed[i + 1]"),
            *[use("mixed", k="i"), use("mixed", k="i + 1"), use("again", i="i")],
            have("integrable(f(X)*step) and integrable((f(X) - change[i])*step)"),
            have("integrable(change[i]**2) and integrable(step**2)"),
            have("one", "E(f(X)*step) == -E((f(X) - change[i])*step)"),  # X[i] and Y[i] change places.
            have("earlier", "E(change[i]**2) == E(step**2)"),  # So do the entries before i.
            have("square", "E((change[i] - step)**2) >= 0", by=[]),
            have("E(f(X)*step) <= E(change[i]**2)/2", by=["one", "earlier", "square"]),
            name="steps",
        ),
        have("mixed[0] == f(X) and mixed[n] == f(Y)", by=[]),
        have("integrable(f(Y)) and E(f(Y)) == E(f(X))"),
        use(telescope, {"m[k]": "E(f(X)*mixed[k])"}, name="telescope"),
        chain("Var(f(X))")
        .eq("E(f(X)*(f(X) - f(Y)))")
        .eq("E(f(X)*mixed[0]) - E(f(X)*mixed[n])", by=[])
        .eq("sum(E(f(X)*(mixed[i] - mixed[i + 1])) for i in range(n))", by="telescope")
        .le("sum(E(change[i]**2) for i in range(n))/2", by="steps"),
    ],
)
