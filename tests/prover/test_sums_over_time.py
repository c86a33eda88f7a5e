"""Each move on sums over time, in a step that needs it together with another."""

import re

import pytest

from tests.proving import proves

TYPES = {**dict.fromkeys(("D", "r", "z"), "real[T]"), "A": "int[T]", "x": "real[T,d]", "g": "real[T,d]"}
TYPES |= dict.fromkeys(("T", "K", "k"), "int") | {"F": "random[T]"}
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
    "some arm": f"{ARMS} ⊢ any(sum(1 {ROUNDS} if A[t] == a) >= T/K for a in range(K))",
    "burn-in": f"u >= 0; c >= 0; all(r[t] <= 1 {ROUNDS}); all(r[t] <= c/sqrt(t + 1) {ROUNDS} if t >= u) "
    f"⊢ sum(r[t] {ROUNDS}) <= u + 1 + 2*c*sqrt(T)",
    "lag paid once": f"H >= 1; all(0 <= z[t] <= H {ROUNDS}) "
    f"⊢ sum(z[t]/sqrt(max(1, {SO_FAR})) {ROUNDS}) <= 2*sqrt(sum(z[t] {ROUNDS})) + 2*H",
    "means of states": f"T >= 2; all(F[t] >= c {ROUNDS}); all(E(F[t + 1] - F[t]) <= -z[t] {STEPS}) "
    f"⊢ sum(z[t] {STEPS}) <= E(F[0]) - c",
    "a part that is not random": f"all(z[t] > 0 and F[t] >= 0 {ROUNDS}) ⊢ sum(z[t] {ROUNDS}) >= 0",
    "leaders": f"{ARMS}; d == K; 0 <= k < K; "
    f"all(sum(x[s,A[t]] - x[s,j] for s in range(t + 1)) <= 0 {ROUNDS} {ENTRIES}) "
    f"⊢ sum(x[t,A[t]] - x[t,k] {ROUNDS}) <= 0",
    "turning maximum": "1 <= k <= T; c > 0 ⊢ sum(min(1, exp((k - t)*c)) for t in range(1, T + 1)) <= k + 1/c",
    "geometric limit": "0 < q < 1 ⊢ converges((sum(q**t for t in range(n)) for n in naturals), 1/(1 - q))",
    "midpoints": "T >= 1 ⊢ sum(1/t**2 for t in range(1, T + 1)) <= 5/3",
    "ratios": "T >= 3; all(1 - 2/(T - t) <= z[t] for t in range(T - 2)) ⊢ prod(z[t] for t in range(T - 2)) >= 2/T**2",
    "means": f"all(z[t] > 0 {ROUNDS}); sum(z[t] {ROUNDS}) <= B ⊢ prod(z[t] {ROUNDS}) <= (B/T)**T",
}


@pytest.mark.parametrize("text", TRUE.values(), ids=TRUE)
@pytest.mark.sampled
def test_a_step_is_proved(text):
    assert proves(text, **{name: kind for name, kind in TYPES.items() if re.search(rf"\b{name}\b", text)})
