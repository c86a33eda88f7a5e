"""The Rademacher average of linear functions of bounded norm does not depend on the dimension."""

from derive import Theorem, chain, have

linear_rademacher = Theorem(
    "linear_rademacher",
    title="Rademacher average of linear functions",
    let={"sigma": "random[n]", "x": "real[n,d]"},
    define={"Z": "norm(sum(sigma[i]*x[i] for i in range(n)))"},
    given={
        "independence": "independent(sigma)",
        "signs": "all((sigma[i] == 1 or sigma[i] == -1) and E(sigma[i]) == 0 for i in range(n))",
        "radius": "B >= 0",
        "points": "all(norm(x[i]) <= C for i in range(n))",
    },
    claim="E(sup(sum(sigma[i]*inner(w, x[i]) for i in range(n))/n for w in vectors(d) if norm(w) <= B)) <= B*C/sqrt(n)",
    proof=[
        have(
            "sup(sum(sigma[i]*inner(w, x[i]) for i in range(n))/n for w in vectors(d) if norm(w) <= B) <= B*Z/n",
            name="supremum",
        ),
        have("integrable(Z**2)", by="signs"),
        have("integrable(Z)"),
        have("C >= 0", by="points", name="scale"),
        chain("E(Z**2)", name="moment")
        .eq("sum(norm(x[i])**2 for i in range(n))", by=["independence", "signs"])
        .le("n*C**2", by="points"),
        chain("E(sup(sum(sigma[i]*inner(w, x[i]) for i in range(n))/n for w in vectors(d) if norm(w) <= B))")
        .le("B*E(Z)/n", by="supremum")
        .le("B*sqrt(E(Z**2))/n", by="radius")
        .le("B*sqrt(n*C**2)/n", by=["moment", "radius"])
        .le("B*C/sqrt(n)", by=["scale", "radius"]),
    ],
)
