"""K-fold cross-validation selects nearly as well as one fold of hold-out would, in expectation.

Z[k] is fold k, and S[k] is what the candidates are fitted on for it: any data that is independent of that fold, such as
the other folds. loss(j, s, z) is the loss at z of candidate j, fitted on s, and risk(j, s) is its mean.
"""

from derive import Theorem, chain, define, for_any, have, use
from theorems import expected_max_deviation

FOLDS, MODELS = "for k in range(K)", "for j in range(M) for s in reals"
LOSSES = {"loss": "real[M,reals,reals]", "risk": "real[M,reals]"}
BOUNDED = f"all(0 <= loss(j, s, z) <= 1 {MODELS} for z in reals)"

one_fold = Theorem(
    "one_fold",
    title="The mean deviation on one fold",
    let={"S": "random", "Z": "random[m]", **LOSSES},
    define={"D": "max(abs(sum(loss(j, S, Z[i]) for i in range(m))/m - risk(j, S)) for j in range(M))"},
    given=[
        "independent(Z[i] for i in range(m))",
        "independent(S, (Z[i] for i in range(m)))",
        BOUNDED,
        f"all(E(loss(j, s, Z[i])) == risk(j, s) {MODELS} for i in range(m))",
    ],
    claim="integrable(D) and E(D) <= sqrt(log(2*M)/(2*m))",
    proof=[
        for_any(["j: index[M]", "s"], have("0 <= E(loss(j, s, Z[0])) <= 1"), have("0 <= risk(j, s) <= 1")),
        have("integrable(D)"),
        use(expected_max_deviation["best_rate"], {"L[i, j]": "loss(j, S, Z[i])", "R[j]": "risk(j, S)"}, n="m"),
    ],
)

cross_validation_oracle = Theorem(
    "cross_validation_oracle",
    title="The oracle bound for cross-validation",
    let={"S": "random[K]", "Z": "random[K,m]", **LOSSES, "jhat": "random index[M]", "jstar": "random index[M]"},
    define={
        "score[k, j]": "sum(loss(j, S[k], Z[k, i]) for i in range(m))/m",
        "CV[j]": f"sum(score[k, j] {FOLDS})/K",
        "R[j]": f"sum(risk(j, S[k]) {FOLDS})/K",
    },
    given={
        "independence": f"all(independent(Z[k, i] for i in range(m)) {FOLDS})",
        "held_out": f"all(independent(S[k], (Z[k, i] for i in range(m))) {FOLDS})",
        "bounded": BOUNDED,
        "risks": f"all(E(loss(j, s, Z[k, i])) == risk(j, s) {MODELS} {FOLDS} for i in range(m))",
        "selection": "all(CV[jhat] <= CV[j] for j in range(M))",
    },
    claim="E(R[jhat] - R[jstar]) <= sqrt(2*log(2*M)/m)",
    proof=[
        define("D[k]", "max(abs(score[k, j] - risk(j, S[k])) for j in range(M))"),
        for_any("k: index[K]", use(one_fold, {"Z[i]": "Z[k, i]"}, S="S[k]")),
        for_any(
            "j: index[M]",
            have(f"all(abs(score[k, j] - risk(j, S[k])) <= D[k] {FOLDS})"),
            have(f"CV[j] - R[j] <= sum(D[k] {FOLDS})/K and R[j] - CV[j] <= sum(D[k] {FOLDS})/K"),
        ),
        have("pointwise", f"R[jhat] - R[jstar] <= 2*sum(D[k] {FOLDS})/K"),
        have(f"integrable(sum(D[k] {FOLDS}))"),
        chain("E(R[jhat] - R[jstar])")
        .le(f"2*E(sum(D[k] {FOLDS}))/K", by="pointwise")
        .eq(f"2*sum(E(D[k]) {FOLDS})/K")
        .le("sqrt(2*log(2*M)/m)"),
    ],
)
