import pytest

from derive import prove

LET = {"F": "set", "G": "set", "f": "real[reals]", "g": "real[reals]"}
SUP_F, SUP_G = "sup(f(t) for t in F)", "sup(g(t) for t in F)"
CLOSE = "all(abs(f(t) - g(t)) <= d and f(t) <= 1 for t in F)"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sup(f(t) + g(t) for t in F) <= A + B", [f"A == {SUP_F}", f"B == {SUP_G}"]),
        (f"abs({SUP_F} - {SUP_G}) <= d", ["x in F", CLOSE]),
        ("0 <= inf(f(t) for t in F) <= f(x)", ["x in F", "all(f(t) >= 0 for t in F)"]),
        (f"{SUP_F} <= sup(f(t) for t in G)", ["x in F", "all(t in G for t in F)", "all(f(t) <= 1 for t in G)"]),
    ],
)
def test_a_sup_is_the_least_upper_bound(claim, given):
    assert prove(claim, given, LET, timeout=100, certified=True).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (f"f(x) <= {SUP_F}", ["x in F"]),
        (f"{SUP_F} <= 1", ["all(f(t) <= 1 for t in F)"]),
        (f"{SUP_F} < 1", ["x in F", "all(f(t) < 1 for t in F)"]),
    ],
    ids=["unbounded", "empty", "not attained"],
)
def test_what_a_sup_does_not_give(claim, given):
    assert prove(claim, given, LET, timeout=1).verdict in ("unknown", "refuted")


BALL = "sup(inner(w, v) for w in vectors(d) if {})".format
ARRAYS = {"v": "real[d]", "y": "real[d]", "x": "real[n,d]", "s": "real[n]", "X": "random"}


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sup(u*c for u in reals if abs(u) <= 1) == abs(c)", []),
        ("sup(u*c - a*u**2/2 for u in reals) == c**2/(2*a)", ["a > 0"]),
        ("sup(u*c - u*log(u) for u in reals if u > 0) == exp(c - 1)", []),
        ("sup(u*c - a*(exp(u) - 1) for u in reals) == c*log(c/a) - c + a", ["a > 0", "c > 0"]),
        ("sup(u/(u**2 + a) for u in reals if u >= 0) == 1/(2*sqrt(a))", ["a > 0"]),
        ("sup(u*c - a*abs(u) for u in reals) == 0", ["abs(c) <= a"]),
        ("P(X >= t) <= inf(exp(-u*t)*E(exp(u*X)) for u in reals if u > 0)", ["abs(X) <= 1"]),
        ("sup(exp(u) for u in reals if a <= u <= b) == exp(b)", ["a <= b"]),
        ("inf(a/u + b*u for u in reals if u > 0) == 2*sqrt(a*b)", ["a > 0", "b > 0"]),
        ("inf(exp(u**2*a/2 - u*t) for u in reals if u > 0) == exp(-t**2/(2*a))", ["a > 0", "t > 0"]),
        ("inf(E((X - u)**2) for u in reals) == Var(X)", []),
        ("sup(inner(w, v) - norm(w)**2/2 for w in vectors(d)) == norm(v)**2/2", []),
        (f"{BALL('norm(w) <= B')} == B*norm(v)", ["B >= 0"]),
        (f"{BALL('norm(w) == 1')} == norm(v)", ["norm(v) > 0"]),
        (f"{BALL('norm(w, 1) <= B')} == B*norm(v, oo)", ["B > 0"]),
        (f"{BALL('norm(w, oo) <= B')} == B*norm(v, 1)", ["B > 0"]),
        (
            "sup(sum(s[i]*inner(w, x[i]) for i in range(n)) for w in vectors(d) if norm(w) <= 1)"
            " <= norm(sum(s[i]*x[i] for i in range(n)))",
            [],
        ),
        (
            "sup(inner(v, w) - norm(w)**4 for w in vectors(d)) >= inner(v, y) - norm(y)**4",
            ["all(inner(v, w) - norm(w)**4 <= C for w in vectors(d))"],
        ),
    ],
)
def test_the_supremum_of_a_formula(claim, given):
    assert prove(claim, given, ARRAYS, timeout=100, certified=True).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sup(u*c + a*u**2/2 for u in reals) == -c**2/(2*a)", ["a > 0"]),
        ("sup(u*c - u**2/2 for u in reals if u >= 0) == c**2/2", []),
        (f"{BALL('norm(w) <= B')} == B*norm(v)", []),
    ],
    ids=["a minimum", "outside the set", "perhaps empty"],
)
def test_a_guess_at_a_peak_proves_nothing(claim, given):
    assert prove(claim, given, ARRAYS, timeout=0.5).verdict in ("unknown", "refuted")
