"""Ways in which a false statement could come to be read as a true one."""

import pytest
import sympy as sp

from derive import InputError, Theorem, exists, prove
from derive.kernel import Problem
from derive.terms import parse_statement


def test_a_parameter_does_not_capture_a_name_in_a_defined_condition():
    theorem = Theorem("t", claim="f(1) == 1", given=["x < 0"], define={"A": "x > 0", "f(x)": "1 if A else 0"})
    assert theorem.check().verdict == "refuted"


def test_a_symbol_with_a_sign_cannot_be_defined():
    a, y = sp.Symbol("a", positive=True), sp.Symbol("y", real=True)
    with pytest.raises(InputError, match="a has assumptions"):
        Theorem("t", claim=sp.Eq(sp.sqrt(a**2), y), define={a: y})


@pytest.mark.parametrize(
    "claim",
    [
        "independent(log(N - i) for i in range(N)) or 1 > 0",
        "converges_in_probability((0*log(n - N + 1) for n in count(N)), 0)",
    ],
)
def test_independence_and_limits_need_a_range_that_is_not_random(claim):
    with pytest.raises(InputError, match="must not be random"):
        Problem(parse_statement(claim, [], {"N": "random int"}))


def test_a_range_cannot_end_at_minus_infinity():
    k = sp.Symbol("k", integer=True)
    with pytest.raises(InputError, match="cannot run"):
        prove(exists((k, 0, -sp.oo), k > 5))
