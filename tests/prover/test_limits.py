import pytest

from tests.proving import proves

TYPES = {
    **dict.fromkeys(("a", "b", "c", "M", "pen"), "real[naturals]"),
    **dict.fromkeys("XYZ", "random[naturals]"),
    **{"J": "random int[naturals]", "N": "int"},
}


def to(body, limit=0):
    return f"converges(({body} for n in count(1)), {limit})"


def likely(body, limit=0):
    return f"converges_in_probability(({body} for n in count(1)), {limit})"


def always(claim, start=1):
    return f"all({claim} for n in count({start}))"


def late(claim):
    return f"any(all({claim} for n in count(m)) for m in count(1))"


EXPLICIT = [
    to("C/n"),
    to("C/sqrt(n)"),
    to("log(n)/n"),
    to("log(n + 1)**3/sqrt(n)"),
    to("1/log(n + 1)"),
    to("n**(-1/3)"),
    to("(2*n**2 + 1)/(3*n**2 + n)", "2/3"),
    to("1/2 - 1/(2*sqrt(2*pi*n))", "1/2"),
    to("(1 + 1/n)**n", "exp(1)"),
    to("n**(1/n)", 1),
    to("floor(n/2)/n", "1/2"),
    to("max(1/n, 2/sqrt(n))"),
    to("n**5/2**n"),
    f"k > 0 ⊢ {to('exp(-k*n)')}",
    f"k > 0 ⊢ {to('2*K*n**2*exp(-k*sqrt(n))')}",
    f"g > 0 ⊢ {to('1 - 2*K*exp(-n*g**2/2)', 1)}",
    f"K >= 1; 0 < d < 1 ⊢ {to('sqrt(2*log(2*K/d)/n)')}",
    f"0 < q < 1 ⊢ {to('n*q**n')}",
    f"-1 < q < 1 ⊢ {to('q**n')}",
    f"p > 0 ⊢ {to('1/n**p')}",
    late("log(n)/n < 1/100"),
    f"e > 0 ⊢ {late('C/sqrt(n) <= e')}",
    "e > 0 ⊢ any(1/n < e for n in count(1))",
    f"not {to('n', 'x')}",
]
FROM_OTHERS = [
    f"{to('a[n]', 'x')}; {to('b[n]', 'y')} ⊢ {to('a[n]*b[n] - 3*a[n]', 'x*y - 3*x')}",
    f"{to('a[n]', 'x')}; {to('b[n]', 'y')}; y > 0; {always('b[n] > 0')} ⊢ {to('a[n]/b[n]', 'x/y')}",
    f"{to('a[n]', 'x')} ⊢ {to('exp(abs(a[n + 1]))', 'exp(abs(x))')}",
    f"{to('a[n]', 'x')} ⊢ {to('a[2*n] - a[n]')}",
    f"{to('a[n] - b[n]')}; {to('b[n]', 'x')} ⊢ {to('a[n]', 'x')}",
    f"{to('n*a[n]', 'x')} ⊢ {to('a[n]')}",
    f"{always('M[n] >= 1')}; {to('log(M[n])/n')} ⊢ {to('sqrt(2*log(2*M[n])/n)')}",
    f"{to('a[2*n]', 'x')}; {to('a[2*n + 1]', 'x')} ⊢ {to('a[n]', 'x')}",
    f"{always('a[2*n + 1] == 0')}; {always('a[2*n]**2*(2*n + 1) <= 1')} ⊢ {to('a[n]')}",
    f"{always('2*a[n] + b[n] == 1')}; {to('b[n]')} ⊢ {to('a[n]', '1/2')}",
]
SQUEEZED = [
    f"{always('a[n] <= b[n] <= c[n]', 'N')}; N >= 1; {to('a[n]', 'x')}; {to('c[n]', 'x')} ⊢ {to('b[n]', 'x')}",
    f"{always('abs(a[n] - x) <= C/sqrt(n)')} ⊢ {to('a[n]', 'x')}",
    f"{always('0 <= a[n] <= C*(b[n] + c[n])')}; {to('b[n]')}; {to('c[n]')} ⊢ {to('a[n]')}",
    f"{always('abs(b[n]) <= C')}; {to('a[n]')} ⊢ {to('a[n]*b[n]')}",
    f"{always('0 <= n*a[n] <= C')} ⊢ {to('a[n]')}",
    f"{always('a[n]**2 <= 1/n')} ⊢ {to('a[n]')}",
    f"{always('0 <= a[n] <= 1/n')} ⊢ {to('exp(a[n])', 1)}",
    f"{always('1/2 - 1/sqrt(2*pi*n) <= a[n] <= 1/2')} ⊢ {to('a[n]', '1/2')}",
]
CONSEQUENCES = [
    f"{to('a[n]', 'x')}; {to('a[n]', 'y')} ⊢ x == y",
    f"{to('a[n]', 'x')}; {to('b[n]', 'y')}; {always('a[n] < b[n]')} ⊢ x <= y",
    f"{to('a[n]', 'x')}; x > 0 ⊢ {late('a[n] > x/2')}",
    f"{to('a[n]', 'x')}; {always('a[n + 1] == a[n]/2 + 1')} ⊢ x == 2",
    f"{to('a[n]', '1/2')} ⊢ not {to('a[n]')}",
    f"k > 0; {always('a[n] >= k')} ⊢ not {to('a[n]')}",
    f"{always('a[2*n] == 1 and a[2*n + 1] == 0')} ⊢ not {to('a[n]', 'x')}",
    f"not {to('a[n]')}; {always('0 <= a[n] <= b[n]')} ⊢ not {to('b[n]')}",
    f"{always('a[n] >= sqrt(n)')} ⊢ {late('a[n] > C')}",
    f"{always('x <= y + 1/n')} ⊢ x <= y",
    f"{always('k/sqrt(n) <= C/n')} ⊢ k <= 0",
]
IN_PROBABILITY = [
    f"{likely('X[n]')}; {likely('Y[n]', 'y')} ⊢ {likely('3*X[n] + Y[n]', 'y')}",
    f"{likely('X[n]')}; {to('pen[n]')}; {always('0 <= Z[n] <= 2*X[n] + pen[n]')} ⊢ {likely('Z[n]')}",
    f"{likely('X[n]')}; {always('abs(Z[n]) <= C*abs(X[n])')} ⊢ {likely('Z[n]')}",
    f"{always('0 <= X[n] <= 1/n**2')} ⊢ {likely('X[n]')}",
    f"{likely('X[n]')}; g > 0; {always('X[n] >= g/2 or J[n] == N')} ⊢ {to('P(J[n] == N)', 1)}",
    f"all({always('P(abs(X[n]) >= t) <= 2*exp(-2*n*t**2)')} for t in reals if t > 0) ⊢ {likely('X[n]')}",
    f"{always('E(X[n]**2) <= C/n')} ⊢ {likely('X[n]')}",
    f"{to('E(abs(X[n]))')} ⊢ {likely('X[n]')}",
    f"{to('P(X[n] >= 1)', '1/2')} ⊢ not {likely('X[n]')}",
    f"{likely('X[n]', 'x')}; {likely('X[n]', 'y')} ⊢ x == y",
]
FALSE = [
    to("n/(n + 1)"),
    to("exp(-k*n)"),
    to("log(n)/log(n + 1)"),
    f"{always('a[n] <= 1/n')} ⊢ {to('a[n]')}",
    f"{to('a[2*n]')} ⊢ {to('a[n]')}",
    f"{to('a[n]', 'x')}; {always('a[n] > 0')} ⊢ x > 0",
    f"{to('a[n]')} ⊢ {to('n*a[n]')}",
]


@pytest.mark.parametrize("claim", EXPLICIT + FROM_OTHERS + SQUEEZED + CONSEQUENCES + IN_PROBABILITY)
def test_true_claims_about_limits_are_proved(claim):
    assert proves(claim, **TYPES)


@pytest.mark.parametrize("claim", FALSE)
def test_false_claims_about_limits_are_not(claim):
    assert not proves(claim, **TYPES)
