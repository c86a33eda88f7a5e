"""The penalized bound when each model is a class of predictors, from which one is fitted to the data.

Model j holds a predictor for each parameter w in an abstract class W, with risk R(j, w). Any M nonempty classes can
be written so, whether or not they overlap.
"""

from derive import Theorem, chain, for_any, part, use
from theorems import penalized_bound

penalized_bound_fitted = Theorem(
    "penalized_bound_fitted",
    title="Excess risk of penalized selection among fitted predictors",
    let={"W": "set", "R": "real[M,reals]", "Rhat": "real[M,reals]", "what": "real[M]", "pen": "real[M]"}
    | {"jhat": "index[M]", "jstar": "index[M]"},
    notation={"what": r"\hat w"},
    define={"fitted[j]": "R(j, what[j])", "training[j]": "Rhat(j, what[j])"},
    given={
        "membership": "all(what[j] in W for j in range(M))",
        "accuracy": "all(abs(Rhat(j, w) - R(j, w)) <= delta for j in range(M) for w in W)",
        "selection": "all(training[jhat] + pen[jhat] <= training[j] + pen[j] for j in range(M))",
        "penalty": "all(pen[j] >= 0 for j in range(M))",
    },
    claim={
        "among_fitted": part(
            "fitted[jhat] - min(fitted[j] for j in range(M)) <= 2*delta + pen[jstar]",
            given={"oracle": "fitted[jstar] == min(fitted[j] for j in range(M))"},
            proof=use(penalized_bound, R="fitted", Rhat="training"),
        ),
        "among_classes": part(
            "fitted[jhat] - inf(R(jstar, w) for w in W) <= 2*delta + pen[jstar]",
            given={"fit": "all(training[j] <= Rhat(j, w) for j in range(M) for w in W)"},
            proof=for_any(
                "w",
                chain("fitted[jhat]")
                .le("training[jhat] + delta", by=["accuracy", "membership"])
                .le("training[jstar] + pen[jstar] + delta", by=["selection", "penalty"])
                .le("Rhat(jstar, w) + pen[jstar] + delta", by="fit")
                .le("R(jstar, w) + pen[jstar] + 2*delta", by="accuracy"),
                given="w in W",
            ),
        ),
    },
)
