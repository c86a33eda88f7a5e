"""Hoeffding's bound for one candidate can fail at the selected index, which depends on the sample.

Every loss is the toss of a fair coin, so every risk is 1/2. Among 2**n candidates, one probably has no loss.
n*M independent fair coins meet both `observations` and `candidates`. That they exist is neither proved nor cited here.
"""

from sympy import And, Eq, S, exp

from derive import (
    E,
    P,
    Theorem,
    chain,
    exists,
    for_any,
    forall,
    have,
    independent,
    indices,
    on_event,
    prod_over,
    random_families,
    sum_over,
)
from theorems._setting import BOUNDED, SELECTION, L, M, R, Rhat, distance, i, j, jhat, n

k, total, half = indices("k", n), random_families("total", M), S.Half
flawless, far = forall(i, L[i, j] <= 0), distance(Rhat[jhat], R[jhat]) >= half

selected_index_is_not_fixed = Theorem(
    "selected_index_is_not_fixed",
    title="The selected index is not a fixed index",
    define={total[j]: sum_over(i, L[i, j]), Rhat[j]: total[j] / n},
    given={
        "observations": independent(L),
        "candidates": independent(total[j], over=j),
        "values": forall([i, j], Eq(L[i, j], 0) | Eq(L[i, j], 1)),
        "risk": BOUNDED["risk"],
        "fairness": forall(j, Eq(R[j], half)),
        **SELECTION,
        "sizes": And(n >= 3, M >= 2**n),
    },
    claim=P(far) > 2 * exp(-2 * n * half**2),
    proof=[
        for_any(
            j,
            for_any(
                i, chain(P(L[i, j] <= 0)).eq(1 - E(L[i, j]), by="values").eq(half, by=["risk", "fairness"]), name="fair"
            ),
            on_event(flawless, have(total[j] <= 0, by=[])),
            on_event(total[j] <= 0, for_any(k, chain(L[k, j]).le(total[j], by="values").le(0))),
            chain(P(total[j] <= 0))
            .eq(P(flawless), by=[])
            .eq(prod_over(i, P(L[i, j] <= 0)), by="observations")
            .eq(1 / 2**n, by="fair"),
            name="flawless",
        ),
        on_event(
            exists(j, total[j] <= 0), have(Rhat[jhat] <= 0, by="selection"), have(far, by="fairness"), name="lucky"
        ),
        chain(P(far))
        .ge(1 - P(forall(j, total[j] > 0)), by="lucky")
        .eq(1 - prod_over(j, P(total[j] > 0)), by="candidates")
        .eq(1 - (1 - 1 / 2**n) ** M, by="flawless")
        .ge(1 - exp(-M / 2**n), by="sizes")
        .ge(1 - exp(-1), by="sizes")
        .gt(2 * exp(-3 * half))
        .ge(2 * exp(-2 * n * half**2)),
    ],
)
