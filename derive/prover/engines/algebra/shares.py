"""Absorbing terms into a constant: a sum is below a bound if each term is below a share of it, and the shares fit."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derive.kernel import Fact
from derive.kernel import operators as o
from derive.kernel.nodes import Node, Poly
from derive.prover.core.simplex import follows

MAX_TERMS, MAX_TRIALS = 8, 48


def by_shares(goal: Node, prove: Callable[[Node], Fact | None]) -> Fact | None:
    """The least share of each term is found by bisection, at simple fractions."""
    if goal.op not in ("ge", "gt"):
        return None
    bound = Poly({monomial: c for monomial, c in goal.args[0].terms.items() if c > 0})
    terms = [Poly({monomial: c}) for monomial, c in goal.args[0].terms.items() if c < 0]
    if not 2 <= len(terms) <= MAX_TERMS or not (sign := prove(o.BUILD[goal.op](bound))):
        return None
    lows, highs, proofs = [Fraction(0)] * len(terms), [Fraction(1)] * len(terms), []
    for term in terms:
        if not (proof := prove(o.BUILD["ge"](bound + term))):
            return None
        proofs.append(proof)
    for _ in range(MAX_TRIALS):
        if sum(lows) >= 1:
            break
        if sum(highs) <= 1 and (fact := follows(goal, sign, *proofs)):
            return fact
        k = max(range(len(terms)), key=lambda k: highs[k] - lows[k])
        share = _simple_between(lows[k], highs[k])
        if proof := prove(o.BUILD["ge"](bound * share + terms[k])):
            highs[k], proofs[k] = share, proof
        else:
            lows[k] = share
    return None


def _simple_between(low: Fraction, high: Fraction) -> Fraction:
    middle, limit = (low + high) / 2, 2
    while abs((near := middle.limit_denominator(limit)) - middle) > (high - low) / 4:
        limit *= 2
    return near
