"""Two predictors that disagree everywhere can have the same risk, and the same empirical risk on every sample."""

from sympy import Eq, Function, Min, Ne, Piecewise, S, Symbol, symbols

from derive import (
    E,
    P,
    Theorem,
    families,
    forall,
    indicator,
    indices,
    part,
    random_families,
    random_indices,
    sum_over,
    use,
)

n = Symbol("n", integer=True, positive=True)
i, j, jhat = indices("i", n), indices("j", 2), random_indices("jhat", 2)
X, Y = random_families("X Y", n)
f, (k, x) = Function("f"), symbols("k x", real=True)
loss, R, Rhat = random_families("loss", n, 2), families("R", 2), random_families("Rhat", 2)

equal_risk_example = Theorem(
    "equal_risk_example",
    title="Different predictors with equal risks",
    define={
        f(k, x): Piecewise((x, Eq(k, 0)), (-x, True)),
        loss[i, j]: (Y[i] - f(j, X[i])) ** 2,
        R[j]: E(loss[0, j]),
        Rhat[j]: sum_over(i, loss[i, j]) / n,
    },
    given={
        "inputs": forall(i, (Eq(X[i], 1) | Eq(X[i], -1)) & Eq(P(Eq(X[i], 1)), S.Half)),
        "labels": forall(i, Eq(Y[i], 0)),
    },
    claim={
        "risks": Eq(R[0], 1) & Eq(R[1], 1),
        "empirical_risks": Eq(Rhat[0], 1) & Eq(Rhat[1], 1),
        "disagreement": forall(i, Ne(f(0, X[i]), f(1, X[i]))),
        "selection": part(
            Eq(jhat, 0) & Eq(R[jhat], Min(R[0], R[1])),
            given={"ties_to_first": Eq(jhat, indicator(Rhat[1] < Rhat[0]))},
            proof=[use("risks"), use("empirical_risks")],
        ),
    },
)
