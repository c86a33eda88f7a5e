"""The bounded setting: n independent observations, and M fixed candidates whose losses lie in [0, 1].

Row i of L holds the losses on observation i. Nothing is assumed about dependence between candidates.
"""

SAMPLE = {"L": "random[n,M]", "R": "real[M]"}
SELECTION = {**SAMPLE, "jhat": "random index[M]", "jstar": "index[M]"}

MEANS = {"Rhat[j]": "sum(L[i, j] for i in range(n))/n"}
DEVIATION = {**MEANS, "Z": "max(abs(Rhat[j] - R[j]) for j in range(M))"}

BOUNDED = {
    "independence": "independent(L)",
    "bounded": "all(0 <= L[i, j] <= 1 for i in range(n) for j in range(M))",
    "risk": "all(E(L[i, j]) == R[j] for i in range(n) for j in range(M))",
}
ORACLE = {"oracle": "R[jstar] == min(R[j] for j in range(M))"}
EMPIRICAL = {**BOUNDED, "selection": "all(Rhat[jhat] <= Rhat[j] for j in range(M))", **ORACLE}
CONFIDENCE = {"confidence": "0 < delta < 1"}

# Losses in [0, B], and the values that take a theorem about [0, 1] to them.
SCALED = {"scale": "B > 0", **EMPIRICAL, "bounded": "all(0 <= L[i, j] <= B for i in range(n) for j in range(M))"}
RESCALING = {"L[i, j]": "L[i, j]/B", "R[j]": "R[j]/B"}
