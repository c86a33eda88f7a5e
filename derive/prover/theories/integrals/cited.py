"""The one fact that the prover cites."""

from functools import cache

from derive.kernel import Fact, cite
from derive.terms import parse_statement


@cache
def inverse_squares() -> Fact:
    claim = "sum(1/k**2 for k in count(1)) == pi**2/6"
    return cite(parse_statement(claim), "basel_sum", f"standard: {claim}").fact
