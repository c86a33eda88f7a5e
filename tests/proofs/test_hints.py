"""What an unknown step is told would help. Each hint is followed, as a user would, and must then do what it says."""

import json

import pytest

import theorems
from derive import InputError, Theorem, chain, for_any, have, induction, prove, use
from derive.proofs import read_statement
from derive.proofs.advice import hints
from derive.proofs.trials import Trials
from derive.prover import Scope, shelf

PATIENT = 600
CONVEX = {"let": {"f": "real[reals]"}, "given": {"shape": "convex(f)"}}


@pytest.fixture
def short_races(monkeypatch):
    """These steps stay unknown however long the search is, so it is cut short by stages."""
    monkeypatch.setattr("derive.prover.scope.MAX_EFFORT", 3)
    monkeypatch.setattr("derive.proofs.race.Race._refutations", lambda *_: iter(()))


def advice_on(claim, given=(), let=None):
    statement = read_statement(claim, given, let)
    return list(hints(Trials(Scope(statement).admit({}, library=True), {}, [statement.claim]), statement.claim))


def test_a_step_is_told_which_mean_must_be_finite(short_races):
    def theorem(*more):
        given = ["all(g[t]*x[t] <= h[t] and E(h[t]) <= c for t in range(T))", *more]
        step = have("sum(E(g[t]*x[t]) for t in range(T)) <= T*c")
        return Theorem("t", let=dict.fromkeys("gxh", "random[T]"), given=given, claim="c <= c", proof=step)

    result = theorem().check(PATIENT)
    assert "needs g[t]·x[t] to be integrable for each t" in str(result)
    assert "to be integrable" in result._repr_markdown_()
    [hint] = json.loads(json.dumps(result.to_json()))["steps"][0]["hints"]
    assert hint["kind"] == "needs" and theorem(*hint["formulas"]).check(PATIENT)


def test_a_missing_sign_is_as_weak_as_it_can_be():
    claim = "eta*f((x + y)/2) <= eta*(f(x) + f(y))/2"
    assert str(advice_on(claim, **CONVEX)[-1]) == "holds if eta >= 0"


def test_a_condition_is_given_in_the_defined_names(short_races):
    result = Theorem("t", **CONVEX, define={"D": "f(0) + f(2) - 2*f(1)"}, claim="log(D) <= D - 1").check(PATIENT)
    assert list(map(str, result.hints)) == ["holds if D > 0"]


def test_a_condition_that_contradicts_the_hypotheses_is_not_offered():
    found = advice_on("c*f(1) <= c*(f(0) + f(2))/2", ["convex(f)", "c < 0"], CONVEX["let"])
    assert "needs" not in [hint.kind for hint in found]


def test_the_part_that_holds_is_set_apart_from_the_obstacle(short_races):
    fermat = {"let": dict.fromkeys("abc", "int"), "given": "a*b*c != 0", "define": {"gap": "abs(a**5 + b**5 - c**5)"}}
    result = Theorem("t", **fermat, claim="1/c**2 + 2*u*v <= gap + u**2 + v**2").check(PATIENT)
    assert result.obstacle == "1/c**2 <= gap"
    assert "this much holds: 2u·v ≤ u² + v²" in str(result)
    assert "could not show: $" in result._repr_markdown_()


def test_a_middle_term_splits_the_step_into_two_that_are_proved():
    given = ["0 <= x <= y", "y + y**2 <= c"]
    *_, hint = advice_on("log(1 + x) + x**2 <= c", given)
    assert hint.kind == "middle"
    steps = chain("log(1 + x) + x**2").le(str(hint.formulas[0])).le("c")
    assert Theorem("t", given=given, claim="log(1 + x) + x**2 <= c", proof=steps).check(PATIENT)


def test_a_goal_from_inside_a_sum_is_offered_as_a_step_in_our_letters():
    given = [
        "all(0 <= z[t] and 0 <= w[t] for t in range(T))",
        *(f"sum({x}[t]**2 for t in range(T)) <= 1" for x in "wz"),
    ]
    let, claim = {"w": "real[T]", "z": "real[T]"}, "sum(w[t]*log(1 + z[t]) for t in range(T)) <= 1"
    *_, hint = advice_on(claim, given, let)
    assert hint.kind == "lemma" and "w[t]*log(1 + z[t]) for t in range(T))" in str(hint)
    assert Theorem("t", let=let, given=given, claim=claim, proof=have(str(hint.formulas[0]))).check(PATIENT)


def test_a_supremum_that_is_not_shown_to_be_finite_is_named():
    [hint] = advice_on("sup(g(f) for f in F) + 1 >= g(h)", "h in F", {"F": "set", "g": "real[reals]"})
    assert str(hint).startswith("could not show that this is finite") and str(hint).endswith("sup(g(f) for f in F)")


