"""A nonnegative variable exceeds a fraction of its mean with a probability that its second moment controls."""

from derive import Theorem, chain, define, have, use

cauchy_schwarz = Theorem(
    "cauchy_schwarz",
    title="The Cauchy-Schwarz inequality",
    let={"X": "random", "Y": "random"},
    claim="E(X*Y)**2 <= E(X**2)*E(Y**2)",
)

paley_zygmund = Theorem(
    "paley_zygmund",
    title="The Paley-Zygmund inequality",
    let={"Z": "random"},
    given={"sign": "Z >= 0", "fraction": "0 <= theta <= 1"},
    claim="(1 - theta)**2*E(Z)**2 <= E(Z**2)*P(Z > theta*E(Z))",
    proof=[
        define("large", "Z > theta*E(Z)"),
        have("tail", "0 <= (1 - theta)*E(Z) <= E(Z*large)"),
        chain("((1 - theta)*E(Z))**2")
        .le("E(Z*large)**2", by="tail")
        .le("E(Z**2)*P(large)", by=use(cauchy_schwarz, X="Z", Y="large")),
    ],
)
