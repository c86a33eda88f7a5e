"""The few general facts that derivations rest on. Each is checked on first use.

Their hypotheses are only signs and identities, which the prover settles without search however large the terms are.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from derive.proofs import Theorem, cases, chain, have, suppose, use
from derive.terms import Term

_TITLES = {
    "scaling": "the invariance of order under scaling",
    "squaring": "the monotonicity of the square",
    "reciprocals": "the monotonicity of the reciprocal",
    "logarithms": "the monotonicity of the logarithm",
    "powers": "the monotonicity of powers",
}


def _keeps_order(name: str, *given: str, proof: Any = ()) -> Theorem:
    """u and v are in the same order as a and b."""
    claim = "(a > b or u <= v) and (u > v or a <= b) and (a < b or u >= v) and (u < v or a >= b)"
    return Theorem(name, title=_TITLES[name], given=given, claim=claim, proof=proof)


def _in_each_order(less: str, greater: str) -> Any:
    return cases(suppose("a < b", have(less)), suppose("a > b", have(greater)), suppose("a == b", have("u == v")))


scaling = _keeps_order("scaling", "k > 0", "u - v == k*(a - b)", proof=_in_each_order("k*(b - a) > 0", "k*(a - b) > 0"))
squaring = _keeps_order(
    "squaring", "a >= 0", "b >= 0", "u == a**2", "v == b**2", proof=_in_each_order("a**2 < b**2", "a**2 > b**2")
)
reciprocals = _keeps_order(
    "reciprocals", "a > 0", "b > 0", "u == 1/b", "v == 1/a", proof=_in_each_order("1/b < 1/a", "1/b > 1/a")
)
logarithms = _keeps_order(
    "logarithms", "a > 0", "b > 0", "u == log(a)", "v == log(b)",
    proof=_in_each_order("log(a) < log(b)", "log(a) > log(b)"),
)  # fmt: skip
powers = _keeps_order(
    "powers", "a >= 0", "b >= 0", "p > 0", "u == a**p", "v == b**p", proof=_in_each_order("a**p < b**p", "a**p > b**p")
)


@cache
def odd_powers(k: int) -> Theorem:
    in_order = _in_each_order(f"a**{k} < b**{k}", f"a**{k} > b**{k}")
    return _keeps_order("powers", f"u == a**{k}", f"v == b**{k}", proof=in_order)


@cache
def one_way(lemma: Theorem, premise: Term, claim: Term) -> Theorem:
    """One direction of a lemma above, which needs no case split where it is used."""
    return Theorem(
        lemma.name, title=lemma.title, given=[*lemma.written.given.values(), premise], claim=claim, proof=use(lemma)
    )


equal_logs = Theorem(
    "equal_logs", title="the injectivity of the logarithm", given=["a > 0", "b > 0", "log(a) == log(b)"], claim="a == b"
)
log_tangent = Theorem(
    "log_tangent",
    title="the concavity of the logarithm",
    given=["x > 0", "s > 0", "u == log(s) + x/s - 1"],
    claim="log(x) <= u",
    proof=have("log(x/s) <= x/s - 1"),
)
# c*x**p is convex in log(x). This is its tangent at s, where it is u.
power_tangent = Theorem(
    "power_tangent",
    title="the convexity of the exponential",
    given=["x > 0", "s > 0", "c >= 0", "u == c*s**p"],
    claim="c*x**p >= u*(1 + p*(log(x) - log(s)))",
    proof=[
        have("exp(p*(log(x) - log(s))) >= 1 + p*(log(x) - log(s))"),
        have("c*s**p >= 0"),
        have("c*s**p*(exp(p*(log(x) - log(s))) - 1 - p*(log(x) - log(s))) >= 0"),
    ],
)
_BALANCED = ["s > 0", "a >= 0", "b >= 0", "a*s**p == q*w", "b*s**(-q) == p*w"]
two_powers = Theorem(
    "two_powers",
    title="the inequality of weighted arithmetic and geometric means",
    given=["x > 0", *_BALANCED],
    claim="a*x**p + b*x**(-q) >= (p + q)*w",
    proof=[use(power_tangent, c="a", u="q*w"), use(power_tangent, c="b", p="-q", u="p*w")],
)
balanced_powers = Theorem("balanced_powers", given=_BALANCED, claim="a*s**p + b*s**(-q) == (p + q)*w")
completed_square = Theorem(
    "completed_square",
    title="the nonnegativity of squares",
    given=["d > 0", "q >= 0", "(f - m)*d == q*w**2"],
    claim="f >= m",
    proof=chain("(f - m)*d").eq("q*w**2").ge(0),
)
vanishing_square = Theorem("vanishing_square", given=["d > 0", "w == 0", "(f - m)*d == q*w**2"], claim="f == m")
