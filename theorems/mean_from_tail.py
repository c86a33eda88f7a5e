"""A sub-Gaussian bound on the tail of a nonnegative variable bounds its mean, which is then finite."""

from derive import Theorem, chain, have

mean_from_tail = Theorem(
    "mean_from_tail",
    title="From a tail bound to the mean",
    let={"X": "random"},
    given={
        "sign": "X >= 0",
        "tail": "all(P(X > t) <= C*exp(-t**2/(2*sigma**2)) for t in reals if t > 0)",
        "constants": "C >= 1 and sigma > 0",
    },
    claim="integrable(X) and E(X) <= sigma*(sqrt(2*log(C)) + sqrt(pi/2))",
    proof=[
        have("integrable(P(X > t) for t in interval(0, oo))"),
        have("integrable(X)"),
        chain("E(X)")
        .eq("integral(P(X > t) for t in interval(0, oo))")
        .le("integral(min(1, C*exp(-t**2/(2*sigma**2))) for t in interval(0, oo))")
        .le("sigma*(sqrt(2*log(C)) + sqrt(pi/2))"),
    ],
)
