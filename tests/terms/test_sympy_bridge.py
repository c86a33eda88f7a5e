import pickle
from fractions import Fraction
from functools import reduce

import pytest
import sympy as sp
from labelled import claims, statement_of

from derive.refuter import Values, holds
from derive.terms import InputError, parse, to_text, type_to_text
from derive.terms.reader import read_statement
from derive.terms.symbolic import (
    E,
    P,
    Var,
    almost_surely,
    bernoulli,
    converges,
    converges_in_probability,
    exists,
    families,
    forall,
    from_sympy,
    has_law,
    identical,
    independent,
    indicator,
    indices,
    max_over,
    min_over,
    minimizes,
    random_families,
    random_indices,
    random_variables,
    sets,
    standard_normal,
    sum_over,
    sup_over,
    to_sympy,
)

x, y, f, i = sp.symbols("x y f i")
t, delta = sp.symbols("t delta", positive=True)
n, M = sp.symbols("n M", integer=True, positive=True)
R, pen = families("R pen", M)
j, k = indices("j k", M)
jhat = random_indices("jhat", M)
X, Y = random_variables("X Y")
L = random_families("L", n, M)
F = sets("F")
g = sp.Function("g")

READ_AS = [
    (1 - delta, "1 - delta"),
    (x - y / 2 - 1, "x - y/2 - 1"),
    (x / (2 * y**2), "x/(2*y**2)"),
    (sp.exp(-2 * x / y), "exp(-2*x/y)"),
    (x**-n, "x**(-n)"),
    (0.05 * x - 0.5 * y, "0.05*x - 1/2*y"),
    (sp.sqrt(sp.log(2 * M / delta) / (2 * n)), "sqrt(log(2*M/delta)/(2*n))"),
    (sp.sqrt(x) * sp.sqrt(y), "sqrt(x)*sqrt(y)"),
    (sp.E * sp.pi, "exp(1)*pi"),
    (sp.Max(x, y) + sp.binomial(n, 2), "comb(n, 2) + max(x, y)"),
    (sp.Piecewise((x, x > 0), (0, True)), "x if x > 0 else 0"),
    (sp.Piecewise((x, x > 0)), "x if x > 0 else 0/0"),
    (sp.Sum(R[i], (i, 0, M - 1)), "sum(R[i] for i in range(M))"),
    (sp.Product(i, (i, 1, n)), "prod(i for i in range(1, n + 1))"),
    (sp.Sum(1, (i, 5, 1)), "sum(1 for i in range(5, 2))"),
    (sp.Sum(i * x, (i, 0, x), (x, 1, n)), "sum(sum(i*x for i in range(x + 1)) for x in range(1, n + 1))"),
    (sp.Sum(i * sp.Symbol("i", integer=True), (i, 1, n)), "sum(i_*i for i_ in range(1, n + 1))"),
    (sp.And(sp.log(x) > 0, x > 0), "x > 0 and log(x) > 0"),
    (sp.And(x > 0, x <= 1), "0 < x <= 1"),
    (sp.And(x <= X, y >= X), "x <= X <= y"),
    (sp.And(x > sp.log(1 - x), x < 1), "x < 1 and x > log(1 - x)"),
    (sp.Implies(x > 0, y > 0), "not x > 0 or y > 0"),
    (sp.Contains(x, sp.Interval.Lopen(0, 1)), "0 < x <= 1"),
    (sp.Q.nonnegative(x), "x >= 0"),
    (forall(t, x < t), "all(x < t for t in reals if t > 0)"),
    (exists(n, x < n), "any(x < n for n in count(1))"),
    (forall([j, k], R[j] <= R[k]), "all(all(R[j] <= R[k] for k in range(M)) for j in range(M))"),
    (min_over(j, R[j], where=sp.Ne(j, k)), "min(R[j] for j in range(M) if j != k)"),
    (sum_over((i, 1, n), i), "sum(i for i in range(1, n + 1))"),
    (sup_over((f, F), g(f)), "sup(g(f) for f in F)"),
    (minimizes(jhat, j, R[j]), "all(R[jhat] <= R[j] for j in range(M))"),
    (
        minimizes(k, j, R[j], ties="first"),
        "all(R[k] <= R[j] for j in range(M)) and all(R[k] < R[j] for j in range(M) if j < k)",
    ),
    (minimizes(x, (f, F), g(f)), "x in F and all(g(x) <= g(f) for f in F)"),
    (E(X * indicator(Y > 0)) <= Var(X), "E((1 if Y > 0 else 0)*X) <= Var(X)"),
    (almost_surely(X > 0), "P(X > 0) == 1"),
    (independent(L), "independent(L)"),
    (independent(L[i, j], over=(i, 0, n - 1)), "independent(L[i, j] for i in range(n))"),
    (identical(X, Y) & standard_normal(Y), "standard_normal(Y) and identical(X, Y)"),
    (converges(n, 1 / n, 0), "converges((1/n for n in count(1)), 0)"),
    (converges_in_probability(i, X / (i + 1), 0), "converges_in_probability((X/(i + 1) for i in naturals), 0)"),
    (bernoulli(X, x), "P(X == 1) == x and (X == 0 or X == 1) and P(X == 0) == 1 - x"),
]


@pytest.mark.parametrize(("expr", "text"), READ_AS, ids=[text for _, text in READ_AS])
def test_reads_as(expr, text):
    assert to_text(from_sympy(expr)) == text
    assert pickle.loads(pickle.dumps(expr)) == expr
    assert str(expr) and sp.latex(expr) and sp.pretty(expr)


