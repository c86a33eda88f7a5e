import pytest
import sympy as sp

from derive import InputError, families, from_sympy, inner, norm, opnorm, pd, prove, psd, to_sympy
from derive.terms import parse, to_text
from derive.terms.reader import Reader
from tests.terms.test_matrices import LET, SYMBOLS

n, d = sp.symbols("n d", integer=True, positive=True)
c = sp.Symbol("c", real=True)
A, X, x, y = (
    sp.MatrixSymbol("A", d, d),
    sp.MatrixSymbol("X", n, d),
    sp.MatrixSymbol("x", d, 1),
    sp.MatrixSymbol("y", n, 1),
)


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (norm(y - X * x) ** 2, "norm(y - X @ x)**2"),
        (sp.trace(X.T * X), "trace(X.T @ X)"),
        (sp.Determinant(A + c * sp.Identity(d)), "det(c*eye(d) + A)"),
        (sp.Eq(A**2, A.I), "A @ A == inv(A)"),
        (sp.Eq(X * x, sp.ZeroMatrix(n, 1)), "X @ x == 0"),
        (A[0, 1] + opnorm(A), "opnorm(A) + A[0, 1]"),
        (norm(x, 1), "norm(x.T[0], 1)"),
    ],
)
def test_matrix_expressions_are_read_as_they_are(expr, text):
    assert sorted(to_text(from_sympy(expr))) == sorted(text)


def test_claims_on_matrix_symbols_are_settled():
    assert prove(psd(X.T * X + c * sp.Identity(d)), [c > 0], timeout=600).verdict == "proved"
    assert prove(inner(x, A.I * x) >= 0, [pd(A)], timeout=600).verdict == "proved"
    assert prove(sp.Eq(A * A.T, A.T * A), timeout=600).verdict == "refuted"


def test_families_are_vectors():
    u, v = families("u v", d)
    assert prove(2 * inner(u, v) <= norm(u) ** 2 + norm(v) ** 2, timeout=600).verdict == "proved"


def test_what_the_language_lacks_is_refused():
    with pytest.raises(InputError, match="power of a matrix"):
        from_sympy(sp.trace(A**n))
    with pytest.raises(InputError, match="n by 1 and x is a matrix of size d by 1"):
        from_sympy(inner(y, x))


@pytest.mark.parametrize(
    "text",
    [
        "X.T @ (X @ x) == A @ y",
        "all(f(v) <= loss(0, x) for v in K)",
        "all(norm(w[t], oo) <= 1 for t in range(T))",
        "subgradient(G(x), f, x)",
        "any(norm(v)**2 <= v[0] for v in vectors(d))",
    ],
)
def test_a_term_is_written_to_sympy_and_read_back(text):
    expr = to_sympy(term := parse(text, SYMBOLS))
    assert Reader(None, [expr]).term(expr) == Reader(LET, [expr]).term(expr) == term
