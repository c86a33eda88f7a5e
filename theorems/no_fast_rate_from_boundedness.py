"""Bounded losses alone give no rate C log(M)/n: for every n, two candidates have expected excess risk c/sqrt(n).

Candidate 0 always loses 1/2. Candidate 1 loses 1/2 + ε ± 1/4, by the toss of a fair coin, where ε = 1/(8 sqrt(n)).
That a sequence of independent fair coins exists is a standard fact, which is neither proved nor cited here.
"""

from derive import Theorem, cases, chain, for_any, have, obtain, on_event, part, use
from theorems import fair_coin
from theorems._coins import HEADS, LET, TOSSES

SIZE = "n >= 1"

no_fast_rate_from_boundedness = Theorem(
    "no_fast_rate_from_boundedness",
    title="Boundedness alone gives no fast rate",
    let=LET | {"R": "real[naturals,2]", "jhat": "random index[2][naturals]"},
    define=HEADS
    | {
        "epsilon[n]": "1/(8*sqrt(n))",
        "L[n, i, j]": "1/2 + j*(epsilon[n] - (2*Y[i] - 1)/4)",
        "Rhat[n, j]": "sum(L[n, i, j] for i in range(n))/n",
        "excess[n]": "R[n, jhat[n]] - min(R[n, 0], R[n, 1])",
    },
    given=TOSSES
    | {
        "risk": "all(R[n, j] == 1/2 + j*epsilon[n] for n in count(1) for j in range(2))",
        "selection": "all(Rhat[n, jhat[n]] <= Rhat[n, j] for n in count(1) for j in range(2))",
    },
    claim={
        "bounded_setting": part(
            "all(0 <= L[n, i, j] <= 1 and E(L[n, i, j]) == R[n, j] for i in range(n) for j in range(2)) "
            "and independent(L[n, i, 1] for i in range(n))",
            SIZE,
            [
                have("0 < epsilon[n] <= 1/8"),
                for_any(
                    "i: index[n]",
                    chain("E(Y[i])").eq("P(Y[i] == 1)", by="values").eq("1/2", by="fairness"),
                    have("0 <= L[n, i, 1] <= 1 and E(L[n, i, 1]) == R[n, 1]"),
                ),
            ],
        ),
        "lower_bound": part(
            "E(excess[n]) >= 3/(256*sqrt(n))",
            SIZE,
            [
                use(fair_coin["anticoncentration"]),
                have("Rhat[n, 1] - Rhat[n, 0] == (sqrt(n)/2 - (2*S[n] - n))/(4*n)"),
                use("selection", n="n", j=1),
                on_event(
                    "2*S[n] - n > sqrt(n)/2",
                    have("Rhat[n, 1] < Rhat[n, 0]"),
                    cases("jhat[n] == 0", "jhat[n] == 1", claim="jhat[n] == 1"),
                ),
                have("excess[n] == epsilon[n]*(jhat[n] == 1)"),
                have("P(jhat[n] == 1) >= 3/32"),
                chain("E(excess[n])").eq("epsilon[n]*P(jhat[n] == 1)").ge("3/(256*sqrt(n))"),
            ],
        ),
        "no_fast_rate": part(
            "any(E(excess[n]) > C*log(2)/n for n in count(1))",
            proof=[obtain("n", "n >= 1 and 3/(256*sqrt(n)) > C*log(2)/n"), use("lower_bound")],
        ),
    },
)
