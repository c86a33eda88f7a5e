"""A bounded variable is sub-Gaussian."""

from sympy import And, Eq, exp, symbols

from derive import E, Theorem, cases, chain, define, have, part, random_variables, suppose, use

W = random_variables("W")
lam, a, b, q = symbols("lam a b q", real=True)
mgf = E(exp(lam * (W - E(W))))

on_the_unit_interval = part(
    mgf <= exp(lam**2 / 8),
    given={"unit": And(W >= 0, W <= 1)},
    proof=[
        define(q, E(W)),
        chain(E(exp(lam * (W - q))))
        .le(E(exp(-lam * q) * (1 - W + W * exp(lam))))  # exp is convex.
        .eq(exp(-lam * q) * (1 - q + q * exp(lam)))
        .le(exp(lam**2 / 8)),  # The logarithm is flat at 0, and its second derivative is some r*(1 - r) <= 1/4.
    ],
)
on_any_interval = part(
    mgf <= exp(lam**2 * (b - a) ** 2 / 8),
    given={"range": And(a <= W, W <= b)},
    proof=cases(
        suppose(a >= b, have(Eq(W, a))),
        suppose(a < b, use("unit", W=(W - a) / (b - a), lam=lam * (b - a))),
    ),
)

hoeffding_lemma = Theorem(
    "hoeffding_lemma",
    title="Hoeffding's lemma",
    claim={"unit": on_the_unit_interval, "interval": on_any_interval},
)
