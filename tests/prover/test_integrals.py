from itertools import islice

import pytest

from derive import InputError, Theorem, have, latex, prove
from derive.prover import attempts
from derive.refuter import Values, evaluate
from derive.refuter.exact.errors import CannotTell
from derive.terms import parse, parse_statement, to_text
from tests.labelled import claims, statement_of

LET = {"f": "real[reals]", "h": "real[naturals,naturals]", "S": "set", "X": "random", "n": "int"}
UNIT = "for x in interval(0, 1)"


def statement(text):
    *given, claim = text.split(";")
    return parse_statement(claim, given, LET)


def certificate(text, stages=3):
    return next(filter(None, (found for found, _ in zip(attempts(statement(text)), range(stages), strict=False))), None)


@pytest.mark.parametrize(
    "text",
    [
        "a > 0; integral(x*exp(-a*x) for x in interval(0, oo)) == 1/a**2",
        "integral(x for x in interval(a, b)) == (b**2 - a**2)/2",
        f"integral(-x*log(x) {UNIT}) == 1/4",
        f"integral(sqrt(log(1/x)) {UNIT}) <= 1",
        "t > 0; integral(exp(-x**2/2) for x in interval(t, oo)) <= exp(-t**2/2)/t",
        "integral(x**2*exp(-x**2) for x in interval(-oo, oo)) == sqrt(pi)/2",
        "a > 0; integral(a/(a + x**2) for x in interval(0, oo)) == pi*sqrt(a)/2",
        "integral(sqrt(1 - x**2) for x in interval(-1, 1)) == pi/2",
        "integral(exp(x)/(1 + exp(x))**2 for x in interval(-oo, oo)) == 1",
        "integral(exp(-x**2/2) for x in interval(-oo, t))/sqrt(2*pi) == (1 + erf(t/sqrt(2)))/2",
        "n >= 1; sum(integral(1/x for x in interval(j, j + 1)) for j in range(1, n + 1)) == log(n + 1)",
        "sum(6/(pi*(k + 1))**2 for k in count(0)) == 1",
        "sum(x**(2*k)/factorial(2*k) for k in count(0)) == cosh(x)",
        "0 <= x < 1; sum(x**k/k for k in count(1)) == -log(1 - x)",
        "0 < p < 1; n >= 0; sum(comb(k + n, n)*p**k for k in count(0)) == 1/(1 - p)**(n + 1)",
        "sum(1/(k*(k + 1)*(k + 2)) for k in count(1)) == 1/4",
        "0 <= r < 1; sum(r**k for k in count(0)) == 1/(1 - r)",
        "n >= 1; sum(1/k**2 for k in count(n + 1)) <= 1/n",
        "sum(1/k - 1/(k + 1) for k in count(1)) == 1",
        "X >= 0; E(X) == integral(P(X > t) for t in interval(0, oo))",
        "x > 0; derivative(x*log(x), x) == log(x) + 1",
        "derivative(abs(t)**2, t) == 2*t",
        "derivative(t*abs(t) + min(t, 0)**2, t) == 2*max(t, 0)",
        "t > 0; derivative(t**p, t) == p*t**(p - 1)",
    ],
)
def test_proved_with_nothing_cited(text):
    assert certificate(text).cites == ()


# One or more for each way to a closed form, to convergence or to a bound.
NAMES = """
    logarithm-as-resolvent-integral herbst-integral-sub-gamma sobolev-eigenvalue-integral dudley-logarithmic-entropy
    even-moment-after-a-root-substitution subgaussian-moments-to-series truncated-moment-by-layers poisson-thinning
    doob-weak-bound-integrated soft-threshold-risk-at-zero poisson-chernoff-by-generating-function cosh-product-exponent
    expected-maximum-by-union sobolev-eigenvalue-series rollout-length-by-survival shifted-gaussians-testing-error
""".split()  # noqa: SIM905
CLAIMS = {claim["id"]: claim for claim in claims("new_integrals", "new_integrals2", "new_integrals3")}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.sampled
def test_steps_of_public_proofs_are_proved(name):
    assert any(islice(attempts(statement_of(CLAIMS[name])), 3))