def test_a_point_may_need_to_be_in_a_set():
    let = {"K": "set[vectors(d)]", "x": "real[d]", "s": "real[d]"}
    given = ["all(norm(u - v) <= D for u in K for v in K)", "s in K"]
    assert "holds if x in K" in map(str, advice_on("norm(s - x) <= D", given, let))


def test_a_step_among_many_facts_is_told_which_to_name():
    given = {"far": "u <= v", "near": "a <= b", "other": "v <= w", "last": "w*w <= z*u"}
    statement = read_statement("a <= b + 1", given)
    trials = Trials(Scope(statement), {}, [])
    assert list(map(str, hints(trials, statement.claim, takes_reasons=True))) == ['goes through with by=["near"]']


def test_a_theorem_in_use_names_its_hypothesis_in_our_names(short_races):
    unit = Theorem("unit", given={"range": "0 <= p <= 1"}, claim="p**2 <= p")
    theorem = Theorem("t", **CONVEX, define={"q": "f(1)"}, claim="q <= q", proof=use(unit, p="q"))
    assert theorem.check(PATIENT).steps[0].obstacle == "its hypothesis range: 0 <= q <= 1"


def test_a_verdict_does_not_wait_for_hints(short_races, monkeypatch):
    calls = []
    monkeypatch.setattr("derive.proofs.advice.hints", lambda *_: calls.append(1) or ())
    result = prove("f(1) <= f(0)", **CONVEX, timeout=PATIENT)
    assert (result.verdict, calls) == ("unknown", [])
    assert (result.hints, result.hints, calls) == ((), (), [1])


def test_a_later_step_is_not_used_for_a_hint(short_races):
    steps = [have("f(1) <= f(0) and f(3) <= f(4)"), have("f(3) <= f(4)")]
    first = Theorem("t", let=CONVEX["let"], claim="f(0) <= f(0)", proof=steps).check(PATIENT).steps[0]
    assert not [hint for hint in first.hints if hint.kind in ("holds", "lemma")]


def test_a_notebook_shows_the_repair():
    assert r"holds if $c \ge 0$" in prove("a*c <= b*c", "a <= b", timeout=PATIENT)._repr_markdown_()


@pytest.mark.parametrize(
    ("claim", "given", "let", "name", "needs"),
    [
        ("E(exp(s*Y)) <= exp(s**2/2)", ["-1 <= Y <= 1"], {"Y": "random"}, "hoeffding_lemma.interval", ["E(Y) == 0"]),
        (
            "P(abs(sum(X[i] for i in range(m))/m - mu) >= u) <= 2*exp(-2*m*u**2)",
            ["all(0 <= X[i] <= 1 and E(X[i]) == mu for i in range(m))", "u > 0"],
            {"X": "random[m]"},
            "hoeffding_inequality",
            ["independent(X)"],
        ),
    ],
)
def test_a_theorem_is_found_by_a_claim_and_its_step_goes_through(claim, given, let, name, needs):
    [hint] = [hint for hint in theorems.giving(claim, given, let, PATIENT) if hint.theorem == name]
    assert list(map(str, hint.formulas)) == needs
    whole = name.partition(".")[0]
    step = eval(hint.step, {"use": use, whole: theorems.load(whole)})
    assert Theorem("t", claim=claim, given=[*given, *needs], let=let, proof=step).check(PATIENT)


def test_the_recorded_statements_are_those_of_the_library():
    for name, recorded in shelf.statements().items():
        today = theorems.load(name).statement
        texts = [{str(one.claim), *map(str, one.given.values())} for one in (recorded, today)]
        assert texts[0] == texts[1], "run python -m theorems._record"


@pytest.mark.parametrize(
    "written",
    [
        {"claim": "sum(gap for j in range(M)) <= 1"},
        {"claim": "all(small for j in range(M))"},
        {"claim": "max(twice for j in range(M)) <= 1"},
        {"claim": "gap <= 1", "proof": for_any("j: index[M]", have("gap <= 1"))},
        {"claim": "gap <= 1", "proof": induction("j: int", "gap <= 1")},
        {"claim": "gap <= 1", "proof": chain("gap").le("sum(gap for j in range(M))")},
    ],
)
def test_a_variable_that_would_not_reach_into_a_definition_is_refused(written):
    define = {"gap": "R[j] - R[0]", "twice": "2*gap", "small": "gap <= 1"}
    with pytest.raises(InputError, match=r"is defined in terms of j, and would not follow the variable j"):
        Theorem("t", let={"R": "real[M]", "j": "index[M]"}, define=define, **written)


def test_a_parameter_or_another_letter_is_no_clash():
    let, define = {"R": "real[M]", "j": "index[M]"}, {"gap[j]": "R[j] - R[0]", "own": "R[j]"}
    claim = "sum(gap[j] for j in range(M)) + sum(own for k in range(M)) == sum(R[j] for j in range(M)) + M*(own - R[0])"
    assert Theorem("t", let=let, define=define, claim=claim).check(PATIENT)
