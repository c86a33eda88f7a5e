"""Risk consistency does not imply recovery, even when the best index is unique at every sample size.

The witness is the shrinking gap: standard normal observations, and the predictors 0 and 1/n.
That an independent sequence with this law exists is a standard fact, which is neither proved nor cited here.
"""

from derive import Theorem, for_any, have, part, use
from theorems import shrinking_gap_example as example
from theorems._normal import SHRINKING_GAP

consistency_without_recovery = Theorem(
    "consistency_without_recovery",
    title="Risk consistency does not imply recovery",
    **SHRINKING_GAP,
    claim={
        "unique_best": part("R[n, 0] < R[n, 1]", "n >= 1", use(example["risks"])),
        "consistency": part(
            "converges_in_probability((R[n, jhat[n]] - R[n, 0] for n in count(1)), 0)",
            proof=for_any("n", use(example["excess_risk"]), given="n >= 1"),
        ),
        "no_recovery": part(
            "not converges_in_probability((jhat[n] for n in count(1)), 0)",
            proof=[
                use(example["error_limit"]),
                have("not converges((P(abs(jhat[n]) > 1/2) for n in count(1)), 0)", by=[]),
            ],
        ),
    },
)
