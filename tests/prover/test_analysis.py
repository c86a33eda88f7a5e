from itertools import islice

import pytest

from derive.prover import attempts
from derive.terms import parse_statement
from tests.labelled import claims, statement_of
from tests.proving import certificate_of, proves

# True, and beyond the prover so far.
OPEN = {"even-power-sum"}
CLAIMS = claims("analysis", "more_analysis")
TRUE_CLAIMS = [claim for claim in CLAIMS if claim["truth"] and claim["id"] not in OPEN]


@pytest.mark.parametrize("claim", TRUE_CLAIMS, ids=lambda claim: claim["id"])
@pytest.mark.sampled
def test_true_claims_get_a_certificate(claim):
    certificate = next(filter(None, attempts(statement_of(claim), solver=False)))
    assert certificate.evidence == "certificate"
    assert not certificate.vacuous


@pytest.mark.parametrize(
    "text",
    [
        "0 <= X <= 1 ⊢ (1 - E(X))*exp(-E(X)*h) + E(X)*exp((1 - E(X))*h) <= exp(h**2/8)",
        "0 <= X <= 1 ⊢ exp(lam*X) <= 1 - X + X*exp(lam)",
        "X <= b; 0 < lam; 0 <= b; lam*b < 3 ⊢ exp(lam*X) <= 1 + lam*X + lam**2*X**2/(2*(1 - lam*b/3))",
        "n >= 1 ⊢ (1 - P(X > 0))**n <= exp(-n*P(X > 0))",
        "⊢ all(cosh(lam*R[j]) <= exp(lam**2*R[j]**2/2) for j in range(n))",
        "P(X > t) <= 2*exp(-2*n*t**2); 0 < d < 1; t >= sqrt(log(2/d)/(2*n)) ⊢ P(X > t) <= d",
    ],
)
def test_any_term_may_stand_for_a_variable(text):
    assert proves(text, X="random", n="int", R="real[n]")


@pytest.mark.parametrize("names", ["abl", "lab", "bla", "uvw", "zyx"])
def test_names_do_not_matter(names):
    text = (
        "{0} <= 0; {1} >= 0; {0} < {1} ⊢ {1}*exp({2}*{0}) - {0}*exp({2}*{1}) <= ({1} - {0})*exp(({2}*({1} - {0}))**2/8)"
    )
    assert proves(text.format(*names))


def test_irrelevant_hypotheses_are_not_used():
    noise = [f"u{k} >= x*t + {k}" for k in range(20)] + ["log(v) <= w", "exp(w) > 3 or w < 0"]
    given = [*noise, "q <= exp(-x*t)", "0 < d < 1", "x > 0", "t >= log(1/d)/x"]
    certificate = certificate_of("; ".join(given) + " ⊢ q <= d")
    assert len(certificate.used) <= 4


@pytest.mark.parametrize(
    "text",
    [
        "x == 0 or x == 1 ⊢ exp(lam*x) == 1 + x*(exp(lam) - 1)",
        "⊢ (1 if z <= 0 else 0) <= log(1 + exp(-z))/log(2)",
        "⊢ log(10**400) <= 1000",
        "0 < x <= 1 ⊢ log(x*10**(-400)) <= -900",
        "0 <= x <= 1 ⊢ exp(x) < 2.71828182846",
        "n >= 10**6 ⊢ log(n)**2 <= sqrt(n)",
        "0.95**n <= 0.05 ⊢ n >= 59",
        "-1 <= a*x <= 1 ⊢ exp(a*x) <= 1 + a*x + pi*(a*x)**2/4",
        "2**x == 8 ⊢ x == 3",
        "1 <= x <= 10**400 ⊢ exp(x) - 3*log(x) > 2",
    ],
)
def test_cases_and_extreme_constants(text):
    assert proves(text, n="int")


@pytest.mark.parametrize(
    "text",
    [
        "x != 0; y != 0; x <= y ⊢ exp(-1/x) <= exp(-1/y)",  # The derivative is positive, but there is a pole between.
        "0 <= p <= 1 ⊢ log(1 - p + p*exp(h)) - p*h <= h**2/8.000001",
        "x > 0 ⊢ exp(x) - log(x) > 2.3303662",
        "⊢ exp(x) > 1 + x",
        "x >= -1; r >= 0 ⊢ (1 + x)**r >= 1 + r*x",
        "x >= 0 ⊢ x*log(x) >= x - 1",
        "x > 0 ⊢ exp(x) >= 1 + x + 10**(-30)",
        "0 <= x <= 10**400 ⊢ exp(10**400*x) - x >= 2",
    ],
)
def test_false_claims_that_look_true_at_most_points_are_not_proved(text):
    given, claim = text.split("⊢")
    statement = parse_statement(claim, [part for part in given.split(";") if part.strip()])
    assert not any(islice(attempts(statement, solver=False), 2))


@pytest.mark.parametrize(
    "text",
    [
        "x > 0; x != 1 ⊢ (x - 1)/log(x) > 0",
        "x != 0 ⊢ x/(1 - exp(-x)) > 0",
        "x > 0; x != 1; n >= 1 ⊢ x**n != 1",
        "x > 0; x < 1 or x > exp(1) ⊢ 1/log(x) < 1",
    ],
)
def test_a_function_is_not_zero_if_it_has_a_sign_in_each_case(text):
    assert proves(text, n="int")


@pytest.mark.parametrize(
    "text",
    [
        "x >= 0; y >= 0; p > 0; x**p <= y**p ⊢ x <= y",
        "x > 0; p != 0; x**p == 1 ⊢ x == 1",
        "a > 0; 1/(1 + exp(-a*x)) >= 1/(1 + exp(-a*y)) ⊢ x >= y",
    ],
)
def test_a_monotone_function_is_taken_off_a_hypothesis(text):
    assert proves(text)
