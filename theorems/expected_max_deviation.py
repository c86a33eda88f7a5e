"""The mean of the largest deviation, through the moment generating function."""

from sympy import Symbol, log, sqrt

from derive import E, Theorem, for_any, part, use
from theorems import deviation_mgf, maximal_inequality
from theorems._setting import BOUNDED, DEVIATION, M, R, Rhat, Z, j, n

lam = Symbol("lam", real=True)

at_any_rate = part(
    E(Z) <= log(2 * M) / lam + lam / (8 * n),
    given={"rate": lam > 0},
    proof=[
        for_any(j, use(deviation_mgf)),
        for_any(j, use(deviation_mgf, lam=-lam)),
        use(maximal_inequality, {"D[j]": Rhat[j] - R[j]}, c=lam**2 / (8 * n)),
    ],
)
at_the_best_rate = part(E(Z) <= sqrt(log(2 * M) / (2 * n)), proof=use("any_rate", lam=sqrt(8 * n * log(2 * M))))

expected_max_deviation = Theorem(
    "expected_max_deviation",
    title="The expected largest deviation",
    define=DEVIATION,
    given=BOUNDED,
    claim={"any_rate": at_any_rate, "best_rate": at_the_best_rate},
)
