"""Just to the right of 0, the standard normal tail is close to 1/2."""

from derive import Theorem, chain, have, use
from theorems._normal import normal_law

normal_tail = Theorem(
    "normal_tail",
    title="The standard normal tail near 0",
    let={"Z": "random"},
    given={"normal": "standard_normal(Z)", "sign": "x >= 0"},
    claim="1/2 - x/sqrt(2*pi) <= P(Z > x) <= 1/2",
    proof=[
        use(normal_law, name="law"),
        use("law", x=0, name="centre"),
        have("half", "P(Z >= 0) == 1/2", by="centre"),
        chain("P(Z > x)").eq("P(Z >= 0) - P(0 <= Z <= x)").eq("1/2 - P(0 <= Z <= x)", by="half"),
        use("law", x="x"),
    ],
)
