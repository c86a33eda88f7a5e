import json
import subprocess
import sys
from itertools import islice

import pytest
from labelled import claims, statement_of

from derive.refuter import Values, holds, instance, instances, judge, refute, search
from derive.terms import parse_statement

OUT_OF_REACH = {
    "stopped-sum-variance",  # It needs the right index at each of 32 outcomes.
    "neighbour-error-without-two",  # These two need a law that meets conditional ones exactly.
    "randomised-within-strata-pooled",
    "sign-on-earlier-round",  # It needs two independent copies, of which a third family depends on one.
    "selected-arm-mean-square",  # It needs several independent variables, each at Cantelli's extreme law.
    "unweighted-telescope",  # It needs eight rounds, each at the edge of its hypothesis.
}
FALSE = [claim for claim in claims() if not claim["truth"] and claim["id"] not in OUT_OF_REACH]
TRUE = [claim for claim in claims("errata", "traps") if claim["truth"]]
SELECTION = {"R": "real[M]", "Rhat": "real[M]", "jhat": "index[M]", "k": "index[M]"}
ERM = ["all(abs(Rhat[j] - R[j]) <= t for j in range(M))", "all(Rhat[jhat] <= Rhat[j] for j in range(M))"]
GROWN = {"f": "real[reals]", "g": "real[reals]", "F": "set", "a": "real[naturals]", "X": "random", "Y": "random"}


def is_refuted(statement):
    found = refute(statement)
    return found is not None and judge(statement, Values.of(json.loads(json.dumps(found.to_json())))) == "fails"


@pytest.mark.parametrize("claim", FALSE, ids=lambda claim: claim["id"])
@pytest.mark.sampled
def test_a_false_claim_is_refuted(claim):
    assert is_refuted(statement_of(claim))


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim["id"])
def test_a_true_claim_is_not(claim):
    assert not any(islice(search(statement_of(claim)), 20))


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("f(x) <= f(y)", ["x <= y"]),
        ("E(f(X)) == f(E(X))", []),
        ("sup(f(h) + g(h) for h in F) >= sup(f(h) for h in F) + sup(g(h) for h in F)", ["k in F"]),
        ("sup(f(h) for h in F) >= inf(f(h) for h in F)", []),
        ("all(x**2 >= x for x in reals)", []),
        ("all(n**2 >= 2**n for n in count(2))", []),
        ("converges((a[n] for n in naturals), 0)", ["all(a[n] >= 0 for n in naturals)"]),
        ("X == Y", ["identical(X, Y)"]),
        ("integrable(1/X)", ["X >= 0"]),
        ("log(1/d) <= 10**4", ["0 < d < 1"]),
    ],
)
def test_the_whole_language_can_be_refuted(claim, given):
    assert is_refuted(parse_statement(claim, given, GROWN))


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x + 10**(-30) > x", []),
        ("exp(-x) > 0", ["x > 1000"]),
        ("x <= 0", ["all(x <= e for e in reals if e > 0)"]),
        ("any(t > x**2 for t in reals)", []),
    ],
)
def test_what_misleads_floats_or_finite_samples_is_no_counterexample(claim, given):
    assert not any(islice(search(parse_statement(claim, given)), 60))


@pytest.mark.parametrize(
    ("claim", "given", "let"),
    [
        ("R[jhat] - R[k] <= t", ERM, SELECTION),
        ("R1 <= R2 + e", ["abs(r1 - R1) <= e", "abs(r2 - R2) <= e", "r1 <= r2"], {}),
        ("(a + b + c)**2 <= 2*(a**2 + b**2 + c**2)", [], {}),
        ("E(X*Y) == E(X)*E(Y)", [], {"X": "random", "Y": "random"}),
    ],
)
def test_counterexamples_are_small_and_round(claim, given, let):
    values = refute(parse_statement(claim, given, let)).values
    assert len(values.outcomes) <= 2
    assert all(int(digits) <= 10 for digits in "".join(c if c.isdigit() else " " for c in str(values)).split())


def test_irrelevant_hypotheses_do_not_hide_a_counterexample():
    noise = [f"u{k}**2 + v{k}**2 == {k + 1}" for k in range(10)] + ["Var(Y) == 3"]
    assert is_refuted(parse_statement("P(X >= t) <= 0.99*E(X)/t", ["X >= 0", "t > 0", *noise], GROWN))


def test_a_long_chain_of_hypotheses_is_pulled_tight():
    assert is_refuted(parse_statement("x200 <= x0 + 199", [f"x{k + 1} <= x{k} + 1" for k in range(200)]))


def test_contradictory_irrelevant_hypotheses_allow_no_counterexample():
    assert refute(parse_statement("x > 0", ["u < v", "v < u"])) is None


def test_the_search_says_how_far_it_went():
    searching = search(parse_statement("R[jhat] - R[k] <= 2*t", ERM, SELECTION))
    assert not any(islice(searching, 45))
    assert searching.tried > 1000
    assert searching.largest >= 20


def run(code, hash_seed):
    command, environment = [sys.executable, "-c", code], {"PYTHONHASHSEED": str(hash_seed)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def test_every_run_gives_the_same_answer_and_the_first_stages_load_no_solver():
    code = f"""
import sys
from derive.refuter import search
from derive.terms import parse_statement
searching = search(parse_statement("R[jhat] - R[k] <= 1.5*t", {ERM}, {SELECTION}))
print(next(filter(None, searching)), searching.tried, {{"numpy", "sympy", "z3"}} & set(sys.modules))
"""
    first = run(code, 1)
    assert first.endswith("set()\n")
    assert first == run(code, 2)


def test_an_instance_meets_the_hypotheses():
    statement = parse_statement("t >= 0", [*ERM, "M >= 3", "sum(R[j]**2 for j in range(M)) == 2"], SELECTION)
    assert judge(statement, instance(statement)) == "holds"


def test_contradictory_hypotheses_have_no_instance():
    assert instance(parse_statement("x > 0", ["x < y", "y < x"])) is None


def test_instances_vary():
    statement = parse_statement("t >= 0", ERM, SELECTION)
    found = list(islice(instances(statement, seed=1), 40))
    assert all(holds(hypothesis, values) for values in found for hypothesis in statement.given.values())
    assert len(set(map(str, found))) >= 30


@pytest.mark.parametrize(
    "claim",
    ["1 <= 1 - 10**(-30)", "exp(1) <= 2.718281828459045", "sqrt(2) == 1.4142135623730951", "x + 10**(-30) <= x"],
)
def test_a_margin_too_fine_for_floats_is_refuted(claim):
    assert is_refuted(parse_statement(claim))


@pytest.mark.parametrize("names", ["XY", "XYGH"])
def test_equal_laws_in_rotation_are_found_early(names):
    statement = parse_statement("P(X > Y) == P(Y > X)", ["identical(X, Y)"], dict.fromkeys(names, "random"))
    assert any(islice(search(statement), 12))
