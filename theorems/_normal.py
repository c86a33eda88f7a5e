"""Two facts on the normal law, which are cited."""

from derive import cited

normal_law = cited(
    "normal_law",
    "standard, from the density exp(-x**2/2)/sqrt(2*pi), which is even and is greatest at 0",
    title="Mean, variance, symmetry and density bound of the standard normal law",
    let={"Z": "random"},
    given={"normal": "standard_normal(Z)"},
    claim="integrable(Z) and integrable(Z**2) and E(Z) == 0 and Var(Z) == 1 "
    "and all(P(Z >= x) == P(Z <= -x) and P(0 <= Z <= x) <= x/sqrt(2*pi) for x in reals if x >= 0)",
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
