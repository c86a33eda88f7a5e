"""The theory of vectors, matrices and convex functions: a step of each kind, and false ones that look like them."""

from itertools import islice

import pytest

from derive import InputError, Theorem, chain, define, have, use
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
    "a transposition that cancels in the sum": (
        "X: real[n,p]; b: real[p]; W: real[p,p]",
        "det(X.T @ X) != 0; lam > 0; lam*norm(b)**2 <= 2*s**2; W == inv(X.T @ X + lam*eye(p))",
        "psd(s**2*inv(X.T @ X) - s**2*(W @ X.T @ X @ W) - lam**2*outer(W @ b, W @ b))",
    ),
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
    "mixture by a recurrence": (
        "K: set[vectors(d)]; x: real[naturals,d]; s: real[d]; t: int",
        "convex(K); t >= 0; x[t] in K; s in K; all(x[k + 1] == x[k] + 2/(k + 2)*(s - x[k]) for k in naturals)",
        "x[t + 1] in K",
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
    "bounded entries of a product": (
        "x g: random[T,d]; t: index[T]; k: index[d]",
        "all(norm(x[s]) <= 1 and norm(g[s]) <= G for s in range(T))",
        "integrable(g[t, k]*x[t, k])",
    ),
    "trace of a product": (MATRICES + "; C: real[d,d]", "psd(B - A); psd(C)", "trace(C @ A) <= trace(C @ B)"),
    "trace by its diagonal": (MATRICES, "", "norm(A @ B) <= opnorm(A)*norm(B)"),
    "Cauchy-Schwarz for matrices": (MATRICES, "", "trace(A.T @ B) <= norm(A)*norm(B)"),
    "determinant by the trace": (MATRICES, "pd(A); trace(A) <= c", "log(det(A)) <= d*log(c/d)"),
    "determinants in order": (MATRICES, "pd(A); psd(B)", "det(A) <= det(A + B)"),
    "determinant of a multiple": (MATRICES, "c > 0", "det(c*A) == c**d*det(A)"),
    "regular and semidefinite": ("X: real[n,d]", "det(X.T @ X) != 0", "det(X.T @ X) > 0"),
    "inverse of a multiple": (MATRICES, "det(A) != 0; c > 0", "trace(inv(A/c)) == c*trace(inv(A))"),
    "resolvent": (MATRICES, "opnorm(A) <= r; r < 1", "norm(inv(eye(d) - A) @ x) <= norm(x)/(1 - r)"),
    "a term added and subtracted": (
        MATRICES,
        "opnorm(A - B) <= e; opnorm(B) <= 1; norm(x) <= 1",
        "norm(A @ x - B @ y) <= e + norm(x - y)",
    ),
    "a hidden square": (
        "X: real[n,d]; A: real[d,n]",
        "det(X.T @ X) != 0; A @ X == eye(d)",
        "psd(A @ A.T - inv(X.T @ X))",
    ),
    "leverage of a row": (
        "x: real[T,d]; V: real[d,d]; k: index[T]",
        "lam > 0; V == lam*eye(d) + sum(outer(x[t], x[t]) for t in range(T))",
        "inner(x[k], inv(V) @ x[k]) <= 1",
    ),
    "small entries": (
        MATRICES,
        "all(abs(A[i, j] - B[i, j]) <= e for i in range(d) for j in range(d))",
        "inner(x, A @ x) <= inner(x, B @ x) + e*norm(x, 1)**2",
    ),
    "an equation from a norm": (MATRICES, "det(A) != 0; norm(A @ x - y) == 0", "x == inv(A) @ y"),
    "an equation from inequalities": (MATRICES, "inner(x, y - x) >= 0; inner(y, x - y) >= 0", "x == y"),
    "an equation at every step": (
        "x: real[T,d]; A: real[d,d]; g: real[d]",
        "x[0] == 0; A @ g == 0; all(x[t + 1] == x[t] + g for t in range(T - 1))",
        "all(A @ x[t] == 0 for t in range(T))",
    ),
    "a mean at every step": (
        "x w: random[T,d]; A: real[d,d]",
        "all(E(w[t]) == 0 for t in range(T)); all(x[t + 1] == A @ x[t] + w[t] for t in range(T - 1))",
        "all(E(x[t + 1]) == A @ E(x[t]) for t in range(T - 1))",
    ),
    "a sum one longer than its recurrence": (
        "x g: real[T,d]; u: real[d]",
        "all(x[t + 1] == x[t] - g[t] for t in range(T - 1))",
        "sum(2*inner(g[t], x[t] - u) - norm(g[t])**2 for t in range(T)) <= norm(x[0] - u)**2",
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
    "a determinant that is only regular": (MATRICES, "det(A) != 0; A == A.T", "det(A) > 0"),
    "a trace with one semidefinite factor": (MATRICES, "psd(A); B == B.T", "trace(A @ B) >= 0"),
    "an inverse that is not symmetric": (MATRICES, "det(A) != 0", "inv(A) == inv(A).T"),
    "a mean with one integer and one real index": (
        "X: random[d]; v: real[d]; g: real[d,reals]; F: random[d,reals]",
        "all(g[i](x) == E(X[i]*F[i](x)) for x in reals for i in range(d))",
        "E(inner(X, v)) <= g[0](1)",
    ),
}


@pytest.mark.parametrize("name", TRUE)
@pytest.mark.sampled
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


def test_a_chain_links_vectors_by_equations():
    let, given = {"A": "real[d,d]", "x": "real[d]", "b": "real[d]"}, ["det(A) != 0", "A @ x == b"]

    def theorem(proof):
        return Theorem("solved", let=let, given=given, claim="x == inv(A) @ b", proof=[proof])

    assert theorem(chain("x").eq("inv(A) @ (A @ x)").eq("inv(A) @ b")).check().verdict == "proved"
    assert theorem(chain("x").eq("b").eq("inv(A) @ b")).check().verdict != "proved"
    with pytest.raises(InputError, match="only eq links vectors"):
        theorem(chain("x").le("b"))


def test_a_function_of_an_arbitrary_vector_needs_its_type():
    with pytest.raises(InputError, match=r"needs the type real\[vectors\(n\)\]"):
        parse_statement("all(f(v) >= 0 for v in vectors(n))", let={"f": "real[reals]", "x": "real[n]"})
