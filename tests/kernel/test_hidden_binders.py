"""False statements that rest on a size, or on a "for all", that the statement does not show."""

import pytest
import sympy as sp

from derive import InputError, Theorem, families, for_any, have, norm, obtain, prove, sum_over
from derive.kernel import Problem
from derive.kernel.formulas import conjuncts
from derive.terms.parser import parse_statement

LET = {"k": "int", "N": "random int", "X": "random", "G": "random", "R": "random[d,d]", "V": "random[d]"}
LET |= {"F": "random[reals]", "f": "real[vectors(d)]", "x": "real[d]"}


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("trace(sum(eye(k) for k in range(1, 3))) == 2*k", "must not depend on k"),
        ("norm([[1 for j in range(k + 1)] for k in range(2)])**2 == 2*k + 2", "must not depend on k"),
        ("norm(E([1 for i in range(N)]))**2 == N", "must not be random"),
        ("trace(E(eye(N), given=G)) == N", "must not be random"),
        ("pd(E(R, given=G))", "all points at once"),
        ("pd(R) and E(X, given=G) >= 0", "all points at once"),
        ("gradient(E(V, given=G), f, x)", "all points at once"),
        ("lipschitz(F, E(X, given=G))", "all points at once"),
    ],
)
def test_refused(claim, cause):
    with pytest.raises(InputError, match=cause):
        parse_statement(claim, let=LET)


@pytest.mark.parametrize(
    "claim",
    [
        "sum(trace(eye(k)) for k in range(1, 3)) == 3",
        "E(norm([1 for i in range(N)])**2) == E(N)",
        "psd(E(R, given=G))",
        "subgradient(E(V, given=G), f, x)",
        "P(pd(E(R, given=G))) == 1",
    ],
)
def test_accepted(claim):
    assert Problem(parse_statement(claim, let=LET)).claim


@pytest.mark.parametrize(
    "total",
    ["sup(0/(E(X, given=G) - t) for t in reals)", "integral(0/(E(X, given=G) - t) for t in interval(0, 1))"],
)
def test_null_events_do_not_merge_over_the_reals_to_make_a_claim_defined(total):
    statement = f"{total} == 0", ["all(E(X, given=G) != t for t in reals)"], {"X": "random", "G": "random"}
    assert all(part.op != "all" for part in conjuncts(Problem(parse_statement(*statement)).defined))
    assert prove(*statement, timeout=1).verdict != "proved"


def test_a_sympy_sum_does_not_capture_a_size():
    d = sp.Symbol("d", integer=True, positive=True)
    A, x = sp.MatrixSymbol("A", d, d), families("x", d)
    assert prove(sp.Eq(sp.Sum(sp.Trace(A), (d, 1, 1)), A[0, 0])).verdict == "refuted"
    assert prove(sp.Eq(sum_over((d, 1, 1), norm(x) ** 2), x[0] ** 2)).verdict == "refuted"


def test_no_sympy_name_passes_for_a_coordinate():
    d, i = sp.Symbol("d", integer=True, positive=True), sp.Symbol("#i", integer=True)
    result = prove(sp.Sum(families("x", d)[i] ** 2, (i, 0, d)) >= 0)
    assert result.verdict == "refuted"
    assert Problem(result.statement).defined is Problem(parse_statement(str(result.claim), let=LET)).defined


@pytest.mark.parametrize(
    "define",
    [{"D": "t**2"}, {"u": "2*t", "D": "u + 1"}, {"D": "t > 0"}],
)
def test_a_derivative_does_not_hold_a_defined_name_constant(define):
    with pytest.raises(InputError, match="would not follow the variable"):
        Theorem("slope", define=define, claim="derivative(D*t, t) == D").check()


def test_a_derivative_takes_a_defined_constant():
    assert Theorem("slope", define={"D": "c**2"}, claim="derivative(D*t, t, c) == D").check()


def test_a_witness_does_not_leave_its_block():
    proof = for_any("v", obtain("c", "v <= c"), have("v <= c"))
    with pytest.raises(InputError, match="c is obtained inside this block"):
        Theorem("bounded", claim="any(all(v <= c for v in reals) for c in reals)", proof=proof).check()
