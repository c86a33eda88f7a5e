"""With equal risks, sampling noise makes each index the strict winner about half of the time, at no cost.

The observations are tosses of a fair coin, and predictor j is the constant j, for j = 0 and 1.
"""

from sympy import And, Eq, Min, Symbol, binomial, oo, sqrt

from derive import (
    E,
    P,
    Theorem,
    chain,
    converges,
    families,
    for_any,
    have,
    indices,
    part,
    random_families,
    random_indices,
    random_sequences,
    sequences,
    sum_over,
    use,
)
from theorems import central_binomial, fair_coin
from theorems._coins import HEADS, TOSSES, S, Y, half, i, n, sample, sizes

m, j, jhat = Symbol("m", integer=True), indices("j", 2), random_indices("jhat", 2)
Ybar, R, Rhat = random_sequences("Ybar"), families("R", 2), random_families("Rhat", oo, 2)
tie, wins = sequences("tie"), families("wins", oo, 2)
fewer, level, more = P(2 * S[n] < n), P(Eq(2 * S[n], n)), P(2 * S[n] > n)

bernoulli_tie_example = Theorem(
    "bernoulli_tie_example",
    title="Equal risks, and an index that keeps switching",
    define={
        **HEADS,
        Ybar[n]: S[n] / n,
        R[j]: E((Y[0] - j) ** 2),
        Rhat[n, j]: sum_over(sample, (Y[i] - j) ** 2) / n,
        tie[n]: P(Eq(Rhat[n, 1], Rhat[n, 0])),
        wins[n, j]: P(Rhat[n, j] < Rhat[n, 1 - j]),
    },
    given=TOSSES,
    claim={
        "risks": Eq(R[0], half) & Eq(R[1], half),
        "difference": part(Eq(Rhat[n, 1] - Rhat[n, 0], 1 - 2 * Ybar[n]), n >= 1),
        "events": part(And(Eq(tie[n], level), Eq(wins[n, 1], more), Eq(wins[n, 0], fewer)), n >= 1, use("difference")),
        "odd_tie": part(
            Eq(tie[2 * m + 1], 0), m >= 0, [use("events", n=2 * m + 1), use(fair_coin["parity"], n=2 * m + 1, k=m)]
        ),
        "even_tie": part(
            tie[2 * m] <= 1 / sqrt(2 * m + 1),
            m >= 1,
            chain(tie[2 * m])
            .eq(P(Eq(S[2 * m], m)), by=use("events", n=2 * m))
            .eq(binomial(2 * m, m) / 4**m, by=use(fair_coin["mass"], n=2 * m, k=m))
            .eq("sqrt(comb(2*m, m)**2/16**m)", by=[])  # As text, since SymPy would take the root at once.
            .le(sqrt(1 / (2 * m + 1)), by=central_binomial)
            .eq(1 / sqrt(2 * m + 1), by=[]),
        ),
        "tie_limit": part(
            converges(sizes, tie[n], 0),
            proof=[for_any(m, use("odd_tie"), given=m >= 0), for_any(m, use("even_tie"), given=m >= 1)],
        ),
        "choice_limits": part(
            converges(sizes, wins[n, 0], half) & converges(sizes, wins[n, 1], half),
            proof=[
                for_any(
                    n,
                    use("events"),
                    use(fair_coin["symmetry"], x=0),
                    have(Eq(fewer + level + more, 1)),
                    have(Eq(wins[n, 0], (1 - tie[n]) / 2) & Eq(wins[n, 1], (1 - tie[n]) / 2)),
                    given=n >= 1,
                ),
                use("tie_limit"),
            ],
        ),
        "excess_risk": part(Eq(R[jhat], Min(R[0], R[1])), proof=use("risks")),
    },
)
