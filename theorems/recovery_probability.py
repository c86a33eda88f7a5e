"""Under a gap, the chance of choosing a wrong index falls exponentially with the sample size."""

from sympy import Eq, Ne, Symbol, exp

from derive import P, Theorem, chain, min_over, on_event, use
from theorems import gap_recovery, uniform_deviation
from theorems._setting import BOUNDED, DEVIATION, SELECTION, M, R, Z, j, jhat, jstar, n

Delta = Symbol("Delta", real=True)

recovery_probability = Theorem(
    "recovery_probability",
    title="The probability of a wrong index",
    define=DEVIATION,
    given={
        **BOUNDED,
        **SELECTION,
        "rivals": M >= 2,
        "gap": Eq(Delta, min_over(j, R[j] - R[jstar], where=Ne(j, jstar))),
        "unique": Delta > 0,
    },
    claim=P(Ne(jhat, jstar)) <= 2 * M * exp(-n * Delta**2 / 2),
    proof=[
        on_event(Z < Delta / 2, use(gap_recovery)),
        chain(P(Ne(jhat, jstar)))
        .le(P(Z >= Delta / 2))
        .le(2 * M * exp(-n * Delta**2 / 2), by=use(uniform_deviation, t=Delta / 2)),
    ],
)
