import pytest

from derive.prover import attempts
from derive.terms import parse_statement
from tests.labelled import claims, statement_of
from tests.proving import proves

TYPES = {**dict.fromkeys("kmn", "int"), **dict.fromkeys("abe", "real[T]"), "Y": "random int[naturals]"}
STEPS = "for t in range(T - 1)"
# One or more for each method.
NAMES = """
    inverse-root-sum harmonic-weights-budget halving-mistakes weierstrass-product adagrad-sum contraction-unrolled
    dyadic-margin-grid be-the-leader lepski-admissible sauer-polynomial-indexed factorial-lower negative-base-even-power
    square-sum arithmetico-geometric geometric-tail gap-two-fractions harmonic-lower basel-two p-series shifted-squares
    discounted-return telescope-logs descent-sum ogd-decaying-steps ogd-any-schedule abel-partial-sums adagrad-squared
    sgd-noise-ball sgd-in-expectation gronwall-constant gronwall-summed value-iteration-errors sgd-one-over-t
    fibonacci-growth chaining-links contraction-summable log-likelihood shrinking-product pascal-rule comb-symmetry
    central-step central-upper sauer-recursion binomial-mass comb-lower stirling-root odd-power-sign alternating-sum
    consecutive-even reversed-sum split-sum triangle-swap threshold-count doubling-epoch uniform-grid first-crossing
    some-small-step
""".split()  # noqa: SIM905
CLAIMS = {claim["id"]: claim for claim in claims("families", "analysis", "traps", "more_series")}


def is_proved(statement):
    certificate = next(filter(None, attempts(statement, False)), None)
    return certificate is not None and not certificate.vacuous


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.sampled
def test_claims_about_series_are_proved(name):
    assert is_proved(statement_of(CLAIMS[name]))


@pytest.mark.parametrize("name", ["harmonic-upper", "descent-sum", "linear-rate", "central-upper", "doubling-epoch"])
def test_order_and_irrelevant_hypotheses_do_not_matter(name):
    claim = CLAIMS[name]
    noise = ["all(zz[u + 1] <= zz[u] for u in range(ZZ - 1))", "sum(zz[u] for u in range(ZZ)) <= z0"]
    noise += [f"z{k}*z{k + 1} <= {k + 1}" for k in range(8)]
    assert is_proved(parse_statement(claim["claim"], noise + claim["given"][::-1], claim["let"] | {"zz": "real[ZZ]"}))


@pytest.mark.parametrize(
    "claim",
    [
        "n >= 0 ⊢ sum(Y[i] for i in range(n + 1)) == sum(Y[i] for i in range(n)) + Y[n]",
        "m >= 0 ⊢ comb(2*m + 2, m + 1) == comb(2*m, m)*2*(2*m + 1)/(m + 1)",
        "n >= 0; k >= 1 ⊢ comb(n + 1, k) == comb(n, k) + comb(n, k - 1)",
        "n >= 0; k >= 1 ⊢ comb(n, 0) == 1 and comb(0, k) == 0",
        "x < y ⊢ any(x < t < y for t in reals)",
    ],
)
def test_small_steps_of_written_proofs(claim):
    assert proves(claim, **TYPES)


@pytest.mark.parametrize(
    "claim",
    [
        "⊢ sum(i for i in range(n)) == n*(n - 1)/2",
        "n >= 0 ⊢ sum(x**i for i in range(n)) == (1 - x**n)/(1 - x)",
        "n >= 3 ⊢ n**2 <= 2**n",
        "n >= 0; k >= 0 ⊢ comb(n, k) >= 1",
        f"all(e[t + 1] <= q*e[t] {STEPS}) ⊢ e[T - 1] <= q**(T - 1)*e[0]",
        f"a[0] <= c; a[T - 1] >= c ⊢ any(a[t] < c <= a[t + 1] {STEPS})",
    ],
)
def test_a_missing_side_condition_stops_the_proof(claim):
    assert not proves(claim, **TYPES)
