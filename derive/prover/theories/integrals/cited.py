"""The two facts about pi that the prover cites. The kernel knows pi only by its enclosures."""

from functools import cache

from derive.kernel import Fact, cite
from derive.terms import parse_statement


@cache
def gaussian_integral() -> Fact:
    claim = "integral(exp(-t**2/2) for t in interval(-oo, oo)) == sqrt(2*pi)"
    return cite(parse_statement(claim), "gaussian_integral", f"standard: {claim}").fact


@cache
def inverse_squares() -> Fact:
    claim = "sum(1/k**2 for k in count(1)) == pi**2/6"
    return cite(parse_statement(claim), "basel_sum", f"standard: {claim}").fact
