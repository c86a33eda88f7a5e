import pytest
from labelled import claims, statement_of
from proving import certificate_of, proves

from derive.prover import attempts
from derive.prover.engines.algebra.strategy import STAGES
from derive.terms import parse_statement

INTEGERS = dict.fromkeys("kmn", "int")
TRUE = {
    "a convex combination is positive": "x > 0; y > 0; 0 <= t <= 1 ⊢ t*x + (1 - t)*y > 0",
    "a denominator of unknown sign": "x != y ⊢ (x**2 - y**2)/(x - y) == x + y",
    "a root of a product that may vanish": "a >= 0; b >= 0; t > 0 ⊢ a/t + b*t >= 2*sqrt(a*b)",
    "an equation as a substitution": "a > 0; b > 0; t == sqrt(a/b) ⊢ a/t + b*t == 2*sqrt(a*b)",
    "a hypothesis with alternatives": "x <= -1 or x >= 1 ⊢ x**4 >= x**2",
    "a condition inside a term": "⊢ (x**2 if x >= 1 else 2*x - 1) <= x**2",
    "abs of products": "0 <= a <= 1; 0 <= b <= 1; 0 <= p <= 1; 0 <= q <= 1 ⊢ abs(a*p - b*q) <= abs(a - b) + abs(p - q)",
    "a margin far below rounding error": "⊢ (x**2 - 3)**2 + 10**(-40) > 0",
    "ordering the variables": "a > 0; b > 0; c > 0 ⊢ a**4 + b**4 + c**4 >= a**3*b + b**3*c + c**3*a",
    "no sum of squares": "⊢ x**4*y**2 + x**2*y**4 + 1 >= 3*x**2*y**2",
    "a singular sum of squares": "⊢ (a**2 + b**2 + c**2)**2 >= 3*(a**3*b + b**3*c + c**3*a)",
    "terms absorbed into a constant": "T >= K; K >= 1 ⊢ sqrt(2*K*T) + 3*K + sqrt(T/2) + 1 <= 7*sqrt(K*T)",
    "a gap between integers": "⊢ n*(n - 1) >= 0",
    "a remainder": "⊢ n**2 != 3*k + 2",
    "a floor of a quotient": "1 <= k <= n ⊢ floor(n/k) >= n/(2*k)",
    "opaque atoms": "0 < d < 1; x >= 0; x**2 <= x*log(1/d) ⊢ x <= log(1/d)",
}
FALSE = [
    "x >= 0; y > 0; 0 <= t <= 1 ⊢ t*x + (1 - t)*y > 0",
    "⊢ (x**2 - y**2)/(x - y) == x + y",
    "⊢ sqrt(x)**2 == x",
    "⊢ x*(x - 1) >= 0",
    "⊢ n*(n - 1) > 0",
    "⊢ n**2 != 3*k + 1",
    "⊢ (x**2 - 3)**2 > 10**(-40)",
    "⊢ x**4*y**2 + x**2*y**4 + 1 > 3*x**2*y**2",
    "⊢ (a**2 + b**2 + c**2)**2 >= 3.000000001*(a**3*b + b**3*c + c**3*a)",
    "T >= K; K >= 1 ⊢ sqrt(2*K*T) + 3*K + sqrt(T/2) + 1 <= 6*sqrt(K*T)",
]
ONLY_THE_SOLVER = "⊢ x**4 + y**4 + 2 >= 4*x*y"


def is_certified(statement):
    certificate = next(filter(None, attempts(statement, solver=False)), None)
    return certificate is not None and not certificate.vacuous and certificate.evidence == "certificate"


@pytest.mark.parametrize("kind", TRUE)
def test_each_kind_of_step_is_proved(kind):
    assert proves(TRUE[kind], **INTEGERS)


@pytest.mark.parametrize("text", FALSE)
def test_a_false_neighbour_is_not_proved_even_with_the_solver(text):
    assert certificate_of(text, solver=True, **INTEGERS) is None


@pytest.mark.parametrize(
    "claim", [c for c in [*claims("algebra"), *claims("more_algebra")[:160:3]] if c["truth"]], ids=lambda c: c["id"]
)
def test_labelled_claims_have_certificates(claim):
    assert is_certified(statement_of(claim))


def test_the_solver_is_a_last_resort_that_is_declared_and_can_be_refused(monkeypatch):
    for effort, stage in STAGES.items():
        monkeypatch.setitem(STAGES, effort, stage._replace(methods=()))
    assert certificate_of(ONLY_THE_SOLVER, solver=True).evidence == "solver"
    assert certificate_of(ONLY_THE_SOLVER, solver=False) is None


def test_nonlinear_hypotheses_that_contradict_each_other_are_vacuous():
    assert certificate_of("x**2 + y**2 <= 1; x*y >= 1 ⊢ x**2 >= 0").vacuous


def test_irrelevant_hypotheses_do_not_lose_a_proof():
    needed = ["a >= 0", "b >= 0", "x >= 0", "x <= a + b*sqrt(x)"]
    noise = ["u*v == x + 1", "abs(w - a) <= 1", "exp(z) >= b", "p >= sqrt(1 + x**2)", "max(q, a) >= u", "r != b"]
    assert is_certified(parse_statement("x <= 2*a + b**2", [*noise[:3], *needed, *noise[3:]]))


@pytest.mark.parametrize(
    ("link", "claim"),
    [
        ("x{0} < x{1}", "x0 < x200"),
        ("x{1} == x{0} + 2", "x200 == x0 + 400"),
        ("abs(x{1} - x{0}) <= e", "abs(x200 - x0) <= 200*e"),
        ("x{0} <= x{1}", "x0**3 <= x200**3"),
    ],
)
def test_a_long_chain_of_hypotheses(link, claim):
    assert is_certified(parse_statement(claim, [link.format(k, k + 1) for k in range(200)]))
