"""A union bound over all times: every running mean of bounded variables is near the true one."""

from derive import Theorem, chain, for_any, have

anytime_hoeffding = Theorem(
    "anytime_hoeffding",
    title="Hoeffding's inequality at all times",
    let={"X": "random[naturals]"},
    define={
        "error[n]": "sum(X[i] for i in range(n))/n - mu",
        "radius[n]": "sqrt(log(2*n*(n + 1)/delta)/(2*n))",
    },
    given={
        "independence": "independent(X)",
        "range": "all(0 <= X[i] <= 1 for i in naturals)",
        "mean": "all(E(X[i]) == mu for i in naturals)",
        "confidence": "0 < delta < 1",
    },
    claim="P(all(abs(error[n]) < radius[n] for n in count(1))) >= 1 - delta",
    proof=[
        for_any(
            "n: int",
            have("2*n*(n + 1)/delta >= 1"),
            chain("P(abs(error[n]) >= radius[n])").le("2*exp(-2*n*radius[n]**2)").eq("delta/(n*(n + 1))"),
            given="n >= 1",
            name="each_time",
        ),
        for_any(
            "N: int",
            chain("P(any(abs(error[n]) >= radius[n] for n in range(1, N)))")
            .le("sum(P(abs(error[n]) >= radius[n]) for n in range(1, N))")
            .le("sum(delta/(n*(n + 1)) for n in range(1, N))", by="each_time")
            .le("sum(delta/(n*(n + 1)) for n in count(1))")
            .eq("delta"),
            given="N >= 1",
        ),
    ],
)
