"""What the rules refuse, and what they carry along. Quick and without the prover, as benchmarks/mutants.py runs it."""

import pytest

from derive import kernel
from derive.kernel import KernelError, Problem, TooLarge, assume
from derive.kernel import operators as o
from derive.kernel.certificates import SOLVER
from derive.kernel.formulas import FALSE, TRUE, eq, ge, gt, negate
from derive.kernel.independence import ENTRY
from derive.kernel.lowering import COLUMNS, OUTCOME, lower, symbol_of
from derive.kernel.nodes import ONE, ZERO, Poly, as_poly, exact, linear, variable
from derive.terms import parse, parse_statement
from tests.kernel.written import NAMES, formula_of, meaning

X, Y, K, F, G = variable("x"), variable("y"), variable("k", True), variable("f", arity=1), variable("g", True, 0, 9)
COUNTS = variable("c", True, 1)
x, y, k, g = map(as_poly, (X, Y, K, G))
ROWS = "independent(Z(i) for i in range(a, b))"
OWN = o.function(K, k)
FAMILIES = {"U": "random[2]", "L": "random[2,2]", "Y": "random"}


def given(text):
    return assume(meaning(text))


def regroup(rows=None, owner=OWN, lo=ZERO, hi=k, group=G, template=None):
    return kernel.regroup(rows or given(ROWS), owner, lo, hi, group, template or o.at(ENTRY, g, ZERO, ZERO))


def rows_with(var):
    return kernel.instantiate(given("independent(x*Z(i) for i in range(a, b))"), {X: as_poly(var)})


def cite(claim, *hypotheses, name="name", reference="reference"):
    return kernel.cite(parse_statement(claim, hypotheses, FAMILIES), name, reference)


class Lookalike:
    formula, hypotheses, cites = ge(x), frozenset(), frozenset()


