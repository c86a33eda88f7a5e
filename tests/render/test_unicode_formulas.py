import pytest
from labelled import claims, statement_of

from derive.render.formula import formula
from derive.terms import declare, parse

LET = {"R": "real[M]", "k": "index[M]", "n": "int", "X": "random", "F": "set", "f": "real[reals]"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2*delta + a*b - (c - d)", "2δ + a·b - (c - d)"),
        ("a/(2*n) + a/b/c + a/(b/c)", "a/(2n) + a/b/c + a/(b/c)"),
        ("(a/b)*c - -a", "(a/b)·c - (-a)"),
        ("-a**2 + (-a)**2 + (a**b)**c + a**(b + 1)", "-a² + (-a)² + (a^b)^c + a^(b + 1)"),
        ("exp(-2*n*t**2) + exp(-t/2)", "exp(-2n·t²) + exp(-t/2)"),
        ("2*3 + 2*sqrt(n) + sqrt(n)**3 + sqrt(2*n)", "2·3 + 2·√n + (√n)³ + √(2n)"),
        ("0 <= a < 1 or not b != 2", "0 ≤ a < 1 or not b ≠ 2"),
        ("not a > 0 or b > 0", "if a > 0 then b > 0"),
        ("sum(R[j] + 1 for j in range(M))/n", "(∑_j (R[j] + 1))/n"),
        ("sum(R[j] for j in range(n)) + 1", "∑_{0 ≤ j < n} R[j] + 1"),
        ("max(R[j] for j in range(M))*a + a*max(R[j] for j in range(M))", "(max_j R[j])·a + a·max_j R[j]"),
        ("min(R[j] for j in range(M) if j != k)", "min_{j with j ≠ k} R[j]"),
        ("all(R[k] <= R[j] for j in range(M))", "k minimises R[j]"),
        ("all(R[k] - R[k] <= R[j] - R[k] for j in range(M))", "for all j: R[k] - R[k] ≤ R[j] - R[k]"),
        ("any(f(g) > 0 for g in F) and a > 0", "(for some g ∈ F: f(g) > 0) and a > 0"),
        ("E(X*(X > 0)) <= P(abs(X) >= 1)", "E[X·1{X > 0}] ≤ P(|X| ≥ 1)"),
        ("converges((1/m for m in count(1)), 0)", "1/m → 0 as m → ∞"),
    ],
)
def test_formula(text, shown):
    assert formula(parse(text, declare(LET))) == shown


def test_different_claims_look_different():
    terms = {term for claim in claims() for s in [statement_of(claim)] for term in (s.claim, *s.given.values())}
    by_look = {}
    for term in terms:
        by_look.setdefault(formula(term), set()).add(str(term))
    # The range of an index goes unsaid where it is that of its family, whose size the report states.
    clashes = [texts for texts in by_look.values() if len({text.partition(" for ")[0] for text in texts}) > 1]
    assert not clashes
