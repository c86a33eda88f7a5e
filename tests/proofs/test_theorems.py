from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import sympy as sp

import derive
from derive import InputError, Theorem, chain, families, for_any, forall, indices, max_over, min_over, minimizes, use
from derive.proofs import claims
from derive.proofs.budget import polling_guard
from derive.terms import parse_statement

M = sp.Symbol("M", integer=True, positive=True)
delta = sp.Symbol("delta", real=True)
R, Rhat, pen = families("R Rhat pen", M)
j, jhat, jstar = indices("j jhat jstar", M)
R_min = min_over(j, R[j])
GIVEN = {
    "accuracy": max_over(j, abs(Rhat[j] - R[j])) <= delta,
    "selection": minimizes(jhat, j, Rhat[j] + pen[j]),
    "penalty": forall(j, pen[j] >= 0),
    "oracle": sp.Eq(R[jstar], R_min),
}


def penalized_bound(given=GIVEN):
    return Theorem(
        "penalized_bound",
        given=given,
        claim=R[jhat] - R_min <= 2 * delta + pen[jstar],
        proof=[
            chain(R[jhat])
            .le(Rhat[jhat] + delta, by="accuracy")
            .le(Rhat[jstar] + pen[jstar] + delta, by=[name for name in ("selection", "penalty") if name in given])
            .le(R_min + 2 * delta + pen[jstar])
        ],
    )


def test_each_step_has_its_line_and_its_hypotheses():
    theorem = penalized_bound()
    result = theorem.check()
    links = result.steps[0].steps
    assert (result.verdict, result.evidence, result.cites, result.unused) == ("proved", "certificate", (), ())
    assert [link.used for link in links] == [("accuracy",), ("selection", "penalty"), ("accuracy", "oracle")]
    assert [link.source.line - theorem.source.line for link in links] == [6, 7, 8]


def test_the_report_without_a_hypothesis():
    result = penalized_bound({name: term for name, term in GIVEN.items() if name != "penalty"}).check()
    assert result.verdict == "refuted"
    assert [link.verdict for link in result.steps[0].steps] == ["proved", "refuted", "proved"]
    for line in ("selection  jhat minimises Rhat[j] + pen[j]", " gives ", "holds if pen[jhat] ≥ 0"):
        assert line in str(result)


def test_restating_keeps_the_proof():
    theorem = penalized_bound()
    weaker = {name: term for name, term in theorem.statement.given.items() if name != "oracle"}
    assert theorem.restated(replace(theorem.statement, given=weaker)).verdict != "proved"
    assert theorem.verdict == "proved"


def test_unused_and_contradictory_hypotheses():
    assert penalized_bound({**GIVEN, "idle": delta <= 7}).check().unused == ("idle",)
    result = penalized_bound({**GIVEN, "absurd": delta < 0}).check()
    assert result.verdict == "vacuous" and {"accuracy", "absurd"} <= {*result.used}


def test_a_theorem_is_checked_once_even_from_many_threads():
    theorem = penalized_bound()
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: theorem.check(), range(8)))
    assert results[0] and all(result is results[0] for result in results)


def test_claims_are_checked_from_threads():
    with ThreadPoolExecutor(4) as threads:
        verdicts = list(threads.map(lambda k: derive.prove(f"{k}*a*b <= a**2 + b**2").verdict, [1, 2, 3, 4] * 3))
    assert verdicts == ["proved", "proved", "refuted", "refuted"] * 3


def test_the_assumptions_of_a_block_variable_are_its_conditions():
    t, x = sp.Symbol("t", positive=True), sp.Symbol("x")
    theorem = Theorem("t", claim=forall(t, x - 1 < x**2 + t), proof=for_any(t, chain(x - 1).le(x**2).lt(x**2 + t)))
    assert theorem.check() and not theorem.statement.given


def test_a_family_may_be_given_as_a_lambda():
    least = Theorem("least", claim=R_min <= R[jhat])
    doubled = Theorem("t", claim=min_over(j, 2 * pen[j]) <= 2 * pen[jhat], proof=use(least, R=lambda k: 2 * pen[k]))
    assert doubled.check()


def test_specialize_gives_a_number_and_checks_hypotheses():
    theorem = Theorem(
        "t",
        let={"R": "real[M]", "k": "index[M]"},
        given={"level": "0 < delta < 1", "small": "all(R[j] <= log(M/delta) for j in range(M))"},
        claim="R[k] <= 2*log(M/delta)/2",
    )
    special = theorem.specialize(M=100, delta=0.05)
    assert (special.verdict, special.bound, list(special.given)) == ("proved", sp.log(2000), ["small"])
    for values, cause in [({"delta": 2}, "level"), ({"M": 0}, "M is a size"), ({"M": 2.5}, "M is an integer")]:
        with pytest.raises(InputError, match=f"break a hypothesis of t, {cause}"):
            theorem.specialize(values)


