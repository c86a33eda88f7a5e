"""Steps that papers write without comment are proved at the second stage, with little work."""

import re
from contextlib import suppress
from itertools import islice

import pytest

from derive.prover import Scope
from derive.prover.core.session import OutOfWork
from derive.terms import parse_statement

WORK = 8_000
LET = {
    **dict.fromkeys("abcw", "real[n]"),
    **{"A": "real[n,n]", "B": "real[n,n]", "C": "real[n,m]", "z": "real[m]", "T": "real[n,m,n,m]"},
    **{"X": "random[n]", "Y": "random[n,m]", "U": "random", "V": "random"},
    **{"F": "set", "g": "real[reals]", "h": "real[reals,n]", "r": "real[reals,reals]", "s": "real[reals]"},
}
I, J, K, L = "for i in range(n)", "for j in range(n)", "for k in range(m)", "for l in range(m)"
ROWS, COLUMNS = f"sum(a[i]*sum(C[i,k]*z[k] {K}) {I})", f"sum(z[k]*sum(a[i]*C[i,k] {I}) {K})"
RANDOM_ROWS, RANDOM_COLUMNS = (form.replace("C[", "Y[") for form in (ROWS, COLUMNS))
BY_ROWS, BY_COLUMNS = (form.replace("a[i]", "h[t,i]") for form in (ROWS, COLUMNS))
BOUNDED = f"0 in F; all({BY_ROWS} <= 1 for t in F)"
IMAGE, OTHER = f"sum(A[i,j]*a[j] {J})", f"sum(B[i,j]*b[j] {J})"


def norm(term, ranges=I):
    return f"sqrt(sum(({term})**2 {ranges}))"


