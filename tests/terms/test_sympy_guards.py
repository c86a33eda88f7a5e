"""SymPy input is read as the question that was asked, or refused."""

import pickle

import pytest
import sympy as sp
import sympy.stats

import derive as d
from derive import E, InputError, P, Theorem, exists, forall, from_sympy, prove, sum_over

x, y, i, j = sp.symbols("x y i j")
n, p = sp.symbols("n p", integer=True, positive=True)
t, m = sp.Symbol("t", positive=True), sp.Symbol("m", integer=True, nonnegative=True)
R, k, F = d.families("R", n), d.indices("k", n), d.sets("F")
(X, Y), Z = d.random_variables("X Y"), d.random_sequences("Z")
high, low = forall(k, R[k] >= 5), forall(k, R[k] <= 9)

CONDITIONS = [
    *(high, exists(k, R[k] > 0), d.minimizes(x, t, t**2), F.contains(x), d.converges(n, 1 / n, 0)),
    *(d.independent(X, Y), d.independent(Z[k], over=k), d.identical(X, Y), d.integrable(X), d.standard_normal(X)),
    *(d.bernoulli(X, x), high & low, high | (x > 0), ~high, high >> low, high << low, high ^ low, ~(high & low) | low),
]


@pytest.mark.parametrize("condition", CONDITIONS, ids=str)
def test_a_condition_has_no_truth_value(condition):
    with pytest.raises(InputError, match="drop a part"):
        condition and low  # noqa: B018
    # SymPy's own operations must not ask for one.
    nested = sp.Piecewise((1, sp.Or(condition, y > 0)), (0, True))
    assert from_sympy(nested.subs(y, 0).doit()).name == "if"
    assert from_sympy(sp.simplify(condition))
    assert pickle.loads(pickle.dumps(condition)) == condition and sp.latex(condition) and sp.pretty(condition)


def test_the_operators_keep_both_parts():
    assert prove(high & low, low).verdict == "refuted"
    assert prove(high & low, [high, low])
    assert prove(low, [high >> low, high]) and prove(high, [high << low, low]) and prove(~high | low, ~high)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: (x != y) & high, "sympy.Eq"),
        (lambda: high | (x == y), "sympy.Eq"),
        (lambda: sp.Sum(sp.Max(p, 1), (p, 0, n)), "p is assumed positive, but runs from 0 to n"),
        (lambda: sp.Product(sp.sign(p), (p, -n, n)), "assumed positive"),
        (lambda: sp.Sum(abs(m), (m, i, n)), "assumed nonnegative"),
        (lambda: sp.Sum(abs(p), (p, i, n), (i, 0, n)), "assumed positive"),
        (lambda: sp.Sum(1, (sp.Symbol("e", even=True), 0, n)), "assumed even"),
        (lambda: sp.Sum(1, (sp.Symbol("z", nonzero=True), -1, 1)), "assumed nonzero"),
        (lambda: sp.Sum(1, (sp.Symbol("z", negative=True), -n, 0)), "assumed negative"),
        (lambda: d.max_over((p, -2, 2), abs(p)), "assumed positive"),
        (lambda: exists((m, -1, sp.oo), abs(m) < x), "assumed nonnegative"),
        (lambda: d.converges(sp.Symbol("e", even=True), x, 1), "assumed even"),
        (lambda: forall((x, 0, 1), x * (1 - x) <= 0), "integers or reals"),
        (lambda: d.sup_over((t, 1, 2), t * (3 - t)), "integers or reals"),
        (lambda: d.minimizes(y, (x, 0, 1), (2 * x - 1) ** 2), "integers or reals"),
        (lambda: forall(X, E(X**2) <= E(X) ** 2), "X is random"),
        (lambda: forall([], x > 0), "needs a variable"),
        (lambda: sp.Sum(j * sp.Sum(sp.Piecewise((1, i < j), (0, True)), (i, 1, n)), (j, 1, n)), "outside the sum"),
        (lambda: sp.sympify("ceil(x) >= x"), "undefined SymPy function"),
        (lambda: sympy.stats.E(X * Y), "use E, Var and P from derive"),
        (lambda: sympy.stats.variance(Z[0]), "use E, Var and P from derive"),
    ],
)
def test_input_that_may_mean_something_else_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        from_sympy(build())


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (sp.Sum(sp.Max(p, 1), (p, 1, n)), "sum(p for p in range(1, n + 1))"),
        (sp.Sum(m, (m, n - 1, n)), "sum(m for m in range(n - 1, n + 1))"),
        (sp.Sum(m, (m, k, n)), "sum(m for m in range(k, n + 1))"),
        (sp.Sum(p, (p, i + 1, n), (i, 0, n)), "sum(sum(p for p in range(i + 1, n + 1)) for i in range(n + 1))"),
        (d.max_over((i, 0, n - 1), R[i]), "max(R[i] for i in range(n))"),
        (
            sp.Sum(E(sp.Piecewise((X, Z[i] > 0), (0, True))), (i, 1, n)),
            "sum(E(X if Z[i] > 0 else 0) for i in range(1, n + 1))",
        ),
        (
            sp.Sum(sum_over(k, sp.Piecewise((x, k < j), (0, True))), (j, 1, n)),
            "sum(sum(x if k < j else 0 for k in range(n)) for j in range(1, n + 1))",
        ),
        (sp.piecewise_fold(P(sp.Piecewise((X, Y > 0), (0, True)) > 1)), "P((X if Y > 0 else 0) > 1)"),
    ],
    ids=str,
)
def test_what_is_unambiguous_is_read_as_written(expr, text):
    assert str(from_sympy(expr)) == text


def test_a_parameter_or_an_induction_cannot_outrun_its_assumptions():
    f = sp.Function("f")
    for definition in ({f(t): abs(t)}, {f(t): sp.sign(t)}, {"f(t)": abs(t)}):
        with pytest.raises(InputError, match="parameter t is assumed positive"):
            Theorem("t", define=definition, claim=f(-1) < 2)
    with pytest.raises(InputError, match="assumed integer"):
        Theorem("t", claim=x <= x**2, proof=d.define(f(k), sp.floor(k)))
    with pytest.raises(InputError, match="runs from 0"):
        Theorem("t", claim=x <= x**2, proof=d.induction(p, p * x**2 >= 0, start=0))
