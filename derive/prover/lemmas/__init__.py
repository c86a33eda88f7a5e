"""General results that the prover applies by itself.

The lemmas stand in one order, and a proof may use only those before it. The kernel checks each on its first use.
"""

from derive.prover.lemmas import aggregates, arithmetic, counting, limits, moments, probability, series, sums
from derive.prover.lemmas.script import Lemma

LEMMAS: dict[str, Lemma] = {
    **arithmetic.LEMMAS,
    **sums.LEMMAS,
    **aggregates.LEMMAS,
    **probability.LEMMAS,
    **moments.LEMMAS,
    **series.LEMMAS,
    **counting.LEMMAS,
    **limits.LEMMAS,
}
