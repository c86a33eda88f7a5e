"""Selectors with guarantees in probability, false and true. Model-labelled, and used to tune the search over laws."""

import numpy as np

from derive.selectors import empirical, hold_out, one_standard_error, penalized

EXCESS = "R[jhat] - R[jstar]"
SLOW = f"E({EXCESS}) <= sqrt(2*log(2*M)/n)"
CASES, NAMED = [], {}


def case(truth, claim=SLOW, given=(), name=None, **options):
    def add(selector):
        label = name or selector.__name__
        NAMED[label] = selector
        CASES.append({"selector": label, "claim": claim, "given": given, "truth": truth, "options": options})
        return selector

    return add


def gibbs(L, rate, rng):
    scores = -rate * L.mean(0)
    weights = np.exp(scores - scores.max()).cumsum()
    return int(weights.searchsorted(rng.random() * weights[-1]))


case(False, f"E({EXCESS}) <= log(M)/n", name="fast_rate")(empirical)
case(False, f"E({EXCESS}) <= 10*log(M)/n", name="fast_rate_times_ten")(empirical)
case(False, f"P({EXCESS} <= 4*log(M/0.05)/n) >= 0.95", name="fast_rate_likely")(empirical)
case(False, f"P({EXCESS} <= 4*log(M/a)/n) >= 1 - a", ["0 < a < 1"], name="fast_rate_any_level")(empirical)
case(False, "P(abs(Rhat[jhat] - R[jhat]) >= t) <= 2*exp(-2*n*t**2)", ["t > 0"], name="one_candidate")(empirical)
case(False, "P(R[jhat] - Rhat[jhat] > sqrt(log(20)/(2*n))) <= 0.05", ["n >= 100"], name="one_sided")(empirical)
case(False, f"E({EXCESS}) <= 1/sqrt(n)", name="no_log_of_the_field")(empirical)
case(False, f"P({EXCESS} <= 2/sqrt(n)) >= 0.9", name="no_union_bound")(empirical)
case(False, "E(Rhat[jhat]) >= E(R[jhat]) - 1/n", name="no_optimism")(empirical)
case(False, "P(jhat != jstar) <= exp(-2*n*(R[1] - R[0])**2)", ["M == 2", "R[0] < R[1]"], name="too_sure")(empirical)
case(False, "Var(R[jhat]) <= 1/(20*n)", name="steady")(empirical)
case(False, "realizable_fast_rate", name="half_of_realizable")(hold_out)
case(False, "bernstein_fast_rate", name="tolerant_under_bernstein")(one_standard_error)
case(False, "all(P(jhat == j) <= 0.9 for j in range(M))", ["M >= 2", "all(R[j] == 1/2 for j in range(M))"], "fair")(
    empirical
)


@case(False)
def median(L):
    return int(np.median(L, axis=0).argmin())


@case(False, "slow_rate_oracle")
def trimmed(L):
    return int(np.sort(L, axis=0)[: len(L) - len(L) // 10].mean(0).argmin())


@case(False, "expected_excess_risk")
def first_rows(L):
    return int(L[:40].mean(0).argmin())


@case(False, "slow_rate_oracle")
def root_of_the_rows(L):
    return int(L[: int(len(L) ** 0.5)].mean(0).argmin())


@case(False, "slow_rate_oracle")
def two_hundred_rows(L, rng):
    return int(L[rng.integers(len(L), size=200) if len(L) > 200 else slice(None)].mean(0).argmin())


@case(False, "slow_rate_oracle")
def explores_rarely(L, rng):
    return int(rng.integers(L.shape[1])) if rng.random() < 0.01 else empirical(L)


@case(False)
def within_three_percent(L):
    means = L.mean(0)
    return int((means <= means.min() + 0.03).argmax())


@case(False)
def most_wins(L):
    return int((L.min(axis=1, keepdims=True) == L).sum(0).argmax())


@case(False)
def first_three_hundred(L):
    return empirical(L[:, :300])


@case(False)
def fears_variance(L):
    return int((L.mean(0) + 0.1 * L.std(0)).argmin())


@case(False, "slow_rate_oracle")
def shortlists_fifty(L):
    kept = np.argsort(L[:20].mean(0), kind="stable")[:50]
    return int(kept[empirical(L[:, kept])])


@case(False)
def explores_a_twentieth(L, rng):
    return int(rng.integers(L.shape[1])) if rng.random() < 0.05 else empirical(L)


@case(False, "recovery_probability")
def drops_after_ten_rows(L):
    early = L[:10].mean(0)
    return int(np.where(early <= early.min() + 0.3, L.mean(0), np.inf).argmin())


@case(False, "penalized_slow_rate")
def doubles_penalties(L, pen):
    return int((L.mean(0) + 2 * pen).argmin())


@case(False, f"E({EXCESS}, given=L) <= 2*delta + log(M)/sqrt(n)")
def too_warm(L, rng):
    return gibbs(L, len(L) ** 0.25, rng)


@case(False, f"P(E({EXCESS}, given=L) <= 3*sqrt(log(40*M)/n)) >= 0.95")
def always_warm(L, rng):
    return gibbs(L, 3, rng)


@case(False, "P(Rhat[jhat] <= min(Rhat[j] for j in range(M)) + 2/sqrt(n), given=L) >= 0.8")
def forgets_the_crowd(L, rng):
    return gibbs(L, len(L) ** 0.5, rng)


for theorem in ("slow_rate_oracle", "expected_excess_risk_scaled", "bernstein_fast_rate", "realizable_fast_rate"):
    case(True, theorem, name=theorem)(empirical)
for theorem in ("recovery_probability", "sample_complexity"):
    case(True, theorem, name=theorem)(empirical)
case(True, "penalized_slow_rate", name="penalized_slow_rate")(penalized)
case(True, "P(abs(Rhat[jhat] - R[jhat]) >= t) <= 2*M*exp(-2*n*t**2)", ["t > 0"], name="union_bound")(empirical)
case(True, "E(Rhat[jhat]) <= R[jstar]", name="optimism")(empirical)
case(True, f"E({EXCESS}) <= 2*sqrt(log(2*M)/n)", name="hold_out")(hold_out)


@case(True, f"E({EXCESS}, given=L) <= 2*delta + log(M)/sqrt(n)")
def softmin(L, rng):
    return gibbs(L, len(L) ** 0.5, rng)


@case(True, "all(P(jhat == j) == 1/M for j in range(M))")
def blindfold(L, rng):
    return int(rng.integers(L.shape[1]))


@case(True, "P(Rhat[jhat] == min(Rhat[j] for j in range(M)), given=L) >= 0.9")
def explores_a_tenth(L, rng):
    return int(L.mean(0).argmax()) if rng.random() < 0.1 else empirical(L)
