"""The penalized bound when each model is a class of predictors, from which one is fitted to the data.

Model j holds a predictor for each parameter w in an abstract class W, with risk R(j, w). Any M nonempty classes can
be written so, whether or not they overlap.
"""

import sympy as sp

from derive import Theorem, chain, families, for_any, forall, indices, inf_over, min_over, minimizes, part, sets, use
from theorems import penalized_bound
from theorems._setting import distance

M = sp.Symbol("M", integer=True, positive=True)
delta, w = sp.symbols("delta w", real=True)
W = sets("W")
R, Rhat = families("R Rhat", M, sp.Reals)
what, pen, fitted, training = families("what pen fitted training", M)
j, jhat, jstar = indices("j jhat jstar", M)

among_fitted = part(
    fitted[jhat] - min_over(j, fitted[j]) <= 2 * delta + pen[jstar],
    given={"oracle": sp.Eq(fitted[jstar], min_over(j, fitted[j]))},
    proof=use(penalized_bound, R=fitted, Rhat=training),
)
among_classes = part(
    fitted[jhat] - inf_over((w, W), R[jstar, w]) <= 2 * delta + pen[jstar],
    given={"fit": forall([j, (w, W)], training[j] <= Rhat[j, w])},
    proof=for_any(
        w,
        chain(fitted[jhat])
        .le(training[jhat] + delta, by=["accuracy", "membership"])
        .le(training[jstar] + pen[jstar] + delta, by=["selection", "penalty"])
        .le(Rhat[jstar, w] + pen[jstar] + delta, by="fit")
        .le(R[jstar, w] + pen[jstar] + 2 * delta, by="accuracy"),
        given=W.contains(w),
    ),
)

penalized_bound_fitted = Theorem(
    "penalized_bound_fitted",
    title="Excess risk of penalized selection among fitted predictors",
    notation={"what": r"\hat w"},
    define={fitted[j]: R[j, what[j]], training[j]: Rhat[j, what[j]]},
    given={
        "membership": forall(j, W.contains(what[j])),
        "accuracy": forall([j, (w, W)], distance(Rhat[j, w], R[j, w]) <= delta),
        "selection": minimizes(jhat, j, training[j] + pen[j]),
        "penalty": forall(j, pen[j] >= 0),
    },
    claim={"among_fitted": among_fitted, "among_classes": among_classes},
)