def test_prove_takes_text_and_sympy():
    x, q = sp.Symbol("x"), sp.Symbol("q", positive=True)
    assert derive.prove(x <= x**2 + 1).verdict == "proved"
    assert derive.prove("x/q > 0", given=[x > q]).verdict == "proved"
    assert derive.prove("x > 0", given="x > 1").verdict == "proved"
    assert derive.prove("x > 0", given=["x > 1", "x < 0"]).verdict == "vacuous"


@pytest.mark.parametrize(
    ("claim", "given", "repair"),
    [
        ("a*c <= b*c", ["a <= b"], "c >= 0"),
        ("0*log(q) == 0", ["q >= 0"], "q != 0"),
        ("x**2 <= x", ["x >= 0"], "x <= 1"),
        ("x >= 0", [], None),
        ("2*x <= x", ["x >= 0"], None),
    ],
)
def test_a_repair_is_one_condition_that_leaves_room(claim, given, repair):
    result = derive.prove(claim, given)
    assert (result.verdict, result.repair and str(result.repair)) == ("refuted", repair)


def test_a_repair_is_sought_once_and_only_when_it_is_needed(monkeypatch):
    searches = []
    monkeypatch.setattr("derive.proofs.repair.find_repair", lambda *question: searches.append(question))
    result = derive.prove("a*c <= b*c", "a <= b")
    assert (result.verdict, len(searches)) == ("refuted", 0)
    assert "refuted" in str(result)
    assert len(searches) == 1
    assert (replace(result, name="copy").repair, len(searches)) == (None, 1)
    claims.check(result.statement, guard=polling_guard)
    assert len(searches) == 2


def test_a_crash_is_an_error_not_an_unknown(monkeypatch):
    def crash(*_):
        yield 1 / 0

    monkeypatch.setattr(claims.Attempts, "stages", crash)
    result = derive.prove("x <= x")
    assert result.verdict == "error" and "ZeroDivisionError" in result.message


def test_a_false_claim_does_not_wait_for_the_prover(monkeypatch):
    monkeypatch.setattr(claims.Attempts, "stages", lambda *_: iter(lambda: None, 0))
    assert claims.check(parse_statement("x <= 0"), timeout=60, explain=False).verdict == "refuted"
    unknown = derive.prove("x <= x", timeout=0.3)
    assert unknown.verdict == "unknown" and "ran out of time" in unknown.message


def test_a_proof_cannot_give_a_type_to_a_name_of_the_statement():
    x, i = sp.symbols("x i", real=True)
    for claim, step in [
        (sp.Eq(sp.floor(x), x), sp.Sum(1, (i, 1, x)) >= 0),
        ("floor(x) == x", sp.Symbol("x", integer=True) >= 1),
    ]:
        with pytest.raises(InputError, match="x is real in the statement, but int in the proof"):
            Theorem("whole", claim=claim, proof=derive.have(step))


def test_a_proof_cannot_add_an_assumption_to_the_statement():
    p = sp.Symbol("p", positive=True)
    theorem = Theorem("sign", claim="p > 0", proof=derive.have(p**2 + 1 >= 2 * p))
    assert (theorem.statement.given, theorem.verdict) == ({}, "refuted")


def test_a_variable_of_the_proof_keeps_its_assumptions():
    t = sp.Symbol("t", positive=True)
    proof = for_any(t, derive.have(t**3 + t > t**2))
    assert Theorem("cubic", claim="all(s**3 + s > s**2 for s in reals if s > 0)", proof=proof).check()


def test_a_parameter_does_not_make_a_free_name_an_integer():
    x, i = sp.symbols("x i", real=True)
    theorem = Theorem("whole", define={"S[x]": sp.Sum(i, (i, 1, x))}, claim=sp.Eq(sp.floor(x), x))
    assert theorem.verdict == "refuted"


def test_a_long_line_of_uses_is_checked_from_its_end():
    last = Theorem("t0", given=["x >= 0"], claim="x + 1 > 0")
    for k in range(1, 200):
        last = Theorem(f"t{k}", given=["x >= 0"], claim=f"x + {k + 1} > 0", proof=use(last))
    assert last.check(timeout=3600).verdict == "proved"
    assert [earlier.name for earlier in last.rests_on()] == [f"t{k}" for k in range(199)]
