"""A size in a type means the declared name, whatever a loop or a parameter is called."""

import pytest
import sympy as sp

from derive import InputError, Theorem, prove
from derive.terms import INT, TRUE, ZERO, Bind, Sym, declare, num, op, substitute


@pytest.mark.parametrize(
    "claim", ["all(inner(x, x) == x[0]**2 for n in range(1, 2))", "all(norm(x) == 0 for n in range(1))"]
)
def test_a_loop_does_not_capture_a_vectors_size(claim):
    assert prove(claim, let={"x": "real[n]"}).verdict == "refuted"


def test_a_loop_may_shadow_a_size():
    assert prove("sum(n for n in range(3)) == 3 and x[n - 1] <= x[n - 1]", let={"x": "real[n]"})


def test_a_parameter_cannot_be_named_like_a_size():
    with pytest.raises(InputError, match="M is a size"):
        Theorem("d", let={"k": "index[M]"}, define={"A[M]": "k == 0"}, claim="1 in A")


def test_substitution_reaches_a_size_under_a_binder_of_the_same_name():
    x, n = declare({"x": "real[n]"})["x"], Sym("n", INT)
    total = substitute(Bind("sum", n, ZERO, num(2), TRUE, op("at", x, n)), {n: num(5)})
    assert total.body.args == (declare({"x": "real[5]"})["x"], total.var)


def test_a_loop_under_another_of_the_same_name_does_not_capture_a_size():
    assert prove("all(inner(x, x) == 0 for d in range(1) for d in range(1))", let={"x": "real[d]"}).verdict == "refuted"


def test_a_loop_does_not_capture_a_name_inside_a_size():
    w = sp.IndexedBase("w", shape=(sp.Symbol("d", integer=True, positive=True) + 1,))
    assert prove("sum(inner(w, w) for d in range(1)) == w[0]**2", [w[0] >= 0]).verdict == "refuted"


def test_a_renamed_loop_avoids_a_name_that_python_normalises():
    assert prove("all(d＿ == d for d in reals)", let={"x": "real[d]"}).verdict != "proved"
