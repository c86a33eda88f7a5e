"""The theory of vectors, matrices and convex functions: a step of each kind, and false ones that look like them."""

from itertools import islice

import pytest

from derive import Theorem, define, have, use
from derive.prover import attempts
from derive.terms import parse_statement


def statement(types, given, claim):
    let = {name: kind for part in types.split(";") for names, kind in [part.split(":")] for name in names.split()}
    return parse_statement(claim, filter(None, given.split(";")), let)


MATRICES, FUNCTION = "A B: real[d,d]; x y: real[d]", "f: real[vectors(d)]; x y g h: real[d]"
TRUE = {
    "lasso basic": (
        "X: real[n,d]; y w: real[n]; betastar betahat: real[d]",
        "y == X @ betastar + w; all(norm(y - X @ betahat)**2/(2*n) + lam*norm(betahat, 1) <= norm(y - X @ "
        "beta)**2/(2*n) + lam*norm(beta, 1) for beta in vectors(d))",
        "norm(y - X @ betahat)**2/(2*n) + lam*norm(betahat, 1) <= norm(w)**2/(2*n) + lam*norm(betastar, 1)",
    ),
    "reverse triangle": ("x y z u: real[d]", "", "abs(norm(x) - norm(y)) <= norm(x - y)"),
    "ball convex": ("x y z u: real[d]", "norm(x) <= R; norm(y) <= R; 0 <= t <= 1", "norm(t*x + (1 - t)*y) <= R"),
    "sherman morrison": (
        MATRICES,
        "pd(A)",
        "inv(A + outer(x, x)) == inv(A) - outer(inv(A) @ x, inv(A) @ x)/(1 + inner(x, inv(A) @ x))",
    ),
    "leverage": (
        MATRICES,
        "pd(A)",
        "inner(x, inv(A + outer(x, x)) @ x) == inner(x, inv(A) @ x)/(1 + inner(x, inv(A) @ x))",
    ),
    "det update": (MATRICES, "pd(A)", "log(det(A + outer(x, x))) - log(det(A)) == log(1 + inner(x, inv(A) @ x))"),
    "inverse of product": (MATRICES, "det(A) != 0; det(B) != 0", "inv(A @ B) == inv(B) @ inv(A)"),
    "width by eigenvalue": (MATRICES, "lam > 0; psd(A - lam*eye(d))", "inner(x, inv(A) @ x) <= norm(x)**2/lam"),
    "opnorm product": (MATRICES, "", "opnorm(A @ B) <= opnorm(A)*opnorm(B)"),
    "opnorm frobenius": (MATRICES, "", "opnorm(A) <= norm(A)"),
    "opnorm bilinear": (MATRICES, "opnorm(A) <= L", "abs(inner(x, A @ y)) <= L*norm(x)*norm(y)"),
    "trace nonnegative": (MATRICES, "psd(A)", "trace(A) >= 0"),
    "weighted young": (MATRICES, "pd(A)", "2*inner(x, y) <= inner(x, A @ x) + inner(y, inv(A) @ y)"),
    "ridge bias": (
        "X: real[n,d]; b: real[d]; V: real[d,d]",
        "lam > 0; V == X.T @ X + lam*eye(d)",
        "inv(V) @ X.T @ (X @ b) - b == -lam*(inv(V) @ b)",
    ),
    "quadratic form mean": (
        "x: random[d]; A S: real[d,d]; m: real[d]",
        "E(x) == m; E(outer(x - m, x - m)) == S",
        "E(inner(x, A @ x)) == trace(A @ S) + inner(m, A @ m)",
    ),
    "norm of mean": ("x: random[d]", "", "norm(E(x)) <= E(norm(x))"),
    "norm of average": (
        "x: real[n,d]",
        "all(norm(x[i]) <= R for i in range(n))",
        "norm(sum(x[i] for i in range(n))/n) <= R",
    ),
    "midpoint": (FUNCTION, "convex(f)", "f((x + y)/2) <= (f(x) + f(y))/2"),
    "jensen average": (
        "f: real[vectors(d)]; x: real[T,d]",
        "convex(f)",
        "f(sum(x[t] for t in range(T))/T) <= sum(f(x[t]) for t in range(T))/T",
    ),
    "monotone subgradients": (FUNCTION, "subgradient(g, f, x); subgradient(h, f, y)", "inner(g - h, x - y) >= 0"),
    "strong tangent": (
        FUNCTION,
        "strongly_convex(f, m); gradient(g, f, x)",
        "f(y) >= f(x) + inner(g, y - x) + m/2*norm(y - x)**2",
    ),
    "descent lemma": (FUNCTION, "smooth(f, L); L > 0; gradient(g, f, x)", "f(x - g/L) <= f(x) - norm(g)**2/(2*L)"),
    "quadratic growth": (
        FUNCTION,
        "strongly_convex(f, m); all(f(x) <= f(v) for v in vectors(d))",
        "f(y) - f(x) >= m/2*norm(y - x)**2",
    ),
    "lipschitz step": (FUNCTION, "lipschitz(f, G); norm(g) <= G; eta >= 0", "f(x - eta*g) - f(x) <= eta*G**2"),
    "first order": (
        "K: set[vectors(d)]; f: real[vectors(d)]; x y g h: real[d]",
        "convex(K); x in K; y in K; all(f(x) <= f(v) for v in K); gradient(g, f, x)",
        "inner(g, y - x) >= 0",
    ),
    "scalar mixture": ("f: real[reals]", "convex(f)", "f((a + 2*b)/3) <= (f(a) + 2*f(b))/3"),
    "jensen mean": ("f: real[reals]; X: random", "convex(f)", "f(E(X)) <= E(f(X))"),
    "jensen spelled out": (
        "f: real[reals]; x: real[T]",
        "all(f(l*a+(1-l)*b) <= l*f(a)+(1-l)*f(b) for l in reals for a in reals for b in reals if 0 <= l <= 1)",
        "f(sum(x[t] for t in range(T))/T) <= sum(f(x[t]) for t in range(T))/T",
    ),
    "mixture in set": (
        "K: set[vectors(d)]; x y: real[d]",
        "convex(K); x in K; y in K; 0 <= s <= 1",
        "x + s*(y - x) in K",
    ),
    "jensen vector mean": (
        "f: real[vectors(d)]; X: random[d]; g: real[d]",
        "subgradient(g, f, E(X))",
        "f(E(X)) <= E(f(X))",
    ),
    "inverse with a factor that may be 0": (
        MATRICES,
        "det(eye(d) - c*A) != 0; x == y + c*(A @ x)",
        "x == inv(eye(d) - c*A) @ y",
    ),
    "form within the operator norm": (MATRICES, "", "inner(x, A @ x) <= opnorm(A)*norm(x)**2"),
    "Cauchy-Schwarz with a unit vector": (
        MATRICES + "; i: index[d]",
        "psd(A)",
        "inner(A[i], x)**2 <= A[i, i]*inner(x, A @ x)",
    ),
    "bounded vectors have finite means": ("x y: random[d]", "norm(x) <= 1; norm(y) <= 2", "integrable(inner(x, y))"),
}
FALSE = {
    "a convex function has a gradient": (FUNCTION, "convex(f)", "any(gradient(v, f, x) for v in vectors(d))"),
    "a minimiser exists": (FUNCTION, "convex(f)", "any(all(f(v) <= f(w) for w in vectors(d)) for v in vectors(d))"),
    "a tangent without convexity": (FUNCTION, "gradient(g, f, x)", "f(y) >= f(x) + inner(g, y - x)"),
    "a subgradient as a gradient": (FUNCTION, "subgradient(g, f, x); convex(f)", "f(y) <= f(x) + inner(g, y - x)"),
    "beyond the segment": (FUNCTION, "convex(f)", "f(2*x - y) <= 2*f(x) - f(y)"),
    "a function that reads one entry": (FUNCTION, "x[0] == y[0]", "f(x) == f(y)"),
    "a projection on any set": (
        "K: set[vectors(d)]; y p u: real[d]",
        "projection(p, y, K); u in K",
        "inner(y - p, u - p) <= 0",
    ),
    "an inverse that is not symmetric": (MATRICES, "det(A) != 0", "inv(A) == inv(A).T"),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_step_is_proved(name):
    certificate = next(filter(None, attempts(statement(*TRUE[name]), solver=False)), None)
    assert certificate and not certificate.vacuous


@pytest.mark.parametrize("name", FALSE)
def test_a_false_step_is_not(name):
    assert not any(islice(attempts(statement(*FALSE[name]), solver=False), 2))


def test_a_proof_names_vectors_and_takes_facts_at_them():
    theorem = Theorem(
        "nearest",
        let={"x": "real[T,d]", "u": "real[d]", "f": "real[vectors(d)]"},
        define={"r[t]": "x[t] - u"},
        given={"least": "all(f(u) <= f(v) for v in vectors(d))"},
        claim="f(u) <= f(r[0]/2) + r[0][0]**2",
        proof=[define("half", "r[0]/2"), use("least", v="half"), have("2*half == x[0] - u")],
    )
    assert theorem.check(timeout=600).verdict == "proved"


def test_a_theorem_is_used_at_an_expression():
    let = {"x": "real[d]", "y": "real[d]"}
    young = Theorem("young", let=let, claim="2*inner(x, y) <= norm(x)**2 + norm(y)**2")
    claim = "2*inner(A @ x, x - y) <= norm(A @ x)**2 + norm(x - y)**2"
    mine = Theorem("mine", let={**let, "A": "real[d,d]"}, claim=claim, proof=use(young, x="A @ x", y="x - y"))
    assert mine.check(timeout=600).verdict == "proved"