REFUSED = {
    "only the kernel's rules": [kernel.Fact],
    "only the kernel makes": [kernel.Certificate],
    "cannot be changed": [lambda: setattr(given("x > 0"), "cites", 1), lambda: setattr(cite("x > 0"), "cites", ())],
    "not a formula": [lambda: assume(X), lambda: kernel.on_solvers_word(x), lambda: assume(OWN)],
    "among its alternatives": [lambda: kernel.weaken(given("x > 0 or y > 0"), gt(x))],
    "begin with 'for all'": [lambda: kernel.specialize(given("any(t > x for t in reals)"), x)],
    "begin with 'for some'": [lambda: kernel.choose(given("all(t > x for t in reals)"))],
    "not arbitrary": [lambda: kernel.generalize(X, given("x > 0"))],
    "can be bound": [
        lambda: o.function(F, x),
        lambda: o.function(o.binomial(x, y).atom, x),
        lambda: o.function(o.PI.atom, x),
    ],
    "too many arguments": [lambda: o.apply(OWN, x, y), lambda: o.apply(ge(x), x)],
    "arguments, and": [
        lambda: kernel.instantiate(given("f(x) > 0"), {F: x}),
        lambda: kernel.instantiate(given("f(x) > 0"), {F: eq(x)}),
    ],
    "cannot stand": [
        lambda: kernel.instantiate(given("k > 0"), {K: x}),
        lambda: kernel.instantiate(given("k > 0"), {K: k * exact(1) * o.inverse(as_poly(2))}),
        lambda: kernel.instantiate(given("x > 0"), {X: ge(y)}),
        lambda: kernel.instantiate(given("x > 0"), {o.absolute(x).atom: y}),
        lambda: kernel.instantiate(given("x > 0"), {COUNTS: o.function(X, x)}),
        lambda: kernel.instantiate(given("x > 0"), {COUNTS: o.function(X, K)}),
        lambda: kernel.instantiate(given("x > 0"), {COUNTS: o.function(X, ge(x))}),
    ],
    "wrong kind": [
        lambda: kernel.instantiate(given("f(x) > 0"), {F: o.function(X, ge(x))}),
        lambda: kernel.instantiate(given("x in S"), {symbol_of(NAMES["S"]): o.function(X, x)}),
        lambda: kernel.instantiate(given("x in S"), {symbol_of(NAMES["S"]): o.function(X, OWN)}),
    ],
    "does not say that": [lambda: kernel.congruence(OWN, x, y, given("x >= y"))],
    "only inequalities multiply": [
        lambda: kernel.multiply(given("x != 0"), given("y > 0")),
        lambda: kernel.multiply(given("x > 0"), given("y != 0")),
    ],
    "cannot be added": [
        lambda: kernel.combine([(-1, given("x >= 0"))]),
        lambda: kernel.combine([(0, given("x > 0"))]),
        lambda: kernel.combine([(y, given("x >= 0"))]),
        lambda: kernel.combine([(1, given("x != 0"))]),
        lambda: kernel.combine([(y, given("x != 0"))]),
    ],
    "exact rational": [lambda: kernel.combine([(0.1, given("x >= 0"))]), lambda: linear([(0.3, x)]), lambda: x * 0.5],
    "do not enclose": [
        lambda: kernel.antisymmetry(given("x >= 0"), given("x <= 1"), x),
        lambda: kernel.antisymmetry(given("x >= -1"), given("x <= 0"), x),
    ],
    "not a real variable": [lambda v=v: kernel.derivative(x, v) for v in (K, F, o.absolute(x).atom)],
    "no derivative": [
        lambda: kernel.derivative(o.floor(x), X),
        lambda: kernel.derivative(o.summation(ZERO, x, OWN), X),
        lambda: kernel.derivative(o.summation(x, k, OWN), X),
        lambda: kernel.derivative(meaning("prod(x + i for i in range(k))"), X),
    ],
    "function of a real": [lambda: kernel.mean_value(OWN, x, y), lambda: kernel.mean_value(o.exp(x).atom, x, y)],
    "no enclosure": [lambda: kernel.enclose(y, {X: (0, 1)})],
    "not defined and bounded": [lambda p=p: kernel.enclose(p, {X: (-1, 1)}) for p in (o.inverse(x), o.log(x))],
    "out of range": [lambda: kernel.enclose(o.exp(x), {X: (10**6, 10**6)})],
    "not about independence": [lambda: regroup(given("x > 0"))],
    "counted by a new integer": [
        lambda: regroup(group=X),
        lambda: regroup(group=COLUMNS[0]),
        lambda: regroup(template=meaning("X")),
    ],
    "must not depend": [
        *[lambda v=v: regroup(rows_with(v)) for v in (G, OUTCOME, *COLUMNS)],
        lambda: regroup(owner=o.function(K, g)),
        lambda: regroup(lo=g),
        lambda: regroup(hi=o.at(ENTRY, ZERO, ZERO, ZERO)),
    ],
    "must not be random": [lambda: regroup(template=o.at(ENTRY, o.at(ENTRY, g, ZERO, ZERO), ZERO, ZERO))],
    "reserved variable": [lambda: regroup(rows_with(variable("#argument", True, serial=2)))],
    "with its definedness": [
        lambda: kernel.certify(Problem(parse_statement("0*log(x) == 0")), kernel.TRUTH),
        lambda: kernel.certify(Problem(parse_statement("x > 0")), kernel.TRUTH),
        lambda: kernel.certify(Problem(parse_statement("x >= 0")), Lookalike()),
    ],
    "not a hypothesis": [lambda: kernel.certify(Problem(parse_statement("x >= 0", ["x >= -1"])), assume(ge(x)))],
    "a name and a reference": [
        lambda: cite("x > 0", name=" "),
        lambda: cite("x > 0", reference=" "),
        lambda: cite("x > 0", name=SOLVER.name, reference=SOLVER.reference),
    ],
    "can only assume": [
        lambda: cite("independent(U, Y)"),
        lambda: cite("independent(L)"),
        lambda: cite("x > 0", "y > 0 and not independent(L)"),
        lambda: cite("x > 0", "all(t > x for t in reals if independent(L))"),
        lambda: cite("x > 0", "all(not independent(L) for t in reals)"),
        lambda: cite("x > 0", "independent(Y, Y if independent(L) else 0)"),
    ],
    "no meaning": [lambda: lower(parse("(i for i in naturals)"))],
    "integer indices": [
        lambda: Problem(parse_statement("independent(T, Y)", let={"T": "random[2,2,2]", "Y": "random"})),
        lambda: Problem(parse_statement("independent(T)", let={"T": "random[reals]"})),
    ],
}


@pytest.mark.parametrize("message", REFUSED)
def test_the_kernel_refuses(message):
    for step in REFUSED[message]:
        with pytest.raises(KernelError, match=message):
            step()


def test_a_product_that_is_too_large_is_refused():
    wide = Poly({(variable("v", serial=n),): exact(1) for n in range(501)})
    with pytest.raises(TooLarge):
        wide * wide


def test_a_cited_fact_may_assume_independence_and_conclude_it_of_entries():
    assert cite("independent(U) and independent(U[0], Y)", "x > 0 and all(independent(L) for t in reals)").cites


def marked(formula, mark):
    """The formula, under a hypothesis and a citation that are both known by the mark."""
    formula = formula_of(formula)
    cited = cite(f"{mark} >= 0", f"{mark} > 1", name=mark).fact
    return kernel.weaken(kernel.resolve(cited, kernel.on_solvers_word(FALSE)), formula)


