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
