"""Standard normal observations, and the choice between the constant predictors 0 and 1/n. Ties go to 0."""

from sympy import Eq, Piecewise, oo, symbols

from derive import (
    E,
    families,
    forall,
    independent,
    indicator,
    indices,
    random_families,
    random_sequences,
    standard_normal,
    sum_over,
)

(n, i), j = symbols("n i", integer=True), indices("j", 2)
Y, Ybar = random_sequences("Y Ybar")
f, R = families("f R", oo, 2)
Rhat, jhat = random_families("Rhat", oo, 2), random_sequences("jhat", below=2)
sizes, sample = (n, 1, oo), (i, 0, n - 1)

excess = R[n, jhat[n]] - R[n, 0]

PREDICTORS = {
    Ybar[n]: sum_over(sample, Y[i]) / n,
    f[n, j]: Piecewise((0, Eq(j, 0)), (1 / n, True)),
    Rhat[n, j]: sum_over(sample, (Y[i] - f[n, j]) ** 2) / n,
}
SHRINKING_GAP = {
    "independence": independent(Y),
    "normal": forall((i, 0, oo), standard_normal(Y[i])),
    "risk": forall([sizes, j], Eq(R[n, j], E((Y[0] - f[n, j]) ** 2))),
    "selection": forall(sizes, Eq(jhat[n], indicator(Rhat[n, 1] < Rhat[n, 0]))),
}
