"""A bounded variable is sub-Gaussian."""

from derive import Theorem, cases, chain, define, have, part, suppose, use

on_the_unit_interval = part(
    "E(exp(lam*(W - E(W)))) <= exp(lam**2/8)",
    given={"unit": "0 <= W <= 1"},
    proof=[
        define("q", "E(W)"),
        chain("E(exp(lam*(W - q)))")
        .le("E(exp(-lam*q)*(1 - W + W*exp(lam)))")  # exp is convex.
        .eq("exp(-lam*q)*(1 - q + q*exp(lam))")
        .le("exp(lam**2/8)"),  # The logarithm is flat at 0, and its second derivative is some r*(1 - r) <= 1/4.
    ],
)
on_any_interval = part(
    "E(exp(lam*(W - E(W)))) <= exp(lam**2*(b - a)**2/8)",
    given={"range": "a <= W <= b"},
    proof=cases(
        suppose("a >= b", have("W == a")),
        suppose("a < b", use("unit", W="(W - a)/(b - a)", lam="lam*(b - a)")),
    ),
)

hoeffding_lemma = Theorem(
    "hoeffding_lemma",
    title="Hoeffding's lemma",
    let={"W": "random"},
    claim={"unit": on_the_unit_interval, "interval": on_any_interval},
)
