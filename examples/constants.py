"""Every constant in the slow-rate bounds, derived and not typed in. Each step takes the answers of those before it.

Run it with `python examples/constants.py`.
"""

import sympy as sp

from derive import bound, families, forall, indices, max_over, maximize, minimize, minimizes, solve

M, n = sp.symbols("M n", integer=True, positive=True)
lam, t, delta, gap, B = sp.symbols("lam t delta Delta B", positive=True)
r, Z, Ybar = sp.symbols("r Z Ybar", real=True)
R, Rhat, pen = families("R Rhat pen", M)
j, jhat, jstar = indices("j jhat jstar", M)
derived = {}


def show(name, answer):
    if answer.verdict != "proved":
        raise SystemExit(f"{name} was not proved:\n{answer.result}")
    derived[name] = answer
    print(f"{name:34}{', '.join(map(str, answer.terms.values()))}")
    return answer


# What a selection rule costs when every deviation is at most Z.
excess = R[jhat] - R[jstar]
accurate = max_over(j, abs(Rhat[j] - R[j])) <= Z
cost = show("empirical minimiser", bound(excess, Z, [accurate, minimizes(jhat, j, Rhat[j])])).bound
penalized = [accurate, minimizes(jhat, j, Rhat[j] + pen[j]), forall(j, pen[j] >= 0)]
show("penalized minimiser", bound(excess, [Z, pen[jstar]], penalized))

# A cost below the gap leaves only the best index.
show("recovery", solve(cost < gap, Z))

# Hoeffding's lemma. The log of the generating function is flat at 0, and its second derivative is some r*(1 - r).
curvature = show("curvature", maximize(r * (1 - r), r)).value
log_mgf = sp.integrate(curvature, lam, lam)
log_mgf_of_mean = n * log_mgf.subs(lam, lam / n)

# Chernoff's bound on each side of each candidate, and the union bound.
sides = len(("above", "below")) * M
one_side = show("Chernoff bound", minimize(sp.exp(log_mgf_of_mean - lam * t), lam)).value
radius = show("radius", solve(sides * one_side <= delta, t, given=delta < 1)).threshold
slow_rate = show("slow rate", maximize(cost, Z, given=[sp.Le(Z, radius), delta < 1])).value

# The mean of the largest deviation, by Jensen's inequality.
mean = show("expected deviation", minimize((sp.log(sides) + log_mgf_of_mean) / lam, lam)).value
show("expected excess risk", maximize(cost, Z, given=sp.Le(Z, mean)))
show("the same for losses in [0, B]", maximize(cost, Z, given=sp.Le(Z, B * mean)))

# The examples: when the constant predictor a beats 0 in squared loss, for a = 1/n and for a = 1.
for name, a in (("shrinking gap", 1 / n), ("fair coin", 1)):
    show(name, solve(sp.expand((Ybar - a) ** 2 - Ybar**2) < 0, Ybar))
