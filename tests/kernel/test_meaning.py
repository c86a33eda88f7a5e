"""What statements mean to the kernel, and the side conditions of its rules. benchmarks/mutants.py runs this too."""

from fractions import Fraction

import pytest

from derive import kernel
from derive.kernel import Problem
from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, conjuncts, eq, ge, gt, ne
from derive.kernel.independence import ENTRY
from derive.kernel.lowering import COLUMNS, OUTCOME, ROW, independence, lower, surely
from derive.kernel.nodes import ONE, ZERO, as_poly, intern, variable
from derive.terms import TRUE as ALWAYS
from derive.terms import InputError, Statement, Sym, Type, parse, parse_statement
from derive.terms.means import finite_means
from tests.kernel.written import NAMES, lowered, meaning

X, K, G = variable("x"), variable("k", True), variable("g", True, serial=9)
x, y, k, g = map(as_poly, (X, variable("y"), K, G))


def rows(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


def sure(text):
    """`surely A` is A at every outcome."""
    return both(*surely(meaning(text[7:]))) if text.startswith("surely ") else meaning(text)


DEFINED = """
x/y                                    | y != 0
sqrt(x) + log(y)                       | x >= 0 and y > 0
x**2 + x**0                            | True
x**-1                                  | x != 0
x**0.5                                 | x >= 0
x**-0.5                                | x > 0
x**y     | x > 0 or floor(y) == y and y >= 0 or floor(y) == y and x != 0 or x == 0 and y > 0
factorial(x)                           | floor(x) == x and x >= 0
comb(k, x)                             | k >= 0 and floor(x) == x and x >= 0
R[x]                                   | floor(x) == x and x >= 0 and x < M
s[k] + f(x)                            | k >= 0
x > 1 and log(y) > 0                   | x <= 1 or y > 0
x > 1 or log(y) > 0                    | x > 1 or y > 0
log(y) > 0 and y > 0                   | y > 0
log(y) if x > 1 else 0                 | x <= 1 or y > 0
0 if x > 1 else log(y)                 | x > 1 or y > 0
1 if log(x) > 1 else 0                 | x > 0
sum(1 for i in range(x, y))            | floor(x) == x and floor(y) == y
sum(log(f(i)) for i in range(a, b) if i in S)  | all(f(i) > 0 for i in range(a, b) if i in S)
any(i in S for i in range(a, b) if 1/f(i) > 0) | all(f(i) != 0 for i in range(a, b))
max(f(i) for i in range(a, b))         | a < b
min(f(i) for i in range(a, b) if i in S)       | any(i in S for i in range(a, b))
sup(f(t) for t in S)     | any(True for t in S) and any(all(f(t) <= c for t in S) for c in reals)
inf(f(t) for t in S)     | any(True for t in S) and any(all(-f(t) <= c for t in S) for c in reals)
E(log(X))                              | surely X > 0
P(1/X > 0)                             | surely X != 0
independent(log(X), Y)                 | surely X > 0
converges((log(f(i)) for i in count(a)), 1/x)  | all(f(i) > 0 for i in count(a)) and x != 0
converges_in_probability((X for i in naturals), log(Y)) | surely Y > 0
"""
FINITE = """
E(X)                                   | integrable(X)
Var(X)                                 | integrable(X) and integrable(X**2)
P(X > 0) + P(integrable(Y))            | True
not (x > 0 and E(X) > 0)               | x <= 0 or integrable(X)
x <= 0 or E(X) > 0                     | x <= 0 or integrable(X)
E(X) if x > 0 else 0                   | x <= 0 or integrable(X)
sum(E(Z(i)) for i in range(a, b))      | all(integrable(Z(i)) for i in range(a, b))
"""
SAME = """
1/0 + 0**-1 + sqrt(4/9) + 0**0 + 2**-1 | 13/6
1/(2*x + 2)                            | 1/(x + 1)/2
1/(1/x) + 1/exp(y)                     | x + exp(-y)
abs(-2*x)                              | 2*abs(x)
max(x, x + 1) + max(x, x - 1)          | 2*x + 1
min(x, y)                              | -max(-y, -x)
floor(k) + floor(-1/2) + ceil(1/2)     | k
log(exp(x)) + log(1)                   | x
2**x + x**0 + x**-2 + x**0.5           | exp(x*log(2)) + 1 + (1/x)*(1/x) + sqrt(x)
exp(x)*exp(-x) + (x > 0)*(x > 0)       | 1 + (x > 0)
factorial(0) + factorial(3) + comb(4, 2) | 13
(-2*x >= 2) + (2*y == 2)               | (x <= -1) + (y == 1)
(k >= 1) + (x > 0)                     | 2 - (k <= 0) - (x <= 0)
Var(X) + E(y*exp(x + X))               | E(X*X) - E(X)**2 + y*exp(x)*E(exp(X))
sum(f(i) for i in range(a, a + 2)) + sum(f(i) for i in range(2, 0)) | f(a) + f(a + 1)
sum(f(i) for i in range(x))            | sum(f(i) for i in range(floor(x)))
prod(exp(f(i)) for i in range(k))      | exp(sum(f(i) for i in range(k)))
sup(f(i) for i in integers)            | sup(f(floor(t)) for t in reals)
all(f(i) > 0 for i in range(a, b))     | all(i < a or i >= b or f(i) > 0 for i in integers)
identical(X, Y)                        | all(P(X <= t) == P(Y <= t) for t in reals)
independent(D)                         | independent(D[i] for i in range(M))
independent(W)                         | all(independent(W[i] for i in range(l)) for l in integers)
independent(X, Y)                      | independent((i == 0)*X + (i == 1)*Y for i in range(2))
0 <= 0 and not 0 < 0 and 0 == 0 and not 0 != 0 and 0 != 1 and not 0 == 1 and not 1 <= 0 | True
"""
# The function, its derivative, where it is continuous, and where it is also differentiable.
DERIVATIVES = """
x*exp(2*x)        | exp(2*x) + 2*x*exp(2*x)    | True   | True
log(x)            | 1/x                        | x > 0  | True
1/x               | -1/x/x                     | x != 0 | True
sqrt(x)           | 1/sqrt(x)/2                | True   | x > 0
abs(x)            | x/abs(x)                   | True   | x != 0
x**y              | y*x**(y - 1)               | x > 0 or floor(y) == y and y >= 0 | True
y**x              | y**x*log(y)                | y > 0  | True
exp(log(x) + sqrt(x)) | exp(log(x) + sqrt(x))*(1/x + 1/sqrt(x)/2) | x > 0 | x > 0
sum(log(x + i) for i in range(a, b)) | sum(1/(x + i) for i in range(a, b)) | all(x + i > 0 for i in range(a, b)) | True
"""


def test_what_a_term_needs_to_be_defined():
    for term, condition in rows(DEFINED):
        assert lowered(term).defined is sure(condition), term


def test_which_expectations_are_taken_to_be_finite():
    for term, condition in rows(FINITE):
        needs = finite_means(parse(term, NAMES))
        assert both(*[lower(need.condition).value for need in needs]) is meaning(condition), term


def test_normal_forms_and_abbreviations():
    for first, second in rows(SAME):
        assert meaning(first) == meaning(second), first


def test_convergence_in_probability():
    expected = "all(converges((P(abs(Z(i) - X) > t) for i in naturals), 0) for t in reals if t > 0)"
    assert meaning("converges_in_probability((Z(i) for i in naturals), X)") is meaning(expected)


def test_each_comparison_keeps_its_strictness():
    expected = {"<": gt(y - x), "<=": ge(y - x), ">": gt(x - y), ">=": ge(x - y), "==": eq(x - y), "!=": ne(x - y)}
    for (sign, formula), opposite in zip(expected.items(), (">=", ">", "<=", "<", "!=", "=="), strict=True):
        assert meaning(f"x {sign} y") is formula
        assert meaning(f"not x {opposite} y") is formula
    assert (gt(x).op, ge(x).op, eq(x).op, ne(x).op, gt(k)) == ("gt", "ge", "eq", "ne", ge(k - 1))


def test_what_holds_only_under_a_condition_is_not_rewritten():
    for op, texts in {
        "sqrt": ["sqrt(x*x)", "sqrt(2)", "sqrt(1/2)", "sqrt(-4)"],
        "exp": ["exp(log(x))"],
        "log": ["log(x)", "log(2*exp(x))", "log(abs(x))"],
        "power": ["0**x", "(-1)**x", "x**y", "x**(1/3)"],
        "factorial": ["factorial(-1)", "factorial(1/2)", "factorial(k)"],
        "comb": ["comb(2, k)", "comb(k, 2)"],
    }.items():
        assert {meaning(text).atom.op for text in texts} == {op}
    assert meaning("x*(1/x)") != ONE


def test_only_integers_count_as_integers():
    for text in ("x", "k/2", "k*x", "abs(x)", "max(k, x)", "max(x, k)", "f(k)", "1/k", "k**m", "E(floor(X))"):
        assert not meaning(text).integer, text
    for word in ("sum", "prod", "max"):
        assert not meaning(f"{word}(f(i) for i in range(k))").integer
        assert meaning(f"{word}(i for i in range(k))").integer
    assert not o.some(o.function(X, ge(x))).integer
    assert meaning("(x >= 1) + (x <= 0)") != ONE


def test_a_range_with_fractional_ends_is_not_unrolled():
    assert o.summation(x, x + 1, o.function(K, k)).atom.op == "sum"
    assert o.summation(ZERO, as_poly(Fraction(1, 2)), o.function(K, k + 1)) != ZERO
    assert o.summation(as_poly(Fraction(-1, 2)), ZERO, o.function(K, k + 1)) != ZERO


def test_substitution_captures_nothing():
    above = meaning("any(t > x for t in reals)")
    bound = as_poly(above.args[0].args[0])
    captured = o.substitute(above, {X: bound})
    assert o.substitute(captured, {bound.atom: y}) is meaning("any(t > y for t in reals)")
    assert o.substitute(meaning("E(x*X)"), {X: meaning("X")}) == meaning("X*E(X)")
    renamed = variable("#renamed", serial=1)
    for start, value in ((x + as_poly(renamed), bound), (x, bound + as_poly(renamed))):
        result = o.substitute(o.substitute(above, {X: start}), {X: value})
        assert result.free == {renamed, bound.atom}


def test_a_statement_has_these_hypotheses_and_no_others():
    let = {"J": "random index[M]", "I": "index[M][N]", "X": "random"}
    problem = Problem(parse_statement("E(X) > log(y)", ["log(X) > 0", "Var(J) > 0"], let))
    symbols = {symbol.name: symbol for symbol in problem.statement.symbols}
    conventions = "M >= 1 and N >= 1 and 0 <= J < M and all(0 <= I[i] < M for i in range(N))"
    finite = "integrable(X) and integrable(J) and integrable(J**2)"
    expected = {None: f"{conventions} and {finite}", "log(X) > 0": "X > 0 and log(X) > 0", "Var(J) > 0": "Var(J) > 0"}
    assert dict(problem.hypotheses) == {
        part: name for name, text in expected.items() for part in surely(lower(parse(text, symbols)).value)
    }
    assert problem.defined is gt(y)


def test_a_size_is_a_defined_integer():
    family = Sym("R", Type(shape=(parse("1/x"),)))
    hypotheses = Problem(Statement(ALWAYS, {}, (family,))).hypotheses
    assert set(hypotheses) == set(conjuncts(meaning("x != 0 and floor(1/x) == 1/x and 1/x >= 1")))


def test_a_row_holds_all_its_columns():
    entry = o.at(variable("L", arity=3), as_poly(ROW), as_poly(COLUMNS[0]), as_poly(OUTCOME))
    assert meaning("independent(L)") is independence(ZERO, meaning("M"), ROW, entry)
    assert COLUMNS[0] not in meaning("independent(D, X)").free


def test_the_members_of_a_sequence_are_defined_at_every_outcome():
    for text in (
        "independent(log(Z(i)) for i in range(k))",
        "converges_in_probability((log(Z(i)) for i in count(k)), 0)",
    ):
        assert OUTCOME not in lowered(text).defined.free
        assert lowered(text).defined is not TRUE


def test_derivatives_and_their_conditions():
    for function, *expected in rows(DERIVATIVES):
        assert list(kernel.derivative(meaning(function), X)) == [*map(meaning, expected)], function
    slope, continuous, smooth = kernel.derivative(meaning("max(x, 0)"), X)
    assert (slope, continuous) == (meaning("(x > 0) + 0"), TRUE)
    assert smooth in (ne(x), ne(-x))
    assert kernel.derivative(meaning("max(x, 2*x)"), X).value == meaning("(x < 0) + 2*(x > 0)")


def test_the_mean_value_theorem():
    fact = kernel.mean_value(o.function(X, meaning("log(x) + sqrt(x - 1)")), meaning("p"), meaning("r"))
    needs = "p < r and all(t > 0 for t in reals if p <= t <= r) and all(t > 1 for t in reals if p < t < r)"
    rise = "log(r) + sqrt(r - 1) - log(p) - sqrt(p - 1) == (1/t + 1/sqrt(t - 1)/2)*(r - p)"
    assert fact.hypotheses == set(conjuncts(meaning(needs)))
    assert fact.formula is meaning(f"any({rise} for t in reals if p < t < r)")


def test_an_enclosure_holds_on_its_box():
    lo, hi, fact = kernel.enclose(o.sqrt(x), {X: (-1, 4)})
    assert lo <= 0 and 2 <= hi < 3
    assert fact.formula is both(ge(o.sqrt(x) - lo), ge(hi - o.sqrt(x)))
    assert fact.hypotheses == {ge(x + 1), ge(4 - x)}


def reads(template):
    """What `regroup` needs, where f(r) stands for row r, and row r belongs to group g(r)."""
    row = o.function(X, o.at(ENTRY, x, ZERO, ZERO))
    template = o.substitute(meaning(template), {variable("f", arity=1): row, variable("j", True): g})
    independent = kernel.assume(meaning("independent(Z(i) for i in range(a, b))"))
    fact = kernel.regroup(independent, o.function(K, meaning("g(k)")), meaning("m"), meaning("n"), G, template)
    return both(*fact.hypotheses - independent.hypotheses)


def owns(row):
    return f"(a <= {row} < b and g({row}) == j)"


READS = {
    "f(x)": owns("floor(x)"),
    "exp(f(k))*f(j) + f(0)": f"{owns('k')} and {owns('j')} and {owns('0')}",
    "(x >= 0)*f(k)": f"x < 0 or {owns('k')}",
    "(f(j) >= 0)*f(k)": f"{owns('j')} and {owns('k')}",
    "sum(f(i) for i in range(k))": f"all({owns('i')} for i in range(k))",
    "sum(i for i in range(floor(f(k))))": owns("k"),
    "all(x > 0 or f(i) > 0 for i in integers) + 0": f"all(x > 0 or {owns('i')} for i in integers)",
    "all(x > 0 and f(i) > 0 for i in integers) + 0": f"all(x <= 0 or {owns('i')} for i in integers)",
}


def test_each_group_must_own_the_rows_that_it_reads():
    for template, need in READS.items():
        assert reads(template) is meaning(f"all({need} for j in range(m, n))"), template


def test_an_expectation_needs_integrability_which_no_finite_model_can_show():
    each = "all(integrable(Z(i)) for i in range(a, b))"
    for name, premises in {
        "mean_nonnegative": ["integrable(X)"],
        "mean_vanishes": ["integrable(X)"],
        "mean_identical": ["integrable(f(X))"],
        "mean_product": [each],
        "integrable_linear": ["integrable(X)", "integrable(Y)"],
        "integrable_sum": [each],
        "integrable_dominated": ["integrable(Y)", "surely abs(X) <= abs(Y)"],
    }.items():
        assert {*map(sure, premises)} <= kernel.axiom(name).hypotheses


VALUES = [
    *("x*x*y", "x**3 + x**0 + x**-2", "2**3*x", "(x == 2) + 2*(2*y == -2) + 4*(x != y)", "(x >= 0)*(x >= 0)*(y >= 0)"),
    *("(k >= 2) + 2*(k <= -1) + 4*(2*k > 1)", "abs(-x*y) + max(x, y) + 1/(x*y)", "sum(i*k for i in range(-1, 3))"),
]


def test_a_normal_form_has_the_value_that_python_gives():
    for text in VALUES:
        for point in ({"x": 2, "y": -1, "k": 2}, {"x": Fraction(-1, 2), "y": 3, "k": -1}, {"x": 1, "y": 1, "k": 0}):
            values = {variable(name, name == "k"): as_poly(value) for name, value in point.items()}
            expected = eval(text, {name: Fraction(value) for name, value in point.items()})
            assert o.substitute(meaning(text), values).value == expected, (text, point)
    assert (x * y).atom is None
    assert o.log(as_poly(intern("exp", (x,))) * y).atom.op == "log"
    assert o.indicator(ge(x)) * o.indicator(ge(x)) == o.indicator(ge(x))


def test_what_is_too_large_stays_unexpanded():
    for text in ("x**65", "(x + y + k + 1)**30", "(-3)**100000"):
        assert meaning(text).atom.op == "power"
    assert meaning("prod(f(i) + g(i) + i*x for i in range(8))").atom.op == "prod"
    assert meaning("sum(max(i + l for l in range(3)) for i in range(9))").atom.op == "sum"
    for text in ("sum(f(i) for i in range(9))", "sum(i for i in range(1001))", "sum(i for i in range(k, k + 9))"):
        assert meaning(text).atom.op == "sum"


def test_the_variables_that_a_rule_brings_in_capture_nothing():
    def renaming_commutes(rule, reserved):
        plain = variable("v", reserved.integer, serial=9)
        renamed = [o.substitute(part, {plain: as_poly(reserved)}) for part in rule(as_poly(plain))]
        return list(rule(as_poly(reserved))) == renamed

    def formulas(fact):
        return fact.formula, both(*fact.hypotheses)

    def regrouped(last=y, owner=k, group=G, offset=ZERO, total=True):
        independent = kernel.assume(independence(ZERO, last, ROW, meaning("X") * as_poly(ROW)))
        row = o.at(ENTRY, k + offset, ZERO, ZERO)
        template = o.summation(ZERO, meaning("n"), o.function(K, row)) if total else o.indicator(o.forall(K, ge(row)))
        return formulas(kernel.regroup(independent, o.function(K, owner), ZERO, meaning("m"), group, template))

    square, read = o.function(X, x * x), variable("#read", True, serial=1)
    assert renaming_commutes(lambda v: kernel.derivative(o.summation(ZERO, k, o.function(G, o.log(x + g * v))), X), ROW)
    for rule in (
        lambda v: formulas(kernel.mean_value(o.function(X, v * x * x), ZERO, ONE)),
        lambda v: formulas(kernel.mean_value(square, v, ONE)),
        lambda v: formulas(kernel.mean_value(square, ZERO, v)),
    ):
        assert renaming_commutes(rule, variable("#point", serial=1))
    for total in (True, False):
        assert renaming_commutes(lambda v, total=total: regrouped(last=v, total=total), read)
        assert renaming_commutes(lambda v, total=total: regrouped(owner=k + v, total=total), read)
        assert renaming_commutes(lambda v, total=total: regrouped(offset=v, total=total), read)
        assert regrouped(group=read, total=total) == regrouped(total=total)


def test_a_row_is_rounded_down_and_a_column_may_read_other_rows():
    independent = kernel.assume(meaning("independent(Z(i) for i in range(a, b))"))
    template = o.at(ENTRY, y, o.at(ENTRY, k, ZERO, ZERO), ZERO)
    fact = kernel.regroup(independent, o.function(X, meaning("g(x)")), meaning("m"), meaning("n"), G, template)
    need = meaning(f"all({owns('floor(y)')} and {owns('k')} for j in range(m, n))")
    assert fact.hypotheses - independent.hypotheses == {need}


def test_a_bound_name_stays_bound_among_independent_values():
    assert meaning("all(independent(t, X) for t in reals)").free == {variable("X", arity=1)}


def test_a_family_with_two_indices_is_one_vector():
    assert meaning("independent(L, X)").op == "independent"


def test_constant_factors_leave_a_mean_once_and_a_sum_stays_in_a_product():
    assert meaning("E(exp(y)*X)") == meaning("exp(y)*E(X)")
    assert meaning("prod(exp(f(i)) + 1 for i in range(k))").atom.op == "prod"


def test_substitution_keeps_each_relation():
    for sign in ("<", "<=", "==", "!="):
        assert o.substitute(meaning(f"x {sign} 1"), {X: y}) is meaning(f"y {sign} 1")


def test_the_premises_that_random_models_seldom_break():
    for name, premise in {
        "sqrt_product": "x >= 0",
        "power_step": "x != 0 or k >= 0",
        "induction": "a <= n",
        "mean_product": "independent(Z(i) for i in range(a, b))",
        "sup_upper": "all(f(t) <= x for t in S)",
    }.items():
        assert meaning(premise) in kernel.axiom(name).hypotheses


def test_an_integer_and_a_set_take_values_of_their_own_kind():
    values = {K: k + 1, variable("S", arity=1): o.function(X, gt(x - y))}
    assert kernel.instantiate(kernel.assume(meaning("k in S")), values).formula is meaning("k + 1 > y")


@pytest.mark.parametrize(
    "claim",
    [
        "independent(log(N - i) for i in range(N)) or 1 > 0",
        "converges_in_probability((0*log(n - N + 1) for n in count(N)), 0)",
    ],
)
def test_independence_and_limits_need_a_range_that_is_not_random(claim):
    with pytest.raises(InputError, match="must not be random"):
        Problem(parse_statement(claim, [], {"N": "random int"}))


def test_a_sum_may_have_a_random_range():
    assert OUTCOME in Problem(parse_statement("sum(i for i in range(N)) >= 0", [], {"N": "random int"})).claim.free
