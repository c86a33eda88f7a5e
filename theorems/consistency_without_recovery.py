"""Risk consistency does not imply recovery, even when the best index is unique at every sample size.

The witness is the shrinking gap: standard normal observations, and the predictors 0 and 1/n.
That an independent sequence with this law exists is a standard fact, which is neither proved nor cited here.
"""

from sympy import S

from derive import P, Theorem, converges, converges_in_probability, for_any, have, part, use
from theorems import shrinking_gap_example as example
from theorems._shrinking_gap import PREDICTORS, SHRINKING_GAP, R, excess, jhat, n, sizes

consistency_without_recovery = Theorem(
    "consistency_without_recovery",
    title="Risk consistency does not imply recovery",
    define=PREDICTORS,
    given=SHRINKING_GAP,
    claim={
        "unique_best": part(R[n, 0] < R[n, 1], n >= 1, use(example["risks"])),
        "consistency": part(
            converges_in_probability(sizes, excess, 0), proof=for_any(n, use(example["excess_risk"]), given=n >= 1)
        ),
        "no_recovery": part(
            ~converges_in_probability(sizes, jhat[n], 0),
            proof=[use(example["error_limit"]), have(~converges(sizes, P(abs(jhat[n]) > S.Half), 0), by=[])],
        ),
    },
)
