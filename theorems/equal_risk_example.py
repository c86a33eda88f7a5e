"""Two predictors that disagree everywhere can have the same risk, and the same empirical risk on every sample."""

from derive import Theorem, part, use

equal_risk_example = Theorem(
    "equal_risk_example",
    title="Different predictors with equal risks",
    let={"X": "random[n]", "Y": "random[n]", "jhat": "random index[2]"},
    define={
        "f(j, x)": "x if j == 0 else -x",
        "loss[i, j]": "(Y[i] - f(j, X[i]))**2",
        "R[j]": "E(loss[0, j])",
        "Rhat[j]": "sum(loss[i, j] for i in range(n))/n",
    },
    given={
        "inputs": "all((X[i] == 1 or X[i] == -1) and P(X[i] == 1) == 1/2 for i in range(n))",
        "labels": "all(Y[i] == 0 for i in range(n))",
    },
    claim={
        "risks": "R[0] == 1 and R[1] == 1",
        "empirical_risks": "Rhat[0] == 1 and Rhat[1] == 1",
        "disagreement": "all(f(0, X[i]) != f(1, X[i]) for i in range(n))",
        "selection": part(
            "jhat == 0 and R[jhat] == min(R[0], R[1])",
            given={"ties_to_first": "jhat == (1 if Rhat[1] < Rhat[0] else 0)"},
            proof=[use("risks"), use("empirical_risks")],
        ),
    },
)
