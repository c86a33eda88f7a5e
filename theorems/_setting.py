"""The bounded setting: n independent observations, and M fixed candidates whose losses lie in [0, 1].

Row i of L holds the losses on observation i. Nothing is assumed about dependence between candidates.
"""

import sympy as sp

from derive import (
    E,
    families,
    forall,
    independent,
    indices,
    max_over,
    min_over,
    minimizes,
    random_families,
    random_indices,
    random_variables,
    sum_over,
)

n, M = sp.symbols("n M", integer=True, positive=True)
delta, B = sp.symbols("delta B", real=True)
i, (j, jstar), jhat = indices("i", n), indices("j jstar", M), random_indices("jhat", M)
L, R, Rhat = random_families("L", n, M), families("R", M), random_families("Rhat", M)
Z = random_variables("Z")


def distance(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """|a - b|, which SymPy's `abs` might turn into |b - a|."""
    return sp.Abs(a - b, evaluate=False)


excess = R[jhat] - R[jstar]

MEANS = {Rhat[j]: sum_over(i, L[i, j]) / n}
DEVIATION = {**MEANS, Z: max_over(j, distance(Rhat[j], R[j]))}

BOUNDED = {
    "independence": independent(L),
    "bounded": forall([i, j], sp.And(L[i, j] >= 0, L[i, j] <= 1)),
    "risk": forall([i, j], sp.Eq(E(L[i, j]), R[j])),
}
SELECTION = {"selection": minimizes(jhat, j, Rhat[j])}
ORACLE = {"oracle": sp.Eq(R[jstar], min_over(j, R[j]))}
EMPIRICAL = {**BOUNDED, **SELECTION, **ORACLE}
CONFIDENCE = {"confidence": sp.And(delta > 0, delta < 1)}

# Losses in [0, B], and the values that take a theorem about [0, 1] to them.
SCALED = {"scale": B > 0, **EMPIRICAL, "bounded": forall([i, j], sp.And(L[i, j] >= 0, L[i, j] <= B))}
RESCALING = {L[i, j]: L[i, j] / B, R[j]: R[j] / B}
