"""Random claims on vectors, matrices and convex functions: laws, given only some of the conditions that they need."""

from __future__ import annotations

import re
from random import Random

TYPES = {
    **dict.fromkeys("xyz", "real[d]"), **dict.fromkeys("ABC", "real[d,d]"), "X": "real[n,d]",
    "e": "real[n]", "s": "random[d]", "w": "real[n,d]", "f": "real[vectors(d)]", "K": "set[vectors(d)]",
}  # fmt: skip
# U, V and W stand for vectors, M and N for square matrices, and c for a number. The conditions follow the law.
LAWS = (
    "inner(U, V) <= c*norm(U)*norm(V); c >= 1", "norm(U + c*V) <= norm(U) + c*norm(V); c >= 0",
    "inner(U, V) <= norm(U, 1)*norm(V, oo)", "norm(U, 1) <= c*norm(U); c >= sqrt(d)", "norm(U) <= norm(U, oo); d == 1",
    "norm(M @ U) <= c*norm(U); opnorm(M) <= c", "norm(M @ U) <= c*norm(U); psd(M); psd(c*eye(d) - M)",
    "M @ N == N @ M; M == M.T; N == N.T", "trace(M @ N) >= 0; psd(M); psd(N)",
    "trace(M @ N) == trace(N.T @ M); N == N.T", "trace(M @ N) <= opnorm(M)*trace(N); psd(N)",
    "trace(M @ N) <= norm(M)*norm(N)", "psd(M @ M); M == M.T", "psd(N @ N - M @ M); psd(M); psd(N - M)",
    "psd(inv(M) - inv(N)); pd(M); psd(N - M)", "psd(N.T @ M @ N); psd(M)", "det(M) > 0; pd(M)",
    "det(M) > 0; psd(M); det(M) != 0", "det(M) <= det(N); pd(M); psd(N - M)", "det(c*M) == c*det(M)",
    "log(det(M)) <= trace(M) - d; pd(M)", "det(M + outer(U, V)) == det(M)*(1 + inner(V, inv(M) @ U)); det(M) != 0",
    "inv(c*M) == inv(M)/c; det(M) != 0; c != 0", "inv(M) == inv(M).T; det(M) != 0; M == M.T",
    "U == inv(M) @ V; M @ U == V; det(M) != 0", "U == V; norm(M @ (U - V)) == 0; pd(M)",
    "inner(U, inv(M) @ U) <= norm(U)**2/c; c > 0; psd(M - c*eye(d))", "inner(U, inv(M + outer(U, U)) @ U) <= 1; pd(M)",
    "inner(U, V)**2 <= inner(U, M @ U)*inner(V, inv(M) @ V); pd(M)", "opnorm(M @ N) <= opnorm(M)*opnorm(N)",
    "norm(inv(eye(d) - M) @ U) <= norm(U)/(1 - c); opnorm(M) <= c; c < 1", "opnorm(M) <= trace(M); psd(M)",
    "abs(inner(U, M @ U)) <= c*norm(U, 1)**2; all(abs((M)[i, j]) <= c for i in range(d) for j in range(d))",
    "norm(E(M @ s)) <= E(norm(s)); opnorm(M) <= 1", "E(norm(s - U)**2) == E(norm(s)**2) + norm(U)**2; E(s) == 0",
    "norm(w[n - 1]) <= n*c; w[0] == 0; norm(U) <= c; all(w[t + 1] == w[t] + U for t in range(n - 1))",
    "f(V) >= f(U) + inner(W, V - U); convex(f); gradient(W, f, U)",
    "f(c*U + (1 - c)*V) <= max(f(U), f(V)); convex(f); 0 <= c <= 1",
    "f(U - W/c) <= f(U) - norm(W)**2/(2*c); c > 0; smooth(f, c); gradient(W, f, U)",
    "f(V) - f(U) >= c/2*norm(V - U)**2; strongly_convex(f, c); all(f(U) <= f(v) for v in vectors(d))",
    "f(U) - f(V) <= c*norm(U - V); lipschitz(f, c)", "f(U) <= f(V); subgradient(W, f, U); W == 0",
    "norm(U - W) <= norm(V - W); projection(U, V, K); convex(K); W in K",
)  # fmt: skip
VECTORS = (*"xxyyzz", "x - y", "x + 2*z", "A @ x", "X.T @ e", "a*y", "x - a*(B @ x)", "X[0]", "0*x")
MATRICES = (*"AAABBC", "A.T", "A + B", "A @ B", "X.T @ X", "X.T @ X + a*eye(d)", "outer(x, y)", "eye(d) - a*A", "-A")
NUMBERS = ("a", "a", "b", "1", "2", "1/2", "a*b", "-a")
RELATIONS = (" <= ", " >= ", " < ", " == ")


def array_claim(rng: Random) -> tuple[str, list[str]]:
    places = {"U": VECTORS, "V": VECTORS, "W": VECTORS, "M": MATRICES, "N": MATRICES, "c": NUMBERS}
    parts = {name: rng.choice(options) for name, options in places.items()}
    claim, *needed = rng.choice(LAWS).split("; ")
    if rng.random() < 0.2:
        claim = re.sub(" (<=|>=|>) ", rng.choice(RELATIONS), claim, count=1)
    given = [text for text in needed if rng.random() < 0.75]
    given += [text for text in rng.choice(LAWS).split("; ")[1:2] if rng.random() < 0.3]

    def filled(text: str) -> str:
        return re.sub(r"\b[UVWMNc]\b", lambda name: f"({parts[name[0]]})", text)

    return filled(claim), list(map(filled, given))