REARRANGED = [
    f"g({ROWS}) == g({COLUMNS})",
    f"E(abs({RANDOM_ROWS})) == E(abs({RANDOM_COLUMNS}))",
    f"P({RANDOM_ROWS} > x) == P({RANDOM_COLUMNS} > x)",
    f"E(exp({RANDOM_ROWS})) <= E(exp({RANDOM_COLUMNS})) + x**2",
    f"sqrt(sum(A[i,j]**2 {I} {J})) == sqrt(sum(A[j,i]**2 {I} {J}))",
    f"sum(A[i,j]*B[j,i] {I} {J}) == sum(B[i,j]*A[j,i] {I} {J})",
    f"g(sum(sum(C[i,k] {I})**2 {K})) == g(sum(C[i,k]*C[j,k] {I} {J} {K}))",
    f"sum(abs(sum(T[i,k,j,l] {J} {L})) {I} {K}) == sum(abs(sum(T[i,k,j,l] {L} {J})) {K} {I})",
    f"prod(sum(T[i,0,j,l] {J} {L}) {I}) == prod(sum(T[i,0,j,l] {L} {J}) {I})",
    f"max(sum(T[i,0,j,l] {J} {L})/n {I}) == max(sum(T[i,0,j,l] {L} {J}) {I})/n",
    f"x > 0 ⊢ E(min(x*X[i] + U {I})) == x*E(min(X[i] {I})) + E(U)",
    f"n >= 2 ⊢ g(max(3*a[i] {I} if i > 0)) == g(3*max(a[i] {I} if i > 0))",
    f"{BOUNDED} ⊢ sup({BY_COLUMNS}/m + x for t in F) == x + sup({BY_ROWS} for t in F)/m",
    f"{BOUNDED}; x > 0 ⊢ inf(-x*{BY_ROWS} for t in F) == -x*sup({BY_COLUMNS} for t in F)",
    f"{ROWS} <= x ⊢ {COLUMNS} <= x",
]
NORMS = [
    f"abs(sum(c[i]*({IMAGE} - {OTHER}) {I})) <= {norm('c[i]')}*{norm(f'{IMAGE} - {OTHER}')}",
    f"x > 0 ⊢ -2*x*sum({IMAGE}*(2*b[i] + c[i]) {I}) <= 2*x*{norm(IMAGE)}*{norm('2*b[i] + c[i]')}",
    f"sum(A[i,j]*B[i,j] {I} {J}) <= {norm('A[i,j]', f'{I} {J}')}*{norm('B[i,j]', f'{I} {J}')}",
    f"all(w[i] >= 0 {I}) ⊢ sum(w[i]*a[i]*{OTHER} {I}) <= sqrt(sum(w[i]*a[i]**2 {I}))*sqrt(sum(w[i]*{OTHER}**2 {I}))",
    f"{norm(f'{IMAGE} - {OTHER}')}/n <= {norm(f'{IMAGE} - c[i]')}/n + {norm(f'{OTHER} - c[i]')}/n",
    f"x > 0 ⊢ {norm(f'a[i] - x*{OTHER} + c[i]')} <= {norm('a[i]')} + x*{norm(OTHER)} + {norm('c[i]')}",
    f"{norm(IMAGE)} - {norm('b[i]')} <= {norm(f'{IMAGE} - b[i]')}",
    "sqrt(E((U + V)**2)) <= sqrt(E(U**2)) + sqrt(E(V**2))",
    f"x > 0 ⊢ x*E({norm(f'sum(Y[i,k]*z[k] {K})')}) <= x*sqrt(E(sum(sum(Y[i,k]*z[k] {K})**2 {I})))",
    f"E(sqrt(sum(abs(Y[i,k]) {I} {K}))) <= sqrt(sum(E(sum(abs(Y[i,k]) {K})) {I}))",
    f"x > 0 ⊢ x*{norm(IMAGE)} + max(b[i]**2 {I}) <= x*sum(abs({IMAGE}) {I}) + max(abs(b[i]) {I})**2",
    f"max(a[i]**2 {I}) == max(abs(a[i]) {I})**2",
]
REINDEXED = [
    f"sum(r[i,j] {I} for j in range(i + 1)) == sum(r[i,j] {J} for i in range(j, n))",
    f"sum(r[i,j] {I} for j in range(i)) == sum(r[i,j] {J} for i in range(j + 1, n))",
    f"sum(r[i,j] {I} for j in range(n - i)) == sum(r[i,j] {J} for i in range(n - j))",
    f"sum(r[i,j] {I} for j in range(n - i, n + 1)) == sum(r[i,j] for j in range(1, n + 1) for i in range(n - j, n))",
    f"sum(s[j] {I} for j in range(i + 1)) == sum((n - j)*s[j] {J})",
    "sum(factorial(n)/(factorial(i - 2)*factorial(n + 2 - i))*s[i - 2] for i in range(2, n + 3)) "
    "== sum(comb(n, j)*s[j] for j in range(n + 1))",
    f"sum(s[i - m]*x**(i - m) for i in range(m, m + n)) <= sum(abs(s[j]*x**j) {J})",
]
FALSE = [
    f"g(sum(A[i,j]*B[i,j] {I} {J})) == g(sum(A[j,i]*B[i,j] {I} {J}))",
    f"max(x*a[i] {I}) == x*max(a[i] {I})",
    f"max(sum(C[i,k] {K}) {I}) == sum(max(C[i,k] {I}) {K})",
    f"{BOUNDED} ⊢ sup(x*{BY_ROWS} for t in F) == x*sup({BY_COLUMNS} for t in F)",
    f"0 in F ⊢ sup(2*{BY_ROWS} for t in F) == 2*sup({BY_COLUMNS} for t in F)",
    f"2*sum(c[i]*{IMAGE} {I}) <= {norm('c[i]')}*{norm(IMAGE)}",
    f"sum(w[i]*a[i]*b[i] {I}) <= {norm('a[i]')}*{norm('b[i]')}",
    f"{norm('a[i] + x*b[i]')} <= {norm('a[i]')} + x*{norm('b[i]')}",
    f"E({norm('X[i]')}) >= sqrt(E(sum(X[i]**2 {I})))",
    f"x*{norm('a[i]')} <= x*sum(abs(a[i]) {I})",
    f"{norm('a[i]')} <= sum(a[i] {I})",
    f"max(a[i]**2 {I}) == max(a[i] {I})**2",
    f"sum(r[i,j] {I} for j in range(i)) == sum(r[i,j] {J} for i in range(j, n))",
    f"sum(r[i,j] {I} for j in range(i + 2)) == sum(r[i,j] {J} for i in range(j - 1, n))",
    "sum(comb(n, i)*s[i] for i in range(1, n + 1)) == sum(comb(n, j)*s[j] for j in range(n))",
]


def is_routine(text):
    given, _, claim = text.rpartition("⊢")
    let = {name: kind for name, kind in LET.items() if re.search(rf"\b{name}\b", text)}
    statement = parse_statement(claim, ["n >= 1", *filter(None, given.split(";"))], {**let, "n": "int", "m": "int"})
    scope = Scope(statement, solver=False)
    session, shown = scope.ledger.session, None
    unlimited, session.limit = session.limit, 2 * WORK
    with suppress(OutOfWork):
        shown = next(filter(None, islice(scope.attempts(statement.claim), 2)), None)
    session.limit = unlimited
    return shown is not None and session.work <= WORK and not scope.certify(shown).vacuous


@pytest.mark.parametrize("text", [*REARRANGED, *NORMS, *REINDEXED])
def test_a_routine_step_is_proved_early(text):
    assert is_routine(text)


@pytest.mark.parametrize("text", FALSE)
def test_a_false_neighbour_is_not_proved(text):
    assert not is_routine(text)
