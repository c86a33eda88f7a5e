"""False statements that a natural implementation would prove. Neither the prover nor the kernel does."""

import pytest

from derive import kernel
from derive.kernel import KernelError, Problem
from derive.kernel import operators as o
from derive.kernel.axioms import SYMBOLS
from derive.kernel.formulas import FALSE, eq, ge, gt
from derive.kernel.independence import ENTRY
from derive.kernel.lowering import OUTCOME, lower, symbol_of
from derive.kernel.nodes import ONE, ZERO, as_poly, linear, variable
from derive.prover import attempts
from derive.terms import InputError, parse, parse_statement

LET = {"X": "random", "D": "random[M]", "R": "real[M]", "jhat": "random index[M]", "k": "index[M]", "F": "set"}
x = as_poly(variable("x"))


def meaning(text):
    return lower(parse(text, SYMBOLS)).value


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ([], "E(X**2) == X*E(X)"),
        ([], "E(abs(X)) == abs(E(X))"),
        ([], "E(max(D[j] for j in range(M))) <= max(E(D[j]) for j in range(M))"),
        ([], "jhat != k or E(R[jhat]) == R[k]"),
        ([], "converges((n*P(abs(X) > n) for n in naturals), 0)"),
        (["E(X) == 0"], "integrable(X**2)"),
        (["independent(D)"], "Var(D[k]) == 0"),
        (["independent(D)", "jhat != k"], "E(D[jhat]*D[k]) == E(D[jhat])*E(D[k])"),
        ([], "0*log(x) == 0"),
        ([], "1/x - 1/x == 0"),
        ([], "min(R[j] for j in range(M) if j != k) >= min(R[j] for j in range(M))"),
        (["a < b", "a != 0", "b != 0"], "-1/a <= -1/b"),
        ([], "sup(t for t in reals) + 1 <= sup(t for t in reals)"),
        ([], "sup(t for t in F) == sup(t for t in F)"),
        ([], "any(converges(((-1)**n for n in naturals), c) for c in reals)"),
        (["t > 0"], "P(X >= t) <= E(X)/t"),
    ],
)
def test_it_is_not_proved(given, claim):
    stages = attempts(parse_statement(claim, given, LET), solver=False)
    assert not any(certificate for _, certificate in zip(range(3), stages, strict=False))


def test_a_random_value_put_for_a_constant_is_not_captured_by_the_mean():
    linearity = kernel.assume(eq(meaning("E(x*X)") - meaning("y")))
    instance = kernel.instantiate(linearity, {variable("x"): meaning("X")})
    assert instance.formula is eq(meaning("X*E(X) - y"))


def test_a_case_at_one_outcome_does_not_hold_at_all():
    with pytest.raises(KernelError, match="not arbitrary"):
        kernel.generalize(OUTCOME, kernel.assume(meaning("X >= 0")))


def test_an_expectation_is_monotone_only_where_it_is_finite():
    assert meaning("integrable(X)") in kernel.axiom("mean_nonnegative").hypotheses


def test_two_factors_cannot_read_one_row():
    rows = kernel.assume(meaning("independent(Z(i) for i in range(a, b))"))
    group, row = variable("g", True, serial=9), variable("r", True, serial=9)
    fact = kernel.regroup(rows, o.function(row, ZERO), ZERO, as_poly(2), group, o.at(ENTRY, meaning("a"), ZERO, ZERO))
    (need,) = fact.hypotheses - rows.hypotheses
    second = kernel.specialize(kernel.assume(need), ONE)
    assert second.formula is FALSE


def test_the_rows_that_a_factor_reads_cannot_be_random():
    rows = kernel.assume(meaning("independent(Z(i) for i in range(a, b))"))
    group, row = variable("g", True, serial=9), variable("r", True, serial=9)
    template = o.at(ENTRY, o.at(ENTRY, ZERO, ZERO, ZERO), ZERO, ZERO)
    with pytest.raises(KernelError, match="must not be random"):
        kernel.regroup(rows, o.function(row, ZERO), ZERO, ONE, group, template)


def test_a_certificate_needs_definedness():
    with pytest.raises(KernelError, match="definedness"):
        kernel.certify(Problem(parse_statement("0*log(x) == 0")), kernel.TRUTH)


def test_the_mean_value_theorem_needs_the_whole_interval():
    fact = kernel.mean_value(o.function(variable("x"), -o.inverse(x)), -ONE, ONE)
    assert FALSE in [kernel.specialize(kernel.assume(h), ZERO).formula for h in fact.hypotheses]


@pytest.mark.parametrize("p", [o.inverse(x), o.log(x), o.power(o.log(x), as_poly(variable("y")))])
def test_an_enclosure_needs_the_whole_box(p):
    with pytest.raises(KernelError, match="not defined"):
        kernel.enclose(p, {variable("x"): (-1, 1), variable("y"): (0, 0)})


def test_convergence_is_no_number():
    with pytest.raises(InputError):
        parse_statement("lim((-1)**n for n in naturals) == 0")


def test_only_the_kernel_makes_and_changes_facts():
    with pytest.raises(KernelError):
        kernel.Fact()
    with pytest.raises(KernelError):
        kernel.TRUTH.formula = FALSE
    with pytest.raises(KernelError):
        kernel.Certificate()


def test_a_certificate_rests_on_the_statements_hypotheses_alone():
    with pytest.raises(KernelError, match="not a hypothesis"):
        kernel.certify(Problem(parse_statement("x >= 0", ["x >= -1"])), kernel.assume(ge(x)))


def test_an_integer_stands_only_for_an_integer():
    fact = kernel.assume(gt(meaning("n")))
    with pytest.raises(KernelError, match="cannot stand"):
        kernel.instantiate(fact, {symbol_of(SYMBOLS["n"]): x})


def test_a_float_weight_cannot_round_a_square_below_zero():
    with pytest.raises(KernelError, match="exact"):
        kernel.square(linear([(1, x), (-0.3, ONE)]))


def test_a_cited_fact_says_nothing_of_entries_outside_a_shape():
    """It is true, but would give the independence of a longer family from that of its first member."""
    statement = parse_statement("independent(X, Y)", ["independent(X[0], Y)"], {"X": "random[1]", "Y": "random"})
    with pytest.raises(KernelError, match="can only assume"):
        kernel.cite(statement, "one member", "by definition")
