"""Counts of pulls in a play that begins with each arm once, and the chance that one sample mean is far too high."""

from derive import Theorem, chain, define, for_any, have, induction, suppose, use
from theorems import hoeffding_sum

PULLS = {"N[k, t]": "sum(A[r] == k for r in range(t))"}
START = "all(A[r] == r for r in range(T) if r < K)"

started = Theorem(
    "started",
    let={"A": "index[K][T]", "k": "index[K]", "t": "index[T]"},
    define=PULLS,
    given=[START, "t >= K"],
    claim="1 <= N[k, t] <= t",
    proof=[have("A[k] == k"), have("N[k, t] >= N[k, k + 1] - N[k, k]")],
)

few_pulls = Theorem(
    "few_pulls",
    let={"A": "index[K][T]", "a": "index[K]"},
    define=PULLS,
    given=[START, "c >= 0", "all(N[a, t] <= c for t in range(T) if t >= K and A[t] == a)"],
    claim="N[a, T] <= c + 1",
    proof=[
        for_any("t: index[T]", have("N[a, t] == 0"), given=["t < K", "A[t] == a"]),
        induction(
            "t",
            "t > T or N[a, t] <= c + 1",
            step=suppose("t < T", have("N[a, t + 1] == N[a, t] + (A[t] == a)"), have("N[a, t + 1] <= c + 1")),
        ),
    ],
)

wide = Theorem("wide", given=["0 < Delta <= 2*sqrt(2*log(T)/s)", "s >= 1", "T >= 2"], claim="s <= 8*log(T)/Delta**2")

too_high = Theorem(
    "too_high",
    let={"Y": "random[s]", "T": "int"},
    given=["independent(Y)", "all(lo <= Y[i] <= lo + 1 and E(Y[i]) == m for i in range(s))", "T >= 2"],
    claim="P(sum(Y[i] for i in range(s))/s - m >= sqrt(2*log(T)/s)) <= 1/T**4",
    proof=[
        define("t", "s*sqrt(2*log(T)/s)"),
        use(hoeffding_sum["upper"], {"a[i]": "lo", "b[i]": "lo + 1"}, X="Y", n="s"),
        chain("P(sum(Y[i] for i in range(s))/s - m >= sqrt(2*log(T)/s))")
        .le("P(sum(Y[i] - E(Y[i]) for i in range(s)) >= t)")
        .le("exp(-2*t**2/s)")
        .eq("1/T**4"),
    ],
)
