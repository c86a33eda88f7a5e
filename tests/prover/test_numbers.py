from itertools import islice

import pytest

from derive.kernel.lowering import lower
from derive.prover import Scope, attempts
from derive.prover.core.context import NORMAL
from derive.prover.engines.numbers import by_numbers
from derive.terms import parse_statement

# Each is true as it stands, and false with the constant after it in the place of the first "{}".
STEPS = {
    "a tuned rate with fractional powers": (
        "K >= 1; T >= 1; 0 < d < 1; N == (T*sqrt(log(2*K/d)/2)/K)**(2/3); 0 <= S <= T"
        " ⊢ N*K + S*sqrt(2*log(2*K/d)/N) <= {}*T**(2/3)*(K*log(2*K/d)/2)**(1/3)",
        3,
        2.9,
    ),
    "a ceiling on both sides of a trade-off": (
        "K >= 1; T >= K; m == ceil((T/K)**(2/3)) ⊢ m*K + T/sqrt(m) <= {}*T**(2/3)*K**(1/3)",
        3,
        2,
    ),
    "a repeated sum of logarithms": (
        "n >= h; h >= 1; 0 < d < 1; R >= 0; r >= 0; R <= r + 2*sqrt(R*(h*log(2*n/h) + log(4/d))/n)"
        " ⊢ R <= r + 2*sqrt(r*(h*log(2*n/h) + log(4/d))/n) + {}*(h*log(2*n/h) + log(4/d))/n",
        4,
        3,
    ),
    "a repeated product": (
        "n >= 1; M >= 2; 0 < d < 1; B > 0; x >= 0; y >= 0; 0 < c < 1; x <= y + sqrt(8*B*x*log(M/d)/n)"
        " ⊢ x <= y/(1 - c) + {}*B*log(M/d)/(n*c*(1 - c))",
        2,
        1.9,
    ),
    "a factor that may be 0": (
        "n >= 1; p >= 2; s >= 1; k > 0; 0 < d < 1; lam == sqrt(log(p)/n) + sqrt(log(2/d)/n); x >= 0;"
        " k*x**2 <= 3*lam*sqrt(s)*x ⊢ x**2 <= {}*s*log(2*p/d)/(k**2*n)",
        18,
        17,
    ),
    "a minimum in a definition": (
        "K >= 2; 0 <= G <= g; g > 0; c == min(1, sqrt(K*log(K)/g)); R <= G; R <= c*G + K*log(K)/c"
        " ⊢ R <= {}*sqrt(g*K*log(K))",
        2,
        1.9,
    ),
    "a time that exceeds its own logarithm": (
        "K >= 2; 0 < D <= 1; 0 < d < 1; t >= 1; t >= {}/D**2*log(64*K/(d*D**2)) ⊢ 4*sqrt(log(4*K*t**2/d)/(2*t)) <= D",
        128,
        8,
    ),
    "a classic estimate inside a quotient": (
        "N >= 2; L > 0; a == log(1 + sqrt(2*log(N)/L))"
        " ⊢ (a*L + log(N))/(1 - exp(-a)) <= L + sqrt({}*L*log(N)) + log(N)",
        2,
        1.9,
    ),
    "terms of lower order": (
        "K >= 1; T >= K; T >= 2; R <= 17*sqrt(K*T*log(T)) + 3*K + log(T) ⊢ R <= {}*sqrt(K*T*log(T))",
        23,
        20,
    ),
    "a bound under a root and a logarithm": (
        "1 <= t <= T; 0 < d < 1; 1 <= G <= t**2 ⊢ sqrt(log(G/d)/t) <= sqrt({}*log(T/d)/t)",
        2,
        1.9,
    ),
    "powers of a discount's complement": (
        "A >= 2; 0 < g < 1; eps > 0; K >= {}*log(A)/((1 - g)**4*eps**2); k <= 3*(1 - g)*eps/8"
        " ⊢ sqrt(2*log(A)/K)/(1 - g)**2 + 2*k/(1 - g) <= eps",
        32,
        31,
    ),
    "weighted means with exponents that vary": (
        "0 < w < 2; x > 0; J > 0; r > 0 ⊢ r*J**(w/2)*x**(1 - w/2) <= x**2/2 + {}*r**(4/(2 + w))*J**(2*w/(2 + w))",
        1,
        0.6,
    ),
    "conjugate exponents": ("a >= 0; b >= 0; p > 1; 1/p + 1/q == 1 ⊢ {}*a*b <= a**p/p + b**q/q", 1, 1.01),
    "a closed claim with a tiny margin": ("⊢ exp(1) > {}", "2.718281828459045", "2.7182818284590453"),
}
LET = {"K": "int", "T": "int", "n": "int", "x": "real[n]", "X": "random"}
CLUTTER = [f"0 < u{k} <= sqrt(u{k + 1}*n) + sum(x[i]**{k + 1} for i in range(n))" for k in range(12)]


def statement_of(text, *more, **let):
    given, _, claim = text.rpartition("⊢")
    return parse_statement(claim, [*filter(str.strip, given.split(";")), *more], let)


def by_numbers_alone(statement):
    """Whether the engine proves the claim, and the work that it takes once the hypotheses are read."""
    scope = Scope(statement, solver=False)
    ctx, session = scope.ledger.everything(), scope.ledger.session
    ctx.prove(goal := lower(statement.claim).value)
    before = session.work
    return bool(session.within(20_000, by_numbers, ctx, goal, NORMAL)), session.work - before


@pytest.mark.parametrize("kind", STEPS)
def test_each_kind_of_step_is_proved(kind):
    text, right, _ = STEPS[kind]
    certificate = next(filter(None, islice(attempts(statement_of(text.format(right)), solver=False), 3)))
    assert not certificate.vacuous


@pytest.mark.parametrize("kind", STEPS)
def test_its_false_neighbour_is_not(kind):
    text, _, wrong = STEPS[kind]
    assert not by_numbers_alone(statement_of(text.format(wrong)))[0]


@pytest.mark.parametrize(("constant", "holds"), [(4, True), (1, False)])
def test_sums_and_means_are_unknown_numbers_among_facts_that_do_not_matter(constant, holds):
    S, L = "sum(abs(x[i]) for i in range(n))", "log(2*K/d)"
    text = f"K >= 1; 0 < d < 1; E(X) >= 0; E(X) <= {S} + 2*sqrt(E(X)*{L}/n) ⊢ E(X) <= 2*{S} + {constant}*{L}/n"
    proved, work = by_numbers_alone(statement_of(text, *CLUTTER, **LET))
    assert proved == holds
    assert holds or work < 1_000


def test_only_the_disjunctions_that_matter_are_split():
    others = [f"y{k} <= x or y{k} >= exp(x)" for k in range(8)]
    proved, work = by_numbers_alone(statement_of("x <= -1 or x >= 1 ⊢ exp(x**2) >= 2", *others))
    assert proved
    assert work < 5_000


def test_a_goal_that_holds_only_for_integers():
    statement = statement_of("n >= 1; K == floor(n**(1/3)) ⊢ n**(1/3) <= 2*K", n="int", K="int")
    assert by_numbers_alone(statement)[0]