# A rule, its premises and its conclusion.
STEPS = [
    (kernel.conjoin, ["x > 0", "y > 0"], "x > 0 and y > 0"),
    (lambda a: next(p for p in kernel.split(a) if X in p.formula.free), ["x > 0 and y > 0"], "x > 0"),
    (lambda a: kernel.weaken(a, meaning("x > 0 or y > 0")), ["x > 0"], "x > 0 or y > 0"),
    (lambda a: kernel.weaken(a, TRUE), ["x > 0"], "True"),
    (kernel.resolve, ["x > 0 or y > 0", "x <= 0"], "y > 0"),
    (kernel.resolve, ["x > 0 or y > 0", "x <= 0 or y > 1"], "x > 0 or y > 0"),
    (kernel.resolve, ["x > 0", "False"], "False"),
    (lambda a: kernel.discharge(gt(y), a), ["x > 0"], "y <= 0 or x > 0"),
    (lambda a, b: kernel.cut(kernel.conjoin(a, given("y > 0")), b), ["x > 0", "y > 0"], "x > 0 and y > 0"),
    (lambda a: kernel.specialize(a, x), ["all(f(i) > 0 for i in integers)"], "f(floor(x)) > 0"),
    (lambda a: kernel.generalize(X, a), ["x > 0"], "all(t > 0 for t in reals)"),
    (lambda a: kernel.choose(a)[1], ["any(i > 0 for i in integers)"], gt(o.some(o.function(K, gt(k))))),
    (lambda a: kernel.instantiate(a, {X: y, Y: x}), ["x > 2*y"], "y > 2*x"),
    (lambda a: kernel.congruence(o.function(X, x * x), x, y, a), ["x == y"], "x*x == y*y"),
    (lambda a: kernel.congruence(o.function(X, gt(x)), x, y, a), ["x == y"], "x <= 0 or y > 0"),
    (kernel.multiply, ["x > 0", "y > 0"], "x*y > 0"),
    (kernel.multiply, ["x > 0", "y >= 0"], "x*y >= 0"),
    (kernel.multiply, ["x >= 0", "y >= 0"], "x*y >= 0"),
    (lambda a, b: kernel.combine([(2, a), (1, b)]), ["x > 0", "y >= 0"], "2*x + y > 0"),
    (lambda a, b: kernel.combine([(-2, a), (1, b)]), ["x == 0", "y >= 0"], "y >= 2*x"),
    (lambda a, b: kernel.combine([(y, a), (1, b)]), ["x == 0", "True"], "x*y == 0"),
    (lambda a, b: kernel.antisymmetry(a, b, x), ["x >= 0", "x <= 0"], "x == 0"),
    (
        lambda a: regroup(a, lo=meaning("a"), hi=meaning("a"), template=ONE),
        [ROWS],
        "independent(1 for i in range(a, a))",
    ),
]


def test_a_rule_gives_its_conclusion_and_keeps_all_that_its_premises_rest_on():
    for rule, premises, conclusion in STEPS:
        facts = [marked(premise, mark) for premise, mark in zip(premises, "pr", strict=False)]
        result = rule(*facts)
        assert result.formula is formula_of(conclusion)
        assert result.hypotheses == {meaning(f"{mark} > 1") for mark in "pr"[: len(facts)]}, conclusion
        assert {citation.name for citation in result.cites} == {*"pr"[: len(facts)], "Z3"}, conclusion


def test_hypotheses_are_made_changed_and_discharged():
    assert given("x > 0").hypotheses == {gt(x)}
    assert kernel.instantiate(given("x > 0"), {X: y}).hypotheses == {gt(y)}
    assert not kernel.discharge(gt(x), given("x > 0")).hypotheses
    assert kernel.cut(given("x > 0"), given("y > 0")).hypotheses == {gt(x)}
    assert [part.formula for part in kernel.split(given("x > 0"))] == [gt(x)]
    assert kernel.square(x).formula is ge(x * x)
    assert kernel.axiom("inverse").hypotheses == {negate(eq(x))}


def test_a_certificate_tells_what_it_rests_on():
    problem = Problem(parse_statement("x > 0", ["p > 1", "y > 0"]))
    certificate = kernel.certify(problem, marked("x > 0", "p"))
    assert (certificate.used, certificate.evidence, certificate.vacuous) == (("p > 1",), "solver", False)
    assert [citation.name for citation in certificate.cites] == ["p"]
    assert kernel.certify(problem, marked("False", "p")).vacuous
    assert cite("log(x) > 0", "x > 1").fact.formula is meaning("x > 0 and log(x) > 0")
    assert cite("x > 0").evidence == "certificate"
