"""Two facts on the normal law, which are cited, and the setting of the shrinking gap."""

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

OBSERVATIONS = {"independence": "independent(Y)", "normal": "all(standard_normal(Y[i]) for i in naturals)"}

normal_mean = cited(
    "normal_mean",
    "standard: a sum of independent normal variables is normal, and their means and variances add",
    title="The scaled mean of independent standard normal variables is standard normal",
    let={"Y": "random[naturals]", "n": "int"},
    given={**OBSERVATIONS, "size": "n >= 1"},
    claim="standard_normal(sqrt(n)*(sum(Y[i] for i in range(n))/n))",
)

SHRINKING_GAP = {
    "let": {"Y": "random[naturals]", "R": "real[naturals,2]", "jhat": "random index[2][naturals]", "n": "int"},
    "define": {
        "Ybar[n]": "sum(Y[i] for i in range(n))/n",
        "f[n, j]": "0 if j == 0 else 1/n",
        "Rhat[n, j]": "sum((Y[i] - f[n, j])**2 for i in range(n))/n",
    },
    "given": {
        **OBSERVATIONS,
        "risk": "all(R[n, j] == E((Y[0] - f[n, j])**2) for n in count(1) for j in range(2))",
        "selection": "all(jhat[n] == (1 if Rhat[n, 1] < Rhat[n, 0] else 0) for n in count(1))",
    },
}
