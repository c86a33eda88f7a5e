"""Bounded losses alone give no rate C log(M)/n: for every n, two candidates have expected excess risk c/sqrt(n).

Candidate 0 always loses 1/2. Candidate 1 loses 1/2 + ε ± 1/4, by the toss of a fair coin, where ε = 1/(8 sqrt(n)).
That a sequence of independent fair coins exists is a standard fact, which is neither proved nor cited here.
"""

from sympy import And, Eq, Min, Rational, Symbol, log, oo, sqrt

from derive import (
    E,
    P,
    Theorem,
    cases,
    chain,
    exists,
    families,
    for_any,
    forall,
    have,
    independent,
    indicator,
    indices,
    obtain,
    on_event,
    part,
    random_families,
    random_sequences,
    sequences,
    sum_over,
    use,
)
from theorems import fair_coin
from theorems._coins import HEADS, TOSSES, S, Y, half, i, n, sample, sizes

C, j, jhat = Symbol("C", real=True), indices("j", 2), random_sequences("jhat", below=2)
epsilon, excess = sequences("epsilon"), random_sequences("excess")
L, R, Rhat = random_families("L", oo, oo, 2), families("R", oo, 2), random_families("Rhat", oo, 2)
wrong, least = Eq(jhat[n], 1), 3 / (256 * sqrt(n))
bounded = And(L[n, i, j] >= 0, L[n, i, j] <= 1, Eq(E(L[n, i, j]), R[n, j]))

bounded_setting = part(
    forall([sample, j], bounded) & independent(L[n, i, 1], over=sample),
    n >= 1,
    [
        have(And(epsilon[n] > 0, epsilon[n] <= Rational(1, 8))),
        for_any(
            "i: index[n]",
            chain(E(Y[i])).eq(P(Eq(Y[i], 1)), by="values").eq(half, by="fairness"),
            have(bounded.subs(j, 1)),
        ),
    ],
)
lower_bound = part(
    E(excess[n]) >= least,
    n >= 1,
    [
        use(fair_coin["anticoncentration"]),
        have(Eq(Rhat[n, 1] - Rhat[n, 0], (sqrt(n) / 2 - (2 * S[n] - n)) / (4 * n))),
        use("selection", n=n, j=1),
        on_event(2 * S[n] - n > sqrt(n) / 2, have(Rhat[n, 1] < Rhat[n, 0]), cases(Eq(jhat[n], 0), wrong, claim=wrong)),
        have(Eq(excess[n], epsilon[n] * indicator(wrong))),
        have(P(wrong) >= Rational(3, 32)),
        chain(E(excess[n])).eq(epsilon[n] * P(wrong)).ge(least),
    ],
)
no_fast_rate = part(
    exists(sizes, E(excess[n]) > C * log(2) / n),
    proof=[obtain(n, And(n >= 1, least > C * log(2) / n)), use("lower_bound")],
)

no_fast_rate_from_boundedness = Theorem(
    "no_fast_rate_from_boundedness",
    title="Boundedness alone gives no fast rate",
    define={
        **HEADS,
        epsilon[n]: 1 / (8 * sqrt(n)),
        L[n, i, j]: half + j * (epsilon[n] - (2 * Y[i] - 1) / 4),
        Rhat[n, j]: sum_over(sample, L[n, i, j]) / n,
        excess[n]: R[n, jhat[n]] - Min(R[n, 0], R[n, 1]),
    },
    given={
        **TOSSES,
        "risk": forall([sizes, j], Eq(R[n, j], half + j * epsilon[n])),
        "selection": forall([sizes, j], Rhat[n, jhat[n]] <= Rhat[n, j]),
    },
    claim={"bounded_setting": bounded_setting, "lower_bound": lower_bound, "no_fast_rate": no_fast_rate},
)
