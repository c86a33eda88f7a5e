"""A function of independent variables is near its mean if no one of them can change it by much.

The variables are let in one at a time, while the others stay at any fixed values x.
"""

from derive import Theorem, chain, define, have, part, use
from theorems._differences import SETTING, bounded, first_few

mgf = part(
    "integrable(exp(lam*f(X))) and E(exp(lam*(f(X) - E(f(X))))) <= exp(lam**2*V/8)",
    proof=[
        use(bounded),
        use(first_few, name="all"),
        use("all", x="c"),
        have("E(exp(lam*f(X))) <= exp(lam*E(f(X)) + lam**2*V/8)"),
    ],
)
tail = part(
    "P(f(X) - E(f(X)) >= t) <= exp(-2*t**2/V)",
    given={"spread": "V > 0", "level": "t >= 0"},
    proof=[
        use(bounded, name="bounded"),
        define("rate", "4*t/V"),
        use("mgf", lam="rate", name="growth"),
        have("rate >= 0"),
        chain("P(f(X) - E(f(X)) >= t)")
        .le("exp(-rate*t)*E(exp(rate*(f(X) - E(f(X)))))", by="growth")
        .le("exp(-rate*t + rate**2*V/8)", by="growth")
        .eq("exp(-2*t**2/V)"),
    ],
)

mcdiarmid = Theorem("mcdiarmid", title="McDiarmid's inequality", **SETTING, claim={"mgf": mgf, "tail": tail})
