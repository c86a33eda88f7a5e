"""Each move on sums over time, in a step that needs it together with another."""

import re

import pytest

from tests.proving import proves

TYPES = {**dict.fromkeys(("D", "r", "z"), "real[T]"), "A": "int[T]", "x": "real[T,d]", "g": "real[T,d]"}
TYPES |= dict.fromkeys(("T", "K", "k"), "int")
ROUNDS, STEPS, ENTRIES = "for t in range(T)", "for t in range(T - 1)", "for j in range(d)"
ARMS, POSITIVE = f"all(0 <= A[t] < K {ROUNDS})", f"all(D[t] >= 0 {ROUNDS})"
SO_FAR = "sum(z[s] for s in range(t))"

TRUE = {
    "weights": f"T >= 2; {POSITIVE}; all(r[t] <= t*D[t] - (t + 2)*D[t + 1] + c**2/(t + 2) {STEPS}) "
    f"⊢ sum((t + 1)*r[t] {STEPS})/T <= c**2",
    "potential": f"all(x[t + 1,j] == x[t,j] - g[t,j] {STEPS} {ENTRIES}) "
    f"⊢ 2*sum(g[t,j]*x[t,j] {STEPS} {ENTRIES}) <= sum(x[0,j]**2 {ENTRIES}) + sum(g[t,j]**2 {STEPS} {ENTRIES})",
    "one term more than steps": f"0 < q < 1; {POSITIVE}; all(z[t] >= 0 {ROUNDS}); D[0] == 0; "
    f"all(D[t + 1] <= q*D[t] + z[t] {STEPS}) ⊢ sum(D[t] {ROUNDS}) <= sum(z[t] {ROUNDS})/(1 - q)",
    "columns": f"0 < q < 1; {POSITIVE} "
    f"⊢ sum(q**(t - s)*D[s] {ROUNDS} for s in range(t + 1)) <= sum(D[t] {ROUNDS})/(1 - q)",
    "lagging sum": f"all(0 <= z[t] <= 1 {ROUNDS}) ⊢ sum(z[t]/(1 + {SO_FAR}) {ROUNDS}) <= 2*log(1 + T)",
    "visits": f"{ARMS} ⊢ sum(1/sqrt(sum(1 for s in range(t + 1) if A[s] == A[t])) {ROUNDS}) <= 2*sqrt(K*T)",
    "early visits": f"T >= 0; u >= 0 "
    f"⊢ sum(1 {ROUNDS} if A[t] == k and sum(1 for s in range(t + 1) if A[s] == k) <= u) <= u",
    "threshold": "T >= 1; e > 0; c > 0 ⊢ sum(1 for t in range(1, T + 1) if sqrt(c/t) >= e) <= c/e**2",
    "pigeonhole": f"K >= 2; {ARMS} ⊢ min(sum(1 {ROUNDS} if A[t] == a) for a in range(1, K)) <= T/(K - 1)",
    "midpoints": "T >= 1 ⊢ sum(1/t**2 for t in range(1, T + 1)) <= 5/3",
    "ratios": "T >= 3; all(1 - 2/(T - t) <= z[t] for t in range(T - 2)) ⊢ prod(z[t] for t in range(T - 2)) >= 2/T**2",
    "means": f"all(z[t] > 0 {ROUNDS}); sum(z[t] {ROUNDS}) <= B ⊢ prod(z[t] {ROUNDS}) <= (B/T)**T",
}


@pytest.mark.parametrize("text", TRUE.values(), ids=TRUE)
def test_a_step_is_proved(text):
    assert proves(text, **{name: kind for name, kind in TYPES.items() if re.search(rf"\b{name}\b", text)})
