"""The upper confidence rule seldom pulls a worse arm. X[k, i] is the reward of arm k when it has had i pulls before.

A[t] is the arm of round t, and ties may go any way. Nothing is assumed about dependence between arms.
"""

from derive import Theorem, chain, define, for_any, have, on_event, use
from theorems._pulls import PULLS, START, few_pulls, started, too_high, wide

COUNTS = "for s in range(1, T + 1)"
HIGH, LOW = "mean[a, s] - mu[a] >= width[s]", "mu[best] - mean[best, s] >= width[s]"
MISLED = f"any({HIGH} {COUNTS}) or any({LOW} {COUNTS})"

ucb_regret = Theorem(
    "ucb_regret",
    title="The pulls of a worse arm under UCB",
    let={"X": "random[K,T]", "mu": "real[K]", "A": "random index[K][T]", "a": "index[K]", "best": "index[K]"},
    define={
        **PULLS,
        "mean[k, s]": "sum(X[k, i] for i in range(s))/s",
        "width[s]": "sqrt(2*log(T)/s)",
        "U[k, t]": "mean[k, N[k, t]] + width[N[k, t]]",
    },
    given={
        "independence": "all(independent(X[k, i] for i in range(T)) for k in range(K))",
        "rewards": "all(0 <= X[k, i] <= 1 and E(X[k, i]) == mu[k] for k in range(K) for i in range(T))",
        "horizon": "T >= 2",
        "start": START,
        "rule": "all(U[k, t] <= U[A[t], t] for t in range(K, T) for k in range(K))",
        "gap": "Delta == mu[best] - mu[a] and Delta > 0",
    },
    claim="E(N[a, T]) <= 8*log(T)/Delta**2 + 2",
    proof=[
        define("enough", "8*log(T)/Delta**2"),
        for_any("s: int", use(too_high, {"Y[i]": "X[a, i]"}, lo=0, m="mu[a]"), given="1 <= s <= T", name="high"),
        for_any(
            "s: int", use(too_high, {"Y[i]": "-X[best, i]"}, lo=-1, m="-mu[best]"), given="1 <= s <= T", name="low"
        ),
        have(f"P(any({HIGH} {COUNTS})) <= 1/T**3", by="high"),
        have(f"P(any({LOW} {COUNTS})) <= 1/T**3", by="low"),
        have("rare", f"P({MISLED}) <= 2/T**3", by=[]),
        for_any(["k: index[K]", "t: index[T]"], use(started), given="t >= K", name="counts"),
        on_event(
            {"not_high": f"all(not {HIGH} {COUNTS})", "not_low": f"all(not {LOW} {COUNTS})"},
            for_any(
                "t: index[T]",
                *[use("counts", k=arm, t="t") for arm in ("a", "best")],
                use("not_high", s="N[a, t]"),
                use("not_low", s="N[best, t]"),
                chain("mu[best]").le("U[best, t]").le("U[a, t]", by="rule").le("mu[a] + 2*width[N[a, t]]"),
                use(wide, s="N[a, t]"),
                given=["t >= K", "A[t] == a"],
            ),
            use(few_pulls, c="enough"),
        ),
        have("0 <= N[a, T] <= T and enough >= 0"),
        have("pointwise", f"N[a, T] <= enough + 1 + T*({MISLED})"),
        chain("E(N[a, T])")
        .le(f"enough + 1 + T*P({MISLED})", by="pointwise")
        .le("enough + 1 + 2/T**2", by="rare")
        .le("enough + 2"),
    ],
)
