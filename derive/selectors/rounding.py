"""Tells a fault from the rounding of float64.

The grid keeps different scores far apart, but two scores that are exactly equal, such as 1/3 + 1/2 and 5/6, may
still round apart. That matters to a claim about ties, and it is not the selector's fault.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from derive.selectors.calling import Selector
from derive.selectors.space import TOLERANCE, Batch

_as_fractions = np.frompyfunc(Fraction, 1, 1)


def exact_answer(selector: Selector, case: Batch, jhat: int) -> int:
    """What the selector answers when it computes with fractions, if a nudge of a few ulps gets that answer too.

    Otherwise `jhat`: the selector cannot run on fractions, or it loses more than rounding does, as by underflow.
    """
    L, pen = (_as_fractions(values * selector.space.top) for values in (case.L, case.pen))
    (other,) = selector.results(case, L, pen, np.inf)
    if (
        not isinstance(other, int | np.integer)
        or other == jhat
        or not 0 <= min(other, jhat) <= max(other, jhat) < case.M
    ):
        return jhat
    nudge = TOLERANCE * ((np.arange(case.M) == jhat) * 1.0 - (np.arange(case.M) == other))
    nudged = replace(case[[0, 0]], L=np.clip(np.concatenate([case.L + nudge, case.L - nudge]), 0, 1))
    return int(other) if (selector.answer(nudged).chosen != jhat).any() else jhat
