"""With equal risks, sampling noise makes each index the strict winner about half of the time, at no cost.

The observations are tosses of a fair coin, and predictor j is the constant j, for j = 0 and 1.
"""

from derive import Theorem, chain, for_any, have, part, use
from theorems import central_binomial, fair_coin
from theorems._coins import HEADS, LET, TOSSES

SIZE = "n >= 1"

bernoulli_tie_example = Theorem(
    "bernoulli_tie_example",
    title="Equal risks, and an index that keeps switching",
    let=LET | {"m": "int", "jhat": "random index[2]"},
    define=HEADS
    | {
        "Ybar[n]": "S[n]/n",
        "R[j]": "E((Y[0] - j)**2)",
        "Rhat[n, j]": "sum((Y[i] - j)**2 for i in range(n))/n",
        "tie[n]": "P(Rhat[n, 1] == Rhat[n, 0])",
        "wins[n, j]": "P(Rhat[n, j] < Rhat[n, 1 - j])",
    },
    given=TOSSES,
    claim={
        "risks": "R[0] == 1/2 and R[1] == 1/2",
        "difference": part("Rhat[n, 1] - Rhat[n, 0] == 1 - 2*Ybar[n]", SIZE),
        "events": part(
            "tie[n] == P(2*S[n] == n) and wins[n, 1] == P(2*S[n] > n) and wins[n, 0] == P(2*S[n] < n)",
            SIZE,
            use("difference"),
        ),
        "odd_tie": part(
            "tie[2*m + 1] == 0",
            "m >= 0",
            [use("events", n="2*m + 1"), use(fair_coin["parity"], n="2*m + 1", k="m")],
        ),
        "even_tie": part(
            "tie[2*m] <= 1/sqrt(2*m + 1)",
            "m >= 1",
            chain("tie[2*m]")
            .eq("P(S[2*m] == m)", by=use("events", n="2*m"))
            .eq("comb(2*m, m)/4**m", by=use(fair_coin["mass"], n="2*m", k="m"))
            .eq("sqrt(comb(2*m, m)**2/16**m)", by=[])
            .le("sqrt(1/(2*m + 1))", by=central_binomial)
            .eq("1/sqrt(2*m + 1)", by=[]),
        ),
        "tie_limit": part(
            "converges((tie[n] for n in count(1)), 0)",
            proof=[for_any("m", use("odd_tie"), given="m >= 0"), for_any("m", use("even_tie"), given="m >= 1")],
        ),
        "choice_limits": part(
            "converges((wins[n, 0] for n in count(1)), 1/2) and converges((wins[n, 1] for n in count(1)), 1/2)",
            proof=[
                for_any(
                    "n",
                    use("events"),
                    use(fair_coin["symmetry"], x=0),
                    have("P(2*S[n] < n) + P(2*S[n] == n) + P(2*S[n] > n) == 1"),
                    have("wins[n, 0] == (1 - tie[n])/2 and wins[n, 1] == (1 - tie[n])/2"),
                    given=SIZE,
                ),
                use("tie_limit"),
            ],
        ),
        "excess_risk": part("R[jhat] == min(R[0], R[1])", proof=use("risks")),
    },
)
