"""With a fixed positive gap, and deviations that vanish in probability, the best index is found in the limit."""

from sympy import And, Eq, Ne, Symbol, oo

from derive import (
    P,
    Theorem,
    converges,
    converges_in_probability,
    families,
    for_any,
    forall,
    have,
    indices,
    max_over,
    min_over,
    minimizes,
    on_event,
    random_families,
    random_sequences,
    use,
)
from theorems import gap_recovery
from theorems._setting import distance

M, n, Delta = Symbol("M", integer=True, positive=True), Symbol("n", integer=True), Symbol("Delta", real=True)
R, Rhat, deviation = families("R", M), random_families("Rhat", oo, M), random_sequences("deviation")
(j, jstar), jhat = indices("j jstar", M), random_sequences("jhat", below=M)
sizes = (n, 1, oo)
recovered, inaccurate = P(Eq(jhat[n], jstar)), P(abs(deviation[n]) > Delta / 4)

recovery_consistency = Theorem(
    "recovery_consistency",
    title="Recovery of the best index in the limit",
    define={deviation[n]: max_over(j, distance(Rhat[n, j], R[j]))},
    given={
        "rivals": M >= 2,
        "gap": Eq(Delta, min_over(j, R[j] - R[jstar], where=Ne(j, jstar))),
        "separation": Delta > 0,
        "selection": forall(sizes, minimizes(jhat[n], j, Rhat[n, j])),
        "accuracy": converges_in_probability(sizes, deviation[n], 0),
    },
    claim=converges(sizes, recovered, 1),
    proof=[
        for_any(
            n,
            on_event(deviation[n] <= Delta / 4, use(gap_recovery, {"Rhat[j]": Rhat[n, j]}, jhat=jhat[n])),
            have(And(1 - inaccurate <= recovered, recovered <= 1)),
            given=n >= 1,
        ),
        have(converges(sizes, inaccurate, 0), by="accuracy"),
    ],
)