@pytest.mark.parametrize(
    "text",
    [
        "integral(x**-2 for x in interval(-1, 1)) == -2",
        "integral(x for x in interval(-oo, oo)) == 0",
        f"all(0 <= f(x) <= 1 for x in reals); integral(f(x) {UNIT}) <= 1",  # Vitali's set has no integral.
        f"integral((1 if x in S else 0) {UNIT}) >= 0",
        "sum(h[i, j] for i in count(0) for j in count(0)) == sum(h[i, j] for j in count(0) for i in count(0))",
        "sum(1/k for k in count(1)) - sum(1/k for k in count(2)) == 1",
        f"integral(integral((x - y)/(x + y)**3 for y in interval(0, 1)) {UNIT}) == "
        f"integral(integral((x - y)/(x + y)**3 {UNIT}) for y in interval(0, 1))",
        "sum(2**k for k in count(0)) == -1",
        "integral(1 for x in interval(a, b)) >= 0",
        "derivative(t**(3/2), t, 0) == 0",  # It is not defined on both sides.
        "derivative(max(1, sqrt(t)), t, 0) == 0",
        "derivative(derivative(y + sqrt(-t**2), y), t, 0) == 0",
        "derivative(derivative(y, y, sqrt(t)), t, 0) == 0",
        "derivative(t if sqrt(t) == sqrt(t) else 0, t, 0) == 1",
        "sum(sum((i == j) - (i + 1 == j) for j in naturals) for i in naturals) == "
        "sum(sum((i == j) - (i + 1 == j) for i in naturals) for j in naturals)",
        "derivative(sqrt(t**4), t) == 0; t != 0",
    ],
)
def test_a_false_statement_is_not_proved(text):
    assert certificate(text, stages=2) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("integral(x**-2 for x in interval(-1, 1)) == -2", "x != 0"),
        ("sum(1/k for k in count(1)) >= 0", "absolute convergence"),
        (f"integral(1/x {UNIT}) >= 0", "absolute convergence"),
        ("integral(1/(1 - x) for x in interval(0, 1)) >= 0", "absolute convergence"),
        ("integral(exp(-x**2) for x in interval(-oo, oo)) <= 1.7724", "1.77245"),
        ("sum(1/factorial(k) for k in count(0)) <= 2.7182", "2.71828"),
        ("integral(sqrt(1 - x**2) for x in interval(-1, 1)) >= 1.571", "1.57080"),
        ("integral(exp(-log(x)**2/2) for x in interval(0, oo)) <= 4", "4.13"),
        ("erf(1) >= 0.8428", "0.8427"),
        ("derivative(x**3, x, 2) == 6", "12"),
        ("derivative(abs(t), t)**2 == 1", "the same slope on both sides"),
    ],
)
def test_refuted_by_an_enclosure(text, cause):
    result = prove(text, timeout=60)
    assert result.verdict == "refuted"
    assert cause in str(result.counterexample)


@pytest.mark.parametrize("body", ["sqrt(t**4)", "t*sqrt(abs(t))"])
def test_a_slope_that_the_rules_miss_is_not_refuted(body):
    with pytest.raises(CannotTell):
        evaluate(parse(f"derivative({body}, t, 0)"), Values({}))


@pytest.mark.parametrize(
    "text",
    [
        "integral(exp(-x) for x in interval(-oo, a))",
        "sum(x**k for k in count(1) if k != 3)",
        "integrable(x for x in interval(0, oo))",
        "summable(1/k for k in count(1))",
        "derivative(x**2, x) + derivative(x**2, x, 3)",
    ],
)
def test_text_is_written_back(text):
    assert to_text(parse(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("integral(x for x in range(3)) > 0", "real variable"),
        ("integral(x for x in interval(oo, 0)) > 0", "swap its ends"),
        ("derivative(y, x) == 0", "does not mention x"),
        ("derivative(f(x), x) == 0", "gradient"),
    ],
)
def test_bad_input_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        statement(text)


@pytest.mark.parametrize(
    ("define", "claim", "verdict"),
    [
        ({"g(t)": "t*log(t)"}, "derivative(g(x), x) == log(x) + 1", "proved"),
        ({"g(t)": "t*log(t)"}, "derivative(g(x), x) == log(x)", "refuted"),
        ({"g(t)": "t**3", "h(t)": "derivative(g(u), u, t)"}, "derivative(h(2*x), x) == 24*x", "proved"),
        ({"g(t)": "abs(t)"}, "derivative(g(u), u, x - x) == 0", "refuted"),
    ],
)
def test_a_defined_function_has_the_derivative_of_its_value(define, claim, verdict):
    theorem = Theorem("slope", define=define, given=["x > 0"], claim=claim, proof=have(claim))
    assert theorem.check().verdict == verdict
    assert r"\frac{d}{d " in latex(theorem)


@pytest.mark.parametrize(
    ("value", "message"), [("floor(t)", "no rule for the derivative of floor"), ("t*x", "defined in terms of x")]
)
def test_a_defined_function_that_hides_a_fault_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        Theorem("slope", define={"g(t)": value}, claim="derivative(g(x), x) >= 0")
