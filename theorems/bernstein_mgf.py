"""The moment generating function of a centred variable that is bounded above, in terms of its variance."""

from derive import Theorem, chain, define, have

bernstein_mgf = Theorem(
    "bernstein_mgf",
    title="Bernstein's bound on the moment generating function",
    let={"X": "random"},
    given={
        "centred": "E(X) == 0",
        "bounded": "X <= b",
        "variance": "E(X**2) <= v",
        "rate": "b >= 0 and lam >= 0 and lam*b < 3",
    },
    claim="E(exp(lam*X)) <= exp(lam**2*v/(2*(1 - lam*b/3)))",
    proof=[
        define("c", "lam**2/(2*(1 - lam*b/3))"),
        have("lam*X <= lam*b"),
        have("exp(lam*X) <= 1 + lam*X + c*X**2"),
        chain("E(exp(lam*X))").le("1 + c*E(X**2)").le("1 + c*v").le("exp(c*v)"),
    ],
)