def hypotheses(claim, **options):
    return [to_text(term) for term in read_statement(claim, **options).given.values()]


def test_assumptions_become_hypotheses():
    w = sp.IndexedBase("w", shape=(M,), nonnegative=True)
    assert hypotheses(t * n > x) == ["t > 0", "n >= 1"]
    assert hypotheses(w[j] > x) == ["all(w[i] >= 0 for i in range(M))"]
    assert hypotheses(sp.Function("h", positive=True)(x) > y) == ["all(h(i) > 0 for i in reals)"]
    assert hypotheses(sp.Symbol("m", even=True) > x) == ["floor(m/2) == m/2"]
    assert hypotheses(sp.Idx("m", (1, 5)) > x) == ["m >= 1", "m <= 5"]
    assert hypotheses(t > x, given={"t > 0": x > 1}) == ["t > 0", "x > 1"]


def test_text_and_sympy_share_their_names():
    statement = read_statement("R[k] <= u[k]", [R[k] <= 0], let={"u": "real[M]"})
    types = {symbol.name: type_to_text(symbol.type) for symbol in statement.symbols}
    assert types == {"M": "int", "u": "real[M]", "R": "real[M]", "k": "index[M]"}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: x == y, "sympy.Eq"),
        (lambda: t / t >= 1, "already reduced"),
        (lambda: P(X == Y), "sympy.Eq"),
        (lambda: forall(j, t > 0), "already reduced"),
        (lambda: x * (1 / 3) > 0, "Rational"),
        (lambda: sp.sin(x) > 0, "unknown function sin"),
        (lambda: x < sp.oo, "not a real number"),
        (lambda: sp.Product(1 + 1 / i**2, (i, 1, sp.oo)) > x, "finite range"),
        (lambda: sp.Symbol("p", prime=True) > x, "prime"),
        (lambda: sp.Eq(sp.Symbol("z", imaginary=True), x), "not a real number"),
        (lambda: x > sp.Symbol("x", real=True), "two different"),
        (lambda: forall(j, "R[j] > 0"), "whole expression as text"),
        (lambda: has_law(X, {0: 0.5, 1: 0.25}), "add up to 3/4"),
        (lambda: sp.Gt(reduce(lambda e, _: g(e), range(70), x), 0, evaluate=False), "nested more than 60"),
        (lambda: sp.Gt(reduce(lambda e, _: g(e, e), range(15), x), 0, evaluate=False), "20,000 parts"),
        (lambda: x + y, "needs a condition"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(InputError, match=message):
        read_statement(build())


def test_substitution_does_not_capture():
    total = sum_over(j, R[j] * pen[k])
    assert to_text(from_sympy(total.subs(k, j))) == "sum(R[j_]*pen[j] for j_ in range(M))"
    assert total.subs(j, k) == total
    assert j not in total.free_symbols and k in total.free_symbols


def test_substituting_a_size_reaches_the_indices():
    three = max_over(j, R[j] - R[k]).subs(M, 3)
    assert to_text(from_sympy(three)) == "max(R[j] - R[k] for j in range(3))"
    assert sum_over(j, j**2).subs(M, 4).doit() == 14


def test_a_backward_range_stays_empty_in_sympy():
    total = to_sympy(parse("sum(1 for i in range(5, m))"))
    assert total.subs(sp.Symbol("m", real=True), 2).doit() == 0
    assert to_sympy(parse("sum(i for i in range(4))")).doit() == 6


def test_to_sympy_reuses_the_callers_symbols():
    assert to_sympy(from_sympy(t * R[j] + Fraction(1, 2)), [t, R, j]) == t * R[j] + sp.S.Half


@pytest.mark.parametrize("claim", claims("algebra", "families", "probability"), ids=lambda claim: claim["id"])
def test_a_round_trip_keeps_the_truth_at_the_labelled_values(claim):
    term = statement_of(claim).claim
    values = Values.of(claim.get("example") or claim["counterexample"])
    assert holds(from_sympy(to_sympy(term)), values) == holds(term, values)


def test_a_bound_use_does_not_make_a_free_name_an_integer():
    for given in (sum_over((x, 0, 3), sp.Sum(y, (i, 1, x))), sp.Sum(y, (i, 1, x), (x, 0, 3))):
        statement = read_statement(sp.Eq(sp.floor(x), x), [given >= 0])
        assert {type_to_text(symbol.type) for symbol in statement.symbols} == {"real"}
    outer = read_statement(sp.Sum(x, (x, 1, x)) >= 0)
    assert [type_to_text(symbol.type) for symbol in outer.symbols] == ["int"]


@pytest.mark.parametrize(
    ("expr", "roots"),
    [
        (sp.Sum(sp.sqrt(y) * sp.sqrt(x), (y, -1, -1)), 2),
        (sp.Sum(sp.Sum(sp.sqrt(i) * sp.sqrt(x), (i, y, 0)), (y, -1, -1)), 2),
        (sp.Sum(sp.sqrt(x / t), (t, 1, n)), 1),
        (sup_over(t, sp.sqrt(t) * sp.sqrt(x)), 1),
    ],
)
def test_roots_merge_only_by_signs_that_the_statement_keeps(expr, roots):
    assert to_text(from_sympy(expr)).count("sqrt") == roots
