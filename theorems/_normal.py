"""The normal law's first facts, from its density, and the one fact on it that is cited."""

from derive import Theorem, chain, cited, for_any, have

DENSITY = "exp(-t**2/2)/sqrt(2*pi)"

normal_law = Theorem(
    "normal_law",
    title="Mean, variance, symmetry and density bound of the standard normal law",
    let={"Z": "random"},
    given={"normal": "standard_normal(Z)"},
    claim="integrable(Z) and integrable(Z**2) and E(Z) == 0 and Var(Z) == 1 "
    "and all(P(Z >= x) == P(Z <= -x) and P(0 <= Z <= x) <= x/sqrt(2*pi) for x in reals if x >= 0)",
    proof=[
        have("integrable(Z) and integrable(Z**2)"),
        have("E(Z) == 0"),
        have("E(Z**2) == 1"),
        for_any(
            "x",
            chain("P(Z >= x)").eq(f"integral({DENSITY} for t in interval(x, oo))").eq("P(Z <= -x)"),
            chain("P(0 <= Z <= x)").eq(f"integral({DENSITY} for t in interval(0, x))").le("x/sqrt(2*pi)"),
            have("P(Z >= x) == P(Z <= -x) and P(0 <= Z <= x) <= x/sqrt(2*pi)"),
            given="x >= 0",
        ),
    ],
)

normal_mean = cited(
    "normal_mean",
    "standard: a sum of independent normal variables is normal, and their means and variances add",
    title="The scaled mean of independent standard normal variables is standard normal",
    let={"Y": "random[naturals]", "n": "int"},
    given={
        "independence": "independent(Y)",
        "normal": "all(standard_normal(Y[i]) for i in naturals)",
        "size": "n >= 1",
    },
    claim="standard_normal(sqrt(n)*(sum(Y[i] for i in range(n))/n))",
)
