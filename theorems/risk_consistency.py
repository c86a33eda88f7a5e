"""If the largest deviation vanishes in probability, and a best candidate's penalty vanishes, so does the excess risk.

The candidates, their number M[n], their risks and their penalties may all change with the sample size n.
"""

from sympy import And, Symbol, oo

from derive import (
    Theorem,
    converges,
    converges_in_probability,
    families,
    for_any,
    forall,
    have,
    max_over,
    random_families,
    random_sequences,
    sequences,
    use,
)
from theorems import penalized_bound
from theorems._setting import distance

n, j = Symbol("n", integer=True), Symbol("j", integer=True)
M, jstar = sequences("M jstar", integer=True)
jhat = random_sequences("jhat", integer=True)
R, pen = families("R pen", oo, oo)
Rhat, score = random_families("Rhat score", oo, oo)
deviation, excess = random_sequences("deviation excess")
sizes, candidates = (n, 1, oo), (j, 0, M[n] - 1)

risk_consistency = Theorem(
    "risk_consistency",
    title="Risk consistency of penalized selection",
    define={
        deviation[n]: max_over(candidates, distance(Rhat[n, j], R[n, j])),
        score[n, j]: Rhat[n, j] + pen[n, j],
        excess[n]: R[n, jhat[n]] - R[n, jstar[n]],
    },
    given={
        "indices": forall(sizes, And(jhat[n] >= 0, jhat[n] < M[n], jstar[n] >= 0, jstar[n] < M[n])),
        "selection": forall([sizes, candidates], score[n, jhat[n]] <= score[n, j]),
        "oracle": forall([sizes, candidates], R[n, jstar[n]] <= R[n, j]),
        "penalty": forall([sizes, candidates], pen[n, j] >= 0),
        "accuracy": converges_in_probability(sizes, deviation[n], 0),
        "light": converges(sizes, pen[n, jstar[n]], 0),
    },
    claim=converges_in_probability(sizes, excess[n], 0),
    proof=for_any(
        n,
        use(
            penalized_bound,
            {"R[j]": R[n, j], "Rhat[j]": Rhat[n, j], "pen[j]": pen[n, j]},
            M=M[n],
            jhat=jhat[n],
            jstar=jstar[n],
            delta=deviation[n],
        ),
        have(And(excess[n] >= 0, excess[n] <= 2 * deviation[n] + pen[n, jstar[n]])),
        given=n >= 1,
    ),
)
